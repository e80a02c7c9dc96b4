"""`Supply`: open piles of equal cards, as in a deck-builder."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Generic, TypeVar

from playbench.core.chance import to_new_list
from playbench.core.errors import RulesError, nearest
from playbench.core.record import identifier
from playbench.core.serialize import label
from playbench.parts.rows import amount_of, by_name, count_of, name_of, row_error

T = TypeVar("T")


class Supply(Generic[T]):
    """A face-up pile of each of some cards, as in a deck-builder.

    Each card needs a `name` and a `cost`. `stock` is the size of every pile, or the column that has each one's size.
    Methods take a card or its name. For prices in several resources, use a `Market`.
    """

    def __init__(self, cards: Iterable[T], stock: int | str = "stock") -> None:
        """Make a pile of each card."""
        self._cards: list[T] = to_new_list(cards)
        self._positions: dict[Any, int] = {name: at for at, name in enumerate(by_name(self._cards))}
        self._costs: list[Any] = [_required(card, "cost", amount_of(card, "cost")) for card in self._cards]
        if isinstance(stock, str):
            column = identifier(stock)
            self._left: list[int] = [_required(card, stock, count_of(card, column)) for card in self._cards]
        elif isinstance(stock, int) and stock >= 0:
            self._left = [stock] * len(self._cards)
        else:
            raise RulesError(f"A supply's stock is a whole number, 0 or more, or a column's heading, not {stock!r}.")

    def __len__(self) -> int:
        """Return the number of piles, empty ones included."""
        return len(self._cards)

    def __iter__(self) -> Iterator[T]:
        """Go through one card of each pile, whether or not any are left."""
        return iter(self._cards)

    def __contains__(self, card: object) -> bool:
        """Return whether there is a pile for this card, even an empty one."""
        return name_of(card) in self._positions

    def __getitem__(self, name: str) -> T:
        """Return the card of that name, whether or not any are left."""
        return self._cards[self._position(name)]

    def __repr__(self) -> str:
        return f"supply of {len(self._cards)} piles"

    def left(self, card: T | str) -> int:
        """Return how many are left in a card's pile."""
        return self._left[self._position(card)]

    def costing_up_to(self, cost: float) -> list[T]:
        """Return a card of each pile that is not empty, and costs no more than this."""
        left, costs = self._left, self._costs
        return [card for at, card in enumerate(self._cards) if left[at] > 0 and costs[at] <= cost]

    def empty_piles(self) -> list[T]:
        """Return the cards of which none are left."""
        return [self._cards[at] for at, left in enumerate(self._left) if left == 0]

    def take(self, card: T | str) -> T | None:
        """Take a card from its pile, and return it. An empty pile gives None."""
        at = self._position(card)
        if self._left[at] == 0:
            return None
        self._left[at] -= 1
        return self._cards[at]

    def put_back(self, card: T | str) -> None:
        """Add a card to its pile."""
        self._left[self._position(card)] += 1

    def _position(self, card: object) -> int:
        name = name_of(card)
        at = self._positions.get(name)
        if at is None:
            raise RulesError(f"The supply has no {label(name)!r}. {nearest(label(name), map(label, self._positions))}")
        return at

    def _seen_from(self, seat: int) -> dict[str, Any]:
        return {"part": "supply", "left": {name: self._left[at] for name, at in self._positions.items()}}

    def _in_view_of(self, seat: int) -> dict[str, Any]:
        return self._seen_from(seat) | {"cards": {name: self._cards[at] for name, at in self._positions.items()}}


def _required(card: Any, column: str, value: Any) -> Any:
    if value is None:
        raise row_error(card, identifier(column), f"a card in a supply needs a number in the column {column!r}.")
    return value
