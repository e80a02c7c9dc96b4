"""Holes, courses and shots as drawings and as text."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Final

from playbench import Picture
from playbench.games._drawing import Motion, Tiles, truncate
from playbench.games.golf import course
from playbench.games.golf.course import BRIDGE, FLOOR, OUTSIDE, TRACKS, Hole, Tile
from playbench.games.golf.ground import Ground, Lie, Shot, bearing

if TYPE_CHECKING:
    from playbench.games.golf.rules import Golf

TILE: Final = 24
MARGIN: Final = 20
FADE: Final = 0.25

NIGHT: Final = "#1b1a2b"
CREAM: Final = "#fbf5e4"
MIST: Final = "#aeb0c8"
GOLD: Final = "#f5bd3c"
BALLS: Final = ["#ffffff", "#ffb02e", "#58c4ff", "#ff8ad1"]
_RED: Final = "#d8404c"
_TIMBER: Final = "#b07a45"
_DARK_TIMBER: Final = "#6b4423"
_MOSS: Final = ["#a9cb8c", "#a1c484"]
_STONE: Final = "#55587a"
_DARK_STONE: Final = "#41435f"

_BALL_SIGN: Final = "@"
_MOVING_WALL_SIGN: Final = "X"

_HEADING: Final = 64
_MIN_WIDTH: Final = 560
_CELL: Final = 300
_CELLS_ACROSS: Final = 3

_FRAME: Final = 0.1
_GROWTH: Final = 4  # of a ball in the air, by the product of the seconds that it has flown and has yet to
_EPSILON: Final = 0.001


# Sprites, each drawn about the origin to fit a tile.


def _draw_tee(picture: Picture) -> None:
    picture.rectangle(-9, -9, 18, 18, corner=4, fill="#5d9960", stroke=CREAM, stroke_width=1)
    picture.circle(0, 0, 1.6, fill=CREAM)


def _draw_cup(picture: Picture) -> None:
    picture.circle(0, 0, 8.4, fill=NIGHT, stroke=CREAM, stroke_width=1.6)
    picture.line(0, 0, 0, -25, stroke=_DARK_TIMBER, stroke_width=2)
    picture.polygon([(1, -25), (15, -20), (1, -14.5)], fill=_RED, stroke=NIGHT, stroke_width=0.6)


def _draw_monster(picture: Picture) -> None:
    picture.path("M-8 -4L-9.5 -12L-3 -8ZM8 -4L9.5 -12L3 -8Z", fill=CREAM, stroke=NIGHT, stroke_width=0.8)
    picture.path("M-10 9V0A10 9.5 0 0 1 10 0V9L6.5 6.5L3.3 10L0 7L-3.3 10L-6.5 6.5Z", fill="#9139b5", stroke=NIGHT)
    picture.circle(0, -2.2, 4.2, fill=CREAM)
    picture.circle(0.6, -1.8, 2, fill=NIGHT)
    picture.path("M-5 3.2L-3.3 5.8L-1.7 3.4ZM5 3.2L3.3 5.8L1.7 3.4Z", fill=CREAM)


def _draw_chest(picture: Picture) -> None:
    picture.path("M-10 8V-3Q-10 -8 -5 -8H5Q10 -8 10 -3V8Z", fill="#9a5b28", stroke=NIGHT)
    picture.path("M-6 -7V7M6 -7V7M-9 -1H9", fill="none", stroke=GOLD, stroke_width=1.6)
    picture.rectangle(-2.2, -3, 4.4, 5.5, corner=1, fill=GOLD, stroke=NIGHT, stroke_width=0.7)


def _draw_bumper(picture: Picture) -> None:
    picture.circle(0, 0, 10.3, fill="#2f9fb3", stroke=NIGHT)
    picture.circle(0, 0, 6.3, fill="#8fe3ec")
    picture.circle(-2, -2, 2, fill=CREAM)


def _draw_slope(picture: Picture) -> None:
    """Draw a slope that falls to the right."""
    picture.path("M-3 -5L3 0L-3 5", fill="none", stroke="#e6f2cf", stroke_width=2.2)


def _draw_ramp(picture: Picture) -> None:
    """Draw a ramp that rises to the right."""
    for step, shade in enumerate(["#b9854e", "#cb9a60", "#ddb074", "#eec88c"]):
        picture.rectangle(-12 + 6 * step, -12, 6, 24, fill=shade)
    picture.polygon([(-4, -5), (5, 0), (-4, 5)], fill=_DARK_TIMBER)
    picture.rectangle(10.5, -12, 1.5, 24, fill=_DARK_TIMBER)


def _draw_raised_bridge(picture: Picture) -> None:
    picture.rectangle(-10, -10, 20, 20, fill="none", stroke=_TIMBER, stroke_width=1.2, dash=3)


def _draw_planks(picture: Picture) -> None:
    picture.rectangle(-12, -12, 24, 24, fill=_TIMBER)
    picture.path("M-12 -11V11M-6 -11V11M0 -11V11M6 -11V11M12 -11V11", fill="none", stroke=_DARK_TIMBER)


def _draw_moving_wall(picture: Picture, width: float, height: float) -> None:
    """Draw a moving wall whose top left is the origin."""
    picture.rectangle(0, 0, width, height, corner=3, fill="#7d4b3a", stroke=NIGHT)
    picture.rectangle(4, 4, width - 8, height - 8, corner=2, fill="none", stroke=GOLD, stroke_width=1.2)


def draw_burst(picture: Picture, colour: str) -> None:
    for angle in range(0, 360, 36):
        with picture.group(turn=angle):
            picture.line(11, 0, 19 if angle % 72 else 24, 0, stroke=colour, stroke_width=2.5)


def draw_ball_sprite(picture: Picture, seat: int) -> None:
    picture.circle(1, 1.5, 4.6, fill=NIGHT, opacity=0.35)
    picture.circle(0, 0, 4.6, fill=BALLS[seat], stroke=NIGHT, stroke_width=1.1)


def draw_compass(picture: Picture) -> None:
    """Draw a ring round the ball in play, to read an angle from."""
    picture.circle(0, 0, 17, fill="none", stroke=NIGHT, stroke_width=0.8, opacity=0.55)
    for angle in range(0, 360, 30):
        with picture.group(turn=-angle):
            picture.line(17, 0, 20 if angle % 90 else 23, 0, stroke=NIGHT, opacity=0.7)
    picture.text(29, 0, 0, size=9, bold=True, fill=NIGHT)
    picture.text(0, -29, 90, size=9, bold=True, fill=NIGHT)


_THINGS: Final = {
    course.TEE: ("tee", _draw_tee),
    course.BUMPER: ("bumper", _draw_bumper),
    course.CHEST: ("chest", _draw_chest),
    course.MONSTER: ("monster", _draw_monster),
    course.CUP: ("cup", _draw_cup),
}


# Animation.


class ShotAnimation:
    """A shot as motion: where the ball and the obstacles are from moment to moment."""

    def __init__(self, ground: Ground, shot: Shot) -> None:
        self.ground = ground
        self.shot = shot
        self.outcome = ground.play(shot)
        self._path = ground.path(shot)
        self._clock = shot.clock or 0.0
        self.rolls_for = self._path[-1]["time"]
        self.is_gone = self.outcome.is_holed() or self.outcome.is_lost()
        self.seconds = self.rolls_for + (1.1 if self.is_gone else 0.15) + FADE
        """The whole duration, with a pause to take in what has happened."""

    def ball(self) -> Motion:
        """Return the ball's motion. It looks larger in the air, and shrinks as it drops out of play.

        On each leg, its speed changes evenly.
        """
        motion: Motion = []
        took_off = 0.0
        for at in range(1, len(self._path)):
            start, end = self._path[at - 1], self._path[at]
            seconds, speeds = end["time"] - start["time"], start["speed"] + end["speed"]
            if at == len(self._path) - 1 and seconds > 0:  # a ball that drops in has speed to the last
                speeds = 2 * math.hypot(end["x"] - start["x"], end["y"] - start["y"]) / seconds
            if not start["air"]:
                took_off = end["time"]
            steps = math.ceil(seconds / _FRAME)
            for step in range(steps):
                part = step / steps
                way = part * (2 * start["speed"] * (1 - part) + speeds * part) / speeds if speeds else part
                time = start["time"] + part * seconds
                height = (time - took_off) * (start["air"] - part * seconds) if start["air"] else 0.0
                x, y = [(start[axis] + way * (end[axis] - start[axis])) * TILE for axis in "xy"]
                motion.append(_moment(time, x, y, 1 + _GROWTH * height))
        motion.append(_moment(self.rolls_for, self._path[-1]["x"] * TILE, self._path[-1]["y"] * TILE, 1))
        return [*motion, {"time": self.rolls_for + 0.3}] if self.is_gone else motion

    def prizes(self) -> dict[Tile, float]:
        """Return when the ball meets each monster or chest that it takes."""
        before = self.ground.taken_prizes(self.shot.lie)
        return {tile: self._first_on(tile) for tile in self.ground.taken_prizes(self.outcome.end) if tile not in before}

    def wall(self, number: int) -> Motion:
        """Return the motion of the top left corner of one of the ground's `moving_walls`."""
        motion: Motion = []
        for time in [0.0, *self._times_at([0.0, self.ground.hole.period / 2]), self.seconds]:
            left, top, _, _ = self.ground.moving_walls(self._clock + time)[number]
            motion.append(_moment(time, left * TILE, top * TILE, 1))
        return motion

    def bridges(self) -> Motion:
        """Return the motion of the planks, which are there while the bridges are down."""
        changes = self._times_at([0.0, self.ground.bridges_change_in(0.0)[1]])
        motion: Motion = []
        for time in sorted([0.0, *[max(0.0, change - 0.1) for change in changes], *changes, self.seconds]):
            is_down = self.ground.bridges_change_in((self._clock + time + _EPSILON) % self.ground.hole.period)[0]
            motion.append({"time": round(time, 3), "opacity": float(is_down)})
        return motion

    def _times_at(self, phases: list[float]) -> list[float]:
        """Return when in the animation the obstacles are so far into their period."""
        period = self.ground.hole.period
        laps = range(int(self.seconds / period) + 2)
        times = sorted([lap * period + phase - self._clock for lap in laps for phase in phases])
        return [time for time in times if 0 < time < self.seconds]

    def _first_on(self, tile: Tile) -> float:
        """Return when the ball meets a tile's prize. A leg ends there, nearer to the tile's middle than any edge is."""
        gaps = [
            (max(0.49, math.hypot(at["x"] - tile[0] - 0.5, at["y"] - tile[1] - 0.5)), at["time"]) for at in self._path
        ]
        return min(gaps)[1]


