"""Games a CPU second, against OpenSpiel, numba and plain Python: `python benchmarks/playouts.py`.

Playbench's figure includes tallying and talking to its one worker. OpenSpiel's is the shortest loop that plays
uniformly random games and reads their returns. At Hearts that loop deals too, a card at a time.
"""

import math
import random
import time
from functools import partial

import no_thanks_by_hand
import open_spiel.python.games.tic_tac_toe  # noqa: F401 (registers python_tic_tac_toe)
import pyspiel
from rates import playing
from timing import Trial, medians, print_heading, print_ratio

import playbench

CPP = "OpenSpiel's C++ game, driven from Python"


def openspiel(name: str, games: int) -> float:
    """In these games all outcomes of a chance node are equally likely."""
    game, choose = pyspiel.load_game(name), random.Random(1).choice
    began = time.process_time()
    for _ in range(games):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(choose(state.legal_actions()))
        state.returns()
    return games / (time.process_time() - began)


def by_hand(games: int) -> float:
    began = time.process_time()
    no_thanks_by_hand.play(games)
    return games / (time.process_time() - began)


def verify_by_hand(games: int = 100_000) -> None:
    """The loop must play the game that Playbench does: each mean lies within four standard errors of Playbench's."""
    theirs = no_thanks_by_hand.play(50 * games)
    result = playbench.run("no-thanks", games, seed=1, workers=1, compile="always", quiet=True)
    assert result.compiled, result.notices
    decisions, score = result.stats["decisions"], result.stats["score"]
    figures = [("decisions", decisions.mean, theirs.decisions, decisions.deviation)]
    for seat, share, mean in zip(result.seats, theirs.win_shares, theirs.scores, strict=True):
        figures.append(("win share", seat.win_share, share, math.sqrt(share * (1 - share))))
        figures.append(("score", seat.mean_score, mean, score.deviation))
    for name, one, other, deviation in figures:
        assert abs(one - other) < 4 * deviation / math.sqrt(games), f"{name}: {one} in Playbench, {other} by hand"


def by_the_clock(games: int, workers: int) -> float:
    result = playbench.run("no-thanks", games, workers=workers, compile="always", quiet=True)
    assert result.compiled, result.notices
    assert not result.failed
    return result.games / result.elapsed_s


def compare(what: str, ours: Trial, baseline: str, theirs: Trial) -> None:
    rates = medians({"ours": ours, "theirs": theirs})
    print_ratio(what, rates["ours"], baseline, rates["theirs"])


def main() -> None:
    verify_by_hand()
    print_heading("Playbench", "Games a second", "Baseline", "Games a second", "Ratio")
    with playing("connect-four", "random", native=True) as ours:
        compare("Connect four, native", ours, CPP, partial(openspiel, "connect_four", 15_000))
    with playing("hearts", "random", native=True) as ours:
        compare("Hearts, native", ours, CPP, partial(openspiel, "hearts", 3000))
    with playing("tic-tac-toe", "random", native=True) as ours:
        compare("Tic-tac-toe, native", ours, CPP, partial(openspiel, "tic_tac_toe", 50_000))
    with playing("tic-tac-toe", "random", native=False) as ours:
        compare("Tic-tac-toe, plain", ours, "OpenSpiel's Python game", partial(openspiel, "python_tic_tac_toe", 2000))
    with playing("no-thanks", native=True) as ours, playing("no-thanks", native=False) as plain:
        compare("No Thanks!, native", ours, "the same, plain", plain)
        compare("No Thanks!, native", ours, "a hand-written numba loop", partial(by_hand, 1_000_000))
    two, one = partial(by_the_clock, 400_000, workers=2), partial(by_the_clock, 200_000, workers=1)
    compare("No Thanks!, native, two workers, by the clock", two, "one worker", one)


if __name__ == "__main__":
    main()
