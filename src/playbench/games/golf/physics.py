"""The numba kernel that rolls every ball, real or simulated, and helps a golfer to aim.

The ball is a point, and the tiles say where its centre may go. It moves in *legs*: straight runs under a constant
drag, each solved exactly up to the next thing that happens. It enters a tile only through that tile's edge, where it
is let in or turned back, so no speed carries it through a wall, and a wall that it never nears costs nothing.
"""

import math
from typing import Any

import numba
import numpy as np

from playbench import cached_jit
from playbench.games.golf import constants

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "forceinline": True}
_HELPER_OPTIONS: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
"""The options for `numba.jit_module`, which compiles this file's other functions. Only kernels can call those."""

_kernel = cached_jit(**_OPTIONS)
"""Compiles a function that Python calls."""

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

TIME_UP, HALTS, LANDS, CROSSES_X, CROSSES_Y, MEETS = range(6)  # what ends a leg

_TICK = 0.04  # the longest leg on a slope, where the path curves
_TRACK_STEP = 0.1  # and on a track, where a wall moves
_TRACK_GAP = 0.25  # at each end, so that a moving wall crushes no ball
_CREEP = 0.3  # on a slope, a slower ball settles against a wall or in a gully
_DIAGONAL = math.sqrt(0.5)

_FULL_ENERGY = constants.TOP_SPEED**2 / 2
_JUMP_MARGIN = 0.3
_RUN_STEPS = 12
_MAX_HIDDEN = 6  # after so many tiles of the route that are out of sight, it is not followed further


@_kernel
def roll(
    tiles: Any,
    x: float,
    y: float,
    prizes: int,
    clock: float,
    period: float,
    angles: Any,
    powers: Any,
    balls: Any,
    path: Any,
) -> int:
    """Strike a ball from (x, y) for each angle and power, and leave its end in `balls`.

    With a `period` of 0, there are no moving walls and all drawbridges are down. `path` gets the last ball before
    each of its legs, as far as there is room. Return how many that makes.
    """
    count = 0
    for shot in range(len(angles)):
        ball = balls[shot]
        _strike(ball, x, y, prizes, angles[shot], powers[shot])
        count = 0
        while ball.fate == constants.ROLLING:
            if count < len(path):
                path[count] = ball
            count += 1
            is_overdue = ball.time > constants.MAX_ROLL_SECONDS or count == constants.MAX_LEGS
            tile = tiles[ball.row, ball.column]
            if (ball.air == 0 or is_overdue) and (tile.kind == constants.PIT or tile.kind == constants.OUTSIDE):
                ball.fate = constants.FALLEN if tile.kind == constants.PIT else constants.OUT
            elif is_overdue:
                ball.fate = constants.STOPPED
            else:
                _run_leg(tiles, tile, ball, clock, period)
        _settle(ball, tiles[ball.row, ball.column])
    return count


def _strike(ball: Any, x: float, y: float, prizes: int, angle: float, power: float) -> None:
    ball.x, ball.y, ball.column, ball.row = x, y, int(x), int(y)
    ball.dx, ball.dy = math.cos(math.radians(angle)), -math.sin(math.radians(angle))
    ball.speed, ball.time, ball.air = power * constants.TOP_SPEED, 0.0, 0.0
    ball.fate, ball.kills, ball.chests, ball.prizes = constants.ROLLING, 0, 0, prizes


def _settle(ball: Any, tile: Any) -> None:
    """Stop the ball. On the very edge of its tile it is moved just inside, so that its next shot starts there."""
    ball.x = min(max(ball.x, ball.column + constants.EPSILON), ball.column + 1 - constants.EPSILON)
    ball.y = min(max(ball.y, ball.row + constants.EPSILON), ball.row + 1 - constants.EPSILON)
    ball.speed = ball.air = 0.0
    ball.in_danger = (ball.fate == constants.RESTS or ball.fate == constants.STOPPED) and tile.danger & ball.prizes != 0