def _moment(time: float, x: float, y: float, scale: float) -> dict[str, float]:
    return {"time": math.floor(time * 1000) / 1000, "x": round(x, 1), "y": round(y, 1), "scale": round(scale, 2)}


# The map.


def draw_hole(picture: Picture, ground: Ground, lie: Lie, clock: float, animation: ShotAnimation | None = None) -> None:
    """Draw a hole's map from the origin, with the monsters and chests that are left to the `lie`'s player.

    In an `animation`, things move with its shot.
    """
    hole, taken, tiles = ground.hole, ground.taken_prizes(lie), Tiles(picture, TILE)
    falling = animation.prizes() if animation else {}
    _draw_floors(tiles, hole)
    _draw_fittings(tiles, hole)
    _draw_bridges(picture, hole, ground.bridges_change_in(clock)[0], animation)
    _draw_danger_zones(tiles, hole, [monster for monster in hole.find(course.MONSTER) if monster not in taken], falling)
    _draw_walls(tiles, hole)
    for number, (left, top, right, bottom) in enumerate(
        ground.moving_walls(clock + (animation.seconds if animation else 0))
    ):
        with picture.group(
            left * TILE, top * TILE, title="moving wall", motion=animation.wall(number) if animation else []
        ):
            _draw_moving_wall(picture, (right - left) * TILE, (bottom - top) * TILE)
    for sign, (name, sprite) in _THINGS.items():
        for x, y in hole.find(sign):
            if (x, y) in falling:
                with picture.group((x + 0.5) * TILE, (y + 0.5) * TILE, opacity=0, motion=_vanish(falling[x, y], 2.2)):
                    sprite(picture)
            elif (x, y) not in taken:
                with picture.group((x + 0.5) * TILE, (y + 0.5) * TILE, title=name):
                    sprite(picture)


