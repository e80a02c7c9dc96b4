"""`Workbook`: opening a designer's spreadsheet, from a file or Google Sheets, and finding a sheet in it."""

import dataclasses
import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar, overload

from playbench.core.errors import InputError, nearest
from playbench.core.record import Record
from playbench.sheets.csv_reader import read_delimited
from playbench.sheets.excel_reader import is_spreadsheet, read_spreadsheet
from playbench.sheets.grid import MAX_FILE_BYTES, MEGABYTE, Cell, Sheet, check_cells, check_file_size
from playbench.sheets.records import (
    DEFAULT_COUNT,
    RecordBlock,
    check_amounts,
    check_settings,
    make_records,
    only_records,
    read_table,
)
from playbench.sheets.settings import read_settings
from playbench.sheets.values import clean_text

if TYPE_CHECKING:
    from http.client import HTTPResponse
    from urllib.request import OpenerDirector

T = TypeVar("T")

TIMEOUT_SECONDS = 30

_CSV_SUFFIXES = (".csv", ".tsv")
_SUFFIXES = (*_CSV_SUFFIXES, ".txt", ".xlsx", ".xlsm", ".xls", ".ods")

# One slash is enough after the scheme, because a link that has been through pathlib has only one.
_LINK = re.compile(
    r"(?P<scheme>https?):/+(?P<host>[^/?#\s]+)(?:/a/[^/]+)?/spreadsheets(?:/u/[0-9]+)?"
    r"/d/(?P<published>e/)?(?P<id>[\w-]+)",
    re.IGNORECASE | re.ASCII,
)


class Contents(NamedTuple):
    """The sheets of a workbook, and its name in messages."""

    source: str
    sheets: list[Sheet]
    is_lone_csv: bool = False


class Workbook:
    """The sheets of a spreadsheet, by name. A game's `prepare` is given one, and `Workbook.open` opens any other.

    Each method that reads a sheet takes an optional range of `cells`, such as "A1:D20", "F2:H" or "F:H". A cell such as
    "$3" among numbers is an error, and so is a row that may be a total or a heading. With `verbatim`, such cells stay
    text, and every row is a record.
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
        """The names of the sheets."""
        return [sheet.name for sheet in self._contents.sheets]

    def __contains__(self, sheet: str) -> bool:
        """Return whether there is a sheet of this name, whatever its case and spacing."""
        return self._contents.is_lone_csv or bool(_sheets_named(sheet, self._contents.sheets))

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
        """Return a record for each row below the headings.

        - `by="column"` is for headings that run down the first column. Each later column is then a record.
        - `fields={"name": 1, "cost": 3}` is for a table with no headings. It numbers the columns from 1 within the
          range.
        - `count` is the column that says how many copies of each record to make. By default that is Count, if there is
          one. None makes no copies.
        - `into` is a dataclass or a NamedTuple to build, with each value checked against its field's type.

        Columns with the same heading make a list.
        """
        found = self._sheet(sheet)
        table = self._table(found, cells, by, fields, count, verbatim)
        return make_records(table, count, into, found.source, verbatim=verbatim)

    def settings(self, sheet: str, cells: str | None = None, *, separator: str = ":", verbatim: bool = False) -> Record:
        """Return one record, from names with their values beside them, or from `name: value` cells."""
        found = self._sheet(sheet)
        settings = self._settings(found, cells, separator)
        if not verbatim:
            check_settings(settings)
        return Record(found.source, **{name: cell.value(name) for name, cell in settings.items()})

    def values(self, sheet: str, cells: str | None = None, *, verbatim: bool = False) -> list[list[Any]]:
        """Return a rectangle of converted cells as it lies, for a map or a matrix. A blank cell is ""."""
        found = self._sheet(sheet)
        rows, columns = found.span(cells)
        check_cells(len(rows) * len(columns), f"{found.source}, range {cells}")
        block = [[found.cell(row, column).as_changed() for column in columns] for row in rows]
        if not verbatim:
            check_amounts([cell for line in block for cell in line])
        return [[cell.value() for cell in line] for line in block]

    def _table(
        self, sheet: Sheet, cells: str | None, by: str, fields: Mapping[str, int] | None, count: str | None, whole: bool
    ) -> RecordBlock:
        table = read_table(sheet, cells, by, fields)
        table = table if whole else only_records(table, count)
        return table._replace(lines=[[*map(Cell.as_changed, line)] for line in table.lines]) if sheet.changes else table

    def _settings(self, sheet: Sheet, cells: str | None, separator: str) -> dict[str, Cell]:
        return {name: cell.as_changed() for name, cell in read_settings(sheet, cells, separator).items()}

    def _sheet(self, name: str) -> Sheet:
        source, sheets, is_lone_csv = self._contents
        if not source:
            raise InputError('this game has no workbook: set `workbook = "cards.xlsx"` in its class, or pass --data')
        found = sheets if is_lone_csv else _sheets_named(name, sheets)
        if not found:
            raise InputError(f"{source} has no sheet {name!r}. {nearest(name, self.sheets)}")
        if len(found) > 1:
            raise InputError(f"{name!r} could be {' or '.join(s.source for s in found)}. Rename one of them.")
        return found[0]


def replace_data(own: Workbook, source: str | os.PathLike[str]) -> Workbook:
    """Return the workbook for `--data`: a lone CSV file replaces one of a game's sheets, and anything else all."""
    book = Workbook.open(source)
    sheets = own._contents.sheets
    if book._contents.is_lone_csv and sheets:
        [csv] = book._contents.sheets
        old = _sheet_to_replace(csv, sheets)
        new = dataclasses.replace(csv, name=old.name)
        book._contents = own._contents._replace(sheets=[new if sheet is old else sheet for sheet in sheets])
    return book


