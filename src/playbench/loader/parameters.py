"""A game's parameters: the default in its class, then its workbook's Parameters sheet, then `--set`."""

import inspect
import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any

from playbench.core.declarations import Parameter, declarations_of
from playbench.core.errors import InputError, nearest
from playbench.core.record import identifier
from playbench.sheets.settings import read_settings
from playbench.sheets.values import coerce_value, is_accounting_number, simple_type_of
from playbench.sheets.workbook import Workbook, setting_cells

SHEET = "Parameters"


def resolve_parameters(game_class: type, book: Workbook, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Return every parameter's value: its default, overridden by the Parameters sheet, and then by `changes`.

    Text among the `changes` is read as a sheet's cell would be.
    """
    parameters = declarations_of(game_class, Parameter)
    names = {identifier(name): name for name in parameters}
    values = {name: parameter.default for name, parameter in parameters.items()}

    def assign(key: str, value: Any, place: str) -> None:
        if (name := names.get(identifier(key))) is None:
            raise InputError(f"{place}: the game has no parameter {key!r}. {nearest(key, parameters)}")
        kind = _kind(game_class, name, parameters[name])
        values[name] = _check_allowed(
            coerce_value(value, kind, f"{place}: {name}"), parameters[name], f"{place}: {name}"
        )

    has_sheet = any(identifier(sheet) == identifier(SHEET) for sheet in book.sheets)
    if has_sheet or (SHEET in book and any(value is ... for value in values.values())):
        overridden = set(map(identifier, changes))
        for key, cell in setting_cells(book, SHEET).items():
            name = names.get(identifier(key))
            if name is None or not cell.is_blank:
                assign(key, cell.value(key), cell.place)
                if name and _kind(game_class, name, parameters[name]) is None and is_accounting_number(cell.label):
                    raise cell.error(f"write {cell.label!r} as a plain number, or declare {name} a str.")
            elif key not in overridden and values[name] not in ("", None):
                raise cell.error(f"{name} is blank. Give it a value, or delete its row to use the game's default.")
    elif parameters:
        _refuse_sheet_by_another_name(book, names)
    for key, value in changes.items():
        assign(key, value, f"--set {key}")
    for name, value in values.items():
        if value is ...:
            raise InputError(
                f"The parameter {name!r} has no value. Give it one in the workbook's {SHEET} sheet, with "
                f"--set {name}=VALUE, or as a default: param(VALUE)."
            )
    return values


def _refuse_sheet_by_another_name(book: Workbook, names: Collection[str]) -> None:
    """Refuse a sheet that seems to set parameters. Passing over it would quietly play with the defaults."""
    for sheet in book._contents.sheets:
        arguments = re.findall(r"[^\W\d_]+", sheet.name.casefold())
        is_named_alike = any(
            word.startswith("param") or get_close_matches(word, [SHEET.casefold()], cutoff=0.75) for word in arguments
        )
        try:
            settings = read_settings(sheet) if is_named_alike or len(sheet.rows) < 20 + 3 * len(names) else {}
        except InputError:
            settings = {cell.label: cell for line in sheet.block() for cell in line} if is_named_alike else {}
        given = [key for key in settings if get_close_matches(identifier(key), names, cutoff=0.85)]
        if given and (is_named_alike or 2 * len(given) > len(settings)):
            raise InputError(
                f"{sheet.source} seems to set the parameter {given[0]!r}, but only a sheet called {SHEET} does that. "
                f"Rename it {SHEET}{'.csv' * bool(sheet.delimiter)}. If it is for something else, add a sheet of "
                "that name."
            )


def _kind(game_class: type, name: str, parameter: Parameter) -> type | None:
    annotations = (inspect.get_annotations(base) for base in game_class.__mro__)
    return simple_type_of(next((found[name] for found in annotations if name in found), ""), parameter.default)


def _check_allowed(value: Any, parameter: Parameter, what: str) -> Any:
    if parameter.among is not None and value not in parameter.among:
        raise InputError(f"{what} cannot be {value!r}. {nearest(str(value), map(str, parameter.among))}")
    if isinstance(value, int | float):
        if parameter.low is not None and value < parameter.low:
            raise InputError(f"{what} must be at least {parameter.low}, not {value}.")
        if parameter.high is not None and value > parameter.high:
            raise InputError(f"{what} must be at most {parameter.high}, not {value}.")
    return value
