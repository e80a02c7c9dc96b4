"""The bot `random`."""

from typing import Any

from playbench.core.bot import Bot
from playbench.core.player import Player


class UniformBot(Bot):
    """Picks any option, or any point within the ranges, each as likely as another."""

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        return self.chance._below(len(options))

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        return {axis: self.chance.uniform(low, high) for axis, (low, high) in ranges.items()}
