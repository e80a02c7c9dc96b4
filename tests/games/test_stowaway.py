"""Stowaway, card by card and against exact calculation."""

from collections import Counter
from functools import cache

import pytest
from support import near

import playbench

NAMES = ["Lookout", "Steward", "Stoker", "Cook", "Bosun", "Purser", "Captain"]
LOOKOUT, STEWARD, STOKER, COOK, BOSUN, PURSER, CAPTAIN = range(7)
COUNTS = (5, 2, 3, 2, 2, 1, 1)
PLAIN = {"workers": 1, "compile": "never", "quiet": True}


# A voyage for two, worked out from the rulebook. The first plays the lower card, and all else is random.
# A deck is a count of each card.


def draws(deck):
    return [(n / sum(deck), card, (*deck[:card], n - 1, *deck[card + 1 :])) for card, n in enumerate(deck) if n]


@cache
def before_turn(deck, mine, theirs, is_protected, is_first):
    """Return the share of the token for the player to move. Only the rival's protection still holds."""
    if sum(deck) < 2:
        return 0.5 if mine == theirs else float(mine > theirs)
    share = 0
    for p, card, rest in draws(deck):
        plays = [sorted([mine, card])] if is_first else [(mine, card), (card, mine)]
        share += p * sum(after_play(rest, *play, theirs, is_protected, is_first) for play in plays) / len(plays)
    return share


@cache
def after_play(deck, played, mine, theirs, is_protected, is_first):
    def passing(deck=deck, mine=mine, theirs=theirs):
        return 1 - before_turn(deck, theirs, mine, played == COOK, not is_first)

    if played == CAPTAIN:
        return 0
    if played == BOSUN:
        ways = [passing(), 0 if mine == CAPTAIN else sum(p * passing(rest, mine=new) for p, new, rest in draws(deck))]
        if not is_protected:
            ways.append(1 if theirs == CAPTAIN else sum(p * passing(rest, theirs=new) for p, new, rest in draws(deck)))
        return sum(ways) / len(ways)
    if played == LOOKOUT and not is_protected and theirs != LOOKOUT:
        return 1 / 6 + 5 / 6 * passing()
    if played == STOKER and not is_protected and mine != theirs:
        return float(mine > theirs)
    return passing(mine=theirs, theirs=mine) if played == PURSER and not is_protected else passing()


def first_share(deck):
    return sum(
        p * q * before_turn(rest, one, two, False, True) for p, one, left in draws(deck) for q, two, rest in draws(left)
    )


def lower_card(game, me, decision, options, chance):
    return min(options, key=lambda card: card.rank) if decision == "card" else chance.pick(options)


def test_a_voyage_goes_as_calculated():
    result = playbench.run("stowaway", 8000, bots=[lower_card, "random"], params={"tokens": 1}, **PLAIN)
    assert result.seats[0].win_share == near(first_share(COUNTS), 8000)


# The cards.


def voyage(deal, *choices):
    match = playbench.start("stowaway", players=len(deal), deal=dict(enumerate(deal)))
    for choice in choices:
        match.answer(match.decisions[0].seat, choice)
    return match


def hands(match, seat):
    return [[card and card["name"] for card in one["hand"]["cards"]] for one in match.view(seat)["players"]]


def caught(match):
    return [one["seat"] for one in match.view()["players"] if one["caught"]]


def test_there_are_sixteen_cards():
    crew = playbench.start("stowaway")._state.game.crew
    assert Counter((card.rank, card.name) for card in crew) == dict(zip(enumerate(NAMES, 1), COUNTS, strict=True))


@pytest.mark.parametrize(
    ("first", "second", "choices", "out"),
    [
        (["Lookout", "Cook"], "Bosun", ["Lookout", "Seat 1", "Bosun"], [1]),
        (["Lookout", "Cook"], "Bosun", ["Lookout", "Seat 1", "Captain"], []),
        (["Stoker", "Cook"], "Steward", ["Stoker", "Seat 1"], [1]),
        (["Stoker", "Cook"], "Bosun", ["Stoker", "Seat 1"], [0]),
        (["Stoker", "Cook"], "Cook", ["Stoker", "Seat 1"], []),
        (["Bosun", "Cook"], "Captain", ["Bosun", "Seat 1"], [1]),
        (["Bosun", "Captain"], "Cook", ["Bosun", "Seat 0"], [0]),
        (["Bosun", "Captain"], "Cook", ["Bosun", None], []),
        (["Captain", "Cook"], "Bosun", ["Captain"], [0]),
    ],
)
def test_who_is_caught(first, second, choices, out):
    assert caught(voyage([first, [second], ["Lookout"]], *choices)) == out


