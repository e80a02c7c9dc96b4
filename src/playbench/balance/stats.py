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
    fall: float = 0.0
    rise: float = 0.0
    """How far the mean would fall or rise, if the games that failed had all gone one way or the other."""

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

    @classmethod
    def share_of_all(cls, values: Numbers) -> Self:
        """Estimate a `share` so that it holds whichever way the games that are NaN would have gone."""
        return cls.share(values).allowing_for(int(np.isnan(values).sum()), 0, 1)

    @classmethod
    def gap_of_all(cls, values: Numbers, widest: float = 1.0) -> Self:
        """Estimate a `gap` so that it holds whichever way the games that are NaN would have gone."""
        return cls.gap(values).allowing_for(int(np.isnan(values).sum()), -widest, widest)

    def allowing_for(self, failed: int, lowest: float, highest: float) -> Self:
        """Return the estimate with Manski's bounds: so many more games may each have given any value in a range.

        Its interval, its `p` and its tests then hold in the worst case. Every verdict should rest on such an estimate.
        """
        share = failed / max(failed + self.games, 1)
        return replace(self, fall=share * (self.value - lowest), rise=share * (highest - self.value))

    def among(self, comparisons: int) -> Self:
        """Return the estimate with Bonferroni's correction for so many comparisons."""
        return replace(self, comparisons=max(comparisons, 1))

    def __neg__(self) -> Self:
        return replace(self, value=-self.value, is_share=False, fall=self.rise, rise=self.fall)

    def __add__(self, shift: float) -> Self:
        return replace(self, value=self.value + shift, is_share=False)

    @property
    def interval(self) -> tuple[float, float]:
        """The confidence interval: Student's t, or for a share, Wilson's. Failed games widen it."""
        if self.games < 2:
            return (0.0, 1.0) if self.is_share else (-math.inf, math.inf)
        errors = float(scipy.special.stdtrit(self.games - 1, 1 - ALPHA / 2 / self.comparisons))
        if self.is_share:
            low, high = share_interval(min(self.value, 1.0), self.error**2 * (self.games - 1), self.games, errors)
            return max(low - self.fall, 0.0), min(high + self.rise, 1.0)
        return self.least - errors * self.error, self.most + errors * self.error

    @property
    def least(self) -> float:
        """The value if every failed game had gone against it."""
        return self.value - self.fall

    @property
    def most(self) -> float:
        return self.value + self.rise

    @property
    def size(self) -> float:
        """How far the value is from zero, however the failed games would have gone."""
        return max(self.least, -self.most, 0.0)

    @property
    def low(self) -> float:
        return self.interval[0]

    @property
    def high(self) -> float:
        return self.interval[1]

    @property
    def p(self) -> float:
        """The chance of a mean this far from zero, if the true one is zero."""
        if self.games < 2 or not self.size:
            return 1.0
        return 2 * float(scipy.special.stdtr(self.games - 1, -self.size / self.error)) if self.error else 0.0

    def is_within(self, limit: float) -> bool:
        return -limit <= self.low and self.high <= limit

    def is_beyond(self, limit: float) -> bool:
        """Return whether the mean is significantly not zero, and at best guess further from it than `limit`."""
        return self.size > limit and self.p * self.comparisons < ALPHA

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
