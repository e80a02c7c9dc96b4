"""What came of forcing and banning an option, and the verdict that follows."""

from dataclasses import dataclass

import numpy as np

from playbench.balance.choices import Option
from playbench.balance.groundwork import Groundwork
from playbench.balance.inference import Estimate, discoveries
from playbench.balance.sample import Sample

LIMIT = 5
"""Tolerances by which an option may be worth more or less than the others."""

FAULTS = STRONG, WEAK, UNCHOSEN = "too strong", "too weak", "never chosen"
LOOKS_STRONG, OUTSHONE, PASSED_OVER = "only looks strong", "outshone", "passed over"
UNSURE, FINE = "inconclusive", "fine"


@dataclass(frozen=True)
class Trial:
    """One player always takes an option, and then never does. All differences are in that player's wins."""

    option: Option
    worth: Estimate
    """Always, less never."""
    forcing: Estimate
    """Always, less as the bot likes."""
    banning: Estimate
    takers: Estimate
    """The wins of those who took it of their own accord."""
    lift: float
    """How far that is above the average player's."""
    uptake: float

    def verdict(self, limit: float, is_real: bool) -> str:
        worth = self.worth
        # Where both rules cost wins, the option is good at times and bad at others: a real decision.
        can_be_strong = self.option.is_dealt or self.forcing.value > -max(worth.value, limit) / 4
        can_be_weak = self.option.is_dealt or self.banning.high >= 0
        if is_real and worth.value > limit and can_be_strong:
            return STRONG
        if not self.uptake:
            return UNCHOSEN if is_real and worth.value < -limit / LIMIT else PASSED_OVER
        if is_real and worth.value < -limit and can_be_weak:
            return WEAK
        if (worth.high > limit and can_be_strong) or (worth.low < -limit and can_be_weak):
            return UNSURE
        is_flattered = self.lift - (self.takers.value - self.takers.low) > limit and worth.high < self.lift / 2
        return LOOKS_STRONG if is_flattered else FINE


def verdicts_on(trials: list[Trial], limit: float) -> dict[Trial, str]:
    """To insist on any option is to pass up one that is too strong, so beside such a one, none can be called weak."""
    real = discoveries([trial.worth for trial in trials])
    verdicts = {trial: trial.verdict(limit, is_real) for trial, is_real in zip(trials, real, strict=True)}
    lopsided = {trial.option.decision for trial in trials if verdicts[trial] == STRONG and not trial.option.is_dealt}
    return {
        trial: OUTSHONE
        if trial.option.decision in lopsided and verdict in (WEAK, UNSURE) and trial.worth.value < 0
        else verdict
        for trial, verdict in verdicts.items()
    }


def trial_of(ground: Groundwork, option: Option, forced: Sample, banned: Sample) -> Trial:
    choices, seats, wins = ground.choices, forced.seats_of(0), ground.survey.wins
    offered = choices.offered(option)[seats]  # the three games are the same until then, so this picks none unfairly
    always, never, usual = forced.wins_of(0) * offered, banned.wins_of(0) * offered, wins[seats] * offered
    takers = Estimate.share(wins[choices.taken(option) > 0])
    worth, forcing, banning = map(Estimate.gap, (always - never, always - usual, never - usual))
    lift, uptake = takers.value - float(np.nanmean(wins)), choices.picks[option] / choices.offers[option]
    return Trial(option, worth, forcing, banning, takers, lift, uptake)
