"""Lists that are boards: their shape, and the lines of pieces on them."""

from typing import Any, Final, NamedTuple

from playbench.bots.selfplay.facts import ONE, Facts, extend, hash_text, word_of_number, word_of_pair

_LONGEST_LINE: Final = 4
_FAR: Final = 2
_LINE: Final = hash_text(":line")


class Grid(NamedTuple):
    """A list whose length never changes, so that its positions mean something."""

    width: int
    """The length of a row, if the list is a board, flat or as a list of rows; else 0."""
    blank: Any
    """What most of its cells hold."""
    marks: list[Any]
    """The kinds of piece, if there is one for each seat. They are taken to be in the order of the seats."""


def add_lines(facts: Facts, path: int, cells: list[int], width: int, is_nested: bool) -> None:
    """Add the lines that each blank cell would lengthen, by facts that are the same wherever on the board they lie.

    They are linked to the cell, either way round. Where pieces slide in along a row or a column, that is the option, so
    they are also linked to it if the cell is about where a piece would stop.
    """
    for position, piece, length, open_ends in lines_through_blanks(cells, width):
        line = extend(extend(extend(path, _LINE), piece), 3 * length + open_ends)
        row, column = position // width, position % width
        facts.add(line, ONE)
        facts.link(line, word_of_pair(row, column) if is_nested else word_of_number(position))
        if is_nested:
            facts.link(extend(line, 0), word_of_pair(column, row))
        for side in range(4):
            gap = _gap_beside(cells, width, position, side)
            if gap < _FAR:
                stop = extend(line, 1 + _FAR * side + gap)
                facts.add(stop, ONE)
                facts.link(stop, word_of_number(row if side < 2 else column))


def lines_through_blanks(cells: list[int], width: int) -> list[tuple[int, int, int, int]]:
    """Return the lines of two or more equal pieces that a piece on a blank cell, which holds 0, would join.

    Each is the blank's position, the piece, how many of those it would join, and how many of the ends are blank.
    """
    stride = width + 1
    padded = [-1] * (stride + 1)  # a border ends every line
    for start in range(0, len(cells), width):
        padded += cells[start : start + width]
        padded.append(-1)
    padded += [-1] * (stride + 1)
    lines = []
    for at in range(stride + 1, len(padded) - stride - 1):
        if padded[at] == 0:
            position = (at - stride - 1) // stride * width + (at - 1) % stride
            for step in (1, stride - 1, stride, stride + 1):
                ahead, behind = padded[at + step], padded[at - step]
                for piece in (ahead, 0 if behind == ahead else behind):
                    if piece > 0:
                        front, back = at + step, at - step
                        while padded[front] == piece:
                            front += step
                        while padded[back] == piece:
                            back -= step
                        length = (front - back) // step - 2
                        if length > 1:
                            open_ends = (padded[front] == 0) + (padded[back] == 0)
                            lines.append((position, piece, min(length, _LONGEST_LINE), open_ends))
    return lines


def _gap_beside(cells: list[int], width: int, position: int, side: int) -> int:
    """Return how many blanks, up to `_FAR`, part a cell from a piece or the edge: left, right, above or below."""
    column = position % width
    step = (-1, 1, -width, width)[side]
    room = (column, width - 1 - column, position // width, (len(cells) - 1 - position) // width)[side]
    gap = 0
    while gap < _FAR and gap < room and cells[position + step * (gap + 1)] == 0:
        gap += 1
    return gap
