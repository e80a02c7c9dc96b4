"""Each planted fault gets the right verdict, and its twin without the fault does not."""

import json
import math
import shlex

import planted
import pytest
from commanding import command
from support import near

import playbench
from playbench.balance.questions.leader import steady_chance

ANYONE = f"{planted.__file__}:anyone"


def report(game, only, games=2000, **options):
    options = {"bots": ANYONE} | options
    return playbench.report(game, only=only, games=games, workers=1, compile="never", quiet=True, **options)


def verdicts(finding):
    return {one["option"]: one["verdict"] for one in finding.details["options"]}


def test_a_favoured_seat_is_found_with_the_number_that_mends_it():
    finding = report(planted.Biased, "seats", games=5000)["seats"]
    [count] = finding.details["counts"]
    assert finding.status == "problem"
    assert "seat 0 wins" in finding.verdict
    assert count["seats"][0]["win_share"]["value"] == near(planted.first_seat_wins(3), 5000)
    assert finding.advice.startswith("Raise handicap")
    done = command(*shlex.split(finding.command)[1:], "--games", 5000, "--compile", "never", "--json")
    assert json.loads(done.stdout)["best"] == {"handicap": 3}


def test_seats_are_fair_only_when_the_interval_is_inside_the_tolerance():
    assert report(planted.Biased, "seats", games=300, params={"edge": 0})["seats"].status == "inconclusive"
    assert report(planted.Biased, "seats", games=20_000, params={"edge": 0})["seats"].status == "fine"
    assert report(planted.Biased, "seats", games=5000, params={"edge": 1}, tolerance=0.1)["seats"].status == "fine"


def test_seats_are_judged_at_every_number_of_players_with_wider_intervals():
    alone = report(planted.Even, "seats", players=2)["seats"].details["counts"]
    together = report(planted.Even, "seats")["seats"].details["counts"]
    assert [count["players"] for count in together] == [2, 3, 4]
    (low, high), (wider_low, wider_high) = (counts[0]["seats"][0]["edge"]["interval"] for counts in (alone, together))
    assert (wider_high - wider_low) / (high - low) == pytest.approx(2.734 / 1.960, abs=0.01)  # 8 comparisons


def test_a_cycle_is_pointed_out_and_is_no_dominance():
    finding = report(planted.Roshambo, "strategies", bots="rock,paper,scissors")["strategies"]
    assert (finding.status, finding.details["dominant"]) == ("fine", None)
    assert finding.details["cycles"] == [["rock", "scissors", "paper"]]
    assert "rock beats scissors, which beats paper, which beats rock" in finding.verdict
    assert finding.details["matrix"]["paper"]["rock"]["win_share"]["value"] == near(planted.first_seat_wins(6), 2000)


def test_a_dominant_strategy_is_found():
    finding = report(planted.Loaded, "strategies", bots="rock,paper,scissors")["strategies"]
    assert (finding.status, finding.details["dominant"], finding.details["cycles"]) == ("problem", "rock", [])


def test_a_tournament_on_shared_deals_takes_out_the_seat_and_the_luck():
    found = playbench.tournament(planted.Even, 600, bots="axe,bow", players=3, compile="never", quiet=True)
    assert found["strategies"].details["matrix"]["axe"]["bow"]["win_share"]["value"] == pytest.approx(1 / 3)
    assert found["strategies"].status == "fine"


def test_an_overpowered_card_is_found_and_traced_to_its_cell():
    finding = report(planted.Overpowered, "options", games=1000)["options"]
    assert [name for name, verdict in verdicts(finding).items() if verdict == "too strong"] == ["Dragon"]
    assert "too weak" not in verdicts(finding).values()
    assert "At points 1 instead of 5, it no longer stands out (cell B4 " in finding.advice


def test_a_weak_card_is_found(write):
    cards = write("Name;Points\nAxe;1\nBow;1\nClub;1\nTwig;-6\nDagger;1\nEgg;1", "cards.csv")
    finding = report(planted.Overpowered, "options", games=1000, data=cards)["options"]
    assert [name for name, verdict in verdicts(finding).items() if verdict.startswith("too")] == ["Twig"]
    assert finding.advice.startswith("Strengthen “Twig”. At points")


def test_a_card_that_winners_merely_hold_is_not_too_strong():
    finding = report(planted.Trophy, "options")["options"]
    [trophy] = [one for one in finding.details["options"] if one["option"] == "Trophy"]
    assert (finding.status, trophy["verdict"]) == ("fine", "only looks strong")
    assert (trophy["takers_win_share"]["value"], trophy["worth"]["value"]) == (1, pytest.approx(0, abs=0.02))


