from collections import Counter

import pytest
from support import Empty, near, seen, table

from playbench import Chance, Deck, Dice, Hand, RulesError, Secret, param
from playbench.core.redeal import redeal
from playbench.core.serialize import ORACLE


def deal(seed):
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
    alike = [game for game in map(deal, range(200)) if game.hands[0][0] == 3]
    assert len({repr(seen(game._parts, ORACLE)) for game in alike}) > 20
    for game in alike:
        redeal(game, 0, Chance(9))
    assert len({repr(everything(game)) for game in alike}) == 1


def test_a_redeal_keeps_the_seats_view_and_makes_each_unseen_card_equally_likely():
    game = deal(1)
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
            self.last_call = (seat, self.answer)

    game = table(game_class=Riddle)
    calls = set()
    for key in range(50):
        redeal(game, 2, Chance(key))
        calls.add(game.last_call)
    assert calls == {(2, 1), (2, 2), (2, 3)}


def test_a_secret_that_cannot_be_guessed_at_refuses_a_redeal():
    game = table()
    Secret(game.players[0], "anything")
    redeal(game, 0, Chance(1))
    with pytest.raises(RulesError, match="among="):
        redeal(game, 1, Chance(1))
