"""The games played so far, kept in an SQLite file so that a command can go on after it was killed.

A command is repeatable, so it resumes by starting again and finding most of its games here.
"""

import hashlib
import json
import os
import sqlite3
import time
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from playbench import games
from playbench.core.errors import InputError
from playbench.core.serialize import to_plain
from playbench.loader import opened_files
from playbench.loader.failures import Failure
from playbench.loader.job import Job
from playbench.workers.batch import Batch
from playbench.workers.tally import Distribution, Rows, Tally
from playbench.workers.tasks import Task

FORMAT = 2
"""Format 1 knew a bundled game by its source, and format 2 knows it by its revision."""

_APPLICATION_ID = int.from_bytes(b"PlBe")
_SAVE_EVERY_SECONDS = 1.0
_TABLES = (
    "CREATE TABLE purpose (json TEXT NOT NULL)",
    "CREATE TABLE batches (job TEXT, start INTEGER, stop INTEGER, data BLOB NOT NULL, PRIMARY KEY (job, start))",
)


class Checkpoint:
    """A checkpoint that keeps nothing, for a command that has not asked for one."""

    def recall(self, task: Task) -> Iterator[Batch]:
        yield from ()

    def record(self, task: Task, batch: Batch) -> None:
        pass


class _SqliteCheckpoint(Checkpoint):
    def __init__(self, database: sqlite3.Connection, identity: dict[str, Any], jobs: Sequence[Job]) -> None:
        self._database, self._identity, self._home = database, identity, _home(jobs[0])
        self._in_digest = {file for job in jobs for file in [*job.modules.values(), *job.named_files()]}
        self._unsaved: dict[Task, list[Batch]] = {}
        self._saved_at = time.monotonic()

    def recall(self, task: Task) -> Iterator[Batch]:
        found = self._database.execute("SELECT start, stop, data FROM batches WHERE job = ?", [_key(task)])
        return (_read_row(*row) for row in found)

    def record(self, task: Task, batch: Batch) -> None:
        files = self._identity.setdefault("files", {})
        for file, digest in ((Path(name), digest) for name, digest in batch.files.items()):
            name = (file.relative_to(self._home) if file.is_relative_to(self._home) else file).as_posix()
            if file not in self._in_digest and (digest is None or name not in files):
                files[name] = digest
        self._unsaved.setdefault(task, []).append(batch if task.batch_options.rows else replace(batch, rows=None))
        if time.monotonic() > self._saved_at + _SAVE_EVERY_SECONDS:
            self.save()

    def save(self) -> None:
        with self._database:
            self._database.execute("UPDATE purpose SET json = ?", [json.dumps(self._identity)])
            self._database.execute(f"PRAGMA user_version = {FORMAT}")
            for task, batches in self._unsaved.items():
                key = _key(task)
                for batch in batches if task.batch_options.rows else self._merge_neighbours(key, batches):
                    data = zlib.compress(json.dumps(_encode(batch)).encode(), level=1)
                    row = (key, batch.indexes[0], batch.indexes[-1] + 1, data)
                    self._database.execute("INSERT OR REPLACE INTO batches VALUES (?, ?, ?, ?)", row)
        self._unsaved.clear()
        self._saved_at = time.monotonic()

    def _merge_neighbours(self, key: str, batches: list[Batch]) -> list[Batch]:
        """Return these batches and the stored ones, with neighbours merged, so that the file stays small."""
        stored = self._database.execute("SELECT start, stop, data FROM batches WHERE job = ?", [key]).fetchall()
        self._database.execute("DELETE FROM batches WHERE job = ?", [key])
        groups: list[list[Batch]] = []
        for batch in sorted([*batches, *(_read_row(*row) for row in stored)], key=lambda batch: batch.indexes[0]):
            if not groups or groups[-1][-1].indexes[-1] + 1 < batch.indexes[0]:
                groups.append([])
            groups[-1].append(batch)
        return [_sum(consecutive) for consecutive in groups]


