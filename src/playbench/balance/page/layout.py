"""From a report to its page. The page has no script, and loads nothing."""

from __future__ import annotations

import math
from html import escape
from itertools import count
from typing import TYPE_CHECKING

import jinja2
from markupsafe import Markup

from playbench.balance.evidence import Chart, Grid, Whisker
from playbench.balance.heading import STATUS_WORDS, TITLES, headline, particulars, ranked
from playbench.balance.page.charts import INKS, as_svg
from playbench.core.serialize import label
from playbench.core.text import counted

if TYPE_CHECKING:
    from playbench.balance.findings import Report


_MARGIN = 0.04

_PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, ""),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)


class _Scale:
    """Places the whiskers of a table, in percent of their cell's width."""

    def __init__(self, grid: Grid) -> None:
        whiskers = [cell for row in grid.rows for cell in row if isinstance(cell, Whisker)]
        ends = [end for one in whiskers for end in (*one.estimate.interval, one.band, -one.band, one.estimate.is_share)]
        ends = [0.0, *filter(math.isfinite, ends)]
        self._low, self._width = min(ends), max(ends) - min(ends) or 1.0

    def at(self, value: float) -> float:
        share = _MARGIN + (1 - 2 * _MARGIN) * (value - self._low) / self._width
        return round(100 * min(max(share, 0), 1), 1)

    def across(self, low: float, high: float) -> str:
        return f"left:{self.at(low)}%;width:{self.at(high) - self.at(low):.1f}%"


def as_page(report: Report) -> str:
    charts = count()

    def svg(chart: Chart) -> Markup:
        return Markup(as_svg(chart, salt=str(next(charts))))  # Matplotlib escapes the texts

    return _PAGES.get_template("report.html").render(
        report=report,
        title=TITLES[report.command],
        findings=ranked(report),
        headline=headline(report),
        particulars=particulars(report),
        status_words=STATUS_WORDS,
        kind=lambda thing: type(thing).__name__,
        counted=counted,
        label=label,
        scale=_Scale,
        svg=svg,
        inks=INKS,
    )


def as_frame(report: Report) -> str:
    """For a notebook, whose own styles it must leave alone."""
    return f'<iframe sandbox srcdoc="{escape(as_page(report))}" style="width:100%;height:640px;border:0"></iframe>'