def draw_ball(picture: Picture, lie: Lie, seat: int, title: str) -> None:
    with picture.group(lie.x * TILE, lie.y * TILE, title=title):
        draw_ball_sprite(picture, seat)


def draw_path(picture: Picture, path: list[dict[str, float]], colour: str) -> None:
    """Draw the way that a ball went, dashed where it flew."""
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


def _draw_floors(tiles: Tiles, hole: Hole) -> None:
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


def _draw_fittings(tiles: Tiles, hole: Hole) -> None:
    picture = tiles.picture
    for ways, sprite, title in [(course.SLOPES, _draw_slope, "slope"), (course.RAMPS, _draw_ramp, "ramp")]:
        for x, y in hole.find(*ways):
            dx, dy = ways[hole.sign(x, y)]
            with picture.group((x + 0.5) * TILE, (y + 0.5) * TILE, turn=math.degrees(math.atan2(dy, dx)), title=title):
                sprite(picture)
    for offset in (0.25, 0.68):
        tiles.boxes([(x, y + offset, 1, 0.07) for x, y in hole.find("-")], _STONE, "track", 0.7)
        tiles.boxes([(x + offset, y, 0.07, 1) for x, y in hole.find("|")], _STONE, "track", 0.7)


def _draw_bridges(picture: Picture, hole: Hole, are_down: bool, animation: ShotAnimation | None) -> None:
    motion = animation.bridges() if animation else []
    for x, y in hole.find(course.BRIDGE):
        with picture.group((x + 0.5) * TILE, (y + 0.5) * TILE, title=f"drawbridge, {'down' if are_down else 'up'}"):
            _draw_raised_bridge(picture)
            if are_down or animation:
                with picture.group(motion=motion):
                    _draw_planks(picture)


