"""The bots that play at random."""

from typing import Any

from playbench.core.player import Player
from playbench.core.referee import Bot


class UniformBot(Bot):
    """Picks any option, or any point within the ranges, each as likely as another."""

    def __init__(self) -> None:
        super().__init__()
        self.looks_at_game = False
        self._among = 0

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        self._among = len(options)
        return self.chance._below(len(options))

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        self._among = 0
        return {axis: self.chance.uniform(low, high) for axis, (low, high) in ranges.items()}

    def explain(self) -> tuple[float, str]:
        return 1 / self._among if self._among else 0.0, "It was picked at random."


class WeightedBot(UniformBot):
    """Gives each option a random value, and takes the highest."""

    def __init__(self) -> None:
        super().__init__()
        self._highest = 0.0

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        values = [self.chance.random() for _ in options]
        self._among, self._highest = len(options), max(values)
        return values.index(self._highest)

    def explain(self) -> tuple[float, str]:
        confidence, reason = super().explain()
        return confidence, f"It drew the highest random value, {self._highest:.2f}." if self._among else reason
