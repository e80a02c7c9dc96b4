"""Reading a block of cells as records: headings, counts and typed instances."""

import dataclasses
import inspect
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from difflib import get_close_matches
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, get_type_hints

from playbench.core.errors import InputError, nearest
from playbench.core.record import Record, identifier
from playbench.sheets.grid import MAX_COPIES, Cell, Line, Sheet, filled_cells, remember_origin, transpose
from playbench.sheets.non_records import drop_notes, drop_totals, skip_titles
from playbench.sheets.values import (
    CollectionType,
    coerce_cell,
    collection_of,
    is_accounting_number,
    is_garbled_number,
    is_supported,
)

DEFAULT_COUNT = "count"


_COUNT_WORDS = """counts cont cout coun cnt copies quantity quantities qty qnty amount amt frequency freq multiplicity
    duplicates many pcs anzahl menge stück stückzahl kopien exemplare quantité qté exemplaires nombre nb cantidad copias
    cópias quantidade qtd quantità copie aantal antal määrä ilość liczba počet darab adet количество кол копии
    枚数 数量 张数 張數 個数 매수 수량"""
_COUNT_HEADINGS = ("count", "copies", "quantity")
_NUMBER_WORDS = {"number", "num", "no", "nr", "n"}
_FILLERS = re.compile(
    r"cards?|tiles?|decks?|box|game|set|print|total|how|of|in|per|the|to|de|d|s|der|karten|cart[ea]s|во"
)
_EFFECT = re.compile(r"effect|resolver|action|ability|resource")

NAME_HEADINGS = ("name", "title", "id", "label")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")
_WITH_UNIT = re.compile(r"-?[0-9.,]+ (\w+)")
_PLACEHOLDER = re.compile(
    r"n\.?/?a\.?|nan|null|nil|[+-]?inf(inity)?|tb[acd]|to ?do|[-?\N{EN DASH}\N{EM DASH}]+|###+", re.IGNORECASE
)

_TYPO_SIMILARITY = 0.75


class RecordBlock(NamedTuple):
    """A table: the positions of its fields, and a line of cells for each record."""

    columns: dict[str, list[int]]  # each field's positions in a line: several, if its heading repeats
    lines: list[Line]


def read_table(sheet: Sheet, cells: str | None, by: str, fields: Mapping[str, int] | None) -> RecordBlock:
    """Return the table in a range of a sheet, named by its headings or else by `fields`."""
    if by not in ("row", "column"):
        raise InputError(f"{sheet.source}: `by` is 'row' or 'column', not {by!r}.")
    block = sheet.block(cells)
    if cells is None and fields is None:
        block = skip_titles(block, has_header=by == "row")
    lines = [line for line in (block if by == "row" else transpose(block)) if filled_cells(line)]
    if not lines:
        raise InputError(f"{sheet.source} is empty{f' in {cells}' if cells else ''}.")
    if fields is None:
        return _block_from_header(lines[0], lines[1:])
    rows, columns = sheet.span(cells)
    return _block_from_fields(lines, fields, len(columns if by == "row" else rows), sheet.source)


def make_records(table: RecordBlock, count: str | None, into: type | None, source: str, *, verbatim: bool) -> list[Any]:
    """Return the records of a table, each as often as its count says."""
    columns, fields = dict(table.columns), set(getattr(into, "__annotations__", ()))
    if count == DEFAULT_COUNT and count not in columns:
        _refuse_count_by_another_name(table, fields, source)
    count_columns = _pop_count_column(columns, count, source)
    if not verbatim:
        in_play = [line for line in table.lines if not count_columns or line[count_columns[0]].number != 0]
        for name, positions in columns.items():
            cells = [line[position] for line in in_play for position in positions]
            if into is None:
                _check_numbers(cells, name)
            if into is None or name in fields:
                _check_thousands(cells, name)
    build: Callable[[Line], Any] | None = into and _instance_builder(
        into, columns, source, has_count=bool(count_columns)
    )
    records: list[Any] = []
    for line in table.lines:
        copies = _read_copies(line[count_columns[0]], str(count)) if count_columns else 1
        if len(records) + copies > MAX_COPIES:
            cell = line[count_columns[0]] if count_columns else filled_cells(line)[0]
            raise cell.error(f"this takes the table past the limit of {MAX_COPIES:,} records.")
        if build:  # instances may be mutable, so each copy is its own
            made = [build(line) for _ in range(copies)]
        else:
            made = [_make_record(line, columns, source)] * copies if copies else []
        for record in made[:2]:  # a fault shows in the first copy, or in the second if copies are the fault
            remember_origin(record, line, columns)
        records += made
    return records


