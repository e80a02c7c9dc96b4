"""Reading and changing stored tables and their journals."""

import json
import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple
from weakref import WeakValueDictionary

import sqlalchemy as sql
from sqlalchemy import Connection, bindparam

from playbench.core.errors import PlaybenchError
from playbench.server.database import Database
from playbench.server.errors import ConflictError, NotFoundError
from playbench.server.schema import chat, members, steps, tables
from playbench.server.settings import Settings
from playbench.tables.model import Table, next_task

Author = Literal["person", "bot", "stand-in", "automatic", "host", "undo"]

_OF_TABLE = steps.c.table_id == bindparam("table")
_SPAN = (_OF_TABLE, steps.c.number > bindparam("after"), steps.c.number <= bindparam("last"))
_STATE = sql.select(steps.c.state).where(_OF_TABLE, steps.c.number == bindparam("number"))
_MOVES = sql.select(steps.c.seat, steps.c.move).where(*_SPAN).order_by(steps.c.number)
_LINE = sql.select(steps.c.number, steps.c.seat, steps.c.author, steps.c.move).where(*_SPAN).order_by(steps.c.number)
_LOGS = sql.select(steps.c.number, steps.c.log).where(*_SPAN).order_by(steps.c.number)

_ID = re.compile(r"[a-z0-9-]{1,40}")
_MAX_TRIES = 20
_MAX_CACHED = 10_000

_THIS = tables.c.id == bindparam("table")
_LOAD = sql.select(tables.c.body).where(_THIS)
_UPDATE = tables.update().where(_THIS, tables.c.version == bindparam("was"))
_ADD_STEP = steps.insert()
_COUNT_LINE = tables.update().where(_THIS).values(said=tables.c.said + 1).returning(tables.c.said)


class JournalStep(NamedTuple):
    """One entry in a table's journal, which only grows."""

    seat: int | None
    author: Author
    move: str
    log: str
    state: bytes


class Played(NamedTuple):
    """A move that has not been taken back."""

    step: int
    seat: int
    author: Author
    move: Any


class ChatEntry(NamedTuple):
    """A line of chat. The server's own have no name."""

    text: str
    name: str = ""
    seat: int | None = None


@dataclass
class TableChange:
    """A change to one table, gathered so that it can be stored in one transaction or dropped whole."""

    table: Table
    """A copy to change freely. Its version is already that which it will be stored as."""
    now: float
    step: JournalStep | None = None
    lines: list[ChatEntry] = field(default_factory=list)
    effects: list[Callable[[Connection], object]] = field(default_factory=list)
    """Further writes. They run once the table's row is held, and may still change the table."""
    action: Literal["store", "discard", "delete"] = "store"

    def announce(self, text: str) -> None:
        """Say something to the whole table."""
        self.lines.append(ChatEntry(text))


