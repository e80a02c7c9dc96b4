"""The command `list`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from playbench.cli import common
from playbench.cli.common import print_json, prints_to_stderr, terminal
from playbench.cli.exit_status import DONE, run_for_status

if TYPE_CHECKING:
    from rich.console import Console


def describe_game(game: str) -> dict[str, Any]:
    from playbench.bots.registry import bot_names
    from playbench.core.declarations import Parameter, declarations_of
    from playbench.core.serialize import to_plain
    from playbench.loader.job import make_job, seat_counts

    job = make_job(game, bots="random")
    game_class = job.source.game_class
    secret = {name for name, parameter in declarations_of(game_class, Parameter).items() if parameter.secret}
    return {
        "name": job.source.name,
        **job.source.description,
        "players": seat_counts(game_class),
        "params": {name: None if name in secret else to_plain(value) for name, value in job.parameters.items()},
        "bots": [_describe_bot(game_class, name) for name in bot_names(game_class)],
    }


def describe_games() -> list[dict[str, Any]]:
    """Describe the installed games. One that fails to load is reported, and does not hide the others."""
    from playbench.loader.find_game import installed_games

    described: list[dict[str, Any]] = []

    def add(name: str) -> int:
        described.append(describe_game(name))
        return DONE

    for name in sorted(installed_games()):
        run_for_status(partial(add, name))
    return described


def print_games(console: "Console", games: list[dict[str, Any]]) -> None:
    from playbench.loader.job import format_seats
    from playbench.terminal import TextTable, print_table

    rows: list[Any] = [[game["name"], format_seats(game["players"]), game["summary"]] for game in games]
    print_table(
        console,
        TextTable(["Game", "Players", "About"], rows, 3, "`playbench list GAME` says more of one."),
        wrap=True,
    )


def print_game(console: "Console", game: dict[str, Any]) -> None:
    from playbench.core.serialize import label
    from playbench.loader.job import format_seats
    from playbench.terminal import TextTable, print_table, say

    say(console, f"{game['name']}, for {format_seats(game['players'])} players", "bold")
    say(console, "\n\n".join(filter(None, [game["summary"], game["rules"]])))
    if game["params"]:
        print_table(
            console,
            TextTable(
                ["Parameter", "Value"],
                [[name, "secret" if v is None else label(v)] for name, v in game["params"].items()],
                2,
            ),
        )
    rows: list[Any] = [[bot["name"], _about(bot)] for bot in game["bots"]]
    print_table(
        console, TextTable(["Bot", "About"], rows, 2, "Give arguments as in --bots mcts:simulations=200."), wrap=True
    )


def _about(bot: dict[str, Any]) -> str:
    from playbench.core.serialize import label

    oracle = "An oracle: it sees every secret. " * bot["oracle"]
    arguments = ", ".join(f"{name}={label(value)}" for name, value in bot["arguments"].items())
    return f"{bot['icon']} {oracle}{bot['description']}".strip() + f" Takes {arguments}." * bool(arguments)


def _describe_bot(game_class: type, name: str) -> dict[str, Any]:
    from playbench.bots.registry import listing_of
    from playbench.core.serialize import to_plain

    listing = listing_of(game_class, name)
    return vars(listing) | {"arguments": {key: to_plain(default) for key, default in listing.arguments.items()}}


def list_games(
    game: Annotated[
        str | None,
        Argument(metavar="[GAME]", help="Show this game's rules, parameters and bots.", show_default=False),
    ] = None,
    json: common.Json = False,
) -> int:
    """List the installed games, or describe one."""

    with prints_to_stderr():
        described = [describe_game(game)] if game else describe_games()
    if json:
        print_json({"format": 1, "games": described})
    elif game:
        print_game(terminal(), described[0])
    else:
        print_games(terminal(), described)
    return DONE
