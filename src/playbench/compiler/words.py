"""The 64-bit words that hold values in native code. `runtime/values.h` defines them, and this module reads it."""

import re
import struct
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Final

RUNTIME: Final = Path(__file__).with_name("runtime")

C: Final = SimpleNamespace(
    **{
        name: int(number, 16)
        for name, number in re.findall(r"(\w+) = (0x\w+),", (RUNTIME / "values.h").read_text(encoding="utf-8"))
    }
)
"""The header's constants, such as `C.TAG_LIST`."""

WORD_MASK: Final = (1 << 64) - 1
SMALL_INTS: Final = range(-(1 << 62), 1 << 62)
WIDE_INTS: Final = range(-(1 << 127), 1 << 127)

NONE: Final[int] = C.TAG_NONE
FALSE: Final[int] = C.TAG_BOOL
TRUE: Final[int] = 1 << 16 | C.TAG_BOOL

_FLOAT_BIAS: Final = 5 << 59
_BITS: Final = struct.Struct("Q")
_FLOAT: Final = struct.Struct("d")


def int_word(number: int) -> int:
    """Return the word for one of the `SMALL_INTS`."""
    return (number << 1 | 1) & WORD_MASK


def int_of(word: int) -> int:
    """Return the small int that a word holds."""
    return (word >> 1) - (word >> 63 << 63)


def tag_of(word: int) -> int:
    return word & 0xFFFF


def signed(word: int) -> int:
    """Return the number whose two's complement a word is."""
    return word - (word >> 63 << 64)


def packed(some: Sequence[int]) -> bytes:
    """Return words as a C array."""
    return struct.pack(f"{len(some)}Q", *some)


def bits_of(number: float) -> int:
    bits: int = _BITS.unpack(_FLOAT.pack(number))[0]
    return bits


def float_from(bits: int) -> float:
    number: float = _FLOAT.unpack(_BITS.pack(bits))[0]
    return number


def float_word(number: float) -> int | None:
    """Return the word for a float, or None if it needs a box."""
    bits = (bits_of(number) + _FLOAT_BIAS) & WORD_MASK
    word = (bits << 4 | bits >> 60) & WORD_MASK
    return word if word & 3 == 2 and number == number else None


def float_of(word: int) -> float:
    """Return the float that a word holds."""
    return float_from(((word >> 4 | word << 60) - _FLOAT_BIAS) & WORD_MASK)
