"""What `--set` changes: a parameter, a cell such as `Cards.Smithy.cost`, or a strategy's argument such as `hold.at`."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from playbench.bots.factory import BotSpec, extra_parameters, parameters_of
from playbench.core.declarations import Parameter, declarations_of, strategies
from playbench.core.errors import InputError, nearest
from playbench.core.record import identifier
from playbench.loader.parameters import SHEET as PARAMETERS_SHEET
from playbench.loader.parameters import resolve_parameters
from playbench.sheets.changes import CellIndex, NamedCell, NamedRow, WatchedWorkbook, name_of, value_in, with_cells
from playbench.sheets.grid import Content
from playbench.sheets.records import DEFAULT_COUNT
from playbench.sheets.values import coerce_value, simple_type_of
from playbench.sheets.workbook import Workbook

Prepare = Callable[[dict[str, Any], Workbook], object]
"""Runs a game's `prepare` with some parameters and a workbook."""

_indexes: WeakKeyDictionary[Workbook, CellIndex] = WeakKeyDictionary()


class Argument(NamedTuple):
    """One argument of one of the game's strategies."""

    strategy: str
    name: str

    @property
    def key(self) -> str:
        return f"{self.strategy}.{self.name}"


@dataclass(frozen=True)
class Overrides:
    """The cells and the strategies' arguments that a job has changed."""

    cells: dict[str, Any] = field(default_factory=dict)
    """The value of each that differs from the workbook's, by its key."""
    book: Workbook | None = None
    """The workbook with those values, if there are any."""
    arguments: dict[Argument, Any] = field(default_factory=dict)


class NumberCell(NamedTuple):
    """A cell in a column of numbers."""

    key: str
    """What `--set` calls it, such as "Cards.Smithy.cost"."""
    address: str
    value: int | float
    """As the job has it. A blank is 0, or as a count 1."""


class SheetRow(NamedTuple):
    """The row of a workbook that a card was read from."""

    sheet: str
    name: str
    numbers: dict[str, NumberCell]
    """By column, such as "cost"."""
    values: dict[str, Any]
    """The values of all its columns, numbers or not."""


