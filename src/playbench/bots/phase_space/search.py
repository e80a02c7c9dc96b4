"""The search itself: explore, refine around the best, and with a shaky hand try the neighbours of a few."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final

import numpy as np
from scipy.special import ndtri

from playbench.bots.phase_space.axes import Axes, scattered
from playbench.bots.phase_space.budget import Budget
from playbench.bots.phase_space.survey import Survey
from playbench.core.chance import Chance
from playbench.core.decisions import Ranges

if TYPE_CHECKING:
    from playbench.bots.phase_space.space import PhaseSpace
    from playbench.bots.phase_space.style import Style


_REFINEMENTS: Final = ((12, 1.0), (6, 0.35), (3, 0.12))
"""Each looks around so many of the best, at so many times the gap between explored samples."""
_CAREFUL_SHARE: Final = 0.4
_FEWEST_NEIGHBOURS: Final = 8
_MOST_CANDIDATES: Final = 32


class Search:
    def __init__(
        self, space: PhaseSpace, ranges: Ranges, style: Style, chance: Chance, pulse: Callable[[], None]
    ) -> None:
        """`pulse` is called after each batch."""
        self._space, self._style, self._chance, self._pulse = space, style, chance, pulse
        self._axes = Axes(space, ranges)
        self._budget = Budget(style.max_samples, style.seconds)
        self._shake = style.shake * self._axes.tremor
        self._points: list[Any] = []
        self._scores: list[Any] = []
        self._ceiling = np.inf
        """Better scores than this are passed over."""

    def run(self) -> Survey:
        style = self._style
        is_careful = style.careful and style.shake > 0
        searching = 1 - _CAREFUL_SHARE * is_careful
        exploring = searching * (1 - style.refine)
        for size in self._budget.batches(exploring):
            self._try(self._axes.drawn(self._shares(size)))
        points, scores = self._so_far()
        if style.modesty:
            self._ceiling = np.quantile(scores, 1 - style.modesty, method="higher")
        gap = self._axes.spread(points) / len(points) ** (1 / len(self._axes.names))
        for done, (centres, reach) in enumerate(_REFINEMENTS, start=1):
            for size in self._budget.batches(exploring + (searching - exploring) * done / len(_REFINEMENTS)):
                around = np.resize(self._best(centres), (size, len(gap)))
                self._try(self._axes.within(around + reach * gap * ndtri(self._shares(size))))
        return self._survey(len(points), *(self._steadiest() if is_careful else (self._best(1)[0], None)))

    def _steadiest(self) -> tuple[Any, float | None]:
        """Of some good points, the one whose neighbours score best on average; and that average.

        The worse half drops out after each trial. All get the same shakes, so luck cancels out.
        """
        affordable = self._budget.room(1.0) // (3 * _FEWEST_NEIGHBOURS)
        candidates = self._axes.apart(
            self._best(40 * _MOST_CANDIDATES), 2 * self._shake, min(max(affordable, 2), _MOST_CANDIDATES)
        )
        totals, tried = np.zeros(len(candidates)), 0
        for trials_left in (3, 2, 1):
            count = min(self._budget.room(1.0) // trials_left // len(candidates), 256)
            if count > 0:
                shakes = self._shake * ndtri(self._shares(count))
                scores = self._try(self._axes.within((candidates[:, None] + shakes).reshape(-1, len(self._shake))))
                totals, tried = totals + np.minimum(scores, self._ceiling).reshape(-1, count).sum(axis=1), tried + count
                kept = np.argsort(-totals, kind="stable")[: (len(candidates) + 1) // 2]
                candidates, totals = candidates[kept], totals[kept]
        return candidates[0], float(totals[0] / tried) if tried else None

    def _survey(self, explored: int, aimed: Any, expected: float | None) -> Survey:
        points, scores = self._so_far()
        played = aimed
        if self._style.shake:
            played = self._axes.within(aimed + self._shake * [self._chance.normal() for _ in aimed])
        score = float(scores[(points == aimed).all(axis=1).argmax()])
        named = self._axes.named
        return Survey(
            self._space, self._axes.ranges, points, scores, explored, named(aimed), named(played), score, expected
        )

    def _best(self, count: int) -> Any:
        """The best points that are not passed over, the best first."""
        points, scores = self._so_far()
        allowed = np.flatnonzero(scores <= self._ceiling)
        if len(allowed) > count:  # sorting them all would cost more than simulating them
            allowed = allowed[scores[allowed] >= np.partition(scores[allowed], -count)[-count]]
        return points[allowed[np.argsort(-scores[allowed], kind="stable")[:count]]]

    def _try(self, points: Any) -> Any:
        scores = self._space._scores(self._axes.ranges, points)
        self._points.append(points)
        self._scores.append(scores)
        self._budget.used += len(points)
        self._pulse()
        return scores

    def _so_far(self) -> tuple[Any, Any]:
        if len(self._points) > 1:
            self._points, self._scores = [np.concatenate(self._points)], [np.concatenate(self._scores)]
        return self._points[0], self._scores[0]

    def _shares(self, count: int) -> Any:
        return scattered(count, [self._chance.random() for _ in self._axes.names])
