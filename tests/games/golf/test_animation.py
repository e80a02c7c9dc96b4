"""A shot as motion, against the laws of even slowing and of the obstacles' period."""

from xml.etree import ElementTree

import numpy as np
import pytest

import playbench
from playbench.games.golf.drawing import ShotAnimation
from playbench.games.golf.ground import Shot

TILE = 24


def at(motion, name, time):
    return np.interp(time, [moment["time"] for moment in motion], [moment[name] for moment in motion])


def test_the_ball_slows_evenly_and_meets_a_chest_on_time(ground):
    """Half power is 6 tiles a second, and friction takes 3 of them each second."""
    lawn = ground("T..$.......O")
    animation = ShotAnimation(lawn, Shot(lawn.tee, 0, 0.5, 0.0))
    for time in (0, 0.25, 1, 1.55, 2):
        assert at(animation.ball(), "x", time) / TILE == pytest.approx(0.5 + 6 * time - 1.5 * time**2, abs=0.02)
    assert animation.prizes() == {(3, 0): pytest.approx(min(np.roots([-1.5, 6, -2.55])))}


def test_walls_and_bridges_keep_step_with_the_clock_of_the_shot(ground):
    """In a period of 4 s, a wall turns back after 2 s, and bridges rise after 2.4 s."""
    lawn = ground("T.........O\n.------.+..")
    animation = ShotAnimation(lawn, Shot(lawn.tee, 0, 0.5, 1.5))
    assert [at(animation.wall(0), "x", time) / TILE for time in (0, 0.5, 1.5)] == pytest.approx(
        [3.875, 4.75, 3], abs=0.01
    )
    assert [at(animation.bridges(), "opacity", time) for time in (0, 0.75, 0.95, 2)] == [1, 1, 0, 0]


def test_the_shot_that_ends_a_hole_is_replayed_over_the_next(write):
    match = playbench.start("golf", players=1, params={"course": write("hole: One\nT..O\nhole: Two\nO..T", "two.txt")})
    match.answer(0, {"angle": 0, "power": 0.38})
    *still, animation = ElementTree.fromstring(match.view(0)["picture"])
    assert animation.get("visibility") == "hidden"
    assert {"Hole 1: One", "The ball holes out."} <= set(animation.itertext())
    assert "Hole 2: Two" in [shape.text for shape in still]
