"""Each mechanic of the costume puzzle, on a level made for it."""

import pytest
from support import played

import playbench

SHORT = {"U": "move_up", "D": "move_down", "L": "move_left", "R": "move_right", "next": "next_costume"}


@pytest.fixture
def begin(write):
    """A match on a level whose lines are parted by bars."""

    def begin(level, **params):
        return playbench.start("costume", params={"level": write(level.replace("|", "\n"), "level.txt"), **params})

    return begin


def play(match, actions):
    """The table after some actions. On a map of one row, `at` is the column."""
    for action in actions.split():
        match.answer(0, SHORT.get(action, action))
    return match.view(0)["table"]


def test_all_twelve_actions_are_offered_and_one_that_cannot_be_done_wastes_a_second(begin):
    match = begin("@aE|a: lever|E: exit a|costumes: 3|ban: usb")
    assert match.decisions[0].options == [
        *("move_up", "move_down", "move_left", "move_right", "stop", "next_costume", "prev_costume"),
        *("pick_up", "drop", "deploy", "retract", "activate"),
    ]
    before = play(match, "")
    assert play(match, "stop pick_up drop deploy retract activate") == before | {"moves": 6, "seconds": 6}


def test_steps_go_four_ways_and_stop_at_walls_and_edges(begin):
    match = begin("..#|@..|..E|E: exit")
    path = [play(match, step)["at"] for step in "LUURRDRRLDD"]
    assert path == [3, 0, 0, 1, 1, 4, 5, 5, 4, 7, 7]


@pytest.mark.parametrize(("costume", "seconds"), [("usb", 3), ("bird", 1), ("sorceress", 2), ("none", 2)])
def test_each_costume_has_its_pace(begin, costume, seconds):
    assert play(begin(f"@..E|E: exit|start: {costume}"), "R R")["seconds"] == 2 * seconds


@pytest.mark.parametrize(
    ("settings", "forwards"),
    [
        ("", ["bird", "sorceress", "none", "usb"]),
        ("costumes: 2|start: bird", ["usb", "bird"]),
        ("ban: bird|start: none", ["usb", "sorceress", "none"]),
        ("costumes: 3|ban: usb", ["sorceress", "bird"]),
    ],
)
def test_costumes_form_a_ring(begin, settings, forwards):
    match = begin(f"@E|E: exit|{settings}")
    assert [play(match, "next")["costume"] for _ in forwards] == forwards
    assert [play(match, "prev_costume")["costume"] for _ in forwards] == [*forwards[-2::-1], forwards[-1]]
    assert play(match, "")["costume_changes"] == 2 * len(forwards)


def test_with_one_costume_there_is_no_change_to_count(begin):
    table = play(begin("@E|E: exit|costumes: 1"), "next prev_costume")
    assert (table["costume"], table["costume_changes"]) == ("usb", 0)


def test_a_lever_is_used_from_its_square_and_stays_on(begin):
    match = begin("@aE|a: lever|E: exit a")
    assert play(match, "activate R R")["at"] == 1
    play(match, "activate activate")
    assert not match.is_over
    play(match, "R")
    assert match.winners == [0]


@pytest.mark.parametrize("costume", ["usb", "bird", "sorceress", "none"])
@pytest.mark.parametrize(("tier", "suits"), [("T1", "bird"), ("T2", "usb")])
def test_a_computer_toggles_in_its_own_costume_only(begin, tier, suits, costume):
    match = begin(f"@aE|a: computer {tier}|E: exit a|start: {costume}")
    assert play(match, "R activate")["switched"] == "a" * (costume == suits)
    assert play(match, "activate")["switched"] == ""


@pytest.mark.parametrize(("timer", "escapes"), [("timer: 6", False), ("timer: 7", True)])
def test_an_alarm_must_still_be_on_when_you_reach_the_door(begin, timer, escapes):
    match = begin(f"@a.E|a: alarm|E: exit a|{timer}")
    play(match, "R activate R R")
    assert match.is_over == escapes


def test_an_alarm_lasts_three_seconds_unless_set_and_can_be_wound_again(begin):
    match = begin("@aE|a: alarm|E: exit a")
    assert play(match, "R activate stop")["ticking"] == {"a": 2}
    assert play(match, "activate")["ticking"] == {"a": 3}
    assert play(match, "stop stop stop")["ticking"] == {}


def test_a_plate_is_on_under_you_but_off_by_the_time_you_reach_the_door(begin):
    match = begin("@aE|a: plate|E: exit a")
    play(match, "R")
    assert "E exit (a): open" in match.view(0)["text"]
    assert play(match, "R")["at"] == 1
    play(match, "L")
    assert "E exit (a): shut" in match.view(0)["text"]


def test_only_the_sorceress_lifts_but_anyone_carries_and_drops(begin):
    match = begin("@*aE|a: plate|E: exit a|start: bird")
    assert not play(match, "R pick_up")["is_carrying"]
    assert play(match, "next pick_up")["objects"] == []
    assert play(match, "next R R")["at"] == 2
    assert play(match, "drop R")["objects"] == [2]
    assert match.winners == [0]


