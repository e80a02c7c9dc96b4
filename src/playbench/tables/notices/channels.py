"""The two ways out: SMTP, and webhooks to the hosts that the server's admin has allowed."""

import http.client
import json
import re
import smtplib
import ssl
import string
from base64 import b64encode
from contextlib import closing
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from importlib.metadata import version
from typing import NamedTuple
from urllib.parse import SplitResult, quote, unquote, urlsplit

from playbench.core.errors import InputError
from playbench.server.settings import Settings

_TIMEOUT = 10
_SMTP_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}
_GO_ON, _LOGGED_IN = 334, 235
_HEADERS = {"Content-Type": "application/json", "User-Agent": f"Playbench/{version('playbench')}"}
_ADDRESS = re.compile(r"[\w.+'-]{1,64}@[\w-]+(\.[\w-]+)*", re.ASCII)


class GoneError(OSError):
    """A webhook no longer exists, so there is no use in trying again."""


class Item(NamedTuple):
    kind: str
    table: str
    text: str
    link: str


def checked_address(address: str) -> str:
    if address and not _ADDRESS.fullmatch(address):
        raise InputError(f"{address!r} is not an e-mail address.")
    return address


def mail_server(url: str) -> SplitResult:
    parts = _split(quote(url, safe=string.punctuation, errors="surrogateescape"))  # a password may have any letter
    if parts is None or parts.scheme not in _SMTP_PORTS or "@" in parts.path + parts.query + parts.fragment:
        raise InputError(
            "--smtp takes smtp://, smtp+starttls:// or smtps://, and then HOST:PORT or USER:PASSWORD@HOST:PORT. "
            "In a password, write / as %2F, ? as %3F and # as %23."
        )
    return parts


def checked_webhook(url: str, settings: Settings) -> SplitResult:
    """Players choose the address, so the admin chooses its host: the server is no proxy into its own network."""
    parts = _split(url)
    if parts is None or parts.scheme not in ("http", "https") or parts.netloc.lower() not in settings.webhook_hosts:
        raise InputError(
            f"This server sends webhooks only to these hosts: {', '.join(settings.webhook_hosts) or 'none'}."
        )
    return parts


def send_mail(settings: Settings, address: str, items: list[Item]) -> None:
    message = EmailMessage()
    message["From"], message["To"], message["Date"] = settings.mail_from, address, formatdate()
    message["Message-ID"] = make_msgid(domain=settings.mail_from.rpartition("@")[2])
    message["Subject"] = items[0].text if len(items) == 1 else f"{len(items)} tables are waiting for you"
    lines = [f"{item.text}.\n{item.link}" for item in items]
    message.set_content("\n\n".join([*lines, f"To stop these messages: {settings.url}/account"]))
    server = mail_server(settings.smtp)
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
        if code == _GO_ON:
            code, reply = connection.docmd(b64encode(answer.encode()).decode())
    if code != _LOGGED_IN:
        raise smtplib.SMTPAuthenticationError(code, reply)


def call_webhook(settings: Settings, url: str, style: str, items: list[Item]) -> None:
    """It follows no redirect, and reads no reply."""
    text = "\n".join(f"{item.text}: {item.link}" for item in items)
    bodies: dict[str, object] = {"discord": {"content": text[:2000]}, "slack": {"text": text}}
    body = bodies.get(style, {"format": 1, "notices": [item._asdict() for item in items]})
    parts = checked_webhook(url, settings)
    kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    with closing(kind(parts.netloc, timeout=_TIMEOUT)) as connection:
        path = parts._replace(scheme="", netloc="", fragment="").geturl() or "/"
        connection.request("POST", path, json.dumps(body), _HEADERS)
        if not 200 <= (status := connection.getresponse().status) < 300:
            raise (GoneError if status in (404, 410) else OSError)(f"it answered with status {status}")


def _split(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(url)
        return parts if parts.hostname and parts.port != 0 and re.fullmatch(r"[!-~]+", url) else None
    except ValueError:
        return None
