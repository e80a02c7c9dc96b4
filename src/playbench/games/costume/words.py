"""The pieces of a level's file, each of which knows its place, so that a complaint can point to it."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from playbench import InputError


@dataclass(frozen=True)
class Words:
    text: str
    file: str
    line: int
    column: int

    def part(self, start: int, end: int) -> "Words":
        """Some of the text, without the blanks around it."""
        text = self.text[start:end]
        return Words(text.strip(), self.file, self.line, self.column + start + len(text) - len(text.lstrip()))

    def split(self) -> list["Words"]:
        return [self.part(found.start(), found.end()) for found in re.finditer(r"\S+", self.text)]

    def fault(self, problem: str) -> Exception:
        error: Exception = InputError(f"{self.file}, line {self.line}, column {self.column}: {problem}")
        return error

    def one_of(self, known: list[str], what: str) -> str:
        """The known name that the text spells, in any case."""
        spellings = {name.casefold(): name for name in known}
        spelt = " ".join(self.text.casefold().split())
        if spelt in spellings:
            return spellings[spelt]
        close = [repr(spellings[match]) for match in get_close_matches(spelt, spellings)]
        advice = f"Did you mean {' or '.join(close)}?" if close else f"Choose from {', '.join(known)}."
        raise self.fault(f"{self.text[:40]!r} is not {what}. {advice}")

    def number(self, what: str, most: int) -> int:
        if not re.fullmatch(r"[0-9]{1,9}", self.text) or not 1 <= int(self.text) <= most:
            raise self.fault(f"{what} must be a whole number from 1 to {most}, not {self.text[:40]!r}.")
        return int(self.text)


def lines_of(text: str, file: str) -> list[Words]:
    """The lines that say something. A comment runs from a semicolon to the end of its line."""
    lines: list[Words] = []
    for number, line in enumerate(re.split(r"\r*\n|\r", text), start=1):
        said = Words(line, file, number, 1).part(0, len(line.partition(";")[0]))
        if said.text:
            lines.append(said)
    return lines
