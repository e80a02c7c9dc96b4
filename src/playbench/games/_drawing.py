"""Drawing: the helpers that several games' pictures share, and the boards of tic-tac-toe and connect four."""

import math
from collections.abc import Iterable
from typing import Any, Final

from playbench import Picture

Motion = list[dict[str, float]]

_SEAT_COLOURS: Final = ["#cf4a33", "#2b74c9", "#2f8745", "#8a52c4"]
_RED: Final = "#d9503a"
_BLUE: Final = "#2b74c9"
_FAINT: Final = "#6f7285"
_DISCS: Final = [(_RED, "#a93524"), ("#f7bf36", "#b98409")]
_BRICKS: Final = [(0.04, 0.04, 0.92), (0.04, 0.54, 0.42), (0.54, 0.54, 0.42)]
_HOLE: Final = 48
_GRAVITY: Final = 4200


class Tiles:
    """Draws on a grid, in units of one tile. All of a kind are one outline, which leaves no seams between them."""

    def __init__(self, picture: Picture, side: int) -> None:
        self.picture = picture
        self._side = side

    def boxes(
        self, boxes: Iterable[tuple[float, float, float, float]], colour: str, title: str = "", opacity: float = 1
    ) -> None:
        """Draw boxes, each given as its left, top, width and height."""
        side = self._side
        outline = "".join(
            [f"M{x * side:.0f} {y * side:.0f}h{w * side:.0f}v{h * side:.0f}h{-w * side:.0f}z" for x, y, w, h in boxes]
        )
        if outline:
            self.picture.path(outline, fill=colour, title=title, opacity=opacity)

    def squares(self, tiles: Iterable[tuple[int, int]], colour: str, title: str = "", opacity: float = 1) -> None:
        self.boxes([(x, y, 1, 1) for x, y in tiles], colour, title, opacity)

    def chequer(self, tiles: list[tuple[int, int]], light: str, dark: str) -> None:
        self.squares(tiles, light)
        self.squares([(x, y) for x, y in tiles if (x + y) % 2], dark)

    def shadows(self, tiles: Iterable[tuple[int, int]], colour: str) -> None:
        """Draw a shadow along the top of each tile, as cast by a wall."""
        self.boxes([(x, y, 1, 0.18) for x, y in tiles], colour, opacity=0.22)

    def brickwork(self, tiles: list[tuple[int, int]], brick: str, mortar: str) -> None:
        self.squares(tiles, mortar)
        self.boxes([(x + dx, y + dy, width, 0.42) for x, y in tiles for dx, dy, width in _BRICKS], brick)


def draw_pawn(picture: Picture, x: float, y: float, player: Any, name: str) -> None:
    """Draw a pawn in the colour of its player's seat. It glides to wherever the next picture has this `name`."""
    with picture.group(x, y, title=player, name=(name, player.seat)):
        picture.circle(0, 0, 9, fill=_SEAT_COLOURS[player.seat], stroke="white", stroke_width=1.5)
        picture.text(0, 0, player.seat, size=11, bold=True, fill="white")


def pop(after: float = 0) -> Motion:
    """Return the motion of springing up from nothing."""
    return [{"time": after, "scale": 0}, {"time": after + 0.14, "scale": 1.2}, {"time": after + 0.24}]


def truncate(words: str, limit: int) -> str:
    return words if len(words) <= limit else words[: limit - 1] + "…"


# Tic-tac-toe.


def draw_squares(marks: list[set[str]], open_squares: list[str], line: set[str]) -> Picture:
    """Draw the board. `marks` holds each seat's squares, with names like "a1", and `line` those that have won."""
    picture = Picture(290, 290, title="Tic-tac-toe")
    for number in range(3):
        picture.text(70 + 80 * number, 275, "abc"[number], size=13, fill=_FAINT)
        picture.text(15, 220 - 80 * number, number + 1, size=13, fill=_FAINT)
    for square in [file + rank for rank in "123" for file in "abc"]:
        with picture.group(70 + 80 * "abc".index(square[0]), 220 - 80 * "123".index(square[1]), stroke_width=9):
            picture.rectangle(-37, -34, 74, 72, corner=12, fill="#d9cfb6")
            picture.rectangle(-37, -37, 74, 72, corner=12, fill="#fffdf8")
            if square in line:
                with picture.group(name=("won", square), motion=pop(0.25 + 0.12 * sorted(line).index(square))):
                    picture.rectangle(-37, -37, 74, 72, corner=12, fill="#ffe08f", title="in the winning line")
            if square in marks[0] or square in marks[1]:
                _draw_mark(picture, square, square in marks[0])
            elif square in open_squares:
                picture.rectangle(-37, -37, 74, 72, corner=12, fill="none", option=square, title=square)
    return picture


