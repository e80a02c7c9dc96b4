"""A map: spaces, the ways between them, and what can be seen from where."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

from playbench.core.chance import listed
from playbench.core.errors import RulesError, nearest
from playbench.core.serialize import label
from playbench.parts.ground import HAIR, Ground
from playbench.parts.layouts import Layout, graph, hex_grid, square_grid
from playbench.parts.routes import Routes, Ways

Blocked = Container[Any] | Callable[[Any], object] | None
Cost = Callable[[Any], Any] | None


class Board:
    """A space is a name, or on a grid (column, row). `board[space]` is its row or cell of the sheet.

    A board never changes, so make it in `prepare`, and keep pawns in attributes: `player.at = "Mill"`. What is in the
    way just now is an argument. `blocked` holds, or tests for, spaces that cannot be entered or seen through, and
    `cost(space)` replaces the usual cost of entering one. Ways found without either are remembered.
    """

    _is_board: ClassVar[bool] = True

    def __init__(self, spaces: Iterable[Any], *, one_way: bool = False, link_within: float | None = None) -> None:
        """`spaces` are rows with a `name` and `links`, or a dict of each space's links.

        `link_within` joins all that lie so near each other, unless they list links of their own.
        """
        given: Any = spaces
        layout = given if isinstance(given, Layout) else graph(given, one_way, link_within)
        self._details: dict[Any, Any] = layout.details
        self._routes = Routes(layout.links)
        self._ground: Ground | None = layout.ground

    @staticmethod
    def squares(
        rows: Iterable[Iterable[Any]], *, costs: Mapping[Any, Any] | None = None, diagonal: bool = False
    ) -> Board:
        """A grid from rows of cells or lines of text. A blank or "#" is no space, and `costs` are by cell value."""
        layout: Any = square_grid(rows, costs or {}, diagonal)
        return Board(layout)

    @staticmethod
    def hexes(rows: Iterable[Iterable[Any]], *, costs: Mapping[Any, Any] | None = None) -> Board:
        """Like `squares`, with rows 1, 3, 5, ... lying half a hex to the right."""
        layout: Any = hex_grid(rows, costs or {})
        return Board(layout)

    def __len__(self) -> int:
        return len(self._details)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._details)

    def __contains__(self, space: object) -> bool:
        return space in self._details

    def __getitem__(self, space: object) -> Any:
        return self._details[self._checked(space)]

    def __repr__(self) -> str:
        return f"board of {len(self._details)}"

    # Along the links.

    def neighbours(self, space: object) -> list[Any]:
        return list(self._routes.links[self._checked(space)])

    def distance(self, start: object, goal: object, *, blocked: Blocked = None, cost: Cost = None) -> Any:
        """The cost of the cheapest path, by default its steps; `math.inf` if there is none."""
        return self._ways(start, goal, blocked, cost).costs.get(goal, math.inf)

    def path(self, start: object, goal: object, *, blocked: Blocked = None, cost: Cost = None) -> list[Any] | None:
        """The spaces entered on the cheapest way to `goal`; None if there is none."""
        ways = self._ways(start, goal, blocked, cost)
        return ways.path_to(goal) if goal in ways.costs else None

    def towards(
        self, start: object, goal: object, steps: Any = 1, *, blocked: Blocked = None, cost: Cost = None
    ) -> Any:
        """The last space on the `path` that `steps` pay for; `start` if there is none."""
        ways = self._ways(start, goal, blocked, cost)
        space = goal if goal in ways.costs else start
        while space != start and ways.costs[space] > steps:
            space = ways.previous[space]
        return space

    def reach(
        self, origin: Any, steps: Any = math.inf, *, blocked: Blocked = None, cost: Cost = None
    ) -> dict[Any, Any]:
        """The distance to each space within `steps` of a space, or of any in a list: the nearest first, from 0."""
        origins = listed(origin) if isinstance(origin, (list, set, frozenset)) else [origin]
        for space in origins:
            self._checked(space)
        if len(origins) != 1 or blocked is not None or cost is not None:
            return self._routes.search(origins, None, steps, _checking(cost), _test_of(blocked)).costs
        return {space: far for space, far in self._routes.ways_from(origins[0]).costs.items() if far <= steps}

    # As the crow flies.

    def point(self, space: object) -> tuple[float, ...]:
        """The coordinates of its centre. On a grid, the centres of spaces that share a side are 1 apart."""
        point: tuple[float, ...] = self._geometry().points[self._checked(space)]
        return point

    def within(self, point: Sequence[float], radius: float, *, square: bool = False) -> list[Any]:
        """The spaces whose centres lie in the circle about a point, or in the square around that: nearest first."""
        centre, points = self._as_point(point), self._geometry().points
        apart = {space: math.dist(centre, there) for space, there in points.items()}
        far = {space: _along_an_axis(centre, there) for space, there in points.items()} if square else apart
        return sorted([space for space in points if far[space] <= radius + HAIR], key=lambda one: round(apart[one], 9))

    def sees(self, start: object, goal: object, *, blocked: Blocked = None, corners: bool = False) -> bool:
        """Whether the line between two centres is clear; with `corners`, any line between their corners.

        Neighbours always see each other. A space that is `blocked` can see and be seen, but not seen through.
        """
        ground, is_blocked = self._geometry(), _test_of(blocked)
        starts, ends = [self.point(start)], [self.point(goal)]
        if goal in self._routes.links[start] or start in self._routes.links[goal]:
            return True
        if corners:
            starts += ground.corners(start)
            ends += ground.corners(goal)

        def is_in_the_way(space: Any) -> bool:
            return is_blocked is not None and space != start and space != goal and bool(is_blocked(space))

        return any(ground.is_clear(one, other, is_in_the_way) for one in starts for other in ends)

    def is_clear(self, start: Sequence[float], end: Sequence[float], *, blocked: Blocked = None) -> bool:
        """Whether the line between two points stays on spaces that are not `blocked`. Their edges count."""
        return self._geometry().is_clear(self._as_point(start), self._as_point(end), _test_of(blocked))

    # The workings.

    def _checked(self, space: object) -> Any:
        if isinstance(space, list) or space not in self._details:
            known = map(label, self._details)
            raise RulesError(f"The board has no space {space!r}. {nearest(label(space), known)}")
        return space

    def _ways(self, start: object, goal: object, blocked: Any, cost: Any) -> Ways:
        self._checked(start)
        self._checked(goal)
        if blocked is None and cost is None:
            return self._routes.ways_from(start)
        return self._routes.search([start], goal, math.inf, _checking(cost), _test_of(blocked))

    def _geometry(self) -> Ground:
        if self._ground is None:
            raise RulesError("This board's spaces have no coordinates. Give them the columns X and Y.")
        return self._ground

    def _as_point(self, point: Any) -> Any:
        like = next(iter(self._geometry().points.values()), point)
        if isinstance(point, str) or len(point) != len(like):
            raise RulesError(f"{point!r} is no point like {label(like)}. For a space, write board.point(space).")
        return tuple(point)

    def _seen_from(self, seat: int) -> dict[str, Any]:
        shown = {"part": "board", "spaces": self._details, "links": self._routes.links}
        return shown if self._ground is None else shown | {"shape": self._ground.shape, "points": self._ground.points}


def _test_of(blocked: Any) -> Any:
    if isinstance(blocked, str):
        raise RulesError(f"`blocked` takes several spaces or a test of one, so write blocked=[{blocked!r}].")
    return blocked if blocked is None or callable(blocked) else blocked.__contains__


def _checking(cost: Any) -> Any:
    """A negative cost would give wrong paths without a word."""

    def checked(space: Any) -> Any:
        step = cost(space)
        if not isinstance(step, (int, float)) or not step >= 0:
            raise RulesError(f"The cost of entering {label(space)} must be a number, 0 or more, not {step!r}.")
        return step

    return None if cost is None else checked


def _along_an_axis(one: Any, other: Any) -> Any:
    return max([abs(here - there) for here, there in zip(one, other, strict=True)])
