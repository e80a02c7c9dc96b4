"""Bulb Clock, a falling-price auction.

Each day a few lots of flowers come under the clock. The price starts at twelve and drops by two until somebody
presses the button; if several do, the poorest gets the lot. In the evening the players may sell one colour to the
shops, at a price that falls as more of it is sold. Unsold flowers wilt by one stem a night. The richest player wins.
"""

import math
import statistics
from collections import defaultdict
from operator import attrgetter

import playbench as pb

COLOURS = ("red", "yellow", "white")
OPENING_PRICE = 12


class Florist(pb.Player):
    cash = pb.tracked(25, low=0)
    rosettes = 0


class BulbClock(pb.Game[Florist]):
    seats = range(3, 6)
    workbook = "bulb_clock.csv"
    days = pb.param(5)
    glut = pb.param(0.92, low=0.5, high=1.0)

    def prepare(self, book):
        self.lots = book.records("Lots")

    def setup(self):
        self.deck = pb.Deck(self, self.lots)
        self.shop_price = dict.fromkeys(COLOURS, 3.0)
        self.hammer_prices = []
        for florist in self.players:
            florist.cooler = defaultdict(int)

    def play_round(self):
        for lot in self.deck.draw_many(len(self.players)):
            self.run_clock(lot)
        self.evening()

    def run_clock(self, lot):
        for price in range(OPENING_PRICE, 0, -2):
            able = [f for f in self.players if f.cash >= price]
            if not able:
                continue
            answers = self.choose_together("button", ["wait", "press"], players=able, about=(lot, price))
            keen = [f for f, answer in answers.items() if answer == "press"]
            if keen:
                buyer = min(self.chance.shuffled(keen), key=attrgetter("cash"))
                buyer.cash -= price
                buyer.cooler[lot.colour] += lot.stems
                self.hammer_prices.append(price)
                self.announce(buyer, f"takes the {lot.name.lower()} for {price}")
                self.resolve(lot, buyer, price)
                break
        else:
            self.deck.discard(lot)

    def resolve_prize(self, lot, buyer, price):
        buyer.rosettes += 1

    def resolve_blight(self, lot, buyer, price):
        if self.chance.happens(0.4):
            buyer.cooler[lot.colour] //= 2

    def resolve_rebate(self, lot, buyer, price):
        buyer.cash += math.ceil(price / 3)

    def evening(self):
        sales = self.choose_together("sell", lambda f: [c for c in COLOURS if f.cooler.get(c)] + ["nothing"])
        sold = defaultdict(int)
        for florist, colour in sales.items():
            if colour != "nothing":
                stems = florist.cooler.pop(colour)
                florist.cash += round(stems * self.shop_price[colour])
                sold[colour] += stems
        for colour in COLOURS:
            drift = self.chance.uniform(0, 0.8)
            self.shop_price[colour] = round(min(5, self.shop_price[colour] * self.glut ** sold[colour] + drift), 2)
        for florist in self.players:
            for colour in list(florist.cooler):
                florist.cooler[colour] -= 1
                if florist.cooler[colour] <= 0:
                    del florist.cooler[colour]

    def is_over(self):
        return self.round == self.days

    def finish(self):
        for florist in self.players:
            florist.score = florist.cash + sum(florist.cooler.values()) + 3 * florist.rosettes**2

    def stats(self):
        if len(self.hammer_prices) < 2:
            return {}
        return {
            "median price": statistics.median(self.hammer_prices),
            "price spread": statistics.pstdev(self.hammer_prices),
        }


@BulbClock.strategy(name="thrifty", decision="button")
def thrifty_button(game, me, about, margin=0.2):
    lot, price = about
    worth = lot.stems * game.shop_price[lot.colour]
    worth += {"prize": 3 + 6 * me.rosettes, "blight": -worth / 5, "rebate": price / 3}.get(lot.resolver, 0)
    return "press" if price <= worth * (1 - margin) else "wait"


@BulbClock.strategy(name="thrifty", decision="sell")
def thrifty_sell(game, me, options):
    return max(options, key=lambda colour: me.cooler.get(colour, 0) * game.shop_price.get(colour, 0))
