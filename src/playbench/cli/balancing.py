"""The commands `report`, `tournament`, `compare` and `tune`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from playbench.cli import options
from playbench.cli.console import DONE, FAILED, INTERRUPTED, print_json, prints_to_stderr, terminal
from playbench.playtest import defaults

if TYPE_CHECKING:
    from playbench.balance.findings import Report

Out = Annotated[
    str | None,
    Option(metavar="FILE", help="Write the page to an .html file, or the data to .json.", show_default=False),
]
Minutes = Annotated[float, Option(metavar="M", help="About how long to take on two cores. It sets the sample sizes.")]
MostGames = Annotated[int | None, Option(metavar="N", help="The most for any one measurement.", show_default=False)]
Tolerance = Annotated[str, Option(metavar="SHARE", help="A difference in wins that is too small to mind.")]
Version = Annotated[
    list[str] | None,
    Option(metavar="NAME=VALUE|FILE", help="A parameter, workbook or rules file. May be repeated.", show_default=False),
]

_TOLERANCE = f"{defaults.TOLERANCE:.0%}"


def report(
    game: options.GameName,
    out: Out = None,
    players: Annotated[int | None, Option(metavar="N", help="Unless given, seats are judged at every number.")] = None,
    bots: Annotated[
        str | None,
        Option(metavar="A,B,..", help="The first plays every seat. If there are several, they are the tournament's."),
    ] = None,
    seed: options.Seed = 1,
    changes: options.Changes = None,
    data: options.Data = None,
    only: Annotated[
        str,
        Option(
            metavar="TOPIC,..",
            help="Ask just these: seats, strategies, factions, options, pairs, skill, leader, length.",
        ),
    ] = "",
    minutes: Minutes = defaults.MINUTES,
    games: MostGames = None,
    tolerance: Tolerance = _TOLERANCE,
    factions: Annotated[
        str | None, Option(metavar="DECISION", help=f"Where players pick one, if not in '{defaults.FACTIONS}'.")
    ] = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    checkpoint: options.Checkpoint = None,
    mode: options.Compile = "auto",
    timeout: options.Timeout = defaults.TIMEOUT,
    json: options.Json = False,
) -> int:
    """Say what is wrong with a game's balance, how sure that is, and what to change."""
    from playbench.balance import reporting

    if out is None and not json:
        out = f"{Path(game.partition('.py')[0]).name}-report.html"
    own = {"only": only, "minutes": minutes, "games": games, "factions": factions, "tolerance": _share(tolerance)}
    setting = _setting(players, bots, seed, changes, data) | _means(workers, cluster, checkpoint, mode, timeout)
    return _deliver(lambda: reporting.report(game, **setting | own), out, json)


def tournament(
    game: options.GameName,
    bots: Annotated[str | None, Option(metavar="A,B,..", help="The entrants. Unless given, the game's own.")] = None,
    games: Annotated[int | None, Option(metavar="N", help="For each meeting. Unless given, by --minutes.")] = None,
    players: options.Players = None,
    seed: options.Seed = 1,
    changes: options.Changes = None,
    data: options.Data = None,
    minutes: Minutes = defaults.MINUTES,
    tolerance: Tolerance = _TOLERANCE,
    out: Out = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    checkpoint: options.Checkpoint = None,
    mode: options.Compile = "auto",
    timeout: options.Timeout = defaults.TIMEOUT,
    json: options.Json = False,
) -> int:
    """Play each strategy against each other, from every seat and on the same deals."""
    from playbench.balance import reporting

    own = {"minutes": minutes, "tolerance": _share(tolerance)}
    setting = _setting(players, bots, seed, changes, data) | _means(workers, cluster, checkpoint, mode, timeout)
    return _deliver(lambda: reporting.tournament(game, games, **setting | own), out, json)


def compare(
    game: options.GameName,
    other: Annotated[str | None, Argument(metavar="[OTHER]", help="Short for --b OTHER.", show_default=False)] = None,
    a: Version = None,
    b: Version = None,
    games: Annotated[int, Option(metavar="N", help="For each version.")] = defaults.GAMES,
    players: options.Players = None,
    bots: options.Bots = None,
    seed: options.Seed = 1,
    changes: options.Changes = None,
    data: options.Data = None,
    rotate: options.Rotate = False,
    out: Out = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    checkpoint: options.Checkpoint = None,
    mode: options.Compile = "auto",
    timeout: options.Timeout = defaults.TIMEOUT,
    json: options.Json = False,
) -> int:
    """Play two versions of a game on the same seeds, and say what changes."""
    from playbench.balance import comparing

    b = [*filter(None, [other]), *(b or ())]
    setting = _setting(players, bots, seed, changes, data) | _means(workers, cluster, checkpoint, mode, timeout)
    return _deliver(lambda: comparing.compare(game, games, a=a, b=b, rotate=rotate, **setting), out, json)


def tune(
    game: options.GameName,
    vary: Annotated[
        list[str], Option(metavar="NAME=LO..HI", help="Or NAME=A,B,C. May be repeated.", show_default=False)
    ],
    target: Annotated[
        str,
        Option(
            metavar="fair-seats|STAT=VALUE", help="STAT is a statistic, win_share or tie_share.", show_default=False
        ),
    ],
    players: options.Players = None,
    bots: options.Bots = None,
    seed: options.Seed = 1,
    changes: options.Changes = None,
    data: options.Data = None,
    rotate: options.Rotate = False,
    minutes: Minutes = defaults.MINUTES,
    games: MostGames = None,
    tolerance: Tolerance = _TOLERANCE,
    out: Out = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    checkpoint: options.Checkpoint = None,
    mode: options.Compile = "auto",
    timeout: options.Timeout = defaults.TIMEOUT,
    json: options.Json = False,
) -> int:
    """Find the values of parameters that meet a target."""
    from playbench.balance.tuning import tuner

    own = {"rotate": rotate, "minutes": minutes, "games": games, "tolerance": _share(tolerance)}
    setting = _setting(players, bots, seed, changes, data) | _means(workers, cluster, checkpoint, mode, timeout)
    return _deliver(lambda: tuner.tune(game, vary=vary, target=target, **setting | own), out, json)


def _share(tolerance: str) -> float:
    return options.share(tolerance, "--tolerance")


def _setting(players: int | None, bots: str | None, seed: int, changes: list[str] | None, data: str | None) -> Any:
    return {"players": players, "bots": bots, "seed": seed, "params": options.parameters(changes), "data": data}


def _means(workers: int | None, cluster: str | None, checkpoint: str | None, mode: str, timeout: float) -> Any:
    return {"workers": workers, "cluster": cluster, "checkpoint": checkpoint, "compile": mode, "timeout": timeout}


def _deliver(study: Callable[[], "Report"], out: str | None, json: bool) -> int:
    from playbench.balance.findings import destination
    from playbench.balance.terminal import print_report
    from playbench.playtest.display import say

    if out is not None:
        destination(out)
    with prints_to_stderr():
        found = study()
    try:
        if out is not None:
            found.save(out)  # first, as nobody may be reading what is printed
    finally:
        print_json(found.to_json()) if json else print_report(terminal(), found)
    if out is not None:
        say(terminal(stderr=True), f"Wrote {out}.", "dim")
    has_failed = found.failed or (found.command == "tune" and found.complete and found.best is None)
    return FAILED if has_failed else DONE if found.complete else INTERRUPTED
