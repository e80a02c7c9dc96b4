"""The rows of a table that are not records: titles, headings, notes, and totals or averages.

A total is told by its label, its arithmetic and its formulas. A row is skipped only if its label and its numbers
agree that it is one. Weaker evidence is an error.
"""

import math
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise, takewhile
from statistics import fmean, median
from typing import Literal, TypeAlias

from playbench.core.errors import InputError
from playbench.sheets.grid import Cell, Line, filled_cells, transpose

_Number: TypeAlias = int | float
_Statistic: TypeAlias = Literal["sum", "mean", "other"]

_SUMS = """total totals subtotal subtotals sum sums \N{GREEK SMALL LETTER SIGMA} ∑
    summe gesamt gesamtsumme zwischensumme insgesamt somme totaux
    suma totales totale totali somma soma totais totaal subtotaal som summa totalt ialt yhteensä razem łącznie celkem
    součet spolu összesen toplam ukupno σύνολο итого всего сумма разом всього jumlah tổng รวม المجموع कुल
    合計 小計 総計 計 合计 总计 小计 總計 总数 합계 소계 총계"""
_MEANS = """average averages avg mean ø durchschnitt mittelwert schnitt moyenne promedio media média gemiddelde
    gemiddeld medel gennemsnit keskiarvo średnia průměr átlag ortalama среднее середнє 平均 平均值 평균"""
_OTHERS = "median min max minimum maximum count"
_WORDS: dict[_Statistic, str] = {"sum": _SUMS, "mean": _MEANS, "other": _OTHERS}
_STATISTICS = {word.casefold(): statistic for statistic, words in _WORDS.items() for word in words.split()}
_FILLERS = re.compile(r"grand|sub|sous|all|overall|the|of|in|per|de|no|number|cards?|deck|copies|karten|carte?s|cartas")
_WORD = re.compile(r"[^\W\d_]+|∑")
_EVIDENCE_THRESHOLD = 4
"""How much evidence makes a row with an ordinary name doubtful. Each number that it adds up counts 1."""


class _Row:
    """A line of the table, with the signs that it may be a total."""

    def __init__(self, line: Line, headings: set[str]) -> None:
        self.line = line
        cells = {at: (cell, cell.number) for at, cell in enumerate(line) if not cell.is_blank}
        self.numbers = {at: number for at, (_, number) in cells.items() if number is not None}
        self.texts = [cell for cell, number in cells.values() if number is None and _WORD.search(cell.label)]
        self.lacks_name = self.follows_gap = self.follows_total = self.ends_section = False
        words = _WORD.findall(" ".join(cell.label for cell in self.texts[:1]).casefold())
        others = [word for word in words if word not in _STATISTICS]
        self.statistic = next((_STATISTICS[word] for word in words if word in _STATISTICS), None)
        has_plain_words = bool(words) and all(word in headings or _FILLERS.fullmatch(word) for word in others)
        self.is_labelled = self.statistic is not None and has_plain_words
        """Whether the name is one like "Total cards", and not only one like "Total War"."""
        ends_like_label = bool(words) and (words[-1] in _STATISTICS or self.texts[0].label.endswith(":"))
        self.name_evidence = 2 if has_plain_words or ends_like_label else 1 if self.statistic else 0
        """How much the name counts as evidence of a total."""

    @cached_property
    def has_formulas(self) -> bool:
        return all(self.line[at].summarises(self.line) for at in self.numbers)

    def touches(self, other: "_Row") -> bool:
        mine, theirs = self.line[0], other.line[0]
        return abs(mine.row - theirs.row) + abs(mine.column - theirs.column) == 1


def drop_totals(lines: list[Line], columns: Mapping[str, list[int]]) -> list[Line]:
    """Return the lines that are records. They hold only the table's own `columns`."""
    rows = _read_rows(lines, columns)
    ordinary = [row for row in rows if not row.is_labelled and not row.lacks_name]
    records: list[_Row] = []
    section: list[_Row] = []
    for index, row in enumerate(rows):
        after = rows[index + 1] if index + 1 < len(rows) else None
        row.follows_total = index > 0 and rows[index - 1] not in records[-1:]
        is_last = after is None or after.is_labelled or after.lacks_name
        row.ends_section = is_last or (after is not None and after.follows_gap)
        groups = [records, section] if is_last else [section] if row.ends_section else []
        if row.numbers and (row.statistic or row.lacks_name or row.has_formulas):
            groups = [records, section]
        if row.numbers and (row.is_labelled or row.lacks_name):
            groups += _groups_below(rows[index + 1 :], is_first=not records)
        is_total = bool(groups and row.numbers and ordinary) and _is_total(row, groups, ordinary)
        if is_total or row.follows_gap:
            section = []
        if not is_total:
            records.append(row)
            section.append(row)
    return [row.line for row in records]


