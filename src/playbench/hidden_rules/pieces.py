"""What stands on a board."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Final, NamedTuple

from playbench.hidden_rules.grid import place_of

SHAPES: Final = ("SQUARE", "STAR", "CIRCLE", "TRIANGLE")
COLORS: Final = ("RED", "BLACK", "BLUE", "YELLOW")

_WHOLE: Final = re.compile(r"([+-]?)0*([0-9]{1,10})")


def typed(text: str) -> int | str:
    """The number that `text` spells, if it fits 32 bits; otherwise the text."""
    whole = _WHOLE.fullmatch(text)
    return number if whole and -(2**31) <= (number := int(whole[1] + whole[2])) < 2**31 else text


@dataclass(frozen=True)
class Look:
    """All that a piece is, apart from its place: a shape and a colour, or an image and its properties."""

    properties: Mapping[str, str] = field(hash=False)
    image: str = ""
    name: str = field(init=False)
    """The image's key, or `COLOR_SHAPE`."""
    fields: Mapping[str, int | str] = field(init=False, compare=False, repr=False)
    """The properties as expressions read them."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.image or f"{self.properties['color']}_{self.properties['shape']}")
        object.__setattr__(self, "fields", {key: typed(text) for key, text in self.properties.items()})

    def __str__(self) -> str:
        return self.image or f"{self.properties['color']} {self.properties['shape']}".lower()


@lru_cache(maxsize=4096)
def plain_look(shape: str, color: str) -> Look:
    return Look({"shape": shape.upper(), "color": color.upper()})


class Piece(NamedTuple):
    id: int
    cell: int
    look: Look

    @property
    def x(self) -> int:
        return place_of(self.cell)[0]

    @property
    def y(self) -> int:
        return place_of(self.cell)[1]

    @property
    def label(self) -> str:
        """A for the id 0, up to Z, and then AA, AB and so on."""
        return _letters(self.id)


@lru_cache(maxsize=1024)
def _letters(number: int) -> str:
    before, letter = divmod(abs(number), 26)
    return "-" * (number < 0) + (_letters(before - 1) if before else "") + chr(ord("A") + letter)


Board = tuple[Piece, ...]


def with_own_ids(board: Board) -> Board:
    """Numbered anew if a file gave two pieces one id, or one a negative id, by which it could not be moved."""
    if len({piece.id for piece in board if piece.id >= 0}) == len(board):
        return board
    return tuple(piece._replace(id=number) for number, piece in enumerate(board))


Features = Mapping[str, tuple[str, ...]]
"""The values that each property may have."""
