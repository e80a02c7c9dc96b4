"""The nodes of a search tree: which option to try next at each, and what is proven there."""

import math
from typing import Final

from playbench.core.chance import Chance

_EXPLORATION: Final = 0.6
_PRIOR_EXPLORATION: Final = 1.0
_DOUBT_OF_UNTRIED: Final = 0.1
"""Where there are priors, an option that has not been tried is taken to be so much worse than the mean."""
_MIN_SHARE_OF_VISITS: Final = 0.25
"""Where the score counts, each option gets this much of an even share of the games, lest a rare jackpot go unseen."""


class Edge:
    """One option, and how the games that took it ended for the seat that decided."""

    def __init__(self) -> None:
        self.visits = 0
        self.total = 0.0
        self.results = 0.0
        """The sum of the shares of the win, or of the scores. Like `squares`, it is kept only at the root."""
        self.squares = 0.0
        self.mean = 0.0
        self.uncertainty = 0.0
        self.leads_to: Node | None = None
        """The node that came next last time, which spares a look-up when it comes next again."""
        self.proof: list[float] | None = None
        """Each seat's share of the win, or score, under best play, if that is known for certain."""
        self.length = 0
        """How many decisions that play takes, this one included."""

    def add(self, reward: float) -> None:
        self.visits += 1
        self.total += reward
        self.mean = self.total / float(self.visits)
        self.uncertainty = 1.0 / math.sqrt(float(self.visits))


class Node:
    """What a search knows of one decision, as the seat that faces it sees it."""

    def __init__(self, seat: int, options: int, is_for_score: bool, key: int = 0) -> None:
        self.key = key
        self.seat = seat
        self.is_for_score = is_for_score
        self.visits = 0
        self.total = 0.0
        self.edges: list[Edge | None] = [None] * options
        self.priors: list[float] | None = None
        self.points: list[dict[str, float]] | None = None
        """In a continuous decision, the point that each edge stands for."""
        self.proven = -1
        """The best option, once that is certain."""
        self.seeks_quickest = False
        """Whether a slow win counts as proven only once every option has been tried, in case one wins at once."""
        self._untried = options
        self._winning = -1

    def edge(self, pick: int) -> Edge:
        edge = self.edges[pick]
        if edge is None:
            edge = self.edges[pick] = Edge()
            self._untried -= 1
        return edge

    def select(self, chance: Chance, span: float) -> int:
        """Return the option to try next: by PUCT if there are priors, and else by UCB1, the untried ones first."""
        if self.proven >= 0:
            return self.proven
        if self._winning >= 0:
            return self._pick_untried(chance) if self._untried else self._winning
        if self.priors is not None:
            return self._select_by_priors(self.priors, span)
        if self._untried:
            return self._pick_untried(chance)
        weight = span * _EXPLORATION * math.sqrt(math.log(float(self.visits + 1)))
        best, best_value = 0, -math.inf
        for pick, edge in enumerate(self.edges):
            if edge is not None:
                value = edge.mean + weight * edge.uncertainty if edge.proof is None else edge.proof[self.seat]
                if value > best_value:
                    best, best_value = pick, value
        return best

    def _select_by_priors(self, priors: list[float], span: float) -> int:
        weight = span * _PRIOR_EXPLORATION * math.sqrt(float(self.visits + 1))
        untried = self.total / float(max(1, self.visits)) - span * _DOUBT_OF_UNTRIED
        best, best_value = 0, -math.inf
        for pick, edge in enumerate(self.edges):
            if edge is None:
                value = untried + weight * priors[pick]
            elif edge.proof is None:
                value = edge.mean + weight * priors[pick] / float(edge.visits + 1)
            else:
                value = edge.proof[self.seat] if self.is_for_score or edge.proof[self.seat] else -1.0
            if value > best_value:
                best, best_value = pick, value
        return best

    def neglected(self) -> int:
        """Return an option that is untried, or that is unproven and has had too few visits for a score; or -1."""
        enough = _MIN_SHARE_OF_VISITS * self.visits / len(self.edges) if self.is_for_score else 0.0
        for pick, edge in enumerate(self.edges):
            if edge is None or (edge.proof is None and edge.visits < enough):
                return pick
        return -1

    def _pick_untried(self, chance: Chance) -> int:
        pick = chance._below(len(self.edges))
        while self.edges[pick] is not None:
            pick = pick + 1 if pick + 1 < len(self.edges) else 0
        return pick

    def add_point(self, point: dict[str, float]) -> int:
        if self.points is None:
            self.points = []
        self.points.append(point)
        self.edges.append(None)
        self._untried += 1
        return len(self.edges) - 1

    def select_point(self, ranges: dict[str, tuple[float, float]], chance: Chance, span: float) -> int:
        """Return an edge by progressive widening. Half of the new points lie anywhere, half ever closer to the best."""
        points = [] if self.points is None else self.points
        if len(points) ** 2 > 4 * self.visits:
            return self.select(chance, span)
        point = {axis: chance.uniform(low, high) for axis, (low, high) in ranges.items()}
        if len(points) >= 4 and chance.happens(0.5):
            centre, spread = points[self.ranking(span)[0]], 1.0 / len(points)
            for axis, (low, high) in ranges.items():
                point[axis] = min(high, max(low, chance.normal(centre[axis], spread * (high - low))))
        return self.add_point(point)

    def prove(self, pick: int, outcome: list[float], length: int) -> Edge | None:
        """Note where an option must lead, and how soon. Return the best option's edge, if that is now certain."""
        edge = self.edge(pick)
        edge.proof, edge.length = outcome, length
        if not self.is_for_score and outcome[self.seat] == 1.0:
            if self._winning < 0 or length < self.edge(self._winning).length:
                self._winning = pick
            if length == 1 or not (self.seeks_quickest and self._untried):
                self.proven = self._winning
        elif all(other is not None and other.proof is not None for other in self.edges):
            self.proven = self.ranking(1.0)[0]
        return None if self.proven < 0 else self.edges[self.proven]

    def ranking(self, span: float) -> list[int]:
        """Return the options from best to worst, by what is proven and then by a cautious reading of the rest."""
        return sorted(range(len(self.edges)), key=lambda pick: self._rank_key(pick, span), reverse=True)

    def _rank_key(self, pick: int, span: float) -> tuple[float, int]:
        edge = self.edges[pick]
        if edge is None or edge.visits == 0:
            return -math.inf if self.is_for_score else -0.5, 0
        if edge.proof is None:
            return edge.mean - (0.25 if self.priors is None else 1.0) * span * edge.uncertainty, edge.visits
        share = edge.proof[self.seat]
        if self.is_for_score or 0.0 < share < 1.0:  # what took longest to prove leaves a rival most room to go wrong
            return share, edge.visits
        return (2.0, -edge.length) if share else (-2.0, edge.length)
