"""What a move costs late in a round of 10,000, against what it costs early in that round."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from timing import print_heading, print_row, ratio, rounded

import playbench
from playbench.envs import gymnasium_env, pettingzoo_env
from playbench.server.settings import Settings
from playbench.tables.model import TableRequest
from playbench.tables.service import TableService

RULES = """
from playbench import Game

class Marathon(Game):
    def play_round(self):
        for step in range(30_000):
            player = self.players[step % 2]
            player.score += player.choose("pace", [1, 2])

    def is_over(self):
        return self.round == 1

@Marathon.strategy
def default(game, me):
    return 2
"""
EARLY, LATE, SAMPLE = 100, 9_500, 500

Move = Callable[[], object]


def match_of(game: str) -> Move:
    def move() -> None:
        seat = match.decisions[0].seat
        match.answer(seat, match.suggest(seat, "default").choice)
        match.view(seat, history=8)

    match = playbench.start(game)
    return move


def gymnasium_of(game: str) -> Move:
    env = gymnasium_env(game)
    env.reset(seed=1)
    return lambda: env.step(0)


def pettingzoo_of(game: str) -> Move:
    env = pettingzoo_env(game)
    env.reset(seed=1)
    return lambda: (env.last(), env.step(0))


@contextmanager
def tables_of(game: str) -> Iterator[Callable[[str], Move]]:
    def table_of(_: str) -> Move:
        def move() -> None:
            nonlocal table
            user = users[table.step % 2]
            table, state, _ = service.play.move(user, table.id, table.version, 1)
            service.views.view(table, user, state)

        table = service.lobby.create(users[0], TableRequest(game="marathon", seats=["me", "open"]))
        table = service.lobby.join(users[1], table.id)
        return move

    with TableService(str(Path(game).with_name("tables.db")), Settings()) as service:
        service.library.offer([game])
        users = [service.accounts.add_guest(name) for name in ("Ann", "Bob")]
        yield table_of


def compare(what: str, begin: Callable[[str], Move], game: str) -> None:
    """Time two games by turns, so that a busy spell slows both alike."""
    moves, seconds = {EARLY: begin(game), LATE: begin(game)}, {EARLY: [], LATE: []}
    for count, move in moves.items():
        for _ in range(count):
            move()
    for _ in range(SAMPLE):
        for count, move in moves.items():
            began = time.perf_counter()
            move()
            seconds[count].append(time.perf_counter() - began)
    early, late = (1000 * statistics.median(times) for times in seconds.values())
    print_row(what, f"{rounded(early)} ms", f"{rounded(late)} ms", ratio(late, early))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(game := f"{folder}/marathon.py").write_text(RULES, encoding="utf-8")
        print_heading("What", f"After {EARLY:,}", f"After {LATE:,}", "Ratio")
        with tables_of(game) as table_of:
            compare("A stored move at a table, and its view", table_of, game)
        compare("A `Match`: a strategy's answer, and a view", match_of, game)
        compare("A Gymnasium step, with a bot's reply", gymnasium_of, game)
        compare("A PettingZoo step", pettingzoo_of, game)


if __name__ == "__main__":
    main()
