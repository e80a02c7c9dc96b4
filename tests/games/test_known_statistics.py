"""Hearts and liar's dice in random play, against OpenSpiel.

Each figure is a mean and its standard error, from 200,000 games of OpenSpiel 2.0.2 with uniformly random moves.
`python benchmarks/known_statistics.py` takes them again.
"""

import math

import pytest
from support import ROOT

import playbench

THEIR_GAMES = 200_000
OPENSPIEL = {
    "hearts": {
        "best_score": (0.46984, 0.00205),
        "worst_score": (17.05938, 0.00727),
        "moons": (0.01087, 0.00023),
        "decisions": (61.00018, 0.01162),
    },
    "liars_dice(numdice=1)": {
        "seat 0 wins": (0.48385, 0.00112),
        "true_bids_called": (0.09130, 0.00064),
        "decisions": (3.36238, 0.00256),
    },
    "liars_dice(numdice=5)": {
        "seat 0 wins": (0.49689, 0.00112),
        "true_bids_called": (0.00856, 0.00021),
        "decisions": (4.75774, 0.00379),
    },
}
LIARS_DICE = str(ROOT / "benchmarks" / "full_games" / "liars_dice.py")


@pytest.mark.parametrize(
    ("theirs", "ours", "params", "games"),
    [
        ("hearts", "hearts", {}, 2000),
        ("liars_dice(numdice=1)", LIARS_DICE, {"dice_each": 1, "rounds": 1}, 6000),
        ("liars_dice(numdice=5)", LIARS_DICE, {"dice_each": 5, "rounds": 1}, 3000),
    ],
    ids=list(OPENSPIEL),
)
def test_random_play_is_within_four_standard_errors(theirs, ours, params, games):
    result = playbench.run(ours, games, bots="random", params=params, compile="never", workers=1, quiet=True)
    assert (result.games, result.failed) == (games, 0)
    for name, (mean, error) in OPENSPIEL[theirs].items():
        measured = result.seats[0].win_share if name == "seat 0 wins" else result.stats[name].mean
        assert measured == pytest.approx(mean, abs=4 * error * math.sqrt(1 + THEIR_GAMES / games)), name
