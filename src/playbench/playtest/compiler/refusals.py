"""Why rules were not compiled, in a line that says what to change."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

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


class Complaint(NamedTuple):
    path: str
    """Within the source tree."""
    origin: Path
    line: int
    """In `origin`."""
    message: str

    @property
    def advice(self) -> str:
        found = ((re.search(pattern, self.message), text) for pattern, text in _ADVICE.items())
        return next(match.expand(text) for match, text in found if match)


class CannotCompileError(PlaybenchError):
    """The run goes on in plain Python."""

    complaints: Sequence[Complaint] = ()
    """Those of mypyc, if it got so far."""


def refusal(output: str, compiled: Mapping[str, Lowered]) -> CannotCompileError:
    """The first of mypyc's complaints, at its place in the designer's file."""
    errors = [
        (error["path"].replace("\\", "/"), int(error["line"]), error["message"]) for error in _ERROR.finditer(output)
    ]
    complaints = [
        Complaint(path, compiled[path].origin, compiled[path].line_in_origin(line), message.rstrip("."))
        for path, line, message in errors
        if path in compiled
    ]
    if not complaints:
        lines = [line.strip() for line in output.splitlines() if line.strip()]
        last = next((line for line in lines if "error" in line.casefold()), lines[-1] if lines else "no message")
        return CannotCompileError(f"the compiler failed ({last[:200]}). Pass --compile never to skip the attempt.")
    complaints.sort(key=lambda one: (one.path.startswith("playbench"), one.line))
    first = complaints[0]
    more = f" ({len(complaints) - 1} more to come)" if len(complaints) > 1 else ""
    place = spoken_place(first.origin, first.line)
    error = CannotCompileError(f"{place}: {first.message}. {first.advice}{more}")
    error.complaints = complaints
    return error
