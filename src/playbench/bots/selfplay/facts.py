"""Facts: the list of whole numbers in which a position and its options are handed to the kernel.

A fact has a path, a word and an amount. "The next player's hand holds two Gold" has the path (player 1, hand), the
word Gold and the amount 2. Paths and words are hashes of names, so they mean the same after a card is added. The kernel
adds up equal facts, so their order does not matter. It also relates each option to the facts that share a word with it.

The list is made of records of four numbers. A record is one of the kinds below, a word, an amount and a path. Or it is
a field of an item, such as a card's suit: the field's hash, a word, an amount and a rank. Its path is then that of the
last `ITEMS` or `SUBJECT`, extended by the field.
"""

import math
from typing import Any, Final
from zlib import crc32

FACT: Final = -1
LINK: Final = -2
"""A fact that counts only for the options that share its word."""
ITEMS: Final = -3
"""The fields that follow are those of items that lie at this path, each as many times as the amount says."""
SUBJECT: Final = -4
"""The fields that follow are also related to the rest of the position. One with no amount is only related."""
OPTION: Final = -5
"""All that follows is about the next option. It begins with a `SUBJECT`, and the field that names the option."""

ONE: Final = 64
"""Amounts are in fixed point."""
NO_WORD: Final = 0
NO_RANK: Final = -(1 << 40)
PRICE: Final = NO_RANK - 1
"""In place of a rank, it marks an amount of some resource that an item asks for."""

VALUE: Final = -1
"""In place of an option's position, it asks the kernel for the value of the last position."""
OUTPUT_UNIT: Final = 1 << 24
"""The kernel reports probabilities and values in fixed point too."""

MAX_OPTIONS: Final = 512
MAX_NUMBER: Final = 1 << 24

_MASK: Final = 0xFFFFFFFF


def hash_text(text: str) -> int:
    """Return a hash that is the same in every process."""
    return crc32(text.encode(errors="replace"), 0x5EED)


def extend(path: int, key: int) -> int:
    return (path * 0x2545F491 + key) & _MASK


ITSELF: Final = hash_text(":itself")
"""The field that says which item it is."""
NUMBER: Final = hash_text(":number")
SIZE: Final = hash_text(":size")


def word_of_number(number: int) -> int:
    return extend(NUMBER, number)


def word_of_pair(first: int, second: int) -> int:
    """Return the word that a tuple of two whole numbers has."""
    return extend(extend(SIZE, word_of_number(first)), word_of_number(second))


def amount_of(number: Any) -> int:
    """Return a number in fixed point, within `MAX_NUMBER` either way."""
    if -MAX_NUMBER < number < MAX_NUMBER:
        return ONE * number if type(number) is int else math.floor(ONE * number + 0.5)
    return ONE * MAX_NUMBER if number > 0 else -ONE * MAX_NUMBER if number < 0 else 0


class Facts:
    """A list of facts that is being written."""

    def __init__(self) -> None:
        self.numbers: list[int] = []

    def add(self, path: int, amount: int, word: int = NO_WORD) -> None:
        if amount != 0:
            self._record(FACT, word, amount, path)

    def link(self, path: int, word: int) -> None:
        self._record(LINK, word, ONE, path)

    def begin(self, kind: int, path: int, count: int = 1) -> None:
        self._record(kind, NO_WORD, count, path)

    def add_field(self, field: int, word: int, amount: int) -> None:
        self._record(field, word, amount, NO_RANK)

    def _record(self, first: int, word: int, amount: int, last: int) -> None:
        numbers = self.numbers
        numbers.append(first)
        numbers.append(word)
        numbers.append(amount)
        numbers.append(last)
