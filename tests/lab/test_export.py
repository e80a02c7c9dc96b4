"""The export: its times, its text, and its folder. Its layouts are checked against the recordings."""

import json
import shutil
import time

import pytest
from participants import BUCKETS, RULES, read_rows

from playbench import InputError
from playbench.hidden_rules.boards.generators import PlainBoards
from playbench.hidden_rules.java_random import JavaRandom
from playbench.lab.export.folder import export
from playbench.lab.store.runs import open_store


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def _far_east():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.usefixtures("_far_east")
def test_times_are_utc_and_the_seed_rule_and_parameters_are_kept(join, lab, clock, data, out, tmp_path):
    clock.now = 1_000_000_000
    ann = join()
    lab.registration.consent(ann.caller)
    for seconds in (0.5, 2):
        clock.now += seconds
        ann.attempt(0, reaction=seconds / 2)
    shutil.rmtree(data)
    with open_store(str(tmp_path / "lab.db")) as store:
        assert export(store.parties(), out) == (1, 1, 2, 0)
    assert ann.episode.startswith("20010909-014640-")
    assert read_rows(out / "PlayerInfo.csv")[0]["lastActivityTime"] == "2001-09-09 01:46:42"
    details = read_rows(out / "detailed-transcripts" / "ann.detailed-transcripts.csv")
    times = [(row["timestamp"], row["reactionTime"], row["bucketId"]) for row in details]
    assert times == [("20010909-014640.500", "0.5", ""), ("20010909-014642.500", "2.0", "")]
    kept = json.loads((out / "provenance" / "ann.json").read_text())
    [series], [player] = kept["series"], kept["players"]
    assert (series["rule"], series["parameters"]["b"]) == (RULES["colors"], "1.5")
    assert player["consentedAt"] == "2001-09-09T01:46:40.000+00:00"
    assert series["episodes"][0]["browserReactionTimes"] == [0.25, 1]
    dealt_again = PlainBoards((4, 4)).deal(JavaRandom(series["episodes"][0]["seed"]))
    saved = [(row["objectType"], int(row["x"]), int(row["y"])) for row in read_rows(out / "boards" / "ann.boards.csv")]
    assert saved == [(piece.look.name, piece.x, piece.y) for piece in dealt_again]


def test_participants_text_stays_text(join, lab, out):
    join(plan="coop.a", name="bob")
    ann = join(plan="coop.a")
    lab.play.guess(ann.caller, ann.episode, ' =HYPERLINK("x", 1)\n\0é')
    lab.chat.say(ann.caller, "@SUM(1)")
    lab.registration.save_survey(ann.caller, 'key,value\r\njob,"+1,2"')
    export(lab.store.parties(), out)
    guess = '\'=HYPERLINK("x", 1) é'
    assert (
        read_rows(out / "guesses" / "ann.guesses.csv")[0]["guess"]
        == read_rows(out / "Episode.csv")[0]["guess"]
        == guess
    )
    assert read_rows(out / "chats" / "ann.chat.csv")[0]["text"] == "'@SUM(1)"
    assert read_rows(out / "demographics" / "ann.csv") == [{"key": "job", "value": "'+1,2"}]
    assert [row["survey.job"] for row in read_rows(out / "participants.csv")] == ["'+1,2", ""]


def test_the_tidy_tables_have_a_row_for_each_attempt_and_each_person(join, lab, clock, out):
    ann = join()
    first = ann.shown["board"]["value"][0]
    clock.now += 2
    ann.attempt(first["id"], (BUCKETS[first["color"]] + 1) % 4, reaction=1.5)
    while "display" in ann.next():
        ann.clear()
    export(lab.store.parties(), out)
    assert read_rows(out / "participants.csv")[0]["status"] == "on the survey"
    lab.registration.save_survey(ann.caller, 'key,value\r\nmood,-2\r\n"=a,b",-2+3\r\nlean,+.5\r\nblind,false')
    export(lab.store.parties(), out)
    rows, [person] = read_rows(out / "attempts.csv"), read_rows(out / "participants.csv")
    assert [int(row["attemptNo"]) for row in rows] == list(range(9))
    assert ["".join(row[key] for row in rows) for key in ("correct", "episodeNo")] == ["011111111", "000001111"]
    wanted = {key: str(first[key]) for key in ("shape", "color", "x", "y")} | {"condition": "list", "ruleId": "colors"}
    assert rows[0].items() >= (wanted | {"browserReactionTime": "1.5", "serverReactionTime": "2.0"}).items()
    totals = {"status": "finished", "episodes": "2", "attempts": "9", "errors": "1", "points": "19"}
    assert person.items() >= (totals | {"survey.mood": "-2", "survey.=a,b": "'-2+3", "survey.blind": "0"}).items()
    assert [row["value"] for row in read_rows(out / "demographics" / "ann.csv")] == ["-2", "'-2+3", "+.5", "false"]


