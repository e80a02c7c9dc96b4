"""Plain random boards in the kernel, by the same draws as `Luck` and `PlainBoards` make."""

from typing import Any, Final

from playbench.hidden_rules.grid import CELLS
from playbench.hidden_rules.kernel.jit import entry, inner
from playbench.hidden_rules.kernel.layout import Array, Recipe
from playbench.hidden_rules.luck import MULTIPLIER, STATES

MOST_IN_POOL: Final = 62

_CELLS: Final = len(CELLS)


@entry
def deal_all(recipe: Recipe, states: Array, which: Array, lucks: Array, streams: Array) -> None:
    """`lucks` are the generators' states, and `streams` says which of them deals each of the boards in `which`."""
    for number in range(len(which)):
        _deal(recipe, states[which[number]], lucks, streams[number])


@inner
def below(lucks: Array, stream: int, count: int) -> int:
    while True:
        lucks[stream] = (lucks[stream] * MULTIPLIER + 11) & STATES
        drawn: int = lucks[stream] >> 17
        if count & (count - 1) == 0:
            return count * drawn >> 31
        rest = drawn % count
        if drawn - rest + count - 1 < 1 << 31:
            return rest


@inner
def _deal(recipe: Recipe, state: Any, lucks: Array, stream: int) -> None:
    count = state.pieces = _between(lucks, stream, recipe.least_pieces, recipe.most_pieces)
    different_shapes = _between(lucks, stream, recipe.least_shapes, recipe.most_shapes)
    different_colors = _between(lucks, stream, recipe.least_colors, recipe.most_colors)
    taken = 0
    for piece in range(count):
        cell = _nth(~taken, below(lucks, stream, _CELLS - (0 if recipe.is_crowded else piece)))
        taken |= 0 if recipe.is_crowded else 1 << cell
        at = piece
        while at and state.cell[at - 1] > cell + 1:  # to keep them sorted
            state.cell[at] = state.cell[at - 1]
            at -= 1
        state.cell[at], state.look[piece] = cell + 1, 0
    _fill(state, lucks, stream, recipe.shapes, different_shapes)
    _fill(state, lucks, stream, recipe.colors, different_colors)


@inner
def _fill(state: Any, lucks: Array, stream: int, pool: int, different: int) -> None:
    """Add a digit to each piece's look."""
    slots = state.dropped  # which is not in use yet
    for piece in range(state.pieces):
        slots[piece] = below(lucks, stream, different or pool)
    taken = chosen = 0
    for value in range(different):
        slot = _nth(~taken, below(lucks, stream, state.pieces - value))
        taken |= 1 << slot
        slots[slot] = value
    for value in range(different):
        chosen |= 1 << _nth(~chosen, below(lucks, stream, pool - value))
    for piece in range(state.pieces):
        state.look[piece] = state.look[piece] * pool + (_nth(chosen, int(slots[piece])) if different else slots[piece])


@inner
def _between(lucks: Array, stream: int, low: int, high: int) -> int:
    return low if low == high else low + below(lucks, stream, high - low + 1)


@inner
def _nth(bits: int, number: int) -> int:
    """The position of a bit that is set, counting them from 0."""
    position = -1
    while number >= 0:
        position += 1
        number -= bits >> position & 1
    return position
