"""Running the tasks that are due at any table: finding them in the database, and claiming each table there first.

So one server at a time works on a table however many run, and a claim that is not renewed lapses.
"""

import logging
import secrets
from collections.abc import Callable, Iterator
from contextlib import suppress

import sqlalchemy as sql
from sqlalchemy import bindparam

from playbench.server.errors import NotFoundError, StoppingError
from playbench.server.scheduler import Scheduler
from playbench.server.schema import tables
from playbench.server.settings import Settings
from playbench.tables.model import DueTask, Table, next_task
from playbench.tables.store import TableStore

_log = logging.getLogger("playbench.tables")

_POLL_SECONDS = 0.25
_MAX_TASKS_PER_CLAIM = 50
_MAX_QUICK_TABLES, _MAX_SLOW_TABLES = 4, 8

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


class TableTasks:
    """Schedules the tables that are due, and calls `do` for each of their tasks."""

    def __init__(self, store: TableStore, settings: Settings, do: Callable[[Table, DueTask], None]) -> None:
        self._store, self._database, self._settings, self._do = store, store.database, settings, do
        self._name, self._renewed_at = secrets.token_hex(8), 0.0
        self._slow: set[str] = set()
        """The running tables that wait on a slow bot. They leave room for the quick ones."""
        threads = _MAX_QUICK_TABLES + _MAX_SLOW_TABLES
        self.scheduler = Scheduler("scheduler of tables", self._find, self.run, _POLL_SECONDS, threads)
        store.listeners.append(self._on_change)

    def run(self, table_id: str) -> int:
        """Claim a table, do up to 50 of its tasks while any is due, and return how many were done."""
        now, done = self._settings.now(), 0
        claim = {"claim": self._name, "claimed_until": now + self._settings.lease}
        if not self._database.write(_CLAIM, table=table_id, now=now, **claim):
            return 0
        delay = 0.0
        try:
            with suppress(NotFoundError, StoppingError):
                while done < _MAX_TASKS_PER_CLAIM and not self.scheduler.is_stopping:
                    table = self._store.load(table_id)
                    task = next_task(table, self._settings.bot_pause)
                    if task is None or task.due > self._settings.now():
                        if not done:  # a server with another pause may have worked out when it was due
                            unchanged = (tables.c.id == table.id, tables.c.version == table.version)
                            self._database.write(tables.update().where(*unchanged).values(due=task and task.due))
                        break
                    if _is_slow(table, task):
                        if len(self._slow - {table_id}) >= _MAX_SLOW_TABLES:
                            delay = 2 * _POLL_SECONDS
                            break
                        self._slow.add(table_id)
                        self.scheduler.wake()
                    self._do(table, task)
                    done += 1
        except Exception:
            _log.exception("A task at table %s failed, and will be tried again.", table_id)
            delay = self._settings.lease
        self._slow.discard(table_id)
        self._database.write(
            _HELD, held=[table_id], me=self._name, claimed_until=delay and self._settings.now() + delay
        )
        return done

    def _find(self) -> Iterator[tuple[str, float]]:
        """Renew this server's claims, and yield the unclaimed tables that are soon due, while there is room."""
        now, lease, running = self._settings.now(), self._settings.lease, self.scheduler.running
        if now > self._renewed_at + lease / 4 and (held := list(running)):
            self._database.write(_HELD.where(~_FREE), held=held, me=self._name, now=now, claimed_until=now + lease)
            self._renewed_at = now
        for table_id, due in self._database.rows(_UPCOMING, now=now, soon=now + _POLL_SECONDS):
            if len(running) - len(self._slow) < _MAX_QUICK_TABLES:
                yield table_id, due - now

    def _on_change(self, table_id: str, due: float | None) -> None:
        if due is not None and due < self._settings.now() + _POLL_SECONDS and table_id not in self.scheduler.running:
            self.scheduler.wake()


def _is_slow(table: Table, task: DueTask) -> bool:
    bot = table.seats[task.seat].bot
    return task.kind == "advise" or (task.kind == "move" and bot is not None and bot.is_slow)
