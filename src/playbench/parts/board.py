"""`Board`: a map's spaces and links, its shortest paths and its lines of sight."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from typing import Any, ClassVar, Final

from playbench.core.chance import to_list
from playbench.core.errors import InputError, RulesError, nearest
from playbench.core.serialize import label
from playbench.parts.rows import amount_of, by_name, cell_of, row_error

Blocked = Container[Any] | Callable[[Any], object] | None
Cost = Callable[[Any], Any] | None

_EPSILON: Final = 1e-9
_HEX_ROW_HEIGHT: Final = math.sqrt(3) / 2
"""How far apart the rows are, if neighbours' centres are 1 apart."""

_MAX_LINES_CACHED: Final = 50_000
_MAX_DISTANCES_CACHED: Final = 500_000
"""The limit over all origins together. Beyond it, the cache is cleared."""

_SIDES: Final = [(1, 0), (0, 1), (-1, 0), (0, -1)]
_DIAGONALS: Final = [(1, 1), (-1, 1), (-1, -1), (1, -1)]
_AXES: Final = ("x", "y", "z")
_NO_SPACE: Final = (None, "", " ", "#")

# A square or a hex is where some strips overlap, each 1 wide. These are the directions across the strips.
_STRIPS: Final = {
    "square": [(1.0, 0.0), (0.0, 1.0)],
    "hex": [(1.0, 0.0), (0.5, _HEX_ROW_HEIGHT), (-0.5, _HEX_ROW_HEIGHT)],
}

# For each shape, the number of corners and the angle of the first. A disc has points on its rim instead.
_CORNERS: Final = {"square": (4, math.pi / 4), "hex": (6, math.pi / 6), "disc": (8, 0.0)}