def setting_cells(book: Workbook, sheet: str) -> dict[str, Cell]:
    """Return the cell of each setting's value."""
    return book._settings(book._sheet(sheet), None, ":")


# Files.


def read_source(source: str) -> Contents:
    """Read the sheets of a file, a folder or a link. What a file holds decides how it is read, not its extension."""
    if re.match(r"\s*https?:/", source, re.IGNORECASE):
        data, name = _download(source.strip())
        return Contents(name, read_spreadsheet(data, name))
    if not source.strip():
        raise InputError("The name of the workbook is empty. Give a file, a folder or a Google Sheet's link.")
    path = Path(source)
    try:
        path = path.expanduser()
        return _read_folder(path) if path.is_dir() else _read_file(path, path.name)
    except FileNotFoundError:
        raise InputError(f"There is no file {source}. {_similar_files(path)}".strip()) from None
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"{source} cannot be read: {getattr(error, 'strerror', error)}.") from None


def _read_file(path: Path, source: str) -> Contents:
    check_file_size(path.stat().st_size, source)
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    check_file_size(len(data), source)  # a pipe has no size until it is read
    if is_spreadsheet(data):
        return Contents(source, read_spreadsheet(data, source))
    return Contents(source, [read_delimited(data, path.stem, source)], is_lone_csv=True)


def _read_folder(folder: Path) -> Contents:
    name = folder.resolve().name
    sheets: list[Sheet] = []
    for path in _files(folder, _CSV_SUFFIXES):
        sheets += _read_file(path, f"{name}/{path.name}").sheets
        check_cells(sum(len(sheet.rows) * sheet.width for sheet in sheets), f"{name}/{path.name}")
    if not sheets:
        raise InputError(f"The folder {folder} holds no CSV files. {_similar_files(folder / '*')}".strip())
    return Contents(name, sheets)


def _files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Return a folder's files with these suffixes, without hidden ones and the lock files of an open spreadsheet."""
    visible = (path for path in folder.glob("*") if not path.name.startswith((".", "~$")))
    return sorted(path for path in visible if path.suffix.lower() in suffixes and path.is_file())


def _similar_files(path: Path) -> str:
    names = [other.name for other in _files(path.parent, _SUFFIXES)]
    return nearest(path.name, names) if names else ""


# Google Sheets.