def _run_leg(tiles: Any, tile: Any, ball: Any, clock: float, period: float) -> None:
    is_on_slope = tile.kind == constants.SLOPE and ball.air == 0
    is_on_track = tile.kind == constants.TRACK and period > 0
    drag = _drag_on(tile, ball)
    length, event = _free_run(ball, drag, is_on_slope, is_on_track)
    length, event = _cut_at_edge(tiles, tile.kind, ball, length, event)
    if tile.kind > constants.SAND:
        meeting = _distance_to_contact(tile, ball, drag)
        if meeting <= length:
            length, event = meeting, MEETS
    side = _side_of_wall(tile, ball, clock, period) if is_on_track else 0
    seconds = _advance(ball, length, drag, event)
    if side and _side_of_wall(tile, ball, clock, period) != side:
        _push_back(tile, ball, side, clock, period)
    elif event in (CROSSES_X, CROSSES_Y):
        if is_on_slope and ball.speed < _CREEP:
            ball.fate = constants.RESTS
        else:
            _cross(tiles, tile, ball, event == CROSSES_X, clock, period)
    elif event == MEETS:
        _meet(tile, ball)
    elif event == LANDS:
        if tile.kind == constants.BRIDGE and _is_raised(clock + ball.time, period):
            ball.fate = constants.FALLEN
    elif event == HALTS:
        if is_on_slope:
            ball.dx, ball.dy = tile.dx, tile.dy
        else:
            ball.fate = constants.RESTS
    if is_on_slope:
        _veer(tile, ball, seconds)


# The length of a leg.


def _drag_on(tile: Any, ball: Any) -> float:
    if ball.air > 0:
        return 0.0
    if tile.kind == constants.SLOPE:
        return float(constants.FRICTION - constants.SLOPE_PULL * (tile.dx * ball.dx + tile.dy * ball.dy))
    return constants.SAND_FRICTION if tile.kind == constants.SAND else constants.FRICTION


def _free_run(ball: Any, drag: float, is_on_slope: bool, is_on_track: bool) -> tuple[float, int]:
    """Return how far the ball goes if nothing is in its way."""
    if is_on_slope and ball.speed > drag * _TICK:
        return (ball.speed - drag * _TICK / 2) * _TICK, TIME_UP
    if ball.air > 0:
        length, event = ball.speed * ball.air, LANDS
    else:
        length, event = ball.speed**2 / (2 * drag) if ball.speed else 0.0, HALTS
    return (_TRACK_STEP, TIME_UP) if is_on_track and length > _TRACK_STEP else (length, event)


def _cut_at_edge(tiles: Any, kind: int, ball: Any, length: float, event: int) -> tuple[float, int]:
    """Cut a leg short at the edge of the tile; or on plain floor or sand, at the edge of the last such tile."""
    column, row = ball.column, ball.row
    step_x, step_y = 1 if ball.dx > 0 else -1, 1 if ball.dy > 0 else -1
    each_x, each_y = abs(1 / ball.dx), abs(1 / ball.dy)
    to_x = max(0.0, (column + (step_x > 0) - ball.x) * step_x) * each_x if ball.dx else math.inf
    to_y = max(0.0, (row + (step_y > 0) - ball.y) * step_y) * each_y if ball.dy else math.inf
    while min(to_x, to_y) < length:
        if to_x <= to_y:
            if kind > constants.SAND or _kind_at(tiles, column + step_x, row) != kind:
                length, event = to_x, CROSSES_X
                break
            column, to_x = column + step_x, to_x + each_x
        else:
            if kind > constants.SAND or _kind_at(tiles, column, row + step_y) != kind:
                length, event = to_y, CROSSES_Y
                break
            row, to_y = row + step_y, to_y + each_y
    ball.column, ball.row = column, row
    return length, event


def _kind_at(tiles: Any, column: int, row: int) -> int:
    """Return the kind of a tile, or -1 off the map."""
    is_on_map = 0 <= row < tiles.shape[0] and 0 <= column < tiles.shape[1]
    return int(tiles[row, column].kind) if is_on_map else -1


