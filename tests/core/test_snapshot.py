from collections import defaultdict, deque
from dataclasses import dataclass
from typing import NamedTuple

import pytest
from support import Empty, table

from playbench import Chance, Deck, Dice, Hand, RulesError
from playbench.core.factory import GameFactory
from playbench.core.snapshot import RoundLog


def copy_of(game):
    return game._factory.snapshots.copy(game, game._referee)


@dataclass(slots=True)
class Unit:
    owner: object
    wounds: list


class Pair(NamedTuple):
    left: object
    right: object


def test_a_copy_keeps_aliases_and_shares_nothing_that_can_change():
    game = table()
    leader = game.players[1]
    unit = Unit(leader, [])
    game.things = [leader, {leader: unit}, (unit,), {leader}, deque([unit]), defaultdict(list, a=unit), Pair(unit, 1)]
    game.callbacks = [lambda: leader, game.find_player]
    duplicate = copy_of(game)
    player, by_player, in_tuple, in_set, in_deque, in_default, pair = duplicate.things
    assert (
        player
        is duplicate.players[1]
        is in_set.pop()
        is duplicate.callbacks[0]()
        is duplicate.callbacks[1](1)
        is not leader
    )
    assert by_player[player] is in_tuple[0] is in_deque[0] is in_default["a"] is pair.left is not unit
    assert (pair.left.owner, pair.left.wounds is unit.wounds) == (player, False)


@dataclass(frozen=True)
class Token:
    colour: str


def test_a_copy_plans_copies_keep_aliases_and_share_nothing_that_can_change():
    game = table()
    leader = game.players[1]
    unit, token = Unit(leader, [3]), Token("red")
    game.things = [leader, {0: 1, leader: unit, token: 2}, {"a": unit}, {leader}, {5, 13}, token, (1, "a")]
    game.deck, leader.hand = Deck(game, range(30)), Hand(leader)
    game.deck.deal(leader.hand, 2)
    copy_plan = game._factory.snapshots.copy_plan(copy_of(game))
    changed, duplicate = copy_plan.copy(), copy_plan.copy()
    changed.things[2]["a"].wounds.append(4)
    changed.things[4].clear()
    changed.deck.draw()
    player, by_player, by_name, in_set, numbers, its_token, _ = duplicate.things
    assert copy_plan.is_usable
    assert player is duplicate.players[1] is in_set.pop() is by_name["a"].owner is not changed.players[1]
    assert list(by_player.items()) == [(0, 1), (player, by_name["a"]), (its_token, 2)]
    assert (by_player[player] is by_name["a"], by_name["a"].wounds, numbers) == (True, [3], {5, 13})
    assert (player._game, duplicate._parts, duplicate._factory) == (
        duplicate,
        [duplicate.deck, player.hand],
        game._factory,
    )
    assert (list(player.hand), duplicate.deck.draw_many(30)) == (list(leader.hand), game.deck.draw_many(30))


@pytest.mark.parametrize("keep", [lambda one: (one,), lambda one: deque([one]), lambda one: lambda: [one]])
def test_a_round_log_copies_again_and_again_what_no_copy_plan_can(keep):
    game = table()
    game.kept = keep(game.players[0])
    log = RoundLog(game, is_new=False)
    for duplicate in [log.copy(game._referee) for _ in range(20)]:
        assert (duplicate.kept() if callable(duplicate.kept) else duplicate.kept)[0] is duplicate.players[0]


def test_prepared_data_is_shared_rather_than_copied():
    class Prepared(Empty):
        def prepare(self, book):
            self.atlas = {"rooms": [["hall"], ["cellar"]]}

    factory = GameFactory(Prepared, 2, {}, None)
    game = factory.new_game(Chance(1), None)
    game.here = game.atlas["rooms"][1]
    assert factory.snapshots.copy(game, None).here is game.here


def test_a_copy_has_the_same_random_numbers_ahead_of_it():
    game = table()
    game.deck, game.dice = Deck(game, range(30)), Dice(game, 5)
    ours, theirs = [(one.deck.draw_many(9), one.dice.roll(), one.chance.roll(99)) for one in (copy_of(game), game)]
    assert ours == theirs


def test_what_cannot_be_copied_is_named():
    game = table()
    game.turns = (player for player in game.players)
    with pytest.raises(RulesError, match="A generator cannot be copied"):
        copy_of(game)


def test_a_copy_drops_parts_that_the_rules_let_go_of_unless_they_hide_live_cards():
    game = table()
    game.deck = Deck(game, range(10))
    Deck(game, range(5))
    game.deck.deal(Hand(game), 2)
    assert [repr(part) for part in copy_of(game)._parts] == ["deck of 8", "hand of 2"]
