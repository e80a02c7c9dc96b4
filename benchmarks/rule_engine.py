"""The Game of Hidden Rules: a random player on the kernel and through the pipe, against the Rule Game server.

Give it a lab's data folder to use the files in `rules/FDCL/basic/`. Without one, it writes rules that mean the same.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from timing import medians, print_heading, print_ratio, rounded

from playbench.envs import hidden_rules_vector_env
from playbench.hidden_rules import load_boards, load_rules, simulate

JAVA_EPISODES, JAVA_ATTEMPTS = 2600, 5000
RULES = {
    "cw": "1 ()\n(bucket:p+1)",
    "cm_RBKY": "(color:red, bucket:0) (color:blue, bucket:1) (color:black, bucket:2) (color:yellow, bucket:3)",
    "ordL1_Nearby": "(pos:L1, bucket:Nearby)",
}
EPISODES, ATTEMPTS, ENVS, STEPS = 100_000, 10_000, 1024, 200


def on_the_kernel(rule: Path) -> float:
    """Reading and compiling the rule count too."""
    began = time.process_time()
    assert simulate(load_rules(rule), load_boards(pieces=9), EPISODES).is_tuned
    return EPISODES / (time.process_time() - began)


def through_the_pipe(rule: Path, by_the_clock: bool) -> float:
    """The client waits for each reply, and parses each board. Its CPU time counts as well as the server's."""
    command = [sys.executable, "-m", "playbench", "lab", "captive", "output=STANDARD", "seed=1", str(rule), "9"]
    luck = random.Random(1)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def ask(line: bytes) -> tuple[bool, list[int]]:
            server.stdin.write(line)
            server.stdin.flush()
            status, _, board = (server.stdout.readline() for _ in range(3))
            return status.split()[1] != b"0", [piece["id"] for piece in json.loads(board)["value"] if piece["buckets"]]

        def now() -> float:
            return time.perf_counter() if by_the_clock else time.process_time() + sum(process.cpu_times()[:2])

        process, (is_over, movable) = psutil.Process(server.pid), ask(b"")
        began = now()
        for _ in range(ATTEMPTS):
            if is_over:
                _, movable = ask(b"NEW\n")
            is_over, movable = ask(b"MOVE %d %d\n" % (luck.choice(movable), luck.randrange(4)))
        return ATTEMPTS / (now() - began)


def in_the_vector_environment(rule: Path) -> float:
    envs = hidden_rules_vector_env(rule, ENVS)
    luck, (_, info) = np.random.default_rng(1), envs.reset(seed=1)
    began = time.process_time()
    for _ in range(STEPS):
        *_, info = envs.step((luck.random(info["action_mask"].shape) * info["action_mask"]).argmax(axis=1))
    return ENVS * STEPS / (time.process_time() - began)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1], "rules/FDCL/basic") if sys.argv[1:] else Path(scratch)
        for name, text in RULES.items():
            Path(scratch, f"{name}.txt").write_text(text)
        files = {name: folder / f"{name}.txt" for name in RULES}
        on_the_kernel(files["cw"])  # numba compiles it, or loads it
        print_heading("Playbench", "A second", "Baseline", "A second", "Ratio")
        for name, rate in medians({name: partial(on_the_kernel, file) for name, file in files.items()}).items():
            print_ratio(f"`{name}`, episodes on the kernel", rate, "Rule Game server", JAVA_EPISODES)
        for how, by_the_clock in ("by the clock", True), ("by CPU time", False):
            trials = {name: partial(through_the_pipe, file, by_the_clock) for name, file in files.items()}
            for name, rate in medians(trials).items():
                print_ratio(f"`{name}`, attempts through the pipe, {how}", rate, "Rule Game server", JAVA_ATTEMPTS)
        [rate] = medians({"cw": partial(in_the_vector_environment, files["cw"])}).values()
        print(f"\nThe vector environment makes {rounded(rate)} steps a CPU second, {ENVS:,} at a time.")


if __name__ == "__main__":
    main()
