"""A batch of shots, each from the stroke to where the ball ends."""

import math
from typing import Any

import numba

from playbench.games.golf.physics import impacts, laws, legs
from playbench.games.golf.physics.clockwork import is_raised, side_of_wall
from playbench.games.golf.physics.jit import PARTS, kernel

_CREEP = 0.3  # on a slope, a slower ball settles against a wall or in a gully


@kernel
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
    each of its legs, as far as there is room. Returns how many that makes.
    """
    count = 0
    for shot in range(len(angles)):
        ball = balls[shot]
        _strike(ball, x, y, prizes, angles[shot], powers[shot])
        count = 0
        while ball.fate == laws.ROLLING:
            if count < len(path):
                path[count] = ball
            count += 1
            is_overdue = ball.time > laws.LONGEST_ROLL or count == laws.MOST_LEGS
            tile = tiles[ball.row, ball.column]
            if (ball.air == 0 or is_overdue) and (tile.kind == laws.PIT or tile.kind == laws.OUTSIDE):
                ball.fate = laws.FALLEN if tile.kind == laws.PIT else laws.OUT
            elif is_overdue:
                ball.fate = laws.STOPPED
            else:
                _run_leg(tiles, tile, ball, clock, period)
        _settle(ball, tiles[ball.row, ball.column])
    return count


def _strike(ball: Any, x: float, y: float, prizes: int, angle: float, power: float) -> None:
    ball.x, ball.y, ball.column, ball.row = x, y, int(x), int(y)
    ball.dx, ball.dy = math.cos(math.radians(angle)), -math.sin(math.radians(angle))
    ball.speed, ball.time, ball.air = power * laws.TOP_SPEED, 0.0, 0.0
    ball.fate, ball.kills, ball.chests, ball.prizes = laws.ROLLING, 0, 0, prizes


def _settle(ball: Any, tile: Any) -> None:
    """A ball on the very edge of its tile is moved a hair inside, so that its next shot starts in that tile."""
    ball.x = min(max(ball.x, ball.column + laws.HAIR), ball.column + 1 - laws.HAIR)
    ball.y = min(max(ball.y, ball.row + laws.HAIR), ball.row + 1 - laws.HAIR)
    ball.speed = ball.air = 0.0
    ball.in_danger = (ball.fate == laws.RESTS or ball.fate == laws.STOPPED) and tile.danger & ball.prizes != 0


def _run_leg(tiles: Any, tile: Any, ball: Any, clock: float, period: float) -> None:
    is_on_slope = tile.kind == laws.SLOPE and ball.air == 0
    is_on_track = tile.kind == laws.TRACK and period > 0
    drag = legs.drag_on(tile, ball)
    length, event = legs.reach(ball, drag, is_on_slope, is_on_track)
    length, event = legs.up_to_edge(tiles, tile.kind, ball, length, event)
    if tile.kind > laws.SAND:
        meeting = legs.to_meeting(tile, ball, drag)
        if meeting <= length:
            length, event = meeting, legs.MEETS
    side = side_of_wall(tile, ball, clock, period) if is_on_track else 0
    seconds = legs.advance(ball, length, drag, event)
    if side and side_of_wall(tile, ball, clock, period) != side:
        impacts.strike_back(tile, ball, side, clock, period)
    elif event == legs.CROSSES_X or event == legs.CROSSES_Y:
        if is_on_slope and ball.speed < _CREEP:
            ball.fate = laws.RESTS
        else:
            impacts.cross(tiles, tile, ball, event == legs.CROSSES_X, clock, period)
    elif event == legs.MEETS:
        impacts.meet(tile, ball)
    elif event == legs.LANDS:
        if tile.kind == laws.BRIDGE and is_raised(clock + ball.time, period):
            ball.fate = laws.FALLEN
    elif event == legs.HALTS:
        if is_on_slope:
            ball.dx, ball.dy = tile.dx, tile.dy
        else:
            ball.fate = laws.RESTS
    if is_on_slope:
        impacts.veer(tile, ball, seconds)


numba.jit_module(**PARTS)
