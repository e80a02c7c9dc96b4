import openpyxl
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

from playbench import Workbook


@pytest.fixture
def csv_book(tmp_path):
    def make(content, name="cards.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return Workbook.open(tmp_path / name)

    return make


@pytest.fixture
def xlsx_file(tmp_path):
    def make(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name.replace("_", " "))
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "game.xlsx")
        return tmp_path / "game.xlsx"

    return make


@pytest.fixture
def xlsx_book(xlsx_file):
    return lambda **sheets: Workbook.open(xlsx_file(**sheets))


@pytest.fixture
def ods_book(tmp_path):
    def cell(value):
        if isinstance(value, dict):
            return TableCell(**value)
        if not isinstance(value, str):
            return TableCell(valuetype="float", value=value)
        made = TableCell(valuetype="string")
        made.addElement(P(text=value))
        return made

    def make(rows, last_row_repeats=1):
        book, table = OpenDocumentSpreadsheet(), Table(name="Cards")
        for values in rows:
            row = TableRow(numberrowsrepeated=last_row_repeats if values is rows[-1] else 1)
            for value in values:
                row.addElement(cell(value))
            table.addElement(row)
        book.spreadsheet.addElement(table)
        book.save(tmp_path / "game.ods")
        return Workbook.open(tmp_path / "game.ods")

    return make
