"""Copper Kettle, a bag-building game.

Each day you draw herbs from your bag into your kettle until you stop, or until the nettles in it add up
to more than seven and it boils over. The strength of the brew pays both points and coins, but only one
of the two if it boiled over. Coins buy up to two herbs of different kinds for the bag.

Mint takes the last nettle back out. Sage is stronger for each nettle in the kettle. Clover pays a point
if it is one of the last two herbs. Saffron doubles the next herb. The most points after seven days win.
"""

from collections import Counter
from enum import Enum, auto
from itertools import combinations
from typing import NamedTuple

from playbench import Game, Player, param, tracked


class Herb(Enum):
    NETTLE = auto()
    BARLEY = auto()
    MINT = auto()
    SAGE = auto()
    CLOVER = auto()
    SAFFRON = auto()


class Chip(NamedTuple):
    herb: Herb
    size: int = 1

    def __str__(self):
        return f"{self.herb.name.title()} {self.size}"


PRICES = {
    Chip(Herb.BARLEY): 3,
    Chip(Herb.CLOVER): 4,
    Chip(Herb.CLOVER, 2): 8,
    Chip(Herb.SAGE): 6,
    Chip(Herb.SAGE, 2): 10,
    Chip(Herb.MINT): 9,
    Chip(Herb.SAFFRON): 8,
    Chip(Herb.SAFFRON, 4): 17,
}
FIRST_BAG = [Chip(Herb.NETTLE, size) for size in (1, 1, 1, 1, 2, 2, 3)] + [Chip(Herb.BARLEY), Chip(Herb.CLOVER)]


class Brewer(Player):
    bag: list[Chip] = []
    kettle: list[Chip] = []
    strength: int = 0
    spills: int = tracked(0)

    @property
    def sting(self) -> int:
        return sum(size for herb, size in self.kettle if herb is Herb.NETTLE)


class CopperKettle(Game[Brewer]):
    seats = range(2, 5)
    days: int = param(7, low=1)
    limit: int = param(7)

    def setup(self) -> None:
        self.supply = Counter({chip: 3 * len(self.players) for chip in PRICES})
        for player in self.players:
            player.bag = FIRST_BAG[:]

    def is_over(self) -> bool:
        return self.round >= self.days

    def play_round(self) -> None:
        for player in self.players:
            self.brew(player)
        safe = [p for p in self.players if p.sting <= self.limit]
        best = max((p.strength for p in safe), default=None)
        for player in self.players:
            points, coins = player.strength // 3, player.strength
            if player not in safe:
                player.spills += 1
                if player.choose("salvage", ["points", "coins"]) == "points":
                    coins = 0
                else:
                    points = 0
            elif player.strength == best:
                points += 1
            player.score += points + sum(chip.herb is Herb.CLOVER for chip in player.kettle[-2:])
            self.shop(player, coins)
            player.bag += player.kettle
            player.kettle.clear()
        self.rotate_players()

    def brew(self, player: Brewer) -> None:
        player.strength = 0
        doubled = False
        while player.bag and player.sting <= self.limit:
            if player.kettle and player.choose("brew", ["draw", "stop"]) == "stop":
                break
            chip = self.chance.pick(player.bag)
            player.bag.remove(chip)
            nettles = [c for c in player.kettle if c.herb is Herb.NETTLE]
            gain = chip.size
            match chip.herb:
                case Herb.MINT if nettles:
                    player.kettle.remove(nettles[-1])
                    player.bag.append(nettles[-1])
                case Herb.SAGE:
                    gain += min(len(nettles), 3)
            player.strength += gain * 2 if doubled else gain
            doubled = chip.herb is Herb.SAFFRON
            player.kettle.append(chip)

    def shop(self, player: Brewer, coins: int) -> None:
        on_sale = [chip for chip in +self.supply if PRICES[chip] <= coins]
        baskets = [(), *((chip,) for chip in on_sale)]
        baskets += [(a, b) for a, b in combinations(on_sale, 2) if a.herb != b.herb and PRICES[a] + PRICES[b] <= coins]
        basket = player.choose("buy", baskets)
        self.supply.subtract(basket)
        player.bag.extend(basket)

    def stats(self):
        return {"bag size": [len(p.bag) for p in self.players]}


@CopperKettle.strategy
def steady(game, me, decision, options, risk=0.3):
    if decision == "brew":
        room = game.limit - me.sting
        bad = [chip for chip in me.bag if chip.herb is Herb.NETTLE and chip.size > room]
        return "draw" if len(bad) / len(me.bag) <= risk else "stop"
    if decision == "salvage":
        return "coins" if game.round <= game.days - 3 else "points"
    return max(options, key=lambda basket: sum(map(PRICES.get, basket)))
