"""Reading the sheets of an Excel or OpenDocument file with calamine.

Calamine reads error cells and uncalculated formulas as blanks, and it allocates a sheet's whole rectangle, so one
far-off cell would end the process. A scan of the file finds both before calamine opens it. The scan also notes merged
cells and formulas.
"""

import io
import math
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import product
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from playbench.core.errors import InputError
from playbench.sheets.formulas import ExcelTable, from_open_document, shifted, with_plain_references
from playbench.sheets.grid import (
    MAX_CELLS,
    MAX_UNPACKED_BYTES,
    MEGABYTE,
    Content,
    Fault,
    Sheet,
    address,
    check_cells,
    column_number,
    not_a_spreadsheet_error,
    password_error,
    trim_blanks,
)
from playbench.sheets.values import clean_text, decimal_mark, round_number

_ZIP = b"PK\x03\x04"  # .xlsx, .xlsm and .ods
_COMPOUND = b"\xd0\xcf\x11\xe0"  # .xls, and an .xlsx that has a password
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")

_UNCALCULATED = Fault(
    "the formula has no saved result. Open the file in a spreadsheet program, recalculate, and save it."
)
_ODS_MANIFEST = "META-INF/manifest.xml"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_XLSXWRITER = "124519"  # the `calcId` that it saves
_SUMMARY = re.compile(r"(?:of:)?=?(?:ROUND\()?(?:SUM|SUBTOTAL|AVERAGE|MEDIAN|MIN|MAX|COUNT)[A-Z]*\([^!]*")
_RANGE = re.compile(r"(?<![\w.])\.?([A-Z]{1,3})([0-9]{1,7}):\.?([A-Z]{1,3})([0-9]{1,7})")


@dataclass
class _SheetScan:
    """What was found in one sheet. Rows and columns count from 0."""

    faults: dict[tuple[int, int], Fault] = field(default_factory=dict)
    merges: list[tuple[range, range]] = field(default_factory=list)
    summaries: dict[str, str] = field(default_factory=dict)
    """The same as `Sheet.summaries`."""
    formulas: dict[tuple[int, int], str] = field(default_factory=dict)
    hides_formulas: bool = False


def is_spreadsheet(data: bytes) -> bool:
    return data.startswith((_ZIP, _COMPOUND))


def read_spreadsheet(data: bytes, source: str) -> list[Sheet]:
    from python_calamine import PasswordError

    if data.startswith(_COMPOUND) and _ENCRYPTED in data:
        raise password_error(source)
    try:
        return _read_sheets(data, source)
    except PasswordError:
        raise password_error(source) from None
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine's Rust is not an Exception
        raise InputError(
            f"{source} is damaged or incomplete ({error}). Save it again from a spreadsheet program."
        ) from None


def _read_sheets(data: bytes, source: str) -> list[Sheet]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    scans = _scan_archive(data, source) if data.startswith(_ZIP) else _scan_xls(data)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    grids: dict[str, list[list[Content]]] = {}
    cells = 0
    for name in (sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet):
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        cells += math.prod(last + 1 for last in sheet.end) if sheet.end else 0
        check_cells(cells, f"{source}, sheet {name!r}")
        grids[name] = [list(map(_cell_content, row)) for row in sheet.to_python(skip_empty_area=False)]
    return [_make_sheet(name, rows, scans.get(name, _SheetScan()), source) for name, rows in grids.items()]


def _make_sheet(name: str, rows: list[list[Content]], scan: _SheetScan, source: str) -> Sheet:
    for (row, column), fault in scan.faults.items():
        rows += ([] for _ in range(row + 1 - len(rows)))
        rows[row] += [""] * (column + 1 - len(rows[row]))
        rows[row][column] = fault
    height, width = len(trim_blanks(rows)), max(map(len, rows), default=0)
    merged = {
        address(row, column): [down.start, across.start]
        for down, across in scan.merges
        for row in range(down.start, min(down.stop, height))
        for column in range(across.start, min(across.stop, width))
        if (row, column) != (down.start, across.start)
    }
    decimal = decimal_mark([cell for row in rows for cell in row if isinstance(cell, str)])
    formulas = {address(*position): formula for position, formula in scan.formulas.items()}
    place = f"{source}, sheet {name!r}"
    return Sheet(name, place, rows, decimal, "", scan.summaries, merged, formulas, scan.hides_formulas)


