"""The sheets of an Excel or OpenDocument file."""

import io
import math
from datetime import date, datetime, time, timedelta
from typing import TYPE_CHECKING

from playbench.core.errors import InputError
from playbench.sheets.cells import clean
from playbench.sheets.errors import locked
from playbench.sheets.grid import Content, Fault, Sheet, address, trimmed
from playbench.sheets.limits import check_cells
from playbench.sheets.numerals import decimal_mark, tidy

if TYPE_CHECKING:
    from playbench.sheets.survey import Survey

_ZIP = b"PK\x03\x04"  # .xlsx, .xlsm and .ods
_COMPOUND = b"\xd0\xcf\x11\xe0"  # .xls, and an .xlsx that has a password
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def is_spreadsheet(data: bytes) -> bool:
    return data.startswith((_ZIP, _COMPOUND))


def read_spreadsheet(data: bytes, source: str) -> list[Sheet]:
    from python_calamine import PasswordError

    if data.startswith(_COMPOUND) and _ENCRYPTED in data:
        raise locked(source)
    try:
        return _sheets(data, source)
    except PasswordError:
        raise locked(source) from None
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine's Rust is not an Exception
        raise InputError(
            f"{source} is damaged or incomplete ({error}). Save it again from a spreadsheet program."
        ) from None


def _sheets(data: bytes, source: str) -> list[Sheet]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    from playbench.sheets.survey import Survey, survey_archive, survey_xls

    surveys = survey_archive(data, source) if data.startswith(_ZIP) else survey_xls(data)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    grids: dict[str, list[list[Content]]] = {}
    cells = 0
    for name in (sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet):
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        cells += math.prod(last + 1 for last in sheet.end) if sheet.end else 0
        check_cells(cells, f"{source}, sheet {name!r}")
        grids[name] = [list(map(_content, row)) for row in sheet.to_python(skip_empty_area=False)]
    return [_sheet(name, rows, surveys.get(name, Survey()), source) for name, rows in grids.items()]


def _sheet(name: str, rows: list[list[Content]], survey: "Survey", source: str) -> Sheet:
    for (row, column), fault in survey.faults.items():
        rows += ([] for _ in range(row + 1 - len(rows)))
        rows[row] += [""] * (column + 1 - len(rows[row]))
        rows[row][column] = fault
    height, width = len(trimmed(rows)), max(map(len, rows), default=0)
    merged = {
        address(row, column): [down.start, across.start]
        for down, across in survey.merges
        for row in range(down.start, min(down.stop, height))
        for column in range(across.start, min(across.stop, width))
        if (row, column) != (down.start, across.start)
    }
    decimal = decimal_mark([cell for row in rows for cell in row if isinstance(cell, str)])
    return Sheet(name, f"{source}, sheet {name!r}", rows, decimal, summaries=survey.summaries, merged=merged)


def _content(value: str | int | float | date | time | timedelta) -> Content:
    match value:
        case str():
            return clean(value)
        case float():
            return tidy(value) if math.isfinite(value) else Fault.showing("#NUM!")
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case date() | time():
            return value.isoformat()
        case timedelta():
            minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
            return f"{'-' * (value < timedelta())}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
        case _:
            return value
