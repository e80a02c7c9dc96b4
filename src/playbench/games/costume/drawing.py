"""The costume puzzle as a picture and as text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from playbench import Picture
from playbench.games._drawing import Tiles, pop, truncate
from playbench.games.costume.level import (
    ABYSS,
    ALARM,
    BIRD,
    CRACK,
    LEVER,
    OBJECT,
    PLATE,
    SCANNER,
    SORCERESS,
    START,
    T1,
    T2,
    USB,
    WALL,
    Door,
    Input,
    Level,
)

if TYPE_CHECKING:
    from playbench.games.costume.rules import Costume

_NIGHT: Final = "#1d2033"
_CREAM: Final = "#f6efdf"
_ON: Final = "#1fae74"
_OFF: Final = "#d9583f"
_GOLD: Final = "#f2b632"
_STEEL: Final = "#8a90a6"
_SKIN: Final = "#e9b48a"

_CLONE_SIGN: Final = "&"
_TILE: Final = 40
_MARGIN: Final = 12
_HEADING: Final = 56
_MIN_WIDTH: Final = 360
_KEYS: Final = {
    "w": "move_up",
    "a": "move_left",
    "s": "move_down",
    "d": "move_right",
    "space": "stop",
    "e": "activate",
    "z": "prev_costume",
    "x": "next_costume",
    "f": "pick_up",
    "g": "drop",
    "c": "deploy",
    "r": "retract",
}
_TURNS: Final = {"move_right": 0, "move_down": 90, "move_left": 180, "move_up": 270}


def format_game(game: Costume) -> str:
    """Return the map in the signs of a level's file, and beside it the state of each letter."""
    level, on = game.layout, game.inputs_on(game.at)
    signs = list(level.tiles)
    for square in game.objects:
        signs[square] = OBJECT
    if game.clone is not None:
        signs[game.clone] = _CLONE_SIGN
    signs[game.at] = START
    rows = [" ".join(signs[start : start + level.width]) for start in range(0, len(signs), level.width)]
    notes = [f"{START} {_status(game)}"]
    notes += [f"{letter} {_describe_input(game, device, on)}" for letter, device in level.inputs.items()]
    notes += [f"{letter} {_describe_door(game, door, on)}" for letter, door in level.doors.items()]
    if game.is_won() and level.next_level:
        notes.append(f"Next level: {level.next_level}")
    rows += [" " * len(rows[0])] * (len(notes) - len(rows))
    notes += [""] * (len(rows) - len(notes))
    return "\n".join(f"{row}   {note}".rstrip() for row, note in zip(rows, notes, strict=True))


def _status(game: Costume) -> str:
    return f"costume: {game.costume}" + (", carrying" if game.is_carrying else "")


def _describe_input(game: Costume, device: Input, on: str) -> str:
    if device.letter in game.ticking:
        return f"{device.kind}: on for {game.ticking[device.letter]} s"
    return f"{device.kind}: {'on' if device.letter in on else 'off'}"


def _describe_door(game: Costume, door: Door, on: str) -> str:
    kind = "exit" if door.letter == game.layout.exit_door.letter else "door"
    return f"{kind} ({door.link() or 'unlinked'}): {'open' if door.opens(on) else 'shut'}"


def draw_game(game: Costume) -> Picture:
    level = game.layout
    inner = max(level.width * _TILE, _MIN_WIDTH)
    height = _HEADING + level.height * _TILE + _MARGIN
    picture = Picture(inner + 2 * _MARGIN, height, title=f"{level.title}; {_status(game)}", background=_NIGHT)
    _draw_heading(picture, game, _MARGIN + inner)
    with picture.group(_MARGIN + (inner - level.width * _TILE) / 2, _HEADING):
        _draw_ground(picture, level)
        _draw_wiring(picture, game)
        _draw_fittings(picture, game)
        _draw_pieces(picture, game)
        _draw_letters(picture, game)
        if not game.is_over():
            _draw_controls(picture, game)
    if game.is_over():
        with picture.group(_MARGIN + inner / 2, _HEADING + 4, motion=pop(0.25)):
            picture.rectangle(-88, -17, 176, 34, corner=17, fill=_GOLD if game.is_won() else _CREAM, stroke=_NIGHT)
            picture.text(0, 0, game.ending().capitalize(), size=19, bold=True, fill=_NIGHT)
    return picture


