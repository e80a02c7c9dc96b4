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
from playbench.bots.selfplay.recording import Experience, ExperienceRecorder, Lesson
from playbench.core.chance import mix
from playbench.core.errors import InputError, RulesError
from playbench.learning.selfplay.rewards import Forecast, Rewards
from playbench.learning.selfplay.survey import survey
from playbench.learning.selfplay.trainer import Trainer
from playbench.learning.selfplay.versions import rules_version
from playbench.loader.job import Job
from playbench.playtest.runner import GivenUpError, Runner
from playbench.workers.batch import Batch
from playbench.workers.pool import ClusterLostError
from playbench.workers.tally import Tally
from playbench.workers.tasks import Task, TaskResults

WORK_PER_MINUTE: Final = 80e6
"""Work is counted in what takes about a microsecond of one core. Exams and waiting take the rest of a minute on two."""
_WORK_PER_STEP, _WORK_PER_FEATURE, _WORK_PER_DECISION, _WORK_PER_EPISODE = 4.0, 0.055, 0.5, 10.0
_PLAIN_SECONDS_PER_WORK: Final = 15e-6

_BLOCKS: Final = 250
_MIN_BLOCKS: Final = 20
_MIN_BLOCK_WORK, _MAX_BLOCK_WORK = 60_000, 2_000_000
_MIN_BLOCK_GAMES: Final = 8
_RIVAL_SHARE: Final = 0.25
"""With three sides or more, a bot that meets only itself learns habits that work only against itself."""
_MIN_SEATS_FOR_RIVALS: Final = 500
"""A block with fewer seats in all its games is too small to bear the noise that rivals add."""
_SELF_EVERY: Final = 10
"""The network is kept as a rival after so many blocks."""
_MAX_SELVES: Final = 40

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
    """The share of wins and the mean lead in the last exam: with rivals, against itself as it was after a stage."""
    has_rivals: bool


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

    Ctrl-C, games that keep hanging or a lost cluster end the training early, with the best bot so far and a
    `progress.share` below 1.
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
    except (GivenUpError, ClusterLostError) as error:
        if not course.has_learned:
            raise
        runner.reporter.warn(f"The learning stopped early. {error}")
    return course.result()


