"""What has come of an order so far."""

from collections.abc import Callable
from typing import Any

from playbench.playtest.doubts import Doubts
from playbench.playtest.orders import Order
from playbench.playtest.rows import Rows
from playbench.playtest.stage import Batch
from playbench.playtest.tally import Tally


class Ledger:
    def __init__(self, order: Order, sink: Callable[[Batch], None] | None = None) -> None:
        """A `sink` takes the batches' rows, which are otherwise kept here."""
        self.order = order
        self.tally = Tally()
        self.doubts = Doubts()
        self.categories: set[str] = set()
        self.played = 0
        self._sink = sink
        self._kept: list[Batch] = []

    def enter(self, batch: Batch) -> None:
        self.played += len(batch.indexes)
        self.tally.absorb(batch.tally)
        for failure in batch.failures:
            self.tally.fail(failure)
        self.categories |= batch.categories
        self.doubts.add(batch)
        if self._sink:
            self._sink(batch)
        elif batch.rows:
            self._kept.append(Batch(batch.indexes, [], rows=batch.rows, notes=batch.notes))

    @property
    def rows(self) -> list[Rows]:
        return [batch.rows for batch in self._kept if batch.rows]

    @property
    def notes(self) -> dict[int, Any]:
        """The observer's, by game and in order."""
        batches = sorted(self._kept, key=lambda batch: batch.indexes[0])
        return {index: note for batch in batches for index, note in zip(batch.indexes, batch.notes, strict=False)}