def _middle(level: Level, square: int) -> tuple[float, float]:
    x, y = level.place(square)
    return (x + 0.5) * _TILE, (y + 0.5) * _TILE


def _draw_heading(picture: Picture, game: Costume, right: int) -> None:
    level = game.layout
    room = (right - 34 * len(level.ring) - _MARGIN) // 10
    picture.text(_MARGIN, 20, truncate(level.title, room), align="left", size=16, bold=True, fill=_CREAM)
    tally = f"time {game.seconds} s · costume changes {game.costume_changes}"
    picture.text(_MARGIN, 40, tally, align="left", size=11, fill="#b9bece")
    worn = level.ring.index(game.costume)
    for number, costume in enumerate(level.ring):
        x = right + 18 - 34 * (len(level.ring) - number)
        with picture.group(x, 28, scale=0.66, opacity=1 if number == worn else 0.5, title=costume):
            picture.circle(0, 0, 23, fill=_CREAM)
            _draw_figure(picture, costume)
        ahead = (number - worn) % len(level.ring)
        if ahead and ahead in (1, len(level.ring) - 1) and not game.is_over():
            picture.circle(
                x, 28, 16, fill="none", option="next_costume" if ahead == 1 else "prev_costume", title=costume
            )
    x = right + 18 - 34 * (len(level.ring) - worn)
    picture.circle(x, 28, 16, fill="none", stroke=_GOLD, stroke_width=2.5, name="worn")


def _draw_ground(picture: Picture, level: Level) -> None:
    tiles = Tiles(picture, _TILE)
    walls = [level.place(square) for square, tile in enumerate(level.tiles) if tile == WALL or tile in level.doors]
    floors = sorted({level.place(square) for square in range(len(level.tiles))} - set(walls))
    tiles.chequer(floors, _CREAM, "#ece2cb")
    tiles.shadows(sorted({(x, y + 1) for x, y in walls} & set(floors)), _NIGHT)
    tiles.brickwork(walls, "#464c70", "#353a58")
    for square, tile in enumerate(level.tiles):
        if tile in (CRACK, ABYSS):
            with picture.group(*_middle(level, square), title="cracked wall" if tile == CRACK else "abyss"):
                (_draw_crack if tile == CRACK else _draw_abyss)(picture)


def _draw_wiring(picture: Picture, game: Costume) -> None:
    level, on = game.layout, game.inputs_on(game.at)
    for door in level.doors.values():
        for letter in door.inputs:
            (x, y), (to_x, to_y) = _middle(level, level.inputs[letter].square), _middle(level, door.square)
            picture.line(x, y, to_x, to_y, stroke=_ON if letter in on else _OFF, stroke_width=1.5, dash=4, opacity=0.6)


def _draw_fittings(picture: Picture, game: Costume) -> None:
    level, on = game.layout, game.inputs_on(game.at)
    for door in level.doors.values():
        with picture.group(*_middle(level, door.square), title=_describe_door(game, door, on)):
            _draw_door(picture, door.opens(on), door.letter == level.exit_door.letter)
    for device in level.inputs.values():
        with picture.group(*_middle(level, device.square), title=_describe_input(game, device, on)):
            _draw_device(picture, device.kind, device.letter in on)


def _draw_pieces(picture: Picture, game: Costume) -> None:
    level = game.layout
    for square in game.objects:
        with picture.group(*_middle(level, square), title="heavy object", name=("object", square)):
            _draw_heavy_object(picture)
    if game.clone is not None:
        with picture.group(*_middle(level, game.clone), scale=0.8, opacity=0.6, title="clone", name="clone"):
            _draw_figure(picture, USB)
    # After a fall it is another walker, which appears at the start and does not glide there through the walls.
    with picture.group(*_middle(level, game.at), title=_status(game), name=("walker", game.falls)):
        picture.path("M -12 16 a 12 3.5 0 1 0 0 -.01", fill=_NIGHT, opacity=0.2)
        with picture.group(name=("costume", game.costume), motion=pop()):
            _draw_figure(picture, game.costume)
        if game.is_carrying:
            with picture.group(-12, 11, scale=0.6):
                _draw_heavy_object(picture)


