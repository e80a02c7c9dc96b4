from collections import Counter
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import near, seen, table

from playbench import Game, InputError, Market, Player, Record, RulesError, Workbook, tracked

RESOURCES = ["gold", "wood", "ore"]


class Buyer(Player):
    gold: int = tracked(0)
    wood: int = 0
    ore: int = 0


class Fair(Game[Buyer]):
    def resolve_cheer(self, good, buyer):
        buyer.score += good.joy


def buyer_with(*amounts, seed=1):
    buyer = table(2, seed, Fair).players[0]
    buyer.gold, buyer.wood, buyer.ore = amounts
    return buyer


def held(buyer):
    return buyer.gold, buyer.wood, buyer.ore


def market_of(name="Hut", **cells):
    return Market([Record(name=name, **cells)], RESOURCES)


@pytest.mark.parametrize(
    ("price", "before", "after"),
    [
        ({"gold": 2}, (3, 1, 0), (1, 1, 0)),  # a resource that the price omits is left alone
        ({"gold": 2, "wood": ""}, (1, 9, 9), None),
        ({"any_but_same": 3}, (2, 4, 3), (2, 1, 3)),
        ({"any_but_same": 3}, (2, 2, 2), None),
        ({"any": 4}, (5, 3, 0), (2, 2, 0)),
        ({"any": 4}, (1, 1, 1), None),
        ({"gold": 3, "any_but_same": 2, "any": 1}, (5, 3, 0), (1, 1, 0)),
    ],
)
def test_a_price_is_paid_fixed_then_same_then_mixed_from_the_most_plentiful(price, before, after):
    market, buyer = market_of(**price), buyer_with(*before)
    assert market.balance_after(buyer, "Hut") == (after and dict(zip(RESOURCES, after, strict=True)))
    assert market.affordable(buyer) == (list(market) if after else [])
    assert (market.buy(buyer, "Hut"), held(buyer)) == (bool(after), after or before)


def test_luck_decides_between_equally_plentiful_resources():
    market, outcomes = market_of(any=1), Counter()
    for seed in range(400):
        market.buy(buyer := buyer_with(2, 2, 1, seed=seed), "Hut")
        outcomes[held(buyer)] += 1
    assert (set(outcomes), outcomes[1, 2, 1] / 400) == ({(1, 2, 1), (2, 1, 1)}, near(0.5, 400))


@given(st.tuples(*[st.integers(0, 9)] * 3), st.tuples(*[st.integers(0, 2)] * 3), st.integers(1, 4), st.integers(0, 4))
def test_a_bulk_purchase_is_all_or_nothing_and_stock_never_goes_negative(before, price, count, stock):
    gold, same, mixed = price
    market, buyer = market_of(gold=gold, any_but_same=same, any=mixed, stock=stock), buyer_with(*before)
    rest = (before[0] - gold * count, *before[1:])
    has_sets = not same or sum(amount // same for amount in rest) >= count
    is_possible = count <= stock and rest[0] >= 0 and has_sets and sum(before) >= count * sum(price)
    assert market.buy(buyer, "Hut", count) is is_possible
    bought = count * is_possible
    assert (market.stock("Hut"), sum(held(buyer))) == (stock - bought, sum(before) - bought * sum(price))
    assert min(held(buyer)) >= 0


def test_a_purchase_is_tracked_and_fires_the_resolver_only_if_asked():
    market, buyer = market_of(gold=2, resolver="cheer", joy=5), buyer_with(9, 0, 0)
    market.buy(buyer, "Hut")
    market.buy(buyer, "Hut", 2, resolve=True)
    assert (buyer.score, buyer.tracker("gold").falls, buyer.tracker("gold").fall_total) == (10, 2, -6)


def test_a_good_named_after_a_resource_adds_to_it():
    market, buyer = market_of("Wood", gold=2), buyer_with(5, 1, 0)
    assert market.balance_after(buyer, "Wood", 2) == {"gold": 1, "wood": 3, "ore": 0}
    assert (market.buy(buyer, "Wood", 2), held(buyer)) == (True, (1, 3, 0))


def test_stock_is_unlimited_unless_given_and_stays_within_its_limits():
    assert market_of(gold=1).stock("Hut") is None
    market, levels = market_of(gold=1, stock=2, max_stock=5), []
    for change in (1, 9, -2, -9):
        market.add_stock("Hut", change)
        levels.append(market.stock("Hut"))
    assert (levels, market.in_stock(), market.affordable(buyer_with(9, 9, 9))) == ([3, 5, 3, 0], [], [])


def test_restocking_goes_down_only_if_asked():
    market = Market([{"name": name, "gold": 1, "stock": 3} for name in "abc"], "gold")
    for name, count in zip("abc", (0, 1, 7), strict=True):
        market.set_stock(name, count)
    for goods, lower, levels in [("a", False, [3, 1, 7]), ("", False, [3, 3, 7]), ("", True, [3, 3, 3])]:
        market.restock(*goods, lower=lower)
        assert [market.stock(good) for good in market] == levels


def test_a_copy_has_its_own_prices_and_stock_and_a_seat_sees_them():
    printed = market_of(gold=2, wood=1, stock=3)
    market = Market(printed)
    market.set_price("Hut", gold=0, any=2)
    market.set_stock("Hut", 1)
    assert (printed.price("Hut"), printed.stock("Hut")) == ({"gold": 2, "wood": 1}, 3)
    assert seen(market, 0) == {"part": "market", "goods": {"Hut": {"price": {"wood": 1, "any": 2}, "stock": 1}}}


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("Name,Gold\nHut,1\nInn,X", r"cell B3 \(gold\), Inn: its gold must be a number, 0 or more, not 'X'"),
        ("Name,Gold,Stock\nHut,1,1.5", r"cell C2 \(stock\), Hut: its stock must be a whole number"),
        ("Name,Gold\nHut,1\nHut,2", r"cell A3 \(name\), Hut: there are two of that name"),
        ("Name,Gold,Woood\nHut,1,2", r"cell C2 \(woood\), Hut: is 'woood' its price in wood"),
        ("Name,Price\nHut,1", "cell A2, Hut: it has no price"),
    ],
)
def test_a_mistake_in_the_sheet_names_its_cell(write, sheet, message):
    goods = Workbook.open(write(sheet, "goods.csv")).records("Goods")
    with pytest.raises(InputError, match=f"goods.csv, {message}"):
        Market(goods, RESOURCES)


def test_a_mistake_in_a_typed_record_names_its_cell(write):
    @dataclass(frozen=True)
    class Good:
        name: str
        gold: int

    goods = Workbook.open(write("Name,Hut,Inn\nGold,1,-2", "goods.csv")).records("Goods", by="column", into=Good)
    with pytest.raises(InputError, match=r"cell C2 \(gold\), Inn"):
        Market(goods, RESOURCES)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: market_of(gold=1).price("Hat"), "Did you mean 'Hut'"),
        (lambda: market_of(gold=1).set_price("Hut", glod=1), "Did you mean 'gold'"),
        (lambda: market_of(gold=1).buy(buyer_with(1, 1, 1), "Hut", -1), "Cannot buy -1"),
        (lambda: market_of(gold=1).affordable(table().players[0]), "has no gold to pay with"),
        (lambda: Market([]), "needs the resources"),
    ],
)
def test_misuse_is_explained(misuse, message):
    with pytest.raises(RulesError, match=message):
        misuse()