def field_name(heading: str) -> str:
    """Return the attribute for a heading. One with no letters, like "#", is kept as it is, for `card["#"]`."""
    return identifier(heading) or heading


def _block_from_header(header: Line, lines: list[Line]) -> RecordBlock:
    columns: dict[str, list[int]] = {}
    for position, cell in enumerate(header):
        if not cell.is_blank:
            positions = columns.setdefault(field_name(cell.text()), [])
            if positions and _normalize_heading(first := header[positions[0]]) != _normalize_heading(cell):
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

    return RecordBlock(columns, list(filter(is_record, lines)))


def _fill_merged(line: Line, count_at: int | None) -> Line:
    """Return a line in which a cell that is merged over several records has its value."""
    cells = list(line)
    for at, cell in enumerate(line):
        corner = cell.merge_origin()
        if corner is cell or corner.is_blank or corner.address in (other.address for other in line):
            continue
        if at == count_at:
            raise corner.error("this count is merged over several records. Give each of them its own.")
        cells[at] = cell._replace(content=corner.content)
    return cells


def _normalize_heading(heading: Cell) -> str:
    return re.sub(r"[\s_]+", "", heading.label.casefold())


def _check_strays(header: Line, lines: list[Line], headed: list[int]) -> None:
    """Refuse a value that touches the table but has no heading. Notes further off are left alone."""
    unheaded = [at + 1 for at in headed if at + 1 < len(header) and header[at + 1].is_blank]
    for line in lines:
        for cell in filled_cells([line[position] for position in unheaded]):
            advice = "Give it one, or name the table's range, like 'A3:D20'."
            if cell.sheet.delimiter:
                advice += f" If a {cell.sheet.delimiter!r} has split a cell, put quotes around that cell."
            raise cell.error(f"{cell.label!r} has no heading. {advice}")


def _block_from_fields(lines: list[Line], fields: Mapping[str, int], length: int, source: str) -> RecordBlock:
    for name, number in fields.items():
        if type(number) is not int or not 1 <= number <= length:
            raise InputError(f"{source}: the field {name!r} needs a number from 1 to {length}, not {number!r}.")
    columns = {field_name(name): [number - 1] for name, number in fields.items()}
    # A range may reach past the filled part of the sheet, where a block stops.
    reach = max(fields.values(), default=0)
    padded = [line + [line[-1]._replace(content="")] * (reach - len(line)) for line in lines]
    return RecordBlock(columns, [line for line in padded if filled_cells([line[at - 1] for at in fields.values()])])


def _pop_count_column(columns: dict[str, list[int]], count: str | None, source: str) -> list[int]:
    if count is None:
        return []
    if count != DEFAULT_COUNT and field_name(count) not in columns:
        raise InputError(f"{source} has no column {count!r} to count copies by. {nearest(count, columns)}")
    positions = columns.pop(field_name(count), [])
    if len(positions) > 1:
        raise InputError(f"{source} has {len(positions)} {count!r} columns. Rename one, or name a range.")
    return positions


def _refuse_count_by_another_name(table: RecordBlock, fields: set[str], source: str) -> None:
    """Refuse a column that may give the number of copies, since ignoring it would make one of each card."""
    first = min((positions[0] for positions in table.columns.values()), default=0)
    names = [line[first] for line in table.lines]
    for name, positions in table.columns.items():
        cells = [line[positions[0]] for line in table.lines]
        if name not in fields and _may_give_copies(name, cells, names, table.columns):
            raise InputError(
                f"{source}: does the column {name!r} give the number of copies? If so, head it Count, or pass "
                f"count={name!r}. If not, pass count=None."
            )


