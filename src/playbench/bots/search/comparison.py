"""The search for games with luck or secrets: each option is tried on the same deals, and the policy plays on.

Whole games vary far more than two options do, so the option that happens to fare best is seldom the best. The policy's
choice therefore stands, unless another's gain over it is large enough that such switches, over all the decisions of a
game, could cost little even if the policy were perfect. Options drop out as in sequential halving.
"""

import math
from typing import Any, Final

from playbench.bots.search.findings import Budget, Estimate, Findings
from playbench.bots.search.observations import stable_key
from playbench.bots.search.policy import Policy
from playbench.bots.search.rollout import Outlook, Rollout
from playbench.core.chance import Chance, Word
from playbench.core.errors import StopRollout
from playbench.core.internals import factory_of
from playbench.core.player import Player

_CAUTION: Final = 0.1
"""If a gain must exceed z standard errors, an option that is truly a little worse costs up to 0.17 exp(-z**2) of them.
A longer game has more such options, and its real gains are smaller. So z**2 is the log of this, times the error, the
number of options, and the square of the number of decisions."""
_MIN_ERRORS: Final = 0.5
_CLEAR: Final = 2.0
_TRUST_IN_PRIORS: Final = 0.5
_LEAD_WEIGHT: Final = 0.7
"""The lead tells more from few games than the win does. It is left out where the wins alone are clear."""
_WINS_CLEAR: Final = 3.0
_BLUFFING_MARGIN: Final = 0.25
"""Moves that are mixed so as not to be read are about equally good. One is left only for another that is clearly
better by this many deviations of their difference, or else the mix would collapse."""

_MIN_DEALS: Final = 3
_HALVINGS: Final = (0.25, 0.4, 0.55, 0.7, 0.85)
"""The shares of the budget at which the least promising options drop out."""
_DEALS_BEFORE_REVIEW: Final = 16
"""From then on, hopeless options drop out too. Not so where the score counts, lest a rare jackpot go unseen."""
_DOUBT_BY_SURPRISE: Final = 0.3

_FORECAST_DECAY: Final = 0.85
"""As in TD(lambda), the network's forecast at each of the seat's later decisions counts this much of the last."""
_LAST_FORECAST: Final = 0.2
_FORECAST_BIAS: Final = 0.01
"""No number of games averages out the network's own errors, so a gain that rests on forecasts must exceed this."""

_HABITS_NOTED: Final = 3
_DISLIKE: Final = 0.6
_LEAST_HABIT: Final = 0.25
"""Without it, the levels would not differ in a game of few decisions that the policy is sure of."""


class PairedRollout(Rollout):
    """Plays games that begin with a given option, and that the policy plays on in every seat."""

    def __init__(self, me: Player, key: Word, policy: Policy, horizon: int) -> None:
        super().__init__(me, key, policy, horizon)
        self.shares_luck = True
        self.has_forecast = policy.network is not None and policy.network.has_forecast
        self.habits: dict[object, list[int]] | None = None
        """If wanted, how often each option was offered and picked in the seat's next decisions of the same name."""
        self._pick = 0
        self._name = ""
        self._habits_to_note = 0
        self._forecast = 0.0
        self._weight_left = 1.0
        self._forecast_weights = 0.0

    def try_option(self, trial: "_Trial", notes_habits: bool) -> None:
        """Add the game of the next deal to a trial."""
        self._pick, self._habits_to_note = trial.pick, _HABITS_NOTED * notes_habits
        self._forecast, self._weight_left = 0.0, 1.0
        game = self.play_deal(len(trial.results))
        results = self.results_of(game) if self._weight_left > 0.0 else None
        if results is not None:
            trial.results.append(self._forecast + self._weight_left * results[self.seat])
        else:
            trial.results.append(self._forecast / (1.0 - self._weight_left) if self._weight_left < 1.0 else None)
        self._forecast_weights += 1.0 - self._weight_left
        trial.leads.append(float(game.evaluate(self.seat)))
        if self.policy.mast is not None and results is not None and not self.is_for_score:
            self.policy.mast.learn(results)
        factory_of(game).discard(game)

    def forecast_share(self) -> float:
        """Return how much of the results so far is forecast rather than played out."""
        return self._forecast_weights / self.played

    def pick_option(self, player: Player, name: str, options: list[Any], about: object) -> int:
        if player.seat != self.seat:
            return self.policy.pick(player, name, options, about)
        if self.is_at_root:
            self.is_at_root, self._name = False, name
            return self._pick
        pick = self.policy.pick(player, name, options, about)
        if self._habits_to_note and name == self._name:
            self._note_habit(options, pick)
        if self.has_forecast:
            self._note_forecast()
        return pick

    def _note_habit(self, options: list[Any], pick: int) -> None:
        assert self.habits is not None
        self._habits_to_note -= 1
        for position, option in enumerate(options):
            counts = self.habits.setdefault(stable_key(option), [0, 0])
            counts[0] += 1
            counts[1] += position == pick

    def _note_forecast(self) -> None:
        is_last = self._weight_left < _LAST_FORECAST
        weight = self._weight_left if is_last else self._weight_left * (1 - _FORECAST_DECAY)
        self._forecast += weight * self.forecast()
        self._weight_left -= weight
        if is_last:
            raise StopRollout