class Board:
    """A map of linked spaces. A space is a name, or on a grid `(column, row)`, counted from 0.

    `spaces` is a dict of links, such as `{"Mill": ["Ford"]}`, or with costs `{"Mill": {"Ford": 2}}`. Or it is the rows
    of a sheet, with these columns:

    - `name`, which is required.
    - `links`: the neighbours, with commas between. They link back unless the board is `one_way`.
    - `cost`: the cost of entering, which is 1 if blank.
    - `x`, `y` and `z`, or a `point` such as `[1, 2, 3, 4]`: the centre. `link_within` joins all the spaces that lie so
      near each other, except those that list links of their own.
    - `radius`: for lines of sight, the space is a disc of this size, which is 0.5 if blank.

    A board never changes, so make it in `prepare`, and keep pawns in attributes: `player.at = "Mill"`. What is in the
    way just now is an argument. `blocked` is a collection of spaces, or a test of one, that cannot be entered or seen
    through. `cost(space)` replaces the usual cost of entering a space. All games share the paths that were found
    without either.
    """

    _is_board: ClassVar[bool] = True

    def __init__(self, spaces: Iterable[Any], *, one_way: bool = False, link_within: float | None = None) -> None:
        """Make a board from rows, or from a dict of each space's links."""
        given: Any = spaces
        layout = given if isinstance(given, _Layout) else _graph_layout(given, one_way, link_within)
        self._details: dict[Any, Any] = layout.details
        self._router = _Router(layout.links)
        self._geometry: _Geometry | None = layout.geometry

    @staticmethod
    def squares(
        rows: Iterable[Iterable[Any]], *, costs: Mapping[Any, Any] | None = None, diagonal: bool = False
    ) -> Board:
        """Return a grid of squares, from lines of text or from rows of cells such as `book.values("Map")`.

        A blank or "#" is no space. `costs` gives the cost of entering a space by its cell, as in `{"forest": 2}`. With
        `diagonal`, squares that share a corner are neighbours too.
        """
        layout: Any = _square_layout(rows, costs or {}, diagonal)
        return Board(layout)

    @staticmethod
    def hexes(rows: Iterable[Iterable[Any]], *, costs: Mapping[Any, Any] | None = None) -> Board:
        """Return a grid as `squares` does, with rows 1, 3, 5, ... lying half a hex to the right."""
        layout: Any = _hex_layout(rows, costs or {})
        return Board(layout)

    def __len__(self) -> int:
        """Return the number of spaces."""
        return len(self._details)

    def __iter__(self) -> Iterator[Any]:
        """Go through the spaces."""
        return iter(self._details)

    def __contains__(self, space: object) -> bool:
        """Return whether the board has this space."""
        return space in self._details

    def __getitem__(self, space: object) -> Any:
        """Return a space's row, with all its columns, or on a grid its cell."""
        return self._details[self._require_space(space)]

    def __repr__(self) -> str:
        return f"board of {len(self._details)}"

    # Paths.

    def neighbours(self, space: object) -> list[Any]:
        """Return the spaces that are one step from this one."""
        return list(self._router.links[self._require_space(space)])

    def distance(self, start: object, goal: object, *, blocked: Blocked = None, cost: Cost = None) -> Any:
        """Return the cost of the cheapest path, which by default is its steps, or `math.inf` if there is none."""
        return self._paths_between(start, goal, blocked, cost).costs.get(goal, math.inf)

    def path(self, start: object, goal: object, *, blocked: Blocked = None, cost: Cost = None) -> list[Any] | None:
        """Return the spaces entered on the cheapest way to `goal`, or None if there is no way."""
        paths = self._paths_between(start, goal, blocked, cost)
        return paths.path_to(goal) if goal in paths.costs else None

    def towards(
        self, start: object, goal: object, steps: Any = 1, *, blocked: Blocked = None, cost: Cost = None
    ) -> Any:
        """Return the last space on the `path` that `steps` pay for, or `start` if there is none."""
        paths = self._paths_between(start, goal, blocked, cost)
        space = goal if goal in paths.costs else start
        while space != start and paths.costs[space] > steps:
            space = paths.previous[space]
        return space

    def reach(
        self, origin: Any, steps: Any = math.inf, *, blocked: Blocked = None, cost: Cost = None
    ) -> dict[Any, Any]:
        """Return a dict of the spaces within `steps` of `origin`, with their distances, nearest first.

        The origin itself is included, and may be a list of spaces. Without `steps`, it is all that can be reached.
        """
        origins = to_list(origin) if isinstance(origin, (list, set, frozenset)) else [origin]
        for space in origins:
            self._require_space(space)
        if len(origins) != 1 or blocked is not None or cost is not None:
            return self._router.search(origins, None, steps, _validate_costs(cost), _as_predicate(blocked)).costs
        return {space: far for space, far in self._router.paths_from(origins[0]).costs.items() if far <= steps}

    # Straight lines.

    def point(self, space: object) -> tuple[float, ...]:
        """Return the coordinates of a space's centre. On a grid, spaces that share a side are 1 apart."""
        point: tuple[float, ...] = self._require_geometry().points[self._require_space(space)]
        return point

    def within(self, point: Sequence[float], radius: float, *, square: bool = False) -> list[Any]:
        """Return the spaces whose centres lie in the circle about a point, or the square around that: nearest first."""
        centre, points = self._as_point(point), self._require_geometry().points
        apart = {space: math.dist(centre, there) for space, there in points.items()}
        far = {space: _chebyshev_distance(centre, there) for space, there in points.items()} if square else apart
        return sorted(
            [space for space in points if far[space] <= radius + _EPSILON], key=lambda one: round(apart[one], 9)
        )

    def sees(self, start: object, goal: object, *, blocked: Blocked = None, corners: bool = False) -> bool:
        """Return whether the line between two centres is clear; with `corners`, any line between their corners.

        Neighbours always see each other. A space that is `blocked` can see and be seen, but not seen through.
        """
        geometry, is_blocked = self._require_geometry(), _as_predicate(blocked)
        starts, ends = [self.point(start)], [self.point(goal)]
        if goal in self._router.links[start] or start in self._router.links[goal]:
            return True
        if corners:
            starts += geometry.corners(start)
            ends += geometry.corners(goal)

        def is_in_the_way(space: Any) -> bool:
            return is_blocked is not None and space != start and space != goal and bool(is_blocked(space))

        return any(geometry.is_clear(one, other, is_in_the_way) for one in starts for other in ends)

    def is_clear(self, start: Sequence[float], end: Sequence[float], *, blocked: Blocked = None) -> bool:
        """Return whether the line between two points stays on spaces that exist and are not `blocked`.

        This is worked out exactly. The edges of a space count as part of it, so a line may graze a wall, or slip
        between two walls that meet at a corner.
        """
        return self._require_geometry().is_clear(self._as_point(start), self._as_point(end), _as_predicate(blocked))

    # Internals.

    def _require_space(self, space: object) -> Any:
        if isinstance(space, list) or space not in self._details:
            known = map(label, self._details)
            raise RulesError(f"The board has no space {space!r}. {nearest(label(space), known)}")
        return space

    def _paths_between(self, start: object, goal: object, blocked: Any, cost: Any) -> _Paths:
        self._require_space(start)
        self._require_space(goal)
        if blocked is None and cost is None:
            return self._router.paths_from(start)
        return self._router.search([start], goal, math.inf, _validate_costs(cost), _as_predicate(blocked))

    def _require_geometry(self) -> _Geometry:
        if self._geometry is None:
            raise RulesError("This board's spaces have no coordinates. Give them the columns X and Y.")
        return self._geometry

    def _as_point(self, point: Any) -> Any:
        like = next(iter(self._require_geometry().points.values()), point)
        if isinstance(point, str) or len(point) != len(like):
            raise RulesError(f"{point!r} is no point like {label(like)}. For a space, write board.point(space).")
        return tuple(point)

    def _seen_from(self, seat: int) -> dict[str, Any]:
        shown = {"part": "board", "spaces": self._details, "links": self._router.links}
        return (
            shown
            if self._geometry is None
            else shown | {"shape": self._geometry.shape, "points": self._geometry.points}
        )


