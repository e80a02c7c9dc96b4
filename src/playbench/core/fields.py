"""What a game or player class declares in its body: parameters, tracked numbers and starting values."""

import inspect
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Final, TypeVar, overload

from playbench.core.errors import RulesError, nearest
from playbench.core.strategy import REGISTERS
from playbench.core.tracker import Tracker

T = TypeVar("T")
N = TypeVar("N", int, float)

TRACKER_PREFIX: Final = "_tracker_"
"""The attribute `gold` keeps its `Tracker` in `_tracker_gold`."""

SETTINGS: Final = frozenset(
    {"seats", "usual_seats", "workbook", "lowest_wins", "hides_from_bots", "public_attributes"}
    | {"max_rounds", "max_decisions", "max_prepare_seconds"}
)
"""The class attributes by which a game describes itself."""

_MACHINERY: Final = (*REGISTERS, "_is_protocol", "_abc_impl")


@dataclass(frozen=True)
class Parameter:
    default: Any
    """`...` if the workbook must give the value."""
    among: tuple[Any, ...] | None
    low: float | None
    high: float | None
    secret: bool


@overload
def param(
    *,
    among: Iterable[Any] | None = ...,
    low: float | None = ...,
    high: float | None = ...,
    secret: bool = ...,
) -> Any: ...
@overload
def param(
    default: T,
    *,
    among: Iterable[T] | None = ...,
    low: float | None = ...,
    high: float | None = ...,
    secret: bool = ...,
) -> T: ...
def param(
    default: Any = ...,
    *,
    among: Iterable[Any] | None = None,
    low: float | None = None,
    high: float | None = None,
    secret: bool = False,
) -> Any:
    """Declare a value that the workbook's Parameters sheet, and then `--set`, may change.

    `among`, `low` and `high` limit what it may be set to. A `secret` parameter is in no seat's view.
    """
    return Parameter(default, None if among is None else tuple(among), low, high, secret)


class Tracked(property):
    """An attribute that reads from, and writes through, a `Tracker`."""

    def __init__(self, start: float, low: float | None, high: float | None, name: str = "") -> None:
        self.start, self.low, self.high = start, low, high
        self.__set_name__(object, name)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        tracker = attrgetter(TRACKER_PREFIX + name)

        def write(holder: object, value: float) -> None:
            tracker(holder)._set(value)

        super().__init__(attrgetter(f"{TRACKER_PREFIX}{name}.value"), write, doc="A tracked number.")

    def __reduce__(self) -> tuple[Any, ...]:
        return Tracked, (self.start, self.low, self.high, self.name)


def tracked(start: N, *, low: N | None = None, high: N | None = None) -> N:
    """Declare a number that is clamped to `low` .. `high`, and whose rises and falls become statistics.

    Use it like any attribute: `player.gold -= 2`. Changes made during `setup` are not counted.
    """
    if (low is not None and start < low) or (high is not None and start > high):
        raise RulesError(f"A tracked number cannot start at {start}, outside its limits {low} .. {high}.")
    declaration: Any = Tracked(start, low, high)
    return declaration  # type: ignore[no-any-return]


def tracker_of(holder: object, name: str) -> Tracker:
    found: Tracker | None = getattr(holder, TRACKER_PREFIX + name, None)
    if found is None:
        raise RulesError(f"No tracked number is called {name!r}. {nearest(name, declared(type(holder), Tracked))}")
    return found


def declared(owner: type, kind: type[T]) -> dict[str, T]:
    """The declarations of one kind in a class and its bases, in the order written."""
    found: dict[str, T] = {}
    for base in reversed(owner.__mro__):
        for name, value in vars(base).items():
            if isinstance(value, kind):
                found[name] = value
            else:
                found.pop(name, None)  # a subclass has fixed its value
    return found


def is_constant(name: str, annotation: object = "") -> bool:
    """Whether a class attribute belongs to the class, rather than starting off each game or player."""
    spelt = str(annotation)
    return name in SETTINGS or name.isupper() or name[:2] == "__" or "ClassVar" in spelt or "Final" in spelt


def starting_values(owner: type) -> dict[str, Any]:
    """The values in a class body that each new game or player starts with."""
    found: dict[str, Any] = {}
    for base in reversed(owner.__mro__):
        annotations = inspect.get_annotations(base)
        for name, value in vars(base).items():
            is_data = not (callable(value) or hasattr(value, "__get__") or isinstance(value, Parameter))
            if is_data and not is_constant(name, annotations.get(name, "")) and name not in _MACHINERY:
                found[name] = value
            else:
                found.pop(name, None)
    return found
