"""The way to the cup from every tile of a hole."""

import heapq
import math
from typing import Final

from playbench.games.golf.course import (
    BRIDGE,
    BUMPER,
    CUP,
    LOW_WALL,
    OUTSIDE,
    PIT,
    RAMPS,
    SAND,
    SIDES,
    SLOPES,
    TRACKS,
    WALL,
    WEDGES,
    Hole,
    Tile,
)
from playbench.games.golf.physics.laws import LONGEST_JUMP, TOO_LONG_A_CLIMB

_NO_LIE: Final = WALL + PIT + OUTSIDE
_TOLLS: Final = {SAND: 2.5, BRIDGE: 4.0} | dict.fromkeys(TRACKS, 3.0) | dict.fromkeys(SLOPES, 1.5)
_CORNERS: Final = [(1, 1), (1, -1), (-1, 1), (-1, -1)]


def routes(hole: Hole) -> dict[Tile, Tile]:
    """The next tile from each one that has a way to the cup, nearest first. The cup leads to itself.

    A way counts the tiles that it climbs until it is next level, since the ball must take those in one shot.
    """
    arrivals = _arrivals(hole)
    cup = hole.find(CUP)[0]
    onward: dict[Tile, Tile] = {}
    least_climbs: dict[Tile, int] = {}
    waiting = [(0.0, cup, cup, 0)]
    while waiting:
        cost, tile, following, climb = heapq.heappop(waiting)
        if climb < least_climbs.get(tile, TOO_LONG_A_CLIMB):
            onward.setdefault(tile, following)
            least_climbs[tile] = climb
            toll = _TOLLS.get(hole.sign(tile[0], tile[1]), 1.0)
            for x, y in arrivals.get(tile, []):
                fall = SLOPES.get(hole.rows[y][x])
                ahead = max(climb + fall[0] * (x - tile[0]) + fall[1] * (y - tile[1]), 0) if fall else 0
                if ahead < least_climbs.get((x, y), TOO_LONG_A_CLIMB):
                    heapq.heappush(waiting, (cost + toll * math.hypot(x - tile[0], y - tile[1]), (x, y), tile, ahead))
    return onward


def _arrivals(hole: Hole) -> dict[Tile, list[Tile]]:
    """For each tile, those from which a ball can roll or jump straight to it."""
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
    """A ball may lie beside a bumper or on top of a low wall, but no route leads there."""
    here, there = hole.sign(x, y), hole.sign(x + dx, y + dy)
    if there in _NO_LIE or there == BUMPER or (there == LOW_WALL and here != LOW_WALL):
        return False
    is_shut_in = here in WEDGES and not _is_open(hole, x, y, dx, dy)
    return not is_shut_in and (there not in WEDGES or _is_open(hole, x + dx, y + dy, -dx, -dy))


def _is_open(hole: Hole, x: int, y: int, dx: int, dy: int) -> bool:
    """Whether a wedge is, on that side."""
    across, down = hole.facing(x, y)
    return across * dx + down * dy > 0


def _landings(hole: Hole, x: int, y: int) -> list[Tile]:
    if hole.sign(x, y) not in RAMPS:
        return []
    dx, dy = RAMPS[hole.sign(x, y)]
    found: list[Tile] = []
    for step in range(1, LONGEST_JUMP + 2):
        sign = hole.sign(x + step * dx, y + step * dy)
        if sign in (WALL, BUMPER) or sign in WEDGES:
            break
        if sign not in _NO_LIE + LOW_WALL:
            found.append((x + step * dx, y + step * dy))
    return found
