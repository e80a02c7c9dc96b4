"""The baseline games that several of a report's questions draw on."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from playbench.balance.evidence import quote
from playbench.balance.extremes import ExtremeGames
from playbench.balance.stats import Numbers
from playbench.balance.study import (
    BRIEF_ROWS,
    TRIAL_GAMES,
    BalanceStudy,
    ExperimentFailure,
    Sample,
    is_contest,
    mostly_fails,
)
from playbench.bots.basic import DEAL_DECISION
from playbench.bots.factory import BotSpec
from playbench.checks.findings import Finding
from playbench.core.game import Game
from playbench.loader.job import Job, Steer
from playbench.workers.batch import BatchOptions
from playbench.workers.observers import OptionCounts
from playbench.workers.tasks import Task, TaskResults

_MIN_OFFERS = 30
_MIN_SHARE_FROM_HAND = 0.7

_COUNTS_PART, _ENOUGH_FOR_COUNTS = 0.2, 60_000
"""Each such pair is a share of the budget, and the games that are enough for a study of one minute."""
_SURVEY_PART, _ENOUGH_FOR_SURVEY = 0.03, 5000
_SURVEY_COST_FACTOR = 3
"""An observed game takes this many times as long as a plain one."""
_PILOT_PART, _ENOUGH_FOR_PILOT = 0.002, 200
_RANKING_PART, _ENOUGH_TO_RANK = 0.01, 500
_MAX_STEERED_LENGTH = 10
"""A steered game is cut off at this many times the longest that the bots played when left alone."""


class DecisionOption(NamedTuple):
    """One option of one decision, such as a card that may be bought."""

    decision: str
    name: str

    def __str__(self) -> str:
        return quote(self.name)

    @property
    def is_dealt(self) -> bool:
        return self.decision == DEAL_DECISION

    def steer(self, is_forced: bool) -> Steer:
        return Steer(0, self.decision, self.name, is_forced)


class OptionSurvey:
    """How often each option was on offer in the observed games, and who took it."""

    def __init__(self, base_job: Job, games: int, option_counts: Mapping[int, OptionCounts], factions: str) -> None:
        """Count the options. Those of the decision `factions` are left to a question of their own."""
        self._shape = (games, base_job.players)
        self._seen: defaultdict[DecisionOption, list[tuple[int, int, int]]] = defaultdict(list)
        self.offers: Counter[DecisionOption] = Counter()
        self.picks: Counter[DecisionOption] = Counter()
        from_hand: Counter[DecisionOption] = Counter()
        for game, counts in option_counts.items():
            from_hand.update({DecisionOption(decision, name): times for decision, name, times in counts.from_hand})
            for seat, decision, name, offered, taken in counts.options:
                option = DecisionOption(decision, name)
                self._seen[option].append((game, seat, taken))
                self.offers[option] += offered
                self.picks[option] += taken
        common = sorted(
            (option for option, offers in self.offers.items() if offers >= _MIN_OFFERS),
            key=lambda option: (-len(self._seen[option]), option),
        )
        self.played = self._cards_played(from_hand)
        """The cards that are played from the hand. That is a matter of timing, so they are tested by being dealt."""
        # A bot that looks ahead replays the true deal, so it must not be tampered with.
        can_deal = not base_job.looks_ahead
        self.testable = [
            option
            for option in common
            if option.decision != factions and (can_deal if option.is_dealt else option not in self.played)
        ]
        """The options that can be forced and banned, the most often seen first."""
        self.decisions = Counter(option.decision for option in self.offers)
        """How many different options each decision has."""

    def offered(self, option: DecisionOption) -> Numbers:
        """Return, by game and seat, 1 if the option was ever on offer, else NaN. A card can be dealt to anyone."""
        offered = np.full(self._shape, 1.0 if option.is_dealt else np.nan)
        games, seats, _ = zip(*self._seen[option], strict=True)
        offered[games, seats] = 1.0
        return offered

    def taken(self, option: DecisionOption) -> Numbers:
        """Return, by game and seat, how often the option was taken."""
        taken = np.zeros(self._shape)
        games, seats, times = zip(*self._seen[option], strict=True)
        taken[games, seats] = times
        return taken

    def are_opposites(self, one: DecisionOption, other: DecisionOption) -> bool:
        """Return whether two options are a decision's only answers, so that to force one is to ban the other."""
        return one.decision == other.decision and self.decisions[one.decision] == 2

    def _cards_played(self, from_hand: Counter[DecisionOption]) -> set[DecisionOption]:
        """Return all the cards of each decision that mostly offers them from the hand, to be judged alike."""
        cards = defaultdict(list)
        for option in self.offers:
            if DecisionOption(DEAL_DECISION, option.name) in self.offers:
                cards[option.decision].append(option)
        return {
            option
            for group in cards.values()
            if sum(from_hand[one] for one in group) >= _MIN_SHARE_FROM_HAND * sum(self.offers[one] for one in group)
            for option in group
        }


