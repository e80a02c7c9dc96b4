"""A match as a live table needs it: each answer gives a new one, which remembers nothing of the rounds before."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pydantic_core import from_json, to_json

from playbench.core.decisions import Event
from playbench.core.errors import IllegalChoiceError, PlaybenchError, ReplayError
from playbench.core.factory import Rules
from playbench.core.match import MatchState
from playbench.core.referee import Bot
from playbench.core.replay import Chain
from playbench.core.serialize import label

Pick = int | dict[str, float]

_MOVES_TO_WARM_UP = 3


class IllegalMoveError(PlaybenchError):
    """A person's choice is not on offer. The message speaks only of their own options."""


class LiveMatch(MatchState):
    def __init__(self, rules: Rules, seed: int, make_bot: Callable[[Any], Bot]) -> None:
        super().__init__(rules, seed, 0, make_bot)
        self.step = 0
        self.mark = "dealt"
        """The same in every process that has been given the same moves."""
        self.move: dict[str, Any] | None = None
        self.news: list[Event] = list(self.history)
        """What happened in this step."""

    def pick_of(self, seat: int, choice: object) -> Pick:
        try:
            return self.decision_of(seat)._pick(choice)
        except IllegalChoiceError as error:
            raise IllegalMoveError(str(error)) from None

    def after(self, seat: int, pick: Pick) -> "LiveMatch":
        """This match stays as it is, since the move may never be stored."""
        decision = self.decision_of(seat)
        later = self.copy(self.advisers)
        later.feed(seat, pick)
        later.news = later.history.last(len(later.history) - len(self.history))
        later.opening = replace(later.opening, history=Chain(skipped=len(later.opening.history)))
        choice, words = (
            (decision.options[pick], decision.labels[pick]) if isinstance(pick, int) else (pick, label(pick))
        )
        later.move = {"decision": decision.name, "pick": pick, "choice": choice, "label": words}
        later.move |= {"ranges": decision.ranges} if decision.ranges else {}
        later.step += 1
        later.mark = self.mark_after(seat, pick)
        return later

    def mark_after(self, seat: int, pick: Pick) -> str:
        return hashlib.blake2b(to_json([self.mark, seat, pick]), digest_size=8).hexdigest()

    def after_stored(self, seat: int, move: dict[str, Any]) -> "LiveMatch":
        later = self.after(seat, move["pick"])
        if from_json(to_json(later.move, inf_nan_mode="null")) != move:
            raise ReplayError(f"Step {later.step} was {move}, but replayed, it is {later.move}.")
        return later

    def advise(self, seat: int, bot: str) -> tuple[Pick, dict[str, Any]]:
        pick, suggestion = self.consult(seat, bot, luck=self.step)
        words = self.decision_of(seat).labels[pick] if isinstance(pick, int) else label(pick)
        confidence = min(1.0, max(0.0, float(suggestion.confidence)))
        return pick, {
            "choice": suggestion.choice,
            "label": words,
            "confidence": confidence,
            "reason": str(suggestion.reason),
        }

    def warm_up(self) -> None:
        match = self
        for _ in range(_MOVES_TO_WARM_UP):
            for decision in match.open_decisions()[:1]:
                match = match.after(decision.seat, match.advise(decision.seat, "random")[0])
