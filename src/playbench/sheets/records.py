"""A block of cells as a table: headings, a line for each record, and how many copies of it to make."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from playbench.core.errors import InputError, nearest
from playbench.core.record import Record, identifier
from playbench.sheets.columns import check_numbers, check_thousands, may_give_copies
from playbench.sheets.grid import Cell, Line, Sheet, filled, transposed
from playbench.sheets.limits import MOST_COPIES
from playbench.sheets.margins import below_titles, without_notes
from playbench.sheets.origins import remember
from playbench.sheets.totals import without_totals
from playbench.sheets.typed import builder

DEFAULT_COUNT = "count"


class Table(NamedTuple):
    columns: dict[str, list[int]]  # each field's positions in a line: several, if its heading repeats
    lines: list[Line]


def read_table(sheet: Sheet, cells: str | None, by: str, fields: Mapping[str, int] | None) -> Table:
    if by not in ("row", "column"):
        raise InputError(f"{sheet.source}: `by` is 'row' or 'column', not {by!r}.")
    block = sheet.block(cells)
    if cells is None and fields is None:
        block = below_titles(block, has_header=by == "row")
    lines = [line for line in (block if by == "row" else transposed(block)) if filled(line)]
    if not lines:
        raise InputError(f"{sheet.source} is empty{f' in {cells}' if cells else ''}.")
    if fields is None:
        return _headed(lines[0], lines[1:])
    rows, columns = sheet.span(cells)
    return _mapped(lines, fields, len(columns if by == "row" else rows), sheet.source)


def only_records(table: Table, count: str | None) -> Table:
    """The table with only its own columns, and without headings, notes and totals."""
    positions = sorted({position for positions in table.columns.values() for position in positions})
    columns = {name: list(map(positions.index, old)) for name, old in table.columns.items()}
    count_at = next(iter(columns.get(field_name(count or DEFAULT_COUNT), [])), None)
    lines = [_unmerged([line[position] for position in positions], count_at if count else None) for line in table.lines]
    return Table(columns, without_totals(without_notes(lines, count_at), columns))


def make_records(table: Table, count: str | None, into: type | None, source: str, *, verbatim: bool) -> list[Any]:
    columns, fields = dict(table.columns), set(getattr(into, "__annotations__", ()))
    if count == DEFAULT_COUNT and count not in columns:
        _refuse_count_by_another_name(table, fields, source)
    counted = _take_count(columns, count, source)
    if not verbatim:
        in_play = [line for line in table.lines if not counted or line[counted[0]].number != 0]
        for name, positions in columns.items():
            cells = [line[position] for line in in_play for position in positions]
            if into is None:
                check_numbers(cells, name)
            if into is None or name in fields:
                check_thousands(cells, name)
    build: Callable[[Line], Any] | None = into and builder(into, columns, source, counted=bool(counted))
    records: list[Any] = []
    for line in table.lines:
        copies = _copies(line[counted[0]], str(count)) if counted else 1
        if len(records) + copies > MOST_COPIES:
            cell = line[counted[0]] if counted else filled(line)[0]
            raise cell.error(f"this takes the table past the limit of {MOST_COPIES:,} records.")
        if build:  # instances may be mutable, so each copy is its own
            made = [build(line) for _ in range(copies)]
        else:
            made = [_record(line, columns, source)] * copies if copies else []
        for record in made[:2]:  # a fault shows in the first copy, or in the second if copies are the fault
            remember(record, line, columns)
        records += made
    return records


def field_name(heading: str) -> str:
    """A heading with no letters, like "#", is kept as it is, for `card["#"]`."""
    return identifier(heading) or heading


def _headed(header: Line, lines: list[Line]) -> Table:
    columns: dict[str, list[int]] = {}
    for position, cell in enumerate(header):
        if not cell.is_blank:
            positions = columns.setdefault(field_name(cell.text()), [])
            if positions and _spelling(first := header[positions[0]]) != _spelling(cell):
                raise cell.error(
                    f"{cell.label!r} and {first.label!r} (cell {first.address}) would both be called "
                    f"{field_name(cell.label)!r}. Rename one of them."
                )
            positions.append(position)
    headed = sorted(position for positions in columns.values() for position in positions)
    _check_strays(header, lines, headed)
    headings = [header[position].content for position in headed]

    def is_record(line: Line) -> bool:
        contents = [line[position].content for position in headed]
        is_header_again = contents == headings and len(headings) > 1
        return not is_header_again and any(content != "" for content in contents)

    return Table(columns, list(filter(is_record, lines)))


def _unmerged(line: Line, count_at: int | None) -> Line:
    """A cell that is merged over several records belongs to each of them."""
    cells = list(line)
    for at, cell in enumerate(line):
        corner = cell.unmerged()
        if corner is cell or corner.is_blank or corner.address in (other.address for other in line):
            continue
        if at == count_at:
            raise corner.error("this count is merged over several records. Give each of them its own.")
        cells[at] = cell._replace(content=corner.content)
    return cells


def _spelling(heading: Cell) -> str:
    return re.sub(r"[\s_]+", "", heading.label.casefold())


def _check_strays(header: Line, lines: list[Line], headed: list[int]) -> None:
    """Refuse a value that touches the table but has no heading. Notes further off are left alone."""
    unheaded = [at + 1 for at in headed if at + 1 < len(header) and header[at + 1].is_blank]
    for line in lines:
        for cell in filled([line[position] for position in unheaded]):
            advice = "Give it one, or name the table's range, like 'A3:D20'."
            if cell.sheet.delimiter:
                advice += f" If a {cell.sheet.delimiter!r} has split a cell, put quotes around that cell."
            raise cell.error(f"{cell.label!r} has no heading. {advice}")


def _mapped(lines: list[Line], fields: Mapping[str, int], length: int, source: str) -> Table:
    for name, number in fields.items():
        if type(number) is not int or not 1 <= number <= length:
            raise InputError(f"{source}: the field {name!r} needs a number from 1 to {length}, not {number!r}.")
    columns = {field_name(name): [number - 1] for name, number in fields.items()}
    # A range may reach past the filled part of the sheet, where a block stops.
    reach = max(fields.values(), default=0)
    padded = [line + [line[-1]._replace(content="")] * (reach - len(line)) for line in lines]
    return Table(columns, [line for line in padded if filled([line[at - 1] for at in fields.values()])])


def _take_count(columns: dict[str, list[int]], count: str | None, source: str) -> list[int]:
    if count is None:
        return []
    if count != DEFAULT_COUNT and field_name(count) not in columns:
        raise InputError(f"{source} has no column {count!r} to count copies by. {nearest(count, columns)}")
    positions = columns.pop(field_name(count), [])
    if len(positions) > 1:
        raise InputError(f"{source} has {len(positions)} {count!r} columns. Rename one, or name a range.")
    return positions


def _refuse_count_by_another_name(table: Table, fields: set[str], source: str) -> None:
    """Passing over it would quietly make a deck with one of each card."""
    first = min((positions[0] for positions in table.columns.values()), default=0)
    names = [line[first] for line in table.lines]
    for name, positions in table.columns.items():
        cells = [line[positions[0]] for line in table.lines]
        if name not in fields and may_give_copies(name, cells, names, table.columns):
            raise InputError(
                f"{source}: does the column {name!r} give the number of copies? If so, head it Count, or pass "
                f"count={name!r}. If not, pass count=None."
            )


def _copies(cell: Cell, heading: str) -> int:
    copies = 1 if cell.is_blank else cell.value(heading)
    if type(copies) is not int or copies < 0:
        raise cell.error(f"{cell.label!r} is not a number of copies: write 0, 1, 2 or more.", heading)
    return copies


def _record(line: Line, columns: dict[str, list[int]], source: str) -> Record:
    values = {}
    for name, positions in columns.items():
        cells = [line[position] for position in positions]
        values[name] = cells[0].value(name) if len(cells) == 1 else [c.value(name) for c in filled(cells)]
    return Record(source, **values)
