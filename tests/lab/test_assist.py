"""Bot Assist: who is advised, when and by which bot, and what is kept of it."""

import pytest
from participants import BUCKETS, Participant, open_lab, read_rows, write_list

from playbench import InputError
from playbench.games.hidden_rules import HiddenRules
from playbench.lab.export.folder import export

PERFECT = {"bot_assist": "pseudo", "pseudo_halftime": 0}
HOPELESS = {"bot_assist": "pseudo", "pseudo_halftime": "Infinity", "pseudo_init_error_rate": 1}


def test_confidence_rises_as_the_rule_game_servers_does(join):
    ann = join({"bot_assist": "pseudo", "pseudo_halftime": 10, "pseudo_init_error_rate": 0.9})
    assert ann.shown["botAssistChat"] == "Starting episode No. 1 of Rule No. 1. Please make your first move!"
    said = [ann.move(is_right=False)["botAssistChat"] for _ in range(3)]
    assert [text.partition(". I am ")[2] for text in said] == [f"{n}% confident in this move" for n in (16, 21, 26)]


def test_advice_is_sent_once_outlasts_a_successful_pick_and_can_be_shown_again(join):
    ann = join(PERFECT | {"pseudo_report_confidence": "FALSE"})
    advice = ann.move()["advice"]
    assert advice["text"] == f"I suggest moving piece {'ABCD'[advice['pieceId']]} to bucket {advice['bucketNo']}"
    assert "botAssistChat" not in ann.look()
    assert "botAssistChat" not in ann.attempt(advice["pieceId"])
    assert ann.next()["display"]["advice"] == advice
    assert ann.follow()["transcript"][-1]["didFollow"]


def test_the_export_joins_good_and_bad_advice_to_the_move_after_it(join, lab, tmp_path, clock):
    ann = join(PERFECT | {"max_boards": 1}, HOPELESS | {"max_boards": 1}, {})
    ann.move()
    clock.now += 5
    lab.play.advice_shown(ann.caller, ann.episode, 0, ago=2)
    for _ in range(3):
        ann.follow(reaction=1.25)
    ann.next()
    ann.move()
    ann.follow()
    ann.clear()
    ann.next()
    assert "bot_assist" not in ann.para
    assert "botAssistChat" not in ann.move()
    export(lab.store.parties(), tmp_path / "out")
    advice = read_rows(tmp_path / "out" / "advice.csv")
    assert [row["good"] + row["followed"] + row["code"] for row in advice] == ["110"] * 3 + ["014"] + ["000"] * 3
    assert [row["moveNo"] for row in advice] == list("1231234")
    assert advice[0]["suggestedAt"] < advice[0]["shownAt"] < advice[0]["movedAt"]
    assert (advice[0]["browserReactionTime"], advice[1]["shownAt"]) == ("1.25", "")
    moves = read_rows(tmp_path / "out" / "transcripts" / "ann.transcripts.csv")
    assert [row["followed"] for row in moves] == [*"0111", *"01000", ""]
    attempts = read_rows(tmp_path / "out" / "attempts.csv")
    assert [row["followed"] for row in attempts] == ["", *"111", "", *"1000", ""]


def test_advice_is_drawn_anew_when_the_partner_has_removed_its_piece(join, lab, tmp_path):
    second = join(PERFECT, plan="coop.a")
    first = Participant(lab, "bob", "coop.a")
    first.next(), first.move(is_right=False), second.next(), second.move(is_right=False)
    stale = first.look()["advice"]
    first.attempt(stale["pieceId"])  # a pick, which passes the turn and leaves the advice
    second.look(), second.attempt(stale["pieceId"], stale["bucketNo"])
    assert first.look()["advice"]["pieceId"] != stale["pieceId"]
    assert first.follow()["code"] == 0
    export(lab.store.parties(), tmp_path / "out")
    advice = read_rows(tmp_path / "out" / "advice.csv")
    assert [(row["moveNo"], row["followed"]) for row in advice] == [("", ""), ("4", "1")]
    assert [row["followed"] for row in read_rows(tmp_path / "out" / "attempts.csv")] == ["", "", "0", "", "1"]