def _read_rows(lines: list[Line], columns: Mapping[str, list[int]]) -> list[_Row]:
    headings = {word for name in columns for word in name.split("_")}
    rows = [_Row(line, headings) for line in lines]
    name_at = columns.get("name", [0])[0]
    mostly_named = 2 * sum(not line[name_at].is_blank for line in lines) >= len(lines)
    for before, row in zip([*rows[:1], *rows], rows, strict=False):
        row.lacks_name = mostly_named and not row.texts and row.line[name_at].is_blank
        row.follows_gap = before is not row and not row.touches(before)
        # Cards are called Max and Count, so those are labels only below others, or alone at the foot.
        is_below_label = before is not row and (before.is_labelled or before.lacks_name)
        is_placed = is_below_label or (row is rows[-1] and row.follows_gap)
        if row.statistic == "other" and not (is_placed or (row.numbers and row.has_formulas)):
            row.statistic, row.is_labelled, row.name_evidence = None, False, 0
    return rows


def _groups_below(later: list[_Row], *, is_first: bool) -> list[list[_Row]]:
    """Return the rows that a total may stand above: its section, or the whole table."""
    below = [row for row in later if not row.is_labelled and not row.lacks_name]
    end = next((at for at in range(1, len(below)) if not below[at].touches(below[at - 1])), len(below))
    return [below[:end], below] if is_first else [below[:end]]


def _is_total(row: _Row, groups: list[list[_Row]], ordinary: list[_Row]) -> bool:
    """Return whether a row surely sums up one of the `groups`.

    `ordinary` are the table's rows that have a record's name.
    """
    matches = [(group, found) for group in groups if group and (found := _statistics(row, group))]
    if row.is_labelled and (row.has_formulas or any(_matches_label(row, *match) for match in matches)):
        return True
    if row.lacks_name and (row.has_formulas or any(_number_evidence(row, *match) for match in matches)):
        return True
    evidence = max((_number_evidence(row, *match) for match in matches), default=0)
    if len(row.texts) > 1 and evidence < 2 * _EVIDENCE_THRESHOLD:  # a record has a type or a text besides its name
        return False
    if row.has_formulas:
        raise _may_be_total_error(row, "its formulas sum up other rows")
    if evidence and evidence + _layout_evidence(row, ordinary) >= _EVIDENCE_THRESHOLD:
        raise _may_be_total_error(row, "its numbers are the sums or averages of other rows")
    if matches and row.follows_total and row.ends_section and row.name_evidence > 1:
        raise _may_be_total_error(row, "it lies below one, and has a name like one")
    is_apart = row.follows_total or row.follows_gap or (row.statistic == "mean" and row.ends_section)
    if len(ordinary) > 1 and row.is_labelled and (row.statistic == "sum" or is_apart):
        raise _may_be_total_error(
            row, "it is labelled as one" + ", but its numbers do not match the other rows" * (not matches)
        )
    if len(ordinary) > 1 and row.lacks_name:
        raise _may_be_total_error(row, "it has no name, but its numbers do not match the other rows")
    return False


def _matches_label(row: _Row, group: list[_Row], found: dict[int, set[_Statistic]]) -> bool:
    """Return whether the numbers are what the label says."""
    if row.statistic == "sum":
        return any("sum" in statistics for statistics in found.values())
    is_in_place = row.follows_total or (row.statistic == "mean" and row.ends_section and len(group) > 1)
    return is_in_place and any(row.statistic in statistics for statistics in found.values())


