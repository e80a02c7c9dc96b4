"""Brief training of a learned bot for one of a study's experiments: under a restriction, or for other rules."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Final

from playbench.bots.factory import BotSpec
from playbench.bots.selfplay.bot import TrainingBot
from playbench.bots.selfplay.learned import BotDetails, LearnedBot
from playbench.bots.selfplay.recording import ExperienceRecorder, Lesson
from playbench.bots.selfplay.request import NAME, RulesVersion
from playbench.core.chance import mix
from playbench.learning.selfplay.rewards import Rewards
from playbench.learning.selfplay.survey import survey
from playbench.learning.selfplay.trainer import Trainer
from playbench.learning.selfplay.training import play_lesson
from playbench.loader.job import Job
from playbench.playtest.runner import Runner
from playbench.workers.batch import BatchOptions
from playbench.workers.tally import Tally
from playbench.workers.tasks import Task

_BRIEF_HEAD_START, _HEAD_START = 0.7, 0.4
"""Where in the schedule it begins. Early on it explores, which needs `_GAMES_TO_EXPLORE` to recover from."""
_GAMES_TO_EXPLORE: Final = 5000
_MIN_BLOCKS, _MAX_BLOCKS = 4, 60
_BLOCK_GAMES: Final = 100
_TRIAL_GAMES: Final = 8
_MAX_FAILING: Final = 0.05
"""A game that never ends costs as much as hundreds, so training stops if more than this share fail."""


def adapt(job: Job, runner: Runner, start: LearnedBot, games: int) -> LearnedBot:
    """Return the bot after it has trained on in so many games of a job.

    If the job has steers, it plays the first bot's seat under them, against the job's other bots. Else it plays all.
    """
    found = start.details.survey
    learner = BotSpec(NAME, TrainingBot, {"recorder": ExperienceRecorder(found)})
    bots = [learner, *job.bots[1:]] if job.steers else [learner] * job.players
    # Its own seed keeps these games apart from those in which the bot learned, and from those in which it is judged.
    lessons = replace(job, bots=bots, rotate=bool(job.steers), seed=mix(job.seed + 2) >> 1)
    task = Task.of(lessons, range(0), BatchOptions(max_decisions=2 * found.long_game))
    head_start = _HEAD_START if games >= _GAMES_TO_EXPLORE and not job.steers else _BRIEF_HEAD_START
    trainer = Trainer(job.seed, Rewards(job.factory().plays_for_score, found.is_contest), start.network, head_start)
    blocks = min(max(games // _BLOCK_GAMES, _MIN_BLOCKS), _MAX_BLOCKS)
    size, failures = max(games // blocks, 1), Tally()
    block = play_lesson(runner, task, Lesson(network := trainer.network(), network), range(_TRIAL_GAMES), failures)
    trainer.admit(block)
    with ThreadPoolExecutor(1) as background:
        for number in range(blocks):
            first, network = _TRIAL_GAMES + number * size, trainer.network()
            if failures.failed > _MAX_FAILING * first:
                return start
            update = background.submit(trainer.learn, block, (number - 1) / blocks) if number else None
            block = play_lesson(runner, task, Lesson(network, network), range(first, first + size), failures)
            if update:
                update.result()
    trainer.learn(block, 1.0)
    return LearnedBot.of(replace(start.details, games=start.details.games + blocks * size), trainer.average())


def untrained_bot(job: Job, runner: Runner) -> LearnedBot | None:
    """Return a bot that has learned nothing, to try the game with; None if there is nothing that it could learn."""
    if (found := runner.call(job, survey)) is None:
        return None
    details = BotDetails(RulesVersion("", "", job.players, {}), found, 0, True)
    return LearnedBot.of(details, Trainer(0, Rewards(False, found.is_contest)).network())
