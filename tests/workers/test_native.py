"""Runs on the native engine, with the real C compiler."""

import itertools
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from commanding import command
from support import BRIEF, ROOT, cli, figures, native_batch, need_c_compiler

import playbench
from playbench.bots.steering import Steer
from playbench.compiler.engine import CallOuts, NativeEngine
from playbench.compiler.fallbacks import Bailout
from playbench.loader.find_game import bundled_games
from playbench.loader.job import make_job
from playbench.workers import native as batches
from playbench.workers.batch import BatchOptions, LoadedJob, play_batch
from playbench.workers.native import play


@pytest.fixture(autouse=True)
def _c_compiler():
    need_c_compiler()


def compiled_and_plain(game, games, workers=1, **options):
    compiled = playbench.run(game, games, compile="always", workers=workers, quiet=True, **options)
    plain = playbench.run(game, games, compile="never", workers=1, quiet=True, **options)
    assert json.dumps(figures(compiled)) == json.dumps(figures(plain))
    return compiled


@pytest.mark.parametrize("game", sorted(bundled_games().keys() - {"hidden-rules"}))  # whose time goes on a library
def test_a_bundled_game_gives_identical_figures_compiled_or_plain(game):
    result = compiled_and_plain(game, 60, workers=2, seed=2**63 - 1, params=BRIEF.get(game, {}))
    assert (result.compiled, result.failed, result.notices) == (True, 0, [])


def test_the_time_between_batches_is_not_taken_for_a_slow_game(monkeypatch):
    loaded = LoadedJob(make_job("tic-tac-toe"))
    native_batch(loaded, 5)
    engine, hours = batches._native_player(loaded).engine, itertools.count(step=3600)
    monkeypatch.setattr(batches, "time", SimpleNamespace(monotonic=lambda: next(hours)))
    assert not any(engine.is_overdue() for _ in range(3))


def test_a_few_games_do_not_wait_for_the_compiler():
    assert not playbench.run("tic-tac-toe", 500, quiet=True).compiled


def test_every_feature_compiles_and_a_failure_is_still_placed(write):
    write("name,cost,tags,count\nImp,1,[007],9\nOgre,,[a],9\n", "cards.csv")
    write("""
        import enum
        from dataclasses import dataclass
        from pathlib import Path
        from playbench import Board, Market, Track

        class Mood(enum.Enum):
            CALM = 1
            WILD = 2

        @dataclass(frozen=True)
        class Card:
            name: str
            cost: int | None
            tags: list[str]

        class Seat(Player):
            score: float = tracked(0.0, low=0.0)
            luck = tracked(1, high=3)
            bag: list[str] = []
            hand: Hand[Card]

        class Everything(Game[Seat]):
            seats: int = 3
            workbook = "cards.csv"
            BONUS = [1, 2]
            rate: float = param(0.5)
            doom: int = tracked(0)

            def prepare(self, book: Workbook) -> None:
                self.cards = book.records("Cards", into=Card)
                self.rows = book.records("Cards")
                self.size = len((Path(__file__).parent / "cards.csv").read_text())
                self.hexes = Board.hexes(["..~.", ".#..", "...."], costs={"~": 1.5})
                self.towns = Board([Record(name=x, x=x, y=0.5) for x in range(4)], link_within=1)

            def setup(self):
                self.deck, self.dice = Deck(self, self.cards, display=2), Dice(self, 4)
                self.role = Secret(self.players[0], among=list(Mood))
                self.notes, self.at, self.lap = [], (0, 0), Track(range(7), loop=True)
                self.shop = Market([Record(name="Gem", any=1.0, score=0.5, stock=3)], ["luck", "score"])
                self.room = Board.squares(["..", ".."], diagonal=True)
                for player in self.players:
                    player.hand = Hand(player)
                    self.deck.deal(player.hand, 2)

            def is_over(self) -> bool:
                return self.round == 2

            def play_round(self) -> None:
                for player, card in self.choose_together("card", lambda player: player.hand).items():
                    player.hand.discard(card)
                    player.bag += card.tags
                    player.score += player.choose_within("aim", {"x": (-1, 1)})["x"] * self.rate
                    player.luck += self.chance.pick(self.BONUS, [3, 1]) + (card.cost or 0)
                    self.doom += self.dice.total() + len(self.dice.longest_straight())
                    self.notes.append(self.size + self.rows[0].cost)
                    self.dice.roll()
                    self.at = self.hexes.towards(self.at, self.chance.pick(self.hexes), 2, blocked={(2, 2)})
                    self.doom += self.hexes.sees(self.at, (3, 2), corners=True) + self.towns.sees(0, 3)
                    self.doom += len(self.room.within((0, 0), 1)) + len(self.hexes.reach(self.at, 2.5))
                    self.doom += self.lap.move(player, self.doom) + self.shop.buy(player, "Gem")
                self.doom //= self.chance.between(0, 99)

            def stats(self):
                return {"mood": self.role.value, "bag": [p.bag[0] for p in self.players], "bell": self.chance.normal()}

        @Everything.strategy(decision="aim", otherwise="random")
        def default(game, me, chance, spread=0.5):
            return chance.uniform(-spread, spread)

        if __name__ == "__main__":
            raise SystemExit
    """)
    result = compiled_and_plain(
        "game.py", 2000, workers=2, bots="default:0.9,random,default", rotate=True, params={"rate": 2}
    )
    assert (result.compiled, result.notices) == (True, [])
    assert [(failure.kind, failure.place) for failure in result.failures] == [("crash", "game.py, line 63")]
    assert result.stats["bag"].frequencies.keys() == {"007", "a"}
    Path("game.py").write_text(Path("game.py").read_text().replace("between(0, 99)", "between(1, 99)"))
    searching = compiled_and_plain("game.py", 20, workers=2, bots="mcts:15,greedy:2,default")
    assert (searching.compiled, searching.failed, searching.notices) == (True, 0, [])


