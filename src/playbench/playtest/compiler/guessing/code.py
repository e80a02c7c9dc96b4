"""The pieces of source that rewriting puts together. They use the names of `PRELUDE`, which no rules will hide."""

import ast
from typing import NamedTuple

from playbench.playtest.compiler.guessing.declarations import ANY, BUILT_IN

PRELUDE = """
from builtins import bool as _bool, isinstance as _isinstance, type as _type
from builtins import float as _kind_float, int as _kind_int, list as _kind_list
from operator import index as _index
from typing import TYPE_CHECKING as _TYPE_CHECKING, Any as _Any, Final as _Final, cast as _cast

def _whole(value: _Any) -> int:
    return value if _type(value) is _kind_int else _index(value)
"""


class Code(NamedTuple):
    """An expression that mypy takes to be of exactly this kind."""

    text: str
    kind: str = ANY

    @property
    def boxed(self) -> str:
        return f"_cast(_Any, {self.text})" if self.kind else self.text


def unknown(text: str) -> Code:
    return Code(f"_cast(_Any, {text})")


def sure(text: str, kind: str) -> Code:
    return Code(f"_cast({spelt(kind)}, {text})", kind) if kind else unknown(text)


def spelt(kind: str) -> str:
    return f"_kind_{kind}"


def is_of(text: str, kind: str) -> str:
    """A bool is no int here, since it would come back as 0 or 1."""
    return f"(_type({text}) is {spelt(kind)})" if kind in BUILT_IN else f"_isinstance({text}, {spelt(kind)})"


def verbatim(text: str) -> ast.Name:
    """Any source, in a form that can be put in a syntax tree."""
    return ast.Name(text, ast.Load())
