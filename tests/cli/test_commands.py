import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from commanding import command
from support import COMMAND, cli, wait_until

import playbench
from playbench.loader.find_game import bundled_games, find_game


def test_help_loads_no_heavy_library():
    loaded = cli("--help", PYTHONPROFILEIMPORTTIME="1")
    modules = {line.rpartition("|")[2].strip() for line in loaded.stderr.splitlines()}
    heavy = {"numpy", "scipy", "numba", "mypy", "mypyc", "setuptools", "python_calamine", "xlsxwriter", "cloudpickle"}
    assert "typer" in modules
    assert not modules & {*heavy, "chardet", "playbench.core.game"}


def test_every_public_name_can_be_imported():
    assert [getattr(playbench, name).__name__ for name in playbench.__all__] == playbench.__all__


def test_json_is_one_object_with_the_fixed_keys_even_if_the_game_prints(write):
    write(
        "\nprint('loading')\nfrom playbench.games.pig import Pig\nclass Loud(Pig):\n    def setup(self): print('hi')\n"
    )
    done = cli("run", "game.py", "--games", 10, "--bots", "hold:20", "--percentiles", "50%,0.9", "--json")
    result = json.loads(done.stdout)
    fixed = {"format": 1, "game": "game", "games": 10, "failed": 0, "seed": 1, "compiled": False, "tie_share": 0.0}
    assert (done.returncode, done.stderr.count("hi")) == (0, 10)
    assert fixed.items() <= result.items()
    assert result["elapsed_s"] > 0
    assert {"bot", "win_share", "interval", "mean_score"} <= result["seats"][0].keys()
    assert list(result["stats"]["rounds"]["percentiles"]) == ["0.5", "0.9"]
    assert {"mean", "positive_at"} <= result["stats"]["decisions"].keys()


def test_the_summary_loses_no_digit_in_a_narrow_ascii_terminal():
    done = cli("run", "no-thanks", "--games", 50, COLUMNS="40", PYTHONUTF8="0", PYTHONIOENCODING="ascii")
    assert (done.returncode, "?" in done.stdout) == (0, False)
    assert ["rounds", "24.00", "0%", *["24"] * 7] in [
        line.replace("|", "").split() for line in done.stdout.splitlines()
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "pgi"],
        ["run", "pig", "--games", "0"],
        ["run", "pig", "--set", "goal"],
        ["run", "pig", "--compile", "alwys"],
        ["run", "pig", "--percentiles", "50"],
        ["run", "pig", "--workers", "0"],
        ["run", "no-thanks", "--data", "missing.xlsx"],
        ["replay", "pig", "--index", "-1"],
        ["play", "pig", "--seat", "2"],
        ["check", "pig", "--games", "0"],
        ["new", "2fast"],
        ["new", "mine", "--from", "chess"],
    ],
    ids=" ".join,
)
def test_bad_input_gets_one_line_and_status_2(write, arguments):
    done = command(*arguments)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1), done.stderr


@pytest.mark.parametrize(("text", "error"), [("def broken(:", "SyntaxError"), ("import nowhere", "ModuleNotFound")])
def test_a_fault_in_the_rules_file_is_shown_in_that_file_alone(write, text, error):
    done = command("run", write(f"\n\n{text}\n"))
    assert (done.returncode, done.stderr.count('File "')) == (1, 1)
    assert f"game.py, line 3: {error}" in done.stderr


def test_new_writes_a_game_that_runs_and_checks_and_never_overwrites(write):
    assert command("new", "games/Deep Dive").returncode == 0
    assert sorted(path.name for path in Path("games").iterdir()) == ["deep_dive.py", "deep_dive.xlsx"]
    assert command("run", "games/deep_dive.py", "--games", 100, "--bots", "default,patient,random").returncode == 0
    assert json.loads(command("check", "games/deep_dive.py", "--json").stdout)["findings"] == []
    Path("games/deep_dive.py").unlink()
    assert (command("new", "games/deep_dive").returncode, Path("games/deep_dive.py").exists()) == (2, False)


