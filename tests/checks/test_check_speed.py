"""`check --speed` against planted slow lines. Only the shares of one profile are compared, never a time."""

import json
import textwrap

import pytest
from support import cli, need_c_compiler

import playbench
from playbench.checks.speed import slow_lines
from playbench.loader.job import make_job
from playbench.workers.worker import Worker

RACE = """
import copy, functools, statistics
from pathlib import Path

WORDS = [str(number) for number in range(2000)]
KNOWN = set(WORDS)

def ways(total):
    return sum(1 for one in range(30) for other in range(30) if one + other == total)  # ways

quick_ways = functools.cache(ways)

class Race(Game):
    def prepare(self, book):
        self.squares = [number * number % 97 for number in range(900)]
        self.rules = Path(__file__).read_text()
        self.grid = [[0] * 8 for _ in range(8)]

    def is_over(self):
        return self.round == 5

    def play_round(self):
        for player in self.players:
            die = player.choose("push", [0, 1]) + self.chance.roll()
            {line}  # planted
            player.score += die
"""

PLANTED = {
    "deepcopy": ("trial = copy.deepcopy(self.grid)", "trial = self.grid.copy()"),
    "reads a file": ("die += len(Path(__file__).read_text())", "die += len(self.rules)"),
    "builds text": ('self.log(f"{player} sees {self.grid} {self.grid}")', 'self.log(player, "sees", self.grid)'),
    "same value": ("squares = [number * number % 97 for number in range(900)]", "squares = self.squares"),
    "same few arguments": ("die += ways(die)", "die += quick_ways(die)"),
    "long list": ("die += str(-die) in WORDS", "die += str(-die) in KNOWN"),
    "sorts everything": ("die += sorted(self.squares)[0]", None),
    "statistics": ("die += statistics.stdev([die, 1, 2]) > 1", None),
    "Much of the time": ("die += sum([die * number % 7 for number in self.squares])", None),
}


def profile(write, line):
    with Worker(make_job(write(RACE.format(line=line))), timeout=10) as worker:
        return worker.call(slow_lines, set())[0]


@pytest.mark.parametrize("problem", PLANTED)
def test_a_planted_line_is_found(write, problem):
    slow, _ = PLANTED[problem]
    [found] = profile(write, slow)
    assert problem in found.problem
    assert found.source.endswith("# ways" if "ways" in slow else "# planted")
    assert 0.4 < found.share <= 1


def test_the_repairs_clear_them(write):
    assert profile(write, f"\n{'':12}".join(mended for _, mended in PLANTED.values() if mended)) == []


def test_the_command_names_each_line_that_falls_back_and_a_slow_strategy(write):
    need_c_compiler()
    strategy = """
        @Race.strategy
        def planner(game, me):
            return copy.deepcopy(game.grid)[0][0]

        @Race.strategy
        def nosy(game, me):
            return len(vars(me)) % 2 if game.round < 9 else len(locals())
    """
    strategy += """
        @Race.strategy
        def rarely(game, me):
            return len(vars(me)) % 2 if me.score == 12 else 0
    """
    done = cli("check", write(RACE.format(line="pass") + textwrap.dedent(strategy)), "--games", 3, "--speed", "--json")
    speed = json.loads(done.stdout)["speed"]
    assert (done.returncode, speed["compiled_games_per_s"] > 0, speed["bot"]) == (0, True, "random")
    lines = [(one["line"], one["bot"], "falls back" in one["problem"]) for one in speed["lines"]]
    assert [line for line, _, falls_back in lines if falls_back] == [34, 38]
    assert (30, "planner", False) in lines
    assert speed["lines"][1]["repair"] == "Name the attributes, or keep them in a dict."


def test_a_well_written_game_has_no_slow_lines():
    need_c_compiler()
    checkup = playbench.check("tic-tac-toe", 3, speed=True)
    assert (checkup.speed.lines, checkup.speed.refusal) == ([], "")
    assert min(checkup.speed.games_per_s, checkup.speed.compiled_games_per_s) > 0
    assert str(checkup).endswith(" compiled.\nNo line stands out as slow.")
