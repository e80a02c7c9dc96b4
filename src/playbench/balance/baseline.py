"""The baseline games that several of a report's questions draw on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from playbench.balance.catalogue import Catalogue
from playbench.balance.extremes import ExtremeGames
from playbench.balance.measure import Measure, measure_for
from playbench.balance.players import BotChoice, choose_bot, is_random, learn, learn_another
from playbench.balance.stats import Numbers
from playbench.balance.study import (
    BRIEF_ROWS,
    TRAINING_COST,
    TRIAL_GAMES,
    BalanceStudy,
    ExperimentFailure,
    Sample,
    can_adapt,
    is_contest,
    mostly_fails,
)
from playbench.bots.factory import BotSpec
from playbench.checks.findings import Finding
from playbench.core.game import Game
from playbench.loader.failures import Failure
from playbench.loader.job import Job
from playbench.playtest.result import failures_of
from playbench.workers.batch import BatchOptions
from playbench.workers.observers import OptionCounts
from playbench.workers.tasks import Task, TaskResults

_COUNTS_PART, _ENOUGH_FOR_COUNTS = 0.2, 60_000
"""Each such pair is a share of the budget, and the games that are enough for a study of one minute."""
_TRAINING_PART, _ENOUGH_TRAINING = 0.08, 5000
_SURVEY_PART, _ENOUGH_FOR_SURVEY = 0.02, 5000
_ENOUGH_TO_WATCH = 300
_SURVEY_COST_FACTOR = 1.5
"""An observed game takes this many times as long as a plain one."""
_PILOT_PART, _ENOUGH_FOR_PILOT = 0.004, 200
_RANKING_PART, _ENOUGH_TO_RANK = 0.01, 500
_MAX_STEERED_LENGTH = 10
"""A steered game is cut off at this many times the longest that the bots played when left alone."""


class Baseline:
    """The games that several questions draw on. Each set of them is played once, when first needed."""

    def __init__(
        self,
        study: BalanceStudy,
        entrants: Sequence[BotSpec] = (),
        counts: Sequence[int] = (),
        factions: str = "",
        choice: BotChoice | None = None,
    ) -> None:
        self.study = study
        self.entrants = entrants
        """The strategies to compare."""
        self.counts = counts
        """The numbers of players to look at."""
        self.factions = factions
        """The decision by which players get their factions."""
        self.bot = study.job.bots[0]
        """The bot that plays wherever a question is not about bots."""
        self.base_job = study.self_play_job(self.bot)
        self._tables = {self.base_job.players: self.base_job}
        self.choice = choice
        """Why that is the bot, unless the user named it."""
        self.can_adapt = can_adapt(self.bot)
        self.shared: dict[type, Any] = {}
        """What some questions share among themselves, by its class."""
        self.extremes = ExtremeGames()
        """Those among `by_player_count`, at the usual number of players."""

    def with_strongest_bot(self, *, may_train_on: bool = False) -> "Baseline":
        """Have self-play learn the game, and return the baseline of the strongest bot. The study takes that bot too."""
        study, before = self.study, self.study.games
        if not self.pilot.finished or not self.has_choices:
            return self
        choice = choose_bot(study, learn(study, may_train_on=may_train_on), self.pilot, self.is_contest, self.par)
        study.job = study.job.with_bots([choice.bot] * study.job.players)
        study.findings += [choice.finding(study.games - before)] * bool(choice.matches)
        return Baseline(study, self.entrants, self.counts, self.factions, choice)

    @cached_property
    def has_choices(self) -> bool:
        """Whether some random games show a player a choice, or else none of them ends."""
        job = self.study.self_play_job(self.base_job.bot_spec("random"))
        games = self.study.budget.size(_PILOT_PART, self.study.plain_cost(job), TRIAL_GAMES)
        [results] = self.study.play([job], range(games), replace(BRIEF_ROWS, notes="options"), is_trial=True)
        return not results.notes or any(any(OptionCounts(*note).choices) for note in results.notes.values())

    @cached_property
    def doubt(self) -> str:
        """Why no verdict may rest on the bot's play; empty if one may."""
        if is_random(self.bot):
            return "the bots played at random" * (self.decisions_each > 0)
        is_weak = self.choice is not None and not self.choice.beats_random
        return f"{self.bot.label} is not surely better than random play" * is_weak

    def part(self, share: float) -> float:
        """Return the share of the budget for a question that is not about cards. Once bots learn, those need more."""
        return share / 2 if self.study.speedup > 1 else share

    def table_for(self, players: int) -> Job:
        """Return the job in which the bot takes so many seats, after training on for that if it can."""
        if players not in self._tables:
            study, job = self.study, self.study.self_play_job(self.bot, players)
            if self.can_adapt:
                part = _TRAINING_PART / max(len(self.counts) - 1, 1)
                games = study.budget.size(part, TRAINING_COST * study.cost(job), _ENOUGH_TRAINING)
                job = study.adapted(job, games, keep=True)
            self._tables[players] = job
        return self._tables[players]

    @cached_property
    def by_player_count(self) -> dict[int, TaskResults]:
        """Many games at each number of players."""
        study = self.study
        jobs = list(map(self.table_for, self.counts))
        enough = _ENOUGH_FOR_COUNTS if self.has_seats_to_judge else _ENOUGH_FOR_SURVEY
        games = study.budget.size(self.part(_COUNTS_PART), sum(map(study.cost, jobs)), enough)
        tasks = [Task.of(job, range(games), BatchOptions(rows=job.players == study.job.players)) for job in jobs]
        all_results = study.play_tasks([TaskResults(task, sink=self.extremes.add) for task in tasks])
        study.reporter.warn_about(all_results[-1].warnings)
        return dict(zip(self.counts, all_results, strict=True))

    @cached_property
    def second_bot(self) -> BotSpec | None:
        """The entrant that does best against `bot`, other than itself and random play; or else self-play."""
        study, base_job = self.study, replace(self.base_job, rotate=True)
        rivals = [one for one in self.entrants if one.label != self.bot.label and not one.label.startswith("random")]
        if not rivals and self.choice and self.choice.learned:
            return learn_another(study, self.choice.learned) if self.can_adapt else self.choice.learner
        if len(rivals) < 2:
            return next(iter(rivals), None)
        jobs = [base_job.with_bots([rival, *base_job.bots[1:]]) for rival in rivals]
        games = study.budget.size(_RANKING_PART, sum(map(study.cost, jobs)), _ENOUGH_TO_RANK)
        return rivals[int(np.argmax([np.nansum(self.measure.own(sample)) for sample in study.samples(jobs, games)]))]

    @cached_property
    def survey(self) -> Sample:
        """Fewer games, whose options are observed."""
        study = self.study
        games = study.budget.size(_SURVEY_PART, _SURVEY_COST_FACTOR * study.plain_cost(self.base_job), _ENOUGH_TO_WATCH)
        [results] = study.play([self.base_job], range(games), replace(BRIEF_ROWS, notes="options"))
        return Sample(results, self.par)

    @cached_property
    def option_counts(self) -> dict[int, OptionCounts]:
        """The options of each observed game that finished."""
        return {game: OptionCounts(*note) for game, note in self.survey.notes.items()}

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.base_job, self.option_counts.values(), self.factions if self.is_contest else "")

    @cached_property
    def measure(self) -> Measure:
        return measure_for(self.pilot, self.study.tolerance, self.is_contest)

    @cached_property
    def lookahead_fault(self) -> Finding | None:
        """Why a bot that looks ahead would know a secret, if it would."""
        return self.study.runner.lookahead_fault(self.base_job)

    @cached_property
    def decisions_each(self) -> float:
        """How many real choices a player has in a game."""
        return float(np.mean([count for counts in self.option_counts.values() for count in counts.choices] or [0]))

    @cached_property
    def pilot(self) -> Sample:
        """A few games, to tell what kind of game this is."""
        study = self.study
        games = study.budget.size(_PILOT_PART, study.cost(self.base_job), _ENOUGH_FOR_PILOT)
        [results] = study.play([self.base_job], range(games), BRIEF_ROWS, is_trial=True)
        return Sample(results)

    @cached_property
    def is_contest(self) -> bool:
        """Whether the players are rivals, at the usual number of players."""
        pilot = self.pilot
        return is_contest(pilot.wins, pilot.sides) or (self.base_job.players > 1 and not self._can_be_lost_together)

    @cached_property
    def par(self) -> float | None:
        """In a game that is played alone for a score, the bot's median: to beat that stands in for a win."""
        if self.is_contest or self._can_be_lost_together or not self.pilot.finished:
            return None
        return float(np.nanmedian(self.pilot.signed_scores))

    @property
    def has_seats_to_judge(self) -> bool:
        return self.is_contest or (self.base_job.players == 1 < self.counts[-1] and not self._can_be_lost_together)

    @property
    def par_remark(self) -> str:
        """What a finding's method must say about `par`."""
        if self.par is None:
            return ""
        return f"Nobody can lose this game, so a win here is a better score than {abs(self.par):g}, the bot's median."

    def play_steered(self, jobs: Sequence[Job], games: int, *, notes: str = "", is_trial: bool = False) -> list[Sample]:
        """Play experiments. They may well never end, so they are cut off much sooner than other games."""
        decisions = [count for count in self.pilot.column(("decisions", None)) if count is not None]
        batch_options = replace(BRIEF_ROWS, notes=notes, max_decisions=_MAX_STEERED_LENGTH * max([50, *decisions]))
        study = self.study
        trials = study.play(jobs, range(TRIAL_GAMES if games > 10 * TRIAL_GAMES else 0), batch_options, is_trial=True)
        all_results = [
            one if mostly_fails(one) else TaskResults(Task.of(one.task.job, range(games), batch_options))
            for one in trials
        ]
        study.play_tasks([results for results in all_results if not results.played], is_trial=True)
        if not is_trial:
            for results in all_results:
                failures = failures_of(results.task.job, results.tally)
                study.failures += filter(None, (self._blame(failure, results.task) for failure in failures))
        return [Sample(results, self.par, games) for results in all_results]

    def margins(self, sample: Sample) -> Numbers:
        """Return, by game and seat, the score against the rivals' average; in a game without scores, the wins."""
        scores, players = sample.signed_scores, sample.job.players
        if not self.has_scores:
            return sample.wins
        return (scores - scores.mean(axis=1, keepdims=True)) * players / (players - 1) if self.is_contest else scores

    @cached_property
    def has_scores(self) -> bool:
        return self.pilot.finished > 0 and bool(np.nanstd(self.pilot.scores) > 0)

    def _blame(self, failure: Failure, task: Task) -> ExperimentFailure | None:
        """Return a steered game's failure, unless our own steering made it endless: with no rivals, or in several ways.

        One simple rule that can hold up rivals for ever is a fault of the game, so each is tried alone.
        """
        job = replace(task.job, steers=task.job.steers_in(failure.index))
        if failure.kind != "endless" or not job.steers:
            return ExperimentFailure(failure, job)
        alone = [replace(job, steers=(steer,)) for steer in job.steers[:TRIAL_GAMES] if self.is_contest]
        game = range(failure.index, failure.index + 1)
        for results in self.study.play(alone, game, task.batch_options, is_trial=True):
            for again in failures_of(results.task.job, results.tally):
                return ExperimentFailure(
                    replace(again, games=failure.games if len(alone) == 1 else 1), results.task.job
                )
        return None

    @property
    def _can_be_lost_together(self) -> bool:
        rules = self.base_job.source.game_class
        return rules.is_won is not Game.is_won or (rules.winners is not Game.winners and 0 in self.pilot.sides)
