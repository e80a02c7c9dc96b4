"""The bundled games' pictures."""

import json
from xml.etree import ElementTree

import pytest
from support import ROOT

import playbench
from playbench.games.costume.shelf import bundled_levels

SVG = "{http://www.w3.org/2000/svg}"


def drawn(match):
    return ElementTree.fromstring(match.view(0)["picture"])


def tied(match):
    """The shapes that stand for options, by option."""
    shapes = drawn(match).iterfind(".//*[@data-option]")
    return {json.loads(shape.get("data-option")): shape for shape in shapes}


def titles(match):
    return [title.text for title in drawn(match).iter(f"{SVG}title")]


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
        assert set(tied(match)) == set(decision.options)
        match.answer(decision.seat, decision.options[0])
    assert tied(match) == {}


def test_marks_are_drawn_on_their_squares():
    groups = drawn(after("tic-tac-toe", ["a1", "c3"])).iter(f"{SVG}g")
    places = {group.findtext(f".//{SVG}title"): group.get("transform") for group in groups}
    assert (places["X on a1"], places["O on c3"]) == ("translate(70 220)", "translate(230 60)")


def test_discs_pile_up_under_their_columns_option():
    match = after("connect-four", [2, 2])
    lower, upper = (text for text in drawn(match).iter(f"{SVG}text") if text.text in "XO")
    column = tied(match)[2]
    assert (lower.text, upper.text) == ("X", "O")
    assert float(lower.get("y")) > float(upper.get("y"))
    assert float(lower.get("x")) == float(upper.get("x")) == float(column.get("x")) + float(column.get("width")) / 2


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
