"""Starting a match from a chosen deal or a chosen position."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from playbench.core.chance import Chance
from playbench.core.decisions import Event
from playbench.core.errors import InputError, nearest
from playbench.core.game import Game
from playbench.core.part import Part
from playbench.core.player import Player
from playbench.core.referee import Question, RecordingReferee
from playbench.core.serialize import label
from playbench.core.view import state_of

Arrange = Callable[[Any], object]
"""A function that changes a game that is set up into the position to start from."""


class ChosenDeal:
    """The cards that decks are yet to give. It only settles their luck, so who knows what is as in any game.

    It is part of the game, so a replay deals alike. A redeal drops it, so no bot foresees these cards.
    """

    def __init__(self, owed: list[tuple[int | None, str]]) -> None:
        self.owed = owed
        """In order, each seat, or None for the table, with the label of a card."""

    def position_for(self, taker: object, owner: object, cards: list[Any], drawn: int, chance: Chance) -> int:
        """Return which of `cards` comes off a deck of `owner`'s, in place of the one that was `drawn`.

        The `taker` is a player, the game for the table, or None for a card that nobody gets.
        """
        labels = [label(card) for card in cards]
        seat = taker.seat if isinstance(taker, Player) else None
        for entry in self.owed:
            if taker is not None and entry[0] == seat and entry[1] in labels:
                self.owed.remove(entry)
                return labels.index(entry[1])
        spare = list(range(len(cards)))
        for whose, wanted in self.owed:
            if not isinstance(owner, Player) or whose == owner.seat:
                kept = [at for at in spare if labels[at] == wanted]
                spare = [at for at in spare if at not in kept[:1]]
        return drawn if drawn in spare or not spare else chance.pick(spare)


def apply_arrangement(game: Game[Any], arrange: Arrange) -> list[Event]:
    """Let `arrange` change a game that is set up, and return what that announced. Likely slips raise `InputError`."""
    holders = [game, *game._seated]
    before = [state_of(holder) for holder in holders]
    referee = game._referee = _ArrangingReferee(type(game), [])
    arrange(game)
    for holder, held in zip(holders, before, strict=True):
        _refuse_slips(holder, held)
    for tracker in game._trackers:
        tracker._reset_counts()
    return referee.history


class _ArrangingReferee(RecordingReferee):
    def answer(self, questions: list[Question]) -> list[Any]:
        raise InputError(
            f"arrange cannot ask the decision {questions[0].decision.name!r}. Set what it would lead to, or give its "
            "answer in answers=[...] when the rules ask it."
        )


def _refuse_slips(holder: object, before: dict[str, Any]) -> None:
    whose = "a player" if isinstance(holder, Player) else "the game"
    known = _attribute_names(type(holder)) | set(before)
    for name, value in state_of(holder).items():
        if name not in known:
            public = [other for other in sorted(known) if other[0] != "_" and other in before]
            raise InputError(f"arrange sets {name!r}, which {whose} does not have. {nearest(name, public)}")
        if isinstance(before.get(name), Part) and not isinstance(value, Part):
            raise InputError(
                f"arrange replaces the {type(before[name]).__name__} {name!r} of {whose} with {value!r}. Change it "
                "through its methods, or choose the cards with deal={seat: [card, ...]}."
            )
        for kind in (list, set, dict):
            if isinstance(before.get(name), kind) and value is not None and not isinstance(value, kind):
                raise InputError(f"arrange sets {name!r} to {value!r}, but the rules keep a {kind.__name__} there.")


def _attribute_names(owner: type) -> set[str]:
    """Return the names that a class declares or that its methods use, as the rules may set some only later."""
    names: set[str] = set()
    for base in owner.__mro__:
        names.update(inspect.get_annotations(base))
        names.update(*(member.__code__.co_names for member in vars(base).values() if inspect.isfunction(member)))
    return names
