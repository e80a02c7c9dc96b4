"""`Match`: a game that is played one answer at a time.

A match's state is immutable: the start of the round, the steps since, and the history. So a copy shares them, and a
failed move leaves them alone. The current game is a `Replay` of those, which is made again if a copy has moved it on or
the rules have failed in it.
"""

from collections.abc import Callable
from contextlib import suppress
from copy import copy, deepcopy
from functools import reduce
from itertools import islice
from typing import Any, NoReturn, Self

from playbench.core.arranging import Arrange, ChosenDeal, apply_arrangement
from playbench.core.chance import Chance, branch_key, game_key
from playbench.core.decisions import Decision, Event, Suggestion
from playbench.core.errors import IllegalChoiceError, InputError, RulesError
from playbench.core.factory import GameFactory
from playbench.core.game import Game, winners_of
from playbench.core.referee import Bot, Referee
from playbench.core.replay import BotAnswer, LinkedList, Replay, ReplayStep, RoundStart, consult_by_replay, verify_same
from playbench.core.serialize import SPECTATOR, to_plain
from playbench.core.view import view


class Match:
    """A game in progress that waits for its answers. `playbench.start` makes one.

    `copy.copy(match)` gives an independent match, which is a quick way to undo. Its bots start afresh, so they may play
    on differently.
    """

    def __init__(self, state: "MatchState") -> None:
        self._state = state

    @property
    def decisions(self) -> list[Decision]:
        """The open decisions: one, several if players choose together, none when the game is over."""
        return deepcopy(self._state.open_decisions())

    @property
    def answers(self) -> list[tuple[int, Any]]:
        """Each seat and choice so far, secret ones too, as data that goes into JSON.

        `playbench.start` can go on from them. A choice of several is kept as its single picks.
        """
        return deepcopy(list(self._state.answers))

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""
        return self._state.is_over

    @property
    def winners(self) -> list[int]:
        """The winning seats, once the game is over."""
        return self._state.winners

    def view(self, seat: int | None = None, *, picture: bool = True, history: int | None = None) -> dict[str, Any]:
        """Return all that `seat` may know, or a spectator by default, as plain data.

        Leaving out the `picture`, and with it the `boards` that `prepare` made, saves time. So does a number for
        `history`, which keeps only so many of the latest entries.
        """
        if seat is not None and seat not in range(self._state.factory.players):
            raise InputError(f"There is no seat {seat!r}: they count from 0 to {self._state.factory.players - 1}.")
        if history is not None and (not isinstance(history, int) or history < 0):
            raise InputError(f"history must be a whole number from 0 up, or None for all of it, not {history!r}.")
        return self._state.view(SPECTATOR if seat is None else seat, picture, history)

    def answer(self, seat: int, choice: object) -> None:
        """Answer `seat`'s open decision with an option or its label, or with a number for each range.

        A choice of several, or of an order, takes one pick, or a list of all those that are still to come.
        If the choice is illegal or the rules fail, the match stays as it was.
        """
        self._state.answer(seat, choice)

    def suggest(self, seat: int, bot: Any = "hard") -> Suggestion:
        """Return what a bot, named as for `--bots`, would answer for `seat`.

        The bot sees only what that seat does. In a choice of several, it gives only the next pick.
        """
        return self._state.suggest(seat, bot)

    def __copy__(self) -> Self:
        """Return a match that is independent of this one. Its bots start afresh."""
        return type(self)(self._state.copy(advisers={}))

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.__copy__()

    def __reduce__(self) -> NoReturn:
        raise TypeError("A match cannot be pickled. Save match.answers, and give them to playbench.start(...).")


