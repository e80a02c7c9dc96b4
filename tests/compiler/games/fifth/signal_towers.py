"""Signal Towers, a network-building game.

On your turn, either collect timber (a die, but at least 3) or spend it on a line between two towns. After
your first line, each must touch your network. A line has room for two owners, and the second pays a timber
more, which goes to the first.

Three contracts lie face up, each naming two towns. Whoever joins them with their own lines takes the
contract, which is worth the cost of the cheapest way between them. After twelve rounds each town in your
network is a point, and the longest unbroken run of lines is worth five.
"""

from __future__ import annotations

import heapq
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from playbench import Deck, Game, Player, Workbook, param, tracked


@dataclass(frozen=True, order=True)
class Line:
    start: str
    end: str
    cost: int

    def other(self, town: str) -> str:
        return self.end if town == self.start else self.start


@dataclass(frozen=True)
class Contract:
    towns: tuple[str, str]
    points: int


class Engineer(Player):
    timber: int = tracked(4, low=0, high=12)
    lines: list[Line] = []
    towns: set[str] = set()


def longest_run(town: str, unused: frozenset[Line]) -> int:
    return max(
        (1 + longest_run(line.other(town), unused - {line}) for line in unused if town in (line.start, line.end)),
        default=0,
    )


class SignalTowers(Game[Engineer]):
    seats = range(2, 5)
    workbook = "signal_towers.csv"
    length: int = param(12)

    def prepare(self, book: Workbook) -> None:
        self.lines: list[Line] = book.records("Lines", into=Line)
        exits: defaultdict[str, list[Line]] = defaultdict(list)
        for line in self.lines:
            exits[line.start].append(line)
            exits[line.end].append(line)
        self.exits = dict(exits)
        self.contracts: list[Contract] = []
        for a, b in itertools.combinations(sorted(exits), 2):
            cost, route = self.cheapest(a, b, lambda line: line.cost)
            if 2 <= len(route) <= 3:
                self.contracts.append(Contract((a, b), int(cost)))

    def cheapest(self, start: str, goal: str, price: Callable[[Line], float]) -> tuple[float, list[Line]]:
        queue: list[tuple[float, str, list[Line]]] = [(0, start, [])]
        seen: set[str] = set()
        while queue:
            cost, town, route = heapq.heappop(queue)
            if town == goal:
                return cost, route
            if town in seen:
                continue
            seen.add(town)
            for line in self.exits[town]:
                if (step := price(line)) < math.inf:
                    heapq.heappush(queue, (cost + step, line.other(town), [*route, line]))
        return math.inf, []

    def setup(self) -> None:
        self.deck = Deck(self, self.contracts, display=3)

    def owners(self, line: Line) -> list[Engineer]:
        return [player for player in self.players if line in player.lines]

    def price(self, player: Engineer, line: Line) -> float:
        owners = self.owners(line)
        if player in owners:
            return 0
        return line.cost + len(owners) if len(owners) < 2 else math.inf

    def buildable(self, player: Engineer) -> Iterator[Line]:
        for line in self.lines:
            if player.towns and player.towns.isdisjoint((line.start, line.end)):
                continue
            if 0 < self.price(player, line) <= player.timber:
                yield line

    def play_round(self) -> None:
        for player in self.players:
            action = player.choose("action", ["timber", *self.buildable(player)])
            if isinstance(action, Line):
                player.timber -= int(self.price(player, action))
                for owner in self.owners(action):
                    owner.timber += 1
                player.lines.append(action)
                player.towns |= {action.start, action.end}
            else:
                player.timber += max(3, self.chance.roll())
            for contract in list(self.deck.display):
                if set(contract.towns) <= player.towns:
                    self.deck.take(contract)
                    player.score += contract.points
                    self.announce(player, "joins", *contract.towns)

    def is_over(self) -> bool:
        return self.round == self.length

    def finish(self) -> None:
        runs = {p: max((longest_run(t, frozenset(p.lines)) for t in sorted(p.towns)), default=0) for p in self.players}
        for player, run in runs.items():
            player.score += len(player.towns) + (5 if run == max(runs.values()) else 0)


@SignalTowers.strategy
def surveyor(game: SignalTowers, me: Engineer, options: list[Line | str]) -> Line | str:
    if len(options) > 1 and game.deck.display:
        plans = [game.cheapest(*c.towns, price=lambda line: game.price(me, line)) for c in game.deck.display]
        for _, route in sorted(plans):
            for line in route:
                if line in options:
                    return line
    return options[-1] if me.timber >= 8 else "timber"
