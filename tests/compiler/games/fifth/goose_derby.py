"""Goose Derby, a betting game.

Five geese race along fourteen lengths. Before each leg, everybody at once places a bet of one or three
coins, or sits out: that a goose will lead after the leg, will be among the first two, or will be last.
Then each goose waddles one to three lengths in a random order, carrying any geese that sit on its back,
and landing on top of any that are there. A puddle sends it back one.

Each kind of bet has its own odds, and backing a goose from the rear half of the field to lead pays double.
Everybody also has a secret favourite, which pays 8, 4 or 2 for the first three places. The richest wins.
"""

import copy
import operator
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction

from playbench import Game, Player, Secret, param

GEESE = "amber blue coral dun emerald".split()
ODDS = {"lead": Fraction(5, 2), "place": Fraction(1), "last": Fraction(3, 2)}


@dataclass(frozen=True)
class Bet:
    kind: str
    goose: str
    stake: int = 1

    def wins(self, order):
        return self.goose in {"lead": order[:1], "place": order[:2], "last": order[-1:]}[self.kind]

    def winnings(self, order_before):
        odds = ODDS[self.kind]
        if self.kind == "lead" and order_before.index(self.goose) > 2:
            odds *= 2
        return int(self.stake * odds)


@dataclass
class Course:
    puddles: tuple = ()
    stacks: dict = field(default_factory=dict)

    def find(self, goose):
        return next((spot, stack.index(goose)) for spot, stack in self.stacks.items() if goose in stack)

    def waddle(self, goose, steps):
        spot, height = self.find(goose)
        riders = self.stacks[spot][height:]
        del self.stacks[spot][height:]
        if not self.stacks[spot]:
            del self.stacks[spot]
        spot += steps
        spot -= spot in self.puddles
        self.stacks.setdefault(spot, []).extend(riders)

    def run_leg(self, chance):
        for goose in chance.shuffled(GEESE):
            self.waddle(goose, chance.roll(3))

    @property
    def order(self):
        return [goose for spot in sorted(self.stacks, reverse=True) for goose in reversed(self.stacks[spot])]


class Punter(Player):
    favourite: Secret[str]
    results: list[int] = []


class GooseDerby(Game[Punter]):
    seats = range(2, 7)
    usual_seats = 3
    lengths = param(14)
    purse = param(8)

    def setup(self):
        self.course = Course(puddles=(self.chance.between(4, 6), self.chance.between(9, 12)))
        for goose in self.chance.shuffled(GEESE):
            self.course.stacks.setdefault(self.chance.roll(3), []).append(goose)
        for player in self.players:
            player.score = self.purse
            player.favourite = Secret(player, among=GEESE)

    def bets_for(self, player):
        stakes = [stake for stake in (1, 3) if stake <= player.score]
        return [None] + [Bet(kind, goose, stake) for kind in ODDS for goose in GEESE for stake in stakes]

    def play_round(self):
        bets = self.choose_together("bet", self.bets_for)
        before = self.course.order
        self.course.run_leg(self.chance)
        after = self.course.order
        self.log("the order is", after)
        for player, bet in bets.items():
            if bet is None:
                continue
            change = bet.winnings(before) if bet.wins(after) else -bet.stake
            player.score += change
            player.results.append(change)

    def is_over(self):
        return max(self.course.stacks) >= self.lengths

    def finish(self):
        prizes = dict(zip(self.course.order, [8, 4, 2]))
        for player in self.players:
            player.score += prizes.get(player.favourite.reveal(), 0)

    def stats(self):
        return {
            "winning goose": self.course.order[0],
            "best bet": {player: max(player.results, default=0) for player in self.players},
        }


@GooseDerby.strategy
def front_runner(game, me, options):
    bet = Bet("place", game.course.order[0], stake=3 if me.score > 5 else 1)
    return bet if bet in options else None


@GooseDerby.strategy
def tipster(game, me, options, chance, trials=4):
    now = game.course.order
    profit = Counter()
    for _ in range(trials):
        trial = copy.deepcopy(game.course)
        trial.run_leg(chance)
        order = trial.order
        for bet in filter(None, options):
            profit[bet] += bet.winnings(now) if bet.wins(order) else -bet.stake
    bet, gain = max(profit.items(), key=operator.itemgetter(1))
    return bet if gain > 0 else None
