"""Erasing deleted data from an SQLite database, where it lingers in the file and the write-ahead log."""

import threading
import time
from typing import Final

from playbench.server.database import Database

_BUSY_TIMEOUT_MS: Final = 1000
"""How long to wait for a reader to finish. No move is stored meanwhile."""
_PAUSE_FACTOR: Final = 20
"""The pause after a round, as a multiple of its length, so that nobody keeps the database busy by declining."""


class Scrubber:
    """Vacuums the database and truncates its log after a deletion."""

    def __init__(self, database: Database) -> None:
        self._database, self._lock = database, threading.Lock()
        self._is_in_file = self._is_in_log = False
        self._paused_until = 0.0

    def scrub(self) -> bool:
        """Erase what was just deleted. Return False if a pause or another program's read leaves some for `catch_up`."""
        self._is_in_file = self._database.is_sqlite
        return self.catch_up()

    def catch_up(self, may_wait: bool = True) -> bool:
        """Erase what is left, unless this is a pause. Return whether nothing is left."""
        with self._lock:
            began = time.monotonic()
            if (self._is_in_file or self._is_in_log) and not (may_wait and began < self._paused_until):
                try:
                    self._rewrite_file()
                    self._empty_log()
                finally:
                    self._paused_until = began + _PAUSE_FACTOR * (time.monotonic() - began)
            return not (self._is_in_file or self._is_in_log)

    def _rewrite_file(self) -> None:
        if self._is_in_file:
            with self._database.writing() as connection:
                connection.exec_driver_sql("VACUUM")
                self._is_in_file, self._is_in_log = False, True  # while no other thread can delete

    def _empty_log(self) -> None:
        with self._database.writing() as connection:
            previous = connection.exec_driver_sql("PRAGMA busy_timeout").scalar_one()
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {_BUSY_TIMEOUT_MS}")
            try:
                self._is_in_log = bool(connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar_one())
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {previous}")