class _Course:
    """One training, from its first games to its last exam."""

    def __init__(self, job: Job, runner: Runner, budget: Budget, found: Survey, start: LearnedBot | None) -> None:
        bots = [BotSpec("selfplay", TrainingBot, {"recorder": ExperienceRecorder(found)})] * job.players
        # Its own seed keeps these games apart from those of any run, in which the bot is judged.
        self._task = Task.of(replace(job, bots=bots, rotate=False, steers=(), seed=mix(job.seed + 1) >> 1), range(0))
        self._runner, self._budget = runner, budget
        self._details = BotDetails(rules_version(job), found, start.details.games if start else 0, found.has_secrets)
        plays_for_score = job.factory().plays_for_score
        self._rewards, self._forecast = Rewards(plays_for_score, found.is_contest), Forecast(plays_for_score)
        self._trainer = Trainer(job.seed, self._rewards, start.network if start else None)
        self._random = np.random.default_rng([job.seed, 1])
        self._selves: list[Network] = []
        """The earlier networks, from which rivals are drawn."""
        self._kept: list[Network] = []
        """The best network after each stage."""
        self._failures = Tally()
        self._next_game = self._blocks = self._games = self._decisions = 0
        self._work = 0.0
        self._exam: tuple[float, float] | None = None
        self._is_complete = False

    @property
    def has_learned(self) -> bool:
        return self._blocks > 1

    def run(self, on_progress: Callable[[Progress], None]) -> None:
        work = min(self._budget.work, self._budget.games * _WORK_PER_STEP * self._details.survey.long_game)
        self._runner.consider_compiling(_PLAIN_SECONDS_PER_WORK * work)
        block = self._first_block()
        with ThreadPoolExecutor(1) as background:
            while (spent := self._spent()) < 1:
                size = self._block_size(block)
                lesson = self._practice(size)
                update = background.submit(self._trainer.learn, block, spent)
                block = self._play_block(lesson, size)
                update.result()
                if self._blocks % _SELF_EVERY == 0:
                    earlier = self._selves if len(self._selves) < _MAX_SELVES else self._selves[::2]
                    self._selves = [*earlier, self._trainer.network()]
                if len(self._kept) < int(_STAGES * self._spent()) < _STAGES:
                    self._end_stage()
                on_progress(self._progress())
        self._trainer.learn(block, 1.0)
        self._end_stage()
        if self._details.mixes:
            self._details = replace(self._details, mixes=self._should_mix())
        self._is_complete = True

    def result(self) -> Training:
        kept = self._kept or [self._selves[0], self._trainer.average()]
        details = replace(self._details, games=self._details.games + self._games, forecast=self._forecast.line())
        bot, halfway = (LearnedBot.of(details, network) for network in (kept[-1], kept[(len(kept) - 1) // 2]))
        return Training(bot, halfway, self._progress(), self._failures)

    # Practice.

    def _first_block(self) -> Experience:
        """Play a few games to find the features, a few more to find their buckets, and then the first to learn from."""
        for _ in range(2):
            network = self._trainer.network()
            self._trainer.admit(block := self._play(Lesson(network, network), self._take(2 * _MIN_BLOCK_GAMES)))
            if self._failures.failed == self._next_game:
                first = min(self._failures.failures.values(), key=lambda failure: failure.index)
                raise RulesError(
                    f"No game was finished, so there is nothing to learn from. {first.place}: {first.message}"
                )
        self._selves.append(self._trainer.network())
        size = self._block_size(block)
        return self._play_block(self._practice(size), size)

    def _practice(self, games: int) -> Lesson:
        rival = self._selves[self._random.integers(len(self._selves) // 3, len(self._selves))]
        players = self._task.job.players
        has_rivals = self._details.survey.is_contest and players > 2 and games * players >= _MIN_SEATS_FOR_RIVALS
        return Lesson(self._trainer.network(), rival, _RIVAL_SHARE * has_rivals)

    def _play_block(self, lesson: Lesson, size: int) -> Experience:
        block = self._play(lesson, self._take(size))
        self._forecast.follow(block.steps, block.episodes)
        self._blocks += 1
        self._games += size
        self._decisions += len(block.steps)
        self._work += size * self._work_per_game(block)
        return block

    def _block_size(self, last: Experience) -> int:
        work_per_game = self._work_per_game(last)
        games = min(self._budget.work / work_per_game, self._budget.games)
        usual = min(games / _BLOCKS, _MAX_BLOCK_WORK / work_per_game)
        size = max(usual, min(_MIN_BLOCK_WORK / work_per_game, games / _MIN_BLOCKS), _MIN_BLOCK_GAMES)
        return int(min(size, self._budget.games - self._games))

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

    def _progress(self) -> Progress:
        share = 1.0 if self._is_complete else min(self._spent(), 0.99)
        return Progress(share, self._games, self._decisions, self._exam, self._details.survey.is_contest)

    # Exams.

    def _end_stage(self) -> None:
        """Keep the newest network, unless the one that was kept before is surely better against the earlier selves."""
        newest = self._trainer.average()
        if self._kept:
            rivals = self._kept[0], self._selves[2 * len(self._selves) // 3]
            papers = [(rival, self._take(self._exam_size() // 2)) for rival in rivals]
            floor = GOOD_ONES if self._details.mixes else BEST_ONLY
            new, old = ([self._sit(one, floor, *paper) for paper in papers] for one in (newest, self._kept[-1]))
            gain, error = self._gain(np.concatenate(new), np.concatenate(old))
            if gain < -_SURELY * error:
                newest, new = self._kept[-1], old
            if len(new[0]):
                self._exam = float(new[0]["share"].mean()), float(new[0]["lead"].mean())
        self._kept.append(newest)

    def _should_mix(self) -> bool:
        """Return whether it is clear that always taking the best option gains next to nothing over mixing.

        That is so at an equilibrium of bluffs, where the options that are mixed are equally good.
        """
        network, games = self._kept[-1], self._take(3 * self._exam_size())
        best, mixed = (self._sit(network, floor, network, games, GOOD_ONES) for floor in (BEST_ONLY, GOOD_ONES))
        gain, error = self._gain(best, mixed)
        return self._details.survey.is_contest and gain + error < _WORTH_BEING_READ

    def _sit(self, network: Network, floor: int, rival: Network, games: range, rival_floor: int | None = None) -> Any:
        """Return a network's episodes in an exam."""
        return self._play(
            Lesson(network, rival, float(self._details.survey.is_contest), True, floor, rival_floor), games
        ).episodes

    def _gain(self, episodes: NDArray[Any], others: NDArray[Any]) -> tuple[float, float]:
        """Return how much more reward one side had than another in the same games, and the standard error."""
        _, mine, theirs = np.intersect1d(episodes["game"], others["game"], return_indices=True)
        if len(mine) < 2:
            return 0.0, 0.0
        gains = self._rewards.of(episodes[mine]) - self._rewards.of(others[theirs])
        return float(gains.mean()), float(gains.std() / math.sqrt(len(gains)))

    def _exam_size(self) -> int:
        return max(_MIN_EXAM_GAMES, int(_EXAM_SHARE * self._games / self._spent()))

    # Playing.

    def _take(self, count: int) -> range:
        """Return the numbers of some games that have not been played."""
        self._next_game += count
        return range(self._next_game - count, self._next_game)

    def _play(self, lesson: Lesson, games: range) -> Experience:
        return play_lesson(self._runner, self._task, lesson, games, self._failures)


def play_lesson(runner: Runner, task: Task, lesson: Lesson, games: range, failures: Tally) -> Experience:
    """Play some games of a task whose first bot is a `TrainingBot`, and add those that fail to the `failures`."""
    batches: list[Batch] = []
    task = replace(task, games=games, batch_options=replace(task.batch_options, tally=False, lesson=lesson))
    runner.play_tasks([results := TaskResults(task, batches.append)], shows_progress=False)
    failures.merge(results.tally)
    in_order = sorted(batches, key=lambda batch: batch.indexes[0])
    return Experience.join([batch.experience for batch in in_order if batch.experience])
