"""A course from a seed. Each hole is a winding chain of rooms, furnished from a small set of patterns."""

from itertools import pairwise
from typing import Final

from playbench import Chance
from playbench.games.golf.course import FLOOR, OUTSIDE, RAMPS, SIDES, SLOPES, TRACKS, WALL, WEDGES, Hole, Tile

HOLES: Final = 18
LARGEST_SEED: Final = 10**15

_ROOM: Final = 4
_ROOMS_ACROSS: Final = 6
_ROOMS_DOWN: Final = 4
_FEWEST_ROOMS: Final = 4
_MOST_ROOMS: Final = 10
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
    """One hole of the course of that seed, which has no par."""
    chance = Chance(seed * HOLES + number)
    rooms = _wander(chance, chance.between(_FEWEST_ROOMS, _MOST_ROOMS))
    ways = [(to_x - x, to_y - y) for (x, y), (to_x, to_y) in pairwise(rooms)]
    signs: dict[Tile, str] = {}
    walled: list[Tile] = []
    for at, room in enumerate(rooms):
        way_in, way_out = ways[max(at - 1, 0)], ways[min(at, len(ways) - 1)]
        hand = chance.pick([-1, 1])
        side = way_out if way_out != way_in else (hand * way_in[1], hand * way_in[0])
        patterns = _TEES if at == 0 else _GREENS if at == len(ways) else _PASSAGES if way_in == way_out else _BENDS
        pattern = chance.pick(patterns)
        furnished = _furnished(room, [FLOOR * (at > 0) + row for row in pattern.split()], way_in, side)
        signs |= furnished
        if at == 0 or "\\" in pattern or "|" in pattern or not chance.happens(_UNWALLED):
            walled += furnished
    for x, y in walled:
        for beside in [(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]:
            signs.setdefault(beside, WALL)
    columns, lines = sorted({x for x, _ in signs}), sorted({y for _, y in signs})
    rows = ["".join([signs.get((x, y), OUTSIDE) for x in columns]) for y in lines]
    return Hole(number, f"The {chance.pick(_EPITHETS)} {chance.pick(_PLACES)}", rows)


def _wander(chance: Chance, count: int) -> list[Tile]:
    """Rooms, each beside the one before. A walk that corners itself starts again."""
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


def _furnished(room: Tile, rows: list[str], ahead: Tile, side: Tile) -> dict[Tile, str]:
    """A pattern, turned so that its right is `ahead` and its down is `side`. A fifth column is the doorway."""
    first_x, first_y = _turned(1 - _ROOM, 1 - _ROOM, ahead, side)
    left, top = room[0] * (_ROOM + 1) + max(first_x, 0), room[1] * (_ROOM + 1) + max(first_y, 0)
    signs: dict[Tile, str] = {}
    for down, row in enumerate(rows):
        for across, sign in enumerate(row, start=_ROOM - len(row)):
            x, y = _turned(across, down, ahead, side)
            signs[left + x, top + y] = _turned_sign(sign, ahead, side)
    return signs


def _turned(across: int, down: int, ahead: Tile, side: Tile) -> Tile:
    return across * ahead[0] + down * side[0], across * ahead[1] + down * side[1]


def _turned_sign(sign: str, ahead: Tile, side: Tile) -> str:
    for family in (SLOPES, RAMPS, TRACKS, WEDGES):
        if sign in family:
            x, y = _turned(family[sign][0], family[sign][1], ahead, side)
            by_way = {way: other for other, way in family.items()}
            return by_way.get((x, y)) or by_way[-x, -y]
    return sign
