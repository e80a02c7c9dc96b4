"""A level from its file, which holds settings, a map, and a legend for the map's letters."""

import re
from pathlib import Path
from typing import Final

from playbench import InputError
from playbench.games.costume.level import (
    ABYSS,
    COSTUMES,
    CRACK,
    FLOOR,
    INPUTS,
    OBJECT,
    START,
    WALL,
    Door,
    Input,
    Level,
)
from playbench.games.costume.shelf import bundled_levels, find_level, text_of
from playbench.games.costume.words import Words, lines_of

FORMAT: Final = 1
MOST_TILES_A_SIDE: Final = 64
LONGEST_TIMER: Final = 999
USUAL_TIMER: Final = 3

_SETTINGS: Final = ["format", "title", "costumes", "start", "ban", "timer", "next"]
_SIGNS: Final = WALL + FLOOR + CRACK + ABYSS + START + OBJECT
_TILES_ARE: Final = (
    "A map has # wall, . floor, % cracked wall, ~ abyss, @ start, * heavy object, a-z inputs and A-Z doors. "
    "A setting has a colon, as in 'timer: 9', and a comment starts with a semicolon."
)


def load_level(wanted: str) -> Level:
    """`wanted` is a bundled level's name, or a path."""
    file = find_level(wanted, Path())
    lines = lines_of(text_of(file), str(file))
    entries = [_entry(line) for line in lines if _is_entry(line)]
    _check_format(entries)
    settings = _settings([entry for entry in entries if len(entry[0].text) > 1])
    rows = [line for line in lines if not _is_entry(line)]
    if not rows:
        raise Words("", str(file), lines[-1].line if lines else 1, 1).fault(f"the level has no map. {_TILES_ARE}")
    squares = _squares(rows)
    tiles = "".join(square.text for square in squares)
    if START not in tiles:
        raise rows[0].fault(f"the map has no start. Put {START} on a square.")
    legend = _legend([entry for entry in entries if len(entry[0].text) == 1], squares)
    inputs = {
        letter: Input(letter, words.one_of(INPUTS, "an input (doors have capital letters)"), tiles.index(letter))
        for letter, words in legend.items()
        if letter.islower()
    }
    doors = {
        letter: _door(letter, tiles.index(letter), words, inputs)
        for letter, words in legend.items()
        if letter.isupper()
    }
    ring = _ring(settings)
    return Level(
        title=_title(settings["title"]) if "title" in settings else file.stem,
        width=len(rows[0].text),
        tiles=tiles.replace(START, FLOOR).replace(OBJECT, FLOOR),
        inputs=inputs,
        doors=doors,
        exit_door=doors[_exit_letter(legend, rows[0])],
        start=tiles.index(START),
        objects=[square for square in range(len(tiles)) if tiles[square] == OBJECT],
        ring=ring,
        first_costume=settings["start"].one_of(ring, "a costume of this level") if "start" in settings else ring[0],
        timer=settings["timer"].number("timer", LONGEST_TIMER) if "timer" in settings else USUAL_TIMER,
        next_level=_next_level(settings["next"], file.parent) if "next" in settings else "",
    )


# Settings.


def _is_entry(line: Words) -> bool:
    return re.match(r"[A-Za-z][\w\s-]*:", line.text) is not None


def _entry(line: Words) -> tuple[Words, Words]:
    colon = line.text.index(":")
    return line.part(0, colon), line.part(colon + 1, len(line.text))


def _check_format(entries: list[tuple[Words, Words]]) -> None:
    """This comes first, as a later format may have settings and tiles that this one lacks."""
    for name, value in entries:
        if name.text.casefold() == "format" and value.text != str(FORMAT):
            raise value.fault(f"this Playbench reads levels of format {FORMAT}, not {value.text[:40]!r}.")


def _settings(entries: list[tuple[Words, Words]]) -> dict[str, Words]:
    settings: dict[str, Words] = {}
    for written, value in entries:
        name = written.one_of(_SETTINGS, "a setting")
        if name in settings:
            raise written.fault(f"{name} is already set on line {settings[name].line}.")
        settings[name] = value
    return settings


def _title(words: Words) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in words.text)