def test_the_table_of_episodes_has_outcomes_points_and_guesses(join, lab, out):
    bonus = {"activate_bonus_at": 1, "clear_how_many": 1, "bonus_extra_pts": 5, "clearing_threshold": 1.5}
    ann = join({"x2_after": 2, "x4_after": 5}, {"give_up_at": 0}, {"give_up_at": 0}, bonus, {})
    ann.clear(errors=1)
    ann.next()
    ann.clear()
    lab.play.guess(ann.caller, ann.episode, "How:\nBy luck\nIdea:\nColours")
    ann.next()
    lab.play.give_up(ann.caller)
    ann.next()
    ann.clear()
    lab.play.guess(ann.caller, ann.episode, "Shapes", 6)
    lab.play.give_up(ann.caller)  # between two boards
    ann.next()
    lab.play.activate_bonus(ann.caller)
    ann.clear()
    ann.next()
    export(lab.store.parties(), out)
    rows = read_rows(out / "episodes.csv")
    columns = ("seriesNo", "bonus", "outcome", "gaveUp", "errors", "removed", "factor", "points")
    assert [",".join(row[key] for key in (*columns, "guess", "guessHow", "guessConfidence")) for row in rows] == [
        "0,0,cleared,0,1,4,4,36,,,",
        "0,0,early win,0,0,1,4,40,Colours,By luck,",
        "1,0,given up,1,0,0,1,0,,,",
        "2,0,cleared,1,0,4,1,10,Shapes,,6",
        "3,1,cleared,0,0,4,1,15,,,",
        "4,0,playing,0,0,0,1,0,,,",
    ]
    assert read_rows(out / "participants.csv")[0]["points"] == str(sum(int(row["points"]) for row in rows))


def test_each_of_a_pair_has_a_row_for_an_episode(join, lab, clock, out):
    bob, ann = join(plan="adve.a", name="bob"), join(plan="adve.a")
    bob.next(), ann.move(is_right=False)
    clock.now += 1000
    lab.scheduler.run_due()
    export(lab.store.parties(), out)
    rows = [(row["playerId"], row["outcome"], row["errors"], row["gaveUp"]) for row in read_rows(out / "episodes.csv")]
    assert rows == [("ann", "left by partner", "1", "0"), ("bob", "timed out", "0", "0")]


def test_an_export_replaces_an_earlier_one_and_nothing_else(join, lab, out):
    join().move()
    lab.registration.consent(join(plan="coop.a", name="bob").caller)
    export(lab.store.parties(), out)
    (out / "transcripts" / "notes.txt").write_text("mine")
    export(lab.store.parties(lab.store.known_plan("coop.a/")), out)
    assert [file.name for file in out.glob("*/*")] == ["notes.txt"]
    assert [(row["playerId"], row["pairState"]) for row in read_rows(out / "PlayerInfo.csv")] == [("bob", "-1")]
    (out / "export.json").write_text('{"format": 1, "files": []}')
    with pytest.raises(InputError, match=r"did not export: attempts\.csv"):
        export(lab.store.parties(), out)
    (out / "export.json").unlink()
    with pytest.raises(InputError, match="holds data that Playbench did not export"):
        export(lab.store.parties(), out)


def test_ids_that_windows_would_confuse_or_refuse_get_files_of_their_own(join, lab, out):
    for name in ("Ann", "ann", "ANN", "con"):
        join(name=name).move()
    export(lab.store.parties(), out)
    owners = {file.name.partition(".")[0]: read_rows(file)[0]["pid"] for file in out.glob("transcripts/*")}
    assert sorted(owners.values()) == ["ANN", "Ann", "ann", "con"]
    assert sorted(map(str.lower, owners)) == ["ann", "ann~2", "ann~3", "con~2"]
    assert all(stem.partition("~")[0] == owner for stem, owner in owners.items())
    export([next(lab.store.parties())], out)
    assert len(list(out.glob("transcripts/*"))) == 1


def test_a_wrong_name_is_refused(join, lab, tmp_path):
    join()
    with pytest.raises(InputError, match="Did you mean 'study'"):
        lab.store.known_plan("stduy")
    with pytest.raises(InputError, match="cannot be written"):
        export(lab.store.parties(), tmp_path / "lab.db" / "out")
    with pytest.raises(InputError, match="There is no database"), open_store(f"sqlite:///{tmp_path}/typo.db"):
        pass
