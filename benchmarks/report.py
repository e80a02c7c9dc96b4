"""How long the default report takes, with an empty cache and again: `python benchmarks/report.py`."""

import json
import os
import subprocess
import sys
import tempfile
import time

from timing import print_heading


def timed(game: str, cache: str) -> tuple[float, int]:
    command = [sys.executable, "-m", "playbench", "report", game, "--workers", "2", "--json"]
    began = time.perf_counter()
    done = subprocess.run(command, check=True, capture_output=True, env=os.environ | {"PLAYBENCH_CACHE": cache})
    return time.perf_counter() - began, json.loads(done.stdout)["games"]


if __name__ == "__main__":
    print_heading("Report", "Games", "Seconds, compiling included", "With the build cached")
    for game in ("no-thanks", "harbour"):
        with tempfile.TemporaryDirectory() as cache:
            (first, games), (again, _) = timed(game, cache), timed(game, cache)
        print(f"| {game} | {games:,} | {first:.0f} | {again:.0f} |", flush=True)
