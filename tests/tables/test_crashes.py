"""Two servers on one database, killed at random moments. `TABLES=200 KILLS=20` makes it the full test."""

import os
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
from hosting import Person, Server, id_of
from support import wait_until

import playbench
from playbench.server.settings import Settings
from playbench.tables.service import TableService
from playbench.tables.store import Journal

TABLES, KILLS = int(os.environ.get("TABLES", 8)), int(os.environ.get("KILLS", 2))
PARAMS = {"highest_card": 14, "set_aside": 4}
MIN_MOVES = 8


def wait_slowly(condition):
    """Poll slowly until a condition holds, as a dead server's claims take seconds to lapse."""
    for tries in range(600):
        if value := condition():
            return value
        time.sleep(min(0.5, 0.02 * 1.5**tries))
    raise AssertionError("waited in vain")


class CrashTest:
    """Hands out moves in batches, so that each kill falls amid traffic and the games outlast all the kills."""

    def __init__(self, servers):
        self.servers, self.luck = servers, random.Random(1)
        self.rations, self.moves, self.breaks = threading.Semaphore(0), [], []

    def rage(self):
        ration = TABLES * MIN_MOVES // KILLS
        try:
            for kill in range(KILLS):
                moment = len(self.moves) + self.luck.randrange(1, max(2, ration // 2))
                self.rations.release(ration)
                wait_until(lambda moment=moment: len(self.moves) >= moment, 120)
                victim = self.servers[kill % 2]
                victim.kill()
                victim.start()
        finally:
            self.rations.release(10**6)

    def call(self, person, method, path, body=None):
        """Send a request again until some server answers, as a real client would."""

        def attempt():
            try:
                return [person.http.request(method, f"{self.luck.choice(self.servers).url}/api{path}", json=body)]
            except httpx.TransportError:
                self.breaks.append(path)

        return wait_slowly(attempt)[0]

    def play(self, table, people):
        """Return the step, seat and choice of each acknowledged move, and how many more were found to be made."""
        acknowledged, unheard = [], 0

        def look():
            view = self.call(people[0], "GET", table).json()
            waiting = [at for at, seat in enumerate(view["seats"]) if seat["is_waited_for"] and not seat["is_bot"]]
            return (waiting or view["status"] == "ended") and (view, waiting)

        while True:
            view, waiting = wait_slowly(look)
            if not waiting:
                return acknowledged, unheard
            seat = waiting[0]
            choice = self.luck.choice(["take", "refuse"] if view["position"]["players"][seat]["chips"] else ["take"])
            self.rations.acquire()
            reply = self.call(people[seat], "POST", f"{table}/moves", {"version": view["version"], "choice": choice})
            self.moves.append(reply.status_code)
            if reply.status_code == 200:
                acknowledged.append((reply.json()["step"], seat, choice))
            else:
                assert (reply.status_code, f"{table}/moves" in self.breaks) == (409, True), reply.text
                unheard += 1


def test_no_move_is_lost_or_doubled_and_ratings_settle_once(new_database, tmp_path):
    address, luck = new_database(), random.Random(2)
    options = ["--db", address, "--no-bundled", "--game", "no-thanks", "--bot-pause", 0.01]
    with Server(tmp_path / "0.log", *options) as one, Server(tmp_path / "1.log", *options) as two:
        crowd = [Person(one.url, f"Player {number}") for number in range(max(4, TABLES // 4))]
        seated = {}
        for number in range(TABLES):
            people = luck.sample(crowd, 2 + number % 2)
            seats = ["me", "open", "open" if number % 2 else "bot:random"]
            params = {} if number % 8 == 1 else PARAMS  # a short game is unrated
            seated[people[0].open("no-thanks", *seats, joined_by=people[1:], params=params)] = people
        storm = CrashTest([one, two])
        with ThreadPoolExecutor(9) as threads:
            raging = threads.submit(storm.rage)
            outcomes = list(threads.map(storm.play, seated, seated.values()))
            raging.result()
        standings = {person: person.get("/me") for person in crowd}
        assert "Traceback" not in one.log + two.log
    assert storm.breaks

    played, rated, elo = Counter(), Counter(), Counter()
    with TableService(address, Settings()) as service:
        for (path, people), (acknowledged, unheard) in zip(seated.items(), outcomes, strict=True):
            table = service.store.load(id_of(path))
            assert (table.status, table.is_cancelled) == ("ended", False)
            moves = Journal(service.database).moves(table.id, 0, table.step)
            stored = [(step, seat, move["choice"]) for step, (seat, move) in enumerate(moves, 1)]
            assert set(acknowledged) <= set(stored)
            assert sum(seat < len(people) for _, seat, _ in stored) == len(acknowledged) + unheard
            match = playbench.start("no-thanks", players=3, seed=table.seed, params=table.params)
            for _, seat, choice in stored:
                match.answer(seat, choice)
            assert match.is_over
            assert [player["score"] for player in match.view()["players"]] == [seat.score for seat in table.seats]
            for person, seat in zip(people, table.seats, strict=False):
                played[person] += 1
                rated[person] += table.is_rated
                elo[person] += seat.elo_change or 0
    assert sum(rated.values()) >= 3
    for person, me in standings.items():
        assert me["karma"] == min(100, 75 + played[person])
        assert me["ratings"] == ({"no-thanks": {"elo": elo[person], "games": rated[person]}} if rated[person] else {})
    print(
        f"{len(storm.moves):,} moves, {len(storm.breaks):,} broken calls, {storm.moves.count(409)} stored but not heard"
    )
