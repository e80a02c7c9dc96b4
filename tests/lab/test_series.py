"""One player's way through a trial list: rewards, the incentive schemes, giving up, guesses and time-outs."""

import re

import pytest
from participants import BUCKETS, Participant, open_lab, read_rows, write_list

from playbench import InputError
from playbench.lab.export.folder import export
from playbench.lab.play import moves
from playbench.lab.play.moves import MoveRequest

BONUS = {"max_boards": 3, "activate_bonus_at": 2, "clear_how_many": 2, "bonus_extra_pts": 3, "clearing_threshold": 1.3}


def fields(shown, *names):
    return [shown.get(name) for name in names]


def test_the_reward_falls_with_the_errors_and_a_plan_with_no_scheme_ends_in_a_code(join, lab):
    ann, totals = join({"max_boards": 5}), []
    assert "incentive" not in ann.shown
    for errors in range(5):
        totals.append(ann.clear(errors)["totalRewardEarned"])
        assert "completionCode" not in lab.registration.player(ann.caller)
        last = ann.next()
    assert totals == [10, 19, 25, 28, 30]
    assert fields(last, "error", "alreadyFinished", "episodeId") == [True, True, None]
    assert re.fullmatch(r"\d{8}-\d{6}-[0-9A-F]{8}", last["completionCode"])
    assert (
        lab.registration.player(ann.caller)["completionCode"] == ann.next()["completionCode"] == last["completionCode"]
    )


def test_half_a_point_is_rounded_up(join):
    assert join({"min_points": 0, "max_points": 5}).clear(errors=2)["totalRewardEarned"] == 3


def test_a_bonus_is_won_by_clearing_its_boards_within_their_moves(join, lab):
    ann = join(BONUS, {})
    with pytest.raises(InputError, match="Cannot activate"):
        lab.play.activate_bonus(ann.caller)
    assert ann.clear()["transitionMap"] == {"MAIN": "DEFAULT", "BONUS": "ACTIVATE"}
    lab.play.activate_bonus(ann.caller)
    for number, errors in enumerate((1, 0)):
        ann.next()
        assert fields(ann.shown, "bonus", "bonusEpisodeNo", "movesLeftToStayInBonus") == [True, number, 5]
        ann.clear(errors)
    assert fields(ann.shown, "totalRewardEarned", "transitionMap") == [10 + 9 + 10 + 3, {"NEXT": "DEFAULT"}]


def test_a_lost_bonus_earns_nothing_and_ends_the_series(join, lab):
    ann = join(BONUS | {"activate_bonus_at": 1}, {})
    lab.play.activate_bonus(ann.caller)
    assert fields(ann.clear(errors=2), "finishCode", "totalRewardEarned") == [4, 0]
    assert fields(ann.next()["display"], "seriesNo", "bonus") == [1, False]


@pytest.mark.parametrize("scheme", [{"x2_after": 3, "x4_after": 6}, {"x2_likelihood": 64, "x4_likelihood": "4e3"}])
def test_a_streak_doubles_and_then_wins_the_series_early(join, lab, scheme):
    """Each move has one bucket in four, so it multiplies the likelihood by 4."""
    ann = join(scheme | {"max_boards": 9}, scheme)
    assert [ann.move()["justReachedX2"] for _ in range(3)] == [False, False, True]
    assert fields(ann.move(is_right=False), "factorPromised", "factorAchieved", "lastStretch") == [2, 1, 0]
    assert ann.move()["factorAchieved"] == 2
    ann.next()
    assert fields(ann.clear(), "lastStretch", "lastR", "finishCode") == [5, 4**5, 1]
    ann.next()
    assert fields(ann.move(), "finishCode", "justReachedX4", "rewardsAndFactorsPerSeries") == [5, True, [(29, 4)]]
    assert fields(ann.next()["display"], "seriesNo", "lastStretch", "faces") == [1, 0, []]
    assert lab.registration.goodness(ann.caller) == 0.5


def test_rows_that_continue_look_like_one_series(join):
    ann, seen = join({"continue": "TRUE"}, {"max_boards": 1, "rule_id": "top-first"}, {"max_boards": 1}), []
    for _ in range(4):
        seen.append(fields(ann.clear(), "seriesNo", "displaySeriesNo", "displayEpisodeNo", "totalBoardsPredicted"))
        ann.next()
    assert seen == [[0, 0, 0, 3], [0, 0, 1, 3], [1, 0, 2, 3], [2, 1, 0, 1]]


