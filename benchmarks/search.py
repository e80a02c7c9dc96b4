"""Search at connect four, against OpenSpiel's: `python benchmarks/search.py`.

Each is given the same positions, which are all those of three games that Playbench's search plays against itself, and
1,000 simulations of one playout for each. All stop early once they have proven the outcome, so the simulations are
counted, not assumed. The seconds are CPU seconds.
"""

import time
from functools import partial

import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts
from rates import playing
from timing import medians, print_heading, print_ratio

from playbench.core.referee import Referee
from playbench.loader.job import make_job
from playbench.workers.loop import Outcomes, play_game

SIMULATIONS, GAMES = 1000, 3
BOT = f"mcts:{SIMULATIONS}"
GAME = pyspiel.load_game("connect_four")


class Recorder(Referee):
    """Keeps the position before each move, as a state of OpenSpiel's."""

    def __init__(self, game_class) -> None:
        super().__init__(game_class, [])
        self.positions: list[pyspiel.State] = []

    def set_up(self, game) -> None:
        self._state = GAME.new_initial_state()
        super().set_up(game)

    def choose(self, player, name, options, about, secret, framing) -> int:
        pick = super().choose(player, name, options, about, secret, framing)
        self.positions.append(self._state)
        self._state = self._state.child(options[pick] - 1)
        return pick


def self_played() -> tuple[list[pyspiel.State], int]:
    """Return the positions and the number of simulations in a run's first games, which are the same plain or native."""
    job = make_job("connect-four", bots=BOT)
    rules, lineups = job.factory(), job.lineups()
    recorder = Recorder(rules.game_class)
    for index in range(GAMES):
        play_game(rules, recorder, lineups, job.seed, index, Outcomes())
    return recorder.positions, recorder.heartbeat[0]


def cpp_bot() -> pyspiel.MCTSBot:
    """With the exploration constant and the solver that OpenSpiel's own examples default to."""
    return pyspiel.MCTSBot(GAME, pyspiel.RandomRolloutEvaluator(1, 1), 2.0, SIMULATIONS, 1000, True, 1, False)


def python_bot() -> mcts.MCTSBot:
    chance = np.random.RandomState(1)
    return mcts.MCTSBot(GAME, 2.0, SIMULATIONS, mcts.RandomRolloutEvaluator(1, chance), random_state=chance)


def openspiel(bot: pyspiel.MCTSBot | mcts.MCTSBot, positions: list[pyspiel.State]) -> float:
    began = time.process_time()
    simulations = sum(bot.mcts_search(state).explore_count for state in positions)
    return simulations / (time.process_time() - began)


def main() -> None:
    positions, simulations = self_played()
    with playing("connect-four", BOT, native=True, games=GAMES) as games_a_second:
        trials = {
            "ours": lambda: games_a_second() * simulations / GAMES,
            "C++": partial(openspiel, cpp_bot(), positions),
            "Python": partial(openspiel, python_bot(), positions[::7]),  # a sample, as it is so slow
        }
        rates = medians(trials)
    print_heading("Playbench", "Simulations a second", "Baseline", "Simulations a second", "Ratio")
    print_ratio(f"`{BOT}`, native", rates["ours"], "OpenSpiel's C++ MCTS", rates["C++"])
    print_ratio(f"`{BOT}`, native", rates["ours"], "OpenSpiel's Python MCTS, on its C++ game", rates["Python"])


if __name__ == "__main__":
    main()
