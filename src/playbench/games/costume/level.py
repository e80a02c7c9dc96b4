"""A level of the costume puzzle, and reading one from its file of settings, a map, and a legend for its letters."""

from dataclasses import dataclass
from pathlib import Path
from string import ascii_letters
from typing import Final

from playbench import InputError
from playbench.games._level_files import LevelFolder, TextSpan, check_format, lines_of, settings_in, squares_of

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


FORMAT: Final = 1
MAX_TIMER: Final = 999
DEFAULT_TIMER: Final = 3


LEVELS: Final = LevelFolder("level", Path(__file__).parent / "levels", ignored_suffix="ai")

_SETTINGS: Final = ["format", "title", "costumes", "start", "ban", "timer", "next"]
_SIGNS: Final = WALL + FLOOR + CRACK + ABYSS + START + OBJECT + ascii_letters
_MAP_HELP: Final = (
    "A map has # wall, . floor, % cracked wall, ~ abyss, @ start, * heavy object, a-z inputs and A-Z doors. "
    "A setting has a colon, as in 'timer: 9', and a comment starts with a semicolon."
)


@dataclass(frozen=True)
class Input:
    """A lever, computer, alarm clock, plate or scanner."""

    letter: str
    kind: str
    square: int


@dataclass(frozen=True)
class Door:
    """A door or the exit, and the inputs that open it."""

    letter: str
    square: int
    inputs: str
    """The letters of the inputs that the door is linked to."""
    needs_all: bool
    """Whether the inputs are joined by AND, rather than OR."""

    def opens(self, on: str) -> bool:
        """Return whether the door is open while the inputs with these letters are on."""
        count = sum(letter in on for letter in self.inputs)
        return count > 0 and (count == len(self.inputs) or not self.needs_all)

    def link(self) -> str:
        return (" AND " if self.needs_all else " OR ").join(self.inputs)


@dataclass(frozen=True, eq=False)
class Level:
    """A level, which never changes during a game. Squares are numbered from 0 in reading order."""

    title: str
    width: int
    tiles: str
    """A sign for each square: wall, floor, crack, abyss, or the letter of an input or door."""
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
        """Return the column and row, from 0 at the top left."""
        return square % self.width, square // self.width

    def beside(self, square: int, move: str) -> int:
        """Return the square one step away; at the edge of the map, the same one."""
        (x, y), (across, down) = self.place(square), STEPS[move]
        is_inside = 0 <= x + across < self.width and 0 <= y + down < self.height
        return square + across + down * self.width if is_inside else square

    def offset(self, square: int, other: int) -> tuple[int, int]:
        """Return how many columns and how many rows lie between two squares."""
        (x, y), (other_x, other_y) = self.place(square), self.place(other)
        return abs(x - other_x), abs(y - other_y)

    def taxicab(self, square: int, other: int) -> int:
        across, down = self.offset(square, other)
        return across + down

    def kind_at(self, square: int) -> str:
        """Return the kind of input on a square; empty if there is none."""
        found = self.inputs.get(self.tiles[square])
        return "" if found is None else found.kind

    def needs_wings(self, square: int) -> bool:
        return self.tiles[square] in (CRACK, ABYSS)


def bundled_levels() -> dict[str, Path]:
    return LEVELS.bundled_files()


def load_level(wanted: str) -> Level:
    """Return the level that `wanted` names: a bundled one, or a path."""
    file = LEVELS.find(wanted, Path())
    lines = lines_of(LEVELS.text_of(file), str(file))
    entries = [line.entry() for line in lines if line.is_entry()]
    check_format(entries, "levels", FORMAT)
    settings = settings_in([entry for entry in entries if len(entry[0].text) > 1], _SETTINGS)
    rows = [line for line in lines if not line.is_entry()]
    if not rows:
        raise TextSpan("", str(file), lines[-1].line if lines else 1, 1).error(f"the level has no map. {_MAP_HELP}")
    squares = squares_of(rows, _SIGNS, _MAP_HELP)
    tiles = "".join(square.text for square in squares)
    if START not in tiles:
        raise rows[0].error(f"the map has no start. Put {START} on a square.")
    legend = _read_legend([entry for entry in entries if len(entry[0].text) == 1], squares)
    inputs = {
        letter: Input(letter, words.one_of(INPUTS, "an input (doors have capital letters)"), tiles.index(letter))
        for letter, words in legend.items()
        if letter.islower()
    }
    doors = {
        letter: _read_door(letter, tiles.index(letter), words, inputs)
        for letter, words in legend.items()
        if letter.isupper()
    }
    ring = _read_ring(settings)
    return Level(
        title=settings["title"].printable_text() if "title" in settings else file.stem,
        width=len(rows[0].text),
        tiles=tiles.replace(START, FLOOR).replace(OBJECT, FLOOR),
        inputs=inputs,
        doors=doors,
        exit_door=doors[_exit_letter(legend, rows[0])],
        start=tiles.index(START),
        objects=[square for square in range(len(tiles)) if tiles[square] == OBJECT],
        ring=ring,
        first_costume=settings["start"].one_of(ring, "a costume of this level") if "start" in settings else ring[0],
        timer=settings["timer"].number("timer", MAX_TIMER) if "timer" in settings else DEFAULT_TIMER,
        next_level=_next_level(settings["next"], file.parent) if "next" in settings else "",
    )


