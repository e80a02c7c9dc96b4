"""Tune the golf bots' arguments for the fewest shots: `python benchmarks/golf_tuning.py`, or with `aim` only that.

It plays the default course and generated ones that `golf_strength.py` does not use. Starting from the bot's
defaults, it tries each value of one argument at a time, until no change is worth making.
"""

import statistics
import sys
from functools import cache

from golf_rounds import shots_taken

from playbench.bots.factory import parameters_of
from playbench.bots.registry import find_bot
from playbench.games.golf import Golf

COURSES = ["undercroft"] * 5 + [f"random:{seed}" for seed in range(1001, 1011)]
"""The default course counts for a third."""
ROUNDS = {"aim": 10, "phase-space": 1}
WORTH_A_CHANGE = {"aim": 0.05, "phase-space": 0.4}
VALUES = {
    "aim": {
        "past_corner": [0, 0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 14, 24],
        "past_cup": [0, 0.25, 0.5, 1, 1.5, 2, 2.5],
        "clearance": [0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8],
        "wary": [False, True],
    },
    "phase-space": {"spread": [20, 35, 50, 70, 100], "refine": [0, 0.25, 0.5, 0.75], "danger": [5, 10, 15, 25]},
}


@cache
def mean_shots(bot: str) -> float:
    return statistics.mean(shots_taken(bot, COURSES * ROUNDS[bot.partition(":")[0]]))


def spelt(bot: str, arguments: dict[str, float]) -> str:
    return bot + "".join(f":{name}={value:g}" for name, value in arguments.items())


def main(bot: str) -> None:
    best = {name: parameters_of(find_bot(Golf, bot)[1])[name].default for name in VALUES[bot]}
    before = None
    while best != before:
        before = best
        for name, values in VALUES[bot].items():
            shots = {value: mean_shots(spelt(bot, best | {name: value})) for value in values}
            print(f"{name}: " + ", ".join(f"{value:g} takes {mean:.1f}" for value, mean in shots.items()), flush=True)
            if min(shots.values()) < mean_shots(spelt(bot, best)) - WORTH_A_CHANGE[bot]:
                best = best | {name: min(shots, key=shots.__getitem__)}
    print(f"\nBest: {spelt(bot, best)}, with {mean_shots(spelt(bot, best)):.1f} shots a course")


if __name__ == "__main__":
    for bot in sys.argv[1:] or VALUES:
        main(bot)
