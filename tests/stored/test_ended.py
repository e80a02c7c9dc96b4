"""A study that ended under the first release: one pair finished, and one made no move. `ended/` may not change."""

import shutil

from hosting import command
from participants import read_rows
from released import SAMPLES, as_released

KEPT = SAMPLES / "ended"
PAID = {row["playerId"]: row for row in read_rows(KEPT / "payments.csv")}


def test_only_the_points_of_the_abandoned_board_change(tmp_path):
    database = as_released("ended", tmp_path / "lab.db")
    out = shutil.copy(KEPT / "payments.csv", tmp_path)
    assert command("lab", "pay", "--db", database, "--out", out, "--base", "2.50", "--per-point", "0.10").exit_code == 0
    changes = {
        (row["playerId"], column): (old, row[column])
        for row in read_rows(out)
        for column, old in PAID[row["playerId"]].items()
        if row[column] != old
    }
    assert changes == {
        ("idle", "points"): ("10", "0"),
        ("left", "points"): ("10", "0"),
        ("left", "bonus"): ("1.00", "0.00"),
        ("left", "total"): ("3.50", "2.50"),
    }
    assert command("lab", "export", "--db", database, "--out", tmp_path / "out").exit_code == 0
    points = {row["playerId"]: row["points"] for row in read_rows(tmp_path / "out" / "episodes.csv")}
    assert points == {"first": "10", "second": "10", "left": "0", "idle": "0"}


def test_deleting_someone_owns_up_to_their_id_in_a_code_that_was_given(tmp_path):
    database = as_released("ended", tmp_path / "lab.db")
    said = [command("lab", "forget", name, "--db", database, "--yes").output for name in ("first", "idle")]
    assert ["Their id stays" in " ".join(text.split()) for text in said] == [True, False]
