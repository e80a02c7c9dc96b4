"""Hidden Rules experiments under load, beside a bare FastAPI route that commits one row. It stays on loopback.

`python benchmarks/experiments.py` measures on SQLite, and then on a PostgreSQL server that it starts.
"""

import asyncio
import csv
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter, deque
from itertools import count
from pathlib import Path
from urllib.parse import urlencode

import pytest
import tables
from timing import ROUNDS, print_heading, print_ratio

CROWD, LISTS = 200, 8
HEADINGS = (
    "rule_id,max_boards,min_objects,max_objects,feedback_switches,min_points,max_points,b,x2_likelihood,x4_likelihood"
)
BUCKETS = {"BLUE": 0, "YELLOW": 1, "RED": 2, "BLACK": 3}

_numbers = count()


def write_plans(folder):
    """Boards of 9 pieces, and an assistant. The plan `long` has one series, and `crowd` several lists."""
    files = {
        "rules/colors.txt": " ".join(f"(color:{color}, bucket:{bucket})" for color, bucket in BUCKETS.items()),
        "modifiers/assist.csv": "bot_assist,pseudo_halftime\npseudo,10",
        "trial-lists/long/list.csv": f"{HEADINGS}\ncolors,10,9,9,fixed,2,10,1.5,1000,1000000",
    }
    files |= {
        f"trial-lists/crowd/{n}.csv": f"{HEADINGS}\ncolors,2,9,9,fixed,2,10,1.5,1000,1000000" for n in range(LISTS)
    }
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


class Participant:
    """Half of their moves are wrong. `answered` has each attempt that the server has confirmed."""

    def __init__(self, server, plan):
        self.server, self.plan, self.name = server, plan, f"p{next(_numbers)}"
        self.episode, self.shown, self.answered, self._luck = None, None, [], random.Random(self.name)

    async def call(self, route, **fields):
        return await self.server.call(f"/lab/game-data/GameService2/{route}?{urlencode(fields)}&playerId={self.name}")

    async def move(self):
        """After registering or starting an episode, if need be. False once the plan is done."""
        if self.shown is None:
            await self.call("player", exp=self.plan)
        if self.shown is None or self.shown["finishCode"]:
            if (reply := await self.call("newEpisode"))["alreadyFinished"]:
                return False
            self.episode, self.shown = reply["episodeId"], reply["display"]
        piece, number = self.shown["board"]["value"][0], self.shown["numMovesMade"]
        bucket = (BUCKETS[piece["color"]] + self._luck.randrange(2)) % 4
        self.shown = await self.call("move", episode=self.episode, cnt=number, id=piece["id"], bid=bucket)
        assert self.shown["code"] in (0, 4), self.shown
        self.answered.append((self.episode, str(number), str(piece["id"]), str(bucket), str(self.shown["code"])))
        return True


class Patient:
    """A server that is called again until it answers, as a participant would reload."""

    def __init__(self, server):
        self.server, self.failures = server, 0

    async def call(self, path):
        for _ in range(600):
            try:
                return await self.server.call(path)
            except (OSError, asyncio.IncompleteReadError):
                self.failures += 1
                await asyncio.sleep(0.2)
        raise TimeoutError("The server did not come back.")


async def throughput(server, bare):
    """Registrations and new episodes take their time too, but do not count."""
    idle = deque(Participant(server, "P:long:assist") for _ in range(tables.CLIENTS))

    async def move():
        participant = idle.popleft()
        while not await participant.move():
            participant = Participant(server, participant.plan)
        idle.append(participant)

    ours, theirs = [], []
    for _ in range(ROUNDS):
        ours.append(await tables.load(server, move))
        theirs.append(await tables.load(bare, lambda: bare.call("/moves", {"version": 1, "choice": "take"})))
    print_heading("What", "Playbench", "Baseline", "Its figure", "Ratio")
    for unit, own, other in zip(("a second", "a CPU second"), *map(tables.middle, (ours, theirs)), strict=False):
        print_ratio(f"Assisted moves {unit}, {tables.CLIENTS} clients", own, "bare route", other)


async def crowd(command):
    """All play at once, and the server is killed when they are about a third of the way."""

    async def play(participant):
        while await participant.move():
            pass

    with tables.running(command) as first:
        patient, began = Patient(first), time.perf_counter()
        people = [Participant(patient, "P:crowd:assist") for _ in range(CROWD)]
        playing = asyncio.gather(*map(play, people))
        while sum(len(one.answered) for one in people) < 12 * CROWD and not playing.done():
            await asyncio.sleep(0.01)
        first._process.kill()
    with tables.running(command) as patient.server:
        await playing
    print(
        f"\n{CROWD} participants took {time.perf_counter() - began:.0f} s, and tried {patient.failures:,} calls again."
    )
    return people


def audit(people, database, out):
    export = ["lab", "export", f"--db={database}", f"--out={out}", "--plan=P:crowd:assist"]
    subprocess.run([sys.executable, "-m", "playbench", *export], check=True)

    def rows(name):
        return list(csv.DictReader(Path(out, name).read_text().splitlines()))

    answered = Counter(attempt for one in people for attempt in one.answered)
    stored = Counter(
        tuple(row[column] for column in ("episodeId", "moveNo", "objectId", "bucketId", "code"))
        for one in people
        for row in rows(f"detailed-transcripts/{one.name}.detailed-transcripts.csv")
    )
    lists = Counter(row["trialListId"] for row in rows("PlayerInfo.csv") if row["completionCode"])
    lost, extra = (answered - stored).total(), (stored - answered).total()
    print(f"Of {answered.total():,} attempts, {lost} were lost, and {extra} more were stored.")
    print(f"Completion codes by list: {sorted(lists.values())}")


def measure(url=None):
    with tempfile.TemporaryDirectory() as folder:
        write_plans(folder)
        database = url or f"{folder}/lab.db"
        serve = [
            "-m",
            "playbench",
            "serve",
            "--port={port}",
            "--no-bundled",
            f"--lab-data={folder}",
            f"--db={database}",
        ]
        with (
            tables.running(serve) as server,
            tables.running([tables.__file__, "bare", "{port}", url or f"{folder}/bare.db"]) as bare,
        ):
            asyncio.run(throughput(server, bare))
        audit(asyncio.run(crowd(serve)), database, f"{folder}/out")


def main():
    sys.path.append(str(Path(__file__).parent.parent / "tests"))
    from hosting import postgresql

    print("SQLite")
    measure()
    print("\nPostgreSQL")
    try:
        with postgresql() as new_database:
            measure(new_database())
    except pytest.skip.Exception as reason:
        print(reason)


if __name__ == "__main__":
    main()