def _as_predicate(blocked: Any) -> Any:
    if isinstance(blocked, str):
        raise RulesError(f"`blocked` takes several spaces or a test of one, so write blocked=[{blocked!r}].")
    return blocked if blocked is None or callable(blocked) else blocked.__contains__


def _validate_costs(cost: Any) -> Any:
    """Wrap a cost function to refuse a negative cost, which would silently give wrong paths."""

    def valid_cost(space: Any) -> Any:
        step = cost(space)
        if not isinstance(step, (int, float)) or not step >= 0:
            raise RulesError(f"The cost of entering {label(space)} must be a number, 0 or more, not {step!r}.")
        return step

    return None if cost is None else valid_cost


def _chebyshev_distance(one: Any, other: Any) -> Any:
    return max([abs(here - there) for here, there in zip(one, other, strict=True)])


# Layouts.


class _Layout:
    """A board's spaces, links and geometry, while they are being read."""

    def __init__(self, details: dict[Any, Any], geometry: _Geometry | None) -> None:
        self.details = details
        """What the designer said of each space."""
        self.geometry = geometry
        self.links: dict[Any, dict[Any, Any]] = {space: {} for space in details}


def _graph_layout(spaces: Any, one_way: bool, link_within: Any) -> _Layout:
    """Return the layout of rows, or of a dict of each space's links."""
    if isinstance(spaces, Mapping):
        names = dict.fromkeys([*spaces, *[other for links in spaces.values() for other in _split_names(links)]])
        spaces = [{"name": name, "links": spaces.get(name)} for name in names]
    rows = by_name(to_list(spaces))
    layout = _Layout(rows, _disc_geometry(rows))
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


def _square_layout(rows: Iterable[Iterable[Any]], costs: Mapping[Any, Any], diagonal: bool) -> _Layout:
    cells = _cells(rows, costs)
    layout = _Layout(cells, _Geometry("square", {cell: cell for cell in cells}, dict.fromkeys(cells, math.sqrt(0.5))))
    for cell in cells:
        _link_cell(layout, cell, _SIDES + _DIAGONALS * diagonal, costs)
    return layout


def _hex_layout(rows: Iterable[Iterable[Any]], costs: Mapping[Any, Any]) -> _Layout:
    """Return the layout of a grid whose odd rows lie half a hex to the right."""
    cells = _cells(rows, costs)
    points = {(column, row): (column + row % 2 / 2, row * _HEX_ROW_HEIGHT) for column, row in cells}
    layout = _Layout(cells, _Geometry("hex", points, dict.fromkeys(cells, math.sqrt(1 / 3))))
    for cell in cells:
        shift = 1 if cell[1] % 2 else -1
        _link_cell(layout, cell, [*_SIDES, (shift, 1), (shift, -1)], costs)
    return layout


def _cells(rows: Iterable[Iterable[Any]], costs: Mapping[Any, Any]) -> dict[Any, Any]:
    for terrain, cost in costs.items():
        amount_of({"name": terrain, "cost": cost}, "cost")
    lines: Any = rows.strip("\r\n").splitlines() if isinstance(rows, str) else rows
    return {(x, y): cell for y, row in enumerate(lines) for x, cell in enumerate(row) if cell not in _NO_SPACE}


