from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from typing import NamedTuple

import pytest
from support import Empty, near, seen, table

from playbench import Chance, Deck, Dice, Hand, RulesError, Secret, param
from playbench.core.factory import GameFactory
from playbench.core.redeal import redeal
from playbench.core.serialize import ORACLE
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
    twin = copy_of(game)
    player, by_player, in_tuple, in_set, in_deque, in_default, pair = twin.things
    assert player is twin.players[1] is in_set.pop() is twin.callbacks[0]() is twin.callbacks[1](1) is not leader
    assert by_player[player] is in_tuple[0] is in_deque[0] is in_default["a"] is pair.left is not unit
    assert (pair.left.owner, pair.left.wounds is unit.wounds) == (player, False)


@dataclass(frozen=True)
class Token:
    colour: str


def test_a_moulds_casts_keep_aliases_and_share_nothing_that_can_change():
    game = table()
    leader = game.players[1]
    unit, token = Unit(leader, [3]), Token("red")
    game.things = [leader, {0: 1, leader: unit, token: 2}, {"a": unit}, {leader}, {5, 13}, token, (1, "a")]
    game.deck, leader.hand = Deck(game, range(30)), Hand(leader)
    game.deck.deal(leader.hand, 2)
    copy_plan = game._factory.snapshots.copy_plan(copy_of(game))
    spoilt, twin = copy_plan.copy(), copy_plan.copy()
    spoilt.things[2]["a"].wounds.append(4)
    spoilt.things[4].clear()
    spoilt.deck.draw()
    player, by_player, by_name, in_set, numbers, its_token, _ = twin.things
    assert copy_plan.is_usable
    assert player is twin.players[1] is in_set.pop() is by_name["a"].owner is not spoilt.players[1]
    assert list(by_player.items()) == [(0, 1), (player, by_name["a"]), (its_token, 2)]
    assert (by_player[player] is by_name["a"], by_name["a"].wounds, numbers) == (True, [3], {5, 13})
    assert (player._game, twin._parts, twin._factory) == (twin, [twin.deck, player.hand], game._factory)
    assert (list(player.hand), twin.deck.draw_many(30)) == (list(leader.hand), game.deck.draw_many(30))


@pytest.mark.parametrize("keep", [lambda one: (one,), lambda one: deque([one]), lambda one: lambda: [one]])
def test_the_past_copies_again_and_again_what_no_mould_can(keep):
    game = table()
    game.kept = keep(game.players[0])
    past = RoundLog(game, is_new=False)
    for twin in [past.copy(game._referee) for _ in range(20)]:
        assert (twin.kept() if callable(twin.kept) else twin.kept)[0] is twin.players[0]


def test_prepared_data_is_shared_rather_than_copied():
    class Prepared(Empty):
        def prepare(self, book):
            self.atlas = {"rooms": [["hall"], ["cellar"]]}

    rules = GameFactory(Prepared, 2, {}, None)
    game = rules.new_game(Chance(1), None)
    game.here = game.atlas["rooms"][1]
    assert rules.snapshots.copy(game, None).here is game.here


def test_a_copy_has_the_same_luck_ahead_of_it():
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


def dealt(seed):
    game = table(seed=seed)
    game.deck = Deck(game, range(6))
    game.deck.set_aside(1)
    game.hands = [Hand(player) for player in game.players]
    for hand in game.hands:
        game.deck.deal(hand)
    game.cup = Dice(game.players[1], 2, hidden=True)
    game.role = Secret(game.players[2], among=["spy", "clerk"])
    return game


def everything(game):
    return seen(game._parts, ORACLE), game.deck.draw_many(2), game.cup.roll(), game.chance.roll(1000)


def test_games_that_look_alike_to_a_seat_become_identical_when_redealt():
    alike = [game for game in map(dealt, range(200)) if game.hands[0][0] == 3]
    assert len({repr(seen(game._parts, ORACLE)) for game in alike}) > 20
    for game in alike:
        redeal(game, 0, Chance(9))
    assert len({repr(everything(game)) for game in alike}) == 1


def test_a_redeal_keeps_the_seats_view_and_makes_each_unseen_card_equally_likely():
    game = dealt(1)
    view, mine, rivals = seen(game._parts, 0), game.hands[0][0], Counter()
    for key in range(3000):
        redeal(game, 0, Chance(key))
        assert seen(game._parts, 0) == view
        rivals[game.hands[1][0]] += 1
    assert {card: count / 3000 for card, count in rivals.items()} == {
        card: near(1 / 5, 3000) for card in range(6) if card != mine
    }


def test_a_redeal_keeps_decks_and_stacked_piles_apart():
    game = table()
    numbers, letters, hand = Deck(game, range(5)), Deck(game, "abcde"), Hand(game.players[1])
    numbers.stack([100, 101])
    numbers.deal(hand)
    letters.deal(hand)
    held = set()
    for key in range(200):
        redeal(game, 0, Chance(key))
        held.add(tuple(hand))
    assert held == {(number, letter) for number in (100, 101) for letter in "abcde"}


def test_a_redeal_resamples_secret_parameters_and_then_calls_the_games_hook():
    class Riddle(Empty):
        answer = param(1, secret=True, among=[1, 2, 3])

        def redeal(self, seat):
            self.noted = (seat, self.answer)

    game = table(game_class=Riddle)
    noted = set()
    for key in range(50):
        redeal(game, 2, Chance(key))
        noted.add(game.noted)
    assert noted == {(2, 1), (2, 2), (2, 3)}


def test_a_secret_that_cannot_be_guessed_at_refuses_a_redeal():
    game = table()
    Secret(game.players[0], "anything")
    redeal(game, 0, Chance(1))
    with pytest.raises(RulesError, match="among="):
        redeal(game, 1, Chance(1))
