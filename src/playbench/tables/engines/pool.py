"""The processes in which engines run, their pools, and the watchdog that ends the idle ones."""

import contextlib
import threading
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from playbench.core.errors import InputError
from playbench.process.child import ChildClosedError, ChildLostError, ChildProcess, ChildSpec
from playbench.server.errors import EngineError, StoppingError
from playbench.server.scheduler import PeriodicTask

_SLOW_CALL_SECONDS = 0.25
"""How long a call waits on another before it looks for a process that does not know its table."""
_LOADING_TIMEOUT = 120
_MAX_IDLE_SECONDS = 600


@dataclass(frozen=True)
class EngineProgram:
    """What an engine's processes run."""

    child: ChildSpec
    first_request: dict[str, Any] | None = None
    """Sent to each new process, to load the game."""


class EngineProcess:
    """One process of an engine, which starts when it is called. Threads that share it hold its `lock`."""

    def __init__(self, program: EngineProgram) -> None:
        self.lock = threading.Lock()
        self._child, self._first_request = ChildProcess(program.child), program.first_request
        self._called_at = 0.0
        self._is_loading = False

    @property
    def is_held_up(self) -> bool:
        return not self._is_loading and time.monotonic() - self._called_at > _SLOW_CALL_SECONDS

    def call(self, request: dict[str, Any], timeout: float, state: bytes = b"") -> tuple[dict[str, Any], bytes]:
        """Return the reply and the state that comes with it. A refusal is an `InputError`."""
        try:
            self._start()
            return self._exchange(request, timeout, state)
        except ChildClosedError:
            raise StoppingError("The server is stopping. Try again in a moment.") from None
        except ChildLostError as error:
            raise EngineError(str(error), error.details) from None

    def kill_if_idle(self) -> None:
        if time.monotonic() > self._called_at + _MAX_IDLE_SECONDS and self.lock.acquire(blocking=False):
            self._child.kill()
            self.lock.release()

    def close(self) -> None:
        self._child.close()

    def _start(self) -> None:
        self._called_at, self._is_loading = time.monotonic(), True
        try:
            if self._child.start() and self._first_request:
                self._exchange(self._first_request, _LOADING_TIMEOUT)
        except BaseException:
            self._child.kill()
            raise
        finally:
            self._called_at, self._is_loading = time.monotonic(), False

    def _exchange(self, request: dict[str, Any], timeout: float, state: bytes = b"") -> tuple[dict[str, Any], bytes]:
        reply, state = self._child.call(request, state, timeout)
        if "refused" in reply:
            raise InputError(reply["refused"])
        if "failed" in reply:
            raise EngineError(reply["failed"], reply["details"])
        return reply, state


class EnginePool:
    """Processes that run one program. A table keeps to one of them if it can, since that one has it cached."""

    def __init__(self, program: EngineProgram, size: int, max_size: int) -> None:
        """Processes beyond `size` are used only to get past a slow call."""
        self.processes = [EngineProcess(program) for _ in range(max_size)]
        self._size = size

    @contextlib.contextmanager
    def process_for(self, table_id: str) -> Iterator[EngineProcess]:
        own = self.processes[zlib.crc32(table_id.encode()) % self._size]
        process = self._take(own)
        try:
            yield process
        finally:
            process.lock.release()

    def _take(self, own: EngineProcess) -> EngineProcess:
        while not own.lock.acquire(timeout=_SLOW_CALL_SECONDS):
            if own.is_held_up:
                for other in self.processes:
                    if other.lock.acquire(blocking=False):
                        return other
        return own


class Watchdog:
    """Makes pools, ends their processes when they have long been idle, and closes them all in the end."""

    def __init__(self) -> None:
        self._processes: list[EngineProcess] = []
        self._lock = threading.Lock()
        self._task = PeriodicTask("watchdog", self._kill_idle, 5)
        self._task.start()

    def pool(self, program: EngineProgram, size: int = 1, max_size: int = 1) -> EnginePool:
        pool = EnginePool(program, size, max_size)
        with self._lock:
            self._processes = [*self._processes, *pool.processes]
        if self._task.is_stopping:
            self.close()
        return pool

    def close(self) -> None:
        self._task.stop()
        for process in self._processes:
            process.close()

    def _kill_idle(self) -> None:
        for process in self._processes:
            process.kill_if_idle()
