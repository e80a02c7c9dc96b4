"""Night Barge: a smuggler slips unseen along the canals while the wardens try to corner her before dawn."""

import heapq
import itertools
import math
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from functools import lru_cache

from playbench import Game, Secret, param

CANALS = """
Quay: Mint, Ropery, Tannery
Mint: Abbey, Bourse
Ropery: Bourse, Kilns
Tannery: Kilns, Weir
Abbey: Orchard, Gaol
Bourse: Gaol, Forge
Kilns: Forge, Marsh
Weir: Marsh, Sluice
Orchard: Beacon
Gaol: Beacon, Docks
Forge: Docks, Sluice
Marsh: Sluice
Docks: Beacon, Sluice
"""

Clue = namedtuple("Clue", "turn place")

# build an undirected graph from the text
graph = defaultdict(set)
for row in filter(None, CANALS.splitlines()):
    src, _, rest = row.partition(":")
    for dst in map(str.strip, rest.split(",")):
        graph[src].add(dst)
        graph[dst].add(src)
graph = {k: sorted(v) for k, v in sorted(graph.items())}


def flatten(list_of_lists):
    return [item for sublist in list_of_lists for item in sublist]


def remove_duplicates(seq):
    # keeps the order
    return list(OrderedDict.fromkeys(seq))


@lru_cache(maxsize=None)
def dijkstra(start, end):
    queue, seen = [(0, start, [])], set()
    while queue:
        (cost, node, path) = heapq.heappop(queue)
        if node not in seen:
            seen.add(node)
            path = path + [node]
            if node == end:
                return cost, tuple(path)
            for neighbor in graph[node]:
                heapq.heappush(queue, (cost + 1, neighbor, path))
    return float("inf"), ()


class NightBarge(Game):
    seats = 2
    dawn = param(14)

    def setup(self):
        self.wardens = ["Quay", "Beacon"]
        self.barge = Secret(self.players[0], among=["Bourse", "Kilns", "Forge", "Marsh"])
        self.suspects = ["Bourse", "Kilns", "Forge", "Marsh"]
        self.clues = deque(maxlen=3)
        self.visits = Counter()
        self.caught = False

    def play_round(self):
        smuggler, chief = self.players
        moves = [self.barge.value, *graph[self.barge.value]]
        move = smuggler.choose("sail", [m for m in moves if m not in self.wardens], secret=True)
        spread = remove_duplicates(itertools.chain(self.suspects, flatten(graph[s] for s in self.suspects)))
        self.suspects = sorted(set(spread) - set(self.wardens))
        self.barge = Secret(smuggler, move, among=self.suspects)
        if not self.round % 3:
            self.clues.append(Clue(turn=self.round, place=self.barge.reveal()))
            self.suspects = [self.clues[-1].place]
            self.announce("Night {0.turn}: a lantern at {0.place}!".format(self.clues[-1]))

        for idx, place in enumerate(self.wardens[:]):
            self.wardens[idx] = chief.choose("patrol", graph[place], about=idx)
            self.visits.update([self.wardens[idx]])
            if self.wardens[idx] == self.barge.value:
                self.caught = True
                self.announce("Caught at %s" % self.barge.reveal())
                break
            self.announce("nobody at", self.wardens[idx])
            try:
                self.suspects.remove(self.wardens[idx])
            except ValueError:
                pass
        else:
            self.log(f"{len(self.suspects):>2} places left: {', '.join(self.suspects)}")

    def is_over(self):
        return self.caught or self.round >= self.dawn

    def finish(self):
        self.players[int(self.caught)].score = 1

    def stats(self):
        ((place, n),) = self.visits.most_common(1)
        return dict(caught=self.caught, favourite=place, visits=n, doubt=math.log2(len(self.suspects) or 1))


@NightBarge.strategy(name="default", decision="sail")
def run_away(game, me, options, chance):
    scores = {o: min([dijkstra(o, w)[0] for w in game.wardens]) for o in options}
    return chance.pick([k for k, v in scores.items() if v == max(scores.values())])


@NightBarge.strategy(name="default", decision="patrol")
def close_in(game, me, options, about):
    others = game.wardens[:about] + game.wardens[about + 1 :]
    totals = [sum(dijkstra(o, s)[0] for s in game.suspects) + 5 * (o in others) for o in options]
    return sorted(zip(totals, options))[0][1]
