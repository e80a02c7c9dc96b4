import pytest
from support import seen, table

from playbench import Chance, Deck, Hand, RulesError, Secret
from playbench.core.redeal import redeal
from playbench.core.serialize import SPECTATOR
from playbench.core.text import describe


@pytest.fixture
def game():
    game = table()
    game.deck = Deck(game, range(10, 30))
    game.hands = [Hand(player) for player in game.players]
    game.deck.deal(game.hands[0], 3)
    return game


def cards(hand, seat):
    return seen(hand, seat)["cards"]


def test_only_its_holder_sees_a_hand(game):
    hand = game.hands[0]
    assert (cards(hand, 0), cards(hand, 1), cards(hand, SPECTATOR)) == (list(hand), [None] * 3, [None] * 3)
    assert (len(hand), hand[0] in hand, 99 in hand, str(hand)) == (3, True, False, "hand of 3")


def test_a_peek_shows_one_seat_and_a_reveal_shows_all(game):
    hand = game.hands[0]
    hand.peek(game.players[1], hand[0])
    hand.reveal(hand[2])
    assert (cards(hand, 1), cards(hand, 2)) == ([None, *sorted([hand[0], hand[2]])], [None, None, hand[2]])


@pytest.mark.parametrize("place", range(3))
def test_where_a_known_card_lies_is_hidden_in_a_hand_but_not_in_a_row(game, place):
    hand, row = game.hands[0], Hand(game, seen_by=game.players[:1])
    game.deck.deal(row, 3)
    hand.reveal(hand[place])
    row.reveal(row[place])
    assert (cards(hand, 0), cards(hand, 1)) == (list(hand), [None, None, hand[place]])
    assert cards(row, 1) == [row[at] if at == place else None for at in range(3)]


def test_hands_are_passed_along_at_once_and_each_is_seen_only_by_its_giver_and_its_receiver(game):
    for hand in game.hands[1:]:
        game.deck.deal(hand, 2)
    first, second, third = map(list, game.hands)
    Hand.pass_along(game.hands)
    assert [cards(hand, 0) for hand in game.hands] == [third, first, [None] * len(second)]
    assert [cards(hand, 2) for hand in game.hands] == [third, [None] * len(first), second]


def test_a_card_chosen_openly_from_a_hand_is_known_to_be_there(game):
    hand, holder = game.hands[0], game.players[0]
    holder.choose("in secret", hand, secret=True)
    game.choose_together("in secret", lambda player: hand, players=[holder], secret=True)
    assert cards(hand, 1) == [None] * 3
    named = {holder.choose("card", hand), game.choose_together("card", lambda player: hand, players=[holder])[holder]}
    assert set(cards(hand, 1)) - {None} == named


def test_a_passed_card_is_known_to_giver_and_receiver_alone(game):
    card = game.hands[0][1]
    game.hands[0].give(card, game.hands[1])
    assert [cards(game.hands[1], seat) for seat in range(3)] == [[card], [card], [None]]


@pytest.mark.parametrize("passed", ["known", "unknown"])
def test_onlookers_cannot_tell_whether_the_card_they_knew_was_the_one_passed(game, passed):
    giver, receiver = game.hands[:2]
    giver.add(99)
    giver.give(99 if passed == "known" else giver[0], receiver)
    assert (cards(giver, 2), cards(receiver, 2)) == ([None] * 3, [None])
    places = set()
    for key in range(300):
        redeal(game, 2, Chance(key))
        places.add((99 in giver, 99 in receiver))
    assert places == {(True, False), (False, True)}


def test_playing_one_of_two_equal_cards_does_not_betray_the_other():
    game = table()
    hand = Hand(game.players[0])
    Deck(game, ["guard"]).deal(hand)
    hand.add("guard")
    assert (hand.play("guard"), cards(hand, 1)) == ("guard", [None])


def test_cards_return_to_the_decks_they_came_from(game):
    hand, spells = game.hands[0], Deck(game, ["zap", "zap"])
    spells.deal(hand, 2)
    first, second, third = hand[0], hand[1], hand[2]
    hand.discard("zap", first)
    hand.put_back(second, "zap", on="bottom")
    hand.put_back(third, on="top")
    assert (spells.discards, game.deck.discards, len(spells)) == (["zap"], [first], 1)
    assert (seen(game.deck, 0)["known"], seen(game.deck, 1)["known"]) == ({"1": third, "19": second}, {})


def test_swapped_hands_are_known_to_both_and_to_whoever_had_seen_them(game):
    mine, theirs = game.hands[:2]
    game.deck.deal(theirs)
    old = list(mine), list(theirs)
    theirs.peek(game.players[2])
    mine.swap_with(theirs)
    assert [(cards(theirs, seat), cards(mine, seat)) for seat in range(3)] == [old, old, ([None] * 3, old[1])]


def test_compared_hands_are_seen_by_their_holders_alone(game):
    mine, theirs = game.hands[:2]
    game.deck.deal(theirs)
    mine.compare_with(theirs)
    assert (theirs.known_to(0), mine.known_to(1), mine.known_to(2) + theirs.known_to(2)) == (
        list(theirs),
        list(mine),
        [],
    )
    assert [event.seen_from(2) for event in game._referee.history] == [None, None]
    with pytest.raises(RulesError, match="Two players' hands"):
        mine.compare_with(Hand(game))


def test_backs_are_shown_where_there_are_several_decks(game):
    hand = game.hands[0]
    assert seen(hand, 1) == {"part": "hand", "cards": [None] * 3}
    game.ages = {"iron": Deck(game, "xyz")}
    game.players[2].loot = Deck(game.players[2], "pq")
    game.ages["iron"].deal(hand)
    game.players[2].loot.deal(hand)
    hand.play(hand[0])
    hand.reveal(hand[0])
    assert describe(seen(hand, 1)) == f"[? (Seat 2's loot), ? (ages iron), ? (deck), {hand[0]}]"
    assert seen(game.ages["iron"], 1)["back"] == "ages iron"


def test_a_hand_can_be_seen_by_all_but_its_holder_or_by_nobody(game):
    blind, kitty = Hand(game.players[0], seen_by=game.players[1:]), Hand(game)
    game.deck.deal(blind)
    game.deck.deal(kitty)
    assert [cards(blind, seat) for seat in range(3)] == [[None], list(blind), list(blind)]
    assert [cards(kitty, seat) for seat in range(3)] == [[None]] * 3


def test_misuse_is_explained(game):
    with pytest.raises(RulesError, match="99 is not in this hand"):
        game.hands[0].play(99)
    with pytest.raises(RulesError, match="came from no deck"):
        Hand(game.players[0], ["rose"]).discard("rose")
    with pytest.raises(RulesError, match=r"Deck\(self, \.\.\.\)"):
        Deck([1, 2, 3])


def test_a_secret_is_known_to_its_holder_then_to_whoever_is_shown(game):
    secret = Secret(game.players[0], among=["spy"])

    def knowers():
        return [seat for seat in (0, 1, 2, SPECTATOR) if seen(secret, seat)["value"] == "spy"]

    assert knowers() == [0]
    assert (secret.peek(game.players[2]), knowers()) == ("spy", [0, 2])
    assert (secret.reveal(), knowers()) == ("spy", [0, 1, 2, SPECTATOR])
