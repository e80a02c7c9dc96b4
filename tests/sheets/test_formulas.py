"""Formulas that depend on a changed cell. LibreOffice says what they should come to."""

import shutil
import subprocess
from pathlib import Path

import pytest
import xlsxwriter

from playbench import InputError, Workbook
from playbench.sheets.changes import CellIndex, WatchedWorkbook, with_cells
from playbench.sheets.formulas import shifted

FORMULAS = [
    "=-B2^2+10%*(B3-1)/4",
    '=ROUND(B2/2,0)&" or "&ROUNDUP(-B2/3,1)',
    '=IF(AND(B2>4,NOT(A2="IMP")),1,IF(B2<>5,"a ""b""",MOD(-B2,3)))',
    "=SUM(B:B)+AVERAGE(B2:B3,1)+MAX(B2:C3)+MEDIAN(B2:B3)+COUNT(A1:B3)",
    "=SUMPRODUCT(B2:B3,C2:C3)*Rate",
    "=VLOOKUP(\"imp\",A2:B3,2,FALSE)+VLOOKUP(B2,'It''s odd'!A2:B3,2)",
    "=INT(SQRT(ABS(E1)))+C2+D9",
    "=COUNTIF(B3:B3,1)",
]


def write(path, cost):
    with xlsxwriter.Workbook(path) as book:
        cards, other = book.add_worksheet("Cards"), book.add_worksheet("It's odd")
        columns = [{"header": "Name"}, {"header": "Cost"}, {"header": "Worth", "formula": "=[@Cost]*2"}]
        cards.add_table("A1:C3", {"name": "Deck", "data": [["Imp", cost], ["Orc", 1]], "columns": columns})
        for row, formula in enumerate(FORMULAS):
            cards.write_formula(row, 4, formula, None, "")
        for row in (1, 2):
            cards.write_formula(row, 2, "=Deck[[#This Row],[Cost]]*2", None, "")
        for row, values in enumerate([[3], [0, 10], [5, 20]]):
            other.write_row(row, 0, values)
        book.define_name("Rate", "='It''s odd'!$A$1")


def change(book, key, value):
    cell = CellIndex(WatchedWorkbook(book)).find(key)
    return with_cells(book, [(cell, cell.content_for(value))])


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("kind", ["xlsx", "ods"])
def test_formulas_come_to_what_libreoffice_makes_of_them(tmp_path, tmp_path_factory, kind):
    for cost in (2, 5):
        write(tmp_path / f"{cost}.xlsx", cost)
    profile = f"-env:UserInstallation={(tmp_path_factory.getbasetemp() / 'office').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", "saved", "2.xlsx", "5.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)
    before, after = (Workbook.open(tmp_path / "saved" / f"{cost}.{kind}") for cost in (2, 5))
    assert change(before, "Cards.Imp.cost", 5).values("Cards") == after.values("Cards") != before.values("Cards")


@pytest.mark.parametrize(
    ("formula", "saved"),
    [
        ("=COUNTIF(B2:B3,2)", 1),
        ('=INDIRECT("B"&2)', 2),
        ("=B2*2", 5),
        ("=B2+D2", 2),
        ("{=B2:B3*2}", 4),
        ("=1/(B2-3)", -1),
    ],
)
def test_a_formula_that_cannot_be_worked_out_is_an_error_only_where_it_is_read(tmp_path, formula, saved):
    with xlsxwriter.Workbook(tmp_path / "game.xlsx") as book:
        sheet = book.add_worksheet("Cards")
        for row, values in enumerate([["Name", "Cost"], ["Imp", 2], ["Orc", 4], ["Total"]]):
            sheet.write_row(row, 0, values)
        sheet.write_formula("B4", "=SUBTOTAL(9,B2:B3)", None, 6)
        sheet.write_formula("D2", formula, None, saved)
    changed = change(Workbook.open(tmp_path / "game.xlsx"), "Cards.Imp.cost", 3)
    assert [card.cost for card in changed.records("Cards")] == [3, 4]
    with pytest.raises(InputError, match=r"cell D2: its formula may depend on cell B2 .* as Cards\.D2=VALUE"):
        changed.values("Cards", "D2")


def test_a_filled_formula_moves_its_relative_references_only():
    assert shifted("""LOG10(Z1)+$A1*'B2'!A$1&"C3"&SUM(B:B)""", 2, 1) == """LOG10(AA3)+$A3*'B2'!B$1&"C3"&SUM(C:C)"""


def test_the_old_excel_format_is_refused_as_it_hides_its_formulas():
    book = Workbook.open(Path(__file__).with_name("old.xls"))
    with pytest.raises(InputError, match=r"Save it as \.xlsx"):
        change(book, f"{book.sheets[0]}.B2", 1)
