import re
from collections import Counter

import pytest
from commanding import command
from support import played

import playbench
from playbench import Chance, PersonalDeck
from playbench.bots.basic import UniformBot
from playbench.core.referee import RecordingReferee
from playbench.loader.job import make_job


class Script(RecordingReferee):
    """Gives these answers in order, passing over decisions with one option, and keeps what was offered."""

    def __init__(self, game_class, players):
        super().__init__(game_class, [UniformBot() for _ in range(players)])
        self.to_give, self.offered = [], []

    def answer(self, questions):
        [labels] = [question.decision.labels for question in questions]
        if len(labels) == 1:
            return [0]
        self.offered.append(labels)
        return [labels.index(self.to_give.pop(0))]


def table(*hands, players=2):
    """A game at the start of seat 0's turn. The first seats hold these cards, over decks of ten Pennies."""
    job = make_job("deck-builder", players=players)
    game = job.factory().new_game(Chance(1), Script(job.source.game_class, players))
    game.setup()
    for player, hand in zip(game.players, hands, strict=False):
        player.deck = PersonalDeck(player, [game.supply["Penny"]] * 10)
        for name in hand.split(", "):
            player.deck.gain(game.supply[name], to="hand")
    game.actions, game.buys, game.coins = 1, 1, 0
    return game


def play_phase(game, phase, *answers):
    """Play a phase of seat 0's turn, which must ask for just these answers. Return the options of each."""
    script = game._referee
    script.to_give, script.offered = list(answers), []
    phase(game.players[0])
    assert script.to_give == []
    return script.offered


def act(game, *answers):
    return play_phase(game, game.play_actions, *answers)


def leave(game, name, count):
    while game.supply.left(name) > count:
        game.supply.take(name)


def names(cards):
    return sorted(card.name for card in cards)


@pytest.mark.parametrize(("players", "points", "curses"), [(2, 8, 10), (3, 12, 20), (4, 12, 30)])
def test_the_start(players, points, curses):
    game = table(players=players)
    assert [game.supply.left(name) for name in ("Big Top", "Bad Review", "Parade")] == [points, curses, 10]
    for player in game.players:
        assert (len(player.deck.hand), player.score) == (5, 3)
        assert Counter(names([*player.deck.hand, *player.deck.draw_pile.pull_all()])) == {"Penny": 7, "Booth": 3}


@pytest.mark.parametrize(
    ("card", "answers", "drawn", "actions", "buys", "coins"),
    [
        ("Safety Net", [], 1, 0, 1, 1),
        ("Sweeper", [], 0, 0, 1, 1),
        ("Juggler", ["Done"], 1, 1, 1, 0),
        ("Ringmaster", [], 1, 3, 1, 0),
        ("Talent Scout", ["Penny"], 0, 0, 1, 1),
        ("Strongman", [], 1, 0, 1, 1),
        ("Encore", [], 0, 1, 1, 0),
        ("Quick Change", [], 0, 0, 1, 1),
        ("Parade", [], 3, 0, 2, 0),
        ("Heckler", [], 0, 0, 1, 2),
    ],
)
def test_what_each_action_gives(card, answers, drawn, actions, buys, coins):
    game = table(card, "Penny")
    act(game, card, *answers)
    assert (len(game.players[0].deck.hand), game.actions, game.buys, game.coins) == (drawn, actions, buys, coins)


def test_each_action_card_needs_an_action():
    game = table("Parade, Parade, Parade, Parade, Ringmaster")
    act(game, "Ringmaster", "Parade", "Parade", "Parade")
    assert names(game.players[0].deck.hand).count("Parade") == 1


def test_sweeper_trashes_up_to_two():
    game = table("Sweeper, Booth, Booth, Penny")
    act(game, "Sweeper", "Booth", "Penny")
    me = game.players[0]
    assert (names(me.deck.trashed), names(me.deck.hand), me.score) == (["Booth", "Penny"], ["Booth"], 2)


def test_juggler_swaps_up_to_two():
    game = table("Juggler, Booth, Booth, Booth")
    act(game, "Juggler", "Booth", "Booth")
    me = game.players[0]
    assert (names(me.deck.hand), names(me.deck.discards)) == (["Booth", "Penny", "Penny", "Penny"], ["Booth", "Booth"])


