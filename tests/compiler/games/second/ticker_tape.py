"""Ticker Tape: trade five stocks for eight quarters with sealed orders, while news and demand move the prices."""

import math
import statistics as st
from collections import Counter, defaultdict, namedtuple
from itertools import accumulate, groupby, pairwise, product
from operator import attrgetter, itemgetter

from playbench import Deck, Game, Player, param, tracked

Trade = namedtuple("Trade", "quarter seat ticker qty price")
SHOCKS = (-0.15, -0.05, 0.05, 0.2)
EPS = 1e-9


def log_returns(series):
    return [math.log(b / a) for a, b in pairwise(series)]


def max_drawdown(series):
    return max(1 - x / peak for x, peak in zip(series, accumulate(series, max)))


def softmax(xs, temperature=1.0):
    top = max(xs)
    exps = [math.exp((x - top) / temperature) for x in xs]
    total = math.fsum(exps)
    return [e / total for e in exps]


def zscores(d):
    mu, sigma = st.fmean(d.values()), st.pstdev(d.values())
    return {k: (v - mu) / (sigma + EPS) for k, v in d.items()}


class Investor(Player):
    cash: int = tracked(200, low=0)
    equity: list[float] = [200.0]


class TickerTape(Game[Investor]):
    seats = range(2, 6)
    usual_seats = 3
    workbook = "ticker_tape.csv"
    quarters: int = param(8, low=3)
    impact: float = param(0.01, low=0.0, high=0.05)

    def prepare(self, book):
        self.meta = {row.name: row for row in book.records("Stocks")}
        self.sectors = sorted({row.sector for row in self.meta.values()})

    def setup(self):
        self.prices = {t: [float(row.price)] for t, row in self.meta.items()}
        self.news = Deck(self, list(product(self.sectors, SHOCKS)))
        self.trades = []
        for p in self.players:
            p.holdings = Counter()

    @property
    def spot(self):
        return {t: series[-1] for t, series in self.prices.items()}

    def orders_for(self, p):
        buys = [(t, q) for (t, px), q in product(self.spot.items(), (1, 3, 5)) if math.ceil(px * q) <= p.cash]
        sells = [(t, -q) for t, q in p.holdings.most_common() if q > 0]
        return [("hold", 0), *buys, *sells]

    def play_round(self):
        spot, flow = self.spot, defaultdict(int)
        for p, (t, q) in self.choose_together("order", self.orders_for).items():
            if q:
                p.cash -= math.ceil(spot[t] * q)
                p.holdings.update({t: q})
                flow[t] += q
                self.trades.append(Trade(self.round, p.seat, t, q, spot[t]))

        if not len(self.news):
            self.news.shuffle()
        sector, shock = self.news.draw_and_discard()
        self.announce("News:", sector, f"{shock:+.0%}")
        for t, row in self.meta.items():
            r = self.chance.normal(row.drift, row.volatility) + shock * (row.sector == sector) + self.impact * flow[t]
            self.prices[t].append(max(1.0, round(spot[t] * math.exp(r), 2)))

        spot = self.spot
        self.log("close", spot, category="prices")
        for p in self.players:
            p.cash += int(sum(q * spot[t] * self.meta[t].payout for t, q in p.holdings.items()))
            p.equity.append(p.cash + sum(q * spot[t] for t, q in p.holdings.items()))
            p.score = round(p.equity[-1])

    def is_over(self):
        return self.round >= self.quarters

    def stats(self):
        by_ticker = attrgetter("ticker")
        volume = {t: sum(abs(x.qty) for x in g) for t, g in groupby(sorted(self.trades, key=by_ticker), by_ticker)}
        rets = {p: log_returns(p.equity) for p in self.players}
        return {
            "sharpe": {p: st.mean(r) / (st.stdev(r) + EPS) for p, r in rets.items()},
            "drawdown": [max_drawdown(p.equity) for p in self.players],
            "most_traded": max(volume.items(), key=itemgetter(1), default=("none", 0))[0],
            "median_close": st.median(self.spot.values()),
            **{f"volume_{t.lower()}": v for t, v in volume.items()},
        }


@TickerTape.strategy
def default(game, me, options, chance, window=4, temperature=0.8):
    """Cross-sectional momentum plus a prior, sampled through a softmax."""
    signal = {}
    for t, series in game.prices.items():
        ys = [math.log(y) for y in series[-window:]]
        slope = st.linear_regression(range(len(ys)), ys).slope if len(ys) > 1 else 0.0
        signal[t] = 0.2 * slope + game.meta[t].drift + game.meta[t].payout
    z = zscores(signal)
    return chance.pick(options, weights=softmax([q * z.get(t, 0.0) for t, q in options], temperature))
