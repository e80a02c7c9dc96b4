"""The picture of a board. A click on a corner of a piece's cell sends it to the bucket in that direction."""

import math
from typing import Any, Final

from playbench import Picture
from playbench.games.hidden_rules.shapes import OUTLINE, draw_look
from playbench.hidden_rules.grid import CORNERS, SIDE

CELL: Final = 64
TOP: Final = 36
SQUARE: Final = "#fffdf8"
FAINT: Final = "#d9d3c4"
MUTED: Final = "#6f7083"
REFUSED: Final = "#d7322b"
_LONGEST_CAPTION: Final = 13
_MOST_DROPS_SHOWN: Final = 3


def draw(sight: Any, heading: str, is_open: bool) -> Picture:
    width = CELL * (SIDE + 2)
    picture = Picture(width, width + TOP, title=heading)
    picture.text(width / 2, TOP / 2 + 4, heading, size=16, bold=True)
    for x in range(1, SIDE + 1):
        for y in range(1, SIDE + 1):
            picture.rectangle(CELL * x, _down(y) - CELL / 2, CELL, CELL, fill=SQUARE, stroke=FAINT)
    for bucket in range(len(CORNERS)):
        _draw_bucket(picture, bucket, [piece for piece, into in sight.drops if into == bucket])
    candidates = sight.candidates()
    for piece in sight.pieces:
        mates = [other for other in sight.pieces if other.cell == piece.cell]
        across, at = math.ceil(math.sqrt(len(mates))), mates.index(piece)
        left, top = CELL * ((at % across + 0.5) / across - 0.5), CELL * ((at // across + 0.5) / across - 0.5)
        with picture.group(_across(piece.x) + left, _down(piece.y) + top, scale=1 / across):
            _draw_piece(picture, piece, piece in candidates)
            if is_open and piece in candidates:
                _draw_handles(picture, piece, sight.untried(piece))
    return picture


def _draw_piece(picture: Picture, piece: Any, may_move: bool) -> None:
    title = f"{piece.label}: {piece.look}" + ("" if may_move else ", cannot move")
    if not may_move:
        picture.rectangle(1 - CELL / 2, 1 - CELL / 2, CELL - 2, CELL - 2, fill="#e6e2d8", title=title)
        picture.path("M 20 -22 V -25 A 3 3 0 0 1 26 -25 V -22", fill="none", stroke=MUTED, stroke_width=1.5)
        picture.rectangle(18, -23, 10, 8, corner=1.5, fill=MUTED)  # a padlock
    with picture.group(0, 2, scale=19 if may_move else 16, title=title):
        caption = draw_look(picture, piece.look)
    picture.text(0, -24, piece.label, size=12, bold=True, fill=OUTLINE if may_move else MUTED)
    if caption:
        shown = caption if len(caption) <= _LONGEST_CAPTION else caption[: _LONGEST_CAPTION - 1] + "…"
        picture.rectangle(-30, 7, 60, 11, corner=3, fill=SQUARE, opacity=0.9)
        picture.text(0, 12.5, shown, size=8)


def _draw_handles(picture: Picture, piece: Any, untried: tuple[int, ...]) -> None:
    for bucket in range(len(CORNERS)):
        title = f"{piece.label}, the {piece.look}, to bucket {bucket}" + ("" if bucket in untried else ": refused")
        with picture.group(turn=90 * bucket, option=f"{piece.label}{bucket}", title=title):
            picture.rectangle(-CELL / 2, -CELL / 2, CELL / 2, CELL / 2, fill="none")
            if bucket in untried:
                picture.polygon([(-29, -29), (-19, -29), (-29, -19)], fill="#a9b4c9")
            else:
                picture.path("M -28 -28 L -20 -20 M -20 -28 L -28 -20", stroke=REFUSED, stroke_width=2.5)


def _draw_bucket(picture: Picture, bucket: int, dropped: list[Any]) -> None:
    """Beside it lie the last pieces that it took, the latest nearest."""
    x, y = CORNERS[bucket]
    with picture.group(_across(x), _down(y), title=f"Bucket {bucket}"):
        picture.path("M -17 -12 Q 0 -40 17 -12", fill="none", stroke=MUTED, stroke_width=2)
        picture.path("M -20 -12 H 20 L 15 22 H -15 Z", fill="#e3e8f2", stroke=OUTLINE, stroke_width=2)
        picture.text(0, 5, bucket, size=20, bold=True)
    for back, piece in enumerate(dropped[::-1][:_MOST_DROPS_SHOWN]):
        aside = (48 + 30 * back) * (-1 if x else 1)
        with picture.group(_across(x) + aside, _down(y) + 6, scale=12, title=f"{piece.label}: {piece.look}"):
            draw_look(picture, piece.look)


def _across(x: int) -> float:
    return CELL * (x + 0.5)


def _down(y: int) -> float:
    return TOP + CELL * (SIDE + 1.5 - y)
