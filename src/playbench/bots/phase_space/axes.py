"""The geometry of a phase space. Points are the rows of an array, with a column for each range."""

from __future__ import annotations

from functools import cache
from numbers import Real
from typing import TYPE_CHECKING, Any, Final

import numpy as np

from playbench.core.decisions import Ranges
from playbench.core.errors import RulesError, nearest

if TYPE_CHECKING:
    from playbench.bots.phase_space.space import PhaseSpace


_USUAL_TREMOR: Final = 0.01
_MARGIN: Final = 1e-9  # a quantile function may be infinite at 0 and 1


class Axes:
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
            [space.tremor.get(name, _USUAL_TREMOR * (high - low)) for name, (low, high) in ranges.items()]
        )

    def named(self, point: Any) -> dict[str, float]:
        return dict(zip(self.names, point.tolist(), strict=True))

    def drawn(self, shares: Any) -> Any:
        """The points at these quantiles of the game's distributions."""
        points = self._low + shares * self._width
        for name, distribution in self._distributions.items():
            axis = self.names.index(name)
            points[:, axis] = distribution(shares[:, axis]) if callable(distribution) else np.nan
            if not np.isfinite(points[:, axis]).all():
                raise RulesError(
                    f"The distribution of {name!r} must be a function that gives a finite number for each share "
                    "between 0 and 1, as PhaseSpace.normal(0, 1) does."
                )
        return self.within(points)

    def within(self, points: Any) -> Any:
        """Brought into range: round the circle where it wraps, and otherwise to the nearer end."""
        points = points.copy()
        for axis in np.flatnonzero(self._wraps):
            points[..., axis] -= self._width[axis] * np.floor((points[..., axis] - self._low[axis]) / self._width[axis])
        return np.minimum(np.maximum(points, self._low), self._high)

    def offsets(self, points: Any, origin: Any) -> Any:
        """From `origin`, the short way round."""
        offsets = points - origin
        return offsets - self._width * np.rint(offsets / np.where(self._wraps, self._width, np.inf))

    def spread(self, points: Any) -> Any:
        """Roughly how wide the cloud of points is, along each axis."""
        return 2 * np.abs(self.offsets(points, points[0])).mean(axis=0)

    def apart(self, points: Any, gap: Any, most: int) -> Any:
        """The first points that are each further than `gap`, along some axis, from all those before."""
        kept: list[Any] = []
        while len(points) and len(kept) < most:
            kept.append(points[0])
            points = points[(np.abs(self.offsets(points, points[0])) > gap).any(axis=1)]
        return np.array(kept)


def scattered(count: int, start: list[float]) -> Any:
    """Points in the unit cube that cover it more evenly than random ones, each of them uniform if `start` is.

    They step round it by powers of the golden ratio's counterpart in so many dimensions.
    """
    steps = start + np.arange(count)[:, None] * _strides(len(start))
    return _MARGIN + (1 - 2 * _MARGIN) * (steps - np.floor(steps))


@cache
def _strides(dimensions: int) -> Any:
    ratio = 2.0
    for _ in range(60):
        ratio = (1 + ratio) ** (1 / (dimensions + 1))
    return np.array([ratio**-power for power in range(1, dimensions + 1)])
