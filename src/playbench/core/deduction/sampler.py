"""`DealSampler`, which draws hidden cards and values that agree with all that a seat has seen.

It starts from a guess that owes nothing to the truth, and repairs it where a `Trial` first fails. From there it goes on
by the Metropolis rule: it proposes a random change, and keeps it if the trial holds, or as the likelihoods say.
"""

from __future__ import annotations

import math
from typing import Any, Final

from playbench.core.chance import Chance, Word
from playbench.core.deduction.repair import Repairer
from playbench.core.deduction.routes import Move
from playbench.core.deduction.trial import Likelihood, Trial, Unknown
from playbench.core.deduction.witness import Witness
from playbench.core.game import Game
from playbench.core.inference import forget_mixes
from playbench.core.past import Stretch
from playbench.core.referee import OpenMove
from playbench.core.snapshot import RoundLog

_MAX_REPAIR_STEPS: Final = 100_000
"""How many steps the trials may replay in all, in search of a first deal."""
_STEPS_A_TRIAL: Final = 20
"""What a trial costs besides its steps."""
_SETBACK: Final = 0.1
"""The probability that a repair is kept although the trial then fails sooner."""
_BURN_IN_STEPS: Final = 1200
_MIN_BURN_IN: Final = 4
_MIN_WEIGHED_BURN_IN: Final = 12
_MAX_BURN_IN: Final = 40
"""How many proposals are made before the first deal: as many as replay `_BURN_IN_STEPS`, within these bounds."""
_WANTED_ACCEPTANCE: Final = 0.3
_MAX_PROPOSALS_A_DEAL: Final = 3
_PROPOSALS_A_PROBE: Final = 8
_TRIES_A_PROBE: Final = 8
_TRIALS_BEFORE_GUESSING: Final = 6
_SHARE_TO_GUESS: Final = 0.5
"""A constraint for which a trial gives no direct sign is learned only where chance alone does badly."""


class Deal:
    """What is hidden now, in one possible past."""

    def __init__(self, kinds: dict[int, list[int]], faces: dict[tuple[int, int], int]) -> None:
        self.kinds = kinds
        """By the number of the part, the kind for each of its unseen places."""
        self.faces = faces
        self.mixes: list[tuple[list[Any], int]] | None = None
        """What the records of the mixes are to hold, once that is worked out."""

    def fits(self, present: dict[int, list[int]]) -> bool:
        """Return whether this is a deal of the `present` kinds, in as many places."""
        if any(len(kinds) != len(self.kinds.get(number, [])) for number, kinds in present.items()):
            return False
        dealt = [kind for number in present for kind in self.kinds.get(number, [])]
        return sorted(dealt) == sorted([kind for kinds in present.values() for kind in kinds])


class _Proposal:
    """One way to change a past, whose size adapts to how often it is accepted."""

    def __init__(self, swaps_cards: bool, with_pasts: bool, redraws: bool) -> None:
        self.swaps_cards = swaps_cards
        self.with_pasts = with_pasts
        self.redraws = redraws
        self.share = 1.0
        """How much it changes, from nothing to all."""
        self.tried = 0
        self.accepted = 0

    def adapt(self, is_accepted: bool) -> None:
        self.tried += 1
        self.accepted += is_accepted
        change = ((1.0 if is_accepted else 0.0) - _WANTED_ACCEPTANCE) * 3.0 / math.sqrt(self.tried + 3.0)
        self.share = max(0.01, min(1.0, self.share * (1.0 + change if change > 0.0 else 1.0 / (1.0 - change))))


