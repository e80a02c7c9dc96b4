"""The pool of workers: sharing games among them so that each is played exactly once, despite hangs and crashes."""

import math
import queue
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import Self

from playbench.core.errors import PlaybenchError
from playbench.loader.job import Job
from playbench.workers.batch import NATIVE, Batch, BatchOptions, play_batch, play_lesson
from playbench.workers.tasks import Task, pack
from playbench.workers.when_to_compile import CompileOptions
from playbench.workers.worker import Worker, WorkerLostError
from playbench.workers.worker_main import PackedJob, WorkerPaths

_MAX_FALSE_STARTS = 3

_Arrival = tuple[Task, Batch]
_Arrivals = queue.Queue[_Arrival | Exception | None]
"""A slot sends None when it has finished."""


class ClusterLostError(PlaybenchError):
    """The cluster has failed, or has lost all its workers."""

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} With --checkpoint, the same command would go on from here.")


class WorkerSlot:
    """One core's worth of play: a worker, and the retries after it hangs or dies."""

    def __init__(
        self,
        packed: PackedJob,
        timeout: float,
        paths: WorkerPaths | None = None,
        info: Callable[[str], None] | None = None,
    ) -> None:
        self.worker = Worker(packed, timeout, paths=paths)
        self._info = info
        self._native_losses = 0

    def start(self) -> None:
        self.worker.start()

    def close(self) -> None:
        self.worker.close()

    def play(
        self,
        packed: PackedJob,
        games: Sequence[int],
        batch_options: BatchOptions,
        compile_options: CompileOptions | None,
    ) -> Batch:
        """Play some unbroken stretch of the games: as a rule all, unless one hangs or kills the worker."""
        self.worker.set_job(packed)
        if compile_options and self._native_losses == _MAX_FALSE_STARTS:
            return replace(self.play(packed, games, batch_options, None), refusal="native code keeps hanging or dying.")
        suspect, false_starts = None, 0
        while True:
            try:
                return self._play(games, batch_options, compile_options)
            except WorkerLostError as lost:
                culprit, compile_options = lost.failure.index, None
                if culprit == NATIVE:  # only Python can tell which game it was, and at which line
                    self._native_losses += 1
                elif culprit in games:
                    games = games[games.index(culprit) :][:1]
                    if lost.failure.kind == "hung" or culprit == suspect:
                        return Batch(games, [lost.failure])
                    suspect = culprit  # something outside may have killed the worker, so the game gets a second chance
                elif (false_starts := false_starts + 1) == _MAX_FALSE_STARTS:
                    raise

    def _play(self, games: Sequence[int], batch_options: BatchOptions, compile_options: CompileOptions | None) -> Batch:
        if compile_options is None:
            return self._call(play_batch, games, batch_options)
        began = time.perf_counter()
        from playbench.workers import native

        if compile_options.may_build and self._info:
            info, self._info = self._info, None
            if not self.worker.call(native.is_built):
                info("Compiling the rules. That takes a few seconds, once for each version of them.")
        waited = time.perf_counter() - began
        batch = self._call(native.play_batch, games, batch_options, compile_options)
        batch.compile_seconds += waited
        return batch

    def _call(
        self, play: Callable[..., Batch], games: Sequence[int], batch_options: BatchOptions, *rest: object
    ) -> Batch:
        if batch_options.lesson is None:
            return self.worker.call(play, games, batch_options, *rest)
        return self.worker.call(play_lesson, play, games, batch_options, *rest)


