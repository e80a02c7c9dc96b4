"""Lines of a table as instances of a designer's own dataclass or NamedTuple."""

import dataclasses
import inspect
from collections.abc import Callable
from difflib import get_close_matches
from functools import partial
from typing import Any, get_type_hints

from playbench.core.errors import InputError, nearest
from playbench.core.record import identifier
from playbench.sheets.coercion import CollectionType, coerce_cell, collection_of, is_supported
from playbench.sheets.grid import Cell, Line, filled

_LIKE_A_TYPO = 0.75


def builder(into: type, columns: dict[str, list[int]], source: str, *, counted: bool) -> Callable[[Line], Any]:
    """Check the columns against the class's fields, and give a function from a line to an instance."""
    hints = _hints(into)
    has_default = {name: p.default is not p.empty for name, p in inspect.signature(into).parameters.items()}
    spare = columns.keys() - map(identifier, hints)
    present = {}
    for name, hint in hints.items():
        field = f"{into.__name__}.{name}"
        if positions := columns.get(identifier(name)):
            _check_hint(hint, len(positions), field, source)
            present[name] = positions
        elif counted and name == "count":
            raise InputError(f"{source}: the count column makes copies. To fill {field}, pass count=None.")
        elif not has_default[name] or any(_may_mean(column, identifier(name)) for column in spare):
            alike = [f"Did you mean {column!r}?" for column in sorted(spare) if _may_mean(column, identifier(name))]
            advice = alike[0] if alike else nearest(name, [column for column in columns if column in spare] or columns)
            raise InputError(f"{source} has no column {name!r} for {field}. {advice}")

    def build(line: Line) -> Any:
        values = {}
        for name, positions in present.items():
            cells = [line[position] for position in positions]
            if filled(cells) or not has_default[name]:
                values[name] = _field_value(cells, hints[name], name)
        try:
            return into(**values)
        except ValueError as error:  # from the designer's own checks, in __post_init__
            raise filled(line)[0].error(f"{into.__name__} refused this record: {error}") from error

    return build


def _may_mean(heading: str, field: str) -> bool:
    """Whether a heading is a field's name misspelt, with another word, or as initials: "Cost (gold)", "HP"."""
    words, initials = heading.split("_"), "".join(word[:1] for word in field.split("_"))
    is_reworded = {*field.split("_")} <= {*words} or heading == initials or field == "".join(w[:1] for w in words)
    return is_reworded or bool(get_close_matches(field, [heading], cutoff=_LIKE_A_TYPO))


def _hints(into: type) -> dict[str, Any]:
    if not isinstance(into, type) or not (dataclasses.is_dataclass(into) or hasattr(into, "_fields")):
        raise InputError(f"`into` takes a dataclass or a NamedTuple class, not {into!r}.")
    try:
        hints = get_type_hints(into)
    except NameError as error:
        raise InputError(f"The field types of {into.__name__} cannot be read: {error}.") from None
    return {name: hints.get(name, Any) for name in inspect.signature(into).parameters}


def _check_hint(hint: Any, columns: int, field: str, source: str) -> None:
    if not is_supported(hint):
        raise InputError(
            f"{source}: a cell cannot fill {field}, which is a {inspect.formatannotation(hint)}. "
            "Use int, float, str, bool, a Literal, an Enum, or a list or tuple of those."
        )
    if columns > 1 and hint is not Any and not collection_of(hint):
        raise InputError(f"{source} has {columns} columns for {field}. Make it a list, or rename a column.")


def _field_value(cells: list[Cell], hint: Any, name: str) -> Any:
    if len(cells) == 1:
        return cells[0].read(partial(coerce_cell, hint), name)
    items = filled(cells)
    collection = collection_of(hint) or CollectionType(list, (Any, ...))
    hints = cells[0].read(lambda *_: collection.item_hints(len(items)), name)
    return collection.kind(
        cell.read(partial(coerce_cell, inner), name) for cell, inner in zip(items, hints, strict=True)
    )
