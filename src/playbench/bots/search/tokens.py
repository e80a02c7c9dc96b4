"""Recognising an option, or a seat's whole experience, from one imagined game to the next."""

from typing import Any

from playbench.core.chance import Chance, Word, fold
from playbench.core.player import Player
from playbench.core.serialize import canonical


def hashes_by_identity(cls: Any) -> bool:
    return cls.__hash__ is object.__hash__


def token(value: object) -> object:
    """A hashable stand-in for `value` that is equal for its counterpart in another copy of the game."""
    if isinstance(value, (int, str, float)) or value is None:
        return value
    if isinstance(value, Player):
        return value.name
    if isinstance(value, (tuple, list)):
        return tuple([token(item) for item in value])
    if not hashes_by_identity(type(value)):
        try:
            hash(value)
        except TypeError:
            return canonical(value)
        return value
    return canonical(value)


def noted(trail: Word, value: object) -> Word:
    """`trail` is a hash of all that was seen so far; this is the trail after seeing `value` too."""
    if isinstance(value, int) and -(1 << 60) < value < 1 << 60:
        return fold(trail, value)
    return fold(trail, _hash_of(value))


def _hash_of(value: object) -> int:
    """Equal for values whose tokens are. A card is hashed only once, as that takes time."""
    if isinstance(value, str) or value is None:
        return hash(value)
    if isinstance(value, (tuple, list, Player)) or hashes_by_identity(type(value)):
        return hash(token(value))
    try:
        return hash(value)
    except TypeError:
        return hash(canonical(value))


class WitnessedChance(Chance):
    """Stands in for a game's own chance, and keeps a trail of what it turned up."""

    def __init__(self) -> None:
        super().__init__(0)
        self.trail: Word = 0
        self.is_whole = True
        """False once it has given a fraction, which would never come up twice and so is left out of the trail."""

    def _below(self, count: Word) -> int:
        result = super()._below(count)
        self.trail = fold(self.trail, result)
        return result

    def random(self) -> float:
        self.is_whole = False
        return super().random()

    def happens(self, probability: float) -> bool:
        result = super().happens(probability)
        self.trail = fold(self.trail, int(result))
        return result

    def _weighted(self, weights: list[float], count: int) -> int:
        result = super()._weighted(weights, count)
        self.trail = fold(self.trail, result)
        return result

    def _seen_from(self, seat: int) -> Any:
        return "chance"
