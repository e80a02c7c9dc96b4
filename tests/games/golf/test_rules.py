"""Scoring, turns and what a player is shown."""

import math
from xml.etree import ElementTree

import pytest
from support import played

import playbench
from playbench import IllegalChoiceError


def power_for(tiles):
    return math.sqrt(tiles / 24)


def after(params, shots, players=1):
    match = playbench.start("golf", players=players, params=params)
    for shot in shots:
        match.answer(match.decisions[0].seat, shot)
    return match


def me(match):
    return match.view(0, picture=False)["players"][0]


@pytest.mark.parametrize(("angle", "fate"), [(180, "falls into a pit"), (90, "goes out of bounds")])
def test_a_lost_ball_costs_a_shot_and_is_put_back(course, angle, fate):
    match = after(course("~.T..O"), [(angle, 0.5)])
    assert (me(match)["card"], me(match)["lie"]["x"], me(match)["lie"]["y"]) == ([2], 2.5, 0.5)
    assert match.view(0)["history"][-1]["text"] == f"The ball {fate}, for a penalty shot"


def test_a_danger_zone_costs_a_shot_only_while_its_monster_lives(course):
    params = course("T.....M.....O", kill_bonus=0.25)
    short, through = after(params, [(0, power_for(4))]), after(params, [(0, power_for(7))])
    assert (me(short)["card"], me(short)["kills"], me(short)["score"]) == ([2], 0, 2)
    assert (me(through)["card"], me(through)["kills"], me(through)["score"]) == ([1], 1, 0.75)
    assert 6 < me(through)["lie"]["x"] < 8
    assert me(after(params, [(0, power_for(3))]))["card"] == [1]


def test_a_wall_shelters_from_a_monster(course):
    assert me(after(course("O..T.#M"), [(0, power_for(1))]))["card"] == [1]


def test_a_chest_counts_once_for_each_player_and_the_lowest_score_wins(course):
    there, back = (0, power_for(4)), (180, power_for(4))
    match = after(course("T.$....O"), [there, there, back, (0, power_for(3)), (0, power_for(7))], players=2)
    assert [(one["chests"], one["score"]) for one in match.view()["players"]] == [(1, 2.5), (1, 1.5)]
    assert match.winners == [1]


@pytest.mark.parametrize("cap", [1, 4, 5, 15])
def test_no_hole_costs_more_than_the_cap_even_with_penalties(course, cap):
    stats = played("golf", bots=lambda game, me: (90, 1), params=course("T.O", stroke_cap=cap)).stats()
    assert (stats["shots"], stats["hole_1"], stats["penalties"], stats["under_cap"]) == ([cap], [cap], [cap // 2], [0])


def test_the_cap_is_at_most_15():
    with pytest.raises(playbench.InputError, match="stroke_cap"):
        playbench.start("golf", params={"stroke_cap": 16})


def test_shots_are_strokes_and_penalties_over_the_holes_picked():
    game = played("golf", bots="random", players=4, params={"holes": "9,2-3"})
    stats = game.stats()
    assert [name for name in stats if name.startswith("hole_")] == ["hole_9", "hole_2", "hole_3"]
    assert stats["shots"] == list(map(sum, zip(stats["hole_2"], stats["hole_3"], stats["hole_9"], strict=True)))
    assert sum(stats["shots"]) == game.round + sum(stats["penalties"]) > game.round


def test_a_nan_shot_is_refused_and_the_hole_is_named():
    with pytest.raises(IllegalChoiceError, match=r"hole 3 \(The Guardroom\).*angle must lie from 0 to 360, and nan"):
        played("golf", bots=lambda game, me: (math.nan, 0.5), params={"holes": "3"})
    match = playbench.start("golf", params={"holes": "3"})
    with pytest.raises(IllegalChoiceError, match=r"power must lie from 0 to 1, and nan.*hole 3 \(The Guardroom\)"):
        match.answer(0, (10, math.nan))
    assert me(match)["card"] == [0]


def test_the_text_shows_what_moves_and_what_is_gone(course):
    lines = after(course("T$.M..+.---O"), [(0, power_for(1.8))]).view(0)["text"].splitlines()
    assert lines[1].replace(" ", "").replace("X", "-") == "T.@M..+.---O"
    assert "X" in lines[1]
    assert "the cup is 9.2 tiles away at an angle of 0." in lines[2]
    assert lines[3].startswith("Drawbridges are ")


def test_the_picture_follows_the_game(write):
    def titles(match):
        drawn = ElementTree.fromstring(match.view(0)["picture"])
        still = [shape for shape in drawn if shape.get("visibility") != "hidden"]
        return [title.text for shape in still for title in shape.iter("{http://www.w3.org/2000/svg}title")]

    params = {"course": write("hole: <Mine> & more\nT.$..M.....O", "course.txt")}
    before, later = titles(after(params, [])), titles(after(params, [(0, power_for(7))]))
    assert before[0].startswith("Hole 1: <Mine> & more")
    assert set(before[1:]) - set(later) == {"monster", "chest", "danger zone"}
    assert set(later) - set(before) == {"path"}
