"""Racing candidates: they play the same seeds in rounds of doubling length, and those that fall behind drop out."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from playbench.balance.stats import Estimate
from playbench.balance.study import TRIAL_GAMES, BalanceStudy, mostly_fails
from playbench.balance.tuning.targets import Target, TunedParameter
from playbench.core.serialize import label
from playbench.loader.failures import failure_of
from playbench.playtest.result import failures_of
from playbench.workers.tally import Tally
from playbench.workers.tasks import Task, TaskResults

_STANDARD_ERRORS_TO_DROP_OUT = 3.0
"""A candidate drops out when it is this many standard errors worse than the best."""


_STANDARD_ERRORS_IN_SLACK = 16
"""The race ends once this many standard errors fit into the target's slack."""


_MAX_FAILING = 0.01


class TuningCandidate:
    """One set of values for the parameters, and its games so far."""

    def __init__(self, values: dict[str, Any], study: BalanceStudy, target: Target, training: int) -> None:
        """Prepare the game. A self-play bot first trains on for it, in so many games."""
        self.values = values
        self.results = TaskResults(Task.of(study.job, range(0)))
        self.refusal = ""
        """Why the game cannot be played with these values."""
        self._target = target
        try:
            (job := study.job.with_changes(values)).factory()
        except Exception as error:
            self.refusal = failure_of(error).message
        else:
            self.results.task = Task.of(study.adapted(job, training, keep=True) if training else job, range(0))

    def __str__(self) -> str:
        return ", ".join(f"{name}={label(value)}" for name, value in self.values.items())

    @property
    def tally(self) -> Tally:
        return self.results.tally

    @property
    def fault(self) -> str:
        if self.tally.failed > _MAX_FAILING * self.results.played:
            first = failures_of(self.results.task.job, self.tally)[0]
            return f"{self.tally.failed:,} of {self.results.played:,} games failed. {first.message}"
        return self.refusal

    @property
    def miss(self) -> Estimate:
        return Estimate(math.inf, 0, 0) if self.fault or not self.tally.finished else self._target.miss(self.tally)


class Race:
    """A racing algorithm: candidates play the same seeds in rounds of doubling length, and the worse drop out."""

    def __init__(self, study: BalanceStudy, target: Target) -> None:
        self.study = study
        self.target = target
        self.training = 0
        """The games in which a self-play bot adapts to each candidate."""
        self.candidates: dict[str, TuningCandidate] = {}

    def enter(self, values: dict[str, Any]) -> TuningCandidate:
        if repr(values) not in self.candidates:
            self.candidates[repr(values)] = TuningCandidate(values, self.study, self.target, self.training)
        return self.candidates[repr(values)]

    def play(self, candidates: Iterable[TuningCandidate], games: int) -> None:
        """Bring each candidate up to so many games."""
        all_results = [one.results for one in dict.fromkeys(candidates) if not one.refusal]
        for reach in (min(TRIAL_GAMES, games), games):
            behind = [results for results in all_results if results.played < reach and not mostly_fails(results)]
            for results in behind:
                results.task = replace(results.task, games=range(results.played, reach))
            self.study.play_tasks(behind, is_trial=True)

    def run(
        self,
        contenders: list[TuningCandidate],
        games: int,
        max_games: int,
        allowance: int,
        parameters: list[TunedParameter],
    ) -> TuningCandidate:
        """Return the winner. Each plays from `games` up to `max_games`, and all together about `allowance`.

        The leader's neighbours along each of the `parameters` join in, ever nearer ones.
        """
        while True:
            self.play(contenders, games)
            contenders.sort(key=lambda one: one.miss.value)
            best = contenders[0].miss
            contenders = [one for one in contenders if one is contenders[0] or _may_match(one.miss, best)]
            is_open = best.games and self.study.games < allowance
            newcomers = [
                one
                for parameter in parameters
                if parameter.step_size and is_open
                for one in self._around(contenders[0], parameter)
            ]
            is_settled = (
                len(contenders) == 1
                or best.error * _STANDARD_ERRORS_IN_SLACK <= self.target.slack
                or games >= max_games
            )
            if not is_settled:
                affordable = (allowance - self.study.games) // games - 2 * len(newcomers)
                contenders, is_settled = contenders[: max(affordable, 1)], affordable < 2
            if is_settled and not newcomers:
                return contenders[0]
            contenders += newcomers
            games = games if is_settled else min(2 * games, max_games)

    def _around(self, leader: TuningCandidate, parameter: TunedParameter) -> list[TuningCandidate]:
        value, tried = (
            leader.values[parameter.name],
            sorted({one.values[parameter.name] for one in self.candidates.values()}),
        )
        beside = tried[max(tried.index(value) - 1, 0) : tried.index(value) + 2]
        near = [
            leader.values | {parameter.name: x}
            for x in sorted({*beside, *(parameter.between(value, x) for x in beside)})
        ]
        return [self.enter(values) for values in near if repr(values) not in self.candidates]


def _may_match(miss: Estimate, best: Estimate) -> bool:
    return bool(miss.games) and miss.value - best.value < _STANDARD_ERRORS_TO_DROP_OUT * math.hypot(
        miss.error, best.error
    )
