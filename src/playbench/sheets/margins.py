"""What people put around a table that is no part of it: titles above, and totals below."""

import math
from itertools import pairwise, takewhile

from playbench.sheets.grid import Line, filled

_MOST_TITLES = 20
_TOTAL_LABELS = ("total", "totals", "grand total", "sum")


def below_titles(rows: list[Line], *, has_header: bool) -> list[Line]:
    """The filled rows, from the table's first.

    A title is narrower than the table below it: one cell, or two with a blank row before the table.
    A header is known by holding only words, so above one a title may be up to half as wide.
    """
    rows = [row for row in rows if filled(row)]
    top = rows[: 2 * _MOST_TITLES]
    start = above = 0
    for index, (previous, row) in enumerate(pairwise(top[: _MOST_TITLES + 1]), 1):
        above, width = max(above, len(filled(previous))), _unbroken_width(row)
        follows_gap = row[0].row > previous[0].row + 1
        if width > above and any(len(filled(later)) > above for later in top[index + 1 :]):
            is_start = (_is_words(row) and above <= width / 2) if has_header else above == 1
            if is_start or (follows_gap and above <= 2 and _is_words(filled(row)[:1])):
                start = index
        if start < index and not follows_gap and min(width, len(filled(previous))) > 1:
            break  # two wide rows together: the table has begun
    return rows[start:]


def without_totals(lines: list[Line]) -> list[Line]:
    """Drop a last line that is labelled "Total" and does add up a column. A card of that name stays."""
    if len(lines) < 2 or filled(lines[-1])[0].label.casefold().rstrip(":") not in _TOTAL_LABELS:
        return lines
    for *above, last in zip(*lines, strict=True):
        if last.number and math.isclose(last.number, sum(cell.number or 0 for cell in above)):
            return lines[:-1]
    return lines


def _unbroken_width(row: Line) -> int:
    """How many filled cells lie together, which leaves out a note off to the side."""
    return len(list(takewhile(lambda cell: not cell.is_blank, row[filled(row)[0].column :])))


def _is_words(row: Line) -> bool:
    return all(cell.number is None for cell in row)
