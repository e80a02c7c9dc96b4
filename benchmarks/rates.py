"""Playbench's games a CPU second, on one worker, with tallying and without start-up or compiling."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psutil
from timing import Trial

from playbench.loader.job import make_job
from playbench.playtest.runner import RunOptions, open_runner
from playbench.workers.progress import Reporter
from playbench.workers.tasks import Task, TaskResults

SECONDS = 0.5
"""The least that a trial takes. A worker's CPU time is known only to a hundredth of a second."""


def cpu_seconds() -> float:
    """Return the CPU time of this process and its living workers."""
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


@contextmanager
def playing(game: str, bots: str | None = None, *, native: bool, games: int | None = None) -> Iterator[Trial]:
    """Yield a trial, which returns games a CPU second. It plays as `playbench.run` does, but keeps its worker.

    If `games` is given, it plays only so many of the run's first games, over and over.
    """
    job, reporter = make_job(game, bots=bots), Reporter(quiet=True)
    with open_runner([job], {}, RunOptions(workers=1, mode="always" if native else "never"), reporter) as bench:

        def play(count: int) -> None:
            results = TaskResults(Task.of(job, range(count)))
            bench.play_tasks([results])
            assert results.tally.finished == count, f"Games of {game} failed."
            assert bench.is_compiled == native, reporter.notices
            assert not reporter.notices, reporter.notices

        def trial() -> float:
            played, began = 0, cpu_seconds()
            while (seconds := cpu_seconds() - began) < SECONDS:
                play(games)
                played += games
            return played / seconds

        play(1)  # starts the worker, and compiles
        games = games or _enough(play)
        yield trial
    if not bench.is_complete:  # the bench swallows Ctrl-C
        raise SystemExit(f"The games of {game} were broken off.")


def _enough(play: Callable[[int], None]) -> int:
    """Return how many games take a whole trial."""
    games = 1
    while True:
        began = cpu_seconds()
        play(games)
        if cpu_seconds() - began > SECONDS:
            return games
        games *= 2
