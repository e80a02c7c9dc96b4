"""Write a sample of a study that has ended, for `test_ended.py`: `PYTHONPATH=tests python THIS_FILE NEW_FOLDER`.

It was run once, with the first release, whose names it uses.
"""

import gzip
import sys
import tempfile
from pathlib import Path

import sqlalchemy as sql
from hosting import Calendar, command
from participants import Participant, opened_lab, write_list

from playbench.lab.admin import study


def record(folder, scratch):
    write_list(scratch / "data", "coop.a/list", {"max_boards": 1})
    with opened_lab(scratch / "lab.db", scratch / "data", now=(clock := Calendar())) as lab:
        study.set_return_address(lab.archive.database, "coop.a", "http://localhost/done?code={code}")
        second, first, left, idle = (Participant(lab, name, "coop.a") for name in ("second", "first", "left", "idle"))
        second.next()
        for player in (first, second) * 2:
            player.next(), player.move()
        first.next(), left.next(), idle.next()
        clock.now += 301
        lab.scheduler.run_due()
        lab.archive.database.write(sql.text(f"VACUUM INTO '{scratch}/kept.db'"))
    (folder / "database.gz").write_bytes(gzip.compress((scratch / "kept.db").read_bytes(), mtime=0))
    rates = "--base", "2.50", "--per-point", "0.10"
    assert command("lab", "pay", "--db", scratch / "lab.db", "--out", folder / "payments.csv", *rates).exit_code == 0


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(sys.argv[1]), Path(scratch))
