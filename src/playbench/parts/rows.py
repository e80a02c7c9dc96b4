"""Rows of data: reading the fields of a space or a good, and laying rows out as lines of text.

A row is a sheet's record, a dict, or an instance of the designer's own class.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from rich.cells import cell_len

from playbench.core.errors import InputError, RulesError, nearest
from playbench.core.record import Record
from playbench.core.serialize import label, to_plain
from playbench.sheets.grid import place_of

_SHARE_BEFORE = {"left": 0.0, "middle": 0.5, "right": 1.0}


def cell_of(row: Any, column: str, default: Any = None) -> Any:
    """Return a row's value in `column`, or `default` if there is no such column or the cell is blank."""
    if isinstance(row, dict):
        value = row.get(column)
    elif isinstance(row, Record):
        value = vars(row).get(column)
    else:
        value = getattr(row, column, None)
    return default if value is None or value == "" else value


def columns_of(row: Any) -> list[str]:
    cells = to_plain(row)
    return list(cells) if isinstance(cells, dict) else []


def name_of(row: Any) -> Any:
    """Return a row's `name`, or else its `id`. A word or a number is its own name."""
    name = cell_of(row, "name")
    return cell_of(row, "id", row) if name is None else name


def by_name(rows: list[Any]) -> dict[Any, Any]:
    named: dict[Any, Any] = {}
    for row in rows:
        name = name_of(row)
        if name is row and not isinstance(row, (str, int, tuple)):
            raise row_error(row, "name", "it has no name. Fill in a column headed Name.")
        if name in named:
            raise row_error(row, "name", "there are two of that name. Rename one.")
        named[name] = row
    return named


def amount_of(row: Any, column: str, default: Any = None) -> Any:
    """Return a cell that must hold a number, 0 or more, unless it is blank."""
    value = cell_of(row, column)
    if value is None:
        return default
    if not isinstance(value, (int, float)) or not value >= 0:
        raise row_error(row, column, f"its {column} must be a number, 0 or more, not {value!r}.")
    return value


def count_of(row: Any, column: str, default: Any = None) -> Any:
    """Return a cell as `amount_of` does, if it holds a whole number."""
    value = amount_of(row, column)
    if value is not None and value % 1:
        raise row_error(row, column, f"its {column} must be a whole number, not {value!r}.")
    return default if value is None else int(value)


def row_error(row: Any, column: str, problem: str) -> Any:
    """Return an error that names the row and, if that was read from a sheet, the cell."""
    place = place_of(row, column)
    return InputError(f"{place}{', ' if place else ''}{label(name_of(row))}: {problem}")


def text_table(
    rows: Iterable[Iterable[Any]] | Mapping[tuple[int, int], Any],
    *,
    headings: Iterable[Any] = (),
    row_headings: Iterable[Any] = (),
    blank: str = "",
    separator: str = "  ",
    align: Literal["left", "middle", "right"] = "left",
    hide_empty: bool = False,
) -> str:
    """Return rows of values lined up as text, for `as_text` or the log.

    The `rows` may differ in length, or be a dict by `(column, row)`. `headings` go above and `row_headings` to the
    left. None and "" are shown as `blank`, and `hide_empty` leaves out the rows that have nothing else.

    >>> print(text_table([[0, None], [12, "x"]], headings="ab", row_headings=[1, 2], blank=".", align="right"))
        a  b
    1   0  .
    2  12  x
    """
    if align not in _SHARE_BEFORE:
        raise RulesError(f"A table cannot be aligned {align!r}. {nearest(str(align), _SHARE_BEFORE)}")
    body = [_labels(row) for row in (_rows_of(rows) if isinstance(rows, Mapping) else rows)]
    top, side = _labels(headings), _labels(row_headings)
    width = max(map(len, [top, *body]))
    body += [[]] * (len(side) - len(body))
    lines = [[""] * bool(side) + _pad(top, width, "")] if top else []
    for heading, row in zip(_pad(side, len(body), ""), body, strict=True):
        if any(row) or not hide_empty:
            lines.append([heading] * bool(side) + _pad(row, width, blank))
    columns = [_align(column, _SHARE_BEFORE[align]) for column in zip(*lines, strict=True)]
    return "\n".join(separator.join(line).rstrip() for line in zip(*columns, strict=True))


def _rows_of(cells: Mapping[tuple[int, int], Any]) -> list[list[Any]]:
    """Return the smallest rectangle that holds all the cells."""
    if not cells:
        return []
    columns, rows = (range(min(numbers), max(numbers) + 1) for numbers in zip(*cells, strict=True))
    return [[cells.get((column, row)) for column in columns] for row in rows]


def _labels(values: Iterable[Any]) -> list[str]:
    return ["" if value is None else " ".join(label(value).splitlines()) for value in values]


def _pad(words: list[str], length: int, blank: str) -> list[str]:
    return [word or blank for word in words] + [blank] * (length - len(words))


def _align(column: tuple[str, ...], share_before: float) -> list[str]:
    width = max(map(cell_len, column))
    spare = [width - cell_len(word) for word in column]
    return [
        (" " * int(gap * share_before) + word).ljust(len(word) + gap) for word, gap in zip(column, spare, strict=True)
    ]
