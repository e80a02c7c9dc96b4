"""Rewriting a module's source into the Python that mypyc compiles well, without changing what it does."""

import ast
from dataclasses import dataclass
from pathlib import Path

import playbench
from playbench.playtest.compiler.classes import ClassLowering
from playbench.playtest.compiler.facts import Facts
from playbench.playtest.compiler.syntax import parsed, statements
from playbench.playtest.sources import is_main_guard

_PRELUDE = """
import typing as _typing
import mypy_extensions as _mypy
if _typing.TYPE_CHECKING:
    import playbench.core.copying as _copying
    import playbench.core.tracker as _tracker
"""


@dataclass(frozen=True)
class Lowered:
    text: str
    origin: Path
    lines: dict[int, int]
    """The line in `origin` of each statement's line in `text`."""

    def line_in_origin(self, line: int) -> int:
        return self.lines[max((known for known in self.lines if known <= line), default=min(self.lines))]


def lower(file: Path, facts: Facts, *, is_designers: bool) -> Lowered:
    tree = ast.parse(file.read_bytes())
    if file.name == "splitmix.py" and not is_designers:
        tree = _Unsigned().visit(tree)
    tree = _Names(file).visit(tree)
    tree = ClassLowering(file, facts, is_designers).visit(tree)
    options = _Options()
    if is_designers and facts.shares_options:
        tree = options.visit(tree)
    tree.body = [statement for statement in tree.body if not is_main_guard(statement)]
    start = max(
        (at + 1 for at, line in enumerate(tree.body) if getattr(line, "module", "") == "__future__"),
        default=0,
    )
    tree.body[start:start] = parsed(_PRELUDE + options.declarations, 1)
    text = ast.unparse(ast.fix_missing_locations(tree))
    lines = {new.lineno: old.lineno for new, old in zip(statements(ast.parse(text)), statements(tree), strict=True)}
    return Lowered(text + "\n", file, lines)


class _Unsigned(ast.NodeTransformer):
    """Unsigned 64-bit arithmetic in signed machine words: the same bits, if right shifts bring in zeros."""

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if isinstance(node.value, int) and node.value >= 1 << 63:
            return ast.UnaryOp(ast.USub(), ast.Constant((1 << 64) - node.value))
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.RShift):
            return ast.BinOp(node, ast.BitAnd(), ast.Constant((1 << 64 - ast.literal_eval(node.right)) - 1))
        return node


class _Options(ast.NodeTransformer):
    """The list in `choose("risk", ["roll", "hold"])` is made once, rather than for each decision."""

    def __init__(self) -> None:
        self.declarations = ""

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Attribute(_, "choose"), [_, options]):
                node.args[1] = self._shared(options)
        return node

    def _shared(self, options: ast.expr) -> ast.expr:
        match options:
            case ast.IfExp(test, one, other):
                return ast.IfExp(test, self._shared(one), self._shared(other))
            case ast.List(items) | ast.Tuple(items):
                kinds = {type(item.value) if isinstance(item, ast.Constant) else None for item in items}
                if kinds in ({str}, {int}, {bool}):
                    name = f"_OPTIONS_{len(self.declarations.splitlines())}"
                    self.declarations += f"{name}: _typing.Final = {ast.unparse(ast.List(items))}\n"
                    return ast.Name(name)
        return options


class _Names(ast.NodeTransformer):
    def __init__(self, file: Path) -> None:
        self._file = file

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(str(self._file)) if node.id == "__file__" else node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt:
        """mypyc does not look up lazily exported names for `import *`."""
        if node.module == "playbench" and node.names[0].name == "*":
            node.names = [ast.alias(name) for name, home in playbench._HOMES.items() if not home.startswith("playtest")]
        return node
