"""Unannotated rules, specialised by watching them. Plain Python is the judge of what they must do."""

import json
from pathlib import Path

from support import figures, need_c_compiler

import playbench
from playbench.playtest.compiler.guessing.bundle import GuessingBundle
from playbench.playtest.compiler.sources import source_tree
from playbench.playtest.job import make_job

SURPRISES = """
    import enum, math
    from fractions import Fraction
    from statistics import median

    LIMIT = 2 * 5
    MIXED = [1, 0.5, True]

    class Level(enum.IntEnum):
        HIGH = 7

    class Unit:
        def __init__(self, power):
            self.power = power

        def hit(self, times=1):
            return self.power * times

    class Giant(Unit):
        def hit(self, times=1):
            return -1

    class Ghost:
        power = "none"

        def hit(self, times=1):
            return [times]

    Backwards = type("Backwards", (list,), {"__getitem__": lambda self, at: "upset", "append": lambda self, item: 0})
    ODD = [None, True, 2.0, 2**53 + 1, 2**70, -(2**62), Level.HIGH, Fraction(1, 3), "ab", [1], -113.0, math.inf]

    def sums(number, part):
        total, best = 0, -math.inf
        total += number
        best = part if part > best else best
        count = 0
        for step in range(3, 0, -1):
            count += step * LIMIT
        same = number
        return [
            total, best, count, same, -number, number + 1, number // 3 % 5, number / 3, number * part, part / 2,
            number > 2.0**53, 0 <= number < LIMIT, number == part, max(1, part), number > 2 or 0, abs(number),
            1 if number else 0.5, MIXED[count % 3], [1, 0.5][0], sum(one for one in (number, part)), median([number]),
            f"{number!r:>{LIMIT}}{part}", (lambda one: one + number)(1), [one * 2 for one in (number, 1) if one > 0],
        ]

    def refused(number):
        return number if number != "never" else math.floor(number) + len(1, 2)

    class Surprising(Game):
        rarity = param(10**9)
        pot = 0

        def usually(self, usual, others=ODD):
            value = self.chance.pick(others) if self.chance.roll(self.rarity) == 1 else usual
            return value.copy() if type(value) is list else value

        def setup(self):
            self.story, self.turns = [], 0
            for player in self.players:
                player.gold = 0

        def is_over(self):
            return self.round == 2

        def turn(self):
            self.turns += 1
            return self.turns

        def play_round(self):
            number, part = self.usually(self.chance.roll()), self.usually(self.chance.random())
            unit = self.usually(Unit(number), [Giant(2), Ghost(), None])
            items = self.usually([1, 2, 3], [Backwards([1, 2, 3]), (1, 2, 3), {0: 1, 1: 2.5, -1: 0}])
            self.pot = shared = self.usually(0)
            for player in self.players:
                try:
                    self.story.append([self.turns + self.turn() * self.turns, refused(number)])
                    self.story.append([unit.hit(2), unit.power, items[self.usually(1, [True, -1, 9, slice(2)])]])
                    self.story.append([step for step in range(self.usually(2, [2.0, True, Level.HIGH]))])
                    player.gold = number
                    self.story.append([player.gold, player.choose("bid", [1, 2, 3])])
                    self.pot += number
                    self.story.append([self.pot, shared])
                    items[self.turn() % 2] *= number
                    items[0] = part
                    items.append(number)
                    self.story.append([list(items), sums(number, part)])
                except Exception as error:
                    self.story.append(type(error).__name__)

        def stats(self):
            return {"story": repr(self.story)}

    @Surprising.strategy
    def careful(game, me, at=2):
        return 1 if repr(at) == "2.0" or game.turns < at else 3
"""


def bundle_of(game, **options):
    job = make_job(game, **options)
    return GuessingBundle(source_tree(job), [job], timeout=10)


def test_kinds_that_were_never_seen_change_no_figure_and_need_no_new_build(write):
    need_c_compiler()
    bundle = bundle_of(write(SURPRISES))
    assert not bundle.is_built
    bundle.build()
    [guesses] = bundle.guesses.values()
    assert (guesses["sums"]["number"], guesses["sums"]["part"], guesses["careful"]["game"]) == (
        "int",
        "float",
        "Surprising",
    )
    assert {"unit": "Unit", "items": "list", "self.pot": "int"}.items() <= guesses["Surprising.play_round"].items()
    assert "refused" not in guesses

    options = {"params": {"rarity": 3}, "bots": "careful,random", "seed": 5, "quiet": True, "workers": 1}
    again = bundle_of("game.py", params={"rarity": 3}, bots="careful:3", seed=5)
    assert (again.is_built, again.folder) == (True, bundle.folder)
    compiled = playbench.run("game.py", 3000, compile="always", export="compiled.csv", **options)
    plain = playbench.run("game.py", 3000, compile="never", export="plain.csv", **options)
    assert (compiled.compiled, compiled.failed, compiled.notices) == (True, 0, [])
    assert json.dumps(figures(compiled)) == json.dumps(figures(plain))
    stories = Path("plain.csv").read_text()
    assert Path("compiled.csv").read_text() == stories
    assert all(word in stories for word in ("upset", "Fraction", "Level.HIGH", "TypeError", str(2**70 + 1)))
