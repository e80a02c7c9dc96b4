"""How much searching is left, in samples or in time."""

import time
from collections.abc import Iterator
from typing import Final

_LARGEST_BATCH: Final = 8192
_FIRST_TIMED_BATCH: Final = 8


class Budget:
    def __init__(self, samples: int, seconds: float) -> None:
        self.used = 0
        """The samples scored so far, which whoever scores them counts up."""
        self._samples = samples
        self._seconds = seconds
        self._began = time.perf_counter()

    def room(self, share: float) -> int:
        """How many more samples fit before that share of the budget is spent. In time, it goes by the pace so far."""
        room = round(share * self._samples) - self.used
        if self._seconds and self.used:
            spent = max(time.perf_counter() - self._began, 1e-9)
            room = min(room, int((share * self._seconds - spent) * self.used / spent))
        return room

    def batches(self, share: float) -> Iterator[int]:
        """The sizes of batches that spend the budget up to that share. The very first is never empty."""
        if not self.used:
            yield max(1, min(self.room(share), _FIRST_TIMED_BATCH if self._seconds else _LARGEST_BATCH))
        while (room := self.room(share)) > 0:
            yield min(room, _LARGEST_BATCH, 4 * self.used if self._seconds else room)
