"""Finding the file of a level or a course, and splitting it into settings and maps."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from playbench import InputError, nearest, read_text

MAX_TILES_A_SIDE: Final = 64
_MAX_BYTES: Final = 100_000

_JOINERS: Final = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"
"""Emoji and some scripts are spelt with these."""


class LevelFolder:
    """The level or course files that come with a game, and the way to a user's own."""

    def __init__(self, noun: str, folder: Path, ignored_suffix: str = "") -> None:
        self.noun = noun
        self._folder = folder
        self._ignored_suffix = ignored_suffix

    def bundled_files(self) -> dict[str, Path]:
        return {file.stem: file for file in sorted(self._folder.glob("*.txt"))}

    def find(self, wanted: str, folder: Path, others: tuple[str, ...] = ()) -> Path:
        """Return a bundled file, however its name is capitalised or hyphenated; else one from `folder`.

        `others` are names that the game knows besides, and are only suggested.
        """
        bundled = self.bundled_files()
        names = {_normalize_name(name): name for name in bundled}
        for spelling in (_normalize_name(wanted), _normalize_name(wanted).removesuffix(self._ignored_suffix)):
            if spelling in names:
                return bundled[names[spelling]]
        try:
            path = folder / Path(wanted).expanduser()
            for file in (path, Path(f"{path}.txt")):
                if file.is_file():
                    return file
            beside = [str(Path(wanted).parent / file.name) for file in sorted(path.parent.glob("*.txt"))]
        except (OSError, RuntimeError, ValueError):  # no path that this system could have
            beside = []
        advice = nearest(wanted, [*others, *bundled, *beside])
        raise InputError(f"There is no {self.noun} {wanted!r}. {advice}")

    def text_of(self, file: Path) -> str:
        return read_text(file, _MAX_BYTES)


def _normalize_name(name: str) -> str:
    return re.sub(r"[-_\s]", "", name.casefold())


@dataclass(frozen=True)
class TextSpan:
    """A piece of a file. It knows its place, so that an error can point to it."""

    text: str
    file: str
    line: int
    column: int

    def part(self, start: int, end: int) -> "TextSpan":
        """Return some of the text, without the blanks around it."""
        text = self.text[start:end]
        return TextSpan(text.strip(), self.file, self.line, self.column + start + len(text) - len(text.lstrip()))

    def split(self) -> list["TextSpan"]:
        return [self.part(found.start(), found.end()) for found in re.finditer(r"\S+", self.text)]

    def error(self, problem: str) -> Exception:
        error: Exception = InputError(f"{self.file}, line {self.line}, column {self.column}: {problem}")
        return error

    def one_of(self, known: list[str], what: str) -> str:
        """Return the known name that the text spells, in any case."""
        spellings = {name.casefold(): name for name in known}
        spelling = " ".join(self.text.casefold().split())
        if spelling in spellings:
            return spellings[spelling]
        raise self.error(f"{self.text[:40]!r} is not {what}. {nearest(spelling, known)}")

    def number(self, what: str, limit: int) -> int:
        if not re.fullmatch(r"[0-9]{1,9}", self.text) or not 1 <= int(self.text) <= limit:
            raise self.error(f"{what} must be a whole number from 1 to {limit}, not {self.text[:40]!r}.")
        return int(self.text)

    def printable_text(self) -> str:
        return "".join(letter if letter.isprintable() or letter in _JOINERS else " " for letter in self.text)

    def is_entry(self) -> bool:
        """Return whether the line is like "timer: 9", rather than a row of a map."""
        return re.match(r"[A-Za-z][\w\s-]*:", self.text) is not None

    def entry(self) -> tuple["TextSpan", "TextSpan"]:
        colon = self.text.index(":")
        return self.part(0, colon), self.part(colon + 1, len(self.text))


def lines_of(text: str, file: str) -> list[TextSpan]:
    """Return the lines that say something. A comment runs from a semicolon to the end of its line."""
    lines: list[TextSpan] = []
    for number, line in enumerate(re.split(r"\r*\n|\r", text), start=1):
        content = TextSpan(line, file, number, 1).part(0, len(line.partition(";")[0]))
        if content.text:
            lines.append(content)
    return lines


def check_format(entries: list[tuple[TextSpan, TextSpan]], things: str, known: int) -> None:
    """Refuse a file of another format. Call this first, as a later format may have unknown settings and tiles."""
    for name, value in entries:
        if name.text.casefold() == "format" and value.text != str(known):
            raise value.error(f"this Playbench reads {things} of format {known}, not {value.text[:40]!r}.")


def settings_in(
    entries: list[tuple[TextSpan, TextSpan]], known: list[str], what: str = "a setting"
) -> dict[str, TextSpan]:
    """Return the value of each setting by name, refusing one that is unknown or given twice."""
    settings: dict[str, TextSpan] = {}
    for written, value in entries:
        name = written.one_of(known, what)
        if name in settings:
            raise written.error(f"{name} is already set on line {settings[name].line}.")
        settings[name] = value
    return settings


def squares_of(rows: list[TextSpan], signs: str, help_text: str) -> list[TextSpan]:
    """Return a map's tiles, row by row. It must be a rectangle of `signs`."""
    if len(rows) > MAX_TILES_A_SIDE:
        raise rows[MAX_TILES_A_SIDE].error(f"a map may have up to {MAX_TILES_A_SIDE} rows.")
    squares: list[TextSpan] = []
    for row in rows:
        for x, tile in enumerate(row.text):
            square = TextSpan(tile, row.file, row.line, row.column + x)
            if tile not in signs:
                raise square.error(f"{tile!r} is not a tile. {help_text}")
            if x == MAX_TILES_A_SIDE:
                raise square.error(f"a row may have up to {MAX_TILES_A_SIDE} tiles.")
            squares.append(square)
    widths = [len(row.text) for row in rows]
    width = max(widths, key=widths.count)
    for row in rows:
        if len(row.text) != width:
            end = row.part(min(len(row.text), width), len(row.text))
            usual = rows[widths.index(width)].line
            raise end.error(f"the map is ragged: this row has {len(row.text)} tiles, but line {usual} has {width}.")
    return squares
