import pytest
from support import played

import playbench
from playbench import Hand
from playbench.games.hearts import PACK, TWO_OF_CLUBS, winning_card

BY_SIGN = {f"{'23456789TJQKA'[card.rank - 2]}{card.suit[0]}": card for card in PACK}


def cards(signs):
    return [BY_SIGN[sign] for sign in signs.split()]


@pytest.mark.parametrize(
    ("tricks_played", "broken", "trick", "hand", "playable"),
    [
        pytest.param(0, False, "", "2c 9c 3d", "2c", id="the two of clubs leads"),
        pytest.param(3, True, "5d", "2c 3d Kd Ah", "3d Kd", id="follow suit"),
        pytest.param(3, False, "5d 7c", "2c Qs Ah", "2c Qs Ah", id="any card when void"),
        pytest.param(0, False, "2c", "3d Ks Qs Ah", "3d Ks", id="no points on the first trick"),
        pytest.param(0, False, "2c", "Qs 2h", "Qs 2h", id="unless there is nothing else"),
        pytest.param(3, False, "", "3d Qs Ah", "3d Qs", id="no lead of an unbroken heart"),
        pytest.param(3, False, "", "2h Ah", "2h Ah", id="unless all are hearts"),
        pytest.param(3, True, "", "3d Ah", "3d Ah", id="or they are broken"),
    ],
)
def test_what_may_be_played(tricks_played, broken, trick, hand, playable):
    game = played("hearts")
    game.hearts_broken, game.trick = broken, cards(trick)
    player = game.players[0]
    player.hand = Hand(player, (cards(hand) * 13)[: 13 - tricks_played])
    assert set(game.playable(player)) == set(cards(playable))


def test_the_highest_card_of_the_suit_led_wins():
    assert winning_card(cards("5d Ah Td As")) == BY_SIGN["Td"]


@pytest.mark.parametrize(("thrown", "broken"), [("2h", True), ("Qs", True), ("Ks", False)])
def test_a_card_that_scores_breaks_hearts_and_the_winner_takes_the_trick(thrown, broken):
    game = played("hearts", bots="random")
    game.hearts_broken = False
    for player, card in zip(game.players, cards(f"Ac {thrown} 3d 9d"), strict=True):
        player.hand, player.taken = Hand(player, [card]), []
    assert game.play_trick(game.players[2]) is game.players[3]
    assert (game.players[3].taken, game.hearts_broken) == (cards(f"3d 9d Ac {thrown}"), broken)


ALL_HEARTS = " ".join(sign for sign in BY_SIGN if sign.endswith("h"))


@pytest.mark.parametrize(
    ("taken", "scores"),
    [
        (["2h 3h Ac", "Qs Ah", "Ks", ""], [2, 14, 0, 0]),
        ([ALL_HEARTS, "Qs", "", ""], [13, 13, 0, 0]),
        (["Ac", f"{ALL_HEARTS} Qs", "", ""], [26, 0, 26, 26]),
    ],
    ids=["points", "all the hearts but no queen", "shooting the moon"],
)
def test_scoring(taken, scores):
    game = played("hearts")
    for player, signs in zip(game.players, taken, strict=True):
        player.score, player.taken = 0, cards(signs)
    game.score_deal()
    assert [player.score for player in game.players] == scores


@pytest.mark.parametrize(("direction", "receiver"), [("left", 1), ("across", 2), ("right", 3)])
def test_three_cards_are_passed_and_only_giver_and_receiver_know_them(direction, receiver):
    match = playbench.start("hearts", params={"first_pass": direction})
    passed = match.decisions[0].options[-3:]
    for decision in match.decisions:
        match.answer(decision.seat, decision.labels[-3:])
    for seat in range(4):
        known = match.view(seat)["players"][receiver]["hand"]["cards"]
        assert len(known) == 13
        assert [card in known for card in passed] == [seat in (0, receiver)] * 3


def test_with_no_pass_the_two_of_clubs_leads_at_once():
    match = playbench.start("hearts", params={"first_pass": "none"})
    decisions = [match.view(seat)["decision"] for seat in range(4)]
    assert [decision["labels"] for decision in decisions if decision] == [[TWO_OF_CLUBS.name]]


def test_the_pass_changes_with_each_deal():
    games = [played("hearts", params={"first_pass": "across", "deals": deals}) for deals in (1, 2, 3, 4)]
    assert [game.direction for game in games] == ["across", "none", "left", "right"]


def test_with_no_limit_of_deals_it_ends_at_a_score():
    game = played("hearts", params={"deals": 0, "ending_score": 40})
    assert 40 <= max(player.score for player in game.players) < 40 + 26
    assert {player.score for player in game.winners()} == {min(player.score for player in game.players)}


def test_default_beats_random_play():
    bots = "default,random,random,random"
    result = playbench.run("hearts", 120, bots=bots, rotate=True, compile="never", workers=1, quiet=True)
    assert result.bots[0].win_share > 0.45
