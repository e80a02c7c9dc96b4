"""Where games get played: this machine or a cluster, compiled or plain, with or without a checkpoint."""

import os
import signal
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, Self

from playbench.core.errors import InputError, RulesError, nearest
from playbench.playtest.checkpoint import Checkpoint, open_checkpoint
from playbench.playtest.compiler.choice import MODES, Mode, compiling_aside, go_compiled
from playbench.playtest.crew import Crew, LocalCrew, without
from playbench.playtest.defaults import TIMEOUT
from playbench.playtest.job import Job, require_timeout
from playbench.playtest.ledger import Ledger
from playbench.playtest.progress import Reporter
from playbench.playtest.stage import Batch

MOST_WORKERS = 256

_MOST_GAMES_LOST = 10
_HOPELESS_SECONDS = 15.0


class GivenUpError(RulesError):
    """So many games fail that there is no use in playing more."""


@dataclass(frozen=True)
class Means:
    """How games are played. None of it changes how they come out."""

    workers: int | None = None
    cluster: str | None = None
    checkpoint: str | os.PathLike[str] | None = None
    mode: Mode = "auto"
    timeout: float = TIMEOUT

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers not in range(1, MOST_WORKERS + 1):
            raise InputError(f"--workers must be from 1 to {MOST_WORKERS}, not {self.workers!r}.")
        if self.workers is not None and self.cluster is not None:
            raise InputError("--workers is for this machine. With --cluster, all the cluster's workers play.")
        if self.mode not in MODES:
            raise InputError(f"--compile cannot be {self.mode!r}. {nearest(str(self.mode), MODES)}")
        require_timeout(self.timeout)


class Bench:
    """Plays orders for one game's rules, with any of its bots, parameters and workbooks."""

    def __init__(self, jobs: Sequence[Job], means: Means, reporter: Reporter, checkpoint: Checkpoint) -> None:
        """Between them, the `jobs` use every file that an order will."""
        self.reporter = reporter
        self.seconds = 0.0
        """The time spent in playing and tallying."""
        self.is_complete = False
        """Whether the block of `open_bench` ran to its end."""
        self._jobs = jobs
        self._means = means
        self._checkpoint = checkpoint
        self._exits = ExitStack()
        self._lost = self._failed = self._played = 0

    def __enter__(self) -> Self:
        self._jobs[0].rules()  # so that a fault in prepare() is met once, here, rather than by every worker
        self._crew = self._exits.enter_context(self._hire())
        return self

    def __exit__(self, *error: object) -> None:
        self._exits.close()

    @property
    def is_compiled(self) -> bool:
        return self._crew.bundle is not None

    def prepare(self, ledger: Ledger, expected_games: int) -> list[Batch]:
        """Compile now if that pays for a run, and start the workers. It may play the run's first games to find out."""
        order, means = ledger.order, self._means
        played: list[Batch] = []
        if not order.wants.needs_plain:
            played = go_compiled(order, expected_games, self._crew, means.mode, means.timeout, self.reporter)
        played = [] if self._checkpoint.knows(order) else played
        if sum(len(batch.indexes) for batch in played) < len(order.games):
            self._crew.start(order)
        return played

    def hasten(self, jobs: Sequence[Job], plain_seconds: float) -> None:
        """Compile while play goes on, if that pays for so much work on such `jobs`."""
        means = self._means
        self._exits.enter_context(
            compiling_aside(jobs, plain_seconds, self._crew, means.mode, means.timeout, self.reporter)
        )

    def fill(self, ledgers: Sequence[Ledger], played: Sequence[Batch] = ()) -> None:
        """Play each ledger's order. Some games of the first may have been `played` already."""
        by_order = {ledger.order: ledger for ledger in ledgers}
        began = time.perf_counter() - self.seconds - sum(batch.seconds for batch in played)
        left = sum(len(order.games) for order in by_order)
        with self.reporter.progress(left), _ctrl_c_deferred() as interrupted:
            for batch in played:
                self._checkpoint.record(ledgers[0].order, batch)
            work = []
            for order, ledger in by_order.items():
                done = []
                for batch in played if played and ledger is ledgers[0] else self._checkpoint.recall(order):
                    self._enter(ledger, batch)
                    done.append(batch.indexes)
                    left -= len(batch.indexes)
                work += [(order, games) for games in without(order.games, done)]
            for arrival in self._crew.play(work):
                if arrival:
                    order, batch = arrival
                    self._checkpoint.record(order, batch)
                    self._enter(by_order[order], batch)
                    left -= len(batch.indexes)
                self.seconds = time.perf_counter() - began
                if interrupted.is_set():
                    raise KeyboardInterrupt
                if left:
                    self._give_up_if_hopeless()
            self.seconds = time.perf_counter() - began

    def _hire(self) -> Crew:
        means, notify = self._means, self.reporter.notify
        if means.cluster is None:
            return LocalCrew(self._jobs[0], means.workers or _usable_cores(), means.timeout, notify)
        from playbench.playtest.cluster.crew import ClusterCrew

        return ClusterCrew(means.cluster, self._jobs, means.timeout, self.reporter)

    def _enter(self, ledger: Ledger, batch: Batch) -> None:
        ledger.enter(batch)
        self._played += len(batch.indexes)
        for failure in batch.failures:
            self._failed += failure.games
            self._lost += failure.games * failure.is_lost
        for fault in batch.faults:
            self.reporter.notify(f"Do not trust these results: {fault}")
        self.reporter.advance(batch)

    def _give_up_if_hopeless(self) -> None:
        if self._lost >= _MOST_GAMES_LOST:
            raise GivenUpError(f"Giving up: {self._lost} games have hung or killed their worker.")
        if self._played == self._failed > 1 and self.seconds > _HOPELESS_SECONDS:
            raise GivenUpError("Giving up: every game so far has failed.")


@contextmanager
def open_bench(jobs: Sequence[Job], purpose: Mapping[str, Any], means: Means, reporter: Reporter) -> Iterator[Bench]:
    """A bench with its checkpoint. Ctrl-C, or hopeless rules, end the block early and leave it incomplete."""
    with (
        open_checkpoint(means.checkpoint, purpose, jobs, means.timeout) as checkpoint,
        Bench(jobs, means, reporter, checkpoint) as bench,
    ):
        try:
            yield bench
            bench.is_complete = True
        except KeyboardInterrupt:
            pass
        except GivenUpError as reason:
            reporter.notify(str(reason))


@contextmanager
def _ctrl_c_deferred() -> Iterator[threading.Event]:
    """Turn Ctrl-C into a flag, so that it cannot strike halfway through entering a batch."""
    interrupted = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield interrupted
        return
    usual = signal.signal(signal.SIGINT, lambda number, frame: interrupted.set())
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, usual)


def _usable_cores() -> int:
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, MOST_WORKERS)
