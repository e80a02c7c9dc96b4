import pytest
from support import seen

from playbench import InputError, Record, RulesError, Supply

HUT, INN, FORT = CARDS = [
    Record(name="Hut", cost=0, pile_for_2=1),
    Record(name="Inn", cost=4, pile_for_2=2),
    Record(name="Fort", cost=5, pile_for_2=0),
]


def test_piles_run_out_and_are_no_longer_on_offer():
    supply = Supply(CARDS, stock="Pile for 2")
    assert (supply.costing_up_to(3), supply.costing_up_to(9), supply.empty_piles()) == ([HUT], [HUT, INN], [FORT])
    assert [supply.take("Hut"), supply.take(HUT), supply.take(INN)] == [HUT, None, INN]
    supply.put_back(FORT)
    assert (supply.costing_up_to(4), supply.empty_piles(), supply.left("Inn")) == ([INN], [HUT], 1)
    assert (list(supply), supply["Hut"], "Hut" in supply, "Mill" in supply) == (CARDS, HUT, True, False)


def test_a_view_has_each_card_and_how_many_are_left():
    assert seen(Supply([HUT], stock=10), 0) == {"part": "supply", "left": {"Hut": 10}, "cards": {"Hut": vars(HUT)}}


def test_mistakes_are_explained():
    with pytest.raises(InputError, match=r"Hut: .* needs a number in the column 'stock'"):
        Supply(CARDS)
    with pytest.raises(InputError, match=r"Mill: .* column 'cost'"):
        Supply([Record(name="Mill", cost="")], stock=1)
    with pytest.raises(InputError, match="two of that name"):
        Supply([HUT, HUT], stock=1)
    with pytest.raises(RulesError, match="not -1"):
        Supply(CARDS, stock=-1)
    with pytest.raises(RulesError, match="Did you mean 'Fort'"):
        Supply(CARDS, stock=1).take("Forte")
