"""What several games' pictures have in common."""

from collections.abc import Iterable
from typing import Any, Final

from playbench import Picture

Motion = list[dict[str, float]]

_SEATS: Final = ["#cf4a33", "#2b74c9", "#2f8745", "#8a52c4"]
_BRICKS: Final = [(0.04, 0.04, 0.92), (0.04, 0.54, 0.42), (0.54, 0.54, 0.42)]


class Tiles:
    """Draws on a grid, in units of one tile. All of a kind are one outline, which leaves no seams between them."""

    def __init__(self, picture: Picture, side: int) -> None:
        self.picture = picture
        self._side = side

    def boxes(
        self, boxes: Iterable[tuple[float, float, float, float]], colour: str, title: str = "", opacity: float = 1
    ) -> None:
        """Each is its left, top, width and height."""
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
        """Along the top of each, as cast by a wall."""
        self.boxes([(x, y, 1, 0.18) for x, y in tiles], colour, opacity=0.22)

    def brickwork(self, tiles: list[tuple[int, int]], brick: str, mortar: str) -> None:
        self.squares(tiles, mortar)
        self.boxes([(x + dx, y + dy, width, 0.42) for x, y in tiles for dx, dy, width in _BRICKS], brick)


def pawn(picture: Picture, x: float, y: float, player: Any, name: str) -> None:
    """In the colour that the player's seat has on a page. It glides to wherever the next picture has this `name`."""
    with picture.group(x, y, title=player, name=(name, player.seat)):
        picture.circle(0, 0, 9, fill=_SEATS[player.seat], stroke="white", stroke_width=1.5)
        picture.text(0, 0, player.seat, size=11, bold=True, fill="white")


def pop(after: float = 0) -> Motion:
    """Spring up from nothing."""
    return [{"time": after, "scale": 0}, {"time": after + 0.14, "scale": 1.2}, {"time": after + 0.24}]


def shortened(words: str, room: int) -> str:
    return words if len(words) <= room else words[: room - 1] + "…"
