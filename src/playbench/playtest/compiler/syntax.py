"""Small tools for building and reading syntax trees."""

import ast


def last_name(node: ast.expr) -> str:
    """The `c` of `a.b.c`, `a.b.c(...)` or `a.b.c[...]`."""
    match node:
        case ast.Call(inner) | ast.Subscript(inner):
            return last_name(inner)
        case ast.Attribute(_, name) | ast.Name(name):
            return name
    return ""


def parsed(source: str, line: int) -> list[ast.stmt]:
    tree = ast.parse(source)
    for statement in statements(tree):
        statement.lineno = line
    return tree.body


def statements(tree: ast.AST) -> list[ast.stmt]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