def _draw_mark(picture: Picture, square: str, is_cross: bool) -> None:
    with picture.group(name=square, motion=pop(), fill="none"):
        if is_cross:
            picture.path("M -19 -20 q 17 21 38 38 M 19 -20 q -21 17 -38 38", stroke=_RED, title=f"X on {square}")
        else:
            picture.circle(0, -1, 21, stroke=_BLUE, title=f"O on {square}")


# Connect four.


def draw_columns(columns: list[list[int]], height: int, open_columns: list[int]) -> Picture:
    """Draw the board. `columns` holds the seat of each disc, from the bottom up. Their numbers count from 1."""
    width, foot = _HOLE * len(columns) + 12, _HOLE * height + 46
    picture = Picture(width + 28, foot + 20, title="Connect four")
    picture.rectangle(18, 38, width - 8, foot - 42, fill="#e6dfcd")
    for index, column in enumerate(columns):
        picture.text(_across(index), 18, index + 1, size=14, bold=True, fill=_FAINT)
        for row, seat in enumerate(column):
            y = _down(row, height)
            with picture.group(_across(index), y, name=(index, row), motion=_fall(y)):
                _draw_disc(picture, seat)
    holes = [
        f"M{_across(index)} {_down(row, height) - 19}a19 19 0 1 0 .01 0z"
        for index in range(len(columns))
        for row in range(height)
    ]
    frame = f"M14 46q0 -12 12 -12h{width - 24}q12 0 12 12V{foot}H14z"
    picture.path(frame + "".join(holes), fill="#2a62b8", stroke="#1c4585", stroke_width=2)
    picture.rectangle(6, foot - 1, width + 16, 12, corner=6, fill="#1c4585")
    for index, row in _four_in_a_line(columns):
        with picture.group(_across(index), _down(row, height), name=("won", index, row), motion=pop(0.55)):
            picture.circle(0, 0, 20, fill="none", stroke="white", stroke_width=5, title="in the winning line")
    for number in open_columns:
        left = _across(number - 1) - _HOLE / 2
        picture.rectangle(left, 4, _HOLE, foot - 6, corner=10, fill="none", option=number, title=number)
    return picture


def _across(index: int) -> int:
    return 44 + _HOLE * index


def _down(row: int, height: int) -> int:
    return 16 + _HOLE * (height - row)


def _draw_disc(picture: Picture, seat: int) -> None:
    """Draw a disc, with a letter that tells the sides apart without colour."""
    face, rim = _DISCS[seat]
    picture.circle(0, 0, 21, fill=face)
    picture.circle(0, 0, 13.5, fill="none", stroke=rim, stroke_width=1.5)
    picture.text(0, 0, "XO"[seat], size=15, bold=True, fill=rim)


def _fall(y: float) -> Motion:
    """Return the motion of a fall from the top of the picture, with one bounce."""
    seconds = math.sqrt(2 * y / _GRAVITY)
    drop = [{"time": round(seconds * part / 4, 2), "y": y * (part / 4) ** 2} for part in range(5)]
    return [*drop, {"time": round(seconds + 0.07, 2), "y": y - 9}, {"time": round(seconds + 0.14, 2)}]


def _four_in_a_line(columns: list[list[int]]) -> list[tuple[int, int]]:
    discs = {(index, row): seat for index, column in enumerate(columns) for row, seat in enumerate(column)}
    found: set[tuple[int, int]] = set()
    for (index, row), seat in discs.items():
        for across, up in [(1, 0), (0, 1), (1, 1), (1, -1)]:
            line = [(index + across * step, row + up * step) for step in range(4)]
            if all(discs.get(place) == seat for place in line):
                found.update(line)
    return sorted(found)
