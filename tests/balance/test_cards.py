"""Cards are judged by restricted play among their peers, by a bot that has learned the game."""

import json
import shlex
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import planted
import pytest
from commanding import command
from scipy.special import expit

import playbench
from playbench import InputError
from playbench.balance.cards.peers import Standing
from playbench.balance.cards.regression import Regression
from playbench.balance.cards.restricted import FREE, Worth
from playbench.balance.cards.trials import OptionTrials
from playbench.balance.catalogue import Option
from playbench.balance.stats import Estimate
from playbench.bots.selfplay.request import SelfPlaySettings
from playbench.bots.steering import Steer
from playbench.learning.selfplay.earlier import learn_for_study
from playbench.loader.job import make_job
from playbench.playtest.checkpoint import Checkpoint
from playbench.playtest.runner import Runner, RunOptions
from playbench.workers.progress import Reporter

QUICKLY = {"workers": 1, "compile": "never", "quiet": True}


def by_name(finding):
    return {one["option"]: one for one in finding.details["options"]}


@pytest.fixture(scope="module")
def shop():
    return playbench.report(planted.Shop, only="strategies,options,winning", games=400, minutes=0.04, **QUICKLY)


def test_the_report_learns_and_finds_the_card_that_the_strategy_ignores(shop):
    first = shop["options"].details["options"][0]
    assert (shop.bots[0], first["option"], first["verdict"], first["is_adapted"]) == (
        "selfplay",
        "Dragon",
        "too strong",
        True,
    )
    assert "“Dragon”, in the decision “buy”, is too strong" in shop["options"].verdict
    assert "done" not in by_name(shop["options"])
    [duel] = [one for one in shop["bots"].details["matches"] if (one["bot"], one["against"]) == ("selfplay", "default")]
    assert duel["result"]["interval"][0] > 0.5


def test_the_advice_was_tried_and_its_command_has_the_change(shop):
    change = shop["options"].details["changes"][0]
    assert (change["key"], change["cell"], change["old"]) == ("shop.Dragon.bonus", "E7", 12)
    assert change["new"] == 3  # with 4, it would be a Club for less
    assert 3 in [one["value"] for one in change["tried"]]
    assert f"shop.Dragon.bonus={change['new']}" in shlex.split(shop["options"].command)


def test_how_the_game_is_won(shop):
    details = shop["winning"].details
    assert (details["without_favourite"]["option"], details["without_favourite"]["edge"]["interval"][1] < 0) == (
        "Dragon",
        True,
    )
    assert details["against_strategy"]["picks"][0]["option"] == "Dragon"
    assert "Self-play beats your best strategy, default" in shop["winning"].verdict


def test_the_match_against_the_strategy_has_one_result_throughout_the_report(shop):
    [duel] = [one for one in shop["bots"].details["matches"] if (one["bot"], one["against"]) == ("selfplay", "default")]
    assert shop["winning"].details["against_strategy"]["result"] == duel["result"]


def test_a_strategy_that_self_play_beats_is_not_dominant(shop):
    assert (shop["strategies"].status, shop["strategies"].details["dominant"]) == ("note", "default")


def test_a_card_that_may_be_why_a_seat_is_favoured_comes_before_the_seats():
    found = playbench.report(planted.FirstPick, only="seats,options", bots="dragon_first", games=500, **QUICKLY)
    assert [one.topic for one in found.findings if one.status == "problem"] == ["options", "seats"]
    assert found["seats"].advice.startswith("Mend “Dragon” first")


def test_no_verdict_rests_on_random_play_or_on_a_bot_that_is_no_better():
    named = playbench.report(planted.Overpowered, only="options", games=300, bots="random", **QUICKLY)["options"]
    assert (named.status, {one["verdict"] for one in by_name(named).values()}) == ("inconclusive", {"inconclusive"})
    assert by_name(named)["Dragon"]["worth"]["value"] > 0.1
    learned = playbench.report(planted.Touchy, only="seats", games=100, **QUICKLY)
    assert (learned["bots"].status, learned["seats"].status) == ("inconclusive", "inconclusive")
    assert learned["seats"].details["counts"][0]["status"] == "inconclusive"


