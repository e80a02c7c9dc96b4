"""A report laid out for a terminal, or as an HTML page that has no script and loads nothing."""

from __future__ import annotations

import io
import math
import re
import textwrap
from html import escape
from itertools import count, pairwise
from typing import TYPE_CHECKING, Any

from rich.console import Console

from playbench.balance.evidence import Chart, ChartLine, Scatter, Whisker
from playbench.core.serialize import label
from playbench.core.text import pluralize, replace_controls
from playbench.terminal import TextTable, print_table, say

if TYPE_CHECKING:
    from playbench.balance.findings import Finding, Report, Status

_STATUS_WORDS: dict[Status, str] = {
    "problem": "Problem",
    "inconclusive": "Inconclusive",
    "fine": "Fine",
    "note": "Note",
}

TITLES = {"report": "Balance report", "tournament": "Tournament", "compare": "Comparison", "tune": "Tuning"}

_STATUS_STYLES = {"problem": "bold red", "inconclusive": "bold yellow", "fine": "bold green", "note": "bold"}
_MAX_WIDTH = 100

_COLOUR_COUNT = 8
"""The style sheet has `--ink0` to `--ink7`."""

_CSS_COLOURS = {f"#00000{number + 1}": f"var(--ink{number})" for number in range(_COLOUR_COUNT)} | {
    "#0000a0": "var(--soft)",
    "#0000a1": "var(--rule)",
    "#0000a2": "var(--problem)",
}
_SOFT, _RULE, _ALARM = "#0000a0", "#0000a1", "#0000a2"
_MAX_POINTS_MARKED = 30
_MAX_POINTS_NAMED, _MAX_NAME = 26, 20
_NAME_WIDTH, _NAME_HEIGHT = 0.2, 0.045
"""The room for a point's name, as shares of the chart."""
_CHART_STYLE: Any = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.edgecolor": _SOFT,
    "axes.labelcolor": _SOFT,
    "axes.axisbelow": True,
    "xtick.color": _SOFT,
    "ytick.color": _SOFT,
    "ytick.major.size": 0,
    "grid.color": _RULE,
}

_WHISKER_MARGIN = 0.04


def ranked_findings(report: Report) -> list[Finding]:
    """Return the findings, the problems first."""
    return sorted(report.findings, key=lambda finding: list(_STATUS_WORDS).index(finding.status))


def headline(report: Report) -> str:
    problems, unsure = (sum(one.status == status for one in report.findings) for status in ("problem", "inconclusive"))
    if not report.complete:
        return "It was stopped early, so some questions have no answer."
    found = f"{pluralize(problems, 'problem')} found" if problems else "No problems found"
    return f"{found}, and {pluralize(unsure, 'question')} left open." if unsure else f"{found}."


def subtitle(report: Report) -> str:
    names = list(dict.fromkeys(report.bots))
    bots = f" with the bot{'s' * (len(names) > 1)} {', '.join(names)}" * (report.command != "tournament")
    return f"{pluralize(report.games, 'game')}{bots}, seed {report.seed}, {report.elapsed_s:.0f} s"


# The terminal


def print_report(console: Console, report: Report) -> None:
    """Print a report's verdicts. A full report's evidence is left to its page."""
    say(console, f"{report.game}: {subtitle(report)}", "bold")
    for finding in ranked_findings(report):
        _print_finding(console, finding)
        for table in finding._evidence if report.command != "report" and finding.topic != "failures" else ():
            if isinstance(table, TextTable) and table.rows:
                print_table(console, table)
    if report.command == "report" or not report.complete:
        say(console, f"\n{headline(report)}", "bold")
    if report.command == "report" and any(" points" in finding.verdict for finding in report.findings):
        say(console, "A point of gain or loss is one win in a hundred games.")


def in_brief(finding: Finding) -> str:
    """Return a finding's status and verdict, to show while the rest are under way."""
    text = f"{_STATUS_WORDS[finding.status]}: {finding.verdict}"
    return textwrap.fill(text, _MAX_WIDTH, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)


def _print_finding(console: Console, finding: Finding) -> None:
    status = "" if finding.status == "note" else f" [{_STATUS_WORDS[finding.status].lower()}]"
    say(console, f"\n{finding.question}{status}", _STATUS_STYLES[finding.status])
    for text in filter(None, f"{finding.verdict}\n{finding.advice}".split("\n")):
        width = min(console.width, _MAX_WIDTH)
        say(console, textwrap.fill(text, width, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False))
    if finding.command:
        say(console, f"  {finding.command}", "cyan")


# Charts


