"""A result's summary, laid out for a terminal or as HTML."""

from html import escape

from rich.console import Console

from playbench.loader.failures import failure_details, failure_heading
from playbench.playtest.result import Result
from playbench.playtest.summary import heading, remarks, tables
from playbench.terminal import html_table, print_table, say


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


def as_html(result: Result) -> str:
    blocks = [f"<p><strong>{escape(heading(result))}</strong></p>", *map(html_table, tables(result))]
    for failure in result.failures:
        blocks.append(f'<p style="color:#c33"><strong>{escape(failure_heading(failure))}</strong></p>')
        blocks.append(f'<pre style="white-space:pre-wrap">{escape(failure_details(failure))}</pre>')
    blocks += [f"<p>{escape(remark)}</p>" for remark in remarks(result) + result.notices]
    return f"<div>{''.join(blocks)}</div>"
