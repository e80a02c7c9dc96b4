"""Running totals of a run's games. They merge to the same result in any order."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate
from typing import Any, NamedTuple

from playbench.core.errors import RulesError
from playbench.core.factory import GameFactory
from playbench.loader.failures import Failure
from playbench.workers.loop import TRACKED_FIGURES, Outcomes, pad

MAX_DISTINCT = 10_000

_FULL_PRECISION = 53

_MAX_STATISTICS = 1000

StatKey = tuple[str, int | None]
"""A statistic's name, and the seat if it is about one player."""


class Distribution:
    """The values of one statistic, in bounded memory, with results that do not depend on their order.

    Values are counted exactly while there are at most `MAX_DISTINCT` different ones. Beyond that, each is cut to the
    largest number of significant bits that leaves no more than that many. Cutting twice is the same as cutting once, so
    the outcome is the same however the games were split among workers. Sums are exact fractions.
    """

    def __init__(self, values: Iterable[Any] = ()) -> None:
        """Count `values`, which are numbers, texts, and None for "no value"; or a `Counter` of those."""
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

    def merge(self, other: "Distribution") -> None:
        self.count += other.count
        self.total += other.total
        self.low, self.high = min(self.low, other.low), max(self.high, other.high)
        if other._bits < self._bits:
            self._cut_to(other._bits)
        self._count(other.numbers, must_cut=self._bits < other._bits)
        while len(self.numbers) > MAX_DISTINCT:
            self._cut_to(self._bits - 1)
        self.text_count += other.text_count
        self.texts.update(other.texts)
        if self.too_many_texts or other.too_many_texts or len(self.texts) > MAX_DISTINCT:
            self.too_many_texts = True
            self.texts.clear()

    @property
    def relative_error(self) -> float:
        """How far toward zero a percentile may be off, as a share of its size. 0 while they are exact."""
        return 0.0 if self._bits == _FULL_PRECISION else 2.0 ** (1 - self._bits)

    def mean(self) -> float:
        return float(self.total / self.count)

    def deviation(self) -> float:
        """Return the sample standard deviation."""
        centre = float(_exact_total(self.numbers) / self.count)
        squares = math.fsum((value - centre) ** 2 * count for value, count in self.numbers.items())
        return math.sqrt(squares / (self.count - 1)) if self.count > 1 else 0.0

    def positive_at(self) -> float:
        """Return the share of values that are zero or less."""
        return sum(count for value, count in self.numbers.items() if value <= 0) / self.count

    def percentiles(self, shares: Iterable[float]) -> list[float]:
        """Return percentiles, interpolated between neighbours as NumPy does by default."""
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


# A batch's games as rows


@dataclass(frozen=True)
class Rows:
    """The games of a batch as a table: a row for each game, held column by column."""

    indexes: list[int]
    winners: list[int]
    """The winning seats, as bits."""
    sides: list[int]
    """How many rival sides split the win."""
    scores: list[list[Any]]
    """A column for each seat."""
    columns: dict[StatKey, list[Any]]
    """The statistics. None stands where a game did not give one."""


def tabulate(outcomes: Outcomes, factory: GameFactory, in_brief: bool = False) -> Rows:
    """Return a batch's outcomes as rows. `in_brief` leaves out tracked numbers and the game's own statistics."""
    players = factory.players
    scores = [outcomes.scores[seat::players] for seat in range(players)]
    columns: dict[StatKey, list[Any]] = {
        ("rounds", None): outcomes.rounds,
        ("decisions", None): outcomes.decisions,
    }
    if any(outcomes.endings):
        columns["ending", None] = [ending or None for ending in outcomes.endings]
    if not in_brief:
        tracked = [(name + figure, seat) for name, seat in factory.tracker_names() for figure in TRACKED_FIGURES]
        for position, key in enumerate(tracked):
            columns[key] = outcomes.tracked[position :: len(tracked)]
        for seat, column in enumerate(scores):
            columns["score", seat] = column
        _add_own_columns(columns, outcomes)
    return Rows(outcomes.indexes, outcomes.winners, outcomes.sides, scores, columns)