def as_svg(chart: Chart | Scatter, salt: str) -> str:
    """Return a chart as SVG in the page's colours, light or dark. `salt` keeps its ids apart from other charts'."""
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    with (
        matplotlib.rc_context(matplotlib.rcParamsDefault),
        matplotlib.rc_context(_CHART_STYLE | {"svg.hashsalt": salt}),
    ):
        figure = Figure(figsize=(5.6, 3.1 if isinstance(chart, Chart) else 4.4), layout="constrained")
        axes = figure.add_subplot(xlabel=replace_controls(chart.x_label), ylabel=replace_controls(chart.y_label))
        places = _draw_chart(axes, chart) if isinstance(chart, Chart) else _draw_scatter(axes, chart)
        if all(x == int(x) for x in places):
            axes.xaxis.set_major_locator(MaxNLocator(nbins=8, integer=True, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_locator(MaxNLocator(nbins=6, steps=[1, 2, 5, 10]))
        axes.grid(axis="y")
        figure.savefig(
            drawn := io.StringIO(),
            format="svg",
            transparent=True,
            metadata=dict.fromkeys(["Date", "Creator", "Type", "Format"]),
        )
    svg = drawn.getvalue()
    svg = re.sub(r"<style.*?</style>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    return re.sub(r"<[^>]+>", lambda tag: _adapt_tag(tag[0]), svg)


def _draw_chart(axes: Any, chart: Chart) -> list[float]:
    """Draw a chart's lines, and return the x of their points."""
    for number, line in enumerate(chart.lines):
        _draw(axes, line, list(_CSS_COLOURS)[number % _COLOUR_COUNT])
    if chart.mark is not None:
        axes.axvline(chart.mark, color=_SOFT, linewidth=1, linestyle=":")
    for name in chart.shares:
        getattr(axes, f"{name}axis").set_major_formatter(lambda share, _: f"{100 * share:z.4g}%")
    return [x for line in chart.lines for x in line.values]


def _draw_scatter(axes: Any, chart: Scatter) -> list[float]:
    """Draw the points, and return their x. Of many, only the alarming ones are named."""
    scale, xs, ys = (
        100 if chart.is_in_points else 1,
        [one.x for one in chart.points],
        [one.y.value for one in chart.points],
    )
    width, height = max(xs) - min(xs) or 1, max(0, *ys) - min(0, *ys) or 1
    named: list[tuple[float, float]] = []
    axes.axhline(0, color=_SOFT, linewidth=0.8)
    for one in sorted(chart.points, key=lambda one: one.y.value):
        colour, y = list(_CSS_COLOURS)[chart.groups.index(one.group) % _COLOUR_COUNT], one.y.value
        axes.plot([one.x], [scale * y], "o", color=colour, markersize=5)
        if one.is_alarming:
            axes.plot([one.x], [scale * y], "o", color=_ALARM, markersize=11, fillstyle="none", markeredgewidth=1.5)
        if one.is_alarming or len(chart.points) <= _MAX_POINTS_NAMED:
            name = textwrap.shorten(replace_controls(one.name), _MAX_NAME, placeholder="...")
            below = [level for x, level in named if abs(x - one.x) < _NAME_WIDTH * width]
            level = max([y, *(other + _NAME_HEIGHT * height for other in below)])
            named.append((one.x, level))
            ink = _ALARM if one.is_alarming else colour
            axes.plot([one.x, one.x + width / 50], [scale * y, scale * level], color=ink, linewidth=0.5 * (level != y))
            axes.text(one.x + width / 45, scale * level, name, color=ink, size=9.5, va="center", in_layout=False)
    axes.set_xlim(min(xs) - width / 20, max(xs) + width / 5)
    axes.update_datalim([(x, scale * level) for x, level in named])
    axes.autoscale_view(scalex=False)
    return xs


def _draw(axes: Any, line: ChartLine, colour: str) -> None:
    xs, ys = list(line.values), list(line.values.values())
    if line.style == "bars":
        axes.bar(xs, ys, width=0.85 * min((b - a for a, b in pairwise(xs)), default=1), color=colour)
    elif line.style == "dots":
        axes.plot(xs, ys, "o", color=colour, markersize=4)
    elif line.style == "dashed":
        axes.plot(xs, ys, "--", color=_SOFT, linewidth=1.3)
    else:
        axes.plot(xs, ys, "-o" if len(xs) <= _MAX_POINTS_MARKED else "-", color=colour, linewidth=2, markersize=3.5)
    if line.spans:
        axes.fill_between(
            list(line.spans), *zip(*line.spans.values(), strict=True), color=colour, alpha=0.2, linewidth=0
        )


def _adapt_tag(tag: str) -> str:
    tag = re.sub(r"#0000[0a]\d", lambda colour: _CSS_COLOURS.get(colour[0], colour[0]), tag)
    tag = re.sub(r' xmlns(:\w+)?="[^"]*"| id="\w+_\d+"| id="matplotlib[^"]*"|font-family:[^;"]*;? ?', "", tag)
    return tag.replace("xlink:href", "href")


# The page


class _Scale:
    """Places the whiskers of a table, in percent of their cell's width."""

    def __init__(self, table: TextTable) -> None:
        whiskers = [cell for row in table.rows for cell in row if isinstance(cell, Whisker)]
        ends = [end for one in whiskers for end in (*one.estimate.interval, one.band, -one.band, one.estimate.is_share)]
        ends = [0.0, *filter(math.isfinite, ends)]
        self._low, self._width = min(ends), max(ends) - min(ends) or 1.0

    def at(self, value: float) -> float:
        share = _WHISKER_MARGIN + (1 - 2 * _WHISKER_MARGIN) * (value - self._low) / self._width
        return round(100 * min(max(share, 0), 1), 1)

    def across(self, low: float, high: float) -> str:
        return f"left:{self.at(low)}%;width:{self.at(high) - self.at(low):.1f}%"


def as_page(report: Report) -> str:
    import jinja2
    from markupsafe import Markup

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("playbench.balance"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    charts = count()

    def svg(chart: Chart | Scatter) -> Markup:
        return Markup(as_svg(chart, salt=str(next(charts))))  # Matplotlib escapes the texts

    return templates.get_template("report.html").render(
        report=report,
        title=TITLES[report.command],
        findings=ranked_findings(report),
        headline=headline(report),
        subtitle=subtitle(report),
        status_words=_STATUS_WORDS,
        kind=lambda thing: type(thing).__name__,
        counted=pluralize,
        label=label,
        scale=_Scale,
        svg=svg,
        inks=_COLOUR_COUNT,
    )


def as_frame(report: Report) -> str:
    """Return the page in an iframe, so that it leaves a notebook's own styles alone."""
    return f'<iframe sandbox srcdoc="{escape(as_page(report))}" style="width:100%;height:640px;border:0"></iframe>'
