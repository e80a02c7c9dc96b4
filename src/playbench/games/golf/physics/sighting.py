"""What a golfer sees without trying a shot: clear lines, how hard to hit along them, and how far the cup is."""

import math
from typing import Any

import numba
import numpy as np

from playbench.games.golf.physics import laws
from playbench.games.golf.physics.jit import PARTS, kernel
from playbench.games.golf.physics.legs import kind_at

WAYPOINT = np.dtype(
    [
        ("x", "f8"),  # the middle of the tile's open part
        ("y", "f8"),
        ("column", "i8"),  # of the next tile on the route, or -1 if there is no route
        ("row", "i8"),
        ("corner_x", "f8"),  # where the route next turns
        ("corner_y", "f8"),
        ("beyond", "f8"),  # the length of the route from there on
    ]
)

_FULL_ENERGY = laws.TOP_SPEED**2 / 2
_JUMP_MARGIN = 0.3
_RUN_STEPS = 12
_MOST_HIDDEN = 6  # after so many tiles of the route that are out of sight, it is not followed further


@kernel
def energy_to(tiles: Any, x: float, y: float, to_x: float, to_y: float) -> float:
    """Half the squared speed that takes a ball straight to a point. Infinite if something is in the way."""
    distance = math.hypot(to_x - x, to_y - y)
    if distance == 0:
        return 0.0
    dx, dy = (to_x - x) / distance, (to_y - y) / distance
    column, row, step_x, step_y = int(x), int(y), 1 if dx > 0 else -1, 1 if dy > 0 else -1
    spent = needed = gone = at_lip = 0.0
    lip, forward = -math.inf, 1.0  # how far along the last ramp's lip was, and the share of the speed that is up it
    is_on_top = True  # of a low wall, if the tile is one
    while 0 <= row < tiles.shape[0] and 0 <= column < tiles.shape[1]:
        tile = tiles[row, column]
        edge_x = (column + (dx > 0) - x) / dx if dx else math.inf
        edge_y = (row + (dy > 0) - y) / dy if dy else math.inf
        end = min(edge_x, edge_y, distance)
        if _is_solid(tile, x - column - 0.5, y - row - 0.5, dx, dy, gone, end):
            break
        is_on_top = is_on_top and tile.kind == laws.LOW_WALL
        if tile.kind in (laws.PIT, laws.OUTSIDE, laws.LOW_WALL) and not is_on_top:
            gap = (end - lip) * forward + _JUMP_MARGIN
            if gap > laws.LONGEST_JUMP + 2 * _JUMP_MARGIN:
                break
            needed = max(needed, at_lip + gap * laws.GRAVITY / math.sin(2 * laws.RAMP_ANGLE) / forward**2 / 2)
        drag = laws.SAND_FRICTION if tile.kind == laws.SAND else laws.FRICTION
        drag -= laws.SLOPE_PULL * (tile.dx * dx + tile.dy * dy) if tile.kind == laws.SLOPE else 0.0
        spent += drag * (end - gone)
        needed, gone = max(needed, spent), end
        if end == distance:
            return needed
        across, down = (step_x, 0) if edge_x <= edge_y else (0, step_y)
        if tile.kind == laws.RAMP and tile.dx == across and tile.dy == down:
            lip, forward, at_lip = end, dx * across + dy * down, spent
        column, row = column + across, row + down
    return math.inf


def _is_solid(tile: Any, x: float, y: float, dx: float, dy: float, start: float, end: float) -> bool:
    """Whether the line from (x, y), which is measured from the tile's middle, is blocked from `start` to `end`."""
    if tile.kind == laws.WEDGE:
        height, climb = tile.dx * x + tile.dy * y, tile.dx * dx + tile.dy * dy
        return bool(min(height + climb * start, height + climb * end) < -1e-5)
    if tile.kind == laws.BUMPER:
        nearest = min(max(-(x * dx + y * dy), start), end)
        return nearest > 0 and math.hypot(x + dx * nearest, y + dy * nearest) < laws.BUMPER_RADIUS
    return bool(tile.kind == laws.WALL)


@kernel
def furthest_in_sight(
    tiles: Any, route: Any, x: float, y: float, monsters: int, clearance: float, past_corner: float
) -> tuple[float, float, float]:
    """The last waypoint to the cup that a straight shot can reach, and the energy to hit it with.

    The line must be clear to `clearance` on each side. The ball is to run on for up to `past_corner`, and then lie
    safe from the `monsters`. The cup and the first waypoint need meet neither demand. With none in sight, it is the
    middle of the ball's own tile.
    """
    column, row = int(x), int(y)
    here = route[row, column]
    best = here.x, here.y, laws.FRICTION * math.hypot(here.x - x, here.y - y)
    hidden, has_found = 0, False
    while hidden < _MOST_HIDDEN and route[row, column].column >= 0:
        column, row = route[row, column].column, route[row, column].row
        point = route[row, column]
        energy = energy_to(tiles, x, y, point.x, point.y)
        hidden = 0 if energy <= _FULL_ENERGY else hidden + 1
        if tiles[row, column].kind == laws.CUP:
            return (point.x, point.y, energy) if not hidden or (energy < math.inf and not has_found) else best
        if energy == math.inf or (has_found and hidden):
            continue
        distance = max(math.hypot(point.x - x, point.y - y), laws.HAIR)
        dx, dy = (point.x - x) / distance, (point.y - y) / distance
        run_on = _safe_run(tiles, point.x, point.y, dx, dy, monsters, past_corner)
        is_roomy = True
        for aside in (-min(clearance, distance), min(clearance, distance)):
            is_roomy = is_roomy and energy_to(tiles, x, y, point.x - aside * dy, point.y + aside * dx) < math.inf
        if not has_found or (is_roomy and run_on >= 0):
            best, has_found = (point.x, point.y, energy + laws.FRICTION * max(run_on, 0.0)), True
    return best


def _safe_run(tiles: Any, x: float, y: float, dx: float, dy: float, monsters: int, most: float) -> float:
    """The furthest from (x, y), up to `most`, that a ball can roll and lie level and safe. -1 if nowhere."""
    safe = -1.0
    for step in range(_RUN_STEPS + 1):
        run = most * step / _RUN_STEPS
        column, row = math.floor(x + run * dx), math.floor(y + run * dy)
        kind = kind_at(tiles, column, row)
        if kind in (-1, laws.PIT, laws.OUTSIDE):
            return max(safe - most / _RUN_STEPS, min(safe, 0.0))
        if kind == laws.WALL:
            break
        if kind != laws.SLOPE and not tiles[row, column].danger & monsters:
            safe = run
    return safe


numba.jit_module(**PARTS)
