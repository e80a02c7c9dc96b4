"""Where a board's spaces lie, and which of them a straight line crosses.

A line is clipped against each space's outline, so nothing is sampled. Outlines include their edges, and are widened
by a hair so that rounding cannot open a gap between neighbours.
"""

import math
from typing import Any, ClassVar, Final

HAIR: Final = 1e-9
ROW_OF_HEXES: Final = math.sqrt(3) / 2
"""How far apart the rows are, if neighbours' centres are 1 apart."""

_MAX_LINES_CACHED: Final = 50_000

# A square or a hex is where some strips overlap, each 1 wide. These are the directions across the strips.
_STRIPS: Final = {"square": [(1.0, 0.0), (0.0, 1.0)], "hex": [(1.0, 0.0), (0.5, ROW_OF_HEXES), (-0.5, ROW_OF_HEXES)]}

# For each shape, the number of corners and the angle of the first. A disc has points on its rim instead.
_CORNERS: Final = {"square": (4, math.pi / 4), "hex": (6, math.pi / 6), "disc": (8, 0.0)}


class Ground:
    """The geometry of a board. `radii` are of the circles that enclose the spaces."""

    _is_unchanging: ClassVar[bool] = True

    def __init__(self, shape: str, points: dict[Any, Any], radii: dict[Any, float]) -> None:
        self.points = points
        self.shape = shape
        self._radii = radii
        self._known: dict[Any, list[Any]] = {}

    def corners(self, space: Any) -> list[Any]:
        if len(self.points[space]) < 2:
            return []
        count, first = _CORNERS[self.shape]
        (x, y, *rest), radius = self.points[space], self._radii[space]
        angles = [first + math.tau * number / count for number in range(count)]
        return [(x + radius * math.cos(angle), y + radius * math.sin(angle), *rest) for angle in angles]

    def is_clear(self, start: Any, end: Any, is_blocked: Any) -> bool:
        """Whether every point of the line lies on some space that is not blocked."""
        reached = 0.0
        for enters, leaves, space in self._crossings(start, end):
            if enters > reached:
                return False
            if leaves > reached and (is_blocked is None or not is_blocked(space)):
                reached = leaves
        return reached >= 1.0

    def _crossings(self, start: Any, end: Any) -> list[Any]:
        """The spaces on a line, in order, with the share of its length at which it enters and leaves each."""
        crossings = self._known.get((start, end))
        if crossings is None:
            if len(self._known) > _MAX_LINES_CACHED:
                self._known.clear()
            way = [to - at for at, to in zip(start, end, strict=True)]
            crossings = []
            for space, centre in self.points.items():
                offset = [at - middle for at, middle in zip(start, centre, strict=True)]
                if self.shape == "disc":
                    enters, leaves = _across_disc(offset, way, self._radii[space])
                else:
                    enters, leaves = _across_strips(offset, way, _STRIPS[self.shape])
                if enters <= leaves:
                    crossings.append((enters, leaves, space))
            crossings.sort(key=lambda crossing: crossing[0])
            self._known[start, end] = crossings
        return crossings

    def _seen_from(self, seat: int) -> dict[Any, Any]:
        return self.points


def _across_strips(offset: list[Any], way: list[Any], strips: list[tuple[float, float]]) -> tuple[float, float]:
    enters, leaves = 0.0, 1.0
    for x, y in strips:
        at, speed = float(offset[0] * x + offset[1] * y), float(way[0] * x + way[1] * y)
        if abs(speed) > HAIR:
            middle, half = -at / speed, (0.5 + HAIR) / abs(speed)
            enters, leaves = max(enters, middle - half), min(leaves, middle + half)
        elif abs(at) > 0.5 + HAIR:
            return 1.0, 0.0
    return enters, leaves


def _across_disc(offset: list[Any], way: list[Any], radius: float) -> tuple[float, float]:
    length = math.hypot(*way)
    middle = -math.fsum([at * to for at, to in zip(offset, way, strict=True)]) / length**2 if length else 0.0
    miss = math.hypot(*[at + middle * to for at, to in zip(offset, way, strict=True)])
    if miss > radius + HAIR:
        return 1.0, 0.0
    half = math.sqrt((radius + HAIR) ** 2 - miss**2) / length if length else 1.0
    return max(0.0, middle - half), min(1.0, middle + half)
