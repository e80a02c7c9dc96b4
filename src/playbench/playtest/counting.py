"""How often each value of a statistic came up. It is compiled with the rules."""

from collections import Counter
from typing import Any, Final

from playbench.core.aliases import IS_COMPILED

_REACH: Final = 256


def counted(values: list[Any]) -> dict[Any, int]:
    """In the order first met. Most figures are small whole numbers, which compiled code counts without hashing."""
    if not IS_COMPILED or len(values) < _REACH:
        return Counter(values)
    counts = [0] * (2 * _REACH)
    met: list[int] = []
    for value in values:
        if type(value) is not int:
            return Counter(values)
        place = value + _REACH
        if not 0 <= place < 2 * _REACH:
            return Counter(values)
        count = counts[place]
        if count == 0:
            met.append(place)
        counts[place] = count + 1
    return {place - _REACH: counts[place] for place in met}
