"""The effect of each restriction by itself, from games in which every player is under several.

It is a logistic regression of wins, or a linear one of scores. Differences of means would not do: where other
restrictions have already decided a game, one more changes nothing, so each would seem to matter less than it does.
"""

import math
from typing import Any, Final

import numpy as np
from scipy.special import expit, logit

from playbench.balance.stats import Estimate, Numbers

_PRIOR: Final = 4.0
"""The standard deviation of a weak prior on each effect. It keeps that of a restriction which always loses finite."""
_STEPS: Final = 8
_EXTREME: Final = 0.02


class Regression:
    """A fit of the players' results to their own restrictions and to those of the others at the table."""

    def __init__(self, causes: Any, results: Numbers, usual: float, is_share: bool) -> None:
        """Fit `results`, by game and seat, to `causes`, by game, seat and column.

        Effects are then given for a table at which nobody else is restricted, and whose mean result is `usual`.
        """
        is_finished = ~np.isnan(results).any(axis=1)
        causes, results = causes[is_finished], results[is_finished]
        games, seats = results.shape
        links = _links(results)
        rows = np.concatenate([links @ causes, np.broadcast_to(np.eye(seats), (games, seats, seats))], axis=2)
        rows, results = rows.reshape(games * seats, -1), results.ravel()
        repeats = float(np.square(links).sum() / seats)  # a game's rows say the same thing so many times over
        self._is_share = is_share
        self._origin = float(logit(np.clip(usual, _EXTREME, 1 - _EXTREME))) if is_share else 0.0
        variance = 1.0 if is_share or not games else float(results.var()) or 1.0
        prior = np.eye(rows.shape[1]) / (_PRIOR**2 * variance)
        self._effects = np.zeros(rows.shape[1])
        for _ in range(_STEPS if is_share else 1):  # Newton's method
            fitted = expit(rows @ self._effects) if is_share else rows @ self._effects
            weights = fitted * (1 - fitted) if is_share else np.ones(len(rows))
            precision = (rows.T * weights) @ rows / (repeats * variance) + prior
            slope = rows.T @ (results - fitted) / (repeats * variance) - prior @ self._effects
            self._effects += np.linalg.solve(precision, slope)
        self._covariance = np.linalg.inv(precision)

    def difference(self, one: int | None, other: int | None, players: int) -> Estimate:
        """Return the result under one column's restriction, less that under another's. None stands for free play."""
        if players < 2:
            return Estimate(0.0, math.inf, players)
        value, slopes = 0.0, np.zeros(len(self._effects))
        for column, sign in ((one, 1), (other, -1)):
            value += sign * self._result(0.0 if column is None else self._effects[column])
            if column is not None:
                effect, error = self._effects[column], math.sqrt(self._covariance[column, column])
                slopes[column] += (
                    sign * (self._result(effect + 2 * error) - self._result(effect - 2 * error)) / (4 * error)
                )
        return Estimate(round(value, 9), round(math.sqrt(slopes @ self._covariance @ slopes), 9), players)

    def _result(self, effect: float) -> float:
        return float(expit(self._origin + effect) if self._is_share else effect)


def _links(results: Numbers) -> Numbers:
    """Return how each seat's result goes with each other's: -1 between two rivals, and 1 between partners."""
    centred = results - results.sum(axis=0) / max(len(results), 1)
    spreads = np.sqrt(np.square(centred).sum(axis=0)) + 1e-12
    links: Numbers = centred.T @ centred / np.outer(spreads, spreads)
    np.fill_diagonal(links, 1)
    return links
