"""Why a statement is slow, and what to write instead."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from playbench.playtest.checks.speed.clues import Clues
from playbench.playtest.checks.speed.statements import Statement, last_name
from playbench.playtest.checks.speed.stopwatch import Cost

_LONG_LIST = 40
_LARGE_ARRAY = 100
_DEAR_SECONDS = 5e-6
_VERY_DEAR_SECONDS = 30e-6
_READERS = ("open", "read_text", "read_bytes", "read_csv", "read_excel", "records")
_LIGHTER = {
    "numpy": "For a few numbers at a time, lists and plain sums are quicker.",
    "pandas": "Turn the table into lists or dicts in prepare().",
    "fractions": "Use ints or floats.",
    "decimal": "Use ints or floats.",
    "statistics": "Write the sum out, as in sum(values) / len(values).",
    "logging": "Use self.log(...), which costs nothing unless it is shown.",
    "json": "Keep the data as lists and dicts.",
    "dataclasses": "Call the class, or read the fields, directly.",
}


class Cause(NamedTuple):
    problem: str
    repair: str
    least_share: float = 0.05
    """It is worth telling if all the statements that have it take this much of the time."""


@dataclass(frozen=True)
class Suspect:
    statement: Statement
    cost: Cost
    clues: Clues

    @property
    def seconds_each(self) -> float:
        return self.cost.seconds_a_game / (self.clues.times_a_game or 1)

    def calls(self, *names: str) -> list[ast.Call]:
        return [part for part in self.statement.parts() if isinstance(part, ast.Call) and last_name(part) in names]

    def is_mostly_in(self, *modules: str) -> bool:
        return self.cost.share_in(*modules) > self.cost.share / 2


def cause_of(suspect: Suspect) -> Cause | None:
    return next(filter(None, (test(suspect) for test in _TESTS)), None)


def _deep_copy(suspect: Suspect) -> Cause | None:
    if not suspect.is_mostly_in("copy.deepcopy"):
        return None
    repair = "Copy only what will change, as in `[row.copy() for row in grid]`; or make the change and then undo it."
    return Cause("deepcopy walks through everything that the value holds.", repair)


def _reading(suspect: Suspect) -> Cause | None:
    if not (suspect.calls(*_READERS) or suspect.is_mostly_in("playbench.sheets")):
        return None
    return Cause("It reads a file or a sheet during play.", "Read it in prepare(), which runs once for all games.")


def _unread_text(suspect: Suspect) -> Cause | None:
    if suspect.calls("print"):
        return Cause("It prints in every game.", "Use self.log(...), which costs nothing unless it is shown.")
    for call in suspect.calls("log", "announce"):
        if isinstance(call.func, ast.Attribute) and any(map(_makes_text, ast.walk(call))):
            repair = 'Pass the pieces, as in self.log(player, "has", cards). They are put into words only if shown.'
            return Cause("It builds text that nobody reads in a run.", repair)
    return None


def _same_result(suspect: Suspect) -> Cause | None:
    results = list(suspect.clues.results.values())
    is_per_game = suspect.calls("Deck", "Hand", "Dice", "Secret", "Market", "Track") or suspect.is_mostly_in(
        "playbench.core"
    )
    if len(results) != 1 or len(results[0]) < 2 or suspect.seconds_each < _DEAR_SECONDS or is_per_game:
        return None
    repair = "If it always will, work it out once in prepare(), and copy it here if the game changes it."
    return Cause("It came to the same value every time.", repair)


def _same_arguments(suspect: Suspect) -> Cause | None:
    calls, function = suspect.clues.calls, suspect.statement.function
    is_dear = suspect.seconds_each >= _DEAR_SECONDS or any(
        isinstance(one, ast.For | ast.While) for one in ast.walk(function)
    )
    if None in calls or not 0 < 4 * len(calls) <= calls.total() or not is_dear:
        return None
    repair = "If its answer depends on them alone, put @functools.cache above it."
    return Cause(f"{function.name}() is given the same few arguments again and again.", repair, 0.1)


def _long_search(suspect: Suspect) -> Cause | None:
    searched = [call.func.value for call in suspect.calls("index", "count") if isinstance(call.func, ast.Attribute)]
    for part in suspect.statement.parts():
        if isinstance(part, ast.Compare) and isinstance(part.ops[0], ast.In | ast.NotIn):
            searched.append(part.comparators[0])
    for text in map(ast.unparse, searched):
        if suspect.clues.lengths[text] >= _LONG_LIST:
            return Cause(f"It looks through `{text}`, a long list, item by item.", "Look it up in a set or a dict.")
    return None


def _needless_sort(suspect: Suspect) -> Cause | None:
    for part in suspect.statement.parts():
        match part:
            case ast.Subscript(ast.Call(ast.Name("sorted")), at) if ast.unparse(at) in ("0", "-1"):
                return Cause("It sorts everything to take one item.", "Use min(...) or max(...).")
    return None


def _heavy_library(suspect: Suspect) -> Cause | None:
    used, most_items = suspect.clues.libraries, max(suspect.clues.lengths.values(), default=0)
    has_small_arrays = "numpy" in used and "numba" not in used and 0 < most_items < _LARGE_ARRAY
    for name, repair in _LIGHTER.items():
        if has_small_arrays if name == "numpy" else suspect.is_mostly_in(f"{name}."):
            return Cause(f"Each call into {name} is costly, and compiling cannot help it.", repair, 0.15)
    return None


def _dear_part(suspect: Suspect) -> Cause | None:
    callee = max(suspect.cost.shares, key=suspect.cost.shares.__getitem__)
    if not callee.startswith("playbench.parts") or suspect.seconds_each < _VERY_DEAR_SECONDS or "__" in callee:
        return None
    repair = "Ask once and keep the answer: in prepare(), if it is the same in every game."
    return Cause(f"{callee.split('.', 3)[3]}() has much to do each time.", repair, 0.25)


def _makes_text(node: ast.AST) -> bool:
    match node:
        case ast.JoinedStr() | ast.BinOp(ast.Constant(str())) | ast.BinOp(_, _, ast.Constant(str())):
            return True
    return isinstance(node, ast.Call) and last_name(node) in ("str", "repr", "format", "join", "text_table", "as_text")


_TESTS: list[Callable[[Suspect], Cause | None]] = [
    *(_deep_copy, _reading, _unread_text, _same_result, _same_arguments, _long_search, _needless_sort),
    *(_heavy_library, _dear_part),
]
