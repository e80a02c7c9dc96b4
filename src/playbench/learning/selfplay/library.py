"""Getting a learned bot: from its file, from the cache, or by learning it now.

Learning is repeatable, and an entry of the cache is named by all that decides it. So the cache only ever saves time.
The modules that load numba are imported late, so that the wait for its compiler can be announced.
"""

from __future__ import annotations

import hashlib
import math
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Final

import numpy as np

from playbench.bots.selfplay import request as requests
from playbench.bots.selfplay.archive import rules_in
from playbench.bots.selfplay.request import NAME, SUFFIX, BotRequest, RulesVersion, SelfPlaySettings
from playbench.cache import cache_folder, locked, prune
from playbench.compiler.toolchain import CannotCompileError, find_compiler
from playbench.core.errors import InputError, PlaybenchError, RulesError
from playbench.core.text import pluralize
from playbench.jit import on_compiling
from playbench.learning.selfplay.versions import at_random, describe_change, rules_version
from playbench.loader import opened_files
from playbench.loader.failures import failure_heading
from playbench.loader.job import Job
from playbench.outputs import write_file
from playbench.playtest.checkpoint import Checkpoint
from playbench.playtest.runner import Runner, RunOptions
from playbench.process.file_watcher import stamp_of
from playbench.workers.progress import Reporter

if TYPE_CHECKING:
    from playbench.bots.selfplay.learned import LearnedBot
    from playbench.learning.selfplay.training import Progress, Training

_SHARE_FOR_CHANGED_RULES: Final = 0.25
_MAX_KEPT: Final = 200

_unsaved: dict[Path, LearnedBot] = {}
"""The bots that could not be written to the cache, by their place there."""


@dataclass(frozen=True)
class TrainingPlan:
    """All that decides a bot: the rules, the seed, the budget, and the bot to start from."""

    job: Job
    rules: RulesVersion
    minutes: float
    games: int
    """The budget, if `minutes` is 0."""
    start: LearnedBot | None

    @classmethod
    def of(
        cls, job: Job, rules: RulesVersion, settings: SelfPlaySettings, start: LearnedBot | None, share: float = 1.0
    ) -> TrainingPlan:
        """Return the plan for a `share` of the settings' budget."""
        minutes = 0.0 if settings.games else share * (settings.minutes or requests.DEFAULT_MINUTES)
        job = replace(at_random(job), seed=settings.seed, rotate=False, steers=(), version="")
        return cls(job, rules, minutes, math.ceil(share * settings.games), start)

    @cached_property
    def path(self) -> Path:
        """The bot's place in the cache."""
        causes = trainer_version(), self.rules, self.job.seed, self.minutes, self.games
        return cache_path(repr([causes, self.start and self.start.digest]))

    @property
    def length(self) -> str:
        if self.games:
            return pluralize(self.games, "game")
        seconds = 60 * self.minutes
        return f"about {seconds:.2g} s of work" if seconds < 99 else f"about {self.minutes:,.3g} minutes of work"

    @property
    def is_outdated(self) -> bool:
        """Whether the rules' files have been edited since the plan was made."""
        try:
            return rules_version(self.job) != self.rules
        except (OSError, SyntaxError, PlaybenchError):  # they are gone, or half written
            return True

    def runner(self, run_options: RunOptions, reporter: Reporter) -> Runner:
        """Return a runner to learn with, having said so if that will be slow."""
        if run_options.cluster is None and run_options.mode != "never":
            try:
                find_compiler()
            except CannotCompileError as error:
                reporter.warn(f"Learning will take 10 to 20 times as long as it could, since {error}")
                run_options = replace(run_options, mode="never")
        return Runner([self.job], replace(run_options, checkpoint=None), reporter, Checkpoint())

    def train(self, runner: Runner, on_progress: Callable[[Progress], None]) -> Training:
        from playbench.learning.selfplay.training import Budget, train

        budget = Budget(games=self.games) if self.games else Budget.of_minutes(self.minutes)
        training = train(self.job, runner, budget, self.start, on_progress)
        # The files may have been edited since the rules were loaded.
        return replace(training, bot=replace(training.bot, details=replace(training.bot.details, rules=self.rules)))


def find_or_learn(
    request: BotRequest, run_options: RunOptions | None, reporter: Reporter | None
) -> tuple[LearnedBot, Path | None]:
    """Return the bot that a request stands for, and its place in the cache if it has one."""
    job, settings, origin = request.job, request.settings, request.origin
    run_options, reporter = run_options or RunOptions(), reporter or Reporter()
    rules, start, share = rules_version(job), None, 1.0
    with announcing_compilation(reporter):
        if settings.file:
            start = read_for_game(settings, rules)
            if start.details.rules == rules:
                return start, None
            change = describe_change(start.details.rules, rules)
            reporter.warn(f"{settings.file} learned with {change}, so a copy of it is trained on for these rules.")
            share = 1.0 if settings.minutes or settings.games else _SHARE_FOR_CHANGED_RULES
        elif origin and (earlier := origin.learned(run_options, reporter)).details.rules.game == rules.game:
            if earlier.details.rules == rules:
                return earlier, origin.cached_at
            reporter.warn(f"The bot {NAME} is trained on for each version of the rules, from the one for the first.")
            start, share = earlier, _SHARE_FOR_CHANGED_RULES
        plan = TrainingPlan.of(job, rules, settings, start, share)
        try:
            return cached_or_learned(plan, reporter, partial(plan.runner, run_options, reporter)), plan.path
        except RulesError as error:
            if origin is None or start is None or plan.is_outdated:
                raise
            # A study tries odd values, and reports by itself that their games fail.
            reporter.warn(f"The bot {NAME} could not learn one version of the rules, and plays it untrained. {error}")
            return start, origin.cached_at


