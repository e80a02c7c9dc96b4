"""The strategies with which a game can be tried out, unasked."""

from contextlib import suppress
from typing import Any

from playbench.bots.phase_space.bot import offers
from playbench.bots.registry import plan_bot, usual_bot
from playbench.bots.spec import BotPlan
from playbench.core.declarations import strategies
from playbench.core.errors import InputError
from playbench.core.game import Game

_LIGHT_SEEKER = "phase-space:samples=100"


def ready_strategies(game_class: type[Game[Any]]) -> list[BotPlan]:
    """The game's own, but for those that need an argument and those that repeat another."""
    seen, plans = [], []
    for name, strategy in strategies(game_class).items():
        if strategy not in seen:
            seen.append(strategy)
            with suppress(InputError):
                plans.append(plan_bot(game_class, name))
    return plans


def leading_strategy(game_class: type[Game[Any]]) -> str:
    """The one called `default`, or else the game's first that is no oracle, its phase space, or `random`."""
    if (usual := usual_bot(game_class)) == "default":
        return usual
    names = [plan.label for plan in ready_strategies(game_class) if not plan.is_oracle]
    names += [_LIGHT_SEEKER] * bool(offers(game_class))
    return [*names, usual][0]
