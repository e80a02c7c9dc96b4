"""Candidates play the same seeds in rounds of doubling length, and those that are surely worse drop out."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from playbench.balance.inference import Estimate
from playbench.balance.study import PROBE, Study, is_hopeless
from playbench.balance.tuning.knobs import Knob
from playbench.balance.tuning.targets import Target
from playbench.core.serialize import label
from playbench.loader.failures import failure_of
from playbench.playtest.result import failures_of
from playbench.workers.tally import Tally
from playbench.workers.tasks import Ledger, Order

_SURELY = 3.0
"""Standard errors."""
_FINE_ENOUGH = 16
"""Standard errors that fit into the target's slack, when there is no use in playing on."""
_MOST_FAILING = 0.01


class Candidate:
    def __init__(self, values: dict[str, Any], study: Study, target: Target) -> None:
        self.values = values
        self.ledger = Ledger(Order.of(study.job, range(0)))
        self.refusal = ""
        """Why the game cannot be played with these values."""
        self._target = target
        try:
            (job := study.job.with_changes(values)).rules()
            self.ledger.order = Order.of(job, range(0))
        except Exception as error:
            self.refusal = failure_of(error).message

    def __str__(self) -> str:
        return ", ".join(f"{name}={label(value)}" for name, value in self.values.items())

    @property
    def tally(self) -> Tally:
        return self.ledger.tally

    @property
    def fault(self) -> str:
        if self.tally.failed > _MOST_FAILING * self.ledger.played:
            first = failures_of(self.ledger.order.job, self.tally)[0]
            return f"{self.tally.failed:,} of {self.ledger.played:,} games failed. {first.message}"
        return self.refusal

    @property
    def miss(self) -> Estimate:
        return Estimate(math.inf, 0, 0) if self.fault or not self.tally.finished else self._target.miss(self.tally)


class Race:
    def __init__(self, study: Study, target: Target) -> None:
        self.study = study
        self.target = target
        self.candidates: dict[str, Candidate] = {}

    def enter(self, values: dict[str, Any]) -> Candidate:
        if repr(values) not in self.candidates:
            self.candidates[repr(values)] = Candidate(values, self.study, self.target)
        return self.candidates[repr(values)]

    def play(self, candidates: Iterable[Candidate], games: int) -> None:
        """Bring each up to so many games."""
        ledgers = [one.ledger for one in dict.fromkeys(candidates) if not one.refusal]
        for reach in (min(PROBE, games), games):
            behind = [ledger for ledger in ledgers if ledger.played < reach and not is_hopeless(ledger)]
            for ledger in behind:
                ledger.order = replace(ledger.order, games=range(ledger.played, reach))
            self.study.fill(behind, is_trial=True)

    def run(self, field: list[Candidate], games: int, most: int, allowance: int, knobs: list[Knob]) -> Candidate:
        """Each plays from `games` up to `most`, and all together about `allowance`.

        The leader's neighbours along each of the `knobs` join in, ever nearer ones.
        """
        while True:
            self.play(field, games)
            field.sort(key=lambda one: one.miss.value)
            best = field[0].miss
            field = [one for one in field if one is field[0] or _may_match(one.miss, best)]
            is_open = best.games and self.study.games < allowance
            newcomers = [one for knob in knobs if knob.grain and is_open for one in self._around(field[0], knob)]
            is_settled = len(field) == 1 or best.error * _FINE_ENOUGH <= self.target.slack or games >= most
            if not is_settled:
                affordable = (allowance - self.study.games) // games - 2 * len(newcomers)
                field, is_settled = field[: max(affordable, 1)], affordable < 2
            if is_settled and not newcomers:
                return field[0]
            field += newcomers
            games = games if is_settled else min(2 * games, most)

    def _around(self, leader: Candidate, knob: Knob) -> list[Candidate]:
        value, tried = leader.values[knob.name], sorted({one.values[knob.name] for one in self.candidates.values()})
        beside = tried[max(tried.index(value) - 1, 0) : tried.index(value) + 2]
        near = [leader.values | {knob.name: x} for x in sorted({*beside, *(knob.between(value, x) for x in beside)})]
        return [self.enter(values) for values in near if repr(values) not in self.candidates]


def _may_match(miss: Estimate, best: Estimate) -> bool:
    return bool(miss.games) and miss.value - best.value < _SURELY * math.hypot(miss.error, best.error)