class Journal:
    """Reads a table's steps."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def state(self, table_id: str, number: int) -> bytes:
        if not (found := self._database.rows(_STATE, table=table_id, number=number)):
            raise NotFoundError(f"The table has no step {number}.")
        return bytes(found[0].state)

    def moves(self, table_id: str, after: int, last: int) -> list[tuple[int, Any]]:
        """Return the seat and the move of each step."""
        rows = self._database.rows(_MOVES, table=table_id, after=after, last=last)
        return [(row.seat, json.loads(row.move)) for row in rows]

    def line(self, table_id: str, last: int) -> list[Played]:
        """Return the moves that stand after a step. An undo is a step too, which says how many of them it `keeps`."""
        line: list[Played] = []
        for step, seat, author, move in self._database.rows(_LINE, table=table_id, after=0, last=last):
            if author == "undo":
                del line[json.loads(move)["keeps"] :]
            else:
                line.append(Played(step, seat, author, json.loads(move)))
        return line

    def log(self, table_id: str, after: int, last: int, seat: int | None) -> list[dict[str, Any]]:
        """Return what `seat`, or a spectator, witnessed of those steps."""
        return [
            {"step": row.number} | seen
            for row in self._database.rows(_LOGS, table=table_id, after=after, last=last)
            for entry in json.loads(row.log)
            if (seen := entry["privately"] if "to" in entry and entry["to"] == seat else entry["publicly"])
        ]


class TableStore:
    """Reads and changes stored tables. Every change goes through `amend`: one transaction, with a version check."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self.database = database
        self.listeners: list[Callable[[str, float | None], None]] = []
        """Callbacks that take the id of each table that this process changes, and when its next task is due."""
        self._settings = settings
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._cache: OrderedDict[str, str] = OrderedDict()
        self._lock = threading.Lock()

    def load(self, table_id: str) -> Table:
        return Table.model_validate_json(self._body_of(table_id))

    def find(
        self, *conditions: sql.ColumnElement[bool], limit: int | None = None, offset: int = 0, by_end: bool = False
    ) -> list[Table]:
        """Return the tables that match. The last to be made comes first, or the last to end."""
        order = (tables.c.ended if by_end else tables.c.created).desc()
        query = sql.select(tables.c.body).where(*conditions).order_by(order, tables.c.id).limit(limit).offset(offset)
        return [Table.model_validate_json(row.body) for row in self.database.rows(query)]

    def add(self, change: TableChange) -> None:
        table = change.table
        fixed = {"id": table.id, "game": table.game, "is_listed": table.is_listed}
        with self.database.writing() as connection:
            row = self._row(table)
            connection.execute(tables.insert(), fixed | row | {"created": table.created, "status": table.status})
            self._write_rest(connection, change, set(), row)
        self._announce(table.id, row["due"])

    def amend(self, table_id: str, work: Callable[[TableChange], object]) -> TableChange:
        """Have `work` change a table, and store the result. If it raises, nothing is stored.

        If another process gets in first, `work` is done again on the newer table, so it must check all it relies on.
        """
        with self._lock_of(table_id):
            # A table is most likely as this process left it. Storing checks that anyway; other outcomes must look.
            cached = self._cache.pop(table_id, None)
            for _ in range(_MAX_TRIES):
                change = TableChange(Table.model_validate_json(cached or self._body_of(table_id)), self._settings.now())
                table = change.table
                before, status = table.members(), table.status
                table.version += 1
                try:
                    work(change)
                except PlaybenchError:
                    if cached is None or cached == self._body_of(table_id):
                        raise
                else:
                    if change.action != "discard":
                        if self._store(change, before, status):
                            return change
                    elif cached is None or cached == self._body_of(table_id):
                        table.version -= 1
                        return change
                cached = None
        raise ConflictError("The table is changing too quickly. Try again.")

    def say(self, table_id: str, line: ChatEntry) -> None:
        """Store a line of chat, which leaves the table's version alone."""
        with self.database.writing() as connection:
            self._write_line(connection, table_id, line, self._settings.now())
        self._announce(table_id, None)

    def revisions(self, table_ids: Iterable[str]) -> dict[str, tuple[int, int]]:
        """Return each existing table's version and number of chat lines, which show changes by any process."""
        query = sql.select(tables.c.id, tables.c.version, tables.c.said).where(tables.c.id.in_(list(table_ids)))
        return {row.id: (row.version, row.said) for row in self.database.rows(query)}

    def _store(self, change: TableChange, members_before: set[int], status_before: str) -> bool:
        table = change.table
        with self.database.writing() as connection:
            row = self._row(table)
            if table.status != status_before:  # to name it at every move would rewrite its index
                row["status"] = table.status
            if not connection.execute(_UPDATE, row | {"table": table.id, "was": table.version - 1}).rowcount:
                return False
            if change.action == "delete":
                connection.execute(tables.delete().where(_THIS), {"table": table.id})
            else:
                self._write_rest(connection, change, members_before, row)
        if table.status == "active":
            with self._lock:
                self._cache[table.id] = row["body"]
                if len(self._cache) > _MAX_CACHED:
                    self._cache.popitem(last=False)
        self._announce(table.id, row["due"])
        return True

    def _body_of(self, table_id: str) -> str:
        found = self.database.rows(_LOAD, table=table_id) if _ID.fullmatch(table_id) else []
        if not found:
            raise NotFoundError("There is no such table. One that does not fill up is removed after a while.")
        return str(found[0].body)

    def _row(self, table: Table) -> dict[str, Any]:
        task = next_task(table, self._settings.bot_pause)
        searched = {"host": table.host, "due": task and task.due, "ended": table.ended_at}
        return {"version": table.version, "body": table.model_dump_json()} | searched

    def _write_rest(
        self, connection: sql.Connection, change: TableChange, before: set[int], row: dict[str, Any]
    ) -> None:
        table = change.table
        if change.step:
            connection.execute(
                _ADD_STEP, {"table_id": table.id, "number": table.step, "at": change.now} | change.step._asdict()
            )
        if (after := table.members()) != before:
            connection.execute(members.delete().where(members.c.table_id == table.id, members.c.user_id.not_in(after)))
            for user in sorted(after - before):
                connection.execute(members.insert(), {"table_id": table.id, "user_id": user})
        for line in change.lines:
            self._write_line(connection, table.id, line, change.now)
        for effect in change.effects:
            effect(connection)
        if change.effects and (body := table.model_dump_json()) != row["body"]:
            row["body"] = body
            connection.execute(_UPDATE, {"table": table.id, "was": table.version, "body": body})

    def _write_line(self, connection: sql.Connection, table_id: str, line: ChatEntry, now: float) -> None:
        if (number := connection.execute(_COUNT_LINE, {"table": table_id}).scalar()) is not None:
            connection.execute(chat.insert(), {"table_id": table_id, "number": number, "at": now} | line._asdict())

    def _announce(self, table_id: str, due: float | None) -> None:
        for listener in self.listeners:
            listener(table_id, due)

    def _lock_of(self, table_id: str) -> threading.Lock:
        """Return a table's lock, which spares this process's own threads a race that all but one would lose."""
        with self._lock:
            return self._locks.setdefault(table_id, threading.Lock())
