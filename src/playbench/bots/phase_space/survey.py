"""What one search found."""

from dataclasses import dataclass
from typing import Any

from playbench.bots.phase_space.space import PhaseSpace
from playbench.core.ranges import Ranges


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
        """The share of the explored points that are no better, allowing for one more that might be."""
        worth = self.score if self.expected is None else self.expected
        return float((self.scores[: self.explored] <= worth).sum() / (self.explored + 1))

    def reason(self) -> str:
        tried, better = f"{len(self.scores):,} tried", int((self.scores > self.score).sum())
        if self.expected is not None:
            why = f"and {self.expected:.3g} with a shaky hand, which makes it the safest bet of {tried}"
        else:
            why = f"passing over {better:,} better of {tried}" if better else f"the best of {tried}"
        outcome = f"{self.space.describe(**self.played)} " if self.space.describe else ""
        if self.played == self.aimed:
            return f"{outcome}It scores {self.score:.3g}, {why}."
        return f"{outcome}The aim scores {self.score:.3g}, {why}. This is where the hand then went."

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
