"""Search at connect four, against OpenSpiel's: `python benchmarks/search.py`.

Each side plays whole games against itself, with 1,000 simulations a move and one playout a simulation. Both stop
a search early once they have proven its outcome, so the simulations are counted, not assumed.
"""

import time
from functools import partial

import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts
from timing import medians, print_heading, print_ratio

from playbench.playtest.compiler.bundle import Bundle
from playbench.playtest.job import make_job
from playbench.playtest.stage import Wants, play_batch
from playbench.playtest.worker import Worker

SIMULATIONS = 1000
GAME = pyspiel.load_game("connect_four")


def cpp_bot(seed: int = 1) -> pyspiel.MCTSBot:
    """With the exploration constant and the solver that OpenSpiel's own examples default to."""
    return pyspiel.MCTSBot(GAME, pyspiel.RandomRolloutEvaluator(1, seed), 2.0, SIMULATIONS, 1000, True, seed, False)


def python_bot() -> mcts.MCTSBot:
    chance = np.random.RandomState(1)
    return mcts.MCTSBot(GAME, 2.0, SIMULATIONS, mcts.RandomRolloutEvaluator(1, chance), random_state=chance)


def openspiel(bot: pyspiel.MCTSBot | mcts.MCTSBot, games: int) -> float:
    simulations, began = 0, time.perf_counter()
    for _ in range(games):
        state = GAME.new_initial_state()
        while not state.is_terminal():
            root = bot.mcts_search(state)
            simulations += root.explore_count
            state.apply_action(root.best_child().action)
    return simulations / (time.perf_counter() - began)


def compiled_worker(bot: str) -> Worker:
    job = make_job("connect-four", bots=bot)
    bundle = Bundle(job)
    if not bundle.is_built:
        bundle.build()
    return Worker(job, timeout=60, bundle=bundle.use())


def ours(worker: Worker, games: int) -> float:
    batch = worker.call(play_batch, range(games), Wants())
    assert not batch.failures
    return batch.simulations / batch.seconds


if __name__ == "__main__":
    print_heading("Playbench", "Simulations a second", "Baseline", "Simulations a second", "Ratio", "Target")
    with compiled_worker(f"mcts:{SIMULATIONS}") as worker:
        trials = {"ours": partial(ours, worker, 4), "C++": partial(openspiel, cpp_bot(), 4)}
        rates = medians(trials | {"Python": partial(openspiel, python_bot(), 1)})
    print_ratio("`mcts:1000`, compiled", rates["ours"], "OpenSpiel's C++ MCTS", rates["C++"], 1)
    print_ratio("`mcts:1000`, compiled", rates["ours"], "OpenSpiel's Python MCTS, on its C++ game", rates["Python"], 10)
