"""The numbers of the physics, and the layout of its arrays. Lengths are in tiles, and times in seconds."""

import math

import numpy as np

TOP_SPEED = 12.0
FRICTION = 3.0
SAND_FRICTION = 12.0
SLOPE_PULL = 5.0
TOO_LONG_A_CLIMB = math.ceil(TOP_SPEED**2 / 2 / (FRICTION + SLOPE_PULL))
"""The tiles of slope that no shot gets up."""
WALL_BOUNCE = 0.8
BUMPER_BOUNCE = 1.0
BUMPER_RADIUS = 0.45
CUP_RADIUS = 0.35
CUP_SPEED = 4.0
"""The speed above which a ball skips the cup."""
PRIZE_RADIUS = 0.45
SPEED_AFTER_KILL = 0.7
TAKE_OFF_SPEED = 3.0
RAMP_ANGLE = math.radians(30)
GRAVITY = 16.0
MAX_JUMP = 3
"""The tiles that a route may lead over, off a ramp."""
BRIDGE_DOWN = 0.6
"""The share of each period, from its start, for which the drawbridges are down."""
MAX_ROLL_SECONDS = 30.0
MAX_LEGS = 4000
EPSILON = 1e-6

FLOOR, SAND, WALL, LOW_WALL, WEDGE, BUMPER, SLOPE, RAMP, PIT, OUTSIDE, CUP, MONSTER, CHEST, TRACK, BRIDGE = range(15)
ROLLING, RESTS, HOLED, FALLEN, OUT, STOPPED = range(6)

TILE = np.dtype(
    [
        ("kind", "i1"),
        ("dx", "i1"),  # the way that a slope falls, a ramp rises, a wedge faces or a track runs
        ("dy", "i1"),
        ("first", "i2"),  # where a track starts, along its axis
        ("length", "i2"),
        ("prize", "i4"),  # the bit that stands for a monster or chest
        ("danger", "i4"),  # the bits of the monsters whose danger zone this is
    ],
    align=True,
)
BALL = np.dtype(
    [
        *((name, "f8") for name in ("x", "y", "dx", "dy", "speed", "time")),
        ("air", "f8"),  # the seconds until it lands
        *((name, "i8") for name in ("column", "row", "fate", "kills", "chests")),
        ("prizes", "i8"),  # the bits of the monsters and chests that are left
        ("in_danger", "?"),
    ],
    align=True,
)