def _cell_content(value: str | int | float | date | time | timedelta) -> Content:
    match value:
        case str():
            return clean_text(value)
        case float():
            return round_number(value) if math.isfinite(value) else Fault.for_error("#NUM!")
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case date() | time():
            return value.isoformat()
        case timedelta():
            minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
            return f"{'-' * (value < timedelta())}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
        case _:
            return value


# The scan.


def _scan_xls(data: bytes) -> dict[str, _SheetScan]:
    """Return each sheet's scan, by name, for the old .xls format. Its formulas cannot be read."""
    import xlrd

    scans = {}
    for sheet in xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()):
        faults = {
            (row, column): Fault.for_error(xlrd.error_text_from_code.get(cell.value, "#ERROR!"))
            for row in range(sheet.nrows)
            for column, cell in enumerate(sheet.row(row))
            if cell.ctype == xlrd.XL_CELL_ERROR
        }
        merges = [(range(*ends[:2]), range(*ends[2:])) for ends in sheet.merged_cells]
        scans[sheet.name] = _SheetScan(faults, merges, hides_formulas=True)
    return scans


def _scan_archive(data: bytes, source: str) -> dict[str, _SheetScan]:
    """Return each sheet's scan, by name, for an .xlsx or .ods file. A workbook past the limits is an InputError."""
    with ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{source} unpacks to more than the limit of {MAX_UNPACKED_BYTES // MEGABYTE} MB.")
        parts = archive.namelist()
        if "xl/workbook.xml" in parts:
            return _scan_xlsx(archive, _Extent(source))
        if _ODS_MANIFEST in parts and b"encryption-data" in archive.read(_ODS_MANIFEST):
            raise password_error(source)
        if "content.xml" not in parts or b"spreadsheet" not in archive.read("mimetype"):
            raise not_a_spreadsheet_error(source)
        return _scan_ods(archive, _Extent(source))


class _Extent:
    """The rectangles from A1 that hold each sheet's filled cells, kept within the limit."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.sheet = ""
        self.earlier = self.height = self.width = 0

    def begin(self, sheet: str) -> None:
        self.earlier += self.height * self.width
        self.sheet, self.height, self.width = sheet, 0, 0

    def include(self, row: int, column: int) -> None:
        self.height, self.width = max(self.height, row + 1), max(self.width, column + 1)
        if (cells := self.earlier + self.height * self.width) > MAX_CELLS:
            check_cells(cells, f"{self.source}, sheet {self.sheet!r}, cell {address(row, column)}")


def _scan_xlsx(archive: ZipFile, extent: _Extent) -> dict[str, _SheetScan]:
    book = fromstring(archive.read("xl/workbook.xml"))
    scans: dict[str, _SheetScan] = {}
    results: dict[tuple[str, int, int], str] = {}
    parts = dict(_xlsx_parts(archive, book))
    tables = {name: table for sheet, part in parts.items() for name, table in _xlsx_tables(archive, sheet, part)}
    for number, (sheet, part) in enumerate(parts.items()):
        formulas = _XlsxFormulas(_defined_names(book, number), tables)
        extent.begin(sheet)
        scan = scans[sheet] = _SheetScan()
        shared: dict[str | None, str] = {}  # a formula that was filled across is written only in its first cell
        for row, column, cell in _xlsx_cells(archive, part, scan.merges):
            extent.include(row, column)
            formula, value = cell.find("{*}f"), cell.findtext("{*}v", "")
            if text := formulas.read(formula, row, column):
                scan.formulas[row, column] = text
            if cell.get("t") == "e":
                scan.faults[row, column] = Fault.for_error(value or "#ERROR!")
            elif formula is not None and (value or cell.get("t") in ("str", "inlineStr")):
                results[sheet, row, column] = value or cell.findtext("{*}is/{*}t", "")
                if formula.text:
                    shared[formula.get("si")] = _summary_direction(formula.text, row, column)
                if others := shared.get(formula.get("si")):
                    scan.summaries[address(row, column)] = others
            elif formula is not None:
                scan.faults[row, column] = _UNCALCULATED
    # Libraries that cannot calculate save 0 for a formula, and ask for a recalculation on opening.
    recalculation = book.find("{*}calcPr[@fullCalcOnLoad='1']")
    if recalculation is not None and (recalculation.get("calcId") == _XLSXWRITER or set(results.values()) == {"0"}):
        for (sheet, row, column), result in results.items():
            if result in ("0", ""):
                scans[sheet].faults[row, column] = _UNCALCULATED
    return scans


class _XlsxFormulas:
    """Reads the formulas of one sheet in order. One that is shared or an array is written only in its first cell."""

    def __init__(self, names: dict[str, str], tables: dict[str, ExcelTable]) -> None:
        self._names, self._tables = names, tables
        self._shared: dict[str | None, tuple[str, int, int]] = {}
        self._arrays: list[tuple[range, range, str]] = []

    def read(self, formula: Element | None, row: int, column: int) -> str:
        """Return a cell's formula, or "" if it has none. An array's is in braces, as Excel shows it."""
        if formula is not None and formula.text:
            text = with_plain_references(formula.text, row, self._names, self._tables)
            if formula.get("t") == "array" and (cells := _RANGE.fullmatch(formula.get("ref", ""))):
                self._arrays.append((*_span(cells), text := f"{{{text}}}"))
            self._shared[formula.get("si")] = formula.text, row, column
            return text
        if formula is not None and formula.get("t") == "shared" and formula.get("si") in self._shared:
            text, first_row, first_column = self._shared[formula.get("si")]
            text = shifted(text, row - first_row, column - first_column)
            return with_plain_references(text, row, self._names, self._tables)
        return next((text for rows, columns, text in self._arrays if row in rows and column in columns), "")


def _defined_names(book: Element, sheet: int) -> dict[str, str]:
    """Return what each name stands for on a sheet. The sheet's own names outrank the workbook's."""
    names = book.findall("{*}definedNames/{*}definedName")
    return {
        name.get("name", "").casefold(): name.text or ""
        for scope in (None, str(sheet))
        for name in names
        if name.get("localSheetId") == scope
    }


def _xlsx_tables(archive: ZipFile, sheet: str, part: str) -> Iterator[tuple[str, ExcelTable]]:
    """Yield the tables of a sheet, each with its name in lower case."""
    folder, name = posixpath.split(part)
    parts, links = archive.namelist(), f"{folder}/_rels/{name}.rels"
    for link in fromstring(archive.read(links)) if links in parts else ():
        target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))[1:]
        table = (
            fromstring(archive.read(target)) if link.get("Type", "").endswith("/table") and target in parts else None
        )
        if table is not None and (cells := _RANGE.fullmatch(table.get("ref", ""))):
            rows, columns = _span(cells)
            rows = rows[int(table.get("headerRowCount", 1)) : len(rows) - int(table.get("totalsRowCount", 0))]
            headings = [one.get("name", "").casefold() for one in table.iterfind("{*}tableColumns/{*}tableColumn")]
            by_heading = dict(zip(headings, columns, strict=False))
            yield table.get("displayName", "").casefold(), ExcelTable(sheet, rows, by_heading)


def _summary_direction(formula: str, row: int, column: int) -> str:
    """Return "rows" or "columns" if a cell's formula sums up other rows or columns of its sheet, or else ""."""
    if not _SUMMARY.fullmatch(formula):
        return ""
    if not (cells := _RANGE.search(formula.replace("$", ""))):
        return "rows" if "SUBTOTAL" in formula else ""  # the foot of an Excel table, which names its column
    rows, columns = _span(cells)
    if len(rows) > 1 and row not in rows:
        return "rows"
    return "columns" if len(columns) > 1 and column not in columns else ""


def _span(cells: re.Match[str]) -> tuple[range, range]:
    return range(int(cells[2]) - 1, int(cells[4])), range(column_number(cells[1]) - 1, column_number(cells[3]))


def _xlsx_parts(archive: ZipFile, book: Element) -> Iterator[tuple[str, str]]:
    """Yield each sheet's name, and its file in the archive."""
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    parts = {part.lower(): part for part in archive.namelist()}
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        attributes = {_local_name(name): value for name, value in sheet.items()}
        if target := targets.get(attributes["id"]):
            yield attributes["name"], parts[posixpath.normpath(posixpath.join("/xl", target))[1:].lower()]


def _xlsx_cells(archive: ZipFile, part: str, merges: list[tuple[range, range]]) -> Iterator[tuple[int, int, Element]]:
    """Yield the cells that hold something, and add to `merges`. A row or cell with no address follows the last."""
    row = 0
    with archive.open(part) as stream:
        for _, element in iterparse(stream):
            if _local_name(element.tag) == "mergeCell" and (cells := _RANGE.fullmatch(element.get("ref", ""))):
                merges.append(_span(cells))
            if _local_name(element.tag) != "row":
                continue
            row, column = int(element.get("r", row + 1)), 0
            for cell in element:
                reference = cell.get("r", "").upper()
                letters = reference.rstrip("0123456789")
                column = column_number(letters) or column + 1
                if len(cell):
                    yield int(reference[len(letters) :] or row) - 1, column - 1, cell
            element.clear()


def _scan_ods(archive: ZipFile, extent: _Extent) -> dict[str, _SheetScan]:
    scans: dict[str, _SheetScan] = {}
    names: dict[str, str] = {}
    row = 0
    with archive.open("content.xml") as stream:
        for event, element in iterparse(stream, ("start", "end")):
            if (event, element.tag) == ("start", f"{_TABLE}table"):
                extent.begin(element.get(f"{_TABLE}name", ""))
                scans[extent.sheet], row = _SheetScan(), 0
            elif (event, element.tag) == ("end", f"{_TABLE}table-row"):
                rows = range(row, row + int(element.get(f"{_TABLE}number-rows-repeated", 1)))
                for columns, cell in _ods_cells(element):
                    extent.include(rows[-1], columns[-1])
                    _scan_ods_cell(scans[extent.sheet], cell, rows, columns)
                row = rows.stop
                element.clear()
            elif (event, element.tag) == ("end", f"{_TABLE}named-range"):
                cells = from_open_document(f"[{element.get(f'{_TABLE}cell-range-address')}]")
                names[element.get(f"{_TABLE}name", "").casefold()] = cells
    for scan in scans.values():
        scan.formulas = {at: with_plain_references(text, at[0], names, {}) for at, text in scan.formulas.items()}
    return scans


def _scan_ods_cell(scan: _SheetScan, cell: Element, rows: range, columns: range) -> None:
    row, column = rows.start, columns.start
    if fault := _ods_fault(cell):
        scan.faults |= dict.fromkeys(product(rows, columns), fault)
    if others := _summary_direction(cell.get(f"{_TABLE}formula", ""), row, column):
        scan.summaries[address(row, column)] = others
    if formula := from_open_document(cell.get(f"{_TABLE}formula", "")):
        scan.formulas |= dict.fromkeys(product(rows, columns), formula)
        height, width = (int(cell.get(f"{_TABLE}number-matrix-{lines}-spanned", 1)) for lines in ("rows", "columns"))
        if 1 < height * width <= MAX_CELLS:
            array = product(range(row, row + height), range(column, column + width))
            scan.formulas |= dict.fromkeys(array, f"{{{formula}}}")
    height, width = (int(cell.get(f"{_TABLE}number-{lines}-spanned", 1)) for lines in ("rows", "columns"))
    if height * width > 1:
        scan.merges.append((range(row, row + height), range(column, column + width)))


def _ods_cells(row: Element) -> Iterator[tuple[range, Element]]:
    columns = range(0)
    for cell in row:
        columns = range(columns.stop, columns.stop + int(cell.get(f"{_TABLE}number-columns-repeated", 1)))
        if any(name.startswith(_OFFICE) or name == f"{_TABLE}formula" for name in cell.attrib):
            yield columns, cell


def _ods_fault(cell: Element) -> Fault | None:
    if cell.get(f"{_CALC}value-type") == "error":
        return Fault.for_error("".join(cell.itertext()).strip())
    has_result = len(cell) or f"{_OFFICE}value-type" in cell.attrib
    return None if has_result else _UNCALCULATED


def _local_name(tag: str) -> str:
    """Return a name without its namespace, which differs between the two dialects of xlsx."""
    return tag.rpartition("}")[2]
