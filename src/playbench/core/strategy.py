"""The strategies that a game's file declares."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Final

from playbench.core.errors import RulesError

EVERY_DECISION: Final = ""


@dataclass(frozen=True)
class Strategy:
    answers: dict[str, Callable[..., Any]] = field(default_factory=dict)
    """A function for each decision by name, or for `EVERY_DECISION`."""
    otherwise: str = ""
    """The bot that answers the other decisions."""


def register(game_class: Any, function: Any, name: str, decision: str, otherwise: str) -> Any:
    """The work of `Game.strategy`, with or without parentheses."""
    if function is None:
        return partial(register, game_class, name=name, decision=decision, otherwise=otherwise)
    if not callable(function):
        raise RulesError(f"Write @{game_class.__name__}.strategy(decision={function!r}), or name={function!r}.")
    if "_strategies" not in vars(game_class):
        game_class._strategies = {}
    name = name or function.__name__.replace("_", "-")
    known = game_class._strategies.get(name, Strategy())
    game_class._strategies[name] = replace(
        known, answers=known.answers | {decision: function}, otherwise=otherwise or known.otherwise
    )
    return function


def strategies(game_class: type) -> dict[str, Strategy]:
    """The strategies of a game and of the games it derives from."""
    found: dict[str, Strategy] = {}
    for base in reversed(game_class.__mro__):
        found |= vars(base).get("_strategies", {})
    return found
