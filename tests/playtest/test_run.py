import csv
import json
import subprocess
import sys
import textwrap
from pathlib import Path

import openpyxl
import pytest
from support import figures, near

import playbench
from playbench import InputError

COINS = """
    class Coins(Game):
        seats = 3

        def is_over(self):
            return self.round == 1

        def play_round(self):
            self.rotate_players()
            for player in self.players:
                player.score = player.choose("bid", [0, 1, 2])
                self.log(player, "bid", category="auction")

        def ending(self):
            return "=1+1" if self.chance.happens(0.25) else "<b>calm</b>"

        def stats(self):
            found = {"seat": [player.seat for player in self.players], "noise": self.chance.normal()}
            return found | ({"rare": 1} if self.chance.happens(0.1) else {})

    @Coins.strategy
    def bid(game, me, amount: int = 2):
        return amount
"""


def run(game, games=300, **options):
    return playbench.run(game, games, **{"quiet": True, "compile": "never", "workers": 1} | options)


def test_a_run_says_when_it_leaves_the_games_strategy_idle(write, capsys):
    run(write(COINS), 5, quiet=False)
    assert "--bots bid" in " ".join(capsys.readouterr().err.split())
    for game, bots in ("game.py", "random"), ("pig", None), ("tic-tac-toe", None):
        run(game, 5, quiet=False, bots=bots)
        assert "at random" not in capsys.readouterr().err


def test_one_seed_gives_identical_figures_on_any_number_of_workers(write):
    one, two, five = (run(write(COINS), 12_000, workers=workers) for workers in (1, 2, 5))
    assert one.stats["noise"].percentile_error > 0
    assert json.dumps(figures(one)) == json.dumps(figures(two)) == json.dumps(figures(five))
    assert figures(run("game.py", 12_000, seed=2))["seats"] != figures(one)["seats"]


def test_statistics_may_be_texts_per_player_or_occasional(write):
    stats = run(write(COINS), 4000, percentiles=[0.5, 0.25]).stats
    assert list(stats) == ["rounds", "decisions", "ending", "score", "seat", "noise", "rare"]
    assert stats["ending"].frequencies == {"<b>calm</b>": near(0.75, 4000), "=1+1": near(0.25, 4000)}
    assert (stats["seat"].by_seat, stats["seat"].count, stats["seat"].percentiles) == (
        [0, 1, 2],
        12_000,
        {0.25: 0, 0.5: 1},
    )
    assert (stats["rare"].count / 4000, stats["rare"].mean) == (near(0.1, 4000), 1)


def test_tied_rivals_split_the_win(write):
    result = run(write(COINS), bots="bid:2,bid:amount=2,bid:1")
    assert [(seat.win_share, seat.outright_share, seat.mean_score) for seat in result.seats] == [
        (0.5, 0, 2),
        (0.5, 0, 2),
        (0, 0, 1),
    ]
    assert (result.tie_share, [seat.tied_share for seat in result.seats]) == (1, [1, 1, 0])
    heading, _, first = (line.split() for line in repr(result).splitlines()[2:5])
    assert (heading[5:7], first[6:8]) == (["Outright", "Tied"], ["0.0%", "100.0%"])


def test_under_rotation_seats_are_by_position_and_bots_by_entrant(write):
    result = run(write(COINS), bots=["bid:0", "bid:2", lambda game, me: 1], rotate=True)
    assert [seat.win_share for seat in result.seats] == [1 / 3] * 3
    assert [(bot.bot, bot.win_share, bot.mean_score) for bot in result.bots] == [
        ("bid:0", 0, 0),
        ("bid:2", 1, 2),
        ("<lambda>", 0, 1),
    ]


def test_a_cooperative_games_win_share_is_the_share_won(write):
    write("""
        class Together(Game):
            def is_over(self): return True
            def finish(self): self.survived = self.chance.happens(0.73)
            def is_won(self): return self.survived
    """)
    result = run("game.py", 5000)
    assert ([seat.win_share for seat in result.seats], result.tie_share) == ([near(0.73, 5000)] * 2, 0)


