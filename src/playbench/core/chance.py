"""Random numbers: the splitmix64 generator, and `Chance`, through which games draw from it.

The numbers are the same on every machine and version of Python. All arithmetic is on 64 unsigned bits, and
`compiler/runtime/numbers.c` has the same in C.
"""

import math
from collections.abc import Iterable
from typing import Any, Final, TypeAlias, TypeVar

from playbench.core.errors import RulesError
from playbench.core.serialize import canonical

T = TypeVar("T")
Word: TypeAlias = int
"""64 unsigned bits."""

_MASK: Final = 0xFFFFFFFFFFFFFFFF
_GAMMA: Final = 0x9E3779B97F4A7C15
_BRANCH_STRIDE: Final = 0xD1B54A32D192ED03
_MAX_OUTCOMES: Final = 1 << 32


def mix(word: Word) -> Word:
    """Scramble a word with splitmix64's output function."""
    word = ((word ^ (word >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
    word = ((word ^ (word >> 27)) * 0x94D049BB133111EB) & _MASK
    return word ^ (word >> 31)


def game_key(seed: Word, index: Word) -> Word:
    """Return the key of game number `index` of a run."""
    return mix((mix((seed + _GAMMA) & _MASK) + index * _GAMMA) & _MASK)


def branch_key(key: Word, branch: Word) -> Word:
    """Return the key of another stream of the same game: the same sequence, entered very far away."""
    return (key + branch * _BRANCH_STRIDE) & _MASK


def extend_hash(previous: Word, value: Word) -> Word:
    """Return a hash of a sequence, from the hash of all but its last value."""
    previous = ((previous + value + 1) * _BRANCH_STRIDE) & _MASK
    return previous ^ (previous >> 29)


class SplitMix64:
    """The splitmix64 generator. Its `key` is the state that it starts from."""

    def __init__(self, key: Word) -> None:
        self._key = key
        self._state = key

    def _restart(self, key: Word) -> None:
        self._key = key
        self._state = key

    def _word(self) -> Word:
        self._state = state = (self._state + _GAMMA) & _MASK
        return mix(state)

    def _below(self, count: Word) -> int:
        """Return one of 0 .. count - 1, each as likely to within one part in 2**32 / count."""
        self._state = state = (self._state + _GAMMA) & _MASK
        return ((mix(state) >> 32) * count) >> 32

    def random(self) -> float:
        """Return a number that is at least 0 and less than 1."""
        return float(self._word() >> 11) / 9007199254740992.0


class Chance(SplitMix64):
    """A stream of random numbers that a seed repeats. A game's own is `self.chance`.

    Methods that are given a set sort it first. For a library that needs a generator of its own, seed one in each game:
    `random.Random(self.chance.roll(2**32))`.
    """

    def roll(self, sides: int = 6) -> int:
        """Return the roll of one die: 1 to `sides`."""
        if not 1 <= sides <= _MAX_OUTCOMES:
            raise RulesError(f"A die has from 1 to 2**32 sides, not {sides}.")
        return self._below(sides) + 1

    def between(self, low: int, high: int) -> int:
        """Return a whole number from `low` to `high`, both included."""
        if not 0 <= high - low < _MAX_OUTCOMES:
            raise RulesError(f"Cannot pick a whole number from {low} to {high}.")
        return low + self._below(high - low + 1)

    def uniform(self, low: float, high: float) -> float:
        """Return any number from `low` to `high`."""
        return low + (high - low) * self.random()

    def normal(self, mean: float = 0.0, deviation: float = 1.0) -> float:
        """Return a number from the normal distribution, which is the bell curve."""
        radius = math.sqrt(-2.0 * math.log(1.0 - self.random()))
        return mean + deviation * radius * math.cos(math.tau * self.random())

    def happens(self, probability: float) -> bool:
        """Return True with the given probability."""
        return self.random() < probability

    def pick(self, items: Iterable[T], weights: Iterable[float] | None = None) -> T:
        """Return one of `items` at random. All are equally likely, unless `weights` gives their proportions."""
        choices = to_list(items)
        if not choices:
            raise RulesError("There is nothing to pick from.")
        if weights is None:
            return choices[self._below(len(choices))]
        return choices[self._pick_weighted([float(weight) for weight in weights], len(choices))]

    def shuffle(self, items: list[Any]) -> None:
        """Shuffle a list in place."""
        for last in range(len(items) - 1, 0, -1):
            other = self._below(last + 1)
            items[last], items[other] = items[other], items[last]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        """Return a new list of `items` in random order. Sort it, or take its `max`, to break ties fairly."""
        result = to_new_list(items)
        self.shuffle(result)
        return result

    def _pick_weighted(self, weights: list[float], count: int) -> int:
        total = math.fsum(weights)
        if len(weights) != count or min(weights) < 0 or not 0 < total < math.inf:
            raise RulesError(f"Picking needs {count} weights, none negative and not all 0, but got {weights}.")
        left = self.random() * total
        chosen = 0
        for position in range(count):
            if weights[position] > 0 and left >= 0:
                chosen = position
                left -= weights[position]
        return chosen

    def _branch(self, number: int) -> "Chance":
        """Return another stream of the same game. Parts count up from 1, bots down from -1."""
        return Chance(branch_key(self._key, number))


def to_list(items: Iterable[T]) -> list[T]:
    """Return `items` as a list, itself if it is one. A set is sorted, as its own order differs from run to run."""
    if isinstance(items, list):
        return items
    if isinstance(items, (set, frozenset)):
        return sorted(items, key=canonical)
    return list(items)


def to_new_list(items: Iterable[T]) -> list[T]:
    """Return `items` as `to_list` does, but always in a new list."""
    return items.copy() if isinstance(items, list) else to_list(items)
