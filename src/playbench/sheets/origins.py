"""Where records came from, so that a part that finds fault with one can name the cell.

A record may be an instance of the designer's own class, with no room for a note, so the notes are kept here.
"""

from playbench.sheets.grid import Line, filled

_MOST_REMEMBERED = 20_000

_origins: dict[int, tuple[object, Line, dict[str, list[int]]]] = {}
"""By `id`. Holding the record keeps its id its own."""


def remember(record: object, line: Line, columns: dict[str, list[int]]) -> None:
    if len(_origins) >= _MOST_REMEMBERED:
        _origins.clear()
    _origins[id(record)] = (record, line, columns)


def place_of(record: object, column: str) -> str:
    """Such as "map.xlsx, sheet 'Towns', cell B4 (links)"; "" if that is not known.

    Where there is no such column, it is the record's first cell.
    """
    origin = _origins.get(id(record))
    if origin is None:
        return ""
    _, line, columns = origin
    return f"{line[columns[column][0]].place} ({column})" if column in columns else filled(line)[0].place
