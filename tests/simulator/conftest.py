import pytest

RACE = '''from pathlib import Path

from playbench import Game, param

from pace import STRIDE


class Race(Game):
    """Walk to the end of the <b>road</b>."""

    road: str = param("short")

    def prepare(self, book):
        self.length = int(Path(__file__).with_name("roads").joinpath(f"{self.road}.txt").read_text())

    def play_round(self):
        player = self.players[(self.round - 1) % 2]
        if player.choose("step", ["walk", "rest"]) == "walk":
            player.score += STRIDE

    def is_over(self):
        return any(player.score >= self.length for player in self.players)


@Race.strategy
def default(game, me):
    """Never rest."""
    return "walk"
'''


class GameFolder:
    """A designer's folder, with a game whose rules, sibling module and roads can be edited."""

    def __init__(self, folder):
        self.folder, self.rules = folder, folder / "race.py"
        (folder / "roads").mkdir()
        self.restore()

    def restore(self):
        files = {"race.py": RACE, "pace.py": "STRIDE = 1\n", "roads/short.txt": "5", "roads/long.txt": "50"}
        for name, text in (files | {"diary.txt": "7"}).items():
            (self.folder / name).write_text(text)

    def edit(self, old, new):
        """Save the rules with one change, and return the number of the line on which it begins."""
        self.rules.write_text(RACE.replace(old, new))
        return RACE[: RACE.index(old)].count("\n") + 1


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    return GameFolder(tmp_path_factory.mktemp("project"))


@pytest.fixture
def project(shared_project, monkeypatch):
    monkeypatch.chdir(shared_project.folder)
    shared_project.restore()
    return shared_project
