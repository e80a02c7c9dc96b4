"""The games played so far, kept in an SQLite file so that a command can go on after it was killed.

A command is repeatable, so it resumes by starting again and finding most of its orders filled here.
"""

import hashlib
import json
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from playbench.core.errors import InputError
from playbench.core.legible import legible
from playbench.playtest.batch_format import decoded, encoded
from playbench.playtest.belongings import inputs
from playbench.playtest.job import Job
from playbench.playtest.orders import Order
from playbench.playtest.stage import Batch
from playbench.playtest.tally import Tally

FORMAT = 1

_APPLICATION = int.from_bytes(b"PlBe")
_SAVING_SECONDS = 1.0
_TABLES = (
    "CREATE TABLE purpose (json TEXT NOT NULL)",
    "CREATE TABLE batches (job TEXT, start INTEGER, stop INTEGER, data BLOB NOT NULL, PRIMARY KEY (job, start))",
)


class Checkpoint:
    """This one keeps nothing."""

    def recall(self, order: Order) -> Iterator[Batch]:
        yield from ()

    def record(self, order: Order, batch: Batch) -> None:
        pass


class _Stored(Checkpoint):
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._unsaved: dict[Order, list[Batch]] = {}
        self._saved_at = time.monotonic()

    def recall(self, order: Order) -> Iterator[Batch]:
        found = self._database.execute("SELECT start, stop, data FROM batches WHERE job = ?", [_key(order)])
        return (_unpacked(*row) for row in found)

    def record(self, order: Order, batch: Batch) -> None:
        self._unsaved.setdefault(order, []).append(batch if order.wants.rows else replace(batch, rows=None))
        if time.monotonic() > self._saved_at + _SAVING_SECONDS:
            self.save()

    def save(self) -> None:
        with self._database:
            for order, batches in self._unsaved.items():
                key = _key(order)
                for batch in batches if order.wants.rows else self._joined(key, batches):
                    data = zlib.compress(json.dumps(encoded(batch)).encode(), level=1)
                    row = (key, batch.indexes[0], batch.indexes[-1] + 1, data)
                    self._database.execute("INSERT OR REPLACE INTO batches VALUES (?, ?, ?, ?)", row)
        self._unsaved.clear()
        self._saved_at = time.monotonic()

    def _joined(self, key: str, batches: list[Batch]) -> list[Batch]:
        """Tallies of neighbouring games add up, which keeps the file small however long the run."""
        stored = self._database.execute("SELECT start, stop, data FROM batches WHERE job = ?", [key]).fetchall()
        self._database.execute("DELETE FROM batches WHERE job = ?", [key])
        stretches: list[list[Batch]] = []
        for batch in sorted([*batches, *(_unpacked(*row) for row in stored)], key=lambda batch: batch.indexes[0]):
            if not stretches or stretches[-1][-1].indexes[-1] + 1 < batch.indexes[0]:
                stretches.append([])
            stretches[-1].append(batch)
        return [_sum(stretch) for stretch in stretches]


@contextmanager
def open_checkpoint(
    path: str | os.PathLike[str] | None, purpose: Mapping[str, Any], jobs: Sequence[Job], timeout: float
) -> Iterator[Checkpoint]:
    """An existing file must have been made for the same `purpose`, and the files that `jobs` read be as they were."""
    if path is None:
        yield Checkpoint()
        return
    if purpose["rules"] is None:
        raise InputError("--checkpoint needs a game in a .py file, so that it can tell if the rules have changed.")
    wanted, home = json.loads(json.dumps(legible(purpose))), _home(jobs[0])
    try:
        with closing(sqlite3.connect(Path(path).absolute(), timeout=1)) as database:
            stored = _claim(database, Path(path), lambda: wanted | {"files": _digests(jobs, timeout, home)})
            if origin := _difference(stored, wanted, home):
                raise InputError(
                    f"The checkpoint {path} is from {origin}. Name another file, or delete it to start again."
                )
            checkpoint = _Stored(database)
            try:
                yield checkpoint
            finally:
                checkpoint.save()
    except (sqlite3.Error, zlib.error) as error:
        reasons = {"SQLITE_NOTADB": "it is some other kind of file", "SQLITE_BUSY": "another run is using it"}
        reason = reasons.get(getattr(error, "sqlite_errorname", ""), error)
        raise InputError(f"--checkpoint cannot use {path}: {reason}.") from None


