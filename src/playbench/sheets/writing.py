"""Rows to a CSV or Excel file: streamed, whole or not at all, and with no text read as a formula."""

import csv
import math
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, count, islice
from numbers import Real
from pathlib import Path
from typing import Any

from playbench.core.errors import InputError

Rows = Iterable[Sequence[object]]

EXCEL_ROWS = 1_048_576
_EXCEL_COLUMNS = 16_384
_EXCEL_NAME_LENGTH = 31
_EXCEL_EXACT_INTEGERS = 10**15
_ROWS_MEASURED = 100
_NARROWEST, _WIDEST = 8, 60
_FORMULA_START = re.compile(r"\s*[=+\-@\t\r]")


def write_csv(path: str | os.PathLike[str], rows: Rows) -> None:
    """Write UTF-8 with a byte-order mark, without which Excel misreads accents."""
    with (
        draft_of(path) as draft,
        draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        csv.writer(file).writerows(map(csv_cell, row) for row in rows)


def write_xlsx(path: str | os.PathLike[str], sheets: Mapping[str, Rows]) -> None:
    """Write sheets whose first row is their header. Rows past Excel's limit go on in "Name 2"."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with draft_of(path) as draft:
        book = Workbook(draft, {"constant_memory": True, "tmpdir": draft.parent, "use_zip64": True})
        bold = book.add_format({"bold": True})
        try:
            for name, rows in sheets.items():
                for page in _pages(rows):
                    _fill(book.add_worksheet(_free_name(name, book.sheetnames)), page, bold, path)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps
        finally:
            for sheet in book.worksheets():
                sheet.row_data_fh.close()


def require_writable(path: str | os.PathLike[str], option: str, *suffixes: str) -> Path:
    """Refuse a file before any time is spent on it. Its ending keeps a slip of the hand from replacing the rules."""
    file = Path(path)
    if file.suffix.casefold() not in suffixes:
        raise InputError(f"{option} takes a file that ends in {' or '.join(suffixes)}, not {os.fspath(path)!r}.")
    if not os.path.isdir(file.parent):  # noqa: PTH112 (any text)
        raise InputError(f"{option} cannot write {file}: there is no folder {file.parent}.")
    if os.path.isdir(file) or not os.access(file if os.path.exists(file) else file.parent, os.W_OK):  # noqa: PTH110, PTH112
        raise InputError(f"{option} cannot write {file}: it is a folder, or is write-protected.")
    return file


@contextmanager
def draft_of(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A file in a scratch folder beside `path`, which takes its place if nothing goes wrong."""
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise InputError(f"{path} cannot be written: it is read-only, or not a file.")
        with tempfile.TemporaryDirectory(prefix=".playbench-", dir=target.parent) as scratch:
            draft = Path(scratch, target.name)
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except FileNotFoundError:
        raise InputError(f"{path} cannot be written: there is no folder {Path(path).parent}.") from None
    except OSError as error:
        advice = " If it is open in another program, close it." if isinstance(error, PermissionError) else ""
        raise InputError(f"{path} cannot be written: {error.strerror or error}.{advice}") from None


def csv_cell(value: object) -> object:
    if value is None or (isinstance(value, int | float | Real) and value != -math.inf):
        return value
    text = str(value)
    return f"'{text}" if _FORMULA_START.match(text) else text


def _pages(rows: Rows) -> Iterator[Rows]:
    """The rows in runs that fit a sheet, each under the header. Use up one before taking the next."""
    rest = iter(rows)
    header = list(islice(rest, 1))
    yield chain(header, islice(rest, EXCEL_ROWS - 1))
    for row in rest:
        yield chain(header, [row], islice(rest, EXCEL_ROWS - 2))


def _free_name(name: str, taken: Iterable[str]) -> str:
    """A name that Excel allows, numbered if it is in use."""
    stem = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", name).strip("' ") or "Sheet"
    used = {other.lower() for other in taken}
    endings = chain([""], (f" {number}" for number in count(2)))
    names = (stem[: _EXCEL_NAME_LENGTH - len(ending)].rstrip("' ") + ending for ending in endings)
    return next(name for name in names if name.lower() not in used)


def _fill(sheet: Any, rows: Rows, bold: object, path: str | os.PathLike[str]) -> None:
    widths: dict[int, int] = {}
    for number, row in enumerate(rows):
        if len(row) > _EXCEL_COLUMNS:
            raise InputError(f"{path} cannot hold {len(row):,} columns. Write a .csv file instead.")
        for column, value in enumerate(row):
            if value is not None:
                _write_cell(sheet, number, column, value, None if number else bold)
                if number < _ROWS_MEASURED:
                    shown = f"{value:.9g}" if isinstance(value, float) else str(value)
                    widths[column] = max(widths.get(column, _NARROWEST), len(shown) + 2)
    for column, width in widths.items():
        sheet.set_column(column, column, min(width, _WIDEST))
    sheet.freeze_panes(1, 0)


def _write_cell(sheet: Any, row: int, column: int, value: object, style: object) -> None:
    """Excel has no NaN or infinity, and would round a long seed, so those are written as text."""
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
