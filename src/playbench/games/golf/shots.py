"""A shot and what comes of it, as plain data."""

import math
from typing import Final, NamedTuple

FATES: Final = [
    "rolls",
    "rests",
    "holes out",
    "falls into a pit",
    "goes out of bounds",
    "will not rest, and is stopped",
]
"""In the order of the kernel's numbers for them."""


class Lie(NamedTuple):
    x: float
    y: float
    prizes: int
    """A bit for each of the hole's monsters and chests that is left. Each player has a set of their own."""


class Shot(NamedTuple):
    lie: Lie
    angle: float
    """In degrees: 0 is right, and 90 up."""
    power: float
    clock: float | None
    """How far the moving obstacles are into their period. None leaves them out."""


class Outcome(NamedTuple):
    fate: str
    end: Lie
    kills: int
    chests: int
    in_danger: bool

    def is_holed(self) -> bool:
        return self.fate == FATES[2]

    def is_lost(self) -> bool:
        return self.fate in FATES[3:5]

    def deeds(self) -> str:
        """Such as "kills 1 monster and holes out"."""
        done = [f"kills {self.kills} monster{'s' * (self.kills > 1)}"] * bool(self.kills)
        done += [f"opens {self.chests} chest{'s' * (self.chests > 1)}"] * bool(self.chests)
        return ", ".join(done) + " and " * bool(done) + self.fate + " in a danger zone" * self.in_danger


def bearing(lie: Lie, x: float, y: float) -> float:
    """The angle of a shot straight at a point."""
    return math.degrees(math.atan2(lie.y - y, x - lie.x)) % 360
