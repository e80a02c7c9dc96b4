"""Five full-size games without annotations, plain and native: `python benchmarks/full_size.py`.

The rates are games a CPU second, with each game's default bots. A cold build is timed by the clock, from calling
`playbench.run` with an empty cache to the first native game: it starts the worker, translates and compiles.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from rates import playing
from timing import medians, print_heading, print_row, ratio
from unannotated import write_unannotated

import playbench

FULL_GAMES = Path(__file__).parent / "full_games"
SEARCH = "mcts:100"


@contextmanager
def empty_cache() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, PLAYBENCH_CACHE=cache):
        yield


def seconds_to_first_game(game: str, bots: str | None = None) -> float:
    began = time.perf_counter()
    result = playbench.run(game, 1, bots=bots, workers=1, compile="always", quiet=True)
    assert not result.failed, result.failures
    assert result.compiled, result.notices
    return time.perf_counter() - began - result.elapsed_s


def print_speeds(games: dict[str, str]) -> None:
    print_heading("Game", "Plain games a second", "Native", "Ratio", "Seconds for a cold build")
    ratios = []
    for name, game in games.items():
        with empty_cache():
            build = seconds_to_first_game(game)
            with playing(game, native=False) as in_python, playing(game, native=True) as natively:
                plain, native = medians({"plain": in_python, "native": natively}).values()
        ratios.append(native / plain)
        print_row(name, plain, native, ratio(native, plain), build)
    print_row("Median", "", "", ratio(statistics.median(ratios), 1), "")


def print_search_builds(games: dict[str, str]) -> None:
    print_heading("Game", f"Seconds for a cold build with `{SEARCH}`")
    for name, game in games.items():
        with empty_cache():
            print_row(name, seconds_to_first_game(game, SEARCH))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        games = {name: str(write_unannotated(name, Path(folder))) for name in ("deck-builder", "hearts")}
        games |= {name: str(FULL_GAMES / f"{name}.py") for name in ("drafting", "engine_builder", "liars_dice")}
        print_speeds(games)
        print_search_builds({"connect-four": "connect-four", "hearts": games["hearts"]})


if __name__ == "__main__":
    main()