def test_compare_says_that_a_strategy_ignores_a_card_and_what_an_adapting_bot_makes_of_it():
    found = playbench.compare(planted.Shop, 300, a="shop.Dragon.bonus=0", **QUICKLY)
    assert found["differences"].verdict.startswith("default never takes “Dragon”")
    [card] = found["adapting"].details["cards"]
    assert card["a"]["worth"]["interval"][0] < 0.05 < 0.15 < card["b"]["worth"]["value"]


def test_tune_brings_a_card_in_line_with_its_peers():
    found = playbench.tune(
        planted.Shop, vary="shop.Dragon.bonus=4,9,12", target="in-line", games=300, minutes=0.04, **QUICKLY
    )
    assert (found.best, found["tuning"].status != "problem") == ({"shop.Dragon.bonus": 4}, True)
    with pytest.raises(InputError, match="needs one card"):
        playbench.tune(planted.Shop, vary="rounds=2..4", target="in-line", **QUICKLY)


def test_a_game_of_stakes_is_judged_by_the_score():
    """`bold` wins 3 one time in three and else loses 1, so it makes a third a game, though it mostly loses."""
    options = {"bots": "bold,timid", "games": 3000, **QUICKLY}
    finding = playbench.tournament(planted.Wager, **options)["strategies"]
    meeting = finding.details["matrix"]["bold"]["timid"]
    assert (finding.details["dominant"], meeting["win_share"]["value"] < 0.4) == ("bold", True)
    assert meeting["mean_score"]["value"] == pytest.approx(1 / 3, abs=0.1)
    seats = playbench.report(planted.Wager, only="seats", params={"ante": 1}, **options)["seats"]
    assert (seats.status, "seat 1 scores" in seats.verdict) == ("problem", True)


def test_a_personal_deck_is_not_rigged_and_a_card_is_judged_only_where_it_is_got():
    found = playbench.report("deck-builder", only="options", bots="default", games=20, minutes=0.01, **QUICKLY)
    options = found["options"].details["options"]
    assert ({one["decision"] for one in options}, len(options)) == ({"buy"}, 17)


# Peers

BASE_SET = {  # Dominion's, with about what a good player loses without each
    "Copper": ("treasure", 0, {"coins": 1}, 0.0),
    "Silver": ("treasure", 3, {"coins": 2}, 0.45),
    "Gold": ("treasure", 6, {"coins": 3}, 0.2),
    "Estate": ("victory", 2, {"points": 1}, 0.05),
    "Duchy": ("victory", 5, {"points": 3}, 0.3),
    "Province": ("victory", 8, {"points": 6}, 0.5),
    "Village": ("action", 3, {"cards": 1, "actions": 2}, 0.03),
    "Smithy": ("action", 4, {"cards": 3}, 0.05),
    "Market": ("action", 5, {"cards": 1, "actions": 1, "coins": 1}, 0.04),
    "Festival": ("action", 5, {"actions": 2, "coins": 2}, 0.02),
}


def verdicts_on(cards, has_kinds=True):
    def worth(name, kind, cost, numbers, loss):
        option = Option("buy", name, {"name": name, "kind": kind * has_kinds, "cost": cost, **numbers})
        value, none = Estimate(loss, 0.01, 1000), Estimate(0, 0.01, 1000)
        return Worth(option, value, FREE, {}, none, -value, none, 0.2, 0.2, 1, none, 0)

    worths = [worth(name, *card) for name, card in cards.items()]
    verdicts = {one.option.name: Standing.of(one, worths, 0.1).verdict(1) for one in worths}
    return {name: verdict for name, verdict in verdicts.items() if verdict != "fine"}


@pytest.mark.parametrize("has_kinds", [True, False])
def test_staples_are_needed_and_not_too_strong(has_kinds):
    assert verdicts_on(BASE_SET, has_kinds) == dict.fromkeys(["Silver", "Gold", "Duchy", "Province"], "needed")


@pytest.mark.parametrize(
    ("name", "card"),
    [
        ("Smithy", ("action", 2, {"cards": 7}, 0.4)),
        ("Province", ("victory", 5, {"points": 6}, 0.5)),
        ("Titan", ("action", 7, {"cards": 5, "coins": 5}, 0.4)),
    ],
)
def test_a_bargain_is_too_strong_even_if_it_is_a_staple_or_the_dearest(name, card):
    cards = BASE_SET | {"Duchy": ("victory", 5, {"points": 3}, 0.42), name: card}
    assert [one for one, verdict in verdicts_on(cards).items() if verdict == "too strong"] == [name]


