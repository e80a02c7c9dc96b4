"""`PersonalDeck`: all the cards that one player owns, as in a deck-builder."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar, Generic, Literal, TypeVar

from playbench.core.chance import to_new_list
from playbench.core.errors import RulesError
from playbench.core.player import Player
from playbench.core.serialize import label
from playbench.parts.deck import Deck
from playbench.parts.hand import Hand
from playbench.parts.rows import name_of
from playbench.parts.supply import Supply

T = TypeVar("T")


class PersonalDeck(Generic[T]):
    """All the cards that one player owns in a deck-builder.

    They lie in a `draw_pile`, which is a `Deck`, in a `hand`, and in the face-up lists `in_play` and `discards`. Cards
    that the player has given up are in `trashed`. The first `cards` are shuffled, and none is drawn yet.

    Only `gain` and `trash` change what the player owns, so a card goes to a rival by being trashed and gained. Both are
    open, so everyone knows what each player owns. A method with a `source` takes its cards from the hand, unless you
    name a list of face-up cards, such as `in_play`.
    """

    _has_draw_pile: ClassVar[bool] = True

    def __init__(self, player: Player, cards: Iterable[T] = ()) -> None:
        """Shuffle the player's first `cards`, and draw none yet."""
        if not isinstance(player, Player):
            raise RulesError("A PersonalDeck is made in setup() or later, for a player: PersonalDeck(player, cards).")
        self._cards: list[T] = to_new_list(cards)
        self._counts: dict[Any, int] = {}
        for card in self._cards:
            self._count(card, 1)
        self.draw_pile: Deck[T] = Deck(player, self._cards)
        self.hand: Hand[T] = Hand(player)
        self.hand._deck = self.draw_pile
        self.in_play: list[T] = []
        self.trashed: list[T] = []

    def __repr__(self) -> str:
        return f"personal deck of {len(self._cards)}"

    @property
    def discards(self) -> list[T]:
        """The face-up discards, the latest last."""
        return self.draw_pile.discards

    # What the player owns, wherever it lies.

    @property
    def cards(self) -> list[T]:
        """A new list of all that the player owns, in the order in which it was gained."""
        return self._cards.copy()

    def count(self, card: T | str) -> int:
        """Return how many of a card, or of those with a name, the player owns."""
        return self._counts.get(_key_of(card), 0)

    def tally(self) -> dict[Any, int]:
        """Return how many the player owns of each card, by its name."""
        return self._counts.copy()

    # Moving cards.

    def draw(self, count: int = 1) -> None:
        """Draw `count` cards into the hand, or as many as there are.

        The discards are shuffled when a card is needed and the draw pile has none.
        """
        while count > 0 and (ready := self._ready(count)):
            self.draw_pile.deal(self.hand, ready)
            count -= ready

    def turn_over(self, count: int = 1) -> list[T]:
        """Take cards as `draw` does, but face up, and return them. The list serves as a `source`."""
        cards: list[T] = []
        while len(cards) < count and (ready := self._ready(count - len(cards))):
            cards += self.draw_pile.draw_many(ready)
        return cards

    def play(self, *cards: T, source: list[T] | None = None) -> None:
        """Put cards into play."""
        for card in cards:
            self.in_play.append(self.hand._take_face_up(card) if source is None else _take_from(source, card))
        if self.hand._game._referee.listening:
            self.hand._announce("Played", list(cards))

    def discard(self, *cards: T, source: list[T] | None = None) -> None:
        """Lay cards on the discards."""
        if source is None:
            self.hand.discard(*cards)
        else:
            self.discards.extend([_take_from(source, card) for card in cards])

    def clean_up(self) -> None:
        """Discard all that is in play, and the whole hand."""
        self.discards.extend(self.in_play)
        self.in_play.clear()
        self.hand._discard_all()

    def trash(self, *cards: T, source: list[T] | None = None) -> None:
        """Give cards up for good."""
        for card in cards:
            if card not in self._cards:
                raise RulesError(f"{label(card)} cannot be trashed, as this deck neither began with it nor gained it.")
            self.trashed.append(self.hand._take_face_up(card) if source is None else _take_from(source, card))
            self._cards.remove(card)
            self._count(card, -1)
        self.draw_pile._announce("Trashed", list(cards))

    def gain(
        self,
        card: T | str,
        source: Supply[T] | list[T] | None = None,
        *,
        to: Literal["discards", "hand", "top"] = "discards",
    ) -> bool:
        """Add a card to those that the player owns, and lay it on the discards, in the hand or on top of the draw pile.

        It comes from the `source`, which is a supply or a list such as a rival's `trashed`. With no source it is a new
        card. Return False, and gain nothing, if its pile in the supply is empty.
        """
        if to != "discards" and to not in ("hand", "top"):
            raise RulesError(f"A card is gained to 'discards', 'hand' or 'top', not to {to!r}.")
        gained: Any = card
        if source is not None:
            gained = source.take(card) if isinstance(source, Supply) else _take_from(source, gained)
        if gained is None:
            return False
        self._cards.append(gained)
        self._count(gained, 1)
        if to == "discards":
            self.discards.append(gained)
        elif to == "hand":
            self.hand.add(gained, deck=self.draw_pile)
        else:
            self.draw_pile.put_top(gained)
        self.draw_pile._announce("Gained", [gained])
        return True

    # Internals.

    def _ready(self, wanted: int) -> int:
        """Return how many of the wanted cards the draw pile has, after a reshuffle if it was empty."""
        if not self.draw_pile:
            self.draw_pile.shuffle()
        return min(wanted, len(self.draw_pile))

    def _count(self, card: T, change: int) -> None:
        name = _key_of(card)
        self._counts[name] = self._counts.get(name, 0) + change
        if self._counts[name] == 0:
            del self._counts[name]

    def _seen_from(self, seat: int) -> dict[str, Any]:
        return {
            "part": "personal_deck",
            "draw_pile": self.draw_pile,
            "hand": self.hand,
            "in_play": self.in_play,
            "trashed": self.trashed,
            "owned": self._counts,
        }


def _key_of(card: Any) -> Any:
    """Return what a card is counted under: its name, itself if it is a word or a number, or else its label."""
    name = name_of(card)
    return name if isinstance(name, (str, int)) else label(name)


def _take_from(source: list[T], card: T) -> T:
    if not isinstance(source, list):
        raise RulesError(f"A source is a list of face-up cards, such as deck.in_play, not {label(source)}.")
    if card not in source:
        raise RulesError(f"{label(card)} is not among {label(source)}.")
    return source.pop(source.index(card))
