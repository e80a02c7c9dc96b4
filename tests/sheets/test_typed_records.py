from dataclasses import dataclass, field, make_dataclass
from enum import Enum
from typing import Any, Literal, NamedTuple

import pytest

from playbench import InputError


class Suit(Enum):
    DARK_RED = "r"
    BLUE = "b"


@dataclass
class Card:
    name: str
    cost: int = 1
    tags: list[str] = field(default_factory=list)

    def __post_init__(self):
        if self.cost > 9:
            raise ValueError("too dear")


class Space(NamedTuple):
    id: "str"
    links: "tuple[int, ...]" = ()


@pytest.fixture
def read(xlsx_book):
    def read_as(hint, cell):
        book = xlsx_book(Cards=[["n", "X"], [1, cell]])
        return book.records("Cards", into=make_dataclass("Thing", [("x", hint)]))[0].x

    return read_as


@pytest.mark.parametrize(
    ("hint", "cell", "value"),
    [
        (str, "007", "007"),
        (str, 7.0, "7"),
        (str, "1,234", "1,234"),
        (str, "[Tap]", "[Tap]"),
        (str, None, ""),
        (int, "3.0", 3),
        (float, 3, 3.0),
        (float, "1,5", 1.5),
        (bool, True, True),
        (bool, "No", False),
        (bool, None, False),
        (int | None, None, None),
        (int | None, 0, 0),
        (str | int, "4", 4),
        (int | str, "X", "X"),
        (int | list[int], "[1, 2]", [1, 2]),
        (list[str], "[007, true]", ["007", "true"]),
        (list[int], "2,3", [2, 3]),
        (list[int], 2, [2]),
        (list[int], None, []),
        (list[tuple[str, float]], "[[a, 1], [b, 2]]", [("a", 1.0), ("b", 2.0)]),
        (Literal["fire", "ice"], "FIRE", "fire"),
        (Literal[1, 2], 2, 2),
        (Suit, "dark red", Suit.DARK_RED),
        (Suit, "b", Suit.BLUE),
        (Any, "[1]", [1]),
    ],
)
def test_a_cell_takes_its_fields_type(read, hint, cell, value):
    assert repr(read(hint, cell)) == repr(value)


@pytest.mark.parametrize(
    ("hint", "cell", "message"),
    [
        (int, "1O", "a whole number is needed, not '1O'"),
        (int, 1.5, "a whole number is needed"),
        (int, True, "a whole number is needed"),
        (int, None, "a whole number is needed, not a blank"),
        (float, "nan", "a number is needed"),
        (float, "1,234", "'1,234' is ambiguous"),
        (bool, 2, "true or false is needed"),
        (list[int], "[1, x]", "a whole number is needed, not 'x'"),
        (list[str], "[a, b", "a list like"),
        (tuple[int, int], "[1]", "2 items are needed, not 1"),
        (Literal["fire", "ice"], "fier", "'fier' is not one of the choices. Did you mean 'fire'"),
    ],
)
def test_a_cell_of_the_wrong_type_is_refused(read, hint, cell, message):
    with pytest.raises(InputError, match=rf"game.xlsx, sheet 'Cards', cell B2 \(x\): {message}"):
        read(hint, cell)


@pytest.mark.parametrize("hint", [dict[str, int], type])
def test_a_type_that_no_cell_can_fill_is_refused(read, hint):
    with pytest.raises(InputError, match=r"cannot fill Thing\.x"):
        read(hint, 1)


def test_blanks_take_defaults_and_extra_columns_are_not_read(csv_book):
    cards = csv_book("Name,Cost,Art,count\nImp,,#REF!,2").records("Cards", into=Card)
    assert cards == [Card("Imp", 1, [])] * 2
    assert cards[0].tags is not cards[1].tags


def test_repeated_columns_fill_a_named_tuple(csv_book):
    spaces = csv_book("ID,links,links\n01,2,3\n02,,").records("Map", into=Space)
    assert spaces == [Space("01", (2, 3)), Space("02", ())]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("nmae,cost\nImp,1", "no column 'name' for Card.name. Did you mean 'nmae'"),
        ("name,cots\nImp,1", "no column 'cost' for Card.cost. Did you mean 'cots'"),
        ("name,cost,cost\nImp,1,2", "2 columns for Card.cost"),
        ("name,cost\nImp,10", "cell A2: Card refused this record: too dear"),
    ],
)
def test_columns_are_checked_against_fields(csv_book, text, message):
    with pytest.raises(InputError, match=message):
        csv_book(text).records("Cards", into=Card)


def test_a_field_called_count_needs_copying_switched_off(csv_book):
    pile, book = make_dataclass("Pile", [("count", int)]), csv_book("count\n3")
    assert book.records("Cards", into=pile, count=None) == [pile(3)]
    with pytest.raises(InputError, match="pass count=None"):
        book.records("Cards", into=pile)
