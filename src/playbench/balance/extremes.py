"""Finding the longest, shortest and most lopsided games of a run, without keeping its rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from playbench.workers.batch import Batch


class Extreme(NamedTuple):
    """A value, and the first game that gave it."""

    value: float
    game: int


class Span:
    """The lowest and the highest value so far. They do not depend on the order in which games arrive."""

    def __init__(self) -> None:
        self.lowest, self.highest = Extreme(np.inf, 0), Extreme(-np.inf, 0)

    @property
    def varies(self) -> bool:
        return self.lowest.value < self.highest.value

    def add(self, values: ArrayLike, games: list[int]) -> None:
        low, high = (Extreme(float(np.asarray(values)[at]), games[at]) for at in (np.argmin(values), np.argmax(values)))
        self.lowest = min(self.lowest, low)
        self.highest = max(self.highest, high, key=lambda one: (one.value, -one.game))


class ExtremeGames:
    """The spans of the games' decisions, and of the gaps between their best and worst scores."""

    def __init__(self) -> None:
        self.decisions, self.score_gaps = Span(), Span()

    def add(self, batch: Batch) -> None:
        if batch.rows and batch.rows.indexes:
            self.decisions.add(batch.rows.columns["decisions", None], batch.rows.indexes)
            self.score_gaps.add(np.ptp(np.array(batch.rows.scores, dtype=float), axis=0), batch.rows.indexes)
