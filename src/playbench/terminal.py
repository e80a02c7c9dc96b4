"""Printing text and tables: for a terminal, or as HTML for a notebook."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from html import escape

from rich import box
from rich.console import Console
from rich.measure import Measurement
from rich.table import Table as RichTable
from rich.text import Text

from playbench.core.text import printable


@dataclass(frozen=True)
class Bar:
    share: float


@dataclass(frozen=True)
class TextTable:
    headings: list[str]
    rows: list[list[str | Bar]]
    words: int = 1
    """How many columns, from the left, hold words rather than figures."""
    remark: str = ""


_BAR_WIDTH = 20


def say(console: Console, text: str, style: str = "") -> None:
    """Print text as it is: no markup, no control characters, and no line breaks to spoil a command."""
    console.print(Text(printable(text), style=style), soft_wrap=True)


def print_table(console: Console, table: TextTable, wrap: bool = False) -> None:
    """Unless its cells may `wrap`, a table runs over the edge rather than lose digits."""
    laid_out = _laid_out(table, "█" if console.encoding.startswith("utf") else "#")
    usual = console.width
    if not wrap:
        console.width = max(usual, Measurement.get(console, console.options.update_width(10_000), laid_out).maximum)
    console.print()
    console.print(laid_out)
    console.width = usual
    if table.remark:
        say(console, table.remark, "dim")


def printout(work: Callable[[Console], None]) -> str:
    """What `work` would show in a terminal without colours."""
    page = io.StringIO()
    work(Console(file=page, width=100, force_jupyter=False, color_system=None))
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines())


def _laid_out(table: TextTable, block: str) -> RichTable:
    laid_out = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for column, title in enumerate(table.headings):
        laid_out.add_column(Text(printable(title)), justify="left" if column < table.words or not title else "right")
    for row in table.rows:
        cells = [
            Text(block * round(cell.share * _BAR_WIDTH), "cyan") if isinstance(cell, Bar) else Text(printable(cell))
            for cell in row
        ]
        laid_out.add_row(*cells)
    return laid_out


def html_table(table: TextTable) -> str:
    def line(tag: str, row: list[str | Bar]) -> str:
        cells = (
            f'<{tag} style="padding:2px 10px;text-align:{"left" if column < table.words else "right"}">'
            f"{_html_bar(cell) if isinstance(cell, Bar) else escape(cell)}</{tag}>"
            for column, cell in enumerate(row)
        )
        return f"<tr>{''.join(cells)}</tr>"

    head, body = line("th", list(table.headings)), "".join(line("td", row) for row in table.rows)
    remark = f'<p style="opacity:.7;font-size:90%;margin:4px 10px">{escape(table.remark)}</p>' if table.remark else ""
    return f'<table style="margin:14px 0 0"><thead>{head}</thead><tbody>{body}</tbody></table>{remark}'


def _html_bar(bar: Bar) -> str:
    return f'<div style="width:160px"><div style="width:{bar.share:.1%};height:10px;background:#3b8ad9"></div></div>'