def _number_evidence(row: _Row, group: list[_Row], found: dict[int, set[_Statistic]]) -> int:
    """Return how unlikely it is that a record's numbers match by chance. Columns that are alike count once."""
    evidence = {}
    for at, statistics in found.items():
        column = tuple(other.numbers[at] for other in group if other.numbers.get(at))
        is_odd_fraction = isinstance(row.numbers[at], float) and all(isinstance(number, int) for number in column)
        if "mean" in statistics and is_odd_fraction:
            evidence[column] = _EVIDENCE_THRESHOLD
        elif "sum" in statistics and len(column) > 1:
            evidence[column] = len(column)
        elif "mean" in statistics and row.lacks_name and row.follows_total:
            evidence[column] = 1
    return sum(evidence.values())


def _layout_evidence(row: _Row, ordinary: list[_Row]) -> int:
    """Return how much a row looks like a total, whatever its numbers."""
    leaves_out = any(
        cell.is_blank and not any(other.line[at].is_blank for other in ordinary if other is not row)
        for at, cell in enumerate(row.line)
    )
    is_in_numeric_table = not row.texts and not row.lacks_name  # where 1, 2, 3 is common
    return row.name_evidence + row.follows_gap + leaves_out - 2 * is_in_numeric_table


def _statistics(row: _Row, group: list[_Row]) -> dict[int, set[_Statistic]]:
    """Return which statistics of the group each of a row's numbers equals. It is empty if any equals none."""
    found = {}
    for at, number in row.numbers.items():
        found[at] = {name for name, value in _summaries(group, at, row) if _is_shown_as(name, value, number)}
        if not found[at]:
            return {}
    return found


def _summaries(group: list[_Row], at: int, row: _Row) -> Iterator[tuple[_Statistic, float]]:
    """Yield the statistics of a column that a row might hold: for a row with a record's name, only sum and mean."""
    if column := [other.numbers[at] for other in group if at in other.numbers]:
        yield "sum", sum(column)
        yield "mean", fmean(column)
    if row.name_evidence > 1 or row.lacks_name:
        yield "sum" if row.statistic == "sum" else "other", len(group)
        for statistic in (min, max, median) if column else ():
            yield "other", statistic(column)
        # Any other column may hold the number of copies.
        for by in group[0].numbers.keys() - {at}:
            weights = [other.numbers.get(by, 1) for other in group]
            weighted = sum(weight * other.numbers.get(at, 0) for weight, other in zip(weights, group, strict=True))
            yield "sum", weighted
            yield "mean", weighted / (sum(weights) or math.inf)


def _is_shown_as(statistic: _Statistic, value: float, shown: _Number) -> bool:
    """Return whether a cell may show `value` as `shown`. A mean is usually rounded."""
    places = len(str(shown).partition(".")[2])
    return math.isclose(value, shown, abs_tol=0.500001 * 10**-places if statistic == "mean" else 0)


def _may_be_total_error(row: _Row, reason: str) -> InputError:
    cell: Cell = (row.texts or filled_cells(row.line))[0]
    subject = repr(cell.label) if row.texts else "this"
    return cell.error(
        f"is {subject} a row of totals? It may be, as {reason}. If so, label it Total and bring it up to date, "
        "or move it out of the table. If it is a record, pass verbatim=True."
    )


_MAX_TITLES = 20


_TO_DO = re.compile(r"(?:to[ -]?do|fixme)\s*:|(?-i:TODO|FIXME)$", re.IGNORECASE)


_NOTE = re.compile(r"(?:#+ |//|[-=\N{EM DASH}]{2}|\*{3}|notes?:|(?-i:TODO) ).*|.*:", re.IGNORECASE | re.DOTALL)


_UNIT = re.compile(r"\(.*\)|\[.*\]")


def skip_titles(rows: list[Line], *, has_header: bool) -> list[Line]:
    """Return the filled rows, from the table's first.

    A title is narrower than the table below it: one cell, or two with a blank row before the table.
    A header is known by holding only words, so above one a title may be up to half as wide.
    """
    rows = [row for row in rows if filled_cells(row)]
    top = rows[: 2 * _MAX_TITLES]
    start = above = 0
    for index, (previous, row) in enumerate(pairwise(top[: _MAX_TITLES + 1]), 1):
        above, width = max(above, len(filled_cells(previous))), _unbroken_width(row)
        follows_gap = row[0].row > previous[0].row + 1
        if width > above and any(len(filled_cells(later)) > above for later in top[index + 1 :]):
            is_start = (_has_no_numbers(row) and above <= width / 2) if has_header else above == 1
            if is_start or (follows_gap and above <= 2 and _has_no_numbers(filled_cells(row)[:1])):
                start = index
        if start < index and not follows_gap and min(width, len(filled_cells(previous))) > 1:
            break  # two wide rows together: the table has begun
    return rows[start:]


