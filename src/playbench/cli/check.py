"""The command `check`."""

from typing import Annotated

from typer import Option

from playbench.cli import common
from playbench.cli.common import print_json, prints_to_stderr, terminal
from playbench.cli.exit_status import DONE, FAILED
from playbench.loader import defaults

_TONES = {"passed": "green", "failed": "bold red", "skipped": "dim", "warning": "yellow"}


def check(
    game: common.GameName,
    games: Annotated[
        int, Option(metavar="N", help="How many games to play with each number of players, and with each strategy.")
    ] = defaults.DEFAULT_GAMES_CHECKED,
    players: Annotated[
        int | None, Option(metavar="N", help="Check only this number of players.", show_default=False)
    ] = None,
    bots: Annotated[
        str | None,
        Option(metavar="A,B,..", help="Check these bots, in place of the game's strategies.", show_default=False),
    ] = None,
    seed: common.Seed = 1,
    changes: common.Changes = None,
    data: common.Data = None,
    timeout: common.Timeout = defaults.DEFAULT_TIMEOUT,
    speed: Annotated[bool, Option("--speed", help="Also compile it, and find the lines that keep it slow.")] = False,
    json: common.Json = False,
) -> int:
    """Test a game for crashes, unrepeatable luck and leaking secrets.

    Each failure says what to change. The exit status is 1 if a check fails, but not for a warning.
    """
    from playbench.checks import suite
    from playbench.terminal import say
    from playbench.workers.progress import Reporter

    params = common.parameters(changes)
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
