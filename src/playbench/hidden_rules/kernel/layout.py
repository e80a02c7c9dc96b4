"""The arrays that the kernel works on. A set of pieces is the bits of a number, as a cell may hold several."""

from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

MOST_PIECES: Final = 63
MOST_ATOMS: Final = 64
"""In one row."""
PICK: Final = -1
"""In place of a bucket."""
FAULT: Final = 16
"""The verdict of a clause that cannot be worked out."""

OF_THIS, OF_LAST, OF_ALIKE = range(3)
"""Whose field a reading is."""
CELL_COLUMNS: Final = 3
LOOK_COLUMNS: Final = 40
"""In `Program.codes` the four buckets come first, then the cells, which count from 1, and then the looks."""


def _whole(*names: str) -> "np.dtype[Any]":
    return np.dtype([(name, np.int64) for name in names])


# Each `x_from` and `x_to` is a slice of the program's array `x`.
ROW: Final = _whole("counter", "atoms_from", "atoms_to")
ATOM: Final = _whole("counter", "buckets", "places_from", "places_to", "has_final", "clauses_from", "clauses_to")
"""If it `has_final` places, they follow the others."""
PLACES: Final = _whole("cells", "ranks_from", "ranks_to")
CLAUSE: Final = _whole("verdicts_from", "readings_from", "readings_to", "varies_with_bucket")
READING: Final = _whole("whose", "code", "key", "digits", "is_record")


class Program(NamedTuple):
    rows: Array
    atoms: Array
    fits: Array
    """For each atom and look, whether the literal tests pass."""
    places: Array
    ranks: Array
    """For each order and cell, the number of its group."""
    clauses: Array
    readings: Array
    codes: Array
    """For each field, what a bucket, a cell and a look add to the number of its value."""
    verdicts: Array


class Recipe(NamedTuple):
    """Plain random boards. A piece's look is numbered `shape * colors + color`."""

    least_pieces: int
    most_pieces: int
    least_shapes: int
    most_shapes: int
    least_colors: int
    most_colors: int
    shapes: int
    colors: int
    is_crowded: bool


def new_states(count: int, pieces: int = MOST_PIECES) -> Array:
    """A record for each episode."""
    layout = [
        *((name, np.int64) for name in ("pieces", "present", "drops", "attempts", "finish", "row", "row_counter")),
        ("r_value", np.float64),  # of the last attempt
        ("counters", np.int64, MOST_ATOMS),
        ("look", np.int32, pieces),
        ("turn", np.int16, pieces),  # when each piece left, from 1; or 0
        ("dropped", np.int16, pieces),  # the pieces that left, in order
        *((name, np.int8, pieces) for name in ("cell", "bucket", "allowed", "refused")),
        ("by_atom", np.int8, (MOST_ATOMS, MOST_PIECES)),
        ("has_failed", np.bool_),
    ]
    return np.zeros(count, np.dtype(layout, align=True))