def _distance_to_contact(tile: Any, ball: Any, drag: float) -> float:
    """Return the distance to the thing within the tile; infinite if the ball will not touch it."""
    x, y = ball.x - ball.column - 0.5, ball.y - ball.row - 0.5
    if tile.kind == constants.WEDGE:
        closing = -(tile.dx * ball.dx + tile.dy * ball.dy)
        return float(max(0.0, tile.dx * x + tile.dy * y) / closing) if closing > 0 else math.inf
    if tile.kind == constants.BUMPER:
        return _to_circle(x, y, ball, constants.BUMPER_RADIUS) if x * ball.dx + y * ball.dy < 0 else math.inf
    if ball.air == 0 and tile.prize & ball.prizes:
        return _to_circle(x, y, ball, constants.PRIZE_RADIUS)
    if ball.air == 0 and tile.kind == constants.CUP:
        distance = _to_circle(x, y, ball, constants.CUP_RADIUS)
        return distance if ball.speed**2 - 2 * drag * distance <= constants.CUP_SPEED**2 else math.inf
    return math.inf


def _to_circle(x: float, y: float, ball: Any, radius: float) -> float:
    """Return the distance from (x, y) to a circle about the origin; 0 from inside it."""
    outside, nearest = x * x + y * y - radius * radius, -(x * ball.dx + y * ball.dy)
    if outside <= 0:
        return 0.0
    return float(nearest - math.sqrt(nearest**2 - outside)) if nearest > 0 and nearest**2 > outside else math.inf


def _advance(ball: Any, length: float, drag: float, event: int) -> float:
    """Move the ball along a leg, and return the time that this takes."""
    speed = 0.0 if event == HALTS else math.sqrt(max(0.0, ball.speed**2 - 2 * drag * length))
    seconds: float = 2 * length / (ball.speed + speed) if length else 0.0
    ball.x += ball.dx * length
    ball.y += ball.dy * length
    ball.speed = speed
    ball.time += seconds
    if ball.air > 0:
        ball.air = 0.0 if event == LANDS else max(ball.air - seconds, constants.EPSILON)
    return seconds


# The end of a leg.


def _cross(tiles: Any, tile: Any, ball: Any, is_x: bool, clock: float, period: float) -> None:
    """Enter the next tile, or bounce off it."""
    dx, dy = ((1 if ball.dx > 0 else -1), 0) if is_x else (0, (1 if ball.dy > 0 else -1))
    if is_x:
        ball.x = ball.column + (dx > 0)
    else:
        ball.y = ball.row + (dy > 0)
    if tile.kind == constants.RAMP and ball.air == 0 and tile.dx == dx and tile.dy == dy:
        _take_off(ball, dx, dy)
    column, row, now = ball.column + dx, ball.row + dy, clock + ball.time
    if _kind_at(tiles, column, row) < 0:
        ball.fate = constants.OUT
        return
    ahead = tiles[row, column]
    if (
        ahead.kind == constants.WALL
        or (ahead.kind == constants.LOW_WALL and tile.kind != constants.LOW_WALL and ball.air == 0)
        or (ahead.kind == constants.WEDGE and ahead.dx * dx + ahead.dy * dy > 0)
        or (
            ahead.kind == constants.TRACK
            and period > 0
            and _is_across(ahead, dx)
            and not _side_of_wall(ahead, ball, clock, period)
        )
    ):
        _bounce(ball, float(-dx), float(-dy), constants.WALL_BOUNCE, 0.0)
        return
    ball.column, ball.row = column, row
    if ahead.kind == constants.BRIDGE and tile.kind != constants.BRIDGE and ball.air == 0 and _is_raised(now, period):
        ball.fate = constants.FALLEN


def _meet(tile: Any, ball: Any) -> None:
    if tile.kind == constants.WEDGE:
        _bounce(ball, tile.dx * _DIAGONAL, tile.dy * _DIAGONAL, constants.WALL_BOUNCE, 0.0)
    elif tile.kind == constants.BUMPER:
        x, y = ball.x - ball.column - 0.5, ball.y - ball.row - 0.5
        radius = math.sqrt(x * x + y * y)
        _bounce(ball, x / radius, y / radius, constants.BUMPER_BOUNCE, 0.0)
    elif tile.kind == constants.CUP:
        ball.x, ball.y, ball.fate = ball.column + 0.5, ball.row + 0.5, constants.HOLED
    else:
        ball.prizes &= ~tile.prize
        if tile.kind == constants.MONSTER:
            ball.kills += 1
            ball.speed *= constants.SPEED_AFTER_KILL
        else:
            ball.chests += 1


