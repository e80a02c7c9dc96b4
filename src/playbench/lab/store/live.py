"""Changing a run: one change at a time, and on the disk before anyone hears of it."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Final, TypeVar

from sqlalchemy import bindparam

from playbench.core.errors import PlaybenchError
from playbench.lab.play.run import Run
from playbench.lab.store import rows
from playbench.lab.store.archive import Archive
from playbench.lab.store.schema import runs

T = TypeVar("T")

_MOST_KEPT: Final = 1000
_ADVANCE = runs.update().where(runs.c.id == bindparam("run"), runs.c.version == bindparam("was"))


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    run: Run | None = None
    version: int = -1


class LiveRuns:
    """It keeps the latest runs in memory. The version in a run's row shows when another process has changed it."""

    def __init__(self, archive: Archive, due: Callable[[Run], float | None]) -> None:
        """`due` says when a run will next need seeing to."""
        self.listeners: list[Callable[[str, str], object]] = []
        """Each is called with a player's id and a message for them."""
        self._archive, self._due = archive, due
        self._slots: OrderedDict[str, _Slot] = OrderedDict()
        self._lock = threading.Lock()

    def amend(self, run_id: str, version: int, work: Callable[[Run], T], *, is_forced: bool = False) -> T:
        """`version` has just been read. If `work` raises nothing is stored, and it may be called again."""
        slot = self._slot(run_id)
        with slot.lock:
            while True:
                run, slot.run = slot.run, None
                if run is None or slot.version < version:
                    seen = run.seen if run else {}
                    run, slot.version = self._archive.run(run_id)
                    run.seen = seen
                before = _extent(run)
                try:
                    result = work(run)
                except PlaybenchError:
                    slot.run = run if _extent(run) == before else None  # a mere refusal has spoilt nothing
                    raise
                if _extent(run) == before and not is_forced:
                    break
                if self._save(run, slot.version):
                    slot.version += 1
                    break
            notices, run.added, run.altered, run.notices, slot.run = run.notices, [], [], [], run
            for notice in notices:
                for listener in self.listeners:
                    listener(*notice)
        return result

    def _save(self, run: Run, version: int) -> bool:
        state = {"version": version + 1, "series": run.series_number, "in_bonus": run.in_bonus, "due": self._due(run)}
        with self._archive.database.writing() as connection:
            if not connection.execute(_ADVANCE, {"run": run.id, "was": version, **state}).rowcount:
                return False
            for record in run.added:
                rows.insert(connection, record)
            for record in run.altered:
                rows.update(connection, record)
        return True

    def _slot(self, run_id: str) -> _Slot:
        with self._lock:
            slot = self._slots.setdefault(run_id, _Slot())
            self._slots.move_to_end(run_id)
            if len(self._slots) > _MOST_KEPT:
                self._slots.popitem(last=False)
            return slot


def _extent(run: Run) -> tuple[int, ...]:
    """It differs after any change that has to be stored."""
    return run.series_number, run.in_bonus, len(run.added), len(run.altered)
