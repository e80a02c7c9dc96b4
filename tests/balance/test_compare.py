import json

import planted
import pytest
from commanding import command
from support import near

import playbench
from playbench import InputError

GAME = """
from helper import BONUS

class Duel(Game):
    workbook = "duel.csv"
    edge: int = param()

    def is_over(self):
        return self.round == 1

    def play_round(self):
        self.players[0].score = self.chance.roll(20) + self.edge + BONUS
        self.players[1].score = self.chance.roll(20)
"""


def changes(game, games=3000, **options):
    found = playbench.compare(game, games, workers=1, compile="never", quiet=True, **options)
    return found["differences"], found["differences"].details["changes"]


def version(write, folder, edge, bonus):
    write(f"BONUS = {bonus}", f"{folder}/helper.py", imports=False)
    write(f"edge,{edge}", f"{folder}/duel.csv")
    return write(GAME, f"{folder}/duel.py")


def test_pairing_finds_a_change_that_two_runs_would_miss():
    finding, found = changes(planted.Biased, 600, a={"edge": 3}, b={"edge": 4})
    wins = found["wins of seat 0"]
    assert wins["a"]["interval"][1] > wins["b"]["interval"][0]
    assert wins["is_sure"]
    assert wins["change"]["value"] == pytest.approx(planted.first_seat_wins(4) - planted.first_seat_wins(3), abs=0.02)
    assert found["score"]["change"]["interval"] == [0.5, 0.5]
    assert not found["rounds"]["is_sure"]
    assert finding.verdict.startswith("Wins of seat 0:")


def test_a_text_statistic_becomes_shares():
    _, found = changes(planted.Biased, 50, b="colour=blue")
    assert (found["colour “blue”"]["a"]["value"], found["colour “blue”"]["b"]["value"]) == (0, 1)


def test_the_same_version_twice():
    finding, _ = changes(planted.Biased, 50, a="edge=1", b="edge=1")
    assert finding.verdict.startswith("Nothing")


def test_two_workbooks(write):
    game, other = version(write, "old", 0, 0), write("edge;5", "other.csv")
    wins = changes(game, b=other)[1]["wins of seat 0"]
    assert (wins["a"]["value"], wins["b"]["value"]) == (near(0.5, 3000), near(planted.first_seat_wins(5), 3000))


def test_two_rules_files_each_with_its_own_helper_and_workbook(write):
    old, new = version(write, "old", 1, 0), version(write, "new", 2, 4)
    done = command("compare", old, new, "--games", 3000, "--compile", "never", "--json")
    wins = json.loads(done.stdout)["findings"][0]["details"]["changes"]["wins of seat 0"]
    assert wins["a"]["value"] == near(planted.first_seat_wins(1), 3000)
    assert wins["b"]["value"] == near(planted.first_seat_wins(6), 3000)


def test_pairs_in_which_a_game_failed_are_left_out_and_reported():
    found = playbench.compare(planted.Brittle, 400, b={"rounds": 4}, workers=1, compile="never", quiet=True)
    rounds = found["differences"].details["changes"]["rounds"]
    assert (rounds["change"]["value"], rounds["change"]["games"]) == (1, 400 - found.failed // 2)
    assert found["failures"].status == "problem"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say what differs"),
        ({"b": "egde=1"}, "--b egde: the game has no parameter 'egde'. Did you mean 'edge'"),
        ({"a": "edge"}, "--a takes NAME=VALUE, a workbook or a rules file"),
        ({"b": "edge=1,handicap=2"}, "once for each change"),
        ({"b": "missing.xlsx"}, "missing.xlsx"),
        ({"b": ["one.csv", "two.csv"]}, "names two workbooks"),
        ({"b": "edge=1", "games": 10**7}, "up to 1,000,000"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        changes(planted.Biased, **options)