class DealSampler:
    """A Markov chain of the pasts that a seat cannot tell from the true one."""

    def __init__(
        self,
        stretch: Stretch,
        witness: Witness,
        chance: Chance,
        likelihood: Likelihood | None,
        open_moves: list[OpenMove] | None,
    ) -> None:
        """`open_moves` are those before the stretch, if the `likelihood` needs them."""
        self.trials = 0
        self.witness = witness
        self._routes = witness.routes
        self._chance = chance
        self._likelihood = likelihood
        self._open_moves = open_moves
        self._start = RoundLog(stretch.snapshot, stretch.is_new)
        self._keys: dict[Unknown, Word] = {}
        self._held: Trial | None = None
        """The trial of the present past."""
        self._everything = _Proposal(True, True, True)
        self._proposals = [self._everything, _Proposal(True, False, False), _Proposal(False, False, True)]
        self._proposed = 0
        self._repairer = Repairer(witness, chance)
        self._is_fresh = True
        """Whether the present past has yet to be dealt."""
        start = self._start.snapshot
        if start._chosen_deal is not None:
            start._chosen_deal = None
        forget_mixes(start, witness.seat)
        self._start_kinds = witness.kinds_in(start)

    @property
    def is_consistent(self) -> bool:
        """Whether a past was found in which the whole record holds. If not, the deals agree with its first part."""
        return self._held is not None and self._held.is_whole

    def begin(self) -> bool:
        """Find the first past. Return False if not even the cards that were shown could be routed."""
        if not self._routes.begin(self._chance):
            return False
        for _ in range(2):
            self._routes.shuffle(1.0, True, True, self._chance)
        self._held = self._search()
        was_repaired = self.trials > 1
        if self._likelihood is not None:
            weighed = self._try(self._likelihood, 0.0)
            self._held.weight = weighed.weight if weighed.reached >= self._held.reached else 0.0
        if was_repaired or self._likelihood is not None:  # otherwise it is a fair sample already
            count = _BURN_IN_STEPS // len(self.witness.steps) if was_repaired else 0
            least = _MIN_BURN_IN if self._likelihood is None else _MIN_WEIGHED_BURN_IN
            for _ in range(max(least, min(_MAX_BURN_IN, count))):
                self._propose()
        return True

    def next_deal(self) -> Deal:
        if not self._is_fresh:
            for _ in range(1 if self._is_easy() else _MAX_PROPOSALS_A_DEAL):
                self._propose()
        self._is_fresh = False
        assert self._held is not None
        kinds = {number: self._in_order_of_arrival(ends) for number, ends in self.witness.ends.items()}
        return Deal(kinds, self._held.faces if self.is_consistent else {})

    def _in_order_of_arrival(self, ends: list[Move]) -> list[int]:
        """Return the kinds for the unseen places of a part. In each zone, the card that came first lies first."""
        by_zone: dict[Any, list[Move]] = {}
        for end in sorted(ends, key=self._routes.arrival_time)[::-1]:
            by_zone.setdefault(end.source, []).append(end)
        return [by_zone[end.source].pop().kind for end in ends]

    def _try(self, likelihood: Likelihood | None, min_weight: float) -> Trial:
        witness = self.witness
        trial = Trial(type(self._start.snapshot), witness, self._keys, self._chance, likelihood, min_weight)
        if likelihood is not None and self._open_moves is not None:
            trial.open_moves = self._open_moves.copy()
        game = self._start.copy(trial)
        kinds = {number: [move.kind for move in moves] for number, moves in witness.starts.items()}
        rearrange(game, witness.seat, self._start_kinds, kinds)
        trial.run(game, self._start.is_new)
        game._factory.discard(game)
        self.trials += 1
        return trial

    # The chain.

    def _is_easy(self) -> bool:
        """Return whether changing everything at once nearly always gives a past that is accepted."""
        return self._likelihood is None and self._everything.accepted + 2 >= 0.7 * (self._everything.tried + 2)

    def _propose(self) -> None:
        self._proposed += 1
        if self._routes.constraints and self._proposed % _PROPOSALS_A_PROBE == 0:
            self._probe()
        usable = [one for one in self._proposals if (self._routes.ends if one.swaps_cards else self._keys)]
        proposal = self._everything if self._is_easy() or not usable else usable[self._proposed % len(usable)]
        routes, chance, saved, keys = self._routes, self._chance, self._routes.save(), self._keys.copy()
        if proposal.swaps_cards:
            routes.shuffle(proposal.share, proposal.with_pasts, True, chance)
        if proposal.redraws and keys:
            surely = chance.pick(list(keys))
            for unknown in keys:
                if unknown == surely or chance.happens(proposal.share):
                    self._keys[unknown] = chance._word()
        trial = self._try_proposal()
        if trial is self._held:
            proposal.adapt(True)
            return
        has_learned = not trial.is_outweighed and self._repairer.learn(trial, proposal.share < _SHARE_TO_GUESS)
        routes.restore(saved)
        self._keys = keys
        if routes.wrong > 0:
            routes.drop_broken_constraints(True)
        elif not has_learned:
            proposal.adapt(False)

    def _probe(self) -> None:
        """Propose routes that break a constraint, as that may be wrong."""
        routes, saved, keys = self._routes, self._routes.save(), self._keys.copy()
        for _ in range(_TRIES_A_PROBE):
            routes.shuffle(0.0, self._chance.happens(0.3), False, self._chance)
            if routes.wrong > 0:
                if self._try_proposal() is self._held:
                    routes.drop_broken_constraints(True)
                    return
                break
        routes.restore(saved)
        self._keys = keys

    def _try_proposal(self) -> Trial:
        """Try the present past, and make its trial the one that is `_held` if the Metropolis rule accepts it."""
        held = self._held
        assert held is not None
        trial = self._try(self._likelihood, held.weight * self._chance.random())
        if not trial.is_outweighed and (trial.is_whole or (not held.is_whole and trial.reached >= held.reached)):
            self._held = trial
        return trial

    # The search for a first past.

    def _search(self) -> Trial:
        """Repair the present past until its trial holds, or else leave the one that held longest."""
        routes, repairer = self._routes, self._repairer
        best = trial = self._try(None, 0.0)
        best_routes, best_keys = routes.save(), self._keys.copy()
        steps = 0
        while not trial.is_whole and steps + routes.work < _MAX_REPAIR_STEPS:
            saved, keys = routes.save(), self._keys.copy()
            has_learned = repairer.learn(trial, self.trials > _TRIALS_BEFORE_GUESSING)
            steps += _STEPS_A_TRIAL + len(saved) // 4
            if routes.settle(self._chance) if has_learned else repairer.repair(trial, self._keys):
                later = self._try(None, 0.0)
                steps += later.reached
                if has_learned or later.reached >= trial.reached or self._chance.happens(_SETBACK):
                    trial = later
                    if trial.reached > best.reached or trial.is_whole:
                        best, best_routes, best_keys = trial, routes.save(), self._keys.copy()
                    continue
                repairer.learn(later, self.trials > _TRIALS_BEFORE_GUESSING)
            routes.restore(saved)
            routes.drop_broken_constraints(False)
            self._keys = keys
        routes.restore(best_routes)
        routes.drop_broken_constraints(False)
        self._keys = best_keys
        return best


def rearrange(game: Game[Any], seat: int, present: dict[int, list[int]], wanted: dict[int, list[int]]) -> None:
    """Move the cards that `seat` has not seen, which are of the `present` kinds, so that they are of those `wanted`."""
    all_places = [(part._number, part._unseen(seat)) for part in game._parts]
    cards: dict[int, list[Any]] = {}
    for number, places in all_places:
        for at, place in enumerate(places):
            cards.setdefault(present[number][at], []).append(place.cards[place.position])
    for number, places in all_places:
        for at, place in enumerate(places):
            place.cards[place.position] = cards[wanted[number][at]].pop()
