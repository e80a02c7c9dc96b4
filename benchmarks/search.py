"""Search at connect four, against OpenSpiel's: `python benchmarks/search.py`.

Each is given the same positions, which are all those of three games that OpenSpiel's search played against itself, and
1,000 simulations of one playout for each. All stop early once they have proven the outcome, so the simulations are
counted, not assumed. The seconds are CPU seconds.
"""

import time
from functools import partial

import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts
from timing import medians, print_heading, print_ratio

from playbench.core.chance import Chance
from playbench.core.referee import Referee
from playbench.playtest.compiler.bundle import Bundle
from playbench.playtest.compiler.sources import source_tree
from playbench.playtest.job import make_job
from playbench.playtest.stage import Stage
from playbench.playtest.worker import Worker

SIMULATIONS = 1000
GAME = pyspiel.load_game("connect_four")


def cpp_bot(seed: int = 1) -> pyspiel.MCTSBot:
    """With the exploration constant and the solver that OpenSpiel's own examples default to."""
    return pyspiel.MCTSBot(GAME, pyspiel.RandomRolloutEvaluator(1, seed), 2.0, SIMULATIONS, 1000, True, seed, False)


def python_bot() -> mcts.MCTSBot:
    chance = np.random.RandomState(1)
    return mcts.MCTSBot(GAME, 2.0, SIMULATIONS, mcts.RandomRolloutEvaluator(1, chance), random_state=chance)


def self_played(seed: int) -> list[int]:
    state, bot = GAME.new_initial_state(), cpp_bot(seed)
    while not state.is_terminal():
        state.apply_action(bot.step(state))
    return state.history()


def openspiel(bot: pyspiel.MCTSBot | mcts.MCTSBot, games: list[list[int]]) -> float:
    simulations, began = 0, time.process_time()
    for moves in games:
        state = GAME.new_initial_state()
        for move in moves:
            simulations += bot.mcts_search(state).explore_count
            state.apply_action(move)
    return simulations / (time.process_time() - began)


def ours(stage: Stage, games: list[list[int]]) -> float:
    """Runs in a compiled worker. The search thinks about every move, and then the recorded one is played."""
    searcher, began = stage.lineups[0][0], time.process_time()
    script = iter([move + 1 for moves in games for move in moves])

    def recorded(game, me, options):
        searcher.choose(me, "column", options, None)
        return next(script)

    referee = Referee(stage.rules.game_class, [stage.job.plan(recorded).make()] * 2)
    referee.keeps_past = True
    for _ in games:
        referee.play(stage.rules.new_game(Chance(0), referee))
    return referee.pulse[0] / (time.process_time() - began)


def main() -> None:
    games = [self_played(seed) for seed in (1, 2, 3)]
    job = make_job("connect-four", bots=f"mcts:{SIMULATIONS}")
    bundle = Bundle(source_tree(job))
    bundle.build()
    with Worker(job, timeout=60, bundle=bundle.folder) as worker:
        trials = {"ours": partial(worker.call, ours, games), "C++": partial(openspiel, cpp_bot(), games)}
        rates = medians(trials | {"Python": partial(openspiel, python_bot(), games)})
    print_heading("Playbench", "Simulations a second", "Baseline", "Simulations a second", "Ratio", "Target")
    print_ratio("`mcts:1000`, compiled", rates["ours"], "OpenSpiel's C++ MCTS", rates["C++"], 1)
    print_ratio("`mcts:1000`, compiled", rates["ours"], "OpenSpiel's Python MCTS, on its C++ game", rates["Python"], 10)


if __name__ == "__main__":
    import search  # so that the worker can import `ours` by name

    search.main()
