"""Compare native code with Python on random programs, for as long as you like. It exits with 1 on any divergence."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import programs
from comparing import outcomes_of

from playbench.compiler.toolchain import find_compiler

SANITIZERS = "-fsanitize=address,undefined -fno-sanitize-recover=all -DMIN_BYTES_BETWEEN_COLLECTIONS=4096"
OPTIMISED_EVERY = 4
"""The batches whose seeds are multiples of this are built as users build. The others are built quickly."""


def sanitizing_environment():
    command = [*find_compiler(), "-print-file-name=libasan.so"]
    library = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    if not Path(library).is_file():
        sys.exit("--sanitize needs gcc, with its libasan.")
    return {"LD_PRELOAD": library, "ASAN_OPTIONS": "detect_leaks=0:detect_stack_use_after_return=0"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, required=True, help="start no batch after this long; 0 runs one")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="that of the first batch")
    parser.add_argument("--functions", type=int, default=60, help="in each batch")
    parser.add_argument("--sanitize", action="store_true", help="use AddressSanitizer and UBSan, and collect often")
    options = parser.parse_args()
    environment = sanitizing_environment() if options.sanitize else {}
    deadline, seed = time.monotonic() + 60 * options.minutes, options.seed
    kinds, reasons, folder = Counter(), Counter(), Path(tempfile.mkdtemp(prefix="playbench-fuzz-"))
    with tempfile.TemporaryDirectory() as cache:
        environment["PLAYBENCH_CACHE"] = os.environ.get("PLAYBENCH_CACHE", cache)
        while seed == options.seed or time.monotonic() < deadline:
            path = folder / f"batch_{seed}.py"
            path.write_text(programs.module(seed, options.functions), encoding="utf-8")
            flags = ["-O0" if seed % OPTIMISED_EVERY else "", SANITIZERS * options.sanitize]
            outcomes = outcomes_of(
                path, " ".join([*flags, os.environ.get("PLAYBENCH_CFLAGS", "")]), seed, **environment
            )
            kinds.update(outcome.kind for outcome in outcomes)
            reasons.update(one.detail.partition(" at line")[0] for one in outcomes if one.kind == "bailed")
            divergences = [outcome for outcome in outcomes if outcome.is_divergence]
            for outcome in divergences:
                print(f"seed {seed}, {path}: {outcome.call} {outcome.kind}: {outcome.detail}", flush=True)
            if not divergences:
                path.unlink()
            seed += 1
    print(f"seeds {options.seed} to {seed - 1}: {(seed - options.seed) * options.functions} programs")
    print(f"calls: {kinds.total()}\nnative and equal: {kinds['same']}\nraised in Python too: {kinds['raised']}")
    print(f"bailed out: {kinds['bailed']}", *[f"  {why}: {count}" for why, count in reasons.most_common()], sep="\n")
    print(f"divergences: {kinds['different'] + kinds['crashed']}, of which crashes: {kinds['crashed']}")
    if any(folder.iterdir()):
        sys.exit(1)
    folder.rmdir()


if __name__ == "__main__":
    main()
