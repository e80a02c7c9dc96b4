"""The standard deck of playing cards, and its usual variations."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final, NamedTuple

from playbench.core.errors import RulesError

_SUITS: Final = ("clubs", "diamonds", "hearts", "spades")
_RANK_NAMES: Final = {1: "ace", 11: "jack", 12: "queen", 13: "king", 14: "ace"}
_NAMED_RANKS: Final = {"jack": 11, "queen": 12, "king": 13, "ace": 14}


class PlayingCard(NamedTuple):
    """A playing card. Cards sort by suit, and then by rank."""

    suit: str
    """One of "clubs", "diamonds", "hearts" and "spades". A joker has the empty text."""
    rank: int
    """The jack is 11, the queen 12, the king 13, and the ace 14, or 1 where it is low. A joker is 0."""
    name: str
    """What the card is called, such as "queen of spades"."""

    @staticmethod
    def of(rank: int | str, suit: str) -> PlayingCard:
        """Return a card, as in `PlayingCard.of("queen", "spades")` or `.of(2, "clubs")`. A low ace is 1."""
        number = _NAMED_RANKS.get(rank, 0) if isinstance(rank, str) else rank
        if not isinstance(number, int) or not 1 <= number <= 14:
            raise RulesError(f"A rank is a number from 1 to 14, or 'jack', 'queen', 'king' or 'ace', not {rank!r}.")
        if suit not in _SUITS:
            raise RulesError(f"A suit is 'clubs', 'diamonds', 'hearts' or 'spades', not {suit!r}.")
        return PlayingCard(suit, number, f"{_RANK_NAMES.get(number, number)} of {suit}")

    @property
    def is_red(self) -> bool:
        """Whether the card is a diamond or a heart."""
        return self.suit in ("diamonds", "hearts")


def standard_deck(
    *, ranks: Iterable[int | str] = range(2, 15), suits: Iterable[str] = _SUITS, ace_low: bool = False, jokers: int = 0
) -> list[PlayingCard]:
    """Return the 52 playing cards, suit by suit, in a new list.

    Name `ranks` or `suits` for a shorter pack: `ranks=range(7, 15)` gives the 32 cards of skat. `ace_low` makes the
    ace's rank 1. For two packs, write `standard_deck(jokers=2) * 2`.

    >>> [card.name for card in standard_deck(ranks=["king", "ace"], suits=["hearts"], ace_low=True, jokers=1)]
    ['ace of hearts', 'king of hearts', 'joker']
    """
    if jokers < 0:
        raise RulesError(f"A deck cannot have {jokers} jokers.")
    wanted = [1 if ace_low and rank in ("ace", 14) else rank for rank in ranks]
    cards = [card for suit in suits for card in sorted([PlayingCard.of(rank, suit) for rank in wanted])]
    return cards + [PlayingCard("", 0, "joker")] * jokers
