"""One core's worth of play: a plain worker, a compiled one beside it, and what to do when either fails."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from playbench.playtest.failures import Failure
from playbench.playtest.stage import Batch, Wants, play_batch
from playbench.playtest.worker import Worker, WorkerLostError
from playbench.playtest.worker_main import Packed, Site

_MOST_FALSE_STARTS = 3


class Shift(NamedTuple):
    batch: Batch
    """Some unbroken stretch of the games that were asked for: all of them, unless one hung or killed its worker."""
    problem: str = ""
    """Why the compiled rules should no longer be used."""


class Lane:
    def __init__(self, packed: Packed, timeout: float, site: Site | None = None) -> None:
        self._timeout = timeout
        self._site = site
        self._plain = Worker(packed, timeout, site=site)
        self._fast: Worker | None = None
        self._losses = 0
        self._is_closed = False

    def start(self, packed: Packed, bundle: Path | None) -> None:
        (self._compiled(packed, bundle) if bundle else self._plain).start()

    def play(self, packed: Packed, games: range, wants: Wants, bundle: Path | None) -> Shift:
        problem = ""
        if bundle and not wants.needs_plain:
            try:
                batch = self._compiled(packed, bundle).call(play_batch, games, wants)
            except WorkerLostError:
                self._losses += 1
                problem = "its workers keep hanging or dying." if self._losses >= _MOST_FALSE_STARTS else ""
            else:  # only plain code can tell the line at which a game fails
                retold = self._failures(packed, [failure.index for failure in batch.failures], wants)
                if not (problem := difference(Batch(games, retold), Batch(games, batch.failures))):
                    batch.failures = retold
                    return Shift(batch)
        return Shift(self._play_plain(packed, games, wants), problem)

    def close(self) -> None:
        self._is_closed = True
        for worker in filter(None, [self._plain, self._fast]):
            worker.close()

    def _compiled(self, packed: Packed, bundle: Path) -> Worker:
        if self._fast is None:
            self._fast = Worker(packed, self._timeout, bundle, site=self._site)
            if self._is_closed:
                self._fast.close()
        self._fast.take_on(packed)
        return self._fast

    def _failures(self, packed: Packed, games: list[int], wants: Wants) -> list[Failure]:
        failures = []
        while games:
            batch = self._play_plain(packed, games, wants)
            failures += batch.failures
            games = sorted(set(games) - set(batch.indexes))
        return failures

    def _play_plain(self, packed: Packed, games: Sequence[int], wants: Wants) -> Batch:
        self._plain.take_on(packed)
        suspect, false_starts = None, 0
        while True:
            try:
                return self._plain.call(play_batch, games, wants)
            except WorkerLostError as lost:
                culprit = lost.failure.index
                if culprit in games:
                    games = games[games.index(culprit) :][:1]
                    if lost.failure.kind == "hung" or culprit == suspect:
                        return Batch(games, [lost.failure])
                    suspect = culprit  # something outside may have killed the worker, so the game gets a second chance
                elif (false_starts := false_starts + 1) == _MOST_FALSE_STARTS:
                    raise


def difference(plain: Batch, compiled: Batch) -> str:
    """How the same games came out differently when compiled, if they did."""
    fail_plain = {failure.index for failure in plain.failures}
    for failure in compiled.failures:
        if failure.index not in fail_plain:
            return (
                f"game {failure.index} fails only when compiled ({failure.message}). Declare every attribute "
                "in its class, with a type that fits all its values."
            )
    if plain.rows != compiled.rows or len(fail_plain) != len(compiled.failures):
        return "compiled, the same seeds gave other games. `playbench check` may say why."
    return ""
