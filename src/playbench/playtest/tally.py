"""Running totals of a run. Tallies merge to the same result in any order."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

from playbench.loader.failures import Failure
from playbench.playtest.distribution import Distribution
from playbench.playtest.rows import Key, Rows, refuse_too_many


class Counts(NamedTuple):
    """How often each value came up in some `Rows`, in the order first met. Native code hands over only these."""

    verdicts: Counter[tuple[int, int, int]]
    scores: dict[tuple[int, int], Counter[Any]]
    stats: list[tuple[Key, Counter[Any], tuple[int, int]]]
    """Each with the first game that gave it, and its position among the columns."""


def count_rows(rows: Rows, lineups: int) -> Counts:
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
    return Counts(verdicts, scores, stats)


class Tally:
    def __init__(self) -> None:
        self.verdicts: Counter[tuple[int, int, int]] = Counter()
        """Games by lineup (how far the bots were rotated), winning seats and sides that split the win."""
        self.scores: defaultdict[tuple[int, int], Distribution] = defaultdict(Distribution)
        """By lineup and seat."""
        self.stats: defaultdict[Key, Distribution] = defaultdict(Distribution)
        self.order: dict[str, tuple[int, int]] = {}
        """For each statistic, the first game that gave it and its position there."""
        self.failures: dict[tuple[str, str, str, int], Failure] = {}

    @classmethod
    def of(cls, counts: Counts) -> "Tally":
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

    def absorb(self, other: "Tally") -> None:
        self.verdicts.update(other.verdicts)
        for place, scores in other.scores.items():
            self.scores[place].absorb(scores)
        for key, values in other.stats.items():
            self.stats[key].absorb(values)
        for name, order in other.order.items():
            self._note_order(name, order)
        refuse_too_many(len(self.order))

    def fail(self, failure: Failure) -> None:
        """Failures of one kind at one line count together, and the earliest game stands for them."""
        key = (failure.kind, failure.bot, failure.file, 0 if failure.kind == "hung" else failure.line)
        if known := self.failures.get(key):
            failure = replace(min(known, failure, key=lambda one: one.index), games=known.games + failure.games)
        self.failures[key] = failure

    def _note_order(self, name: str, order: tuple[int, int]) -> None:
        self.order[name] = min(order, self.order.get(name, order))
