"""Why rules were not compiled, in a line that says what to change."""

import re
from collections.abc import Mapping

from playbench.core.errors import PlaybenchError
from playbench.playtest.compiler.lowering import Lowered
from playbench.playtest.failures import spoken_place

_ERROR = re.compile(
    r"^(?P<path>.+?\.py):(?P<line>\d+):(?:\d+:)? error: (?P<message>.+?)(?: +\[[a-z-]+\])?$", re.MULTILINE
)

_ADVICE = {
    r'"Player" has no attribute "(\w+)"': (
        r"Declare it in a player class, as in `class Seat(Player): \1: int = 0`, and write Game[Seat]."
    ),
    r'"(\w+)" has no attribute "(\w+)"': r"If that is no misspelling, declare `\2` with its type in the class \1.",
    r'expression has type "float", variable has type "int"': "Start the variable at 0.0, or declare it a float.",
    r'Incompatible value representations|"int", variable has type "float"': "Use either int or float for it, not both.",
    r'list\[None\]|"__setitem__" of "list"|variable has type "None"': (
        "Declare what it may hold, as in `board: list[str | None]`."
    ),
    r'of "[^"]*\| None"|"[^"]*\| None"': "Test for None first, or declare the value `Any`.",
    r"[Mm]ultiple inheritance": "Give the class a single base.",
    r"[Nn]ested class": "Move the class to the top level of the file.",
    r"Incompatible types in assignment": "Give each variable one type, or declare it `Any`.",
    r"": "Change that line, or declare the value `Any`.",
}


class CannotCompileError(PlaybenchError):
    """The run goes on in plain Python."""


def refusal(output: str, compiled: Mapping[str, Lowered]) -> CannotCompileError:
    """The first of mypyc's complaints, at its place in the designer's file."""
    errors = [error for error in _ERROR.finditer(output) if error["path"].replace("\\", "/") in compiled]
    if not errors:
        lines = [line.strip() for line in output.splitlines() if line.strip()]
        last = next((line for line in lines if "error" in line.casefold()), lines[-1] if lines else "no message")
        return CannotCompileError(f"the compiler failed ({last[:200]}). Pass --compile never to skip the attempt.")
    first = min(errors, key=lambda error: (error["path"].startswith("playbench"), int(error["line"])))
    module = compiled[first["path"].replace("\\", "/")]
    place = spoken_place(module.origin, module.line_in_origin(int(first["line"])))
    advice = next(
        found.expand(text) for pattern, text in _ADVICE.items() if (found := re.search(pattern, first["message"]))
    )
    more = f" ({len(errors) - 1} more to come)" if len(errors) > 1 else ""
    return CannotCompileError(f"{place}: {first['message'].rstrip('.')}. {advice}{more}")
