"""Decisions, moves and announcements as plain data that refers to no live object, and the checks of ranges."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from playbench.core.errors import IllegalChoiceError, RulesError, nearest
from playbench.core.options import Kind
from playbench.core.serialize import ORACLE, label, to_plain

Ranges = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Decision:
    """A question put to one seat. It has either `options` or `ranges`.

    Several things are chosen, or put in order, one pick at a time: each pick is a decision of the same name.
    """

    seat: int
    """The seat that must answer."""
    name: str
    """The name that the rules gave the decision."""
    options: list[Any]
    """The options as plain data: a card is a dict, a tuple is a list, a player is their name."""
    labels: list[str]
    """What to call each option."""
    ranges: Ranges
    """The lowest and highest value of each number in a `choose_within`. Otherwise it is empty."""
    about: Any
    """What the question concerns, as plain data, or None."""
    secret: bool
    """Whether the answer is kept from the other seats."""
    kind: Kind = "one"
    """One of "one", "optional", "reaction", "several", "order" and "ranges". Where the seat may decline, or has
    picked enough, the last option is None."""
    prompt: str = ""
    """The question in words, if the rules give them."""
    source: dict[str, Any] | None = None
    """Where the options lie in the seat's view, if that is known: the `seat` that holds them, None for the table, and
    the `path` of keys from there."""
    picked: list[Any] = field(default_factory=list)
    """In a choice of several or of an order, the picks so far."""
    picked_labels: list[str] = field(default_factory=list)
    """What to call each of the picks so far."""
    at_least: int = 1
    """The fewest that are to be chosen in all, those `picked` included."""
    at_most: int = 1
    """The most that may be chosen in all."""

    @property
    def _is_series(self) -> bool:
        return self.kind in ("several", "order")

    @property
    def _is_automatic(self) -> bool:
        """Whether there is nothing to choose, and it is asked only so that rivals cannot tell. No person answers it."""
        return self.kind != "one" and len(self.options) == 1

    def _pick(self, choice: object) -> int | dict[str, float]:
        """Return the position among the options that `choice` means, or the point within the ranges."""
        if self.ranges:
            try:
                return validate_point(self.name, self.ranges, choice)
            except IllegalChoiceError as error:
                where = f" It concerns {self.about}." if isinstance(self.about, str) else ""
                raise IllegalChoiceError(f"{error}{where}") from None
        return self._position_of(choice)

    def _position_of(self, choice: object) -> int:
        """Return the position of the option that is `choice`, or has it as its label, or as its items' labels."""
        plain = to_plain(choice)
        if plain in self.options:
            return self.options.index(plain)
        if plain in self.labels:
            return self.labels.index(plain)
        if isinstance(choice, list | tuple):
            for text in (label(tuple(choice)), label(list(choice))):
                if text in self.labels:
                    return self.labels.index(text)
        raise IllegalChoiceError(f"{choice!r} is not an option of {self.name!r}. {nearest(label(choice), self.labels)}")


@dataclass(frozen=True)
class Suggestion:
    """What a bot would do. A strategy may return one in place of a bare option."""

    choice: Any
    """The option, or in a `choose_within` a number for each range."""
    confidence: float | None = None
    """The probability that no other option is better; None if the bot cannot tell."""
    reason: str = ""
    """Why the bot would choose it, in words for people."""


@dataclass(frozen=True)
class Move:
    """A decision that has been answered. A series of picks is one move, whose decision offers all its items."""

    round: int
    player: str
    decision: Decision
    pick: int | list[int] | dict[str, float]
    """The position of the chosen option, those of several, or the chosen point."""

    @property
    def choice(self) -> Any:
        if isinstance(self.pick, list):
            return [self.decision.options[at] for at in self.pick]
        return self.decision.options[self.pick] if isinstance(self.pick, int) else self.pick

    @property
    def is_private(self) -> bool:
        """Whether other seats do not learn the choice."""
        return self.decision.secret or (self.decision.kind == "reaction" and self.choice is None)

    def seen_from(self, seat: int) -> dict[str, Any] | None:
        """Return the entry of `seat`'s history. It hides another seat's secret choice, and has none for its pass in a
        reaction."""
        decision = self.decision
        entry = {"round": self.round, "seat": decision.seat, "decision": decision.name}
        if self.is_private and seat not in (decision.seat, ORACLE):
            text = f"{self.player}, {decision.name}: (secret)"
            return None if decision.kind == "reaction" else entry | {"text": text}
        return entry | {"choice": self.choice, "text": f"{self.player}, {decision.name}: {self._words()}"}

    def _words(self) -> str:
        if isinstance(self.pick, list):
            return ", ".join(self.decision.labels[at] for at in self.pick) or "nothing"
        return self.decision.labels[self.pick] if isinstance(self.pick, int) else label(self.pick)


@dataclass(frozen=True)
class Announcement:
    """What the rules told the table, or only the seat `to`."""

    round: int
    text: str
    to: int | None

    def seen_from(self, seat: int) -> dict[str, Any] | None:
        return {"round": self.round, "text": self.text} if self.to is None or seat in (self.to, ORACLE) else None


Event = Move | Announcement


def validate_ranges(name: str, ranges: Any) -> Ranges:
    """Return the ranges of the decision `name` as pairs of floats, or raise a `RulesError`."""
    try:
        checked = {axis: (float(low), float(high)) for axis, (low, high) in ranges.items()}
    except (AttributeError, TypeError, ValueError):
        checked = {}
    if not checked or not all(-math.inf < low <= high < math.inf for low, high in checked.values()):
        raise RulesError(f"The decision {name!r} needs ranges such as {{'angle': (0, 360)}}, not {ranges!r}.")
    return checked


def validate_point(name: str, ranges: Ranges, answer: Any) -> dict[str, float]:
    """Return `answer` as a number for each range. It may come as a dict, as numbers in order, or as one number."""
    point = answer
    if not isinstance(answer, Mapping):
        numbers = answer if isinstance(answer, list | tuple) else [answer]
        point = dict(zip(ranges, numbers, strict=True)) if len(numbers) == len(ranges) else {}
    if point.keys() != ranges.keys():
        raise IllegalChoiceError(f"The decision {name!r} needs a number for {', '.join(ranges)}, not {answer!r}.")
    for axis, (low, high) in ranges.items():
        if not isinstance(point[axis], Real) or not low <= point[axis] <= high:
            raise IllegalChoiceError(
                f"In the decision {name!r}, {axis} must lie from {low:g} to {high:g}, and {point[axis]!r} does not."
            )
    return {axis: float(point[axis]) for axis in ranges}
