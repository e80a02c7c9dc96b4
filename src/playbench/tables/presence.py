"""Which seats have their table's page open, on whichever server. Each server keeps its own in the database."""

import secrets
import threading
from collections.abc import Collection

import sqlalchemy as sql

from playbench.server.database import Database
from playbench.server.schema import presence
from playbench.server.settings import Settings

SeatAt = tuple[str, int]
"""A table's id, and a seat there."""


class Presence:
    """Tells other servers who is connected to this one, and finds out the same of them."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._now, self._lease = database, settings.now, settings.lease
        self._server, self._lock = secrets.token_hex(8), threading.Lock()
        self._published: set[SeatAt] = set()
        self._renewed_at = 0.0

    def publish(self, seats: set[SeatAt]) -> None:
        """Record that these seats are connected here, and no others. Unless it is repeated, that lapses."""
        with self._lock:
            now = self._now()
            if seats == self._published and (not seats or now < self._renewed_at + self._lease / 2):
                return
            own = {"server": self._server, "expires": now + self._lease}
            with self._database.writing() as connection:
                stale = (presence.c.server == self._server) | (presence.c.expires < now - self._lease)
                connection.execute(presence.delete().where(stale))
                if seats:
                    connection.execute(presence.insert(), [own | {"table_id": id_, "seat": at} for id_, at in seats])
            self._published, self._renewed_at = seats, now

    def elsewhere(self, table_ids: Collection[str]) -> dict[str, set[int]]:
        """Return the seats of each of some tables that are connected to other servers."""
        found: dict[str, set[int]] = {table_id: set() for table_id in table_ids}
        others = presence.c.server != self._server, presence.c.expires > self._now()
        for table_id, seat in self._database.rows(sql.select(presence.c.table_id, presence.c.seat).where(*others)):
            if table_id in found:
                found[table_id].add(seat)
        return found
