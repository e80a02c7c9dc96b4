"""Lowering a dataclass or a named tuple."""

import ast

from playbench.playtest.compiler.syntax import last_name, parsed

_PLAIN_KINDS = ("int", "str", "bool")

_EQUAL = """
def __eq__(self, other: object) -> bool:
    if not isinstance(other, {name}) or type(other) is not type(self):
        return NotImplemented
    return self is other or bool({fields})
"""

_HASH = """
def __hash__(self) -> int:
    return hash(({fields},))
"""


def is_record(node: ast.ClassDef) -> bool:
    return "NamedTuple" in map(last_name, node.bases) or "dataclass" in map(last_name, node.decorator_list)


def lower_record(node: ast.ClassDef) -> list[ast.stmt]:
    fields = [line for line in node.body if isinstance(line, ast.AnnAssign)]
    spelt = {ast.unparse(line.target): ast.unparse(line.annotation) for line in fields}
    if _is_simple_and_frozen(node, fields):
        node.body += parsed(_comparisons(node.name, spelt), node.lineno)
    # mypyc simplifies the annotations, which `Workbook.records(into=...)` goes by.
    return [node, *parsed(f"setattr({node.name}, '__annotations__', {spelt!r})", node.lineno)]


def _is_simple_and_frozen(node: ast.ClassDef, fields: list[ast.AnnAssign]) -> bool:
    """Whether it is compared and hashed by just the fields that it shows."""
    match node:
        case ast.ClassDef(bases=[], decorator_list=[ast.Call(_, [], [ast.keyword("frozen", ast.Constant(True))])]):
            names = {last_name(one) for line in fields for one in ast.walk(line) if isinstance(one, ast.expr)}
            is_special = bool(names & {"field", "ClassVar", "Final", "InitVar", "KW_ONLY"})
            has_own = any(name in ast.unparse(node) for name in ("__eq__", "__ne__", "__hash__"))
            return bool(fields) and not is_special and not has_own
    return False


def _comparisons(name: str, fields: dict[str, str]) -> str:
    """The methods that `dataclass` would write in plain Python, where finding a card in a list is very slow."""
    tests = [
        f"self.{field} == other.{field}" if kind in _PLAIN_KINDS else f"[self.{field}] == [other.{field}]"
        for field, kind in fields.items()
    ]
    values = ", ".join(f"self.{field}" for field in fields)
    return _EQUAL.format(name=name, fields=" and ".join(tests)) + _HASH.format(fields=values)
