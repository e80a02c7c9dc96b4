"""A sheet as plain data, its cells and their places, and the limits on a workbook's size."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias, TypeVar

from playbench.core.errors import InputError
from playbench.sheets.values import DecimalMark, convert, parse_number

T = TypeVar("T")

# Each limit is checked before the memory is spent.
MEGABYTE = 1_000_000
MAX_FILE_BYTES = 50 * MEGABYTE
MAX_UNPACKED_BYTES = 200 * MEGABYTE
MAX_CELLS = 1_000_000
MAX_COPIES = 100_000

_CORNER = re.compile(r"\$?([A-Z]{1,3})?\$?([1-9][0-9]{0,8})?")
_ERROR_TEXT = re.compile(r"#(REF!|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|N/A|ERROR!|SPILL!|CALC!)|Err:5[0-9]{2}")
_MAX_ORIGINS = 20_000


class Fault(NamedTuple):
    """A cell with no usable value. It is an error only when a game reads it."""

    reason: str

    @classmethod
    def for_error(cls, error: str) -> "Fault":
        return cls(f"the cell shows the error {error}. Repair its formula.")


Content: TypeAlias = str | int | float | Fault
Line: TypeAlias = list["Cell"]


@dataclass(frozen=True)
class Sheet:
    """The cells of one sheet, as plain data."""

    name: str
    source: str  # for messages: "cards.xlsx, sheet 'Cards'"
    rows: list[list[Content]]  # from A1, with text cleaned; rows may differ in length
    decimal: DecimalMark = "."
    delimiter: str = ""  # of a CSV file
    summaries: dict[str, str] = field(default_factory=dict)
    """Whether a formula such as SUM takes in other "rows" or other "columns", by its address."""
    merged: dict[str, list[int]] = field(default_factory=dict)
    """The row and column of the merged cell that covers a blank one, by the address of that."""
    formulas: dict[str, str] = field(default_factory=dict)
    """Each formula by its address, as Excel writes it, and with plain references where that can be done."""
    hides_formulas: bool = False
    """Whether it may have formulas that cannot be read."""
    changes: dict[str, Content] = field(default_factory=dict)
    """What `--set` has put in place of the saved cells, by address."""

    @property
    def width(self) -> int:
        return max(map(len, self.rows), default=0)

    def block(self, cells: str | None = None) -> list[Line]:
        """Return the rows of an A1 range, or of the whole sheet, as far as the sheet is filled."""
        rows, columns = self.span(cells)
        rows, columns = (
            rows[: max(0, len(self.rows) - rows.start)],
            columns[: max(0, self.width - columns.start)],
        )
        return [[self.cell(row, column) for column in columns] for row in rows]

    def cell(self, row: int, column: int) -> "Cell":
        is_stored = row < len(self.rows) and column < len(self.rows[row])
        return Cell(self, row, column, self.rows[row][column] if is_stored else "")

    def span(self, cells: str | None) -> tuple[range, range]:
        """Return the rows and columns of an A1 range, from 0. An open end stops where the sheet does."""
        if cells is None:
            return range(len(self.rows)), range(self.width)
        corners = [_CORNER.fullmatch(part.strip()) for part in str(cells).upper().split(":")]
        first, last = corners[0], corners[-1]
        if len(corners) > 2 or not (first and last and first.lastindex and last.lastindex):
            raise InputError(f"{self.source}: {cells!r} is not a range like 'A1:D20', 'F2:H' or 'F:H'.")
        return (
            _between(int(first[2] or 1), int(last[2] or 0), len(self.rows)),
            _between(column_number(first[1] or "A"), column_number(last[1] or ""), self.width),
        )


class Cell(NamedTuple):
    """A cell that knows its own place, so that an error can name it."""

    sheet: Sheet
    row: int
    column: int
    content: Content

    @property
    def is_blank(self) -> bool:
        return self.content == ""

    @property
    def number(self) -> int | float | None:
        """The number, if it plainly is one. Like `label`, this raises nothing."""
        try:
            return parse_number(self.label, self._decimal)
        except InputError:
            return None

    @property
    def _decimal(self) -> DecimalMark:
        return self.sheet.decimal if isinstance(self.content, str) else "."

    def summarises(self, line: Line) -> bool:
        """Return whether the cell's formula sums up lines other than its own `line`."""
        others = "rows" if line[0].row == line[-1].row else "columns"
        return bool(self.sheet.summaries) and self.sheet.summaries.get(self.address) == others

    def as_changed(self) -> "Cell":
        """Return the cell with what `--set` has put there, if anything."""
        changes = self.sheet.changes
        return self._replace(content=changes[self.address]) if changes and self.address in changes else self

    def merge_origin(self) -> "Cell":
        """Return the merged cell that covers this one, or else this one."""
        corner = self.sheet.merged and self.sheet.merged.get(self.address)
        return self.sheet.cell(*corner) if corner else self

    @property
    def address(self) -> str:
        return address(self.row, self.column)

    @property
    def place(self) -> str:
        return f"{self.sheet.source}, cell {self.address}"

    @property
    def label(self) -> str:
        """The text, for working out a layout: a faulty cell raises nothing here."""
        return "#" if isinstance(self.content, Fault) else str(self.content)

    def value(self, heading: str = "") -> Any:
        if isinstance(self.content, int | float):
            return self.content
        return self.read(convert, heading)

    def read(self, parse: Callable[[str, DecimalMark], T], heading: str = "") -> T:
        """Parse the cell's text, and add the place to any complaint about it."""
        if isinstance(self.content, Fault):
            raise self.error(self.content.reason, heading)
        if _ERROR_TEXT.fullmatch(self.label):
            raise self.error(Fault.for_error(self.label).reason, heading)
        try:
            return parse(self.label, self._decimal)
        except InputError as error:
            raise self.error(str(error), heading) from None

    def text(self) -> str:
        return self.read(lambda text, _: text)

    def error(self, problem: str, heading: str = "") -> InputError:
        return InputError(f"{self.place}{f' ({heading})' if heading else ''}: {problem}")


