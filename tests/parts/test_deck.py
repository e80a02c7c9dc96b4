from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import near, seen, table

from playbench import Chance, Deck, Hand, Record, RulesError
from playbench.core.redeal import redeal

CARDS = [Record(name=f"{rank}{suit}", rank=rank, suit=suit) for rank, suit in ["1a", "2a", "3a", "1b", "2b", "1c"]]


def names(cards):
    return [card.name for card in cards]


def test_a_shuffled_deck_gives_every_order_equally_often():
    game = table()
    orders = Counter(tuple(Deck(game, "abc").draw_many(3)) for _ in range(6000))
    assert [count / 6000 for count in orders.values()] == [near(1 / 6, 6000)] * 6


def test_an_unshuffled_deck_is_drawn_from_its_first_card():
    deck = Deck(table(), [1, 2, 3, 4], shuffled=False)
    assert (deck.draw(), deck.draw_and_discard(), deck.discards, deck.draw_many(5)) == (1, 2, [2], [3, 4])


def test_an_empty_deck_gives_nothing_and_a_notice_and_does_not_reshuffle():
    game = table()
    notes = []
    game._referee.log = lambda game, words, category: notes.append(category)
    deck = Deck(game)
    deck.discard("spent")
    assert (deck.draw(), deck.draw_many(2), deck.draw_and_discard(), bool(deck)) == (None, [], None, False)
    assert notes == ["notice"] * 3


def test_discards_always_go_on_top():
    game = table()
    deck, hand = Deck(game, [1, 2, 3], shuffled=False), Hand(game.players[0])
    deck.discard(7)
    deck.deal(hand)
    deck.draw_and_discard()
    hand.discard(1)
    deck.discard(8, 9)
    assert deck.discards == [7, 2, 1, 8, 9]


def test_shuffling_takes_the_discards_back_unless_switched_off():
    for options, call, size in [({}, {}, 3), ({"recycle": False}, {}, 2), ({}, {"recycle": False}, 2)]:
        deck = Deck(table(), [1, 2, 3], **options)
        deck.draw_and_discard()
        deck.shuffle(**call)
        assert (len(deck), len(deck.discards)) == (size, 3 - size)


def test_cards_go_on_top_underneath_or_in_between():
    deck = Deck(table(), [1, 2])
    deck.put_top("first", "second")
    deck.put_bottom("low", "lowest")
    assert seen(deck, 0)["known"] == {"1": "first", "2": "second", "5": "low", "6": "lowest"}
    drawn = deck.draw_many(6)
    assert (drawn[:2], sorted(drawn[2:4]), drawn[4:]) == (["first", "second"], [1, 2], ["low", "lowest"])


def test_a_card_shuffled_in_may_turn_up_anywhere_and_is_no_longer_known():
    game, places = table(), set()
    for _ in range(60):
        deck = Deck(game, [1, 2], shuffled=False)
        deck.shuffle_in("bomb")
        assert seen(deck, 0)["known"] == {}
        places.add(deck.draw_many(3).index("bomb"))
    assert places == {0, 1, 2}


def test_a_stacked_pile_comes_first():
    deck = Deck(table(), range(10))
    deck.stack("xyz")
    assert sorted(deck.draw_many(3)) == ["x", "y", "z"]


def test_pulling_a_card_removes_it_and_returns_it():
    deck = Deck(table(), CARDS, shuffled=False)
    assert deck.pull(suit="b").name == "1b"
    assert names(deck.pull_all(rank="1")) == ["1a", "1c"]
    assert deck.pull(lambda card: card.rank > "2").name == "3a"
    assert (deck.pull(suit="z"), deck.pull(CARDS[1])) == (None, CARDS[1])
    assert names(deck.draw_many(9)) == ["2b"]


def test_matches_are_counted_and_values_tallied_commonest_first():
    deck = Deck(table(), CARDS)
    assert (deck.count(), deck.count(suit="a"), deck.count(suit="a", rank="1")) == (6, 3, 1)
    assert list(deck.tally("suit").items()) == [("a", 3), ("b", 2), ("c", 1)]
    assert Deck(table(), [{"kind": "ore"}, {"kind": "ore"}]).tally("kind") == {"ore": 2}


def test_the_display_refills_itself_unless_switched_off():
    deck = Deck(table(), CARDS, shuffled=False, display=3)
    assert (deck.take().name, deck.take(rank="3").name, deck.take(suit="c")) == ("1a", "3a", None)
    assert names(deck.display) == ["2a", "1b", "2b"]
    deck = Deck(table(), CARDS, shuffled=False, display=2, refill=False)
    deck.take()
    assert names(deck.display) == ["2a"]
    deck.fill_display()
    assert names(deck.display) == ["2a", "3a"]


def test_peeking_fixes_the_top_cards_and_shows_them_to_one_seat():
    game = table()
    deck = Deck(game, range(20))
    top = deck.peek(game.players[1], 2)
    assert (list(seen(deck, 1)["known"].values()), seen(deck, 0)["known"]) == (top, {})
    assert deck.draw_many(2) == top


def test_only_whoever_reorders_the_top_cards_knows_their_order():
    game = table()
    deck = Deck(game, range(20))
    deck.put_top(97, 98)
    hidden = deck.peek(game.players[1], 3)[2]
    deck.reorder(game.players[1], [98, hidden, 97])
    assert (len(deck), seen(deck, 1)["known"], seen(deck, 0)["known"]) == (22, {"1": 98, "2": hidden, "3": 97}, {})
    places = set()
    for key in range(60):
        redeal(game, 0, Chance(key))
        top = deck.peek(game.players[1], 3)
        places.add((top.index(97), top.index(98)))
    assert len(places) == 6


def test_only_the_cards_of_ones_own_peek_are_reordered():
    game = table()
    deck, (me, rival, _) = Deck(game, range(20)), game.players
    first, second, third = deck.peek(me, 3)
    for player, order in [(rival, [second, first]), (me, [third, first]), (me, [first, first]), (me, range(30))]:
        with pytest.raises(RulesError, match=r"deck\.peek"):
            deck.reorder(player, order)
    deck.reorder(me, [])
    assert deck.draw_many(3) == [first, second, third]


STEPS = {
    "draw": lambda deck, hand, out: out.extend(deck.draw_many(2)),
    "mill": lambda deck, hand, out: deck.draw_and_discard(),
    "deal": lambda deck, hand, out: deck.deal(hand, 2),
    "peek": lambda deck, hand, out: deck.peek(hand._holder, 3),
    "shuffle": lambda deck, hand, out: deck.shuffle(),
    "pull": lambda deck, hand, out: out.extend(deck.pull_all(lambda card: card % 5 == 0)),
    "return": lambda deck, hand, out: out and deck.put_bottom(out.pop()),
    "discard": lambda deck, hand, out: hand and hand.discard(hand[0]),
    "put back": lambda deck, hand, out: hand and hand.put_back(hand[-1], on="top"),
    "take": lambda deck, hand, out: deck.display and hand.add(deck.take(), deck=deck),
}


@given(st.lists(st.sampled_from(list(STEPS)), max_size=40))
def test_no_card_is_ever_lost_or_doubled(steps):
    game = table()
    deck, hand, out = Deck(game, range(15), display=2), Hand(game.players[0]), []
    for step in steps:
        STEPS[step](deck, hand, out)
    assert sorted([*deck.draw_many(len(deck)), *deck.discards, *deck.display, *hand, *out]) == list(range(15))
    assert deck.count() == 0