@contextmanager
def open_checkpoint(
    path: str | os.PathLike[str] | None, identity: Mapping[str, Any], jobs: Sequence[Job]
) -> Iterator[Checkpoint]:
    """Open or make a checkpoint. Refuse one for another `identity`, or whose games read files that have changed."""
    if path is None:
        yield Checkpoint()
        return
    if identity["rules"] is None:
        raise InputError("--checkpoint needs a game in a .py file, so that it can tell if the rules have changed.")
    wanted, home = json.loads(json.dumps(to_plain(identity))), _home(jobs[0])
    try:
        with closing(sqlite3.connect(Path(path).absolute(), timeout=1)) as database:
            stored, version = _claim(database, Path(path), wanted)
            if version == 1 and stored["rules"] == _digest_in_format_1(jobs):
                stored["rules"] = wanted["rules"]
            if origin := _difference(stored, wanted, home):
                raise InputError(
                    f"The checkpoint {path} is from {origin}. Name another file, or delete it to start again."
                )
            checkpoint = _SqliteCheckpoint(database, stored, jobs)
            try:
                yield checkpoint
            finally:
                checkpoint.save()
    except (sqlite3.Error, zlib.error) as error:
        reasons = {"SQLITE_NOTADB": "it is some other kind of file", "SQLITE_BUSY": "another run is using it"}
        reason = reasons.get(getattr(error, "sqlite_errorname", ""), error)
        raise InputError(f"--checkpoint cannot use {path}: {reason}.") from None


def run_identity(command: str, jobs: Sequence[Job], **options: object) -> dict[str, Any]:
    """Return all that decides which games a command plays, under the names that a refusal will use."""
    job = jobs[0]
    given = {"seed": job.seed, "players": job.players, "bots": [bot.label for bot in job.bots], "rotate": job.rotate}
    return {
        "command": command,
        "rules": _digest(jobs) if job.source.file else None,
        **{f"--{name}": value for name, value in (given | {"set": job.settings} | options).items()},
    }


def _digest(jobs: Sequence[Job]) -> str:
    """Hash the jobs' code and data. A bundled game counts by its revision, so that tidying its code changes nothing."""
    digest = hashlib.sha256()
    for job in jobs:
        bundled = {name for name in job.modules if name.startswith(f"{games.__name__}.")}
        revisions = [
            (name, number) for name, number in games.REVISIONS.items() if f"{games.__name__}.{name}" in bundled
        ]
        digest.update(repr([job.source.game_class.__name__, revisions]).encode() + job.cells())
        for file in [*(file for name, file in job.modules.items() if name not in bundled), *job.named_files()]:
            digest.update(opened_files.contents(file))
    return digest.hexdigest()


def _digest_in_format_1(jobs: Sequence[Job]) -> str:
    """Hash the jobs as format 1 did, by the source that the bundled games had then."""
    digest = hashlib.sha256()
    with zipfile.ZipFile(Path(__file__).with_name("format_1_games.zip")) as archive:
        for job in jobs:
            own = job.source.modules
            revision = games.REVISIONS.get(job.source.module.removeprefix(f"{games.__name__}."))
            is_bundled = not job.source.by_path and revision == 1 and job.source.name in archive.namelist()
            rules = archive.read(job.source.name) if is_bundled else b"".join(map(opened_files.contents, own.values()))
            digest.update(hashlib.sha256(rules + job.cells()).hexdigest()[:12].encode() + rules)
            for file in [*(file for name, file in job.modules.items() if name not in own), *job.named_files()]:
                digest.update(opened_files.contents(file))
    return digest.hexdigest()


def _claim(database: sqlite3.Connection, path: Path, identity: dict[str, Any]) -> tuple[dict[str, Any], int]:
    """Lock the file, and lay it out if it is new. Return the identity of its run, and its format."""
    database.execute("PRAGMA locking_mode = EXCLUSIVE")
    with database:
        database.execute("BEGIN EXCLUSIVE")
        [(application, version)] = database.execute("SELECT * FROM pragma_application_id, pragma_user_version")
        if not application and not database.execute("SELECT 1 FROM sqlite_master").fetchall():
            for statement in (
                *_TABLES,
                f"PRAGMA application_id = {_APPLICATION_ID}",
                f"PRAGMA user_version = {FORMAT}",
            ):
                database.execute(statement)
            database.execute("INSERT INTO purpose VALUES (?)", [json.dumps(identity)])
        elif application != _APPLICATION_ID:
            raise InputError(f"--checkpoint cannot use {path}: it is some other kind of file.")
        elif version > FORMAT:
            raise InputError(f"The checkpoint {path} is from a newer Playbench (format {version}). Upgrade to use it.")
        [(stored,)] = database.execute("SELECT json FROM purpose")
    return dict(json.loads(stored)), version or FORMAT


