"""Named values: `name: value` cells in a line, or names with their values beside them."""

from collections.abc import Iterator

from playbench.core.errors import InputError
from playbench.core.record import identifier
from playbench.sheets.grid import Cell, Line, Sheet, filled_cells, transpose
from playbench.sheets.records import field_name

_NAME_HEADINGS = {"setting", "settings", "parameter", "parameters", "key", "variable", "property", "option"}
_VALUE_HEADINGS = {"value", "values"}

_NamedCells = Iterator[tuple[str, Cell]]


def read_settings(sheet: Sheet, cells: str | None = None, separator: str = ":") -> dict[str, Cell]:
    """Return the cell that holds each setting's value."""
    if not separator:
        raise InputError(f"{sheet.source}: the separator of names from values cannot be empty.")
    rows = [row for row in sheet.block(cells) if filled_cells(row)]
    if len(rows) == 2 and _is_across(*rows):
        rows = [row for row in transpose(rows) if filled_cells(row)]
    if any(_is_pair(row, separator) for row in rows):
        named = _read_pairs(rows, separator, has_titles=cells is None)
    else:
        named = _read_packed(rows, separator, has_titles=cells is None)
    settings: dict[str, Cell] = {}
    for name, cell in named:
        if not name:
            raise cell.error(f"the value {cell.label!r} has no name.")
        if (first := settings.setdefault(field_name(name), cell)) is not cell:
            raise cell.error(f"{name!r} is given twice, here and in cell {first.address}.")
    if not settings:
        raise InputError(
            f"{sheet.source} has no settings{f' in {cells}' if cells else ''}. Put names in one column "
            f"and values in the next, or write cells like 'hand size{separator} 5'."
        )
    return settings


def _is_across(names: Line, values: Line) -> bool:
    """Return whether the names lie in a row, with their values below them."""
    return filled_cells(values)[0].number is not None and all(cell.number is None for cell in names)


def _is_pair(row: Line, separator: str) -> bool:
    name, *others = filled_cells(row)
    if name.label.partition(separator)[2]:
        return False
    return len(others) == 1 or not all(separator in cell.label for cell in others)


def _read_packed(rows: list[Line], separator: str, *, has_titles: bool) -> _NamedCells:
    """Yield the settings of cells like "hand size: 5"."""
    rows = [filled_cells(row) for row in rows]
    while has_titles and rows and not any(separator in cell.label for cell in rows[0]):
        del rows[0]
    cells = [cell for row in rows for cell in row]
    if len(rows) > 1 and not all(separator in cell.label for cell in cells):
        cells = [row[0] for row in rows]  # a column, with notes beside it
    for cell in cells:
        name, *values = cell.text().split(separator)
        if len(values) != 1:
            raise cell.error(
                f"{cell.label!r} needs one {separator!r} between its name and value, and has {len(values)}."
            )
        yield name.strip(), cell._replace(content=values[0].strip())


def _read_pairs(rows: list[Line], separator: str, *, has_titles: bool) -> _NamedCells:
    """Yield the settings of rows that have a name and, beside it, a value."""
    header = _find_header(rows)
    first = header or next(row for row in rows if _is_pair(row, separator))
    if header or has_titles:
        rows = [row for row in rows if row[0].row >= first[0].row and row is not header]
    name_at, value_at = (cell.column - first[0].column for cell in filled_cells(first)[:2])
    if header:
        value_at = _position(header, _VALUE_HEADINGS, value_at)
        name_at = _position(header, _NAME_HEADINGS | {"name"}, name_at)
    elif any(not row[name_at + 1].is_blank for row in rows):
        value_at = name_at + 1
    for row in rows:
        name, value = row[name_at], row[value_at]
        if value_at + 1 < len(row) and not (header and filled_cells(header[value_at + 1 :])):
            _check_split(value, row[value_at + 1])
        if value.is_blank and name.label.partition(separator)[2]:
            yield from _read_packed([[name]], separator, has_titles=False)
        elif filled_cells([name, value]):
            yield name.text().removesuffix(separator).strip(), value


def _find_header(rows: list[Line]) -> Line | None:
    """Return a row like "Name | Value | Notes", if one comes before any number."""
    for row in rows:
        name, *others = filled_cells(row)
        if any(cell.number is not None for cell in others):
            break
        if others and (_is_heading(name, _NAME_HEADINGS) or any(_is_heading(cell, _VALUE_HEADINGS) for cell in row)):
            return row
    return None


def _position(header: Line, headings: set[str], otherwise: int) -> int:
    return next((at for at, cell in enumerate(header) if _is_heading(cell, headings)), otherwise)


def _is_heading(cell: Cell, headings: set[str]) -> bool:
    return identifier(cell.label) in headings


def _check_split(value: Cell, note: Cell) -> None:
    if value.sheet.delimiter == "," and value.label.lstrip("+-").isdigit() and note.label.isdigit():
        raise value.error(
            f"a comma has split '{value.label},{note.label}' in two. Write the number with no comma, "
            "or put a header row above the settings and their notes."
        )
