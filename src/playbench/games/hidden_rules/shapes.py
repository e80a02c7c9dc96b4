"""Drawings of the pieces. Each fits in a circle of radius 1 about the origin."""

import math
from typing import Any, Final

from playbench import Picture
from playbench.hidden_rules.boards.images import BLANK, OPACITIES, PREFIX, SCALES, parse_composite

OUTLINE: Final = "#2b2d42"
UNKNOWN: Final = "#c9c5ba"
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


def _spiked(points: int, inner: float) -> str:
    """A star; or with `inner` at 1, a polygon with twice as many corners."""
    corners = []
    for corner in range(2 * points):
        radius, angle = inner if corner % 2 else 1.0, math.pi * corner / points
        corners.append(f"{radius * math.sin(angle):.3f} {-radius * math.cos(angle):.3f}")
    return f"M {' L '.join(corners)} Z"


OUTLINES: Final = {
    "SQUARE": "M -.72 -.72 H .72 V .72 H -.72 Z",
    "CIRCLE": "M -.82 0 A .82 .82 0 1 0 .82 0 A .82 .82 0 1 0 -.82 0 Z",
    "TRIANGLE": "M 0 -.88 L .88 .68 H -.88 Z",
    "STAR": _spiked(5, 0.45),
    "SUN": _spiked(12, 0.7),
    "MOON": "M .35 -.82 A .88 .88 0 1 0 .82 .35 A .68 .68 0 0 1 .35 -.82 Z",
    "CLOUD": "M -.55 .5 A .38 .38 0 0 1 -.55 -.22 A .52 .52 0 0 1 .42 -.25 A .39 .39 0 0 1 .58 .5 Z",
    "DIAMOND": "M 0 -.95 L .7 0 L 0 .95 L -.7 0 Z",
    "HEART": "M 0 .85 L -.72 .05 A .45 .45 0 0 1 0 -.5 A .45 .45 0 0 1 .72 .05 Z",
}
_BADGE: Final = _spiked(3, 1.0)
_ELEMENT_SHAPES: Final = {"q": "SQUARE", "s": "STAR", "c": "CIRCLE", "t": "TRIANGLE"}
_ELEMENT_COLORS: Final = {"r": "RED", "g": "GREEN", "b": "BLUE", "y": "YELLOW", "k": "BLACK"}


def draw_look(picture: Picture, look: Any) -> str:
    """Returns a caption for whatever the drawing cannot show: a lab's own shape, color or image."""
    if look.image.startswith(PREFIX):
        _draw_composite(picture, parse_composite(look.image))
        return ""
    shape, color = look.properties.get("shape", "").upper(), look.properties.get("color", "").upper()
    fill = COLORS.get(color.partition("_")[0], UNKNOWN)
    picture.path(OUTLINES.get(shape.partition("-")[0], _BADGE), fill=fill, stroke=OUTLINE, stroke_width=0.07)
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
                    fill=COLORS.get(_ELEMENT_COLORS.get(image.colors[at], ""), UNKNOWN),
                    opacity=OPACITIES[image.brightnesses[at]],
                )