def _ring(settings: dict[str, Words]) -> list[str]:
    offered = settings["costumes"].number("costumes", len(COSTUMES)) if "costumes" in settings else len(COSTUMES)
    banned = settings["ban"].one_of(COSTUMES, "a costume") if "ban" in settings else ""
    ring = [costume for costume in COSTUMES[:offered] if costume != banned]
    if not ring:
        raise settings["ban"].fault("this bans the level's only costume.")
    return ring


def _next_level(words: Words, folder: Path) -> str:
    try:
        file = find_level(words.text, folder)
    except InputError as error:
        raise words.fault(f"this leads nowhere. {error}") from None
    return file.stem if file in bundled_levels().values() else str(file)


# The map.


def _squares(rows: list[Words]) -> list[Words]:
    if len(rows) > MOST_TILES_A_SIDE:
        raise rows[MOST_TILES_A_SIDE].fault(f"a map may have up to {MOST_TILES_A_SIDE} rows.")
    squares: list[Words] = []
    for row in rows:
        for x, tile in enumerate(row.text):
            square = Words(tile, row.file, row.line, row.column + x)
            if tile not in _SIGNS and not (tile.isascii() and tile.isalpha()):
                raise square.fault(f"{tile!r} is not a tile. {_TILES_ARE}")
            if x == MOST_TILES_A_SIDE:
                raise square.fault(f"a row may have up to {MOST_TILES_A_SIDE} tiles.")
            squares.append(square)
    widths = [len(row.text) for row in rows]
    width = max(widths, key=widths.count)
    for row in rows:
        if len(row.text) != width:
            end = row.part(min(len(row.text), width), len(row.text))
            usual = rows[widths.index(width)].line
            raise end.fault(f"the map is ragged: this row has {len(row.text)} tiles, but line {usual} has {width}.")
    return squares


# The legend.


def _legend(entries: list[tuple[Words, Words]], squares: list[Words]) -> dict[str, Words]:
    """What is said of each letter. Each must be once in the legend and once on the map."""
    marked: dict[str, Words] = {}
    for square in squares:
        if square.text in marked:
            first = marked[square.text]
            raise square.fault(f"{square.text!r} is already on line {first.line}, column {first.column}.")
        if square.text.isalpha() or square.text == START:
            marked[square.text] = square
    legend: dict[str, Words] = {}
    for letter, meaning in entries:
        if letter.text in legend:
            raise letter.fault(f"{letter.text!r} is already explained on line {legend[letter.text].line}.")
        if letter.text not in marked:
            raise letter.fault(f"{letter.text!r} is not on the map.")
        legend[letter.text] = meaning
    for tile, square in marked.items():
        if tile != START and tile not in legend:
            example = "lever" if tile.islower() else "door a"
            raise square.fault(f"the tile {tile!r} is unknown. Say what it is, in a line like '{tile}: {example}'.")
    return legend


def _door(letter: str, square: int, meaning: Words, inputs: dict[str, Input]) -> Door:
    """From words like "door a AND b"."""
    words = meaning.split() or [meaning]
    words[0].one_of(["door", "exit"], "a door (inputs have small letters)")
    linked, gate = "", ""
    for position, word in enumerate(words[1:]):
        if position % 2:
            joint = word.one_of(["AND", "OR"], "a word that joins inputs")
            if gate and gate != joint:
                raise word.fault("a door has AND or OR, but not both.")
            if word is words[-1]:
                raise word.fault(f"{joint} must be followed by an input.")
            gate = joint
        elif word.text not in inputs:
            known = f"The inputs are {', '.join(sorted(inputs))}." if inputs else "The level has no inputs."
            raise word.fault(f"the door {letter} is linked to {word.text[:40]!r}, which is not an input. {known}")
        elif word.text in linked:
            raise word.fault(f"the door {letter} is already linked to {word.text!r}.")
        else:
            linked += word.text
    return Door(letter, square, linked, gate != "OR")


def _exit_letter(legend: dict[str, Words], first_row: Words) -> str:
    exits = [letter for letter, meaning in legend.items() if meaning.text.casefold().startswith("exit")]
    if not exits:
        raise first_row.fault("the map has no exit. Put E on a square, and add a line like 'E: exit a'.")
    if len(exits) > 1:
        raise legend[exits[1]].fault(f"the level already has an exit, {exits[0]}.")
    return exits[0]
