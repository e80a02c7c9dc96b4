"""`check --speed`: how fast a game is, why its slow lines are slow, and what to write instead."""

import ast
import linecache
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from playbench.checks.findings import SlowLine, Speed
from playbench.checks.profiler import Statement, StatementCost, ValueProfile, last_name, profile_costs, profile_values
from playbench.compiler.fallbacks import Fallback
from playbench.loader.job import Job
from playbench.workers import native
from playbench.workers.batch import Batch, BatchOptions, LoadedJob, play_batch
from playbench.workers.tasks import pack
from playbench.workers.when_to_compile import CompileOptions
from playbench.workers.worker import Worker

_LONG_LIST = 40
_LARGE_ARRAY = 100
_COSTLY_SECONDS = 5e-6
_VERY_COSTLY_SECONDS = 30e-6
_READERS = ("open", "read_text", "read_bytes", "read_csv", "read_excel", "records")
_LIGHTER_ALTERNATIVES = {
    "numpy": "For a few numbers at a time, lists and plain sums are quicker.",
    "pandas": "Turn the table into lists or dicts in prepare().",
    "fractions": "Use ints or floats.",
    "decimal": "Use ints or floats.",
    "statistics": "Write the sum out, as in sum(values) / len(values).",
    "logging": "Use self.log(...), which costs nothing unless it is shown.",
    "json": "Keep the data as lists and dicts.",
    "dataclasses": "Call the class, or read the fields, directly.",
}

_TIMING_SECONDS = 0.25
_MIN_SHARE = 0.005
_MAX_LINES = 5
_FALLBACK_SECONDS = 1.0
_MAX_FALLBACK_GAMES = 2000

_Place = tuple[str, int]


class _Cause(NamedTuple):
    """Why a statement is slow, and what to write instead."""

    problem: str
    repair: str
    min_share: float = 0.05
    """The cause is reported if all the statements that have it take this much of the time."""


@dataclass(frozen=True)
class _ProfiledStatement:
    """A costly statement, with all that profiling found out about it."""

    statement: Statement
    cost: StatementCost
    value_profile: ValueProfile

    @property
    def seconds_each(self) -> float:
        return self.cost.seconds_a_game / (self.value_profile.times_a_game or 1)

    def calls(self, *names: str) -> list[ast.Call]:
        return [part for part in self.statement.parts() if isinstance(part, ast.Call) and last_name(part) in names]

    def is_mostly_in(self, *modules: str) -> bool:
        return self.cost.share_in(*modules) > self.cost.share / 2


def measure_speed(jobs: list[Job], timeout: float) -> Speed:
    """Time the first job, and find its slow lines. Each other job adds lines that those before it never reached."""
    compile_options = CompileOptions(may_build=True, timeout=timeout)
    with Worker(jobs[0], timeout) as worker:
        plain, _ = worker.call(_games_per_second, None)
        compiled, refusal = worker.call(_games_per_second, compile_options)
        fallbacks: dict[Fallback, str] = {}
        for job in jobs if not refusal else ():
            worker.set_job(pack(job))
            fallbacks = dict.fromkeys(worker.call(_find_fallbacks, compile_options), job.bots[0].label) | fallbacks
        lines: list[SlowLine] = []
        reached: set[_Place] = set()
        for job in jobs:
            worker.set_job(pack(job))
            found, reached = worker.call(slow_lines, reached)
            lines += found
    lines = sorted(lines, key=lambda line: -(line.share or 0))[:_MAX_LINES]
    placed = [
        _fallback_line(fallback, bot) for fallback, bot in sorted(fallbacks.items(), key=_by_place) if fallback.file
    ]
    if unplaced := [fallback for fallback in fallbacks if not fallback.file]:
        refusal = f"{unplaced[0].problem}. {unplaced[0].repair}"
    elif not compiled and not refusal:
        refusal = "its games fall back to Python."
    return Speed(jobs[0].bots[0].label, plain, compiled or None, refusal, placed + lines)