def test_talent_scout_gains_a_card_of_up_to_four():
    game = table("Talent Scout")
    leave(game, "Shilling", 0)
    *_, offered = act(game, "Talent Scout", "Strongman")
    assert set(offered) == {card.name for card in game.cards if card.cost <= 4} - {"Shilling"}
    assert (names(game.players[0].deck.discards), game.supply.left("Strongman")) == (["Strongman"], 9)


def test_quick_change_trades_a_card_for_one_up_to_two_dearer():
    game = table("Quick Change, Shilling")
    *_, offered = act(game, "Quick Change", "Shilling", "Marquee")
    assert "Guinea" not in offered
    assert (names(game.players[0].deck.trashed), game.players[0].score) == (["Shilling"], 6)


def test_encore_plays_an_action_twice():
    game = table("Encore, Parade")
    act(game, "Encore", "Parade")
    me = game.players[0]
    assert (len(me.deck.hand), game.actions, game.buys, names(me.deck.in_play)) == (6, 1, 3, ["Encore", "Parade"])


def test_strongman_leaves_rivals_three_cards():
    game = table("Strongman", "Booth, Booth, Penny, Penny, Guinea", "Booth, Penny", players=3)
    act(game, "Strongman", "Booth", "Booth")
    assert [names(rival.deck.hand) for rival in game.players[1:]] == [["Guinea", "Penny", "Penny"], ["Booth", "Penny"]]


def test_heckler_deals_curses_from_the_left_while_they_last():
    game = table("Heckler", players=4)
    leave(game, "Bad Review", 2)
    act(game, "Heckler")
    assert ([player.score for player in game.players], game.supply.left("Bad Review")) == ([3, 2, 2, 3], 0)


@pytest.mark.parametrize(
    ("attack", "answer", "score"),
    [("Heckler", "Safety Net", 3), ("Strongman", "Safety Net", 3), ("Heckler", "Pass", 2)],
)
def test_a_safety_net_may_block_an_attack_and_stays_in_the_hand(attack, answer, score):
    game = table(attack, "Safety Net, Penny, Penny, Penny, Booth")
    act(game, attack, answer)
    assert (len(game.players[1].deck.hand), game.players[1].score) == (5, score)


def test_money_is_shared_between_buys():
    game = table("Penny, Shilling, Guinea, Guinea, Booth")
    game.buys = 2
    first, second = play_phase(game, game.buy_cards, "Guinea", "Shilling")
    assert ("Big Top" in first, "Strongman" in second, game.coins) == (True, False, 0)
    assert names(game.players[0].deck.discards) == ["Guinea", "Shilling"]


@pytest.mark.parametrize(
    ("empty", "ending"),
    [(["Big Top"], "top pile empty"), (["Booth", "Parade"], ""), (["Booth", "Parade", "Penny"], "piles empty")],
)
def test_the_end(empty, ending):
    game = table()
    for name in empty:
        leave(game, name, 0)
    assert (game.ending(), game.is_over()) == (ending, bool(ending))


def test_a_tie_goes_to_whoever_had_fewer_turns():
    game = table()
    assert game.winners() == game.players
    game.players[0].turns = 1
    assert game.winners() == [game.players[1]]


def test_no_card_is_lost_in_a_random_game_and_the_score_is_the_cards_points():
    game = played("deck-builder", players=3, bots="random")
    everywhere = Counter({card.name: game.supply.left(card) for card in game.supply})
    for player in game.players:
        cards = [*player.deck.hand, *player.deck.discards, *player.deck.draw_pile.pull_all()]
        assert Counter(names(cards)) == player.deck.tally()
        assert player.score == sum(card.points for card in cards)
        everywhere += Counter(names(cards + player.deck.trashed))
    assert everywhere == {card.name: card.pile_for_3 + 3 * card.start for card in game.cards}


@pytest.mark.parametrize("bots", ["money,random", "default,money"])
def test_the_better_strategy_wins(bots):
    result = playbench.run("deck-builder", 30, bots=bots, rotate=True, compile="never", workers=1, quiet=True)
    assert result.bots[0].win_share > 0.8


def test_the_terminal_lists_the_supply_and_keeps_the_count_of_turns_off_the_table():
    shown = command("watch", "deck-builder", "--set", "turn_limit=1").stdout
    assert re.search(r"Parade +10 +kind action, cost 5; 3 cards, 1 buy", shown)
    assert ("coins: " in shown, "turns" in shown.partition("Round 1")[2].partition("rounds:")[0]) == (True, False)
    assert playbench.start("deck-builder").view(0)["players"][0]["turns"] == 1
