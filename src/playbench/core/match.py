"""Play one answer at a time, by snapshot and replay.

The rules are a script that cannot be suspended. So a match keeps a snapshot from the start of the round and
the answers given since. To go on, it copies the snapshot, runs the round again while feeding it those
answers, and breaks off at the first decision that is still open.
"""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NoReturn, Self

from playbench.core.bot import Bot
from playbench.core.chance import Chance
from playbench.core.clerk import Clerk, Question
from playbench.core.errors import IllegalChoiceError, InputError, ReplayError, RulesError
from playbench.core.events import Decision, Event, Suggestion
from playbench.core.game import Game
from playbench.core.legible import SPECTATOR
from playbench.core.redeal import redeal
from playbench.core.rules import Rules
from playbench.core.scoring import verdict
from playbench.core.splitmix import branch_key, game_key
from playbench.core.view import view


class _Pause(BaseException):
    """Unwinds the rules at an open decision. It is no `Exception`, so that `except Exception` lets it pass."""


@dataclass(frozen=True)
class _Step:
    """Decisions that are asked at once, and the picks made so far, by seat."""

    decisions: list[Decision]
    picks: dict[int, Any] = field(default_factory=dict)

    def unanswered(self) -> list[Decision]:
        return [decision for decision in self.decisions if decision.seat not in self.picks]


class _Replayer(Clerk):
    """Feeds one round its recorded answers, and pauses where they run out."""

    def __init__(self, game_class: type[Game[Any]], steps: list[_Step]) -> None:
        super().__init__(game_class, [])
        self.steps = steps
        self.fed = 0
        self.paused = False

    def run(self, game: Game[Any], is_new: bool) -> bool:
        """Run `setup` or the next round as far as the answers reach. False if the game is over instead."""
        goes_on = True
        try:
            if is_new:
                self.set_up(game)
            else:
                goes_on = self.play_round(game)
        except _Pause:
            return True
        self._verify_not_paused()
        if self.fed < len(self.steps):
            raise ReplayError(f"Replayed, the round ended without asking {_spoken(self.steps[self.fed].decisions)}.")
        return goes_on

    def answer(self, questions: list[Question]) -> list[Any]:
        self._verify_not_paused()
        decisions = [question.decision for question in questions]
        if self.fed == len(self.steps):
            self.steps.append(_Step(decisions))
        step = self.steps[self.fed]
        if step.decisions != decisions:
            raise ReplayError(f"The rules asked {_spoken(step.decisions)}, but replayed, {_spoken(decisions)}.")
        if step.unanswered():
            self.paused = True
            raise _Pause
        self.fed += 1
        return [step.picks[decision.seat] for decision in decisions]

    def _verify_not_paused(self) -> None:
        if self.paused:
            raise RulesError(
                f"The rules caught the pause at the decision {self.steps[self.fed].decisions[0].name!r} and went "
                "on. Write `except Exception:` rather than a bare `except:` around a decision."
            )


class _Consulter(_Replayer):
    """Replays to the open decision, and there puts one seat's question to a bot, in a game that is redealt."""

    def __init__(self, game_class: type[Game[Any]], steps: list[_Step], seat: int, bot: Bot) -> None:
        super().__init__(game_class, steps)
        self.keeps_past = bot.looks_ahead
        self._seat, self._bot = seat, bot

    def answer(self, questions: list[Question]) -> list[Any]:
        if self.fed == len(self.steps) - 1:
            question = next(question for question in questions if question.player.seat == self._seat)
            if self._bot.looks_at_game:
                redeal(question.player._game, self._seat, Chance(self._bot.chance._word()))
            self.advice = question.advice_from(self._bot)
        return super().answer(questions)


def _spoken(decisions: list[Decision]) -> str:
    return " and ".join(f"seat {d.seat} for {d.name!r} from {d.ranges or d.labels}" for d in decisions)


