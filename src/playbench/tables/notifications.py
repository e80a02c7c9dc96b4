"""Telling players of their turn, by e-mail and by webhook."""

import http.client
import json
import logging
import re
import smtplib
import ssl
import string
from base64 import b64encode
from collections.abc import Iterable
from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from functools import partial
from http.client import HTTPException
from importlib.metadata import version
from typing import Any, NamedTuple
from urllib.parse import SplitResult, quote, unquote, urlsplit

import sqlalchemy as sql

from playbench.core.errors import InputError
from playbench.server.errors import NotFoundError
from playbench.server.scheduler import Scheduler
from playbench.server.schema import notices, users
from playbench.server.settings import DAY, HOUR, MINUTE, Settings
from playbench.tables.engines.library import GameLibrary
from playbench.tables.model import Seat
from playbench.tables.store import TableChange, TableStore

_TIMEOUT = 10
_SMTP_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}
_SMTP_CONTINUE, _SMTP_AUTHENTICATED = 334, 235
_HEADERS = {"Content-Type": "application/json", "User-Agent": f"Playbench/{version('playbench')}"}
_ADDRESS = re.compile(r"[\w.+'-]{1,64}@[\w-]+(\.[\w-]+)*", re.ASCII)

_MESSAGES = {
    "invitation": "You are invited to {}",
    "game_started": "{} has begun",
    "your_turn": "It is your turn in {}",
    "player_quit": "A player has quit {}",
    "player_dropped": "A player was dropped from {}",
    "game_ended": "{} is over",
    "abandoned": "{} was cancelled, because nobody had moved for 10 days",
}

_MAILED = ("invitation", "your_turn", "abandoned")

_log = logging.getLogger("playbench.tables")

_POLL_SECONDS = 1
_LEASE = 2 * MINUTE
_GIVE_UP_AFTER = DAY


class _GoneError(OSError):
    """A webhook no longer exists, so there is no use in trying again."""


class _Notice(NamedTuple):
    """One notice, as it is sent."""

    kind: str
    table: str
    text: str
    link: str


class Outbox:
    """Queues notices as rows, in the transaction of the change that they tell of."""

    def __init__(self, settings: Settings) -> None:
        self._has_mail, self._has_webhooks = bool(settings.smtp), bool(settings.webhook_hosts)

    def post(self, change: TableChange, kind: str, seats: Iterable[Seat]) -> None:
        """Queue a notice for the people in those seats who have asked for it."""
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


def _insert(
    change: TableChange, kind: str, channel: str, whom: sql.ColumnElement[bool], connection: sql.Connection
) -> None:
    """Insert notices. Mail about a turn is delayed, since a player who is at the table needs none."""
    due = sql.literal(change.now, sql.Double) + (
        users.c.notice_delay if (kind, channel) == ("your_turn", "mail") else 0
    )
    rows = sql.select(users.c.id, *map(sql.literal, (change.table.id, kind, channel)), due).where(whom)
    connection.execute(notices.insert().from_select(["user_id", "table_id", "kind", "channel", "due"], rows))


class NotificationSender:
    """Sends all of a person's due notices at once, and only those that are still true."""

    def __init__(self, store: TableStore, library: GameLibrary, settings: Settings) -> None:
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
        # Notices that are not yet due go along with one that is, unless the player has moved since.
        items = list(news.values()) if claimed & news.keys() else []
        these = notices.c.id.in_([row.id for row in rows] if items else claimed)
        [user] = self._database.rows(users.select().where(users.c.id == user_id))
        try:
            if items and channel == "webhook" and user.webhook:
                _call_webhook(self._settings, user.webhook, user.webhook_format, items)
            elif items and channel == "mail" and user.email:
                send_mail(self._settings, user.email, items)
        except (OSError, HTTPException, InputError) as error:
            _log.warning("The %s for %s failed: %s", channel, user.name, error)
            failing = min([now, *(row.failing_since for row in rows if row.failing_since)])
            if now - failing < _GIVE_UP_AFTER and not isinstance(error, _GoneError):
                wait = min(HOUR, now - failing + MINUTE)  # 1, 2, 4, ... minutes
                self._database.write(notices.update().where(these).values(due=now + wait, failing_since=failing))
                return
            if channel == "webhook":
                unchanged = (users.c.id == user_id, users.c.webhook == user.webhook)
                self._database.write(users.update().where(*unchanged).values(webhook=""))
        self._database.write(notices.delete().where(these))

    def _item(self, row: Any) -> _Notice | None:
        with suppress(NotFoundError):
            table = self._store.load(row.table_id)
            seat = table.seat_of(row.user_id)
            turn = None if seat is None or table.seats[seat].left else table.seats[seat].turn
            if row.kind != "your_turn" or (turn and not turn.is_automatic):
                text = _MESSAGES[row.kind].format(self._library.engine(table.edition).edition.title)
                return _Notice(row.kind, table.id, text, f"{self._settings.url}/tables/{table.id}")
        return None


