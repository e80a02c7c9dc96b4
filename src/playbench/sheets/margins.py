"""What people put around a table that is no part of it: titles above it, and headings and notes between its rows."""

import re
from itertools import pairwise, takewhile

from playbench.core.errors import InputError
from playbench.sheets.grid import Cell, Line, filled, transposed

_MOST_TITLES = 20
_TO_DO = re.compile(r"(?:to[ -]?do|fixme)\s*:|(?-i:TODO|FIXME)$", re.IGNORECASE)
_NOTE = re.compile(r"(?:#+ |//|[-=\N{EM DASH}]{2}|\*{3}|notes?:|(?-i:TODO) ).*|.*:", re.IGNORECASE | re.DOTALL)
_UNIT = re.compile(r"\(.*\)|\[.*\]")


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


def without_notes(lines: list[Line], count_at: int | None) -> list[Line]:
    """Drop lines that are marked as headings or notes, like "# Spells", and refuse those that only seem to be.

    `lines` hold only the table's own columns, of which the one at `count_at` gives the number of copies.
    """
    full = [line for line in lines if len(filled(line)) > 1]
    kept = [line for line in lines if not (full and _is_marked_note(line))]
    for first in (filled(line)[0] for line in kept):
        if _TO_DO.match(first.label):
            raise _doubt(first, "it starts like one")
    lone = [cells[0] for cells in map(filled, kept) if len(cells) == 1 and cells[0].number is None]
    if lone and len(lone) <= len(full) + 1:
        columns = {at: column for at, column in enumerate(transposed(full)) if filled(column) == column}
        expects_more = _expects_more(columns, count_at, are_few=2 * len(lone) <= len(full))
        names = [filled(line)[0] for line in full]
        for cell in lone:
            if len(columns) > 1 and (expects_more or _looks_like_heading(cell, names, are_few=len(lone) < len(full))):
                raise _doubt(cell, "the rest of its row is blank, unlike the others")
    if len(kept) > 2 and _is_units(kept[0], kept[1:]):
        raise _doubt(filled(kept[0])[0], "it has words where all the rows below have numbers")
    return kept


def _expects_more(always_filled: dict[int, Line], count_at: int | None, *, are_few: bool) -> bool:
    """Whether a record needs more than a name: two more cells, or a number if the rows without one `are_few`.

    A count may be left blank, unless 1 is written out.
    """
    needed = [column for at, column in always_filled.items() if at != count_at or 1 in (c.number for c in column)]
    return len(needed) > 2 or (are_few and any(map(_is_numbers, needed)))


def _is_marked_note(line: Line) -> bool:
    first, *others = filled(line)
    return _is_words(line) and bool(_TO_DO.match(first.label) or (not others and _NOTE.fullmatch(first.label)))


def _looks_like_heading(cell: Cell, names: list[Cell], *, are_few: bool) -> bool:
    """Whether a lone cell is set apart from the records' `names`: first, after a blank row, or in capitals."""
    is_first = (cell.row, cell.column) < (names[0].row, names[0].column)
    follows_gap = not filled([cell.sheet.cell(cell.row - 1, at) for at in range(cell.sheet.width)])
    is_sentence = len(cell.label.split()) > 1 + max(len(name.label.split()) for name in names)
    is_shouted = cell.label.isupper() and not any(name.label.isupper() for name in names)
    return (is_first and are_few) or follows_gap or is_sentence or is_shouted


def _is_units(line: Line, below: list[Line]) -> bool:
    """Whether it is a second row of headings, which has words above columns of numbers."""
    columns = [filled(list(column)) for column in zip(*below, strict=True)]
    above = [cell for cell, column in zip(line, columns, strict=True) if column and _is_numbers(column)]
    words = [cell for cell in filled(above) if cell.number is None]
    is_unnamed = line[0].is_blank and len(columns[0]) == len(below)
    return bool(words) and _is_words(line) and (is_unnamed or all(_UNIT.fullmatch(cell.label) for cell in words))


def _doubt(cell: Cell, reason: str) -> InputError:
    return cell.error(
        f"is {cell.label!r} a heading or a note? It may be, as {reason}. If so, delete its row, or leave only text "
        "that starts with '# '. If it is a record, fill in its other cells, or pass verbatim=True."
    )


def _is_numbers(cells: Line) -> bool:
    return all(cell.number is not None for cell in cells)


def _unbroken_width(row: Line) -> int:
    """How many filled cells lie together, which leaves out a note off to the side."""
    return len(list(takewhile(lambda cell: not cell.is_blank, row[filled(row)[0].column :])))


def _is_words(row: Line) -> bool:
    return all(cell.number is None for cell in row)
