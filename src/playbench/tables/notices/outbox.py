"""Notices are rows, written in the transaction of the change that they tell of."""

from collections.abc import Iterable
from functools import partial

import sqlalchemy as sql

from playbench.server.schema import notices, users
from playbench.server.settings import Settings
from playbench.tables.model import Seat
from playbench.tables.store.change import Change

WORDING = {
    "invitation": "You are invited to {}",
    "game_started": "{} has begun",
    "your_turn": "It is your turn in {}",
    "player_quit": "A player has quit {}",
    "player_dropped": "A player was dropped from {}",
    "game_ended": "{} is over",
    "abandoned": "{} was cancelled, because nobody had moved for 10 days",
}

_MAILED = ("invitation", "your_turn", "abandoned")


class Outbox:
    def __init__(self, settings: Settings) -> None:
        self._has_mail, self._has_webhooks = bool(settings.smtp), bool(settings.webhook_hosts)

    def post(self, change: Change, kind: str, seats: Iterable[Seat]) -> None:
        """To the people in those seats who have asked for it. A bot is nobody, and has no address."""
        if not (self._has_mail or self._has_webhooks):
            return
        people = [
            person
            for seat in seats
            if (person := seat.invited if kind == "invitation" else seat.user) and not seat.left
        ]
        if people and self._has_mail and kind in _MAILED:
            wish = users.c.email != "" if kind == "abandoned" else users.c.turn_mail
            change.effects.append(partial(_insert, change, kind, "mail", users.c.id.in_(people) & wish))
        if people and self._has_webhooks:
            change.effects.append(
                partial(_insert, change, kind, "webhook", users.c.id.in_(people) & (users.c.webhook != ""))
            )


def _insert(change: Change, kind: str, channel: str, whom: sql.ColumnElement[bool], connection: sql.Connection) -> None:
    """Mail about a turn waits a while, since a player who is at the table needs none."""
    due = sql.literal(change.now, sql.Double) + (
        users.c.notice_delay if (kind, channel) == ("your_turn", "mail") else 0
    )
    rows = sql.select(users.c.id, *map(sql.literal, (change.table.id, kind, channel)), due).where(whom)
    connection.execute(notices.insert().from_select(["user_id", "table_id", "kind", "channel", "due"], rows))
