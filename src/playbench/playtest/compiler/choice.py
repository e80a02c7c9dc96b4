"""Whether to compile: try some games plain, and see how long the rest would take."""

import math
from contextlib import nullcontext
from pathlib import Path
from typing import Literal, get_args

from playbench.playtest.compiler.bundle import Bundle
from playbench.playtest.compiler.refusals import CannotCompileError
from playbench.playtest.crew import Crew
from playbench.playtest.job import Job
from playbench.playtest.progress import Reporter
from playbench.playtest.stage import Batch

Mode = Literal["auto", "always", "never"]
MODES: tuple[str, ...] = get_args(Mode)

_SAMPLE_SECONDS = 0.2
_PAYS_IF_CACHED_SECONDS = 1.5
_PAYS_SECONDS = 20.0
_PAYS_FOR_SEARCH_SECONDS = 45.0  # its bundle takes longer to build
_ALWAYS_PAYS_GAMES = 1_000_000  # such a run is seldom the only one, and the next finds the bundle cached


def go_compiled(job: Job, games: int, lanes: int, mode: Mode, crew: Crew, reporter: Reporter) -> list[Batch]:
    """Hand `crew` the compiled rules if that pays. If not, return the run's first games, played in finding out."""
    if mode == "never":
        return []
    plans, factors = zip(*(plan.lightened() for plan in job.bots), strict=True)
    is_lightened = list(plans) != job.bots
    with crew.for_trial(job.with_bots(list(plans))) if is_lightened else nullcontext(crew) as trial:
        sample = trial.sample(range(games), _is_enough)
        played = [] if is_lightened else sample
        left = games - sum(len(batch.indexes) for batch in played)
        pace = _seconds_a_game(sample) * max(factors)
        insisted = mode == "always" or (pace > 0 and games >= _ALWAYS_PAYS_GAMES)
        bundle = _bundle(job, math.inf if insisted else left * pace / lanes, reporter)
        if bundle is None or not trial.reproduces(sample, bundle):
            return played
    crew.adopt(bundle)
    return []


def _bundle(job: Job, plain_seconds: float, reporter: Reporter) -> Path | None:
    """The compiled rules, if they are worth having for a run that would take so long without them."""
    if plain_seconds < _PAYS_IF_CACHED_SECONDS:
        return None
    pays_to_build = plain_seconds >= (_PAYS_FOR_SEARCH_SECONDS if job.looks_ahead else _PAYS_SECONDS)
    try:
        bundle = Bundle(job)
        if not bundle.is_built and pays_to_build:
            bundle.require_c_compiler()
            reporter.mention("Compiling the rules. That takes under a minute, once for each version of them.")
            bundle.build()
    except CannotCompileError as refusal:
        if pays_to_build:
            reporter.notify(f"Running plain: {refusal}")
        return None
    return bundle.use() if bundle.is_built else None


def _seconds_a_game(sample: list[Batch]) -> float:
    """By the last sound batch, which is the largest. 0 if there is none."""
    sound = [batch for batch in sample if batch.tally.finished and not any(one.is_lost for one in batch.failures)]
    return sound[-1].seconds / len(sound[-1].indexes) if sound else 0.0


def _is_enough(sample: list[Batch]) -> bool:
    """The first game does not count, as it may include a library's warming up."""
    is_lost = any(failure.is_lost for failure in sample[-1].failures)
    return is_lost or sum(batch.seconds for batch in sample[1:]) >= _SAMPLE_SECONDS
