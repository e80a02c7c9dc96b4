"""Means with their intervals, and telling real effects from luck when many are looked at."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import scipy  # which loads its slow `stats` only when that is used
from numpy.typing import ArrayLike, NDArray

from playbench.playtest.result import share_interval

ALPHA = 0.05
"""The chance of a false alarm that one question may take."""

Numbers = NDArray[np.float64]


@dataclass(frozen=True)
class Estimate:
    """The mean of a number that each of some independent games gave."""

    value: float
    error: float
    """The standard error."""
    games: int
    is_share: bool = False
    comparisons: int = 1
    """The interval is so wide that this many of them all hold at once."""

    @classmethod
    def of(cls, values: ArrayLike, counts: ArrayLike = 1, *, step: float = 0.0) -> Self:
        """Estimate a mean. Each value stands for its count of games, and NaN for a game that failed.

        Two pseudo-observations at the mean +/- `step` give a constant sample a standard error above zero.
        """
        numbers = np.asarray(values, dtype=float)
        known = ~np.isnan(numbers)
        numbers, weights = numbers[known], np.broadcast_to(counts, numbers.shape)[known]
        games = int(weights.sum())
        mean = math.fsum(numbers * weights) / max(games, 1)
        squares = math.fsum((numbers - mean) ** 2 * weights) + 2 * step**2
        return cls(mean, math.sqrt(squares / (games - 1) / games) if games > 1 else math.inf, games)

    @classmethod
    def share(cls, values: ArrayLike, counts: ArrayLike = 1) -> Self:
        """Estimate the mean of values from 0 to 1."""
        return replace(cls.of(values, counts), is_share=True)

    @classmethod
    def gap(cls, values: ArrayLike, counts: ArrayLike = 1) -> Self:
        """Estimate the mean of differences between wins."""
        return cls.of(values, counts, step=1.0)

    def among(self, comparisons: int) -> Self:
        """Return the estimate with Bonferroni's correction for so many comparisons."""
        return replace(self, comparisons=max(comparisons, 1))

    def __neg__(self) -> Self:
        return replace(self, value=-self.value, is_share=False)

    def __add__(self, shift: float) -> Self:
        return replace(self, value=self.value + shift, is_share=False)

    @property
    def interval(self) -> tuple[float, float]:
        """The confidence interval: Student's t, or for a share, Wilson's."""
        if self.games < 2:
            return (0.0, 1.0) if self.is_share else (-math.inf, math.inf)
        errors = float(scipy.special.stdtrit(self.games - 1, 1 - ALPHA / 2 / self.comparisons))
        if self.is_share:
            return share_interval(min(self.value, 1.0), self.error**2 * (self.games - 1), self.games, errors)
        return self.value - errors * self.error, self.value + errors * self.error

    @property
    def low(self) -> float:
        return self.interval[0]

    @property
    def high(self) -> float:
        return self.interval[1]

    @property
    def p(self) -> float:
        """The chance of a mean this far from zero, if the true one is zero."""
        if self.games < 2 or not self.value:
            return 1.0
        return 2 * float(scipy.special.stdtr(self.games - 1, -abs(self.value) / self.error)) if self.error else 0.0

    def is_within(self, limit: float) -> bool:
        return -limit <= self.low and self.high <= limit

    def is_beyond(self, limit: float) -> bool:
        """Return whether the mean is significantly not zero, and at best guess further from it than `limit`."""
        return abs(self.value) > limit and self.p * self.comparisons < ALPHA

    def to_json(self) -> dict[str, Any]:
        ends = [end if math.isfinite(end) else None for end in self.interval]
        return {"value": self.value if self.games else None, "interval": ends, "games": self.games}


def holm(effects: Sequence[Estimate]) -> list[bool]:
    """Return which effects are not zero, by Holm's method: the chance that any is a false alarm is at most `ALPHA`."""
    found = [False] * len(effects)
    for rank, at in enumerate(sorted(range(len(effects)), key=lambda at: effects[at].p)):
        if effects[at].p * (len(effects) - rank) >= ALPHA:
            break
        found[at] = True
    return found


def benjamini_hochberg(effects: Sequence[Estimate]) -> list[bool]:
    """Return which effects are not zero, by Benjamini and Hochberg's method, at a false discovery rate of `ALPHA`."""
    adjusted = scipy.stats.false_discovery_control([one.p for one in effects]) if effects else []
    return [bool(q < ALPHA) for q in adjusted]
