"""Play one answer at a time, by snapshot and replay.

The rules are a script that cannot be suspended. So a match keeps a snapshot from the start of the round and
the answers given since. To go on, it copies the snapshot, runs the round again while feeding it those
answers, and breaks off at the first decision that is still open.
"""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from playbench.core.chance import Chance
from playbench.core.clerk import Clerk, Question
from playbench.core.errors import IllegalChoiceError, InputError, ReplayError, RulesError
from playbench.core.events import Decision, Event
from playbench.core.game import Game
from playbench.core.legible import SPECTATOR
from playbench.core.rules import Rules
from playbench.core.scoring import verdict
from playbench.core.snapshot import Snapshots
from playbench.core.splitmix import game_key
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


def _spoken(decisions: list[Decision]) -> str:
    return " and ".join(f"seat {d.seat} for {d.name!r} from {d.ranges or d.labels}" for d in decisions)


class Match:
    """A game in progress that waits for its answers. `playbench.start` makes one."""

    def __init__(self, rules: Rules, seed: int, index: int = 0) -> None:
        self._rules = rules
        self._snapshots = Snapshots(rules)
        self._earlier: list[Event] = []
        """The history up to the snapshot."""
        new_game = rules.new_game(Chance(game_key(seed, index)), _Replayer(rules.game_class, []))
        self._advance(new_game, is_new=True, steps=[])

    @property
    def decisions(self) -> list[Decision]:
        """The open decisions: one, several if players choose together, none when the game is over."""
        return deepcopy(self._open())

    @property
    def is_over(self) -> bool:
        return not self._steps

    @property
    def winners(self) -> list[int]:
        """The winning seats, once the game is over."""
        seats = verdict(self._game)[0] if self.is_over else 0
        return [seat for seat in range(self._rules.players) if seats >> seat & 1]

    def view(self, seat: int | None = None) -> dict[str, Any]:
        """All that `seat` may know, or a spectator by default, as plain data."""
        if seat is not None and seat not in range(self._rules.players):
            raise InputError(f"There is no seat {seat!r}: they count from 0 to {self._rules.players - 1}.")
        history = self._earlier + self._recent
        return deepcopy(view(self._rules, self._game, SPECTATOR if seat is None else seat, history, self._open()))

    def answer(self, seat: int, choice: object) -> None:
        """Answer `seat`'s open decision with an option or its label, or with a number for each range.

        If the choice is illegal or the rules fail, the match stays as it was.
        """
        decision = next((decision for decision in self._open() if decision.seat == seat), None)
        if decision is None:
            raise IllegalChoiceError("The game is over." if self.is_over else f"Seat {seat} has nothing to decide.")
        self._feed(seat, decision._pick(choice))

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
            game = self._snapshots.copy(snapshot, replayer)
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