class Match:
    """A game in progress that waits for its answers. `playbench.start` makes one."""

    def __init__(self, rules: Rules, seed: int, index: int, make_bot: Callable[[Any], Bot]) -> None:
        self._rules = rules
        self._key = game_key(seed, index)
        self._make_bot = make_bot
        self._advisers: dict[tuple[int, Any], Bot] = {}
        self._answers: list[tuple[int, Any]] = []
        self._earlier: list[Event] = []
        """The history up to the snapshot."""
        new_game = rules.new_game(Chance(self._key), _Replayer(rules.game_class, []))
        self._advance(new_game, is_new=True, steps=[])

    @property
    def decisions(self) -> list[Decision]:
        """The open decisions: one, several if players choose together, none when the game is over."""
        return deepcopy(self._open())

    @property
    def answers(self) -> list[tuple[int, Any]]:
        """Each seat and choice so far, secret ones too, as plain data. `playbench.start` can go on from them."""
        return deepcopy(self._answers)

    @property
    def is_over(self) -> bool:
        return not self._steps

    @property
    def winners(self) -> list[int]:
        """The winning seats, once the game is over."""
        seats = verdict(self._game)[0] if self.is_over else 0
        return [seat for seat in range(self._rules.players) if seats >> seat & 1]

    def view(self, seat: int | None = None, *, picture: bool = True) -> dict[str, Any]:
        """All that `seat` may know, or a spectator by default, as plain data.

        Leaving out the `picture`, and with it the `boards` that `prepare` made, saves time.
        """
        if seat is not None and seat not in range(self._rules.players):
            raise InputError(f"There is no seat {seat!r}: they count from 0 to {self._rules.players - 1}.")
        history = self._earlier + self._recent
        seen = view(self._rules, self._game, SPECTATOR if seat is None else seat, history, self._open(), picture)
        return deepcopy(seen) | ({"boards": self._rules.boards()} if picture else {})

    def answer(self, seat: int, choice: object) -> None:
        """Answer `seat`'s open decision with an option or its label, or with a number for each range.

        If the choice is illegal or the rules fail, the match stays as it was.
        """
        decision = self._decision_of(seat)
        pick = decision._pick(choice)
        self._feed(seat, pick)
        self._answers.append((seat, decision.options[pick] if isinstance(pick, int) else pick))

    def suggest(self, seat: int, bot: Any = "hard") -> Suggestion:
        """What a bot, named as for `--bots`, would answer for `seat`. It sees only what that seat does."""
        return self._consult(seat, bot, luck=len(self._answers))[1]

    def __copy__(self) -> Self:
        """A match that goes its own way from here. Its bots start afresh."""
        twin = self._twin()
        twin._earlier, twin._answers, twin._advisers = self._earlier.copy(), self._answers.copy(), {}
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.__copy__()  # games are never changed in place, so they can be shared

    def __reduce__(self) -> NoReturn:
        raise TypeError("A match cannot be pickled. Save match.answers, and give them to playbench.start(...).")

    def _twin(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def _consult(self, seat: int, bot: Any, luck: int = 0) -> tuple[int | dict[str, float], Suggestion]:
        """A bot that is met only now gets `luck` of its own, or one that is often made anew would repeat itself."""
        self._decision_of(seat)
        if (seat, bot) not in self._advisers:
            adviser = self._advisers[seat, bot] = self._make_bot(bot)
            adviser.begin(branch_key(self._key, -1 - seat - luck * self._rules.players))
        consulter = _Consulter(self._rules.game_class, self._steps, seat, self._advisers[seat, bot])
        consulter.run(self._rules.snapshots.copy(self._snapshot, consulter), self._is_new)
        return consulter.advice

    def _decision_of(self, seat: int) -> Decision:
        for decision in self._open():
            if decision.seat == seat:
                return decision
        raise IllegalChoiceError("The game is over." if self.is_over else f"Seat {seat} has nothing to decide.")

    def _open(self) -> list[Decision]:
        return self._steps[-1].unanswered() if self._steps else []

    def _feed(self, seat: int, pick: int | dict[str, float]) -> None:
        *settled, last = self._steps
        self._advance(self._snapshot, self._is_new, [*settled, _Step(last.decisions, last.picks | {seat: pick})])

    def _advance(self, snapshot: Game[Any], is_new: bool, steps: list[_Step]) -> None:
        """Play on from `snapshot`, through as many rounds as need no further answer."""
        finished: list[Event] = []
        while True:
            replayer = _Replayer(self._rules.game_class, steps)
            game = self._rules.snapshots.copy(snapshot, replayer)
            goes_on = replayer.run(game, is_new)
            if replayer.paused:
                break
            finished += replayer.history
            snapshot, is_new, steps = game, False, []
            if not goes_on:
                break
        self._snapshot: Game[Any] = snapshot
        self._is_new: bool = is_new
        self._steps: list[_Step] = steps
        self._game: Game[Any] = game
        self._earlier += finished
        self._recent: list[Event] = replayer.history if replayer.paused else []