def _draw_controls(picture: Picture, game: Costume) -> None:
    """Add a key for each action. A click beside the walker is a step, and one on it does what can be done there."""
    level = game.layout
    for key, action in _KEYS.items():
        picture.key(key, action)
    for move, turn in _TURNS.items():
        square = level.beside(game.at, move)
        if square != game.at and level.tiles[square] != WALL:
            with picture.group(*_middle(level, square), turn=turn, name=(move, square)):
                picture.path("M -16 -4 l 4 4 l -4 4", fill="none", stroke=_STEEL, stroke_width=2)
                picture.rectangle(-_TILE / 2, -_TILE / 2, _TILE, _TILE, corner=6, fill="none", option=move)
    action = "drop" if game.is_carrying else "pick_up" if game.at in game.objects else "activate"
    if action != "activate" or level.tiles[game.at] in level.inputs:
        is_usable = level.tiles[game.at] in level.inputs and level.kind_at(game.at) not in (PLATE, SCANNER)
        picture.circle(*_middle(level, game.at), _TILE / 2, fill="none", option="activate" if is_usable else action)


def _draw_letters(picture: Picture, game: Costume) -> None:
    """Draw a tag on each input, with its seconds left; and on each door, with its link."""
    level = game.layout
    for letter, device in level.inputs.items():
        x, y = _middle(level, device.square)
        _draw_tag(picture, x + 13, y + 14, f"{letter} {game.ticking[letter]}s" if letter in game.ticking else letter)
    for door in level.doors.values():
        if door.inputs:
            x, y = _middle(level, door.square)
            _draw_tag(picture, x, y + 14, ("+" if door.needs_all else "/").join(door.inputs))


def _draw_tag(picture: Picture, x: float, y: float, words: str) -> None:
    width = 6 + 5.5 * len(words)
    picture.rectangle(x - width / 2, y - 6, width, 12, corner=6, fill=_NIGHT)
    picture.text(x, y - 0.5, words, size=9, fill=_CREAM)


# Sprites, each drawn about the origin to fit a tile.


def _draw_figure(picture: Picture, costume: str) -> None:
    if costume == USB:
        picture.rectangle(-6, -17, 12, 10, corner=1, fill="#c9cedb", stroke=_NIGHT)
        picture.path("M -3 -13 h 1 M 2 -13 h 1", stroke=_NIGHT, stroke_width=2)
        picture.rectangle(-10, -8, 20, 24, corner=5, fill="#2f80d8", stroke=_NIGHT)
        _draw_face(picture, 1, _CREAM)
    elif costume == BIRD:
        picture.path("M -4 12 v 5 M 3 12 v 5", stroke=_OFF, stroke_width=2)
        picture.polygon([(-9, 0), (-18, -5), (-14, 7), (-7, 8)], fill="#dd9416", stroke=_NIGHT)
        picture.polygon([(10, -6), (18, -2), (10, 2)], fill=_OFF, stroke=_NIGHT)
        picture.path("M -1 -11 l -3 -5 M 1 -11 l 1 -6", stroke=_NIGHT, stroke_width=1.5)
        picture.circle(0, 1, 12, fill=_GOLD, stroke=_NIGHT)
        picture.path("M -8 1 q 2 9 10 3", fill="#dd9416", stroke=_NIGHT)
        picture.circle(5, -4, 1.7, fill=_NIGHT)
    elif costume == SORCERESS:
        picture.polygon([(-4, 3), (4, 3), (11, 17), (-11, 17)], fill="#8650c8", stroke=_NIGHT)
        picture.circle(0, 0, 7, fill=_SKIN, stroke=_NIGHT)
        picture.path("M -13 -4 l 7 -3 l 8 -12 l 4 12 l 7 3 z", fill="#8650c8", stroke=_NIGHT)
        picture.circle(1, -9, 1.6, fill=_GOLD)
        _draw_face(picture, 0, _NIGHT)
    else:
        picture.path("M -10 17 q 0 -15 10 -15 q 10 0 10 15 z", fill="#e0708c", stroke=_NIGHT)
        picture.circle(0, -6, 9, fill=_SKIN, stroke=_NIGHT)
        picture.path("M -9 -7 a 9 9 0 0 1 18 0 q -6 -1 -8 -5 q -4 4 -10 5 z", fill="#5a3a28", stroke=_NIGHT)
        _draw_face(picture, -5, _NIGHT)


def _draw_face(picture: Picture, y: float, colour: str) -> None:
    picture.circle(-3, y, 1.3, fill=colour)
    picture.circle(3, y, 1.3, fill=colour)
    picture.path(f"M -2 {y + 3.5} q 2 1.5 4 0", fill="none", stroke=colour)


