"""A course as its file describes it: holes, each a map of tiles. x runs to the right and y down, in tiles."""

from dataclasses import dataclass
from typing import Final

FLOOR: Final = "."
WALL: Final = "#"
BUMPER: Final = "*"
LOW_WALL: Final = "="
SAND: Final = "%"
PIT: Final = "~"
OUTSIDE: Final = "_"
TEE: Final = "T"
CUP: Final = "O"
MONSTER: Final = "M"
CHEST: Final = "$"
BRIDGE: Final = "+"
WEDGES: Final = {"/": (1, -1), "\\": (1, 1)}
"""The way that the face of each runs."""
TRACKS: Final = {"-": (1, 0), "|": (0, 1)}
"""The way that the moving wall on each slides."""
SLOPES: Final = {">": (1, 0), "<": (-1, 0), "V": (0, 1), "^": (0, -1)}
"""The way that each falls."""
RAMPS: Final = {"E": (1, 0), "W": (-1, 0), "S": (0, 1), "N": (0, -1)}
"""The way that each rises."""
SIGNS: Final = "".join(
    [
        FLOOR,
        WALL,
        *WEDGES,
        BUMPER,
        LOW_WALL,
        SAND,
        PIT,
        OUTSIDE,
        TEE,
        CUP,
        MONSTER,
        CHEST,
        BRIDGE,
        *TRACKS,
        *SLOPES,
        *RAMPS,
    ]
)

SIDES: Final = [(1, 0), (0, 1), (-1, 0), (0, -1)]
DANGER_STEPS: Final = 2
USUAL_PERIOD: Final = 4

Tile = tuple[int, int]


@dataclass(frozen=True)
class Hole:
    number: int
    title: str
    rows: list[str]
    par: int | None = None
    period: int = USUAL_PERIOD
    """The seconds in which its moving walls and drawbridges go through their motions once."""

    def __str__(self) -> str:
        return f"hole {self.number}" + f" ({self.title})" * bool(self.title)

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def height(self) -> int:
        return len(self.rows)

    def sign(self, x: int, y: int) -> str:
        return self.rows[y][x] if 0 <= y < len(self.rows) and 0 <= x < len(self.rows[y]) else OUTSIDE

    def find(self, *signs: str) -> list[Tile]:
        """The tiles with any of these signs, row by row."""
        return [(x, y) for y, row in enumerate(self.rows) for x, sign in enumerate(row) if sign in signs]

    def facing(self, x: int, y: int) -> Tile:
        """The way to a wedge's open half, which is the one with fewer walls beside it. (0, 0) if neither is."""
        down = -WEDGES[self.sign(x, y)][1]
        behind, before = [[self.sign(x + way, y), self.sign(x, y + way * down)].count(WALL) for way in (-1, 1)]
        return (0, 0) if behind == before else (1, down) if behind > before else (-1, -down)

    def track(self, x: int, y: int) -> tuple[int, int]:
        """Where the track through a tile starts, along its own axis, and its length."""
        sign = self.sign(x, y)
        line, at = (self.rows[y], x) if sign == "-" else ("".join([row[x] for row in self.rows]), y)
        first = len(line[:at].rstrip(sign))
        return first, len(line) - first - len(line[first:].lstrip(sign))

    def danger_zone(self, monster: Tile) -> list[Tile]:
        """The tiles that a monster can walk to in `DANGER_STEPS`, its own among them."""
        zone = {monster}
        for _ in range(DANGER_STEPS):
            beside = {(x + dx, y + dy) for x, y in zone for dx, dy in SIDES}
            zone |= {(x, y) for x, y in beside if self.sign(x, y) not in WALL + LOW_WALL + PIT + OUTSIDE}
        return sorted(zone)


@dataclass(frozen=True)
class Course:
    title: str
    holes: list[Hole]
