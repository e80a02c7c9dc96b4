"""A golf course: its holes, the way to each cup, and generating one from a seed.

A hole is a map of tiles, in which x runs to the right and y down.
"""

import heapq
import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Final

from playbench import Chance
from playbench.games.golf.constants import MAX_JUMP, TOO_LONG_A_CLIMB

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
"""The way that the face of each wedge runs."""
TRACKS: Final = {"-": (1, 0), "|": (0, 1)}
"""The way that the moving wall on each track slides."""
SLOPES: Final = {">": (1, 0), "<": (-1, 0), "V": (0, 1), "^": (0, -1)}
"""The way that each slope falls."""
RAMPS: Final = {"E": (1, 0), "W": (-1, 0), "S": (0, 1), "N": (0, -1)}
"""The way that each ramp rises."""
_PLAIN_SIGNS: Final = BUMPER + LOW_WALL + SAND + PIT + OUTSIDE + TEE + CUP + MONSTER + CHEST + BRIDGE
SIGNS: Final = "".join([FLOOR, WALL, *WEDGES, _PLAIN_SIGNS, *TRACKS, *SLOPES, *RAMPS])

SIDES: Final = [(1, 0), (0, 1), (-1, 0), (0, -1)]
DANGER_STEPS: Final = 2
DEFAULT_PERIOD: Final = 4

Tile = tuple[int, int]


@dataclass(frozen=True)
class Hole:
    """One hole: its map, as rows of signs, and its settings."""

    number: int
    title: str
    rows: list[str]
    par: int | None = None
    period: int = DEFAULT_PERIOD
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
        """Return the tiles with any of these signs, row by row."""
        return [(x, y) for y, row in enumerate(self.rows) for x, sign in enumerate(row) if sign in signs]

    def facing(self, x: int, y: int) -> Tile:
        """Return the way to a wedge's open half, which is the one with fewer walls beside it. (0, 0) if neither is."""
        down = -WEDGES[self.sign(x, y)][1]
        behind, before = [[self.sign(x + way, y), self.sign(x, y + way * down)].count(WALL) for way in (-1, 1)]
        return (0, 0) if behind == before else (1, down) if behind > before else (-1, -down)

    def track(self, x: int, y: int) -> tuple[int, int]:
        """Return where the track through a tile starts, along its own axis, and its length."""
        sign = self.sign(x, y)
        line, at = (self.rows[y], x) if sign == "-" else ("".join([row[x] for row in self.rows]), y)
        first = len(line[:at].rstrip(sign))
        return first, len(line) - first - len(line[first:].lstrip(sign))

    def danger_zone(self, monster: Tile) -> list[Tile]:
        """Return the tiles that a monster can walk to in `DANGER_STEPS`, its own among them."""
        zone = {monster}
        for _ in range(DANGER_STEPS):
            beside = {(x + dx, y + dy) for x, y in zone for dx, dy in SIDES}
            zone |= {(x, y) for x, y in beside if self.sign(x, y) not in WALL + LOW_WALL + PIT + OUTSIDE}
        return sorted(zone)


@dataclass(frozen=True)
class Course:
    """The holes of a course, in order."""

    title: str
    holes: list[Hole]


# The way to the cup.

_NO_LIE: Final = WALL + PIT + OUTSIDE
_TILE_COSTS: Final = {SAND: 2.5, BRIDGE: 4.0} | dict.fromkeys(TRACKS, 3.0) | dict.fromkeys(SLOPES, 1.5)
_CORNERS: Final = [(1, 1), (1, -1), (-1, 1), (-1, -1)]


def routes(hole: Hole) -> dict[Tile, Tile]:
    """Return the next tile from each one that has a way to the cup, nearest first. The cup leads to itself.

    This is Dijkstra's algorithm. A way also counts the tiles that it climbs until it is next level, since the ball
    must take those in one shot.
    """
    arrivals = _arrivals(hole)
    cup = hole.find(CUP)[0]
    onward: dict[Tile, Tile] = {}
    least_climbs: dict[Tile, int] = {}
    frontier = [(0.0, cup, cup, 0)]
    while frontier:
        cost, tile, following, climb = heapq.heappop(frontier)
        if climb < least_climbs.get(tile, TOO_LONG_A_CLIMB):
            onward.setdefault(tile, following)
            least_climbs[tile] = climb
            tile_cost = _TILE_COSTS.get(hole.sign(tile[0], tile[1]), 1.0)
            for x, y in arrivals.get(tile, []):
                fall = SLOPES.get(hole.rows[y][x])
                ahead = max(climb + fall[0] * (x - tile[0]) + fall[1] * (y - tile[1]), 0) if fall else 0
                if ahead < least_climbs.get((x, y), TOO_LONG_A_CLIMB):
                    heapq.heappush(
                        frontier, (cost + tile_cost * math.hypot(x - tile[0], y - tile[1]), (x, y), tile, ahead)
                    )
    return onward