def purpose_of(command: str, jobs: Sequence[Job], **options: object) -> dict[str, Any]:
    """All that decides which games a command plays, under the names that a refusal will use."""
    digest = hashlib.sha256()
    for job in jobs:
        digest.update(job.fingerprint().encode())
        for file in [*job.modules.values(), *job.named_files()]:
            digest.update(_contents(file))
    job = jobs[0]
    given = {"seed": job.seed, "players": job.players, "bots": [bot.label for bot in job.bots], "rotate": job.rotate}
    return {
        "command": command,
        "rules": digest.hexdigest() if job.source.file else None,
        **{f"--{name}": value for name, value in (given | {"set": job.parameters} | options).items()},
    }


def _claim(database: sqlite3.Connection, path: Path, new_purpose: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Lock the file, lay it out if it is new, and give the purpose that it was made for."""
    database.execute("PRAGMA locking_mode = EXCLUSIVE")
    with database:
        database.execute("BEGIN EXCLUSIVE")
        [(application, version)] = database.execute("SELECT * FROM pragma_application_id, pragma_user_version")
        if not application and not database.execute("SELECT 1 FROM sqlite_master").fetchall():
            for statement in (*_TABLES, f"PRAGMA application_id = {_APPLICATION}", f"PRAGMA user_version = {FORMAT}"):
                database.execute(statement)
            database.execute("INSERT INTO purpose VALUES (?)", [json.dumps(new_purpose())])
        elif application != _APPLICATION:
            raise InputError(f"--checkpoint cannot use {path}: it is some other kind of file.")
        elif version > FORMAT:
            raise InputError(f"The checkpoint {path} is from a newer Playbench (format {version}). Upgrade to use it.")
        [(stored,)] = database.execute("SELECT json FROM purpose")
    return dict(json.loads(stored))


def _difference(stored: dict[str, Any], wanted: dict[str, Any], home: Path) -> str:
    for name, then in stored.items():
        if name != "files" and then != (now := wanted.get(name)):
            origins = {"command": f"`playbench {then}`", "rules": "other rules, data or bot files"}
            return origins.get(name, f"a run with {name} {json.dumps(then)}, not {json.dumps(now)}")
    changed = (name for name, then in stored.get("files", {}).items() if then != _digest(home / name))
    return next((f"before a change to {name}, which the game reads" for name in changed), "")


def _home(job: Job) -> Path:
    """Files are named from here, so that a game's folder can be moved."""
    return job.source.file.parent if job.source.by_path and job.source.file else Path.cwd().resolve()


def _digests(jobs: Sequence[Job], timeout: float, home: Path) -> dict[str, str]:
    """Of the files, such as levels, that only a trial game shows to be needed."""
    known = {file for job in jobs for file in [*job.modules.values(), *job.named_files()]}
    files = [file for file in inputs(jobs, timeout) if file not in known]
    return {(file.relative_to(home) if file.is_relative_to(home) else file).as_posix(): _digest(file) for file in files}


def _digest(file: Path) -> str:
    return hashlib.sha256(_contents(file)).hexdigest() if file.is_file() else ""


def _contents(file: Path) -> bytes:
    return file.read_bytes().replace(b"\r\n", b"\n")


def _key(order: Order) -> str:
    job, wants = order.job, order.wants
    game = [job.version, legible(job.parameters), job.seed, order.games.start, order.games.stop]
    seats = [[bot.label for bot in job.bots], job.rotate, job.steers]
    returns = [wants.rows, wants.tally, wants.notes, wants.most_decisions]
    return hashlib.sha256(json.dumps([*game, *seats, *returns]).encode()).hexdigest()[:24]


def _unpacked(start: int, stop: int, data: bytes) -> Batch:
    return decoded(range(start, stop), json.loads(zlib.decompress(data)))


def _sum(stretch: list[Batch]) -> Batch:
    tally, failed = Tally(), Tally()
    for batch in stretch:
        tally.absorb(batch.tally)
        for failure in batch.failures:
            failed.fail(failure)
    games = range(stretch[0].indexes[0], stretch[-1].indexes[-1] + 1)
    faults = list(dict.fromkeys(fault for batch in stretch for fault in batch.faults))
    return Batch(games, list(failed.failures.values()), tally, faults=faults)