def _link_cell(layout: _Layout, cell: Any, steps: list[tuple[int, int]], costs: Mapping[Any, Any]) -> None:
    for across, down in steps:
        other = (cell[0] + across, cell[1] + down)
        if other in layout.details:
            terrain = layout.details[other]
            layout.links[cell][other] = costs.get(terrain, 1) if isinstance(terrain, Hashable) else 1


def _split_names(links: Any) -> list[Any]:
    if links is None:
        return []
    if isinstance(links, str):
        return [name.strip() for name in links.split(",") if name.strip()]
    return to_list(links) if isinstance(links, Iterable) else [links]


def _links_of(row: Any, rows: dict[Any, Any]) -> dict[Any, Any]:
    """Return the cost of each link that a row lists, or None where that is the cost of the space entered."""
    links = cell_of(row, "links", [])
    found: dict[Any, Any] = {}
    for name in _split_names(links):
        matches = [name] if name in rows else [one for one in rows if label(one).casefold() == label(name).casefold()]
        if len(matches) != 1:
            raise row_error(
                row,
                "links",
                f"it links to {label(name)!r}, which is no space. {nearest(label(name), map(label, rows))}",
            )
        cost = links[name] if isinstance(links, Mapping) else None
        found[matches[0]] = amount_of({"name": f"The link to {label(name)}", "cost": cost}, "cost")
    return found


def _disc_geometry(rows: dict[Any, Any]) -> _Geometry | None:
    """Return the spaces as discs, or None if they have no coordinates."""
    points = {name: _point_of(row) for name, row in rows.items()}
    dimensions = max([0, *map(len, points.values())])
    for name, point in points.items():
        if len(point) < dimensions or not all(isinstance(at, (int, float)) for at in point):
            axes = [axis for axis in _AXES if not isinstance(cell_of(rows[name], axis), (int, float))]
            column = "point" if cell_of(rows[name], "point") is not None else [*axes, ""][0]
            raise row_error(
                rows[name], column, f"it needs {dimensions} numbers for coordinates, and has {label(point)}."
            )
    radii = {name: float(amount_of(row, "radius", 0.5)) for name, row in rows.items()}
    return _Geometry("disc", points, radii) if dimensions else None


def _point_of(row: Any) -> Any:
    axes = [cell_of(row, axis) for axis in _AXES]
    return tuple(_split_names(cell_of(row, "point", [at for at in axes if at is not None])))


def _link_nearby(layout: _Layout, given: dict[Any, dict[Any, Any]], within: Any) -> None:
    """Link the spaces that lie `within` a distance of each other, apart from those that list their own links."""
    if layout.geometry is None:
        raise InputError("link_within needs the spaces' coordinates. Give them the columns X and Y.")
    points = {name: point for name, point in layout.geometry.points.items() if not given[name]}
    for name, point in points.items():
        given[name] = {
            other: None
            for other, there in points.items()
            if other != name and math.dist(point, there) <= within + _EPSILON
        }


# Shortest paths.


class _Paths:
    """The cheapest paths from some origins to all that they reach."""

    def __init__(self) -> None:
        self.costs: dict[Any, Any] = {}
        """The cost of reaching each space, the nearest first."""
        self.previous: dict[Any, Any] = {}

    def path_to(self, goal: Any) -> list[Any]:
        path = []
        while goal in self.previous:
            path.append(goal)
            goal = self.previous[goal]
        return path[::-1]


class _Router:
    """A board's links, and a cache of the paths along them, which every copy of every game shares."""

    _is_immutable: ClassVar[bool] = True

    def __init__(self, links: dict[Any, dict[Any, Any]]) -> None:
        self.links = links
        """For each space, the cost of a step to each of its neighbours."""
        self._cache: dict[Any, _Paths] = {}

    def paths_from(self, origin: Any) -> _Paths:
        paths = self._cache.get(origin)
        if paths is None:
            if len(self._cache) * len(self.links) > _MAX_DISTANCES_CACHED:
                self._cache.clear()
            paths = self._cache[origin] = self.search([origin], None, math.inf, None, None)
        return paths

    def search(self, origins: list[Any], goal: Any, limit: Any, cost: Any, is_blocked: Any) -> _Paths:
        """Run Dijkstra's algorithm as far as `goal` or `limit`. Of equal paths, the one met first is kept."""
        paths = _Paths()
        best: dict[Any, Any] = dict.fromkeys(origins, 0)
        frontier: list[Any] = [(0, order, origin) for order, origin in enumerate(best)]
        order = len(frontier)
        while frontier:
            spent, _, space = heappop(frontier)
            if space in paths.costs:
                continue
            paths.costs[space] = spent
            if space == goal:
                break
            for neighbour, default_cost in self.links[space].items():
                if neighbour in paths.costs or (is_blocked is not None and is_blocked(neighbour)):
                    continue
                step = default_cost if cost is None else cost(neighbour)
                if spent + step <= limit and spent + step < best.get(neighbour, math.inf):
                    best[neighbour] = spent + step
                    paths.previous[neighbour] = space
                    order += 1
                    heappush(frontier, (spent + step, order, neighbour))
        return paths

    def _seen_from(self, seat: int) -> dict[Any, Any]:
        return self.links