def _games_per_second(loaded: LoadedJob, compile_options: CompileOptions | None) -> tuple[float, str]:
    """Return the pace by the processor's time, and why the rules cannot be compiled, if that is so.

    The pace is 0 if most games fall back. The first does not count, as it may include a library's warming up.
    """

    def play(games: range) -> Batch:
        return (
            native.play_batch(loaded, games, BatchOptions(), compile_options)
            if compile_options
            else play_batch(loaded, games, BatchOptions())
        )

    if refusal := play(range(1)).refusal:
        return 0.0, refusal
    began, games, fallen_back = time.process_time(), 0, 0
    while (seconds := time.process_time() - began) < _TIMING_SECONDS:
        batch = play(range(games, 2 * games + 1))
        games += len(batch.indexes)
        fallen_back += batch.fallbacks.total()
    return 0.0 if 2 * fallen_back > games else games / seconds, ""


def _find_fallbacks(loaded: LoadedJob, compile_options: CompileOptions) -> set[Fallback]:
    """Return the reasons why some games fell back to Python, and the statements at which any would."""
    found: set[Fallback] = set()
    games, seconds = 0, 0.0
    while games < _MAX_FALLBACK_GAMES and seconds < _FALLBACK_SECONDS:
        batch = native.play_batch(loaded, range(games, 2 * games + 1), BatchOptions(), compile_options)
        games, seconds = games + len(batch.indexes), seconds + batch.seconds
        found.update(batch.fallbacks)
    return found | native.untranslated(loaded)


def slow_lines(loaded: LoadedJob, reached: set[_Place]) -> tuple[list[SlowLine], set[_Place]]:
    """Return a line for each cause, at its costliest statement not yet `reached`; and all that are now reached."""
    spent = profile_costs(loaded)
    new = {one: cost for one, cost in spent.items() if _place(one) not in reached and cost.share >= _MIN_SHARE}
    values = profile_values(loaded, list(new)) if new else {}
    groups: defaultdict[tuple[_Cause, Statement | None], list[_ProfiledStatement]] = defaultdict(list)
    for statement in sorted(new, key=lambda one: -new[one].share):
        profiled = _ProfiledStatement(statement, new[statement], values[statement])
        if cause := _cause_of(profiled):
            groups[cause, None].append(profiled)
        elif not profiled.is_mostly_in("playbench"):
            groups[_UNEXPLAINED, statement].append(profiled)
    lines = []
    for (cause, _), group in groups.items():
        if (share := sum(profiled.cost.share for profiled in group)) >= cause.min_share:
            first, *others = (profiled.statement for profiled in group)
            also = sorted(other.node.lineno for other in others if other.file == first.file)
            bot = loaded.job.bots[0].label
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


# Causes of slowness


def _cause_of(profiled: _ProfiledStatement) -> _Cause | None:
    return next(filter(None, (test(profiled) for test in _CAUSE_FINDERS)), None)


def _deep_copy(profiled: _ProfiledStatement) -> _Cause | None:
    if not profiled.is_mostly_in("copy.deepcopy"):
        return None
    repair = "Copy only what will change, as in `[row.copy() for row in grid]`; or make the change and then undo it."
    return _Cause("deepcopy walks through everything that the value holds.", repair)


def _reads_a_file(profiled: _ProfiledStatement) -> _Cause | None:
    if not (profiled.calls(*_READERS) or profiled.is_mostly_in("playbench.sheets")):
        return None
    return _Cause("It reads a file or a sheet during play.", "Read it in prepare(), which runs once for all games.")


def _unread_text(profiled: _ProfiledStatement) -> _Cause | None:
    if profiled.calls("print"):
        return _Cause("It prints in every game.", "Use self.log(...), which costs nothing unless it is shown.")
    for call in profiled.calls("log", "announce"):
        if isinstance(call.func, ast.Attribute) and any(map(_makes_text, ast.walk(call))):
            repair = 'Pass the pieces, as in self.log(player, "has", cards). They are put into words only if shown.'
            return _Cause("It builds text that nobody reads in a run.", repair)
    return None


