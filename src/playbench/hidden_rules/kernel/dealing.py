"""The part of the numba kernel that deals boards, by the same draws as `JavaRandom` and `PlainBoards` make."""

from typing import Any, Final

from playbench import cached_jit
from playbench.hidden_rules.board import CELLS
from playbench.hidden_rules.java_random import MULTIPLIER, STATES
from playbench.hidden_rules.kernel.program import Array, DealSettings

# The kernel never makes an array, and without references to count it runs about half again as fast.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


entry = cached_jit(nogil=True, **_OPTIONS)
"""Compiles a function that Python calls."""


inner = cached_jit(no_cpython_wrapper=True, **_OPTIONS)
"""Compiles a function that only other compiled functions call."""


MAX_IN_POOL: Final = 62


_CELLS: Final = len(CELLS)


@entry
def deal_all(settings: DealSettings, states: Array, which: Array, rngs: Array, streams: Array) -> None:
    """Deal the boards in `which`. `rngs` are the generators' states, and `streams` says which of them deals each."""
    for number in range(len(which)):
        _deal(settings, states[which[number]], rngs, streams[number])


@inner
def below(rngs: Array, stream: int, count: int) -> int:
    while True:
        rngs[stream] = (rngs[stream] * MULTIPLIER + 11) & STATES
        drawn: int = rngs[stream] >> 17
        if count & (count - 1) == 0:
            return count * drawn >> 31
        rest = drawn % count
        if drawn - rest + count - 1 < 1 << 31:
            return rest


@inner
def _deal(settings: DealSettings, state: Any, rngs: Array, stream: int) -> None:
    count = state.pieces = _between(rngs, stream, settings.min_pieces, settings.max_pieces)
    different_shapes = _between(rngs, stream, settings.min_shapes, settings.max_shapes)
    different_colors = _between(rngs, stream, settings.min_colors, settings.max_colors)
    taken = 0
    for piece in range(count):
        cell = _nth(~taken, below(rngs, stream, _CELLS - (0 if settings.is_crowded else piece)))
        taken |= 0 if settings.is_crowded else 1 << cell
        at = piece
        while at and state.cell[at - 1] > cell + 1:  # to keep them sorted
            state.cell[at] = state.cell[at - 1]
            at -= 1
        state.cell[at], state.look[piece] = cell + 1, 0
    _fill(state, rngs, stream, settings.shapes, different_shapes)
    _fill(state, rngs, stream, settings.colors, different_colors)


@inner
def _fill(state: Any, rngs: Array, stream: int, pool: int, different: int) -> None:
    """Add a digit to each piece's look."""
    slots = state.dropped  # which is not in use yet
    for piece in range(state.pieces):
        slots[piece] = below(rngs, stream, different or pool)
    taken = chosen = 0
    for value in range(different):
        slot = _nth(~taken, below(rngs, stream, state.pieces - value))
        taken |= 1 << slot
        slots[slot] = value
    for value in range(different):
        chosen |= 1 << _nth(~chosen, below(rngs, stream, pool - value))
    for piece in range(state.pieces):
        state.look[piece] = state.look[piece] * pool + (_nth(chosen, int(slots[piece])) if different else slots[piece])


@inner
def _between(rngs: Array, stream: int, low: int, high: int) -> int:
    return low if low == high else low + below(rngs, stream, high - low + 1)


@inner
def _nth(bits: int, number: int) -> int:
    """Return the position of a bit that is set, counting the set bits from 0."""
    position = -1
    while number >= 0:
        position += 1
        number -= bits >> position & 1
    return position
