"""A study that ended under the first release: one pair finished, and one made no move. `ended/` may not change."""

import gzip
import shutil
from pathlib import Path

import pytest
from hosting import command
from participants import table

from playbench.lab.desk.links import ending_for
from playbench.lab.desk.privacy import forget
from playbench.lab.store.archive import opened_archive

KEPT = Path(__file__).with_name("ended")
PAID = {row["playerId"]: row for row in table(KEPT / "payments.csv")}


@pytest.fixture
def database(tmp_path):
    (tmp_path / "lab.db").write_bytes(gzip.decompress((KEPT / "database.gz").read_bytes()))
    return tmp_path / "lab.db"


def test_only_the_points_of_the_abandoned_board_change(database, tmp_path):
    out = shutil.copy(KEPT / "payments.csv", tmp_path)
    assert command("lab", "pay", "--db", database, "--out", out, "--base", "2.50", "--per-point", "0.10").exit_code == 0
    changes = {
        (row["playerId"], column): (old, row[column])
        for row in table(out)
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
    points = {row["playerId"]: row["points"] for row in table(tmp_path / "out" / "episodes.csv")}
    assert points == {"first": "10", "second": "10", "left": "0", "idle": "0"}


def test_codes_and_the_return_address_stay_as_they_were_given_even_when_a_partner_is_deleted(database):
    with opened_archive(str(database)) as archive:
        forget(archive, "first")
        for name in ("second", "left"):
            player, code = archive.find(name).player, PAID[name]["completionCode"]
            assert ending_for(archive.database, player, player.outcome) == (code, f"http://localhost/done?code={code}")