def _draw_danger_zones(tiles: Tiles, hole: Hole, monsters: list[Tile], falling: dict[Tile, float]) -> None:
    """Draw the danger zones. A tile is dangerous until the last monster near it has fallen."""
    until: dict[Tile, float] = {}
    for monster in monsters:
        for tile in hole.danger_zone(monster):
            until[tile] = max(until.get(tile, 0.0), falling.get(monster, math.inf))
    for time in sorted(set(until.values())):
        motion = _vanish(time, 1) if time < math.inf else []
        with tiles.picture.group(opacity=0 if motion else 1, motion=motion):
            tiles.squares(sorted([tile for tile in until if until[tile] == time]), "#f2788a", "danger zone", 0.62)


def _vanish(time: float, swell: float) -> Motion:
    return [{"time": time, "opacity": 1}, {"time": time + 0.35, "scale": swell}]


def _draw_walls(tiles: Tiles, hole: Hole) -> None:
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


# Text.


def format_game(game: Golf) -> str:
    """Return the map in a course file's signs, as the player whose turn it is finds it. A digit is a rival's ball."""
    ground, player = game.ground(), game.players[game.turn]
    signs = [list(row.replace(OUTSIDE, " ").replace("V", "v")) for row in ground.hole.rows]
    for x, y in ground.taken_prizes(player.lie):
        signs[y][x] = FLOOR
    for x, y in ground.hole.find(*TRACKS):
        if ground.is_covered(Lie(x + 0.5, y + 0.5, 0), game.clock):
            signs[y][x] = _MOVING_WALL_SIGN
    for other in [*game.players, player]:
        if not other.is_done:
            signs[int(other.lie.y)][int(other.lie.x)] = _BALL_SIGN if other is player else str(other.seat)
    lines = [heading(ground.hole), *[" ".join(row).rstrip() for row in signs]]
    if not player.is_done:
        lie, cup = player.lie, ground.cup
        lines.append(
            f"{_BALL_SIGN} {player.name}, shot {player.card[-1] + 1}. As the crow flies, the cup is "
            f"{math.dist(cup, (lie.x, lie.y)):.1f} tiles away at an angle of {bearing(lie, cup[0], cup[1]):.0f}."
        )
        lines += describe_moving_parts(ground, game.clock)
    return "\n".join(lines)


