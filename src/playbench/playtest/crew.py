"""Sharing a run's games among workers, so that each is played exactly once whatever befalls them."""

import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from playbench.core.errors import RulesError
from playbench.playtest.job import Job
from playbench.playtest.stage import IDLE, Batch, Wants, play_batch
from playbench.playtest.worker import Worker, WorkerLostError

_BATCH_SECONDS = 0.15
_LARGEST_BATCH = 20_000
_MOST_FALSE_STARTS = 3

_Arrivals = queue.Queue[Batch | Exception | None]
"""A lane sends None when it has finished."""


class Crew:
    """Each of its lanes is a thread that keeps one worker busy: a compiled one if there is a bundle."""

    def __init__(self, job: Job, workers: int, timeout: float, notify: Callable[[str], None]) -> None:
        self._job = job
        self._timeout = timeout
        self._notify = notify
        self._plain = [Worker(job, timeout) for _ in range(workers)]
        self._fast: list[Worker] = []
        self._lock = threading.Lock()
        self._waiting = range(0)
        self._losses = 0
        self._is_closed = False
        self.is_compiled = False

    def __enter__(self) -> "Crew":
        return self

    def __exit__(self, *error: object) -> None:
        self._is_closed = True
        self._waiting = range(0)
        for worker in self._plain + self._fast:
            worker.close()

    def reproduces(self, sample: list[Batch], bundle: Path) -> bool:
        """Whether the compiled rules give the same games as a plain `sample`. If not, it says why."""
        with Worker(self._job, self._timeout, bundle) as worker:
            for expected in (batch for batch in sample if not any(failure.is_lost for failure in batch.failures)):
                try:
                    problem = _difference(expected, worker.call(play_batch, expected.indexes, Wants(rows=True)))
                except RulesError as error:
                    problem = f"the compiled rules failed. {error}"
                if problem:
                    self._notify(f"Running plain: {problem}")
                    return False
        return True

    def adopt(self, bundle: Path) -> None:
        """Play compiled from now on."""
        self._fast = [Worker(self._job, self._timeout, bundle) for _ in self._plain]
        self.is_compiled = True

    def for_trial(self, job: Job) -> "Crew":
        return Crew(job, 1, self._timeout, self._notify)

    def start(self, lanes: int) -> None:
        """Have the first workers ready, so that starting them does not count as play."""
        workers = (self._fast if self.is_compiled else self._plain)[:lanes]
        pool = ThreadPoolExecutor(len(workers))
        try:
            list(pool.map(Worker.start, workers))
        finally:
            pool.shutdown(wait=False)

    def sample(self, games: range, enough: Callable[[list[Batch]], bool]) -> list[Batch]:
        """Play the first of `games` plain, keeping their rows, until there are `enough`."""
        batches: list[Batch] = []
        size = 1
        while games and not (batches and enough(batches)):
            batches += self._play_plain(0, games[:size], Wants(rows=True))
            games, size = games[size:], _next_size(batches[-1])
        return batches

    def play(self, games: range, wants: Wants) -> Iterator[Batch | None]:
        """The batches as they come in, with a None now and then while there is none."""
        self._waiting = games
        arrivals: _Arrivals = queue.Queue(len(self._plain))  # bounded, or workers that outrun us fill our memory
        lanes = min(len(self._plain), len(games))
        for lane in range(lanes):
            threading.Thread(target=self._keep_busy, args=(lane, wants, arrivals), daemon=True).start()
        while lanes:
            try:
                arrival = arrivals.get(timeout=0.1)
            except queue.Empty:
                yield None
                continue
            if isinstance(arrival, Exception):
                raise arrival
            lanes -= arrival is None
            yield arrival

    def _keep_busy(self, lane: int, wants: Wants, arrivals: _Arrivals) -> None:
        size = 1
        try:
            while games := self._claim(1 if wants.log else size):
                fast = self._play_fast(lane, games, wants) if self.is_compiled else None
                for batch in [fast] if fast else self._play_plain(lane, games, wants):
                    self._deliver(batch, arrivals)
                    size = _next_size(batch)
            self._deliver(None, arrivals)
        except Exception as error:
            self._deliver(error, arrivals)

    def _deliver(self, arrival: Batch | Exception | None, arrivals: _Arrivals) -> None:
        while not self._is_closed:
            with suppress(queue.Full):
                arrivals.put(arrival, timeout=0.1)
                return

    def _claim(self, size: int) -> range:
        with self._lock:
            size = max(1, min(size, len(self._waiting) // len(self._plain)))  # so that the lanes end together
            games, self._waiting = self._waiting[:size], self._waiting[size:]
            return games

    def _play_fast(self, lane: int, games: range, wants: Wants) -> Batch | None:
        """None if the games must be played plain. Only plain code can tell the line at which a game fails."""
        try:
            batch = self._fast[lane].call(play_batch, games, wants)
        except WorkerLostError:
            self._losses += 1
            if self._losses == _MOST_FALSE_STARTS:
                self._drop_bundle("its workers keep hanging or dying.")
            return None
        failed = [failure.index for failure in batch.failures]
        retold = [failure for plain in self._play_plain(lane, failed, Wants()) for failure in plain.failures]
        if problem := _difference(Batch(games, retold), Batch(games, batch.failures)):
            self._drop_bundle(problem)
            return None
        batch.failures = retold
        return batch if len(batch.indexes) == len(games) else None

    def _play_plain(self, lane: int, games: Sequence[int], wants: Wants) -> Iterator[Batch]:
        waiting = [games]
        suspect, false_starts = IDLE, 0
        while waiting:
            if not (games := waiting.pop()):
                continue
            try:
                batch = self._plain[lane].call(play_batch, games, wants)
            except WorkerLostError as lost:
                culprit = lost.failure.index
                if culprit not in games:
                    if (false_starts := false_starts + 1) == _MOST_FALSE_STARTS:
                        raise
                    waiting.append(games)
                    continue
                at = games.index(culprit)
                if lost.failure.kind == "hung" or culprit == suspect:
                    waiting += [games[at + 1 :], games[:at]]
                    yield Batch(games[at : at + 1], [lost.failure])
                else:  # something outside may have killed the worker, so the game gets a second chance
                    waiting += [games[at + 1 :], games[:at], games[at : at + 1]]
                    suspect = culprit
            else:
                waiting.append(games[len(batch.indexes) :])
                yield batch

    def _drop_bundle(self, problem: str) -> None:
        with self._lock:
            if self.is_compiled:
                self.is_compiled = False
                self._notify(f"Going on plain, without the compiled rules: {problem}")


def _next_size(batch: Batch) -> int:
    games = len(batch.indexes)
    in_time = games * _BATCH_SECONDS / batch.seconds if batch.seconds else 1
    return max(1, min(int(in_time), 4 * games, _LARGEST_BATCH))


def _difference(plain: Batch, compiled: Batch) -> str:
    """How the same games came out differently when compiled, if they did."""
    fail_plain = {failure.index for failure in plain.failures}
    for failure in compiled.failures:
        if failure.index not in fail_plain:
            return (
                f"game {failure.index} fails only when compiled ({failure.message}). Declare every attribute "
                "in its class, with a type that fits all its values."
            )
    if plain.rows != compiled.rows or len(fail_plain) != len(compiled.failures):
        return "compiled, the same seeds gave other games. `playbench check` may say why."
    return ""
