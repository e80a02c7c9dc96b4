"""Where the moving walls and drawbridges are. With a `period` of 0, they are left out."""

import math
from typing import Any

import numba

from playbench.games.golf.physics import laws
from playbench.games.golf.physics.jit import PARTS, kernel

_TRACK_GAP = 0.25  # at each end, so that a moving wall crushes no ball


@kernel
def moving_wall(first: int, length: int, clock: float, period: float) -> tuple[float, float, float]:
    """Where the wall on a track begins and ends along its axis, and its velocity. It fills a third of the track."""
    size = length / 3
    travel = length - size - 2 * _TRACK_GAP
    phase = clock / period % 1.0
    start = first + _TRACK_GAP + travel * (1 - abs(1 - 2 * phase))
    return start, start + size, math.copysign(2 * travel / period, 0.5 - phase)


def is_raised(now: float, period: float) -> bool:
    return period > 0 and now / period % 1.0 >= laws.BRIDGE_DOWN


def is_across(track: Any, dx: int) -> bool:
    return bool((track.dx == 0) != (dx == 0))


def side_of_wall(track: Any, ball: Any, clock: float, period: float) -> int:
    """-1 before the track's wall, 1 beyond it, and 0 level with it."""
    start, end, _ = moving_wall(int(track.first), int(track.length), clock + ball.time, period)
    along = ball.x if track.dx else ball.y
    return -1 if along <= start else 1 if along >= end else 0


numba.jit_module(**PARTS)
