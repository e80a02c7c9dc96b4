"""Checking a plan, the dry run, the figures on the researcher's page, payment and privacy."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from participants import Participant, finish, open_lab, read_rows, runs_in, write_list
from support import ROOT, wait_until
from typer.testing import CliRunner

from playbench import InputError
from playbench.cli import app
from playbench.hidden_rules import load_rules
from playbench.lab.admin.analysis import advice_taken, learning_curves
from playbench.lab.admin.dry_run import DryRunOptions, dry_run
from playbench.lab.admin.privacy import decline, forget
from playbench.lab.admin.study import plan_with_key, study_of
from playbench.lab.export.tidy import ADVICE_COLUMNS, ATTEMPT_COLUMNS, PARTICIPANT_COLUMNS, TIDY_EPISODE_COLUMNS
from playbench.lab.materials import Materials
from playbench.lab.plans.catalogue import DEMO
from playbench.lab.store import scrubbing
from playbench.lab.store.runs import database_name
from playbench.server.errors import ConflictError, NotFoundError

ASSISTED = {"bot_assist": "pseudo", "pseudo_init_error_rate": 0.5, "pseudo_halftime": "Infinity"}


def command(*words, status=0, stdin=""):
    done = CliRunner().invoke(app, ["lab", *map(str, words)], input=stdin, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return json.loads(done.stdout) if "--json" in words else " ".join(done.output.split())


def everything_in(folder):
    return "".join(f"{file} {file.read_text()}" for file in Path(folder).rglob("*") if file.is_file())


def is_on_disk(word):
    return any(word.encode() in file.read_bytes() for file in Path().glob("study.db*"))


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_list("data", "plain/a", {"max_boards": 1})
    write_list("data", "coop.two/a", {"max_boards": 1})
    with open_lab("study.db", "data") as lab:
        yield lab


def messages(notes):
    return [note["message"] for note in notes]


def test_check_outlines_each_series_in_words_and_as_data(lab):
    write_list("data", "coop.advised/a", {"max_boards": 2, "bot_assist1": "pseudo", "feedback_switches": "free"})
    (listed,) = command("check", "coop.advised", "--lab-data", "data", "--json")["lists"]
    (series,) = listed["series"]
    rule = series.pop("rule_id")
    assert series == {"max_boards": 2, "incentive": None, "free_feedback": True, "assistants": [None, "pseudo"]}
    in_words = f"1. {rule}: 2 boards, no incentive, free feedback, pseudo advises player 1"
    assert in_words in command("check", "coop.advised", "--lab-data", "data")


def test_check_lists_the_faults_of_every_list_in_a_plan(lab):
    write_list("data", "faulty/a", {}, {"max_boards": "three"})
    write_list("data", "faulty/b", {"rule_id": "absent"})
    write_list("data", "faulty/c", {"assistant": "pseudo", "bot_assist1": "pseudo", "colors": "BLUE;TEAL"})
    write_list("data", "faulty/d", {"shapes": "BLOB", "pregame": "own"})
    Path("data/trial-lists/faulty/defect.csv").write_text("e,1")
    own = shutil.copytree(DEMO / "pregame", Path("data/pregame")) / "own"
    (shutil.copytree(DEMO / "pregame" / "default", own) / "demographics.json").write_text("[{]")
    (own / "debriefing.html").unlink()
    found = command("check", "faulty", "--lab-data", "data", "--json", status=1)
    errors = ["a.csv, line 3: max_boards", "b.csv, line 2, rule_id", "color TEAL", "BLOB cannot be drawn", "not JSON"]
    assert all(part in error for part, error in zip(errors, messages(found["errors"]), strict=True)), found
    for part in ("names 'e'", "'assistant' has no effect", "bot_assist1 has no effect", "stalemate", "debriefing"):
        assert part in " ".join(messages(found["warnings"]))
    assert "a.csv, line 3" in command("dry-run", "data/trial-lists/faulty", "--out", "out", status=1)
    assert "--lab-data" in command("check", "ours/faulty", status=2)
    assert "There is no plan absent" in command("check", "absent", "--lab-data", "data", status=2)


def test_the_starter_is_sound_has_an_assisted_condition_and_overwrites_nothing(lab):
    assert "playbench lab check main --lab-data 'my study'" in command("new", "my study")
    found = command("check", "main", "--lab-data", "my study", "--json")
    assistants = {trial_list["name"]: trial_list["series"][0]["assistants"] for trial_list in found["lists"]}
    assert assistants == {"color": [None], "color-assisted": ["pseudo"], "order": [None]}
    assert found["errors"] == found["warnings"] == []
    for listed in Path("my study/trial-lists/main").glob("color*.csv"):
        assert listed.read_text() in (ROOT / "docs" / "hidden-rules/studies.md").read_text(encoding="utf-8")
    listed.write_text("mine")
    assert "exists already" in command("new", "my study", status=2)
    assert listed.read_text() == "mine"
    assert "cannot be written" in command("new", "study.db", status=2)


def test_no_file_that_looks_like_a_list_is_passed_over(lab):
    first = write_list("data", "mixed/a")
    shutil.copy(first, first.with_name("b.CSV"))
    for harmless in ("notes.txt", "~$a.xlsx", "a.csv~"):
        first.with_name(harmless).write_text("The rule_id is as in the pilot.")
    assert [Participant(lab, name, "mixed") and lab.store.find(name).player.list_name for name in "xy"] == ["a", "b"]
    first.with_name("c.xlsx").write_bytes(b"PK\0")
    shutil.copy(first, first.with_name("d.csv.txt"))
    errors = messages(command("check", "mixed", "--lab-data", "data", "--json", status=1)["errors"])
    assert [error.split()[0] for error in errors] == ["trial-lists/mixed/c.xlsx", "trial-lists/mixed/d.csv.txt"]
    with pytest.raises(InputError, match=r"c\.xlsx is not read"):
        Participant(lab, "z", "mixed")


def test_check_says_how_to_mend_a_list_or_name_a_plan(lab):
    write_list("data", "faulty/a", {"min_objects": "", "max_objects": ""})
    write_list("data", "faulty/b", {"rule_id": "colros"})
    write_list("data", "faulty/c", {"rule_id": "zigzag"})
    write_list("data", "faulty/d", {"rule_id": "stuck"})
    Path("data/rules/stuck.txt").write_text("(bucket:p+1)")
    write_list("data", "faulty/e", {"rule_id": "twice"})
    Path("data/rules/twice.txt.txt").write_text("()")
    a, b, c, e, d = messages(command("check", "faulty", "--lab-data", "data", "--json", status=1)["errors"])
    assert "twice.txt.txt has its extension twice" in e
    with pytest.raises(InputError, match=r"extension twice.* Rename it to twice\.txt\."):
        load_rules("data/rules/twice")
    assert a.endswith("min_objects is missing.")
    assert ("Did you mean 'colors'?" in b, "zigzag.txt into rules/" in c, "p is empty" in d) == (True, True, True)
    for more in ([], ["--lab-data", "data"]):
        assert "plans: coop.two, faulty, plain" in command("check", "data", *more, status=2)
    assert "--lab-data" in command("check", "plain", status=2)
    assert "no plan plain in the demo" in command("dry-run", "plain", "--out", "out", status=2)
    assert "Did you mean 'plain'" in command("check", "plian", "--lab-data", "data", status=2)


def test_a_survey_may_have_the_shape_that_surveyjs_saves(lab):
    age, hand = {"type": "text", "name": "age"}, {"type": "text", "name": "hand"}
    panel = {"type": "panel", "name": "more", "visibleIf": "{age} = 30", "elements": [hand]}
    file = shutil.copytree(DEMO / "pregame", Path("data/pregame")) / "default" / "demographics.json"
    for survey in ({"elements": [age, panel]}, {"pages": [{"name": "one", "elements": [age]}, {"elements": [panel]}]}):
        file.write_text(json.dumps(survey))
        served = Materials(lab.catalogue.folder).page("default", file.name)
        assert json.loads(served) == [age, hand | {"visibleIf": "{age} = 30"}]
    assert "Errors: 0. Warnings: 0" in command("check", "plain", "--lab-data", "data")
    file.write_text(json.dumps({"elements": [age, {"type": "text"}]}))
    assert 'question 2 has no "name"' in command("check", "plain", "--lab-data", "data", status=1)


def test_the_manual_has_every_column_of_the_tidy_tables():
    codebook = (ROOT / "docs" / "reference/study-data.md").read_text(encoding="utf-8")
    tables = ATTEMPT_COLUMNS, TIDY_EPISODE_COLUMNS, PARTICIPANT_COLUMNS, ADVICE_COLUMNS
    for columns, part in zip(tables, codebook.split("| Column |")[1:], strict=True):
        assert [column for column in columns.split(",") if f"`{column}`" not in part] == []


def test_an_empty_database_replaces_no_data_unless_it_was_theirs(lab):
    finish(Participant(lab, "only", "plain"))
    mine = ["--db", "study.db", "--out", "out", "--plan", "plain"]
    assert "from study.db: 1 player" in command("export", *mine)
    before = everything_in("out")
    with open_lab("playbench.db"):
        assert "playbench.db has no participants" in command("export", "--out", "out", status=2)
        assert "playbench.db has no participants" in command("pay", "--out", "out/pay.csv", status=2)
        assert "'only' in playbench.db" in command("forget", "only", status=2)
    assert everything_in("out") == before
    forget(lab.store, "only")
    command("export", *mine)
    assert "only" not in everything_in("out")
    assert "secret" not in database_name("postgresql://me:secret@localhost/lab?password=secret")


def test_someone_who_stops_at_the_consent_page_is_no_participant(lab):
    for name in ("visitor", "agreed", "playing"):
        one = Participant(lab, name, "plain", "t" * 16)
        if name == "agreed":
            lab.registration.consent(one.caller)
    one.next()
    command("export", "--db", "study.db", "--out", "out")
    command("pay", "--db", "study.db", "--out", "out/pay.csv")
    assert "visitor" not in everything_in("out")
    assert [row["playerId"] for row in read_rows("out/pay.csv")] == ["agreed", "playing"]


def test_forget_takes_the_id_that_prolific_gave(lab):
    for study in ("s1", "s2"):
        Participant(lab, f"prolific-{study}-5f00aa", "plain")
    words = ["--db", "study.db", "--yes"]
    assert "prolific-s1-5f00aa, prolific-s2-5f00aa" in command("forget", "5f00aa", *words, status=2)
    forget(lab.store, "prolific-s1-5f00aa")
    assert "Deleted prolific-s2-5f00aa from study.db" in command("forget", "5f00aa", *words)
    assert lab.store.players() == []


@pytest.mark.parametrize(
    "plan", ["demo", "P:demo/coop.pair:bot-assist/both", "P:demo/adve.pair:bot/pseudo-10", "demo/adve.pair"]
)
def test_the_demo_is_sound_and_a_dry_run_plays_it_to_the_end(plan, tmp_path):
    found = command("check", plan, "--json")
    assert found["errors"] + found["warnings"] == []
    counts = command("dry-run", plan, "--participants", 2, "--out", tmp_path, "--json")
    assert all(row["completionCode"] for row in read_rows(tmp_path / "PlayerInfo.csv"))
    assert sum(len(read_rows(file)) for file in tmp_path.glob("transcripts/*")) == counts["attempts"] > 0
    assert (counts["suggestions"] > 0) == (plan == "demo" or "assist" in plan)


def test_a_dry_run_is_balanced_repeatable_and_never_among_real_people(lab):
    for name in "ab":
        write_list("data", f"two/{name}", ASSISTED)

    def played(**cast):
        with dry_run("data", "two", DryRunOptions(4, **cast)) as store:
            assert [player.list_name for player in store.players()] == list("abab")
            episodes = [episode for run in runs_in(store) for episode in run.episodes()]
            return [
                [(attempt.piece, attempt.bucket, attempt.followed) for attempt in episode.attempts]
                for episode in episodes
            ]

    assert played() == played() != played(seed=2)
    assert all(followed for episode in played(trust=1) for _, _, followed in episode[1:])
    assert "never put among real" in command("dry-run", "demo", "--out", "out", "--keep-db", "study.db", status=2)


def test_advice_is_counted_as_good_or_bad_by_what_following_it_would_do(lab):
    write_list("data", "assisted/a", ASSISTED | {"max_boards": 3})
    one, codes = Participant(lab, "ann", "assisted"), []
    while "display" in one.next():
        one.move()
        while not one.shown["finishCode"]:
            codes.append(one.follow()["code"])
    [advice] = advice_taken(runs_in(lab.store)).values()
    assert advice.good.answered == advice.good.followed == codes.count(0) == 9
    assert advice.bad.answered == advice.bad.followed == codes.count(4) > 0
    finish(Participant(lab, "bob", "assisted"))
    [after] = advice_taken(runs_in(lab.store)).values()
    assert after.bad.answered > after.bad.followed == advice.bad.followed


def test_a_learning_curve_keeps_those_who_finished_sooner(lab):
    finish(Participant(lab, "quick", "plain"), errors=1)
    finish(Participant(lab, "slow", "plain"), errors=3)
    playing = Participant(lab, "playing", "plain")
    playing.next()
    playing.move(is_right=False)
    [chart] = learning_curves(runs_in(lab.store))
    assert [list(line.values.values()) for line in chart.lines] == [[], [0, 1, 1.5, 2, 2, 2, 2, 2]]


def test_a_learning_curve_counts_every_pick_as_an_attempt(lab):
    one = Participant(lab, "picker", "plain")
    one.next()
    one.attempt(0)
    finish(one, errors=1)
    [chart] = learning_curves(runs_in(lab.store))
    assert list(chart.lines[1].values.values()) == [0, 0, 1, 1, 1, 1, 1]


def test_payment_counts_factors_and_only_those_with_a_code(lab):
    write_list("data", "doubling/a", {"max_boards": 1, "x2_after": 3, "x4_after": 9})
    finish(Participant(lab, "prolific-study1-abc", "doubling"), errors=1)
    Participant(lab, "-A1", "doubling")
    command("pay", "--db", "study.db", "--out", "pay.csv", "--base", "1,50", "--per-point", "0.0125")
    paid, unpaid = read_rows("pay.csv")
    assert [paid[key] for key in ("platformId", "points", "bonus", "total")] == ["abc", "18", "0.23", "1.73"]
    assert list(paid.items())[-2:] == [("condition", "a"), ("assignmentId", "")]
    assert [unpaid[key] for key in ("playerId", "status", "total")] == ["'-A1", "not begun", "0.00"]
    assert "ends in .csv" in command("pay", "--db", "study.db", "--out", "pay.xlsx", status=2)
    for amount in ("-1", "nan", "1e99", "$2"):
        assert "base payment" in command("pay", "--db", "study.db", "--out", "pay.csv", "--base", amount, status=2)


def pair_with_words(lab):
    second, first = (Participant(lab, name, "coop.two") for name in ("prolific-s-second", "prolific-s-first"))
    for one in (second, first, second):
        one.next()
    for one in (first, second):
        name = one.caller.id.rpartition("-")[2]
        lab.chat.say(one.caller, f"{name} chats")
        lab.play.guess(one.caller, one.episode, f"{name} guesses")
        lab.registration.save_survey(one.caller, f"key,value\r\nid,{name.upper()}")
        one.look()
        one.move()
    return first, second


def test_pseudonyms_replace_every_id_and_stay_the_same(lab):
    first, second = pair_with_words(lab)
    for one in (first, second):
        one.look()
        one.move()
    code = first.next()["completionCode"]
    for out in ("one", "two"):
        command("export", "--db", "study.db", "--out", out, "--pseudonyms")
    assert not any(name in everything_in("one").lower() for name in ("prolific", "-first", "first ", "second"))
    players = read_rows("one/PlayerInfo.csv")
    assert players == read_rows("two/PlayerInfo.csv")
    assert players[0]["playerId"] == players[1]["partnerPlayerId"] != players[1]["playerId"]
    assert len(read_rows(f"one/transcripts/{players[0]['playerId']}.transcripts.csv")) == 4
    assert lab.store.find("prolific-s-first").player.completion_code == code


def test_forgetting_leaves_no_trace_in_the_file_or_the_next_export(lab):
    gone, kept = (finish(Participant(lab, name, "plain")) for name in ("vanishing", "staying"))
    lab.play.guess(gone.caller, gone.episode, "a vanishing guess")
    command("export", "--db", "study.db", "--out", "out")
    command("forget", "vanishing", "--db", "study.db", stdin="n", status=1)
    assert "Deleted vanishing" in command("forget", "vanishing", "--db", "study.db", stdin="y")
    assert not is_on_disk("vanishing")
    assert command("export", "--db", "study.db", "--out", "out", "--json")["attempts"] == 4
    assert "vanishing" not in everything_in("out")
    assert kept.next()["completionCode"]
    with pytest.raises(NotFoundError):
        gone.next()
    assert "no participant" in command("forget", "vanishing", "--db", "study.db", "--yes", status=2)


def test_a_forgotten_partner_leaves_only_moves_until_both_are_gone(lab):
    first, second = pair_with_words(lab)
    assert not forget(lab.store, first.caller.id)
    assert second.next()["completionCode"].endswith("-ab")
    assert command("export", "--db", "study.db", "--out", "out", "--json")["attempts"] == 2
    written = everything_in("out")
    assert [part in written for part in ("s-first", "first ", "FIRST", "second chats")] == [False, False, False, True]
    command("export", "--db", "study.db", "--out", "out", "--pseudonyms")
    assert len(read_rows("out/participants.csv")) == 1
    assert forget(lab.store, second.caller.id)
    assert lab.store.players() == []


def test_declining_deletes_only_someone_bound_who_has_not_consented(lab):
    bare, agreed = Participant(lab, "bare", "plain"), Participant(lab, "agreed", "plain", "t" * 16)
    lab.registration.consent(agreed.caller)
    for one in (bare, agreed):
        with pytest.raises(ConflictError):
            decline(lab, one.caller)
    decline(lab, Participant(lab, "unpaired", "coop.two", "t" * 16).caller)
    assert sorted(player.id for player in lab.store.players()) == ["agreed", "bare"]
    assert (is_on_disk("unpaired"), is_on_disk("agreed")) == (False, True)


def test_traces_that_a_reader_holds_up_are_owned_up_to_and_go_later(lab, monkeypatch):
    monkeypatch.setattr(scrubbing, "_BUSY_TIMEOUT_MS", 1)
    monkeypatch.setattr(scrubbing, "_PAUSE_FACTOR", 0)
    decliner, _ = (Participant(lab, name, "plain", "t" * 16) for name in ("decliner", "regretter"))
    with closing(sqlite3.connect("study.db")) as reader:
        reader.executescript("BEGIN; SELECT * FROM sqlite_master")
        assert "Traces stay" in command("forget", "regretter", "--db", "study.db", "--yes")
        decline(lab, decliner.caller)
    with lab:
        wait_until(lambda: not is_on_disk("decliner"))
    assert (is_on_disk("decliner"), is_on_disk("regretter")) == (False, False)


def test_declining_again_and_again_cannot_keep_the_database_busy(lab, monkeypatch):
    monkeypatch.setattr(scrubbing, "_PAUSE_FACTOR", 1e9)
    with lab:
        for name in ("earlier", "latecomer"):
            decline(lab, Participant(lab, name, "plain", "t" * 16).caller)
        assert not lab.scrubber.catch_up()
    assert not is_on_disk("latecomer")


def test_a_study_keeps_its_key(lab):
    database = lab.store.database
    key = study_of(database, "plain").key
    assert study_of(database, plan_with_key(database, key)) == ("plain", key)
    with pytest.raises(NotFoundError):
        plan_with_key(database, "plain")
