"""A hole's map as a drawing, with its top left corner at the origin."""

import math
from typing import Final

from playbench import Picture
from playbench.games.golf import course, sprites
from playbench.games.golf.course import Hole, Tile
from playbench.games.golf.ground import Ground
from playbench.games.golf.shots import Lie
from playbench.games.golf.sprites import GOLD, NIGHT, TILE

_MOSS: Final = ["#a9cb8c", "#a1c484"]
_STONE: Final = "#55587a"
_DARK_STONE: Final = "#41435f"
_THINGS: Final = {
    course.TEE: ("tee", sprites.tee),
    course.BUMPER: ("bumper", sprites.bumper),
    course.CHEST: ("chest", sprites.chest),
    course.MONSTER: ("monster", sprites.monster),
    course.CUP: ("cup", sprites.cup),
}


def draw_hole(picture: Picture, ground: Ground, lie: Lie, clock: float) -> None:
    """With the monsters and chests that are left to the `lie`'s player."""
    hole, taken = ground.hole, ground.taken(lie)
    _floors(picture, hole)
    _fittings(picture, hole, ground.bridges_change_in(clock)[0])
    zones = {
        tile for monster in hole.find(course.MONSTER) if monster not in taken for tile in hole.danger_zone(monster)
    }
    _fill(picture, _squares(sorted(zones)), "#f2788a", "danger zone", 0.62)
    _walls(picture, hole)
    for left, top, right, bottom in ground.moving_walls(clock):
        with picture.group(left * TILE, top * TILE, title="moving wall"):
            width, height = (right - left) * TILE, (bottom - top) * TILE
            picture.rectangle(0, 0, width, height, corner=3, fill="#7d4b3a", stroke=NIGHT)
            picture.rectangle(4, 4, width - 8, height - 8, corner=2, fill="none", stroke=GOLD, stroke_width=1.2)
    for sign, (name, sprite) in _THINGS.items():
        for x, y in hole.find(sign):
            if (x, y) not in taken:
                with picture.group((x + 0.5) * TILE, (y + 0.5) * TILE, title=name):
                    sprite(picture)


def draw_path(picture: Picture, path: list[dict[str, float]], colour: str) -> None:
    """The way that a ball went, dashed where it flew."""
    rolled, flown = "", ""
    for at in range(1, len(path)):
        start, end = path[at - 1], path[at]
        leg = f"M{start['x'] * TILE:.1f} {start['y'] * TILE:.1f}L{end['x'] * TILE:.1f} {end['y'] * TILE:.1f}"
        rolled, flown = (rolled, flown + leg) if start["air"] else (rolled + leg, flown)
    if rolled:
        picture.path(rolled, fill="none", stroke=NIGHT, stroke_width=3.8)
        picture.path(rolled, fill="none", stroke=colour, stroke_width=2, title="path")
    if flown:
        picture.path(flown, fill="none", stroke=colour, stroke_width=2, dash=4, title="flight")


def _floors(picture: Picture, hole: Hole) -> None:
    inside = hole.find(*course.SIGNS.replace(course.OUTSIDE, ""))
    _fill(picture, _squares(inside), _MOSS[0])
    _fill(picture, _squares([(x, y) for x, y in inside if (x + y) % 2]), _MOSS[1])
    _fill(picture, _squares(hole.find(*course.SLOPES)), "#7fae6c", "slope")
    sand = hole.find(course.SAND)
    _fill(picture, _squares(sand), "#efdca4", "sand")
    grains = [
        (x + (x * 7 + y * 3 + n * 5) % 9 / 11 + 0.1, y + (x * 3 + y * 5 + n * 4) % 11 / 13 + 0.1)
        for x, y in sand
        for n in range(4)
    ]
    _fill(picture, "".join([_box(x, y, 0.07, 0.07) for x, y in grains]), "#c4a55f")
    gulfs = hole.find(course.PIT, course.BRIDGE)
    _fill(picture, _squares(gulfs), "#10303f", "pit")
    _fill(picture, "".join([_box(x, y, 1, 0.25) for x, y in gulfs if (x, y - 1) not in gulfs]), "#3c5a55")
    ripples = [f"M{x * TILE + 6} {y * TILE + 15}q3 -3 6 0t6 0" for x, y in hole.find(course.PIT) if (x + y) % 2]
    if ripples:
        picture.path("".join(ripples), fill="none", stroke="#2d6a80")


def _fittings(picture: Picture, hole: Hole, are_bridges_down: bool) -> None:
    for ways, sprite, title in [(course.SLOPES, sprites.slope, "slope"), (course.RAMPS, sprites.ramp, "ramp")]:
        for x, y in hole.find(*ways):
            dx, dy = ways[hole.sign(x, y)]
            with picture.group((x + 0.5) * TILE, (y + 0.5) * TILE, turn=math.degrees(math.atan2(dy, dx)), title=title):
                sprite(picture)
    for x, y in hole.find(course.BRIDGE):
        with picture.group(
            (x + 0.5) * TILE, (y + 0.5) * TILE, title=f"drawbridge, {'down' if are_bridges_down else 'up'}"
        ):
            sprites.bridge(picture, are_bridges_down)
    rails = [
        _box(x, y + offset, 1, 0.07) if hole.sign(x, y) == "-" else _box(x + offset, y, 0.07, 1)
        for x, y in hole.find(*course.TRACKS)
        for offset in (0.25, 0.68)
    ]
    _fill(picture, "".join(rails), _STONE, "track", 0.7)


def _walls(picture: Picture, hole: Hole) -> None:
    low, walls = hole.find(course.LOW_WALL), hole.find(course.WALL)
    _fill(picture, _squares(low), "#83869f", "low wall")
    _fill(picture, "".join([_box(x + 0.08, y + 0.08, 0.84, 0.84) for x, y in low]), "#bcbfd2", "low wall")
    shaded = [(x, y + 1) for x, y in walls if hole.sign(x, y + 1) not in course.WALL + course.OUTSIDE]
    _fill(picture, "".join([_box(x, y, 1, 0.18) for x, y in shaded]), NIGHT, opacity=0.22)
    _fill(picture, _squares(walls), _DARK_STONE)
    bricks = [(0.04, 0.04, 0.92), (0.04, 0.54, 0.42), (0.54, 0.54, 0.42)]
    _fill(picture, "".join([_box(x + dx, y + dy, width, 0.42) for x, y in walls for dx, dy, width in bricks]), _STONE)
    for x, y in hole.find(*course.WEDGES):
        across, down = hole.facing(x, y)
        corners = [(-across, -down), (across, -down), (-across, down)]
        points = [((x + 0.5 + dx / 2) * TILE, (y + 0.5 + dy / 2) * TILE) for dx, dy in corners]
        picture.polygon(points, fill=_STONE, stroke=_DARK_STONE, stroke_width=1.5, title="wedge")


def _fill(picture: Picture, outline: str, colour: str, title: str = "", opacity: float = 1) -> None:
    """Tiles of one kind are one outline, which leaves no seams between them."""
    if outline:
        picture.path(outline, fill=colour, title=title, opacity=opacity)


def _squares(tiles: list[Tile]) -> str:
    return "".join([_box(x, y, 1, 1) for x, y in tiles])


def _box(x: float, y: float, width: float, height: float) -> str:
    return f"M{x * TILE:.0f} {y * TILE:.0f}h{width * TILE:.0f}v{height * TILE:.0f}h{-width * TILE:.0f}z"
