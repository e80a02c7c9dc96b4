"""A drawing of the table, which becomes SVG that is safe to put in any page."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from html import escape
from typing import Any, Final, Literal, TypedDict, Unpack

from playbench.core.errors import RulesError, nearest
from playbench.core.legible import label, legible

PAPER: Final = "#f7f3ea"
INK: Final = "#2b2d42"

_COLOUR: Final = re.compile(r"#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})|[a-z]+|(rgb|hsl)a?\([0-9.,%/ -]+\)", re.I | re.A)
_PATH: Final = re.compile(r"\s*m[mlhvcsqtaze0-9.,+\s-]*", re.I | re.A)
_NOT_XML: Final = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ANCHORS: Final = {"left": "start", "middle": "middle", "right": "end"}


class Style(TypedDict, total=False):
    """What any shape or group may be given."""

    fill: str
    stroke: str
    stroke_width: float
    dash: float
    """The length of a dashed stroke's dashes, and of its gaps."""
    opacity: float
    title: object
    """Shown on hovering, and read out by screen readers."""
    option: object
    """The option of the open decision that a click on the shape stands for."""


class Picture:
    """Shapes on a sheet of paper, later ones on top. x runs to the right and y down, from the top left corner.

    The paper is opaque, so a picture looks the same on a light page and on a dark one.

    >>> picture = Picture(100, 100)
    >>> picture.circle(50, 50, 40, fill="gold", option="sun")
    >>> picture.svg().splitlines()[-2]
    '<circle cx="50" cy="50" r="40" fill="gold" data-option="&quot;sun&quot;" pointer-events="all"/>'
    """

    def __init__(self, width: float, height: float, *, title: object = "", background: str = PAPER) -> None:
        self.width, self.height = width, height
        across, down = _length("width", width), _length("height", height)
        self._lines = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{across}" height="{down}" viewBox="0 0 {across} {down}" '
            f'fill="{INK}" font-family="system-ui, sans-serif" stroke-linecap="round" stroke-linejoin="round">'
            + _title(title)
        ]
        self._open_groups = 0
        self.rectangle(0, 0, width, height, corner=min(width, height) / 40, fill=background)

    def rectangle(
        self, x: float, y: float, width: float, height: float, *, corner: float = 0, **style: Unpack[Style]
    ) -> None:
        """(x, y) is its top left. `corner` is the radius by which the corners are rounded."""
        sides = _attributes(_length, width=width, height=height) + (f' rx="{_length("corner", corner)}"' * bool(corner))
        self._add("rect", _attributes(_number, x=x, y=y) + sides, style)

    def circle(self, x: float, y: float, radius: float, **style: Unpack[Style]) -> None:
        self._add("circle", f' cx="{_number("x", x)}" cy="{_number("y", y)}" r="{_length("radius", radius)}"', style)

    def line(self, x1: float, y1: float, x2: float, y2: float, **style: Unpack[Style]) -> None:
        self._add("line", _attributes(_number, x1=x1, y1=y1, x2=x2, y2=y2), {"stroke": INK} | dict(style))

    def polygon(self, points: Iterable[tuple[float, float]], **style: Unpack[Style]) -> None:
        corners = " ".join(f"{_number('x', x)},{_number('y', y)}" for x, y in points)
        self._add("polygon", f' points="{corners}"', style)

    def path(self, commands: str, **style: Unpack[Style]) -> None:
        """Any outline, in SVG's path language: "M 0 0 L 10 0 Q 10 10 0 10 Z"."""
        if not isinstance(commands, str) or not _PATH.fullmatch(commands):
            raise RulesError(f"A picture's path must be SVG path commands, as in 'M 0 0 L 10 5', not {commands!r}.")
        self._add("path", f' d="{" ".join(commands.split())}"', style)

    def text(
        self,
        x: float,
        y: float,
        words: object,
        *,
        size: float = 16,
        align: Literal["left", "middle", "right"] = "middle",
        bold: bool = False,
        **style: Unpack[Style],
    ) -> None:
        """One line, centred on the height y. `align` says which part of it lies at x."""
        if align not in _ANCHORS:
            raise RulesError(f"A picture's text cannot be aligned {align!r}. {nearest(str(align), _ANCHORS)}")
        font = f' dy=".35em" font-size="{_length("size", size)}" text-anchor="{_ANCHORS[align]}"'
        self._add("text", _attributes(_number, x=x, y=y) + font + ' font-weight="bold"' * bold, style, _text(words))

    @contextmanager
    def group(
        self, x: float = 0, y: float = 0, *, scale: float = 1, turn: float = 0, **style: Unpack[Style]
    ) -> Iterator[None]:
        """Shapes drawn in this `with` block share its style, and have their origin at (x, y).

        They are scaled, and turned by `turn` degrees clockwise, about that point.
        """
        moves = f"translate({_number('x', x)} {_number('y', y)})"
        moves += f" scale({_number('scale', scale)})" * (scale != 1) + f" rotate({_number('turn', turn)})" * (turn != 0)
        self._lines.append(f'<g transform="{moves}"{_styled(style)}>{_title(style.get("title", ""))}')
        self._open_groups += 1
        try:
            yield
        finally:
            self._open_groups -= 1
            self._lines.append("</g>")

    def svg(self) -> str:
        """A whole SVG document, which may also stand inside HTML."""
        return "\n".join([*self._lines, *["</g>"] * self._open_groups, "</svg>"])

    def _repr_svg_(self) -> str:
        """What a notebook shows."""
        return self.svg()

    def _add(self, tag: str, geometry: str, style: Mapping[str, Any], content: str = "") -> None:
        content += _title(style.get("title", ""))
        self._lines.append(f"<{tag}{geometry}{_styled(style)}" + (f">{content}</{tag}>" if content else "/>"))


