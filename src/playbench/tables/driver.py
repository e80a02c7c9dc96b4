"""The background worker that does whatever has fallen due at any table.

It finds its work in the database, and claims a table there before it touches it. So a table has one driver at a
time however many servers run, and a claim that is not renewed lapses.
"""

import logging
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import sqlalchemy as sql
from sqlalchemy import bindparam

from playbench.tables.chores import Chore, next_chore
from playbench.tables.errors import NotFoundError, StoppingError
from playbench.tables.model import Table
from playbench.tables.settings import Settings
from playbench.tables.store.schema import tables
from playbench.tables.store.tables import TableStore

_log = logging.getLogger("playbench.tables")

_MOST_CHORES_IN_A_RUN = 50

_POLL = 0.25
_QUICK_RUNS, _SLOW_RUNS = 4, 8

_FREE = tables.c.claimed_until <= bindparam("now")
_DUE = tables.c.due <= bindparam("now")
_UPCOMING = (
    sql.select(tables.c.id, tables.c.due)
    .where(tables.c.due <= bindparam("soon"), _FREE)
    .order_by(tables.c.due)
    .limit(50)
)
_CLAIM = tables.update().where(tables.c.id == bindparam("table"), _DUE, _FREE)
_HELD = tables.update().where(tables.c.id.in_(bindparam("held", expanding=True)), tables.c.claim == bindparam("me"))


class Driver:
    def __init__(self, store: TableStore, settings: Settings, do: Callable[[Table, Chore], None]) -> None:
        self._store, self._database, self._settings, self._do = store, store.database, settings, do
        self._name = secrets.token_hex(8)
        self._running: set[str] = set()
        self._thinking: set[str] = set()
        """Those of the running tables that wait on a slow bot. They leave room for the quick ones."""
        self._bell, self._is_stopping = threading.Event(), False
        self._threads = ThreadPoolExecutor(_QUICK_RUNS + _SLOW_RUNS, "driver")
        self._scheduler = threading.Thread(target=self._schedule, name="scheduler", daemon=True)
        store.listeners.append(self._hear)

    def start(self) -> None:
        self._scheduler.start()

    def stop(self) -> None:
        """Start no more chores. `join` waits for those under way."""
        self._is_stopping = True
        self._bell.set()

    def join(self) -> None:
        if self._scheduler.is_alive():
            self._scheduler.join()
        self._threads.shutdown()

    def run(self, table_id: str) -> int:
        """Claim a table, and do its chores as long as any is due. It yields after 50; the result is how many."""
        now, done = self._settings.now(), 0
        claim = {"claim": self._name, "claimed_until": now + self._settings.lease}
        if not self._database.write(_CLAIM, table=table_id, now=now, **claim):
            return 0
        rest = 0.0
        try:
            with suppress(NotFoundError, StoppingError):
                while done < _MOST_CHORES_IN_A_RUN and not self._is_stopping:
                    table = self._store.load(table_id)
                    chore = next_chore(table, self._settings.bot_pause)
                    if chore is None or chore.due > self._settings.now():
                        self._reschedule(table, chore, done)
                        break
                    if _is_slow(table, chore):
                        if len(self._thinking - {table_id}) >= _SLOW_RUNS:
                            rest = 2 * _POLL
                            break
                        self._thinking.add(table_id)
                        self._bell.set()
                    self._do(table, chore)
                    done += 1
        except Exception:
            _log.exception("Table %s could not be driven.", table_id)
            rest = self._settings.lease
        self._thinking.discard(table_id)
        self._database.write(_HELD, held=[table_id], me=self._name, claimed_until=rest and self._settings.now() + rest)
        return done

    def _reschedule(self, table: Table, chore: Chore | None, done: int) -> None:
        """A server with another pause may have worked out when the table was due."""
        if not done:
            unchanged = (tables.c.id == table.id, tables.c.version == table.version)
            self._database.write(tables.update().where(*unchanged).values(due=chore and chore.due))

    def _schedule(self) -> None:
        renewed = 0.0
        while not self._is_stopping:
            self._bell.clear()
            now, wait = self._settings.now(), _POLL
            try:
                if now > renewed + self._settings.lease / 4 and (held := list(self._running)):
                    self._database.write(
                        _HELD.where(~_FREE), held=held, me=self._name, now=now, claimed_until=now + self._settings.lease
                    )
                    renewed = now
                for table_id, due in self._database.rows(_UPCOMING, now=now, soon=now + _POLL):
                    if due > now:
                        wait = min(wait, due - now)
                    elif table_id not in self._running and len(self._running) - len(self._thinking) < _QUICK_RUNS:
                        self._running.add(table_id)
                        self._threads.submit(self._run_in_background, table_id)
            except Exception:
                _log.exception("The database could not be searched for bots' turns.")
                wait = self._settings.lease
            self._bell.wait(wait)

    def _run_in_background(self, table_id: str) -> None:
        try:
            self.run(table_id)
        except Exception:
            _log.exception("Table %s could not be claimed or released.", table_id)
        finally:
            self._running.discard(table_id)
            self._bell.set()

    def _hear(self, table_id: str, due: float | None) -> None:
        if due is not None and due < self._settings.now() + _POLL and table_id not in self._running:
            self._bell.set()


def _is_slow(table: Table, chore: Chore) -> bool:
    seat = table.seats[chore.seat]
    bot = seat.coach if chore.kind == "advise" else seat.bot if chore.kind == "move" else None
    return bot is not None and bot.is_slow
