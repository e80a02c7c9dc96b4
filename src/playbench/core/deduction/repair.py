"""`Repairer`, which works out from a failed trial what to change.

The rules are a black box. So it goes by which hands they have just read, which cards they offered or moved, and which
the last answers named. A bad repair only wastes a trial, as no past is dealt before its own trial has held.
"""

from __future__ import annotations

from typing import Any, Final

from playbench.core.chance import Chance, Word
from playbench.core.deduction.routes import ANY, Constraint, Move
from playbench.core.deduction.trial import LUCK, Trial, Unknown
from playbench.core.deduction.witness import ASK, Step, Witness

_FAILURES_A_PHASE: Final = 12
"""After so many failures at one step, its constraints are dropped, and none is learned for as many more."""


class Repairer:
    """Learns constraints on the routes of a witness, and changes those routes and the keys of the unknowns."""

    def __init__(self, witness: Witness, chance: Chance) -> None:
        self._witness = witness
        self._routes = witness.routes
        self._chance = chance
        self._failures: dict[int, int] = {}
        self._named: dict[tuple[int, bool], list[int]] = {}

    def learn(self, trial: Trial, may_guess: bool) -> bool:
        """Add constraints that the routes of a failed trial break, and return whether there were any.

        The cards that the trial blames are barred. If it `may_guess`, a card that was named is taken to be lacking.
        """
        step, cards = self._step_of(trial), self._cards_read(trial)
        failures = self._failures[trial.reached] = self._failures.get(trial.reached, 0) + 1
        if failures // _FAILURES_A_PHASE % 2 == 1 or not cards:
            return False
        if trial.culprits or not may_guess:
            blamed = self._moves_of(trial.culprits, cards)
            learned = [self._routes.constrain(Constraint(move, step.time, [move.kind], False)) for move in blamed]
            return any(learned)
        named = self._kinds_named(trial)
        due = [move for move in self._due_moves(trial) if move.target is not None and move.kind not in named]
        misplaced = [move for move in self._moves_of(trial.misplaced, cards) if move.kind in named]
        if due and named and (misplaced or not trial.misplaced):
            return self._routes.constrain(Constraint(due[0], due[0].time, named, True, is_of_one_move=True))
        if misplaced and misplaced[0].wanted == ANY and all(one.looks for one in trial.due_steps()):
            return self._routes.constrain(Constraint(misplaced[0], step.time, [misplaced[0].kind], False))
        last_read = self._routes.lying_in([trial.parts_read[-1]._number], step.time)
        if named and last_read and not trial.misplaced and not any(move.kind in named for move in last_read):
            return self._routes.constrain(Constraint(self._chance.pick(last_read), step.time, named, True))
        return False

    def repair(self, trial: Trial, keys: dict[Unknown, Word]) -> bool:
        """Change at random something that may have made a trial fail. Return False if that came to nothing."""
        chance, routes, cards = self._chance, self._routes, self._cards_read(trial)
        if self._failures.get(trial.reached, 0) % (2 * _FAILURES_A_PHASE) == _FAILURES_A_PHASE:
            routes.drop_constraints_at(self._step_of(trial).time)
        if trial.unknowns and trial.unknowns[-1] == (LUCK, trial.reached, 0) and chance.happens(0.8):
            keys.pop(trial.unknowns[-1], None)
            return True
        is_of_answers = not cards or trial.has_answered
        if trial.followed and chance.happens(0.3 if is_of_answers else 0.1):  # it may be the card that stays
            keys[trial.followed[-1 - chance._below(min(4, len(trial.followed)))]] = chance._word()
            return True
        if trial.unknowns and (not cards or chance.happens(0.7 if is_of_answers else 0.3)):
            self._redraw(trial, keys)
            return True
        if not cards or chance.happens(0.1):
            routes.shuffle(0.2 * chance.random(), True, True, chance)
            return True
        due = self._due_moves(trial)
        misplaced = self._moves_of(trial.misplaced, cards)
        if due and misplaced and chance.happens(0.8):
            one, other = chance.pick(due), chance.pick(misplaced)
            if one.target is not None and chance.happens(0.5):
                return routes.force(one, other.kind, chance)
            return routes.swap(one, other, True) and routes.settle(chance)
        named = self._kinds_named(trial)
        suspects = misplaced or self._moves_of(trial.culprits, cards) or [move for move in cards if move.kind in named]
        if suspects and chance.happens(0.6):
            return self._replace(chance.pick(suspects).before, [])
        return self._replace(chance.pick(cards).before, named if chance.happens(0.5) else [])

    def _redraw(self, trial: Trial, keys: dict[Unknown, Word]) -> None:
        """Draw anew a value that the rules have just read, or any other unknown: the later, the likelier."""
        chance, read = self._chance, [part._number for part in trial.parts_read]
        unknowns = [one for one in trial.unknowns if one[0] in read]
        if not unknowns or chance.happens(0.3):
            unknowns = trial.unknowns[-1 - chance._below(1 + chance._below(len(trial.unknowns))) :]
        for _ in range(1 + chance._below(2)):
            keys.pop(chance.pick(unknowns), None)

    def _replace(self, move: Move, kinds: list[int]) -> bool:
        """Make the card of a move one of some kinds, or else any other that could have gone that way."""
        if move.source is None:
            return False
        kind = self._chance.pick(kinds or [other.kind for other in move.source.departures])
        return kind != move.kind and self._routes.force(move, kind, self._chance)

    def _kinds_named(self, trial: Trial) -> list[int]:
        """Return the kinds that are named by the answer that failed, or else by the last open answers in a row."""
        failure = trial.reached, trial.is_refused
        if failure not in self._named:
            steps, kinds = self._witness.steps, self._witness.kinds
            last = min(trial.reached, len(steps) - 1)
            answers = steps[last].looks if trial.is_refused else []
            for step in [] if answers else steps[:last][::-1]:
                if step.kind == ASK and step.looks:
                    answers = answers + step.looks
                elif answers:
                    break
            self._named[failure] = [at for at, kind in enumerate(kinds) if any(one.names(kind) for one in answers)]
        return self._named[failure]

    def _moves_of(self, cards: list[Any], moves: list[Move]) -> list[Move]:
        return [move for move in moves if self._witness.kinds[move.kind].position_in(cards) >= 0]

    def _due_moves(self, trial: Trial) -> list[Move]:
        """Return the moves of the unseen cards that the rules should have made next."""
        return [step.move for step in trial.due_steps() if step.move is not None and step.move.source is not None]

    def _cards_read(self, trial: Trial) -> list[Move]:
        """Return the next move of each unseen card in the parts that the rules read before a trial failed."""
        return self._routes.lying_in([part._number for part in trial.parts_read], self._step_of(trial).time)

    def _step_of(self, trial: Trial) -> Step:
        steps = self._witness.steps
        return steps[min(trial.reached, len(steps) - 1)]
