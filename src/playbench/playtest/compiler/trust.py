"""Whether compiled rules can be trusted: they must give the same games as a sample played plain."""

from playbench.core.errors import RulesError
from playbench.playtest.compiler.bundle import Bundle
from playbench.playtest.compiler.guessing.bundle import GuessingBundle
from playbench.playtest.compiler.refusals import CannotCompileError
from playbench.playtest.compiler.sources import source_tree
from playbench.playtest.crew import LocalCrew
from playbench.playtest.job import Job
from playbench.playtest.lane import difference
from playbench.playtest.orders import Order
from playbench.playtest.stage import Batch, Wants, play_batch
from playbench.playtest.worker import Worker
from playbench.playtest.worker_main import Packed

SAMPLE_GAMES = 100_000
_SAMPLE_SECONDS = 0.2

Sample = tuple[Packed, list[Batch]]


def trusted_bundle(job: Job, timeout: float) -> Bundle:
    """The job's compiled rules, once they have reproduced some plain games. It raises `CannotCompileError`."""
    bundle = GuessingBundle(source_tree(job), [job], timeout)
    if not bundle.is_built:
        bundle.require_c_compiler()
    bundle.build()
    with LocalCrew(job, 1, timeout, notify=print) as trial:
        sample = trial.sample(order := Order.of(job, range(SAMPLE_GAMES)), is_enough)
    if problem := mismatch(bundle, [(order.packed, sample)], timeout):
        raise CannotCompileError(problem)
    return bundle


def is_enough(sample: list[Batch]) -> bool:
    """The first game does not count, as it may include a library's warming up."""
    is_lost = any(failure.is_lost for failure in sample[-1].failures)
    return is_lost or sum(batch.seconds for batch in sample[1:]) >= _SAMPLE_SECONDS


def mismatch(bundle: GuessingBundle, samples: list[Sample], timeout: float) -> str:
    """How they differ, if they do. Where only its guesses are to blame, the bundle gives them up."""
    problem = _difference(bundle, samples, timeout)
    if problem and bundle.guesses and bundle.does_better_unguessed(lambda: not _difference(bundle, samples, timeout)):
        return ""
    return problem


def _difference(bundle: Bundle, samples: list[Sample], timeout: float) -> str:
    with Worker(samples[0][0], timeout, bundle.folder) as worker:
        for packed, batches in samples:
            worker.take_on(packed)
            for expected in (batch for batch in batches if not any(failure.is_lost for failure in batch.failures)):
                try:
                    problem = difference(expected, worker.call(play_batch, expected.indexes, Wants(rows=True)))
                except RulesError as error:
                    problem = f"the compiled rules failed. {error}"
                if problem:
                    return problem
    return ""
