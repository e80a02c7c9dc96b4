"""The command `learn`: its result, its files and Ctrl-C."""

import io
import json
import random
import signal
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from commanding import command
from support import near, need_c_compiler

import playbench
from playbench import InputError
from playbench.learning.selfplay.assessment import HALFWAY, Assessment, Matchup, is_improving
from playbench.learning.selfplay.library import TrainingPlan, read_bot

QUICKLY = {"workers": 1, "compile": "never", "quiet": True}


def test_it_plays_random_its_earlier_self_and_each_strategy(doors_learned):
    """Random play takes the right door one time in three, and then wins half of those games."""
    result, _ = doors_learned
    at_random, _, red = result.matchups
    assert [one.bot for one in result.matchups] == ["random", HALFWAY, "red"]
    assert (at_random.win_share, red.win_share) == (near(5 / 6, at_random.games), 1)
    assert at_random.interval[0] < at_random.win_share < at_random.interval[1]
    assert [one.even_share for one in result.matchups] == pytest.approx([0.5] * 3)
    assert (result.games, result.complete, result.failed, result.measure) == (8000, True, 0, "win")


def test_it_says_how_it_plays(doors_learned):
    result, _ = doors_learned
    [door] = result.to_json()["explanation"]["decisions"]
    assert [(use["option"], use["share"]) for use in door["options"]] == [("green", 1), ("blue", 0), ("red", 0)]
    assert "Never picked: blue, red." in repr(result)
    assert "Never picked: blue, red." in result._repr_html_()


def test_the_result_prints_displays_and_is_plain_data(doors_learned):
    result = replace(doors_learned[0], game="<doors>")
    red = result.matchups[2]
    assert f"red {red.games:,} 100.0% {red.interval[0]:.1%} to 100.0% 50.0%" in " ".join(repr(result).split())
    assert repr(result).endswith(f"--bots selfplay:{result.file}")
    assert "&lt;doors&gt;, 2 players" in result._repr_html_()
    assert json.loads(json.dumps(result.to_json())) == result.to_json() | {"format": 1}


def test_two_workers_with_compiled_rules_write_the_same_file(doors, doors_learned):
    need_c_compiler()
    done = command("learn", doors, "--games", 8000, "--out", "doors.bot", "--workers", 2, "--compile=always", "--json")
    printed = json.loads(done.stdout)
    assert (done.returncode, printed["compiled"], printed["notices"]) == (0, True, [])
    assert Path("doors.bot").read_bytes() == doors_learned[1]
    assert printed["matchups"] == doors_learned[0].to_json()["matchups"]


def test_it_trains_on_without_a_compiler_and_reports_the_games_that_fail(doors, monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    done = command("learn", doors, "--from", "doors.bot", "--set", "brittle=true", "--games", 200, "--workers", 1)
    assert done.returncode == 1
    assert "times as long" in done.stderr.splitlines()[0]
    assert "learned from 200 games (8,200 in all)" in done.stdout
    assert done.stdout.count("games failed (crash) at doors.py, line 13") == 1
    assert "See the first of them: playbench replay doors.py" in done.stdout


def test_a_solo_game_sets_its_score_beside_the_others_and_leaves_out_what_is_slow(write):
    write("""
        import time

        class Dig(Game):
            seats = 1

            def play_round(self):
                self.players[0].score = self.players[0].choose("depth", [1, 2, 3])

            def is_over(self):
                return self.round == 1

        @Dig.strategy
        def shallow(game, me):
            return 1

        @Dig.strategy(otherwise="selfplay", decision="other")
        def helped(game, me):
            return 1

        @Dig.strategy
        def pondering(game, me):
            time.sleep(1.1)
            return 3
        """)
    result = playbench.learn("game.py", games=50, seed=2, **QUICKLY)
    own, at_random, _, shallow, helped = result.matchups
    assert (result.measure, result.has_rivals, own.bot) == ("score", False, "selfplay:games=50:seed=2")
    assert (at_random.mean_score, shallow.mean_score) == (pytest.approx(2, abs=0.15), 1)
    assert helped.mean_score == own.mean_score
    assert result.notices == ["The strategy 'pondering' is left out, as it is slow. `run` can play it."]
    written = Path(result.file).stat().st_ino
    assert playbench.start("game.py").suggest(0, result.bot).choice == own.mean_score
    assert Path(result.file).stat().st_ino == written


@pytest.mark.parametrize(
    ("own", "halfway", "is_contest", "lowest_wins", "verdict"),
    [
        (0, 3, True, False, True),
        (0, 1, True, False, False),
        (0, -3, True, True, True),
        (0, 3, True, True, False),
        (3, 0, False, False, True),
        (2.5, 0, False, False, False),
        (0, 3, False, True, True),
    ],
)
def test_it_is_improving_only_if_it_is_surely_better_than_halfway(own, halfway, is_contest, lowest_wins, verdict):
    scores = {"selfplay": own, HALFWAY: halfway}
    rows = [Matchup(bot, 99, 0.5, (0, 1), mean, (mean - 2, mean + 2), 0.5, 0, False) for bot, mean in scores.items()]
    assert is_improving(rows, is_contest, True, lowest_wins) is verdict
    assert is_improving(rows[:1], is_contest, True, lowest_wins) is None


def test_ctrl_c_keeps_the_best_so_far_beside_an_earlier_bot(doors, doors_learned, monkeypatch):
    train = TrainingPlan.train
    stop = lambda progress: signal.raise_signal(signal.SIGINT)  # noqa: E731
    monkeypatch.setattr(TrainingPlan, "train", lambda plan, runner, show: train(plan, runner, stop))
    done = command("learn", doors, "--minutes", 0.1, "--out", "doors.bot", "--workers", 1, "--compile", "never")
    assert done.returncode == 130
    assert "stopped early" in done.stdout
    assert "--bots selfplay:doors-partial.bot" in done.stdout
    assert read_bot(Path("doors-partial.bot")).details.games > 0
    assert Path("doors.bot").read_bytes() == doors_learned[1]


def test_ctrl_c_in_the_assessment_keeps_the_bot_and_the_matchups_that_are_done(doors, monkeypatch):
    play = Assessment._play_matchup

    def stop_at_the_second(assessment, *arguments):
        if assessment.matchups:
            signal.raise_signal(signal.SIGINT)
        play(assessment, *arguments)

    monkeypatch.setattr(Assessment, "_play_matchup", stop_at_the_second)
    result = playbench.learn(doors, games=20, out="doors.bot", **QUICKLY)
    assert (result.complete, len(result.matchups), result.improving) == (False, 1, None)
    assert read_bot(Path("doors.bot")).details.games == 20


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--minutes 1 --games 5", "not with both"),
        ("--minutes 0", "above 0"),
        ("--minutes nan", "above 0"),
        ("--minutes 1e9", "up to 10,000 minutes"),
        ("--games 0", "--games must be a whole number from 1"),
        ("--from dors.bot", "Did you mean 'doors.bot'?"),
        ("--out doors.py", "doors.py exists, and is not a bot"),
        ("--out arrays.npz", "arrays.npz exists, and is not a bot"),
        ("--out nowhere/a.bot", "there is no folder nowhere"),
    ],
)
def test_bad_options_are_refused_before_any_learning(doors, options, words):
    np.savez("arrays.npz", header=np.arange(3))
    done = command("learn", doors, *options.split())
    assert (done.returncode, words in done.stderr, "Learning" in done.stderr) == (2, True, False), done.stderr


