"""Finding a cell by a key such as `Cards.Smithy.cost`, and making a workbook in which some cells are changed."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from playbench.core.errors import InputError, nearest
from playbench.core.record import Record
from playbench.core.serialize import label
from playbench.sheets.formulas import Position, recalculate
from playbench.sheets.grid import Cell, Content, Sheet, check_cells, filled_cells
from playbench.sheets.records import DEFAULT_COUNT, NAME_HEADINGS, RecordBlock, read_table
from playbench.sheets.settings import read_settings
from playbench.sheets.values import clean_text, coerce_value, decimal_mark, parse_number, round_number
from playbench.sheets.workbook import Workbook

_VALUE = "value"
"""The one column of a setting."""
_ADDRESS = re.compile(r"\$?[A-Z]{1,3}\$?[1-9][0-9]{0,6}", re.IGNORECASE)
_IGNORED = re.compile(r"[\s_,'\N{RIGHT SINGLE QUOTATION MARK}]|[.-](?![0-9])|(?<=[^\W\d])[.-]")
_MAX_CHOICES = 5


class NamedRow(NamedTuple):
    """A record or a setting, with its cells."""

    names: list[str]
    """What its name, title or id columns hold; failing those, its first column."""
    cells: dict[str, list[Cell]]
    """By column. There are several where a heading repeats."""
    table: RecordBlock | None
    """None for a setting."""

    @property
    def sheet(self) -> Sheet:
        return next(iter(self.cells.values()))[0].sheet

    def column(self, name: str) -> list[Cell]:
        """Return the filled cells of a column, in all the rows of the table."""
        if self.table is None:
            return filled_cells(self.cells[name])
        return filled_cells([line[at] for line in self.table.lines for at in self.table.columns[name]])


class NamedCell(NamedTuple):
    """The cell that a key leads to."""

    key: str
    """As it is properly spelt."""
    cell: Cell
    column: Sequence[Cell] = ()
    """The filled cells of its column, unless the key is an address."""

    @property
    def position(self) -> Position:
        return self.cell.sheet.name, self.cell.row, self.cell.column

    def content_for(self, value: Any) -> Content:
        """Return what the cell holds once it is given a value. Text is read as if it were typed there."""
        if isinstance(value, float) and not math.isfinite(value):
            raise InputError(f"a cell cannot hold {value}.")
        text = "" if value is None else label(list(value) if isinstance(value, tuple) else value)
        text = repr(round_number(value)) if isinstance(value, float) else clean_text(text)
        if text and self.column and all(cell.label.casefold() in ("true", "false") for cell in self.column):
            return bool(coerce_value(text, bool, f"cell {self.cell.address}"))
        number = parse_number(text, decimal_mark([text]) if isinstance(self.cell.number, int) else ".")
        is_numeric = len(self.column) > 1 and all(cell.number is not None for cell in self.column)
        if text and number is None and is_numeric:
            raise InputError(
                f"cell {self.cell.address} is for a number, not {text!r}. To put text there all the same, call it "
                f"{self.cell.sheet.name}.{self.cell.address}."
            )
        return text if number is None or (re.match(r"0[0-9]", text) and not is_numeric) else number


class WatchedWorkbook(Workbook):
    """A workbook that notes the records and settings that are read from it, which shows how its sheets are laid out."""

    def __init__(self, book: Workbook) -> None:
        self._contents = book._contents
        self.rows: list[NamedRow] = []

    def _table(self, *arguments: Any) -> RecordBlock:
        table = super()._table(*arguments)
        self.rows += _records_in(table)
        return table

    def _settings(self, *arguments: Any) -> dict[str, Cell]:
        settings = super()._settings(*arguments)
        self.rows += _settings_in(settings)
        return settings


class CellIndex:
    """The cells of a workbook, by the names of their sheets, rows and columns."""

    def __init__(self, watched: WatchedWorkbook) -> None:
        """Index a workbook as it was read. A sheet that was not is taken as a plain table, or as settings."""
        self._contents = watched._contents
        self._read = watched.rows

    @cached_property
    def rows(self) -> list[NamedRow]:
        read = {row.sheet.name for row in self._read}
        others = [row for sheet in self._contents.sheets if sheet.name not in read for row in _guess_rows(sheet)]
        return self._read + others

    def has_sheet_for(self, key: str) -> bool:
        return any(self._sheets_in(key))

    def find(self, key: str) -> NamedCell:
        """Return the cell of `Sheet.Row.column`, `Sheet.Setting` or `Sheet.C14`. The key must start with a sheet."""
        readings = list(self._sheets_in(key))
        for is_exact in (True, False):
            found = {
                (sheet.name, cell.address): (row, column, cell)
                for sheet, rest in readings
                for row, column in self._matches(sheet, rest, is_exact)
                for cell in row.cells[column]
            }
            if len(found) > 1:
                choices = [f"{sheet}.{address}" for sheet, address in found][:_MAX_CHOICES]
                raise InputError(f"that could be {len(found)} cells. Name one by its address: {' or '.join(choices)}.")
            for row, column, cell in found.values():
                return NamedCell(self.key_of(row, column, cell), cell, row.column(column))
        sheet, rest = readings[-1]
        if not _ADDRESS.fullmatch(rest.strip()):
            raise InputError(self._describe_missing(sheet, rest))
        rows, columns = sheet.span(rest)
        cell = sheet.cell(rows.start, columns.start)
        if cell.row >= len(sheet.rows) or cell.column >= sheet.width:
            check_cells(max(rows.stop, len(sheet.rows)) * max(columns.stop, sheet.width), cell.place)
        return NamedCell(f"{sheet.name}.{cell.address}", cell)

    def key_of(self, row: NamedRow, column: str, cell: Cell) -> str:
        """Return the key of a cell: by its names, or by its address where those would not tell it from another."""
        name = row.names[0] if row.table is None else f"{row.names[0]}.{column}"
        cells = {one.address for other, at in self._matches(row.sheet, name, True) for one in other.cells[at]}
        is_usable = len(cells) == 1 and not {"=", "\n"} & set(name)
        return f"{row.sheet.name}.{name if is_usable else cell.address}"

    def rows_named(self, name: str) -> list[NamedRow]:
        """Return the records of this name, or else those that differ from it in case and spacing."""
        records = [row for row in self.rows if row.table]
        exact = [row for row in records if name in row.names]
        return exact or [row for row in records if _is_among(name, row.names)]

    def _sheets_in(self, key: str) -> Iterator[tuple[Sheet, str]]:
        """Yield each sheet that a key may start with, and the rest of the key."""
        sheets = self._contents.sheets
        splits = [(key[: mark.start()], key[mark.end() :]) for mark in re.finditer(r"[.!]", key)]
        named = [(sheet, rest) for name, rest in splits for sheet in sheets if _is_among(name, [sheet.name])]
        yield from named or [(sheets[0], rest) for _, rest in splits[:1] if self._contents.is_lone_csv]

    def _matches(self, sheet: Sheet, rest: str, is_exact: bool) -> Iterator[tuple[NamedRow, str]]:
        for name, heading in _splits(rest):
            for row in self.rows:
                if row.sheet is sheet and (name in row.names if is_exact else _is_among(name, row.names)):
                    yield from ((row, column) for column in _columns_called(heading, row))

    def _describe_missing(self, sheet: Sheet, rest: str) -> str:
        rows = [row for row in self.rows if row.sheet is sheet]
        for name, heading in _splits(rest):
            for row in (row for row in rows if _is_among(name, row.names)):
                if not heading:
                    example = f"{sheet.name}.{row.names[0]}.COLUMN"
                    return f"name a column too, as in {example}. {nearest('', row.cells)}"
                return f"{sheet.source} has no column {heading!r}. {nearest(heading, row.cells)}"
        if not rows:
            read_table(sheet, None, "row", None)  # whose error, if it has one, is the cause
            return f"{sheet.source} has no named rows. Give a cell's address, as in {sheet.name}.B2."
        name = rest.rpartition(".")[0] or rest
        elsewhere = [f"It is in the sheet {row.sheet.name!r}." for row in self.rows_named(name)]
        advice = elsewhere[0] if elsewhere else nearest(name, (row.names[0] for row in rows))
        return f"{sheet.source} has no row {name!r}. {advice}"


def _splits(rest: str) -> list[tuple[str, str]]:
    """Return the ways to read a text as a row's name and a column's, either of which may have dots in it."""
    return [(rest, ""), *((rest[: dot.start()], rest[dot.end() :]) for dot in re.finditer(r"\.", rest))]


def _columns_called(heading: str, row: NamedRow) -> list[str]:
    if heading in row.cells or (row.table is None and not heading):
        return [heading or _VALUE]
    wanted = [re.sub(r"\W+", "", heading) or heading]
    found = [column for column in row.cells if _is_among(column, wanted)]
    return found or [DEFAULT_COUNT] * (DEFAULT_COUNT in row.cells and _is_among("copies", wanted))


def _is_among(name: str, names: Sequence[str]) -> bool:
    """Return whether a name is one of some others, but for case, spacing and punctuation. A number's sign counts."""
    return _simplify(name) in map(_simplify, names)


