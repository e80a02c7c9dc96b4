"""How a stand-in is declared, and how it calls the runtime."""

import enum
import json
import re
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from types import FunctionType, MethodDescriptorType
from typing import Any, Final, TypeVar

T = TypeVar("T")

FUNCTIONS: Final[dict[int, tuple[object, FunctionType]]] = {}
"""Each callable that has a stand-in, with that, by its id."""
CLASSES: Final[dict[type, type]] = {}
"""For a class, the one whose methods stand in for its own."""

MISSING: Final[Any] = object()
"""The default of an argument that may be left out."""
NO_DEFAULT: Final[Any] = object()
"""The same for `next` and `dict.pop`, to which other stand-ins pass `MISSING`."""

_pure: Final[dict[int, object]] = {id(one): one for one in (json.dumps, re.escape, re.split, re.sub, re.findall)}
_left_to_python: Final[dict[int, object]] = {}


@dataclass(frozen=True)
class Primitive:
    """A function of the C runtime that takes and returns words."""

    name: str


class _Runtime:
    UNSET: Final[Any] = Primitive("0")
    """The word for no value."""

    def __getattr__(self, name: str) -> Any:
        return Primitive(name)


c: Final = _Runtime()
"""`c.dict_get(...)` is translated to a call of the runtime's `dict_get`, and `c.bail("reason")` bails out."""


def replaces(*originals: Any) -> Callable[[T], T]:
    """Declare a function the stand-in for some callables, or a class's methods the stand-ins for theirs.

    If the instances of such a class keep attributes that the original's lack, two more methods, which run in Python,
    convert them: `_import(original)` returns the attributes, and `_export(attributes)` an original.
    """

    def declare(stand_in: T) -> T:
        for original in originals:
            if isinstance(stand_in, type):
                CLASSES[original] = stand_in
            else:
                assert isinstance(stand_in, FunctionType)
                FUNCTIONS[id(original)] = original, stand_in
        return stand_in

    return declare


def left_to_python(function: T) -> T:
    """Have native code call a function in Python, although it could be translated."""
    _left_to_python[id(function)] = function
    return function


def is_left_to_python(function: object) -> bool:
    return id(function) in _left_to_python


def pure(function: T) -> T:
    """Leave a function to Python, and have native code remember its result for each set of arguments.

    The result must be immutable, or a flat list.
    """
    _pure[id(function)] = function
    return left_to_python(function)


def is_pure(function: object) -> bool:
    if isinstance(function, MethodDescriptorType):
        return function.__objclass__ in (str, int, float)
    module = getattr(function, "__module__", None)
    return id(function) in _pure or isinstance(function, enum.EnumType) or module in ("math", statistics.__name__)


class Memo(dict[Any, Any]):
    """A dict of results, which may change although all games share it."""