def _push_back(track: Any, ball: Any, side: int, clock: float, period: float) -> None:
    """Put a ball back on its `side` of a moving wall whose end it has met during a leg."""
    start, end, velocity = moving_wall(int(track.first), int(track.length), clock + ball.time, period)
    along = start - constants.EPSILON if side < 0 else end + constants.EPSILON
    if track.dx:
        ball.x, ball.column = along, int(along)
    else:
        ball.y, ball.row = along, int(along)
    _bounce(ball, float(side * track.dx), float(side * track.dy), constants.WALL_BOUNCE, side * velocity)


def _veer(slope: Any, ball: Any, seconds: float) -> None:
    """Turn the ball downhill. What the slope does to its speed was part of the leg's drag."""
    speed, sideways = ball.speed, constants.SLOPE_PULL * seconds * (slope.dy * ball.dx - slope.dx * ball.dy)
    _push(ball, -sideways * ball.dy, sideways * ball.dx)
    ball.speed = speed


def _bounce(ball: Any, normal_x: float, normal_y: float, bounce: float, wall_speed: float) -> None:
    """Bounce the ball. It keeps its speed along the wall, and the share `bounce` of its speed into it."""
    closing = wall_speed - ball.speed * (ball.dx * normal_x + ball.dy * normal_y)
    if closing > 0:
        _push(ball, (1 + bounce) * closing * normal_x, (1 + bounce) * closing * normal_y)


def _push(ball: Any, by_x: float, by_y: float) -> None:
    x, y = ball.speed * ball.dx + by_x, ball.speed * ball.dy + by_y
    ball.speed = math.sqrt(x * x + y * y)
    if ball.speed > 0:
        ball.dx, ball.dy = x / ball.speed, y / ball.speed


def _take_off(ball: Any, dx: int, dy: int) -> None:
    """Launch a ball that is fast enough. The speed up the ramp is tilted, and its upward part is lost on landing."""
    forward = ball.speed * (ball.dx * dx + ball.dy * dy)
    if forward >= constants.TAKE_OFF_SPEED:
        ball.air = 2 * forward * math.sin(constants.RAMP_ANGLE) / constants.GRAVITY
        loss = forward * (1 - math.cos(constants.RAMP_ANGLE))
        _push(ball, -loss * dx, -loss * dy)


# Moving walls and drawbridges.


@_kernel
def moving_wall(first: int, length: int, clock: float, period: float) -> tuple[float, float, float]:
    """Return where the wall on a track begins and ends along its axis, and its velocity.

    It fills a third of the track.
    """
    size = length / 3
    travel = length - size - 2 * _TRACK_GAP
    phase = clock / period % 1.0
    start = first + _TRACK_GAP + travel * (1 - abs(1 - 2 * phase))
    return start, start + size, math.copysign(2 * travel / period, 0.5 - phase)


def _is_raised(now: float, period: float) -> bool:
    return period > 0 and now / period % 1.0 >= constants.BRIDGE_DOWN


def _is_across(track: Any, dx: int) -> bool:
    return bool((track.dx == 0) != (dx == 0))


def _side_of_wall(track: Any, ball: Any, clock: float, period: float) -> int:
    """Return -1 before the track's wall, 1 beyond it, and 0 level with it."""
    start, end, _ = moving_wall(int(track.first), int(track.length), clock + ball.time, period)
    along = ball.x if track.dx else ball.y
    return -1 if along <= start else 1 if along >= end else 0


# Aiming.


