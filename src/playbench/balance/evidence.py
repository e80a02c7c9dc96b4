"""The tables and charts behind a finding, as plain data for a page or a terminal to lay out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from playbench.balance.inference import Estimate


@dataclass(frozen=True)
class Whisker:
    """An interval, drawn on a scale that its table shares, beside a band that marks what would be fine."""

    estimate: Estimate
    band: float = 0.0
    is_alarming: bool = False


@dataclass(frozen=True)
class Shaded:
    """A cell of a matrix."""

    text: str
    note: str
    shade: float
    """From -1 for a bad loss to 1 for a clear win."""


@dataclass(frozen=True)
class Command:
    text: str


TableCell = str | Whisker | Shaded | Command


@dataclass(frozen=True)
class Grid:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[TableCell]]
    words: int = 1
    """How many columns, from the left, hold words rather than figures."""
    remark: str = ""

    @property
    def is_matrix(self) -> bool:
        return any(isinstance(cell, Shaded) for row in self.rows for cell in row)


@dataclass(frozen=True)
class Line:
    name: str
    values: Mapping[float, float]
    spans: Mapping[float, tuple[float, float]] = field(default_factory=dict)
    style: str = "solid"
    """Or "dashed" for a line to compare with, "dots" or "bars"."""

    @classmethod
    def through(cls, name: str, estimates: Mapping[float, Estimate], style: str = "solid") -> "Line":
        known = {x: one for x, one in estimates.items() if one.games > 1}
        return cls(
            name, {x: one.value for x, one in known.items()}, {x: one.interval for x, one in known.items()}, style
        )


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    lines: Sequence[Line]
    shares: str = ""
    """Which of the axes "x" and "y" show shares."""
    mark: float | None = None
    """An x to point out."""


Evidence = Grid | Chart
