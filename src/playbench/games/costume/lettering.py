"""The puzzle in lines of text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from playbench.games.costume.level import OBJECT, START, Door, Input

if TYPE_CHECKING:
    from playbench.games.costume.rules import Costume

CLONE: Final = "&"


def spell(game: Costume) -> str:
    """The map in the signs of a level's file, and beside it the state of each letter."""
    level, on = game.layout, game.inputs_on(game.at)
    signs = list(level.tiles)
    for square in game.objects:
        signs[square] = OBJECT
    if game.clone is not None:
        signs[game.clone] = CLONE
    signs[game.at] = START
    rows = [" ".join(signs[start : start + level.width]) for start in range(0, len(signs), level.width)]
    notes = [f"{START} {status(game)}"]
    notes += [f"{letter} {input_words(game, device, on)}" for letter, device in level.inputs.items()]
    notes += [f"{letter} {door_words(game, door, on)}" for letter, door in level.doors.items()]
    if game.is_won() and level.next_level:
        notes.append(f"Next level: {level.next_level}")
    rows += [" " * len(rows[0])] * (len(notes) - len(rows))
    notes += [""] * (len(rows) - len(notes))
    return "\n".join(f"{row}   {note}".rstrip() for row, note in zip(rows, notes, strict=True))


def status(game: Costume) -> str:
    return f"costume: {game.costume}" + (", carrying" if game.is_carrying else "")


def input_words(game: Costume, device: Input, on: str) -> str:
    if device.letter in game.ticking:
        return f"{device.kind}: on for {game.ticking[device.letter]} s"
    return f"{device.kind}: {'on' if device.letter in on else 'off'}"


def door_words(game: Costume, door: Door, on: str) -> str:
    kind = "exit" if door.letter == game.layout.exit_door.letter else "door"
    return f"{kind} ({door.link() or 'unlinked'}): {'open' if door.opens(on) else 'shut'}"
