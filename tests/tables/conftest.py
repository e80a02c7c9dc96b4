"""Every test that takes `site` runs on SQLite and on PostgreSQL. Its clock and its scheduler move only when told."""

import email
import email.policy
import json
import threading
from contextlib import ExitStack
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from aiosmtpd.controller import Controller
from argon2 import PasswordHasher
from hosting import GAMES, PASSWORD, FakeClock, Person, free_port, id_of, postgresql, serving

from playbench.server.settings import Settings
from playbench.tables.service import TableService


@pytest.fixture(scope="package")
def _stack():
    """Servers last until this folder's last test. A fixture with a parameter would be rebuilt whenever that changed."""
    with ExitStack() as stack:
        yield stack


@pytest.fixture(scope="package")
def _databases(_stack, tmp_path_factory):
    server = cache(lambda: _stack.enter_context(postgresql()))
    return {"sqlite": lambda: str(tmp_path_factory.mktemp("database") / "tables.db"), "postgresql": lambda: server()()}


@pytest.fixture(params=["sqlite", "postgresql"])
def new_database(request, _databases):
    """A function that returns the address of an empty database."""
    return _databases[request.param]


class SmtpHandler:
    def __init__(self):
        self.messages, self.port = [], free_port()

    async def handle_DATA(self, server, session, envelope):  # noqa: N802 (aiosmtpd's name)
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


class WebhookHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.calls.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        self.server.agent = self.headers["User-Agent"]
        self.send_response({"/broken": 500, "/deleted": 404}.get(self.path, 204))
        self.end_headers()

    def log_message(self, *words):
        pass


class Site:
    def __init__(self, address, stack):
        self.address, self.clock, self.mailbox = address, FakeClock(), SmtpHandler()
        smtp = Controller(
            self.mailbox, hostname="127.0.0.1", port=self.mailbox.port, server_hostname="localhost", ready_timeout=60
        )
        smtp.start()
        stack.callback(smtp.stop)
        self.hooks = stack.enter_context(HTTPServer(("127.0.0.1", 0), WebhookHandler))
        self.hooks.calls = []
        threading.Thread(target=self.hooks.serve_forever, daemon=True).start()
        stack.callback(self.hooks.shutdown)
        settings = Settings(
            url="http://localhost",
            smtp=f"smtp://127.0.0.1:{self.mailbox.port}",
            webhook_hosts=(f"127.0.0.1:{self.hooks.server_port}",),
            now=self.clock,
        )
        self.service = stack.enter_context(TableService(address, settings))
        self.service.accounts._hasher = PasswordHasher(time_cost=1, memory_cost=64, parallelism=1)  # cheap, and weak
        self.service.library.offer(
            ["no-thanks", "pig", "kuhn-poker", *(str(GAMES / name) for name in ("spies.py", "faulty.py"))]
        )
        self.url = stack.enter_context(serving(self.service))

    def guests(self, count):
        return [Person(self.url, name) for name in ["Ann", "Bob", "Cy", "Di"][:count]]

    def account(self, name):
        return Person(self.url, name, PASSWORD)

    def anonymous(self):
        return Person(self.url)

    def wait(self, seconds, table):
        """Let time pass, and run the tasks due at a table. Return how many were done."""
        self.clock.now += seconds
        return self.service.tasks.run(id_of(table))

    def stored(self, table):
        return self.service.store.load(id_of(table))

    def play_out(self, table, people, choose=lambda decision: decision["options"][0]):
        for _ in range(1000):
            self.wait(1.5, table)
            for person in people:
                if (view := person.get(table))["status"] == "ended":
                    return view
                if view["decision"]:
                    person.post(f"{table}/moves", version=view["version"], choice=choose(view["decision"]))
        raise AssertionError("the game did not end")


@pytest.fixture(scope="package")
def _sites(_stack):
    return cache(lambda new_database: Site(new_database(), _stack))


@pytest.fixture
def site(_sites, new_database):
    return _sites(new_database)
