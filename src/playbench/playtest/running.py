"""The main job: play many games and sum them up."""

import os
import signal
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from playbench.core.errors import InputError, nearest
from playbench.core.legible import legible
from playbench.playtest.compiler.choice import MODES, Mode, go_compiled
from playbench.playtest.crew import Crew
from playbench.playtest.defaults import GAMES, PERCENTILES, TIMEOUT
from playbench.playtest.doubts import Doubts
from playbench.playtest.export import Export
from playbench.playtest.job import Bots, Data, Job, make_job, require_timeout, require_whole
from playbench.playtest.narrator import ALL, CATEGORIES
from playbench.playtest.progress import Reporter
from playbench.playtest.result import Result, standing, statistics, tie_share
from playbench.playtest.sources import Wanted
from playbench.playtest.stage import Batch, Wants
from playbench.playtest.tally import Tally

MOST_WORKERS = 256

_MOST_GAMES_LOST = 10
_HOPELESS_SECONDS = 15.0


def run(
    game: Wanted,
    games: int = GAMES,
    *,
    players: int | None = None,
    bots: Bots = None,
    seed: int = 1,
    params: Mapping[str, Any] | None = None,
    data: Data = None,
    rotate: bool = False,
    percentiles: Sequence[float] = PERCENTILES,
    export: str | os.PathLike[str] | None = None,
    log: str | Iterable[str] = (),
    timestamps: bool = False,
    workers: int | None = None,
    compile: Mode = "auto",  # noqa: A002 (as on the command line)
    timeout: float = TIMEOUT,
    quiet: bool = False,
) -> Result:
    """Have bots play `games` games of a game, given by name, path or class.

    The arguments are those of `playbench run`, with `params` for `--set`. A bot may also be a strategy
    function. Failed games do not raise: they are in the result. Nor does Ctrl-C: the result is then incomplete.
    """
    job = make_job(game, players=players, bots=bots, seed=seed, params=params, data=data, rotate=rotate)
    categories = frozenset(filter(None, map(str.strip, log.split(",") if isinstance(log, str) else log)))
    return run_job(
        job,
        games,
        Reporter(quiet, timestamps),
        percentiles=percentiles,
        export=export,
        log=categories,
        workers=workers,
        mode=compile,
        timeout=timeout,
    )


def run_job(
    job: Job,
    games: int,
    reporter: Reporter,
    *,
    percentiles: Sequence[float] = PERCENTILES,
    export: str | os.PathLike[str] | None = None,
    log: frozenset[str] = frozenset(),
    workers: int | None = None,
    mode: Mode = "auto",
    timeout: float = TIMEOUT,
) -> Result:
    workers = _usable_cores() if workers is None else workers
    _refuse_bad_options(games, workers, percentiles, mode, timeout)
    job.rules()  # so that a fault in prepare() is met once, here, rather than by every worker
    fingerprint = job.fingerprint()
    ledger = _Ledger(reporter, Export(export, job) if export else None)
    lanes = 1 if log else min(workers, games)  # one lane keeps a log in order
    if log and mode == "always":
        reporter.notify("Running plain: the compiled path keeps no log.")
    with Crew(job, lanes, timeout, reporter.notify) as crew, suppress(KeyboardInterrupt):
        played = [] if log else go_compiled(job, games, lanes, mode, crew, reporter)
        ledger.play(crew, games, lanes, played, Wants(rows=bool(export), log=log))
    for category in sorted(log - ledger.categories - {ALL, *CATEGORIES}):
        known = [*CATEGORIES, *sorted(ledger.categories), ALL]
        reporter.notify(f"Nothing was logged under {category!r}. {nearest(category, known)}")
    for doubt in ledger.doubts.in_words():
        reporter.notify(doubt)
    tally, count = ledger.tally, job.players
    labels = [bot.label for bot in job.bots]
    at_seat = labels if not job.rotate or len(set(labels)) == 1 else ["each in turn"] * count
    failures = sorted(tally.failures.values(), key=lambda failure: failure.index)
    result = Result(
        game=job.source.name,
        games=tally.finished + tally.failed,
        failed=tally.failed,
        seed=job.seed,
        compiled=crew.is_compiled,
        elapsed_s=ledger.seconds,
        complete=tally.finished + tally.failed == games,
        rules=fingerprint,
        params=legible(job.parameters),
        rotate=job.rotate,
        seats=[standing(tally, at_seat[seat], partial(_moved, seat, 0, count)) for seat in range(count)],
        bots=[standing(tally, labels[bot], partial(_moved, bot, 1, count)) for bot in range(count)],
        tie_share=tie_share(tally),
        stats=statistics(tally, count, sorted({float(share) for share in percentiles})),
        failures=[replace(failure, replay=job.replay_command(failure.index)) for failure in failures],
        notices=reporter.notices,
    )
    if ledger.export:
        ledger.export.write(result)
        reporter.mention(f"Wrote {' and '.join(map(str, ledger.export.files))}.")
    return result


