"""Towpaths: dig canals between scattered towns to fulfil secret charters and to own the largest network."""

import bisect
import heapq
import math
import statistics
from itertools import combinations

from playbench import Deck, Game, Hand, Player, param, tracked

TOWNS = {
    "Alder": (0, 0),
    "Bream": (3, 1),
    "Coot": (6, 0),
    "Dace": (1, 3),
    "Eel": (4, 4),
    "Fen": (7, 3),
    "Grebe": (0, 6),
    "Heron": (3, 7),
    "Ide": (6, 6),
    "Jetty": (9, 5),
}
SIZE_STEPS = [3, 4, 6, 8]
SIZE_BONUS = [0, 2, 4, 7, 11]


class Digger(Player):
    navvies: int = tracked(4, low=0, high=12)
    lengths: list[int] = []
    kept: int = 0


class Towpaths(Game[Digger]):
    seats = range(2, 5)
    seasons: int = param(12, low=1)

    def prepare(self, book):
        self.cost, self.far = {}, []
        self.adjacent = {town: [] for town in TOWNS}
        for a, b in combinations(TOWNS, 2):
            span = math.dist(TOWNS[a], TOWNS[b])
            if span <= 4.5:
                self.cost[a, b] = math.ceil(span**1.5 / 2)
                self.adjacent[a].append((b, (a, b)))
                self.adjacent[b].append((a, (a, b)))
            elif span > 6:
                self.far.append((a, b, math.floor(span * math.sqrt(2))))

    def setup(self):
        self.owner = {}
        self.barges = []  # a heap of (season due, seat, navvies aboard)
        self.deck = Deck(self, self.far)
        for player in self.players:
            player.charters = Hand(player)
            self.deck.deal(player.charters, 2)

    def cheapest(self, seat, start, goal):
        """Dijkstra's algorithm: what is still to pay, and the canals still to dig."""
        best, heap = {start: 0}, [(0, start, ())]
        while heap:
            paid, town, todo = heapq.heappop(heap)
            if town == goal:
                return paid, todo
            if paid > best[town]:
                continue
            for other, edge in self.adjacent[town]:
                if self.owner.get(edge, seat) != seat:
                    continue
                extra = 0 if edge in self.owner else self.cost[edge]
                if paid + extra < best.get(other, math.inf):
                    best[other] = paid + extra
                    heapq.heappush(heap, (paid + extra, other, todo + (edge,) if extra else todo))
        return math.inf, ()

    def largest_network(self, seat):
        parent = {town: town for town in TOWNS}

        def find(town):
            while parent[town] != town:
                town = parent[town]
            return town

        for (a, b), owner in self.owner.items():
            if owner == seat:
                parent[find(a)] = find(b)
        roots = [find(town) for town in TOWNS]
        return roots.count(statistics.mode(roots))

    def play_round(self):
        while self.barges and self.barges[0][0] <= self.round:
            _, seat, aboard = heapq.heappop(self.barges)
            self.find_player(seat).navvies += aboard
        for player in self.players:
            free = [edge for edge, cost in self.cost.items() if edge not in self.owner and cost <= player.navvies]
            move = player.choose("work", ["hire", *free])
            if move == "hire":
                player.navvies += sum(heapq.nlargest(2, (self.chance.roll(3) for _ in range(3))))
                continue
            cost = self.cost[move]
            self.owner[move] = player.seat
            player.navvies -= cost
            player.score += math.comb(cost, 2) // 2 + 1
            bisect.insort(player.lengths, cost)
            heapq.heappush(self.barges, (self.round + math.isqrt(cost) + 1, player.seat, cost // 2))
            self.announce(player, "joins", *move)

    def is_over(self):
        return self.round >= self.seasons or len(self.owner) == len(self.cost)

    def finish(self):
        for player in self.players:
            player.charters.reveal()
            for start, goal, worth in player.charters:
                done = self.cheapest(player.seat, start, goal)[0] == 0
                player.kept += done
                player.score += worth if done else -math.trunc(worth / 2)
            player.score += SIZE_BONUS[bisect.bisect_right(SIZE_STEPS, self.largest_network(player.seat))]

    def stats(self):
        lengths = list(heapq.merge(*(player.lengths for player in self.players)))
        if len(lengths) < 2:
            return {}
        return {
            "charters kept": [player.kept for player in self.players],
            "median canal": statistics.median(lengths),
            "upper quartile": statistics.quantiles(lengths, n=4)[-1],
            "long canals": len(lengths) - bisect.bisect_left(lengths, 4),
            "score spread": statistics.pstdev(player.score for player in self.players),
        }


@Towpaths.strategy
def default(game, me, options):
    wanted = []
    for start, goal, worth in me.charters:
        price, todo = game.cheapest(me.seat, start, goal)
        if math.isfinite(price):
            wanted.extend((-worth / math.log1p(price), edge) for edge in todo)
    heapq.heapify(wanted)
    if not wanted:
        return max(options, key=lambda move: game.cost.get(move, 0))
    while wanted:
        _, edge = heapq.heappop(wanted)
        if edge in options:
            return edge
    return "hire"
