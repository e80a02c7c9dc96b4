"""Copies of bundled games without their annotations."""

import ast
import shutil
from pathlib import Path

import playbench

BUNDLED = Path(playbench.__file__).parent / "games"


class Stripper(ast.NodeTransformer):
    """Removes every annotation but those that declare a record's fields or a game's parameters."""

    def visit_ClassDef(self, node):
        is_record = node.decorator_list or "NamedTuple" in map(ast.unparse, node.bases)
        node.body = [part if is_record and isinstance(part, ast.AnnAssign) else self.visit(part) for part in node.body]
        node.body = [part for part in node.body if part] or [ast.Pass()]
        return node

    def visit_FunctionDef(self, node):
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node):
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node):
        if isinstance(node.value, ast.Call) and ast.unparse(node.value.func) == "param":
            return node
        return node.value and ast.Assign([node.target], node.value, lineno=node.lineno)


def write_unannotated(game: str, folder: Path) -> Path:
    """Write a bundled game into a folder, beside its workbook, and return its file."""
    original = BUNDLED / f"{game.replace('-', '_')}.py"
    if (workbook := original.with_suffix(".xlsx")).exists():
        shutil.copy(workbook, folder)
    copy = folder / original.name
    copy.write_text(ast.unparse(Stripper().visit(ast.parse(original.read_text(encoding="utf-8")))), encoding="utf-8")
    return copy
