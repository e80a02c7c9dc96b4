"""Whether to compile, judged by playing some games plain."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import Literal, get_args

from playbench.core.errors import RulesError
from playbench.playtest.compiler.bundle import Bundle
from playbench.playtest.compiler.guessing.bundle import GuessingBundle, with_every_bot
from playbench.playtest.compiler.refusals import CannotCompileError
from playbench.playtest.compiler.sources import source_tree
from playbench.playtest.compiler.trust import SAMPLE_GAMES, Sample, is_enough, mismatch
from playbench.playtest.crew import Crew, LocalCrew
from playbench.playtest.job import Job
from playbench.playtest.orders import Order
from playbench.playtest.progress import Reporter
from playbench.playtest.stage import Batch

Mode = Literal["auto", "always", "never"]
MODES: tuple[str, ...] = get_args(Mode)

_PAYS_IF_CACHED_SECONDS = 1.5
_PAYS_SECONDS = 20.0
_PAYS_FOR_SEARCH_SECONDS = 45.0  # its bundle takes longer to build
_ALWAYS_PAYS_GAMES = 1_000_000  # such a run is seldom the only one, and the next finds the bundle cached


def go_compiled(order: Order, games: int, crew: Crew, mode: Mode, timeout: float, reporter: Reporter) -> list[Batch]:
    """Hand `crew` the compiled rules if that pays for so many `games`. If not, return any that were played."""
    if mode == "never":
        return []
    job, factor = _lightened(order.job)
    is_the_run = job.bots == order.job.bots and isinstance(crew, LocalCrew)
    with nullcontext(crew) if is_the_run else LocalCrew(job, 1, timeout, reporter.notify) as trial:
        sample = trial.sample(tried := Order.of(job, order.games), is_enough)
    played = sample if is_the_run else []
    pace = _seconds_a_game(sample) * factor
    seconds = (games - sum(len(batch.indexes) for batch in played)) * pace / min(crew.lanes, games)
    if mode == "always" or (pace > 0 and games >= _ALWAYS_PAYS_GAMES):
        seconds = math.inf
    pays = seconds >= (_PAYS_FOR_SEARCH_SECONDS if job.looks_ahead else _PAYS_SECONDS)
    bundle = _planned([job], pays, timeout, reporter) if seconds >= _PAYS_IF_CACHED_SECONDS else None
    if bundle and _built(bundle, reporter) and _reproduces(bundle, [(tried.packed, sample)], timeout, reporter):
        crew.bundle = bundle
        return []
    return played


@contextmanager
def compiling_aside(
    jobs: Sequence[Job], plain_seconds: float, crew: Crew, mode: Mode, timeout: float, reporter: Reporter
) -> Iterator[None]:
    """Hand `crew` the compiled rules for all such `jobs` once they are ready, unless it has finished by then."""
    seconds = {"never": 0.0, "always": math.inf}.get(mode, plain_seconds / crew.lanes)
    bundle = None
    if seconds >= _PAYS_IF_CACHED_SECONDS:
        bundle = _planned(jobs, seconds >= _PAYS_SECONDS, timeout, reporter, in_haste=True)
    if bundle is None:
        yield
        return
    trials = [Order.of(_lightened(job)[0], range(SAMPLE_GAMES)) for job in jobs]

    def work() -> None:
        with suppress(RulesError):  # the trial has been closed
            if _built(bundle, reporter):
                samples = [(one.packed, trial.sample(one, is_enough)) for one in trials]
                if _reproduces(bundle, samples, timeout, reporter):
                    crew.bundle = bundle

    thread = threading.Thread(target=work, daemon=True)
    try:
        with LocalCrew(trials[0].job, 1, timeout, reporter.notify) as trial:
            thread.start()
            if mode == "always":
                thread.join()
            yield
    finally:
        bundle.abandon()
        thread.join()


def _lightened(job: Job) -> tuple[Job, float]:
    plans, factors = zip(*(plan.lightened() for plan in job.bots), strict=True)
    return job.with_bots(list(plans)), max(factors)


def _planned(
    jobs: Sequence[Job], pays_to_build: bool, timeout: float, reporter: Reporter, in_haste: bool = False
) -> GuessingBundle | None:
    """The jobs' bundle, if it is in the cache, or can be built and is worth it."""
    try:
        tree = source_tree(with_every_bot(jobs))
        bundle = GuessingBundle(tree, jobs, timeout)
        if in_haste and not bundle.is_built:
            bundle = GuessingBundle(replace(tree, optimisation="1"), jobs, timeout)
        if pays_to_build and not bundle.is_built:
            bundle.require_c_compiler()
    except CannotCompileError as refusal:
        if pays_to_build:
            reporter.notify(f"Running plain: {refusal}")
        return None
    return bundle if pays_to_build or bundle.is_built else None


def _built(bundle: Bundle, reporter: Reporter) -> bool:
    try:
        if not bundle.is_built:
            reporter.mention("Compiling the rules. That takes under a minute, once for each version of them.")
        bundle.build()
    except CannotCompileError as refusal:
        if not bundle.is_abandoned:
            reporter.notify(f"Running plain: {refusal}")
    return bundle.is_built


def _reproduces(bundle: GuessingBundle, samples: list[Sample], timeout: float, reporter: Reporter) -> bool:
    """Whether the compiled rules give the same games as the plain `samples`. If not, it says why."""
    if problem := mismatch(bundle, samples, timeout):
        reporter.notify(f"Running plain: {problem}")
    return not problem


def _seconds_a_game(sample: list[Batch]) -> float:
    """By the last sound batch, which is the largest. 0 if there is none."""
    sound = [batch for batch in sample if batch.tally.finished and not any(one.is_lost for one in batch.failures)]
    return sound[-1].seconds / len(sound[-1].indexes) if sound else 0.0