def filled_cells(line: Line) -> Line:
    return [cell for cell in line if not cell.is_blank]


def transpose(lines: list[Line]) -> list[Line]:
    return [list(line) for line in zip(*lines, strict=True)]


def trim_blanks(rows: list[list[Content]]) -> list[list[Content]]:
    """Drop, in place, the blank cells that end each row and the blank rows that end the sheet."""
    for row in rows:
        while row and row[-1] == "":
            row.pop()
    while rows and not rows[-1]:
        rows.pop()
    return rows


def address(row: int, column: int) -> str:
    """Return the A1 name of a cell whose row and column are counted from 0."""
    letters = ""
    while column >= 0:
        column, letter = divmod(column, 26)
        letters, column = chr(ord("A") + letter) + letters, column - 1
    return f"{letters}{row + 1}"


def column_number(letters: str) -> int:
    """Return the number of a column: A is 1, AA is 27, and no letters is 0."""
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def _between(first: int, last: int, edge: int) -> range:
    """Return the span, from 0, between two numbers from 1, in either order. A `last` of 0 is an open end."""
    return range(min(first, last) - 1, max(first, last)) if last else range(first - 1, edge)


# Where records came from.


_origins: dict[int, tuple[object, Line, dict[str, list[int]]]] = {}
"""Each record's cells, by its `id`, since a designer's own class has no room for them.

Holding the record keeps its id from being reused.
"""


def remember_origin(record: object, line: Line, columns: dict[str, list[int]]) -> None:
    """Note which cells a record was read from, for `place_of`."""
    if len(_origins) >= _MAX_ORIGINS:
        _origins.clear()
    _origins[id(record)] = (record, line, columns)


def place_of(record: object, column: str) -> str:
    """Return where a field was read from, such as "map.xlsx, sheet 'Towns', cell B4 (links)"; "" if unknown.

    Where there is no such column, it is the record's first cell.
    """
    origin = _origins.get(id(record))
    if origin is None:
        return ""
    _, line, columns = origin
    return f"{line[columns[column][0]].place} ({column})" if column in columns else filled_cells(line)[0].place


# Refusing a whole file.


def check_file_size(size: int, source: str) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{source} is larger than the limit of {MAX_FILE_BYTES // MEGABYTE} MB. "
            "Keep pictures and results in another file."
        )


def check_cells(cells: int, place: str) -> None:
    if cells > MAX_CELLS:
        raise InputError(
            f"{place} takes the workbook past the limit of {MAX_CELLS:,} cells, counted from A1 to each "
            "sheet's last filled row and column. Delete stray cells, and sheets that the game does not read."
        )


def not_a_spreadsheet_error(source: str) -> InputError:
    return InputError(f"{source} is not a spreadsheet that can be read. Save it as .xlsx, .ods or .csv.")


def password_error(source: str) -> InputError:
    return InputError(f"{source} is protected by a password. Save a copy without one.")
