"""A look inside an .xlsx or .ods file for what calamine does not report.

Calamine reads error cells and uncalculated formulas as blanks, and it allocates a sheet's whole rectangle,
so one far-off cell would end the process. The survey finds both before calamine opens the file.
"""

import io
import posixpath
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from playbench.core.errors import InputError
from playbench.sheets.errors import locked, not_a_spreadsheet
from playbench.sheets.grid import Fault, address, column_number
from playbench.sheets.limits import MEGABYTE, MOST_CELLS, MOST_UNPACKED_BYTES, check_cells

Faults = dict[tuple[str, int, int], Fault]  # by sheet name, row and column

_UNCALCULATED = Fault(
    "the formula has no saved result. Open the file in a spreadsheet program, recalculate, and save it."
)
_ODS_MANIFEST = "META-INF/manifest.xml"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"


def find_faults(data: bytes, source: str) -> Faults:
    """The cells with no usable value. A workbook past the limits is an InputError."""
    with ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise InputError(f"{source} unpacks to more than the limit of {MOST_UNPACKED_BYTES // MEGABYTE} MB.")
        parts = archive.namelist()
        if "xl/workbook.xml" in parts:
            return _xlsx_faults(archive, _Extent(source))
        if _ODS_MANIFEST in parts and b"encryption-data" in archive.read(_ODS_MANIFEST):
            raise locked(source)
        if "content.xml" not in parts or b"spreadsheet" not in archive.read("mimetype"):
            raise not_a_spreadsheet(source)
        return _ods_faults(archive, _Extent(source))


class _Extent:
    """The rectangles from A1 that hold each sheet's filled cells, kept within the limit."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.sheet = ""
        self.earlier = self.height = self.width = 0

    def begin(self, sheet: str) -> None:
        self.earlier += self.height * self.width
        self.sheet, self.height, self.width = sheet, 0, 0

    def reach(self, row: int, column: int) -> None:
        self.height, self.width = max(self.height, row + 1), max(self.width, column + 1)
        if (cells := self.earlier + self.height * self.width) > MOST_CELLS:
            check_cells(cells, f"{self.source}, sheet {self.sheet!r}, cell {address(row, column)}")


def _xlsx_faults(archive: ZipFile, extent: _Extent) -> Faults:
    book = fromstring(archive.read("xl/workbook.xml"))
    faults: Faults = {}
    results: dict[tuple[str, int, int], str] = {}
    for sheet, part in _xlsx_parts(archive, book):
        extent.begin(sheet)
        for row, column, cell in _xlsx_cells(archive, part):
            extent.reach(row, column)
            children = {_local(child.tag): child.text or "" for child in cell}
            if cell.get("t") == "e":
                faults[sheet, row, column] = Fault.showing(children.get("v", "#ERROR!"))
            elif "f" in children and (children.get("v") or cell.get("t") in ("str", "inlineStr")):
                results[sheet, row, column] = children.get("v", "")
            elif "f" in children:
                faults[sheet, row, column] = _UNCALCULATED
    # Libraries that cannot calculate save 0 for every formula, and ask for a recalculation on opening.
    if book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None and set(results.values()) == {"0"}:
        faults |= dict.fromkeys(results, _UNCALCULATED)
    return faults


def _xlsx_parts(archive: ZipFile, book: Element) -> Iterator[tuple[str, str]]:
    """Each sheet's name, and its file in the archive."""
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    parts = {part.lower(): part for part in archive.namelist()}
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        attributes = {_local(name): value for name, value in sheet.items()}
        if target := targets.get(attributes["id"]):
            yield attributes["name"], parts[posixpath.normpath(posixpath.join("/xl", target))[1:].lower()]


def _xlsx_cells(archive: ZipFile, part: str) -> Iterator[tuple[int, int, Element]]:
    """The cells that hold something. A row or cell with no address follows the one before it."""
    row = 0
    with archive.open(part) as stream:
        for _, element in iterparse(stream):
            if _local(element.tag) != "row":
                continue
            row, column = int(element.get("r", row + 1)), 0
            for cell in element:
                reference = cell.get("r", "").upper()
                letters = reference.rstrip("0123456789")
                column = column_number(letters) or column + 1
                if len(cell):
                    yield int(reference[len(letters) :] or row) - 1, column - 1, cell
            element.clear()


def _ods_faults(archive: ZipFile, extent: _Extent) -> Faults:
    faults: Faults = {}
    row = 0
    with archive.open("content.xml") as stream:
        for event, element in iterparse(stream, ("start", "end")):
            if (event, element.tag) == ("start", f"{_TABLE}table"):
                extent.begin(element.get(f"{_TABLE}name", ""))
                row = 0
            elif (event, element.tag) == ("end", f"{_TABLE}table-row"):
                rows = range(row, row + int(element.get(f"{_TABLE}number-rows-repeated", 1)))
                for columns, cell in _ods_cells(element):
                    extent.reach(rows[-1], columns[-1])
                    if fault := _ods_fault(cell):
                        faults |= {(extent.sheet, down, across): fault for down in rows for across in columns}
                row = rows.stop
                element.clear()
    return faults


def _ods_cells(row: Element) -> Iterator[tuple[range, Element]]:
    columns = range(0)
    for cell in row:
        columns = range(columns.stop, columns.stop + int(cell.get(f"{_TABLE}number-columns-repeated", 1)))
        if any(name.startswith(_OFFICE) or name == f"{_TABLE}formula" for name in cell.attrib):
            yield columns, cell


def _ods_fault(cell: Element) -> Fault | None:
    if cell.get(f"{_CALC}value-type") == "error":
        return Fault.showing("".join(cell.itertext()).strip())
    has_result = len(cell) or f"{_OFFICE}value-type" in cell.attrib
    return None if has_result else _UNCALCULATED


def _local(tag: str) -> str:
    """A name without its namespace, which differs between the two dialects of xlsx."""
    return tag.rpartition("}")[2]
