"""A run's summary and its games, as a workbook or a pair of CSV files."""

import heapq
import os
import pickle
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from playbench.core.errors import InputError
from playbench.core.serialize import label
from playbench.loader.failures import Failure
from playbench.loader.job import Job
from playbench.outputs import Drafts, OutputKind, PathLike, name_for_partial, require_file_name, require_replaceable
from playbench.playtest.result import FORMAT, Frequencies, Result, Statistic
from playbench.sheets.writing import first_rows, write_csv, write_xlsx
from playbench.workers.batch import Batch
from playbench.workers.tally import Rows, StatKey

_Row = list[Any]

_GAMES = OutputKind("an exported list of games", r"game,(seat \d+ bot,)*seat 0 win,.*,failure\n")
_TITLE = r"(Summary,Games\n)?Playbench run,.*\nformat,\d+\n"
_NOTHING_RUN = r"(.*\n){3}seed,0\n(.*\n){2}elapsed_s,0(\.0)?\n"
_RUN_SUMMARY = OutputKind("an export of `playbench run`", f"{_TITLE}(?!{_NOTHING_RUN})", first_rows)
TABLES_SUMMARY = OutputKind("an export of `playbench admin export`", _TITLE + _NOTHING_RUN, first_rows)


def export_files(path: Path, summary: OutputKind) -> dict[Path, OutputKind]:
    """Return the files of an export to `path`, each with its kind."""
    if path.suffix.casefold() == ".csv":
        return {path: _GAMES, path.with_stem(f"{path.stem}-summary"): summary}
    return {path: summary}


class Export:
    """Keeps batches on disk as they come in, since their order and their columns are known only at the end."""

    def __init__(self, path: PathLike, job: Job, overwrite: bool) -> None:
        self._job, self._overwrite = job, overwrite
        self.files = self._check_files(require_file_name(path, "--export", ".csv", ".xlsx"))
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the run)
        self._offsets: dict[int, int] = {}
        self._keys: set[StatKey] = set()

    def add(self, batch: Batch) -> None:
        self._offsets[batch.indexes[0]] = self._spool.tell()
        self._keys.update(batch.tally.stats)
        try:
            pickle.dump((batch.rows, batch.failures), self._spool)
            self._spool.flush()
        except OSError as error:
            with suppress(OSError):
                self._spool.close()
            raise InputError(
                f"{self.files[0]} cannot be written: {error.strerror} in {tempfile.gettempdir()}, where its games are "
                "gathered. Make room there, or name another folder in TMPDIR."
            ) from None

    def write(self, result: Result) -> None:
        """Write the files, all or none. An interrupted run's files go beside an earlier export."""
        self.files = self._check_files(self.files[0] if result.complete else name_for_partial(self.files[0]))
        with Drafts() as drafts:
            self.draft(result, drafts)

    def draft(self, result: Result, drafts: Drafts) -> None:
        """Add the files to `drafts`."""
        order = list(result.stats)
        keys = sorted(
            (key for key in self._keys if key[0] in order), key=lambda key: (order.index(key[0]), key[1] or 0)
        )
        with self._spool:
            if len(self.files) == 1:
                write_xlsx(self.files[0], {"Summary": _summary(result), "Games": self._games(keys)}, drafts)
            else:
                write_csv(self.files[0], self._games(keys), drafts)
                write_csv(self.files[1], _summary(result), drafts)

    def _check_files(self, path: Path) -> list[Path]:
        files = export_files(path, _RUN_SUMMARY)
        inputs = [Path(source).resolve() for source in self._job.data_sources]
        for file, kind in files.items():
            if (real := Path(os.path.realpath(file))) in inputs or real.parent in inputs:
                raise InputError(f"--export {path} would overwrite the game's own data. Choose another name.")
            require_replaceable(file, kind, self._overwrite)
        return list(files)

    def _games(self, keys: list[StatKey]) -> Iterator[_Row]:
        seats = range(self._job.players)
        bots = [f"seat {seat} bot" for seat in seats if self._job.rotate]
        stats = [name if seat is None else f"seat {seat} {name}" for name, seat in keys]
        yield ["game", *bots, *(f"seat {seat} win" for seat in seats), *stats, "failure"]
        for _, offset in sorted(self._offsets.items()):
            self._spool.seek(offset)
            rows, failures = pickle.load(self._spool)
            failed = (self._failed_row(failure, len(keys)) for failure in failures)
            yield from heapq.merge(self._finished_rows(rows, keys) if rows else (), failed, key=lambda row: row[0])

    def _finished_rows(self, rows: Rows, keys: list[StatKey]) -> Iterator[_Row]:
        columns = [rows.columns.get(key, [None] * len(rows.indexes)) for key in keys]
        for index, winners, sides, *values in zip(rows.indexes, rows.winners, rows.sides, *columns, strict=True):
            share = 1 / sides if sides > 1 else 1
            wins = [share if winners >> seat & 1 else 0 for seat in range(self._job.players)]
            yield [index, *self._bot_labels(index), *wins, *values, None]

    def _failed_row(self, failure: Failure, stats: int) -> _Row:
        blanks = [None] * (self._job.players + stats)
        return [failure.index, *self._bot_labels(failure.index), *blanks, f"{failure.kind}: {failure.message}"]

    def _bot_labels(self, index: int) -> list[str]:
        return [bot.label for bot in self._job.bots_by_seat(index)] if self._job.rotate else []


def _summary(result: Result) -> Iterator[_Row]:
    yield ["Playbench run", result.game]
    facts = ("games", "failed", "complete", "seed", "rules", "compiled", "elapsed_s", "tie_share")
    yield from [["format", FORMAT], *([fact, getattr(result, fact)] for fact in facts)]
    if result.params:
        yield from [[], ["Parameter", "Value"]]
        yield from ([name, v if isinstance(v, int | float) else label(v)] for name, v in result.params.items())
    for title, standings in [("Seat", result.seats), *[("Entrant", result.bots)] * result.rotate]:
        yield from [[], [title, "Bot", "Win share", "95% from", "95% to", "Mean score"]]
        yield from ([at, one.bot, one.win_share, *one.interval, one.mean_score] for at, one in enumerate(standings))
    numbers = {name: figures for name, figures in result.stats.items() if isinstance(figures, Statistic)}
    for position, (name, figures) in enumerate(numbers.items()):
        if position == 0:
            yield from [[], ["Statistic", "Mean", "Zero or less", *(f"Percentile {p:g}" for p in figures.percentiles)]]
        yield [name, figures.mean, figures.positive_at, *figures.percentiles.values()]
    for name, texts in result.stats.items():
        if isinstance(texts, Frequencies):
            yield from [[], [name, "Share"]]
            yield from ([text, share] for text, share in texts.frequencies.items())