def test_an_optimised_build_agrees_with_python_on_awkward_values(write, optimised):
    write("""
        from dataclasses import dataclass
        from typing import Any

        @dataclass(frozen=True)
        class Card:
            name: str
            cost: float | None

        NUMBERS: list[Any] = [0, 1, -1, True, 1.0, -256, -257, 1023, 1024, 2**30 - 1, -(2**30), 2**62, -(2**63)]
        OTHERS: list[Any] = ["ab", "".join(["a", "b"]), "c", None, (1,), Card("a", None), Card("a", 1), Card("a", 1.0)]

        def both(one: Any, other: Any = 7) -> Any:
            return [one, other]

        class Awkward(Game):
            notes: list[Any] = []

            def is_over(self) -> bool:
                return self.round == 1

            def play_round(self) -> None:
                pick, notes, call = self.chance.pick, self.notes, self.chance.pick([both])
                one, other, place = pick(NUMBERS), pick(NUMBERS), self.chance.between(-4, 4)
                notes += [one + other, one - other, one * other, one < other, one == other, one >= other, bool(one)]
                kind = pick([NUMBERS, OTHERS, NUMBERS + OTHERS])
                things, wanted = [pick(kind) for _ in range(3)], pick(kind)
                notes += [wanted in things, things[0] != wanted, hash(Card("a", 2)) == hash(("a", 2))]
                notes += [call(one), call(one, other), call(other=one, one=other)]
                try:
                    things.remove(wanted)
                    things[place] = things[-place]
                    notes.append([things.pop(), things[-1], things.pop(), things.pop()])
                except (IndexError, ValueError) as error:
                    notes += [type(error).__name__, things]
                self.players[0].score = self.players[0].choose("n", [-256, 255, 3] if self.round else (1, 2))
                self.players[1].score = self.players[1].choose("n", [256, 0])

            def ending(self) -> str:
                return repr(self.notes)
    """)
    result = compiled_and_plain("game.py", 3000)
    assert (result.compiled, result.failed, result.notices) == (True, 0, [])


SIMPLE = """
    class Simple(Game):
        def is_over(self) -> bool:
            return self.round == 1

        def play_round(self) -> None:
            {}
"""


@pytest.mark.parametrize("bots", ["greedy,random-weighted", "mcts:20:error=0.2,easy", "mcts:10:playout=random,random"])
def test_every_general_bot_plays_natively(bots):
    result = compiled_and_plain("tic-tac-toe", 12, bots=bots, rotate=True)
    assert (result.compiled, result.failed, result.notices) == (True, 0, [])


@pytest.mark.parametrize("bot", ["learned", "tree:tree.json", "solver"])
def test_trees_and_the_solver_play_natively(write, bot):
    write((ROOT / "src/playbench/games/costume/tree.json").read_text(), "tree.json")
    result = compiled_and_plain("costume", 4, bots=bot)
    assert (result.compiled, result.failed, result.notices) == (True, 0, [])


def test_search_redeals_natively():
    result = compiled_and_plain("hearts", 2, bots="mcts:3")
    assert (result.compiled, result.failed, result.notices) == (True, 0, [])


