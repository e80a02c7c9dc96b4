"""What the benchmarks share: taking turns, and printing tables in two significant digits."""

import os
import platform
import statistics
from collections.abc import Callable, Mapping
from decimal import Decimal

ROUNDS = 5

Trial = Callable[[], float]


def medians(trials: Mapping[str, Trial]) -> dict[str, float]:
    """Run the trials in turn, several times over, so that a busy spell slows all of them alike."""
    rounds = [{name: trial() for name, trial in trials.items()} for _ in range(ROUNDS)]
    return {name: statistics.median(results[name] for results in rounds) for name in trials}


def print_heading(*columns: str) -> None:
    print(f"\nPython {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def print_row(*cells: object) -> None:
    """Print a row of a table. A float is a measurement, and is rounded; a whole number is a count, and is not."""
    texts = (
        rounded(cell) if isinstance(cell, float) else f"{cell:,}" if isinstance(cell, int) else cell for cell in cells
    )
    print(f"| {' | '.join(' '.join(str(text).split()) for text in texts)} |", flush=True)


def print_ratio(what: str, ours: float, baseline: str, theirs: float) -> None:
    print_row(what, rounded(ours), baseline, rounded(theirs), ratio(ours, theirs))


def rounded(value: float) -> str:
    """Return a number in two significant digits, with no exponent: 450,000 or 5.0 or 0.012."""
    return f"{Decimal(f'{value:.1e}'):,f}" if value else "0"


def percent(share: float) -> str:
    """Return a share in two significant digits, or in three where two would hide that it is short of 100%."""
    return f"{share:.1%}" if 0.995 <= share < 1 else f"{rounded(100 * share)}%"


def ratio(ours: float, theirs: float) -> str:
    return f"{rounded(ours / theirs)}x" if ours / theirs >= 0.2 else f"1/{rounded(theirs / ours)}"
