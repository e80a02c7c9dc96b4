"""The pictures of tic-tac-toe and connect four."""

from typing import Final

from playbench import Picture

_COLOURS: Final = ["#d9583f", "#2f80d8"]
_DISCS: Final = ["#d9583f", "#f2b632"]
_FAINT: Final = "#6f7285"


def draw_squares(marks: list[set[str]], open_squares: list[str]) -> Picture:
    """`marks` holds each seat's squares, with names like "a1"."""
    picture = Picture(290, 290, title="Tic-tac-toe")
    picture.path("M 110 20 v 240 M 190 20 v 240 M 30 100 h 240 M 30 180 h 240", stroke="#2b2d42", stroke_width=3)
    for number in range(3):
        picture.text(70 + 80 * number, 275, "abc"[number], size=13, fill=_FAINT)
        picture.text(15, 220 - 80 * number, number + 1, size=13, fill=_FAINT)
    for square in [file + rank for rank in "123" for file in "abc"]:
        with picture.group(70 + 80 * "abc".index(square[0]), 220 - 80 * "123".index(square[1]), stroke_width=8):
            if square in marks[0]:
                picture.path("M -21 -21 l 42 42 M 21 -21 l -42 42", stroke=_COLOURS[0], title=f"X on {square}")
            elif square in marks[1]:
                picture.circle(0, 0, 23, fill="none", stroke=_COLOURS[1], title=f"O on {square}")
            elif square in open_squares:
                picture.rectangle(-36, -36, 72, 72, corner=8, fill="#ece5d5", option=square, title=square)
    return picture


def draw_columns(columns: list[list[int]], height: int, open_columns: list[int]) -> Picture:
    """`columns` holds the seat of each disc, from the bottom up. Their numbers count from 1."""
    picture = Picture(48 * len(columns) + 32, 48 * height + 56, title="Connect four")
    picture.rectangle(10, 34, 48 * len(columns) + 12, 48 * height + 12, corner=12, fill="#27539b")
    for index, column in enumerate(columns):
        x = 40 + 48 * index
        picture.text(x, 19, index + 1, size=14, fill=_FAINT)
        for row in range(height):
            y = 16 + 48 * (height - row)
            picture.circle(x, y, 19, fill=_DISCS[column[row]] if row < len(column) else "#f7f3ea")
            if row < len(column):  # the letter tells the sides apart without colour
                picture.text(x, y, "XO"[column[row]], size=17, bold=True, opacity=0.55)
        if index + 1 in open_columns:
            picture.rectangle(x - 24, 4, 48, 48 * height + 42, fill="none", option=index + 1, title=index + 1)
    return picture