def test_an_option_that_is_never_chosen():
    finding = report(planted.Shunned, "options", bots="default")["options"]
    assert (finding.status, verdicts(finding)["Dagger"]) == ("note", "passed over")
    assert finding.details["never_chosen"] == [{"decision": "card", "option": "Dagger"}]
    finding = report(planted.Shunned, "options", games=500, bots="default", params={"dagger": -4})["options"]
    assert (finding.status, verdicts(finding)["Dagger"]) == ("problem", "never chosen")


def test_a_nudge_that_breaks_the_game_is_dropped_after_a_few_games():
    found = report(planted.Touchy, "seats", games=1000, players=2)
    assert (found.failed, found.games // 1000) == (0, 2)  # counted, and as a control
    assert "Games crash or never end with rounds=4 or rounds=2" in found["seats"]._evidence[-1].remark


def test_a_dealt_card_is_tested_by_rigging_the_deal():
    finding = report(planted.Dealing, "options", games=1000)["options"]
    assert {one["decision"] for one in finding.details["options"]} == {"deck.deal"}
    assert [name for name, verdict in verdicts(finding).items() if verdict == "too strong"] == ["Ace"]


@pytest.fixture(scope="module")
def duel():
    return report(planted.Duel, "options", games=1000)["options"]


def remedies(finding, card):
    return [one["key"] for one in finding.details["changes"] if one["option"] == card and one["new"] is not None]


def test_a_dealt_card_is_not_needed_for_being_a_larger_size_of_another(duel):
    judged = verdicts(duel)
    assert (judged["Hex"], judged["Charm"], "needed" in judged.values()) == ("too strong", "too weak", False)


def test_a_card_that_one_trial_mends_gets_a_second_remedy(duel):
    assert remedies(duel, "Hex") == ["spells.Hex.blight", "spells.Hex.cost"]
    assert [word for word in shlex.split(duel.command) if "Hex" in word] == ["spells.Hex.blight=1"]


def test_a_weak_cards_own_effect_is_raised_before_it_is_given_another(duel):
    assert remedies(duel, "Charm")[0] == "spells.Charm.luck"


def test_every_pick_of_a_draft_is_tested_however_common_the_card():
    options = report(planted.Drafting, "options", games=300)["options"].details["options"]
    picks = {one["option"]: one["verdict"] for one in options if one["decision"] == "pick"}
    assert (set(picks), picks["Pie"]) == ({"Pie", "Fig", "Plum"}, "too strong")


def test_a_combination_is_found_but_two_good_cards_are_none():
    pairs = report(planted.Combination, "pairs", games=600)["pairs"].details["pairs"]
    [found] = [pair for pair in pairs if pair["is_stronger"] and pair["bonus"]["value"] > 4]
    assert sorted(found["options"]) == ["Bow", "Club"]
    assert found["bonus"]["value"] == pytest.approx(8 - 3 / 2, abs=0.3)  # alone, a bow is half the time beside a dagger
    assert report(planted.Skilful, "pairs", games=600)["pairs"].status == "fine"


def test_a_faction_that_beats_all():
    finding = report(planted.Factions, "factions")["factions"]
    matrix = finding.details["matrix"]
    assert (finding.status, finding.details["dominant"]) == ("problem", "Giants")
    assert matrix["Giants"]["Elves"]["win_share"]["value"] == near(planted.first_seat_wins(6), 2000)
    assert matrix["Gnomes"]["Elves"]["win_share"]["value"] == pytest.approx(0.5)


def test_factions_may_be_in_any_decision():
    assert report(planted.Roshambo, "factions", factions="throw")["factions"].details["cycles"]


def test_pure_luck_and_skill():
    luck = report(planted.Even, "skill", games=100, players=2, bots="random", params={"rounds": 1})["skill"]
    assert (luck.status, luck.bots[-3:]) == ("problem", ["mcts:10", "mcts:40", "mcts:160"])
    assert luck.verdict.startswith("Mostly luck")
    assert report(planted.Skilful, "skill", games=200, minutes=0.02)["skill"].verdict.startswith("Skill matters")
    assert report(planted.Biased, "skill", games=100)["skill"].verdict.startswith("Luck alone")


def test_too_few_games_do_not_show_that_no_parameter_helps():
    """By exact calculation, a head start does."""
    finding = report("pig", "seats", games=300, players=2, bots="default", params={"goal": 12})["seats"]
    assert (finding.status, finding.advice.partition(",")[0]) == ("problem", "It is not clear which parameter")


def test_a_secret_that_search_cannot_imagine_is_no_crash():
    found = report(planted.Mysterious, "skill", games=50)
    assert (found.failed, found["skill"].status) == (0, "inconclusive")
    assert found.notices[-1].startswith("No bot that looks ahead could be tried.")


def test_a_runaway_leader():
    assert report(planted.Runaway, "leader")["leader"].status == "problem"
    steady = report(planted.Steady, "leader")["leader"]
    assert steady.status == "fine"
    assert steady.details["early_leader_wins"]["value"] == near(0.696, 2000, slack=0.02)


@pytest.mark.parametrize("played", [0.1, 1 / 3, 0.9])
def test_the_steady_chance_for_two_is_the_arcsine_law(played):
    assert steady_chance(played, 2) == pytest.approx(0.5 + math.asin(math.sqrt(played)) / math.pi, abs=1e-3)


def test_the_difficulty_of_a_cooperative_game():
    found = report(planted.Together, (), games=400, minutes=0.02)
    shares = {level["bot"]: level["win_share"] for level in found["difficulty"].details["rungs"]}
    assert {"seats", "strategies", "leader"}.isdisjoint(finding.topic for finding in found.findings)
    assert shares["random"]["value"] == near((3 + 2 * 10 + 21) / 36 / 4, 400)
    assert shares["mcts:40"]["value"] == near(21 / 36, shares["mcts:40"]["games"], slack=0.05)
    assert set(found["length"].details["endings"]) == {"opened", "stuck"}
    assert (
        report(planted.Together, "skill", games=200, minutes=0.01, params={"need": 2})["difficulty"].status == "problem"
    )


def test_a_game_played_alone_for_a_score_is_judged_by_the_score():
    assert verdicts(report(planted.Solitaire, "options", games=500)["options"])["Axe"] == "too strong"


def test_crashed_and_capped_games_are_not_draws_and_can_be_replayed():
    found = report(planted.Brittle, "length")
    failures = {failure["kind"]: failure for failure in found["failures"].details["failures"]}
    assert (found["failures"].status, set(failures)) == ("problem", {"crash", "endless"})
    [count] = found["length"].details["counts"]
    assert count["rounds"]["mean"]["value"] == 3
    assert count["tie_share"]["value"] == near(55_252 / 10**6, 1800)  # three ten-sided dice each
    assert count["tie_share"]["games"] == pytest.approx(1800, abs=60)
    for failure in failures.values():
        done = command(*shlex.split(failure["replay"])[1:])
        assert f"The game failed ({failure['kind']})" in done.stdout


def test_a_player_who_can_stall_the_game_is_found():
    [failure] = report(planted.Stalling, "options", games=40)["failures"].details["failures"]
    assert failure["kind"] == "endless"
    assert "--force 0:pace=wait" in failure["replay"] or "--ban 0:pace=go" in failure["replay"]


def test_a_replay_says_if_its_steer_never_applied():
    game = f"{planted.__file__}:Even"
    assert "never offered 'Ax' in 'card'. Did you mean 'Axe'?" in command("replay", game, "--force", "0:card=Ax").stdout


def test_a_game_of_two_rounds_is_too_short_to_have_an_early_leader():
    assert "only in games of 3 to" in report(planted.Dealing, "leader", games=50)["leader"].verdict


def test_a_games_own_sections_and_a_slip_in_one():
    found = report(planted.Curious, "edges,broken")
    assert (found["edges"].question, found["edges"].verdict) == ("How much is an edge worth?", "At most 100%.")
    assert found["edges"].games == 4000
    assert "ZeroDivisionError" in found["broken"].verdict
    assert "planted.py, line" in found["broken"].verdict


def test_a_game_may_decline_one_of_the_default_questions_but_not_its_own(write):
    game = write("""
        from playbench.games.pig import Pig

        class Quiet(Pig):
            pass

        @Quiet.report_section
        def leader(run):
            return None

        @Quiet.report_section
        def My_Own(run):
            return None
    """)
    found = report(game, "leader, my_own", games=20)
    assert ("leader" in found, "It must return a Section" in found["my-own"].verdict) == (False, True)
    with pytest.raises(KeyError, match=r"no finding 'my-won'\. Did you mean 'my-own'"):
        found["my-won"]
