"""Keys and hashes for what a seat has seen, which are equal in all copies of a game."""

from typing import Any

from playbench.core.chance import Chance, Word, extend_hash
from playbench.core.player import Player
from playbench.core.serialize import canonical


def hashes_by_identity(cls: Any) -> bool:
    return cls.__hash__ is object.__hash__


def stable_key(value: object) -> object:
    """Return a hashable stand-in for `value` that is equal for its counterpart in another copy of the game."""
    if isinstance(value, (int, str, float)) or value is None:
        return value
    if isinstance(value, Player):
        return value.name
    if isinstance(value, (tuple, list)):
        return tuple([stable_key(item) for item in value])
    if not hashes_by_identity(type(value)):
        try:
            hash(value)
        except TypeError:
            return canonical(value)
        return value
    return canonical(value)


def hash_observation(digest: Word, value: object) -> Word:
    """Return the hash of all that was seen so far, `digest`, extended by `value`."""
    if isinstance(value, int) and -(1 << 60) < value < 1 << 60:
        return extend_hash(digest, value)
    return extend_hash(digest, _hash_of(value))


def _hash_of(value: object) -> int:
    """Return a hash that is equal for values whose keys are. A card is hashed only once, as that takes time."""
    if isinstance(value, str) or value is None:
        return hash(value)
    if isinstance(value, (tuple, list, Player)) or hashes_by_identity(type(value)):
        return hash(stable_key(value))
    try:
        return hash(value)
    except TypeError:
        return hash(canonical(value))


class HashingChance(Chance):
    """A stand-in for a game's `Chance` that keeps a hash of its results."""

    def __init__(self) -> None:
        super().__init__(0)
        self.digest: Word = 0
        self.is_whole = True
        """False once this has given a fraction, which would never come up twice and so is left out of the hash."""

    def _below(self, count: Word) -> int:
        result = super()._below(count)
        self.digest = extend_hash(self.digest, result)
        return result

    def random(self) -> float:
        self.is_whole = False
        return super().random()

    def happens(self, probability: float) -> bool:
        result = super().happens(probability)
        self.digest = extend_hash(self.digest, int(result))
        return result

    def _pick_weighted(self, weights: list[float], count: int) -> int:
        result = super()._pick_weighted(weights, count)
        self.digest = extend_hash(self.digest, result)
        return result

    def _seen_from(self, seat: int) -> Any:
        return "chance"
