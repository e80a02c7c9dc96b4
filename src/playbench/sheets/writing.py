"""Writing rows to a CSV or Excel file: streamed, whole or not at all, and with no text read as a formula."""

import csv
import math
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, count, islice
from numbers import Real
from pathlib import Path
from typing import Any

from playbench.core.errors import InputError
from playbench.outputs import Drafts, PathLike, draft_of, start_of_text

Rows = Iterable[Sequence[object]]

EXCEL_ROWS = 1_048_576
_EXCEL_COLUMNS = 16_384
_EXCEL_NAME_LENGTH = 31
_EXCEL_TEXT_LENGTH = 32_767
"""The limit in UTF-16, where a character may count twice."""
_PART_LENGTH = 16_000
_LONG_TEXTS = "Long texts"
_MAX_BYTES_READ = 20_000
_EXCEL_EXACT_INTEGERS = 10**15
_ROWS_MEASURED = 100
_MIN_COLUMN_WIDTH, _MAX_COLUMN_WIDTH = 8, 60
_FORMULA_START = re.compile(r"\s*[=+\-@\t\r]")


def write_csv(path: PathLike, rows: Rows, drafts: Drafts | None = None) -> None:
    """Write UTF-8 with a byte-order mark, without which Excel misreads accents."""
    with (
        draft_of(path, drafts) as draft,
        draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        csv.writer(file).writerows(map(csv_cell, row) for row in rows)


def write_xlsx(path: PathLike, sheets: Mapping[str, Rows], drafts: Drafts | None = None) -> None:
    """Write sheets whose first row is their header.

    Rows past Excel's limit go on in "Name 2". A text that is too long for a cell is kept whole in "Long texts".
    """
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with draft_of(path, drafts) as draft:
        book = Workbook(draft, {"constant_memory": True, "tmpdir": draft.parent, "use_zip64": True})
        bold, long_texts = book.add_format({"bold": True}), _LongTexts(book)
        try:
            for name, rows in sheets.items():
                for page in _pages(rows):
                    sheet = book.add_worksheet(_free_name(name, book.sheetnames))
                    _write_sheet(sheet, long_texts.shorten(sheet.name, page), bold, path)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps
        finally:
            for sheet in book.worksheets():
                with suppress(OSError):
                    sheet.row_data_fh.close()


def first_rows(file: Path) -> str:
    """Return the start of a file from this module as lines of cells between commas, to know it by.

    A workbook's lines follow one that lists its sheets. One that Excel has saved since shows no texts.
    """
    if not zipfile.is_zipfile(file):
        return start_of_text(file)
    try:
        with zipfile.ZipFile(file) as book, book.open("xl/worksheets/sheet1.xml") as sheet:
            names = re.findall('<sheet name="(.*?)"', book.read("xl/workbook.xml").decode(errors="replace"))
            rows = re.findall("<row .*?</row>", sheet.read(_MAX_BYTES_READ).decode(errors="replace"))
    except (KeyError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error):
        return ""
    names = [name for name in names if name != _LONG_TEXTS and not re.search(r" \d+$", name)]
    return "".join(f"{','.join(cells)}\n" for cells in [names, *(re.findall("<[tv]>(.*?)<", row) for row in rows)])


def csv_cell(value: object) -> object:
    """Return a value as a CSV cell. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if value is None or (isinstance(value, int | float | Real) and value != -math.inf):
        return value
    text = str(value)
    return f"'{text}" if _FORMULA_START.match(text) else text


class _LongTexts:
    """The sheet that holds, in parts, each text that is too long for its cell. It is added when first needed."""

    def __init__(self, book: Any) -> None:
        self._book = book
        self._sheet: Any = None
        self._numbers = count()

    def shorten(self, sheet: str, rows: Rows) -> Rows:
        """Yield the rows, with the start of each such text and a pointer to all of it in its place."""
        for number, row in enumerate(rows):
            yield [
                self._move(value, sheet, number, column) if isinstance(value, str) and _is_too_long(value) else value
                for column, value in enumerate(row)
            ]

    def _move(self, text: str, sheet: str, row: int, column: int) -> str:
        from xlsxwriter.utility import xl_rowcol_to_cell

        if self._sheet is None:
            self._sheet = self._book.add_worksheet(_free_name(_LONG_TEXTS, self._book.sheetnames))
            self._sheet.write_row(next(self._numbers), 0, ["sheet", "cell", "text, in parts"])
        number, parts = next(self._numbers), (text[at : at + _PART_LENGTH] for at in range(0, len(text), _PART_LENGTH))
        for at, value in enumerate([sheet, xl_rowcol_to_cell(row, column), *parts]):
            _write_cell(self._sheet, number, at, value, None)
        return f"[Too long for a cell: see row {number + 1} of the sheet {self._sheet.name}] {text[:_PART_LENGTH]}"


def _is_too_long(text: str) -> bool:
    return len(text) > _PART_LENGTH and len(text.encode("utf-16-le", errors="replace")) > 2 * _EXCEL_TEXT_LENGTH


def _pages(rows: Rows) -> Iterator[Rows]:
    """Yield the rows in runs that fit a sheet, each under the header. Use up one before taking the next."""
    rest = iter(rows)
    header = list(islice(rest, 1))
    yield chain(header, islice(rest, EXCEL_ROWS - 1))
    for row in rest:
        yield chain(header, [row], islice(rest, EXCEL_ROWS - 2))


def _free_name(name: str, taken: Iterable[str]) -> str:
    """Return a name that Excel allows, numbered if it is in use."""
    stem = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", name).strip("' ") or "Sheet"
    used = {other.lower() for other in taken}
    endings = chain([""], (f" {number}" for number in count(2)))
    names = (stem[: _EXCEL_NAME_LENGTH - len(ending)].rstrip("' ") + ending for ending in endings)
    return next(name for name in names if name.lower() not in used)


def _write_sheet(sheet: Any, rows: Rows, bold: object, path: PathLike) -> None:
    widths: dict[int, int] = {}
    for number, row in enumerate(rows):
        if len(row) > _EXCEL_COLUMNS:
            raise InputError(f"{path} cannot hold {len(row):,} columns. Write a .csv file instead.")
        for column, value in enumerate(row):
            if value is not None:
                _write_cell(sheet, number, column, value, None if number else bold)
                if number < _ROWS_MEASURED:
                    shown = f"{value:.9g}" if isinstance(value, float) else str(value)
                    widths[column] = max(widths.get(column, _MIN_COLUMN_WIDTH), len(shown) + 2)
    for column, width in widths.items():
        sheet.set_column(column, column, min(width, _MAX_COLUMN_WIDTH))
    sheet.freeze_panes(1, 0)


def _write_cell(sheet: Any, row: int, column: int, value: object, style: object) -> None:
    """Write a value by its type. Excel has no NaN or infinity, and would round a long seed, so those are text."""
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value, style)
    elif isinstance(value, int) and abs(value) < _EXCEL_EXACT_INTEGERS:
        sheet.write_number(row, column, value, style)
    elif not isinstance(value, int) and isinstance(value, float | Real) and math.isfinite(value):
        sheet.write_number(row, column, float(value), style)
    elif (text := str(value).encode(errors="replace").decode()).startswith("<r>"):
        # XlsxWriter would take this for its own markup, and copy it into the file unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text, style)
