"""Searching a continuous space of moves: sample it, refine around the best, and allow for noise."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, Final

import numpy as np
from scipy.special import ndtri

from playbench.core.chance import Chance
from playbench.core.decisions import Ranges
from playbench.core.errors import RulesError, nearest

if TYPE_CHECKING:
    from playbench.bots.phase_space.bot import PhaseSpace, PhaseSpaceSettings

_DEFAULT_TREMOR: Final = 0.01
_MARGIN: Final = 1e-9  # a quantile function may be infinite at 0 and 1

_MAX_BATCH: Final = 8192
_FIRST_TIMED_BATCH: Final = 8

_MAX_CONFIDENCE: Final = 0.99
"""No number of samples proves that there is no better point."""

_REFINEMENTS: Final = ((12, 1.0), (6, 0.35), (3, 0.12))
"""For each refinement, how many of the best points it looks around, and how far, in gaps between explored samples."""
_CAREFUL_SHARE: Final = 0.4
_MIN_NEIGHBOURS: Final = 8
_MAX_CANDIDATES: Final = 32


class PhaseSpaceSearch:
    """One search: explore, refine around the best, and with a shaky hand try the neighbours of a few."""

    def __init__(
        self,
        space: PhaseSpace,
        ranges: Ranges,
        settings: PhaseSpaceSettings,
        chance: Chance,
        heartbeat: Callable[[], None],
    ) -> None:
        """`heartbeat` is called after each batch."""
        self._space, self._settings, self._chance, self._heartbeat = space, settings, chance, heartbeat
        self._axes = _Axes(space, ranges)
        self._budget = _SampleBudget(settings.max_samples, settings.seconds)
        self._noise = settings.total_noise * self._axes.tremor
        self._points: list[Any] = []
        self._scores: list[Any] = []
        self._ceiling = np.inf
        """The best score that is not passed over."""

    def run(self) -> SearchResult:
        settings = self._settings
        is_careful = settings.careful and settings.total_noise > 0
        searching = 1 - _CAREFUL_SHARE * is_careful
        exploring = searching * (1 - settings.refine)
        for size in self._budget.batches(exploring):
            self._evaluate(self._axes.at_quantiles(self._shares(size)))
        points, scores = self._samples_so_far()
        if settings.total_pass_over:
            self._ceiling = np.quantile(scores, 1 - settings.total_pass_over, method="higher")
        gap = self._axes.spread(points) / len(points) ** (1 / len(self._axes.names))
        for done, (centres, reach) in enumerate(_REFINEMENTS, start=1):
            for size in self._budget.batches(exploring + (searching - exploring) * done / len(_REFINEMENTS)):
                around = np.resize(self._best(centres), (size, len(gap)))
                self._evaluate(self._axes.clamp(around + reach * gap * ndtri(self._shares(size))))
        return self._make_result(len(points), *(self._most_robust() if is_careful else (self._best(1)[0], None)))

    def _most_robust(self) -> tuple[Any, float | None]:
        """Return the good point whose neighbours score best on average, and that average.

        This is successive halving. All candidates get the same offsets, so luck cancels out.
        """
        affordable = self._budget.remaining(1.0) // (3 * _MIN_NEIGHBOURS)
        candidates = self._axes.thin_out(
            self._best(40 * _MAX_CANDIDATES), 2 * self._noise, min(max(affordable, 2), _MAX_CANDIDATES)
        )
        totals, tried = np.zeros(len(candidates)), 0
        for trials_left in (3, 2, 1):
            count = min(self._budget.remaining(1.0) // trials_left // len(candidates), 256)
            if count > 0:
                offsets = self._noise * ndtri(self._shares(count))
                scores = self._evaluate(self._axes.clamp((candidates[:, None] + offsets).reshape(-1, len(self._noise))))
                totals, tried = totals + np.minimum(scores, self._ceiling).reshape(-1, count).sum(axis=1), tried + count
                kept = np.argsort(-totals, kind="stable")[: (len(candidates) + 1) // 2]
                candidates, totals = candidates[kept], totals[kept]
        return candidates[0], float(totals[0] / tried) if tried else None

    def _make_result(self, explored: int, aimed: Any, expected: float | None) -> SearchResult:
        points, scores = self._samples_so_far()
        played = aimed
        if self._settings.total_noise:
            played = self._axes.clamp(aimed + self._noise * [self._chance.normal() for _ in aimed])
        score = float(scores[(points == aimed).all(axis=1).argmax()])
        to_dict = self._axes.to_dict
        return SearchResult(
            self._space, self._axes.ranges, points, scores, explored, to_dict(aimed), to_dict(played), score, expected
        )

    def _best(self, count: int) -> Any:
        """Return the best points that are not passed over, the best first."""
        points, scores = self._samples_so_far()
        allowed = np.flatnonzero(scores <= self._ceiling)
        if len(allowed) > count:  # sorting them all would cost more than simulating them
            allowed = allowed[scores[allowed] >= np.partition(scores[allowed], -count)[-count]]
        return points[allowed[np.argsort(-scores[allowed], kind="stable")[:count]]]

    def _evaluate(self, points: Any) -> Any:
        scores = self._space._scores(self._axes.ranges, points)
        self._points.append(points)
        self._scores.append(scores)
        self._budget.used += len(points)
        self._heartbeat()
        return scores

    def _samples_so_far(self) -> tuple[Any, Any]:
        if len(self._points) > 1:
            self._points, self._scores = [np.concatenate(self._points)], [np.concatenate(self._scores)]
        return self._points[0], self._scores[0]

    def _shares(self, count: int) -> Any:
        return _quasi_random(count, [self._chance.random() for _ in self._axes.names])


@dataclass(frozen=True, eq=False)
class SearchResult:
    """The samples of one search, their scores, and the point that was chosen."""

    space: PhaseSpace
    ranges: Ranges
    points: Any
    scores: Any
    explored: int
    """How many of the points, the first ones, came from the game's distributions."""
    aimed: dict[str, float]
    played: dict[str, float]
    """Where the hand went."""
    score: float
    """The score of the point aimed at."""
    expected: float | None
    """The mean score of that point's neighbours, if they were tried."""

    def confidence(self) -> float:
        """Return the share of the explored points that are no better than the one played, times its reliability."""
        worth = self.score if self.expected is None else self.expected
        if self.played != self.aimed:
            worth = min(worth, self._score_played)
        rank = float((self.scores[: self.explored] <= worth).sum() / (self.explored + 1))
        return min(rank, _MAX_CONFIDENCE) * self._reliability

    def reason(self) -> str:
        return f"{self.outcome_of(self.played)} {self.justification()}".lstrip()

    def outcome_of(self, point: dict[str, float]) -> str:
        """Return the game's sentence on what comes of a point in the simulation, if it has one."""
        return self.space.describe(**point) if self.space.describe else ""

    def justification(self) -> str:
        """Return why the point was chosen, and what doubt there is about it."""
        tried, better = f"{len(self.scores):,} tried", int((self.scores > self.score).sum())
        if self.expected is not None:
            why = f"and {self.expected:.3g} with a shaky hand, which makes it the safest bet of {tried}"
        else:
            why = f"passing over {better:,} better of {tried}" if better else f"the best of {tried}"
        if self.played == self.aimed:
            words = f"It scores {self.score:.3g}, {why}."
        else:
            words = f"The aim scores {self.score:.3g}, {why}. Where the hand then went scores {self._score_played:.3g}."
        if self._reliability < 1:
            words += f" With what the simulation leaves out, it does as well {self._reliability:.0%} of the time."
        return words

    @cached_property
    def _score_played(self) -> float:
        return float(self.space._scores(self.ranges, np.array([list(self.played.values())]))[0])

    @cached_property
    def _reliability(self) -> float:
        if self.space.reliability is None:
            return 1.0
        share = self.space.reliability(**self.played)
        if not (isinstance(share, Real) and 0 <= float(share) <= 1):
            problem = f"A phase space's reliability must give a number from 0 to 1, not {share!r:.60}."
            raise RulesError(problem)._blame_on(self.space.reliability)
        return float(share)

    def to_json(self) -> dict[str, Any]:
        """Return the result as plain data, from which the phase space can be plotted."""
        return {
            "format": 1,
            "ranges": {name: list(ends) for name, ends in self.ranges.items()},
            "wraps": list(self.space.wraps),
            "samples": dict(zip(self.ranges, self.points.T.tolist(), strict=True)),
            "scores": self.scores.tolist(),
            "foul": self.space.foul,
            "jackpot": self.space.jackpot,
            "explored": self.explored,
            "aimed": self.aimed,
            "played": self.played,
            "score": self.score,
            "confidence": self.confidence(),
            "reason": self.reason(),
        }


