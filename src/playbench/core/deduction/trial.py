"""`Trial`: a replay with other hidden cards, dice and secret answers, to see whether a seat's record holds."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from playbench.core.chance import Chance, Word
from playbench.core.decisions import validate_ranges
from playbench.core.deduction.looks import Look, is_among
from playbench.core.deduction.witness import ASK, DRAW, MOVE, WORDS, Step, Witness, is_noticed
from playbench.core.game import Game
from playbench.core.part import NOBODY, Part, Spot, has_seen
from playbench.core.past import PARAMETERS
from playbench.core.player import Player
from playbench.core.serialize import ORACLE
from playbench.core.series import PickSeries
from playbench.core.tracer import Tracer

Likelihood = Callable[[Player, str, list[Any], object, int], float]
"""Given a player, a decision's name, options and subject, and a pick, returns the probability of that pick."""

Unknown = tuple[int, int, int]
"""A hidden thing that is no card: a `Roll`, or `_PICK` or `LUCK` with the number of a step and a count within it."""
_PICK: Final = -1
LUCK: Final = -2


class Trial(Tracer):
    """Replays with the cards on the witness's present routes, and stops at the first thing that the seat saw otherwise.

    Each `Unknown` is drawn from its key in `keys`, which gets one if it has none. But a secret answer with no key is
    the card that moves next, or else what is next said of its player, if that is on offer.
    """

    def __init__(
        self,
        game_class: type[Game[Any]],
        witness: Witness,
        keys: dict[Unknown, Word],
        chance: Chance,
        likelihood: Likelihood | None,
        min_weight: float,
    ) -> None:
        super().__init__(game_class, [])
        self.reached = 0
        """How many steps have held."""
        self.is_whole = False
        self.weight = 1.0
        """The probability of the secret answers that followed the record, times the likelihood of the open ones."""
        self.is_outweighed = False
        """Whether the trial stopped as its weight had fallen below the least that is of use."""
        self.faces: dict[tuple[int, int], int] = {}
        """By part and position, which of its faces each hidden die or secret has."""
        self.unknowns: list[Unknown] = []
        """Those that were drawn from their keys, in order."""
        self.followed: list[Unknown] = []
        """Those that followed the record instead."""
        self.is_refused = False
        """Whether the trial stopped at an answer that was not on offer."""
        self.parts_read: list[Part] = []
        """The parts that the rules have read last, with no answer in between. The very last is last."""
        self.culprits: list[Any] = []
        """The cards without which the last step might have held."""
        self.misplaced: list[Any] = []
        """The card that the rules moved, if they should have moved another."""
        self._witness = witness
        self._steps = witness.steps
        self._seat = witness.seat
        self._keys = keys
        self._chance = chance
        self._likelihood = likelihood
        self._min_weight = min_weight
        self._asked: list[int] = []
        self._moving: list[Step] = []
        """Those of the cards that move at once that have yet to."""
        self._claimed: list[Step] = []
        """The moves that a secret answer has followed."""
        self._rolls: dict[tuple[int, int], int] = {}
        self.has_answered = False
        """Whether an answer has come since the rules last read a part."""
        self._luck = Chance(0)
        self._luck_for = -1
        self._game: Any = None

    def run(self, game: Game[Any], is_new: bool) -> None:
        """Replay a copy of the first snapshot, whose cards lie where the routes begin."""
        self._game = game
        game.chance = _TrialChance(self, game.chance._key)
        for part in game._parts:
            for position, faces in part._unseen_values(self._seat):
                if faces:
                    part._set_value(position, self.roll(part, position, faces, None, NOBODY))
        for position, (name, among) in enumerate(game._factory.secret_parameters.items()):
            setattr(game, name, among[self._face(PARAMETERS, position, len(among))])
        self.replay(game, is_new, False)

    def is_at_present(self) -> bool:
        return self.reached == len(self._steps)

    def reach_present(self, game: Game[Any]) -> None:
        self.is_whole = True

    def read(self, part: Part) -> None:
        if self.has_answered:
            self.has_answered, self.parts_read = False, [part]
        elif not self.parts_read or self.parts_read[-1] is not part:
            self.parts_read = [*[other for other in self.parts_read if other is not part], part]

    def _next_step(self, kind: int, subject: int) -> Step | None:
        """Return the step that is due, if it is of this kind."""
        step = self._steps[min(self.reached, len(self._steps) - 1)]
        return step if step.kind == kind and step.subject == subject and not self._moving else None

    # Cards.

    def draw(
        self, cards: list[Any], position: int, source: Spot, target: Spot | None, seen: int, seen_after: int
    ) -> int:
        step = self._next_step(DRAW, source[0]._number)
        position = -1 if step is None or not _goes_to(step, target) else self._card_of(step).position_in(cards)
        if position < 0:
            self.stop()
        self.reached += 1
        return position

    def move(self, card: Any, source: Spot, target: Spot | None, seen: int, seen_after: int) -> None:
        if not is_noticed(self._seat, source, target, seen_after):
            return
        if not self._moving and self._steps[self.reached].kind == MOVE:
            self._moving = [self._steps[self.reached]]
            while self._moving[-1].with_next:
                self._moving.append(self._steps[self.reached + len(self._moving)])
        is_due = False
        for step in self._moving:
            if step.subject == source[0]._number and _goes_to(step, target):
                is_due = True
                if self._card_of(step).fits(card):
                    self._moving.remove(step)
                    self.reached += 1
                    return
        self.parts_read = [source[0]]
        (self.misplaced if is_due else self.culprits).append(card)
        self.stop()

    def due_steps(self) -> list[Step]:
        """Return the steps of the cards that the rules should have moved when the trial stopped."""
        step = self._steps[min(self.reached, len(self._steps) - 1)]
        return self._moving or ([step] if step.kind == MOVE else [])

    def _card_of(self, step: Step) -> Look:
        return step.looks[0] if step.looks or step.move is None else self._witness.kinds[step.move.kind]

    # The game's own luck.

    def luck_below(self, count: int) -> int:
        """Return a draw of the game's generator. If it picks a card of a hand, that is the card which moves next."""
        step, unknown = self._steps[self.reached], (LUCK, self.reached, 0)
        if step.kind == MOVE and unknown not in self._keys:
            for part in self._game._parts:
                if part._number == step.subject and count == len(part._secrets_known_to(ORACLE)):
                    self.followed.append(unknown)
                    return max(0, self._card_of(step).position_in(part._secrets_known_to(ORACLE)))
        return self.luck()._below(count)

    def luck(self) -> Chance:
        """Return the generator that stands for the game's until the next step."""
        if self._luck_for != self.reached:
            true = self._steps[self.reached].luck
            self._luck_for = self.reached
            self._luck = self._chance_for((LUCK, self.reached, 0)) if true is None else Chance(true)
        return self._luck

    # Dice, secrets and announcements.

    def roll(self, part: Part, position: int, faces: list[Any], value: Any, seen: int) -> Any:
        face = -1 if has_seen(self._seat, seen) or not faces else self._face(part._number, position, len(faces))
        return value if face < 0 else faces[face]

    def _face(self, number: int, position: int, faces: int) -> int:
        count = self._rolls[number, position] = self._rolls.get((number, position), -1) + 1
        face = self._witness.shown_faces.get((number, position, count))
        if face is None:
            face = self._chance_for((number, position, count))._below(faces)
        self.faces[number, position] = face
        return face

    def _chance_for(self, unknown: Unknown) -> Chance:
        if unknown not in self._keys:
            self._keys[unknown] = self._chance._word()
        self.unknowns.append(unknown)
        return Chance(self._keys[unknown])

    def show(self, part: Part, values: list[Any], seats: int) -> None:
        if has_seen(self._seat, seats):
            self._check_words(part._number, values)

    def hear(self, words: tuple[object, ...], to: Player | None) -> None:
        if to is None or to.seat == self._seat:
            self._check_words(-1, words)

    def _check_words(self, subject: int, words: object) -> None:
        step = self._next_step(WORDS, subject)
        if step is None or not step.looks[0].fits(words):
            self.stop()
        self.reached += 1

    # Decisions.

    def ask(self, player: Player, name: str, options: list[Any], about: object, secret: bool) -> None:
        step = self._next_step(ASK, player.seat)
        if step is None or step.name != name:
            self._blame(options, None)
            self.stop()
            return
        game = self._game
        for seat, attribute, look in step.sights:
            if not look.fits(getattr(game if seat < 0 else game._seated[seat], attribute, None)):
                self.stop()
        if step.offer is not None and not _is_same_offer(step.offer, options, about):
            self.stop()
        self._asked.append(self.reached)
        self.reached += 1

    def answer(self, player: Player, name: str, options: list[Any], about: object) -> int:
        at = self._asked.pop(0)
        if self._steps[at].is_secret:
            pick = self._secret_pick(at, 0, player, options)
        else:
            pick = self._open_pick(at, 0, player, options, about)
        self.has_answered = True
        return pick

    def answer_within(self, player: Player, ranges: Any) -> dict[str, float]:
        at, checked = self._asked.pop(0), validate_ranges("", ranges)
        self.has_answered = True
        if self._steps[at].is_secret:
            chance = self._chance_for((_PICK, at, 0))
            return {axis: chance.uniform(low, high) for axis, (low, high) in checked.items()}
        point = self._steps[at].point
        if not all(axis in point and low <= point[axis] <= high for axis, (low, high) in checked.items()):
            self._refuse_answer(at)
        return point.copy()

    def answer_series(self, player: Player, name: str, series: PickSeries, about: object) -> None:
        at = self._asked.pop(0)
        step = self._steps[at]
        player._pick_series = series
        while series.options:
            count = len(series.picked)
            if step.is_secret:
                series.take(self._secret_pick(at, count, player, series.options))
            else:
                series.take(self._open_pick(at, min(count, len(step.looks) - 1), player, series.options, about))
        player._pick_series = None
        picked = [*series.picked, None]
        if step.looks and not (len(picked) == len(step.looks) and _is_same_offer(step.looks, picked[1:], picked[0])):
            self._refuse_answer(at)
        self.has_answered = True

    def _open_pick(self, at: int, count: int, player: Player, options: list[Any], about: object) -> int:
        step = self._steps[at]
        pick = step.looks[count].position_in(options)
        if pick < 0:
            self._blame(options, step.looks[count])
            self._refuse_answer(at)
        if step.is_weighed and self._likelihood is not None and len(options) > 1:
            # Equal cards give a route each, which between them make one move.
            likelihood = self._likelihood(player, step.name, options, about, pick)
            self._weigh(min(likelihood, 1.0) / options.count(options[pick]))
        return pick

    def _secret_pick(self, at: int, count: int, player: Player, options: list[Any]) -> int:
        if not options:
            self._refuse_answer(at)
        unknown = _PICK, at, count
        if unknown not in self._keys:
            moves = self._moves_after(at)
            for step in moves:
                pick = -1 if step in self._claimed else self._card_of(step).position_in(options)
                if pick >= 0:
                    self._claimed.append(step)
                    return self._follow(unknown, options, pick)
            if options[-1] is None and count > 0 and any(step in self._claimed for step in moves):
                return self._follow(unknown, options, len(options) - 1)
            told = self._witness.told_of(at, player) if count == 0 else []
            for pick in range(len(options) if told else 0):
                if is_among(options[pick], told):
                    return self._follow(unknown, options, pick)
        return self._chance_for(unknown)._below(len(options))

    def _follow(self, unknown: Unknown, options: list[Any], pick: int) -> int:
        self.followed.append(unknown)
        self._weigh(1 / len(options))
        return pick

    def _moves_after(self, at: int) -> list[Step]:
        """Return the moves that a secret answer may stand for: the player's next ones, or else those that follow it."""
        seat = self._steps[at].subject
        own: list[Step] = []
        following: list[Step] = []
        is_next = True
        for step in self._steps[self.reached :]:
            if step.kind == ASK:
                if own or (step.subject == seat and not step.is_secret):
                    break
                is_next = False
            elif step.kind == MOVE and step.holder == seat:
                own.append(step)
            elif step.kind == MOVE and is_next:
                following.append(step)
        return own + following if is_next or not following else following + own

    def _weigh(self, probability: float) -> None:
        self.weight *= probability
        if self.weight < self._min_weight:
            self.is_outweighed = True
            self.stop()

    def _refuse_answer(self, at: int) -> None:
        self.reached, self.is_refused = at, True
        self.stop()

    def _blame(self, options: list[Any], answer: Look | None) -> None:
        """Blame the cards on offer, if the rules chose them out of a hand that has the card of the `answer` too."""
        items = options + [item for option in options if isinstance(option, (tuple, list)) for item in option]
        for part in self.parts_read:
            held = part._secrets_known_to(ORACLE)
            offered = [card for card in held if card in items]
            if len(offered) < len(held) and (answer is None or any(answer.holds(card) for card in held)):
                self.culprits += offered


class _TrialChance(Chance):
    """The game's own generator in a trial."""

    def __init__(self, trial: Trial, key: Word) -> None:
        super().__init__(key)
        self._trial = trial

    def _below(self, count: Word) -> int:
        return self._trial.luck_below(count)

    def random(self) -> float:
        return self._trial.luck().random()


def _goes_to(step: Step, target: Spot | None) -> bool:
    return step.target == (-1 if target is None else target[0]._number)


def _is_same_offer(offer: list[Look], options: list[Any], about: object) -> bool:
    """Return whether a decision is about the same, and has the same options. Their order may follow that of a hand."""
    if len(offer) != len(options) + 1 or not offer[0].fits(about):
        return False
    return all(offer[at + 1].fits(options[at]) or offer[at + 1].position_in(options) >= 0 for at in range(len(options)))