@_kernel
def energy_to(tiles: Any, x: float, y: float, to_x: float, to_y: float) -> float:
    """Return half the squared speed that takes a ball straight to a point. Infinite if something is in the way."""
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
        is_on_top = is_on_top and tile.kind == constants.LOW_WALL
        if tile.kind in (constants.PIT, constants.OUTSIDE, constants.LOW_WALL) and not is_on_top:
            gap = (end - lip) * forward + _JUMP_MARGIN
            if gap > constants.MAX_JUMP + 2 * _JUMP_MARGIN:
                break
            needed = max(needed, at_lip + gap * constants.GRAVITY / math.sin(2 * constants.RAMP_ANGLE) / forward**2 / 2)
        drag = constants.SAND_FRICTION if tile.kind == constants.SAND else constants.FRICTION
        drag -= constants.SLOPE_PULL * (tile.dx * dx + tile.dy * dy) if tile.kind == constants.SLOPE else 0.0
        spent += drag * (end - gone)
        needed, gone = max(needed, spent), end
        if end == distance:
            return needed
        across, down = (step_x, 0) if edge_x <= edge_y else (0, step_y)
        if tile.kind == constants.RAMP and tile.dx == across and tile.dy == down:
            lip, forward, at_lip = end, dx * across + dy * down, spent
        column, row = column + across, row + down
    return math.inf


def _is_solid(tile: Any, x: float, y: float, dx: float, dy: float, start: float, end: float) -> bool:
    """Return whether the line from (x, y), measured from the tile's middle, is blocked from `start` to `end`."""
    if tile.kind == constants.WEDGE:
        height, climb = tile.dx * x + tile.dy * y, tile.dx * dx + tile.dy * dy
        return bool(min(height + climb * start, height + climb * end) < -1e-5)
    if tile.kind == constants.BUMPER:
        nearest = min(max(-(x * dx + y * dy), start), end)
        return nearest > 0 and math.hypot(x + dx * nearest, y + dy * nearest) < constants.BUMPER_RADIUS
    return bool(tile.kind == constants.WALL)


@_kernel
def furthest_in_sight(
    tiles: Any, route: Any, x: float, y: float, monsters: int, clearance: float, past_corner: float
) -> tuple[float, float, float]:
    """Return the last waypoint to the cup that a straight shot can reach, and the energy to hit it with.

    The line must be clear to `clearance` on each side. The ball is to run on for up to `past_corner`, and then lie
    safe from the `monsters`. The cup and the first waypoint need meet neither demand. With none in sight, it is the
    middle of the ball's own tile.
    """
    column, row = int(x), int(y)
    here = route[row, column]
    best = here.x, here.y, constants.FRICTION * math.hypot(here.x - x, here.y - y)
    hidden, has_found = 0, False
    while hidden < _MAX_HIDDEN and route[row, column].column >= 0:
        column, row = route[row, column].column, route[row, column].row
        point = route[row, column]
        energy = energy_to(tiles, x, y, point.x, point.y)
        hidden = 0 if energy <= _FULL_ENERGY else hidden + 1
        if tiles[row, column].kind == constants.CUP:
            return (point.x, point.y, energy) if not hidden or (energy < math.inf and not has_found) else best
        if energy == math.inf or (has_found and hidden):
            continue
        distance = max(math.hypot(point.x - x, point.y - y), constants.EPSILON)
        dx, dy = (point.x - x) / distance, (point.y - y) / distance
        run_on = _safe_run(tiles, point.x, point.y, dx, dy, monsters, past_corner)
        is_roomy = True
        for aside in (-min(clearance, distance), min(clearance, distance)):
            is_roomy = is_roomy and energy_to(tiles, x, y, point.x - aside * dy, point.y + aside * dx) < math.inf
        if not has_found or (is_roomy and run_on >= 0):
            best, has_found = (point.x, point.y, energy + constants.FRICTION * max(run_on, 0.0)), True
    return best


def _safe_run(tiles: Any, x: float, y: float, dx: float, dy: float, monsters: int, limit: float) -> float:
    """Return the furthest from (x, y), up to `limit`, that a ball can roll and lie level and safe. -1 if nowhere."""
    safe = -1.0
    for step in range(_RUN_STEPS + 1):
        run = limit * step / _RUN_STEPS
        column, row = math.floor(x + run * dx), math.floor(y + run * dy)
        kind = _kind_at(tiles, column, row)
        if kind in (-1, constants.PIT, constants.OUTSIDE):
            return max(safe - limit / _RUN_STEPS, min(safe, 0.0))
        if kind == constants.WALL:
            break
        if kind != constants.SLOPE and not tiles[row, column].danger & monsters:
            safe = run
    return safe


numba.jit_module(**_HELPER_OPTIONS)
