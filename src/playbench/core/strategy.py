"""The strategies, questions, goal actions and report sections that a game's file declares."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Final

from playbench.core.errors import RulesError

EVERY_DECISION: Final = ""
REGISTERS: Final = ("_strategies", "_questions", "_goals", "_sections")

_ORACLES: Final[list[object]] = []


@dataclass(frozen=True)
class Strategy:
    answers: dict[str, Callable[..., Any]] = field(default_factory=dict)
    """A function for each decision by name, or for `EVERY_DECISION`."""
    otherwise: str = ""
    """The bot that answers the other decisions."""


def register(game_class: Any, function: Any, name: str, decision: str, otherwise: str, oracle: bool) -> Any:
    """The work of `Game.strategy`, with or without parentheses."""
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


def declare(game_class: type, register: str, thing: Any, name: str = "") -> None:
    """Enter `thing` in one of the `REGISTERS` of a class."""
    setattr(game_class, register, vars(game_class).get(register, {}) | {name or thing.__name__: thing})


def declare_oracle(code: object) -> None:
    _ORACLES.append(code)


def is_oracle(code: object) -> bool:
    """Whether a function, a class or any part of a strategy was declared to see every secret."""
    if isinstance(code, Strategy):
        return any(map(is_oracle, code.answers.values()))
    return any(code is oracle for oracle in _ORACLES)


def strategies(game_class: type) -> dict[str, Strategy]:
    return _inherited(game_class, "_strategies")


def questions(game_class: type) -> dict[str, Callable[..., Any]]:
    return _inherited(game_class, "_questions")


def goals(game_class: type) -> dict[str, Callable[..., Any]]:
    return _inherited(game_class, "_goals")


def sections(game_class: type) -> dict[str, Callable[..., Any]]:
    return _inherited(game_class, "_sections")


def summary_of(documented: object) -> str:
    """The first paragraph of a docstring, on one line."""
    return " ".join((documented.__doc__ or "").partition("\n\n")[0].split())


def _inherited(game_class: type, register: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for base in reversed(game_class.__mro__):
        found |= vars(base).get(register, {})
    return found
