"""Mail to a real SMTP server, and webhooks to a real HTTP server, both our own."""

import shutil
import ssl
import subprocess
from contextlib import contextmanager

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Sink
from aiosmtpd.smtp import AuthResult
from hosting import free_port, id_of, on_sqlite
from support import need

from playbench import InputError
from playbench.server.schema import notices
from playbench.server.settings import DAY, MINUTE, Settings
from playbench.tables.notifications import _Notice, parse_smtp_url, send_mail


@pytest.fixture
def later(site):
    """Let time pass, and get the mail and the webhook calls that came of it."""

    def later(seconds):
        site.clock.now += seconds
        site.mailbox.messages.clear(), site.hooks.calls.clear()
        site.service.notifications.scheduler.run_due()
        return [*site.mailbox.messages, *site.hooks.calls]

    site.service.database.write(notices.delete())
    return later


def test_turns_are_mailed_in_one_batch_to_those_who_ask_and_never_to_bots(site, later):
    ann, bob = site.account("Ann"), site.account("Bob")
    ann.call("PATCH", "/me", email="ann@example.org", turn_mail=True)
    bob.call("PATCH", "/me", email="bob@example.org")
    tables = [ann.open("pig", "me", "bot:random"), ann.open("kuhn-poker", "me", "bot:random")]
    bob.open("pig", "me", "bot:random"), ann.open("pig", "bot:random", "me")
    assert {row.user_id for row in site.service.database.rows(notices.select())} == {
        site.service.accounts.find_by_name(ann.name).id
    }
    assert later(30 * MINUTE - 1) == []
    [mail] = later(1)
    assert (mail["To"], mail["Subject"]) == ("ann@example.org", "2 tables are waiting for you")
    assert all(f"http://localhost{table}" in mail.get_content() for table in tables)
    assert later(DAY) == []


def test_a_player_who_is_at_the_table_gets_no_mail(site, later):
    ann = site.account("Ann")
    ann.call("PATCH", "/me", email="ann@example.org", turn_mail=True)
    table = ann.open("faulty", "me", "bot:default")
    later(29 * MINUTE)
    ann.move(table, "fine")
    site.wait(2, table)
    assert later(MINUTE) == []
    assert [mail["Subject"] for mail in later(29 * MINUTE)] == ["It is your turn in Faulty"]
    site.wait(20 * DAY, table)
    assert "nobody had moved for 10 days" in later(0)[0]["Subject"]


def test_addresses_are_checked(site):
    ann, [guest] = site.account("Ann"), site.guests(1)
    assert "not an e-mail address" in ann.call("PATCH", "/me", 422, email="ann@example.org\nBcc: bob@example.org")
    assert "needs an e-mail address" in ann.call("PATCH", "/me", 422, turn_mail=True)
    assert "only to these hosts" in ann.call("PATCH", "/me", 422, webhook=site.url)
    guest.call("PATCH", "/me", 403, email="guest@example.org")


@pytest.mark.parametrize(("style", "key"), [("raw", "notices"), ("discord", "content"), ("slack", "text")])
def test_a_webhook_is_called_at_once(site, later, style, key):
    ann = site.account("Ann")
    ann.call("PATCH", "/me", webhook=f"http://127.0.0.1:{site.hooks.server_port}/hook?key=1", webhook_format=style)
    table = ann.open("pig", "me", "bot:random")
    [(path, body)] = later(0)
    assert (path, site.hooks.agent[:10]) == ("/hook?key=1", "Playbench/")
    assert all(words in str(body[key]) for words in ("Pig has begun", "It is your turn in Pig", id_of(table)))


def test_a_failing_webhook_backs_off_and_is_disabled_after_a_day(site, later):
    ann = site.account("Ann")
    ann.call("PATCH", "/me", webhook=f"http://127.0.0.1:{site.hooks.server_port}/broken")
    ann.open("pig", "me", "bot:random")
    assert later(0)
    for minutes in (1, 2, 4, 8, 16, 32, 60, 60):
        assert (len(later(minutes * MINUTE - 1)), len(later(1))) == (0, 1)
    assert ann.get("/me")["webhook"]
    later(DAY)
    assert ann.get("/me")["webhook"] == ""
    assert later(DAY) == []


@on_sqlite
def test_a_webhook_that_is_not_found_is_removed_at_once(site, later):
    ann = site.account("Ann")
    ann.call("PATCH", "/me", webhook=f"http://127.0.0.1:{site.hooks.server_port}/deleted")
    ann.open("pig", "me", "bot:random")
    assert len(later(0)) == 1
    assert (ann.get("/me")["webhook"], later(MINUTE)) == ("", [])


@contextmanager
def smtp_with_login(**options):
    """A function that sends a mail with a password, and the logins that the server has been given."""

    def check(server, session, envelope, mechanism, login):
        logins.append((login.login.decode(), login.password.decode(), session.ssl is not None))
        return AuthResult(success=login.password != "fälsch".encode(), handled=False)

    def send(password):
        settings = Settings(smtp=f"smtp://ann:{password}@127.0.0.1:{server.port}")
        send_mail(settings, "bob@example.org", [_Notice("your_turn", "t", "It is your turn", "")])

    logins = []
    server = Controller(
        Sink(), "127.0.0.1", free_port(), server_hostname="localhost", ready_timeout=60, authenticator=check, **options
    )
    server.start()
    try:
        yield send, logins
    finally:
        server.stop()


def test_a_password_is_never_sent_unencrypted():
    with smtp_with_login(auth_require_tls=False) as (send, logins), pytest.raises(OSError, match="no STARTTLS"):
        send("secret")
    assert logins == []
    with pytest.raises(InputError, match="write / as %2F"):
        parse_smtp_url("smtp://ann:12/34@localhost")


@pytest.mark.parametrize("lacking", ["LOGIN", "PLAIN"])
def test_a_password_may_have_any_letters(lacking, write, monkeypatch):
    need(shutil.which("openssl"), "OpenSSL")
    making = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout key -out certificate"
    subprocess.run(["openssl", *making.split(), "-addext", "subjectAltName=IP:127.0.0.1"], check=True)
    monkeypatch.setenv("SSL_CERT_FILE", "certificate")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain("certificate", "key")
    with smtp_with_login(tls_context=context, auth_exclude_mechanism=[lacking]) as (send, logins):
        send("plain"), send("sésame 芝麻"), send("s%C3%A9same")
        with pytest.raises(OSError, match="535"):
            send("fälsch")
    assert logins == [("ann", password, True) for password in ("plain", "sésame 芝麻", "sésame", "fälsch")]
