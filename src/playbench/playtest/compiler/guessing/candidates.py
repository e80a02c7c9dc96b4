"""Which of a designer's functions are worth guessing about, and can be."""

import ast
from collections.abc import Iterator

from playbench.playtest.compiler.syntax import last_name

Guesses = dict[str, str]
"""For one function, the usual kind of each expression, by its text."""

_HINDRANCES: dict[tuple[type[ast.AST], ...], str] = {
    (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef): "has a definition inside it",
    (ast.Yield, ast.YieldFrom): "yields",
    (ast.Global, ast.Nonlocal): "sets a variable outside it",
    (ast.Match,): "has a `match`",
    (ast.Import, ast.ImportFrom): "imports",
    (ast.AnnAssign,): "annotates a variable",
}
_INTROSPECTION = ("locals", "vars", "eval", "exec")


def functions(module: ast.Module) -> Iterator[tuple[str, ast.FunctionDef]]:
    """Those at the top level or in a class there, as `name` or `Class.name`. A name may come twice."""
    for statement in module.body:
        if isinstance(statement, ast.FunctionDef):
            yield statement.name, statement
        elif isinstance(statement, ast.ClassDef):
            methods = (line for line in statement.body if isinstance(line, ast.FunctionDef))
            yield from ((f"{statement.name}.{method.name}", method) for method in methods)


def candidates(module: ast.Module) -> Iterator[tuple[str, ast.FunctionDef]]:
    return ((name, one) for name, one in functions(module) if not is_annotated(one) and not hindrance(one))


def is_annotated(function: ast.FunctionDef) -> bool:
    return bool(function.returns) or any(one.annotation for one in parameters(function))


def hindrance(function: ast.FunctionDef) -> str:
    """Why a function must stay as it is written, if it must."""
    if function.name.startswith("__") and function.name != "__init__":
        return "is a special method"
    for node in (node for line in function.body for node in ast.walk(line)):
        if isinstance(node, ast.Call) and last_name(node) in _INTROSPECTION:
            return f"calls {last_name(node)}()"
        for nodes, words in _HINDRANCES.items():
            if isinstance(node, nodes):
                return words
    return ""


def parameters(function: ast.FunctionDef | ast.Lambda) -> list[ast.arg]:
    return [node for node in ast.iter_child_nodes(function.args) if isinstance(node, ast.arg)]


def function_at(module: ast.Module, line: int) -> str:
    return next((name for name, one in functions(module) if one.lineno <= line <= (one.end_lineno or 0)), "")
