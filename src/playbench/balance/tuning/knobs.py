"""A parameter to vary, and the values that it may take."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from playbench.core.errors import InputError
from playbench.core.record import identifier
from playbench.loader.job import Job

Vary = str | Iterable[str] | Mapping[str, str | Iterable[Any]]

MOST_VALUES = 1000

_STEPS = 20
_FINEST_STEPS = 400
_VARY_SYNTAX = "--vary takes NAME=LO..HI or NAME=A,B,C, such as goal=50..150"


@dataclass(frozen=True)
class Knob:
    name: str
    values: Sequence[Any]
    """Those to try first."""
    grain: float = 0
    """If values between those may be tried too, the finest step worth taking."""

    @property
    def is_numeric(self) -> bool:
        return all(type(value) in (int, float) for value in self.values)

    def between(self, one: float, other: float) -> float:
        """A value about halfway; one of the two if they are neighbours."""
        return self.rounded((one + other) / 2)

    def can_go_beyond(self, value: Any, job: Job) -> bool:
        """Whether `value` is an end of the range, and the game allows more."""
        if not self.grain or value not in (self.values[0], self.values[-1]):
            return False
        try:
            job.with_changes({self.name: value + (self.grain if value == self.values[-1] else -self.grain)})
        except InputError:
            return False
        return True

    def rounded(self, value: float) -> float:
        if isinstance(self.grain, int):
            return round(value)
        nearest: float = min(max(round(round(value / self.grain) * self.grain, 12), self.values[0]), self.values[-1])
        return nearest


def read_knobs(vary: Vary, job: Job) -> list[Knob]:
    if isinstance(vary, Mapping):
        wanted = list(vary.items())
    else:
        wanted = [
            (name.strip(), span)
            for name, _, span in (text.partition("=") for text in ([vary] if isinstance(vary, str) else vary))
        ]
    knobs = [_knob(name, span, job) for name, span in wanted]
    if not knobs:
        raise InputError(f"Name a parameter to vary: {_VARY_SYNTAX}.")
    if len({knob.name for knob in knobs}) < len(knobs):
        raise InputError("--vary names a parameter twice.")
    return knobs


def _knob(name: str, span: str | Iterable[Any], job: Job) -> Knob:
    def fitted(value: object) -> Any:
        try:
            return job.with_changes({name: value}).parameters[proper]
        except InputError as error:
            raise InputError(str(error).replace("--set", "--vary", 1)) from None

    proper = next((known for known in job.parameters if identifier(known) == identifier(name)), name)
    if isinstance(span, range) and span.step == 1 and span:
        span = f"{span[0]}..{span[-1]}"
    if isinstance(span, str) and not span.strip():
        raise InputError(f"{_VARY_SYNTAX}, not {name!r}.")
    if not isinstance(span, str) or (".." not in span or "/" in span):
        given = [word.strip() for word in span.split(",")] if isinstance(span, str) else list(span)
        if len(given) < 2:
            raise InputError(f"{_VARY_SYNTAX}, not {name}={span}.")
        if len(given) > MOST_VALUES:
            raise InputError(f"--vary takes up to {MOST_VALUES:,} values, and {name} has {len(given):,}.")
        knob = Knob(proper, list({repr(value): value for value in map(fitted, given)}.values()))
        return Knob(proper, sorted(knob.values)) if knob.is_numeric else knob
    low, high = (fitted(end.strip()) for end in span.split("..", 1))
    if not Knob(proper, [low, high]).is_numeric or not low < high:
        raise InputError(
            f"--vary {name}={span} must run from a number up to a larger one. Or list values, as in A,B,C."
        )
    if isinstance(low, int) and isinstance(high, int) and not isinstance(job.parameters[proper], float):
        return Knob(proper, sorted({low + (high - low) * step // _STEPS for step in range(_STEPS + 1)}), grain=1)
    coarse = Knob(
        proper, [float(low), float(high)], grain=10.0 ** math.floor(math.log10((high - low) / _FINEST_STEPS * 2))
    )
    values = {coarse.rounded(low + (high - low) * step / _STEPS) for step in range(1, _STEPS)}
    return Knob(proper, sorted({*coarse.values, *values}), coarse.grain)
