"""The picture of a board and its pieces. A move is made by picking a piece up and putting it in a bucket."""

import math
from typing import Any, Final

from playbench import Picture
from playbench.games._drawing import Motion, pop, truncate
from playbench.hidden_rules import Code
from playbench.hidden_rules.board import CORNERS, SIDE
from playbench.hidden_rules.boards.images import BLANK, OPACITIES, PREFIX, SCALES, parse_composite

_CELL: Final = 64
_MARGIN: Final = 14
_WIDTH: Final = _CELL * (SIDE + 2) + 2 * _MARGIN
_MAX_CAPTION: Final = 13
_MAX_DROPS_SHOWN: Final = 5
_SHAKE: Final[Motion] = [{"time": 0.06 * at, "x": x} for at, x in enumerate([0, -0.4, 0.4, -0.3, 0.3, -0.1, 0])]

_INK: Final = "#2b2d42"
_SQUARE: Final = "#fffdf8"
_MUTED: Final = "#6f7083"
_TAKEN: Final = "#1c8553"
_REFUSED: Final = "#d7322b"
_UNKNOWN_COLOR: Final = "#c9c5ba"
COLORS: Final = {
    "RED": "#d7322b",
    "BLACK": "#23242e",
    "BLUE": "#2f6fdb",
    "YELLOW": "#f7cf2b",
    "GREEN": "#36a852",
    "ORANGE": "#f08421",
    "PURPLE": "#9147c4",
    "PINK": "#f193b4",
    "BROWN": "#96613a",
    "GREY": "#9a9ba3",
    "GRAY": "#9a9ba3",
    "WHITE": "#ffffff",
}


def _star_path(points: int, inner: float) -> str:
    """Return a star; or with `inner` at 1, a polygon with twice as many corners."""
    corners = []
    for corner in range(2 * points):
        radius, angle = inner if corner % 2 else 1.0, math.pi * corner / points
        corners.append(f"{radius * math.sin(angle):.3f} {-radius * math.cos(angle):.3f}")
    return f"M {' L '.join(corners)} Z"


OUTLINES: Final = {
    "SQUARE": "M -.72 -.72 H .72 V .72 H -.72 Z",
    "CIRCLE": "M -.82 0 A .82 .82 0 1 0 .82 0 A .82 .82 0 1 0 -.82 0 Z",
    "TRIANGLE": "M 0 -.88 L .88 .68 H -.88 Z",
    "STAR": _star_path(5, 0.45),
    "SUN": _star_path(12, 0.7),
    "MOON": "M .35 -.82 A .88 .88 0 1 0 .82 .35 A .68 .68 0 0 1 .35 -.82 Z",
    "CLOUD": "M -.55 .5 A .38 .38 0 0 1 -.55 -.22 A .52 .52 0 0 1 .42 -.25 A .39 .39 0 0 1 .58 .5 Z",
    "DIAMOND": "M 0 -.95 L .7 0 L 0 .95 L -.7 0 Z",
    "HEART": "M 0 .85 L -.72 .05 A .45 .45 0 0 1 0 -.5 A .45 .45 0 0 1 .72 .05 Z",
}
_BADGE: Final = _star_path(3, 1.0)
_ELEMENT_SHAPES: Final = {"q": "SQUARE", "s": "STAR", "c": "CIRCLE", "t": "TRIANGLE"}
_ELEMENT_COLORS: Final = {"r": "RED", "g": "GREEN", "b": "BLUE", "y": "YELLOW", "k": "BLACK"}


def draw_game(game: Any) -> Picture:
    sight = game.sight
    # A new board is dealt in the same move that ends the last, whose final piece must still be seen to go in.
    latest = sight if sight.last or not sight.before else sight.before
    picture = Picture(_WIDTH, _WIDTH + 22, title=game.heading())
    picture.text(_WIDTH / 2, 22, game.heading(), size=16, bold=True)
    _draw_grid(picture)
    if latest.last:
        _draw_verdict(picture, latest.last, latest is not sight)
    candidates = sight.candidates()
    for piece in sight.pieces:
        _draw_cell(picture, sight, piece, piece in candidates)
    for piece in sight.pieces:
        _draw_piece(picture, game, piece, piece in candidates)
    drops = sight.drops if latest is sight else latest.drops[-1:]
    for bucket in range(len(CORNERS)):
        dropped = [piece for piece, into in drops if into == bucket]
        _draw_bucket(picture, bucket, dropped, game.episode - (latest is not sight))
    if latest.last and latest.last.bucket is not None:
        x, y = _bucket_at(latest.last.bucket)
        with picture.group(x + 22, y + 20, name=("verdict", game.attempts), motion=pop(0.15)):
            _draw_badge(picture, latest.last.code == Code.ACCEPT)
    for piece in [] if game.is_finished else candidates:
        _draw_targets(picture, piece, sight.untried(piece), game.episode)
    return picture


