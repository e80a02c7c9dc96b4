"""A `Task`, which is a range of a job's games, and its results so far."""

import functools
import io
import os
import sys
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle

from playbench.core.errors import InputError, nearest
from playbench.loader.importing import is_importable
from playbench.loader.job import Job
from playbench.workers.batch import Batch, BatchOptions
from playbench.workers.tally import Rows, Tally
from playbench.workers.worker_main import PackedJob

_PICKLING = threading.Lock()


@dataclass(frozen=True, eq=False)
class Task:
    """A piece of work for the workers: which games of which job, and what to bring back."""

    job: Job
    games: range
    batch_options: BatchOptions
    _pack: Callable[[], PackedJob]

    @classmethod
    def of(cls, job: Job, games: range, batch_options: BatchOptions = BatchOptions()) -> "Task":  # noqa: B008 (it is frozen)
        return cls(job, games, batch_options, functools.cache(functools.partial(pack, job)))

    @property
    def packed(self) -> PackedJob:
        """The job, which is packed only now, as its bots may have had to learn first."""
        return self._pack()


class TaskResults:
    """What has come of a task so far."""

    def __init__(self, task: Task, sink: Callable[[Batch], None] | None = None) -> None:
        """Start with no games. A `sink` takes the batches' rows, which are otherwise kept here."""
        self.task = task
        self.tally = Tally()
        self.warnings = PlayWarnings()
        self.categories: set[str] = set()
        self.played = 0
        self._sink = sink
        self._kept: list[Batch] = []

    def add(self, batch: Batch) -> None:
        self.played += len(batch.indexes)
        self.tally.merge(batch.tally)
        for failure in batch.failures:
            self.tally.fail(failure)
        self.categories |= batch.categories
        self.warnings.add(batch)
        if self._sink:
            self._sink(batch)
        elif batch.rows:
            self._kept.append(Batch(batch.indexes, [], rows=batch.rows, notes=batch.notes))

    @property
    def rows(self) -> list[Rows]:
        return [batch.rows for batch in self._kept if batch.rows]

    @property
    def notes(self) -> dict[int, Any]:
        """The observer's notes, by game and in order."""
        batches = sorted(self._kept, key=lambda batch: batch.indexes[0])
        return {index: note for batch in batches for index, note in zip(batch.indexes, batch.notes, strict=False)}


class PlayWarnings:
    """Signs, in a run's batches, that its games are not what the designer meant."""

    def __init__(self, batches: Iterable[Batch] = ()) -> None:
        self._idle: dict[tuple[str, str], list[str]] | None = None
        self._games = self._rounds = 0
        for batch in batches:
            self.add(batch)

    def add(self, batch: Batch) -> None:
        if rounds := batch.tally.stats.get(("rounds", None)):
            self._games += rounds.count
            self._rounds += int(rounds.total + batch.tally.stats["decisions", None].total)
        if batch.idle is not None:
            self._idle = {key: met for key, met in batch.idle.items() if self._idle is None or key in self._idle}

    def in_words(self) -> list[str]:
        if self._games and not self._rounds:
            return ["Every game was over before its first round. Look at is_over()."]
        return [
            f"The bot {bot!r} was never asked to choose in a decision called {decision!r}. {nearest(decision, met)}"
            for (bot, decision), met in (self._idle or {}).items()
            if met
        ]


# Pickling a job


def pack(job: Job) -> PackedJob:
    """Pickle a job for a worker. What a file defines goes by name, and what a notebook defines goes by value."""
    job = job.with_learned_bots()
    helpers = [helper for spec in job.bots for helper in spec.with_helpers()]
    code = [job.source.game_class, *(binding[0] for spec in helpers for binding in spec.bindings.values())]
    names = {getattr(one, "__module__", "__main__") for one in code} - {name for _, name in job.files} - {"__main__"}
    with _PICKLING:
        whole = [sys.modules[name] for name in names if name in sys.modules and not is_importable(name)]
        for module in whole:
            cloudpickle.register_pickle_by_value(module)
        try:
            _JobPickler(pickled := io.BytesIO()).dump(job)
            return PackedJob([(str(file), name) for file, name in job.files], pickled.getvalue())
        except Exception as error:  # what cannot be pickled may raise anything
            if bot := next((spec for spec in job.bots if not _can_be_pickled(spec)), None):
                raise InputError(
                    f"The bot {bot.label!r} cannot be sent to the workers: {error}. Define it, and whatever it "
                    "uses, at the top level of a .py file, not inside a function."
                ) from None
            raise InputError(f"The game cannot be sent to the workers: {error}. Put it in a .py file.") from None
        finally:
            for module in whole:
                cloudpickle.unregister_pickle_by_value(module)


def _can_be_pickled(value: object) -> bool:
    try:
        _JobPickler(io.BytesIO()).dump(value)
    except Exception:
        return False
    return True


class _JobPickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """Pickle a cached function by value too, without its cache, if a worker could not find it by name."""
        if isinstance(value, functools._lru_cache_wrapper) and not _is_found_by_name(value):
            return _with_cache, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)

    def persistent_id(self, value: object) -> list[Any] | None:
        """Mark paths, since a cluster's worker finds their files elsewhere, and may run another system."""
        if type(value) is str:
            return [os.fsencode(value), True] if os.path.isabs(value) else None  # noqa: PTH117 (for speed)
        if isinstance(value, Path):
            return [os.fsencode(value if value.is_absolute() else value.as_posix()), False]
        return None


def _is_found_by_name(function: Any) -> bool:
    found: Any = sys.modules.get(function.__module__)
    for name in function.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is function and is_importable(function.__module__)


def _with_cache(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
