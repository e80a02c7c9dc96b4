"""What the self-play bot reads of a position: all that its seat has seen, and nothing else."""

from collections import Counter
from copy import deepcopy
from dataclasses import dataclass
from enum import Flag
from functools import cached_property

import numpy as np
import pytest
from support import ROOT, played

from playbench import Chance, Deck, Dice, Game, Hand, Market, Player, Record, Secret, param
from playbench.bots.basic import UniformBot
from playbench.bots.selfplay.grids import Grid, lines_through_blanks
from playbench.bots.selfplay.reader import FactReader
from playbench.core.chance import game_key
from playbench.core.redeal import redeal
from playbench.core.referee import Referee
from playbench.core.serialize import ORACLE
from playbench.core.view import position
from playbench.learning.selfplay.survey import survey
from playbench.loader.job import make_job
from playbench.workers.batch import LoadedJob


def facts_of(me, decision="any", options=(), about=None, reader=None):
    """Return the facts as the kernel takes them: in no order, each field under the path of its items."""
    reader = reader or FactReader({}, True, 10)
    reader.facts.numbers.clear()
    reader.read_position(me, decision, about)
    for option in options:
        reader.read_option(decision, option)
    numbers, found, option, items = reader.facts.numbers, Counter(), 0, None
    for record in zip(*[iter(numbers)] * 4, strict=True):
        option += record[0] == -5
        items = record if record[0] in (-3, -4) else items
        found[option, items if record[0] >= 0 else None, record] += 1
    return found


class Inspector(UniformBot):
    """Plays at random, and hands each decision to a function first."""

    def __init__(self, inspect):
        super().__init__()
        self.recalls_moves, self.inspect = True, inspect

    def choose(self, me, name, options, about):
        self.inspect(me, name, options, about)
        return super().choose(me, name, options, about)


def inspect_games(game, inspect, games=1, **options):
    factory = make_job(game, bots="random", **options).factory()
    for index in range(games):
        referee = Referee(factory.game_class, [Inspector(inspect) for _ in range(factory.players)])
        referee.play(factory.new_game(Chance(game_key(1, index)), referee))


@dataclass
class Stall:
    name: str
    goods: Hand


class Masquerade(Game):
    """It keeps secrets in every kind of place."""

    seats = 3
    villain: str = param("cook", among=["cook", "maid", "groom"], secret=True)

    def setup(self):
        self.deck = Deck(self, [{"name": f"card {rank}", "rank": rank} for rank in range(20)])
        self.stalls = [Stall(name, Hand(self)) for name in ("north", "south")]
        self.by_player = {player: [Hand(player)] for player in self.players}
        for player in self.players:
            player.role, player.cup = Secret(player, among="abc"), Dice(player, 2, hidden=True)
            player.cup.roll()
            self.deck.deal(self.by_player[player][0], 2)
        for stall in self.stalls:
            self.deck.deal(stall.goods, 2)

    def play_round(self):
        for player in self.players:
            player.choose("whom", self.opponents(player), about=self.stalls[0]).role.peek(player)
            self.deck.peek(player)
            player.choose("where", [self.stalls[1], self.stalls[0].goods, self.deck], secret=True)

    def is_over(self):
        return self.round == 2


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("hearts", {}),
        ("stowaway", {"players": 3}),
        ("kuhn-poker", {}),
        ("deck-builder", {"params": {"turn_limit": 6}}),
        pytest.param(str(ROOT / "benchmarks/full_games/liars_dice.py"), {}, id="liars-dice"),
        pytest.param(str(ROOT / "benchmarks/full_games/drafting.py"), {"params": {"rounds": 1}}, id="drafting"),
        (Masquerade, {}),
    ],
)
def test_positions_that_look_alike_give_identical_facts(game, options):
    reader, redealt = FactReader({}, True, 10), []

    def compare(me, name, options, about):
        true = me._game
        copy, (options_there, about_there) = true._factory.snapshots.copy_with(true, true._referee, (options, about))
        redeal(copy, me.seat, Chance(len(redealt)))
        redealt.append(position(true._factory, copy, ORACLE) != position(true._factory, true, ORACLE))
        there = facts_of(copy._seated[me.seat], name, options_there, about_there)
        assert facts_of(me, name, options, about, reader) == there

    inspect_games(game, compare, 10 if game == "kuhn-poker" else 1, **options)
    assert any(redealt)


class Glimpse(Game):
    def setup(self):
        self.deck, self._plot = Deck(self, "abcdef"), 0
        for player in self.players:
            player.hand = Hand(player)
            self.deck.deal(player.hand)

    def play_round(self):
        self.players[1].choose("whisper", "xy", secret=True)
        self.players[1].choose("say", "xy")
        self.players[0].choose("go", "ab")

    def is_over(self):
        return self.round == 1


def last_positions(games):
    found = []
    inspect_games(Glimpse, lambda me, name, *_: name == "go" and found.append(deepcopy(me)), games)
    return found


def test_it_remembers_a_card_that_it_has_seen_and_reads_no_private_attribute():
    [me] = last_positions(1)
    before = facts_of(me)
    me._game._plot = 7
    assert facts_of(me) == before
    me._game.players[1].hand.peek(me)
    assert facts_of(me) > before


def test_it_remembers_what_was_said_openly_and_not_what_was_whispered():
    by_knowledge = {}
    for me in last_positions(120):
        [(_, _, _, said)] = me._game._referee.open_moves
        by_knowledge.setdefault((me.hand[0], said), set()).add(frozenset(facts_of(me).items()))
    assert len(by_knowledge) == len(set().union(*by_knowledge.values())) == 12


