"""Writing the body of one C function: its lines, temporaries, labels and variables."""

import ast
import builtins
import functools
import math
import operator
import sys
import typing
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from types import MethodType, ModuleType, UnionType
from typing import Any, Final, NamedTuple

from playbench.compiler.classes import FIXED_TAGS, find_member
from playbench.compiler.fallbacks import UntranslatableError
from playbench.compiler.functions import Function, own_nodes
from playbench.compiler.library.registry import c
from playbench.compiler.program import Program

_GIVING_FLOATS: Final = {"random", "uniform", "normal", "float", "sqrt", "log", "exp", "tanh", "hypot", "fmean"}
_KEEPING_FLOATS: Final = {"abs", "min", "max", "sum"}
_GIVING_DICTS: Final = {"dict", "defaultdict", "Counter", "fromkeys"}

UNKNOWN: Final[Any] = object()
"""What `Builder.known` gives for an expression whose value is not known while translating."""
_FOLDED: Final = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.LShift: operator.lshift}
_SCALARS: Final = (int, float, str, bool, type(None))


class Guesses:
    """Guesses where a function works with floats or dicts, to pick the quicker C. A wrong guess costs only time."""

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


class Value(NamedTuple):
    code: str
    """A C expression with no side effects."""
    cls: type | None = None
    """The exact class, if it is known."""


@dataclass
class Variable:
    code: str
    """Where the value is kept; empty if it is only in the cell."""
    cell: str = ""
    """Where its cell is kept, if an inner function uses it."""
    is_assigned_once: bool = False
    cls: type | None = None
    known: Any = UNKNOWN


