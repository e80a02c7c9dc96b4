"""A chart as SVG to put inside a page. Its colours are the page's, so it follows light and dark."""

import io
import re
from itertools import pairwise
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from playbench.balance.evidence import Chart, Line
from playbench.core.text import printable

INKS = 8
"""The style sheet has `--ink0` to `--ink7`."""

_STAND_INS = {f"#00000{number + 1}": f"var(--ink{number})" for number in range(INKS)} | {
    "#0000a0": "var(--soft)",
    "#0000a1": "var(--rule)",
}
_SOFT, _RULE = "#0000a0", "#0000a1"
_MOST_MARKED = 30
_STYLE: Any = {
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


def as_svg(chart: Chart, salt: str) -> str:
    """The `salt` keeps its ids apart from those of the page's other charts."""
    with matplotlib.rc_context(matplotlib.rcParamsDefault), matplotlib.rc_context(_STYLE | {"svg.hashsalt": salt}):
        figure = Figure(figsize=(5.6, 3.1), layout="constrained")
        axes = figure.add_subplot(xlabel=printable(chart.x_label), ylabel=printable(chart.y_label))
        for number, line in enumerate(chart.lines):
            _draw(axes, line, list(_STAND_INS)[number % INKS])
        if chart.mark is not None:
            axes.axvline(chart.mark, color=_SOFT, linewidth=1, linestyle=":")
        if all(x == int(x) for line in chart.lines for x in line.values):
            axes.xaxis.set_major_locator(MaxNLocator(nbins=8, integer=True, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_locator(MaxNLocator(nbins=6, steps=[1, 2, 5, 10]))
        for name in chart.shares:
            getattr(axes, f"{name}axis").set_major_formatter(lambda share, _: f"{100 * share:z.4g}%")
        axes.grid(axis="y")
        figure.savefig(
            drawn := io.StringIO(),
            format="svg",
            transparent=True,
            metadata=dict.fromkeys(["Date", "Creator", "Type", "Format"]),
        )
    svg = drawn.getvalue()
    svg = re.sub(r"<style.*?</style>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    return re.sub(r"<[^>]+>", lambda tag: _adapted(tag[0]), svg)


def _draw(axes: Any, line: Line, ink: str) -> None:
    xs, ys = list(line.values), list(line.values.values())
    if line.style == "bars":
        axes.bar(xs, ys, width=0.85 * min((b - a for a, b in pairwise(xs)), default=1), color=ink)
    elif line.style == "dots":
        axes.plot(xs, ys, "o", color=ink, markersize=4)
    elif line.style == "dashed":
        axes.plot(xs, ys, "--", color=_SOFT, linewidth=1.3)
    else:
        axes.plot(xs, ys, "-o" if len(xs) <= _MOST_MARKED else "-", color=ink, linewidth=2, markersize=3.5)
    if line.spans:
        axes.fill_between(list(line.spans), *zip(*line.spans.values(), strict=True), color=ink, alpha=0.2, linewidth=0)


def _adapted(tag: str) -> str:
    tag = re.sub(r"#0000[0a]\d", lambda colour: _STAND_INS.get(colour[0], colour[0]), tag)
    tag = re.sub(r' xmlns(:\w+)?="[^"]*"| id="\w+_\d+"| id="matplotlib[^"]*"|font-family:[^;"]*;? ?', "", tag)
    return tag.replace("xlink:href", "href")