def test_tracked_numbers_become_statistics():
    stats = run("no-thanks", 200).stats
    refusals = stats["decisions"].mean - 24
    assert (4 * stats["chips.falls"].mean, 4 * stats["chips.fall_total"].mean) == pytest.approx((refusals, -refusals))
    assert (4 * stats["chips.rise_total"].mean, stats["chips"].mean) == pytest.approx((refusals, 11))


def test_a_strategy_answers_by_decision_and_is_given_what_it_asks_for(write):
    write("""
        class Duel(Game):
            def is_over(self): return self.round == 1
            def play_round(self):
                for player in self.players:
                    player.score += player.choose("size", [3, 1, 2], about=10)
                    player.score += player.choose_within("aim", {"x": (0, 100)})["x"]
                    player.score += player.choose("extra", [0, 1000])

        @Duel.strategy(name="split", decision="size")
        def size(game, me, options, about, which=0):
            options.sort()
            return options[which] * about // 10

        @Duel.strategy(name="split", decision="aim", otherwise="greedy")
        def aim(game, me, options):
            return options["x"][1]

        @Duel.strategy
        def greedy(game, me, decision):
            return {"size": 3, "aim": {"x": 50}, "extra": 1000}[decision]

        @Duel.strategy(decision="size")
        def partial(game, me):
            return 1
    """)
    assert [seat.mean_score for seat in run("game.py", bots="split:1,greedy").seats] == [1102, 1053]
    assert "no answer to the decision 'aim'" in run("game.py", 3, bots="partial").failures[0].message


def test_the_log_shows_only_the_categories_asked_for(write, capfd):
    result = run(write(COINS), 2, log="auction,rounds,auktion", timestamps=True)
    lines = [line.partition(" ms  ")[2] for line in capfd.readouterr().err.splitlines()]
    one_game = ["[rounds] Round 1", *(f"[auction] Seat {seat} bid" for seat in (1, 2, 0))]
    assert lines == [f"game {index} {line}" for index in (0, 1) for line in one_game]
    assert result.notices == ["Nothing was logged under 'auktion'. Did you mean 'auction'?"]


def test_errors_notices_and_statistics_each_show_under_their_own_category(write, capfd):
    game = write("""
        class Dry(Game):
            def is_over(self):
                Deck(self).draw()
                return 1 / self.chance.between(0, 1)
    """)
    for category, words in [("errors", "division by zero"), ("notice", "0 cards to draw"), ("statistics", "rounds: 0")]:
        run(game, 8, log=category)
        lines = [line for line in capfd.readouterr().err.splitlines() if line.startswith("game ")]
        assert lines
        assert all(f"[{category}]" in line and words in line for line in lines)


