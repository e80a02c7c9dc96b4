"""The values of one statistic, in bounded memory, with results that do not depend on their order.

Values are counted exactly while there are at most `MOST_DISTINCT` different ones. Beyond that, each is cut to
the largest number of significant bits that leaves no more than that many. Cutting twice is the same as cutting
once, so the outcome is the same however the games were split among workers. Sums are exact fractions.
"""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from itertools import accumulate
from typing import Any

MOST_DISTINCT = 10_000

_FULL_PRECISION = 53


class Distribution:
    def __init__(self, values: Iterable[Any] = ()) -> None:
        """`values` are numbers, texts, and None for "no value"; or a `Counter` of those."""
        self.numbers: dict[Any, int] = dict(Counter(values))
        self.numbers.pop(None, None)
        self.texts: Counter[str] = Counter()
        self.text_count = 0
        if any(isinstance(value, str) for value in self.numbers):
            self.texts.update({text: self.numbers.pop(text) for text in list(self.numbers) if isinstance(text, str)})
            self.text_count = self.texts.total()
        self.too_many_texts = False
        self.count = sum(self.numbers.values())
        self.total = _exact_total(self.numbers)
        self.low = min(self.numbers, default=math.inf)
        self.high = max(self.numbers, default=-math.inf)
        self._bits = _FULL_PRECISION

    def absorb(self, other: "Distribution") -> None:
        self.count += other.count
        self.total += other.total
        self.low, self.high = min(self.low, other.low), max(self.high, other.high)
        if other._bits < self._bits:
            self._cut_to(other._bits)
        self._count(other.numbers, must_cut=self._bits < other._bits)
        while len(self.numbers) > MOST_DISTINCT:
            self._cut_to(self._bits - 1)
        self.text_count += other.text_count
        self.texts.update(other.texts)
        if self.too_many_texts or other.too_many_texts or len(self.texts) > MOST_DISTINCT:
            self.too_many_texts = True
            self.texts.clear()

    @property
    def relative_error(self) -> float:
        """How far toward zero a percentile may be off, as a share of its size. 0 while they are exact."""
        return 0.0 if self._bits == _FULL_PRECISION else 2.0 ** (1 - self._bits)

    def mean(self) -> float:
        return float(self.total / self.count)

    def deviation(self) -> float:
        """The sample standard deviation."""
        centre = float(_exact_total(self.numbers) / self.count)
        squares = math.fsum((value - centre) ** 2 * count for value, count in self.numbers.items())
        return math.sqrt(squares / (self.count - 1)) if self.count > 1 else 0.0

    def positive_at(self) -> float:
        """The share of values that are zero or less."""
        return sum(count for value, count in self.numbers.items() if value <= 0) / self.count

    def percentiles(self, shares: Iterable[float]) -> list[float]:
        """Interpolated between neighbours, as NumPy does by default."""
        values = sorted(self.numbers)
        ends = list(accumulate(self.numbers[value] for value in values))

        def ranked(rank: int) -> Any:
            if rank >= self.count - 1:
                return self.high
            return self.low if rank <= 0 else min(max(values[bisect_right(ends, rank)], self.low), self.high)

        found = []
        for share in shares:
            rank, beyond = divmod((self.count - 1) * Fraction(str(share)), 1)
            found.append(float(Fraction(ranked(rank)) * (1 - beyond) + Fraction(ranked(rank + 1)) * beyond))
        return found

    def _cut_to(self, bits: int) -> None:
        self._bits = bits
        finer, self.numbers = self.numbers, {}
        self._count(finer, must_cut=True)

    def _count(self, numbers: dict[Any, int], must_cut: bool) -> None:
        counts, bits = self.numbers, self._bits
        for value, count in numbers.items():
            if must_cut:
                fraction, exponent = math.frexp(value)
                value = math.ldexp(int(math.ldexp(fraction, bits)), exponent - bits)
            counts[value] = counts.get(value, 0) + count


def _exact_total(numbers: dict[Any, int]) -> Fraction:
    whole = 0
    by_denominator: dict[int, int] = {}
    for value, count in numbers.items():
        if isinstance(value, int):
            whole += value * count
        else:
            numerator, denominator = float(value).as_integer_ratio()
            by_denominator[denominator] = by_denominator.get(denominator, 0) + numerator * count
    return sum((Fraction(top, bottom) for bottom, top in by_denominator.items()), Fraction(whole))
