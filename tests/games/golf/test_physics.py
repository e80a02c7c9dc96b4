"""The kernel against school physics, and against what must hold on any map."""

import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playbench import InputError
from playbench.games.golf import constants
from playbench.games.golf.course import WEDGES, Hole
from playbench.games.golf.ground import Ground, Shot

# The manual's numbers, in tiles and seconds.
TOP_SPEED, DRAG, SAND_DRAG, PULL, BOUNCE, GRAVITY = 12, 3, 12, 5, 0.8, 16


def lane(signs):
    """A ball at the tee's middle, with these tiles to its right and the cup out of the way."""
    return f"T{signs.ljust(40, '.')}\nO{'.' * 40}"


def end_of(ground, power, angle=0.0, clock=None):
    return ground.play(Shot(ground.tee, angle, power, clock))


def squared_speed(power, tiles=0.0):
    """After rolling so far on the floor."""
    return (TOP_SPEED * power) ** 2 - 2 * DRAG * tiles


@pytest.mark.parametrize("power", [0.0, 0.1, 0.5, 1.0])
@pytest.mark.parametrize("angle", [0.0, 33.0, 90.0, 135.0, 250.0, 360.0])
def test_a_ball_stops_after_v_squared_over_2a(ground, power, angle):
    field = ground("\n".join(["O" + "." * 50, *["." * 51] * 24, "." * 25 + "T" + "." * 25, *["." * 51] * 25]))
    length, end = squared_speed(power) / (2 * DRAG), end_of(field, power, angle).end
    expected = 25.5 + length * math.cos(math.radians(angle)), 25.5 - length * math.sin(math.radians(angle))
    assert (end.x, end.y) == pytest.approx(expected, abs=1e-5)
    assert field.path(Shot(field.tee, angle, power, None))[-1]["time"] == pytest.approx(TOP_SPEED * power / DRAG)


def test_sand_drags_harder(ground):
    assert end_of(ground(lane("." + "%" * 9)), 0.7).end.x == pytest.approx(
        2 + squared_speed(0.7, 1.5) / (2 * SAND_DRAG)
    )
    assert end_of(ground(lane(".%%")), 1.0).end.x == pytest.approx(0.5 + 24 - 2 * (SAND_DRAG / DRAG - 1))


@pytest.mark.parametrize("angle", [0.0, -10.0, -40.0])
def test_a_rebound_keeps_the_speed_along_the_wall_and_a_share_of_that_into_it(ground, angle):
    room = ground("\n".join(["." * 20 + "T...#", *["." * 24 + "#"] * 20, "O" + "." * 23 + "#"]))
    cosine, sine = math.cos(math.radians(angle)), -math.sin(math.radians(angle))
    speed = math.sqrt(squared_speed(0.9, 3.5 / cosine))
    after = np.array([-BOUNCE * speed * cosine, speed * sine])
    expected = np.array([24, 0.5 + 3.5 * sine / cosine]) + after * np.linalg.norm(after) / (2 * DRAG)
    assert end_of(room, 0.9, angle).end[:2] == pytest.approx(expected)


def test_a_wedge_turns_the_ball_and_a_bumper_loses_it_nothing(ground):
    bend = ground("\n".join(["######", "T...\\#", *["......"] * 20, "O....."]))
    after = math.sqrt(squared_speed(0.8, 4)) * np.array([1 - BOUNCE, 1 + BOUNCE]) / 2
    assert end_of(bend, 0.8).end[:2] == pytest.approx((4.5, 1.5) + after * np.linalg.norm(after) / (2 * DRAG))
    assert end_of(ground("O" + "." * 20 + "T..*"), 0.5).end.x == pytest.approx(24.05 - (6 - 2.55))


def test_a_slope_trades_height_for_distance(ground):
    assert end_of(ground(lane(".>>>")), 0.5).end.x == pytest.approx(0.5 + 6 + 3 * PULL / DRAG)
    assert end_of(ground(lane(".<<<")), 1.0).end.x == pytest.approx(0.5 + 24 - 3 * PULL / DRAG)
    climbed = squared_speed(0.5, 1.5) / (2 * (DRAG + PULL))
    assert end_of(ground(lane(".<<<")), 0.5).end.x == pytest.approx(2 - climbed * (PULL - DRAG) / DRAG)