def test_giving_up_waits_for_give_up_at_and_a_repeat_skips_no_second_series(join, lab):
    ann = join({"give_up_at": 1}, {"give_up_at": 0}, {"give_up_at": -1})
    with pytest.raises(InputError, match="cannot be given up"):
        lab.play.give_up(ann.caller)
    ann.clear()
    ann.next()
    ann.move()
    assert [lab.play.give_up(ann.caller)["errmsg"] for _ in range(2)] == ["Gave up series 0"] * 2
    assert fields(ann.look(), "finishCode", "totalRewardEarned") == [3, 10]
    assert ann.next()["display"]["seriesNo"] == 1
    lab.play.give_up(ann.caller)
    assert "give_up_at" not in ann.next()["para"]
    with pytest.raises(InputError, match="cannot be given up"):
        lab.play.give_up(ann.caller)


def test_a_stalemate_counts_as_cleared_even_before_any_move(join, data):
    (data / "rules" / "red.txt").write_text("(color:red)")
    ann = join({"rule_id": "red", "colors": "blue"})
    assert fields(ann.shown, "finishCode", "totalRewardEarned") == [2, 10]
    assert ann.next()["display"]["episodeNo"] == 1


def test_a_rule_that_fails_in_play_ends_its_episode_and_keeps_the_move(join, data, caplog):
    (data / "rules" / "faulty.txt").write_text("(code:!p) (bucket:last.color + 1)")
    ann = join({"rule_id": "faulty", "bot_assist": "learner"})
    assert fields(ann.move(), "code", "finishCode", "numMovesMade") == [0, 2, 1]
    assert "its rule failed" in caplog.text
    assert ann.next()["display"]["episodeNo"] == 1


def test_a_refused_request_is_not_counted_and_a_repeated_one_is_not_made_twice(join, lab, monkeypatch):
    ann = join({"crowded": "true", "min_objects": 37, "max_objects": 37, "bot_assist": "pseudo"})
    cells = [(piece["x"], piece["y"]) for piece in ann.shown["board"]["value"]]
    empty = next((x, y) for x in range(1, 7) for y in range(1, 7) if (x, y) not in cells)
    refused = [
        MoveRequest(1, 0, 0),
        MoveRequest(0, 0, 4),
        MoveRequest(0, (0, 1), 0),
        MoveRequest(0, 99, 0),
        MoveRequest(0, 99),
        MoveRequest(0, empty, 0),
    ]
    refused.append(MoveRequest(0, max(cells, key=cells.count), 0))
    assert [lab.play.move(ann.caller, ann.episode, move)["code"] for move in refused] == [-7, -2, -2, -10, -10, 3, -11]
    move = MoveRequest(0, 0, BUCKETS[ann.shown["board"]["value"][0]["color"]])
    first = lab.play.move(ann.caller, ann.episode, move)
    assert fields(first, "code", "numMovesMade") == [0, 1]
    assert lab.play.move(ann.caller, ann.episode, move) == first
    monkeypatch.setattr(moves, "MAX_ATTEMPTS", 1)
    assert lab.play.move(ann.caller, ann.episode, MoveRequest(1, 1, 0))["errmsg"] == "An episode takes up to 1 attempts"


def test_an_idle_player_has_walked_away_but_the_servers_downtime_does_not_count(join, lab, clock, data, tmp_path):
    ann = join()
    clock.now += 36_000
    ann.move()
    clock.now += 99_000
    with open_lab(tmp_path / "lab.db", data, now=clock) as restarted:
        restarted.scheduler.run_due()
        assert ann.look()["finishCode"] == 0
        clock.now += 36_002
        restarted.scheduler.run_due()
    assert fields(ann.move(), "code", "finishCode") == [-4, 6]
    assert fields(ann.next(), "alreadyFinished", "completionMode", "completionCode") == [True, 2, None]


def test_a_player_keeps_the_list_and_rule_that_they_began_with(join, data, tmp_path):
    ann = join()
    ann.move()
    write_list(data, "study/list", {"max_boards": 7})
    (data / "rules" / "colors.txt").write_text("(bucket:0)")
    with open_lab(tmp_path / "lab.db", data) as ann.lab:
        ann.clear()
        ann.next()
        assert fields(ann.clear(), "totalBoardsPredicted", "totalRewardEarned") == [2, 20]
        assert Participant(ann.lab, "bob", "study").next()["display"]["totalBoardsPredicted"] == 7


def test_guesses_are_appended_and_the_last_is_in_the_table(join, lab, tmp_path):
    ann = join()
    lab.play.guess(ann.caller, ann.episode, "7: by\n  colour")
    lab.play.guess(ann.caller, ann.episode, "3: x" * 100, 2)
    assert ann.look()["guessSaved"]
    export(lab.store.parties(), tmp_path / "out")
    guesses = read_rows(tmp_path / "out" / "guesses" / "ann.guesses.csv")
    assert [fields(row, "guess", "guessConfidence") for row in guesses] == [["by colour", "7"], ["3: x" * 100, "2"]]
    assert read_rows(tmp_path / "out" / "Episode.csv")[0]["guess"] == "3: x" * 63 + "3:"