def drop_notes(lines: list[Line], count_at: int | None) -> list[Line]:
    """Drop lines that are marked as headings or notes, like "# Spells", and refuse those that only seem to be.

    `lines` hold only the table's own columns, of which the one at `count_at` gives the number of copies.
    """
    full = [line for line in lines if len(filled_cells(line)) > 1]
    kept = [line for line in lines if not (full and _is_marked_note(line))]
    for first in (filled_cells(line)[0] for line in kept):
        if _TO_DO.match(first.label):
            raise _may_be_note_error(first, "it starts like one")
    lone = [cells[0] for cells in map(filled_cells, kept) if len(cells) == 1 and cells[0].number is None]
    if lone and len(lone) <= len(full) + 1:
        columns = {at: column for at, column in enumerate(transpose(full)) if filled_cells(column) == column}
        expects_more = _needs_more_than_a_name(columns, count_at, few_lack_numbers=2 * len(lone) <= len(full))
        names = [filled_cells(line)[0] for line in full]
        for cell in lone:
            if len(columns) > 1 and (
                expects_more or _looks_like_heading(cell, names, few_lack_numbers=len(lone) < len(full))
            ):
                raise _may_be_note_error(cell, "the rest of its row is blank, unlike the others")
    if len(kept) > 2 and _is_units(kept[0], kept[1:]):
        raise _may_be_note_error(filled_cells(kept[0])[0], "it has words where all the rows below have numbers")
    return kept


def _needs_more_than_a_name(always_filled: dict[int, Line], count_at: int | None, *, few_lack_numbers: bool) -> bool:
    """Return whether a record needs two more cells than a name, or a number if `few_lack_numbers`.

    A count may be left blank, unless 1 is written out.
    """
    needed = [column for at, column in always_filled.items() if at != count_at or 1 in (c.number for c in column)]
    return len(needed) > 2 or (few_lack_numbers and any(map(_has_only_numbers, needed)))


def _is_marked_note(line: Line) -> bool:
    first, *others = filled_cells(line)
    return _has_no_numbers(line) and bool(_TO_DO.match(first.label) or (not others and _NOTE.fullmatch(first.label)))


def _looks_like_heading(cell: Cell, names: list[Cell], *, few_lack_numbers: bool) -> bool:
    """Return whether a lone cell is set apart from the records' `names`: first, after a blank row, or in capitals."""
    is_first = (cell.row, cell.column) < (names[0].row, names[0].column)
    follows_gap = not filled_cells([cell.sheet.cell(cell.row - 1, at) for at in range(cell.sheet.width)])
    is_sentence = len(cell.label.split()) > 1 + max(len(name.label.split()) for name in names)
    is_capitalised = cell.label.isupper() and not any(name.label.isupper() for name in names)
    return (is_first and few_lack_numbers) or follows_gap or is_sentence or is_capitalised


def _is_units(line: Line, below: list[Line]) -> bool:
    """Return whether a line is a second row of headings, which has words above columns of numbers."""
    columns = [filled_cells(list(column)) for column in zip(*below, strict=True)]
    above = [cell for cell, column in zip(line, columns, strict=True) if column and _has_only_numbers(column)]
    words = [cell for cell in filled_cells(above) if cell.number is None]
    is_unnamed = line[0].is_blank and len(columns[0]) == len(below)
    return bool(words) and _has_no_numbers(line) and (is_unnamed or all(_UNIT.fullmatch(cell.label) for cell in words))


def _may_be_note_error(cell: Cell, reason: str) -> InputError:
    return cell.error(
        f"is {cell.label!r} a heading or a note? It may be, as {reason}. If so, delete its row, or leave only text "
        "that starts with '# '. If it is a record, fill in its other cells, or pass verbatim=True."
    )


def _has_only_numbers(cells: Line) -> bool:
    return all(cell.number is not None for cell in cells)


def _unbroken_width(row: Line) -> int:
    """Return how many filled cells lie together, which leaves out a note off to the side."""
    return len(list(takewhile(lambda cell: not cell.is_blank, row[filled_cells(row)[0].column :])))


def _has_no_numbers(row: Line) -> bool:
    return all(cell.number is None for cell in row)
