"""Hearts and liar's dice in random play, beside OpenSpiel's: `python benchmarks/known_statistics.py`.

OpenSpiel's figures are the ones that tests/games/test_known_statistics.py records.
"""

import math
import random
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, stdev

import pyspiel
from timing import print_heading

import playbench

LIARS_DICE = str(Path(__file__).parent / "full_games" / "liars_dice.py")
THEIR_GAMES = 200_000
OUR_GAMES = 30_000

Measure = Callable[[list[float], list[int]], dict[str, float]]


def hearts(returns: list[float], movers: list[int]) -> dict[str, float]:
    """OpenSpiel gives each player 26 less their points."""
    scores = [26 - value for value in returns]
    return {"best_score": min(scores), "worst_score": max(scores), "moons": sum(scores) > 26, "decisions": len(movers)}


def liars_dice(returns: list[float], movers: list[int]) -> dict[str, float]:
    """The last to move is the caller."""
    return {"seat 0 wins": returns[0] > 0, "true_bids_called": returns[movers[-1]] < 0, "decisions": len(movers)}


def openspiel(name: str, measure: Measure) -> dict[str, tuple[float, float]]:
    """The mean and standard error of each measure. In these games all outcomes of a chance node are equally likely."""
    game, choose, rows = pyspiel.load_game(name), random.Random(1).choice, []
    for _ in range(THEIR_GAMES):
        state, movers = game.new_initial_state(), []
        while not state.is_terminal():
            if not state.is_chance_node():
                movers.append(state.current_player())
            state.apply_action(choose(state.legal_actions()))
        rows.append(measure(state.returns(), movers))
    columns = {statistic: [float(row[statistic]) for row in rows] for statistic in rows[0]}
    return {statistic: (fmean(values), stdev(values) / math.sqrt(len(values))) for statistic, values in columns.items()}


def compare(name: str, measure: Measure, game: str, params: dict[str, int]) -> None:
    result = playbench.run(game, OUR_GAMES, bots="random", params=params, compile="never", workers=1, quiet=True)
    assert not result.failed
    for statistic, (mean, error) in openspiel(name, measure).items():
        ours = result.seats[0].win_share if statistic == "seat 0 wins" else result.stats[statistic].mean
        apart = (ours - mean) / (error * math.sqrt(1 + THEIR_GAMES / OUR_GAMES))
        print(f"| `{name}` | {statistic} | {mean:.5f} | {error:.5f} | {ours:.5f} | {apart:+.1f} |", flush=True)


if __name__ == "__main__":
    theirs, ours = f"OpenSpiel {pyspiel.__version__}, {THEIR_GAMES:,} games", f"Playbench, {OUR_GAMES:,} games"
    print_heading("Game", "Statistic", theirs, "Standard error", ours, "Standard errors apart")
    compare("hearts", hearts, "hearts", {})
    for dice in (1, 5):
        compare(f"liars_dice(numdice={dice})", liars_dice, LIARS_DICE, {"dice_each": dice, "rounds": 1})
