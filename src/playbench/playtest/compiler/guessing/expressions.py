"""Rewriting an expression so that it takes the quick way when a guess holds.

To mypy, every result is either exactly of its sure kind or `Any`. Left to infer, it would take `max(1, 0.5)` for a
float and `a > b or 0` for an int, and mypyc would convert them without a word.
"""

import ast
import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any

from playbench.playtest.compiler.guessing.candidates import Guesses
from playbench.playtest.compiler.guessing.code import Code, is_of, sure, unknown, verbatim
from playbench.playtest.compiler.guessing.declarations import ANY, BUILT_IN, NUMBERS, Declarations, arithmetic
from playbench.playtest.compiler.guessing.shapes import has_call, is_literal, is_small, is_still, stands_alone

_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
_LIST_METHODS = ("append", "pop", "insert", "copy")
_RESULTS = {"len": "int", "int": "int", "float": "float"}
_LOOPS = ("range", "enumerate", "zip", "reversed")


@dataclass(frozen=True)
class Expressions:
    """Rewrites those of one function."""

    declarations: Declarations
    guesses: Guesses
    variables: dict[str, Code]
    """Those whose kind is sure."""
    built_ins: frozenset[str]
    """The names that mean what they do in Python."""
    foreign: frozenset[str]
    """The names from the standard library, whose types are not always as mypy is told."""
    numbers: Iterator[int] = field(default_factory=count)
    _done: dict[ast.expr, Code] = field(default_factory=dict, init=False)

    def temporary(self) -> str:
        return f"_held{next(self.numbers)}"

    @cached_property
    def unguessed(self) -> "Expressions":
        return replace(self, guesses={}) if self.guesses else self

    def likely(self, node: ast.expr) -> str:
        """Its sure kind, or else the one that was seen."""
        seen = self.guesses and self.declarations.kind(self.guesses.get(ast.unparse(node), ANY))
        return self.unguessed.value(node).kind or self._sum(node) or seen or ANY

    def value(self, node: ast.expr) -> Code:
        if node not in self._done:
            self._done[node] = self._rewritten(node)
        return self._done[node]

    def _rewritten(self, node: ast.expr) -> Code:
        match node:
            case ast.Constant(number) if type(number) in (int, float):
                return Code(f"({ast.unparse(node)})", type(number).__name__)
            case ast.Name(name):
                return self.variables.get(name) or unknown(name)
            case ast.Attribute(owner, name) if not self._is_call(owner, "super"):
                return self._attribute(owner, name)
            case ast.Subscript(items, at) if (self.likely(items), self._index(at)) == ("list", "int"):
                return self._either([items, at], lambda _, found: unknown(f"{found[0].text}[{found[1].text}]"))
            case ast.Call():
                return self._call(node)
            case ast.BinOp() | ast.UnaryOp() if self._sum(node):
                leaves = list(self._leaves(node))
                return self._either(leaves, lambda _, found: _combined(node, dict(zip(leaves, found, strict=True))))
            case ast.Compare():
                return unknown(self._comparison(node, as_test=False))
            case ast.UnaryOp(ast.Not()):
                return unknown(self.test(node))
            case ast.IfExp(test, body, other):
                yes, no = self.value(body), self.value(other)
                if yes.kind == no.kind:
                    return Code(f"({yes.text} if {self.test(test)} else {no.text})", yes.kind)
                return Code(f"({yes.boxed} if {self.test(test)} else {no.boxed})")
            case ast.JoinedStr():
                return unknown(self.unguessed._around(node))
        return unknown(self._around(node))

    def test(self, node: ast.expr) -> str:
        """For where only its truth matters."""
        match node:
            case ast.Constant(True):
                return "True"
            case ast.Compare():
                return self._comparison(node, as_test=True)
            case ast.UnaryOp(ast.Not(), operand):
                return f"(not {self.test(operand)})"
            case ast.BoolOp(operator, values):
                return f"({(' and ' if isinstance(operator, ast.And) else ' or ').join(map(self.test, values))})"
        return self.value(node).text

    def iterable(self, node: ast.expr) -> Code:
        """For what is looped over. The kind is that of its items."""
        if isinstance(node, ast.Call) and self._is_call(node, *_LOOPS) and not node.keywords:
            if self._is_call(node, "range") and not any(isinstance(one, ast.Starred) for one in node.args):
                return Code(f"range({', '.join(map(self._bound, node.args))})", "int")
            return Code(f"{ast.unparse(node.func)}({self._arguments(node)})")
        found = self.value(node)
        return Code(found.text if found.kind == "list" else found.boxed)

    def part(self, node: Any) -> Any:
        """A copy of any piece of syntax in which each expression has become `Any`."""
        match node:
            case ast.comprehension(target, items, tests):  # Python allows no `:=` in what a comprehension loops over
                looped = verbatim(self.unguessed.iterable(items).text)
                return ast.comprehension(self.part(target), looped, [verbatim(self.test(one)) for one in tests], 0)
            case ast.Attribute(owner, name, ast.Store() | ast.Del() as use):
                return ast.Attribute(verbatim(self.value(owner).text), name, use)
            case ast.Attribute(owner) if self._is_call(owner, "super"):
                return node
            case ast.FormattedValue(value, conversion, specification):
                return ast.FormattedValue(self.part(value), conversion, specification and self._inside(specification))
            case ast.expr() if stands_alone(node):
                return verbatim(self.value(node).boxed)
        return self._inside(node) if isinstance(node, ast.AST) else node

    def _inside(self, node: ast.AST) -> Any:
        if isinstance(node, ast.JoinedStr):
            return ast.JoinedStr([one if isinstance(one, ast.Constant) else self.part(one) for one in node.values])
        twin = copy.copy(node)
        for name, held in ast.iter_fields(node):
            setattr(twin, name, list(map(self.part, held)) if isinstance(held, list) else self.part(held))
        return twin

    def _around(self, node: ast.expr) -> str:
        if isinstance(node, ast.Attribute) or is_literal(node):
            return ast.unparse(node)
        return f"({ast.unparse(self._inside(node))})"

    def _either(self, nodes: Sequence[ast.expr], write: Callable[["Expressions", list[Code]], Code]) -> Code:
        """What `write` makes of the `nodes` if they are as guessed, and otherwise of them as `Any`."""
        found = [self.value(node) for node in nodes]
        wanted = [one.kind or self.likely(node) for node, one in zip(nodes, found, strict=True)]
        if wanted == [one.kind for one in found]:
            return write(self, found)
        tests, quick, slow = [], [], []
        is_quiet = not any(map(has_call, nodes))
        is_in_order = is_quiet and all(
            one.kind or isinstance(node, ast.Name) for node, one in zip(nodes, found, strict=True)
        )
        for place, (node, one, kind) in enumerate(zip(nodes, found, wanted, strict=True)):
            if one.kind and (is_in_order or is_still(node)):
                quick.append(one)
                slow.append(Code(one.boxed))
                continue
            if isinstance(node, ast.Name) and not any(map(has_call, nodes[place:])):
                name = first_use = node.id
            else:
                name = self.temporary()
                first_use = f"({name} := {one.boxed})"
            tests.append(is_of(unknown(first_use).text, kind))
            quick.append(sure(name, kind))
            slow.append(unknown(name))
        yes, no = write(self, quick), write(self.unguessed, slow)
        if yes.kind == no.kind == "bool":
            return Code(f"({yes.text} if {' & '.join(tests)} else {no.text})", "bool")
        return Code(f"({yes.boxed} if {' & '.join(tests)} else {no.boxed})")

    def _attribute(self, owner: ast.expr, name: str) -> Code:
        if name.isupper() or self.likely(owner) in (ANY, *BUILT_IN):  # a subclass may give a constant another type
            return unknown(f"{self.value(owner).boxed}.{name}")
        return self._either(
            [owner], lambda _, found: sure(f"{found[0].text}.{name}", self.declarations.attribute(found[0].kind, name))
        )

    def _call(self, node: ast.Call) -> Code:
        match node.func:
            case ast.Attribute(owner, name) if not self._is_call(owner, "super"):
                kind = self.likely(owner)
                if kind in (ANY, *NUMBERS) or (kind == "list" and name not in _LIST_METHODS):
                    return unknown(f"{self.value(owner).boxed}.{name}({self._arguments(node)})")
                return self._either([owner], lambda way, found: way._method(found[0], name, node))
            case ast.Name("isinstance") if self._is_call(node, "isinstance") and len(node.args) == 2:
                return unknown(f"isinstance({self.value(node.args[0]).boxed}, {ast.unparse(node.args[1])})")
            case ast.Name("len") if self._is_call(node, "len") and len(node.args) == 1 and stands_alone(node.args[0]):
                items = self.value(node.args[0])
                return Code(f"len({items.text if items.kind == 'list' else items.boxed})", "int")
            case ast.Name(name) if name not in self.variables and name not in self.foreign:
                kind = _RESULTS.get(name, ANY) if name in self.built_ins else ANY
                return sure(f"{name}({self._arguments(node)})", kind)
            case ast.Attribute():
                return unknown(f"{ast.unparse(node.func)}({self._arguments(node)})")
        return unknown(f"{self.value(node.func).boxed}({self._arguments(node)})")

    def _method(self, owner: Code, name: str, call: ast.Call) -> Code:
        arguments = self._arguments(call, keeps=NUMBERS if owner.kind not in (ANY, "list") else ())
        return sure(f"{owner.text}.{name}({arguments})", self.declarations.result(owner.kind, name))

    def _arguments(self, call: ast.Call, keeps: Sequence[str] = ()) -> str:
        texts = []
        for node in call.args:
            if isinstance(node, ast.GeneratorExp):  # left bare, for mypyc to make a loop of `any(...)` and its like
                texts.append(self._around(node))
            elif isinstance(node, ast.Starred):
                texts.append(ast.unparse(self.part(node)))
            else:
                found = self.value(node)
                texts.append(found.text if found.kind in keeps else found.boxed)
        return ", ".join([*texts, *(ast.unparse(self.part(keyword)) for keyword in call.keywords)])

    def _comparison(self, node: ast.Compare, as_test: bool) -> str:
        operands = [node.left, *node.comparators]
        kinds = list(map(self.likely, operands))
        # An int that is too big for a float is still compared with one exactly.
        unwritten = {kind for one, kind in zip(operands, kinds, strict=True) if not is_small(one)}
        is_numeric = len(unwritten) == 1 and unwritten <= set(NUMBERS)
        if not (is_numeric and all(isinstance(one, _ORDERINGS) for one in node.ops) and is_still(*operands[2:])):
            return self._around(node)
        leaves = list(self._leaves(node))

        def write(_: Expressions, found: list[Code]) -> Code:
            text = _combined(node, dict(zip(leaves, found, strict=True))).text
            return Code(f"_bool({text})", "bool") if as_test else unknown(text)

        return self._either(leaves, write).text

    def _sum(self, node: ast.expr) -> str:
        """The likely kind of a piece of arithmetic that can be done on bare numbers; else `ANY`."""
        match node:
            case ast.BinOp(left, operator, right):
                return arithmetic(operator, self.likely(left), self.likely(right))
            case ast.UnaryOp(ast.USub(), operand) if (kind := self.likely(operand)) in NUMBERS:
                return kind
        return ANY

    def _leaves(self, node: ast.expr) -> Iterator[ast.expr]:
        """The operands of a whole sum, which one test covers. No step of it may be put off until after a call."""
        operands = [one for one in ast.iter_child_nodes(node) if isinstance(one, ast.expr)]
        for place, operand in enumerate(operands):
            is_inner = self._sum(operand) and not any(map(has_call, operands[place + 1 :]))
            yield from self._leaves(operand) if is_inner else [operand]

    def _index(self, node: ast.expr) -> str:
        return self.likely(node) if stands_alone(node) else ANY

    def _bound(self, node: ast.expr) -> str:
        """mypyc must see a step's sign, and would count up to a float."""
        found = self.value(node)
        return (
            ast.unparse(node) if is_literal(node) else found.text if found.kind == "int" else f"_whole({found.boxed})"
        )

    def _is_call(self, node: ast.expr, *names: str) -> bool:
        callee = node.func if isinstance(node, ast.Call) else None
        return isinstance(callee, ast.Name) and callee.id in names and callee.id in self.built_ins


def _combined(node: ast.expr, leaves: dict[ast.expr, Code]) -> Code:
    if node in leaves:
        return leaves[node]
    twin = copy.copy(node)
    found = [_combined(one, leaves) for one in ast.iter_child_nodes(node) if isinstance(one, ast.expr)]
    first, *rest = (verbatim(one.text) for one in found)
    match twin:
        case ast.BinOp():
            twin.left, twin.right, kind = first, rest[0], arithmetic(twin.op, found[0].kind, found[1].kind)
        case ast.UnaryOp():
            twin.operand, kind = first, found[0].kind
        case ast.Compare():
            twin.left, twin.comparators, kind = first, [*rest], ANY
    return Code(f"({ast.unparse(twin)})", kind)
