"""What a game's file declares: parameters, tracked numbers, strategies, questions, goals and report sections."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter
from typing import Any, Final, TypeVar, overload

from playbench.core.errors import RulesError, nearest

T = TypeVar("T")
N = TypeVar("N", int, float)

TRACKER_PREFIX: Final = "_tracker_"
"""The attribute `gold` keeps its `Tracker` in `_tracker_gold`."""

SETTINGS: Final = frozenset(
    {"seats", "usual_seats", "workbook", "lowest_wins", "plays_for", "hides_from_bots", "public_attributes"}
    | {"bookkeeping", "max_rounds", "max_decisions", "max_prepare_seconds"}
)
"""The class attributes by which a game describes itself."""

EVERY_DECISION: Final = ""
REGISTRIES: Final = ("_strategies", "_questions", "_goals", "_sections")
"""The class attributes in which the decorators of `Game` keep what they declare."""

_INTERNAL_ATTRIBUTES: Final = (*REGISTRIES, "_is_protocol", "_abc_impl", "_pick_series")
_ORACLES: Final[list[object]] = []


# Parameters, tracked numbers and starting values.


@dataclass(frozen=True)
class Parameter:
    """The declaration that `param` makes."""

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
    """Declare a parameter: a number, text, truth value or list that can be changed from outside the rules.

    The workbook's sheet Parameters overrides the `default`, and `--set` overrides both. With no default, the workbook
    must give the value. `among`, `low` and `high` limit the value, also when a report tries others. A `secret`
    parameter is in no seat's view.
    """
    return Parameter(default, None if among is None else tuple(among), low, high, secret)


class Tracker:
    """The present `value` of a `tracked` number, its limits, and counts of its changes.

    The rules may move the limits `low` and `high`. `rises`, `falls` and `unchanged` count how often setting the number
    had that effect. `rise_total` and `fall_total` are the sums of the changes, so the second is negative. A change
    counts for what it did after the limits were applied.
    """

    def __init__(self, value: float, low: float | None, high: float | None) -> None:
        self.value = value
        self.low = low
        self.high = high
        self.rises = 0
        self.rise_total: float = 0
        self.falls = 0
        self.fall_total: float = 0
        self.unchanged = 0

    @property
    def changes(self) -> int:
        """How often the number was set, to whatever effect."""
        return self.rises + self.falls + self.unchanged

    @property
    def net(self) -> float:
        """The sum of all changes."""
        return self.rise_total + self.fall_total

    def _set(self, value: float) -> None:
        if self.low is not None and value < self.low:
            value = self.low
        elif self.high is not None and value > self.high:
            value = self.high
        change = value - self.value
        self.value = value
        if change < 0:
            self.falls += 1
            self.fall_total += change
        elif change > 0:
            self.rises += 1
            self.rise_total += change
        else:
            self.unchanged += 1

    def _reset_counts(self) -> None:
        self.rises = self.falls = self.unchanged = 0
        self.rise_total = self.fall_total = 0

    def _seen_from(self, seat: int) -> float:
        return self.value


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
    """Declare a number that stays between `low` and `high`, and whose rises and falls become statistics.

    Declare it on a player or on the game, and use it like any attribute: `player.gold -= 2`. Changes made during
    `setup` are not counted.
    """
    if (low is not None and start < low) or (high is not None and start > high):
        raise RulesError(f"A tracked number cannot start at {start}, outside its limits {low} .. {high}.")
    declaration: Any = Tracked(start, low, high)
    return declaration  # type: ignore[no-any-return]


def tracker_of(holder: object, name: str) -> Tracker:
    found: Tracker | None = getattr(holder, TRACKER_PREFIX + name, None)
    if found is None:
        raise RulesError(
            f"No tracked number is called {name!r}. {nearest(name, declarations_of(type(holder), Tracked))}"
        )
    return found


def declarations_of(owner: type, kind: type[T]) -> dict[str, T]:
    """Return the declarations of one kind in a class and its bases, in the order written."""
    found: dict[str, T] = {}
    for base in reversed(owner.__mro__):
        for name, value in vars(base).items():
            if isinstance(value, kind):
                found[name] = value
            else:
                found.pop(name, None)  # a subclass has fixed its value
    return found


def is_constant(name: str, annotation: object = "") -> bool:
    """Return whether a class attribute belongs to the class, rather than starting off each game or player."""
    written = str(annotation)
    return name in SETTINGS or name.isupper() or name[:2] == "__" or "ClassVar" in written or "Final" in written


def starting_values(owner: type) -> dict[str, Any]:
    """Return the values in a class body that each new game or player starts with."""
    found: dict[str, Any] = {}
    for base in reversed(owner.__mro__):
        annotations = inspect.get_annotations(base)
        for name, value in vars(base).items():
            is_data = not (callable(value) or hasattr(value, "__get__") or isinstance(value, Parameter))
            if is_data and not is_constant(name, annotations.get(name, "")) and name not in _INTERNAL_ATTRIBUTES:
                found[name] = value
            else:
                found.pop(name, None)
    return found


# Strategies, questions, goal actions and report sections.


@dataclass(frozen=True)
class Strategy:
    """The functions that were declared under one name with `Game.strategy`."""

    answers: dict[str, Callable[..., Any]] = field(default_factory=dict)
    """A function for each decision by name, or for `EVERY_DECISION`."""
    otherwise: str = ""
    """The bot that answers the other decisions."""


@dataclass(frozen=True)
class Section:
    """One answer in a report, as a function marked with `Game.report_section` returns it."""

    verdict: str
    """The answer, in a sentence or two."""
    is_problem: bool = False
    """Whether the report lists the answer as a problem, rather than as a note."""
    table: Sequence[Mapping[str, str | float | None]] = ()
    """The evidence: a dict for each row, by heading."""
    curves: Mapping[str, Mapping[float, float]] = field(default_factory=dict)
    """Lines for a chart, by name: each has a y for every x."""
    x_label: str = ""
    """The title of the chart's horizontal axis."""
    y_label: str = ""
    """The title of the chart's vertical axis."""


