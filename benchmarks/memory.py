"""Peak memory of native runs, short and long: `python benchmarks/memory.py`."""

import contextlib
import json
import sys
import tempfile
import time
from pathlib import Path

import psutil
from timing import print_heading, print_row, rounded

# The worst case for the tally: every game gives numbers that no other game gave.
NOISY = """
from playbench import Game

class Noisy(Game):
    def is_over(self):
        return self.round == 1

    def play_round(self):
        for player in self.players:
            player.score = self.chance.normal()
"""


def peak_megabytes(game: str, games: int) -> tuple[float, float]:
    """The most that the main process, and its one worker, held at once. Sampled every 10 ms."""
    options = ["--games", str(games), "--compile", "always", "--workers", "1", "--json"]
    with tempfile.TemporaryFile() as output:
        run = psutil.Popen([sys.executable, "-m", "playbench", "run", game, *options], stdout=output)
        main, worker, workers = 0, 0, []
        while run.poll() is None:
            with contextlib.suppress(psutil.Error):
                main = max(main, run.memory_info().rss)
                workers = workers or run.children()  # looking for them is slow
                worker = max([worker, *(child.memory_info().rss for child in workers)])
            time.sleep(0.01)
        assert run.returncode == 0
        output.seek(0)
        assert json.load(output)["compiled"]
    return main / 1e6, worker / 1e6


def print_peaks(name: str, game: str, sizes: list[int]) -> None:
    peak_megabytes(game, 1)  # compiles the rules
    for games in sizes:
        main, worker = peak_megabytes(game, games)
        print_row(name, games, rounded(main), rounded(worker))


if __name__ == "__main__":
    print_heading("Game", "Games", "MB in the main process", "MB in the worker")
    print_peaks("Connect four", "connect-four", [10_000, 1_000_000, 10_000_000])
    print_peaks("Deck-builder", "deck-builder", [10_000, 100_000])
    with tempfile.TemporaryDirectory() as folder:
        noisy = Path(folder, "noisy.py")
        noisy.write_text(NOISY)
        print_peaks("All scores different", str(noisy), [200_000, 2_000_000])