class WorkerPool:
    """Shares out games. A thread for each slot claims the next few, has them played, and hands them in."""

    batch_seconds = 0.15
    max_batch_size = 20_000

    def __init__(self, slots: int, local_worker: Worker) -> None:
        self.slots = slots
        self.local_worker = local_worker
        """A worker on this machine, which may be used for checks while no games are being played."""
        self.compile_options: CompileOptions | None = None
        """How to compile, if at all. It may be set at any time, since native code gives the same games."""
        self._lock = threading.Lock()
        self._waiting: deque[tuple[Task, range]] = deque()
        self._games_waiting = 0
        self._sizes: dict[object, int] = {}
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._is_closed = True
        self.local_worker.close()

    def compile_options_for(self, task: Task) -> CompileOptions | None:
        specs = (one for spec in task.job.bots for one in spec.with_helpers())
        needs_python = task.batch_options.needs_plain or any(spec.needs_python for spec in specs)
        return None if needs_python else self.compile_options

    def start(self, task: Task) -> None:
        """Have the workers ready, so that starting them does not count as play."""

    def play_on(self, slot: int, task: Task, games: range) -> Batch:
        raise NotImplementedError

    def play(self, work: Iterable[tuple[Task, range]]) -> Iterator[_Arrival | None]:
        """Yield the batches as they come in, and None now and then while there is none."""
        for task, games in reversed(list(work)):
            self._put_back(task, games)
        arrivals: _Arrivals = queue.Queue(self.slots)  # bounded, or workers that outrun us fill our memory
        slots = min(self.slots, self._games_waiting)
        for slot in range(slots):
            threading.Thread(target=self._run_slot, args=(slot, arrivals), daemon=True).start()
        while slots:
            try:
                arrival = arrivals.get(timeout=0.1)
            except queue.Empty:
                yield None
                continue
            if isinstance(arrival, Exception):
                raise arrival
            slots -= arrival is None
            yield arrival

    def sample(self, task: Task, enough: Callable[[list[Batch]], bool]) -> list[Batch]:
        """Play a task's first games in one slot, keeping their rows, until there are `enough`."""
        task = replace(task, batch_options=BatchOptions(rows=True))
        batches: list[Batch] = []
        waiting, size = [task.games], 1
        while waiting and not (batches and enough(batches)):
            games = waiting.pop(0)
            batches.append(self.play_on(0, task, games[:size]))
            waiting[:0] = unplayed_ranges(games, [batches[-1].indexes])
            size = self._next_size(batches[-1])
        return batches

    def _run_slot(self, slot: int, arrivals: _Arrivals) -> None:
        try:
            while claim := self._claim():
                task, games = claim
                batch = self.play_on(slot, task, games)
                for rest in reversed(unplayed_ranges(games, [batch.indexes])):
                    self._put_back(task, rest)
                self._sizes[_speed_key(task)] = 1 if task.batch_options.log else self._next_size(batch)
                self._hand_in((task, batch), arrivals)
            self._hand_in(None, arrivals)
        except Exception as error:
            self._hand_in(error, arrivals)

    def _hand_in(self, arrival: _Arrival | Exception | None, arrivals: _Arrivals) -> None:
        while not self._is_closed:
            with suppress(queue.Full):
                arrivals.put(arrival, timeout=0.1)
                return

    def _claim(self) -> tuple[Task, range] | None:
        with self._lock:
            if self._is_closed or not self._waiting:
                return None
            task, games = self._waiting.popleft()
            fair_share = self._games_waiting // self.slots  # so that the slots end together
            size = max(1, min(self._sizes.get(_speed_key(task), 1), fair_share, len(games)))
            if task.batch_options.lesson is not None:  # its networks go with every batch, so there are few
                size = min(math.ceil(len(task.games) / self.slots), len(games))
            if size < len(games):
                self._waiting.appendleft((task, games[size:]))
            self._games_waiting -= size
            return task, games[:size]

    def _put_back(self, task: Task, games: range) -> None:
        with self._lock:
            if games:
                self._waiting.appendleft((task, games))
                self._games_waiting += len(games)

    def _next_size(self, batch: Batch) -> int:
        games = len(batch.indexes)
        in_time = games * self.batch_seconds / batch.seconds if batch.seconds else 1
        return max(1, min(int(in_time), 4 * games, self.max_batch_size))


class LocalPool(WorkerPool):
    """A pool whose workers are processes on this machine."""

    def __init__(
        self,
        job: Job,
        workers: int,
        timeout: float,
        info: Callable[[str], None] | None = None,
        logs_files: bool = False,
    ) -> None:
        packed, paths = pack(job), WorkerPaths(sys.path.copy(), logs_files=logs_files)
        self._slots = [WorkerSlot(packed, timeout, paths, None if slot else info) for slot in range(workers)]
        super().__init__(workers, self._slots[0].worker)

    def __exit__(self, *error: object) -> None:
        super().__exit__()
        for slot in self._slots:
            slot.close()

    def start(self, task: Task) -> None:
        slots = self._slots[: len(task.games)]
        pool = ThreadPoolExecutor(len(slots))
        try:
            list(pool.map(WorkerSlot.start, slots))
        finally:
            pool.shutdown(wait=False)

    def play_on(self, slot: int, task: Task, games: range) -> Batch:
        return self._slots[slot].play(task.packed, games, task.batch_options, self.compile_options_for(task))


def unplayed_ranges(games: range, played: Iterable[Sequence[int]]) -> list[range]:
    """Return the ranges of `games` that are not yet `played`."""
    left, start = [], games.start
    for indexes in sorted(played, key=lambda indexes: indexes[0]):
        left.append(range(start, indexes[0]))
        start = indexes[-1] + 1
    return [indexes for indexes in [*left, range(start, games.stop)] if indexes]


def _speed_key(task: Task) -> object:
    """Return a key that is equal for tasks whose games take about as long."""
    return tuple(bot.label for bot in task.job.bots), repr(task.job.settings), task.batch_options
