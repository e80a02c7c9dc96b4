"""The parameters that a tuning varies, and the targets that it aims for."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from playbench.balance.evidence import Evidence, figure, mean_of, percent, points, share_of
from playbench.balance.measure import Measure
from playbench.balance.questions.seats import SeatAdvantage
from playbench.balance.stats import Estimate
from playbench.balance.study import average, tallied_wins, tie_share
from playbench.core.errors import InputError, nearest
from playbench.core.record import identifier
from playbench.loader.job import Job
from playbench.playtest.result import pooled_values
from playbench.workers.tally import Tally

Vary = str | Iterable[str] | Mapping[str, str | Iterable[Any]]

MAX_VALUES = 1000

_STEPS = 20
_MAX_STEPS = 400
_VARY_SYNTAX = "--vary takes NAME=LO..HI or NAME=A,B,C, such as goal=50..150"

_FAIR_SEATS = "fair-seats"

_SHARES = ("win_share", "tie_share")
_TARGET_SYNTAX = "--target takes fair-seats, in-line or STAT=VALUE, such as rounds=20 or win_share=50%"


@dataclass(frozen=True)
class TunedParameter:
    """A parameter to vary, and the values that it may take."""

    name: str
    values: Sequence[Any]
    """The values to try first."""
    step_size: float = 0
    """If values between those may be tried too, the finest step worth taking."""

    @property
    def is_numeric(self) -> bool:
        return all(type(value) in (int, float) for value in self.values)

    def between(self, one: float, other: float) -> float:
        """Return a value about halfway; one of the two if they are neighbours."""
        return self.round_to_step((one + other) / 2)

    def can_go_beyond(self, value: Any, job: Job) -> bool:
        """Return whether `value` is an end of the range, and the game allows more."""
        if not self.step_size or value not in (self.values[0], self.values[-1]):
            return False
        try:
            job.with_changes({self.name: value + (self.step_size if value == self.values[-1] else -self.step_size)})
        except InputError:
            return False
        return True

    def round_to_step(self, value: float) -> float:
        if isinstance(self.step_size, int):
            return round(value)
        nearest: float = min(
            max(round(round(value / self.step_size) * self.step_size, 12), self.values[0]), self.values[-1]
        )
        return nearest


def parse_vary(vary: Vary, job: Job) -> list[TunedParameter]:
    if isinstance(vary, Mapping):
        wanted = list(vary.items())
    else:
        wanted = [
            (name.strip(), span)
            for name, _, span in (text.partition("=") for text in ([vary] if isinstance(vary, str) else vary))
        ]
    try:
        parameters = [_parse_parameter(name, span, job) for name, span in wanted]
    except InputError as error:
        raise InputError(str(error).replace("--set", "--vary", 1)) from None
    if not parameters:
        raise InputError(f"Name a parameter to vary: {_VARY_SYNTAX}.")
    if len({parameter.name for parameter in parameters}) < len(parameters):
        raise InputError("--vary names a parameter twice.")
    return parameters


def _parse_parameter(name: str, span: str | Iterable[Any], job: Job) -> TunedParameter:
    def convert(value: object) -> Any:
        (changed := job.with_changes({name: value})).require_arguments_in_play()
        return changed.setting(name)[1]

    proper, present = job.setting(name)
    if isinstance(span, range) and span.step == 1 and span:
        span = f"{span[0]}..{span[-1]}"
    if isinstance(span, str) and not span.strip():
        raise InputError(f"{_VARY_SYNTAX}, not {name!r}.")
    if not isinstance(span, str) or (".." not in span or "/" in span):
        given = [word.strip() for word in span.split(",")] if isinstance(span, str) else list(span)
        if len(given) < 2:
            raise InputError(f"{_VARY_SYNTAX}, not {name}={span}.")
        if len(given) > MAX_VALUES:
            raise InputError(f"--vary takes up to {MAX_VALUES:,} values, and {name} has {len(given):,}.")
        parameter = TunedParameter(proper, list({repr(value): value for value in map(convert, given)}.values()))
        return TunedParameter(proper, sorted(parameter.values)) if parameter.is_numeric else parameter
    low, high = (convert(end.strip()) for end in span.split("..", 1))
    if not TunedParameter(proper, [low, high]).is_numeric or not low < high:
        raise InputError(
            f"--vary {name}={span} must run from a number up to a larger one. Or list values, as in A,B,C."
        )
    if isinstance(low, int) and isinstance(high, int) and not isinstance(present, float):
        return TunedParameter(
            proper, sorted({low + (high - low) * step // _STEPS for step in range(_STEPS + 1)}), step_size=1
        )
    coarse = TunedParameter(
        proper, [float(low), float(high)], step_size=10.0 ** math.floor(math.log10((high - low) / _MAX_STEPS * 2))
    )
    values = {coarse.round_to_step(low + (high - low) * step / _STEPS) for step in range(1, _STEPS)}
    return TunedParameter(proper, sorted({*coarse.values, *values}), coarse.step_size)


# Targets


@dataclass(frozen=True)
class Target:
    """The `value` that the mean of a statistic should have."""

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
        """Return the lines to plot, by name. Empty if the games gave no such statistic."""
        if self.name == "tie_share":
            return {self.label: tie_share(tally)}
        if self.name == "win_share":
            wins, counts = tallied_wins(tally, self.job.players)
            seats = [lineup % self.job.players for lineup, _, _ in sorted(tally.verdicts)]
            return {self.label: Estimate.share(wins[range(len(seats)), seats], counts).allowing_for(tally.failed, 0, 1)}
        pooled = pooled_values(tally, self.name)
        if not pooled.count:
            return {}
        mean = average(pooled)
        games = min(pooled.count, tally.finished)  # the players of one game are not independent, so they count as one
        mean = replace(mean, error=mean.error * math.sqrt(pooled.count / games), games=games)
        return {self.label: mean.allowing_for(tally.failed, pooled.low, pooled.high)}

    def level(self, tally: Tally) -> float:
        """Return where the measures should be."""
        return self.value

    def miss(self, tally: Tally) -> Estimate:
        """Return how far the furthest measure is from the level. Its value is never negative."""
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
    """The target that every seat does as well."""

    measure: Measure

    @property
    def slack(self) -> float:
        return self.measure.tolerance

    def slack_in_words(self) -> str:
        return self.measure.size(self.slack)

    @property
    def is_share(self) -> bool:
        return self.measure.name == "win"

    @property
    def label(self) -> str:
        return self.measure.heading

    @property
    def aim(self) -> str:
        return "the seats to even shares of the wins" if self.is_share else "the seats to even scores"

    def measures(self, tally: Tally) -> dict[str, Estimate]:
        advantage = self._advantage(tally)
        return {f"Seat {seat}": edge + advantage.even for seat, edge in enumerate(advantage.edges)}

    def level(self, tally: Tally) -> float:
        return self._advantage(tally).even

    def in_words(self, tally: Tally) -> str:
        return self._advantage(tally).in_words()

    def evidence(self, tally: Tally) -> list[Evidence]:
        return [self._advantage(tally).text_table("The best, on fresh seeds")]

    def _advantage(self, tally: Tally) -> SeatAdvantage:
        return SeatAdvantage.of(tally, self.job.players, self.measure)


def parse_target(text: str, job: Job, tolerance: float) -> Target:
    name, equals, number = (word.strip() for word in text.partition("="))
    if not equals and identifier(name) == identifier(_FAIR_SEATS):
        if job.players == 1:
            raise InputError("--target fair-seats needs two players or more.")
        return FairSeats(_FAIR_SEATS, 0, tolerance, job, Measure(tolerance))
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


def target_problem(target: Target, tally: Tally) -> str:
    """Return why games like these cannot be tuned to the target, if they cannot."""
    if target.measures(tally):
        return ""
    if target.name in tally.order:
        return f"--target needs a number, and {target.name} is a text. Have stats() give True or False for it."
    numbers = [name for name in tally.order if pooled_values(tally, name).count]
    return f"--target: the game has no statistic {target.name!r}. {nearest(target.name, [*_SHARES, *numbers])}"
