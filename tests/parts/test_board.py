"""Paths against SciPy's and the formulas for grids, and lines of sight against fine sampling."""

import math
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import dijkstra
from support import seen

from playbench import Board, InputError, Record, RulesError, Workbook

NODES = range(7)
LINKS = st.dictionaries(st.tuples(st.sampled_from(NODES), st.sampled_from(NODES)), st.integers(1, 9), max_size=16)
ROAD = {"a": "b", "b": "c", "c": "d", "d": "e", "isle": None}
CELLS = st.tuples(st.integers(1, 5), st.integers(1, 5))


@given(LINKS, st.sets(st.sampled_from(NODES[1:]), max_size=2), st.integers(0, 12))
def test_paths_and_reach_are_scipys(links, blocked, budget):
    board = Board({one: {b: cost for (a, b), cost in links.items() if a == one} for one in NODES}, one_way=True)
    matrix = np.array([[0 if b in blocked else links.get((a, b), 0) for b in NODES] for a in NODES])
    truth = dijkstra(matrix, indices=0)
    blocked = blocked or None
    assert [board.distance(0, goal, blocked=blocked) for goal in NODES] == list(truth)
    for goal in NODES:
        path = board.path(0, goal, blocked=blocked)
        assert (math.inf if path is None else sum(links[step] for step in pairwise([0, *path]))) == truth[goal]
        assert not path or path[-1] == goal
    reach = board.reach(0, budget, blocked=blocked)
    assert reach == {space: far for space, far in enumerate(truth) if far <= budget}
    assert list(reach.values()) == sorted(reach.values())


def hex_distance(one, other):
    """In axial coordinates."""
    across, down = (one[0] - one[1] // 2) - (other[0] - other[1] // 2), one[1] - other[1]
    return (abs(across) + abs(down) + abs(across + down)) // 2


@pytest.mark.parametrize(
    ("board", "formula"),
    [
        (Board.squares(["....."] * 5), lambda a, b: abs(a[0] - b[0]) + abs(a[1] - b[1])),
        (Board.squares(["....."] * 5, diagonal=True), lambda a, b: max(abs(a[0] - b[0]), abs(a[1] - b[1]))),
        (Board.hexes(["....."] * 5), hex_distance),
    ],
)
def test_distances_on_an_open_grid_follow_the_formula(board, formula):
    assert len(board) == 25
    assert all(board.distance(one, other) == formula(one, other) for one, other in product(board, board))


def test_terrain_costs_what_is_said_and_a_cost_of_the_moment_replaces_that():
    board = Board.squares([".~.", "...", "#.#"], costs={"~": 5})
    assert (board.path((0, 0), (2, 0)), board[1, 0]) == ([(0, 1), (1, 1), (2, 1), (2, 0)], "~")
    assert board.distance((0, 0), (2, 0), blocked=lambda space: space == (1, 1)) == 6
    assert board.distance((0, 0), (2, 0), cost=lambda space: 0.5) == 1


def test_links_go_both_ways_by_default_and_a_path_leaves_out_its_start():
    board = Board(ROAD)
    assert (board.path("d", "b"), board.path("b", "b"), board.path("a", "isle")) == (["c", "b"], [], None)
    assert Board(ROAD, one_way=True).path("d", "b") is None


def test_a_pawn_neither_overshoots_a_new_goal_nor_follows_an_old_path_after_a_teleport():
    board = Board(ROAD)
    assert board.towards("a", "e", 1) == "b"
    assert board.towards("b", "c", 3) == "c"
    assert board.towards("d", "a", 2) == "b"
    assert board.towards("a", "isle", 2) == "a"


def test_reach_takes_several_origins_and_without_a_limit_gives_a_region():
    board = Board(ROAD)
    assert board.reach(["a", "e"], 1) == {"a": 0, "e": 0, "b": 1, "d": 1}
    assert (list(board.reach("b")), list(board.reach("b", blocked=["d"]))) == (list("bacde"), list("bac"))


def test_changing_an_answer_does_not_change_the_board():
    board = Board(ROAD)
    for answer in (board.reach("a"), board.neighbours("a"), board.path("a", "c")):
        answer.clear()
    assert (board.reach("a")["e"], board.neighbours("a"), board.path("a", "c")) == (4, ["b"], ["b", "c"])


def test_spaces_link_within_a_radius_unless_they_have_links_of_their_own():
    rows = [Record(name=name, x=x, y=0) for name, x in [("a", 0), ("b", 1), ("c", 2)]]
    board = Board([*rows, Record(name="tunnel", x=0, y=1, links=["c"])], link_within=1.5)
    assert [sorted(board.neighbours(space)) for space in board] == [["b"], ["a", "c"], ["b", "tunnel"], ["c"]]


def test_spaces_within_a_circle_or_square_come_nearest_first_in_any_dimension():
    points = {"far": (1, 1, 1, 1), "near": (0, 0, 0, 0.5), "out": (0, 0, 3, 0)}
    board = Board([{"name": name, "point": point} for name, point in points.items()])
    centre = (0, 0, 0, 0)
    assert (board.within(centre, 1), board.within(centre, 1, square=True)) == (["near"], ["near", "far"])
    assert (board.within(centre, 0.1), math.dist(board.point("far"), centre)) == ([], 2)


def test_a_sheet_gives_links_costs_and_any_other_column(write):
    sheet = 'Name,Links,Cost,Loot\nMill,"ford, Keep",,2\nFord,Keep,,\nKeep,,4,9'
    board = Board(Workbook.open(write(sheet, "map.csv")).records("Map"))
    assert (board.reach("Mill"), board["Keep"].loot) == ({"Mill": 0, "Ford": 1, "Keep": 4}, 9)
    grid = Board.hexes(Workbook.open(write("sea,,0\nsea,hill,sea", "grid.csv")).values("Grid"), costs={"hill": 3})
    assert (len(grid), grid[2, 0], grid.distance((0, 0), (2, 0))) == (5, 0, 5)


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("Name,Links\nMill,Ford\nFord,Mil", r"cell B3 \(links\), Ford: it links to 'Mil'.* Did you mean 'Mill'"),
        ("Name,X,Y\nMill,0,0\nFord,1,", r"cell C3 \(y\), Ford: it needs 2 numbers"),
        ("Name,Cost\nMill,-1", r"cell B2 \(cost\), Mill: its cost must be a number, 0 or more"),
        ("Name,Cost\nMill,1\n,2", r"cell A3 \(name\), .*it has no name"),
    ],
)
def test_a_mistake_in_the_sheet_names_its_cell(write, sheet, message):
    with pytest.raises(InputError, match=f"map.csv, {message}"):
        Board(Workbook.open(write(sheet, "map.csv")).records("Map"))


def test_a_seat_sees_spaces_links_and_geometry():
    assert seen(Board.squares([".~"], costs={"~": 2}), 0) == {
        "part": "board",
        "spaces": {"(0, 0)": ".", "(1, 0)": "~"},
        "links": {"(0, 0)": {"(1, 0)": 2}, "(1, 0)": {"(0, 0)": 1}},
        "shape": "square",
        "points": {"(0, 0)": [0, 0], "(1, 0)": [1, 0]},
    }


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda board: board.path("a", "ile"), "Did you mean 'isle'"),
        (lambda board: board.path("a", "c", blocked="b"), r"blocked=\['b'\]"),
        (lambda board: board.path("a", "c", cost=lambda space: -1), "0 or more"),
        (lambda board: board.sees("a", "c"), "no coordinates"),
    ],
)
def test_misuse_is_explained(misuse, message):
    with pytest.raises(RulesError, match=message):
        misuse(Board(ROAD))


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
