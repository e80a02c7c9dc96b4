"""Twin games: the same seed and the same answers, but for one draw or one secret answer.

While a seat cannot tell twins apart, nothing that it is shown may differ, and a redeal must make them equal.
"""

import inspect
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playbench.core.chance import Chance
from playbench.core.clerk import Clerk, Question
from playbench.core.events import Move
from playbench.core.game import Game
from playbench.core.legible import ORACLE, legible
from playbench.core.player import Player
from playbench.core.redeal import redeal
from playbench.core.splitmix import branch_key, game_key
from playbench.core.view import position, state_of, view
from playbench.playtest.checks.probing import heartbeat, here
from playbench.playtest.failures import designers_frames, failure_of
from playbench.playtest.stage import Stage

_MOMENTS_WATCHED = 12
_STEPS_AFTER_REDEAL = 40


class _Enough(BaseException):
    pass


class Draws:
    """Numbers a game's draws and secret answers, and makes draw `target` come out `shift` places on."""

    def __init__(self, target: int = -1, shift: float | None = None) -> None:
        self.by_place: defaultdict[str, list[int]] = defaultdict(list)
        self.is_past_target = False
        self.asked: tuple[str, str] | None = None
        """If the target was a secret answer: the decision's name and place."""
        self._target, self._shift, self._count = target, shift, 0

    def result(self, honest: int, outcomes: int, decision: str = "") -> int:
        if outcomes < 2:
            return honest
        number, self._count = self._count, self._count + 1
        if self._target < 0:
            self.by_place[here()].append(number)
        if number != self._target:
            return honest
        self.is_past_target, self.asked = True, (decision, here()) if decision else None
        return honest if self._shift is None else (honest + 1 + int(self._shift * (outcomes - 1))) % outcomes


class _TamperedChance(Chance):
    _GRAINS = 1 << 30

    def __init__(self, key: int, draws: Draws) -> None:
        super().__init__(key)
        self._draws = draws

    def _below(self, count: int) -> int:
        return self._draws.result(super()._below(count), count)

    def random(self) -> float:
        return self._below(self._GRAINS) / self._GRAINS

    def _branch(self, number: int) -> Chance:
        return _TamperedChance(branch_key(self._key, number), self._draws)


@dataclass(frozen=True)
class Moment:
    """One twin just before a decision, as regards one seat."""

    step: int
    place: str
    witnessed: Any
    """What the seat has been shown on purpose: by the parts, and in the history since the last moment."""
    shown: dict[str, Any]
    """Its whole position and its options."""
    truth: Any
    unshown: dict[str, Any]
    """Local variables and attributes with a leading underscore."""
    answers: dict[str, Any] | None
    """What each strategy would answer; None if the decision is not this seat's."""


class Twin(Clerk):
    """Plays one twin at random or, given a `script` of the other's moves, as that one went."""

    def __init__(self, stage: Stage, index: int, seat: int, draws: Draws, script: list[Move] | None = None) -> None:
        super().__init__(stage.rules.game_class, stage.lineups[0])
        self.moments: list[Moment] = []
        self.draws = draws
        self.strategies: dict[str, Any] = {}
        self._stage, self._seat, self._script = stage, seat, script
        self._step = self._moves = self._heard = 0
        self._redeal_at: int | None = None
        self._redealt_from = 0
        self._game: Game[Any] = stage.rules.new_game(_TamperedChance(game_key(stage.job.seed, index), draws), self)

    def watch(self) -> list[Move]:
        """Play, noting the `moments` that follow the chosen draw. Return the moves."""
        with suppress(_Enough, Exception):  # a game that fails is for the check of random play to find
            self.play(self._game)
        return [event for event in self.history if isinstance(event, Move)]

    def future_after_redeal(self, step: int) -> tuple[Any, Exception | None]:
        """How the game goes on if it is redealt at `step`, and the error that cut it short, if any."""
        self._redeal_at = step
        failed = None
        try:
            self.play(self._game)
        except _Enough:
            pass
        except Exception as error:
            failed = error
        end = position(self._stage.rules, self._game, self._seat)
        return (self.history[self._redealt_from :], end, failed and failure_of(failed).message), failed

    def choose(self, player: Player, *question: Any) -> int:
        self._approach()
        return super().choose(player, *question)

    def choose_within(self, player: Player, *question: Any) -> dict[str, float]:
        self._approach()
        return super().choose_within(player, *question)

    def choose_together(self, players: list[Player], *question: Any) -> list[Any]:
        self._approach()
        return super().choose_together(players, *question)

    def answer(self, questions: list[Question]) -> list[Any]:
        if self._redeal_at is None and self.draws.is_past_target:
            if len(self.moments) == _MOMENTS_WATCHED:
                raise _Enough
            self.moments.append(self._moment(questions))
        return [self._pick(question) for question in questions]

    def _approach(self) -> None:
        heartbeat(self._stage)
        self._step += 1
        if self._step == self._redeal_at:
            self._script, self._redealt_from = None, len(self.history)
            redeal(self._game, self._seat, Chance(self._step))
            for seat, bot in enumerate(self.bots):
                bot.begin(seat)
        elif self._redeal_at is not None and self._step > self._redeal_at + _STEPS_AFTER_REDEAL:
            raise _Enough

    def _pick(self, question: Question) -> Any:
        decision = question.decision
        pick = question.put_to(self.bots[decision.seat])
        if self._script is not None:
            if self._moves == len(self._script):
                raise _Enough
            move = self._script[self._moves]
            self._moves += 1
            if (move.decision.seat, move.decision.name) != (decision.seat, decision.name):
                raise _Enough
            if move.decision.options == decision.options:
                pick = move.pick
            elif move.choice in decision.options:
                pick = decision.options.index(move.choice)
            elif not decision.secret:
                raise _Enough
        if decision.secret and isinstance(pick, int):
            return self.draws.result(pick, len(decision.options), decision.name)
        return pick

    def _moment(self, questions: list[Question]) -> Moment:
        game, seat = self._game, self._seat
        own = next((question for question in questions if question.player.seat == seat), None)
        shown = view(self._stage.rules, game, seat, [], [])
        if own:
            shown[f"the offer in {own.decision.name!r}"] = [
                own.decision.options,
                own.decision.ranges,
                own.decision.about,
            ]
        news, self._heard = self.history[self._heard :], len(self.history)
        hidden = [card.cards[card.position] for part in game._parts for card in part._unseen(seat)]
        return Moment(
            self._step,
            here(),
            (legible(game._parts, seat), [event.seen_from(seat) for event in news]),
            shown,
            legible([game._parts, hidden], ORACLE),
            self._unshown(),
            {name: self._consult(bot, own) for name, bot in self.strategies.items()} if own else None,
        )

    def _unshown(self) -> dict[str, Any]:
        found: defaultdict[str, list[Any]] = defaultdict(list)
        for holder in [self._game, *self._game._seated]:
            for name, value in state_of(holder).items():
                if name[0] == "_":
                    found[f"the attribute `{name}`"].append(value)
        for frame in designers_frames(inspect.currentframe()):
            for name, value in frame.f_locals.items():
                found[f"the variable `{name}` in {frame.f_code.co_name}()"].append(value)
        return {name: legible(values, self._seat) for name, values in found.items()}

    def _consult(self, bot: Any, question: Question) -> Any:
        bot.begin(self._step)
        try:
            return question.put_to(bot)
        except Exception:
            return None
