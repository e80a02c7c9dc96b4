"""What the first release wrote, or read, about played games. Later releases must pass this as it stands."""

import csv
import json
import shutil
from pathlib import Path

import openpyxl
import pytest
from commanding import command

import playbench

SAMPLES = Path(__file__).parent / "played"
PLAINLY = {"workers": 1, "compile": "never", "quiet": True}
MAY_VARY = ("elapsed_s", "file", "traceback", "message", "replay")


@pytest.fixture(autouse=True)
def _beside_the_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLES, tmp_path / "samples"))
    Path("ferry.py.txt").rename("ferry.py")
    Path("played").touch()


def stored(name):
    return json.loads((SAMPLES / name).read_text(encoding="utf-8"))


def games_played():
    return Path("played").stat().st_size


def leaves(data, path=()):
    if isinstance(data, dict | list):
        items = data.items() if isinstance(data, dict) else enumerate(data)
        return {where: leaf for key, item in items for where, leaf in leaves(item, (*path, key)).items()}
    return {path: data}


def assert_same_run(result):
    """Keys may have been added since."""
    then, now = leaves(stored("run.json")), leaves(result.to_json())
    assert then.keys() <= now.keys()
    assert {path: now[path] for path in then if path[-1] not in MAY_VARY} == pytest.approx(
        {path: leaf for path, leaf in then.items() if path[-1] not in MAY_VARY}
    )


def rows_of(file):
    return list(csv.reader(Path(file).read_text(encoding="utf-8-sig").splitlines()))


def test_a_finished_checkpoint_gives_the_run_without_a_game():
    assert_same_run(playbench.run("ferry.py", 40, checkpoint="run.checkpoint", **PLAINLY))
    assert games_played() == 0


def test_a_checkpoint_from_halfway_goes_on_to_the_same_run_and_export():
    assert_same_run(playbench.run("ferry.py", 40, checkpoint="export.checkpoint", export="new.csv", **PLAINLY))
    assert games_played() == 40 - 21
    assert rows_of("new.csv") == rows_of("export.csv")
    summary = rows_of("new-summary.csv")
    assert [row[0] for row in rows_of("export-summary.csv") if row not in summary] == ["elapsed_s"]


def test_a_checkpoint_knows_the_level_that_its_game_read():
    Path("shoal.py.txt").rename("shoal.py")
    assert playbench.run("shoal.py", 3, checkpoint="shoal.checkpoint", **PLAINLY).games == 3
    Path("level.txt").write_text("another")
    with pytest.raises(playbench.InputError, match=r"level\.txt"):
        playbench.run("shoal.py", 3, checkpoint="shoal.checkpoint", **PLAINLY)


def test_an_exported_workbook_keeps_its_sheets_and_rows():
    playbench.run("ferry.py", 40, export="new.xlsx", **PLAINLY)
    then, now = openpyxl.load_workbook("export.xlsx"), openpyxl.load_workbook("new.xlsx")
    lost = [row[0] for sheet in then for row in sheet.values if row not in list(now[sheet.title].values)]
    assert (then.sheetnames, lost) == (["Summary", "Games"], ["elapsed_s"])


def test_a_reports_checkpoint_is_taken_up():
    """A later report may choose other experiments, so it need not find all its games there."""
    topics = ["length", "options", "leader"]
    found = playbench.report(
        "ferry.py", games=20, only=topics, bots="default", checkpoint="report.checkpoint", **PLAINLY
    )
    assert (found.complete, found["length"].games) == (True, 20)
    assert games_played() < found.games


def test_a_report_keeps_its_keys():
    def keys(report):
        by_topic = report | {"findings": {finding["topic"]: finding for finding in report["findings"]}}
        paths = leaves(by_topic)
        return {tuple(key for key in path if isinstance(key, str)) for path in paths if "replays" not in path}

    topics = [finding["topic"] for finding in stored("report.json")["findings"]]
    found = playbench.report("ferry.py", games=40, only=topics, minutes=0.002, **PLAINLY)
    lost = keys(stored("report.json")) - keys(found.to_json())
    assert {path[:5] for path in lost} == {("findings", "options", "details", "options", "always")}  # no longer played


def test_a_recording_is_added_to_and_learned_from():
    command("play", "ferry.py", "--seed", 1, "--record", "recording.csv", stdin="wait\n")
    learned = json.loads(command("train", "ferry.py", "recording.csv", "--json").stdout)
    assert (learned["rows"], learned["tree"]["yes"]["do"], learned["tree"]["no"]["do"]) == (4, "hurry", "wait")


@pytest.mark.parametrize("file", ["learned-tree.json", "written-tree.json"])
def test_a_tree_plays_as_the_strategy_that_it_stands_for(file):
    result = playbench.run("ferry.py", 40, bots=f"tree:{file}", **PLAINLY)
    assert [seat.mean_score for seat in result.seats] == [seat["mean_score"] for seat in stored("run.json")["seats"]]


def test_a_level_has_the_same_solution():
    match = playbench.start("costume", params={"level": "level.txt"})
    way = "up right right next_costume deploy down right right up right next_costume activate down right right"
    for step in way.split():
        match.answer(0, f"move_{step}" if step in ("up", "down", "right") else step)
    assert match.winners == [0]


def test_a_course_is_read_whole():
    lines = command("golf", "course", "course.txt").stdout.splitlines()
    assert [line for line in Path("course.txt").read_text(encoding="utf-8").splitlines()[1:] if line not in lines] == []
