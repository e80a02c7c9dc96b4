"""Games a second, against OpenSpiel, numba and our own plain path: `python benchmarks/playouts.py`.

Playbench's figure is a whole run's `games / elapsed_s`, so it includes tallying and talking to the worker.
OpenSpiel's is the shortest loop that plays uniformly random games and reads their returns.
"""

import math
import random
import time
from functools import partial

import no_thanks_by_hand
import open_spiel.python.games.tic_tac_toe  # noqa: F401 (registers python_tic_tac_toe)
import pyspiel
from timing import medians, print_heading, print_ratio

import playbench


def ours(game: str, games: int, *, compiled: bool, workers: int = 1) -> float:
    result = playbench.run(game, games, workers=workers, compile="always" if compiled else "never", quiet=True)
    assert result.compiled == compiled, result.notices
    assert not result.failed
    return result.games / result.elapsed_s


def openspiel(name: str, games: int) -> float:
    game, choose = pyspiel.load_game(name), random.Random(1).choice
    began = time.perf_counter()
    for _ in range(games):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(choose(state.legal_actions()))
        state.returns()
    return games / (time.perf_counter() - began)


def by_hand(games: int) -> float:
    no_thanks_by_hand.play(1)
    began = time.perf_counter()
    no_thanks_by_hand.play(games)
    return games / (time.perf_counter() - began)


def verify_by_hand(games: int = 100_000) -> None:
    """The loop must play the game that Playbench does: each mean lies within four standard errors of Playbench's."""
    theirs = no_thanks_by_hand.play(50 * games)
    result = playbench.run("no-thanks", games, seed=1, workers=1, compile="always", quiet=True)
    decisions, score = result.stats["decisions"], result.stats["score"]
    figures = [("decisions", decisions.mean, theirs.decisions, decisions.deviation)]
    for seat, share, mean in zip(result.seats, theirs.win_shares, theirs.scores, strict=True):
        figures.append(("win share", seat.win_share, share, math.sqrt(share * (1 - share))))
        figures.append(("score", seat.mean_score, mean, score.deviation))
    for name, one, other, deviation in figures:
        assert abs(one - other) < 4 * deviation / math.sqrt(games), f"{name}: {one} in Playbench, {other} by hand"


COMPARISONS = [
    (
        "Connect four, compiled",
        partial(ours, "connect-four", 200_000, compiled=True),
        "OpenSpiel's C++ game, driven from Python",
        partial(openspiel, "connect_four", 40_000),
        2,
    ),
    (
        "Tic-tac-toe, compiled",
        partial(ours, "tic-tac-toe", 400_000, compiled=True),
        "OpenSpiel's C++ game, driven from Python",
        partial(openspiel, "tic_tac_toe", 150_000),
        1.5,
    ),
    (
        "Tic-tac-toe, plain",
        partial(ours, "tic-tac-toe", 50_000, compiled=False),
        "OpenSpiel's Python game",
        partial(openspiel, "python_tic_tac_toe", 5_000),
        6,
    ),
    (
        "No Thanks!, compiled",
        partial(ours, "no-thanks", 60_000, compiled=True),
        "the same, plain",
        partial(ours, "no-thanks", 5_000, compiled=False),
        4,
    ),
    (
        "No Thanks!, compiled",
        partial(ours, "no-thanks", 100_000, compiled=True),
        "a hand-written numba loop",
        partial(by_hand, 3_000_000),
        1 / 12,
    ),
    (
        "No Thanks!, compiled, two workers",
        partial(ours, "no-thanks", 300_000, compiled=True, workers=2),
        "one worker",
        partial(ours, "no-thanks", 150_000, compiled=True),
        1.7,
    ),
]

if __name__ == "__main__":
    verify_by_hand()
    print_heading("Playbench", "Games a second", "Baseline", "Games a second", "Ratio", "Target")
    for what, trial, baseline, their_trial, target in COMPARISONS:
        rates = medians({"ours": trial, "theirs": their_trial})
        print_ratio(what, rates["ours"], baseline, rates["theirs"], target)
