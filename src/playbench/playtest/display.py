"""A result's summary, laid out for a terminal or as HTML."""

import io
import textwrap
from collections.abc import Callable
from html import escape

from rich import box
from rich.console import Console
from rich.measure import Measurement
from rich.table import Table as RichTable
from rich.text import Text

from playbench.playtest.result import Result
from playbench.playtest.story import Story
from playbench.playtest.summary import Bar, Table, failure_details, failure_heading, heading, remarks, tables
from playbench.playtest.wording import printable

_BAR_WIDTH = 20
_STORY_STYLES = {
    "system": ("", "bold"),
    "statistics": ("", ""),
    "rounds": ("", "bold"),
    "decisions": ("  ", "cyan"),
    "events": ("    ", ""),
    "changes": ("    ", "dim"),
}


def say(console: Console, text: str, style: str = "") -> None:
    """Print text as it is: no markup, no control characters, and no line breaks to spoil a command."""
    console.print(Text(printable(text), style=style), soft_wrap=True)


def print_result(console: Console, result: Result) -> None:
    say(console, heading(result), "bold")
    for table in tables(result):
        print_table(console, table)
    for failure in result.failures:
        console.print()
        say(console, failure_heading(failure), "bold red")
        say(console, failure_details(failure))
    for remark in remarks(result):
        say(console, f"\n{remark}", "yellow")


def print_story(console: Console, story: Story) -> None:
    seats = ", ".join(f"seat {seat}: {bot}" for seat, bot in enumerate(story.bots))
    say(console, f"{story.game}, game {story.index} of seed {story.seed} ({seats})", "bold")
    for line in story.lines:
        if line.category != "errors":
            indent, style = _STORY_STYLES.get(line.category, (f"    [{line.category}] ", "magenta"))
            say(console, textwrap.indent(line.text, indent), style)
    if story.failure:
        say(console, f"\nThe game failed ({story.failure.kind}).", "bold red")
        say(console, "\n".join(filter(None, [story.failure.traceback, story.failure.message])))


def print_table(console: Console, table: Table, wrap: bool = False) -> None:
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


def as_html(result: Result) -> str:
    blocks = [f"<p><strong>{escape(heading(result))}</strong></p>", *map(_html_table, tables(result))]
    for failure in result.failures:
        blocks.append(f'<p style="color:#c33"><strong>{escape(failure_heading(failure))}</strong></p>')
        blocks.append(f'<pre style="white-space:pre-wrap">{escape(failure_details(failure))}</pre>')
    blocks += [f"<p>{escape(remark)}</p>" for remark in remarks(result) + result.notices]
    return f"<div>{''.join(blocks)}</div>"


def _laid_out(table: Table, block: str) -> RichTable:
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


def _html_table(table: Table) -> str:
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
