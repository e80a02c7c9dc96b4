"""The commands `new`, `list` and `check`."""

from typing import Annotated

from typer import Argument, Option

from playbench.cli import options
from playbench.cli.console import DONE, FAILED, print_json, prints_to_stderr, terminal
from playbench.core.errors import command_line
from playbench.playtest import defaults

_TONES = {"passed": "green", "failed": "bold red", "skipped": "dim", "warning": "yellow"}


def new(
    name: Annotated[str, Argument(metavar="NAME", help="What to call it, such as deep_dive or games/deep_dive.")],
    model: Annotated[
        str | None, Option("--from", metavar="GAME", help="Start from a copy of this bundled game instead.")
    ] = None,
) -> int:
    """Write a small working game and its workbook, to change into your own."""
    from playbench.cli.scaffold import write_game
    from playbench.playtest.display import say

    files = write_game(name, model)
    console, rules = terminal(), command_line([str(files[0])])
    say(console, f"Wrote {' and '.join(map(str, files))}. Next:\n")
    for command, purpose in {
        "play": "try it yourself",
        "run": "have bots playtest it",
        "check": "test it",
    }.items():
        say(console, f"  playbench {f'{command} {rules}':{len(rules) + 9}}# {purpose}")
    return DONE


def list_games(
    game: Annotated[
        str | None,
        Argument(metavar="[GAME]", help="Show this game's rules, parameters and bots.", show_default=False),
    ] = None,
    json: options.Json = False,
) -> int:
    """List the installed games, or describe one."""
    from playbench.cli.catalogue import describe_game, describe_games, print_game, print_games

    with prints_to_stderr():
        described = [describe_game(game)] if game else describe_games()
    if json:
        print_json({"format": 1, "games": described})
    elif game:
        print_game(terminal(), described[0])
    else:
        print_games(terminal(), described)
    return DONE


def check(
    game: options.GameName,
    games: Annotated[
        int, Option(metavar="N", help="How many to play with each number of players, and with each strategy.")
    ] = defaults.GAMES_CHECKED,
    players: options.Players = None,
    bots: Annotated[
        str | None, Option(metavar="A,B,..", help="Check these, in place of the game's strategies.", show_default=False)
    ] = None,
    seed: options.Seed = 1,
    changes: options.Changes = None,
    data: options.Data = None,
    timeout: options.Timeout = defaults.TIMEOUT,
    speed: Annotated[bool, Option("--speed", help="Also compile it, and find the lines that keep it slow.")] = False,
    json: options.Json = False,
) -> int:
    """Test a game for crashes, unrepeatable luck and leaking secrets."""
    from playbench.playtest.checks import suite
    from playbench.playtest.display import say
    from playbench.playtest.progress import Reporter

    params = options.parameters(changes)
    with prints_to_stderr(), Reporter().waiting("Checking"):
        checkup = suite.check(
            game, games, players=players, bots=bots, seed=seed, params=params, data=data, timeout=timeout, speed=speed
        )
    if json:
        print_json(checkup.to_json())
    else:
        console = terminal()
        for tone, line in checkup.lines():
            say(console, line, _TONES.get(tone, ""))
    return DONE if checkup.ok else FAILED