class ChangeResolver:
    """Tells what the keys of `--set` stand for in one game."""

    def __init__(self, game_class: type, book: Workbook, prepare: Prepare, changes: Mapping[str, Any]) -> None:
        self._game_class, self._book, self._prepare, self._changes = game_class, book, prepare, changes
        self._parameters = {identifier(name): name for name in declarations_of(game_class, Parameter)}

    def resolve(self) -> tuple[dict[str, Any], dict[str, Any], Overrides]:
        """Return the changes with their keys properly spelt, every parameter's value, and what else is changed."""
        spelt: dict[str, Any] = {}
        cells: dict[object, tuple[NamedCell, Content]] = {}
        arguments = {}
        for key, value in self._changes.items():
            with _blaming(key):
                target = self.target(key)
                if isinstance(target, NamedCell):
                    cells[target.position] = target, target.content_for(value)
                elif isinstance(target, Argument):
                    arguments[target] = self._argument_value(target, value)
            proper = key if isinstance(target, str) else target.key
            spelt.pop(proper, None)  # the last change to a cell counts, whichever way it is spelt
            spelt[proper] = "" if value is None and isinstance(target, NamedCell) else value
        differing = [
            (named, content)
            for named, content in cells.values()
            if content not in (named.cell.content, named.cell.number) or named.cell.address in named.cell.sheet.formulas
        ]
        book = with_cells(self._book, differing) if differing else None
        parameters = resolve_parameters(self._game_class, book or self._book, self._parameter_changes)
        values = {named.key: value_in(book or self._book, named.cell) for named, _ in differing}
        return spelt, parameters, Overrides(dict(sorted(values.items())), book, arguments)

    def target(self, key: str) -> str | NamedCell | Argument:
        """Return the parameter's name, the cell or the argument that a key stands for."""
        if self._is_parameter(key):
            return self._parameters.get(identifier(key), key)
        first, _, rest = key.partition(".")
        own = strategies(self._game_class)
        strategy = next((name for name in own if identifier(name) == identifier(first)), None)
        declared = parameters_of(own[strategy]) if strategy else {}
        for name in (name for name in declared if strategy and identifier(name) == identifier(rest)):
            return Argument(str(strategy), name)
        if strategy and not any(identifier(sheet) == identifier(first) for sheet in self._book.sheets):
            raise InputError(f"the strategy {strategy!r} has no argument {rest!r}. {nearest(rest, declared)}")
        if self.index.has_sheet_for(key):
            return self._find_cell(key)
        rows = self.index.rows_named(key.rpartition(".")[0])
        known = [*self._book.sheets, *(name for name in own if parameters_of(own[name]))]
        advice = f"Did you mean {rows[0].sheet.name}.{key}?" if rows else nearest(first, known)
        raise InputError(f"the game has no parameter {key!r}, and no sheet or strategy {first!r}. {advice}")

    def setting(self, key: str, parameters: Mapping[str, Any], overrides: Overrides) -> tuple[str, Any]:
        """Return a key as it is properly spelt, and the value that it has. That is None if it has none."""
        with _blaming(key):
            target = self.target(key)
        if isinstance(target, NamedCell):
            return target.key, value_in(overrides.book or self._book, target.cell)
        if isinstance(target, Argument):
            default = _declaration(self._game_class, target).default
            return target.key, overrides.arguments.get(target, None if default is inspect.Parameter.empty else default)
        return target, parameters.get(target)

    def row_of(self, card: object, overrides: Overrides) -> SheetRow | None:
        """Return the row behind a card or its label; None if there is none, or if several may be."""
        rows = self.index.rows_named(card if isinstance(card, str) else name_of(card)) if self._book.sheets else []
        by_place = {(row.sheet.name, *(cells[0].address for cells in row.cells.values())): row for row in rows}
        found = [self._describe(row, overrides.book or self._book) for row in by_place.values()]
        if len(found) > 1 and not isinstance(card, str):
            found = [
                row for row in found if all(getattr(card, at, x.value) == x.value for at, x in row.numbers.items())
            ]
        return found[0] if len(found) == 1 else None

    @property
    def index(self) -> CellIndex:
        """The workbook's cells by name. The first use runs `prepare`, to see how the game reads each sheet."""
        if self._book not in _indexes:
            watched = WatchedWorkbook(self._book)
            with suppress(Exception):  # a change may be what mends it, and if not, the run will report it
                self._prepare(resolve_parameters(self._game_class, watched, self._parameter_changes), watched)
            _indexes[self._book] = CellIndex(watched)
        return _indexes[self._book]

    @property
    def _parameter_changes(self) -> dict[str, Any]:
        return {key: value for key, value in self._changes.items() if self._is_parameter(key)}

    def _is_parameter(self, key: str) -> bool:
        return identifier(key) in self._parameters or not {".", "!"} & set(key)

    def _find_cell(self, key: str) -> NamedCell:
        found = self.index.find(key)
        sheet, _, name = found.key.partition(".")
        if identifier(sheet) == identifier(PARAMETERS_SHEET) and name in map(identifier, self._parameter_changes):
            raise InputError(f"the parameter {name} is changed too, which outranks its cell. Change only one of them.")
        return found

    def _argument_value(self, argument: Argument, value: Any) -> Any:
        declared = _declaration(self._game_class, argument)
        kind = simple_type_of(declared.annotation, ... if declared.default is declared.empty else declared.default)
        return coerce_value(value, kind, argument.name)

    def _describe(self, row: NamedRow, book: Workbook) -> SheetRow:
        values = {column: value_in(book, cells[0]) for column, cells in row.cells.items() if len(cells) == 1}
        numbers = {}
        for column, value in values.items():
            [cell], others = row.cells[column], row.column(column)
            if value == "" and others and all(other.number is not None for other in others):
                value = int(column == DEFAULT_COUNT)
            if type(value) in (int, float) and cell.label not in row.names:
                numbers[column] = NumberCell(self.index.key_of(row, column, cell), cell.address, value)
        return SheetRow(row.sheet.name, row.names[0], numbers, values)


@contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"--set {key}: {error}") from None


# Strategies' arguments


def with_arguments(game_class: type, spec: BotSpec, arguments: Mapping[Argument, Any]) -> BotSpec:
    """Return a spec in which these are the strategies' defaults, also where one only helps another bot."""
    if not arguments:
        return spec
    own = {one.name: value for one, value in arguments.items() if takes_argument(game_class, spec, one)}
    bindings = {
        decision: (function, [own.get(p.name, x) for p, x in zip(extra_parameters(function), given, strict=True)], at)
        for decision, (function, given, at) in (spec.bindings.items() if own else ())
    }
    helpers = {
        name: with_arguments(game_class, one, arguments)
        for name, one in spec.arguments.items()
        if isinstance(one, BotSpec)
    }
    otherwise = spec.otherwise and with_arguments(game_class, spec.otherwise, arguments)
    return replace(spec, bindings=spec.bindings | bindings, arguments=spec.arguments | helpers, otherwise=otherwise)


def takes_argument(game_class: type, spec: BotSpec, argument: Argument) -> bool:
    """Return whether a bot is the argument's strategy, and does not outrank its default, as `hold:20` does."""
    name, *words = spec.label.split(":")
    strategy = strategies(game_class)[argument.strategy]
    if name != argument.strategy or any(one not in strategy.answers.values() for one, _, _ in spec.bindings.values()):
        return False
    given = [key for key, word in zip(parameters_of(strategy), words, strict=False) if "=" not in word]
    given += [identifier(word.partition("=")[0]) for word in words if "=" in word]
    return argument.name not in given or _declaration(game_class, argument).default is inspect.Parameter.empty


def _declaration(game_class: type, argument: Argument) -> inspect.Parameter:
    return parameters_of(strategies(game_class)[argument.strategy])[argument.name]
