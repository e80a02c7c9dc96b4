"""What a game adds to its own balance report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Section:
    """What a function marked with `Game.report_section` returns."""

    verdict: str
    """The answer, in a sentence or two."""
    is_problem: bool = False
    table: Sequence[Mapping[str, str | float | None]] = ()
    """The evidence: a dict for each row, by heading."""
    curves: Mapping[str, Mapping[float, float]] = field(default_factory=dict)
    """Lines for a chart, by name: each has a y for every x."""
    x_label: str = ""
    y_label: str = ""