def _arrivals(hole: Hole) -> dict[Tile, list[Tile]]:
    """Return, for each tile, those from which a ball can roll or jump straight to it."""
    lies = [(x, y) for y in range(hole.height) for x in range(hole.width) if hole.rows[y][x] not in _NO_LIE]
    steps = {(x, y): [(x + dx, y + dy) for dx, dy in SIDES if _can_roll(hole, x, y, dx, dy)] for x, y in lies}
    arrivals: dict[Tile, list[Tile]] = {}
    for (x, y), beside in steps.items():
        slanting = [
            (x + dx, y + dy)
            for dx, dy in _CORNERS
            if all(way in beside and (x + dx, y + dy) in steps[way] for way in [(x + dx, y), (x, y + dy)])
        ]
        for target in beside + slanting + _landings(hole, x, y):
            arrivals.setdefault(target, []).append((x, y))
    return arrivals


def _can_roll(hole: Hole, x: int, y: int, dx: int, dy: int) -> bool:
    """Return whether a route may take a step.

    None leads to a bumper or onto a low wall, though a ball may lie there.
    """
    here, there = hole.sign(x, y), hole.sign(x + dx, y + dy)
    if there in _NO_LIE or there == BUMPER or (there == LOW_WALL and here != LOW_WALL):
        return False
    is_shut_in = here in WEDGES and not _is_open(hole, x, y, dx, dy)
    return not is_shut_in and (there not in WEDGES or _is_open(hole, x + dx, y + dy, -dx, -dy))


def _is_open(hole: Hole, x: int, y: int, dx: int, dy: int) -> bool:
    """Return whether a wedge is open on that side."""
    across, down = hole.facing(x, y)
    return across * dx + down * dy > 0


def _landings(hole: Hole, x: int, y: int) -> list[Tile]:
    if hole.sign(x, y) not in RAMPS:
        return []
    dx, dy = RAMPS[hole.sign(x, y)]
    found: list[Tile] = []
    for step in range(1, MAX_JUMP + 2):
        sign = hole.sign(x + step * dx, y + step * dy)
        if sign in (WALL, BUMPER) or sign in WEDGES:
            break
        if sign not in _NO_LIE + LOW_WALL:
            found.append((x + step * dx, y + step * dy))
    return found


# Random courses.

HOLES: Final = 18
MAX_SEED: Final = 10**15

_ROOM: Final = 4
_ROOMS_ACROSS: Final = 6
_ROOMS_DOWN: Final = 4
_MIN_ROOMS: Final = 4
_MAX_ROOMS: Final = 10
_STRAIGHT_ON: Final = 2.0  # times as likely as each turn
_UNWALLED: Final = 0.15  # the share of rooms whose outer walls are missing

# A pattern is a room's four rows. The ball comes from the left, and leaves on the right, or in a bend at the bottom.
_TEES: Final = [".... .T.. .... ....", "/... .... .T.. \\..."]
_GREENS: Final = [
    ".... ..O. .... ....",
    "...\\ .... ..O. .../",
    "%%.. .... ..O. ....",
    ".... ..O. .... ~~..",
    "<<.. <<O. <<.. <<..",
]
_PASSAGES: Final = [
    ".... .... .... ....",
    ".%%. .%%. .%%. ....",
    ".... .%%. .%%. ....",
    "<<<. <<<. <<<. <<<.",
    ".>>. .>>. .>>. .>>.",
    ".VV. .VV. .... .~~.",
    ".~~. .... .... .~~.",
    ".E~. .E~. .E~. .E~.",
    ".E=. .E=. .E=. ....",
    ".~~. .++. .++. .~~.",
    ".|.. .|.. .|.. .|..",
    ".... .*.. .... ..*.",
    ".##. .##. .... ....",
    ".... .M.. .... ....",
    ".... .... .... .$..",
]
_BENDS: Final = [
    ".... .... .... ....",
    "..\\# ...\\ .... ....",
    "..\\# ...\\ .... ....",
    "..%% ..%% .... ....",
    "..~~ ...~ .... ....",
    "...M .... .... ....",
    "...\\ ..$. .... ....",
    ".... ..*. .... ....",
]
_EPITHETS: Final = ["Damp", "Crooked", "Silent", "Sunken", "Mossy", "Forgotten", "Echoing", "Haunted", "Gilded"]
_PLACES: Final = ["Cellar", "Gallery", "Crypt", "Passage", "Vault", "Cistern", "Larder", "Tomb", "Armoury", "Warren"]