def _difference(stored: dict[str, Any], wanted: dict[str, Any], home: Path) -> str:
    for name, then in stored.items():
        if name != "files" and then != (now := wanted.get(name)):
            origins = {"command": f"`playbench {then}`", "rules": "other rules, data or bot files"}
            return origins.get(name, f"a run with {name} {json.dumps(then)}, not {json.dumps(now)}")
    read = {name: then for name, then in stored.get("files", {}).items() if then is not None}
    changed = (name for name, then in read.items() if then != opened_files.digest(home / name))
    return next((f"before a change to {name}, which the game reads" for name in changed), "")


def _home(job: Job) -> Path:
    """Return the folder from which files are named, so that a game's folder can be moved."""
    return job.source.file.parent if job.source.by_path and job.source.file else Path.cwd().resolve()


def _key(task: Task) -> str:
    job, batch_options = task.job, task.batch_options
    game = [job.version, to_plain(job.settings), job.seed, task.games.start, task.games.stop]
    seats = [[bot.label for bot in job.bots], job.rotate, job.steers]
    returns = [batch_options.rows, batch_options.tally, batch_options.notes, batch_options.max_decisions]
    arguments = (one for bot in job.bots for spec in bot.with_helpers() for one in spec.arguments.values())
    learned = [argument.digest for argument in arguments if getattr(argument, "digest", "")]
    return hashlib.sha256(json.dumps([*game, *seats, *returns, *learned]).encode()).hexdigest()[:24]


def _read_row(start: int, stop: int, data: bytes) -> Batch:
    return _decode(range(start, stop), json.loads(zlib.decompress(data)))


def _sum(consecutive: list[Batch]) -> Batch:
    tally, failed = Tally(), Tally()
    for batch in consecutive:
        tally.merge(batch.tally)
        for failure in batch.failures:
            failed.fail(failure)
    games = range(consecutive[0].indexes[0], consecutive[-1].indexes[-1] + 1)
    faults = list(dict.fromkeys(fault for batch in consecutive for fault in batch.faults))
    return Batch(games, list(failed.failures.values()), tally, faults=faults)


def _encode(batch: Batch) -> dict[str, Any]:
    """Return a batch as plain data that JSON can hold. Changing this needs a new `FORMAT`."""
    tally, rows = batch.tally, batch.rows
    return {
        "failures": [asdict(failure) for failure in batch.failures],
        "verdicts": list(tally.verdicts.items()),
        "scores": [(key, _encode_values(values)) for key, values in tally.scores.items()],
        "stats": [(key, _encode_values(values)) for key, values in tally.stats.items()],
        "order": tally.order,
        "rows": rows and [rows.indexes, rows.winners, rows.sides, rows.scores, list(rows.columns.items())],
        "notes": batch.notes,
        "faults": batch.faults,
    }


def _decode(games: range, data: dict[str, Any]) -> Batch:
    tally = Tally()
    tally.verdicts.update({tuple(key): count for key, count in data["verdicts"]})
    tally.scores.update({tuple(key): _decode_values(values) for key, values in data["scores"]})
    tally.stats.update({tuple(key): _decode_values(values) for key, values in data["stats"]})
    tally.order = {name: tuple(order) for name, order in data["order"].items()}
    rows = None
    if data["rows"]:
        indexes, winners, sides, scores, columns = data["rows"]
        rows = Rows(indexes, winners, sides, scores, {tuple(key): column for key, column in columns})
    failures = [Failure(**failure) for failure in data["failures"]]
    return Batch(games, failures, tally, rows=rows, notes=data["notes"], faults=data["faults"])


def _encode_values(values: Distribution) -> dict[str, Any]:
    return {
        "numbers": list(values.numbers.items()),
        "bits": values._bits,
        "total": values.total.as_integer_ratio(),
        "span": [values.low, values.high] if values.count else None,
        "texts": None if values.too_many_texts else dict(values.texts),
        "text_count": values.text_count,
    }


def _decode_values(data: dict[str, Any]) -> Distribution:
    values = Distribution()
    values.numbers, values._bits, values.total = dict(data["numbers"]), data["bits"], Fraction(*data["total"])
    values.count = sum(values.numbers.values())
    values.low, values.high = data["span"] or (values.low, values.high)
    values.too_many_texts, values.text_count = data["texts"] is None, data["text_count"]
    values.texts = Counter(data["texts"])
    return values