@pytest.mark.parametrize(
    ("card", "by_first", "by_second"),
    [
        ("Steward", [["Cook"], [None, "Cook"], [None]], [[None], ["Cook", "Lookout"], [None]]),
        ("Stoker", [["Cook"], [None, "Cook"], [None]], [["Cook"], ["Cook", "Lookout"], [None]]),
        ("Purser", [["Cook"], [None, "Steward"], [None]], [["Cook"], ["Steward", "Lookout"], [None]]),
        ("Bosun", [["Cook"], [None, None], [None]], [[None], ["Lookout", "Lookout"], [None]]),
    ],
)
def test_who_sees_what(card, by_first, by_second):
    kept = "Steward" if card == "Purser" else "Cook"
    match = voyage([[card, kept], ["Cook", "Lookout", "Lookout"], ["Captain"]], card, "Seat 1")
    assert (hands(match, 0), hands(match, 1)) == (by_first, by_second)
    assert hands(match, 2) == [[None], [None, None], ["Captain"]]


def test_protection_lasts_until_the_next_turn():
    deal = [["Cook", "Steward", "Steward"], ["Lookout", "Lookout", "Lookout"]]
    assert voyage(deal, "Cook", "Lookout").decisions[0].seat == 0
    assert voyage(deal, "Cook", "Lookout", "Steward", "Seat 1", "Lookout").decisions[0].labels == ["Seat 0"]


def test_whoever_takes_the_token_begins_and_three_win():
    match = voyage([["Captain", "Cook"], ["Cook"]], "Captain")
    assert ([one["score"] for one in match.view()["players"]], match.decisions[0].seat) == ([0, 1], 1)
    stats = playbench.run("stowaway", 20, players=3, **PLAIN).stats
    assert (stats["score"].percentiles[1], stats["rounds"].percentiles[1] <= 7) == (3, True)


# The strategy.


def test_it_names_a_card_that_it_has_seen():
    deal = [["Steward", "Lookout", "Stoker"], ["Purser", "Lookout"]]
    match = voyage(deal, "Steward", "Seat 1", "Lookout", "Seat 0", "Cook")
    for expected in ("Lookout", "Seat 1", "Purser"):
        match.answer(0, match.suggest(0, "default").choice)
        assert expected in str(match.answers[-1])
    assert match.view()["players"][0]["score"] == 1


def test_it_names_the_card_of_which_most_are_unseen():
    """At first that is the Stoker. Once two of those and a Bosun are gone, it is the Cook, by its rank."""
    assert voyage([["Lookout", "Cook"], []], "Lookout", "Seat 1").suggest(0, "default").choice == "Stoker"
    deal = [["Bosun", "Lookout", "Stoker"], ["Stoker", "Lookout"]]
    match = voyage(deal, "Bosun", "Seat 1", "Lookout", "Seat 0", "Captain", "Lookout", "Seat 1")
    assert match.suggest(0, "default").choice == "Cook"


@pytest.mark.parametrize(("held", "played"), [(["Stoker", "Captain"], "Stoker"), (["Stoker", "Lookout"], "Lookout")])
def test_it_compares_only_with_a_good_card(held, played):
    assert voyage([held, []]).suggest(0, "default").choice["name"] == played


def test_it_beats_random_play_and_picks_on_no_seat():
    assert playbench.run("stowaway", 100, bots="default,random", rotate=True, **PLAIN).bots[0].win_share > 0.8
    first_turns = [playbench.start("stowaway", players=3, seed=seed, deal={0: ["Lookout"]}) for seed in range(12)]
    for match in first_turns:
        match.answer(0, "Lookout")
    assert {match.suggest(0, "default").choice for match in first_turns} == {"Seat 1", "Seat 2"}
