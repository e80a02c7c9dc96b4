"""The statement of the designer's that a line belongs to."""

import ast
import linecache
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from playbench.playtest.compiler.guessing.candidates import functions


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
        for _, function in functions(ast.parse("".join(linecache.getlines(file)))):
            for node in ast.walk(function):
                if isinstance(node, ast.stmt):
                    lines = range(node.lineno, (node.end_lineno or 0) + 1)
                    found |= dict.fromkeys(lines, Statement(file, node, function))
    return found