def register(game_class: Any, function: Any, name: str, decision: str, otherwise: str, oracle: bool) -> Any:
    """Declare `function` as part of a strategy. With no function, return the decorator that does so."""
    if function is None:
        return partial(register, game_class, name=name, decision=decision, otherwise=otherwise, oracle=oracle)
    if not callable(function):
        raise RulesError(f"Write @{game_class.__name__}.strategy(decision={function!r}), or name={function!r}.")
    if oracle:
        declare_oracle(function)
    name = name or function.__name__.replace("_", "-")
    known = vars(game_class).get("_strategies", {}).get(name, Strategy())
    answers = known.answers | {decision: function}
    declare(game_class, "_strategies", replace(known, answers=answers, otherwise=otherwise or known.otherwise), name)
    return function


def declare(game_class: type, registry: str, declaration: Any, name: str = "") -> None:
    """Enter `declaration` in one of the `REGISTRIES` of a class."""
    setattr(game_class, registry, vars(game_class).get(registry, {}) | {name or declaration.__name__: declaration})


def declare_oracle(code: object) -> None:
    _ORACLES.append(code)


def is_oracle(code: object) -> bool:
    """Return whether a function, a class or any part of a strategy was declared to see every secret."""
    if isinstance(code, Strategy):
        return any(map(is_oracle, code.answers.values()))
    return any(code is oracle for oracle in _ORACLES)


def strategies(game_class: type) -> dict[str, Strategy]:
    return _read_registry(game_class, "_strategies")


def questions(game_class: type) -> dict[str, Callable[..., Any]]:
    return _read_registry(game_class, "_questions")


def goals(game_class: type) -> dict[str, Callable[..., Any]]:
    return _read_registry(game_class, "_goals")


def sections(game_class: type) -> dict[str, Callable[..., Any]]:
    return _read_registry(game_class, "_sections")


def summary_of(documented: object) -> str:
    """Return the first paragraph of a docstring, on one line."""
    return " ".join((documented.__doc__ or "").partition("\n\n")[0].split())


def _read_registry(game_class: type, registry: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for base in reversed(game_class.__mro__):
        found |= vars(base).get(registry, {})
    return found
