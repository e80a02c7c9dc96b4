"""Golf's kernel against pymunk on one thread, and its cost as walls are added. Prints Markdown tables."""

import math
import re
import time
from dataclasses import replace
from functools import partial

import numpy as np
import pymunk
from timing import medians, print_heading, print_ratio, print_row

from playbench.games.golf import constants
from playbench.games.golf.course import WALL, WEDGES, Hole
from playbench.games.golf.course_file import load_course
from playbench.games.golf.ground import Ground

HOLE = 17
OUR_BATCH = 1000
THEIR_BATCHES = [4, 16, 32, 64, 128, 256]
STEP = 1 / 60
MAZES = [(8, 0.1), (16, 0.1), (32, 0.1), (64, 0.1), (64, 0.3)]
"""The side of each, and the share of its inside that is wall."""


def random_shots(count: int) -> tuple[np.ndarray, np.ndarray]:
    luck = np.random.default_rng(1)
    return luck.uniform(0, 360, count), luck.triangular(0, 1, 1, count)


def our_rate(ground: Ground, batches: int = 200) -> float:
    shots, began = random_shots(OUR_BATCH), time.process_time()
    for _ in range(batches):
        ground.simulate(ground.tee, *shots)
    return batches * OUR_BATCH / (time.process_time() - began)


class Rival:
    """The same walls in pymunk, built once. A pivot of limited force gives the drag, so no step calls Python."""

    def __init__(self, ground: Ground, batch: int) -> None:
        self.tee, self.space = ground.tee, pymunk.Space()
        self.space.iterations = 1
        self.space.sleep_time_threshold, self.space.idle_speed_threshold = 2 * STEP, 0.01
        for corners in outlines(ground.hole):
            wall = pymunk.Poly(self.space.static_body, corners)
            wall.elasticity = constants.WALL_BOUNCE
            self.space.add(wall)
        self.balls = [pymunk.Body(1, math.inf) for _ in range(batch)]
        for ball in self.balls:
            shape, drag = pymunk.Circle(ball, 0.01), pymunk.PivotJoint(self.space.static_body, ball, (0, 0), (0, 0))
            shape.elasticity, shape.filter = 1, pymunk.ShapeFilter(group=1)
            drag.max_bias, drag.max_force = 0, constants.FRICTION
            self.space.add(ball, shape, drag)

    def ends(self, angles: np.ndarray, powers: np.ndarray) -> np.ndarray:
        ends = []
        for batch in np.column_stack([angles, powers]).reshape(-1, len(self.balls), 2).tolist():
            for ball, (angle, power) in zip(self.balls, batch, strict=True):
                ball.position = self.tee.x, self.tee.y
                ball.velocity = pymunk.Vec2d(power * constants.TOP_SPEED, 0).rotated_degrees(-angle)
            while not all(ball.is_sleeping for ball in self.balls):
                for _ in range(15):
                    self.space.step(STEP)
            ends += [tuple(ball.position) for ball in self.balls]
        return np.array(ends)

    def rate(self, count: int = 1024) -> float:
        shots, began = random_shots(count), time.process_time()
        self.ends(*shots)
        return count / (time.process_time() - began)


def outlines(hole: Hole) -> list[list[tuple[int, int]]]:
    """Walls that adjoin are merged into long boxes, which is quickest for pymunk and leaves few seams."""
    found = []
    for y, row in enumerate(hole.rows):
        found += [box(run.start(), y, run.end(), y + 1) for run in re.finditer("##+", row)]
    for x, column in enumerate(map("".join, zip(*hole.rows, strict=True))):
        runs = [
            run
            for run in re.finditer("#+", column)
            if len(run[0]) > 1 or "##" not in hole.rows[run.start()][max(x - 1, 0) : x + 2]
        ]
        found += [box(x, run.start(), x + 1, run.end()) for run in runs]
    for x, y in hole.find(*WEDGES):
        across, down = hole.facing(x, y)
        found.append([corner for corner in box(x, y, x + 1, y + 1) if corner != (x + (across > 0), y + (down > 0))])
    return found


def box(left: int, top: int, right: int, bottom: int) -> list[tuple[int, int]]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def against_pymunk() -> None:
    """Sand, monsters and chests are taken off the hole, since pymunk would need callbacks for them."""
    hole = load_course("undercroft").holes[HOLE - 1]
    ground = Ground(replace(hole, rows=[re.sub("[%M$]", ".", row) for row in hole.rows]))
    ground.warm_up()
    rivals = {batch: Rival(ground, batch) for batch in THEIR_BATCHES}
    rates = medians({"ours": partial(our_rate, ground)} | {batch: rival.rate for batch, rival in rivals.items()})
    best = max(THEIR_BATCHES, key=rates.__getitem__)
    print_heading("Playbench", "Shots a second", "Baseline", "Shots a second", "Ratio")
    baseline = f"pymunk {pymunk.version}, {best} balls at a time"
    print_ratio(f"Hole {HOLE}, {OUR_BATCH:,} at a time", rates["ours"], baseline, rates[best])
    shots = random_shots(1024)
    ours, theirs = ground.simulate(ground.tee, *shots), rivals[best].ends(*shots)
    gap = np.median(np.hypot(ours["x"] - theirs[:, 0], ours["y"] - theirs[:, 1]))
    print(f"\nThe two engines' resting places are {gap:.2f} tiles apart at the median.")


def maze(side: int, share: float) -> Ground:
    signs = np.where(np.random.default_rng(side).random((side, side)) < share, WALL, ".")
    signs[side // 2 - 1 : side // 2 + 2, side // 2 - 1 : side // 2 + 2] = "."
    signs[[0, -1]] = signs[:, [0, -1]] = WALL
    signs[side // 2, side // 2], signs[1, 1] = "T", "O"
    return Ground(Hole(1, "", ["".join(row) for row in signs]))


def against_walls() -> None:
    grounds = [maze(side, share) for side, share in MAZES]
    rates = medians({ground: partial(our_rate, ground) for ground in grounds})
    walls = {ground: len(ground.hole.find(WALL)) for ground in grounds}
    print_heading("Map", "Wall tiles", "Nanoseconds a shot")
    for ground in grounds:
        side = ground.hole.width
        print_row(f"{side} by {side}", walls[ground], 1e9 / rates[ground])


if __name__ == "__main__":
    against_pymunk()
    against_walls()
