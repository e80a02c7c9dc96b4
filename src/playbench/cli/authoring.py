"""The commands `new`, `list` and `check`."""

from typing import Annotated

from typer import Option

from playbench.cli import options
from playbench.cli.console import DONE, FAILED, print_json, prints_to_stderr, terminal
from playbench.loader import failures

_TONES = {"passed": "green", "failed": "bold red", "skipped": "dim", "warning": "yellow"}


def check(
    game: options.GameName,
    games: Annotated[
        int, Option(metavar="N", help="How many to play with each number of players, and with each strategy.")
    ] = failures.GAMES_CHECKED,
    players: options.Players = None,
    bots: Annotated[
        str | None, Option(metavar="A,B,..", help="Check these, in place of the game's strategies.", show_default=False)
    ] = None,
    seed: options.Seed = 1,
    changes: options.Changes = None,
    data: options.Data = None,
    timeout: options.Timeout = failures.TIMEOUT,
    speed: Annotated[bool, Option("--speed", help="Also compile it, and find the lines that keep it slow.")] = False,
    json: options.Json = False,
) -> int:
    """Test a game for crashes, unrepeatable luck and leaking secrets."""
    from playbench.checks import suite
    from playbench.terminal import say
    from playbench.workers.progress import Reporter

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
