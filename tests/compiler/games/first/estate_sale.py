"""Estate Sale: buy curios in open, sealed and falling-price auctions, and corner a kind of them."""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable, Sequence
from typing import ClassVar, Final, Literal, NamedTuple, TypeAlias, TypedDict

from playbench import Deck, Game, Player, Secret, Workbook, param, tracked

Method: TypeAlias = Literal["open", "sealed", "falling"]
KINDS: Final[tuple[str, ...]] = ("clocks", "maps", "china")


class Lot(NamedTuple):
    name: str
    kind: str
    worth: int
    method: Method


class Receipt(TypedDict):
    seat: int
    price: int
    worth: int


class Dealer(Player):
    cash: int = tracked(30, low=0)
    lots: list[Lot] = []
    passion: Secret[str]

    def owned(self, kind: str) -> int:
        return sum(1 for lot in self.lots if lot.kind == kind)


Sale: TypeAlias = tuple[Dealer, int] | None


class EstateSale(Game[Dealer]):
    seats = range(3, 6)
    workbook = "estate_sale.csv"
    OPENING_PRICE: ClassVar[int] = 14
    lots_offered: int = param(12, low=1, high=15)
    interest: float = param(0.1, low=0.0)
    receipts: list[Receipt] = []
    price: int = 0

    def prepare(self, book: Workbook) -> None:
        self.catalogue: Sequence[Lot] = book.records("Lots", into=Lot)

    def setup(self) -> None:
        self.deck: Deck[Lot] = Deck(self, self.catalogue)
        for dealer in self.players:
            dealer.passion = Secret(dealer, among=KINDS)

    def play_round(self) -> None:
        lot: Lot | None = self.deck.draw()
        assert lot is not None, "the catalogue ran out"
        auction: Callable[[Lot], Sale] = getattr(self, f"sell_{lot.method}")
        sale: Sale = auction(lot)
        if sale is not None:
            self.settle(*sale, lot=lot)
        if self.round % 4 == 0:
            for dealer in self.players:
                dealer.cash += math.ceil(dealer.cash * self.interest)
        self.rotate_players()

    def sell_open(self, lot: Lot) -> Sale:
        bidders: list[Dealer] = self.players.copy()
        leader: Dealer | None = None
        self.price = 0
        while bidders and bidders != [leader]:
            dealer: Dealer = bidders.pop(0)
            raises: list[int] = [self.price + step for step in (1, 3) if self.price + step <= dealer.cash]
            bid: int = dealer.choose("raise", [0, *raises], about=lot)
            if bid:
                leader, self.price = dealer, bid
                bidders.append(dealer)
        return None if leader is None else (leader, self.price)

    def sell_sealed(self, lot: Lot) -> Sale:
        bids: dict[Dealer, int] = self.choose_together("envelope", lambda d: range(min(d.cash, 15) + 1), about=lot)
        first, second, *_ = sorted(self.chance.shuffled(self.players), key=bids.__getitem__, reverse=True)
        return (first, max(1, bids[second])) if bids[first] else None

    def sell_falling(self, lot: Lot) -> Sale:
        for price in range(self.OPENING_PRICE, 0, -2):
            self.price = price
            for dealer in self.players:
                if dealer.cash >= price and dealer.choose("buy", [False, True], about=lot):
                    return dealer, price
        return None

    def settle(self, buyer: Dealer, price: int, *, lot: Lot) -> None:
        buyer.cash -= price
        buyer.lots.append(lot)
        self.receipts.append(Receipt(seat=buyer.seat, price=price, worth=lot.worth))
        self.announce(buyer, "buys", lot.name, "for", price)
        self.log(f"{lot.name!r} made {price / lot.worth:.0%} of its worth", category="prices")

    def is_over(self) -> bool:
        return self.round >= self.lots_offered

    def finish(self) -> None:
        most: dict[str, int] = {kind: max(d.owned(kind) for d in self.players) for kind in KINDS}
        for dealer in self.players:
            corners: int = sum(0 < dealer.owned(kind) == count for kind, count in most.items())
            dealer.score = dealer.cash // 2 + sum(lot.worth for lot in dealer.lots) + 4 * corners
            dealer.score += 2 * dealer.owned(dealer.passion.reveal())

    def stats(self) -> dict[str, object]:
        prices: list[int] = [receipt["price"] for receipt in self.receipts]
        return {
            "median price": statistics.median(prices) if prices else None,
            "price spread": round(statistics.pstdev(prices), 2) if prices else None,
            "bargains": sum(receipt["price"] < receipt["worth"] for receipt in self.receipts),
        }


def limit(me: Dealer, lot: Lot, keenness: float) -> int:
    value: int = lot.worth + me.owned(lot.kind) + (2 if lot.kind == me.passion.value else 0)
    return min(me.cash, round(value * keenness))


@EstateSale.strategy
def default(
    game: EstateSale, me: Dealer, decision: str, options: Sequence[int], about: Lot, keenness: float = 1.1
) -> int | bool:
    ceiling: int = limit(me, about, keenness)
    if decision == "buy":
        return game.price <= ceiling
    return max((bid for bid in options if bid <= ceiling), default=0)
