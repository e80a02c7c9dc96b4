"""Running totals of a run. Tallies merge to the same result in any order."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import compress

from playbench.playtest.distribution import Distribution
from playbench.playtest.failures import Failure
from playbench.playtest.rows import Key, Rows, refuse_too_many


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
    def of(cls, rows: Rows, lineups: int) -> "Tally":
        tally = cls()
        for position, (key, column) in enumerate(rows.columns.items()):
            first = next((index for index, value in zip(rows.indexes, column, strict=True) if value is not None), None)
            if first is not None:
                tally.stats[key] = Distribution(column)
                tally._note_order(key[0], (first, position))
        for lineup in range(lineups):
            winners, sides, scores = rows.winners, rows.sides, rows.scores
            if lineups > 1:
                played = [index % lineups == lineup for index in rows.indexes]
                winners, sides, *scores = (list(compress(column, played)) for column in (winners, sides, *scores))
            for verdict, games in Counter(zip(winners, sides, strict=True)).items():
                tally.verdicts[lineup, *verdict] = games
            for seat, column in enumerate(scores):
                is_counted = column is rows.columns.get(("score", seat))
                tally.scores[lineup, seat] = tally.stats["score", seat] if is_counted else Distribution(column)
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
