"""Functions as the translator holds them, and the other things that a call may lead to."""

import ast
import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from types import CellType, FunctionType
from typing import Final, NamedTuple

from playbench.compiler.fallbacks import Fallback
from playbench.compiler.source import Definition

ANY_FUNCTION: Final = "any function"
"""Among a function's callees, it stands for a call of a value."""


@dataclass(eq=False)
class Function:
    """A Python function as it is translated for one class of `self` or `cls`, or for any."""

    name: str
    definition: Definition
    receiver: type | None = None
    takes_class: bool = False
    declarations: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    callees: set[str] = field(default_factory=set)
    yields: int = 0
    resumes: dict[int, str] = field(default_factory=dict)
    """For each `yield`, by its number, the label at which a generator goes on."""
    refusals: list[Fallback] = field(default_factory=list)
    """The designer's statements in it that make native code bail out."""


@dataclass(frozen=True, eq=False)
class Closure:
    """A function as a value: its translation, and the original, which has the defaults and the cells."""

    function: Function
    original: FunctionType

    @property
    def cells(self) -> list[CellType]:
        """Those that the translation uses, in its order."""
        cells = dict(zip(self.original.__code__.co_freevars, self.original.__closure__ or (), strict=True))
        return [cells[name] for name in self.function.definition.free]


class Constructor(NamedTuple):
    """What a call of a class comes to, where the class is a value."""

    make: Closure | None
    """None for a blank instance."""
    takes_class: bool = False
    initialise: Closure | None = None


@dataclass(frozen=True, eq=False)
class Foreign:
    """Marks a constant that is to stay in Python."""

    value: object


def c_array(items: Sequence[str]) -> str:
    """Return the C arguments for a number of words and an array of them."""
    return f"{len(items)}, ARRAY({', '.join(items) or 0})"


@functools.lru_cache(maxsize=4096)
def forwarding(definition: Definition) -> tuple[str, list[str]] | None:
    """For a stand-in that only hands its parameters to the runtime, return the C function and those parameters."""
    match definition.node.body:
        case [ast.Return(ast.Call(ast.Attribute(ast.Name("c"), name), arguments))] if not definition.is_designers:
            names = [one.id for one in arguments if isinstance(one, ast.Name)]
            return (name, names) if len(names) == len(arguments) and set(names) <= set(definition.named) else None
    return None
