"""The generator of `java.util.Random`, so that a seed gives the same boards as on the Rule Game server."""

import secrets
from collections.abc import Sequence
from typing import Final, TypeVar

T = TypeVar("T")

MULTIPLIER: Final = 0x5DEECE66D
STATES: Final = (1 << 48) - 1


class JavaRandom:
    """Java's 48-bit linear congruential generator."""

    def __init__(self, seed: int | None = None) -> None:
        self.seed = secrets.randbits(48) if seed is None else seed
        self.state = (self.seed ^ MULTIPLIER) & STATES

    def below(self, count: int) -> int:
        while True:
            self.state = (self.state * MULTIPLIER + 11) & STATES
            drawn = self.state >> 17
            if count & (count - 1) == 0:
                return count * drawn >> 31
            if drawn - drawn % count + count - 1 < 1 << 31:
                return drawn % count

    def between(self, low: int, high: int) -> int:
        return low if low == high else low + self.below(high - low + 1)

    def pick(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def take(self, items: Sequence[T], count: int) -> list[T]:
        """Return `count` different items, in the order drawn."""
        left = list(items)
        return [left.pop(self.below(len(left))) for _ in range(count)]


def scramble_seed(seed: int) -> int:
    """Return an unrelated seed, by the last step of splitmix64."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        seed = (seed ^ seed >> shift) * factor % 2**64
    return seed ^ seed >> 31


def derive_seed(seed: int, number: int) -> int:
    """Return one of a numbered series of seeds that follow from `seed`."""
    step = 0x9E3779B97F4A7C15
    return scramble_seed((scramble_seed((seed + step) % 2**64) + number * step) % 2**64)
