"""Mill Shares, a stock market game.

Four mills each have ten shares, and a price that moves along a ladder. On your turn you take up to two
actions: buy a share, or sell all that you hold of one mill, which lowers its price a step for each share.
You may not buy what you sold in the same turn.

After every round a die is rolled for each mill's trade, and its chair (whoever holds the most shares, and
at least two) either pays the takings out, which raises the price, or spends them on a loom, which lowers the
price but raises later takings. A mill that is sold out rises a step. After eight rounds the richest wins,
with shares counted at their price.
"""

import bisect
import statistics
from collections import defaultdict
from enum import IntEnum

import playbench as pb

LADDER = [4, 5, 6, 8, 10, 12, 14, 17, 20, 24, 28, 33, 40]


class Trade(IntEnum):
    SLUMP = 0
    STEADY = 1
    BOOM = 2

    @classmethod
    def from_die(cls, die):
        return cls(bisect.bisect([2, 6], die))


class Mill:
    SHARES = 10

    def __init__(self, name, price, looms=1):
        self.name = name
        self.step = LADDER.index(price)
        self.looms = looms
        self.unsold = self.SHARES
        self.history = [price]

    def __str__(self):
        return "{} at {}".format(self.name, self.price)

    @property
    def price(self):
        return LADDER[self.step]

    @price.setter
    def price(self, value):
        self.step = max(0, bisect.bisect_right(LADDER, value) - 1)

    def move(self, steps):
        self.step = max(0, min(len(LADDER) - 1, self.step + steps))


class Investor(pb.Player):
    cash = pb.tracked(0, low=0)


class MillShares(pb.Game[Investor]):
    seats = range(2, 6)
    usual_seats = 3
    capital = pb.param(150)
    slump_loss = pb.param(0.25, low=0.0, high=1.0)

    def setup(self):
        founded = [Mill("Cotton", 10, looms=2), Mill("Flax", 6), Mill("Silk", 12, looms=2), Mill("Wool", 8)]
        self.mills = {mill.name: mill for mill in founded}
        for p in self.players:
            p.cash = self.capital // len(self.players)
            p.shares = defaultdict(int)

    def wealth(self, p):
        return p.cash + sum(self.mills[name].price * n for name, n in p.shares.items())

    def chair(self, mill):
        top = max(self.players, key=lambda p: p.shares[mill.name])
        return top if top.shares[mill.name] >= 2 else None

    def do_buy(self, p, mill):
        p.cash -= mill.price
        p.shares[mill.name] += 1
        mill.unsold -= 1

    def do_sell(self, p, mill):
        n = p.shares.pop(mill.name)
        p.cash += n * mill.price
        mill.unsold += n
        mill.move(-n)

    def trade(self, p):
        sold = []
        for _ in range(2):
            options = ["pass"]
            for name, mill in self.mills.items():
                if mill.unsold and mill.price <= p.cash and name not in sold:
                    options.append("buy " + name)
                if p.shares.get(name):
                    options.append("sell " + name)
            verb, _, name = p.choose("trade", options).partition(" ")
            if verb == "pass":
                break
            getattr(self, "do_" + verb)(p, self.mills[name])
            if verb == "sell":
                sold.append(name)

    def operate(self, mill):
        trade = Trade.from_die(self.chance.roll())
        takings = mill.looms * trade
        chair = self.chair(mill)
        if trade == Trade.SLUMP:
            mill.price *= 1 - self.slump_loss
        elif chair and chair.choose("takings", ["pay", "loom"], about=mill.name) == "loom":
            mill.looms += trade
            mill.move(-1)
        else:
            for p in self.players:
                p.cash += takings * p.shares[mill.name]
            mill.move(+1)
        if not mill.unsold:
            mill.move(+1)
        mill.history.append(mill.price)
        self.log(f"{mill}: {trade.name.lower()}", category="market")

    def play_round(self):
        for p in self.players:
            self.trade(p)
        for mill in self.mills.values():
            self.operate(mill)
        for p in self.players:
            p.score = self.wealth(p)
        self.rotate_players()

    def is_over(self):
        return self.round == 8

    def stats(self):
        out = {f"{name} price": mill.price for name, mill in self.mills.items()}
        out["mean price"] = round(statistics.mean(price for m in self.mills.values() for price in m.history), 2)
        return out


@MillShares.strategy
def dividends(game, me, decision, options, build_until=2):
    if decision == "takings":
        return "loom" if game.round <= build_until else "pay"
    yields = {}
    for option in options:
        if option.startswith("buy"):
            mill = game.mills[option.split()[1]]
            yields[option] = mill.looms / mill.price
    return max(yields, key=yields.get) if yields else "pass"
