"""A shot as motion: where the ball and the obstacles are from moment to moment."""

import math
from typing import Final

from playbench.games._drawing import Motion
from playbench.games.golf.course import Tile
from playbench.games.golf.ground import Ground
from playbench.games.golf.shots import Shot
from playbench.games.golf.sprites import TILE

FADE: Final = 0.25

_FRAME: Final = 0.1
_GROWTH: Final = 4  # of a ball in the air, by the product of the seconds that it has flown and has yet to
_HAIR: Final = 0.001


class Replay:
    def __init__(self, ground: Ground, shot: Shot) -> None:
        self.ground = ground
        self.shot = shot
        self.outcome = ground.play(shot)
        self._path = ground.path(shot)
        self._clock = shot.clock or 0.0
        self.rolls_for = self._path[-1]["time"]
        self.is_gone = self.outcome.is_holed() or self.outcome.is_lost()
        self.seconds = self.rolls_for + (1.1 if self.is_gone else 0.15) + FADE
        """In all, with a pause to take in what has happened."""

    def ball(self) -> Motion:
        """On each leg, its speed changes evenly. It looks larger in the air, and shrinks as it drops out of play."""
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
        """When the ball meets each monster or chest that it takes."""
        before = self.ground.taken(self.shot.lie)
        return {tile: self._first_on(tile) for tile in self.ground.taken(self.outcome.end) if tile not in before}

    def wall(self, number: int) -> Motion:
        """Of the top left corner of one of the ground's `moving_walls`."""
        motion: Motion = []
        for time in [0.0, *self._times_at([0.0, self.ground.hole.period / 2]), self.seconds]:
            left, top, _, _ = self.ground.moving_walls(self._clock + time)[number]
            motion.append(_moment(time, left * TILE, top * TILE, 1))
        return motion

    def bridges(self) -> Motion:
        """Of the planks, which are there while the bridges are down."""
        changes = self._times_at([0.0, self.ground.bridges_change_in(0.0)[1]])
        motion: Motion = []
        for time in sorted([0.0, *[max(0.0, change - 0.1) for change in changes], *changes, self.seconds]):
            is_down = self.ground.bridges_change_in((self._clock + time + _HAIR) % self.ground.hole.period)[0]
            motion.append({"time": round(time, 3), "opacity": float(is_down)})
        return motion

    def _times_at(self, phases: list[float]) -> list[float]:
        """When in the replay the obstacles are so far into their period."""
        period = self.ground.hole.period
        laps = range(int(self.seconds / period) + 2)
        times = sorted([lap * period + phase - self._clock for lap in laps for phase in phases])
        return [time for time in times if 0 < time < self.seconds]

    def _first_on(self, tile: Tile) -> float:
        """A leg ends where the ball meets it, which is nearer to its middle than any edge of the tile is."""
        gaps = [
            (max(0.49, math.hypot(at["x"] - tile[0] - 0.5, at["y"] - tile[1] - 0.5)), at["time"]) for at in self._path
        ]
        return min(gaps)[1]


def _moment(time: float, x: float, y: float, scale: float) -> dict[str, float]:
    return {"time": math.floor(time * 1000) / 1000, "x": round(x, 1), "y": round(y, 1), "scale": round(scale, 2)}
