"""A table's chat, which only its players and admins may read, and each player's private notes."""

from typing import Any

import sqlalchemy as sql

from playbench.core.errors import InputError
from playbench.server.accounts import User
from playbench.server.errors import ForbiddenError
from playbench.server.schema import chat, members
from playbench.server.text import clean_text
from playbench.tables.model import Table
from playbench.tables.store import ChatEntry, TableStore

_MAX_LINE_LENGTH = 500
_MAX_NOTES_LENGTH = 10_000
_MAX_LINES_READ = 200


def may_chat(table: Table, user: User | None) -> bool:
    return user is not None and (user.is_admin or user.id in table.members())


class TableChat:
    """Reads and writes a table's chat and notes."""

    def __init__(self, store: TableStore) -> None:
        self._store, self._database = store, store.database

    def say(self, user: User, table_id: str, text: str) -> None:
        """Add a line to the chat. Spectators cannot, so that none whispers advice."""
        table = self._store.load(table_id)
        if not may_chat(table, user):
            raise ForbiddenError("Only the table's players can chat.")
        if not (text := clean_text(text, "A line of chat", _MAX_LINE_LENGTH)):
            raise InputError("A line of chat cannot be blank.")
        at = table.seat_of(user.id)
        self._store.say(table_id, ChatEntry(text, user.name if at is None else table.seats[at].name, at))

    def lines(self, table: Table, user: User | None, after: int) -> list[dict[str, Any]]:
        """Return the latest 200 lines after the one with that number. A spectator gets only the server's own."""
        query = sql.select(chat.c.number, chat.c.at, chat.c.seat, chat.c.name, chat.c.text)
        query = query.where(chat.c.table_id == table.id, chat.c.number > after)
        if not may_chat(table, user):
            query = query.where(chat.c.name == "")
        latest = self._database.rows(query.order_by(chat.c.number.desc()).limit(_MAX_LINES_READ))
        return [row._asdict() for row in reversed(latest)]

    def notes(self, user: User, table_id: str) -> str:
        found = self._database.rows(sql.select(members.c.notes).where(*self._membership(user, table_id)))
        return str(found[0].notes)

    def save_notes(self, user: User, table_id: str, text: str) -> None:
        notes = clean_text(text, "Notes", _MAX_NOTES_LENGTH, lines=True)
        self._database.write(members.update().where(*self._membership(user, table_id)).values(notes=notes))

    def _membership(self, user: User, table_id: str) -> list[sql.ColumnElement[bool]]:
        if user.id not in self._store.load(table_id).members():
            raise ForbiddenError("You have no seat at this table.")
        return [members.c.table_id == table_id, members.c.user_id == user.id]
