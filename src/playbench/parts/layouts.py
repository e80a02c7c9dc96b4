"""A board's spaces, links and ground, from a table of named spaces or from a grid of cells."""

import math
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Final

from playbench.core.chance import listed
from playbench.core.errors import InputError, nearest
from playbench.core.serialize import label
from playbench.parts.ground import HAIR, ROW_OF_HEXES, Ground
from playbench.parts.rows import amount_of, by_name, cell_of, fault

SIDES: Final = [(1, 0), (0, 1), (-1, 0), (0, -1)]
DIAGONALS: Final = [(1, 1), (-1, 1), (-1, -1), (1, -1)]

_AXES: Final = ("x", "y", "z")
_NO_SPACE: Final = (None, "", " ", "#")


class Layout:
    def __init__(self, details: dict[Any, Any], ground: Ground | None) -> None:
        self.details = details
        """What the designer said of each space."""
        self.ground = ground
        self.links: dict[Any, dict[Any, Any]] = {space: {} for space in details}


def graph(spaces: Any, one_way: bool, link_within: Any) -> Layout:
    """From rows, or from a dict of each space's links."""
    if isinstance(spaces, Mapping):
        names = dict.fromkeys([*spaces, *[other for links in spaces.values() for other in _named(links)]])
        spaces = [{"name": name, "links": spaces.get(name)} for name in names]
    rows = by_name(listed(spaces))
    layout = Layout(rows, _discs(rows))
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


def square_grid(rows: Iterable[Iterable[Any]], costs: Mapping[Any, Any], diagonal: bool) -> Layout:
    cells = _cells(rows, costs)
    layout = Layout(cells, Ground("square", {cell: cell for cell in cells}, dict.fromkeys(cells, math.sqrt(0.5))))
    for cell in cells:
        _link_cell(layout, cell, SIDES + DIAGONALS * diagonal, costs)
    return layout


def hex_grid(rows: Iterable[Iterable[Any]], costs: Mapping[Any, Any]) -> Layout:
    """Odd rows lie half a hex to the right."""
    cells = _cells(rows, costs)
    points = {(column, row): (column + row % 2 / 2, row * ROW_OF_HEXES) for column, row in cells}
    layout = Layout(cells, Ground("hex", points, dict.fromkeys(cells, math.sqrt(1 / 3))))
    for cell in cells:
        lean = 1 if cell[1] % 2 else -1
        _link_cell(layout, cell, [*SIDES, (lean, 1), (lean, -1)], costs)
    return layout


def _cells(rows: Iterable[Iterable[Any]], costs: Mapping[Any, Any]) -> dict[Any, Any]:
    for terrain, cost in costs.items():
        amount_of({"name": terrain, "cost": cost}, "cost")
    lines: Any = rows.strip("\r\n").splitlines() if isinstance(rows, str) else rows
    return {(x, y): cell for y, row in enumerate(lines) for x, cell in enumerate(row) if cell not in _NO_SPACE}


def _link_cell(layout: Layout, cell: Any, steps: list[tuple[int, int]], costs: Mapping[Any, Any]) -> None:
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


def _link_nearby(layout: Layout, given: dict[Any, dict[Any, Any]], within: Any) -> None:
    """Spaces that list links of their own take no part."""
    if layout.ground is None:
        raise InputError("link_within needs the spaces' coordinates. Give them the columns X and Y.")
    points = {name: point for name, point in layout.ground.points.items() if not given[name]}
    for name, point in points.items():
        given[name] = {
            other: None for other, there in points.items() if other != name and math.dist(point, there) <= within + HAIR
        }
