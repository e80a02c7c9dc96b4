"""Explaining a bot. The expected rules are those that the strategies' own code has."""

import json
from dataclasses import asdict

import pytest
from support import near

from playbench.core.chance import Chance, game_key
from playbench.core.redeal import redeal
from playbench.core.referee import Listener, ListeningReferee
from playbench.learning.explaining.clauses import condition_in_words
from playbench.learning.explaining.explanation import explain, html_explanation, print_explanation, summarize
from playbench.learning.explaining.facts import Fact, PositionReader
from playbench.learning.explaining.watching import WORK, watch
from playbench.loader.job import make_job
from playbench.playtest.checkpoint import Checkpoint
from playbench.playtest.runner import Runner, RunOptions
from playbench.terminal import capture
from playbench.workers.batch import LoadedJob
from playbench.workers.progress import Reporter


def explained(game, bot="default", effort=0.15, **options):
    job = make_job(game, bots=bot, **options)
    return summarize(job, watch(LoadedJob(job), effort * WORK))


def decision(explanation, name):
    return next(one for one in explanation.decisions if one.decision == name)


def rules(explanation, name):
    return [rule.text for rule in decision(explanation, name).imitation.rules]


def printed(explanation):
    return " ".join(capture(lambda console: print_explanation(console, explanation)).split())


@pytest.mark.parametrize("at", [20, 25])
def test_pigs_strategy_comes_out_as_it_was_written(at):
    explanation = explained("pig", f"hold:{at}", 0.5)
    assert rules(explanation, "risk") == [
        f"hold if at_stake is at least {at}",
        "hold if my score + at_stake is at least 100",
        "otherwise roll",
    ]
    risk = decision(explanation, "risk")
    assert risk.imitation.agreement == 1
    assert risk.imitation.baseline == near(risk.options[0].share, risk.imitation.held_out)


def test_no_thanks_needs_a_neighbour_and_a_ratio():
    assert sorted(rules(explained("no-thanks", effort=0.5), "offer")) == [
        "otherwise refuse",
        "take if card is next to one of my cards",
        "take if chips_on_card / card is at least 0.33",
    ]


def test_the_money_strategy_is_a_list_of_priorities():
    explanation = explained("deck-builder", "money", 0.4)
    wanted = [f"{card} whenever it is on offer" for card in ("Big Top", "Guinea", "Shilling")]
    assert rules(explanation, "buy") == [*wanted, "otherwise pass"]
    top = next(use for use in decision(explanation, "buy").options if use.option == "Big Top")
    assert (top.share, top.per_game) == (1, 4), "two players empty a pile of eight"
    assert "Never picked: Bad Review," in printed(explanation)


def test_rules_speak_of_the_supply_and_of_what_the_seat_owns():
    assert set(rules(explained("deck-builder", effort=1), "buy")) >= {
        "Marquee if the supply has at most 4 Big Top left",
        "Booth if the supply has at most 2 Big Top left",
        "Heckler if I own at most 1 Heckler",
        "Strongman if I own no Strongman",
    }


def test_many_cards_are_told_by_their_fields():
    explanation = explained("hearts", effort=0.6)
    imitation = decision(explanation, "play").imitation
    actions = [rule.action for rule in imitation.rules]
    assert "the highest rank among those below the highest of the same suit in the trick" in actions
    assert imitation.agreement > 0.8 > 0.5 > imitation.baseline
    [rank] = decision(explanation, "pass").averages
    assert rank.name == "rank"
    assert rank.offered < 8 < 12 < rank.picked
    assert "pass Per game When offered" in printed(explanation)
    assert "─ queen of spades" in printed(explanation), "which it always passes"


@pytest.mark.parametrize("game", ["hearts", "no-thanks", "deck-builder", "harbour"])
def test_random_play_has_no_rules(game):
    imitations = [one.imitation for one in explained(game, "random").decisions if one.imitation]
    assert imitations
    assert [one for one in imitations if one.rules or one.agreement is not None] == []


def test_a_mixed_strategy_agrees_only_as_far_as_it_can():
    """With no bluffs by the first player, only the second player's jack is bet at random: one time in three."""
    opening = decision(explained("kuhn-poker", "nash:bluff=0", 0.4), "open")
    assert opening.imitation.agreement == near(1 - 1 / 2 * 1 / 3 * 1 / 3, opening.imitation.held_out)
    assert {(use.early, use.late) for use in opening.options} == {(None, None)}, "the game is too short for stages"


