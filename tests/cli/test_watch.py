import json
import re

import pytest
from typer.testing import CliRunner

from playbench.cli import app

LADDER = """
    from playbench import Suggestion

    class Ladder(Game):
        seats = 1
        level: str = param("low")
        rung: int = 0
        def play_round(self):
            self.rung += self.players[0].choose("climb", [0, self.rung + 1])
            self.log("on", self.level)
            assert self.level != "rotten" or self.round < 3, "it broke"
        def is_over(self): return self.round == 5
        def is_won(self): return self.rung == 31
        def as_text(self, seat): return f"rung {self.rung}"

    @Ladder.strategy
    def tree(game, me):
        print("planning")
        return Suggestion(game.rung + 1, 0.5, "up is good")

    @Ladder.strategy
    def learned(game, me): return 0
"""


def command(*words):
    return CliRunner().invoke(app, [*map(str, words)], catch_exceptions=False)


def messages(done, level):
    return re.findall(rf"^\d\d:\d\d:\d\d {level} +(.*)", done.stdout, re.MULTILINE)


@pytest.fixture
def watch(write):
    write(LADDER)
    return lambda *words: command("watch", "game.py", *words)


@pytest.mark.parametrize("rate", [1, 7])
def test_it_shows_the_game_that_replay_does(rate):
    options = ["no-thanks", "--seed", 5, "--bots", "random,default,threshold:9:error=0.3", "--set", "set_aside=20"]
    lines = json.loads(command("replay", *options, "--json").stdout)["lines"]
    told = [line["text"] for line in lines if line["category"] in ("decisions", "events")]
    shown = messages(command("watch", *options, "--move-rate", rate), "INFO")
    assert [text for text in shown[1:-1] if not text.startswith("Batch")] == told


def test_a_batch_is_planned_on_what_each_move_leaves_and_only_then_shown(watch):
    done = watch("--bots", "tree", "--move-rate", 3)
    order = re.findall(r"planning|(?<=climb: )\d+|rung \d+", done.stdout)
    assert ",".join(order) == (
        "rung 0,planning,planning,planning,1,rung 1,2,rung 3,4,rung 7,planning,planning,8,rung 15,16,rung 31"
    )
    assert "Won by Seat 0" in messages(done, "SUCCESS")[0]


def test_reasons_are_hidden_unless_asked_for(watch):
    assert "DEBUG" not in watch("--bots", "tree").stdout
    assert "Seat 0, confidence 50%: up is good" in messages(watch("--bots", "tree", "--debug"), "DEBUG")


def test_it_pauses_only_if_asked_to_when_not_in_a_terminal(watch, monkeypatch):
    pauses = []
    monkeypatch.setattr("time.sleep", pauses.append)
    watch()
    assert sum(pauses) == 0
    watch("--pause", 2, "--move-rate", 4)
    assert sum(pauses) == 10


@pytest.mark.parametrize(
    ("agent", "bot"),
    [("randomWeight", "random-weighted"), ("reflex", "random"), ("predTree", "tree"), ("tealconverse", "learned")],
)
@pytest.mark.parametrize("mode", ["--agent-test-mode", "--agent-testing-mode"])
def test_the_costumemasters_flags(watch, agent, bot, mode):
    done = watch(mode, "true", "--agent-type", agent, "--agent-move-rate", 2, "--start-level", "high")
    assert messages(done, "INFO")[0].endswith(f"move rate 2 (seat 0: {bot})")
    assert messages(done, "LOG")[0] == "on high"
    assert ("no reflexes" in done.stdout) == (agent == "reflex")


def test_a_high_rate_gets_a_warning(watch):
    assert [len(messages(watch("--bots", "tree", "--move-rate", rate), "WARN")) for rate in (250, 251)] == [0, 1]


def test_a_failure_follows_the_moves_that_led_to_it(watch):
    done = watch("--set", "level=rotten", "--move-rate", 9)
    assert (done.exit_code, done.stdout.count("climb:"), messages(done, "ERR")) == (1, 3, ["The game failed (crash)."])
    assert "game.py, line 11: AssertionError: it broke" in done.stderr


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("", "Name the game"),
        ("pig --agent-type predTee", "Did you mean 'predTree'"),
        ("pig --agent-move-rate 0", "from 1"),
        ("pig --pause nan", "--pause"),
        ("pig --agent-test-mode maybe", "true or false"),
        ("pig --bots default --agent-type random", "Give only one"),
        ("pig --start-level one", "no parameter 'level'"),
    ],
)
def test_bad_input_is_named(words, complaint):
    done = command("watch", *words.split())
    assert (done.exit_code, done.stdout, complaint in done.stderr) == (2, "", True), done.stderr
