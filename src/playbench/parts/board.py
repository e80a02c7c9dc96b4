"""`Board`: a map's spaces and links, its shortest paths and its lines of sight."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from math import inf
from typing import Any, ClassVar, Final

from playbench.core.chance import listed
from playbench.core.errors import InputError, RulesError, nearest
from playbench.core.serialize import label
from playbench.parts.rows import amount_of, by_name, cell_of, fault

# Where a board's spaces lie, and which of them a straight line crosses.
#
# A line is clipped against each space's outline, so nothing is sampled. Outlines include their edges, and are widened
# by a hair so that rounding cannot open a gap between neighbours.


HAIR: Final = 1e-9
ROW_OF_HEXES: Final = math.sqrt(3) / 2
"""How far apart the rows are, if neighbours' centres are 1 apart."""

_MAX_LINES_CACHED: Final = 50_000

# A square or a hex is where some strips overlap, each 1 wide. These are the directions across the strips.
_STRIPS: Final = {"square": [(1.0, 0.0), (0.0, 1.0)], "hex": [(1.0, 0.0), (0.5, ROW_OF_HEXES), (-0.5, ROW_OF_HEXES)]}

# For each shape, the number of corners and the angle of the first. A disc has points on its rim instead.
_CORNERS: Final = {"square": (4, math.pi / 4), "hex": (6, math.pi / 6), "disc": (8, 0.0)}


class Ground:
    """The geometry of a board. `radii` are of the circles that enclose the spaces."""

    _is_unchanging: ClassVar[bool] = True

    def __init__(self, shape: str, points: dict[Any, Any], radii: dict[Any, float]) -> None:
        self.points = points
        self.shape = shape
        self._radii = radii
        self._known: dict[Any, list[Any]] = {}

    def corners(self, space: Any) -> list[Any]:
        if len(self.points[space]) < 2:
            return []
        count, first = _CORNERS[self.shape]
        (x, y, *rest), radius = self.points[space], self._radii[space]
        angles = [first + math.tau * number / count for number in range(count)]
        return [(x + radius * math.cos(angle), y + radius * math.sin(angle), *rest) for angle in angles]

    def is_clear(self, start: Any, end: Any, is_blocked: Any) -> bool:
        """Whether every point of the line lies on some space that is not blocked."""
        reached = 0.0
        for enters, leaves, space in self._crossings(start, end):
            if enters > reached:
                return False
            if leaves > reached and (is_blocked is None or not is_blocked(space)):
                reached = leaves
        return reached >= 1.0

    def _crossings(self, start: Any, end: Any) -> list[Any]:
        """The spaces on a line, in order, with the share of its length at which it enters and leaves each."""
        crossings = self._known.get((start, end))
        if crossings is None:
            if len(self._known) > _MAX_LINES_CACHED:
                self._known.clear()
            way = [to - at for at, to in zip(start, end, strict=True)]
            crossings = []
            for space, centre in self.points.items():
                offset = [at - middle for at, middle in zip(start, centre, strict=True)]
                if self.shape == "disc":
                    enters, leaves = _across_disc(offset, way, self._radii[space])
                else:
                    enters, leaves = _across_strips(offset, way, _STRIPS[self.shape])
                if enters <= leaves:
                    crossings.append((enters, leaves, space))
            crossings.sort(key=lambda crossing: crossing[0])
            self._known[start, end] = crossings
        return crossings

    def _seen_from(self, seat: int) -> dict[Any, Any]:
        return self.points


def _across_strips(offset: list[Any], way: list[Any], strips: list[tuple[float, float]]) -> tuple[float, float]:
    enters, leaves = 0.0, 1.0
    for x, y in strips:
        at, speed = float(offset[0] * x + offset[1] * y), float(way[0] * x + way[1] * y)
        if abs(speed) > HAIR:
            middle, half = -at / speed, (0.5 + HAIR) / abs(speed)
            enters, leaves = max(enters, middle - half), min(leaves, middle + half)
        elif abs(at) > 0.5 + HAIR:
            return 1.0, 0.0
    return enters, leaves


def _across_disc(offset: list[Any], way: list[Any], radius: float) -> tuple[float, float]:
    length = math.hypot(*way)
    middle = -math.fsum([at * to for at, to in zip(offset, way, strict=True)]) / length**2 if length else 0.0
    miss = math.hypot(*[at + middle * to for at, to in zip(offset, way, strict=True)])
    if miss > radius + HAIR:
        return 1.0, 0.0
    half = math.sqrt((radius + HAIR) ** 2 - miss**2) / length if length else 1.0
    return max(0.0, middle - half), min(1.0, middle + half)


# A board's spaces, links and ground, from a table of named spaces or from a grid of cells.


SIDES: Final = [(1, 0), (0, 1), (-1, 0), (0, -1)]
DIAGONALS: Final = [(1, 1), (-1, 1), (-1, -1), (1, -1)]

_AXES: Final = ("x", "y", "z")
_NO_SPACE: Final = (None, "", " ", "#")


class BoardLayout:
    def __init__(self, details: dict[Any, Any], ground: Ground | None) -> None:
        self.details = details
        """What the designer said of each space."""
        self.ground = ground
        self.links: dict[Any, dict[Any, Any]] = {space: {} for space in details}


