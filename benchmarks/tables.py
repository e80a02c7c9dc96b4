"""Moves at live tables, beside a bare FastAPI route that commits one row. All traffic stays on loopback.

python benchmarks/tables.py [DATABASE_URL]
"""

import asyncio
import json
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from contextlib import contextmanager

import psutil
from timing import ROUNDS, print_heading, print_ratio, print_row, ratio, rounded

CLIENTS = 8
MOVES_A_ROUND = 1000
LONG_GAME = 5000


def serve_bare(port, address):
    """The same server, database and durability as ours."""
    import sqlalchemy as sql
    import uvicorn
    from fastapi import FastAPI
    from pydantic import BaseModel

    from playbench.server.database import Database

    class Move(BaseModel):
        version: int
        choice: str

    app, database = FastAPI(), Database(address)
    rows = sql.Table("bare", sql.MetaData(), sql.Column("version", sql.Integer), sql.Column("choice", sql.Text))
    insert = rows.insert()
    with database.writing() as connection:
        rows.create(connection, checkfirst=True)

    @app.post("/moves")
    def move(body: Move):
        database.write(insert, version=body.version, choice=body.choice)
        return {"stored": True}

    uvicorn.run(app, port=int(port), log_level="warning", access_log=False)


class Server:
    def __init__(self, port, process):
        self.port, self._process, self._idle = port, psutil.Process(process.pid), []

    def cpu_seconds(self):
        """Its own, and its engines'."""
        return sum(sum(one.cpu_times()[:2]) for one in [self._process, *self._process.children(recursive=True)])

    async def call(self, path, body=None, token="", method="POST"):
        """HTTP by hand, since a library's client would cost more than the server."""
        reader, writer = link = (
            self._idle.pop() if self._idle else await asyncio.open_connection("127.0.0.1", self.port)
        )
        content, login = json.dumps(body), f"Authorization: Bearer {token}\r\n" * bool(token)
        head = f"Host: localhost\r\n{login}Content-Type: application/json\r\nContent-Length: {len(content)}"
        writer.write(f"{method} {path} HTTP/1.1\r\n{head}\r\n\r\n{content}".encode())
        headers = await reader.readuntil(b"\r\n\r\n")
        reply = await reader.readexactly(int(headers.partition(b"content-length: ")[2].split()[0]))
        assert headers.startswith(b"HTTP/1.1 200"), reply
        self._idle.append(link)
        return json.loads(reply)

    def hang_up(self):
        """Before a rest, in which the server would."""
        while self._idle:
            self._idle.pop()[1].close()


@contextmanager
def running(command):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen(
        [sys.executable, *(word.format(port=port) for word in command)], stderr=subprocess.DEVNULL
    ) as process:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield Server(port, process)
        finally:
            process.terminate()


class Players:
    """Three guests, who play at every table in turn."""

    def __init__(self, server, tokens):
        self.server, self.tokens, self.views, self._luck = server, tokens, deque(), random.Random(1)

    async def sit_down(self, game="no-thanks", **params):
        plan = {"game": game, "seats": ["me", "open", "open"], "params": params}
        view = await self.server.call("/api/tables", plan, self.tokens[0])
        for token in self.tokens[1:]:
            view = await self.server.call(f"/api/tables/{view['id']}/join", None, token)
        return view

    async def fill(self, tables):
        while len(self.views) < tables:
            self.views.append(await self.sit_down())

    async def move_at(self, view):
        seat = next(at for at, one in enumerate(view["seats"]) if one["is_waited_for"])
        if view["game"] == "pig":
            choice = self._luck.choice(["roll", "hold"])
        else:
            choice = "refuse" if view["position"]["players"][seat]["chips"] and self._luck.random() < 0.8 else "take"
        move = {"version": view["version"], "choice": choice}
        return await self.server.call(f"/api/tables/{view['id']}/moves", move, self.tokens[seat])

    async def move(self):
        if (view := await self.move_at(self.views.popleft()))["status"] == "active":
            self.views.append(view)


