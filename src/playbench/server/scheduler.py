"""A server's background work: tasks that repeat, and a scheduler that runs whatever is due in a thread pool."""

import logging
import threading
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Generic, TypeVar

from sqlalchemy.exc import DBAPIError

Key = TypeVar("Key", bound=Hashable)

_log = logging.getLogger("playbench.server")


class PeriodicTask:
    """Calls `work` in a thread every `interval` seconds. An error is logged, and the calls go on."""

    def __init__(self, name: str, work: Callable[[], object], interval: float) -> None:
        self.is_stopping = False
        self._name, self._work, self._interval, self._delay = name, work, interval, interval
        self._wakeup = threading.Event()
        self._thread = threading.Thread(target=self._loop, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        """Make the next call now, or as soon as the current one ends."""
        self._wakeup.set()

    def stop(self, *, wait: bool = True) -> None:
        """Start no more work, and `wait` for what is under way. Calling it again is harmless."""
        self.is_stopping = True
        self.wake()
        if wait and self._thread.is_alive():
            self._thread.join()

    def _loop(self) -> None:
        while not self.is_stopping:
            self._delay = self._interval
            self._try(self._work)
            self._wakeup.wait(self._delay)
            self._wakeup.clear()

    def _try(self, work: Callable[[], object]) -> None:
        """Call `work`, and log any error."""
        try:
            work()
        except DBAPIError as error:
            _log.warning("The database is not answering: %s", error.orig)
        except Exception:
            _log.exception("The %s failed, and will be tried again.", self._name)


class Scheduler(PeriodicTask, Generic[Key]):
    """Polls for due items and runs each in a thread pool, never twice at once in this process.

    `find` returns each item's key and the seconds until it is due. That may be out of date by the time of the call to
    `run`, which must check again, and must claim the item if other processes could run it too.
    """

    def __init__(
        self,
        name: str,
        find: Callable[[], Iterable[tuple[Key, float]]],
        run: Callable[[Key], object],
        interval: float,
        max_threads: int,
    ) -> None:
        super().__init__(name, self._submit_due, interval)
        self.running: set[Key] = set()
        """The items that are being run, or are waiting for a thread."""
        self._find, self._run = find, run
        self._pool = ThreadPoolExecutor(max_threads, name)

    def stop(self, *, wait: bool = True) -> None:
        super().stop(wait=wait)
        if wait:
            self._pool.shutdown(cancel_futures=True)

    def run_due(self) -> int:
        """Run each due item in the calling thread, and return their number. Use it in place of `start`."""
        due = [key for key, delay in self._find() if delay <= 0]
        for key in due:
            self._run(key)
        return len(due)

    def _submit_due(self) -> None:
        for key, delay in self._find():
            if delay > 0:
                self._delay = min(self._delay, delay)
            elif key not in self.running:
                self.running.add(key)
                self._pool.submit(self._try, partial(self._run_and_release, key))

    def _run_and_release(self, key: Key) -> None:
        try:
            self._run(key)
        finally:
            self.running.discard(key)
        self.wake()  # not after a failure, which waits for the next poll so that it cannot spin
