import pickle

import pytest

from playbench import InputError, Record, Workbook

CARDS = [Record(name="Imp", hit_points=3), Record(name="Ogre", hit_points=8)]


@pytest.mark.parametrize(
    "text",
    [
        "Name,Hit points\nImp,3\nOgre,8",
        "\n,\nNAME , hit_points,,\nImp,3,,\n , \nOgre,8\n\n",
        "Monsters\nSecond draft\nName,Hit points\nImp,3\nOgre,8",
        ",Name,Hit points\n0,Imp,3\n1,Ogre,8",
        "Name,Hit points\nImp,3,,too weak?\nOgre,8\n,,,ask Sam",
        "Name,Hit points\n\nImp,3,,too weak?\n\nOgre,8,,too strong?",
        "Name,Hit points\nImp,3\nName,Hit points\nOgre,8",
        "Name,Hit points\nImp,3\nOgre,8\n\nTotal,11",
    ],
)
def test_rows_become_records(csv_book, text):
    assert csv_book(text).records("Cards") == CARDS


def test_a_note_of_two_cells_is_a_title_before_a_blank_row(csv_book):
    assert csv_book("Version,3\n\nname,2,3\nImp,4,5").records("Cards") == [Record(name="Imp", **{"2": 4, "3": 5})]


def test_a_card_called_total_stays(csv_book):
    assert csv_book("name,cost\nImp,3\nTotal,5").records("Cards")[-1] == Record(name="Total", cost=5)


def test_a_note_in_a_lone_column_is_not_taken_for_the_header(csv_book):
    with pytest.raises(InputError, match="cell B3: 'rare' has no heading"):
        csv_book("name,\nImp,\nOgre,rare\nElf,").records("Cards")


def test_a_noted_row_after_a_gap_is_not_taken_for_the_header(csv_book):
    with pytest.raises(InputError, match="cell C4: 'new' has no heading"):
        csv_book("name,cost\nImp,1\n\nOgre,2,new\nElf,3,new").records("Cards")


def test_columns_become_records(xlsx_book):
    book = xlsx_book(Cards=[["Monsters"], ["Name", "Imp", None, "Ogre"], ["Hit points", 3, None, 8]])
    assert book.records("Cards", by="column") == CARDS


def test_fields_number_a_table_without_headings(csv_book):
    fields = {"name": 1, "Hit points": 3}
    assert csv_book("-,Imp,x,3\n-,Ogre,y,8").records("Cards", "B:D", fields=fields) == CARDS
    assert csv_book("Imp,Ogre\nx,y\n3,8").records("Cards", by="column", fields=fields) == CARDS
    assert csv_book("Imp").records("Cards", "A:C", fields=fields) == [Record(name="Imp", hit_points="")]


@pytest.mark.parametrize("cells", ["C2:D4", "C2:D", "c:d", "$C$2:$D$999999", "D4:C2", "C2:XFD"])
def test_a_range_picks_one_block(csv_book, cells):
    book = csv_book("id,x\n1,2,Name,Hit points\n3,4,Imp,3\n5,6,Ogre,8\n7,8")
    assert book.records("Cards", cells) == CARDS


def test_repeated_columns_gather_into_a_list(csv_book):
    cards = csv_book("tag,name,Tag\nfire,Imp,2\n,Ogre,earth\n,Elf,").records("Cards")
    assert [card.tag for card in cards] == [["fire", 2], ["earth"], []]


def test_the_count_column_makes_copies(csv_book):
    book = csv_book("name,Count,copies\nImp,2,0\nOgre,,0\nElf,0,1")
    assert book.records("Cards") == [Record(name="Imp", copies=0)] * 2 + [Record(name="Ogre", copies=0)]
    assert book.records("Cards", count="Copies") == [Record(name="Elf", count=0)]
    assert [card.count for card in book.records("Cards", count=None)] == [2, "", 0]


def test_a_blank_is_empty_text_and_a_word_stays_text(xlsx_book):
    book = xlsx_book(Cards=[["#", "cost"], [1, "   "], [2, None], [3, "X"], [4, " 4 "]])
    assert [(card["#"], card.cost) for card in book.records("Cards")] == [(1, ""), (2, ""), (3, "X"), (4, 4)]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("name,count\nImp,two", {}, r"cards.csv, cell B2 \(count\): 'two' is not a number of copies"),
        ("name,count\nImp,-1", {}, "cell B2"),
        ("name,count\nImp,1.5", {}, "cell B2"),
        ("name,count\nImp,true", {}, "cell B2"),
        ("name,count\nImp,99999999999", {}, "cell B2: .* limit of 100,000"),
        ("count,count\n1,2", {}, "2 'count' columns"),
        ("name,copies\nImp,2", {"count": "copys"}, "Did you mean 'copies'"),
        ("name,cost\nImp, the small,2", {}, "cell C2: '2' has no heading.*put quotes"),
        ("VP+,VP-\n1,2", {}, "would both be called 'vp'"),
        ("name\nImp", {"cells": "A1..B2"}, "not a range"),
        ("name\nImp", {"cells": "A0:B2"}, "not a range"),
        ("name\nImp", {"cells": "F:H"}, "empty in F:H"),
        ("name\nImp", {"by": "col"}, "'row' or 'column'"),
        ("Imp,2", {"fields": {"name": 0}}, "'name' needs a number from 1 to 2"),
    ],
)
def test_a_mistake_is_named_with_its_place(csv_book, text, options, message):
    with pytest.raises(InputError, match=message):
        csv_book(text).records("Cards", **options)


def test_a_record_names_its_sheet(xlsx_book):
    with pytest.raises(AttributeError, match=r"game\.xlsx, sheet 'Cards' has no column 'nme'"):
        _ = xlsx_book(Cards=[["name"], ["Imp"]]).records("Cards")[0].nme


def test_values_lie_as_in_the_sheet(xlsx_book):
    book = xlsx_book(Map=[[], [None, "#", 0], [None, "[1]"]])
    assert book.values("Map") == [["", "", ""], ["", "#", 0], ["", [1], ""]]
    assert book.values("Map", "C2:D4") == [[0, ""], ["", ""], ["", ""]]
    with pytest.raises(InputError, match="limit of 1,000,000 cells"):
        book.values("Map", "A1:XFD999999")


def test_sheet_names_ignore_case_and_spacing(xlsx_book):
    book = xlsx_book(Event_cards=[[1]], Map=[])
    assert book.sheets == ["Event cards", "Map"]
    assert book.values(" eventCARDS") == [[1]]
    assert ("map" in book, "Cards" in book) == (True, False)
    with pytest.raises(InputError, match=r"no sheet 'Mpa'\. Did you mean 'Map'"):
        book.records("Mpa")


def test_an_empty_workbook_says_how_to_get_one():
    assert "Cards" not in Workbook()
    with pytest.raises(InputError, match="this game has no workbook"):
        Workbook().settings("Cards")


def test_a_pickled_workbook_needs_no_file(xlsx_file):
    path = xlsx_file(Cards=[["name", "hit points"], ["Imp", 3], ["Ogre", 8]])
    pickled = pickle.dumps(Workbook.open(path))
    path.unlink()
    assert pickle.loads(pickled).records("Cards") == CARDS
