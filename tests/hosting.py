"""What the tests of live tables share: real servers and databases, and people to call them."""

import itertools
import os
import re
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

import httpx
import pytest
from support import COMMAND, ROOT, need, wait_until
from typer.testing import CliRunner

from playbench.cli import app
from playbench.lab.service import Lab
from playbench.lab.settings import LabSettings
from playbench.server.database import Database
from playbench.server.settings import Settings
from playbench.tables.engines.npm import InstallSpec, install_engine
from playbench.tables.engines.pool import Watchdog
from playbench.tables.service import TableService
from playbench.web.app import listen, make_server

GAMES = ROOT / "tests" / "tables" / "games"
ENGINES = {
    "tally": InstallSpec(
        str(ROOT / "tests" / "tables" / "engines" / "tally"), [2, 3], module="engine.js", options={"lazy": False}
    ),
    "container": InstallSpec("container-engine@1.0.4", [3, 4, 5], bots="dist/src/engine.js"),
    "take6": InstallSpec(
        "take6-engine@0.5.1",
        list(range(2, 11)),
        bots="dist/index.js",
        viewer="@gaia-project/take6-viewer@0.3.8",
        viewer_needs=["vue@2"],
        options={"points": 66, "handSize": 10},
    ),
}
PASSWORD = "correct horse"

on_sqlite = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
"""For a costly test of `site` to which the kind of database makes no difference."""

_numbers = itertools.count()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def postgresql():
    """Start a server of our own, on loopback. Yield a function that makes an empty database and returns its URL."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    need(initdb, "PostgreSQL")
    import psycopg

    programs, port = Path(initdb).resolve().parent, free_port()
    url = f"postgresql://playbench@127.0.0.1:{port}"

    def new_database():
        name = f"test{next(_numbers)}"
        with psycopg.connect(f"{url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{url}/{name}"

    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder, "check": True, "stdout": subprocess.DEVNULL, "timeout": 120}
        if os.geteuid() == 0:  # it refuses to run as root
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        subprocess.run(
            [programs / "initdb", "-D", "data", "-U", "playbench", "-A", "trust", "-E", "UTF8", "-N"], **options
        )
        control = [programs / "pg_ctl", "-D", "data", "-l", "log", "-o", f"-p {port} -h 127.0.0.1 -k {folder}"]
        subprocess.run([*control, "start"], **options)
        try:
            yield new_database
        finally:
            subprocess.run([*control, "-m", "immediate", "stop"], **options)


@cache
def _migrated():
    with tempfile.TemporaryDirectory() as folder:
        Database(f"{folder}/empty.db").close()
        return Path(folder, "empty.db").read_bytes()


def prepare_database(address):
    """Return a database's address. A missing SQLite file is copied from a template, to spare it the migrations."""
    if "://" not in str(address) and not Path(address).exists():
        Path(address).write_bytes(_migrated())
    return str(address)


class FakeClock:
    """A clock that moves only when `now` is set."""

    def __init__(self):
        self.now = float(int(time.time()))

    def __call__(self):
        return self.now


@contextmanager
def serving(service, lab=None, simulator=None):
    """Run a real server for `service` in a thread of this process, and yield its address."""
    with listen("127.0.0.1", 0) as listener:
        url, server = f"http://127.0.0.1:{listener.getsockname()[1]}", make_server(service, listener, lab, simulator)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            wait_until(lambda: server.started)
            yield url
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def frozen_server(database, *games):
    """Yield the address of a server on which no bot moves and nobody's time runs out, however old its database."""
    with (
        TableService(str(database), Settings()) as service,
        serving(service, Lab(service.database, LabSettings())) as url,
    ):
        service.library.offer(games)
        yield url


class Server:
    """`playbench serve`, in a process of its own."""

    def __init__(self, log, *arguments, port=None):
        self._command = [*COMMAND, "serve", "--port", str(port or free_port()), *map(str, arguments)]
        self._log = Path(log)
        self.url = f"http://127.0.0.1:{self._command[len(COMMAND) + 2]}"

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.process.terminate()
        self.process.wait(60)

    def start(self):
        begun = len(re.findall("Playbench is at", self.log))
        with self._log.open("a") as log:
            self.process = subprocess.Popen(self._command, stderr=log)
        wait_until(lambda: self.process.poll() is not None or len(re.findall("Playbench is at", self.log)) > begun, 180)
        assert self.process.poll() is None, self.log
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def log(self):
        return self._log.read_text() if self._log.exists() else ""


class Person:
    """An API client, anonymous if it has no name. Each call checks the status of its reply, and returns the JSON."""

    def __init__(self, url, name=None, password=None):
        self.http = httpx.Client(base_url=f"{url}/api", timeout=120, trust_env=False, verify=False)
        self.received = []
        self.name = name and (f"{name}{next(_numbers)}" if password else name)
        if name:
            login = (
                self.post("/accounts", name=self.name, password=password)
                if password
                else self.post("/guests", name=name)
            )
            self.token = login["token"]
            self.http.headers["Authorization"] = f"Bearer {self.token}"
            self.received.clear()

    def call(self, method, path, status=200, /, **body):
        reply = self.http.request(method, path, **{"params" if method == "GET" else "json": body})
        self.received.append(reply.text)
        assert reply.status_code == status, reply.text
        return reply.json() if status == 200 else reply.json()["detail"]

    def get(self, path, status=200, /, **query):
        return self.call("GET", path, status, **query)

    def post(self, path, status=200, /, **body):
        return self.call("POST", path, status, **body)

    def put(self, path, status=200, /, **body):
        return self.call("PUT", path, status, **body)

    def open(self, game, *seats, joined_by=(), **plan):
        """Create a table, and return its path."""
        table = f"/tables/{self.post('/tables', game=game, seats=seats, **plan)['id']}"
        for person in joined_by:
            person.post(f"{table}/join")
        return table

    def move(self, table, choice, status=200):
        return self.post(f"{table}/moves", status, version=self.get(table)["version"], choice=choice)

    def chat(self, table):
        return [line["text"] for line in self.get(f"{table}/chat")]


def id_of(table):
    return table.rpartition("/")[2]


@cache
def npm_edition(game):
    """Return an edition and its archive. The published engines come from npm, once for each test process."""
    need(shutil.which("node") and shutil.which("npm"), "Node")
    with closing(Watchdog()) as watchdog:
        return install_engine(ENGINES[game], watchdog)


def command(*arguments, stdin=None):
    """Run a command that returns by itself, without the seconds that a new server process takes to start."""
    return CliRunner().invoke(app, list(map(str, arguments)), stdin, {"COLUMNS": "200"}, catch_exceptions=False)
