"""Printing text, and `TextTable`: the table of every summary and report, for a terminal or as HTML for a notebook."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from html import escape

from rich import box
from rich.console import Console
from rich.measure import Measurement
from rich.table import Table as RichTable
from rich.text import Text

from playbench.core.text import replace_controls

_BAR_WIDTH = 20


@dataclass(frozen=True)
class BarCell:
    """A share, drawn as a bar."""

    share: float


@dataclass(frozen=True)
class MatrixCell:
    """A figure with a note. A report's page shades it."""

    text: str
    note: str
    shade: float
    """From -1 for a bad loss to 1 for a clear win."""

    def __str__(self) -> str:
        return f"{self.text} ({self.note})"


@dataclass(frozen=True)
class CommandCell:
    """A command line, which a report's page sets as code."""

    text: str

    def __str__(self) -> str:
        return self.text


class PageOnlyCell:
    """A drawing that only a report's page can show. Elsewhere its column is left out."""


TableCell = str | BarCell | MatrixCell | CommandCell | PageOnlyCell


@dataclass(frozen=True)
class TextTable:
    """A table as plain data. On a report's page, `balance/templates/evidence.html` lays it out."""

    headings: Sequence[str]
    rows: Sequence[Sequence[TableCell]]
    words: int = 1
    """How many columns, from the left, hold words rather than figures."""
    remark: str = ""
    title: str = ""

    @property
    def is_matrix(self) -> bool:
        return any(isinstance(cell, MatrixCell) for row in self.rows for cell in row)


def say(console: Console, text: str, style: str = "") -> None:
    """Print text as it is: no markup, no control characters, and no line breaks to spoil a command."""
    console.print(Text(replace_controls(text), style=style), soft_wrap=True)


def capture(print_to: Callable[[Console], None]) -> str:
    """Return what `print_to` would show in a terminal without colours."""
    page = io.StringIO()
    print_to(Console(file=page, width=100, force_jupyter=False, color_system=None))
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines())


def print_table(console: Console, table: TextTable, wrap: bool = False) -> None:
    """Print a table. Unless its cells may `wrap`, one that is too wide loses its bars, but never digits."""
    table, block = _simplify(table), "█" if console.encoding.startswith("utf") else "#"
    rich_table = _to_rich(table, block)
    width = console.width
    if not wrap and _width_of(console, rich_table) > width:
        rich_table = _to_rich(_without(BarCell, table), block)
        console.width = max(width, _width_of(console, rich_table))
    console.print()
    console.print(rich_table)
    console.width = width
    if table.remark:
        say(console, table.remark, "dim")


def html_table(table: TextTable) -> str:
    """Return a table as HTML with inline styles, for a notebook."""
    table = _simplify(table)

    def line(tag: str, row: Sequence[TableCell]) -> str:
        cells = (
            f'<{tag} style="padding:2px 10px;text-align:{"left" if column < table.words else "right"}">'
            f"{_html_bar(cell) if isinstance(cell, BarCell) else escape(str(cell))}</{tag}>"
            for column, cell in enumerate(row)
        )
        return f"<tr>{''.join(cells)}</tr>"

    head, body = line("th", table.headings), "".join(line("td", row) for row in table.rows)
    remark = f'<p style="opacity:.7;font-size:90%;margin:4px 10px">{escape(table.remark)}</p>' if table.remark else ""
    return f'<table style="margin:14px 0 0"><thead>{head}</thead><tbody>{body}</tbody></table>{remark}'


def _simplify(table: TextTable) -> TextTable:
    """Leave out what only a page can show. The title goes into an empty corner, or into a matrix's remark."""
    table = _without(PageOnlyCell, table)
    if table.is_matrix:
        return replace(table, remark=f"{table.title}. {table.remark}")
    return replace(table, headings=[table.headings[0] or table.title, *table.headings[1:]])


def _without(kind: type, table: TextTable) -> TextTable:
    left_out = _columns_with(kind, table)
    rows = [[cell for at, cell in enumerate(row) if at not in left_out] for row in table.rows]
    return replace(table, headings=[one for at, one in enumerate(table.headings) if at not in left_out], rows=rows)


def _width_of(console: Console, table: RichTable) -> int:
    return Measurement.get(console, console.options.update_width(10_000), table).maximum


def _columns_with(kind: type, table: TextTable) -> set[int]:
    return {at for row in table.rows for at, cell in enumerate(row) if isinstance(cell, kind)}


def _to_rich(table: TextTable, block: str) -> RichTable:
    rich_table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    bars = _columns_with(BarCell, table)
    for at, heading in enumerate(table.headings):
        is_left = at < table.words or at in bars
        rich_table.add_column(Text(replace_controls(heading) or " "), justify="left" if is_left else "right")
    for row in table.rows:
        rich_table.add_row(*(_rich_text(cell, block) for cell in row))
    return rich_table


def _rich_text(cell: TableCell, block: str) -> Text:
    if isinstance(cell, BarCell):
        return Text(block * round(cell.share * _BAR_WIDTH), "cyan")
    return Text(replace_controls(str(cell)))


def _html_bar(bar: BarCell) -> str:
    return f'<div style="width:160px"><div style="width:{bar.share:.1%};height:10px;background:#3b8ad9"></div></div>'