def generate(seed: int, number: int) -> Hole:
    """Return one hole of a seed's course, with no par: a winding chain of rooms, each from a small set of patterns."""
    chance = Chance(seed * HOLES + number)
    rooms = _walk_rooms(chance, chance.between(_MIN_ROOMS, _MAX_ROOMS))
    ways = [(to_x - x, to_y - y) for (x, y), (to_x, to_y) in pairwise(rooms)]
    signs: dict[Tile, str] = {}
    walled: list[Tile] = []
    for at, room in enumerate(rooms):
        way_in, way_out = ways[max(at - 1, 0)], ways[min(at, len(ways) - 1)]
        hand = chance.pick([-1, 1])
        side = way_out if way_out != way_in else (hand * way_in[1], hand * way_in[0])
        patterns = _TEES if at == 0 else _GREENS if at == len(ways) else _PASSAGES if way_in == way_out else _BENDS
        pattern = chance.pick(patterns)
        placed = _place_pattern(room, [FLOOR * (at > 0) + row for row in pattern.split()], way_in, side)
        signs |= placed
        if at == 0 or "\\" in pattern or "|" in pattern or not chance.happens(_UNWALLED):
            walled += placed
    for x, y in walled:
        for beside in [(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]:
            signs.setdefault(beside, WALL)
    columns, lines = sorted({x for x, _ in signs}), sorted({y for _, y in signs})
    rows = ["".join([signs.get((x, y), OUTSIDE) for x in columns]) for y in lines]
    return Hole(number, f"The {chance.pick(_EPITHETS)} {chance.pick(_PLACES)}", rows)


def _walk_rooms(chance: Chance, count: int) -> list[Tile]:
    """Return rooms, each beside the one before. A walk that corners itself starts again."""
    rooms: list[Tile] = []
    way = SIDES[0]
    while len(rooms) < count:
        if not rooms:
            rooms = [(chance.between(0, 1), chance.between(0, _ROOMS_DOWN - 1))]
        x, y = rooms[-1]
        free = [
            (dx, dy)
            for dx, dy in SIDES
            if 0 <= x + dx < _ROOMS_ACROSS and 0 <= y + dy < _ROOMS_DOWN and (x + dx, y + dy) not in rooms
        ]
        if free:
            way = chance.pick(free, [_STRAIGHT_ON if other == way else 1.0 for other in free])
        rooms = [*rooms, (x + way[0], y + way[1])] if free else []
    return rooms


def _place_pattern(room: Tile, rows: list[str], ahead: Tile, side: Tile) -> dict[Tile, str]:
    """Return a pattern, turned so that its right is `ahead` and its down is `side`. A fifth column is the doorway."""
    first_x, first_y = _rotate(1 - _ROOM, 1 - _ROOM, ahead, side)
    left, top = room[0] * (_ROOM + 1) + max(first_x, 0), room[1] * (_ROOM + 1) + max(first_y, 0)
    signs: dict[Tile, str] = {}
    for down, row in enumerate(rows):
        for across, sign in enumerate(row, start=_ROOM - len(row)):
            x, y = _rotate(across, down, ahead, side)
            signs[left + x, top + y] = _rotate_sign(sign, ahead, side)
    return signs


def _rotate(across: int, down: int, ahead: Tile, side: Tile) -> Tile:
    return across * ahead[0] + down * side[0], across * ahead[1] + down * side[1]


def _rotate_sign(sign: str, ahead: Tile, side: Tile) -> str:
    for family in (SLOPES, RAMPS, TRACKS, WEDGES):
        if sign in family:
            x, y = _rotate(family[sign][0], family[sign][1], ahead, side)
            by_way = {way: other for other, way in family.items()}
            return by_way.get((x, y)) or by_way[-x, -y]
    return sign