def _refuse_too_many(names: int) -> None:
    if names > _MAX_STATISTICS:
        raise RulesError(
            f"stats() has given more than {_MAX_STATISTICS:,} different names. Keep the names fixed, and "
            "let the values vary."
        )


def _add_own_columns(columns: dict[StatKey, list[Any]], outcomes: Outcomes) -> None:
    _refuse_too_many(len(outcomes.own))
    taken, games = [name for name, _ in columns] + ["ending"], len(outcomes.indexes)
    for given, (*by_seat, whole) in outcomes.own.items():
        name = f"{given}.own" if given in taken else given
        if whole:
            columns[name, None] = pad(whole, games)
        for seat, column in enumerate(by_seat if by_seat[0] else ()):
            columns[name, seat] = pad(column, games)


# Totals


class RowCounts(NamedTuple):
    """How often each value came up in some `Rows`, in the order first met. Native code hands over only these."""

    verdicts: Counter[tuple[int, int, int]]
    scores: dict[tuple[int, int], Counter[Any]]
    stats: list[tuple[StatKey, Counter[Any], tuple[int, int]]]
    """Each with the first game that gave it, and its position among the columns."""


def count_rows(rows: Rows, lineups: int) -> RowCounts:
    stats = []
    for position, (key, column) in enumerate(rows.columns.items()):
        first = next((at for at, value in enumerate(column) if value is not None), None)
        if first is not None:
            stats.append((key, Counter(column), (rows.indexes[first], position)))
    verdicts = Counter(
        [
            (index % lineups, won, split)
            for index, won, split in zip(rows.indexes, rows.winners, rows.sides, strict=False)
        ]
    )
    scores = {}
    for lineup in range(lineups):
        for seat, column in enumerate(rows.scores):
            own = (
                column
                if lineups == 1
                else [score for at, score in enumerate(column) if rows.indexes[at] % lineups == lineup]
            )
            scores[lineup, seat] = Counter(own)
    return RowCounts(verdicts, scores, stats)


class Tally:
    """The running totals of a job's games."""

    def __init__(self) -> None:
        self.verdicts: Counter[tuple[int, int, int]] = Counter()
        """Games by lineup (how far the bots were rotated), winning seats and sides that split the win."""
        self.scores: defaultdict[tuple[int, int], Distribution] = defaultdict(Distribution)
        """By lineup and seat."""
        self.stats: defaultdict[StatKey, Distribution] = defaultdict(Distribution)
        self.order: dict[str, tuple[int, int]] = {}
        """For each statistic, the first game that gave it and its position there."""
        self.failures: dict[tuple[str, str, str, int], Failure] = {}

    @classmethod
    def of(cls, counts: RowCounts) -> "Tally":
        tally = cls()
        tally.verdicts = counts.verdicts
        tally.scores.update({place: Distribution(scores) for place, scores in counts.scores.items()})
        for key, values, order in counts.stats:
            tally.stats[key] = Distribution(values)
            tally._note_order(key[0], order)
        return tally

    @property
    def finished(self) -> int:
        return self.verdicts.total()

    @property
    def failed(self) -> int:
        return sum(failure.games for failure in self.failures.values())

    @property
    def is_uniform(self) -> bool:
        """Whether all the games had the same winners and the same statistics, as they do where there is no luck."""
        return len(self.verdicts) == 1 and all(one.low == one.high for one in self.stats.values() if one.count)

    def merge(self, other: "Tally") -> None:
        self.verdicts.update(other.verdicts)
        for place, scores in other.scores.items():
            self.scores[place].merge(scores)
        for key, values in other.stats.items():
            self.stats[key].merge(values)
        for name, order in other.order.items():
            self._note_order(name, order)
        _refuse_too_many(len(self.order))

    def fail(self, failure: Failure) -> None:
        """Count a failure. Those of one kind at one line count together, and the earliest game stands for them."""
        key = (failure.kind, failure.bot, failure.file, 0 if failure.kind == "hung" else failure.line)
        if known := self.failures.get(key):
            failure = replace(min(known, failure, key=lambda one: one.index), games=known.games + failure.games)
        self.failures[key] = failure

    def _note_order(self, name: str, order: tuple[int, int]) -> None:
        self.order[name] = min(order, self.order.get(name, order))