class Builder:
    def __init__(self, program: Program, function: Function, captured: set[str]) -> None:
        self.program = program
        self.function = function
        self.definition = definition = function.definition
        self.captured = captured
        """The names of the variables that need cells. If more turn up, the function is lowered again."""
        self.scopes: list[dict[str, Variable]] = [{}]
        self.assigned: set[str] = set()
        """The variables that surely have a value at this point."""
        nodes = list(own_nodes(definition.node.body))
        self._has_handlers = any(isinstance(node, ast.Try | ast.With) for node in nodes)
        self._set_in_expressions = {node.target.id for node in nodes if isinstance(node, ast.NamedExpr)}
        self._deleted = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Del)}
        self._deleted |= {node.name for node in nodes if isinstance(node, ast.ExceptHandler) and node.name}
        self.guesses = Guesses(nodes, self.known, (cls for cls, one in program.classes.items() if one.is_designers))
        self._count = 0
        self._indent = 1
        self._line = 0
        self._is_line_noted = True
        function.lines, function.declarations = [], []

    # Lines of C.

    def emit(self, line: str) -> None:
        if not self._is_line_noted:
            self._is_line_noted = True
            place = self.definition.code.co_filename, self._line
            self.emit(f"current_line = {self.program.places.setdefault(place, len(self.program.places))};")
        self.function.lines.append("  " * self._indent + line)

    def at_line(self, line: int | None = None) -> None:
        """Have the runtime told, before the next operation, which of the designer's lines is running."""
        self._line = line or self._line
        self._is_line_noted = not self.definition.is_designers

    @contextmanager
    def block(self, head: str) -> Iterator[None]:
        """Write a block that may not run."""
        if head == "else":
            self.function.lines[-1] += " else {"
            self.at_line()
        else:
            self.emit(f"{head} {{".lstrip())
        assigned = self.assigned.copy()
        self._indent += 1
        try:
            yield
        finally:
            self._indent -= 1
            self.function.lines.append("  " * self._indent + "}")
            self.assigned = assigned

    def name(self, stem: str) -> str:
        self._count += 1
        return f"{stem if stem.isascii() and stem.isidentifier() else 'v'}_{self._count}"

    def place(self, label: str) -> None:
        self.function.lines.append(f"{label}: __attribute__((unused));")

    def declare(self, stem: str, c_type: str = "V") -> str:
        name = self.name(stem)
        self.function.declarations.append(f"{c_type} {name}")
        return f"frame->{name}" if self.definition.is_generator else name

    def temporary(self, code: str, cls: type | None = None, c_type: str = "V") -> Value:
        name = self.declare("t", c_type)
        self.emit(f"{name} = {code};")
        return Value(name, cls)

    def result_of_call(self, code: str, cls: type | None = None) -> Value:
        """Like `temporary`, for code that may run other lines of the designer's."""
        result = self.temporary(code, cls)
        self.at_line()
        return result

    def constant(self, value: object) -> Value:
        cls = type(value)
        is_tagged = cls in (list, tuple, dict, set, frozenset, str)
        return Value(self.program.constant(value), cls if is_tagged else None)

    # Variables.

    def new_variables(self, names: Iterable[str], assigned_once: Iterable[str] = ()) -> dict[str, Variable]:
        scope = {}
        for name in names:
            storage = self.declare(name, "volatile V" if self._has_handlers else "V")
            scope[name] = Variable("", storage) if name in self.captured else Variable(storage)
            scope[name].is_assigned_once = name in assigned_once
            self.emit(f"{storage} = {'new_cell(0)' if name in self.captured else 0};")
        return scope

    @contextmanager
    def scope(self, variables: dict[str, Variable]) -> Iterator[None]:
        self.scopes.append(variables)
        try:
            yield
        finally:
            self.scopes.pop()

    def variable(self, name: str) -> Variable | None:
        return next((scope[name] for scope in reversed(self.scopes) if name in scope), None)

    def read(self, name: str, variable: Variable) -> Value:
        place = variable.code or f"SLOT({variable.cell}, 0)"
        if place not in self.assigned or name in self._deleted:
            return self.temporary(f"assigned({place})", variable.cls)
        if not variable.code or name in self._set_in_expressions:
            return self.temporary(place, variable.cls)
        return Value(place, variable.cls)

    def write(self, name: str, value: Value) -> None:
        variable = self.variable(name)
        if variable is None:
            raise UntranslatableError(f"shared state:the global {name}")
        place = variable.code or f"SLOT({variable.cell}, 0)"
        self.emit(f"{place} = {value.code};")
        self.assigned.add(place)
        if variable.is_assigned_once:
            variable.cls = value.cls

    # Values that are known while translating.

    def known(self, node: ast.expr) -> Any:
        """Return the value of a literal, a global, or an attribute of a module or a class. Otherwise `UNKNOWN`."""
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                variable = self.variable(name)
                return variable.known if variable else self._global(name)
            case ast.Attribute(_, name, ast.Load()) if name in self.program.fixed and not self.definition.is_designers:
                return self.program.fixed[name]
            case ast.Attribute(holder, name) if (owner := self.known(holder)) is not UNKNOWN:
                return self._attribute_of(owner, name)
            case ast.Tuple(items) if all(type(self.known(item)) in (*_SCALARS, tuple) for item in items):
                return tuple(self.known(item) for item in items)
            case ast.UnaryOp(ast.USub(), operand) if type(number := self.known(operand)) in (int, float):
                return -number
            case ast.BinOp(left, op, right) if type(op) in _FOLDED and type(a := self.known(left)) is int:
                b = self.known(right)
                return (
                    _FOLDED[type(op)](a, b)
                    if type(b) is int and not (isinstance(op, ast.LShift) and b not in range(64))
                    else UNKNOWN
                )
        return UNKNOWN

    def known_classes(self, node: ast.expr) -> tuple[type, ...] | None:
        """Return the classes that the second argument of `isinstance` names, if they are known."""
        parts = node.elts if isinstance(node, ast.Tuple) else None
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
            parts = [node.left, node.right]
        if parts is not None:
            found = [self.known_classes(part) for part in parts]
            return None if None in found else functools.reduce(operator.add, found, ())
        value = self.known(node)
        is_union = typing.get_origin(value) in (typing.Union, UnionType)
        classes = value if isinstance(value, tuple) else typing.get_args(value) if is_union else (value,)
        classes = tuple(type(None) if cls is None else cls for cls in classes)
        is_usable = all(isinstance(cls, type) and not getattr(cls, "_is_protocol", False) for cls in classes)
        return classes if is_usable else None

    def _global(self, name: str) -> Any:
        namespace = self.definition.namespace
        self.program.assume(namespace, name)
        return namespace.get(name, vars(builtins).get(name, UNKNOWN))

    def _attribute_of(self, owner: Any, name: str) -> Any:
        if owner is c:
            return getattr(c, name)
        if isinstance(owner, ModuleType) and owner is not sys:
            self.program.assume(vars(owner), name)
            return getattr(owner, name, UNKNOWN)
        if not isinstance(owner, type):
            return UNKNOWN
        member = find_member(owner, name, self.program.is_library)
        if member and member.kind == "method" and member.base in FIXED_TAGS:
            return getattr(owner, name)  # whose translation checks what it is given for `self`
        if member is None or member.kind in ("untranslated", "property", "value") or name in ("__setattr__", "__new__"):
            if member is not None:
                self.program.assume(vars(member.base), name)
            return getattr(owner, name, UNKNOWN)
        return MethodType(member.value, owner) if member.kind == "classmethod" else member.value