def test_a_shunned_card_is_too_weak_only_if_the_bot_wants_most_of_its_peers():
    def verdict(uptake_of_peers):
        def worth(name, loss, uptake):
            first, none = Estimate(-loss, 0.01, 1000), Estimate(0, 0.01, 1000)
            return Worth(Option("buy", name, {"name": name}), first, 1, {}, first, none, none, uptake, 0.2, 0, none, 0)

        worths = [worth("Blank", 0.3, 0), *(worth(name, 0.02, uptake_of_peers) for name in "ABC")]
        return Standing.of(worths[0], worths, 0.1).verdict(1)

    assert (verdict(0.2), verdict(0)) == ("never chosen", "inconclusive")


@pytest.mark.parametrize(("rivals_worth", "expected"), [(0.14, "outshone"), (0.09, "too weak")])
def test_a_card_is_not_blamed_for_losing_to_a_rival_that_is_probably_too_strong(rivals_worth, expected):
    def worth(name, value, error, uptake):
        own, none = Estimate(value, error, 1000), Estimate(0, 0.01, 1000)
        first = own if value < 0 else none
        return Worth(Option("buy", name, {"name": name}), own, FREE, {}, first, none, none, uptake, 0.5, 0, none, 0)

    worths = [worth("Slow", -0.2, 0.01, 0.04), worth("Rich", rivals_worth, 0.05, 0.9)]
    worths += [worth(name, 0.0, 0.01, 0.5) for name in "AB"]
    trials = OptionTrials(SimpleNamespace(doubt=""))
    trials.standings = {one.option: Standing.of(one, worths, 0.1) for one in worths}
    assert [trials.verdicts[one.option] for one in worths[:2]] == [expected, "inconclusive"]


# The screen


def test_the_regression_finds_each_effect_as_it_is_alone_and_its_intervals_cover_it():
    """Other restrictions decide most of these games, so a difference of means would find about half as much."""
    random, effects, covered = np.random.default_rng(1), np.array([-1.0, *[-3.0] * 5]), 0
    for _ in range(200):
        causes = (random.random((1000, 2, 6)) < 0.3) - 0.3
        first_wins = random.random(1000) < expit((causes[:, 0] - causes[:, 1]) @ effects)
        found = Regression(causes, np.column_stack([first_wins, ~first_wins]) * 1.0, 0.5, True).difference(0, None, 600)
        covered += found.low <= expit(-1) - 0.5 <= found.high
    assert 182 <= covered <= 198


def test_a_game_whose_steers_were_drawn_by_lot_is_replayed_with_those_that_it_drew():
    job = make_job(f"{planted.__file__}:Skilful", bots="random")
    job = replace(job, rotate=True, steers=(Steer(0, "card", "Axe", True, 2, 0, 512),))
    lines = [job.replay_command(index) for index in range(20)]
    index = next(at for at, line in enumerate(lines) if "--force 0x2:card=Axe" in line)
    assert any("--force" not in line for line in lines)
    log = json.loads(command(*shlex.split(lines[index])[1:], "--json").stdout)["lines"]
    picks = [line["text"] for line in log if line["category"] == "decisions"][index % 2 :: 2]
    assert ["Axe" in pick for pick in picks[:2]] == [True, True]


def test_after_a_small_change_a_report_trains_on_from_the_bot_that_learned_afresh(monkeypatch, tmp_path):
    monkeypatch.setenv("PLAYBENCH_CACHE", str(tmp_path))
    job, settings = make_job(f"{planted.__file__}:Shop", bots="random"), SelfPlaySettings(minutes=0.0005)
    with Runner([job], RunOptions(1, mode="never"), Reporter(quiet=True), Checkpoint()) as runner:

        def learn(may_train_on=True, **changes):
            bot, _, changed = learn_for_study(job.with_changes(changes), settings, runner, may_train_on)
            return bot.details.games, changed

        first, _ = learn()
        games, changed = learn(**{"shop.Dragon.bonus": 3})
        assert (first < games < 1.5 * first, changed) == (True, ["cell E7 of shop"])
        assert learn(rounds=4, **{"shop.Dragon.bonus": 3})[1] == ["rounds", "cell E7 of shop"]
        assert learn(False, **{"shop.Dragon.bonus": 3})[1] == learn()[1] == []
