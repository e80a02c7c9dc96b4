"""Where games get played: this machine or a cluster, compiled or plain, with or without a checkpoint."""

import math
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from playbench.checks.automatic import lookahead_fault, require_true_figures
from playbench.checks.findings import Finding
from playbench.core.errors import InputError, RulesError, nearest
from playbench.loader.defaults import DEFAULT_TIMEOUT
from playbench.loader.failures import format_place
from playbench.loader.job import Job, require_timeout
from playbench.playtest.checkpoint import Checkpoint, open_checkpoint
from playbench.workers.batch import Batch, LoadedJob
from playbench.workers.pool import LocalPool, WorkerPool, unplayed_ranges
from playbench.workers.progress import Reporter
from playbench.workers.tasks import Task, TaskResults, pack
from playbench.workers.when_to_compile import ALWAYS_COMPILED_GAMES, COMPILE_MODES, CompileMode, compile_options_for

A = ParamSpec("A")
T = TypeVar("T")

_MAX_WORKERS = 256

_PACKAGE = Path(__file__).parent.parent
_RULES_ALONE, _SEARCH = ":rules", ":search"
"""What is checked besides the bots. No bot has such a name."""
_MAX_GAMES_LOST = 10
_MAX_SECONDS_ALL_FAILING = 15.0


class GivenUpError(RulesError):
    """So many games fail that there is no use in playing more."""


@dataclass(frozen=True)
class RunOptions:
    """Where and how games are played. None of it changes how they come out."""

    workers: int | None = None
    cluster: str | None = None
    checkpoint: str | os.PathLike[str] | None = None
    mode: CompileMode = "auto"
    timeout: float = DEFAULT_TIMEOUT

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers not in range(1, _MAX_WORKERS + 1):
            raise InputError(f"--workers must be from 1 to {_MAX_WORKERS}, not {self.workers!r}.")
        if self.workers is not None and self.cluster is not None:
            raise InputError("--workers is for this machine. With --cluster, all the cluster's workers play.")
        if self.mode not in COMPILE_MODES:
            raise InputError(f"--compile cannot be {self.mode!r}. {nearest(str(self.mode), COMPILE_MODES)}")
        require_timeout(self.timeout)