def _draw_device(picture: Picture, kind: str, is_on: bool) -> None:
    light = _ON if is_on else _OFF
    if kind == LEVER:
        tip = 8 if is_on else -8
        picture.line(0, 8, tip, -8, stroke=_NIGHT, stroke_width=3)
        picture.circle(tip, -8, 4.5, fill=light, stroke=_NIGHT)
        picture.path("M -11 13 a 11 9 0 0 1 22 0 z", fill=_STEEL, stroke=_NIGHT)
    elif kind in (T1, T2):
        case = "#d5d9e3" if kind == T1 else "#464a5c"
        picture.polygon([(-3, 6), (3, 6), (8, 13), (-8, 13)], fill=case, stroke=_NIGHT)
        picture.rectangle(-14, -13, 28, 21, corner=3, fill=case, stroke=_NIGHT)
        picture.rectangle(-10, -9.5, 20, 14, corner=1.5, fill=light)
        picture.text(0, -2.5, kind[-2:], size=10, bold=True, fill="white")
    elif kind == ALARM:
        picture.path("M -6 9 l -3 5 M 6 9 l 3 5", stroke=_NIGHT, stroke_width=2)
        for side in (-8, 8):
            picture.circle(side, -9, 4.5, fill=_GOLD, stroke=_NIGHT)
        picture.circle(0, 1, 11.5, fill=light, stroke=_NIGHT)
        picture.circle(0, 1, 8, fill="white")
        picture.path("M 0 -4.5 v 5.5 l 4 2", fill="none", stroke=_NIGHT, stroke_width=1.5)
    elif kind == PLATE:
        picture.rectangle(-17, -17, 34, 34, corner=5, fill=light, stroke=_NIGHT)
        picture.rectangle(-13, -13, 26, 26, corner=3, fill="#b9bece")
        picture.circle(0, 0, 6, fill="none", stroke=_STEEL, stroke_width=2)
    else:
        picture.path("M -15 0 q 15 -19 30 0 q -15 19 -30 0 z", fill="white", stroke=_NIGHT)
        picture.circle(0, 0, 6.5, fill=light)
        picture.circle(0, 0, 2.5, fill=_NIGHT)


def _draw_door(picture: Picture, is_open: bool, is_exit: bool) -> None:
    picture.path("M -17 20 v -21 a 17 17 0 0 1 34 0 v 21 z", fill=_GOLD if is_exit else _STEEL)
    picture.path("M -13 20 v -21 a 13 13 0 0 1 26 0 v 21 z", fill="#c4f0d8" if is_open else "#8f5a35")
    if is_open:
        picture.polygon([(-13, 20), (-13, -3), (-8, -7), (-8, 16)], fill="#8f5a35")
    else:
        picture.path("M -4.5 -12 v 31 M 4.5 -12 v 31", stroke="#6d4225")
        picture.circle(8.5, 6, 1.8, fill=_GOLD)
    if is_exit:
        picture.rectangle(-13, -19, 26, 10, corner=2, fill=_ON if is_open else _OFF)
        picture.text(0, -14, "EXIT", size=8, bold=True, fill="white")


def _draw_heavy_object(picture: Picture) -> None:
    picture.rectangle(-11, -11, 22, 22, corner=2, fill="#c58f52", stroke=_NIGHT)
    picture.path("M -7 -7 h 14 v 14 h -14 z l 14 14 M 7 -7 l -14 14", fill="none", stroke="#7d5428", stroke_width=1.5)


def _draw_crack(picture: Picture) -> None:
    picture.rectangle(-20, -20, 40, 40, fill="#5b6183")
    lines = "M -3 -19 l 5 10 l -7 8 l 8 8 l -3 12 M -5 -1 l -8 -3 l -6 4 M 3 7 l 8 -5 l 8 2"
    picture.path(lines, fill="none", stroke=_CREAM, stroke_width=1.8)


def _draw_abyss(picture: Picture) -> None:
    picture.rectangle(-20, -20, 40, 40, fill="#0b0c18")
    picture.path("M -12 -6 q 4 -4 8 0 t 8 0 M -4 8 q 4 -4 8 0 t 8 0", fill="none", stroke="#4b3f86", stroke_width=1.5)
