"""Simple bots: those that play at random, and a wrapper that adds mistakes."""

from typing import Any

from playbench.core.chance import Word
from playbench.core.player import Player
from playbench.core.referee import Bot


class UniformBot(Bot):
    """Picks any option, or any point within the ranges, each as likely as another."""

    def __init__(self) -> None:
        super().__init__()
        self.looks_at_game = False
        self._option_count = 0

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        self._option_count = len(options)
        return self.chance._below(len(options))

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        self._option_count = 0
        return {axis: self.chance.uniform(low, high) for axis, (low, high) in ranges.items()}

    def explain(self) -> tuple[float | None, str]:
        return 1 / self._option_count if self._option_count else None, "It was picked at random."


class WeightedBot(UniformBot):
    """Gives each option a random value, and takes the highest."""

    def __init__(self) -> None:
        super().__init__()
        self._highest = 0.0

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        values = [self.chance.random() for _ in options]
        self._option_count, self._highest = len(options), max(values)
        return values.index(self._highest)

    def explain(self) -> tuple[float | None, str]:
        confidence, reason = super().explain()
        return confidence, f"It drew the highest random value, {self._highest:.2f}." if self._option_count else reason


class FallibleBot(Bot):
    """Wraps a bot, and with probability `error` takes one of the options that it did not choose.

    With a `halftime`, the probability halves every so many of its decisions in a game, so it seems to learn.
    """

    def __init__(self, inner: Bot, error: float, halftime: float) -> None:
        super().__init__()
        self.looks_at_game = inner.looks_at_game
        self.looks_ahead = inner.looks_ahead
        self.recalls_moves = inner.recalls_moves
        self._inner = inner
        self._initial_error = error
        self._halftime = halftime
        self._decisions = 0
        self._error = error
        self._slipped = False

    def begin(self, key: Word) -> None:
        super().begin(key)
        self._inner.begin(self.chance._word())
        self._decisions = 0

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        pick = self._inner.choose(me, name, options, about)
        if len(options) > 1 and self._draw_mistake():
            return (pick + 1 + self.chance._below(len(options) - 1)) % len(options)
        return pick

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        if self._draw_mistake():
            return {axis: self.chance.uniform(low, high) for axis, (low, high) in ranges.items()}
        return self._inner.choose_within(me, name, ranges, about)

    def explain(self) -> tuple[float | None, str]:
        if self._slipped:
            return None, "It is a guess."
        confidence, reason = self._inner.explain()
        return None if confidence is None else confidence * (1 - self._error), reason

    def unused_answers(self) -> dict[str, list[str]]:
        return self._inner.unused_answers()

    def _draw_mistake(self) -> bool:
        self._error = self._initial_error * 0.5 ** (self._decisions / self._halftime)
        self._decisions += 1
        self._slipped = self.chance.happens(self._error)
        return self._slipped
