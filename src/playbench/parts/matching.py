"""Finding cards by their properties."""

from collections.abc import Mapping
from typing import Any


def property_of(card: Any, name: str) -> Any:
    return card[name] if isinstance(card, Mapping) else getattr(card, name)


def positions_of(cards: list[Any], where: Any, properties: dict[str, Any]) -> list[int]:
    """Where the matching cards lie. `where` is a card, a test of a card, or None for any."""
    return [position for position in range(len(cards)) if _matches(cards[position], where, properties)]


def _matches(card: Any, where: Any, properties: dict[str, Any]) -> bool:
    if where is not None and not (where(card) if callable(where) else card == where):
        return False
    return all(property_of(card, name) == value for name, value in properties.items())
