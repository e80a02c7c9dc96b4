"""Holding a value from a command line or a sheet to the type that the rules declare for it."""

import math
from typing import Any

from playbench.core.errors import InputError
from playbench.sheets.cells import convert

_WORDS: dict[type, str] = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list such as [1, 2]",
    tuple: "a list such as [1, 2]",
}


def kind_of(annotation: object, default: object) -> type | None:
    """The simple type that an annotation names, else that of the default. None if anything goes."""
    spelt = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    for kind in _WORDS:
        if spelt.partition("[")[0] == kind.__name__:
            return kind
    return type(default) if type(default) in _WORDS and spelt in ("", "_empty") else None


def fitted(value: Any, kind: type | None, what: str) -> Any:
    """`value` as a `kind`, if nothing is lost that way. Text is read as a sheet's cell would be."""
    if isinstance(value, str) and kind is not str:
        try:
            value = convert(value, "either" if kind is int else ".")  # 1.000 is no way to write 1
        except InputError as error:
            raise InputError(f"{what}: {error}") from None
    is_number = isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)
    if kind is None or (type(value) is kind and kind is not float):
        return value
    if is_number and (
        kind in (float, str) or (kind is int and value == int(value)) or (kind is bool and value in (0, 1))
    ):
        return kind(value)
    if kind is bool and str(value).casefold() in ("yes", "no", "on", "off"):
        return str(value).casefold() in ("yes", "on")
    if kind in (list, tuple) and isinstance(value, list | tuple):
        return kind(value)
    advice = " To allow fractions, declare it a float." if kind is int and is_number else ""
    raise InputError(f"{what} must be {_WORDS[kind]}, not {value!r}.{advice}")
