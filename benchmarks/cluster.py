"""What Dask costs on a long run, against the same two cores without it: `python benchmarks/cluster.py`."""

import json
import statistics
import subprocess
import sys
import time

from distributed import LocalCluster
from timing import percent, print_heading, print_row

GAMES = 1_500_000
ROUNDS = 3


def seconds(games: int, *options: str) -> float:
    """Of the whole command: connecting, sending the rules and starting the workers count too."""
    command = [sys.executable, "-m", "playbench", "run", "no-thanks", "--games", str(games), "--compile", "always"]
    began = time.perf_counter()
    done = subprocess.run([*command, "--json", *options], check=True, capture_output=True)
    assert json.loads(done.stdout)["compiled"], done.stderr
    return time.perf_counter() - began


if __name__ == "__main__":
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        ways = [["--workers", "2"], ["--cluster", cluster.scheduler_address]]
        for way in ways:
            seconds(1000, *way)  # compiles the rules
        rounds = [[seconds(GAMES, *way) for way in ways] for _ in range(ROUNDS)]
    local, remote = map(statistics.median, zip(*rounds, strict=True))
    overhead = remote / local - 1
    print_heading("Run", "Seconds on two workers", "On two Dask workers", "Overhead")
    print_row(f"{GAMES:,} of No Thanks!", local, remote, percent(overhead))
