"""The statement of the designer's that a line belongs to."""

import ast
import linecache
from contextlib import suppress
from dataclasses import dataclass
from functools import cache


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


@cache
def statements_by_line(file: str) -> dict[int, Statement]:
    """Those within a function, each line going to the innermost."""
    found: dict[int, Statement] = {}
    with suppress(SyntaxError):  # a notebook's cell may not be Python
        top = ast.parse("".join(linecache.getlines(file))).body
        members = [member for node in top if isinstance(node, ast.ClassDef) for member in node.body]
        for function in (node for node in top + members if isinstance(node, ast.FunctionDef)):
            for node in ast.walk(function):
                if isinstance(node, ast.stmt):
                    lines = range(node.lineno, (node.end_lineno or 0) + 1)
                    found |= dict.fromkeys(lines, Statement(file, node, function))
    return found


def last_name(node: ast.expr) -> str:
    """The `c` of `a.b.c`, `a.b.c(...)` or `a.b.c[...]`."""
    match node:
        case ast.Call(inner) | ast.Subscript(inner):
            return last_name(inner)
        case ast.Attribute(_, name) | ast.Name(name):
            return name
    return ""