# A bot's file


def rewritten(content, header=None, **arrays):
    members = dict(np.load(io.BytesIO(content)))
    text = json.dumps(json.loads(members["header"].tobytes()) | (header or {}))
    np.savez_compressed(file := io.BytesIO(), **members | {"header": np.frombuffer(text.encode(), np.uint8)} | arrays)
    return file.getvalue()


def zipped(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


def filled(content, name, value):
    return rewritten(content, **{name: np.full_like(np.load(io.BytesIO(content))[name], value)})


DAMAGE = {
    "empty": lambda content: b"",
    "cut short": lambda content: content[:-100],
    "sent as text": lambda content: content.replace(b"\n", b"\r\n"),
    "a tree": lambda content: b'{"format": 1, "tree": "stop"}',
    "zipped again": lambda content: zipped("doors.bot", content),
    "no arrays": lambda content: zipped("header", "{}"),
    "huge": lambda content: rewritten(content, levels=np.zeros(5_000_000, np.int16)),
    "a pickle": lambda content: rewritten(content, keys=np.array([print])),
    "too few keys": lambda content: rewritten(content, keys=np.zeros(1, np.uint32)),
    "weights that are no numbers": lambda content: filled(content, "scales", np.nan),
    "sizes that are no numbers": lambda content: filled(content, "scales", np.nan),
    "another program's": lambda content: rewritten(content, {"kind": "weather model"}),
    "odd details": lambda content: rewritten(content, {"survey": None}),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_or_foreign_file_is_refused(damage, doors_learned, tmp_path):
    (file := tmp_path / "a.bot").write_bytes(DAMAGE[damage](doors_learned[1]))
    with pytest.raises(InputError, match=r"a\.bot is not a bot that `playbench learn` wrote, or it is damaged"):
        read_bot(file)


def test_a_changed_byte_is_noticed_or_changes_nothing(doors_learned, tmp_path):
    content, chance = doors_learned[1], random.Random(1)
    digests = {read_bot(Path(doors_learned[0].file)).digest}
    for at in [*chance.sample(range(len(content)), 40), *chance.sample(range(len(content) - 300, len(content)), 80)]:
        (file := tmp_path / f"{at}.bot").write_bytes(content[:at] + bytes([content[at] ^ 0x55]) + content[at + 1 :])
        with suppress(InputError):
            digests.add(read_bot(file).digest)
    assert len(digests) == 1


def test_a_later_format_and_another_games_bot_are_refused(doors, doors_learned):
    Path("later.bot").write_bytes(rewritten(doors_learned[1], {"format": 99, "survey": None}))
    with pytest.raises(InputError, match="format 99, from a later Playbench"):
        playbench.run(doors, bots="selfplay:later.bot")
    with pytest.raises(InputError, match=r"doors\.bot is a bot for the game Doors, not for Pig"):
        playbench.run("pig", bots="selfplay:doors.bot")
    with pytest.raises(InputError, match="not for Pig"):
        playbench.learn("pig", start="doors.bot")