def test_every_kind_of_decision_is_made_natively():
    bots = "default:error=0.2,mcts:5,greedy:2"
    result = compiled_and_plain(str(ROOT / "tests" / "smugglers.py"), 6, bots=bots)
    assert (result.compiled, result.failed, result.notices) == (True, 0, [])


@pytest.mark.parametrize(
    "line",
    [
        "report harbour --bots default --games 300 --players 3 --minutes 0.001",
        "tournament no-thanks --games 60",
        "compare no-thanks --games 200 --b set_aside=8",
    ],
    ids=lambda line: line.split()[0],
)
def test_other_commands_give_the_same_figures_natively(line):
    native, plain = (command(*line.split(), "--json", "--workers", 1, "--compile", how) for how in ("always", "never"))
    assert ("plain" in native.stderr, without_times(json.loads(native.stdout))) == (
        False,
        without_times(json.loads(plain.stdout)),
    )


def without_times(result):
    return {key: value for key, value in result.items() if key not in ("elapsed_s", "compiled")}


def test_search_among_cards_does_not_keep_calling_python(monkeypatch):
    loaded = LoadedJob(make_job("harbour", bots="mcts:2"))
    calls, serve = [], CallOuts.serve
    monkeypatch.setattr(CallOuts, "serve", lambda self, name, *rest: calls.append(name) or serve(self, name, *rest))
    for _ in range(2):  # the first time, it learns what each pure call gives
        calls.clear()
        assert native_batch(loaded, 1).native == 1
    assert set(calls) <= {b"check_time"}


@pytest.mark.parametrize("is_forced", [True, False])
def test_forced_and_banned_options_play_natively(is_forced):
    job = make_job("pig")
    loaded = LoadedJob(replace(job, steers=(Steer(0, "risk", "hold", is_forced, 2 * is_forced, 0, 600),)))
    for notes in ("steers", "chases"):
        noted = native_batch(loaded, 40, notes=notes)
        assert (noted.native, noted.notes) == (40, play_batch(loaded, range(40), BatchOptions(notes=notes)).notes)
    native = native_batch(loaded, 40, rows=True)
    assert (native.native, native.fallbacks) == (40, {})
    assert repr(native.rows) == repr(play_batch(loaded, range(40), BatchOptions(rows=True)).rows)


@pytest.mark.parametrize(
    "line",
    [
        "total = 0; total += 0.5; self.players[0].score = total",
        "board = [None] * 9; board[0] = 'x'; self.players[0].score = len(board[0])",
        "half: int = self.chance.pick([1, 0.5, True]); self.players[0].score = len(repr(half))",
    ],
)
def test_annotations_change_nothing(write, line):
    result = compiled_and_plain(write(SIMPLE.format(line)), 50)
    assert (result.compiled, result.failed, result.notices) == (True, 0, [])


def test_rules_that_always_fall_back_run_plain_with_one_line_of_advice(write):
    game = write(SIMPLE.format("self.players[0].score = len(vars(self.players[0]))"))
    done = cli("run", game, "--games", 200, "--compile", "always", "--json")
    [notice] = json.loads(done.stdout)["notices"]
    assert (done.returncode, json.loads(done.stdout)["compiled"]) == (0, False)
    assert notice.startswith("Running plain: game.py, line 7: it reads an object's attributes as a dict. Name the")
    assert notice in done.stderr.splitlines()


def test_a_bot_from_an_installed_package_plays_natively(write):
    write("\ndef edge(game, me, options):\n    return options[game.round % len(options)]\n", "site-packages/edgy.py")
    write("Metadata-Version: 2.1\nName: edgy\nVersion: 1\n", "site-packages/edgy-1.dist-info/METADATA")
    write("[playbench.bots]\nedge = edgy:edge\n", "site-packages/edgy-1.dist-info/entry_points.txt")
    words = "run tic-tac-toe --bots edge,random --games 50 --compile always --json"
    result = json.loads(cli(*words.split(), PYTHONPATH=str(Path("site-packages").resolve())).stdout)
    assert (result["compiled"], result["failed"], result["notices"]) == (True, 0, [])


def test_a_game_that_falls_back_costs_only_itself(write):
    game = write(SIMPLE.format("self.players[0].score = 7 ** (300 if self.chance.roll(20) == 1 else 2) % 11"))
    result = compiled_and_plain(game, 400, workers=2)
    assert (result.compiled, result.failed) == (True, 0)
    assert ["game.py, line 7: a whole number outgrows" in notice for notice in result.notices] == [True]


