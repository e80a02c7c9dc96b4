"""The course of self-play: blocks of games, an update after each, and exams that decide which network is kept.

Workers play each block while the trainer learns from the one before. Which network plays which game is fixed in
advance, and a block's experience is put in the order of its games, so any number of workers gives the same bot.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from playbench.bots.factory import BotSpec
from playbench.bots.selfplay.bot import BEST_ONLY, GOOD_ONES, TrainingBot
from playbench.bots.selfplay.learned import BotDetails, LearnedBot, Survey
from playbench.bots.selfplay.network import Network
from playbench.bots.selfplay.recording import Experience, Lesson, Recorder
from playbench.core.chance import mix
from playbench.core.errors import InputError, RulesError
from playbench.learning.selfplay.survey import survey
from playbench.learning.selfplay.trainer import H, Rewards, Trainer
from playbench.learning.selfplay.versions import rules_version
from playbench.loader.job import Job
from playbench.playtest.runner import Runner
from playbench.workers.batch import Batch, BatchOptions
from playbench.workers.tally import Tally
from playbench.workers.tasks import Task, TaskResults

WORK_PER_MINUTE: Final = 90e6
"""Work is counted in what takes about a microsecond of one core. Exams take the rest of a minute on two."""

_WORK_PER_STEP, _WORK_PER_FEATURE, _WORK_PER_DECISION, _WORK_PER_EPISODE = 4.0, 0.055, 0.5, 10.0
_SLOWER_IN_PYTHON: Final = 15
_MIN_BLOCK_WORK: Final = 60_000
_MIN_BLOCK_GAMES: Final = 8
_STAGES: Final = 10
_EXAM_SHARE: Final = 0.005
"""The games of one exam, as a share of those that are learned from."""
_MIN_EXAM_GAMES: Final = 24
_SURELY: Final = 2.0
"""Standard errors."""
_WORTH_BEING_READ: Final = 0.05
"""What always taking the best option must gain over mixing, in standard deviations of the reward."""


@dataclass(frozen=True)
class Budget:
    """How long to learn: for some work, or for some games."""

    work: float = math.inf
    games: float = math.inf

    @classmethod
    def of_minutes(cls, minutes: float) -> "Budget":
        return cls(work=minutes * WORK_PER_MINUTE)


@dataclass(frozen=True)
class Progress:
    """How far training has come."""

    share: float
    """The share of the budget that is spent."""
    games: int
    decisions: int
    exam: tuple[float, float] | None
    """The share of wins and the mean lead in the last exam: against its earlier selves, if the game has rivals."""


@dataclass(frozen=True)
class Training:
    """What came of training."""

    bot: LearnedBot
    halfway: LearnedBot
    """The bot as it was after half of the training."""
    progress: Progress
    failures: Tally
    """The games that failed."""


def train(
    job: Job,
    runner: Runner,
    budget: Budget,
    start: LearnedBot | None = None,
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> Training:
    """Learn the job's rules, whatever its bots are, from nothing or from `start`.

    Ctrl-C ends the training early, with the best bot so far and a `progress.share` below 1.
    """
    found = runner.call(job, survey)
    if found is None:
        raise InputError(
            f"There is nothing to learn in {job.source.name}: its random games never offered a choice of options. "
            "Continuous decisions are for the phase-space bot."
        )
    course = _Course(job, runner, budget, found, start)
    try:
        course.run(on_progress)
    except KeyboardInterrupt:
        if not course.has_learned:
            raise
    return course.result()


class _Course:
    def __init__(self, job: Job, runner: Runner, budget: Budget, found: Survey, start: LearnedBot | None) -> None:
        recorder = Recorder(found)
        bots = [BotSpec("selfplay", TrainingBot, {"recorder": recorder, "entrant": at}) for at in range(job.players)]
        # Its own seed keeps these games apart from those of any run, in which the bot is judged.
        self._task = Task.of(replace(job, bots=bots, rotate=True, steers=(), seed=mix(job.seed + 1) >> 1), range(0))
        self._runner, self._budget = runner, budget
        self._details = BotDetails(rules_version(job), found, start.details.games if start else 0, found.has_secrets)
        self._trainer = Trainer(job.seed, Rewards(job.factory().plays_for_score, found.is_contest), start)
        self._random = np.random.default_rng([job.seed, 1])
        self._selves: list[Network] = []
        """The earlier networks, from which rivals are drawn."""
        self._kept: list[Network] = []
        """The best network after each stage."""
        self._failures = Tally()
        self._next_game = self._games = self._decisions = 0
        self._work = 0.0
        self._exam: tuple[float, float] | None = None

    @property
    def has_learned(self) -> bool:
        return len(self._selves) > 1

    def run(self, on_progress: Callable[[Progress], None]) -> None:
        trainer = self._trainer
        work = min(self._budget.work, self._budget.games * 1000)
        self._runner.consider_compiling(_SLOWER_IN_PYTHON * work / 1e6)
        block = self._first_block()
        with ThreadPoolExecutor(1) as background:
            while (spent := self._spent()) < 1:
                lesson = self._practice()
                update = background.submit(trainer.learn, block, spent)
                block = self._play_block(lesson, self._block_size(block))
                update.result()
                if len(self._selves) < 2 or self._random.random() < 0.1:
                    self._selves.append(trainer.network())
                if len(self._kept) < int(_STAGES * self._spent()) < _STAGES:
                    self._end_stage()
                on_progress(self._progress(min(self._spent(), 0.99)))
        trainer.learn(block, 1.0)
        self._end_stage()
        if self._details.mixes:
            self._details = replace(self._details, mixes=not self._pays_to_take_best())
        self._work = math.inf

    def result(self) -> Training:
        kept = self._kept or [self._selves[0], self._trainer.average()]
        details = replace(self._details, games=self._details.games + self._games)
        bot, halfway = (
            LearnedBot.of(details, network, self._trainer.largest) for network in (kept[-1], kept[(len(kept) - 1) // 2])
        )
        return Training(
            bot, halfway, self._progress(1.0 if self._work == math.inf else min(self._spent(), 0.99)), self._failures
        )

    # Practice.

    def _first_block(self) -> Experience:
        """Play a few games to find the features, a few more to find their buckets, and then the first to learn from."""
        for _ in range(2):
            network = self._trainer.network()
            self._trainer.admit(block := self._play(Lesson(network, network), self._take(2 * _MIN_BLOCK_GAMES)))
            if not len(block.episodes):
                first = next(iter(self._failures.failures.values()))
                raise RulesError(
                    f"No game was finished, so there is nothing to learn from. {first.place}: {first.message}"
                )
        self._selves.append(self._trainer.network())
        return self._play_block(self._practice(), self._block_size(block))

    def _practice(self) -> Lesson:
        rival = self._selves[self._random.integers(len(self._selves) // 3, len(self._selves))]
        return Lesson(
            self._trainer.network(),
            rival,
            rival_share=H["rivals"] * (self._details.survey.is_contest and self._task.job.players > 2),
            rival_spread=H["rspread"],
            styled=H["styled"],
            spread=H["spread"],
        )

    def _play_block(self, lesson: Lesson, size: int) -> Experience:
        block = self._play(lesson, self._take(size))
        self._games += size
        self._decisions += len(block.steps)
        self._work += size * self._work_per_game(block)
        return block

    def _block_size(self, last: Experience) -> int:
        budget, work_per_game = self._budget, self._work_per_game(last)
        games = max(min(budget.work / work_per_game, budget.games) / H["blocks"], _MIN_BLOCK_WORK / work_per_game)
        return int(max(1, min(max(games, _MIN_BLOCK_GAMES), budget.games - self._games)))

    def _work_per_game(self, block: Experience) -> float:
        """Return the work of an average game of a block, including that of the rivals, who record nothing."""
        episodes, steps = block.episodes, block.steps
        if not len(episodes):
            return _WORK_PER_STEP * self._details.survey.long_game
        per_seat = (_WORK_PER_STEP * len(steps) + _WORK_PER_FEATURE * int(steps["work"].sum())) / len(episodes)
        players = self._task.job.players
        return players * (per_seat + _WORK_PER_EPISODE) + _WORK_PER_DECISION * float(episodes["decisions"].mean())

    def _spent(self) -> float:
        return max(self._work / self._budget.work, self._games / self._budget.games)

    def _progress(self, share: float) -> Progress:
        return Progress(share, self._games, self._decisions, self._exam)

    # Exams.

    def _end_stage(self) -> None:
        """Keep the newest network, unless the one that was kept before is surely better against the earlier selves."""
        newest, selves = self._trainer.average(), self._selves
        size = self._exam_size() // 2
        papers = [(selves[len(selves) * third // 3], self._take(size)) for third in (1, 2)]

        def sit(network: Network) -> NDArray[Any]:
            floor = GOOD_ONES if self._details.mixes else BEST_ONLY
            return np.concatenate(
                [self._play(Lesson(network, rival, True, floor), at).episodes for rival, at in papers]
            )

        episodes = sit(newest)
        if self._kept:
            gain, error = self._gain(episodes, earlier := sit(self._kept[-1]))
            if gain < -_SURELY * error:
                newest, episodes = self._kept[-1], earlier
        self._kept.append(newest)
        if len(episodes):
            self._exam = float(episodes["share"].mean()), float(episodes["lead"].mean())

    def _pays_to_take_best(self) -> bool:
        """Return whether always taking the best option clearly beats mixing.

        At an equilibrium of bluffs it gains nothing, since the options that are mixed are equally good.
        """
        network, games = self._kept[-1], self._take(3 * self._exam_size())
        best, mixed = (
            self._play(Lesson(network, network, True, floor, GOOD_ONES), games) for floor in (BEST_ONLY, GOOD_ONES)
        )
        gain, error = self._gain(best.episodes, mixed.episodes)
        return gain + error > _WORTH_BEING_READ

    def _gain(self, episodes: NDArray[Any], others: NDArray[Any]) -> tuple[float, float]:
        """Return how much more reward one side had than another in the same games, and the standard error."""
        _, mine, theirs = np.intersect1d(episodes["game"], others["game"], return_indices=True)
        if len(mine) < 2:
            return 0.0, 0.0
        gains = self._trainer.rewards.of(episodes[mine]) - self._trainer.rewards.of(others[theirs])
        return float(gains.mean()), float(gains.std() / math.sqrt(len(gains)))

    def _exam_size(self) -> int:
        return max(_MIN_EXAM_GAMES, int(_EXAM_SHARE * self._games / self._spent()))

    # Playing.

    def _take(self, count: int) -> range:
        """Return the numbers of some games that have not been played."""
        self._next_game += count
        return range(self._next_game - count, self._next_game)

    def _play(self, lesson: Lesson, games: range) -> Experience:
        batches: list[Batch] = []
        task = replace(self._task, games=games, batch_options=BatchOptions(tally=False, lesson=lesson))
        self._runner.play_tasks([results := TaskResults(task, batches.append)], shows_progress=False)
        self._failures.merge(results.tally)
        in_order = sorted(batches, key=lambda batch: batch.indexes[0])
        return Experience.join([batch.experience for batch in in_order if batch.experience])
