"""What is written down of a game. All of it is plain data that refers to no live object."""

from dataclasses import dataclass
from typing import Any

from playbench.core.errors import IllegalChoiceError, nearest
from playbench.core.legible import ORACLE, label, legible
from playbench.core.ranges import Ranges, checked_point


@dataclass(frozen=True)
class Decision:
    """A question put to one seat. It has either `options` or `ranges`."""

    seat: int
    name: str
    options: list[Any]
    """Each as plain data: a card is a dict, a tuple is a list, a player is their name."""
    labels: list[str]
    """What to call each option."""
    ranges: Ranges
    about: Any
    secret: bool

    def _pick(self, choice: object) -> int | dict[str, float]:
        """The position among the options that `choice` means, or the point within the ranges."""
        if self.ranges:
            try:
                return checked_point(self.name, self.ranges, choice)
            except IllegalChoiceError as error:
                where = f" It concerns {self.about}." if isinstance(self.about, str) else ""
                raise IllegalChoiceError(f"{error}{where}") from None
        plain = legible(choice)
        if plain in self.options:
            return self.options.index(plain)
        if plain in self.labels:
            return self.labels.index(plain)
        raise IllegalChoiceError(f"{choice!r} is not an option of {self.name!r}. {nearest(label(choice), self.labels)}")


@dataclass(frozen=True)
class Suggestion:
    """What a bot would do. A strategy may return one in place of a bare option."""

    choice: Any
    confidence: float = 1.0
    """How sure the bot is that no other option is better, from 0 to 1."""
    reason: str = ""


@dataclass(frozen=True)
class Move:
    round: int
    player: str
    decision: Decision
    pick: int | dict[str, float]
    """The position of the chosen option, or the chosen point."""

    @property
    def choice(self) -> Any:
        return self.decision.options[self.pick] if isinstance(self.pick, int) else self.pick

    def seen_from(self, seat: int) -> dict[str, Any]:
        decision = self.decision
        entry = {"round": self.round, "seat": decision.seat, "decision": decision.name}
        if decision.secret and seat not in (decision.seat, ORACLE):
            return entry | {"text": f"{self.player}, {decision.name}: (secret)"}
        words = decision.labels[self.pick] if isinstance(self.pick, int) else label(self.pick)
        return entry | {"choice": self.choice, "text": f"{self.player}, {decision.name}: {words}"}


@dataclass(frozen=True)
class Announcement:
    round: int
    text: str
    to: int | None

    def seen_from(self, seat: int) -> dict[str, Any] | None:
        return {"round": self.round, "text": self.text} if self.to is None or seat in (self.to, ORACLE) else None


Event = Move | Announcement
