"""Work that a server does unasked, again and again, in a thread of its own."""

import logging
import threading
from collections.abc import Callable

from sqlalchemy.exc import DBAPIError

_log = logging.getLogger("playbench.tables")


class Routine:
    """It rests between two rounds of `work` unless that returns something true, and outlives any error."""

    def __init__(self, name: str, work: Callable[[], object], rest: float) -> None:
        self._work, self._rest = work, rest
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._keep_on, name=name, daemon=True)

    @property
    def is_stopping(self) -> bool:
        return self._stopping.is_set()

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def _keep_on(self) -> None:
        is_busy = False
        while not self._stopping.wait(0 if is_busy else self._rest):
            is_busy = False
            try:
                is_busy = bool(self._work())
            except DBAPIError as error:
                _log.warning("The database is not answering: %s", error.orig)
            except Exception:
                _log.exception("The %s failed, and will be tried again.", self._thread.name)
