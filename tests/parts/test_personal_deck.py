import pytest
from support import near, seen, table

import playbench
from playbench import Game, PersonalDeck, Player, Record, RulesError, Supply
from playbench.core.serialize import SPECTATOR
from playbench.core.text import describe


@pytest.fixture
def deck():
    return PersonalDeck(table().players[0], ["copper"] * 3)


def test_discards_are_shuffled_in_mid_draw_and_only_once_a_card_is_wanting(deck):
    deck.gain("gold")
    deck.draw(3)
    assert (list(deck.hand), deck.discards) == (["copper"] * 3, ["gold"])
    deck.discard("copper")
    deck.play("copper")
    deck.draw(9)
    assert (sorted(deck.hand), deck.in_play, deck.discards) == (["copper", "copper", "gold"], ["copper"], [])
    deck.clean_up()
    assert (len(deck.hand), deck.in_play, sorted(deck.discards)) == (0, [], ["copper"] * 3 + ["gold"])


def test_cards_that_are_turned_over_stay_out_of_a_reshuffle_and_go_where_they_are_put(deck):
    deck.gain("gold")
    shown = deck.turn_over(9)
    assert shown == ["copper", "copper", "copper", "gold"]
    deck.play("gold", source=shown)
    deck.trash("copper", source=shown)
    deck.discard(*shown, source=shown)
    assert (shown, deck.in_play, deck.trashed, deck.discards) == ([], ["gold"], ["copper"], ["copper"] * 2)


def test_everyone_sees_what_is_gained_trashed_and_owned_but_not_what_is_drawn(deck):
    deck.draw(2)
    deck.gain("gold", to="hand")
    deck.gain("silver", to="top")
    deck.gain("curse")
    deck.trash("copper")
    deck.trash("curse", source=deck.discards)
    assert (deck.count("copper"), deck.count("curse"), deck.cards) == (2, 0, ["copper", "copper", "gold", "silver"])
    assert seen(deck, SPECTATOR) == {
        "part": "personal_deck",
        "draw_pile": {"part": "deck", "size": 2, "known": {"1": "silver"}, "display": [], "discards": []},
        "hand": {"part": "hand", "cards": [None, "gold"]},
        "in_play": [],
        "trashed": ["copper", "curse"],
        "owned": {"copper": 2, "gold": 1, "silver": 1},
    }
    assert describe(seen(deck, 0)) == (
        "hand [copper, gold]; in play []; draw pile of 2 cards, card 1 is silver; owns 2 copper, 1 gold, 1 silver"
    )


def test_a_card_is_gained_from_a_supply_while_it_lasts_or_from_the_trash(deck):
    supply = Supply([gold := Record(name="Gold", cost=6)], stock=1)
    assert (deck.gain("Gold", supply), deck.gain(gold, supply)) == (True, False)
    deck.trash(gold, source=deck.discards)
    assert deck.gain(gold, deck.trashed)
    assert (deck.trashed, deck.discards, deck.tally()) == ([], [gold], {"copper": 3, "Gold": 1})


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda deck: deck.play("copper"), "copper is not in this hand"),
        (lambda deck: deck.trash("copper", source=deck.in_play), r"copper is not among \[\]"),
        (lambda deck: deck.trash("gold", source=["gold"]), "neither began with it nor gained it"),
        (lambda deck: deck.discard("copper", source=deck.draw_pile), "list of face-up cards"),
        (lambda deck: deck.gain("gold", to="deck"), "not to 'deck'"),
        (lambda deck: PersonalDeck(table(), []), "for a player"),
    ],
)
def test_misuse_is_explained(deck, misuse, message):
    with pytest.raises(RulesError, match=message):
        misuse(deck)


BASE_CARDS = COPPER, _, _, ESTATE, _, _ = [
    Record(name=name, cost=cost, coins=coins, points=points, stock=stock)
    for name, cost, coins, points, stock in [
        ("Copper", 0, 1, 0, 46),
        ("Silver", 3, 2, 0, 40),
        ("Gold", 6, 3, 0, 30),
        ("Estate", 2, 0, 1, 8),
        ("Duchy", 5, 0, 3, 8),
        ("Province", 8, 0, 6, 8),
    ]
]


class Monarch(Player):
    turns = 0


class Provinces(Game[Monarch]):
    """Dominion for two, with only its money and its points."""

    def setup(self):
        self.supply = Supply(BASE_CARDS)
        for player in self.players:
            player.deck = PersonalDeck(player, [COPPER] * 7 + [ESTATE] * 3)
            player.deck.draw(5)

    def play_round(self):
        player = self.players[(self.round - 1) % 2]
        player.turns += 1
        coins = sum(card.coins for card in player.deck.hand)
        if card := player.choose("buy", [card.name for card in self.supply.costing_up_to(coins)], optional=True):
            player.deck.gain(card, self.supply)
        player.deck.clean_up()
        player.deck.draw(5)

    def is_over(self):
        return not self.supply.left("Province") or len(self.supply.empty_piles()) >= 3

    def finish(self):
        for player in self.players:  # a tie goes to whoever had fewer turns
            player.score = sum(card.points for card in player.deck.cards) - player.turns / 1000


@Provinces.strategy
def money(game, me, options):
    left = game.supply.left("Province")
    wanted = ["Province", *["Duchy"] * (left <= 3), *["Estate"] * (left <= 2), "Gold", "Silver"]
    return next((name for name in wanted if name in options), None)


def test_a_mirror_of_plain_money_with_dominions_numbers_gives_the_known_shares():
    result = playbench.run(Provinces, 2000, bots="money", compile="never", workers=1, quiet=True)
    first, second = result.seats
    assert [first.outright_share, second.outright_share, first.tied_share] == [near(p, 2000) for p in (0.49, 0.41, 0.1)]
    assert 17 < result.stats["rounds"].mean / 2 < 18
