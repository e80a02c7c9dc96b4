"""What a study judges players by, which is the win or in a game of stakes the score, and how it words the figures."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from playbench.balance import evidence
from playbench.balance.stats import Estimate, Numbers
from playbench.balance.study import Sample, average, seat_edges, tallied_wins
from playbench.workers.tally import Distribution, Tally


@dataclass(frozen=True)
class Measure:
    """Judges by the share of the wins."""

    tolerance: float
    """A difference that is too small to mind."""

    name: ClassVar[str] = "win"
    verb: ClassVar[str] = "wins"
    heading: ClassVar[str] = "Wins"
    unit: ClassVar[str] = "points"
    even_words: ClassVar[str] = "an even share"

    @property
    def step(self) -> float:
        """A large difference between the results of two games."""
        return 1.0

    def of(self, sample: Sample) -> Numbers:
        """Return the results by game and seat. Higher is better."""
        return sample.wins

    def own(self, sample: Sample, entrant: int = 0) -> Numbers:
        """Return one entrant's result in each game."""
        results: Numbers = self.of(sample)[sample.seats_of(entrant)]
        return results

    def mean(self, results: Any) -> Estimate:
        return Estimate.share(results)

    def gap(self, differences: Any) -> Estimate:
        return Estimate.of(differences, step=self.step)

    def mean_of_all(self, results: Numbers) -> Estimate:
        """Return a `mean` that holds whichever way the games that are NaN would have gone."""
        return Estimate.share_of_all(results)

    def gap_of_all(self, differences: Numbers, widest: float = 1.0) -> Estimate:
        """Return a `gap` that holds whichever way the games that are NaN would have gone, up to so many steps."""
        known = np.abs(differences[~np.isnan(differences)])
        reach = max(widest * self.step, known.max(initial=0))
        return self.gap(differences).allowing_for(len(differences) - len(known), -reach, reach)

    def seats(self, tally: Tally, players: int) -> tuple[list[Estimate], float]:
        """Return how much better each seat did than the average seat, and how that did."""
        wins, counts = tallied_wins(tally, players)
        return seat_edges(wins, counts, tally.failed), Estimate.of(wins.mean(axis=1), counts).value

    def level(self, result: float) -> str:
        return evidence.percent(result)

    def level_span(self, mean: Estimate) -> str:
        return evidence.share_span(mean)

    def level_of(self, mean: Estimate) -> str:
        return f"{self.level(mean.value)} ({self.level_span(mean)})"

    def signed(self, difference: float) -> str:
        return evidence.signed_points(difference)

    def signed_span(self, gap: Estimate) -> str:
        return evidence.gap_span(gap)

    def size(self, difference: float) -> str:
        return evidence.points(difference)

    def size_of(self, gap: Estimate) -> str:
        """Format the size of a difference and its interval, whichever way it goes."""
        return evidence.points_of(gap)

    def amount_of(self, gap: Estimate) -> str:
        """Format a difference that may be negative, and its interval."""
        return "\N{MINUS SIGN}" * (gap.value < 0) + f"{self.size(gap.value)} ({self.signed_span(gap).replace('+', '')})"


@dataclass(frozen=True)
class ScoreMeasure(Measure):
    """Judges by the mean score. Its tolerance is as many standard deviations as that of the wins between two."""

    deviation: float = 1.0
    lowest_wins: bool = False

    name: ClassVar[str] = "score"
    verb: ClassVar[str] = "scores"
    heading: ClassVar[str] = "Mean score"
    unit: ClassVar[str] = "score"
    even_words: ClassVar[str] = "an even score"

    @classmethod
    def like(cls, sample: Sample, tolerance: float) -> "ScoreMeasure":
        """Return the measure for games like these, given the tolerance as a share of the wins."""
        deviation = float(f"{np.nanstd(sample.scores):.2g}") or 1.0
        return cls(2 * deviation * tolerance, deviation, sample.job.source.game_class.lowest_wins)

    @property
    def step(self) -> float:
        return 2 * self.deviation

    def of(self, sample: Sample) -> Numbers:
        return sample.signed_scores

    def mean(self, results: Any) -> Estimate:
        return Estimate.of(results)

    def mean_of_all(self, results: Numbers) -> Estimate:
        known = results[~np.isnan(results)]
        return self.mean(results).allowing_for(len(results) - len(known), known.min(initial=0), known.max(initial=0))

    def seats(self, tally: Tally, players: int) -> tuple[list[Estimate], float]:
        by_seat = [Distribution() for _ in range(players)]
        for (_, seat), scores in sorted(tally.scores.items()):
            by_seat[seat].merge(scores)
        means = [average(one).allowing_for(tally.failed, one.low, one.high) for one in by_seat]
        means = [-mean if self.lowest_wins else mean for mean in means]
        even = float(np.mean([mean.value for mean in means]))
        return [mean + -even for mean in means], even

    def level(self, result: float) -> str:
        return self.signed(-result if self.lowest_wins else result).removeprefix("+")

    def level_span(self, mean: Estimate) -> str:
        return " to ".join(map(self.level, sorted(mean.interval, reverse=self.lowest_wins)))

    def signed(self, difference: float) -> str:
        decimals = max(0, 2 - int(np.floor(np.log10(self.deviation))))
        return f"{difference:+z,.{decimals}f}".replace("-", "\N{MINUS SIGN}")

    def signed_span(self, gap: Estimate) -> str:
        return " to ".join(map(self.signed, gap.interval))

    def size(self, difference: float) -> str:
        return f"{self.signed(abs(difference))[1:]} a game"

    def size_of(self, gap: Estimate) -> str:
        return self.amount_of(-gap if gap.value < 0 else gap)


def measure_for(sample: Sample, tolerance: float, has_rivals: bool) -> Measure:
    """Return the measure for a game, given some of its games."""
    has_stakes = has_rivals and sample.finished > 1 and sample.job.factory().plays_for_score
    return ScoreMeasure.like(sample, tolerance) if has_stakes else Measure(tolerance)
