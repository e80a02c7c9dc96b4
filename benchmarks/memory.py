"""Peak memory of a short run and of one ten times as long: `python benchmarks/memory.py`."""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from timing import print_heading

# The worst case for the tally: every game gives numbers that no other game gave.
NOISY = """
from playbench import Game

class Noisy(Game):
    def is_over(self) -> bool:
        return self.round == 1

    def play_round(self) -> None:
        for player in self.players:
            player.score = self.chance.normal()
"""


def peak_megabytes(game: str, games: int) -> tuple[float, float]:
    """The most that the main process, and any one worker, held at once. Sampled every 20 ms."""
    command = [sys.executable, "-m", "playbench", "run", game, "--games", str(games), "--compile", "always"]
    run = psutil.Popen(command, stdout=subprocess.DEVNULL)
    main = worker = 0
    while run.poll() is None:
        with contextlib.suppress(psutil.Error):
            main = max(main, run.memory_info().rss)
            worker = max([worker, *(child.memory_info().rss for child in run.children())])
        time.sleep(0.02)
    assert run.returncode == 0
    return main / 1e6, worker / 1e6


if __name__ == "__main__":
    print_heading("Game", "Process", "MB for 1,000,000 games", "MB for 10,000,000", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        noisy = Path(folder, "noisy.py")
        noisy.write_text(NOISY)
        for name, game in {"No Thanks!": "no-thanks", "All scores different": str(noisy)}.items():
            peak_megabytes(game, 1)  # builds the bundle
            short, long = peak_megabytes(game, 1_000_000), peak_megabytes(game, 10_000_000)
            for process, less, more in zip(("main", "worker"), short, long, strict=True):
                print(f"| {name} | {process} | {less:.0f} | {more:.0f} | {more / less:.2f}x |", flush=True)