class _Axes:
    """The geometry of a phase space. Points are the rows of an array, with a column for each range."""

    def __init__(self, space: PhaseSpace, ranges: Ranges) -> None:
        for name in (*space.distributions, *space.wraps, *space.tremor):
            if name not in ranges:
                raise RulesError(
                    f"The phase space names {name!r}, but the decision has no such range. {nearest(name, ranges)}"
                )
        for name, tremor in space.tremor.items():
            if not isinstance(tremor, Real) or not 0 <= float(tremor) < np.inf:
                raise RulesError(f"The tremor of {name!r} must be a number, 0 or more, not {tremor!r}.")
        self.ranges = ranges
        self.names = list(ranges)
        self._low, self._high = np.array(list(ranges.values())).T
        self._width = self._high - self._low
        self._wraps = np.array([name in space.wraps for name in ranges]) & (self._width > 0)
        self._distributions = space.distributions
        self.tremor = np.array(
            [space.tremor.get(name, _DEFAULT_TREMOR * (high - low)) for name, (low, high) in ranges.items()]
        )

    def to_dict(self, point: Any) -> dict[str, float]:
        return dict(zip(self.names, point.tolist(), strict=True))

    def at_quantiles(self, shares: Any) -> Any:
        """Return the points at these quantiles of the game's distributions."""
        points = self._low + shares * self._width
        for name, distribution in self._distributions.items():
            axis = self.names.index(name)
            points[:, axis] = distribution(shares[:, axis]) if callable(distribution) else np.nan
            if not np.isfinite(points[:, axis]).all():
                raise RulesError(
                    f"The distribution of {name!r} must be a function that gives a finite number for each share "
                    "between 0 and 1, as PhaseSpace.normal(0, 1) does."
                )
        return self.clamp(points)

    def clamp(self, points: Any) -> Any:
        """Return the points brought into range: round the circle where it wraps, and otherwise to the nearer end."""
        points = points.copy()
        for axis in np.flatnonzero(self._wraps):
            points[..., axis] -= self._width[axis] * np.floor((points[..., axis] - self._low[axis]) / self._width[axis])
        return np.minimum(np.maximum(points, self._low), self._high)

    def offsets(self, points: Any, origin: Any) -> Any:
        """Return the offsets of the points from `origin`, the short way round."""
        offsets = points - origin
        return offsets - self._width * np.rint(offsets / np.where(self._wraps, self._width, np.inf))

    def spread(self, points: Any) -> Any:
        """Return roughly how wide the cloud of points is, along each axis."""
        return 2 * np.abs(self.offsets(points, points[0])).mean(axis=0)

    def thin_out(self, points: Any, gap: Any, limit: int) -> Any:
        """Return the first points that are each further than `gap`, along some axis, from all those before."""
        kept: list[Any] = []
        while len(points) and len(kept) < limit:
            kept.append(points[0])
            points = points[(np.abs(self.offsets(points, points[0])) > gap).any(axis=1)]
        return np.array(kept)


