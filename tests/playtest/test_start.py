"""Starting a match from a chosen deal or position."""

import copy
import json

import pytest

import playbench
from playbench import Deck, Game, Hand, InputError, Player, tracked


class Holder(Player):
    hand: Hand[int]
    gold: int = tracked(0, high=9)


class Stud(Game[Holder]):
    """Each round, a new deck: one card aside, one face up, one each, and a second for whoever asks."""

    def play_round(self):
        self.deck = Deck(self, range(1, 9))
        self.deck.set_aside(1)
        self.face_up = self.deck.draw()
        for player in self.players:
            player.hand = Hand(player)
            self.deck.deal(player.hand)
        for player in self.players:
            if player.choose("take", ["yes", "no"]) == "yes":
                self.deck.deal(player.hand)
        for player in self.players:
            player.score += sum(player.hand) % 9

    def is_over(self):
        return self.round == 2


def hand(match, seat):
    return match.view(seat)["players"][seat]["hand"]["cards"]


@pytest.mark.parametrize("seed", range(12))
def test_the_named_cards_come_in_order_and_nobody_else_gets_them_first(seed):
    match = playbench.start(Stud, seed=seed, deal={1: [8, 7], "table": [3], 0: [1]}, answers=[(0, "yes")])
    assert (hand(match, 0)[0], hand(match, 1), match.view()["table"]["face_up"]) == (1, [8], 3)
    match.answer(1, "yes")
    assert match.view()["players"][1]["score"] == (8 + 7) % 9


def test_the_rest_is_left_to_luck():
    dealt = {hand(playbench.start(Stud, seed=seed, deal={0: [1]}), 1)[0] for seed in range(40)}
    assert dealt == set(range(2, 9))


def test_each_players_own_deck_keeps_cards_only_for_them():
    class Own(Stud):
        def play_round(self):
            for player in self.players:
                player.hand, player.deck = Hand(player), Deck(player, [1, 2])
                player.deck.deal(player.hand)
            self.players[0].choose("wait", [0, 1])

    matches = [playbench.start(Own, seed=seed, deal={1: [2]}) for seed in range(10)]
    assert {(hand(match, 0)[0], hand(match, 1)[0]) for match in matches} == {(1, 2), (2, 2)}
    with pytest.raises(InputError, match="'2' to seat 1"):
        playbench.start(Own, deal={1: [2, 2]})


@pytest.mark.parametrize("bot", ["mcts:60", "greedy"])
def test_a_deal_tells_a_seat_nothing_of_other_hands_or_of_cards_to_come(bot):
    def seen(mine_next, theirs):
        match = playbench.start(Stud, deal={0: [4, mine_next], 1: [theirs], "table": [6]})
        return match.view(0), match.view(), match.suggest(0, bot)

    assert seen(3, 1) == seen(5, 8)


def test_a_match_goes_on_from_json_and_from_a_copy():
    saved = {"game": "hearts", "params": {"first_pass": "none"}, "deal": {2: ["2 of clubs", "10 of spades"]}}
    match = playbench.start(**saved)
    assert (match.decisions[0].seat, match.decisions[0].labels) == (2, ["2 of clubs"])
    for _ in range(20):
        match.answer(match.decisions[0].seat, match.suggest(match.decisions[0].seat, "default").choice)
    again = playbench.start(**json.loads(json.dumps(saved | {"answers": match.answers})))
    assert again.view(2) == match.view(2) == copy.copy(match).view(2)


def test_the_coach_is_asked_about_a_position():
    def arrange(game):
        game.players[0].marks, game.players[1].marks = {"a1", "b1"}, {"a2", "b2"}
        game.empty = ["c1", "c2", "a3", "b3", "c3"]
        game.round = 4

    match = playbench.start("tic-tac-toe", arrange=arrange)
    assert match.suggest(0) == playbench.Suggestion("c1", 1, "It wins by force.")
    match.answer(0, "c1")
    assert match.winners == [0]


def test_a_position_is_arranged_once_after_the_decisions_of_setup():
    class Late(Stud):
        def setup(self):
            self.players[0].gold = self.players[0].choose("gold", [1, 2])

    def arrange(game):
        game.players[0].gold *= 3
        game.announce("Some way in")

    match = playbench.start(Late, arrange=arrange, deal={0: [5]}, answers=[(0, 2), (0, "no")])
    match.suggest(1, "mcts:5")
    view = match.view(0)
    assert (view["players"][0]["gold"], view["history"][1]["text"], hand(match, 0)) == (6, "Some way in", [5])


@pytest.mark.parametrize(
    ("game", "given", "message"),
    [
        ("kuhn-poker", {"deal": {0: ["kng"]}}, "'kng' to seat 0, but no deck has one left. Did you mean 'king'?"),
        ("kuhn-poker", {"deal": {0: ["king"], 1: ["king"]}}, "'king' to seat 1, but no deck has one left. Is it named"),
        (Stud, {"deal": {0: [1, 2], 1: [3, 2]}}, "'2' to seat 1"),
        ("kuhn-poker", {"deal": {2: ["king"]}}, "takes the seats 0 to 1, and 'table'"),
        ("kuhn-poker", {"deal": {0: "king"}}, "a list of cards, such as ['king']"),
        ("kuhn-poker", {"deal": ["king"]}, "list cards by seat"),
        ("pig", {"deal": {0: [6]}}, "needs a Deck"),
        ("tic-tac-toe", {"arrange": lambda game: setattr(game.players[0], "marks", ["a1"])}, "keep a set there"),
        ("pig", {"arrange": {"score": 3}}, "must be a function"),
        ("pig", {"arrange": lambda game: setattr(game.players[0], "scroe", 3)}, "a player does not have. Did you mean"),
        ("pig", {"arrange": lambda game: game.players[0].choose("side", [1, 2])}, "cannot ask the decision 'side'"),
        ("kuhn-poker", {"arrange": lambda game: setattr(game.players[0], "hand", ["king"])}, "choose the cards with"),
    ],
)
def test_mistakes_are_named(game, given, message):
    with pytest.raises(InputError) as refused:
        playbench.start(game, **given)
    assert message in str(refused.value)


def test_a_group_of_cards_is_answered_by_their_names():
    class Pair(playbench.Game):
        def play_round(self):
            two, three, four = playbench.standard_deck()[:3]
            self.players[0].score = self.players[0].choose("meld", [(two, three), (three, four)])[1].rank

        def is_over(self):
            return self.round == 1

    match = playbench.start(Pair)
    match.answer(0, ["3 of clubs", "4 of clubs"])
    assert match.view(0)["players"][0]["score"] == 4
