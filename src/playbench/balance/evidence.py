"""The charts behind a finding, as plain data, and the phrases in which its figures are given."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from playbench.balance.stats import Estimate
from playbench.terminal import PageOnlyCell, TextTable

_MAX_LISTED = 5


@dataclass(frozen=True)
class Whisker(PageOnlyCell):
    """An interval, drawn on a scale that its table shares, beside a band that marks what would be fine."""

    estimate: Estimate
    band: float = 0.0
    is_alarming: bool = False


@dataclass(frozen=True)
class ChartLine:
    """One series of a chart, with the interval at each point in `spans`."""

    name: str
    values: Mapping[float, float]
    spans: Mapping[float, tuple[float, float]] = field(default_factory=dict)
    style: str = "solid"
    """"solid", "dashed" for a line to compare with, "dots" or "bars"."""

    @classmethod
    def through(cls, name: str, estimates: Mapping[float, Estimate], style: str = "solid") -> "ChartLine":
        known = {x: one for x, one in estimates.items() if one.games > 1}
        return cls(
            name, {x: one.value for x, one in known.items()}, {x: one.interval for x, one in known.items()}, style
        )


@dataclass(frozen=True)
class Chart:
    """A chart of lines, dots or bars."""

    title: str
    x_label: str
    y_label: str
    lines: Sequence[ChartLine]
    shares: str = ""
    """Which of the axes "x" and "y" show shares."""
    mark: float | None = None
    """An x to point out."""


@dataclass(frozen=True)
class ScatterPoint:
    name: str
    group: str
    x: float
    y: Estimate
    is_alarming: bool


@dataclass(frozen=True)
class Scatter:
    """A chart of named points, in a colour for each group."""

    title: str
    x_label: str
    y_label: str
    points: Sequence[ScatterPoint]
    is_in_points: bool
    """Whether y is a difference between shares."""

    @property
    def groups(self) -> list[str]:
        return sorted({point.group for point in self.points})


Evidence = TextTable | Chart | Scatter


# Phrases


def percent(share: float) -> str:
    return f"{share:.1%}"


def signed_points(share: float) -> str:
    """Format a difference between shares, in points."""
    return f"{100 * share:+z.1f}".replace("-", "\N{MINUS SIGN}")


def points(share: float) -> str:
    amount = f"{abs(100 * share):.1f}".removesuffix(".0")
    return f"{amount} point{'' if amount == '1' else 's'}"


def figure(number: float, sign: str = "") -> str:
    """Format a number to three digits or so, and never with an exponent unless it is tiny or vast."""
    if not math.isfinite(number):
        return "?"
    if number == int(number) and abs(number) < 1e12:
        text = f"{int(number):{sign if number else ''},}"
    elif 1e-4 <= abs(number) < 1e12:
        text = f"{number:{sign},.{max(0, 2 - math.floor(math.log10(abs(number))))}f}"
    else:
        text = f"{number:{sign}.3g}"
    return text.replace("-", "\N{MINUS SIGN}", text.startswith("-"))


def share_span(share: Estimate) -> str:
    return f"{percent(max(share.low, 0))} to {percent(min(share.high, 1))}"


def gap_span(gap: Estimate) -> str:
    return f"{signed_points(max(gap.low, -1))} to {signed_points(min(gap.high, 1))}"


def mean_figure(mean: Estimate, sign: str = "") -> str:
    return _as_precise_as(mean, mean.value, sign)


def mean_span(mean: Estimate, sign: str = "") -> str:
    return " to ".join(_as_precise_as(mean, end, sign) for end in mean.interval)


def mean_of(mean: Estimate) -> str:
    return f"{mean_figure(mean)} ({mean_span(mean)})" if mean.error else mean_figure(mean)


def share_of(share: Estimate) -> str:
    return f"{percent(share.value)} ({share_span(share)})"


def points_of(gap: Estimate) -> str:
    """Format the size of a difference and its interval, whichever way it goes."""
    size = -gap if gap.value < 0 else gap
    return f"{points(size.value)} ({gap_span(size).replace('+', '')})"


def list_in_words(things: Iterable[object], last: str = "and") -> str:
    words = [str(thing) for thing in things]
    if len(words) > _MAX_LISTED + 1:
        words = [*words[:_MAX_LISTED], f"{len(words) - _MAX_LISTED} others"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def quote(name: str) -> str:
    return f"\N{LEFT DOUBLE QUOTATION MARK}{name}\N{RIGHT DOUBLE QUOTATION MARK}"


def sentences(*parts: object) -> str:
    """Join the parts that are texts, and not empty."""
    return " ".join(part for part in parts if part and isinstance(part, str))


def _as_precise_as(mean: Estimate, number: float, sign: str) -> str:
    """Format a number up to the first digit of `mean` that is in doubt."""
    if not 1e-9 < mean.error < 1e9:
        return figure(number, sign)
    return f"{number:{sign}z,.{max(0, -math.floor(math.log10(mean.error)))}f}".replace("-", "\N{MINUS SIGN}")