def test_csv_export_has_every_game_in_order_and_no_formulas(write):
    result = run(write(COINS), 3000, export="out.csv", workers=2, bots="bid:0,random,random", rotate=True)
    games = list(csv.DictReader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [int(game["game"]) for game in games] == list(range(3000))
    assert sum(float(game["seat 1 win"]) for game in games) / 3000 == pytest.approx(result.seats[1].win_share)
    assert {game[f"seat {int(game['game']) % 3} bot"] for game in games} == {"bid:0"}
    assert ({game["ending"] for game in games}, {game["rare"] for game in games}) == (
        {"'=1+1", "<b>calm</b>"},
        {"", "1"},
    )
    assert ["decisions", "3.0", "0.0", *"3333333"] in csv.reader(Path("out-summary.csv").read_text().splitlines())


def test_xlsx_export_has_a_summary_and_the_games_and_no_formulas(write):
    run(write(COINS), 50, export="out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    assert (book.sheetnames, book["Games"].max_row) == (["Summary", "Games"], 51)
    assert {cell.data_type for sheet in book for row in sheet for cell in row if cell.value == "=1+1"} == {"s"}
    assert ("format", 1) in [row[:2] for row in book["Summary"].values]


def test_an_export_that_cannot_work_is_refused_before_any_game(write):
    write("Players,Chips\n4,11\n", "chips.csv")
    for path, cause in [("out.pdf", "ends in .csv"), ("no/out.csv", "folder"), ("chips.csv", "own data")]:
        with pytest.raises(InputError, match=cause):
            run("no-thanks", 10**9, export=path, data="chips.csv")


def test_a_game_defined_in_a_notebook_reaches_the_workers_and_displays_as_tables(write):
    cells = [Path(write(COINS)).read_text(), "import playbench; playbench.run(Coins, 50, bots='bid', compile='always')"]
    Path("game.py").unlink()
    program = f"""
import json
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
result = [shell.run_cell(cell).result for cell in {cells!r}][-1]
json.dump(shell.display_formatter.format(result)[0], open("shown.json", "w"))
"""
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)
    shown = json.loads(Path("shown.json").read_text())
    assert "Coins: 50 games" in shown["text/plain"]
    assert all(text in shown["text/html"] for text in ("<table", "33.3%", "&lt;b&gt;calm", "in a .py file"))


def test_a_script_that_runs_its_own_game_without_a_main_guard_runs_once(write):
    write(COINS + "\n    import playbench\n    print(playbench.run(Coins, 20).games)\n")
    assert subprocess.run([sys.executable, "game.py"], capture_output=True, text=True, check=True).stdout == "20\n"


INNER = """
import ctypes, functools

class Picks(Game):
    def play_round(self):
        for player in self.players:
            player.score = player.choose("number", [1, 2])

    def is_over(self):
        return self.round == 1

def declare():
    cached, pointer = functools.cache(lambda: 2), ctypes.pointer(ctypes.c_int(2))
    Picks.strategy(name="cached")(lambda game, me: cached())
    Picks.strategy(name="pointing")(lambda game, me: pointer[0])
"""


def test_a_strategy_that_is_declared_inside_a_function_plays_or_is_refused_by_name(write):
    write(INNER + "declare()")
    assert run("game.py", 2, bots="cached", workers=1).stats["score"].mean == 2
    with pytest.raises(InputError, match=r"The bot 'pointing' cannot be sent .* not inside a function"):
        run("game.py", 2, bots="pointing", workers=1)


def test_a_script_may_declare_a_strategy_under_its_main_guard(write):
    main = """
        if __name__ == "__main__":
            import playbench
            Picks.strategy(name="late")(lambda game, me: 2)
            print(playbench.run(Picks, 2, bots="late", workers=1).stats["score"].mean)
    """
    write(INNER + textwrap.dedent(main))
    assert subprocess.run([sys.executable, "game.py"], capture_output=True, text=True, check=True).stdout == "2.0\n"


def test_games_that_change_prepared_data_are_refused(write):
    write("""
        class Leaky(Game):
            def prepare(self, book): self.cards = [1, 2, 3]
            def setup(self): self.cards.append(4)
            def is_over(self): return True
    """)
    with pytest.raises(playbench.RulesError, match=r"The games change self\.cards"):
        run("game.py")


@pytest.mark.parametrize(("bots", "is_said"), [("solo", True), ("random", False)])
def test_a_run_without_any_luck_says_that_its_games_are_all_one(bots, is_said, capsys):
    class Plain(playbench.Game):
        def play_round(self):
            for player in self.players:
                player.score = player.choose("bid", [0, 1]) + player.seat

        def is_over(self):
            return self.round == 1

    Plain.strategy(lambda game, me: 1, name="solo")
    playbench.run(Plain, 40, bots=bots, workers=1)
    assert ("Every game went the same way" in capsys.readouterr().err) == is_said
