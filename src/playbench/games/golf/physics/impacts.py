"""What happens to a ball at the end of a leg."""

import math
from typing import Any

import numba

from playbench.games.golf.physics import laws
from playbench.games.golf.physics.clockwork import is_across, is_raised, moving_wall, side_of_wall
from playbench.games.golf.physics.jit import PARTS
from playbench.games.golf.physics.legs import kind_at

_DIAGONAL = math.sqrt(0.5)


def cross(tiles: Any, tile: Any, ball: Any, is_x: bool, clock: float, period: float) -> None:
    """Enter the next tile, or bounce off it."""
    dx, dy = ((1 if ball.dx > 0 else -1), 0) if is_x else (0, (1 if ball.dy > 0 else -1))
    if is_x:
        ball.x = ball.column + (dx > 0)
    else:
        ball.y = ball.row + (dy > 0)
    if tile.kind == laws.RAMP and ball.air == 0 and tile.dx == dx and tile.dy == dy:
        _take_off(ball, dx, dy)
    column, row, now = ball.column + dx, ball.row + dy, clock + ball.time
    if kind_at(tiles, column, row) < 0:
        ball.fate = laws.OUT
        return
    ahead = tiles[row, column]
    if (
        ahead.kind == laws.WALL
        or (ahead.kind == laws.LOW_WALL and tile.kind != laws.LOW_WALL and ball.air == 0)
        or (ahead.kind == laws.WEDGE and ahead.dx * dx + ahead.dy * dy > 0)
        or (
            ahead.kind == laws.TRACK
            and period > 0
            and is_across(ahead, dx)
            and not side_of_wall(ahead, ball, clock, period)
        )
    ):
        _bounce(ball, float(-dx), float(-dy), laws.WALL_BOUNCE, 0.0)
        return
    ball.column, ball.row = column, row
    if ahead.kind == laws.BRIDGE and tile.kind != laws.BRIDGE and ball.air == 0 and is_raised(now, period):
        ball.fate = laws.FALLEN


def meet(tile: Any, ball: Any) -> None:
    if tile.kind == laws.WEDGE:
        _bounce(ball, tile.dx * _DIAGONAL, tile.dy * _DIAGONAL, laws.WALL_BOUNCE, 0.0)
    elif tile.kind == laws.BUMPER:
        x, y = ball.x - ball.column - 0.5, ball.y - ball.row - 0.5
        radius = math.sqrt(x * x + y * y)
        _bounce(ball, x / radius, y / radius, laws.BUMPER_BOUNCE, 0.0)
    elif tile.kind == laws.CUP:
        ball.x, ball.y, ball.fate = ball.column + 0.5, ball.row + 0.5, laws.HOLED
    else:
        ball.prizes &= ~tile.prize
        if tile.kind == laws.MONSTER:
            ball.kills += 1
            ball.speed *= laws.SPEED_AFTER_KILL
        else:
            ball.chests += 1


def strike_back(track: Any, ball: Any, side: int, clock: float, period: float) -> None:
    """The ball and the end of a moving wall have met during a leg, so it is put back on its `side`."""
    start, end, velocity = moving_wall(int(track.first), int(track.length), clock + ball.time, period)
    along = start - laws.HAIR if side < 0 else end + laws.HAIR
    if track.dx:
        ball.x, ball.column = along, int(along)
    else:
        ball.y, ball.row = along, int(along)
    _bounce(ball, float(side * track.dx), float(side * track.dy), laws.WALL_BOUNCE, side * velocity)


def veer(slope: Any, ball: Any, seconds: float) -> None:
    """Turn the ball downhill. What the slope does to its speed was part of the leg's drag."""
    speed, sideways = ball.speed, laws.SLOPE_PULL * seconds * (slope.dy * ball.dx - slope.dx * ball.dy)
    _push(ball, -sideways * ball.dy, sideways * ball.dx)
    ball.speed = speed


def _bounce(ball: Any, normal_x: float, normal_y: float, bounce: float, wall_speed: float) -> None:
    """The ball keeps its speed along the wall, and the share `bounce` of its speed into it."""
    closing = wall_speed - ball.speed * (ball.dx * normal_x + ball.dy * normal_y)
    if closing > 0:
        _push(ball, (1 + bounce) * closing * normal_x, (1 + bounce) * closing * normal_y)


def _push(ball: Any, by_x: float, by_y: float) -> None:
    x, y = ball.speed * ball.dx + by_x, ball.speed * ball.dy + by_y
    ball.speed = math.sqrt(x * x + y * y)
    if ball.speed > 0:
        ball.dx, ball.dy = x / ball.speed, y / ball.speed


def _take_off(ball: Any, dx: int, dy: int) -> None:
    """The speed up the ramp is tilted, and its upward part is lost on landing."""
    forward = ball.speed * (ball.dx * dx + ball.dy * dy)
    if forward >= laws.TAKE_OFF_SPEED:
        ball.air = 2 * forward * math.sin(laws.RAMP_ANGLE) / laws.GRAVITY
        loss = forward * (1 - math.cos(laws.RAMP_ANGLE))
        _push(ball, -loss * dx, -loss * dy)


numba.jit_module(**PARTS)
