import datetime
import random
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
import xlsxwriter

from playbench import InputError, Record, Workbook
from playbench.sheets.workbook import replace_data


def test_excel_cells_become_plain_values(xlsx_book):
    row = [
        3.0,
        0.1 + 0.2,
        True,
        datetime.date(2031, 4, 5),
        datetime.datetime(2031, 4, 5, 6, 7),
        datetime.time(8),
    ]
    assert repr(xlsx_book(Cards=[row]).values("Cards")) == repr(
        [[3, 0.3, True, "2031-04-05", "2031-04-05T06:07:00", "08:00:00"]]
    )


def test_an_ods_file_is_read_despite_its_blank_filler(ods_book):
    book = ods_book([["name", "cost"], ["Imp", 3], [{"numbercolumnsrepeated": 16384}]], 1_048_574)
    assert book.records("Cards") == [Record(name="Imp", cost=3)]


def test_content_counts_for_more_than_the_extension(xlsx_file, csv_book):
    assert csv_book(xlsx_file(Map=[[1]]).read_bytes(), "really.csv").sheets == ["Map"]
    assert csv_book("1,2", "really.xlsx").values("Map") == [[1, 2]]


def test_a_folder_has_a_sheet_for_each_csv_file(tmp_path):
    for name, text in {"cards.csv": "1", "Map.TSV": "2\t3", "._cards.csv": "\0", "notes.txt": "x"}.items():
        (tmp_path / name).write_text(text)
    book = Workbook.open(tmp_path)
    assert sorted(book.sheets) == ["Map", "cards"]
    assert book.values("map") == [[2, 3]]


@pytest.mark.parametrize(("cell", "message"), [("#REF!", "the error #REF!"), ("=1+1", "no saved result")])
def test_a_faulty_cell_is_an_error_only_when_read(xlsx_book, cell, message):
    book = xlsx_book(Cards=[["name", "cost"], ["Imp", cell]])
    assert book.records("Cards", "A:A") == [Record(name="Imp")]
    with pytest.raises(InputError, match=f"sheet 'Cards', cell B2 .*{message}"):
        book.records("Cards")


def test_a_formula_gives_its_saved_result_but_not_a_placeholder(tmp_path):
    def saved(*result):
        with xlsxwriter.Workbook(tmp_path / "game.xlsx") as book:
            book.add_worksheet("Cards").write_formula("A1", "=1+1", None, *result)
        return Workbook.open(tmp_path / "game.xlsx").values("Cards")

    assert saved(2) == [[2]]
    with pytest.raises(InputError, match="cell A1: the formula has no saved result"):
        saved()


def test_a_placeholder_is_refused_beside_formulas_that_have_results(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "game.xlsx") as book:
        sheet = book.add_worksheet("Cards")
        sheet.write_row("A1", [4, "=A1*2"])
        sheet.write_formula("C1", "=A1+1", None, 5)
    assert Workbook.open(tmp_path / "game.xlsx").values("Cards", "C1") == [[5]]
    with pytest.raises(InputError, match="cell B1: the formula has no saved result"):
        Workbook.open(tmp_path / "game.xlsx").values("Cards")


def test_a_calculated_result_of_0_is_read(tmp_path):
    """A spreadsheet program, unlike XlsxWriter, asks for no recalculation."""
    with xlsxwriter.Workbook(tmp_path / "game.xlsx") as book:
        book.calc_on_load = False
        book.add_worksheet("Cards").write_row("A1", [4, "=A1-4"])
    assert Workbook.open(tmp_path / "game.xlsx").values("Cards") == [[4, 0]]


def test_a_duration_keeps_its_sign(xlsx_book):
    durations = [datetime.timedelta(minutes=minutes) for minutes in (-90, 90, -30)]
    assert xlsx_book(Times=[durations]).values("Times") == [["-01:30:00", "01:30:00", "-00:30:00"]]


def test_an_xls_file_shows_its_errors_and_merged_cells():
    """The file was written with xlwt. Its Type is merged over two rows, and its last Count is #DIV/0!."""
    book = Workbook.open(Path(__file__).with_name("old.xls"))
    assert book.records("Cards", "A:B") == [Record(name="Imp", type="fire"), Record(name="Orc", type="fire")]
    with pytest.raises(InputError, match=r"cell C3 \(count\): the cell shows the error #DIV/0!"):
        book.records("Cards")


def test_an_ods_formula_needs_a_saved_result(ods_book):
    with pytest.raises(InputError, match="cell B1: the formula has no saved result"):
        ods_book([[1, {"formula": "of:=1+1"}]]).values("Cards")


def test_a_missing_file_gets_the_nearest_names(xlsx_file):
    with pytest.raises(InputError, match=r"There is no file .* Did you mean 'game.xlsx'"):
        Workbook.open(xlsx_file(Cards=[]).with_name("gmae.xls"))


def test_a_folder_without_csv_files_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no CSV files"):
        Workbook.open(tmp_path)