class MatchState:
    """The state behind a `Match`, for tables, environments and checks. It hands out its own data, without copying."""

    short_round = 16
    """The number of steps for which each answer replays the round, to show at once if the rules cannot be replayed."""
    _step: ReplayStep
    """The open step. It has no decisions once the game is over."""

    def __init__(
        self,
        factory: GameFactory,
        seed: int,
        index: int,
        make_bot: Callable[[Any], Bot],
        chosen_deal: ChosenDeal | None = None,
        arrange: Arrange | None = None,
    ) -> None:
        self.factory = factory
        self._key = game_key(seed, index)
        self._make_bot = make_bot
        self.advisers: dict[tuple[int, Any], Bot] = {}
        self.answers: LinkedList[tuple[int, Any]] = LinkedList()
        self._arrange = arrange
        game = factory.new_game(Chance(self._key), Referee(factory.game_class, []))
        if chosen_deal is not None:
            game._chosen_deal = chosen_deal
        round_start = RoundStart(game, True, LinkedList(), factory.no_past)
        steps: LinkedList[ReplayStep] = LinkedList()
        self._advance(round_start, steps, self._make_replay(round_start, steps))

    @property
    def is_over(self) -> bool:
        return not self._step.decisions

    @property
    def winners(self) -> list[int]:
        """The winning seats, once the game is over."""
        seats = winners_of(self.game)[0] if self.is_over else 0
        return [seat for seat in range(self.factory.players) if seats >> seat & 1]

    @property
    def game(self) -> Game[Any]:
        """The game as it stands. Only read it, and only until the next answer."""
        return self._current_replay().game

    def view(self, seat: int, picture: bool, history: int | None = None) -> dict[str, Any]:
        seen = deepcopy(view(self.factory, self.game, seat, [], self.open_decisions(), picture))
        seen["history"] = visible_history(self.history, seat, history)
        return seen | ({"boards": self.factory.boards()} if picture else {})

    def answer(self, seat: int, choice: object) -> None:
        decision = self.decision_of(seat)
        if decision._is_series and isinstance(choice, list) and to_plain(choice) not in decision.options:
            later = copy(self)
            for pick in self._current_replay().question_of(seat).picks_for(choice):
                later._answer_with(seat, pick)
            vars(self).update(vars(later))
        else:
            self._answer_with(seat, decision._pick(choice))

    def _answer_with(self, seat: int, pick: int | dict[str, float]) -> None:
        decision = self.decision_of(seat)
        self.feed(seat, pick)
        self.answers = self.answers.plus((seat, decision.options[pick] if isinstance(pick, int) else pick))

    def suggest(self, seat: int, bot: Any) -> Suggestion:
        return self.consult(seat, bot, salt=len(self.answers))[1]

    def copy(self, advisers: dict[tuple[int, Any], Bot]) -> Self:
        """Return an independent copy of this state, with these bots."""
        other = copy(self)
        other.advisers = advisers
        return other

    def consult(self, seat: int, bot: Any, salt: int = 0) -> BotAnswer:
        """Return `bot`'s answer for `seat`.

        A new bot's random numbers depend on `salt`, so that a bot that is often made anew does not repeat itself.
        """
        self.decision_of(seat)
        if (seat, bot) not in self.advisers:
            adviser = self.advisers[seat, bot] = self._make_bot(bot)
            adviser.begin(branch_key(self._key, -1 - seat - salt * self.factory.players))
        adviser = self.advisers[seat, bot]
        if self._is_long(self._steps) and not adviser.looks_ahead:  # search needs the round's start anyway
            with suppress(RulesError):  # a copy may be impossible in mid-round, or not suit this strategy
                return self._current_replay().consult(seat, adviser)
        return consult_by_replay(self.round_start, self._steps, self._step.decisions, seat, adviser)

    def decision_of(self, seat: int) -> Decision:
        for decision in self.open_decisions():
            if decision.seat == seat:
                return decision
        raise IllegalChoiceError("The game is over." if self.is_over else f"Seat {seat} has nothing to decide.")

    def open_decisions(self) -> list[Decision]:
        return self._step.unanswered()

    def feed(self, seat: int, pick: int | dict[str, float]) -> None:
        """Answer with a pick that is known to be legal, and play on if no other seat has yet to answer."""
        step = ReplayStep(self._step.decisions, self._step.picks | {seat: pick})
        if step.unanswered():
            self._step = step
            return
        replay, steps = self._replay, self._steps.plus(step)
        if replay.stands_after(self._steps) and replay.is_waiting:
            replay.resume(steps)
        else:
            replay = self._make_replay(self.round_start, steps)
        self._advance(self.round_start, steps, replay)

    def _advance(self, round_start: RoundStart, steps: LinkedList[ReplayStep], replay: Replay) -> None:
        """Go on from `replay` through as many rounds as need no answer, and only then change the match."""
        while not replay.decisions and not replay.has_ended_game:
            history, game = replay.history, replay.game
            past = round_start.past.after(round_start.snapshot, round_start.is_new, replay.picks, game)
            if round_start.is_new and self._arrange is not None:
                history = reduce(LinkedList.plus, apply_arrangement(game, self._arrange), history)
                past = self.factory.no_past  # no replay leads to this position
            game._referee = self.factory._blank._referee  # its own would keep all the rounds before alive
            round_start, steps = RoundStart(game, False, history, past), LinkedList()
            replay = self._make_replay(round_start, steps)
        self.round_start: RoundStart = round_start
        self._steps: LinkedList[ReplayStep] = steps
        """The steps of this round that are fully answered."""
        self._step = ReplayStep(replay.decisions)
        self.history: LinkedList[Event] = replay.history
        self._replay: Replay = replay

    def _current_replay(self) -> Replay:
        if not self._replay.stands_after(self._steps):
            replay = self._make_replay(self.round_start, self._steps)
            verify_same(self._step.decisions, replay.decisions)
            self._replay = replay
        return self._replay

    def _make_replay(self, round_start: RoundStart, steps: LinkedList[ReplayStep]) -> Replay:
        return Replay(round_start, steps, waits=self._is_long(steps))

    def _is_long(self, steps: LinkedList[ReplayStep]) -> bool:
        return len(steps) >= self.short_round


def visible_history(history: LinkedList[Event], seat: int, limit: int | None = None) -> list[dict[str, Any]]:
    """Return what `seat` saw of a history, or only its latest `limit` entries, as data that the caller may change."""
    seen = islice(filter(None, (event.seen_from(seat) for event in reversed(history))), limit)
    return [entry | {"choice": deepcopy(entry["choice"])} if "choice" in entry else entry for entry in seen][::-1]
