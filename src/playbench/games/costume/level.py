"""What a level is made of. Nothing here changes during a game."""

from dataclasses import dataclass
from typing import Final

USB: Final = "usb"
BIRD: Final = "bird"
SORCERESS: Final = "sorceress"
NONE: Final = "none"
COSTUMES: Final = [USB, BIRD, SORCERESS, NONE]

LEVER: Final = "lever"
T1: Final = "computer T1"
T2: Final = "computer T2"
ALARM: Final = "alarm"
PLATE: Final = "plate"
SCANNER: Final = "scanner"
INPUTS: Final = [LEVER, T1, T2, ALARM, PLATE, SCANNER]
COSTUME_FOR: Final = {T1: BIRD, T2: USB, SCANNER: NONE}
"""The inputs that answer to one costume only."""

WALL: Final = "#"
FLOOR: Final = "."
CRACK: Final = "%"
ABYSS: Final = "~"
START: Final = "@"
OBJECT: Final = "*"

STEPS: Final = {"move_up": (0, -1), "move_down": (0, 1), "move_left": (-1, 0), "move_right": (1, 0)}


@dataclass(frozen=True)
class Input:
    letter: str
    kind: str
    square: int


@dataclass(frozen=True)
class Door:
    letter: str
    square: int
    inputs: str
    """The letters of the inputs that it is linked to."""
    needs_all: bool
    """AND, rather than OR."""

    def opens(self, on: str) -> bool:
        """Whether it is open while the inputs with these letters are on."""
        count = sum(letter in on for letter in self.inputs)
        return count > 0 and (count == len(self.inputs) or not self.needs_all)

    def link(self) -> str:
        return (" AND " if self.needs_all else " OR ").join(self.inputs)


@dataclass(frozen=True, eq=False)
class Level:
    """Squares are numbered from 0 in reading order."""

    title: str
    width: int
    tiles: str
    """One for each square: wall, floor, crack, abyss, or the letter of an input or door."""
    inputs: dict[str, Input]
    doors: dict[str, Door]
    exit_door: Door
    start: int
    objects: list[int]
    ring: list[str]
    """The costumes on offer."""
    first_costume: str
    timer: int
    next_level: str

    @property
    def height(self) -> int:
        return len(self.tiles) // self.width

    def place(self, square: int) -> tuple[int, int]:
        """Column and row, from 0 at the top left."""
        return square % self.width, square // self.width

    def beside(self, square: int, move: str) -> int:
        """The square one step away; at the edge of the map, the same one."""
        (x, y), (across, down) = self.place(square), STEPS[move]
        is_inside = 0 <= x + across < self.width and 0 <= y + down < self.height
        return square + across + down * self.width if is_inside else square

    def offset(self, square: int, other: int) -> tuple[int, int]:
        """How many columns and how many rows lie between two squares."""
        (x, y), (other_x, other_y) = self.place(square), self.place(other)
        return abs(x - other_x), abs(y - other_y)

    def taxicab(self, square: int, other: int) -> int:
        across, down = self.offset(square, other)
        return across + down

    def kind_at(self, square: int) -> str:
        """The kind of input on a square; empty if there is none."""
        found = self.inputs.get(self.tiles[square])
        return "" if found is None else found.kind

    def needs_wings(self, square: int) -> bool:
        return self.tiles[square] in (CRACK, ABYSS)
