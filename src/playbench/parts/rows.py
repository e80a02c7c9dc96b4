"""Reading a space or a good, be it a sheet's record, a dict or an instance of the designer's own class."""

from typing import Any

from playbench.core.errors import InputError
from playbench.core.record import Record
from playbench.core.serialize import label, legible
from playbench.sheets.grid import place_of


def cell_of(row: Any, column: str, default: Any = None) -> Any:
    """`default` if there is no such column, or the cell is blank."""
    if isinstance(row, dict):
        value = row.get(column)
    elif isinstance(row, Record):
        value = vars(row).get(column)
    else:
        value = getattr(row, column, None)
    return default if value is None or value == "" else value


def columns_of(row: Any) -> list[str]:
    cells = legible(row)
    return list(cells) if isinstance(cells, dict) else []


def name_of(row: Any) -> Any:
    """Its `name`, or else its `id`. A word or a number is its own name."""
    name = cell_of(row, "name")
    return cell_of(row, "id", row) if name is None else name


def by_name(rows: list[Any]) -> dict[Any, Any]:
    named: dict[Any, Any] = {}
    for row in rows:
        name = name_of(row)
        if name is row and not isinstance(row, (str, int, tuple)):
            raise fault(row, "name", "it has no name. Fill in a column headed Name.")
        if name in named:
            raise fault(row, "name", "there are two of that name. Rename one.")
        named[name] = row
    return named


def amount_of(row: Any, column: str, default: Any = None) -> Any:
    """A cell that must hold a number, 0 or more, unless it is blank."""
    value = cell_of(row, column)
    if value is None:
        return default
    if not isinstance(value, (int, float)) or not value >= 0:
        raise fault(row, column, f"its {column} must be a number, 0 or more, not {value!r}.")
    return value


def count_of(row: Any, column: str, default: Any = None) -> Any:
    """Like `amount_of`, for a whole number."""
    value = amount_of(row, column)
    if value is not None and value % 1:
        raise fault(row, column, f"its {column} must be a whole number, not {value!r}.")
    return default if value is None else int(value)


def fault(row: Any, column: str, problem: str) -> Any:
    """An error that names the row and, if that was read from a sheet, the cell."""
    place = place_of(row, column)
    return InputError(f"{place}{', ' if place else ''}{label(name_of(row))}: {problem}")
