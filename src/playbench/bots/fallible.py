"""Any bot, made to slip now and then."""

from typing import Any

from playbench.core.chance import Word
from playbench.core.player import Player
from playbench.core.referee import Bot


class FallibleBot(Bot):
    """With probability `error`, it takes one of the options that its inner bot did not choose.

    With a `halftime`, the probability halves every so many of its decisions in a game, so it seems to learn.
    """

    def __init__(self, inner: Bot, error: float, halftime: float) -> None:
        super().__init__()
        self.looks_at_game = inner.looks_at_game
        self.looks_ahead = inner.looks_ahead
        self._inner = inner
        self._initial = error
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
        if len(options) > 1 and self._slips():
            return (pick + 1 + self.chance._below(len(options) - 1)) % len(options)
        return pick

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        if self._slips():
            return {axis: self.chance.uniform(low, high) for axis, (low, high) in ranges.items()}
        return self._inner.choose_within(me, name, ranges, about)

    def explain(self) -> tuple[float, str]:
        if self._slipped:
            return 0.0, "It is a guess."
        confidence, reason = self._inner.explain()
        return confidence * (1 - self._error), reason

    def idle_answers(self) -> dict[str, list[str]]:
        return self._inner.idle_answers()

    def _slips(self) -> bool:
        self._error = self._initial * 0.5 ** (self._decisions / self._halftime)
        self._decisions += 1
        self._slipped = self.chance.happens(self._error)
        return self._slipped
