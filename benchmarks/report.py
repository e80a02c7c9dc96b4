"""How long the default report takes with an empty cache, and after a change: `python benchmarks/report.py`."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time

from timing import print_heading


def timed(cache: str, *words: str) -> str:
    command = [sys.executable, "-m", "playbench", "report", "deck-builder", "--workers", "2", "--json", *words]
    began, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(command, check=True, capture_output=True, env=os.environ | {"PLAYBENCH_CACHE": cache})
    spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return f"{json.loads(done.stdout)['games']:,} | {time.perf_counter() - began:.0f} | {spent:.0f}"


if __name__ == "__main__":
    print_heading("Report on the deck-builder", "Games, besides learning", "Seconds", "CPU seconds")
    with tempfile.TemporaryDirectory() as cache:
        print(f"| Learning and building included | {timed(cache)} |", flush=True)
        print(f"| After a change to one cell | {timed(cache, '--set', 'Cards.Parade.cards=7')} |", flush=True)
