"""The verdict on every option: a screen of them all, and a closer test of the suspects."""

from functools import cached_property
from typing import Final

from playbench.balance.baseline import Baseline
from playbench.balance.cards.peers import (
    CROWDING_UPTAKE,
    FAULTS,
    OUTSHONE,
    PASSED_OVER,
    STRONG,
    UNCHOSEN,
    UNSURE,
    WEAK,
    Standing,
)
from playbench.balance.cards.restricted import WITHOUT, Screen, Worth, restricted_job, retest, unconfirmed
from playbench.balance.catalogue import Option
from playbench.balance.study import TRAINING_COST
from playbench.loader.job import Job

LIMIT: Final = 5
"""The number of tolerances by which an option may be worth more than its peers, between two players."""

_PART, _ENOUGH_GAMES, _ENOUGH_TRAINING = 0.28, 4000, 5000
_TRAINING_SHARE: Final = 0.55
_MAX_SUSPECTS: Final = 4
_SUSPICIOUS: Final = 0.9


class OptionTrials:
    """The games behind the questions on options, on pairs and on how the game is won. Each is played when needed."""

    def __init__(self, baseline: Baseline) -> None:
        self.baseline = baseline
        self.games = 0
        self._bans: dict[Option, Job] = {}
        """For each option that was retested, the job in which a player does without it."""

    @classmethod
    def of(cls, baseline: Baseline) -> "OptionTrials":
        """Return the trials that all the questions about a baseline share."""
        trials: OptionTrials = baseline.shared.setdefault(cls, cls(baseline))
        return trials

    @cached_property
    def screen(self) -> Screen:
        screen = Screen(self.baseline)
        self.games += screen.games.sample.games
        return screen

    @cached_property
    def limit(self) -> float:
        """How far above its peers an option may be. With more sides a point counts for more, as the odds do."""
        baseline = self.baseline
        limit = LIMIT * baseline.measure.tolerance
        if baseline.measure.name != "win":
            return limit
        even = baseline.measure.mean(baseline.pilot.wins.ravel()).value
        return limit * max(0.5, round(4 * even * (1 - even), 2))

    @cached_property
    def screened(self) -> dict[Option, Standing]:
        """The standings by the screen alone, the furthest out of line first."""
        return self._standings(self.screen.worths)

    @cached_property
    def standings(self) -> dict[Option, Standing]:
        """The standings once the suspects have been retested, the furthest out of line first."""
        study, worths = self.baseline.study, self.screen.worths.copy()
        suspects = [one for one, standing in self.screened.items() if abs(standing.severity) > _SUSPICIOUS]
        suspects = [] if self.baseline.doubt else suspects[:_MAX_SUSPECTS]
        cost, playing = study.cost(self.baseline.base_job), 1 - _TRAINING_SHARE * self.baseline.can_adapt
        arms = 2 + self.baseline.can_adapt
        for option in suspects:
            games = study.budget.size(_PART * playing / len(suspects), arms * cost, _ENOUGH_GAMES)
            training = study.budget.size(
                _PART * _TRAINING_SHARE / len(suspects), TRAINING_COST * cost, _ENOUGH_TRAINING
            )
            worths[option], self._bans[option] = retest(self.baseline, worths[option], games, training)
            self.games += arms * games
        if self.baseline.can_adapt:
            worths = {one: own if own.is_retested or one.is_dealt else unconfirmed(own) for one, own in worths.items()}
        return self._standings(worths)

    @cached_property
    def verdicts(self) -> dict[Option, str]:
        """The verdicts, with the faults first and the worst of those before the rest."""
        if self.baseline.doubt:
            return dict.fromkeys(self.standings, UNSURE)
        retested = sum(standing.own.is_retested for standing in self.standings.values())
        verdicts = {
            option: standing.verdict(retested if standing.own.is_retested else len(self.standings))
            for option, standing in self.standings.items()
        }
        for strong in [one.own for option, one in self.standings.items() if _may_outshine(one, verdicts[option])]:
            # Beside one that is nearly always taken, no other can show what it is worth.
            eclipsed = (PASSED_OVER, WEAK, UNCHOSEN) if strong.uptake > CROWDING_UPTAKE else (PASSED_OVER,)
            for option in (one for one in verdicts if one.decision == strong.option.decision and not one.is_dealt):
                if verdicts[option] in eclipsed and self.standings[option].can_be_weak:
                    verdicts[option] = OUTSHONE
        return dict(sorted(verdicts.items(), key=lambda item: item[1] not in FAULTS))

    def ban_of(self, option: Option) -> Job:
        """Return the job in which a player does without an option, with any training that it has had for that."""
        is_retested = self.standings[option].own.is_retested
        return self._bans[option] if is_retested else restricted_job(self.baseline.base_job, {option: WITHOUT})

    def standing_of(self, worth: Worth) -> Standing:
        """Return how a changed card would stand among the others as they are."""
        return Standing.of(worth, [standing.own for standing in self.standings.values()], self.limit)

    def _standings(self, worths: dict[Option, Worth]) -> dict[Option, Standing]:
        standings = [Standing.of(worth, list(worths.values()), self.limit) for worth in worths.values()]
        standings.sort(key=lambda one: (-one.harm, -one.own.worth.value, one.own.option))
        return {standing.own.option: standing for standing in standings}


def _may_outshine(standing: Standing, verdict: str) -> bool:
    """Return whether an option is too strong, or else is nearly always taken and at best guess too strong."""
    return verdict == STRONG or (verdict == UNSURE and standing.severity > 1 and standing.own.uptake > CROWDING_UPTAKE)