# Settings.


def _read_ring(settings: dict[str, TextSpan]) -> list[str]:
    offered = settings["costumes"].number("costumes", len(COSTUMES)) if "costumes" in settings else len(COSTUMES)
    banned = settings["ban"].one_of(COSTUMES, "a costume") if "ban" in settings else ""
    ring = [costume for costume in COSTUMES[:offered] if costume != banned]
    if not ring:
        raise settings["ban"].error("this bans the level's only costume.")
    return ring


def _next_level(words: TextSpan, folder: Path) -> str:
    try:
        file = LEVELS.find(words.text, folder)
    except InputError as error:
        raise words.error(f"this leads nowhere. {error}") from None
    return file.stem if file in LEVELS.bundled_files().values() else str(file)


# The legend.


def _read_legend(entries: list[tuple[TextSpan, TextSpan]], squares: list[TextSpan]) -> dict[str, TextSpan]:
    """Return what is said of each letter. Each must be once in the legend and once on the map."""
    marked: dict[str, TextSpan] = {}
    for square in squares:
        if square.text in marked:
            first = marked[square.text]
            raise square.error(f"{square.text!r} is already on line {first.line}, column {first.column}.")
        if square.text.isalpha() or square.text == START:
            marked[square.text] = square
    legend: dict[str, TextSpan] = {}
    for letter, meaning in entries:
        if letter.text in legend:
            raise letter.error(f"{letter.text!r} is already explained on line {legend[letter.text].line}.")
        if letter.text not in marked:
            raise letter.error(f"{letter.text!r} is not on the map.")
        legend[letter.text] = meaning
    for tile, square in marked.items():
        if tile != START and tile not in legend:
            example = "lever" if tile.islower() else "door a"
            raise square.error(f"the tile {tile!r} is unknown. Say what it is, in a line like '{tile}: {example}'.")
    return legend


def _read_door(letter: str, square: int, meaning: TextSpan, inputs: dict[str, Input]) -> Door:
    """Return the door that words like "door a AND b" describe."""
    words = meaning.split() or [meaning]
    words[0].one_of(["door", "exit"], "a door (inputs have small letters)")
    linked, gate = "", ""
    for position, word in enumerate(words[1:]):
        if position % 2:
            joint = word.one_of(["AND", "OR"], "a word that joins inputs")
            if gate and gate != joint:
                raise word.error("a door has AND or OR, but not both.")
            if word is words[-1]:
                raise word.error(f"{joint} must be followed by an input.")
            gate = joint
        elif word.text not in inputs:
            known = f"The inputs are {', '.join(sorted(inputs))}." if inputs else "The level has no inputs."
            raise word.error(f"the door {letter} is linked to {word.text[:40]!r}, which is not an input. {known}")
        elif word.text in linked:
            raise word.error(f"the door {letter} is already linked to {word.text!r}.")
        else:
            linked += word.text
    return Door(letter, square, linked, gate != "OR")


def _exit_letter(legend: dict[str, TextSpan], first_row: TextSpan) -> str:
    exits = [letter for letter, meaning in legend.items() if meaning.text.casefold().startswith("exit")]
    if not exits:
        raise first_row.error("the map has no exit. Put E on a square, and add a line like 'E: exit a'.")
    if len(exits) > 1:
        raise legend[exits[1]].error(f"the level already has an exit, {exits[0]}.")
    return exits[0]
