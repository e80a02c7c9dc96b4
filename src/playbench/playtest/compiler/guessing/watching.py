"""Playing a few games, to see what the expressions of unannotated functions come to. It runs in a plain worker."""

import ast
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from playbench.bots.plan import BotPlan
from playbench.core.chance import Chance
from playbench.core.referee import Referee
from playbench.core.splitmix import game_key
from playbench.playtest.compiler.guessing.candidates import Guesses, candidates, parameters
from playbench.playtest.compiler.guessing.shapes import has_call
from playbench.playtest.compiler.probes import install, probed
from playbench.playtest.stage import Stage

_GAMES = 20
_MOST_SIGHTINGS = 20_000
_MOST_SECONDS = 3.0
_USUAL_SHARE = 0.8

_Site = tuple[str, str, str]
"""A file, a function and an expression."""


class _Watcher:
    def __init__(self) -> None:
        self.seen: defaultdict[_Site, Counter[type]] = defaultdict(Counter)
        self._left = 0

    def __call__(self, value: Any, site: _Site) -> Any:
        self.seen[site][type(value)] += 1
        self._left -= 1
        return value

    def watch(self, stage: Stage, referee: Referee, deadline: float) -> None:
        """Play whole games, so as to see their endings, until there has been enough to see."""
        self._left = _MOST_SIGHTINGS
        for index in range(_GAMES):
            stage.beacon[0] += 1
            with suppress(Exception):  # the run itself will report it
                game = stage.rules.new_game(Chance(game_key(0, index)), referee)
                referee.play(game)
                game.winners(), game.ending(), game.stats()
            if self._left < 0 or time.process_time() > deadline:
                return


def watch(stage: Stage, files: dict[str, Path], plans: list[BotPlan]) -> dict[str, dict[str, Guesses]]:
    """The guesses by file and function, from games among each plan's bots. The worker is good for nothing after it."""
    watcher = _Watcher()
    for key, file in files.items():
        module = ast.parse(file.read_bytes())
        for name, function in candidates(module):
            _Reporting(key, name).rewrite(function)
        install(module, file, watcher)
    deadline = time.process_time() + _MOST_SECONDS
    for plan in plans:
        if time.process_time() < deadline:
            watcher.watch(stage, Referee(stage.rules.game_class, [plan.make() for _ in stage.job.bots]), deadline)
    guesses: dict[str, dict[str, Guesses]] = {}
    for (key, name, text), kinds in watcher.seen.items():
        [(usual, count)] = kinds.most_common(1)
        known = guesses.setdefault(key, {}).setdefault(name, {})
        if count >= _USUAL_SHARE * kinds.total():
            known[text] = usual.__name__
    return guesses


class _Reporting(ast.NodeTransformer):
    """Passes each value that a function works out through the watcher."""

    def __init__(self, file: str, function: str) -> None:
        self._place = file, function

    def rewrite(self, function: ast.FunctionDef) -> None:
        given = [ast.Expr(self.visit(ast.Name(one.arg, ast.Load()))) for one in parameters(function)]
        function.body = [*given, *map(self.visit, function.body)]

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.AugAssign) and not has_call(node.target):
            before = ast.parse(ast.unparse(node.target), mode="eval").body
            self.generic_visit(node)
            return ast.If(ast.Constant(True), [ast.Expr(self.visit(before)), node], [])
        is_value = isinstance(node, ast.Call | ast.BinOp | ast.UnaryOp | ast.IfExp | ast.BoolOp)
        if isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
            is_value = isinstance(node.ctx, ast.Load)
        if not is_value:
            return self.generic_visit(node)
        site: Any = (*self._place, ast.unparse(node))
        value: Any = self.generic_visit(node)
        return probed(value, ast.Constant(site))