def _draw_grid(picture: Picture) -> None:
    left, top = _across(1) - _CELL / 2, _down(SIDE) - _CELL / 2
    picture.rectangle(left - 4, top - 4, SIDE * _CELL + 8, SIDE * _CELL + 8, corner=11, fill="#ddd4c0")
    for x in range(1, SIDE + 1):
        for y in range(1, SIDE + 1):
            picture.rectangle(_across(x) - 31, _down(y) - 31, 62, 62, corner=7, fill=_SQUARE)


def _draw_verdict(picture: Picture, last: Any, is_new_board: bool) -> None:
    look, is_taken = truncate(str(last.piece.look), 24), last.code == Code.ACCEPT
    words = f"Bucket {last.bucket} {'took' if is_taken else 'refused'} the {look}."
    words = (f"The {look} cannot move." if last.code == Code.IMMOVABLE else words) + " New board!" * is_new_board
    picture.text(_WIDTH / 2, _down(SIDE + 1) - 4, words, size=14, bold=True, fill=_TAKEN if is_taken else _REFUSED)


def _draw_cell(picture: Picture, sight: Any, piece: Any, may_move: bool) -> None:
    """Draw a piece's letter; and a padlock, or a cross towards each bucket that has refused it."""
    x, y, size = _place(sight, piece)
    with picture.group(x, y, scale=size):
        if not may_move:
            picture.rectangle(-31, -31, 62, 62, corner=7, fill="#ece7db")
            picture.path("M 19 -21 V -24 A 3 3 0 0 1 25 -24 V -21", fill="none", stroke=_MUTED, stroke_width=1.5)
            picture.rectangle(17, -22, 10, 8, corner=1.5, fill=_MUTED)
        picture.text(0, -23, piece.label, size=11, bold=True, fill=_MUTED)
        for bucket in range(len(CORNERS)):
            if may_move and bucket not in sight.untried(piece):
                with picture.group(turn=90 * bucket, title=f"refused by bucket {bucket}"):
                    picture.path("M -26 -26 l 7 7 m 0 -7 l -7 7", stroke=_REFUSED, stroke_width=2.5)


def _draw_piece(picture: Picture, game: Any, piece: Any, may_move: bool) -> None:
    x, y, size = _place(game.sight, piece)
    last = game.sight.last
    shake = _SHAKE if last and last.piece == piece else []
    title = f"{piece.label}: {piece.look}" + ("" if may_move else ", cannot move")
    scale = size * (21 if may_move else 16)
    with picture.group(x, y + 5 * size, scale=scale, name=(game.episode, piece.label), title=title):
        picture.rectangle(-1.45, -1.7, 2.9, 2.9, fill="#0000")  # the whole cell is its handle
        if shake:
            with picture.group(name=("refusal", game.attempts), motion=shake):
                caption = draw_look(picture, piece.look)
        else:
            caption = draw_look(picture, piece.look)
        if caption:
            with picture.group(scale=0.05):
                picture.rectangle(-29, 7, 58, 11, corner=3, fill=_SQUARE, opacity=0.9)
                picture.text(0, 12.5, truncate(caption, _MAX_CAPTION), size=8)


