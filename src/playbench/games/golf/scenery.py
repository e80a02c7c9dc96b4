"""A hole's map as a drawing, with its top left corner at the origin."""

import math
from typing import Final

from playbench import Picture
from playbench.games._drawing import Motion, Tiles
from playbench.games.golf import course, sprites
from playbench.games.golf.course import Hole, Tile
from playbench.games.golf.ground import Ground
from playbench.games.golf.replay import Replay
from playbench.games.golf.shots import Lie
from playbench.games.golf.sprites import NIGHT, TILE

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


def draw_hole(picture: Picture, ground: Ground, lie: Lie, clock: float, replay: Replay | None = None) -> None:
    """With the monsters and chests that are left to the `lie`'s player. In a `replay`, things move with its shot."""
    hole, taken, tiles = ground.hole, ground.taken(lie), Tiles(picture, TILE)
    falling = replay.prizes() if replay else {}
    _floors(tiles, hole)
    _fittings(tiles, hole)
    _bridges(picture, hole, ground.bridges_change_in(clock)[0], replay)
    _danger_zones(tiles, hole, [monster for monster in hole.find(course.MONSTER) if monster not in taken], falling)
    _walls(tiles, hole)
    for number, (left, top, right, bottom) in enumerate(ground.moving_walls(clock + (replay.seconds if replay else 0))):
        with picture.group(left * TILE, top * TILE, title="moving wall", motion=replay.wall(number) if replay else []):
            sprites.moving_wall(picture, (right - left) * TILE, (bottom - top) * TILE)
    for sign, (name, sprite) in _THINGS.items():
        for x, y in hole.find(sign):
            if (x, y) in falling:
                with picture.group(
                    (x + 0.5) * TILE, (y + 0.5) * TILE, opacity=0, motion=_vanishing(falling[x, y], 2.2)
                ):
                    sprite(picture)
            elif (x, y) not in taken:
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


def _floors(tiles: Tiles, hole: Hole) -> None:
    tiles.chequer(hole.find(*course.SIGNS.replace(course.OUTSIDE, "")), _MOSS[0], _MOSS[1])
    tiles.squares(hole.find(*course.SLOPES), "#7fae6c", "slope")
    sand = hole.find(course.SAND)
    tiles.squares(sand, "#efdca4", "sand")
    grains = [
        (x + (x * 7 + y * 3 + n * 5) % 9 / 11 + 0.1, y + (x * 3 + y * 5 + n * 4) % 11 / 13 + 0.1, 0.07, 0.07)
        for x, y in sand
        for n in range(4)
    ]
    tiles.boxes(grains, "#c4a55f")
    gulfs = hole.find(course.PIT, course.BRIDGE)
    tiles.squares(gulfs, "#10303f", "pit")
    tiles.boxes([(x, y, 1, 0.25) for x, y in gulfs if (x, y - 1) not in gulfs], "#3c5a55")
    ripples = [f"M{x * TILE + 6} {y * TILE + 15}q3 -3 6 0t6 0" for x, y in hole.find(course.PIT) if (x + y) % 2]
    if ripples:
        tiles.picture.path("".join(ripples), fill="none", stroke="#2d6a80")


def _fittings(tiles: Tiles, hole: Hole) -> None:
    picture = tiles.picture
    for ways, sprite, title in [(course.SLOPES, sprites.slope, "slope"), (course.RAMPS, sprites.ramp, "ramp")]:
        for x, y in hole.find(*ways):
            dx, dy = ways[hole.sign(x, y)]
            with picture.group((x + 0.5) * TILE, (y + 0.5) * TILE, turn=math.degrees(math.atan2(dy, dx)), title=title):
                sprite(picture)
    for offset in (0.25, 0.68):
        tiles.boxes([(x, y + offset, 1, 0.07) for x, y in hole.find("-")], _STONE, "track", 0.7)
        tiles.boxes([(x + offset, y, 0.07, 1) for x, y in hole.find("|")], _STONE, "track", 0.7)


def _bridges(picture: Picture, hole: Hole, are_down: bool, replay: Replay | None) -> None:
    motion = replay.bridges() if replay else []
    for x, y in hole.find(course.BRIDGE):
        with picture.group((x + 0.5) * TILE, (y + 0.5) * TILE, title=f"drawbridge, {'down' if are_down else 'up'}"):
            sprites.raised_bridge(picture)
            if are_down or replay:
                with picture.group(motion=motion):
                    sprites.planks(picture)


def _danger_zones(tiles: Tiles, hole: Hole, monsters: list[Tile], falling: dict[Tile, float]) -> None:
    """A tile is dangerous until the last monster near it has fallen."""
    until: dict[Tile, float] = {}
    for monster in monsters:
        for tile in hole.danger_zone(monster):
            until[tile] = max(until.get(tile, 0.0), falling.get(monster, math.inf))
    for time in sorted(set(until.values())):
        motion = _vanishing(time, 1) if time < math.inf else []
        with tiles.picture.group(opacity=0 if motion else 1, motion=motion):
            tiles.squares(sorted([tile for tile in until if until[tile] == time]), "#f2788a", "danger zone", 0.62)


def _vanishing(time: float, swell: float) -> Motion:
    return [{"time": time, "opacity": 1}, {"time": time + 0.35, "scale": swell}]


def _walls(tiles: Tiles, hole: Hole) -> None:
    low, walls = hole.find(course.LOW_WALL), hole.find(course.WALL)
    tiles.squares(low, "#83869f", "low wall")
    tiles.boxes([(x + 0.08, y + 0.08, 0.84, 0.84) for x, y in low], "#bcbfd2", "low wall")
    tiles.shadows([(x, y + 1) for x, y in walls if hole.sign(x, y + 1) not in course.WALL + course.OUTSIDE], NIGHT)
    tiles.brickwork(walls, _STONE, _DARK_STONE)
    for x, y in hole.find(*course.WEDGES):
        across, down = hole.facing(x, y)
        corners = [(-across, -down), (across, -down), (-across, down)]
        points = [((x + 0.5 + dx / 2) * TILE, (y + 0.5 + dy / 2) * TILE) for dx, dy in corners]
        tiles.picture.polygon(points, fill=_STONE, stroke=_DARK_STONE, stroke_width=1.5, title="wedge")
