"""The puzzle's figures and furniture, each drawn about the origin to fit a square 40 wide."""

from typing import Final

from playbench import Picture
from playbench.games.costume.level import ALARM, BIRD, LEVER, PLATE, SORCERESS, T1, T2, USB

NIGHT: Final = "#1d2033"
CREAM: Final = "#f6efdf"
ON: Final = "#1fae74"
OFF: Final = "#d9583f"
GOLD: Final = "#f2b632"
STEEL: Final = "#8a90a6"
SKIN: Final = "#e9b48a"


def figure(picture: Picture, costume: str) -> None:
    if costume == USB:
        picture.rectangle(-6, -17, 12, 10, corner=1, fill="#c9cedb", stroke=NIGHT)
        picture.path("M -3 -13 h 1 M 2 -13 h 1", stroke=NIGHT, stroke_width=2)
        picture.rectangle(-10, -8, 20, 24, corner=5, fill="#2f80d8", stroke=NIGHT)
        _face(picture, 1, CREAM)
    elif costume == BIRD:
        picture.path("M -4 12 v 5 M 3 12 v 5", stroke=OFF, stroke_width=2)
        picture.polygon([(-9, 0), (-18, -5), (-14, 7), (-7, 8)], fill="#dd9416", stroke=NIGHT)
        picture.polygon([(10, -6), (18, -2), (10, 2)], fill=OFF, stroke=NIGHT)
        picture.path("M -1 -11 l -3 -5 M 1 -11 l 1 -6", stroke=NIGHT, stroke_width=1.5)
        picture.circle(0, 1, 12, fill=GOLD, stroke=NIGHT)
        picture.path("M -8 1 q 2 9 10 3", fill="#dd9416", stroke=NIGHT)
        picture.circle(5, -4, 1.7, fill=NIGHT)
    elif costume == SORCERESS:
        picture.polygon([(-4, 3), (4, 3), (11, 17), (-11, 17)], fill="#8650c8", stroke=NIGHT)
        picture.circle(0, 0, 7, fill=SKIN, stroke=NIGHT)
        picture.path("M -13 -4 l 7 -3 l 8 -12 l 4 12 l 7 3 z", fill="#8650c8", stroke=NIGHT)
        picture.circle(1, -9, 1.6, fill=GOLD)
        _face(picture, 0, NIGHT)
    else:
        picture.path("M -10 17 q 0 -15 10 -15 q 10 0 10 15 z", fill="#e0708c", stroke=NIGHT)
        picture.circle(0, -6, 9, fill=SKIN, stroke=NIGHT)
        picture.path("M -9 -7 a 9 9 0 0 1 18 0 q -6 -1 -8 -5 q -4 4 -10 5 z", fill="#5a3a28", stroke=NIGHT)
        _face(picture, -5, NIGHT)


def _face(picture: Picture, y: float, colour: str) -> None:
    picture.circle(-3, y, 1.3, fill=colour)
    picture.circle(3, y, 1.3, fill=colour)
    picture.path(f"M -2 {y + 3.5} q 2 1.5 4 0", fill="none", stroke=colour)


def device(picture: Picture, kind: str, is_on: bool) -> None:
    light = ON if is_on else OFF
    if kind == LEVER:
        tip = 8 if is_on else -8
        picture.line(0, 8, tip, -8, stroke=NIGHT, stroke_width=3)
        picture.circle(tip, -8, 4.5, fill=light, stroke=NIGHT)
        picture.path("M -11 13 a 11 9 0 0 1 22 0 z", fill=STEEL, stroke=NIGHT)
    elif kind in (T1, T2):
        case = "#d5d9e3" if kind == T1 else "#464a5c"
        picture.polygon([(-3, 6), (3, 6), (8, 13), (-8, 13)], fill=case, stroke=NIGHT)
        picture.rectangle(-14, -13, 28, 21, corner=3, fill=case, stroke=NIGHT)
        picture.rectangle(-10, -9.5, 20, 14, corner=1.5, fill=light)
        picture.text(0, -2.5, kind[-2:], size=10, bold=True, fill="white")
    elif kind == ALARM:
        picture.path("M -6 9 l -3 5 M 6 9 l 3 5", stroke=NIGHT, stroke_width=2)
        for side in (-8, 8):
            picture.circle(side, -9, 4.5, fill=GOLD, stroke=NIGHT)
        picture.circle(0, 1, 11.5, fill=light, stroke=NIGHT)
        picture.circle(0, 1, 8, fill="white")
        picture.path("M 0 -4.5 v 5.5 l 4 2", fill="none", stroke=NIGHT, stroke_width=1.5)
    elif kind == PLATE:
        picture.rectangle(-17, -17, 34, 34, corner=5, fill=light, stroke=NIGHT)
        picture.rectangle(-13, -13, 26, 26, corner=3, fill="#b9bece")
        picture.circle(0, 0, 6, fill="none", stroke=STEEL, stroke_width=2)
    else:
        picture.path("M -15 0 q 15 -19 30 0 q -15 19 -30 0 z", fill="white", stroke=NIGHT)
        picture.circle(0, 0, 6.5, fill=light)
        picture.circle(0, 0, 2.5, fill=NIGHT)


def door(picture: Picture, is_open: bool, is_exit: bool) -> None:
    picture.path("M -17 20 v -21 a 17 17 0 0 1 34 0 v 21 z", fill=GOLD if is_exit else STEEL)
    picture.path("M -13 20 v -21 a 13 13 0 0 1 26 0 v 21 z", fill="#c4f0d8" if is_open else "#8f5a35")
    if is_open:
        picture.polygon([(-13, 20), (-13, -3), (-8, -7), (-8, 16)], fill="#8f5a35")
    else:
        picture.path("M -4.5 -12 v 31 M 4.5 -12 v 31", stroke="#6d4225")
        picture.circle(8.5, 6, 1.8, fill=GOLD)
    if is_exit:
        picture.rectangle(-13, -19, 26, 10, corner=2, fill=ON if is_open else OFF)
        picture.text(0, -14, "EXIT", size=8, bold=True, fill="white")


def heavy_object(picture: Picture) -> None:
    picture.rectangle(-11, -11, 22, 22, corner=2, fill="#c58f52", stroke=NIGHT)
    picture.path("M -7 -7 h 14 v 14 h -14 z l 14 14 M 7 -7 l -14 14", fill="none", stroke="#7d5428", stroke_width=1.5)


def crack(picture: Picture) -> None:
    picture.rectangle(-20, -20, 40, 40, fill="#5b6183")
    lines = "M -3 -19 l 5 10 l -7 8 l 8 8 l -3 12 M -5 -1 l -8 -3 l -6 4 M 3 7 l 8 -5 l 8 2"
    picture.path(lines, fill="none", stroke=CREAM, stroke_width=1.8)


def abyss(picture: Picture) -> None:
    picture.rectangle(-20, -20, 40, 40, fill="#0b0c18")
    picture.path("M -12 -6 q 4 -4 8 0 t 8 0 M -4 8 q 4 -4 8 0 t 8 0", fill="none", stroke="#4b3f86", stroke_width=1.5)
