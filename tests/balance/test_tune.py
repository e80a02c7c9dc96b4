import json
from pathlib import Path

import planted
import pytest
from commanding import command
from support import near, need_c_compiler

import playbench
from playbench import InputError


def tune(game, vary, target, games=4000, **options):
    return playbench.tune(
        game, vary=vary, target=target, games=games, workers=1, compile="never", quiet=True, **options
    )


def test_the_fair_head_start_in_pig(optimised):
    """By exact calculation, seat 0 wins 0.5029 with a head start of 6, and 0.4972 with 7."""
    need_c_compiler()
    words = "tune pig --players 2 --bots hold:20 --vary head_start=0..20 --target fair-seats --games 50000 --json"
    found = json.loads(command(*words.split(), "--compile", "always").stdout)
    [finding] = found["findings"]
    wins = finding["details"]["confirmation"]["measures"]["Seat 0"]
    assert wins["value"] == near({6: 0.5029, 7: 0.4972}[found["best"]["head_start"]], wins["games"])
    assert (finding["status"], found["compiled"]) == ("fine", True)


def test_a_wide_range_is_narrowed_down_to_the_very_value():
    assert tune(planted.Biased, {"handicap": range(500)}, "score=135.5", games=1000).best == {"handicap": 247}


def test_a_fraction_and_a_statistic():
    found = tune(planted.Biased, "weight=0..10", "load=50")
    assert found.best["weight"] == pytest.approx(50 / 13.5, abs=0.1)
    assert found["tuning"].status != "problem"


def test_the_difficulty_of_a_cooperative_game():
    """With the right keys, two dice make 12 in 42% of games. Random play would need 10 for about that."""
    found = tune(planted.Together, "need=2,10,12,14", "win_share=40%", games=300)
    assert (found.best, found.bots[0]) == ({"need": 12}, "selfplay")


def test_several_parameters_at_once():
    found = tune(planted.Biased, ["edge=4..12", "handicap=0..6", "colour=red,blue"], "fair-seats", minutes=0.02)
    assert found.best["edge"] == found.best["handicap"]


def test_the_winner_is_confirmed_on_other_seeds():
    details = tune(planted.Biased, "handicap=2..4", "fair-seats", games=2000)["tuning"].details
    [raced] = [one["measures"]["Seat 0"] for one in details["candidates"] if one["values"] == {"handicap": 3}]
    fresh = details["confirmation"]["measures"]["Seat 0"]
    assert fresh["games"] == raced["games"]
    assert fresh["value"] != raced["value"]


def test_a_target_out_of_reach_is_not_called_met():
    finding = tune(planted.Biased, "handicap=0..2", "fair-seats")["tuning"]
    assert (finding.status, finding.advice) == ("problem", "Widen the range of handicap.")


def test_a_best_value_at_the_end_of_its_range_is_pointed_out_even_if_it_may_do():
    finding = tune(planted.Biased, "handicap=0..2", "fair-seats", games=200)["tuning"]
    assert (finding.status, "Widen the range of handicap." in finding.advice) == ("inconclusive", True)


def test_no_advice_to_widen_a_range_in_vain():
    assert tune(planted.Biased, "handicap=0..2", "score=1", games=100)["tuning"].advice == "Vary another parameter."
    assert tune(planted.Biased, "weight=0..2", "score=1", games=100)["tuning"].verdict.startswith("weight made no")


def test_values_that_break_the_game_are_passed_over(write):
    game = write("""
        class Fragile(Game):
            size: int = param(1)

            def is_over(self):
                return self.round >= 12 // self.size

            def play_round(self):
                pass
    """)
    found = tune(game, "size=0..4", "rounds=100", games=20)
    assert found.best == {"size": 1}
    assert "size=0: 8 of 8 games failed. ZeroDivisionError" in found["tuning"].verdict


@pytest.mark.parametrize(
    ("vary", "target", "message"),
    [
        ("edge=0..5", "lod=3", "no statistic 'lod'. Did you mean 'load'"),
        ("edge=0..5", "colour=3", "colour is a text"),
        ("edge=0..5", "fair", "takes fair-seats, in-line or STAT=VALUE"),
        ("edge=0..5", "load=nan", "takes fair-seats, in-line or STAT=VALUE"),
        ("edge=0..5", "win_share=50", "is a share"),
        ("egde=0..5", "fair-seats", "--vary egde: the game has no parameter"),
        ("edge=5..0", "fair-seats", "up to a larger one"),
        ("edge", "fair-seats", "takes NAME=LO..HI"),
        ("edge=1-6", "fair-seats", "such as goal=50..150, not edge=1-6"),
        ("edge=0..2.5", "fair-seats", "--vary edge"),
        ("handicap=-3..3", "fair-seats", "at least 0"),
        (["edge=0..5", "Edge=1,2"], "fair-seats", "twice"),
    ],
)
def test_refusals_come_before_any_work(vary, target, message, write):
    with pytest.raises(InputError, match=message):
        tune(planted.Biased, vary, target, checkpoint="kept")
    assert not Path("kept").exists()
