"""Reading a space or a good, be it a sheet's record, a dict or an instance of the designer's own class."""

from typing import Any

from playbench.core.errors import InputError
from playbench.core.legible import label
from playbench.core.record import Record


def cell_of(row: Any, column: str, default: Any = None) -> Any:
    """`default` if there is no such column, or the cell is blank."""
    if isinstance(row, dict):
        value = row.get(column)
    elif isinstance(row, Record):
        value = vars(row).get(column)
    else:
        value = getattr(row, column, None)
    return default if value is None or value == "" else value


def name_of(row: Any) -> Any:
    """Its `name`, or else its `id`. A word or a number is its own name."""
    name = cell_of(row, "name")
    return cell_of(row, "id", row) if name is None else name


def by_name(rows: list[Any]) -> dict[Any, Any]:
    named: dict[Any, Any] = {}
    for row in rows:
        name = name_of(row)
        if name is row and not isinstance(row, (str, int, tuple)):
            raise fault(row, "it has no name. Fill in a column headed Name.")
        if name in named:
            raise fault(row, "there are two of that name. Rename one.")
        named[name] = row
    return named


def amount_of(row: Any, column: str, default: Any = None) -> Any:
    """A cell that must hold a number, 0 or more, unless it is blank."""
    value = cell_of(row, column)
    if value is None:
        return default
    if not isinstance(value, (int, float)) or not value >= 0:
        raise fault(row, f"its {column} must be a number, 0 or more, not {value!r}.")
    return value


def fault(row: Any, problem: str) -> Any:
    """An error that names the row, and its sheet if that is known."""
    source = row._source if isinstance(row, Record) else ""
    return InputError(f"{source}{', ' if source else ''}{label(name_of(row))}: {problem}")
