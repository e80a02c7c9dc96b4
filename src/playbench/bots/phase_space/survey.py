"""What one search found."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, Final

import numpy as np

from playbench.core.decisions import Ranges
from playbench.core.errors import RulesError

if TYPE_CHECKING:
    from playbench.bots.phase_space.space import PhaseSpace


_SUREST: Final = 0.99
"""No number of samples proves that there is no better point."""


@dataclass(frozen=True, eq=False)
class Survey:
    space: PhaseSpace
    ranges: Ranges
    points: Any
    scores: Any
    explored: int
    """So many points, the first, came from the game's distributions."""
    aimed: dict[str, float]
    played: dict[str, float]
    """Where the hand went."""
    score: float
    """That of the point aimed at."""
    expected: float | None
    """The mean score of its neighbours, if they were tried."""

    def confidence(self) -> float:
        """Return the share of the explored points that are no better than the one played, times its reliability."""
        worth = self.score if self.expected is None else self.expected
        if self.played != self.aimed:
            worth = min(worth, self._score_played)
        rank = float((self.scores[: self.explored] <= worth).sum() / (self.explored + 1))
        return min(rank, _SUREST) * self._reliability

    def reason(self) -> str:
        return f"{self.outcome_of(self.played)} {self.grounds()}".lstrip()

    def outcome_of(self, point: dict[str, float]) -> str:
        """Return the game's sentence on what comes of a point in the simulation, if it has one."""
        return self.space.describe(**point) if self.space.describe else ""

    def grounds(self) -> str:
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
            raise RulesError(problem)._blaming(self.space.reliability)
        return float(share)

    def to_json(self) -> dict[str, Any]:
        """As plain data, from which the phase space can be plotted."""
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
