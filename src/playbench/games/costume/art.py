"""The puzzle as a picture: a heading, the map, and a button for each action."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from playbench import Picture
from playbench.games.costume import sprites
from playbench.games.costume.lettering import door_words, input_words, status
from playbench.games.costume.level import ABYSS, CRACK, STEPS, USB, WALL, Level
from playbench.games.costume.sprites import CREAM, GOLD, NIGHT, OFF, ON

if TYPE_CHECKING:
    from playbench.games.costume.rules import Costume

_TILE: Final = 40
_MARGIN: Final = 12
_HEADING: Final = 56
_NARROWEST: Final = 360
_STONE: Final = "#3d4261"
_BUTTONS: Final = [
    {"move_left": "←", "move_up": "↑", "move_down": "↓", "move_right": "→", "stop": "wait", "activate": "use"},
    {"prev_costume": "previous", "next_costume": "next", "pick_up": "lift", "drop": "drop"}
    | {"deploy": "clone", "retract": "recall"},
]


def draw(game: Costume) -> Picture:
    level = game.layout
    inner = max(level.width * _TILE, _NARROWEST)
    foot = _HEADING + level.height * _TILE + _MARGIN
    picture = Picture(inner + 2 * _MARGIN, foot + 72, title=f"{level.title}; {status(game)}", background=NIGHT)
    _heading(picture, game, _MARGIN + inner)
    with picture.group(_MARGIN + (inner - level.width * _TILE) / 2, _HEADING):
        _ground(picture, level)
        _wiring(picture, game)
        _fittings(picture, game)
        _pieces(picture, game)
        _letters(picture, game)
    if game.is_over():
        picture.text(_MARGIN + inner / 2, foot + 30, game.ending().capitalize(), size=22, bold=True, fill=GOLD)
    else:
        _buttons(picture, foot, inner)
    return picture


def _middle(level: Level, square: int) -> tuple[float, float]:
    x, y = level.place(square)
    return (x + 0.5) * _TILE, (y + 0.5) * _TILE


def _heading(picture: Picture, game: Costume, right: int) -> None:
    level = game.layout
    room = (right - 34 * len(level.ring) - _MARGIN) // 10
    title = level.title if len(level.title) <= room else level.title[: room - 1] + "…"
    picture.text(_MARGIN, 20, title, align="left", size=16, bold=True, fill=CREAM)
    tally = f"time {game.seconds} s · costume changes {game.costume_changes}"
    picture.text(_MARGIN, 40, tally, align="left", size=11, fill="#b9bece")
    for number, costume in enumerate(level.ring):
        x, is_worn = right + 18 - 34 * (len(level.ring) - number), costume == game.costume
        with picture.group(x, 28, scale=0.66, opacity=1 if is_worn else 0.45, title=costume):
            picture.circle(0, 0, 23, fill=CREAM, stroke=GOLD if is_worn else "none", stroke_width=3)
            sprites.figure(picture, costume)


def _ground(picture: Picture, level: Level) -> None:
    picture.rectangle(0, 0, level.width * _TILE, level.height * _TILE, corner=4, fill=_STONE)
    floors = ["", ""]  # the two shades, each as one outline
    for square, tile in enumerate(level.tiles):
        x, y = level.place(square)
        if tile != WALL and tile not in level.doors:
            floors[(x + y) % 2] += f"M{x * _TILE} {y * _TILE}h{_TILE}v{_TILE}h-{_TILE}z"
    for outline, shade in zip(floors, [CREAM, "#ece2cb"], strict=True):
        if outline:
            picture.path(outline, fill=shade)
    for square, tile in enumerate(level.tiles):
        if tile in (CRACK, ABYSS):
            with picture.group(*_middle(level, square), title="cracked wall" if tile == CRACK else "abyss"):
                (sprites.crack if tile == CRACK else sprites.abyss)(picture)


def _wiring(picture: Picture, game: Costume) -> None:
    level, on = game.layout, game.inputs_on(game.at)
    for door in level.doors.values():
        for letter in door.inputs:
            (x, y), (to_x, to_y) = _middle(level, level.inputs[letter].square), _middle(level, door.square)
            picture.line(x, y, to_x, to_y, stroke=ON if letter in on else OFF, stroke_width=1.5, dash=4, opacity=0.6)


def _fittings(picture: Picture, game: Costume) -> None:
    level, on = game.layout, game.inputs_on(game.at)
    for door in level.doors.values():
        with picture.group(*_middle(level, door.square), title=door_words(game, door, on)):
            sprites.door(picture, door.opens(on), door.letter == level.exit_door.letter)
    for device in level.inputs.values():
        with picture.group(*_middle(level, device.square), title=input_words(game, device, on)):
            sprites.device(picture, device.kind, device.letter in on)


def _pieces(picture: Picture, game: Costume) -> None:
    level = game.layout
    for square in game.objects:
        with picture.group(*_middle(level, square), title="heavy object"):
            sprites.heavy_object(picture)
    if game.clone is not None:
        with picture.group(*_middle(level, game.clone), scale=0.8, opacity=0.6, title="clone"):
            sprites.figure(picture, USB)
    with picture.group(*_middle(level, game.at), title=status(game)):
        sprites.figure(picture, game.costume)
        if game.is_carrying:
            with picture.group(-12, 11, scale=0.6):
                sprites.heavy_object(picture)
    for move in [] if game.is_over() else list(STEPS):
        square = level.beside(game.at, move)
        if square != game.at and level.tiles[square] != WALL:
            x, y = _middle(level, square)
            picture.rectangle(x - _TILE / 2, y - _TILE / 2, _TILE, _TILE, fill="none", option=move)


def _letters(picture: Picture, game: Costume) -> None:
    """A tag on each input, with its seconds left; and on each door, with its link."""
    level = game.layout
    for letter, device in level.inputs.items():
        x, y = _middle(level, device.square)
        _tag(picture, x + 13, y + 14, f"{letter} {game.ticking[letter]}s" if letter in game.ticking else letter)
    for door in level.doors.values():
        if door.inputs:
            x, y = _middle(level, door.square)
            _tag(picture, x, y + 14, ("+" if door.needs_all else "/").join(door.inputs))


def _tag(picture: Picture, x: float, y: float, words: str) -> None:
    width = 6 + 5.5 * len(words)
    picture.rectangle(x - width / 2, y - 6, width, 12, corner=6, fill=NIGHT)
    picture.text(x, y - 0.5, words, size=9, fill=CREAM)


def _buttons(picture: Picture, top: int, inner: int) -> None:
    for row, buttons in enumerate(_BUTTONS):
        left = _MARGIN + (inner - _NARROWEST) / 2
        for column, action in enumerate(buttons):
            with picture.group(left + 61 * column, top + 32 * row, option=action, title=action):
                picture.rectangle(0, 0, 55, 27, corner=6, fill=_STONE)
                picture.text(27.5, 13.5, buttons[action], size=15 if action in STEPS else 11, fill=CREAM)
