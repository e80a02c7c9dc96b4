"""Search against OpenSpiel's, at equal CPU time a move: `python benchmarks/search_peers.py`.

Each game is played in both toolkits at once. Ours imagines a fixed number of games. The peer gets as many simulations
as make its mean time the same, by what both have taken so far.
"""

import time
from pathlib import Path
from statistics import fmean, stdev

import pyspiel
from learned_bots import play_here
from timed_bots import TimedBot
from timing import print_heading, print_row, rounded

from playbench import games
from playbench.core.game import shares_of
from playbench.core.referee import Bot
from playbench.loader.job import make_job


class Table:
    """OpenSpiel's copy of the game under way, and what its search has taken."""

    def __init__(self, ours: list[TimedBot]) -> None:
        self.ours = ours
        self.game = self.state = None
        self.seconds: list[float] = []
        self.simulations = 0

    def follow(self, game) -> None:
        if game is not self.game:
            self.game, self.state = game, self.opening(game)

    def mean_of_ours(self) -> float:
        return fmean([seconds for bot in self.ours for seconds in bot.seconds] or [0.005])

    def search(self, seed: int) -> int:
        rate = self.simulations / sum(self.seconds) if self.seconds else 20_000
        simulations, began = max(10, round(rate * self.mean_of_ours())), time.process_time()
        action = self.peer(simulations, seed).step(self.state)
        self.seconds.append(time.process_time() - began)
        self.simulations += simulations
        return action


class ConnectFour(Table):
    def opening(self, game):
        return pyspiel.load_game("connect_four").new_initial_state()

    def action_of(self, column: int) -> int:
        return column - 1

    def peer(self, simulations: int, seed: int):
        """With the exploration constant and the solver that OpenSpiel's own examples default to."""
        rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
        return pyspiel.MCTSBot(self.state.get_game(), rollouts, 2.0, simulations, 1000, True, seed, False)


class Hearts(Table):
    """No cards are passed, since OpenSpiel 2.0's information set search crashes in passing them."""

    def opening(self, game):
        state = pyspiel.load_game("hearts").new_initial_state()
        state.apply_action(0)
        for cards in zip(*(player.hand for player in game.players), strict=True):
            for card in cards:
                state.apply_action(self.action_of(card))
        return state

    def action_of(self, card) -> int:
        return 4 * (card.rank - 2) + ["clubs", "diamonds", "hearts", "spades"].index(card.suit)

    def peer(self, simulations: int, seed: int):
        """Its rewards range over 26 points, and the exploration constant is scaled to that."""
        most_visits = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
        return pyspiel.ISMCTSBot(seed, pyspiel.RandomRolloutEvaluator(1, seed), 13.0, simulations, -1, most_visits)


class Seat(Bot):
    """Has our bot move, or with none the peer, and makes the same move in OpenSpiel's game."""

    def __init__(self, table: Table, bot: TimedBot | None) -> None:
        super().__init__()
        self.table, self.bot = table, bot
        self.looks_ahead, self.recalls_moves = True, bool(bot and bot.recalls_moves)

    def begin(self, key) -> None:
        super().begin(key)
        if self.bot:
            self.bot.begin(key)

    def choose(self, me, name, options, about) -> int:
        table = self.table
        table.follow(me._game)
        actions = [table.action_of(option) for option in options]
        assert sorted(actions) == table.state.legal_actions(), "The two games' rules differ."
        if self.bot:
            pick = self.bot.choose(me, name, options, about)
        else:
            pick = actions.index(table.search(self.chance.roll(2**30))) if len(options) > 1 else 0
        table.state.apply_action(actions[pick])
        return pick


def match(kind: type[Table], game: str, bot: str, deals: int, measure, **params) -> None:
    """Play each deal twice, with our bot in the even seats and in the odd. `measure` is told one of our seats."""
    job = make_job(game, params=params)
    table = kind([TimedBot(job, bot) for _ in range(job.players // 2)])
    seats = [seat for ours in table.ours for seat in (Seat(table, ours), Seat(table, None))]
    one_way = [measure(finished, seat) for finished, seat in play_here(job, seats, deals)]
    other_way = [measure(finished, 1 - seat % 2) for finished, seat in play_here(job, seats[::-1], deals)]
    figures = [fmean(pair) for pair in zip(one_way, other_way, strict=True)]
    result = f"{rounded(fmean(figures))} ± {1.96 * stdev(figures) / deals**0.5:.2g}"
    times = (f"{rounded(1000 * seconds)} ms" for seconds in (table.mean_of_ours(), fmean(table.seconds)))
    print_row(game, f"`{bot}`", 2 * deals, measure.__doc__, result, *times, table.simulations / len(table.seconds))


def wins(game, seat: int) -> float:
    """Wins, in %"""
    return 100 * shares_of(game)[seat]


def points_saved(game, seat: int) -> float:
    """Points fewer than the peer's, for each player and deal"""
    return sum(player.score * (1 if (player.seat - seat) % 2 else -1) for player in game.players) / 2


if __name__ == "__main__":
    print_heading("Game", "Bot", "Games", "Measure", "Result", "Our move", "The peer's move", "Its simulations")
    match(ConnectFour, "connect-four", "hard", 100, wins)
    learned = Path(games.__file__).with_name("hearts.bot")
    match(Hearts, "hearts", f"mcts:40:playout={learned}", 60, points_saved, first_pass="none")
