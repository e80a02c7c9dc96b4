"""A board in lines of text."""

from collections.abc import Callable, Sequence
from typing import Final

from playbench.hidden_rules.grid import BUCKETS_IN, SIDE, cell_at
from playbench.hidden_rules.pieces import Board, Piece
from playbench.hidden_rules.sight import Sight

_WIDEST: Final = 24


def spell_board(
    pieces: Board, movable: Sequence[bool] | None = None, name: Callable[[Piece], str] = lambda piece: piece.label
) -> list[str]:
    """A grid of the pieces' names between the buckets, and beside it what each is. Brackets mark the immovable."""
    cells: dict[int, str] = {}
    legend = []
    for piece, can_move in zip(pieces, movable or [True] * len(pieces), strict=True):
        mark = name(piece) if can_move else f"({name(piece)})"
        cells[piece.cell] = f"{cells[piece.cell]},{mark}" if piece.cell in cells else mark
        legend.append(f"{mark:^4} {_printable(str(piece.look)):{_WIDEST}}")
    width = max([4, *(len(text) + 1 for text in cells.values())])
    columns = range(1, SIDE + 1)
    rows = [f" {y} " + "".join(cells.get(cell_at(x, y), ".").center(width) for x in columns) + "   " for y in columns]
    top = "[0]" + " " * (SIDE * width) + "[1]"
    bottom = "[3]" + "".join(str(x).center(width) for x in columns) + "[2]"
    grid = [top, *reversed(rows), bottom]
    return [f"{line}   {' '.join(legend[at :: len(grid)])}".rstrip() for at, line in enumerate(grid)]


def spell_sight(sight: Sight) -> list[str]:
    """The board, and under it what has been taken and refused."""
    lines = spell_board(sight.pieces, sight.movable)
    if sight.drops:
        lines.append("Taken: " + ", ".join(f"{_printable(str(piece.look))} in {to}" for piece, to in sight.drops))
    refusals = [
        f"{piece.label} by {' and '.join(map(str, BUCKETS_IN[buckets]))}"
        if sight.untried(piece)
        else f"{piece.label} by all"
        for piece in sight.pieces
        if (buckets := sight.refused.get(piece.id))
    ]
    return [*lines, f"Refused: {', '.join(refusals)}"] if refusals else lines


def _printable(text: str) -> str:
    return text if text.isprintable() else ascii(text)
