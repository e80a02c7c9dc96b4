import pytest

from playbench import PlayingCard, RulesError, standard_deck
from playbench.core.copying import Copier


def test_the_standard_deck_has_thirteen_ranks_in_each_of_four_suits():
    cards = standard_deck()
    assert (len(set(cards)), len({card.name for card in cards}), sum(card.is_red for card in cards)) == (52, 52, 26)
    assert cards == sorted(cards)
    assert [card.name for card in cards[8:14]] == [
        *(f"{rank} of clubs" for rank in (10, "jack", "queen", "king", "ace")),
        "2 of diamonds",
    ]
    assert cards[-3] == PlayingCard.of("queen", "spades") == PlayingCard.of(12, "spades")


def test_snapshots_share_playing_cards():
    card = PlayingCard.of(2, "clubs")
    assert Copier({}).clone([card])[0] is card


def test_the_usual_variations():
    assert standard_deck(ace_low=True)[0] == PlayingCard.of(1, "clubs") == ("clubs", 1, "ace of clubs")
    assert max(card.rank for card in standard_deck(ace_low=True)) == 13
    assert len(standard_deck(ranks=[9, 10, "jack", "queen", "king", "ace"])) == 24
    assert [card.name for card in standard_deck(jokers=2)[51:]] == ["ace of spades", "joker", "joker"]
    assert [card.suit for card in standard_deck(ranks=iter([2]), suits=["spades", "clubs"])] == ["spades", "clubs"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ranks": ["Q"]}, "not 'Q'"),
        ({"ranks": [15]}, "from 1 to 14"),
        ({"suits": ["spade"]}, "not 'spade'"),
        ({"jokers": -1}, "-1 jokers"),
    ],
)
def test_misuse_is_explained(options, message):
    with pytest.raises(RulesError, match=message):
        standard_deck(**options)
