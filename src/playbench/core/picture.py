"""A drawing of the table, which becomes SVG that is safe to put in any page."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Final, Literal, TypedDict, Unpack

from playbench.core import svg_values as svg
from playbench.core.errors import RulesError, nearest
from playbench.core.svg_values import length, number

PAPER: Final = "#f7f3ea"
INK: Final = "#2b2d42"

_CONTROL: Final = re.compile(r'^<g [^<>]*\bdata-(aim|key)="[^<>]*/>\n', re.MULTILINE)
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
    name: object
    """What the shape is in every picture of a game. On a page, it glides from where it was in the one before."""
    when_picked: object
    """A shape's `name`. This one appears only once that is picked up, and its `option` is taken by putting it here."""


class Picture:
    """A drawing of the table, as the hook `Game.picture` returns it.

    x runs to the right and y down, from the top left corner. Later shapes cover earlier ones. The `background` is
    opaque, so a picture looks the same on a light page and on a dark one. A notebook shows a picture as an image.

    Every shape takes the keywords `fill`, `stroke`, `stroke_width`, `dash`, `opacity`, `title`, `option`, `name` and
    `when_picked`.

    >>> picture = Picture(100, 100)
    >>> picture.circle(50, 50, 40, fill="gold", option="sun")
    >>> picture.svg().splitlines()[-2]
    '<circle cx="50" cy="50" r="40" fill="gold" data-option="&quot;sun&quot;" pointer-events="all"/>'
    """

    def __init__(self, width: float, height: float, *, title: object = "", background: str = PAPER) -> None:
        self.width = width
        """How wide the picture is, in the units of its coordinates."""
        self.height = height
        """How high the picture is, in the same units."""
        across, down = length("width", width), length("height", height)
        self._lines = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{across}" height="{down}" viewBox="0 0 {across} {down}" '
            f'fill="{INK}" font-family="system-ui, sans-serif" stroke-linecap="round" stroke-linejoin="round">'
            + svg.title(title)
        ]
        self._open_groups = 0
        self.rectangle(0, 0, width, height, corner=min(width, height) / 40, fill=background)

    def rectangle(
        self, x: float, y: float, width: float, height: float, *, corner: float = 0, **style: Unpack[Style]
    ) -> None:
        """Draw a rectangle whose top left is (x, y). `corner` is the radius by which the corners are rounded."""
        sides = _attributes(length, width=width, height=height) + (f' rx="{length("corner", corner)}"' * bool(corner))
        self._add("rect", _attributes(number, x=x, y=y) + sides, style)

    def circle(self, x: float, y: float, radius: float, **style: Unpack[Style]) -> None:
        """Draw a circle whose centre is (x, y)."""
        self._add("circle", f' cx="{number("x", x)}" cy="{number("y", y)}" r="{length("radius", radius)}"', style)

    def line(self, x1: float, y1: float, x2: float, y2: float, **style: Unpack[Style]) -> None:
        """Draw a straight line from (x1, y1) to (x2, y2)."""
        self._add("line", _attributes(number, x1=x1, y1=y1, x2=x2, y2=y2), {"stroke": INK} | dict(style))

    def polygon(self, points: Iterable[tuple[float, float]], **style: Unpack[Style]) -> None:
        """Draw a closed shape with these corners."""
        corners = " ".join(f"{number('x', x)},{number('y', y)}" for x, y in points)
        self._add("polygon", f' points="{corners}"', style)

    def path(self, commands: str, **style: Unpack[Style]) -> None:
        """Draw any outline, in SVG's path language: "M 0 0 L 10 0 Q 10 10 0 10 Z"."""
        self._add("path", f' d="{svg.path(commands)}"', style)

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
        """Draw a line of text, centred on the height y. `align` says which part of it lies at x."""
        if align not in _ANCHORS:
            raise RulesError(f"A picture's text cannot be aligned {align!r}. {nearest(str(align), _ANCHORS)}")
        font = f' dy=".35em" font-size="{length("size", size)}" text-anchor="{_ANCHORS[align]}"'
        self._add("text", _attributes(number, x=x, y=y) + font + ' font-weight="bold"' * bold, style, svg.text(words))

    @contextmanager
    def group(
        self,
        x: float = 0,
        y: float = 0,
        *,
        scale: float = 1,
        turn: float = 0,
        motion: Iterable[Mapping[str, float]] = (),
        recap: bool = False,
        **style: Unpack[Style],
    ) -> Iterator[None]:
        """Group the shapes drawn in this `with` block. They share its style, and have their origin at (x, y).

        They are scaled, and turned by `turn` degrees clockwise, about that point.

        `motion` is how they got there: moments such as `{"time": 0.5, "x": 20}`, in seconds. Each may give `x`, `y`,
        `scale`, `turn` and `opacity`, and otherwise has the group's own. A page plays a motion once: when the picture
        before had no group with that motion and `name`, or when a group around it plays.

        A `recap` shows how the last move ended, where the game has since moved on to another scene. It is hidden,
        except in the simulator while nobody there has to move.
        """
        moves = f"translate({number('x', x)} {number('y', y)})"
        moves += f" scale({number('scale', scale)})" * (scale != 1) + f" rotate({number('turn', turn)})" * (turn != 0)
        written, opacity = _style_attributes(style), style.get("opacity", 1)
        if moments := svg.motion(motion, {"x": x, "y": y, "scale": scale, "turn": turn, "opacity": opacity}):
            written += f' data-motion="{moments}"'
            written += ' visibility="hidden"' * (opacity == 0 and "when_picked" not in style)
        written += ' data-recap="" display="none"' * recap
        self._lines.append(f'<g transform="{moves}"{written}>{svg.title(style.get("title", ""))}')
        self._open_groups += 1
        try:
            yield
        finally:
            self._open_groups -= 1
            self._lines.append("</g>")

    def aim(
        self,
        x: float,
        y: float,
        *,
        reach: float = 100,
        angle: str = "angle",
        power: str = "power",
        full_turn: float = 360,
    ) -> None:
        """Let a drag about (x, y) answer a decision with ranges. `angle` and `power` name the two that it sets.

        The angle is 0 to the right, and grows anticlockwise to `full_turn`: `math.tau` gives radians, and a negative
        number clockwise angles. The power is least at the point, and greatest `reach` away from it.
        """
        if "0" in (length("reach", reach), number("full_turn", full_turn)):
            raise RulesError("A picture's aim cannot have a reach or a full_turn of 0.")
        aim = {"reach": float(reach), "angle": str(angle), "power": str(power), "full_turn": float(full_turn)}
        self._add(
            "g",
            f' transform="translate({number("x", x)} {number("y", y)})" data-aim="{svg.data("aim", aim)}"',
            {},
        )

    def key(self, key: str, option: object) -> None:
        """Let a key choose an option. The key is one character, or "space", "up", "down", "left" or "right"."""
        self._add("g", f' data-key="{svg.key(key)}" data-option="{svg.data("option", option)}"', {})

    def svg(self) -> str:
        """Return a whole SVG document, which may also stand inside HTML."""
        return "\n".join([*self._lines, *["</g>"] * self._open_groups, "</svg>"])

    def _repr_svg_(self) -> str:
        """Return what a notebook shows."""
        return self.svg()

    def _add(self, tag: str, geometry: str, style: Mapping[str, Any], content: str = "") -> None:
        content += svg.title(style.get("title", ""))
        self._lines.append(f"<{tag}{geometry}{_style_attributes(style)}" + (f">{content}</{tag}>" if content else "/>"))


