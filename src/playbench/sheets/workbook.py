"""A designer's spreadsheet, read once and then asked for records, settings and blocks of values."""

import dataclasses
import os
from collections.abc import Mapping
from typing import Any, Literal, TypeVar, overload

from playbench.core.errors import InputError, nearest
from playbench.core.record import Record
from playbench.sheets.columns import check_amounts, check_settings
from playbench.sheets.grid import Cell, Sheet
from playbench.sheets.limits import check_cells
from playbench.sheets.matching import named, replaced_by
from playbench.sheets.records import DEFAULT_COUNT, make_records, only_records, read_table
from playbench.sheets.settings import read_settings
from playbench.sheets.sources import Contents, read_source

T = TypeVar("T")


class Workbook:
    """The sheets of a spreadsheet, by name. It holds plain cell data, so it can be pickled.

    `cells` is always an A1 range, like "A1:D20", "F2:H" or "F:H"; without one, the whole sheet is read.
    A cell such as "$3" among numbers is an error, and so is a row that may be a total or a heading.
    With `verbatim`, such cells stay text, and every row is a record.
    """

    def __init__(self) -> None:
        self._contents = Contents("", [])

    @classmethod
    def open(cls, source: str | os.PathLike[str]) -> "Workbook":
        """Read an Excel, OpenDocument or CSV file, a folder of CSV files, or a shared Google Sheet."""
        book = cls()
        book._contents = read_source(os.fspath(source))
        return book

    @property
    def sheets(self) -> list[str]:
        return [sheet.name for sheet in self._contents.sheets]

    def __contains__(self, sheet: str) -> bool:
        return self._contents.is_lone_csv or bool(named(sheet, self._contents.sheets))

    def __repr__(self) -> str:
        return f"<Workbook {self._contents.source or '(empty)'}: {self.sheets}>"

    @overload
    def records(
        self,
        sheet: str,
        cells: str | None = None,
        *,
        by: Literal["row", "column"] = "row",
        fields: Mapping[str, int] | None = None,
        count: str | None = DEFAULT_COUNT,
        into: None = None,
        verbatim: bool = False,
    ) -> list[Record]: ...

    @overload
    def records(
        self,
        sheet: str,
        cells: str | None = None,
        *,
        by: Literal["row", "column"] = "row",
        fields: Mapping[str, int] | None = None,
        count: str | None = DEFAULT_COUNT,
        into: type[T],
        verbatim: bool = False,
    ) -> list[T]: ...

    def records(
        self,
        sheet: str,
        cells: str | None = None,
        *,
        by: Literal["row", "column"] = "row",
        fields: Mapping[str, int] | None = None,
        count: str | None = DEFAULT_COUNT,
        into: type | None = None,
        verbatim: bool = False,
    ) -> list[Any]:
        """A record for each row below the headings, or with `by="column"` each column beside them.

        `fields={"name": 1, "cost": 3}` numbers the columns of a table that has no headings. Columns with
        the same heading make a list. The `count` column says how many copies of each record there are.
        `into` is a dataclass or NamedTuple to build, with each value checked against its field's type.
        """
        found = self._sheet(sheet)
        table = read_table(found, cells, by, fields)
        table = table if verbatim else only_records(table, count)
        return make_records(table, count, into, found.source, verbatim=verbatim)

    def settings(self, sheet: str, cells: str | None = None, *, separator: str = ":", verbatim: bool = False) -> Record:
        """One record, from names with their values beside them, or from `name: value` cells."""
        found = self._sheet(sheet)
        settings = read_settings(found, cells, separator)
        if not verbatim:
            check_settings(settings)
        return Record(found.source, **{name: cell.value(name) for name, cell in settings.items()})

    def values(self, sheet: str, cells: str | None = None, *, verbatim: bool = False) -> list[list[Any]]:
        """A rectangle of converted cells as it lies, for a map or a matrix. A blank cell is ""."""
        found = self._sheet(sheet)
        rows, columns = found.span(cells)
        check_cells(len(rows) * len(columns), f"{found.source}, range {cells}")
        block = [[found.cell(row, column) for column in columns] for row in rows]
        if not verbatim:
            check_amounts([cell for line in block for cell in line])
        return [[cell.value() for cell in line] for line in block]

    def _sheet(self, name: str) -> Sheet:
        source, sheets, is_lone_csv = self._contents
        if not source:
            raise InputError('this game has no workbook: set `workbook = "cards.xlsx"` in its class, or pass --data')
        found = sheets if is_lone_csv else named(name, sheets)
        if not found:
            raise InputError(f"{source} has no sheet {name!r}. {nearest(name, self.sheets)}")
        if len(found) > 1:
            raise InputError(f"{name!r} could be {' or '.join(s.source for s in found)}. Rename one of them.")
        return found[0]


def replacing(own: Workbook, source: str | os.PathLike[str]) -> Workbook:
    """The workbook for `--data`: a lone CSV file replaces one of a game's sheets, and anything else all."""
    book = Workbook.open(source)
    sheets = own._contents.sheets
    if book._contents.is_lone_csv and sheets:
        [csv] = book._contents.sheets
        old = replaced_by(csv, sheets)
        new = dataclasses.replace(csv, name=old.name)
        book._contents = own._contents._replace(sheets=[new if sheet is old else sheet for sheet in sheets])
    return book


def setting_cells(book: Workbook, sheet: str) -> dict[str, Cell]:
    """The cell of each setting's value."""
    return read_settings(book._sheet(sheet))
