"""Rewriting statements, so that what they store or return has exactly the type that it would have in Python."""

import ast
import copy
from dataclasses import replace
from typing import Any

from playbench.playtest.compiler.guessing.code import Code, is_of, sure, unknown, verbatim
from playbench.playtest.compiler.guessing.declarations import ANY, BUILT_IN, NUMBERS, arithmetic
from playbench.playtest.compiler.guessing.expressions import Expressions
from playbench.playtest.compiler.guessing.shapes import has_call
from playbench.playtest.compiler.syntax import parsed


def rewritten(block: list[ast.stmt], expressions: Expressions) -> list[ast.stmt]:
    return [new for statement in block for new in _statement(statement, expressions)]


def _statement(node: ast.stmt, expressions: Expressions) -> list[ast.stmt]:
    match node:
        case ast.Assign([ast.Name() | ast.Attribute() | ast.Subscript() as target], value):
            return parsed(_Assignment(node, expressions).plain(target, value), node.lineno)
        case ast.AugAssign(target, operator, value):
            return parsed(_Assignment(node, expressions).augmented(target, operator, value), node.lineno)
    return [_clause(node, expressions)]


def _clause(node: Any, expressions: Expressions) -> Any:
    twin = copy.copy(node)
    for name, held in ast.iter_fields(node):
        if name in ("body", "orelse", "finalbody"):
            new: Any = rewritten(held, expressions)
        elif name == "handlers":
            new = [_clause(handler, expressions) for handler in held]
        elif name == "test":
            new = verbatim(expressions.test(held))
        elif name == "iter":
            new = verbatim(expressions.iterable(held).text)
        elif name == "target" and isinstance(held, ast.Name) and held.id in expressions.variables:
            new = verbatim(expressions.variables[held.id].text)
        elif name == "type":
            new = held
        else:
            new = list(map(expressions.part, held)) if isinstance(held, list) else expressions.part(held)
        setattr(twin, name, new)
    return twin


class _Assignment:
    """Spells one out in steps, each part being worked out once and in Python's order."""

    def __init__(self, node: ast.stmt, expressions: Expressions) -> None:
        self._is_quiet = not has_call(node)
        self._expressions = expressions
        self._lines: list[str] = []

    def plain(self, target: ast.expr, value: ast.expr) -> str:
        if isinstance(target, ast.Name):
            return self._store(target, self._expressions.value(value))
        if not self._has_quick_way(target):
            return f"{ast.unparse(self._expressions.part(target))} = {self._expressions.value(value).boxed}"
        held = self._hold(value)
        return self._store(self._settled(target), self._expressions.value(held))

    def augmented(self, target: ast.expr, operator: ast.operator, value: ast.expr) -> str:
        written = ast.unparse(ast.AugAssign(verbatim("{}"), operator, verbatim("{}"), lineno=0))
        loaded = ast.parse(ast.unparse(target), mode="eval").body
        kind = self._expressions.likely(loaded)
        is_sum = arithmetic(operator, kind, self._expressions.likely(value)) in NUMBERS
        is_sliced = isinstance(target, ast.Subscript) and isinstance(target.slice, ast.Slice | ast.Tuple)
        if not is_sum or is_sliced:
            return self._as_written(target, written, value)
        place = self._settled(loaded)
        before = self._hold(place, kind)
        change = self._hold(value)
        old, added = self._expressions.value(before), self._expressions.value(change)
        if old.kind and added.kind:
            return self._store(place, self._expressions.value(ast.BinOp(before, operator, change)))
        result = self._expressions.temporary()
        kinds = kind, self._expressions.likely(change)
        tests = [is_of(one.text, wanted) for one, wanted in zip((old, added), kinds, strict=True) if not one.kind]
        left, right = (verbatim(sure(one.text, wanted).text) for one, wanted in zip((old, added), kinds, strict=True))
        self._lines += [
            f"if {' and '.join(tests)}: {result} = {unknown(ast.unparse(ast.BinOp(left, operator, right))).text}",
            f"else: {result} = {old.boxed}; {written.format(result, added.boxed)}",
        ]
        return self._store(place, unknown(result))

    def _as_written(self, target: ast.expr, written: str, value: ast.expr) -> str:
        change = self._expressions.value(value).boxed
        if isinstance(target, ast.Attribute):  # mypy would hold the result to what it infers of the attribute
            return written.format(f"{self._expressions.value(target.value).boxed}.{target.attr}", change)
        return written.format(ast.unparse(self._expressions.part(target)), change)

    def _has_quick_way(self, target: ast.expr) -> bool:
        match target:
            case ast.Attribute(owner):
                return self._expressions.likely(owner) not in (ANY, *BUILT_IN)
            case ast.Subscript(items, at) if not isinstance(at, ast.Slice | ast.Tuple):
                return (self._expressions.likely(items), self._expressions.likely(at)) == ("list", "int")
        return False

    def _settled(self, target: ast.expr) -> ast.expr:
        """The same place, named by variables."""
        match target:
            case ast.Attribute(owner, name):
                return ast.Attribute(self._hold(owner), name, ast.Load())
            case ast.Subscript(items, at):
                return ast.Subscript(self._hold(items), self._hold(at), ast.Load())
        return target

    def _hold(self, node: ast.expr, likely: str = ANY) -> ast.expr:
        if isinstance(node, ast.Constant) or (isinstance(node, ast.Name) and (self._is_quiet or self._is_sure(node))):
            return node
        expressions = self._expressions
        name, found = expressions.temporary(), expressions.value(node)
        self._lines.append(f"{name} = {found.text}")
        self._expressions = replace(
            expressions,
            guesses=expressions.guesses | {name: likely or expressions.likely(node)},
            variables=expressions.variables | ({name: Code(name, found.kind)} if found.kind else {}),
        )
        return verbatim(name)

    def _is_sure(self, node: ast.Name) -> bool:
        return node.id in self._expressions.variables

    def _store(self, place: ast.expr, value: Code) -> str:
        expressions = self._expressions
        if isinstance(place, ast.Name):
            variable = expressions.variables.get(place.id)
            last = f"{variable.text} = {value.text}" if variable else f"{place.id} = {value.boxed}"
            return "\n".join([*self._lines, last])
        nodes = [node for node in ast.iter_child_nodes(place) if isinstance(node, ast.expr)]
        found = list(map(expressions.value, nodes))
        form = "{}." + place.attr if isinstance(place, ast.Attribute) else "{}[{}]"
        last = f"{form.format(*(one.boxed for one in found))} = {value.boxed}"
        if self._has_quick_way(place):
            kinds = list(map(expressions.likely, nodes))
            declared = expressions.declarations.attribute(kinds[0], getattr(place, "attr", ""))
            parts = [
                one.text if one.kind else sure(one.text, kind).text for one, kind in zip(found, kinds, strict=True)
            ]
            quick = f"{form.format(*parts)} = {value.text if value.kind == declared else value.boxed}"
            tests = [is_of(one.text, kind) for one, kind in zip(found, kinds, strict=True) if not one.kind]
            last = f"if {' and '.join(tests)}: {quick}\nelse: {last}" if tests else quick
        return "\n".join([*self._lines, last])
