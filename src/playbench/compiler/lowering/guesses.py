"""Guessing where a function works with floats or dicts, to pick the quicker C. A wrong guess costs only time."""

import ast
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Final

_GIVING_FLOATS: Final = {"random", "uniform", "normal", "float", "sqrt", "log", "exp", "tanh", "hypot", "fmean"}
_KEEPING_FLOATS: Final = {"abs", "min", "max", "sum"}
_GIVING_DICTS: Final = {"dict", "defaultdict", "Counter", "fromkeys"}


class Guesses:
    def __init__(self, nodes: Sequence[ast.AST], known: Callable[[ast.expr], object], classes: Iterable[type]) -> None:
        """`nodes` are all of one function's. `known` gives a constant's value. The `classes` are the designer's."""
        self._nodes = nodes
        self._known = known
        self._classes = list(classes)
        self._variables: dict[object, set[str]] = {}

    def is_float(self, node: ast.AST) -> bool:
        match node:
            case ast.BinOp(left, op, right) | ast.AugAssign(left, op, right):
                return isinstance(op, ast.Div) or self.is_float(left) or self.is_float(right)
            case ast.UnaryOp(_, inner) | ast.GeneratorExp(inner) | ast.IfExp(_, inner):
                return self.is_float(inner)
            case ast.Call(ast.Name(name) | ast.Attribute(_, name), arguments):
                return name in _GIVING_FLOATS or (name in _KEEPING_FLOATS and any(map(self.is_float, arguments)))
            case ast.Name(name) if name in self._given(self.is_float):
                return True
        return isinstance(node, ast.expr) and type(self._known(node)) is float and self._known(node) != math.inf

    def is_dict(self, node: ast.expr) -> bool:
        match node:
            case ast.Dict() | ast.DictComp():
                return True
            case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
                return name in _GIVING_DICTS
            case ast.Name(name) if name in self._given(self.is_dict):
                return True
            case ast.Attribute(_, name) if any(isinstance(vars(cls).get(name), dict) for cls in self._classes):
                return True
        return isinstance(self._known(node), dict)

    def _given(self, is_of_kind: Callable[[ast.expr], bool]) -> set[str]:
        """Return the variables that are given a value of some kind anywhere."""
        if is_of_kind not in self._variables:
            names = self._variables[is_of_kind] = set()
            for node in [*self._nodes] * 2:
                match node:
                    case ast.Assign([ast.Name(name)], value) | ast.AugAssign(ast.Name(name), _, value):
                        names.update([name] * is_of_kind(value))
        return self._variables[is_of_kind]
