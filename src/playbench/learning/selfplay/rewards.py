"""What the end of a game is worth to a seat that is learning, and what the network's value foretells of it."""

from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

_LEAD_WEIGHTS: Final = 0.8, 0.05
"""At the start of training and at its end. The lead is the steadier guide, but the win is what counts."""
_MEMORY: Final = 0.8
_FORECAST_MEMORY: Final = 0.9
_MAX_DEVIATIONS: Final = 3.0
_WIN_AS_LENGTH: Final = 1.5
"""A lost game that lasted so many standard deviations longer than usual has lasted as well as one that was won."""
_FULL_CORRELATION: Final = 0.3
"""A lead that goes with winning less closely than this counts for less."""

_OUTCOMES: Final = ("share", "lead", "margin", "decisions")


class Rewards:
    """Rewards on a scale of about 1: the score in a game of stakes, and otherwise a mix of the win and the lead."""

    def __init__(self, plays_for_score: bool, is_contest: bool) -> None:
        self._plays_for_score = plays_for_score
        self._is_contest = is_contest
        self._lead_weight = _LEAD_WEIGHTS[0]
        self._means: Any = None
        self._covariances: Any = None

    def follow(self, episodes: NDArray[Any], progress: float) -> None:
        """Take in what is usual lately, by which `of` measures."""
        outcomes = _outcomes(episodes)
        means = outcomes.mean(axis=1)
        gaps = outcomes - means[:, None]
        covariances = (gaps[:, None] * gaps).mean(axis=2)
        memory = 0.0 if self._means is None else _MEMORY
        self._means = memory * self._means + (1 - memory) * means if memory else means
        self._covariances = memory * self._covariances + (1 - memory) * covariances if memory else covariances
        self._lead_weight = float(np.interp(progress, (0, 1), _LEAD_WEIGHTS))

    def of(self, episodes: NDArray[Any]) -> Any:
        if self._means is None:
            return episodes["share"]
        deviations = np.sqrt(self._covariances.diagonal()) + 1e-9 * (1 + np.abs(self._means))
        _, evaluation, margin, length = (_outcomes(episodes) - self._means[:, None]) / deviations[:, None]
        if self._plays_for_score:
            return margin
        wins, weight = self._means[0], self._lead_weight
        # The margin over the average rival varies less with the rivals' luck than the lead over the best does.
        uses_margin = self._is_contest and self._covariances[2, 2] > 0
        lead = np.clip(margin if uses_margin else evaluation, -_MAX_DEVIATIONS, _MAX_DEVIATIONS)
        if self._is_contest and self._covariances[0, 0] > 1e-3:
            kind = 2 if uses_margin else 1
            correlation = self._covariances[0, kind] / (deviations[0] * deviations[kind])
            weight *= float(np.clip(correlation / _FULL_CORRELATION, 0, 1))
        elif not self._is_contest:  # while nearly every game is lost, only lasting longer shows the way
            lasting = np.where(episodes["share"] > 0, _WIN_AS_LENGTH, np.clip(length, -_MAX_DEVIATIONS, _WIN_AS_LENGTH))
            lead = lead + (1 - wins) * lasting
        return (1 - weight) * 2 * (episodes["share"] - wins) + weight * lead


class Forecast:
    """A running least-squares line from the network's value to how the game then ended: its score, or its win."""

    def __init__(self, plays_for_score: bool) -> None:
        self._outcome = "score" if plays_for_score else "share"
        self._sums = np.zeros(5)

    def follow(self, steps: NDArray[Any], episodes: NDArray[Any]) -> None:
        values, results = steps["value"].astype(np.float64), np.nan_to_num(episodes[self._outcome])[steps["episode"]]
        sums = len(steps), values.sum(), results.sum(), (values * values).sum(), (values * results).sum()
        self._sums = _FORECAST_MEMORY * self._sums + sums

    def line(self) -> tuple[float, float]:
        """Return the intercept and the slope, to four digits. The slope is 0 if the value foretells nothing."""
        _, value, result, square, product = self._sums / max(self._sums[0], 1e-9)
        slope = max(0.0, round(product - value * result, 9) / (square - value * value + 1e-9))
        return float(f"{result - slope * value:.4g}"), float(f"{slope:.4g}")


def _outcomes(episodes: NDArray[Any]) -> Any:
    return np.nan_to_num(np.array([episodes[name] for name in _OUTCOMES], np.float64)).clip(-1e12, 1e12)
