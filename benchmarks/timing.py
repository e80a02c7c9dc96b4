"""What the benchmarks share: taking turns, and printing ratios."""

import os
import platform
import statistics
from collections.abc import Callable, Mapping

ROUNDS = 5

Trial = Callable[[], float]


def medians(trials: Mapping[str, Trial]) -> dict[str, float]:
    """Run the trials in turn, several times over, so that a busy spell slows all of them alike."""
    rounds = [{name: trial() for name, trial in trials.items()} for _ in range(ROUNDS)]
    return {name: statistics.median(results[name] for results in rounds) for name in trials}


def print_heading(*columns: str) -> None:
    print(f"\nPython {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def print_ratio(what: str, ours: float, baseline: str, theirs: float) -> None:
    ratio = f"{ours / theirs:.2f}x" if ours / theirs >= 0.2 else f"1/{theirs / ours:.1f}"
    print(f"| {what} | {ours:,.0f} | {baseline} | {theirs:,.0f} | {ratio} |", flush=True)