def graph(spaces: Any, one_way: bool, link_within: Any) -> BoardLayout:
    """From rows, or from a dict of each space's links."""
    if isinstance(spaces, Mapping):
        names = dict.fromkeys([*spaces, *[other for links in spaces.values() for other in _named(links)]])
        spaces = [{"name": name, "links": spaces.get(name)} for name in names]
    rows = by_name(listed(spaces))
    layout = BoardLayout(rows, _discs(rows))
    given = {name: _links_of(row, rows) for name, row in rows.items()}
    if link_within is not None:
        _link_nearby(layout, given, link_within)
    entry = {name: amount_of(row, "cost", 1) for name, row in rows.items()}
    for name, links in given.items():
        for other, cost in links.items():
            layout.links[name][other] = entry[other] if cost is None else cost
            if not one_way:
                layout.links[other].setdefault(name, entry[name] if cost is None else cost)
    return layout


def square_grid(rows: Iterable[Iterable[Any]], costs: Mapping[Any, Any], diagonal: bool) -> BoardLayout:
    cells = _cells(rows, costs)
    layout = BoardLayout(cells, Ground("square", {cell: cell for cell in cells}, dict.fromkeys(cells, math.sqrt(0.5))))
    for cell in cells:
        _link_cell(layout, cell, SIDES + DIAGONALS * diagonal, costs)
    return layout


def hex_grid(rows: Iterable[Iterable[Any]], costs: Mapping[Any, Any]) -> BoardLayout:
    """Odd rows lie half a hex to the right."""
    cells = _cells(rows, costs)
    points = {(column, row): (column + row % 2 / 2, row * ROW_OF_HEXES) for column, row in cells}
    layout = BoardLayout(cells, Ground("hex", points, dict.fromkeys(cells, math.sqrt(1 / 3))))
    for cell in cells:
        lean = 1 if cell[1] % 2 else -1
        _link_cell(layout, cell, [*SIDES, (lean, 1), (lean, -1)], costs)
    return layout


def _cells(rows: Iterable[Iterable[Any]], costs: Mapping[Any, Any]) -> dict[Any, Any]:
    for terrain, cost in costs.items():
        amount_of({"name": terrain, "cost": cost}, "cost")
    lines: Any = rows.strip("\r\n").splitlines() if isinstance(rows, str) else rows
    return {(x, y): cell for y, row in enumerate(lines) for x, cell in enumerate(row) if cell not in _NO_SPACE}


def _link_cell(layout: BoardLayout, cell: Any, steps: list[tuple[int, int]], costs: Mapping[Any, Any]) -> None:
    for across, down in steps:
        other = (cell[0] + across, cell[1] + down)
        if other in layout.details:
            terrain = layout.details[other]
            layout.links[cell][other] = costs.get(terrain, 1) if isinstance(terrain, Hashable) else 1


def _named(links: Any) -> list[Any]:
    if links is None:
        return []
    if isinstance(links, str):
        return [name.strip() for name in links.split(",") if name.strip()]
    return listed(links) if isinstance(links, Iterable) else [links]


def _links_of(row: Any, rows: dict[Any, Any]) -> dict[Any, Any]:
    """The cost of each link that a row lists, or None where that is the cost of the space entered."""
    links = cell_of(row, "links", [])
    found: dict[Any, Any] = {}
    for name in _named(links):
        matches = [name] if name in rows else [one for one in rows if label(one).casefold() == label(name).casefold()]
        if len(matches) != 1:
            raise fault(
                row,
                "links",
                f"it links to {label(name)!r}, which is no space. {nearest(label(name), map(label, rows))}",
            )
        cost = links[name] if isinstance(links, Mapping) else None
        found[matches[0]] = amount_of({"name": f"The link to {label(name)}", "cost": cost}, "cost")
    return found


def _discs(rows: dict[Any, Any]) -> Ground | None:
    """None unless the spaces have coordinates."""
    points = {name: _point_of(row) for name, row in rows.items()}
    dimensions = max([0, *map(len, points.values())])
    for name, point in points.items():
        if len(point) < dimensions or not all(isinstance(at, (int, float)) for at in point):
            axes = [axis for axis in _AXES if not isinstance(cell_of(rows[name], axis), (int, float))]
            column = "point" if cell_of(rows[name], "point") is not None else [*axes, ""][0]
            raise fault(rows[name], column, f"it needs {dimensions} numbers for coordinates, and has {label(point)}.")
    radii = {name: float(amount_of(row, "radius", 0.5)) for name, row in rows.items()}
    return Ground("disc", points, radii) if dimensions else None


def _point_of(row: Any) -> Any:
    axes = [cell_of(row, axis) for axis in _AXES]
    return tuple(_named(cell_of(row, "point", [at for at in axes if at is not None])))


def _link_nearby(layout: BoardLayout, given: dict[Any, dict[Any, Any]], within: Any) -> None:
    """Spaces that list links of their own take no part."""
    if layout.ground is None:
        raise InputError("link_within needs the spaces' coordinates. Give them the columns X and Y.")
    points = {name: point for name, point in layout.ground.points.items() if not given[name]}
    for name, point in points.items():
        given[name] = {
            other: None for other, there in points.items() if other != name and math.dist(point, there) <= within + HAIR
        }


# The cheapest ways across a board.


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


# A map: spaces, the ways between them, and what can be seen from where.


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
        layout = given if isinstance(given, BoardLayout) else graph(given, one_way, link_within)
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