def _read_copies(cell: Cell, heading: str) -> int:
    copies = 1 if cell.is_blank else cell.value(heading)
    if type(copies) is not int or copies < 0:
        raise cell.error(f"{cell.label!r} is not a number of copies: write 0, 1, 2 or more.", heading)
    return copies


def _make_record(line: Line, columns: dict[str, list[int]], source: str) -> Record:
    values = {}
    for name, positions in columns.items():
        cells = [line[position] for position in positions]
        values[name] = cells[0].value(name) if len(cells) == 1 else [c.value(name) for c in filled_cells(cells)]
    return Record(source, **values)


# Checks on a column.


def _may_give_copies(name: str, cells: Line, first_column: Line, headings: Collection[str]) -> bool:
    """Return whether a column is headed like "No. of copies", and holds numbers that could be those."""
    words = [word for word in re.split(r"[\d_]+", name) if word]
    meaningful = [word for word in words if not _FILLERS.fullmatch(word) and word not in _NUMBER_WORDS]
    numbers = [cell.number for cell in filled_cells(cells) if cell.number is not None]
    if not numbers or any(type(number) is not int or number < 0 for number in numbers):
        return False
    if words in (["amount"], ["amt"]):  # it may as well be the size of a card's effect
        return 2 * len(numbers) > len(cells) and not any(map(_EFFECT.search, headings))
    if meaningful:
        return "copies" in meaningful or all(map(_means_copies, meaningful))
    if {"of", "in", "per"} & set(words) and {"card", "cards", "deck", "box"} & set(words):
        return True
    # "Number" may as well be the one on the card. Then it counts upwards, or tells cards of one name apart.
    tells_apart = len({cell.label for cell in first_column}) < len(first_column) or cells == first_column
    counts_up = all(earlier < later for earlier, later in pairwise(numbers))
    return (name == "#" or name in _NUMBER_WORDS) and not tells_apart and not counts_up and max(numbers) < 100


def _means_copies(word: str) -> bool:
    is_misspelt = sorted(word) in map(sorted, _COUNT_HEADINGS) or get_close_matches(
        word, _COUNT_HEADINGS[1:], cutoff=0.87
    )
    return word in ("count", *_COUNT_WORDS.split()) or bool(is_misspelt)


def _check_numbers(cells: Iterable[Cell], heading: str) -> None:
    """Refuse "$3", "(3)", "n/a" or "1O" in a column of numbers. Text such as "X", "K" or "2d6" is taken as meant."""
    given = filled_cells(list(cells))
    texts = [cell for cell in given if cell.number is None]
    numbers = len(given) - len(texts)
    units = {unit and unit[1] for unit in (_WITH_UNIT.fullmatch(cell.label) for cell in texts)}
    expects_numbers = numbers >= len(texts) or (len(texts) > 1 and len(units) == 1 and None not in units)
    odd = [
        cell
        for cell in texts
        if is_accounting_number(cell.label)
        or (numbers and _PLACEHOLDER.fullmatch(cell.label))
        or (expects_numbers and is_garbled_number(cell.label))
    ]
    if odd and heading not in NAME_HEADINGS and len(texts) - len(odd) < len(given) / 2:
        raise _not_a_number(odd[0], heading)


def _check_thousands(cells: Iterable[Cell], heading: str) -> None:
    """Refuse "1.234" in a column whose other numbers are whole and in the hundreds."""
    numbers = [(cell, number) for cell in cells if (number := cell.number) is not None]
    fractions = [cell for cell, number in numbers if isinstance(number, float)]
    are_grouped = all(isinstance(cell.content, str) and _GROUPED.fullmatch(cell.content) for cell in fractions)
    if fractions and are_grouped and any(isinstance(number, int) and abs(number) >= 100 for _, number in numbers):
        text = fractions[0].label
        raise fractions[0].error(f"{text!r} is ambiguous. Write {text.replace('.', '')} or {text}0.", heading)