def _quasi_random(count: int, start: list[float]) -> Any:
    """Return points of Roberts' R sequence, which cover the unit cube more evenly than random ones.

    Each is uniform if `start` is. They step by powers of the golden ratio's counterpart in so many dimensions.
    """
    steps = start + np.arange(count)[:, None] * _strides(len(start))
    return _MARGIN + (1 - 2 * _MARGIN) * (steps - np.floor(steps))


@cache
def _strides(dimensions: int) -> Any:
    ratio = 2.0
    for _ in range(60):
        ratio = (1 + ratio) ** (1 / (dimensions + 1))
    return np.array([ratio**-power for power in range(1, dimensions + 1)])


class _SampleBudget:
    """How much searching is left, in samples or in time."""

    def __init__(self, samples: int, seconds: float) -> None:
        self.used = 0
        """The samples scored so far, which whoever scores them counts up."""
        self._samples = samples
        self._seconds = seconds
        self._began = time.perf_counter()

    def remaining(self, share: float) -> int:
        """Return how many more samples fit before that share of the budget is spent.

        In time, it goes by the pace so far.
        """
        remaining = round(share * self._samples) - self.used
        if self._seconds and self.used:
            spent = max(time.perf_counter() - self._began, 1e-9)
            remaining = min(remaining, int((share * self._seconds - spent) * self.used / spent))
        return remaining

    def batches(self, share: float) -> Iterator[int]:
        """Yield the sizes of batches that spend the budget up to that share. The very first is never empty."""
        if not self.used:
            yield max(1, min(self.remaining(share), _FIRST_TIMED_BATCH if self._seconds else _MAX_BATCH))
        while (remaining := self.remaining(share)) > 0:
            yield min(remaining, _MAX_BATCH, 4 * self.used if self._seconds else remaining)
