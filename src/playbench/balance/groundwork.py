"""The games that several of a report's questions draw on. Each lot is played once, when first needed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from playbench.balance.choices import Choices
from playbench.balance.inference import Numbers
from playbench.balance.sample import Sample, is_contest
from playbench.balance.study import BRIEF_ROWS, PROBE, Mishap, Study, is_hopeless
from playbench.bots.spec import BotPlan
from playbench.checks.findings import Finding
from playbench.core.game import Game
from playbench.loader.job import Job
from playbench.workers.observers import Sighting
from playbench.workers.state import Wants
from playbench.workers.tasks import Ledger, Order

_CENSUS_PART, _PLENTY_FOR_CENSUS = 0.2, 60_000
_SURVEY_PART, _PLENTY_FOR_SURVEY = 0.03, 5000
_SURVEYING_TAKES = 3
"""Times as long as playing."""
_GLANCE_PART, _PLENTY_FOR_GLANCE = 0.002, 200
_LONGEST_STEERED = 10
"""Times the longest game that the bots played when left alone."""


class Groundwork:
    def __init__(self, study: Study, entrants: Sequence[BotPlan], counts: Sequence[int], factions: str = "") -> None:
        self.study = study
        self.entrants = entrants
        """The strategies to compare."""
        self.counts = counts
        """The numbers of players to look at."""
        self.factions = factions
        """The decision by which players get theirs."""
        self.bot = study.job.bots[0]
        """It plays wherever a question is not about bots."""
        self.table = study.table_of(self.bot)

    @cached_property
    def census(self) -> dict[int, Ledger]:
        """Many games at each number of players."""
        study = self.study
        jobs = [study.table_of(self.bot, count) for count in self.counts]
        plenty = _PLENTY_FOR_CENSUS if self.has_seats_to_judge else _PLENTY_FOR_SURVEY
        games = study.budget.size(_CENSUS_PART, sum(map(study.price, jobs)), plenty)
        ledgers = study.play(jobs, range(games), Wants())
        study.reporter.heed(ledgers[-1].doubts)
        return dict(zip(self.counts, ledgers, strict=True))

    @cached_property
    def survey(self) -> Sample:
        """Fewer games, closely watched. They are also the control for experiments on the same seeds."""
        study = self.study
        games = study.budget.size(_SURVEY_PART, _SURVEYING_TAKES * study.price(self.table), _PLENTY_FOR_SURVEY)
        [ledger] = study.play([self.table], range(games), replace(BRIEF_ROWS, notes="sightings"))
        return Sample(ledger, self.par)

    @cached_property
    def sightings(self) -> dict[int, Sighting]:
        """Of the survey's games that finished."""
        return {game: Sighting(*note) for game, note in self.survey.notes.items()}

    @cached_property
    def choices(self) -> Choices:
        return Choices(self.table, self.survey.games, self.sightings, self.factions if self.is_contest else "")

    @cached_property
    def search_fault(self) -> Finding | None:
        """Why a bot that looks ahead would know a secret, if it would."""
        return self.study.bench.search_fault(self.table)

    @cached_property
    def decisions_each(self) -> float:
        """How many real choices a player has in a game."""
        return float(np.mean([count for sighting in self.sightings.values() for count in sighting.choices] or [0]))

    @cached_property
    def glance(self) -> Sample:
        """A few games, to tell what kind of game this is."""
        study = self.study
        games = study.budget.size(_GLANCE_PART, study.price(self.table), _PLENTY_FOR_GLANCE)
        [ledger] = study.play([self.table], range(games), BRIEF_ROWS, is_trial=True)
        return Sample(ledger)

    @cached_property
    def is_contest(self) -> bool:
        """At the usual number of players."""
        glance = self.glance
        return is_contest(glance.wins, glance.sides) or (self.table.players > 1 and not self._can_be_lost_together)

    @cached_property
    def par(self) -> float | None:
        """In a game that is played alone for a score, the bot's median: to beat that stands in for a win."""
        if self.is_contest or self._can_be_lost_together or not self.glance.finished:
            return None
        return float(np.nanmedian(self.glance.merits))

    @property
    def has_seats_to_judge(self) -> bool:
        return self.is_contest or (self.table.players == 1 < self.counts[-1] and not self._can_be_lost_together)

    @property
    def stand_in(self) -> str:
        """What a finding's method must say about `par`."""
        if self.par is None:
            return ""
        return f"Nobody can lose this game, so a win here is a better score than {abs(self.par):g}, the bot's median."

    def steered(self, jobs: Sequence[Job], games: int, *, is_trial: bool = False) -> list[Sample]:
        """Play experiments. They may well never end, so they are cut off much sooner than other games."""
        decisions = [count for count in self.glance.column(("decisions", None)) if count is not None]
        wants = replace(BRIEF_ROWS, most_decisions=_LONGEST_STEERED * max([50, *decisions]))
        study = self.study
        probes = study.play(jobs, range(PROBE if games > 10 * PROBE else 0), wants, is_trial=True)
        ledgers = [one if is_hopeless(one) else Ledger(Order.of(one.order.job, range(games), wants)) for one in probes]
        study.fill([ledger for ledger in ledgers if not ledger.played], is_trial=True)
        if not is_trial:
            study.hold_against_the_rules(ledgers, unless=self._is_own_doing)
        return [Sample(ledger, self.par, games) for ledger in ledgers]

    def margins(self, sample: Sample) -> Numbers:
        """By game and seat: the score against the rivals' average. In a game without scores, the wins."""
        merits, players = sample.merits, sample.job.players
        if not self.has_scores:
            return sample.wins
        return (merits - merits.mean(axis=1, keepdims=True)) * players / (players - 1) if self.is_contest else merits

    @cached_property
    def has_scores(self) -> bool:
        return self.glance.finished > 0 and bool(np.nanstd(self.glance.scores) > 0)

    def _is_own_doing(self, mishap: Mishap) -> bool:
        """That one simple rule can hold up rivals for ever is a fault. That a stubborn puzzler gets nowhere is none."""
        return mishap.failure.kind == "endless" and (not self.is_contest or len(mishap.job.steers) > 1)

    @property
    def _can_be_lost_together(self) -> bool:
        rules = self.table.source.game_class
        return rules.is_won is not Game.is_won or (rules.winners is not Game.winners and 0 in self.glance.sides)
