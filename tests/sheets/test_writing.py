import csv
import math
import tracemalloc

import openpyxl
import pytest

from playbench import InputError
from playbench.sheets.writing import write_csv, write_xlsx

each_format = pytest.mark.parametrize(
    "write", [write_csv, lambda path, rows: write_xlsx(path, {"Games": rows})], ids=["csv", "xlsx"]
)


def test_csv_has_a_byte_order_mark_and_plain_values(tmp_path):
    write_csv(tmp_path / "out.csv", [["Café", "a,b"], [-3, -0.5, None, True, math.nan, -math.inf]])
    assert (tmp_path / "out.csv").read_bytes().decode() == '\ufeffCafé,"a,b"\r\n-3,-0.5,,True,nan,\'-inf\r\n'


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\tx", "\rx", "  =1"])
def test_csv_text_never_starts_a_formula(tmp_path, text):
    write_csv(tmp_path / "out.csv", [[text]])
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [[f"'{text}"]]


def test_xlsx_text_stays_text(tmp_path):
    texts = ["=1+1", "{=A1}", "http://example.invalid", "007", "<r>a & b</r>"]
    write_xlsx(tmp_path / "out.xlsx", {"Games": [texts]})
    [row] = openpyxl.load_workbook(tmp_path / "out.xlsx")["Games"]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in row] == [(t, "s", None) for t in texts]


def test_xlsx_has_typed_cells_under_a_frozen_bold_header(tmp_path):
    rows = [["a rather long heading"], [-3, None, 0.5, True, math.nan, math.inf, 2**63]]
    write_xlsx(tmp_path / "out.xlsx", {"Games": rows, "a/b?": []})
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    sheet = book["Games"]
    assert book.sheetnames == ["Games", "a b"]
    assert list(sheet.values)[1] == (-3, None, 0.5, True, "nan", "inf", "9223372036854775808")
    assert (sheet["A1"].font.b, sheet["A2"].font.b, sheet.freeze_panes) == (True, False, "A2")
    assert 21 < sheet.column_dimensions["A"].width < 26


def test_rows_past_the_limit_continue_on_another_sheet(tmp_path, monkeypatch):
    monkeypatch.setattr("playbench.sheets.writing.EXCEL_ROWS", 3)
    write_xlsx(tmp_path / "out.xlsx", {"Games": [["n"], [1], [2], [3], [4]]})
    assert {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(tmp_path / "out.xlsx")} == {
        "Games": [("n",), (1,), (2,)],
        "Games 2": [("n",), (3,), (4,)],
    }


def test_a_text_that_is_too_long_for_a_cell_is_kept_whole(tmp_path):
    fits, long, wide = "a" * 32_767, "=b" * 16_384, "🎲" * 16_384  # Excel counts a die twice
    write_xlsx(tmp_path / "out.xlsx", {"Games": [["text"], [fits, long], [wide]]})
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    kept = {(sheet, cell): "".join(filter(None, parts)) for sheet, cell, *parts in list(book["Long texts"].values)[1:]}
    assert kept == {("Games", "B2"): long, ("Games", "A3"): wide}
    assert book["Games"]["A2"].value == fits
    assert book["Games"]["B2"].value.startswith("[Too long for a cell: see row 2 of the sheet Long texts] =b=b")


@each_format
def test_rows_are_not_kept_in_memory(tmp_path, write):
    write(tmp_path / "warm", [])
    tracemalloc.start()
    write(tmp_path / "out", ([f"{number:2000}"] for number in range(2000)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2_000_000


@each_format
def test_a_failure_leaves_the_old_file_and_no_litter(tmp_path, write):
    def rows():
        yield ["new"]
        raise KeyboardInterrupt

    (tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path / "out", rows())
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "old"}


@each_format
def test_an_unwritable_path_is_an_input_error(tmp_path, write):
    with pytest.raises(InputError, match="there is no folder"):
        write(tmp_path / "missing" / "out", [])
    with pytest.raises(InputError, match="not a file"):
        write(tmp_path, [])
