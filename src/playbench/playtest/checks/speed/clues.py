"""What the costly statements work on, seen in a few more games."""

import ast
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from types import FrameType, ModuleType
from typing import Any

from playbench.core.serialize import canonical
from playbench.playtest.checks.speed.statements import Statement, last_name, statements_by_line
from playbench.playtest.checks.speed.stint import Stint
from playbench.workers.state import Stage

_PROBING_SECONDS = 0.3
_LOOKS_A_GAME = 12
_EVENTS_BETWEEN_LOOKS = 5000


@dataclass
class Clues:
    times_a_game: float = 0.0
    lengths: Counter[str] = field(default_factory=Counter)
    """For each list, tuple or array in the statement, by its text, the greatest length."""
    libraries: set[str] = field(default_factory=set)
    """The packages that those come from."""
    results: defaultdict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    """What it assigned, and in which games."""
    calls: Counter[object] = field(default_factory=Counter)
    """How often its function was given each tuple of simple arguments; None for any others."""


def gather(stage: Stage, statements: Iterable[Statement]) -> dict[Statement, Clues]:
    sleuth = _Sleuth(stage, statements)
    sys.settrace(sleuth.on_call)
    try:
        sleuth.play(_PROBING_SECONDS)
    finally:
        sys.settrace(None)
    for clues in sleuth.clues.values():
        clues.times_a_game /= sleuth.games
    return sleuth.clues


class _Sleuth(Stint):
    def __init__(self, stage: Stage, statements: Iterable[Statement]) -> None:
        super().__init__(stage)
        self._calls = {statement.function: Counter[object]() for statement in statements}
        self.clues = {statement: Clues(calls=self._calls[statement.function]) for statement in statements}
        self._looks: Counter[tuple[Statement, str, int]] = Counter()
        self._under_way: dict[FrameType, Statement] = {}
        self._events = 0

    def on_call(self, frame: FrameType, event: str, argument: Any) -> Callable[..., Any] | None:
        statement = self._statement(frame) if self.is_designers(frame) else None
        if statement is None or statement.function not in self._calls:
            return None
        if frame.f_code.co_name == statement.function.name:
            names = [one.arg for one in ast.iter_child_nodes(statement.function.args) if isinstance(one, ast.arg)]
            given = tuple(map(frame.f_locals.get, names))
            self._calls[statement.function][given if _is_simple(given) else None] += 1
        return self._on_event

    def _on_event(self, frame: FrameType, event: str, argument: Any) -> Callable[..., Any]:
        self._events += 1
        if self._events % _EVENTS_BETWEEN_LOOKS == 0:
            self.keep_time()
        statement = self._statement(frame) if event == "line" else None
        if (last := self._under_way.get(frame)) is statement:
            return self._on_event
        if last and self._is_curious(self._under_way.pop(frame), "result"):
            self._note_result(last, frame)
        if statement in self.clues:
            if frame.f_code.co_name[0] != "<":  # which would be a comprehension's, or a lambda's
                self._under_way[frame] = statement
                self.clues[statement].times_a_game += 1
            if self._is_curious(statement, frame.f_code.co_name):
                self._look(statement, frame)
        return self._on_event

    def _is_curious(self, statement: Statement, about: str) -> bool:
        self._looks[statement, about, self.games] += 1
        return self._looks[statement, about, self.games] <= _LOOKS_A_GAME

    def _statement(self, frame: FrameType) -> Statement | None:
        lines = statements_by_line(frame.f_code.co_filename)
        return lines.get(frame.f_lineno) or next((lines[at] for *_, at in frame.f_code.co_lines() if at in lines), None)

    def _look(self, statement: Statement, frame: FrameType) -> None:
        clues = self.clues[statement]
        for text in _references(statement):
            with suppress(Exception):  # it may have no value yet
                value = eval(text, frame.f_globals, frame.f_locals)
                if isinstance(value, list | tuple):
                    clues.lengths[text] = max(clues.lengths[text], len(value))
                elif hasattr(type(value), "__array__"):
                    clues.lengths[text] = max(clues.lengths[text], value.size)
                home = value.__name__ if isinstance(value, ModuleType) else type(value).__module__
                clues.libraries.add(home.partition(".")[0])

    def _note_result(self, statement: Statement, frame: FrameType) -> None:
        match statement.node:
            case ast.Assign([target]) | ast.AnnAssign(target) if not _has_call(target):
                with suppress(Exception):
                    result = canonical(eval(ast.unparse(target), frame.f_globals, frame.f_locals))
                    self.clues[statement].results[result].add(self.games)


@cache
def _references(statement: Statement) -> set[str]:
    parts = (part for part in statement.parts() if isinstance(part, ast.Name | ast.Attribute | ast.Subscript))
    return {ast.unparse(part) for part in parts if not _has_call(part)}


def _has_call(node: ast.AST) -> bool:
    """Whether working out an expression might change something."""
    return any(isinstance(part, ast.Call | ast.NamedExpr) and last_name(part) != "len" for part in ast.walk(node))


def _is_simple(value: object) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_simple, value))
    return value is None or isinstance(value, int | float | str)