def heading(hole: Hole) -> str:
    return f"Hole {hole.number}" + f": {hole.title}" * bool(hole.title) + f", par {hole.par}" * bool(hole.par)


def describe_moving_parts(ground: Ground, clock: float) -> list[str]:
    hole, words = ground.hole, []
    if hole.find(BRIDGE):
        is_down, seconds = ground.bridges_change_in(clock)
        words.append(f"Drawbridges are {'down' if is_down else 'up'} for {seconds:.1f} s more.")
    if hole.find(*TRACKS):
        is_outward, seconds = ground.walls_turn_in(clock)
        words.append(f"Moving walls slide {'right or down' if is_outward else 'left or up'} for {seconds:.1f} s more.")
    return words


# Pictures for a designer.


def draw_samples(ground: Ground, shot: Shot, dots: list[tuple[float, float, str]], subtitle: str) -> Picture:
    """Draw a real shot's path, over a coloured dot where each simulated ball ended. Leave room below for a key."""
    picture, left = _new_sheet(ground, subtitle, 26)
    with picture.group(left, _HEADING):
        draw_hole(picture, ground, shot.lie, shot.clock or 0.0)
        picture.rectangle(0, 0, ground.hole.width * TILE, ground.hole.height * TILE, fill=NIGHT, opacity=0.45)
        with picture.group(stroke=CREAM, stroke_width=0.35, title="imagined balls"):
            for x, y, colour in dots:
                picture.circle(round(x * TILE, 1), round(y * TILE, 1), 2.8, fill=colour)
        draw_path(picture, ground.path(shot), CREAM)
        draw_ball(picture, shot.lie, 0, "the lie")
        end = ground.play(shot).end
        picture.circle(end.x * TILE, end.y * TILE, 7, fill="none", stroke=NIGHT, stroke_width=4)
        picture.circle(end.x * TILE, end.y * TILE, 7, fill="none", stroke=CREAM, stroke_width=2, title="the end")
    return picture


def draw_course(title: str, grounds: list[Ground]) -> Picture:
    """Draw all the holes, to one scale."""
    tile = min(_CELL / max([ground.hole.width for ground in grounds]), TILE / 2)
    rows = [grounds[start : start + _CELLS_ACROSS] for start in range(0, len(grounds), _CELLS_ACROSS)]
    heights = [tile * max([ground.hole.height for ground in row]) + 2 * MARGIN for row in rows]
    picture = Picture(len(rows[0]) * (_CELL + MARGIN) + MARGIN, sum(heights) + _HEADING, title=title, background=NIGHT)
    picture.text(MARGIN, 30, truncate(title, len(rows[0]) * 22), align="left", size=22, bold=True, fill=GOLD)
    for down, row in enumerate(rows):
        for across, ground in enumerate(row):
            with picture.group(MARGIN + across * (_CELL + MARGIN), _HEADING + sum(heights[:down])):
                picture.text(0, 0, truncate(heading(ground.hole), _CELL // 7), align="left", size=12, fill=CREAM)
                with picture.group(0, 14, scale=tile / TILE):
                    draw_hole(picture, ground, ground.tee, 0.0)
    return picture


def _new_sheet(ground: Ground, subtitle: str, foot: float) -> tuple[Picture, float]:
    """Return a picture with the hole's heading and room for its map and `foot` more below, and the map's left."""
    hole = ground.hole
    inner = max(hole.width * TILE, _MIN_WIDTH)
    height = _HEADING + hole.height * TILE + foot + MARGIN
    picture = Picture(inner + 2 * MARGIN, height, title=f"{heading(hole)}. {subtitle}", background=NIGHT)
    picture.text(MARGIN, 24, truncate(heading(hole), inner // 10), align="left", size=17, bold=True, fill=CREAM)
    picture.text(MARGIN, 45, subtitle, align="left", size=min(12, 1.8 * inner / len(subtitle)), fill=MIST)
    return picture, MARGIN + (inner - hole.width * TILE) / 2