def test_a_side_slope_bends_the_path_as_a_fine_integration_does(ground):
    hill = ground("\n".join(["T." + "v" * 4 + "." * 24, *[".." + "v" * 4 + "." * 24] * 9, "O" + "." * 29]))
    x, y, vx, vy, step = 0.5, 0.5, 10.8, 0.0, 1e-4
    while (speed := math.hypot(vx, vy)) > DRAG * step:
        vx, vy = vx - DRAG * vx / speed * step, vy + (PULL * (2 <= x < 6) - DRAG * vy / speed) * step
        x, y = x + vx * step, y + vy * step
    assert y > 3
    assert end_of(hill, 0.9).end[:2] == pytest.approx((x, y), abs=0.1)


def test_a_ramp_throws_the_ball_like_a_projectile(ground):
    at_lip = squared_speed(0.8, 2.5)
    flight, roll = at_lip * math.sin(math.radians(60)) / GRAVITY, 0.75 * at_lip / (2 * DRAG)
    assert end_of(ground(lane(".E=~~")), 0.8).end.x == pytest.approx(3 + flight + roll)
    assert end_of(ground(lane(".E~~~")), 0.5).fate == "falls into a pit"
    for barrier in [".." + "=", ".E#"]:
        assert end_of(ground("." * 20 + f"T{barrier}....\nO" + "." * 27), 0.8).end.x < 23


def test_a_fast_ball_skips_the_cup(ground):
    green = ground("T....O" + "." * 30)
    reaches, skips = (math.sqrt(speed**2 + 2 * DRAG * 4.65) / TOP_SPEED for speed in (0, 4))
    fates = [end_of(green, power).fate for power in (reaches - 0.001, reaches + 0.001, skips - 0.001, skips + 0.001)]
    assert fates == ["rests", "holes out", "holes out", "rests"]


def test_a_drawbridge_counts_as_it_is_when_the_ball_arrives(ground):
    moat = ground(lane("....++"))
    arrival = (TOP_SPEED - math.sqrt(squared_speed(1, 4.5))) / DRAG
    fates = [end_of(moat, 1.0, clock=0.6 * 4 - arrival + late).fate for late in (-0.01, 0.01, 1.59, 1.61)]
    assert fates == ["rests", "falls into a pit", "falls into a pit", "rests"]


def test_a_moving_wall_bats_the_ball_back(ground):
    alley = ground("O" + "." * 20 + "T" + "-" * 9)
    still, struck = end_of(alley, 0.6), end_of(alley, 0.6, clock=2.5)
    # The wall is 3 long, and goes 5.5 each way in 2 s; at 2.5 s it is coming back.
    gap, wall_speed = 22.25 + 5.5 * 0.75 - 21.5, 2.75
    closing = 7.2 + wall_speed
    time = (closing - math.sqrt(closing**2 - 2 * DRAG * gap)) / DRAG
    speed = BOUNCE * (closing - DRAG * time) + wall_speed
    assert still.end.x == pytest.approx(21.5 + 8.64)
    assert struck.end.x == pytest.approx(21.5 + gap - wall_speed * time - speed**2 / (2 * DRAG), abs=0.15)


def test_a_ball_that_never_rests_is_stopped(ground):
    whirl = ground("########\n#>>>>vv#\n#>>>>vv#\n#^^##vv#\n#^^<<<<#\n#^^<<<<#\n##T#####\n##O#####")
    shot = Shot(whirl.tee, 85.0, 0.6, None)
    assert whirl.play(shot).fate == "will not rest, and is stopped"
    assert 30 <= whirl.path(shot)[-1]["time"] < 31


@pytest.mark.parametrize(("angle", "power"), [(math.nan, 0.5), (math.inf, 0.5), (0.0, math.nan), (0.0, 1.5)])
def test_a_shot_that_is_no_number_never_reaches_the_kernel(ground, angle, power):
    with pytest.raises(InputError, match=r"On hole 1 \(Test\), each shot needs a finite angle"):
        ground("T.O").simulate(ground("T.O").tee, [1.0, angle], [0.5, power])