def _same_result(profiled: _ProfiledStatement) -> _Cause | None:
    results = list(profiled.value_profile.results.values())
    is_per_game = profiled.calls(
        "Deck", "Hand", "Dice", "Secret", "Market", "Supply", "Track"
    ) or profiled.is_mostly_in("playbench.core")
    if len(results) != 1 or len(results[0]) < 2 or profiled.seconds_each < _COSTLY_SECONDS or is_per_game:
        return None
    repair = "If it always will, work it out once in prepare(), and copy it here if the game changes it."
    return _Cause("It came to the same value every time.", repair)


def _same_arguments(profiled: _ProfiledStatement) -> _Cause | None:
    calls, function = profiled.value_profile.calls, profiled.statement.function
    is_costly = profiled.seconds_each >= _COSTLY_SECONDS or any(
        isinstance(one, ast.For | ast.While) for one in ast.walk(function)
    )
    if None in calls or not 0 < 4 * len(calls) <= calls.total() or not is_costly:
        return None
    repair = "If its answer depends on them alone, put @functools.cache above it."
    return _Cause(f"{function.name}() is given the same few arguments again and again.", repair, 0.1)


def _long_search(profiled: _ProfiledStatement) -> _Cause | None:
    searched = [call.func.value for call in profiled.calls("index", "count") if isinstance(call.func, ast.Attribute)]
    for part in profiled.statement.parts():
        if isinstance(part, ast.Compare) and isinstance(part.ops[0], ast.In | ast.NotIn):
            searched.append(part.comparators[0])
    for text in map(ast.unparse, searched):
        if profiled.value_profile.lengths[text] >= _LONG_LIST:
            return _Cause(f"It looks through `{text}`, a long list, item by item.", "Look it up in a set or a dict.")
    return None


def _needless_sort(profiled: _ProfiledStatement) -> _Cause | None:
    for part in profiled.statement.parts():
        match part:
            case ast.Subscript(ast.Call(ast.Name("sorted")), at) if ast.unparse(at) in ("0", "-1"):
                return _Cause("It sorts everything to take one item.", "Use min(...) or max(...).")
    return None


def _heavy_library(profiled: _ProfiledStatement) -> _Cause | None:
    used, max_items = profiled.value_profile.libraries, max(profiled.value_profile.lengths.values(), default=0)
    has_small_arrays = "numpy" in used and "numba" not in used and 0 < max_items < _LARGE_ARRAY
    for name, repair in _LIGHTER_ALTERNATIVES.items():
        if has_small_arrays if name == "numpy" else profiled.is_mostly_in(f"{name}."):
            return _Cause(f"Each call into {name} is costly, and compiling cannot help it.", repair, 0.15)
    return None


def _costly_part(profiled: _ProfiledStatement) -> _Cause | None:
    callee = max(profiled.cost.shares, key=profiled.cost.shares.__getitem__)
    if not callee.startswith("playbench.parts") or profiled.seconds_each < _VERY_COSTLY_SECONDS or "__" in callee:
        return None
    repair = "Ask once and keep the answer: in prepare(), if it is the same in every game."
    return _Cause(f"{callee.split('.', 3)[3]}() has much to do each time.", repair, 0.25)


def _makes_text(node: ast.AST) -> bool:
    match node:
        case ast.JoinedStr() | ast.BinOp(ast.Constant(str())) | ast.BinOp(_, _, ast.Constant(str())):
            return True
    return isinstance(node, ast.Call) and last_name(node) in ("str", "repr", "format", "join", "text_table", "as_text")


_CAUSE_FINDERS: list[Callable[[_ProfiledStatement], _Cause | None]] = [
    *(_deep_copy, _reads_a_file, _unread_text, _same_result, _same_arguments, _long_search, _needless_sort),
    *(_heavy_library, _costly_part),
]

_UNEXPLAINED = _Cause(
    "Much of the time goes here.",
    "Work it out less often: keep a running total, or keep the answer until what it depends on changes.",
    min_share=0.4,
)