@pytest.mark.parametrize("game", sorted(bundled_games()))
def test_new_copies_a_bundled_game_whole_and_it_then_needs_nothing_private(write, game):
    command("new", "mine", "--from", game)
    assert not [file for file in Path().rglob("*.py") if "from playbench." in file.read_text(encoding="utf-8")]
    assert Path("mine.xlsx").exists() == bool(find_game(game).workbook)
    copy, model = (json.loads(command("list", name, "--json").stdout)["games"][0] for name in ("mine.py", game))
    assert copy | {"name": game} == model
    if game != "golf":  # whose physics would be compiled anew
        copy, model = (json.loads(command("replay", name, "--json").stdout)["lines"] for name in ("mine.py", game))
        assert copy[1:] == model[1:]


def test_list_describes_parameters_and_bots():
    [pig] = json.loads(command("list", "pig", "--json").stdout)["games"]
    assert (pig["players"], pig["params"]) == ([2, 3, 4, 5, 6], {"goal": 100, "head_start": 0})
    assert "Takes at=20." in command("list", "pig").stdout


def test_replay_shows_the_very_game_that_the_run_played(write):
    options = ["--seed", 9, "--bots", "default,random,threshold:5", "--rotate"]
    command("run", "no-thanks", "--games", 500, "--export", "out.csv", *options)
    header, *rows = (line.split(",") for line in Path("out.csv").read_text(encoding="utf-8-sig").splitlines())
    row = dict(zip(header, rows[471], strict=True))
    story = json.loads(command("replay", "no-thanks", "--index", 471, "--json", *options).stdout)
    assert story["bots"] == [row[f"seat {seat} bot"] for seat in range(3)]
    assert sum(line["category"] == "decisions" for line in story["lines"]) == int(row["decisions"])
    assert f"Seat 2 has {row['seat 2 score']}." in story["lines"][-2]["text"]


def test_replay_saves_a_picture_of_each_position(write):
    story = json.loads(command("replay", "tic-tac-toe", "--pictures", "out", "--json").stdout)
    moves = sum(line["category"] == "decisions" for line in story["lines"])
    assert sorted(path.name for path in Path("out").iterdir()) == [f"move-{move:03}.svg" for move in range(moves + 1)]
    assert Path("out/move-000.svg").read_text() == playbench.start("tic-tac-toe").view(0)["picture"]
    assert command("replay", "pig", "--pictures", "out").returncode == 2


def test_play_takes_names_numbers_and_first_letters_and_hides_the_rivals_card():
    done = command("play", "kuhn-poker", "--seed", 1, "--bots", "nash", stdin="raise\n\nB\n")
    before_the_end = done.stdout.partition("You are seat 0")[2]
    assert done.stdout.count("That is not one of the options") == 2
    assert all(text in before_the_end for text in ("[king]", "[?]", "Seat 1, answer: fold", "You win!"))
    assert "jack" not in before_the_end
    assert "Seat 0, open: bet" in command("play", "kuhn-poker", stdin="2\n").stdout


def test_play_asks_for_a_point_and_ends_quietly_when_input_does(write):
    write("""
        class Aim(Game):
            def is_over(self): return False
            def play_round(self): self.players[0].choose_within("shot", {"angle": (0, 90), "power": (0, 1)})
    """)
    done = command("play", "game.py", stdin="91 1\nfar\n45, 0.5\n")
    assert (done.returncode, done.stderr) == (0, "")
    assert all(text in done.stdout for text in ("from 0 to 90", "Type a number", "angle 45, power 0.5", "You left"))


