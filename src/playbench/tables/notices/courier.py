"""Sending notices: all of a person's at once, and only those that are still true."""

import logging
from contextlib import suppress
from http.client import HTTPException
from typing import Any

import sqlalchemy as sql

from playbench.core.errors import InputError
from playbench.server.errors import NotFoundError
from playbench.server.scheduler import Scheduler
from playbench.server.schema import notices, users
from playbench.server.settings import DAY, HOUR, MINUTE, Settings
from playbench.tables.engines.library import Library
from playbench.tables.notices.channels import GoneError, Item, call_webhook, send_mail
from playbench.tables.notices.outbox import WORDING
from playbench.tables.store.tables import TableStore

_log = logging.getLogger("playbench.tables")

_POLL_SECONDS = 1
_LEASE = 2 * MINUTE
_GIVE_UP_AFTER = DAY


class NotificationSender:
    def __init__(self, store: TableStore, library: Library, settings: Settings) -> None:
        self._store, self._database, self._library, self._settings = store, store.database, library, settings
        self._channels = ["mail"] * bool(settings.smtp) + ["webhook"] * bool(settings.webhook_hosts)
        self.scheduler = Scheduler("sending of notices", self._find, self._deliver, _POLL_SECONDS, max_threads=1)

    def _find(self) -> list[tuple[tuple[int, str], float]]:
        due = (notices.c.due <= self._settings.now(), notices.c.channel.in_(self._channels))
        rows = self._database.rows(sql.select(notices.c.user_id, notices.c.channel).where(*due).distinct())
        return [((user_id, channel), 0) for user_id, channel in rows]

    def _deliver(self, recipient: tuple[int, str]) -> None:
        """Claim a user's notices by putting them off, and send them. A crash may send them twice, but loses none."""
        user_id, channel = recipient
        now, theirs = self._settings.now(), (notices.c.user_id == user_id, notices.c.channel == channel)
        claim = notices.update().where(*theirs, notices.c.due <= now).values(due=now + _LEASE).returning(notices.c.id)
        with self._database.writing() as connection:
            claimed = set(connection.execute(claim).scalars())
        rows = self._database.rows(notices.select().where(*theirs).order_by(notices.c.id))
        latest = {(row.table_id, row.kind): row for row in rows}.values()
        news = {row.id: item for row in latest if (item := self._item(row))}
        # Those that are not yet due go along with one that is, but a player who has moved since is left in peace.
        items = list(news.values()) if claimed & news.keys() else []
        these = notices.c.id.in_([row.id for row in rows] if items else claimed)
        [user] = self._database.rows(users.select().where(users.c.id == user_id))
        try:
            if items and channel == "webhook" and user.webhook:
                call_webhook(self._settings, user.webhook, user.webhook_format, items)
            elif items and channel == "mail" and user.email:
                send_mail(self._settings, user.email, items)
        except (OSError, HTTPException, InputError) as error:
            _log.warning("The %s for %s failed: %s", channel, user.name, error)
            failing = min([now, *(row.failing_since for row in rows if row.failing_since)])
            if now - failing < _GIVE_UP_AFTER and not isinstance(error, GoneError):
                wait = min(HOUR, now - failing + MINUTE)  # 1, 2, 4, ... minutes
                self._database.write(notices.update().where(these).values(due=now + wait, failing_since=failing))
                return
            if channel == "webhook":
                unchanged = (users.c.id == user_id, users.c.webhook == user.webhook)
                self._database.write(users.update().where(*unchanged).values(webhook=""))
        self._database.write(notices.delete().where(these))

    def _item(self, row: Any) -> Item | None:
        with suppress(NotFoundError):
            table = self._store.load(row.table_id)
            seat = table.seat_of(row.user_id)
            if row.kind != "your_turn" or (seat is not None and table.seats[seat].turn and not table.seats[seat].left):
                text = WORDING[row.kind].format(self._library.engine(table.edition).edition.title)
                return Item(row.kind, table.id, text, f"{self._settings.url}/tables/{table.id}")
        return None
