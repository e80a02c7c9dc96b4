"""Ridding an SQLite database of what was deleted, which lingers in its file and in its write-ahead log."""

import threading
import time
from typing import Final

from playbench.server.database import Database

_PATIENCE_MS: Final = 1000
"""For a reader to finish. No move is stored meanwhile."""
_REST: Final = 20
"""Times as long as the last round took. Anyone can decline, and must not be able to keep the database busy by it."""


class Scrubber:
    def __init__(self, database: Database) -> None:
        self._database, self._lock = database, threading.Lock()
        self._is_in_file = self._is_in_log = False
        self._rests_until = 0.0

    def scrub(self) -> bool:
        """Call it after deleting. False if some is left for `catch_up`: it is resting, or another program reads."""
        self._is_in_file = self._database.is_sqlite
        return self.catch_up()

    def catch_up(self, may_rest: bool = True) -> bool:
        """Whether nothing is left."""
        with self._lock:
            began = time.monotonic()
            if (self._is_in_file or self._is_in_log) and not (may_rest and began < self._rests_until):
                try:
                    self._rewrite_file()
                    self._empty_log()
                finally:
                    self._rests_until = began + _REST * (time.monotonic() - began)
            return not (self._is_in_file or self._is_in_log)

    def _rewrite_file(self) -> None:
        if self._is_in_file:
            with self._database.writing() as connection:
                connection.exec_driver_sql("VACUUM")
                self._is_in_file, self._is_in_log = False, True  # while no other thread can delete

    def _empty_log(self) -> None:
        with self._database.writing() as connection:
            usual = connection.exec_driver_sql("PRAGMA busy_timeout").scalar_one()
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {_PATIENCE_MS}")
            try:
                self._is_in_log = bool(connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar_one())
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {usual}")
