"""Border Barons: muster and march troops to hold the most of each province when the taxes fall due."""

from collections import Counter, defaultdict, deque, namedtuple
from operator import itemgetter

from playbench import Board, Game, Player, param, tracked

Order = namedtuple("Order", "kind source target", defaults=[None, None])
Tax = namedtuple("Tax", ["first", "second"])


class Baron(Player):
    reserve: int = tracked(12, low=0)


class BorderBarons(Game[Baron]):
    seats = range(2, 5)
    usual_seats = 3
    workbook = "border_barons.csv"
    years: int = param(6, low=2)

    def prepare(self, book):
        rows = book.records("Provinces")
        self.land = Board(rows)
        self.taxes = {row.name: Tax(row.first, row.second) for row in rows}

    def setup(self):
        self.troops = defaultdict(Counter)
        self.orders_given = Counter()
        self.king = deque(self.chance.shuffled(list(self.taxes)))
        self.news = deque(maxlen=3)
        for baron in reversed(self.players):
            home = baron.choose("home", [name for name in self.taxes if name not in self.troops])
            self.troops[home][baron.seat] += 2
            baron.reserve -= 2

    def held_by(self, baron):
        return [name for name in self.taxes if name in self.troops and self.troops[name][baron.seat]]

    def orders_for(self, baron):
        orders = [Order("rest")]
        for name in self.held_by(baron):
            if name == self.king[0]:  # nobody stirs while the king is visiting
                continue
            if baron.reserve:
                orders.append(Order("muster", target=name))
            orders.extend(Order("march", name, to) for to in self.land.neighbours(name) if to != self.king[0])
            if len(+self.troops[name]) > 1:
                orders.append(Order("feud", target=name))
        return orders

    def play_round(self):
        for baron in self.players * 2:
            order = baron.choose("order", self.orders_for(baron))
            self.orders_given.update([order.kind])
            if order.kind == "muster":
                levy = min(2, baron.reserve)
                baron.reserve -= levy
                self.troops[order.target].update({baron.seat: levy})
            elif order.kind == "march":
                column = Counter({baron.seat: (self.troops[order.source][baron.seat] + 1) // 2})
                self.troops[order.source] -= column
                self.troops[order.target] += column
            elif order.kind == "feud":
                self.feud(baron, order.target)
        if self.round % 2 == 0:
            self.collect_taxes()
        self.king.rotate(-1)
        self.rotate_players()

    def feud(self, baron, name):
        rival = next(seat for seat, _ in self.troops[name].most_common() if seat != baron.seat)
        loser = rival if self.chance.roll(6) > 2 else baron.seat
        self.troops[name] -= Counter([loser])
        self.find_player(loser).reserve += 1
        self.news.append((self.round, name))
        self.announce(self.find_player(loser), "loses a troop in", name)

    def collect_taxes(self):
        for name, garrison in sorted(self.troops.items(), key=itemgetter(0)):
            by_size = defaultdict(list)
            for seat, size in garrison.items():
                by_size[size].append(seat)
            for size, prize in zip(sorted(by_size, reverse=True), self.taxes[name]):
                for seat in by_size[size]:
                    self.find_player(seat).score += prize // len(by_size[size])
            self.log(name, "holds", garrison.total(), category="taxes")

    def biggest_realm(self, baron):
        unseen, best = self.held_by(baron), 0
        while unseen:
            queue, size = deque([unseen.pop()]), 0
            while queue:
                size += 1
                for name in self.land.neighbours(queue.popleft()):
                    if name in unseen:
                        unseen.remove(name)
                        queue.append(name)
            best = max(best, size)
        return best

    def is_over(self):
        return self.round >= self.years

    def finish(self):
        for baron in self.players:
            baron.score += 2 * self.biggest_realm(baron)

    def stats(self):
        armies = sum(self.troops.values(), Counter())
        return {
            "favourite order": self.orders_given.most_common(1)[0][0],
            "feuds": self.orders_given["feud"],
            "army": {baron.seat: armies[baron.seat] for baron in self.players},
        }


@BorderBarons.strategy(name="default", decision="order", otherwise="random")
def spread_out(game, me, options):
    appeal = Counter()
    for order in options:
        kind, source, target = order
        there = game.troops.get(target, Counter())
        if kind == "march" and game.troops[source][me.seat] > 1 and not there[me.seat]:
            appeal[order] = game.taxes[target].first - there.total()
        elif kind in ("muster", "feud"):
            appeal[order] = 3 + there.total() - 2 * there[me.seat] + game.taxes[target].second
        else:
            appeal[order] = 0
    return appeal.most_common(1)[0][0]