def _download(link: str) -> tuple[bytes, str]:
    """Download a shared Google Sheet as .xlsx. Return its bytes, and a short name for it in messages."""
    from http.client import HTTPException  # these are slow to import, and most games read a file
    from urllib.error import HTTPError

    parts = _LINK.match(link)
    if not parts:
        raise InputError(
            f"{link} is not a Google Sheet's link, which has /spreadsheets/d/ in it. "
            "Copy the link from the sheet's Share button, or download the file."
        )
    export = "e/{id}/pub?output=xlsx" if parts["published"] else "{id}/export?format=xlsx"
    address = f"{{scheme}}://{{host}}/spreadsheets/d/{export}".format_map(parts.groupdict())
    try:
        with _web_only_opener().open(address, timeout=TIMEOUT_SECONDS) as response:
            data = _read_response(response, link)
    except HTTPError as error:
        error.close()
        if error.code in (401, 403, 404, 410):
            raise _not_shared_error(link) from None
        raise _unreachable_error(link, f"HTTP {error.code}") from None
    except (OSError, HTTPException, ValueError) as error:
        raise _unreachable_error(link, getattr(error, "reason", error)) from None
    if not is_spreadsheet(data):  # a sign-in page
        raise _not_shared_error(link)
    return data, f"Google Sheet {parts['id'][:12]}"


def _web_only_opener() -> "OpenerDirector":
    """Return an opener that, unlike urllib's own, cannot be redirected to ftp."""
    from urllib import request

    opener = request.OpenerDirector()
    proxies = {scheme: proxy for scheme, proxy in request.getproxies().items() if scheme in ("http", "https")}
    for handler in (
        request.ProxyHandler(proxies),
        request.HTTPHandler(),
        request.HTTPSHandler(),
        request.HTTPRedirectHandler(),
        request.HTTPErrorProcessor(),
        request.HTTPDefaultErrorHandler(),
        request.UnknownHandler(),
    ):
        opener.add_handler(handler)
    return opener


def _read_response(response: "HTTPResponse", link: str) -> bytes:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    data = bytearray()
    while chunk := response.read1(MEGABYTE):
        data += chunk
        check_file_size(len(data), link)
        if time.monotonic() > deadline:
            raise TimeoutError("timed out")
    return bytes(data)


def _not_shared_error(link: str) -> InputError:
    return InputError(
        f"{link} is not shared, or does not exist. In Google Sheets, press Share and set General access "
        "to 'Anyone with the link'. Or choose File > Download > Microsoft Excel, and use that file."
    )


def _unreachable_error(link: str, reason: object) -> InputError:
    return InputError(f"{link} could not be downloaded ({reason}). Try again, or download it as an .xlsx file.")


# Finding a sheet.


def _sheets_named(name: str, sheets: list[Sheet]) -> list[Sheet]:
    """Return the sheets of exactly this name, or else those that differ from it in case and spacing."""
    exact = [sheet for sheet in sheets if sheet.name == name]
    return exact or [sheet for sheet in sheets if _normalize_name(sheet.name) == _normalize_name(name)]


def _sheet_to_replace(csv: Sheet, sheets: list[Sheet]) -> Sheet:
    """Return the sheet that a CSV file is named after, else the only one, else the one that it looks like."""
    # Google names a download "Book - Sheet.csv", and a browser adds " (1)" to the second one.
    for stem in (csv.name, re.sub(r" ?\([0-9]+\)$", "", csv.name)):
        parts = stem.split(" - ")
        for start in range(len(parts)):
            if len(found := _sheets_named(" - ".join(parts[start:]), sheets)) == 1:
                return found[0]
    if len(sheets) == 1:
        return sheets[0]
    names = _names(csv)
    scores = [sum(map(_similarity, names, _names(sheet))) for sheet in sheets]
    best = [sheet for sheet, score in zip(sheets, scores, strict=True) if score == max(scores)]
    if len(best) == 1:
        return best[0]
    problem = "matches more than one sheet" if max(scores) else "matches no sheet by its name or headings"
    raise InputError(
        f"{csv.source} {problem}. Name the file after the one that it replaces: "
        f"{' or '.join(f'{sheet.name}.csv' for sheet in best)}."
    )


def _normalize_name(name: str) -> str:
    return re.sub(r"[\s_-]+", "", clean_text(name).casefold())


def _names(sheet: Sheet) -> list[set[str]]:
    """Return the sheet's headings, and its names if read as settings, which also covers records by column."""
    headings: set[str] = set()
    settings: set[str] = set()
    with suppress(InputError):
        headings = set(read_table(sheet, None, "row", None).columns)
    with suppress(InputError):
        settings = set(read_settings(sheet))
    return [headings, settings]


def _similarity(new: set[str], old: set[str]) -> float:
    """Return the Jaccard index, or 0 unless most of the smaller set is in the other."""
    shared = len(new & old)
    return shared / len(new | old) if 2 * shared > min(len(new), len(old)) else 0
