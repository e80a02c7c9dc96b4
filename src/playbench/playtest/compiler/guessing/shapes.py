"""What can be told of an expression from its syntax alone."""

import ast

from playbench.playtest.compiler.syntax import last_name


def has_call(node: ast.AST) -> bool:
    """Whether working out an expression might change something."""
    return any(isinstance(part, ast.Call | ast.NamedExpr) and last_name(part) != "len" for part in ast.walk(node))


def stands_alone(node: ast.expr) -> bool:
    """Whether it is a value that could be put in brackets."""
    if isinstance(node, ast.Tuple) and any(isinstance(one, ast.Slice) for one in node.elts):
        return False
    return not isinstance(node, ast.Slice | ast.Starred) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)


def is_still(*nodes: ast.expr) -> bool:
    """Whether it makes no difference when, or how often, they are worked out."""
    harmless = ast.Name | ast.Constant | ast.BinOp | ast.UnaryOp | ast.Add | ast.Sub | ast.Mult | ast.USub | ast.Load
    return all(isinstance(part, harmless) for node in nodes for part in ast.walk(node))


def is_literal(node: ast.expr) -> bool:
    return all(
        isinstance(part, ast.Constant | ast.Tuple | ast.UnaryOp | ast.USub | ast.Load) for part in ast.walk(node)
    )


def is_small(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) is int and node.value < 1 << 53
