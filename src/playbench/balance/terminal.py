"""A report, laid out for a terminal."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

from rich.console import Console

from playbench.balance.evidence import Command, Grid, Shaded, TableCell, Whisker
from playbench.balance.heading import STATUS_WORDS, headline, particulars, ranked
from playbench.terminal import Bar, Table, print_table, say

if TYPE_CHECKING:
    from playbench.balance.findings import Finding, Report


_STYLES = {"problem": "bold red", "inconclusive": "bold yellow", "fine": "bold green", "note": "bold"}
_WIDEST = 100


def print_report(console: Console, report: Report) -> None:
    """A full report's evidence is left to its page."""
    say(console, f"{report.game}: {particulars(report)}", "bold")
    for finding in ranked(report):
        _print_finding(console, finding)
        for grid in finding._evidence if report.command != "report" and finding.topic != "failures" else ():
            if isinstance(grid, Grid) and grid.rows:
                print_table(console, _as_table(grid))
    if report.command == "report" or not report.complete:
        say(console, f"\n{headline(report)}", "bold")


def _print_finding(console: Console, finding: Finding) -> None:
    status = "" if finding.status == "note" else f" [{STATUS_WORDS[finding.status].lower()}]"
    say(console, f"\n{finding.question}{status}", _STYLES[finding.status])
    for text in filter(None, [finding.verdict, finding.advice]):
        width = min(console.width, _WIDEST)
        say(console, textwrap.fill(text, width, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False))
    if finding.command:
        say(console, f"  {finding.command}", "cyan")


def _as_table(grid: Grid) -> Table:
    columns = [at for at, cell in enumerate(grid.rows[0]) if not isinstance(cell, Whisker)]
    rows: list[list[str | Bar]] = [[_text(row[at]) for at in columns] for row in grid.rows]
    corner, *headings = (grid.headings[at] or " " for at in columns)
    if grid.is_matrix:
        return Table([corner, *headings], rows, grid.words, f"{grid.title}. {grid.remark}")
    return Table([corner.strip() or grid.title, *headings], rows, grid.words, grid.remark)


def _text(cell: TableCell) -> str:
    if isinstance(cell, Shaded):
        return f"{cell.text} ({cell.note})"
    return cell.text if isinstance(cell, Command) else str(cell)
