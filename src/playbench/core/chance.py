"""Random numbers: the splitmix64 generator, and `Chance`, through which games draw from it."""

import math
from collections.abc import Iterable
from typing import Any, Final, TypeAlias, TypeVar

from playbench.core.errors import RulesError
from playbench.core.serialize import canonical

# The splitmix64 generator, which gives the same numbers on every machine and version of Python.
#
# All arithmetic here is on 64 unsigned bits. `compiler/runtime/numbers.c` has the same in C.


Word: TypeAlias = int
"""64 unsigned bits."""

_WORD: Final = 0xFFFFFFFFFFFFFFFF
_STEP: Final = 0x9E3779B97F4A7C15
_BRANCH: Final = 0xD1B54A32D192ED03


def mix(word: Word) -> Word:
    word = ((word ^ (word >> 30)) * 0xBF58476D1CE4E5B9) & _WORD
    word = ((word ^ (word >> 27)) * 0x94D049BB133111EB) & _WORD
    return word ^ (word >> 31)


def game_key(seed: Word, index: Word) -> Word:
    """The key of game number `index` of a run."""
    return mix((mix((seed + _STEP) & _WORD) + index * _STEP) & _WORD)


def branch_key(key: Word, branch: Word) -> Word:
    """The key of another stream of the same game: the same sequence, entered very far away."""
    return (key + branch * _BRANCH) & _WORD


def fold(trail: Word, value: Word) -> Word:
    """A hash of a sequence, from the hash of all but its last value."""
    trail = ((trail + value + 1) * _BRANCH) & _WORD
    return trail ^ (trail >> 29)


class Stream:
    def __init__(self, key: Word) -> None:
        self._key = key
        self._state = key

    def _restart(self, key: Word) -> None:
        self._key = key
        self._state = key

    def _word(self) -> Word:
        self._state = state = (self._state + _STEP) & _WORD
        return mix(state)

    def _below(self, count: Word) -> int:
        """One of 0 .. count - 1, each as likely to within one part in 2**32 / count."""
        self._state = state = (self._state + _STEP) & _WORD
        return ((mix(state) >> 32) * count) >> 32

    def random(self) -> float:
        """A number from 0 up to, but never, 1."""
        return float(self._word() >> 11) / 9007199254740992.0


# Luck, in the words of the table.


T = TypeVar("T")

_MAX_OUTCOMES: Final = 1 << 32


def listed(items: Iterable[T]) -> list[T]:
    """`items` as a list, itself if it is one. A set is sorted, as its own order differs from run to run."""
    if isinstance(items, list):
        return items
    if isinstance(items, (set, frozenset)):
        return sorted(items, key=canonical)
    return list(items)


def newly_listed(items: Iterable[T]) -> list[T]:
    """Like `listed`, but never the list that was given."""
    return items.copy() if isinstance(items, list) else listed(items)


class Chance(Stream):
    """A seeded stream of luck. The game has one, and so has each deck, set of dice and bot."""

    def roll(self, sides: int = 6) -> int:
        """The roll of one die: 1 to `sides`."""
        if not 1 <= sides <= _MAX_OUTCOMES:
            raise RulesError(f"A die has from 1 to 2**32 sides, not {sides}.")
        return self._below(sides) + 1

    def between(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        if not 0 <= high - low < _MAX_OUTCOMES:
            raise RulesError(f"Cannot pick a whole number from {low} to {high}.")
        return low + self._below(high - low + 1)

    def uniform(self, low: float, high: float) -> float:
        """Any number from `low` to `high`."""
        return low + (high - low) * self.random()

    def normal(self, mean: float = 0.0, deviation: float = 1.0) -> float:
        """A number from the bell curve."""
        radius = math.sqrt(-2.0 * math.log(1.0 - self.random()))
        return mean + deviation * radius * math.cos(math.tau * self.random())

    def happens(self, probability: float) -> bool:
        """True with the given probability."""
        return self.random() < probability

    def pick(self, items: Iterable[T], weights: Iterable[float] | None = None) -> T:
        """One of `items`: any as likely as another, or in proportion to `weights`."""
        choices = listed(items)
        if not choices:
            raise RulesError("There is nothing to pick from.")
        if weights is None:
            return choices[self._below(len(choices))]
        return choices[self._weighted([float(weight) for weight in weights], len(choices))]

    def shuffle(self, items: list[Any]) -> None:
        """Put a list in random order."""
        for last in range(len(items) - 1, 0, -1):
            other = self._below(last + 1)
            items[last], items[other] = items[other], items[last]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        """A new list of `items` in random order. Sort it, or take its `max`, to break ties fairly."""
        result = newly_listed(items)
        self.shuffle(result)
        return result

    def _weighted(self, weights: list[float], count: int) -> int:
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
        """Another stream of the same game. Parts count up from 1, bots down from -1."""
        return Chance(branch_key(self._key, number))
