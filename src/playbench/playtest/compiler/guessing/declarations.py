"""What is sure without guessing: the compiled classes with their annotated members, and constant numbers."""

import ast
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Final

from playbench.core.fields import is_constant
from playbench.playtest.compiler.syntax import last_name

ANY: Final = ""
NUMBERS: Final = ("int", "float")
BUILT_IN: Final = (*NUMBERS, "list")


@dataclass(frozen=True)
class _Class:
    module: str
    node: ast.ClassDef


class Declarations:
    def __init__(self, modules: Mapping[str, ast.Module]) -> None:
        """`modules` are all that are compiled, as lowered, by name."""
        found = [
            _Class(name, node) for name, tree in modules.items() for node in tree.body if isinstance(node, ast.ClassDef)
        ]
        times = Counter([*BUILT_IN, *(one.node.name for one in found)])
        self._classes = {one.node.name: one for one in found if times[one.node.name] == 1}
        nodes = [node for tree in modules.values() for node in ast.walk(tree)]
        self._changed = {name for node in nodes if isinstance(node, ast.Global) for name in node.names} | {
            node.attr for node in nodes if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load)
        }

    def is_native(self, name: str) -> bool:
        """Whether mypyc lays a class out in C. Only then do its annotations bind what it holds."""
        found = self._classes.get(name)
        return (
            found is not None
            and not found.node.keywords
            and all(last_name(line) in ("mypyc_attr", "dataclass") for line in found.node.decorator_list)
            and all(base == "Generic" or (base != name and self.is_native(base)) for base in _bases(found))
        )

    def home(self, name: str) -> str:
        return self._classes[name].module

    def kind(self, name: str) -> str:
        """The kind that goes by a type's name."""
        return name if name in BUILT_IN or self.is_native(name) else ANY

    def attribute(self, owner: str, name: str) -> str:
        match next(self._members(owner, name), None):
            case ast.AnnAssign(_, annotation) if not is_constant(name, ast.unparse(annotation)):
                return self._annotated(annotation)
            case ast.FunctionDef(decorator_list=[ast.Name("property")], returns=annotation):
                return self._annotated(annotation)
        return ANY

    def result(self, owner: str, method: str) -> str:
        found = next(self._members(owner, method), None)
        is_plain = isinstance(found, ast.FunctionDef) and not found.decorator_list
        return self._annotated(found.returns) if isinstance(found, ast.FunctionDef) and is_plain else ANY

    def constants(self, module: ast.Module) -> dict[str, str]:
        """The kinds of a module's globals that are set once, by sums on written numbers."""
        names = (node for node in ast.walk(module) if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load))
        times = Counter(node.id for node in names)
        known: dict[str, str] = {}
        for line in module.body:
            match line:
                case ast.Assign([ast.Name(name)], value) if times[name] == 1 and name not in self._changed:
                    if name.isupper() and (kind := _constant_kind(value, known)):
                        known[name] = kind
        return known

    def _members(self, owner: str, name: str) -> Iterator[ast.stmt]:
        if found := self._classes.get(owner):
            for line in found.node.body:
                if (last_name(line.target) if isinstance(line, ast.AnnAssign) else getattr(line, "name", "")) == name:
                    yield line
            for base in _bases(found):
                yield from self._members(base, name)

    def _annotated(self, annotation: ast.expr | None) -> str:
        if isinstance(annotation, ast.Constant) and isinstance(annotation.value, str):
            annotation = ast.parse(annotation.value, mode="eval").body
        return self.kind(last_name(annotation)) if annotation else ANY


def arithmetic(operator: ast.operator, left: str, right: str) -> str:
    """The kind of a result, where compiled code works it out to the last digit as Python does."""
    if left == right == "int":
        return ANY if isinstance(operator, ast.Div | ast.Pow | ast.MatMult) else "int"
    is_exact = isinstance(operator, ast.Add | ast.Sub | ast.Mult | ast.Div)
    return "float" if is_exact and left in NUMBERS and right in NUMBERS else ANY


def _bases(found: _Class) -> list[str]:
    return [last_name(base) for base in found.node.bases]


def _constant_kind(node: ast.expr, known: Mapping[str, str]) -> str:
    match node:
        case ast.Constant(value) if type(value) in (int, float):
            return type(value).__name__
        case ast.Name(name):
            return known.get(name, ANY)
        case ast.UnaryOp(ast.USub(), operand):
            return _constant_kind(operand, known)
        case ast.BinOp(left, operator, right):
            return arithmetic(operator, _constant_kind(left, known), _constant_kind(right, known))
    return ANY
