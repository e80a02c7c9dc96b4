"""A worker's side of a run: the rules and bots of one job, and the batches of games that it plays."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Final

from playbench.bots.steering import DEAL_DECISION, steer_deal
from playbench.compiler.fallbacks import Fallback
from playbench.core.factory import GameFactory
from playbench.core.referee import Bot, ListeningReferee, Referee
from playbench.core.serialize import canonical
from playbench.loader import opened_files
from playbench.loader.failures import Failure
from playbench.loader.job import Job
from playbench.workers.global_state import Randomness, global_data
from playbench.workers.loop import play_games
from playbench.workers.observers import OBSERVERS, Narrator
from playbench.workers.tally import Rows, Tally, count_rows, tabulate

IDLE = -1
"""`shared_progress[0]` holds this, in place of a game's index, while no game is under way."""
NATIVE: Final = -3
"""`shared_progress[0]` holds this while native code runs."""

_QUICK_COMPARISON_SECONDS, _SHARE_FOR_COMPARING = 0.002, 0.02


@dataclass(frozen=True)
class BatchOptions:
    """What to bring back from a batch of games."""

    rows: bool = False
    tally: bool = True
    """Without a tally, the rows are brief too."""
    log: frozenset[str] = frozenset()
    notes: str = ""
    """A key of `OBSERVERS`, or empty."""
    max_decisions: int = 0
    """A lower cap than the game's own."""
    lesson: Any = field(default=None, compare=False)
    """In self-play, the `Lesson` for the job's bots, which are `TrainingBot`s."""

    @property
    def needs_plain(self) -> bool:
        return bool(self.log or (self.notes and not OBSERVERS[self.notes].runs_natively))


@dataclass
class Batch:
    """What came of some consecutive games."""

    indexes: Sequence[int]
    """The games that were played: all that were asked for, unless one hung."""
    failures: list[Failure]
    tally: Tally = field(default_factory=Tally)
    seconds: float = 0.0
    rows: Rows | None = None
    notes: list[Any] = field(default_factory=list)
    lines: list[Any] = field(default_factory=list)
    categories: set[str] = field(default_factory=set)
    faults: list[str] = field(default_factory=list)
    """Reasons not to trust the run's results, for which it is refused."""
    files: dict[str, str | None] = field(default_factory=dict)
    """Under a checkpoint, the files that were first opened lately: each with its digest, or None if it was written."""
    idle: dict[tuple[str, str], list[str]] | None = None
    """The `unused_answers` so far, by bot and decision."""
    native: int = 0
    """How many of the games were played natively."""
    fallbacks: Counter[Fallback] = field(default_factory=Counter)
    """The games that fell back to Python, by the reason."""
    refusal: str = ""
    """Why the rules could not be compiled at all."""
    compile_seconds: float = 0.0
    experience: Any = None
    """The `Experience` of a lesson."""


class LoadedJob:
    """A job in a worker, with its rules prepared and its bots made."""

    def __init__(
        self, job: Job, shared_progress: Any = None, last: "LoadedJob | None" = None, factory: GameFactory | None = None
    ) -> None:
        """Load a job. The factory of the `last` one is kept, if only the bots or the seed have changed.

        Outside a worker there is no `shared_progress` to give, as no parent watches.
        """
        is_kept = last is not None and _factory_key(last.job) == _factory_key(job)
        self.job: Job = job
        self.factory: GameFactory = last.factory if last and is_kept else factory or job.factory()
        self.shared_progress: Any = shared_progress or memoryview(bytearray(24)).cast("q")
        self.lineups: list[list[Bot]] = job.lineups()
        self._as_prepared: dict[str, str] = last._as_prepared if last and is_kept else self._prepared_data()
        self._comparing_due: float = last._comparing_due if last and is_kept else 0.0
        prepared = {f"self.{name}": value for name, value in self.factory.prepared.items()}
        self.randomness: Randomness = Randomness(global_data(job) | prepared, last.randomness if last else None)

    def faults(self, may_skip: bool = False) -> list[str]:
        """Return the ways in which the games so far have depended on more than their seed.

        Prepared data may be large, so with `may_skip` it is compared only as often as a small share of the time allows.
        """
        found, began = self.randomness.faults(), time.perf_counter()
        if found or (may_skip and began < self._comparing_due):
            return found
        changed = [name for name, text in self._prepared_data().items() if text != self._as_prepared[name]]
        spent = time.perf_counter() - began
        self._comparing_due = began + spent / _SHARE_FOR_COMPARING if spent > _QUICK_COMPARISON_SECONDS else 0.0
        return [
            f"The games change self.{name}, which is a parameter or was set by prepare(). All games share it, so one "
            "affects the next. Have setup() make a copy to change."
            for name in changed
        ]

    def _prepared_data(self) -> dict[str, str]:
        return {name: canonical(value) for name, value in (self.factory.parameters | self.factory.prepared).items()}

    def review(self, batch: Batch, idle_natively: Sequence[dict[str, list[str]]] = (), has_played: bool = True) -> None:
        """Add to a batch the signs that its games are not what the designer meant.

        The bots in Python count only if the worker `has_played` some of the games in Python.
        """
        batch.faults, batch.files = self.faults(may_skip=True), opened_files.take_log()
        own = [bot for lineup in self.lineups for bot in lineup]
        bots = [(bot.label, idle) for bot, idle in zip(own, idle_natively, strict=False)]
        batch.idle = _idle_in_all(bots + [(bot.label, bot.unused_answers()) for bot in own if has_played])


