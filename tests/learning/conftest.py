from pathlib import Path

import pytest

import playbench

ERRAND = '''
from playbench import Tree

class Errand(Game):
    """Fetch the key, and take it to the door."""

    seats = 1
    size: int = param(6)
    at: int = 0
    key: int = 0
    door: int = 0
    holding: bool = False
    out: bool = False

    def setup(self):
        self.at, self.key, self.door = self.chance.shuffled(range(self.size))[:3]

    def play_round(self):
        move = self.players[0].choose("move", ["left", "right", "take", "-rest"] + ["open"] * (self.at == self.door))
        self.at = min(self.size - 1, max(0, self.at + {"left": -1, "right": 1}.get(move, 0)))
        self.holding |= move == "take" and self.at == self.key
        self.out = move == "open" and self.holding
        self.players[0].score = 7 * self.holding

    def is_over(self): return self.out or self.round == 30
    def is_won(self): return self.out
    def as_text(self, seat): return f"at {self.at}, key {self.key}, door {self.door}"

@Errand.question
def has_key(game, me):
    """Am I holding the key?"""
    return game.holding

@Errand.question
def on_key(game, me): return game.at == game.key

@Errand.question
def on_door(game, me): return game.at == game.door

@Errand.question
def is_late(game, me): return game.round > 2

@Errand.goal_action
def to_key(game, me): return "left" if game.key < game.at else "right"

@Errand.goal_action
def to_door(game, me): return "left" if game.door < game.at else "right"

@Errand.goal_action
def wander(game, me, chance, options): return chance.pick(options[:2])

@Errand.strategy
def direct(game, me):
    if game.holding:
        return "open" if on_door(game, me) else to_door(game, me)
    return "take" if on_key(game, me) else to_key(game, me)

@Errand.strategy
def drifter(game, me, options, chance):
    return Tree({"ask": "on_key", "yes": "take", "no": "wander"}).advise(game, me, options, chance)
'''


@pytest.fixture
def errand(write):
    return write(ERRAND, "errand.py")


DOORS = """from playbench import Game, param


class Doors(Game):
    seats = range(2, 4)
    prize: str = param("green")
    brittle: bool = param(False)

    def play_round(self):
        for player in self.players:
            player.score += (player.choose("door", ["red", "green", "blue"]) == self.prize) + self.chance.random() / 2
        if self.brittle and self.chance.happens(0.2):
            raise KeyError("hinge")

    def is_over(self):
        return self.round == 1


@Doors.strategy
def red(game, me):
    return "red"
"""


@pytest.fixture(scope="session")
def doors_learned(tmp_path_factory):
    """What came of learning a game in which one of three doors wins, and the bot's file."""
    folder = tmp_path_factory.mktemp("doors")
    (folder / "doors.py").write_text(DOORS)
    result = playbench.learn(folder / "doors.py", games=8000, out=folder / "doors.bot", workers=1, compile="never")
    return result, Path(result.file).read_bytes()


@pytest.fixture
def doors(write, doors_learned):
    """Work in a folder that has doors.py and doors.bot."""
    Path("doors.bot").write_bytes(doors_learned[1])
    return write(DOORS, "doors.py", imports=False)