# Lines of sight.


class _Geometry:
    """The outlines of a board's spaces. `radii` are of the circles that enclose them.

    A line is clipped against each outline, so nothing is sampled. Outlines include their edges, and are widened by
    `_EPSILON` so that rounding cannot open a gap between neighbours.
    """

    _is_immutable: ClassVar[bool] = True

    def __init__(self, shape: str, points: dict[Any, Any], radii: dict[Any, float]) -> None:
        self.points = points
        self.shape = shape
        self._radii = radii
        self._cache: dict[Any, list[Any]] = {}

    def corners(self, space: Any) -> list[Any]:
        if len(self.points[space]) < 2:
            return []
        count, first = _CORNERS[self.shape]
        (x, y, *rest), radius = self.points[space], self._radii[space]
        angles = [first + math.tau * number / count for number in range(count)]
        return [(x + radius * math.cos(angle), y + radius * math.sin(angle), *rest) for angle in angles]

    def is_clear(self, start: Any, end: Any, is_blocked: Any) -> bool:
        """Return whether every point of the line lies on some space that is not blocked."""
        reached = 0.0
        for enters, leaves, space in self._crossings(start, end):
            if enters > reached:
                return False
            if leaves > reached and (is_blocked is None or not is_blocked(space)):
                reached = leaves
        return reached >= 1.0

    def _crossings(self, start: Any, end: Any) -> list[Any]:
        """Return the spaces on a line, in order, with the share of its length at which it enters and leaves each."""
        crossings = self._cache.get((start, end))
        if crossings is None:
            if len(self._cache) > _MAX_LINES_CACHED:
                self._cache.clear()
            direction = [to - at for at, to in zip(start, end, strict=True)]
            crossings = []
            for space, centre in self.points.items():
                offset = [at - middle for at, middle in zip(start, centre, strict=True)]
                if self.shape == "disc":
                    enters, leaves = _clip_to_disc(offset, direction, self._radii[space])
                else:
                    enters, leaves = _clip_to_strips(offset, direction, _STRIPS[self.shape])
                if enters <= leaves:
                    crossings.append((enters, leaves, space))
            crossings.sort(key=lambda crossing: crossing[0])
            self._cache[start, end] = crossings
        return crossings

    def _seen_from(self, seat: int) -> dict[Any, Any]:
        return self.points


def _clip_to_strips(offset: list[Any], direction: list[Any], strips: list[tuple[float, float]]) -> tuple[float, float]:
    enters, leaves = 0.0, 1.0
    for x, y in strips:
        at, speed = float(offset[0] * x + offset[1] * y), float(direction[0] * x + direction[1] * y)
        if abs(speed) > _EPSILON:
            middle, half = -at / speed, (0.5 + _EPSILON) / abs(speed)
            enters, leaves = max(enters, middle - half), min(leaves, middle + half)
        elif abs(at) > 0.5 + _EPSILON:
            return 1.0, 0.0
    return enters, leaves


def _clip_to_disc(offset: list[Any], direction: list[Any], radius: float) -> tuple[float, float]:
    length = math.hypot(*direction)
    middle = -math.fsum([at * to for at, to in zip(offset, direction, strict=True)]) / length**2 if length else 0.0
    miss = math.hypot(*[at + middle * to for at, to in zip(offset, direction, strict=True)])
    if miss > radius + _EPSILON:
        return 1.0, 0.0
    half = math.sqrt((radius + _EPSILON) ** 2 - miss**2) / length if length else 1.0
    return max(0.0, middle - half), min(1.0, middle + half)
