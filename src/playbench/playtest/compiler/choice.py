"""Whether to compile: try some games plain, and see how long the rest would take."""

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
    sample = crew.sample(range(games), _is_enough)
    seconds = 0.0
    if clean := [batch for batch in sample if batch.tally.finished and not any(one.is_lost for one in batch.failures)]:
        left = games - sum(len(batch.indexes) for batch in sample)
        seconds = left * clean[-1].seconds / len(clean[-1].indexes) / lanes
    insisted = mode == "always" or (bool(clean) and games >= _ALWAYS_PAYS_GAMES)
    if not insisted and seconds < _PAYS_IF_CACHED_SECONDS:
        return sample
    pays_to_build = insisted or seconds >= (_PAYS_FOR_SEARCH_SECONDS if job.looks_ahead else _PAYS_SECONDS)
    try:
        bundle = Bundle(job)
        if not bundle.is_built:
            if not pays_to_build:
                return sample
            bundle.require_c_compiler()
            reporter.mention("Compiling the rules. That takes under a minute, once for each version of them.")
            bundle.build()
        crew.adopt(bundle.use(), sample)
    except CannotCompileError as refusal:
        if pays_to_build:
            reporter.notify(f"Running plain: {refusal}")
    return [] if crew.is_compiled else sample


def _is_enough(sample: list[Batch]) -> bool:
    """The first game does not count, as it may include a library's warming up."""
    is_lost = any(failure.is_lost for failure in sample[-1].failures)
    return is_lost or sum(batch.seconds for batch in sample[1:]) >= _SAMPLE_SECONDS