# E-mail and webhooks


def require_mail_address(address: str) -> str:
    if address and not _ADDRESS.fullmatch(address):
        raise InputError(f"{address!r} is not an e-mail address.")
    return address


def parse_smtp_url(url: str) -> SplitResult:
    parts = _split(quote(url, safe=string.punctuation, errors="surrogateescape"))  # a password may have any letter
    if parts is None or parts.scheme not in _SMTP_PORTS or "@" in parts.path + parts.query + parts.fragment:
        raise InputError(
            "--smtp takes smtp://, smtp+starttls:// or smtps://, and then HOST:PORT or USER:PASSWORD@HOST:PORT. "
            "In a password, write / as %2F, ? as %3F and # as %23."
        )
    return parts


def parse_webhook(url: str, settings: Settings) -> SplitResult:
    """Parse a webhook's address, if the admin allows its host, so that the server is no proxy into its own network."""
    parts = _split(url)
    if parts is None or parts.scheme not in ("http", "https") or parts.netloc.lower() not in settings.webhook_hosts:
        raise InputError(
            f"This server sends webhooks only to these hosts: {', '.join(settings.webhook_hosts) or 'none'}."
        )
    return parts


def send_mail(settings: Settings, address: str, items: list[_Notice]) -> None:
    message = EmailMessage()
    message["From"], message["To"], message["Date"] = settings.mail_from, address, formatdate()
    message["Message-ID"] = make_msgid(domain=settings.mail_from.rpartition("@")[2])
    message["Subject"] = items[0].text if len(items) == 1 else f"{len(items)} tables are waiting for you"
    lines = [f"{item.text}.\n{item.link}" for item in items]
    message.set_content("\n\n".join([*lines, f"To stop these messages: {settings.url}/account"]))
    server = parse_smtp_url(settings.smtp)
    host, port = str(server.hostname), server.port or _SMTP_PORTS[server.scheme]
    name = urlsplit(settings.url).hostname or "localhost"
    with (
        smtplib.SMTP_SSL(host, port, name, timeout=_TIMEOUT, context=ssl.create_default_context())
        if server.scheme == "smtps"
        else smtplib.SMTP(host, port, name, _TIMEOUT)
    ) as connection:
        if server.scheme == "smtp+starttls" or (server.scheme == "smtp" and server.username):
            connection.ehlo()
            if not connection.has_extn("starttls"):
                raise OSError(f"{host} offers no STARTTLS, so nothing was sent. Try smtps://, or another port.")
            connection.starttls(context=ssl.create_default_context())
        if server.username:
            _log_in(connection, unquote(server.username), unquote(server.password or ""))
        connection.send_message(message)


def _log_in(connection: smtplib.SMTP, user: str, password: str) -> None:
    """Log in, in UTF-8 as RFC 4616 has it if need be. smtplib's own `login` takes only ASCII."""
    if (user + password).isascii():
        connection.login(user, password)
        return
    connection.ehlo_or_helo_if_needed()
    is_plain = "PLAIN" in connection.esmtp_features.get("auth", "").upper().split()
    code, reply = connection.docmd("AUTH", "PLAIN" if is_plain else "LOGIN")
    for answer in [f"\0{user}\0{password}"] if is_plain else [user, password]:
        if code == _SMTP_CONTINUE:
            code, reply = connection.docmd(b64encode(answer.encode()).decode())
    if code != _SMTP_AUTHENTICATED:
        raise smtplib.SMTPAuthenticationError(code, reply)


def _call_webhook(settings: Settings, url: str, style: str, items: list[_Notice]) -> None:
    """Post notices to a webhook, following no redirect and reading no reply."""
    text = "\n".join(f"{item.text}: {item.link}" for item in items)
    bodies: dict[str, object] = {"discord": {"content": text[:2000]}, "slack": {"text": text}}
    body = bodies.get(style, {"format": 1, "notices": [item._asdict() for item in items]})
    parts = parse_webhook(url, settings)
    kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    with closing(kind(parts.netloc, timeout=_TIMEOUT)) as connection:
        path = parts._replace(scheme="", netloc="", fragment="").geturl() or "/"
        connection.request("POST", path, json.dumps(body), _HEADERS)
        if not 200 <= (status := connection.getresponse().status) < 300:
            raise (_GoneError if status in (404, 410) else OSError)(f"it answered with status {status}")


def _split(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(url)
        return parts if parts.hostname and parts.port != 0 and re.fullmatch(r"[!-~]+", url) else None
    except ValueError:
        return None
