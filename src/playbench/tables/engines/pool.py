"""Pools of the processes in which engines run, and the watchdog that holds them to their time limits."""

import contextlib
import zlib
from collections.abc import Iterator

from playbench.process.child import SLOW_CALL_SECONDS, ChildProcess, ChildSpec
from playbench.server.scheduler import PeriodicTask

"""A call waits this long on another, before it looks for a process that does not know its table."""


class EnginePool:
    """Processes that run one program. A table keeps to one of them if it can, because that remembers it."""

    def __init__(self, program: ChildSpec, usual: int, most: int) -> None:
        """Those beyond the `usual` number are used only to get past a slow call."""
        self.processes = [ChildProcess(program) for _ in range(most)]
        self._usual = usual

    @contextlib.contextmanager
    def process_for(self, table_id: str) -> Iterator[ChildProcess]:
        own = self.processes[zlib.crc32(table_id.encode()) % self._usual]
        process = self._take(own)
        try:
            yield process
        finally:
            process.lock.release()

    def _take(self, own: ChildProcess) -> ChildProcess:
        while not own.lock.acquire(timeout=SLOW_CALL_SECONDS):
            if own.is_held_up:
                for other in self.processes:
                    if other.lock.acquire(blocking=False):
                        return other
        return own


class Watchdog:
    """Makes pools, and keeps their processes to their limits."""

    def __init__(self) -> None:
        self._processes: list[ChildProcess] = []
        self._task = PeriodicTask("watchdog", self._check_deadlines, 0.2)
        self._task.start()

    def pool(self, program: ChildSpec, usual: int = 1, most: int = 1) -> EnginePool:
        pool = EnginePool(program, usual, most)
        self._processes = [*self._processes, *pool.processes]
        return pool

    def close(self) -> None:
        self._task.stop()
        for process in self._processes:
            process.close()

    def _check_deadlines(self) -> None:
        for process in self._processes:
            process.look_in()
