"""What a tuning aims for, and how far a tally is from that."""

import math
from dataclasses import dataclass, replace

from playbench.balance.evidence import Evidence
from playbench.balance.inference import Estimate
from playbench.balance.phrases import figure, mean_of, percent, points, share_of
from playbench.balance.sample import average, tallied_wins, tie_share
from playbench.balance.seating import Seating
from playbench.core.errors import InputError, nearest
from playbench.core.record import identifier
from playbench.loader.job import Job
from playbench.playtest.result import pool
from playbench.workers.tally import Tally

FAIR_SEATS = "fair-seats"

_SHARES = ("win_share", "tie_share")
_TARGET_SYNTAX = "--target takes fair-seats or STAT=VALUE, such as rounds=20 or win_share=50%"


@dataclass(frozen=True)
class Target:
    """That the mean of a statistic be `value`."""

    name: str
    value: float
    tolerance: float
    job: Job

    @property
    def is_share(self) -> bool:
        return self.name in _SHARES

    @property
    def slack(self) -> float:
        """How far off is near enough."""
        return self.tolerance if self.is_share else self.tolerance * abs(self.value)

    @property
    def label(self) -> str:
        return self.name if self.is_share else f"Mean of {self.name}"

    @property
    def aim(self) -> str:
        return f"{self.name} to {percent(self.value) if self.is_share else figure(self.value)}"

    def measures(self, tally: Tally) -> dict[str, Estimate]:
        """The lines to plot, by name. Empty if the games gave no such statistic."""
        if self.name == "tie_share":
            return {self.label: tie_share(tally)}
        if self.name == "win_share":
            wins, counts = tallied_wins(tally, self.job.players)
            seats = [lineup % self.job.players for lineup, _, _ in sorted(tally.verdicts)]
            return {self.label: Estimate.share(wins[range(len(seats)), seats], counts)}
        pooled = pool(tally, self.name)
        if not pooled.count:
            return {}
        mean = average(pooled)
        games = min(pooled.count, tally.finished)  # the players of one game are not independent, so they count as one
        return {self.label: replace(mean, error=mean.error * math.sqrt(pooled.count / games), games=games)}

    def level(self, tally: Tally) -> float:
        """Where the measures should be."""
        return self.value

    def miss(self, tally: Tally) -> Estimate:
        """How far the furthest measure is from the level. Its value is never negative."""
        misses = [measure + -self.level(tally) for measure in self.measures(tally).values()]
        worst = max(misses, key=lambda miss: abs(miss.value), default=Estimate(math.inf, 0, 0))
        return -worst if worst.value < 0 else worst

    def in_words(self, tally: Tally) -> str:
        [mean] = self.measures(tally).values()
        return f"{self.name} is {share_of(mean)}" if self.is_share else f"{self.name} averages {mean_of(mean)}"

    def slack_in_words(self) -> str:
        return points(self.slack) if self.is_share else f"{self.tolerance:.0%}" if self.value else "sampling error"

    def evidence(self, tally: Tally) -> list[Evidence]:
        return []


@dataclass(frozen=True)
class FairSeats(Target):
    @property
    def is_share(self) -> bool:
        return True

    @property
    def label(self) -> str:
        return "Wins"

    @property
    def aim(self) -> str:
        return "the seats to even shares of the wins"

    def measures(self, tally: Tally) -> dict[str, Estimate]:
        seating = self._seating(tally)
        return {f"Seat {seat}": edge + seating.even for seat, edge in enumerate(seating.edges)}

    def level(self, tally: Tally) -> float:
        return self._seating(tally).even

    def in_words(self, tally: Tally) -> str:
        return self._seating(tally).in_words()

    def evidence(self, tally: Tally) -> list[Evidence]:
        return [self._seating(tally).grid("The best, on fresh seeds")]

    def _seating(self, tally: Tally) -> Seating:
        return Seating.of(tally, self.job.players, self.tolerance)


def read_target(text: str, job: Job, tolerance: float) -> Target:
    name, equals, number = (word.strip() for word in text.partition("="))
    if not equals and identifier(name) == identifier(FAIR_SEATS):
        if job.players == 1:
            raise InputError("--target fair-seats needs two players or more.")
        return FairSeats(FAIR_SEATS, 0, tolerance, job)
    try:
        value = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    except ValueError:
        value = math.nan
    if not name or not math.isfinite(value):
        raise InputError(f"{_TARGET_SYNTAX}, not {text!r}.")
    name = identifier(name) if identifier(name) in _SHARES else name
    if name in _SHARES and not 0 <= value <= 1:
        raise InputError(f"--target {name} is a share, such as 0.5 or 50%, not {number}.")
    return Target(name, value, tolerance, job)


def complaint_about(target: Target, tally: Tally) -> str:
    """Why games like these cannot be tuned to the target, if they cannot."""
    if target.measures(tally):
        return ""
    if target.name in tally.order:
        return f"--target needs a number, and {target.name} is a text. Have stats() give True or False for it."
    numbers = [name for name in tally.order if pool(tally, name).count]
    return f"--target: the game has no statistic {target.name!r}. {nearest(target.name, [*_SHARES, *numbers])}"