FAIR = """
from typing import NamedTuple
from playbench import Secret

class Stall(NamedTuple):
    name: str
    cost: int

STALLS = [Stall(f"stall {cost}", cost) for cost in range(40)]

class Trader(Player):
    gold: int = 0

class Fair(Game[Trader]):
    seats = 3

    def play_round(self):
        self._coin = self.chance.roll(2)
        for player in self.players:
            player.gold = self.chance.roll(1000)
            player.wish = Secret(player, self.chance.roll(2), among=[1, 2])
        for player in self.players:
            player.choose("season", ["<sow>", "reap"], optional=True)
            player.choose("forced", ["wait"])
            stalls = self.chance.shuffled(STALLS)[:4]
            player.choose("trade", [(verb, stall) for verb in ("build", "sell") for stall in stalls])
            player.choose("rob", self.opponents(player))
            player.choose("greet", [one.name for one in self.players])
            player.choose("guess", [1, 2])
            player.choose_within("throw", {"angle": (0, 90)})

    def is_over(self):
        return self.round == 3

@Fair.strategy(oracle=True)
def default(game, me, decision, options):
    after = game.player_after(me)
    return {
        "season": lambda: ["<sow>", None, "reap"][game.round - 1],
        "forced": lambda: "wait",
        "trade": lambda: max(options[:4], key=lambda move: move[1].cost),
        "rob": lambda: max(options, key=lambda rival: rival.gold),
        "greet": lambda: after.name,
        "guess": lambda: game._coin if me.seat else after.wish.value,
        "throw": lambda: {"angle": 10 * game.round},
    }[decision]()
"""


def test_each_kind_of_decision_reads_in_its_own_way(write):
    explanation = explained(write(FAIR), effort=0.4)
    uses = {use.option: (use.per_game, use.early, use.late) for use in decision(explanation, "season").options}
    assert uses == {"<sow>": (1, 1, 0), "pass": (1, 0, 0), "reap": (1, 0, 1)}
    assert "forced" not in [one.decision for one in explanation.decisions]
    assert rules(explanation, "trade") == ["the highest cost among those starting with build"]
    assert [(use.option, use.share) for use in decision(explanation, "trade").options] == [
        ("(build, ...)", 1),
        ("(sell, ...)", 0),
    ]
    assert rules(explanation, "rob") == ["the one with the highest gold"]
    assert decision(explanation, "greet").options[0].option == "the next player"
    assert rules(explanation, "guess") == [], "the bot reads secrets, which its seat does not see"
    [angle] = decision(explanation, "throw").averages
    assert (angle.name, angle.picked, angle.early, angle.late) == ("angle", 20, 10, 30)
    assert "&lt;sow&gt;" in html_explanation(explanation)
    assert "<sow> 1.0 33% 100% 0%" in printed(explanation)


@pytest.mark.parametrize("game", ["hearts", "stowaway", "deck-builder", "harbour"])
def test_positions_that_look_alike_to_a_seat_read_alike(game):
    job = make_job(game, bots="random", params={"turn_limit": 6} if game == "deck-builder" else {})
    factory, compared = job.factory(), []

    def reading(me, options):
        reader = PositionReader(factory)
        reader.read_position(me, None)
        return reader.read_options(options), reader.facts

    class Twins(Listener):
        def on_questions(self, game, questions):
            me, options = questions[0].player, questions[0].options
            twin = factory.snapshots.copy(game, referee)
            redeal(twin, me.seat, Chance(len(compared)))
            options = [None] + [option for option in options if option not in game.players]
            compared.append(reading(me, options) == reading(twin.find_player(me.seat), options))

    referee = ListeningReferee(factory.game_class, job.lineup(0), Twins())
    referee.play(factory.new_game(Chance(game_key(1, 0)), referee))
    assert len(compared) > 5
    assert all(compared)