def test_a_run_goes_on_plain_once_falling_back_costs_more_than_native_play_saves(write, monkeypatch):
    monkeypatch.setattr(batches, "_SECONDS_BEFORE_GIVING_UP", 0)
    game = write(SIMPLE.format("self.players[0].score = 7 ** (300 if self.chance.roll(2) == 1 else 2) % 11"))
    loaded = LoadedJob(make_job(game))
    first, second = (native_batch(loaded, 200) for _ in range(2))
    assert (70 < first.native < 130, second.native) == (True, 0)


def test_rules_that_change_a_global_run_plain(write):
    game = write("\n    SEEN = []" + SIMPLE.format("SEEN.append(1); self.players[0].score = SEEN[-1]"))
    result = playbench.run(game, 100, compile="always", workers=1, quiet=True)
    assert (result.compiled, result.seats[0].mean_score) == (False, 1)
    assert "it changes the global SEEN" in result.notices[0]


def test_without_a_c_compiler_it_runs_plain_and_says_so(write):
    done = cli("run", write(SIMPLE.format("pass")), "--games", 20, "--compile", "always", CC="no-such-cc")
    assert (done.returncode, "plain" in done.stdout) == (0, True)
    assert done.stderr.startswith("Running plain: there is no C compiler")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_game_that_hangs_when_compiled_is_placed_too(write):
    write(SIMPLE.format("while self.chance.roll(20) == 1 or self.players[0].team: self.players[0].team = 1"))
    result = compiled_and_plain("game.py", 40, timeout=0.3)
    assert [(failure.kind, failure.place) for failure in result.failures] == [("hung", "game.py, line 7")]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(
    "loop", ["for _ in itertools.count(): pass", "sum(range(10**15))", "max(itertools.cycle([1]))"]
)
def test_an_endless_loop_over_an_iterator_is_placed(write, loop):
    rare = "if self.chance.roll(3) > 1: return"
    write("\n    import itertools" + SIMPLE.format(f"{rare}\n{'':12}{loop}"))
    result = playbench.run("game.py", 8, compile="always", workers=1, quiet=True, timeout=0.3)
    assert [failure.kind for failure in result.failures] == ["hung"]


def test_from_a_wheel_a_game_of_two_files_and_a_numba_helper_goes_compiled_by_itself(write, optimised):
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", Path("dist").resolve()], cwd=ROOT, check=True
    )
    subprocess.run(
        [*pip, "install", "--no-deps", "--no-index", "--target", "site-packages", *Path("dist").iterdir()], check=True
    )
    write("\nimport numba\n\n@numba.njit\ndef reach(power):\n    return int(power * power * 10)\n", "darts/physics.py")
    write("\nclass Thrower(Player):\n    darts: int = tracked(3, low=0)\n", "darts/thrower.py")
    write(
        """
        import playbench
        from physics import reach
        from thrower import Thrower

        class Darts(Game[Thrower]):
            def is_over(self) -> bool:
                return self.players[0].darts == 0

            def play_round(self) -> None:
                for player in self.players:
                    player.darts -= 1
                    player.score += reach(self.chance.random())

            def ending(self) -> str:
                return "installed" if "site-packages" in playbench.__file__ else "checkout"
        """,
        "darts/darts.py",
    )
    installed = {"PYTHONPATH": str(Path("site-packages").resolve())}
    result = json.loads(cli("run", "darts/darts.py", "--games", 1_000_000, "--json", **installed).stdout)
    assert (result["compiled"], result["failed"], result["notices"]) == (True, 0, [])
    assert result["stats"]["ending"]["frequencies"] == {"installed": 1}
    expected = 3 * sum(1 - (step / 10) ** 0.5 for step in range(1, 10))
    assert result["seats"][0]["mean_score"] == pytest.approx(expected, abs=0.02)
    assert cli("run", "no-thanks", "--games", 5, **installed).returncode == cli("new", "x", **installed).returncode == 0


@pytest.mark.parametrize("is_noticed", [True, False], ids=["bails out before its first game", "plays nothing"])
def test_no_game_is_lost_when_a_native_call_goes_wrong(monkeypatch, is_noticed):

    def call(engine, function, *arguments, **options):
        if function is play and wrong_calls and wrong_calls.pop():
            if is_noticed:
                raise Bailout("slow")
            return None
        return real_call(engine, function, *arguments, **options)

    need_c_compiler()
    loaded, real_call, wrong_calls = LoadedJob(make_job("pig")), NativeEngine.call, []
    expected = native_batch(loaded, 50).tally.verdicts
    monkeypatch.setattr(NativeEngine, "call", call)
    wrong_calls.append(True)
    assert native_batch(loaded, 50).tally.verdicts == expected
    assert (wrong_calls, expected.total()) == ([], 50)