# On any map.


@st.composite
def mazes(draw, signs):
    """Twelve tiles a side, within walls. The cup need not be in reach."""
    generator = np.random.default_rng(draw(st.integers(0, 2**32)))
    grid = np.pad(generator.choice(list(signs), (10, 10)), 1, constant_values="#")
    grid[5, 5], grid[1, 1] = "T", "O"
    hole = Hole(1, "", ["".join(row) for row in grid])
    for x, y in hole.find(*WEDGES, "-", "|"):
        if hole.facing(x, y) == (0, 0) if hole.sign(x, y) in WEDGES else hole.track(x, y)[1] < 2:
            grid[y, x] = "."
    return Ground(Hole(1, "", ["".join(row) for row in grid]))


def paths(maze, clock):
    """Half of the shots go at full power along the grid or dead into its corners."""
    generator = np.random.default_rng(int(clock * 1000))
    shots = [(45.0 * eighth, 1.0) for eighth in range(8)] + (generator.random((8, 2)) * (360, 1)).tolist()
    return [maze.path(Shot(maze.tee, angle, power, clock)) for angle, power in shots]


@given(mazes("......##/\\*=%EWNSM$+"), st.floats(0, 4))
def test_energy_never_rises_on_level_ground(maze, clock):
    for path in paths(maze, clock):
        assert all(after["speed"] <= before["speed"] + 1e-12 for before, after in pairwise(path))


def wall_met(hole, start, end):
    """Whether the segment enters a wall tile or the solid half of a wedge, by points a 50th of a tile apart."""
    for x, y in np.linspace(start, end, int(50 * math.dist(start, end)) + 2).tolist():
        inside_x, inside_y, sign = x % 1 - 0.5, y % 1 - 0.5, hole.sign(int(x), int(y))
        if max(abs(inside_x), abs(inside_y)) < 0.5 - 1e-5:
            across, down = hole.facing(int(x), int(y)) if sign in WEDGES else (0, 0)
            if sign == "#" or across * inside_x + down * inside_y < -1e-5:
                return True
    return False


@given(mazes("......####/\\*=%<>^VEWNSM$+----||||"), st.floats(0, 4))
def test_no_ball_crosses_a_wall(maze, clock):
    for path in paths(maze, clock):
        points = [(point["x"], point["y"]) for point in path[:100]]
        assert not any(wall_met(maze.hole, start, end) for start, end in pairwise(points))


def test_no_ball_slips_between_walls_that_touch_at_a_corner():
    rows = ["___#___", "__#.#__", "_#...#_", "#..T..#", "_#...#_", "__#.#__", "O__#___"]
    cell = Ground(Hole(1, "", rows))
    corners = [math.degrees(math.atan2(y + 0.5, x + 0.5)) for x in range(-3, 3) for y in range(-3, 3)]
    angles = np.concatenate([corners, np.arange(0, 360, 0.01)])
    balls = cell.simulate(cell.tee, angles, np.ones_like(angles))
    assert set(balls["fate"]) == {constants.RESTS}
    assert {rows[int(y)][int(x)] for x, y in balls[["x", "y"]].tolist()} == {".", "T"}


@given(mazes("......##/\\*=%<>^VEWNSM$~+----||||"), st.floats(0, 4))
def test_a_shot_ends_alike_alone_or_in_any_batch(maze, clock):
    angles, powers = (np.random.default_rng(1).random((20, 2)) * (360, 1)).T
    together = maze.simulate(maze.tee, angles, powers, clock)[["x", "y", "prizes"]].tolist()
    assert together == [maze.play(Shot(maze.tee, *shot, clock)).end for shot in zip(angles, powers, strict=True)]


@settings(max_examples=6)
@given(st.floats(0, 3.99))
def test_no_ball_is_ever_inside_a_moving_wall(ground, clock):
    hall = ground("#########\n#..|....#\n#T.|----#\n#..|.--O#\n#########")
    for point in (point for path in paths(hall, clock) for point in path):
        for left, top, right, bottom in hall.moving_walls(clock + point["time"]):
            assert not (left + 1e-5 < point["x"] < right - 1e-5 and top + 1e-5 < point["y"] < bottom - 1e-5)