def test_a_file_cut_short_is_refused(xlsx_file, csv_book):
    with pytest.raises(InputError, match=r"cut\.xlsx is damaged"):
        csv_book(xlsx_file(Cards=[[1]]).read_bytes()[:-200], "cut.xlsx")


def test_damage_anywhere_gives_a_message_or_the_right_values(xlsx_file, csv_book):
    whole, chance = xlsx_file(Cards=[["Imp", 3]]).read_bytes(), random.Random(1)
    for at in chance.sample(range(len(whole)), 100):
        with suppress(InputError):
            assert csv_book(whole[:at] + b"\xff" + whole[at + 1 :]).values("Cards") == [["Imp", 3]]


def test_a_password_is_named(csv_book):
    with pytest.raises(InputError, match="protected by a password"):
        csv_book(b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le"), "game.xlsx")


@pytest.mark.parametrize(
    ("part", "text", "message"),
    [
        ("word/document.xml", "<a/>", "not a spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:encryption-data/>", "protected by a password"),
        ("xl/workbook.xml", " " * 2_000_000, "unpacks to more than the limit"),
    ],
    ids=["document", "locked ods", "too large"],
)
def test_other_archives_are_refused(tmp_path, monkeypatch, part, text, message):
    monkeypatch.setattr("playbench.sheets.excel_reader.MAX_UNPACKED_BYTES", 1_000_000)
    with zipfile.ZipFile(tmp_path / "game.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(part, text)
    with pytest.raises(InputError, match=message):
        Workbook.open(tmp_path / "game.xlsx")


def test_a_large_file_is_refused(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(50_000_001)
    with pytest.raises(InputError, match="limit of 50 MB"):
        Workbook.open(tmp_path / "big.csv")


def test_one_far_off_cell_is_named(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "game.xlsx") as book:
        sheet = book.add_worksheet("Cards")
        sheet.write("A1", "name")
        sheet.write("XFD1048576", "oops")
    with pytest.raises(InputError, match=r"sheet 'Cards', cell XFD1048576 .* limit of 1,000,000 cells"):
        Workbook.open(tmp_path / "game.xlsx")


def test_huge_ods_repeats_are_refused(ods_book):
    with pytest.raises(InputError, match="limit of 1,000,000 cells"):
        ods_book([[{"valuetype": "float", "value": 1, "numbercolumnsrepeated": 16384}]], 1_000_000)


def test_importing_loads_no_heavy_library():
    code = "import sys, playbench.sheets.workbook, playbench.sheets.writing; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"python_calamine", "xlsxwriter", "chardet", "urllib.request"} & set(loaded.split())


class TestReplacing:
    @pytest.fixture
    def replace(self, xlsx_book, tmp_path):
        own = xlsx_book(
            Cards=[["name", "cost", "power"], ["Imp", 1, 2]],
            Events=[["name", "text"], ["Rain", "Draw"]],
            Omens=[["name", "text"], ["Crow", "Discard"]],
            Rules=[["Name", "Value"], ["Hand size", 5], ["Gold", 3], ["Rounds", 9]],
        )

        def changed_by(name, text):
            (tmp_path / name).write_text(text)
            book = replace_data(own, tmp_path / name)
            assert book.sheets == own.sheets
            return [sheet for sheet in own.sheets if book.values(sheet) != own.values(sheet)]

        return changed_by

    @pytest.mark.parametrize(
        ("name", "text", "sheet"),
        [
            ("events.csv", "name,cost,power\nOgre,4,5", "Events"),
            ("My game - v2 - Omens (1).csv", "name,text\nOwl,Pass", "Omens"),
            ("new.csv", "Power;Name;Cost;Art\n5;Ogre;4;x", "Cards"),
            ("new.csv", "gold,4", "Rules"),
        ],
    )
    def test_a_lone_csv_replaces_one_sheet(self, replace, name, text, sheet):
        assert replace(name, text) == [sheet]

    @pytest.mark.parametrize(
        ("text", "message"),
        [("name,text\nOwl,Pass", r"more than one .*: Events.csv or Omens.csv\."), ("x,y\n1,2", "no sheet")],
    )
    def test_an_unclear_csv_is_refused(self, replace, text, message):
        with pytest.raises(InputError, match=message):
            replace("new.csv", text)

    def test_a_lone_csv_replaces_the_only_sheet(self, xlsx_book, tmp_path):
        (tmp_path / "new.csv").write_text("2")
        assert replace_data(xlsx_book(Map=[[1]]), tmp_path / "new.csv").values("Map") == [[2]]
        assert replace_data(Workbook(), tmp_path / "new.csv").values("Map") == [[2]]

    def test_a_whole_workbook_replaces_every_sheet(self, xlsx_book, xlsx_file):
        assert replace_data(xlsx_book(Cards=[], Map=[]), xlsx_file(Cards=[])).sheets == ["Cards"]
