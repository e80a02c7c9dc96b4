"""`--set` on the cells of a workbook, and on a strategy's arguments."""

import shlex
from dataclasses import dataclass

import openpyxl
import pytest

import playbench
from playbench import Game, InputError, param
from playbench.learning.selfplay.versions import describe_change, rules_version
from playbench.loader.job import make_job
from playbench.loader.parameters import resolve_parameters

CARDS = """Our cards

Name,Cost,Hit points,No.,Tag,Tag,Rare,Count
Smithy,4,1,1,a,b,false,2
St. Elmo's Fire,3,,2,,,true,
+1 Card,2,2,3,,,false,1
-1 Card,1,2,4,,,false,1
Twin,7,3,5,,,false,1
Twin,8,3,6,,,false,1
Total,25,,,,,,
"""


@dataclass(frozen=True)
class Town:
    name: str
    size: int


class Shop(Game):
    bonus: int = param(0)

    def prepare(self, book):
        self.cards = book.records("Cards")
        self.rules = book.settings("House rules")
        self.towns = book.records("Towns", "A1:C2", by="column", into=Town)
        self.roads = book.records("Towns", "E1:F2", fields={"name": 1, "toll": 2})
        self.grid = book.values("Map")

    def play_round(self):
        for player in self.players:
            player.score = player.choose("bid", list(range(10))) + self.cards[0].cost + self.bonus

    def is_over(self):
        return self.round == 1


@Shop.strategy
def bidder(game, me, bid: int = 1):
    return bid


@Shop.strategy(otherwise="bidder")
def idle(game, me):
    return None


@pytest.fixture
def shop(tmp_path):
    sheets = {
        "cards": CARDS,
        "House rules": "hand size: 5\ndice: 2\n",
        "Towns": "Name,Ely,Bath,,A1,3\nSize,1,2,,M4,5\n",
        "Map": "1,2\n3,\n",
        "Parameters": "Name,Value\nBonus,10\n",
    }
    for name, text in sheets.items():
        (tmp_path / f"{name}.csv").write_text(text)
    return lambda changes, **more: make_job(Shop, data=tmp_path, params=changes, **more)


@pytest.mark.parametrize(
    ("key", "value", "proper", "read", "expected"),
    [
        ("Cards.Smithy.cost", "6", "cards.Smithy.cost", "cards[1].cost", 6),
        (" CARDS . smithy . Hit Points", 2.5, "cards.Smithy.hit_points", "cards[0].hit_points", 2.5),
        ("Cards.st elmos fire.hitpoints", "9", "cards.St. Elmo's Fire.hit_points", "cards[2].hit_points", 9),
        ("Cards.St. Elmo's Fire.No.", "9", "cards.St. Elmo's Fire.no", "cards[2].no", 9),
        ("Cards.-1 card.cost", "", "cards.-1 Card.cost", "cards[4].cost", ""),
        ("Cards.Smithy.copies", "0", "cards.Smithy.count", "cards[0].name", "St. Elmo's Fire"),
        ("Cards.Smithy.rare", "yes", "cards.Smithy.rare", "cards[0].rare", True),
        ("Cards!b9", "0", "cards.B9", "cards[-1].cost", 0),
        ("house_rules.Hand size", [1, 2], "House rules.hand_size", "rules.hand_size", [1, 2]),
        ("Towns.Bath.size", "7", "Towns.Bath.size", "towns[1].size", 7),
        ("Towns.M4.toll", "7", "Towns.M4.toll", "roads[1].toll", 7),
        ("Map.B3", "x", "Map.B3", "grid", [[1, 2], [3, ""], ["", "x"]]),
        ("Parameters.Bonus.value", "3", "Parameters.bonus", "bonus", 3),
    ],
)
def test_a_key_reaches_its_cell_however_it_is_written(shop, key, value, proper, read, expected):
    job = shop({key: value})
    factory = job.factory()
    assert eval(read, factory.prepared | factory.parameters) == expected
    assert list(job.overrides.cells) == list(job.changes) == [proper]
    assert shop(job.changes).settings == job.settings


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("Crads.Smithy.cost=1", "no sheet or strategy 'Crads'. Did you mean 'cards'"),
        ("Smithy.cost=1", "Did you mean cards.Smithy.cost"),
        ("Cards.Smithee.cost=1", "no row 'Smithee'. Did you mean 'Smithy'"),
        ("Cards.Ely.size=1", "It is in the sheet 'Towns'"),
        ("Cards.Smithy.cots=1", "no column 'cots'. Did you mean 'cost'"),
        ("Cards.Smithy=1", "name a column too"),
        ("Cards.Total.cost=1", "no row 'Total'"),
        ("Cards.Twin.cost=1", "2 cells. Name one by its address: cards.B8 or cards.B9"),
        ("Cards.Smithy.tag=1", "cards.E4 or cards.F4"),
        ("Cards.Smithy.cost=four", "cell B4 is for a number, not 'four'"),
        ("Cards.Smithy.cost=1,000", "ambiguous"),
        ("Cards.Smithy.cost=1.000", "ambiguous"),
        ("Cards.Smithy.rare=maybe", "must be true or false"),
        ("Map.ZZZ999999=1", "past the limit"),
        ("bidder.bids=1", "no argument 'bids'. Did you mean 'bid'"),
        ("bidder.bid=high", "must be a whole number"),
    ],
)
def test_a_wrong_key_or_value_is_explained(shop, change, message):
    key, value = change.split("=")
    with pytest.raises(InputError, match=f"^--set {key}: .*{message}"):
        shop({key: value})