def play_batch(loaded: LoadedJob, indexes: Sequence[int], batch_options: BatchOptions) -> Batch:
    """Play some games of the job in Python."""
    began = time.perf_counter()
    referee = referee_for(loaded, batch_options)
    outcomes = play_games(
        loaded.factory, referee, loaded.lineups, loaded.job.seed, list(indexes), loaded.shared_progress
    )
    loaded.shared_progress[0] = IDLE
    rows = tabulate(outcomes, loaded.factory, in_brief=not batch_options.tally)
    played = indexes[: len(outcomes.indexes) + len(outcomes.failures)]
    tally = Tally.of(count_rows(rows, len(loaded.lineups))) if batch_options.tally else Tally()
    batch = Batch(played, outcomes.failures, tally, rows=rows if batch_options.rows else None)
    batch.seconds = time.perf_counter() - began
    if batch_options.log:
        narrator: Narrator = referee.listener
        for failure in batch.failures:
            narrator.write("errors", f"{failure.message} ({failure.place})" if failure.place else failure.message)
        batch.lines, batch.categories = narrator.lines, narrator.categories_met
    if batch_options.notes:
        batch.notes = [tuple(note) for note in referee.notes]
    loaded.review(batch)
    return batch


def play_lesson(
    loaded: LoadedJob, play: Callable[..., Batch], indexes: Sequence[int], batch_options: BatchOptions, *rest: object
) -> Batch:
    """Play some games of a lesson with one of the functions `play_batch`, and add their experience."""
    recorder = loaded.job.bots[0].arguments["recorder"]
    recorder.start(batch_options.lesson)
    batch = play(loaded, indexes, batch_options, *rest)
    failed = {failure.index for failure in batch.failures}
    batch.experience = recorder.collect(loaded.job.seed, [index for index in batch.indexes if index not in failed])
    return batch


def referee_for(loaded: LoadedJob, batch_options: BatchOptions) -> Any:
    referee = new_referee(loaded.job, loaded.factory, batch_options)
    if batch_options.max_decisions:
        referee.max_decisions = min(referee.max_decisions, batch_options.max_decisions)
    referee.heartbeat = loaded.shared_progress[2:]
    return referee


def new_referee(job: Job, factory: GameFactory, batch_options: BatchOptions) -> Referee:
    referee = Referee(factory.game_class, [])
    if batch_options.log:
        referee = ListeningReferee(factory.game_class, [], Narrator(factory, batch_options.log))
    elif batch_options.notes:
        referee = OBSERVERS[batch_options.notes](factory)
    if any(steer.decision == DEAL_DECISION for steer in job.steers):
        referee.dealer = steer_deal
    return referee


def _idle_in_all(bots: list[tuple[str, dict[str, list[str]]]]) -> dict[tuple[str, str], list[str]]:
    """Return the answers that are idle in every bot of the same name."""
    return {
        (label, decision): sorted({name for _, others in bots for name in others.get(decision, ())})
        for label, idle in bots
        for decision in idle
        if all(decision in others for namesake, others in bots if namesake == label)
    }


def _factory_key(job: Job) -> object:
    return job.players, repr(job.rule_settings), job.data
