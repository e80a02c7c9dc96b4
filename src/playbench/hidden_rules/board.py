"""The 6 by 6 board: its cells and buckets, and the pieces on it.

A cell is a number from 1 (bottom left) to 36 (top right). A set of cells, or of buckets, is the bits of a number.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Final, NamedTuple

SIDE: Final = 6
CELLS: Final = range(1, SIDE * SIDE + 1)
BUCKETS: Final = range(4)
CORNERS: Final = ((0, 7), (7, 7), (7, 0), (0, 0))
"""The (x, y) of each bucket, clockwise from the top left."""

EVERY_BUCKET: Final = 0b1111
BUCKETS_IN: Final = [tuple(bucket for bucket in BUCKETS if bits >> bucket & 1) for bits in range(16)]

Order = tuple[int, ...]
"""Sets of tied cells, first to last."""

SHAPES: Final = ("SQUARE", "STAR", "CIRCLE", "TRIANGLE")
COLORS: Final = ("RED", "BLACK", "BLUE", "YELLOW")
_WHOLE: Final = re.compile(r"([+-]?)0*([0-9]{1,10})")
Features = Mapping[str, tuple[str, ...]]
"""The values that each property may have."""


def cell_at(x: int, y: int) -> int:
    return x + SIDE * (y - 1)


def place_of(cell: int) -> tuple[int, int]:
    """Return a cell's column from the left and its row from the bottom, both counted from 1."""
    return (cell - 1) % SIDE + 1, (cell - 1) // SIDE + 1


def nearby(cell: int) -> int:
    """Return the bucket nearest to a cell."""
    x, y = place_of(cell)
    return (0 if x <= 3 else 1) if y >= 4 else (3 if x <= 3 else 2)


def remotest(cell: int) -> int:
    return (nearby(cell) + 2) % 4


def bits_of(members: Iterable[int]) -> int:
    bits = 0
    for member in members:
        bits |= 1 << member
    return bits


def first_in_order(order: Order, cells: int) -> int:
    """Return those of `cells` that come first in an order. If it lists none of them, all do."""
    for group in order:
        if group & cells:
            return group & cells
    return cells


def order_by(rank: Callable[[int, int], int]) -> Order:
    """Return the cells in order of ascending `rank(x, y)`."""
    ranks = {cell: rank(*place_of(cell)) for cell in CELLS}
    return tuple(bits_of(cell for cell in CELLS if ranks[cell] == one) for one in sorted(set(ranks.values())))


def _distance(x: int, y: int) -> int:
    return min(x, 7 - x) ** 2 + min(y, 7 - y) ** 2


ORDERS: Final = {
    "L1": order_by(lambda x, y: x - SIDE * y),
    "L2": order_by(lambda x, y: -x - SIDE * y),
    "L3": order_by(lambda x, y: -y - SIDE * x),
    "L4": order_by(lambda x, y: -y + SIDE * x),
    "T": order_by(lambda x, y: -y),
    "B": order_by(lambda x, y: y),
    "L": order_by(lambda x, y: x),
    "R": order_by(lambda x, y: -x),
    "NearestObject": order_by(_distance),
    "Farthest": order_by(lambda x, y: -_distance(x, y)),
}


# Pieces.


def parse_value(text: str) -> int | str:
    """Return the number that `text` spells, if it fits 32 bits; otherwise the text."""
    whole = _WHOLE.fullmatch(text)
    return number if whole and -(2**31) <= (number := int(whole[1] + whole[2])) < 2**31 else text


@dataclass(frozen=True)
class Look:
    """All that a piece is, apart from its place: a shape and a colour, or an image and its properties."""

    properties: Mapping[str, str] = field(hash=False)
    """The value of each property, such as `{"shape": "STAR", "color": "RED"}`."""
    image: str = ""
    """The name of its image, or nothing if it is a plain shape."""
    name: str = field(init=False)
    """The image's key, or `COLOR_SHAPE`."""
    fields: Mapping[str, int | str] = field(init=False, compare=False, repr=False)
    """The properties as expressions read them."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.image or f"{self.properties['color']}_{self.properties['shape']}")
        object.__setattr__(self, "fields", {key: parse_value(text) for key, text in self.properties.items()})

    def __str__(self) -> str:
        return self.image or f"{self.properties['color']} {self.properties['shape']}".lower()


@lru_cache(maxsize=4096)
def plain_look(shape: str, color: str) -> Look:
    return Look({"shape": shape.upper(), "color": color.upper()})


class Piece(NamedTuple):
    """A piece on a board."""

    id: int
    """The number by which a move names it."""
    cell: int
    """Its cell, from 1 at the bottom left to 36 at the top right."""
    look: Look
    """Its shape and color, or its image and properties."""

    @property
    def x(self) -> int:
        """Its column, from 1 at the left to 6."""
        return place_of(self.cell)[0]

    @property
    def y(self) -> int:
        """Its row, from 1 at the bottom to 6."""
        return place_of(self.cell)[1]

    @property
    def label(self) -> str:
        """Its letter: A for the id 0, up to Z, and then AA, AB and so on."""
        return _letters(self.id)


@lru_cache(maxsize=1024)
def _letters(number: int) -> str:
    before, letter = divmod(abs(number), 26)
    return "-" * (number < 0) + (_letters(before - 1) if before else "") + chr(ord("A") + letter)


Board = tuple[Piece, ...]


def renumber_if_needed(board: Board) -> Board:
    """Return the board, renumbered if two pieces share an id or one has a negative id, which cannot be moved."""
    if len({piece.id for piece in board if piece.id >= 0}) == len(board):
        return board
    return tuple(piece._replace(id=number) for number, piece in enumerate(board))
