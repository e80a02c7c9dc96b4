"""How far a ball goes before something happens to it."""

import math
from typing import Any

import numba

from playbench.games.golf.physics import laws
from playbench.games.golf.physics.jit import PARTS

TIME_UP, HALTS, LANDS, CROSSES_X, CROSSES_Y, MEETS = range(6)  # what ends a leg

_TICK = 0.04  # the longest leg on a slope, where the path curves
_TRACK_STEP = 0.1  # and on a track, where a wall moves


def drag_on(tile: Any, ball: Any) -> float:
    if ball.air > 0:
        return 0.0
    if tile.kind == laws.SLOPE:
        return float(laws.FRICTION - laws.SLOPE_PULL * (tile.dx * ball.dx + tile.dy * ball.dy))
    return laws.SAND_FRICTION if tile.kind == laws.SAND else laws.FRICTION


def reach(ball: Any, drag: float, is_on_slope: bool, is_on_track: bool) -> tuple[float, int]:
    """How far the ball goes if nothing is in its way."""
    if is_on_slope and ball.speed > drag * _TICK:
        return (ball.speed - drag * _TICK / 2) * _TICK, TIME_UP
    if ball.air > 0:
        length, event = ball.speed * ball.air, LANDS
    else:
        length, event = ball.speed**2 / (2 * drag) if ball.speed else 0.0, HALTS
    return (_TRACK_STEP, TIME_UP) if is_on_track and length > _TRACK_STEP else (length, event)


def up_to_edge(tiles: Any, kind: int, ball: Any, length: float, event: int) -> tuple[float, int]:
    """Cut a leg short at the edge of the tile; or on plain floor or sand, at the edge of the last such tile."""
    column, row = ball.column, ball.row
    step_x, step_y = 1 if ball.dx > 0 else -1, 1 if ball.dy > 0 else -1
    each_x, each_y = abs(1 / ball.dx), abs(1 / ball.dy)
    to_x = max(0.0, (column + (step_x > 0) - ball.x) * step_x) * each_x if ball.dx else math.inf
    to_y = max(0.0, (row + (step_y > 0) - ball.y) * step_y) * each_y if ball.dy else math.inf
    while min(to_x, to_y) < length:
        if to_x <= to_y:
            if kind > laws.SAND or kind_at(tiles, column + step_x, row) != kind:
                length, event = to_x, CROSSES_X
                break
            column, to_x = column + step_x, to_x + each_x
        else:
            if kind > laws.SAND or kind_at(tiles, column, row + step_y) != kind:
                length, event = to_y, CROSSES_Y
                break
            row, to_y = row + step_y, to_y + each_y
    ball.column, ball.row = column, row
    return length, event


def kind_at(tiles: Any, column: int, row: int) -> int:
    """-1 off the map."""
    is_on_map = 0 <= row < tiles.shape[0] and 0 <= column < tiles.shape[1]
    return int(tiles[row, column].kind) if is_on_map else -1


def to_meeting(tile: Any, ball: Any, drag: float) -> float:
    """The distance to the thing within the tile; infinite if the ball will not touch it."""
    x, y = ball.x - ball.column - 0.5, ball.y - ball.row - 0.5
    if tile.kind == laws.WEDGE:
        closing = -(tile.dx * ball.dx + tile.dy * ball.dy)
        return float(max(0.0, tile.dx * x + tile.dy * y) / closing) if closing > 0 else math.inf
    if tile.kind == laws.BUMPER:
        return _to_circle(x, y, ball, laws.BUMPER_RADIUS) if x * ball.dx + y * ball.dy < 0 else math.inf
    if ball.air == 0 and tile.prize & ball.prizes:
        return _to_circle(x, y, ball, laws.PRIZE_RADIUS)
    if ball.air == 0 and tile.kind == laws.CUP:
        distance = _to_circle(x, y, ball, laws.CUP_RADIUS)
        return distance if ball.speed**2 - 2 * drag * distance <= laws.CUP_SPEED**2 else math.inf
    return math.inf


def _to_circle(x: float, y: float, ball: Any, radius: float) -> float:
    """From (x, y), to a circle about the origin. 0 from inside it."""
    outside, nearest = x * x + y * y - radius * radius, -(x * ball.dx + y * ball.dy)
    if outside <= 0:
        return 0.0
    return float(nearest - math.sqrt(nearest**2 - outside)) if nearest > 0 and nearest**2 > outside else math.inf


def advance(ball: Any, length: float, drag: float, event: int) -> float:
    """Returns the time that it takes."""
    speed = 0.0 if event == HALTS else math.sqrt(max(0.0, ball.speed**2 - 2 * drag * length))
    seconds: float = 2 * length / (ball.speed + speed) if length else 0.0
    ball.x += ball.dx * length
    ball.y += ball.dy * length
    ball.speed = speed
    ball.time += seconds
    if ball.air > 0:
        ball.air = 0.0 if event == LANDS else max(ball.air - seconds, laws.HAIR)
    return seconds


numba.jit_module(**PARTS)
