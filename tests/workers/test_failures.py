"""Games that crash, cheat, never end or take their worker with them."""

import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from commanding import command
from support import COMMAND, figures, wait_until

import playbench

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

FLAWED = """
    import os, signal, time

    class Flawed(Game):
        max_rounds = 50
        max_decisions = 500
        odds = param(10)

        def setup(self):
            self.cursed = self.chance.roll(self.odds) == 1

        def is_over(self):
            return self.round >= 1

        def play_round(self):
            self.players[0].score = self.players[0].choose("pick", [1, 2])
            if self.cursed:
                {flaw}

        def stats(self):
            return {{"cursed": self.cursed}}
"""
FLAW_LINE = 18


@pytest.mark.parametrize(
    ("flaw", "kind", "message", "line"),
    [
        ("1 / 0", "crash", "ZeroDivisionError: division by zero", FLAW_LINE),
        ("raise SystemExit(3)", "crash", "SystemExit: 3", FLAW_LINE),
        ("self.play_round()", "endless", "not over after 500 decisions", 16),
        ("self.players[0].choose('none', [])", "crash", "'none' has no options", FLAW_LINE),
        ("Record('cards.csv', cost=1).cots", "crash", "no column 'cots'. Did you mean 'cost'?", FLAW_LINE),
        ("while True: self.players[1].choose('again', [0])", "endless", "the last called 'again'", FLAW_LINE),
        ("setattr(self, 'is_over', lambda: False)", "endless", "not over after 50 rounds", 12),
        ("self.cursed = float('nan')", "crash", "'cursed' must be a finite number, not nan", 20),
        pytest.param("while True: pass", "hung", "still running after 0.3 s", FLAW_LINE, marks=posix),
        pytest.param("time.sleep(1000)", "hung", "still running after 0.3 s", FLAW_LINE, marks=posix),
        ("sum(range(10**15))", "hung", "still running after 0.3 s", 0),
        ("os._exit(7)", "killed", "status 7", 0),
    ],
)
def test_a_failed_game_is_counted_and_placed_and_the_others_stand(write, flaw, kind, message, line):
    sound = write(FLAWED.format(flaw="pass"), "sound.py")
    cursed = [index for index in range(30) if playbench.start(sound, seed=2, index=index).view()["table"]["cursed"]]
    result = playbench.run(write(FLAWED.format(flaw=flaw)), 30, seed=2, timeout=0.3, workers=2, quiet=True)
    [failure] = result.failures
    assert (result.games, result.failed, result.complete) == (30, len(cursed), True)
    assert (failure.kind, failure.index, failure.games, failure.line) == (kind, cursed[0], len(cursed), line)
    assert message in failure.message
    assert result.stats["cursed"].count == 30 - len(cursed)


def test_an_illegal_choice_is_blamed_on_the_strategy(write):
    write(FLAWED.format(flaw="pass") + "\n    @Flawed.strategy\n    def default(game, me):\n        return 3\n")
    [failure] = playbench.run("game.py", 5).failures
    assert (failure.kind, failure.place) == ("illegal choice", "game.py, line 23")
    assert "3 is not an option of 'pick'. Choose from '1', '2'." in failure.message


def test_the_report_names_the_line_and_a_command_that_replays_the_failure(write):
    write(FLAWED.format(flaw="1 / 0"), "my game.py")
    done = command("run", "my game.py", "--games", 200, "--seed", 5, "--set", "odds=40", "--rotate")
    assert done.returncode == 1
    assert f"failed (crash) at my game.py, line {FLAW_LINE}" in done.stdout
    assert "playbench/" not in done.stdout + done.stderr
    words = shlex.split(done.stdout.partition("See the first of them: playbench ")[2].splitlines()[0])
    replayed = command(*words)
    assert replayed.returncode == 1
    assert all(text in replayed.stdout for text in ("cursed = True", "Seat 0, pick:", "ZeroDivisionError"))


def test_a_run_in_which_games_keep_hanging_gives_up(write):
    result = playbench.run(write(FLAWED.format(flaw="os._exit(1)")), 10**6, compile="never", quiet=True)
    assert (result.complete, result.failed >= 10, result.games < 1000) == (False, True, True)
    assert result.notices[0].startswith("Giving up")


def long_run(write, games):
    """A run under way, which has left a sign of having played."""
    write(FLAWED.format(flaw="time.sleep(0.002); open('playing', 'a').write('x')"))
    arguments = ["run", "game.py", "--games", str(games), "--workers", "2", "--compile", "never", "--json"]
    process = subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    wait_until(lambda: Path("playing").exists() and Path("playing").stat().st_size > 100)
    return process, psutil.Process(process.pid).children()


def test_a_worker_killed_from_outside_costs_no_game(write):
    process, workers = long_run(write, 15_000)
    workers[0].kill()
    result = json.loads(process.communicate(timeout=120)[0])
    assert process.returncode == 0
    assert figures(playbench.run("game.py", 15_000, compile="never")).items() <= result.items()


@posix
def test_ctrl_c_prints_the_results_so_far_and_leaves_no_worker(write):
    process, workers = long_run(write, 10**9)
    for target in [process, *workers]:
        target.send_signal(signal.SIGINT)
    output, errors = process.communicate(timeout=30)
    result = json.loads(output)
    assert (process.returncode, errors, result["complete"], result["failed"]) == (130, b"", False, 0)
    assert 0 < result["games"] == result["stats"]["rounds"]["count"]
    assert not any(worker.is_running() for worker in workers)
