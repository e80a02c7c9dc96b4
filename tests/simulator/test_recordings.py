"""Keeping what a person has played, and putting each move down to a goal."""

import json
import shutil

import pytest
from support import ROOT

import playbench
from playbench import InputError
from playbench.learning.trees import recording_of
from playbench.loader.job import make_job
from playbench.server.errors import NotFoundError
from playbench.simulator.recordings import Recordings
from playbench.simulator.requests import SimulatorRequest


def keep(recordings, moves):
    rows = [["is_near", "action"], *(["false", move] for move in moves)]
    recordings.keep(SimulatorRequest("maze", recording="one"), rows, list(moves))


def kept(folder):
    return {file.stem: "".join(json.loads(file.read_text())["choices"]) for file in folder.glob("recordings/maze/*")}


@pytest.mark.parametrize(
    ("then", "expected"),
    [
        ("abcdef", {"one": "abcdef"}),
        ("a", {"one": "abcde"}),  # broken rules got no further
        ("abx", {"one": "abx"}),  # a slip is corrected
        ("ax", {"one": "ax", "one-1": "abcde"}),  # another way is tried
    ],
)
def test_only_a_correction_takes_moves_out_of_a_recording(tmp_path, then, expected):
    keep(Recordings(tmp_path), "abcde")
    keep(Recordings(tmp_path), then)
    assert kept(tmp_path) == expected


def test_a_recording_that_cannot_be_written_can_still_be_downloaded(tmp_path):
    (tmp_path / "recordings").write_text("in the way")
    recordings = Recordings(tmp_path)
    with pytest.raises(InputError, match="cannot be written"):
        keep(recordings, "ab")
    assert [(one["moves"], one["is_kept"]) for one in recordings.listed("maze")] == [(2, False)]
    recordings.write_csv("maze", "one", tmp_path / "moves.csv")
    assert (tmp_path / "moves.csv").read_text("utf-8-sig") == "is_near,action\nfalse,a\nfalse,b\n"
    recordings.delete("maze", "one")
    with pytest.raises(NotFoundError):
        recordings.write_csv("maze", "one", tmp_path / "moves.csv")


@pytest.mark.parametrize(("text", "words"), [('{"format": 2}', "is in format 2"), ("[1", "has been damaged")])
def test_a_file_that_cannot_be_read_is_named_and_left_alone(tmp_path, text, words):
    (file := tmp_path / "recordings/maze/one.json").parent.mkdir(parents=True)
    file.write_text(text)
    with pytest.raises(InputError, match=words):
        keep(Recordings(tmp_path), "ab")
    assert words in Recordings(tmp_path).listed("maze")[0]["problem"]
    assert file.read_text() == text


def test_a_recording_in_format_1_opens(tmp_path):
    shutil.copytree(ROOT / "tests/stored/simulated", tmp_path, dirs_exist_ok=True)
    [found] = Recordings(tmp_path).listed("costume")
    assert (found["moves"], found["seed"]) == (9, 1)
    Recordings(tmp_path).write_csv("costume", found["name"], tmp_path / "moves.csv")
    assert (tmp_path / "moves.csv").read_text("utf-8-sig").splitlines()[7].endswith("false,activate")


@pytest.mark.parametrize("level", ["basic", "entry", "heavy-lifting", "inner-doors"])
def test_the_written_trees_moves_made_by_hand_are_put_down_to_its_own_goals(level):
    match = playbench.start("costume", params={"level": level})
    picks, leaves = [], []
    for choice in ["stop", *[None] * 60]:
        if match.decisions:
            advice = match.suggest(0, "tree")
            picks.append((0, match.decisions[0].options.index(choice or advice.choice)))
            leaves.append(choice or advice.reason.rpartition("-> ")[2])
            match.answer(0, choice or advice.choice)
    rows = recording_of(make_job("costume", params={"level": level}).factory(), 1, picks, 0)
    assert [row[-1] for row in rows[1:]] == leaves
