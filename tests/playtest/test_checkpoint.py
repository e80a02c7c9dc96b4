"""Going on after a kill, and stopping at a precision."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from commanding import command
from support import COMMAND, figures, need_c_compiler, wait_until

from playbench import InputError, run
from playbench.games import REVISIONS
from playbench.loader.find_game import bundled_games

GAME = """
import os, time

class Slow(Game):
    edge: int = param(2)

    def is_over(self):
        return self.round == 3

    def play_round(self):
        for player in self.players:
            player.score += player.choose("card", [1, 2, 3]) + self.chance.random() * 6 + self.edge * player.seat

    def finish(self):
        if self.chance.roll(300) == 1:
            raise KeyError("unlucky")
        with open("played", "ab") as played:
            played.write(b".")
        time.sleep(float(os.environ.get("PAUSE", 0)))
"""


def played():
    return Path("played").stat().st_size if Path("played").exists() else 0


def without_times(printed):
    return {key: value for key, value in json.loads(printed).items() if key != "elapsed_s"}


@pytest.mark.parametrize(
    "line",
    [
        "run --games 4000",
        "report --games 200 --minutes 0.005",
        "tune --vary edge=-2..2 --target fair-seats --games 700 --bots random",
    ],
    ids=lambda line: line.split()[0],
)
def test_a_killed_command_goes_on_to_the_same_result(line, write, monkeypatch):
    name, *options = line.split()
    words = [name, write(GAME), *options, "--compile", "never", "--json"]
    expected, everything = command(*words, "--workers", 1).stdout, played()
    with monkeypatch.context() as patch:
        patch.setenv("PAUSE", "0.002")
        doomed = subprocess.Popen([*COMMAND, *words, "--checkpoint", "kept"], stderr=subprocess.DEVNULL)
    wait_until(lambda: played() > 1.7 * everything)
    doomed.kill()
    assert doomed.wait() < 0
    before = played()
    assert without_times(command(*words, "--checkpoint", "kept", "--workers", 1).stdout) == without_times(expected)
    assert 0 < played() - before < 0.85 * everything


def test_a_checkpoint_from_the_first_release_goes_on_natively(tmp_path):
    need_c_compiler()
    folder = shutil.copytree(Path(__file__).with_name("released_checkpoint"), tmp_path / "copy")
    result = run(folder / "game.py", 60_000, checkpoint=folder / "checkpoint", compile="always", workers=1, quiet=True)
    expected = json.loads((folder / "result.json").read_text())
    assert result.compiled
    found = result.to_json()
    assert [found[key] for key in ("games", "stats")] == [expected[key] for key in ("games", "stats")]
    assert all(then.items() <= now.items() for then, now in zip(expected["seats"], found["seats"], strict=True))
    with closing(sqlite3.connect(folder / "checkpoint")) as database:
        assert database.execute("SELECT start, stop FROM batches").fetchall() == [(0, 60_000)]


def test_a_checkpoint_of_other_rules_or_options_is_refused_and_left_alone(write):
    game = write(GAME)
    run(game, 50, checkpoint="kept", compile="never")
    kept, games = Path("kept").read_bytes(), played()
    with pytest.raises(InputError, match="is from a run with --seed 1, not 2"):
        run(game, 50, checkpoint="kept", seed=2)
    assert "is from `playbench run`" in command("report", game, "--checkpoint", "kept").stderr
    write(GAME.replace("== 3", "== 4"))
    with pytest.raises(InputError, match="is from other rules"):
        run(game, 50, checkpoint="kept")
    assert (Path("kept").read_bytes(), played()) == (kept, games)


def test_a_checkpoint_from_before_a_level_was_edited_is_refused(write):
    game = write(GAME + "\n    def setup(self):\n        self.level = open('levels/flat.txt').read()\n")
    write("1", "levels/flat.txt")
    run(game, 5, checkpoint="kept")
    write("2", "levels/flat.txt")
    with pytest.raises(InputError, match=r"before a change to levels/flat\.txt"):
        run(game, 5, checkpoint="kept")


def test_a_checkpoint_from_before_a_change_to_a_file_that_one_game_read_is_refused(write):
    rare = "if self.chance.roll(400) == 1: self.players[0].score = int(open('rare.txt').read())"
    game = write(f"{GAME}\n    def setup(self):\n        {rare}\n")
    write("1", "rare.txt")
    first = run(game, 2000, checkpoint="kept", compile="never", workers=1)
    assert figures(run(game, 2000, checkpoint="kept", workers=1)) == figures(first)  # `played` has grown: it is a log
    write("1000", "rare.txt")
    with pytest.raises(InputError, match=r"before a change to rare\.txt"):
        run(game, 2000, checkpoint="kept")


def test_a_bundled_games_checkpoint_holds_to_its_revision(write, monkeypatch):
    run("pig", 20, checkpoint="kept", workers=1)
    monkeypatch.setitem(REVISIONS, "pig", REVISIONS["pig"] + 1)
    with pytest.raises(InputError, match="is from other rules"):
        run("pig", 20, checkpoint="kept")


def test_every_bundled_game_has_a_revision():
    assert sorted(REVISIONS) == sorted(name.replace("-", "_") for name in bundled_games())


def test_other_files_are_not_taken_for_checkpoints(write):
    with closing(sqlite3.connect("other.db")) as database:
        database.execute("CREATE TABLE precious (x)")
    for file in (write("my notes, " * 50, "notes.txt"), "other.db"):
        with pytest.raises(InputError, match="some other kind of file"):
            run("pig", 10, checkpoint=file)
    run("pig", 10, checkpoint="newer")
    with closing(sqlite3.connect("newer")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="from a newer Playbench"):
        run("pig", 10, checkpoint="newer")


def test_precision_stops_soon_after_the_intervals_are_narrow_enough():
    result = run("tic-tac-toe", precision=0.01, workers=2, compile="never")
    margin = max(abs(end - seat.win_share) for seat in result.seats for end in seat.interval)
    assert 0.009 < margin <= 0.01
    assert figures(result) == figures(run("tic-tac-toe", result.games, workers=1, compile="never"))


def test_precision_gives_way_to_games():
    result = run("tic-tac-toe", 300, precision=0.01, quiet=True)
    assert (result.games, "widest interval still reaches" in result.notices[0]) == (300, True)