def _styled(style: Mapping[str, Any]) -> str:
    written = ""
    for name, value in style.items():
        if name in ("fill", "stroke"):
            written += f' {name}="{_colour(name, value)}"'
        elif name in ("stroke_width", "opacity"):
            written += f' {name.replace("_", "-")}="{_length(name, value)}"'
        elif name == "dash":
            written += f' stroke-dasharray="{_length(name, value)}"'
        elif name == "option":  # a shape with no fill can be clicked too
            written += f' data-option="{_option(value)}" pointer-events="all"'
        elif name != "title":
            raise RulesError(f"A picture's shapes have no {name!r}. {nearest(name, Style.__annotations__)}")
    return written


def _attributes(spell: Any, **numbers: float) -> str:
    return "".join(f' {name}="{spell(name, value)}"' for name, value in numbers.items())


def _number(name: str, value: float) -> str:
    try:
        is_finite = math.isfinite(value)
    except (TypeError, OverflowError):
        is_finite = False
    if not is_finite:
        raise RulesError(f"A picture's {name} must be a finite number, not {value!r}.")
    return f"{float(value) + 0.0:.6g}"  # adding 0 drops the sign of -0


def _length(name: str, value: float) -> str:
    written = _number(name, value)
    if value < 0:
        raise RulesError(f"A picture's {name} cannot be negative, as {value!r} is.")
    return written


def _colour(name: str, value: object) -> str:
    if not isinstance(value, str) or not _COLOUR.fullmatch(value):
        raise RulesError(f"A picture's {name} must be a colour, such as 'teal', '#0a8' or 'none', not {value!r}.")
    return value


def _option(value: object) -> str:
    try:
        return escape(json.dumps(legible(value), allow_nan=False))
    except ValueError:
        raise RulesError(f"A picture's option can hold only finite numbers, not {value!r}.") from None


def _text(words: object) -> str:
    return escape(_NOT_XML.sub("\ufffd", label(words)))


def _title(words: object) -> str:
    text = _text(words)
    return f"<title>{text}</title>" if text else ""