class Runner:
    """Plays tasks for one game's rules, from the checkpoint where it can and otherwise in a pool of workers."""

    def __init__(
        self, jobs: Sequence[Job], run_options: RunOptions, reporter: Reporter, checkpoint: Checkpoint
    ) -> None:
        """Prepare to play. Between them, the `jobs` must use every file that a task will."""
        self.reporter = reporter
        self.seconds = 0.0
        """The time spent in playing and tallying."""
        self.is_complete = False
        """Whether the block of `open_runner` ran to its end."""
        self._jobs = jobs
        self._run_options = run_options
        self._checkpoint = checkpoint
        self._exits = ExitStack()
        self._lost = self._failed = self._played = self._native = self._fallen_back = 0
        self._compile_seconds = 0.0
        self.uses_library = jobs[0].uses_library
        self._checked: set[tuple[object, str]] = set()

    def __enter__(self) -> Self:
        self._jobs[0].factory()  # so that a fault in prepare() is met once, here, rather than by every worker
        learn_bots(self._jobs, self._run_options, self.reporter)
        with ExitStack() as exits:
            self._pool = exits.enter_context(self._make_pool())
            for job in self._jobs:
                self._check(job, version=(job.source, job.data, repr(job.settings)))
            self._exits = exits.pop_all()
        self.consider_compiling(0)
        return self

    def __exit__(self, *error: object) -> None:
        self._exits.close()

    @property
    def is_compiled(self) -> bool:
        """Whether games were played natively, and more of them than had to fall back to Python."""
        return self._native > self._fallen_back

    @property
    def may_compile(self) -> bool:
        return self._run_options.mode != "never"

    @property
    def native_games(self) -> int:
        return self._native

    def prepare(self, task: Task, expected_games: int) -> None:
        """Start the workers for a run, and have them compile at once if it is plain already that this pays."""
        self._run_checks(task.job)
        self._pool.start(task)
        specs, factors = zip(*(spec.for_trial() for spec in task.job.bots), strict=True)
        if expected_games >= ALWAYS_COMPILED_GAMES:
            self.consider_compiling(math.inf)
        elif self._run_options.mode == "auto" and max(factors) > 1:  # one game with the real bots may take minutes
            trial = self._pool.play_on(0, Task.of(task.job.with_bots(list(specs)), range(1)), range(1))
            self.consider_compiling(trial.seconds * max(factors) * max(expected_games, self._pool.slots))

    def consider_compiling(self, plain_seconds: float) -> None:
        """Have the workers compile from now on, if that pays for work of `plain_seconds` in plain Python."""
        run_options, pool = self._run_options, self._pool
        if pool.compile_options is None or not pool.compile_options.may_build:
            compile_options = compile_options_for(
                run_options.mode, plain_seconds / pool.slots, self.uses_library, run_options.timeout
            )
            pool.compile_options = compile_options or pool.compile_options

    def play_tasks(self, all_results: Sequence[TaskResults], shows_progress: bool = True) -> None:
        """Play the task of each of the results, and add the batches to them."""
        by_task = {results.task: results for results in all_results}
        for task in by_task:
            self._run_checks(task.job)
        began = time.perf_counter() - self.seconds - self._compile_seconds
        left = sum(len(task.games) for task in by_task)
        with self.reporter.progress(left) if shows_progress else nullcontext(), defer_ctrl_c() as interrupted:
            work = []
            for task, results in by_task.items():
                done = []
                for batch in self._checkpoint_for(task).recall(task):
                    self._add(results, batch)
                    done.append(batch.indexes)
                    left -= len(batch.indexes)
                work += [(task, games) for games in unplayed_ranges(task.games, done)]
            arrivals = 0
            for arrival in self._pool.play(work):
                if arrival:
                    task, batch = arrival
                    self._add(by_task[task], batch)
                    self._checkpoint_for(task).record(task, batch)
                    left -= len(batch.indexes)
                    arrivals += 1
                    # A worker's first game may include a library's warming up, and a game that hangs says nothing.
                    if (
                        arrivals > self._pool.slots
                        and not any(one.is_lost for one in batch.failures)
                        and not task.batch_options.needs_plain
                    ):
                        self.consider_compiling(batch.seconds / len(batch.indexes) * left)
                self.seconds = time.perf_counter() - began - self._compile_seconds
                if interrupted.is_set():
                    raise KeyboardInterrupt
                if left:
                    self._give_up_if_failing()
            self.seconds = time.perf_counter() - began - self._compile_seconds

    def call(self, job: Job, function: Callable[Concatenate[LoadedJob, A], T], *arguments: A.args, **_: A.kwargs) -> T:
        """Return `function(loaded_job, *arguments)`, run in a worker on this machine."""
        self._pool.local_worker.set_job(pack(job))
        return self._pool.local_worker.call(function, *arguments, **_)

    def lookahead_fault(self, job: Job) -> Finding | None:
        """Return the fault, if there is one, by which a bot that looks ahead would know a secret."""
        return lookahead_fault(job, self._pool.local_worker)

    def _checkpoint_for(self, task: Task) -> Checkpoint:
        """Return where a task's games are kept. Those of a lesson are not, as their experience is too large."""
        return self._checkpoint if task.batch_options.lesson is None else Checkpoint()

    def _run_checks(self, job: Job) -> None:
        """Check the bots that the command has not met yet. It tries too many parameters to check each setting."""
        learn_bots([job], self._run_options, self.reporter)
        self._check(job, version=job.source)
        if (job.source, _SEARCH) not in self._checked and job.looks_ahead:
            if fault := self.lookahead_fault(job):
                raise RulesError(str(fault))
            self._checked.add((job.source, _SEARCH))

    def _check(self, job: Job, version: object) -> None:
        """Check a job, unless this version of the rules has been checked with all the designer's bots in it."""
        bots = {_RULES_ALONE, *(spec.label for spec in job.bots if spec.built_in is None)}
        if not all((version, bot) in self._checked for bot in bots):
            require_true_figures(job, self._pool.local_worker)
            self._checked |= {(one, bot) for one in (version, job.source) for bot in bots}

    def _make_pool(self) -> WorkerPool:
        run_options, jobs, logs_files = self._run_options, self._jobs, self._run_options.checkpoint is not None
        if run_options.cluster is None:
            workers = run_options.workers or _usable_cores()
            return LocalPool(jobs[0], workers, run_options.timeout, self.reporter.info, logs_files)
        from playbench.workers.cluster import ClusterPool

        return ClusterPool(run_options.cluster, jobs, run_options.timeout, self.reporter, logs_files)

    def _add(self, results: TaskResults, batch: Batch) -> None:
        for fault in batch.faults:  # one that only a rare game shows
            raise RulesError(fault)
        results.add(batch)
        self._played += len(batch.indexes)
        for failure in batch.failures:
            self._failed += failure.games
            self._lost += failure.games * failure.is_lost
        self._count_native(batch)
        self.reporter.advance(batch)

    def _count_native(self, batch: Batch) -> None:
        """Keep count of the native games, and say once why others could not be."""
        self._compile_seconds = max(self._compile_seconds, batch.compile_seconds)
        self._native += batch.native
        if batch.refusal:
            self.reporter.warn(f"Running plain: {batch.refusal}")
        if batch.fallbacks and not self._fallen_back:
            [(fallback, _)] = batch.fallbacks.most_common(1)
            place = f"{format_place(fallback.file, fallback.line)}: " if fallback.file else ""
            lead = "Some games run plain" if self._native else "Running plain"
            can_be_mended = not Path(fallback.file).is_relative_to(_PACKAGE)
            if can_be_mended or self._run_options.mode == "always":
                self.reporter.warn(f"{lead}: {place}{fallback.problem}. {fallback.repair}")
        self._fallen_back += batch.fallbacks.total()

    def _give_up_if_failing(self) -> None:
        if self._lost >= _MAX_GAMES_LOST:
            raise GivenUpError(f"Giving up: {self._lost} games have hung or killed their worker.")
        if self._played == self._failed > 1 and self.seconds > _MAX_SECONDS_ALL_FAILING:
            raise GivenUpError("Giving up: every game so far has failed.")