def common_svg(drawings: list[str]) -> str | None:
    """Return what all the seats' pictures show, if they differ in nothing but aims and keys."""
    if len(set(drawings)) == 1:
        return drawings[0]
    scenes = {_CONTROL.sub("", drawing) for drawing in drawings}
    return scenes.pop() if len(scenes) == 1 else None


def _style_attributes(style: Mapping[str, Any]) -> str:
    written = ""
    for name, value in style.items():
        if name in ("fill", "stroke"):
            written += f' {name}="{svg.colour(name, value)}"'
        elif name in ("stroke_width", "opacity"):
            written += f' {name.replace("_", "-")}="{length(name, value)}"'
        elif name == "dash":
            written += f' stroke-dasharray="{length(name, value)}"'
        elif name == "option":  # a shape with no fill can be clicked too
            written += f' data-option="{svg.data(name, value)}" pointer-events="all"'
        elif name == "name":
            written += f' data-name="{svg.data(name, value)}"'
        elif name == "when_picked":
            written += f' data-when-picked="{svg.data(name, value)}" visibility="hidden"'
        elif name != "title":
            raise RulesError(f"A picture's shapes have no {name!r}. {nearest(name, Style.__annotations__)}")
    return written


def _attributes(format_number: Callable[[str, float], str], **numbers: float) -> str:
    return "".join(f' {name}="{format_number(name, value)}"' for name, value in numbers.items())