def test_one_object_is_carried_and_one_lies_on_a_square(begin):
    match = begin("@**.E|E: exit|start: sorceress")
    assert play(match, "pick_up")["objects"] == [1, 2]
    table = play(match, "R pick_up R pick_up drop")
    assert (table["objects"], table["is_carrying"]) == ([2], True)


def test_lifting_an_object_off_a_plate_shuts_the_door(begin):
    assert play(begin("@*aE|a: plate|E: exit a|start: sorceress"), "R pick_up R drop pick_up R")["at"] == 2


@pytest.mark.parametrize("tile", "%~A")
def test_nothing_is_left_in_a_crack_an_abyss_or_a_doorway(begin, tile):
    match = begin(f"@*a{tile}E|a: lever|E: exit|start: sorceress" + "|A: door a" * (tile == "A"))
    table = play(match, "R pick_up R activate prev_costume R drop")
    assert (table["at"], table["is_carrying"]) == (3, True)


def test_the_usb_stick_leaves_one_clone_which_anyone_recalls_from_anywhere(begin):
    match = begin("@a.E|a: plate|E: exit a|start: bird")
    assert play(match, "R deploy")["clone"] is None
    assert play(match, "prev_costume deploy R deploy")["clone"] == 1
    assert "E exit (a): open" in match.view(0)["text"]
    assert play(match, "next retract R")["at"] == 2


def test_the_clone_cannot_be_lifted(begin):
    table = play(begin("@E|E: exit"), "deploy next next pick_up")
    assert (table["clone"], table["is_carrying"]) == (0, False)


def test_a_scanner_sees_the_uncostumed_one_square_off_and_remembers_for_five_seconds(begin):
    match = begin("@..E|#.a#|a: scanner|E: exit|start: sorceress")
    assert play(match, "R")["ticking"] == {}
    assert play(match, "next stop stop")["ticking"] == {"a": 5}
    assert play(match, "L stop stop")["ticking"] == {"a": 1}
    assert play(match, "stop")["ticking"] == {}
    assert play(begin("@aE|a: scanner|E: exit|start: none"), "")["ticking"] == {"a": 5}


@pytest.mark.parametrize(
    ("link", "opened_by"), [("a AND b", ["ab"]), ("a OR b", ["a", "b", "ab"]), ("b", ["b", "ab"]), ("", [])]
)
@pytest.mark.parametrize("on", ["", "a", "b", "ab"])
def test_a_door_follows_its_link(begin, link, opened_by, on):
    match = begin(f"@abA.E|a: lever|b: lever|A: door {link}|E: exit")
    table = play(match, f"R {'activate' * ('a' in on)} R {'activate' * ('b' in on)} R")
    assert table["at"] == (3 if on in opened_by else 2)


def test_you_can_leave_a_doorway_that_shuts_but_not_go_back(begin):
    match = begin("@aA.E|a: alarm|A: door a|E: exit|start: bird")
    assert play(match, "R activate R stop stop stop R L")["at"] == 3


@pytest.mark.parametrize("costume", ["usb", "sorceress", "none"])
def test_a_cracked_wall_stops_all_but_the_bird(begin, costume):
    assert play(begin(f"@%.E|E: exit|start: {costume}"), "R")["at"] == 0


def test_the_bird_passes_a_cracked_wall_but_cannot_change_in_it(begin):
    table = play(begin("@%.E|E: exit|start: bird"), "R next R")
    assert (table["at"], table["costume"]) == (2, "bird")


@pytest.mark.parametrize("fall", ["R", "prev_costume R next"], ids=["stepping in", "changing over it"])
def test_an_abyss_restarts_the_level_but_not_the_clock(begin, fall):
    match = begin("@a*b~E|a: lever|b: alarm|E: exit a|timer: 99")
    fresh = play(match, "")
    before = play(match, "deploy R activate next next R pick_up R activate")
    after = play(match, fall)
    counters = ("moves", "seconds", "costume_changes", "falls")
    assert after == fresh | {name: after[name] for name in counters}
    assert after["seconds"] > before["seconds"]
    assert (after["falls"], play(match, "R R")["objects"]) == (1, [2])


def test_the_bird_flies_over_an_abyss(begin):
    table = play(begin("@~~.E|E: exit|start: bird"), "R stop R R")
    assert (table["at"], table["falls"]) == (3, 0)


@pytest.mark.parametrize(("max_moves", "ending", "time"), [(4, "escaped", 8), (3, "out of moves", None)])
def test_the_cap_on_moves_loses_a_game(write, max_moves, ending, time):
    level = write("@aE\na: computer T2\nE: exit a\ncostumes: 2\nstart: bird", "level.txt")
    game = played("costume", bots="tree", params={"level": level, "max_moves": max_moves})
    assert (game.ending(), game.is_won()) == (ending, time is not None)
    assert game.stats() == {
        "completion_time": time,
        "moves": max_moves,
        "moves_to_finish": time and max_moves,
        "costume_changes": 1,
        "falls": 0,
    }


def test_a_capped_game_does_not_count_as_failed():
    result = playbench.run("costume", 5, params={"max_moves": 3}, workers=1).to_json()
    assert (result["failed"], result["seats"][0]["win_share"], result["stats"]["moves"]["mean"]) == (0, 0, 3)