class Baseline:
    """The games that several questions draw on. Each set of them is played once, when first needed."""

    def __init__(
        self, study: BalanceStudy, entrants: Sequence[BotSpec], counts: Sequence[int], factions: str = ""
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
        self.extremes = ExtremeGames()
        """Those among `by_player_count`, at the usual number of players."""

    @cached_property
    def by_player_count(self) -> dict[int, TaskResults]:
        """Many games at each number of players."""
        study = self.study
        jobs = [study.self_play_job(self.bot, count) for count in self.counts]
        enough = _ENOUGH_FOR_COUNTS if self.has_seats_to_judge else _ENOUGH_FOR_SURVEY
        games = study.budget.size(_COUNTS_PART, sum(map(study.cost, jobs)), enough)
        tasks = [Task.of(job, range(games), BatchOptions(rows=job.players == study.job.players)) for job in jobs]
        all_results = study.play_tasks([TaskResults(task, sink=self.extremes.add) for task in tasks])
        study.reporter.warn_about(all_results[-1].warnings)
        return dict(zip(self.counts, all_results, strict=True))

    @cached_property
    def second_bot(self) -> BotSpec | None:
        """The entrant that does best against `bot`, other than itself and random play."""
        study, base_job = self.study, replace(self.base_job, rotate=True)
        rivals = [one for one in self.entrants if one.label != self.bot.label and not one.label.startswith("random")]
        if len(rivals) < 2:
            return next(iter(rivals), None)
        jobs = [base_job.with_bots([rival, *base_job.bots[1:]]) for rival in rivals]
        games = study.budget.size(_RANKING_PART, sum(map(study.cost, jobs)), _ENOUGH_TO_RANK)
        return rivals[int(np.argmax([np.nansum(sample.wins_of(0)) for sample in study.samples(jobs, games)]))]

    @cached_property
    def survey(self) -> Sample:
        """Fewer games, whose options are observed. They are also the control for experiments on the same seeds."""
        study = self.study
        games = study.budget.size(_SURVEY_PART, _SURVEY_COST_FACTOR * study.cost(self.base_job), _ENOUGH_FOR_SURVEY)
        [results] = study.play([self.base_job], range(games), replace(BRIEF_ROWS, notes="sightings"))
        return Sample(results, self.par)

    @cached_property
    def option_counts(self) -> dict[int, OptionCounts]:
        """The options of each observed game that finished."""
        return {game: OptionCounts(*note) for game, note in self.survey.notes.items()}

    @cached_property
    def option_survey(self) -> OptionSurvey:
        factions = self.factions if self.is_contest else ""
        return OptionSurvey(self.base_job, self.survey.games, self.option_counts, factions)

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

    def play_steered(self, jobs: Sequence[Job], games: int, *, is_trial: bool = False) -> list[Sample]:
        """Play experiments. They may well never end, so they are cut off much sooner than other games."""
        decisions = [count for count in self.pilot.column(("decisions", None)) if count is not None]
        batch_options = replace(BRIEF_ROWS, max_decisions=_MAX_STEERED_LENGTH * max([50, *decisions]))
        study = self.study
        trials = study.play(jobs, range(TRIAL_GAMES if games > 10 * TRIAL_GAMES else 0), batch_options, is_trial=True)
        all_results = [
            one if mostly_fails(one) else TaskResults(Task.of(one.task.job, range(games), batch_options))
            for one in trials
        ]
        study.play_tasks([results for results in all_results if not results.played], is_trial=True)
        if not is_trial:
            study.record_failures(all_results, unless=self._is_caused_by_steering)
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

    def _is_caused_by_steering(self, incident: ExperimentFailure) -> bool:
        """Return whether our own forcing made a game endless: with no rivals, or with several forced options.

        Such games are not reported. One simple rule that can hold up rivals for ever is a fault of the game.
        """
        return incident.failure.kind == "endless" and (not self.is_contest or len(incident.job.steers) > 1)

    @property
    def _can_be_lost_together(self) -> bool:
        rules = self.base_job.source.game_class
        return rules.is_won is not Game.is_won or (rules.winners is not Game.winners and 0 in self.pilot.sides)
