import pytest

from playbench import InputError, Record
from playbench.sheets.workbook import setting_cells


@pytest.mark.parametrize(
    "text",
    [
        "Hand size: 5,Dice: [4, 6]",
        "Hand size: 5\n\nDice: [4, 6]",
        "My rules\nHand size: 5,at the start\nDice: [4, 6],",
        "Hand size,5\nDice,[4, 6]",
        "Hand size:,5\nDice:,[4, 6]",
        "Rules: draft\n\n,Hand size,5,at the start: not later\n,Dice,[4, 6]",
        "My rules,draft\nName,Value,Notes\nHand size,5,7\nDice,[4, 6]",
        "Setting,Amount\nHand size,5\nDice,[4, 6]",
        "Notes,Value,Name\nat the start,5,Hand size\n,[4, 6],Dice",
        "Hand size,Dice\n5,[4, 6]",
    ],
)
def test_each_layout_makes_the_same_record(csv_book, text):
    assert csv_book(text).settings("Rules") == Record(hand_size=5, dice=[4, 6])


def test_the_separator_and_range_can_be_chosen(xlsx_book):
    book = xlsx_book(Rules=[["x", "start = 12:30"], ["y", "odds ="]])
    assert book.settings("Rules", "B:B", separator="=") == Record(start="12:30", odds="")


def test_a_value_beside_its_name_may_be_blank_or_hold_the_separator(csv_book):
    book = csv_book("trade,3:1\nbonus,\nname,Duel")
    assert book.settings("Rules") == Record(trade="3:1", bonus="", name="Duel")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nstart: 12:30", "cell A2: 'start: 12:30' needs one ':' .* and has 2"),
        ("a: 1\nb 2", "cell A2: .* and has 0"),
        ("Hand size,5\nhand_size,6", "cell B2: 'hand_size' is given twice, here and in cell B1"),
        ("a,1\n,2", "cell B2: the value '2' has no name"),
        ("a,1\nrate,1,5", "cell B2: a comma has split '1,5'"),
        ("Name,Value", "has no settings"),
    ],
)
def test_a_mistake_names_its_cell(csv_book, text, message):
    with pytest.raises(InputError, match=message):
        csv_book(text).settings("Rules")


def test_setting_cells_give_the_place_of_each_value(xlsx_book):
    book = xlsx_book(Parameters=[["Rules"], [], ["Name", "Value"], ["Hand size", "5"]])
    [(name, cell)] = setting_cells(book, "parameters").items()
    assert (name, cell.value(), cell.place) == ("hand_size", 5, "game.xlsx, sheet 'Parameters', cell B4")