async def load(server, request, clients=CLIENTS, count=MOVES_A_ROUND):
    """Requests a second, requests a CPU second, and the 95th percentile in milliseconds."""
    latencies = []

    async def client():
        for _ in range(count // clients):
            began = time.perf_counter()
            await request()
            latencies.append(1000 * (time.perf_counter() - began))

    began, used = time.perf_counter(), server.cpu_seconds()
    await asyncio.gather(*(client() for _ in range(clients)))
    seconds, used = time.perf_counter() - began, server.cpu_seconds() - used
    server.hang_up()
    return count / seconds, count / max(used, 0.01), statistics.quantiles(latencies, n=20)[-1]


def middle(trials):
    return [statistics.median(figures) for figures in zip(*trials, strict=True)]


async def throughput(players, bare, tables):
    ours, theirs = [], []
    for _ in range(ROUNDS):
        await players.fill(tables)
        ours.append(await load(players.server, players.move))
        theirs.append(await load(bare, lambda: bare.call("/moves", {"version": 1, "choice": "take"})))
    (rate, per_cpu, _), (bare_rate, bare_per_cpu, _) = middle(ours), middle(theirs)
    print_ratio(f"Moves a second, {tables:,} tables", rate, "bare route", bare_rate)
    print_ratio("The same a CPU second, with the engine's", per_cpu, "bare route", bare_per_cpu)


async def beside_a_search(players, tables):
    """The bot is given twice the time that a trial should take. One counts only if it was thinking throughout."""
    server, token, calm, busy = players.server, players.tokens[0], [], []
    for _ in range(4 * ROUNDS):
        await players.fill(tables)
        quiet = await load(server, players.move, count=MOVES_A_ROUND // 2)
        seconds, began = min(50, 2 + MOVES_A_ROUND / quiet[0]), time.monotonic()
        plan = {"game": "no-thanks", "seats": [f"bot:mcts:seconds={seconds:.1f}", "me", "bot:random"]}
        path = f"/api/tables/{(await server.call('/api/tables', plan, token))['id']}"
        await asyncio.sleep(1)
        trial = await load(server, players.move, count=MOVES_A_ROUND // 2)
        if (await server.call(path, method="GET"))["step"] == 0:
            calm, busy = [*calm, quiet], [*busy, trial]
        await server.call(f"{path}/cancel", None, token)
        server.hang_up()
        await asyncio.sleep(began + seconds + 1 - time.monotonic())
        if len(busy) == ROUNDS:
            break
    what = f"95th percentile while a bot searches, {tables:,} tables"
    if busy:
        print_cost(what, middle(busy)[2], "no bot", middle(calm)[2])
    else:
        print(f"| {what} | Not measured: the bot moved before each trial ended | | | |", flush=True)


async def long_game(players):
    old = await players.sit_down("pig", goal=10**9)
    for _ in range(LONG_GAME):
        old = await players.move_at(old)
    views, costs = [old, await players.sit_down("pig", goal=10**9)], ([], [])
    for turn in range(600):
        began = time.perf_counter()
        views[turn % 2] = await players.move_at(views[turn % 2])
        costs[turn % 2].append(1000 * (time.perf_counter() - began))
    late, early = map(statistics.median, costs)
    print_cost(f"A move after {LONG_GAME:,} others", late, "in a new game", early)


def print_cost(what, ours, baseline, theirs):
    print_row(what, f"{rounded(ours)} ms", baseline, f"{rounded(theirs)} ms", ratio(ours, theirs))


async def measure(server, bare):
    players = Players(server, [(await server.call("/api/guests", {"name": name}))["token"] for name in "ABC"])
    print_heading("What", "Playbench", "Baseline", "Its figure", "Ratio")
    for tables in (200, 2000):
        await throughput(players, bare, tables)
        await beside_a_search(players, tables)
    await long_game(players)


def main(url=None):
    with (
        tempfile.TemporaryDirectory() as folder,
        running(
            ["-m", "playbench", "serve", "--port={port}", "--bot-pause=0", f"--db={url or f'{folder}/tables.db'}"]
        ) as server,
        running([__file__, "bare", "{port}", url or f"{folder}/bare.db"]) as bare,
    ):
        asyncio.run(measure(server, bare))


if __name__ == "__main__":
    serve_bare(*sys.argv[2:]) if sys.argv[1:2] == ["bare"] else main(*sys.argv[1:])
