"""The splitmix64 generator, which gives the same numbers on every machine and version of Python.

All arithmetic here is on 64 unsigned bits. `compiler/runtime/numbers.c` has the same in C.
"""

from typing import Final, TypeAlias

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
