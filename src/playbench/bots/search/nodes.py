"""What a search knows of one decision, as the seat that faces it sees it."""

import math
from typing import Final

from playbench.core.chance import Chance

_EXPLORATION: Final = 0.6


class Edge:
    """One option, and how the games that took it ended for the seat that decided."""

    def __init__(self) -> None:
        self.visits = 0
        self.total = 0.0
        self.wins = 0.0
        self.mean = 0.0
        self.doubt = 0.0
        self.leads_to: Node | None = None
        """The node that came next last time, which spares a look-up when it comes next again."""
        self.proof: list[float] | None = None
        """Each seat's share of the win under best play, if that is known for certain."""

    def add(self, reward: float) -> None:
        self.visits += 1
        self.total += reward
        self.mean = self.total / float(self.visits)
        self.doubt = 1.0 / math.sqrt(float(self.visits))


class Node:
    def __init__(self, seat: int, options: int, key: int = 0) -> None:
        self.key = key
        self.seat = seat
        self.visits = 0
        self.edges: list[Edge | None] = [None] * options
        self.points: list[dict[str, float]] | None = None
        """In a continuous decision, the point that each edge stands for."""
        self._untried = options
        self.proven = -1
        """The best option, once that is certain."""

    def edge(self, pick: int) -> Edge:
        edge = self.edges[pick]
        if edge is None:
            edge = self.edges[pick] = Edge()
            self._untried -= 1
        return edge

    def select(self, chance: Chance) -> int:
        """An untried option if there is one; else the best by UCB1, passing over proven losses."""
        if self.proven >= 0:
            return self.proven
        if self._untried:
            return self._pick_untried(chance)
        reach = _EXPLORATION * math.sqrt(math.log(float(self.visits + 1)))
        best, best_value = 0, -1.0
        for pick, edge in enumerate(self.edges):
            if edge is not None:
                value = edge.mean + reach * edge.doubt if edge.proof is None else edge.proof[self.seat]
                if value > best_value:
                    best, best_value = pick, value
        return best

    def _pick_untried(self, chance: Chance) -> int:
        pick = chance._below(len(self.edges))
        while self.edges[pick] is not None:
            pick = pick + 1 if pick + 1 < len(self.edges) else 0
        return pick

    def select_point(self, ranges: dict[str, tuple[float, float]], chance: Chance) -> int:
        """Try ever more points as visits grow: half of them anywhere, half ever closer to the best so far."""
        if self.points is None:
            self.points = []
        if len(self.points) ** 2 > 4 * self.visits:
            return self.select(chance)
        point = {axis: chance.uniform(low, high) for axis, (low, high) in ranges.items()}
        if len(self.points) >= 4 and chance.happens(0.5):
            centre, spread = self.points[self.best()], 1.0 / len(self.points)
            for axis, (low, high) in ranges.items():
                point[axis] = min(high, max(low, chance.normal(centre[axis], spread * (high - low))))
        self.points.append(point)
        self.edges.append(None)
        self._untried += 1
        return len(self.edges) - 1

    def prove(self, pick: int, shares: list[float]) -> list[float] | None:
        """Note where an option must lead. Return where this decision must lead, if that now follows."""
        self.edge(pick).proof = shares
        best = shares
        if shares[self.seat] < 1.0:
            for other in range(len(self.edges)):
                edge = self.edges[other]
                if edge is None or edge.proof is None:
                    return None
                if edge.proof[self.seat] > best[self.seat]:
                    pick, best = other, edge.proof
        self.proven = pick
        return best

    def forget_successors(self) -> None:
        """Let go of the rest of the tree."""
        for edge in self.edges:
            if edge is not None:
                edge.leads_to = None

    def best(self) -> int:
        return self.ranking()[0]

    def ranking(self) -> list[int]:
        """The options from best to worst, by what is proven and then by a cautious reading of the rest."""
        return sorted(range(len(self.edges)), key=self._merit, reverse=True)

    def _merit(self, pick: int) -> tuple[float, int]:
        edge = self.edges[pick]
        if edge is None or edge.visits == 0:
            return -0.5, 0
        if edge.proof is not None:
            # Of equal proofs, the one that took longest to find leaves a rival the most room to go wrong.
            share = edge.proof[self.seat]
            return share if share > 0.0 else -1.0, edge.visits
        return edge.mean - 0.25 * edge.doubt, edge.visits