def test_a_match_gives_a_bot_the_same_moves_as_a_run():
    """A match has only its history, in which cards and players are plain data."""
    job = make_job("stowaway", players=3)
    factory, in_run, in_match = job.factory(), [], []
    referee = Referee(factory.game_class, [])

    def note(me, name, options, about):
        in_run.append((me.seat, facts_of(me, name, options, about)))

    class First(Inspector):
        def choose(self, *asked):
            self.inspect(*asked)
            return 0

    referee.bots = [First(note) for _ in range(3)]
    referee.play(factory.new_game(Chance(game_key(1, 0)), referee))
    match = job.match(factory, 1, 0)
    match._make_bot = lambda name: First(lambda me, *asked: in_match.append((me.seat, facts_of(me, *asked))))
    while not match.is_over:
        seat = match.open_decisions()[0].seat
        match.feed(seat, match.consult(seat, "first")[0])
    assert in_match == in_run
    assert len(in_run) > 20


# The survey.


def surveyed(game, **options):
    return survey(LoadedJob(make_job(game, bots="random", **options)))


class Rows(Game):
    def setup(self):
        self.board = [[" "] * 5 for _ in range(4)]
        self.flat = [0] * 20
        self.taken = []

    def play_round(self):
        player = self.players[self.round % 2]
        x = player.choose("column", [x for x in range(5) if self.board[0][x] == " "])
        y = max(y for y in range(4) if self.board[y][x] == " ")
        self.board[y][x], self.flat[5 * y + x] = "OX"[player.seat], player.seat + 1
        self.taken.append(x)

    def is_over(self):
        return self.round == 8


def test_the_survey_finds_boards_and_their_rows():
    assert sorted(surveyed(Rows).grids.values(), key=repr) == [Grid(5, " ", ["O", "X"]), Grid(5, 0, [1, 2])]


@pytest.mark.parametrize(
    ("game", "has_secrets", "is_contest", "goal"),
    [
        ("pig", False, True, 100),
        ("no-thanks", False, True, 0),
        ("kuhn-poker", True, True, 0),
        ("floodwatch", False, False, 0),
    ],
)
def test_the_survey_finds_secrets_rivals_and_a_goal(game, has_secrets, is_contest, goal):
    found = surveyed(game)
    assert (found.has_secrets, found.is_contest, found.goal) == (has_secrets, is_contest, goal)


def test_lines_are_found_through_gaps_and_stop_at_the_edge():
    board = ["1.11", "2...", ".2..", "...."]
    cells = [0 if cell == "." else int(cell) for row in board for cell in row]
    assert sorted(lines_through_blanks(cells, 4)) == [(1, 1, 3, 0), (14, 2, 2, 0)]


class Veiled:
    def __init__(self, side):
        self._side = side

    def __str__(self):
        return self._side


@dataclass
class Ship:
    name: str

    @cached_property
    def worth(self):
        return 7


class Collector(Player):
    coins = 0


class Oddments(Game[Collector]):
    coins: int = param(5)
    target: int = param(3, among=[3, 4], secret=True)

    def prepare(self, book):
        self.stock = ["wool"]

    def setup(self):
        self.team, self.ship, self.tile, self.coin = "red", Ship("sloop"), Record(name="tile", _trap=1), Veiled("heads")
        self.fleets, self.flags = [np.zeros(2), np.ones(2)], Flag("Flags", "A B")(0)
        self.market = Market([{"name": "rope", "coins": 2}], ["coins"])

    def play_round(self):
        self.players[0].score += 1
        self.players[0].choose("go", "ab")

    def is_over(self):
        return self.round == self.target


@pytest.mark.parametrize(
    ("change", "is_seen"),
    [
        ("me.coins = 2", True),
        ("game.team = 'blue'", True),
        ("game.stock = ['salt']", True),
        ("game.fleets[0][1] = 3", True),
        ("game.market.set_price('rope', coins=3)", True),
        ("game.ship.worth", False),
        ("game.tile = Record(name='tile', _trap=2)", False),
        ("game.coin._side = 'tails'", False),
        ("game.target = 4", False),
    ],
)
def test_it_reads_what_a_view_shows_and_no_more(change, is_seen):
    found, game = surveyed(Oddments), played(Oddments)
    me, reader = game.players[0], FactReader(found.grids, True, found.goal)
    before = facts_of(me, reader=reader)
    exec(change)
    assert (facts_of(me, reader=reader) != before, found.goal) == (is_seen, 0)


def test_options_with_nothing_public_are_known_by_their_labels():
    me = played(Oddments).players[0]
    assert facts_of(me, options=[Veiled("heads")]) == facts_of(me, options=["heads"])


def test_a_game_that_is_too_long_to_survey_is_still_a_contest():
    class Marathon(Game):
        def play_round(self):
            self.players[0].choose("step", "ab")

        def is_over(self):
            return self.round == 3200

    found = surveyed(Marathon)
    assert (found.is_contest, found.long_game) == (True, Marathon.max_decisions)


def test_rules_that_fail_before_any_choice_are_not_said_to_offer_none():
    class Broken(Glimpse):
        def setup(self):
            raise KeyError("hinge")

    with pytest.raises(KeyError, match="hinge"):
        surveyed(Broken)