def learn_bots(jobs: Sequence[Job], run_options: RunOptions, reporter: Reporter) -> None:
    """Have each `selfplay` in the jobs learn, if it must, with these options rather than with the defaults."""
    for job in jobs:
        for request in job.requests:
            request.learned(run_options, reporter)


@contextmanager
def open_runner(
    jobs: Sequence[Job], identity: Mapping[str, Any], run_options: RunOptions, reporter: Reporter
) -> Iterator[Runner]:
    """Open a runner and its checkpoint. Ctrl-C, or games that keep failing, end the block early and incomplete."""
    with (
        open_checkpoint(run_options.checkpoint, identity, jobs) as checkpoint,
        Runner(jobs, run_options, reporter, checkpoint) as runner,
    ):
        try:
            yield runner
            runner.is_complete = True
        except KeyboardInterrupt:
            pass
        except GivenUpError as reason:
            reporter.warn(str(reason))


@contextmanager
def defer_ctrl_c() -> Iterator[threading.Event]:
    """Turn Ctrl-C into a flag, so that it cannot strike halfway through entering a batch."""
    interrupted = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield interrupted
        return
    previous = signal.signal(signal.SIGINT, lambda number, frame: interrupted.set())
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, previous)


def _usable_cores() -> int:
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, _MAX_WORKERS)
