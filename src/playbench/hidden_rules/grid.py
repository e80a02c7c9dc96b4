"""The 6 by 6 board: its cells, the buckets at its corners, and orders of cells.

A cell is a number from 1 (bottom left) to 36 (top right). A set of cells, or of buckets, is the bits of a number.
"""

from collections.abc import Callable, Iterable
from typing import Final

SIDE: Final = 6
CELLS: Final = range(1, SIDE * SIDE + 1)
BUCKETS: Final = range(4)
CORNERS: Final = ((0, 7), (7, 7), (7, 0), (0, 0))
"""The (x, y) of each bucket, clockwise from the top left."""

EVERY_BUCKET: Final = 0b1111
BUCKETS_IN: Final = [tuple(bucket for bucket in BUCKETS if bits >> bucket & 1) for bits in range(16)]

Order = tuple[int, ...]
"""Sets of tied cells, first to last."""


def cell_at(x: int, y: int) -> int:
    return x + SIDE * (y - 1)


def place_of(cell: int) -> tuple[int, int]:
    """The column from the left and the row from the bottom, both counted from 1."""
    return (cell - 1) % SIDE + 1, (cell - 1) // SIDE + 1


def nearby(cell: int) -> int:
    """The bucket nearest to a cell."""
    x, y = place_of(cell)
    return (0 if x <= 3 else 1) if y >= 4 else (3 if x <= 3 else 2)


def remotest(cell: int) -> int:
    return (nearby(cell) + 2) % 4


def bits_of(members: Iterable[int]) -> int:
    bits = 0
    for member in members:
        bits |= 1 << member
    return bits


def front(order: Order, cells: int) -> int:
    """Those of `cells` that come first. If the order lists none of them, all do."""
    for group in order:
        if group & cells:
            return group & cells
    return cells


def order_by(rank: Callable[[int, int], int]) -> Order:
    """The cells by ascending `rank(x, y)`."""
    ranks = {cell: rank(*place_of(cell)) for cell in CELLS}
    return tuple(bits_of(cell for cell in CELLS if ranks[cell] == one) for one in sorted(set(ranks.values())))


def _distance(x: int, y: int) -> int:
    return min(x, 7 - x) ** 2 + min(y, 7 - y) ** 2


ORDERS: Final = {
    "L1": order_by(lambda x, y: x - SIDE * y),
    "L2": order_by(lambda x, y: -x - SIDE * y),
    "L3": order_by(lambda x, y: -y - SIDE * x),
    "L4": order_by(lambda x, y: -y + SIDE * x),
    "T": order_by(lambda x, y: -y),
    "B": order_by(lambda x, y: y),
    "L": order_by(lambda x, y: x),
    "R": order_by(lambda x, y: -x),
    "NearestObject": order_by(_distance),
    "Farthest": order_by(lambda x, y: -_distance(x, y)),
}