class _Trial:
    """One option's games, a deal each, and how they compare with those of the policy's choice."""

    def __init__(self, pick: int, surprise: float) -> None:
        self.pick = pick
        self.surprise = surprise
        """The log of how many times as likely the network finds its own choice."""
        self.results: list[float | None] = []
        self.leads: list[float] = []
        self.gain = 0.0
        self.error = 0.0
        self.needed = 0.0
        """The gain above which it replaces the policy's choice."""

    def compare(self, rewards: list[float], others: list[float]) -> None:
        """Find the gain and its error. Differences are measured from 0, so a few that agree prove little."""
        gaps = [rewards[deal] - others[deal] for deal in range(len(rewards))]
        self.gain = sum(gaps) / len(gaps)
        self.error = math.sqrt(sum([gap * gap for gap in gaps])) / len(gaps)


class Comparison:
    """One search, in a decision that the policy knows."""

    def __init__(self, rollout: PairedRollout, outlook: Outlook, options: list[Any]) -> None:
        self._rollout = rollout
        self._outlook = outlook
        self._options = options
        network = rollout.policy.network
        self._is_bluffing = outlook.has_secrets and (max(outlook.priors) < 1.0 if network is None else network.mixes)
        self._usual = _Trial(outlook.pick, 0.0)
        self._others: list[_Trial] = []
        self._span = 1.0
        self._usual_lead = self._lead_spread = 0.0

    def run(self, budget: Budget, chance: Chance, notes_habits: bool) -> Findings:
        rollout = self._rollout
        rollout.habits = {} if notes_habits else None
        left = self._others = self._candidates(max(1, budget.games // _MIN_DEALS - 1), chance)
        halvings, review = 0, math.inf if rollout.is_for_score else _DEALS_BEFORE_REVIEW
        while left:
            rollout.try_option(self._usual, notes_habits)
            for trial in left:
                rollout.try_option(trial, False)
            deals, spent = len(self._usual.results), budget.spent(rollout.played + len(left), rollout.options_weighed)
            if spent >= 1.0:
                break
            is_halving = halvings < len(_HALVINGS) and spent >= _HALVINGS[halvings]
            if is_halving or deals >= review:
                halvings, review = halvings + is_halving, 1.5 * deals
                most = math.ceil(len(self._others) ** (1 - halvings / (len(_HALVINGS) + 1)))
                left = self._hopeful(left, spent)[:most]
        return self._findings()

    def _candidates(self, most: int, chance: Chance) -> list[_Trial]:
        """Return a trial for each other option, the policy's likeliest first. Of equal options, one stands for all."""
        options, priors, usual = self._options, self._outlook.priors, self._usual.pick
        taken = [options[usual]]
        trials: list[_Trial] = []
        for pick in sorted(chance.shuffled(range(len(options))), key=lambda pick: -priors[pick]):
            if len(trials) < most and options[pick] not in taken:
                taken.append(options[pick])
                odds = 1.0 if self._rollout.policy.network is None else priors[usual] / (priors[pick] + 1e-4)
                trials.append(_Trial(pick, math.log(max(1.0, odds))))
        return trials

    def _hopeful(self, trials: list[_Trial], spent: float) -> list[_Trial]:
        """Return the trials that may yet gain what they need, the most promising first."""
        self._judge(trials)
        hopeful: list[_Trial] = []
        for trial in trials:
            at_best = trial.gain + max(0.0, _CLEAR - _DOUBT_BY_SURPRISE * trial.surprise) * trial.error
            if at_best > math.sqrt(spent) * trial.needed:  # the rest of the budget will shrink the errors
                hopeful.append(trial)
        return sorted(hopeful, key=lambda trial: trial.gain + trial.error - 0.5 * trial.needed, reverse=True)

    def _judge(self, trials: list[_Trial]) -> None:
        """Work out the trials' gains over the policy's choice, and what gains they need."""
        everything = [self._usual, *self._others]
        self._usual_lead, self._lead_spread = _mean_and_deviation([lead for one in everything for lead in one.leads])
        if self._rollout.is_for_score:
            scores = [score for one in everything for score in self._rewards(one, 0.0)]
            self._span = 2.0 * _mean_and_deviation(scores)[1] or 1.0
        weight = 0.0 if self._rollout.is_for_score or self._rollout.has_forecast else _LEAD_WEIGHT
        bias = _FORECAST_BIAS * self._span * self._rollout.forecast_share()
        results, rewards = self._rewards(self._usual, 0.0), self._rewards(self._usual, weight)
        for trial in trials:
            trial.compare(self._rewards(trial, 0.0), results)
            if weight and abs(trial.gain) <= _WINS_CLEAR * trial.error:
                trial.compare(self._rewards(trial, weight), rewards)
            trial.needed = self._errors_needed(trial) * trial.error + bias

    def _errors_needed(self, trial: _Trial) -> float:
        """Return by how many standard errors an option must beat the policy's choice."""
        exposure = _CAUTION * self._outlook.decisions**2 * len(self._others) * trial.error / self._span
        errors = math.sqrt(max(_MIN_ERRORS**2, math.log(max(1.0, exposure))) + _TRUST_IN_PRIORS * trial.surprise)
        return max(errors, _CLEAR) + _BLUFFING_MARGIN * math.sqrt(len(trial.results)) if self._is_bluffing else errors

    def _rewards(self, trial: _Trial, lead_weight: float) -> list[float]:
        """Return a trial's results, mixed with its leads on a scale of 0 to 1. The lead stands in for a missing one."""
        rewards: list[float] = []
        for deal, result in enumerate(trial.results):
            gap = trial.leads[deal] - self._usual_lead
            lead = 0.5 + 0.5 * gap / (abs(gap) + self._lead_spread) if gap else 0.5
            rewards.append(lead if result is None else result + lead_weight * (lead - result))
        return rewards

    def _findings(self) -> Findings:
        usual, others = self._usual, self._others
        if not others:
            return Findings([Estimate(usual.pick, 0, 0.0, 0.0, 0.0)], 0, 1.0, False)
        self._judge(others)
        results = self._rewards(usual, 0.0)
        base = sum(results) / len(results)
        estimates = [Estimate(usual.pick, len(results), base, base, 0.0)]
        others.sort(key=lambda trial: trial.gain - trial.needed, reverse=True)
        for trial in others:
            games = len(trial.results)
            result = base + (sum(self._rewards(trial, 0.0)) - sum(results[:games])) / games
            estimates.append(Estimate(trial.pick, games, base + trial.gain, result, trial.error))
            estimates[-1].habit = self._habit(trial)
        if others[0].gain > others[0].needed:
            estimates[0].error = others[0].error
            estimates.insert(0, estimates.pop(1))
        estimates[1:] = sorted(estimates[1:], key=lambda one: one.worth - one.error, reverse=True)
        has_results = any(result is not None for result in usual.results)
        findings = Findings(estimates, self._rollout.played, self._span, has_results)
        findings.policy_pick = usual.pick
        return findings

    def _habit(self, trial: _Trial) -> float:
        """Return how near the network came to taking an option, or how often a strategy takes it a little later."""
        habits, habit = self._rollout.habits, math.exp(-_DISLIKE * trial.surprise)
        if self._rollout.policy.network is None and habits is not None:
            offered, picked = habits.get(stable_key(self._options[trial.pick]), [0, 0])
            habit = picked / offered if offered else 0.5
        return max(habit, _LEAST_HABIT / self._outlook.decisions**2)


def _mean_and_deviation(values: list[float]) -> tuple[float, float]:
    mean = sum(values) / len(values)
    return mean, math.sqrt(sum([(value - mean) * (value - mean) for value in values]) / len(values))
