"""How good a learned bot is: games that it has not seen, against random play, its earlier self and the strategies."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING, Final

from playbench.bots.factory import BotSpec
from playbench.bots.registry import selfplay_spec
from playbench.core.errors import RulesError
from playbench.learning.explaining.explanation import Explanation, explain
from playbench.loader.failures import Failure
from playbench.loader.job import Job, usable_strategies
from playbench.playtest.cost import measure_cost
from playbench.playtest.result import failures_of, standings
from playbench.playtest.runner import GivenUpError, Runner
from playbench.workers.batch import BatchOptions, play_batch
from playbench.workers.tasks import Task, TaskResults

if TYPE_CHECKING:
    from playbench.learning.selfplay.training import Training

HALFWAY: Final = "its halfway self"

_SHARE_OF_TRAINING: Final = 0.1
_MIN_SECONDS, _MAX_SECONDS = 1.0, 80.0
"""The plain play that all the games together may cost. Two cores get through the most in a few seconds, natively."""
_NATIVE_SPEED: Final = 15
_MIN_GAMES, _MAX_GAMES = 20, 20_000
_MAX_SECONDS_A_GAME: Final = 1.0
"""A strategy that takes longer for a game in plain Python is left out."""
_MIN_EFFORT, _DECISIONS_FOR_FULL_EFFORT = 0.05, 100_000


@dataclass(frozen=True)
class Matchup:
    """How the learned bot did against a table of one other bot. In a game without rivals, how `bot` itself did."""

    bot: str
    """The other bot's name."""
    games: int
    """How many finished."""
    win_share: float
    """The share of the wins, from 0 to 1."""
    interval: tuple[float, float]
    """The 95% interval of that share."""
    mean_score: float
    """The mean of the final score."""
    score_interval: tuple[float, float]
    """The 95% interval of that mean."""
    even_share: float
    """The share of the average seat in the same games."""
    even_score: float
    """The mean score of the average seat in the same games."""
    oracle: bool
    """Whether the other bot sees secrets."""


class Assessment:
    """Plays the matchups one by one, so that Ctrl-C leaves those that are done."""

    def __init__(self, job: Job, runner: Runner, training: Training, label: str) -> None:
        """`label` is the name under which a command finds the bot."""
        self.matchups: list[Matchup] = []
        self.failures: list[Failure] = []
        self.explanation: Explanation | None = None
        self._job, self._runner, self._training = job, runner, training
        self._own = selfplay_spec(job.source.game_class, BotSpec(label), training.bot)
        self._halfway = selfplay_spec(job.source.game_class, BotSpec(HALFWAY), training.halfway)
        self._is_contest = training.bot.details.survey.is_contest

    def play(self) -> None:
        job, reporter = self._job, self._runner.reporter
        strategies = [
            spec.with_requests(lambda _: self._training.bot) for spec in usable_strategies(job.source.game_class)
        ]
        bots = [*[self._own] * (not self._is_contest), job.bot_spec("random"), self._halfway, *strategies]
        own_cost = self._cost(self._own)
        seconds = min(max(_SHARE_OF_TRAINING * self._training.progress.games * own_cost, _MIN_SECONDS), _MAX_SECONDS)
        for bot in bots:
            try:
                is_strategy = any(bot is one for one in strategies)
                cost = self._cost_of_strategy(bot) if is_strategy else self._cost(bot)
                if self._is_contest:
                    cost = (own_cost + (job.players - 1) * cost) / job.players
                if is_strategy and cost > _MAX_SECONDS_A_GAME + own_cost:
                    reporter.warn(f"The strategy {bot.label!r} is left out, as it is slow. `run` can play it.")
                else:
                    self._play_matchup(bot, seconds / len(bots) / cost)
            except GivenUpError as error:
                reporter.warn(str(error))
                return
            except RulesError as error:
                reporter.warn(f"The bot {bot.label!r} is left out. {error}")

    def explain(self) -> None:
        """Find out how the bot plays. One that has learned only briefly is watched only briefly."""
        effort = min(1.0, max(_MIN_EFFORT, self._training.progress.decisions / _DECISIONS_FOR_FULL_EFFORT))
        try:
            self.explanation = explain(self._job, self._own, self._runner, effort)
        except RulesError as error:
            self._runner.reporter.warn(f"The bot's play could not be explained. {error}")

    def _cost(self, bot: BotSpec) -> float:
        return measure_cost(self._runner, self._all(bot)) * (_NATIVE_SPEED if bot.needs_python else 1)

    def _cost_of_strategy(self, bot: BotSpec) -> float:
        """Return the cost of a game. Counting its lines is slow, so the game is timed first."""
        light = self._all(bot.for_trial()[0])
        trial = self._runner.call(light, partial(play_batch, indexes=range(1), batch_options=BatchOptions()))
        return math.inf if trial.seconds > _MAX_SECONDS_A_GAME else self._cost(bot)

    def _all(self, bot: BotSpec) -> Job:
        return self._job.with_bots([bot] * self._job.players)

    def _play_matchup(self, bot: BotSpec, affordable: float) -> None:
        job, players = self._all(bot), self._job.players
        if self._is_contest:
            job = replace(job, bots=[self._own, *job.bots[1:]], rotate=True)
        games = int(min(max(affordable, _MIN_GAMES), _MAX_GAMES))
        games = players * math.ceil(round(games, 1 - int(math.log10(games))) / players)
        results = TaskResults(Task.of(job, range(0)))
        try:
            for stop in (players, games):  # a few first, as games that never end are costly
                if results.tally.finished or not results.played:
                    results.task = replace(results.task, games=range(results.played, stop))
                    self._runner.play_tasks([results])
        finally:
            failures = failures_of(job, results.tally)
            self.failures += [replace(one, replay="") for one in failures] if bot is self._halfway else failures
        _, entrants = standings(job, results.tally)
        first = entrants[0]
        if first.mean_score is not None and first.score_interval:
            figures = first.win_share, first.interval, first.mean_score, first.score_interval
            even = fmean(one.win_share for one in entrants), fmean(one.mean_score or 0 for one in entrants)
            self.matchups.append(Matchup(bot.label, results.tally.finished, *figures, *even, bot.is_oracle))


def is_improving(matchups: list[Matchup], is_contest: bool, by_score: bool, lowest_wins: bool) -> bool | None:
    """Return whether the bot is surely better than it was halfway; None if the two have not been compared."""
    halfway = next((one for one in matchups if one.bot == HALFWAY), None)
    if halfway is None:
        return None

    def estimate(one: Matchup) -> tuple[float, float]:
        low, high = one.score_interval if by_score else one.interval
        return one.mean_score if by_score else one.win_share, (high - low) / 2

    value, margin = estimate(halfway)
    if is_contest:
        gain = value - (halfway.even_score if by_score else halfway.even_share)
    else:
        latest, its_margin = estimate(matchups[0])
        gain, margin = latest - value, math.hypot(margin, its_margin)
    return (-gain if by_score and lowest_wins else gain) > margin