def test_text_from_a_game_cannot_command_the_terminal(write):
    write("\nclass Sly(Game):\n    def is_over(self): return True\n    def ending(self): return '\\x1b[2J[red]x[/]'\n")
    shown = command("run", "game.py", "--games", 1).stdout
    assert ("\x1b" in shown, "[red]x[/]" in shown) == (False, True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_watch_runs_again_after_each_save_and_outlasts_a_broken_one(write):
    rules = "\nclass Long(Game):\n    workbook = 'parameters.csv'\n    size: int = param()\n"
    rules += "    def play_round(self): pass\n    def is_over(self): return self.round == self.size * {}\n"
    rules += "    def prepare(self, book): self.level = open('level.txt').read()\n"
    rules += "    def ending(self): return self.level\n"
    rules += "    def finish(self): open('diary.txt', 'w').close()\n"
    write("marsh", "level.txt")
    write("size,11\n", "parameters.csv")
    write(rules.format(1))
    with Path("out").open("w") as out:
        arguments = [*COMMAND, "run", "game.py", "--games", "3", "--watch"]
        process = subprocess.Popen(arguments, stdout=out, stderr=out, env=os.environ | {"PYTHONUNBUFFERED": "1"})
    try:
        saves = [
            (rules.format(2), "game.py"),
            ("\n(", "game.py"),
            (rules.format(3), "game.py"),
            ("size,12\n", "parameters.csv"),
            ("cliff", "level.txt"),
            (rules.replace("self.size * {}", "__import__('later').ROUNDS"), "game.py"),
            ("\nROUNDS = 47", "later.py"),
        ]
        signs = ["11.00", "22.00", "SyntaxError", "33.00", "36.00", "cliff", "No module named 'later'", "47.00"]
        for runs, (save, sign) in enumerate(zip([None, *saves], signs, strict=True), 1):
            if save:
                write(*save)
            wait_until(lambda runs=runs: Path("out").read_text().count("Watching") == runs)
            assert sign in Path("out").read_text()
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == 0
    finally:
        process.kill()


def test_a_list_that_the_shell_has_split_is_one_list():
    done = cli("replay", "pig", "--bots", "hold:5,", "hold:9", ",", "random", "--set", "goal=9", "--json")
    assert json.loads(done.stdout)["bots"] == ["hold:5", "hold:9", "random"]


@pytest.mark.parametrize("name", ["run", "play", "check", "watch"])
@pytest.mark.parametrize("stuck", ["while True: pass", "time.sleep(60)"])
def test_an_endless_prepare_is_broken_off_at_its_line(write, name, stuck):
    rules = f"""
        import time
        class Slow(Game):
            max_prepare_seconds = 0.1
            def prepare(self, book):
                {stuck}
            def is_over(self): return True
    """
    done = command(name, write(rules))
    assert (done.returncode, done.stdout) == (1, "")
    assert "line 6" in done.stderr
    assert "prepare() was still running after 0.1 s" in done.stderr


def test_a_file_that_never_finishes_loading_is_broken_off(write, monkeypatch):
    monkeypatch.setattr("playbench.loader.importing._LOAD_TIMEOUT", 0.1)
    done = command("run", write("\nwhile True: pass\n"))
    assert (done.returncode, "still loading" in done.stderr, "line 2" in done.stderr) == (1, True, True)


PEEKING = """
class Guess(Game):
    def setup(self): self.number = Secret(self.players[0], {secret})
    def is_over(self): return self.round == 8
    def play_round(self):
        print("a round")
        self.players[0].choose("wait", ["on", "off"])
        self.players[1].choose("guess", range(100))

@Guess.strategy
def default(game, me, options): return game.number.value if me.seat else "on"
"""


def test_in_play_a_strategy_cannot_peek_unless_the_secret_cannot_be_redealt(write):
    def guesses(done):
        return {line.split()[-1] for line in done.stdout.splitlines() if "Seat 1, guess" in line}

    fair = command("play", write(PEEKING.format(secret="among=range(100)")), "--seed", 1, stdin="on\n" * 8)
    assert (len(guesses(fair)) > 4, fair.stdout.count("a round")) == (True, 8)
    unfair = command("play", write(PEEKING.format(secret="42")), "--seed", 1, stdin="on\n" * 8)
    assert (guesses(unfair), unfair.stdout.count("strategies see the real game")) == ({"42"}, 1)


def test_the_coach_may_be_in_a_file(write):
    write("\ndef timid(game, me): return 'hold'\n", "timid.py")
    assert "Hint from timid.py: hold" in command("play", "pig", "--coach", "timid.py", stdin="hint\n").stdout
