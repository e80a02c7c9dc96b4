"""How fast a game is, plain and compiled, and the lines that hold it back."""

import linecache
import time
from collections import defaultdict
from dataclasses import replace

from playbench.playtest.checks.findings import SlowLine, Speed
from playbench.playtest.checks.speed.causes import Cause, Suspect, cause_of
from playbench.playtest.checks.speed.clues import gather
from playbench.playtest.checks.speed.statements import Statement
from playbench.playtest.checks.speed.stopwatch import costs
from playbench.playtest.compiler.refusals import CannotCompileError
from playbench.playtest.compiler.trust import trusted_bundle
from playbench.playtest.job import Job
from playbench.playtest.orders import pack
from playbench.playtest.stage import Stage, Wants, play_batch
from playbench.playtest.worker import Worker

_TIMING_SECONDS = 0.25
_LEAST_SHARE = 0.005
_MOST_LINES = 5
_MOST_COMPLAINTS = 3

_UNEXPLAINED = Cause(
    "Much of the time goes here.",
    "Work it out less often: keep a running total, or keep the answer until what it depends on changes.",
    least_share=0.4,
)

_Place = tuple[str, int]


def survey(jobs: list[Job], timeout: float) -> Speed:
    """The first job is timed. The others are asked only about the lines that those before them never reached."""
    with Worker(jobs[0], timeout) as worker:
        plain = worker.call(games_a_second)
        lines: list[SlowLine] = []
        reached: set[_Place] = set()
        for job in jobs:
            worker.take_on(pack(job))
            found, reached = worker.call(slow_lines, reached)
            lines += found
    lines = sorted(lines, key=lambda line: -(line.share or 0))[:_MOST_LINES]
    speed = Speed(jobs[0].bots[0].label, plain, None, "", lines)
    try:
        bundle = trusted_bundle(jobs[0], timeout)
    except CannotCompileError as refusal:
        refused = _refused_lines(refusal)
        return replace(speed, refusal="mypyc refuses the rules." if refused else str(refusal), lines=refused + lines)
    with Worker(jobs[0], timeout, bundle.folder) as worker:
        return replace(speed, compiled_games_per_s=worker.call(games_a_second))


def games_a_second(stage: Stage) -> float:
    """By the processor's time. The first game does not count, as it may include a library's warming up."""
    play_batch(stage, range(1), Wants())
    began, games = time.process_time(), 0
    while (seconds := time.process_time() - began) < _TIMING_SECONDS:
        games += len(play_batch(stage, range(games, 2 * games + 1), Wants()).indexes)
    return games / seconds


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


def _refused_lines(refusal: CannotCompileError) -> list[SlowLine]:
    firsts = {(str(one.origin), one.line): one for one in reversed(refusal.complaints)}
    return [
        SlowLine(*place, linecache.getline(*place).strip(), f"{one.message}.", one.advice)
        for place, one in sorted(firsts.items())[:_MOST_COMPLAINTS]
    ]