def _draw_bucket(picture: Picture, bucket: int, dropped: list[Any], episode: int) -> None:
    """Draw a bucket. The last piece that it took sticks out, and those before lie alongside, the latest nearest."""
    x, y = _bucket_at(bucket)
    with picture.group(x, y):
        picture.path("M -25 -13 a 25 7 0 0 1 50 0 a 25 7 0 0 1 -50 0", fill="#56617d", stroke=_INK, stroke_width=2)
    inwards = 1 if CORNERS[bucket][1] else -1
    for back, piece in enumerate(dropped[::-1][:_MAX_DROPS_SHOWN]):
        down = y + inwards * (22 + 29 * back) - (inwards < 0) * 8 if back else y - 18
        title = f"{piece.label}: {piece.look}"
        with picture.group(x, down, scale=13 if back else 16, name=(episode, piece.label), title=title):
            draw_look(picture, piece.look)
    with picture.group(x, y, title=f"Bucket {bucket}"):
        picture.path(
            "M -25 -13 a 25 7 0 0 0 50 0 l -6 36 a 19 5 0 0 1 -38 0 z", fill="#cfd8ea", stroke=_INK, stroke_width=2
        )
        picture.text(0, 11, bucket, size=20, bold=True)


def _draw_badge(picture: Picture, is_taken: bool) -> None:
    picture.circle(0, 0, 12, fill=_TAKEN if is_taken else _REFUSED, stroke="white", stroke_width=2)
    sign = "M -5.5 0 l 4 4.5 l 7 -8.5" if is_taken else "M -4.5 -4.5 l 9 9 m 0 -9 l -9 9"
    picture.path(sign, fill="none", stroke="white", stroke_width=2.8, title="taken" if is_taken else "refused")


def _draw_targets(picture: Picture, piece: Any, untried: tuple[int, ...], episode: int) -> None:
    for bucket in range(len(CORNERS)):
        picture.circle(
            *_bucket_at(bucket),
            39,
            fill="#ffc94d33" if bucket in untried else "#d7322b1a",
            stroke="#d99a00" if bucket in untried else _REFUSED,
            stroke_width=2.5,
            dash=6,
            option=f"{piece.label}{bucket}",
            when_picked=(episode, piece.label),
            title=f"{piece.label}, the {piece.look}, to bucket {bucket}" + ("" if bucket in untried else ": refused"),
        )


def _place(sight: Any, piece: Any) -> tuple[float, float, float]:
    """Return a piece's middle and its size, which is less than 1 if it shares its cell."""
    mates = [other for other in sight.pieces if other.cell == piece.cell]
    across, at = math.ceil(math.sqrt(len(mates))), mates.index(piece)
    left, top = _CELL * ((at % across + 0.5) / across - 0.5), _CELL * ((at // across + 0.5) / across - 0.5)
    return _across(piece.x) + left, _down(piece.y) + top, 1 / across


def _bucket_at(bucket: int) -> tuple[float, float]:
    x, y = CORNERS[bucket]
    return _across(x) + (4 if x else -4), _down(y)


def _across(x: int) -> float:
    return _MARGIN + _CELL * (x + 0.5)


def _down(y: int) -> float:
    return 40 + _CELL * (SIDE + 1.5 - y)


def draw_look(picture: Picture, look: Any) -> str:
    """Draw a piece to fit a circle of radius 1 about the origin.

    Return a caption for whatever the drawing cannot show: a lab's own shape, color or image.
    """
    if look.image.startswith(PREFIX):
        _draw_composite(picture, parse_composite(look.image))
        return ""
    shape, color = look.properties.get("shape", "").upper(), look.properties.get("color", "").upper()
    fill = COLORS.get(color.partition("_")[0], _UNKNOWN_COLOR)
    picture.path(OUTLINES.get(shape.partition("-")[0], _BADGE), fill=fill, stroke=_INK, stroke_width=0.07)
    if look.image:
        return str(look.image.rpartition("/")[2].partition(".")[0])
    unshown = ["" if color in COLORS else color, "" if shape in OUTLINES else shape.rpartition("/")[2]]
    return " ".join(filter(None, unshown)).lower()


def _draw_composite(picture: Picture, image: Any) -> None:
    step = 2 / max(image.rows, image.columns)
    for at, shape in enumerate(image.shapes):
        if shape != BLANK:
            x, y = at % image.columns - (image.columns - 1) / 2, at // image.columns - (image.rows - 1) / 2
            with picture.group(x * step, y * step, scale=step / 2 * SCALES[image.sizes[at]]):
                picture.path(
                    OUTLINES.get(_ELEMENT_SHAPES.get(shape, ""), _BADGE),
                    fill=COLORS.get(_ELEMENT_COLORS.get(image.colors[at], ""), _UNKNOWN_COLOR),
                    opacity=OPACITIES[image.brightnesses[at]],
                )
