"""The strategies with which a game can be tried out, unasked."""

from contextlib import suppress
from typing import Any

from playbench.bots.lineup import plan_bot
from playbench.bots.plan import BotPlan
from playbench.core.errors import InputError
from playbench.core.game import Game
from playbench.core.strategy import strategies


def ready_strategies(game_class: type[Game[Any]]) -> list[BotPlan]:
    """The game's own, but for those that need an argument and those that repeat another."""
    seen, plans = [], []
    for name, strategy in strategies(game_class).items():
        if strategy not in seen:
            seen.append(strategy)
            with suppress(InputError):
                plans.append(plan_bot(game_class, name))
    return plans
