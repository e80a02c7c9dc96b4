"""A game's parameters: the default in its class, then its workbook's Parameters sheet, then `--set`."""

import inspect
from collections.abc import Mapping
from typing import Any

from playbench.core.errors import InputError, nearest
from playbench.core.fields import Parameter, declared
from playbench.core.record import identifier
from playbench.sheets.kinds import fitted, kind_of
from playbench.sheets.workbook import Workbook, setting_cells

SHEET = "Parameters"


def resolve_parameters(game_class: type, book: Workbook, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Every parameter's value. Text among the `changes` is read as a sheet's cell would be."""
    parameters = declared(game_class, Parameter)
    names = {identifier(name): name for name in parameters}
    values = {name: parameter.default for name, parameter in parameters.items()}

    def assign(key: str, value: Any, place: str) -> None:
        if (name := names.get(identifier(key))) is None:
            raise InputError(f"{place}: the game has no parameter {key!r}. {nearest(key, parameters)}")
        kind = _kind(game_class, name, parameters[name])
        values[name] = _allowed(fitted(value, kind, f"{place}: {name}"), parameters[name], f"{place}: {name}")

    has_sheet = any(identifier(sheet) == identifier(SHEET) for sheet in book.sheets)
    if has_sheet or (SHEET in book and any(value is ... for value in values.values())):
        for key, (value, place) in setting_cells(book, SHEET).items():
            if value != "" or identifier(key) not in names:  # a blank cell leaves the default
                assign(key, value, place)
    for key, value in changes.items():
        assign(key, value, f"--set {key}")
    for name, value in values.items():
        if value is ...:
            raise InputError(
                f"The parameter {name!r} has no value. Give it one in the workbook's {SHEET} sheet, with "
                f"--set {name}=VALUE, or as a default: param(VALUE)."
            )
    return values


def _kind(game_class: type, name: str, parameter: Parameter) -> type | None:
    annotations = (inspect.get_annotations(base) for base in game_class.__mro__)
    return kind_of(next((found[name] for found in annotations if name in found), ""), parameter.default)


def _allowed(value: Any, parameter: Parameter, what: str) -> Any:
    if parameter.among is not None and value not in parameter.among:
        raise InputError(f"{what} cannot be {value!r}. {nearest(str(value), map(str, parameter.among))}")
    if isinstance(value, int | float):
        if parameter.low is not None and value < parameter.low:
            raise InputError(f"{what} must be at least {parameter.low}, not {value}.")
        if parameter.high is not None and value > parameter.high:
            raise InputError(f"{what} must be at most {parameter.high}, not {value}.")
    return value