def test_a_modifier_adds_an_assistant_to_any_plan(lab, data):
    (modifiers := data / "modifiers").mkdir()
    (modifiers / "help.csv").write_text("# for everyone\nbot_assist,colors\npseudo,red\n")
    ann = Participant(lab, "ann", "P:plain:help")
    ann.next()
    assert {piece["color"] for piece in ann.shown["board"]["value"]} == {"RED"}
    assert ann.move()["botAssistChat"].startswith("I suggest")


@pytest.mark.parametrize("assisted", [(0,), (1,), (0, 1)])
def test_each_of_a_pair_has_an_assistant_of_their_own_whose_advice_waits_for_their_turn(join, lab, assisted):
    columns = [PERFECT, {f"{column}1": cell for column, cell in HOPELESS.items()}]
    second = join({key: cell for role in assisted for key, cell in columns[role].items()}, plan="coop.a")
    first = Participant(lab, "bob", "coop.a")
    for player in (first, second):
        player.next()
    for player in (first, second):
        player.look()
        assert "botAssistChat" not in player.move(is_right=False)
    for role, player in enumerate((first, second)):
        assert ("bot_assist" in player.para) == ("botAssistChat" in player.look()) == (role in assisted)
        if role in assisted:
            assert player.follow()["code"] == (0, 4)[role]
        else:
            player.move()


@pytest.mark.parametrize("bot", ["learner", "no_repeats", "random", "mcts:5", "pseudo-classic", "learner:error=0.5"])
def test_any_bot_of_the_game_can_assist(join, bot):
    ann = join({"bot_assist": bot})
    assert ann.para["bot_assist"] == bot.partition(":")[0]
    ann.move(is_right=False)
    for _ in range(3):
        assert ann.follow()["code"] in (0, 4)


def test_a_learner_learns_from_the_whole_series_even_across_a_restart(join, data, tmp_path):
    ann = join({"bot_assist": "learner", "max_boards": 3, "min_objects": 16, "max_objects": 16})
    for _ in range(2):
        ann.clear(errors=1)
        ann.next()
    with open_lab(tmp_path / "lab.db", data) as ann.lab:
        ann.move()
        assert [ann.follow()["code"] for _ in range(15)] == [0] * 15


def test_only_an_oracle_is_given_the_rule(join, monkeypatch):
    monkeypatch.setattr(HiddenRules, "_strategies", HiddenRules._strategies)
    seen = {}

    def peek(name):
        def strategy(game, me, options):
            episode = getattr(game, "_in_play", None)
            seen[name] = episode
            return options[0]

        return strategy

    HiddenRules.strategy(name="peeker")(peek("peeker"))
    HiddenRules.strategy(name="seer", oracle=True)(peek("seer"))
    for bot in ("peeker", "seer"):
        join({"bot_assist": bot, "colors": "red"}, plan=bot, name=bot).move()
    assert seen["peeker"] is None
    assert set(seen["seer"].buckets().values()) == {(BUCKETS["RED"],)}


def test_an_assistant_that_fails_costs_no_move(join, monkeypatch, caplog):
    monkeypatch.setattr(HiddenRules, "_strategies", HiddenRules._strategies)
    HiddenRules.strategy(name="broken")(lambda game, me: 1 / 0)
    assert join({"bot_assist": "broken"}).clear()["finishCode"] == 1
    assert "The assistant broken failed" in caplog.text


def test_an_unknown_bot_is_refused_at_load(join):
    with pytest.raises(InputError, match=r"study/list.csv, line 2, bot_assist: There is no bot 'psuedo'"):
        join({"bot_assist": "psuedo"})


def test_a_seed_gives_the_same_boards_and_advice_again(lab, data, tmp_path):
    def story(lab):
        player = Participant(lab, "ann", "study")
        player.next()
        player.move()
        return [(player.follow()["board"], player.shown.get("advice")) for _ in range(3)]

    write_list(data, "study/list", {"bot_assist": "pseudo"})
    first = story(lab)
    with open_lab(tmp_path / "same.db", data) as same:
        assert story(same) == first
    with open_lab(tmp_path / "other.db", data, seed=2) as other:
        assert story(other) != first
