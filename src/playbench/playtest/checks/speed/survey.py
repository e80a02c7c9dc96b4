"""How fast a game is, plain and compiled, and the lines that hold it back."""

import linecache
import time
from collections import defaultdict

from playbench.compiler.fallbacks import Fallback
from playbench.loader.job import Job
from playbench.playtest.checks.findings import SlowLine, Speed
from playbench.playtest.checks.speed.causes import Cause, Suspect, cause_of
from playbench.playtest.checks.speed.clues import gather
from playbench.playtest.checks.speed.statements import Statement
from playbench.playtest.checks.speed.stopwatch import costs
from playbench.workers import native
from playbench.workers.state import Batch, Compiling, Stage, Wants, play_batch
from playbench.workers.tasks import pack
from playbench.workers.worker import Worker

_TIMING_SECONDS = 0.25
_LEAST_SHARE = 0.005
_MOST_LINES = 5
_FALLBACK_SECONDS = 1.0
_MOST_FALLBACK_GAMES = 2000

_UNEXPLAINED = Cause(
    "Much of the time goes here.",
    "Work it out less often: keep a running total, or keep the answer until what it depends on changes.",
    least_share=0.4,
)

_Place = tuple[str, int]


def survey(jobs: list[Job], timeout: float) -> Speed:
    """The first job is timed. The others are asked only about the lines that those before them never reached."""
    compiling = Compiling(may_build=True, timeout=timeout)
    with Worker(jobs[0], timeout) as worker:
        plain, _ = worker.call(games_a_second, None)
        compiled, refusal = worker.call(games_a_second, compiling)
        fallbacks: dict[Fallback, str] = {}
        for job in jobs if not refusal else ():
            worker.take_on(pack(job))
            fallbacks = dict.fromkeys(worker.call(find_fallbacks, compiling), job.bots[0].label) | fallbacks
        lines: list[SlowLine] = []
        reached: set[_Place] = set()
        for job in jobs:
            worker.take_on(pack(job))
            found, reached = worker.call(slow_lines, reached)
            lines += found
    lines = sorted(lines, key=lambda line: -(line.share or 0))[:_MOST_LINES]
    placed = [
        _fallback_line(fallback, bot) for fallback, bot in sorted(fallbacks.items(), key=_by_place) if fallback.file
    ]
    if unplaced := [fallback for fallback in fallbacks if not fallback.file]:
        refusal = f"{unplaced[0].problem}. {unplaced[0].repair}"
    elif not compiled and not refusal:
        refusal = "its games fall back to Python."
    return Speed(jobs[0].bots[0].label, plain, compiled or None, refusal, placed + lines)


def games_a_second(stage: Stage, compiling: Compiling | None) -> tuple[float, str]:
    """Return the pace by the processor's time, and why the rules cannot be compiled, if that is so.

    The pace is 0 if most games fall back. The first does not count, as it may include a library's warming up.
    """

    def play(games: range) -> Batch:
        return native.play_batch(stage, games, Wants(), compiling) if compiling else play_batch(stage, games, Wants())

    if refusal := play(range(1)).refusal:
        return 0.0, refusal
    began, games, fallen_back = time.process_time(), 0, 0
    while (seconds := time.process_time() - began) < _TIMING_SECONDS:
        batch = play(range(games, 2 * games + 1))
        games += len(batch.indexes)
        fallen_back += batch.fallbacks.total()
    return 0.0 if 2 * fallen_back > games else games / seconds, ""


def find_fallbacks(stage: Stage, compiling: Compiling) -> set[Fallback]:
    """Return the reasons why some games fell back to Python, and the statements at which any would."""
    found: set[Fallback] = set()
    games, seconds = 0, 0.0
    while games < _MOST_FALLBACK_GAMES and seconds < _FALLBACK_SECONDS:
        batch = native.play_batch(stage, range(games, 2 * games + 1), Wants(), compiling)
        games, seconds = games + len(batch.indexes), seconds + batch.seconds
        found.update(batch.fallbacks)
    return found | native.untranslated(stage)


def slow_lines(stage: Stage, reached: set[_Place]) -> tuple[list[SlowLine], set[_Place]]:
    """One for each cause, at its costliest statement that is not among those `reached`; and all now reached."""
    spent = costs(stage)
    new = {one: cost for one, cost in spent.items() if _place(one) not in reached and cost.share >= _LEAST_SHARE}
    clues = gather(stage, list(new)) if new else {}
    groups: defaultdict[tuple[Cause, Statement | None], list[Suspect]] = defaultdict(list)
    for statement in sorted(new, key=lambda one: -new[one].share):
        suspect = Suspect(statement, new[statement], clues[statement])
        if cause := cause_of(suspect):
            groups[cause, None].append(suspect)
        elif not suspect.is_mostly_in("playbench"):
            groups[_UNEXPLAINED, statement].append(suspect)
    lines = []
    for (cause, _), suspects in groups.items():
        if (share := sum(suspect.cost.share for suspect in suspects)) >= cause.least_share:
            first, *others = (suspect.statement for suspect in suspects)
            also = sorted(other.node.lineno for other in others if other.file == first.file)
            bot = stage.job.bots[0].label
            lines.append(
                SlowLine(*_place(first), first.source, cause.problem, cause.repair, round(share, 3), bot, also)
            )
    return lines, reached | set(map(_place, spent))


def _place(statement: Statement) -> _Place:
    return statement.file, statement.node.lineno


def _by_place(found: tuple[Fallback, str]) -> _Place:
    return found[0].file, found[0].line


def _fallback_line(fallback: Fallback, bot: str) -> SlowLine:
    source = linecache.getline(fallback.file, fallback.line).strip()
    problem = f"A game falls back to Python here: {fallback.problem}."
    return SlowLine(fallback.file, fallback.line, source, problem, fallback.repair, bot=bot)