def check_settings(settings: Mapping[str, Cell]) -> None:
    """Refuse a value like "$3", "(3)" or "n/a". With no column to go by, "Level 3" is taken as meant."""
    for name, cell in settings.items():
        if name not in NAME_HEADINGS and (is_accounting_number(cell.label) or _PLACEHOLDER.fullmatch(cell.label)):
            raise _not_a_number(cell, name)


def check_amounts(cells: Line) -> None:
    """Refuse "$3" or "(3)" in a block of numbers. In a map, "-" and "?" are squares."""
    given = filled_cells(cells)
    odd = [cell for cell in given if isinstance(cell.content, str) and is_accounting_number(cell.content)]
    if odd and 2 * (len(odd) + sum(cell.number is not None for cell in given)) > len(given):
        raise _not_a_number(odd[0])


def _not_a_number(cell: Cell, heading: str = "") -> InputError:
    return cell.error(
        f"{cell.label!r} would be read as text, where a number seems to be meant. Write a plain number, "
        "like 3 or -1.5. If it is meant as text, pass verbatim=True.",
        heading,
    )


# Typed records.


def _instance_builder(
    into: type, columns: dict[str, list[int]], source: str, *, has_count: bool
) -> Callable[[Line], Any]:
    """Check the columns against the class's fields, and return a function from a line to an instance."""
    hints = _field_types(into)
    has_default = {name: p.default is not p.empty for name, p in inspect.signature(into).parameters.items()}
    spare = columns.keys() - map(identifier, hints)
    present = {}
    for name, hint in hints.items():
        field = f"{into.__name__}.{name}"
        if positions := columns.get(identifier(name)):
            _check_hint(hint, len(positions), field, source)
            present[name] = positions
        elif has_count and name == "count":
            raise InputError(f"{source}: the count column makes copies. To fill {field}, pass count=None.")
        elif not has_default[name] or any(_may_mean(column, identifier(name)) for column in spare):
            alike = [f"Did you mean {column!r}?" for column in sorted(spare) if _may_mean(column, identifier(name))]
            advice = alike[0] if alike else nearest(name, [column for column in columns if column in spare] or columns)
            raise InputError(f"{source} has no column {name!r} for {field}. {advice}")

    def build(line: Line) -> Any:
        values = {}
        for name, positions in present.items():
            cells = [line[position] for position in positions]
            if filled_cells(cells) or not has_default[name]:
                values[name] = _field_value(cells, hints[name], name)
        try:
            return into(**values)
        except ValueError as error:  # from the designer's own checks, in __post_init__
            raise filled_cells(line)[0].error(f"{into.__name__} refused this record: {error}") from error

    return build


def _may_mean(heading: str, field: str) -> bool:
    """Return whether a heading is a field's name misspelt, with another word, or as initials: "Cost (gold)", "HP"."""
    words, initials = heading.split("_"), "".join(word[:1] for word in field.split("_"))
    is_reworded = {*field.split("_")} <= {*words} or heading == initials or field == "".join(w[:1] for w in words)
    return is_reworded or bool(get_close_matches(field, [heading], cutoff=_TYPO_SIMILARITY))


def _field_types(into: type) -> dict[str, Any]:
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
    items = filled_cells(cells)
    collection = collection_of(hint) or CollectionType(list, (Any, ...))
    hints = cells[0].read(lambda *_: collection.item_hints(len(items)), name)
    return collection.kind(
        cell.read(partial(coerce_cell, inner), name) for cell, inner in zip(items, hints, strict=True)
    )


def only_records(table: RecordBlock, count: str | None) -> RecordBlock:
    """Return the table with only its own columns, and without headings, notes and totals."""
    positions = sorted({position for positions in table.columns.values() for position in positions})
    columns = {name: list(map(positions.index, old)) for name, old in table.columns.items()}
    count_at = next(iter(columns.get(field_name(count or DEFAULT_COUNT), [])), None)
    lines = [
        _fill_merged([line[position] for position in positions], count_at if count else None) for line in table.lines
    ]
    return RecordBlock(columns, drop_totals(drop_notes(lines, count_at), columns))
