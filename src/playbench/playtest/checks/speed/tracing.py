"""Playing games under a trace function, and finding the statement that a line belongs to."""

import ast
import linecache
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from types import CodeType, FrameType
from typing import Any

from playbench.core.referee import Referee
from playbench.playtest.checks.probing import heartbeat
from playbench.playtest.compiler.guessing.candidates import functions
from playbench.playtest.failures import Hung, designers_frames
from playbench.playtest.loop import play_games
from playbench.playtest.stage import Stage

_FEWEST_GAMES = 2
_PATIENCE = 5
"""A game is broken off when play has taken this many times as long as was asked."""


@dataclass(frozen=True, eq=False)
class Statement:
    file: str
    node: ast.stmt
    function: ast.FunctionDef

    @property
    def source(self) -> str:
        return linecache.getline(self.file, self.node.lineno).strip()

    def parts(self) -> list[ast.AST]:
        """All that is in it, but for the statements under it."""
        heads = (one for one in ast.iter_child_nodes(self.node) if not isinstance(one, ast.stmt | ast.ExceptHandler))
        return [part for head in heads for part in ast.walk(head)]


class Tracer:
    """A subclass's `on_call` is the trace function. It calls `keep_time` now and then."""

    def __init__(self, stage: Stage) -> None:
        self.game = 0
        self._stage = stage
        self._deadline = 0.0
        self._is_own: dict[CodeType, bool] = {}

    def on_call(self, frame: FrameType, event: str, argument: Any) -> Callable[..., Any] | None:
        raise NotImplementedError

    def play(self, seconds: float) -> None:
        stage, began = self._stage, time.process_time()
        self._deadline = began + _PATIENCE * seconds
        referee = Referee(stage.rules.game_class, [])
        while time.process_time() < (began + seconds if self.game >= _FEWEST_GAMES else self._deadline):
            self.trace(play_games, stage.rules, referee, stage.lineups, stage.job.seed, [self.game], stage.beacon)
            self.game += 1

    def trace(self, function: Callable[..., object], *arguments: object) -> None:
        sys.settrace(self.on_call)
        try:
            function(*arguments)
        finally:
            sys.settrace(None)

    def keep_time(self) -> None:
        heartbeat(self._stage)
        if time.process_time() > self._deadline:
            raise Hung

    def is_designers(self, frame: FrameType) -> bool:
        if frame.f_code not in self._is_own:
            self._is_own[frame.f_code] = frame in designers_frames(frame)
        return self._is_own[frame.f_code]


@cache
def statements_by_line(file: str) -> dict[int, Statement]:
    """Those within a function, each line going to the innermost."""
    found: dict[int, Statement] = {}
    with suppress(SyntaxError):  # a notebook's cell may not be Python
        for _, function in functions(ast.parse("".join(linecache.getlines(file)))):
            for node in ast.walk(function):
                if isinstance(node, ast.stmt):
                    lines = range(node.lineno, (node.end_lineno or 0) + 1)
                    found |= dict.fromkeys(lines, Statement(file, node, function))
    return found
