"""Line of sight, held to sampling the line finely and asking which centres are nearest."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playbench import Board

CELLS = st.tuples(st.integers(1, 5), st.integers(1, 5))


@pytest.mark.parametrize("board", [Board.squares(["......."] * 7), Board.hexes(["......."] * 7)])
@given(CELLS, CELLS, st.sets(CELLS, max_size=8))
def test_a_line_is_clear_if_every_point_of_it_is_nearest_to_an_open_space(board, start, goal, walls):
    centres = np.array([board.point(space) for space in board])
    is_open = np.array([space not in walls or space in (start, goal) for space in board])
    line = np.linspace(board.point(start), board.point(goal), 400)
    apart = np.linalg.norm(line[:, None] - centres, axis=2)
    is_clear = ((apart <= apart.min(axis=1, keepdims=True) + 1e-9) & is_open).any(axis=1).all()
    assert board.sees(start, goal, blocked=walls) == board.sees(goal, start, blocked=walls) == is_clear


def test_a_missing_space_blocks_sight_but_corners_may_peep_round_it():
    board = Board.squares(["...", ".#.", "..."])
    assert (board.sees((0, 1), (2, 1)), board.sees((0, 0), (2, 0))) == (False, True)
    assert board.sees((0, 1), (2, 1), corners=True)
    assert not Board.squares([".#."] * 3).sees((0, 1), (2, 1), corners=True)


def test_a_line_may_run_between_any_points():
    board = Board.squares(["...", ".#.", "..."])
    assert (board.is_clear((0, 0.4), (2, 0.4)), board.is_clear((0, 0.6), (2, 0.6))) == (True, False)


@pytest.mark.parametrize(("radius", "sees_across"), [(1, True), (0.9, False)])
def test_named_spaces_are_discs_and_neighbours_see_each_other_whatever_their_size(radius, sees_across):
    board = Board([{"name": x, "x": 2 * x, "y": 0, "radius": radius} for x in range(3)], link_within=2)
    assert (board.sees(0, 1), board.sees(0, 2), board.sees(0, 2, blocked=[1])) == (True, sees_across, False)
