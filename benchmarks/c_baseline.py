"""The native engine against the same games written in C, with random players: `python benchmarks/c_baseline.py`.

The programs in `c/` use structs and arrays, and keep only totals. They are built at -O2 by the engine's compiler.
"""

import json
import math
import resource
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from rates import playing
from timing import medians, print_heading, print_row, ratio

import playbench
from playbench.compiler.toolchain import find_compiler

SOURCES = Path(__file__).parent / "c"
GAMES = {"no-thanks": 1_000_000, "hearts": 300_000}
"""How many games C plays at a time."""
GAMES_TO_VERIFY = 200_000


def build(game: str, folder: str) -> Path:
    source, program = SOURCES / f"{game.replace('-', '_')}.c", Path(folder, game)
    subprocess.run([*find_compiler(), "-O2", source, "-o", program], check=True)
    return program


def means_in_c(program: Path, games: int) -> dict[str, float]:
    return json.loads(subprocess.run([program, str(games)], check=True, capture_output=True).stdout)


def rate_in_c(program: Path, games: int) -> float:
    """Return games a CPU second."""
    began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    means_in_c(program, games)
    return games / (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - began)


def verify(game: str, program: Path, games: int) -> float:
    """Return how many standard errors apart C's means and Playbench's lie at most. It must be under four."""
    result = playbench.run(game, GAMES_TO_VERIFY, bots="random", workers=1, compile="always", quiet=True)
    assert result.compiled, result.notices
    assert not result.failed
    gaps = []
    for name, mean in means_in_c(program, games).items():
        ours = result.stats[name]
        gaps.append(abs(mean - ours.mean) / (ours.deviation * math.sqrt(1 / result.games + 1 / games)))
        assert gaps[-1] < 4, f"{name} in {game}: {ours.mean} in Playbench, {mean} in C"
    return max(gaps)


def main() -> None:
    print_heading("Game", "Native games a second", "In C", "C is faster by", "Standard errors between means, at most")
    with tempfile.TemporaryDirectory() as folder:
        for game, games in GAMES.items():
            program = build(game, folder)
            gap = verify(game, program, games)
            with playing(game, "random", native=True) as trial:
                native, in_c = medians({"native": trial, "C": partial(rate_in_c, program, games)}).values()
            print_row(game, native, in_c, ratio(in_c, native), gap)


if __name__ == "__main__":
    main()
