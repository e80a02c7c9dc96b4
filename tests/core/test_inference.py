"""Redeals, and what a seat is told that it knows, beside an exact enumeration of small games.

A game is a script of steps on three hands and a deck. Seat 0 watches, and all choices are made at random.
"""

from collections import Counter, defaultdict

import pytest
from support import near, table

from playbench import Chance, Deck, Hand, RulesError
from playbench.core.internals import in_true_order
from playbench.core.part import MAX_CARDS_REMEMBERED
from playbench.core.redeal import redeal
from playbench.core.serialize import ORACLE, to_plain

DECK, DISCARDS = 3, 4

SCRIPTS = {
    "a seen card may have been given": "deal 1, deal 1, deal 2, draw 1, give 1 2",
    "and given on": "deal 1, deal 2, draw 1, draw 1, give 1 2, deal 2, give 2 1",
    "the receiver plays a card": "deal 1, deal 2, draw 1, give 1 2, discard 2",
    "both draw and play": "deal 1, deal 2, draw 1, draw 2, give 1 2, deal 1, discard 1, discard 2",
    "the watcher is given a card": "deal 1, deal 2, deal 2, draw 1, give 1 2, give 2 0",
    "only the watcher has seen it": "deal 1, deal 1, deal 2, peek 1 0, deal 1, give 1 2, discard 2",
    "the watcher shuffles a card in": "deal 0, deal 0, deal 1, return 0, deal 2",
    "a rival may have shuffled it in": "deal 1, deal 2, draw 1, return 1, deal 1, discard 1",
    "discards are shuffled in": "deal 1, deal 1, deal 2, discard 1, shuffle, deal 2, deal 2, discard 2",
    "another seat has looked": "deal 1, peek 1 2, deal 1, discard 1, deal 2, swap 1 0",
}


def steps_of(script):
    return [(step.split()[0], *map(int, step.split()[1:])) for step in script.split(", ")]


def play(script, cards, seed):
    """Return the game after a script, and what seat 0 saw at each step."""
    game, sights = table(seed=seed), []
    deck = game.deck = Deck(game, cards)
    hands = game.hands = [Hand(player) for player in game.players]
    for verb, *seats in steps_of(script):
        hand, other = (hands[seats[0]], hands[seats[-1]]) if seats else (None, None)
        card = game.chance.pick(hand) if hand else None
        match verb:
            case "deal":
                deck.deal(hand)
            case "draw":
                hand.add(card := deck.draw(), deck=deck)
            case "give":
                hand.give(card, other)
            case "discard":
                hand.discard(card)
            case "return":
                hand.put_back(card)
            case "shuffle":
                deck.shuffle()
            case "swap":
                hand.swap_with(other)
            case "peek":
                hand.peek(game.players[seats[1]])
        sights.append(sight(verb, seats, card, list(map(sorted, hands))))
    return game, sights


def sight(verb, seats, card, piles):
    shown = [card] if verb in ("draw", "discard") else piles[seats[0]] if verb == "peek" and seats[1] == 0 else []
    return tuple(piles[0]), tuple(shown)


def exact_odds(script, cards, sights):
    """Return the probability of each way that the hands may be, by Bayes' rule and with none of Playbench."""
    worlds = {((), (), (), tuple(cards), ()): 1.0}
    for (verb, *seats), seen in zip(steps_of(script), sights, strict=True):
        later = defaultdict(float)
        for piles, odds in worlds.items():
            outcomes = outcomes_of(verb, seats, list(piles))
            for card, after in outcomes:
                if sight(verb, seats, card, after) == seen:
                    later[tuple(after)] += odds / len(outcomes)
        worlds = later
    return {piles[:3]: odds / sum(worlds.values()) for piles, odds in worlds.items()}


