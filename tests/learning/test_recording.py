import json
from pathlib import Path

import pytest
from commanding import command

HEADER = "has_key,on_key,on_door,is_late,action"


@pytest.fixture
def play(errand):
    """The player starts at 0, the key lies at 1 and the door at 2."""
    Path(errand).write_text(Path(errand).read_text().replace("self.chance.shuffled(range(self.size))[:3]", "0, 1, 2"))
    return lambda typed, *words: command("play", errand, "--coach", "direct", *words, stdin=typed)


def recorded():
    return Path("moves.csv").read_text(encoding="utf-8-sig").splitlines()


def test_options_and_goals_are_recorded_with_the_answers_shown(play):
    done = play("TO_KEY\nnonsense\n3\nto_d\nopen\n", "--record", "moves.csv")
    assert recorded() == [
        HEADER,
        "false,false,false,false,to_key",
        "false,true,false,false,take",
        "true,true,false,true,to_door",
        "true,false,true,true,open",
    ]
    shown = ("has_key? no  (Am I holding the key?)", "Scores: Seat 0 (you) 7", "You win!", "Recorded 4 moves")
    assert all(text in done.stdout for text in shown)
    assert "Seat 0 (you) 0" not in done.stdout


def test_games_add_up_and_no_action_becomes_a_formula(play):
    play("-rest\nquit\n", "--record", "moves.csv")
    play("-rest\n", "--record", "moves.csv")
    assert recorded() == [HEADER, *["false,false,false,false,'-rest"] * 2]
    assert json.loads(command("train", "errand.py", "moves.csv", "--json").stdout)["tree"]["do"] == "-rest"


def test_an_interruption_loses_nothing(play, monkeypatch):
    typed = ["left"]

    def keyboard(prompt):
        if not typed:
            raise KeyboardInterrupt
        return typed.pop()

    monkeypatch.setattr("builtins.input", keyboard)
    assert (play("", "--record", "moves.csv").returncode, len(recorded())) == (130, 2)


def test_a_file_keeps_its_own_order_of_columns(play, write):
    write("Action;isLate;onDoor;onKey;hasKey\nleft;0;0;0;0\n", "moves.csv")
    play("right\ntake\n", "--record", "moves.csv")
    assert (recorded()[1], recorded()[3]) == ("left,0,0,0,0", "take,false,false,true,false")


@pytest.mark.parametrize("header", ["is_wet,action", "on_key,action"])
def test_a_file_of_other_questions_is_refused_and_left_alone(play, write, header):
    done = play("left\n", "--record", write(f"{header}\n1,left\n", "moves.csv"))
    assert (done.returncode, "other questions" in done.stderr, recorded()) == (2, True, [header, "1,left"])


def test_a_hint_is_not_a_move(play):
    shown = play("right\nhint\n", "--coach", "drifter").stdout
    assert "Hint from drifter: take. on_key? yes -> take" in shown
    assert shown.count("Seat 0, move:") == 1


def test_the_default_coach_finds_a_winning_move(write):
    write("""
        class Doors(Game):
            seats = 1
            def play_round(self): self.players[0].score = self.players[0].choose("door", ["goat", "car"]) == "car"
            def is_over(self): return self.round == 1
            def is_won(self): return bool(self.players[0].score)
    """)
    assert "Hint from hard: car" in command("play", "game.py", stdin="hint\n").stdout


def test_the_game_outlives_a_coach_that_fails(play, errand):
    Path(errand).write_text(Path(errand).read_text() + "\n@Errand.strategy\ndef broken(game, me): return 1 / 0\n")
    done = play("hint\nleft\n", "--coach", "broken")
    assert (done.returncode, "ZeroDivisionError" in done.stdout, "move: left" in done.stdout) == (0, True, True)


def test_a_game_that_cannot_be_copied_is_played_without_hints(write):
    write("""
        class Count(Game):
            seats = 1
            def setup(self): self._numbers = (number for number in range(9))
            def play_round(self): self.players[0].choose("go", ["on", "off"], about=next(self._numbers))
            def is_over(self): return self.round == 2
    """)
    done = command("play", "game.py", stdin="hint\non\noff\n")
    assert (done.returncode, "No hint from hard" in done.stdout, "game is over" in done.stdout) == (0, True, True)