ODDITIES = """
import enum, fractions, types
import numpy as np

class Colour(enum.IntEnum):
    RED = 1
    BLUE = 2

class Room:
    def __init__(self, lamp):
        self.lamp, self.doors, self._trap = lamp, [self], 1

class Worker(Player):
    shifts: int = 0

class Odd(Game[Worker]):
    seats = range(1, 4)
    shifts: int = param(3)

    def play_round(self):
        me, roll = self.players[0], self.chance.roll(6)
        me.shifts = roll
        things = [float("nan"), float("inf"), 10**30, b"x", fractions.Fraction(1, 3), Colour.RED, Room(roll), len, me]
        things += [np.eye(2), np.int64(roll), {None: {1: [()]}}, {(1, 2)}, (), ("a",), [[roll]], range(3), None]
        things += [types.SimpleNamespace(rank=Colour.BLUE, owner=me), {"name": 5}, {me: Room(0)}, "", ("go", None, me)]
        self.things, self.one, self.by_number = things, self.chance.pick(things), dict(enumerate(things))
        for player in self.players:
            player.one = self.chance.pick(things)
        me.choose("odd", ["high", "low", *self.chance.shuffled(things[:9] + things[10:])[:3]], about=self.one)

    def is_over(self):
        return self.round == self.shifts

@Odd.strategy
def default(game, me):
    return "high" if me.shifts > 4 else "low"
"""


@pytest.mark.parametrize("players", [1, 3])
def test_any_value_may_stand_in_a_position_or_be_an_option(write, players):
    explanation = explained(write(ODDITIES), effort=0.1, players=players)
    assert explanation.unfinished == 0
    assert rules(explanation, "odd") == ["high if my shifts are at least 5", "otherwise low"]


NIM = """
class Nim(Game):
    pile: int = 40
    fault: str = param("")

    def play_round(self):
        self.pile -= self.players[self.round % 2].choose("take", [1, 2, 3])
        while self.fault == "endless":
            self.players[0].choose("take", [1, 2, 3])
        assert self.fault != "crash" or self.pile > 20

    def is_over(self):
        return self.pile <= 0

@Nim.strategy
def default(game, me):
    return 3 if game.pile >= 12 else 1
"""


def test_games_without_luck_are_varied_so_that_those_held_out_are_new(write):
    """From 40 it meets 13 and 10, but never 12 or 11."""
    explanation = explained(write(NIM))
    assert rules(explanation, "take") in (
        ["3 if pile is at least 12", "otherwise 1"],
        ["1 if pile is at most 11", "otherwise 3"],
    )
    assert "began with 4 random moves" in printed(explanation)


@pytest.mark.parametrize("fault", ["endless", "crash"])
def test_games_that_do_not_finish_count_as_far_as_they_went(write, fault):
    explanation = explained(write(NIM), effort=0.05, params={"fault": fault})
    assert explanation.unfinished == explanation.games
    assert decision(explanation, "take").options[0].share == 1
    assert "failed or ran too long" in printed(explanation)


def test_a_bot_that_searches_is_watched_for_fewer_games():
    assert explained("tic-tac-toe", "mcts:50", 0.1).games * 10 < explained("tic-tac-toe", "random", 0.1).games


def test_the_workers_give_the_same_plain_data():
    job = make_job("stowaway", bots="random")
    with Runner([job], RunOptions(workers=2), Reporter(quiet=True), Checkpoint()) as runner:
        explanation = explain(job, job.bot_spec("default"), runner, effort=0.15)
    assert json.loads(json.dumps(asdict(explanation), allow_nan=False)) == asdict(explained("stowaway"))


@pytest.mark.parametrize(
    ("fact", "bound", "is_lower_bound", "words"),
    [
        (Fact("number", "coins"), 6, True, "coins are at least 6"),
        (Fact("number", "the next player's progress"), 2.5, False, "the next player's progress is at most 2.5"),
        (Fact("difference", "my fish", "my timber"), 0, False, "my fish is at most my timber"),
        (Fact("size", "my cards"), 1, True, "my cards are not empty"),
        (Fact("size", "the deck"), 3, False, "the size of the deck is at most 3"),
        (Fact("copies", "my hand", "6"), 2, True, "my hand has at least 2 of 6"),
        (Fact("count", "my hand", "with suit hearts"), 0, False, "my hand has none with suit hearts"),
        (Fact("offer", "", "with suit hearts"), 2, True, "there are at least 2 options with suit hearts"),
        (Fact("statement", "hearts_broken", "true"), 0, False, "hearts_broken is false"),
        (Fact("statement", "direction", "left"), 0, False, "direction is not left"),
    ],
)
def test_a_condition_reads_as_a_clause(fact, bound, is_lower_bound, words):
    assert condition_in_words(fact, bound, is_lower_bound) == words
