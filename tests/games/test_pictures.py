"""The bundled games' pictures."""

import json
import re
from xml.etree import ElementTree

import pytest
from support import ROOT

import playbench
from playbench.games.costume.level import bundled_levels

SVG = "{http://www.w3.org/2000/svg}"


def parse_picture(match):
    return ElementTree.fromstring(match.view(0)["picture"])


def shapes_by_option(match):
    """The shapes that stand for options, by option."""
    shapes = parse_picture(match).iterfind(".//*[@data-option]")
    return {json.loads(shape.get("data-option")): shape for shape in shapes}


def titles(match):
    return [title.text for title in parse_picture(match).iter(f"{SVG}title")]


def after(game, choices, **params):
    match = playbench.start(game, params=params)
    for choice in choices:
        match.answer(match.decisions[0].seat, choice)
    return match


@pytest.mark.parametrize(
    ("game", "params"),
    [
        ("tic-tac-toe", {}),
        ("connect-four", {}),
        *(("costume", {"level": level, "max_moves": 3}) for level in bundled_levels()),
    ],
)
def test_exactly_the_open_options_can_be_clicked(game, params):
    match = playbench.start(game, params=params)
    while not match.is_over:
        [decision] = match.decisions
        assert set(shapes_by_option(match)) == set(decision.options)
        match.answer(decision.seat, decision.options[0])
    assert shapes_by_option(match) == {}


def places(match, words):
    """Of the outermost groups that hold these words, as a title or a text."""
    groups = [group for group in parse_picture(match).iterfind(f"{SVG}g") if words in group.itertext()]
    return [tuple(map(float, re.findall(r"[\d.]+", group.get("transform")))) for group in groups]


def test_marks_are_drawn_on_their_squares():
    match = after("tic-tac-toe", ["a1", "c3"])
    assert (places(match, "X on a1"), places(match, "O on c3")) == ([(70, 220)], [(230, 60)])


def test_discs_pile_up_under_their_columns_option():
    match = after("connect-four", [2, 2])
    [(x, lower)], [(other_x, upper)], column = places(match, "X"), places(match, "O"), shapes_by_option(match)[2]
    assert lower > upper
    assert x == other_x == float(column.get("x")) + float(column.get("width")) / 2


@pytest.mark.parametrize(
    ("game", "choices", "line"),
    [("tic-tac-toe", ["a1", "a2", "b2", "a3", "c3"], 3), ("connect-four", [1, 2, 2, 3, 3, 4, 3, 4, 4, 7, 4], 4)],
)
def test_the_winning_line_is_marked(game, choices, line):
    assert [titles(after(game, moves)).count("in the winning line") for moves in (choices[:-1], choices)] == [0, line]


def test_the_puzzles_picture_follows_the_game(write):
    level = write("title: <Mine> & more\n@*abE\na: alarm\nb: plate\nE: exit a\ntimer: 9", "level.txt")
    assert {"heavy object", "alarm: off", "exit (a): shut"} <= set(titles(after("costume", [], level=level)))
    moves = ["deploy", "next_costume", "next_costume", "move_right", "pick_up", "move_right", "activate", "stop"]
    shown = titles(after("costume", moves, level=level))
    assert {"clone", "costume: sorceress, carrying", "alarm: on for 8 s", "exit (a): open"} <= set(shown)
    assert "heavy object" not in shown
    assert shown[0].startswith("<Mine> & more")


def test_the_manuals_picture_is_todays():
    picture = after("costume", [], level="dress-rehearsal").view(0)["picture"]
    assert (ROOT / "docs" / "images" / "costume.svg").read_text(encoding="utf-8") == picture + "\n"