def _simplify(name: str) -> str:
    return _IGNORED.sub("", clean_text(name).casefold()) or name


def _records_in(table: RecordBlock) -> Iterator[NamedRow]:
    naming = [table.columns[heading][0] for heading in NAME_HEADINGS if heading in table.columns]
    for line in table.lines:
        cells = {column: [line[at] for at in positions] for column, positions in table.columns.items()}
        names = filled_cells([line[at] for at in naming] or [line[min(map(min, table.columns.values()))]])
        if names:
            yield NamedRow([cell.label for cell in names], cells, table)


def _settings_in(settings: Mapping[str, Cell]) -> list[NamedRow]:
    return [NamedRow([name], {_VALUE: [cell]}, None) for name, cell in settings.items()]


def _guess_rows(sheet: Sheet) -> list[NamedRow]:
    """Return the rows of a sheet that the game reads as a matrix, or only through formulas, or not at all."""
    rows: list[NamedRow] = []
    with suppress(InputError):
        table = read_table(sheet, None, "row", None)
        rows += _records_in(table) if _VALUE not in table.columns else ()
    with suppress(InputError):
        rows += _settings_in(read_settings(sheet)) if not rows or sheet.width <= 3 else ()
    return rows


# Changing cells.


def with_cells(book: Workbook, changes: Sequence[tuple[NamedCell, Content]]) -> Workbook:
    """Return a workbook with other contents in some cells, and in the formulas that depend on those.

    The new contents are laid over the sheets, so that what is a record or a total is still told from the saved cells.
    Only text at an address is written into the rows, since it may well be a heading or a new record.
    """
    sheets = book._contents.sheets
    for sheet in (named.cell.sheet for named, _ in changes if named.cell.sheet.hides_formulas):
        raise InputError(
            f"{sheet.source} is in the old .xls format, which does not show what formulas depend on a cell. "
            "Save it as .xlsx."
        )
    contents = {named.position: content for named, content in changes}
    contents |= recalculate(sheets, contents)
    written = {named.position for named, _ in changes if not named.column and named.cell.number is None}

    def change(sheet: Sheet) -> Sheet:
        own = {position: content for position, content in contents.items() if position[0] == sheet.name}
        rows = list(sheet.rows)
        for position in own.keys() & written:
            _, row, column = position
            rows += ([] for _ in range(row + 1 - len(rows)))
            rows[row] = rows[row] + [""] * (column + 1 - len(rows[row]))
            rows[row][column] = own[position]
        laid_over = {sheet.cell(row, column).address: content for (_, row, column), content in own.items()}
        return replace(sheet, rows=rows, changes=laid_over) if own else sheet

    changed = Workbook()
    changed._contents = book._contents._replace(sheets=list(map(change, sheets)))
    return changed


def value_in(book: Workbook, cell: Cell) -> Any:
    """Return the value that a cell has in another version of its workbook; None if it has none that can be read."""
    sheet = next(sheet for sheet in book._contents.sheets if sheet.name == cell.sheet.name)
    try:
        return cell._replace(sheet=sheet).as_changed().value()
    except InputError:
        return None


def name_of(card: object) -> str:
    """Return what a record, or an instance made from one, is called in its sheet."""
    values = vars(card) if isinstance(card, Record) else {key: getattr(card, key, "") for key in NAME_HEADINGS}
    names = [values[key] for key in NAME_HEADINGS if values.get(key, "") != "" and not callable(values[key])]
    return str(names[0]) if names else label(card)
