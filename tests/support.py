"""What the tests share."""

import math
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from playbench import Game, Player
from playbench.bots.basic import UniformBot
from playbench.compiler.toolchain import CannotCompileError, find_compiler
from playbench.core.chance import Chance, game_key
from playbench.core.factory import GameFactory
from playbench.core.referee import RecordingReferee
from playbench.core.serialize import to_plain
from playbench.loader.job import make_job
from playbench.workers import native
from playbench.workers.batch import BatchOptions
from playbench.workers.when_to_compile import CompileOptions

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-P", "-m", "playbench"]
BRIEF = {"hidden-rules": {"episodes": 2, "pieces": 2}, "golf": {"holes": "18"}, "deck-builder": {"turn_limit": 4}}
"""Parameters that cut a bundled game short, for the tests that every game gets."""


def cli(*arguments, stdin="", **environment):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
        env=os.environ | {"COLUMNS": "200", "PYTHONUTF8": "1"} | environment,
        check=False,
    )


def need(available, what):
    """Skip a test that needs a missing program, except in CI, where everything must be there."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def need_c_compiler():
    try:
        find_compiler()
    except CannotCompileError:
        need(False, "a C compiler")


def native_batch(loaded, games, **batch_options):
    return native.play_batch(
        loaded, range(games), BatchOptions(**batch_options), CompileOptions(may_build=True, timeout=60)
    )


def near(share, games, slack=0.0):
    """Equal to any share within four standard errors of the true one."""
    return pytest.approx(share, abs=4 * math.sqrt(share * (1 - share) / games) + slack)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


class Empty(Game):
    def is_over(self):
        return True


def table(players=3, seed=1, game_class=Empty):
    """A game that is not set up, to put parts on. Its referee keeps a history."""
    referee = RecordingReferee(game_class, [UniformBot() for _ in range(players)])
    return GameFactory(game_class, players, {}, None).new_game(Chance(game_key(seed, 0)), referee)


def played(game, index=0, **options):
    """A finished game, played in this process."""
    job = make_job(game, **options)
    referee = RecordingReferee(job.source.game_class, [spec.make() for spec in job.bots_by_seat(index)])
    finished = job.factory().new_game(Chance(game_key(job.seed, index)), referee)
    referee.play(finished)
    return finished


def seen(part, by):
    return to_plain(part, by.seat if isinstance(by, Player) else by)


def figures(result):
    """A result without what may differ between two runs of the same games."""
    return {key: value for key, value in result.to_json().items() if key not in ("elapsed_s", "compiled", "notices")}