def test_the_last_change_to_a_cell_counts_and_one_that_changes_nothing_is_the_same_rules(shop):
    job = shop({})
    changed = job.with_changes({"cards.Smithy.cost": 5}).with_changes({"Cards.B4": 6})
    assert changed.overrides.cells == {"cards.B4": 6}
    assert changed.with_changes({"CARDS.smithy.COST": "4"}).settings == job.settings == {"bonus": 10}
    assert job.factory().prepared["cards"][0].cost == 4
    with pytest.raises(InputError, match="outranks its cell"):
        shop({"bonus": 1, "Parameters.Bonus": 2})


def test_a_card_leads_to_its_row(shop):
    job = shop({"Cards.Smithy.cost": 6})
    cards = job.factory().prepared["cards"]
    assert job.row_of("Smithy").numbers["cost"] == ("cards.Smithy.cost", "B4", 6)
    assert {column: cell.value for column, cell in job.row_of(cards[2]).numbers.items()} == {
        "cost": 3,
        "hit_points": 0,
        "no": 2,
        "count": 1,
    }
    assert job.row_of(cards[-1]).numbers["cost"] == ("cards.B9", "B9", 8)
    assert job.row_of(Town("Bath", 2)).numbers == {"size": ("Towns.Bath.size", "C2", 2)}
    assert job.row_of("Twin") is job.row_of("pass") is job.row_of(None) is None


def test_a_live_table_resolves_parameters_only(shop):
    with pytest.raises(InputError, match="no parameter"):
        resolve_parameters(Shop, shop({}).book, {"Cards.Smithy.cost": 0})


def test_a_learned_bot_knows_the_changed_cells_but_not_the_strategies_arguments():
    job = make_job("deck-builder")
    own, changed = rules_version(job), rules_version(job.with_changes({"Cards.Guinea.cost": 5}))
    assert describe_change(changed, own) == "Cards.Guinea.cost=5"
    assert describe_change(own, changed) == "the workbook's own Cards.Guinea.cost"
    assert rules_version(make_job("pig", params={"hold.at": 5})) == rules_version(make_job("pig"))


def test_a_changed_cell_plays_as_an_edited_workbook_does_and_is_kept_apart_in_a_checkpoint(tmp_path):
    job = make_job("deck-builder", params={"cards.guinea.Cost": "4"})
    book = openpyxl.load_workbook(job.source.workbook)
    book["Cards"]["C4"] = 4
    book.save(tmp_path / "edited.xlsx")
    options = {"workers": 1, "compile": "never", "quiet": True}
    changed = playbench.run("deck-builder", 4, params=job.changes, checkpoint=tmp_path / "run", **options)
    edited = playbench.run("deck-builder", 4, data=tmp_path / "edited.xlsx", **options)
    assert changed.to_json()["stats"] == edited.to_json()["stats"]
    assert changed.params["Cards.Guinea.cost"] == 4
    assert shlex.split(job.replay_command(0))[-2:] == ["--set", "Cards.Guinea.cost=4"]
    with pytest.raises(InputError, match=r"from a run with --set .*Cards.Guinea.cost"):
        playbench.run("deck-builder", 4, checkpoint=tmp_path / "run", **options)


def test_an_argument_changes_the_default_of_its_strategy(shop):
    job = shop({"Bidder.bid": "7"}, bots="bidder,bidder:2")
    assert [given for spec in job.bots for _, given, _ in spec.bindings.values()] == [[7], [2]]
    assert [given for _, given, _ in job.bot_spec("idle").otherwise.bindings.values()] == [[7]]
    assert job.command_options()[:2] == ["--set", "bidder.bid=7"]
    assert "--set" not in job.with_bots(job.bots[1:] * 2).command_options()
    with pytest.raises(InputError, match=r"bidder\.bid would change nothing"):
        job.with_bots(job.bots[1:] * 2).require_arguments_in_play()


@pytest.mark.parametrize(("vary", "best"), [("Cards.smithy.cost=2..7", "cards.Smithy.cost"), ("bidder.bid=0..5", "")])
def test_tune_varies_a_cell_or_an_argument(shop, tmp_path, vary, best):
    options = {"games": 10, "workers": 1, "compile": "never", "quiet": True}
    report = playbench.tune(Shop, vary=vary, target="score=17", bots="bidder", data=tmp_path, **options)
    assert report.best == ({best: 6} if best else {"bidder.bid": 3})  # a score is bid 1 + cost 4 + bonus 10