def cached_or_learned(
    plan: TrainingPlan, reporter: Reporter, open_runner: Callable[[], AbstractContextManager[Runner]]
) -> LearnedBot:
    """Return the bot of a plan. The runner is opened only if it has to be learned."""
    if bot := recall(plan.path):
        return bot
    name, players = plan.job.source.name, pluralize(plan.job.players, "player")
    with locked(plan.path.stem, partial(reporter.info, f"Waiting for another command, which is learning {name}.")):
        if bot := recall(plan.path):
            return bot
        changes = "".join(f", {key}={value}" for key, value in plan.job.changes.items())
        verb = "adapting to" if plan.start else "learning"
        reporter.info(f"The bot {NAME} is {verb} {name} ({players}{changes}): {plan.length}, once for these rules.")
        with open_runner() as runner, progress_bar(reporter) as show:
            training = plan.train(runner, show)
        if training.progress.share < 1:
            stop = KeyboardInterrupt()
            stop.add_note(f"Stopped while {NAME} was learning. To keep a bot that is half done, use: playbench learn")
            raise stop
        if plan.is_outdated:
            raise RulesError(f"The rules were edited while {NAME} was learning them. Give the command again.")
        for failure in training.failures.failures.values():
            reporter.warn(f"While {NAME} was learning, {failure_heading(failure)}. {failure.message}")
        store(training.bot, plan.path, reporter)
        return training.bot


# Files and the cache


def read_for_game(settings: SelfPlaySettings, rules: RulesVersion) -> LearnedBot:
    """Return the bot in the settings' file, which must have learned some version of the same game."""
    bot = read_bot(settings.path)
    if (game := bot.details.rules.game) != rules.game:
        raise InputError(
            f"{settings.file} is a bot for the game {game:.80}, not for {rules.game}. "
            "To make one for this game, use: playbench learn GAME --out FILE"
        )
    return bot


def find_ready(job: Job, files: list[Path]) -> LearnedBot | None:
    """Return the most practised bot in some files that has learned exactly the job's rules, if any has."""
    rules = rules_version(job)
    bots = [read_bot(file) for file in files if rules_in(file) == rules]
    return max(bots, key=lambda bot: bot.details.games, default=None)


def read_bot(file: Path) -> LearnedBot:
    return _read_once(file, file.absolute(), repr(stamp_of(file)))


@lru_cache(maxsize=8)
def _read_once(file: Path, *version: object) -> LearnedBot:
    from playbench.bots.selfplay.learned import LearnedBot

    return LearnedBot.read(file)


def cache_path(key: str) -> Path:
    return cache_folder("selfplay", f"{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:20]}{SUFFIX}")


def store(bot: LearnedBot, path: Path, reporter: Reporter) -> bool:
    """Put a bot in the cache, and return whether that worked."""
    try:
        write_file(path, bot.to_bytes(), make_folders=True)
    except PlaybenchError as error:
        _unsaved[path] = bot
        reporter.warn(f"The bot is not kept in the cache. {error} Set PLAYBENCH_CACHE to a folder that can be written.")
        return False
    prune(path.parent, _MAX_KEPT)
    return True


def recall(path: Path) -> LearnedBot | None:
    """Return the bot at a place in the cache, unless it is missing or damaged."""
    try:
        bot = read_bot(path)
    except InputError:
        return _unsaved.get(path)
    with suppress(OSError):
        os.utime(path)  # which puts it last in line for pruning
    return bot


@cache
def trainer_version() -> list[str]:
    """Return what changes with the code that learns, or with NumPy's random numbers."""
    folders = Path(__file__).parent, Path(requests.__file__).parent
    return [np.__version__, *(opened_files.digest(file) for folder in folders for file in sorted(folder.glob("*.py")))]


# What is said meanwhile


def announcing_compilation(reporter: Reporter) -> AbstractContextManager[None]:
    return on_compiling(partial(reporter.info, "Compiling the code of self-play. That takes about 15 s, only once."))


@contextmanager
def progress_bar(reporter: Reporter) -> Iterator[Callable[[Progress], None]]:
    """Yield the function that shows how far training has come, and how it did in its last exam."""

    def show(progress: Progress) -> None:
        result = "; wins {:.0%} against its early self" if progress.has_rivals else "; wins {:.0%}, score {:+.1f}"
        exam = result.format(*progress.exam) if progress.exam else ""
        update(progress.share, pluralize(progress.games, "game") + exam)

    with reporter.working("Learning") as update:
        yield show
