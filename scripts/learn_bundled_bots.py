"""Learn the bots by which the levels play the bundled games: `python scripts/learn_bundled_bots.py [GAME ...]`.

Run it for a game after raising its number in `games.REVISIONS`, or changing its workbook.
"""

import sys
from pathlib import Path

import playbench
from playbench import games

MINUTES = {
    "connect-four": 1,
    "deck-builder": 1,
    "floodwatch": 0.25,
    "harbour": 1,
    "hearts": 1,
    "kuhn-poker": 0.5,
    "no-thanks": 1,
    "pig": 0.5,
    "stowaway": 1,
}
"""Search needs no help at tic-tac-toe, and the other games have bots of their own."""

if __name__ == "__main__":
    for name in sys.argv[1:] or MINUTES:
        file = Path(games.__file__).with_name(f"{name.replace('-', '_')}.bot")
        print(playbench.learn(name, minutes=MINUTES[name], out=file))