def outcomes_of(verb, seats, piles):
    """Return each card that a step may move, with the piles after it."""
    if verb == "swap":
        piles[seats[0]], piles[seats[1]] = piles[seats[1]], piles[seats[0]]
    if verb == "shuffle":
        piles[DECK], piles[DISCARDS] = tuple(sorted(piles[DECK] + piles[DISCARDS])), ()
    if verb in ("swap", "shuffle", "peek"):
        return [(None, piles)]
    source, target = {"give": seats, "discard": (*seats, DISCARDS), "return": (*seats, DECK)}.get(verb, (DECK, *seats))
    outcomes = []
    for at, card in enumerate(piles[source]):
        after = piles.copy()
        after[source], after[target] = (
            piles[source][:at] + piles[source][at + 1 :],
            tuple(sorted([*piles[target], card])),
        )
        outcomes.append((card, after))
    return outcomes


def hands_of(game):
    return tuple(tuple(sorted(hand)) for hand in game.hands)


def redeals(game, count):
    found = Counter()
    for key in range(count):
        redeal(game, 0, Chance(key))
        found[hands_of(game)] += 1
    return found


@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
def test_redeals_are_as_frequent_as_exact_enumeration_says(script):
    game, sights = play(script, range(6), seed=2)
    exact, found = exact_odds(script, range(6), sights), redeals(game, 600)
    assert found.keys() <= exact.keys()
    assert {hands: found[hands] / 600 for hands in exact} == {hands: near(odds, 600) for hands, odds in exact.items()}


@pytest.mark.parametrize("cards", [range(6), "aabbbc"])
@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
def test_a_seat_knows_what_exact_enumeration_says(script, cards):
    for seed in range(4):
        game, sights = play(script, cards, seed)
        worlds = exact_odds(script, cards, sights)
        for seat, hand in enumerate(game.hands):
            counts = [Counter(hands[seat]) for hands in worlds]
            known, unseen = Counter(hand.known_to(0)), Counter(hand.unseen_by(game.players[0]))
            assert all(known <= count <= known + unseen for count in counts)
            if len(set(cards)) == len(cards):
                assert set(known) == set.intersection(*map(set, counts))
                assert set(known + unseen) == set().union(*counts)


@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
def test_games_that_look_alike_tell_the_same_and_become_identical(script):
    def future(game):
        told = [(hand.known_to(0), hand.unseen_by(0)) for hand in game.hands]
        redeal(game, 0, Chance(5))
        assert told == [(hand.known_to(0), hand.unseen_by(0)) for hand in game.hands]
        rivals_know = [(sorted(hand.known_to(seat)), hand.unseen_by(seat)) for hand in game.hands for seat in (1, 2)]
        return repr([told, rivals_know, hands_of(game), game.deck.draw_many(len(game.deck))])

    truths, futures, orders = defaultdict(set), defaultdict(set), defaultdict(set)
    for seed in range(80):
        game, sights = play(script, "aabbbc", seed)
        look = repr([sights, to_plain(game.hands, 0), [event.seen_from(0) for event in game._referee.history]])
        truths[look].add(repr([to_plain(game.hands, seat) for seat in range(3)]))
        places = repr([in_true_order(hand, 0) for hand in game.hands])
        futures[look].add(future(game))
        orders[look, places].add(repr(to_plain(game.hands, ORACLE)))
    assert max(map(len, truths.values())) > 1
    assert max(map(len, futures.values())) == max(map(len, orders.values())) == 1


def test_a_long_game_forgets_its_oldest_mixes_and_still_redeals_the_same_cards():
    script = "deal 1, deal 1, deal 2, deal 2, deal 0" + ", draw 1, give 1 2, give 2 0, give 0 1, discard 1" * 40
    game, _ = play(script, range(50), seed=1)
    mixes = game.hands[1]._pools[0].root().mixes
    assert 20 < sum(len(mix.cards) for mix in mixes) <= MAX_CARDS_REMEMBERED
    view = to_plain(game._parts, 0)
    for seat in 0, 0, 1, 2:
        redeal(game, seat, Chance(seat))
        assert seat > 0 or to_plain(game._parts, 0) == view
    assert sorted([*sum(hands_of(game), ()), *game.deck.discards, *game.deck.pull_all()]) == list(range(50))


def test_a_seat_must_be_named_properly():
    with pytest.raises(RulesError, match="Name a player or a seat"):
        Hand(table().players[0]).unseen_by(-2)