class _Ledger:
    """Takes in a run's batches."""

    def __init__(self, reporter: Reporter, export: Export | None) -> None:
        self.tally = Tally()
        self.export = export
        self.doubts = Doubts()
        self.seconds = 0.0
        self.categories: set[str] = set()
        self._reporter = reporter
        self._lost = 0

    def play(self, crew: Crew, games: int, lanes: int, played: list[Batch], wants: Wants) -> None:
        """Enter the batches that were `played` already, and then the rest of the games."""
        rest = range(sum(len(batch.indexes) for batch in played), games)
        if rest:
            crew.start(lanes)
        began = time.perf_counter() - sum(batch.seconds for batch in played)
        with self._reporter.progress(games), _ctrl_c_deferred() as interrupted:
            for batch in played:
                self._enter(batch)
            for arrival in crew.play(rest, wants):
                if arrival:
                    self._enter(arrival)
                self.seconds = time.perf_counter() - began
                if interrupted.is_set() or (self.tally.finished + self.tally.failed < games and self._is_hopeless()):
                    break
            self.seconds = time.perf_counter() - began

    def _enter(self, batch: Batch) -> None:
        self.tally.absorb(batch.tally)
        for failure in batch.failures:
            self.tally.fail(failure)
            self._lost += failure.is_lost
        if self.export:
            self.export.add(batch)
        self.categories |= batch.categories
        self.doubts.add(batch)
        for fault in batch.faults:
            self._reporter.notify(f"Do not trust these results: {fault}")
        self._reporter.advance(batch)

    def _is_hopeless(self) -> bool:
        if self._lost >= _MOST_GAMES_LOST:
            self._reporter.notify(f"Giving up: {self._lost} games have hung or killed their worker.")
        elif self.tally.failed > 1 and not self.tally.finished and self.seconds > _HOPELESS_SECONDS:
            self._reporter.notify("Giving up: every game so far has failed.")
        else:
            return False
        return True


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


def _moved(place: int, step: int, players: int, lineup: int) -> int:
    return (place + step * lineup) % players


def _usable_cores() -> int:
    return min(
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1,
        MOST_WORKERS,
    )


def _refuse_bad_options(games: int, workers: int, percentiles: Sequence[float], mode: str, timeout: float) -> None:
    require_whole("games", games, least=1)
    if workers not in range(1, MOST_WORKERS + 1):
        raise InputError(f"--workers must be from 1 to {MOST_WORKERS}, not {workers!r}.")
    if bad := [share for share in percentiles if not 0 <= share <= 1]:
        raise InputError(f"--percentiles are shares from 0 to 1, such as 0.5 for the median, not {bad[0]:g}.")
    if mode not in MODES:
        raise InputError(f"--compile cannot be {mode!r}. {nearest(str(mode), MODES)}")
    require_timeout(timeout)
