"""The commands `report`, `tournament`, `compare` and `tune`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from playbench.cli import common
from playbench.cli.common import print_json, prints_to_stderr, terminal
from playbench.cli.exit_status import DONE, FAILED, INTERRUPTED
from playbench.loader import defaults

if TYPE_CHECKING:
    from playbench.balance.findings import Report

Out = Annotated[
    str | None,
    Option(metavar="FILE", help="Write the page to an .html file, or the data to a .json file.", show_default=False),
]
Minutes = Annotated[
    float, Option(metavar="M", help="The budget: about so many minutes to learn, and as many to play, on two cores.")
]
MostGames = Annotated[
    int | None, Option(metavar="N", help="Play at most so many games for any one measurement.", show_default=False)
]
Tolerance = Annotated[str, Option(metavar="SHARE", help="A difference in wins that is too small to mind.")]
Version = Annotated[
    list[str] | None,
    Option(
        metavar="NAME=VALUE|FILE",
        help="This version: a change as for --set, a workbook or a rules file. May be repeated.",
        show_default=False,
    ),
]

_SAVING = ("out", "overwrite")
_TOLERANCE = f"{defaults.DEFAULT_TOLERANCE:.0%}"


def report(
    context: Context,
    game: common.GameName,
    out: Out = None,
    overwrite: common.Overwrite = False,
    players: Annotated[
        int | None,
        Option(metavar="N", help="The number of players. Unless given, seats and length are judged at every number."),
    ] = None,
    bots: Annotated[
        str | None,
        Option(
            metavar="A,B,..",
            help="Skip the learning, and have the first of these play. Several also meet each other.",
        ),
    ] = None,
    seed: common.Seed = 1,
    changes: common.Changes = None,
    data: common.Data = None,
    only: Annotated[
        str,
        Option(
            metavar="TOPIC,..",
            help="Ask only these: seats, strategies, factions, options, pairs, winning, skill, leader, length.",
        ),
    ] = "",
    minutes: Minutes = defaults.DEFAULT_MINUTES,
    games: MostGames = None,
    tolerance: Tolerance = _TOLERANCE,
    factions: Annotated[
        str | None,
        Option(
            metavar="DECISION",
            help=f"The decision in which players pick a faction, unless it is '{defaults.DEFAULT_FACTIONS}'.",
        ),
    ] = None,
    fresh: Annotated[bool, Option("--fresh", help="Learn from nothing, not from an earlier report's bot.")] = False,
    workers: common.Workers = None,
    cluster: common.Cluster = None,
    checkpoint: common.Checkpoint = None,
    mode: common.Compile = "auto",
    timeout: common.Timeout = defaults.DEFAULT_TIMEOUT,
    json: common.Json = False,
) -> int:
    """Say what is wrong with a game's balance, how sure that is, and what to change.

    The page goes to GAME-report.html unless you give --out or --json. The exit status is 1 if a game crashed or
    stalled, but not for an imbalance. Ctrl-C or SIGTERM writes the answers so far.
    """
    from playbench.balance import report as reporting

    if out is None and not json:
        out = f"{Path(game.rpartition('.py')[0] or game).name}-report.html"
    return _deliver(reporting.report, common.keywords(context, *_SAVING), out, overwrite, json)


def tournament(
    context: Context,
    game: common.GameName,
    bots: Annotated[
        str | None, Option(metavar="A,B,..", help="The bots that meet. Unless given, the game's own strategies.")
    ] = None,
    games: Annotated[
        int | None, Option(metavar="N", help="The games of each meeting. Unless given, --minutes decides.")
    ] = None,
    players: common.Players = None,
    seed: common.Seed = 1,
    changes: common.Changes = None,
    data: common.Data = None,
    minutes: Minutes = defaults.DEFAULT_MINUTES,
    tolerance: Tolerance = _TOLERANCE,
    out: Out = None,
    overwrite: common.Overwrite = False,
    workers: common.Workers = None,
    cluster: common.Cluster = None,
    checkpoint: common.Checkpoint = None,
    mode: common.Compile = "auto",
    timeout: common.Timeout = defaults.DEFAULT_TIMEOUT,
    json: common.Json = False,
) -> int:
    """Play each strategy against each other, from every seat and on the same deals."""
    from playbench.balance import report as reporting

    return _deliver(reporting.tournament, common.keywords(context, *_SAVING), out, overwrite, json)


def compare(
    context: Context,
    game: common.GameName,
    other: Annotated[str | None, Argument(metavar="[OTHER]", help="Short for --b OTHER.", show_default=False)] = None,
    a: Version = None,
    b: Version = None,
    games: Annotated[int, Option(metavar="N", help="The games of each version.")] = defaults.DEFAULT_GAMES,
    players: common.Players = None,
    bots: common.Bots = None,
    seed: common.Seed = 1,
    changes: common.Changes = None,
    data: common.Data = None,
    rotate: common.Rotate = False,
    out: Out = None,
    overwrite: common.Overwrite = False,
    workers: common.Workers = None,
    cluster: common.Cluster = None,
    checkpoint: common.Checkpoint = None,
    mode: common.Compile = "auto",
    timeout: common.Timeout = defaults.DEFAULT_TIMEOUT,
    json: common.Json = False,
) -> int:
    """Play two versions of a game on the same seeds, and say what changes."""
    from playbench.balance import compare as comparing

    asked = common.keywords(context, *_SAVING, "other") | {"b": [*filter(None, [other]), *(b or ())]}
    return _deliver(comparing.compare, asked, out, overwrite, json)


def tune(
    context: Context,
    game: common.GameName,
    vary: Annotated[
        list[str],
        Option(
            metavar="NAME=LO..HI",
            help="What to vary, named as for --set: over a range, or as NAME=A,B,C. May be repeated.",
            show_default=False,
        ),
    ],
    target: Annotated[
        str,
        Option(
            metavar="fair-seats|in-line|STAT=VALUE",
            help="What to aim at. in-line is for a card among its peers. STAT is a statistic, win_share or tie_share.",
            show_default=False,
        ),
    ],
    players: common.Players = None,
    bots: common.Bots = None,
    seed: common.Seed = 1,
    changes: common.Changes = None,
    data: common.Data = None,
    rotate: common.Rotate = False,
    minutes: Minutes = defaults.DEFAULT_MINUTES,
    games: MostGames = None,
    tolerance: Tolerance = _TOLERANCE,
    out: Out = None,
    overwrite: common.Overwrite = False,
    workers: common.Workers = None,
    cluster: common.Cluster = None,
    checkpoint: common.Checkpoint = None,
    mode: common.Compile = "auto",
    timeout: common.Timeout = defaults.DEFAULT_TIMEOUT,
    json: common.Json = False,
) -> int:
    """Find the values of parameters, cells or arguments that meet a target."""
    from playbench.balance.tuning import search

    return _deliver(search.tune, common.keywords(context, *_SAVING), out, overwrite, json)


def _deliver(
    study: Callable[..., "Report"], asked: dict[str, Any], out: str | None, overwrite: bool, json: bool
) -> int:
    from playbench.balance.findings import destination
    from playbench.balance.render import print_report
    from playbench.outputs import name_for_partial
    from playbench.terminal import say

    if out is not None:
        destination(out, study.__name__, overwrite)
    with prints_to_stderr():
        found = study(**asked)
    try:
        if out is not None:
            out = out if found.complete else str(name_for_partial(Path(out)))
            found.save(out, overwrite=overwrite)  # first, as nobody may be reading what is printed
    finally:
        print_json(found.to_json()) if json else print_report(terminal(), found)
    if out is not None:
        say(terminal(stderr=True), f"Wrote {out}.", "dim")
    has_failed = found.failed or (found.command == "tune" and found.complete and found.best is None)
    return FAILED if has_failed else DONE if found.complete else INTERRUPTED
