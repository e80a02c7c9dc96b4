"""One core's worth of play: a worker, and what to do when it hangs or dies."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from playbench.playtest.compiling import NATIVE, Compiling
from playbench.playtest.stage import Batch, Wants, play_batch
from playbench.playtest.worker import Worker, WorkerLostError
from playbench.playtest.worker_main import Packed, Site

_MOST_FALSE_STARTS = 3


class Lane:
    def __init__(
        self, packed: Packed, timeout: float, site: Site | None = None, mention: Callable[[str], None] | None = None
    ) -> None:
        self.worker = Worker(packed, timeout, site=site)
        self._mention = mention
        self._native_losses = 0

    def start(self) -> None:
        self.worker.start()

    def close(self) -> None:
        self.worker.close()

    def play(self, packed: Packed, games: Sequence[int], wants: Wants, compiling: Compiling | None) -> Batch:
        """Play some unbroken stretch of the games: as a rule all, unless one hangs or kills the worker."""
        self.worker.take_on(packed)
        if compiling and self._native_losses == _MOST_FALSE_STARTS:
            return replace(self.play(packed, games, wants, None), refusal="native code keeps hanging or dying.")
        suspect, false_starts = None, 0
        while True:
            try:
                return self._play(games, wants, compiling)
            except WorkerLostError as lost:
                culprit, compiling = lost.failure.index, None
                if culprit == NATIVE:  # only Python can tell which game it was, and at which line
                    self._native_losses += 1
                elif culprit in games:
                    games = games[games.index(culprit) :][:1]
                    if lost.failure.kind == "hung" or culprit == suspect:
                        return Batch(games, [lost.failure])
                    suspect = culprit  # something outside may have killed the worker, so the game gets a second chance
                elif (false_starts := false_starts + 1) == _MOST_FALSE_STARTS:
                    raise

    def _play(self, games: Sequence[int], wants: Wants, compiling: Compiling | None) -> Batch:
        if compiling is None:
            return self.worker.call(play_batch, games, wants)
        began = time.perf_counter()
        from playbench.playtest.native import batches

        if compiling.may_build and self._mention:
            mention, self._mention = self._mention, None
            if not self.worker.call(batches.is_built):
                mention("Compiling the rules. That takes a few seconds, once for each version of them.")
        waited = time.perf_counter() - began
        batch = self.worker.call(batches.play_batch, games, wants, compiling)
        batch.compile_seconds += waited
        return batch
