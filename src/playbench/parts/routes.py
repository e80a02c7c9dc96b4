"""The cheapest ways across a board."""

from heapq import heappop, heappush
from math import inf
from typing import Any, ClassVar, Final

_MAX_ROUTES_CACHED: Final = 500_000
"""Distances, over all origins. Beyond that the memory starts afresh."""


class Ways:
    """The cheapest ways from some origins to all that they reach."""

    def __init__(self) -> None:
        self.costs: dict[Any, Any] = {}
        """By space, the nearest first."""
        self.previous: dict[Any, Any] = {}

    def path_to(self, goal: Any) -> list[Any]:
        path = []
        while goal in self.previous:
            path.append(goal)
            goal = self.previous[goal]
        return path[::-1]


class Routes:
    """A board's links, and a memory of the ways along them, which every copy of every game shares."""

    _is_unchanging: ClassVar[bool] = True

    def __init__(self, links: dict[Any, dict[Any, Any]]) -> None:
        self.links = links
        """For each space, the cost of a step to each of its neighbours."""
        self._known: dict[Any, Ways] = {}

    def ways_from(self, origin: Any) -> Ways:
        ways = self._known.get(origin)
        if ways is None:
            if len(self._known) * len(self.links) > _MAX_ROUTES_CACHED:
                self._known.clear()
            ways = self._known[origin] = self.search([origin], None, inf, None, None)
        return ways

    def search(self, origins: list[Any], goal: Any, limit: Any, cost: Any, is_blocked: Any) -> Ways:
        """Dijkstra's search, as far as `goal` or `limit`. Of equal ways, it takes the one that it met first."""
        ways = Ways()
        best: dict[Any, Any] = dict.fromkeys(origins, 0)
        frontier: list[Any] = [(0, order, origin) for order, origin in enumerate(best)]
        order = len(frontier)
        while frontier:
            spent, _, space = heappop(frontier)
            if space in ways.costs:
                continue
            ways.costs[space] = spent
            if space == goal:
                break
            for neighbour, usual in self.links[space].items():
                if neighbour in ways.costs or (is_blocked is not None and is_blocked(neighbour)):
                    continue
                step = usual if cost is None else cost(neighbour)
                if spent + step <= limit and spent + step < best.get(neighbour, inf):
                    best[neighbour] = spent + step
                    ways.previous[neighbour] = space
                    order += 1
                    heappush(frontier, (spent + step, order, neighbour))
        return ways

    def _seen_from(self, seat: int) -> dict[Any, Any]:
        return self.links
