"""The puzzle as a picture: a heading with the wardrobe, and the map."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from playbench import Picture
from playbench.games._drawing import Tiles, pop, shortened
from playbench.games.costume import sprites
from playbench.games.costume.lettering import door_words, input_words, status
from playbench.games.costume.level import ABYSS, CRACK, PLATE, SCANNER, USB, WALL, Level
from playbench.games.costume.sprites import CREAM, GOLD, NIGHT, OFF, ON, STEEL

if TYPE_CHECKING:
    from playbench.games.costume.rules import Costume

_TILE: Final = 40
_MARGIN: Final = 12
_HEADING: Final = 56
_NARROWEST: Final = 360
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


def draw(game: Costume) -> Picture:
    level = game.layout
    inner = max(level.width * _TILE, _NARROWEST)
    height = _HEADING + level.height * _TILE + _MARGIN
    picture = Picture(inner + 2 * _MARGIN, height, title=f"{level.title}; {status(game)}", background=NIGHT)
    _heading(picture, game, _MARGIN + inner)
    with picture.group(_MARGIN + (inner - level.width * _TILE) / 2, _HEADING):
        _ground(picture, level)
        _wiring(picture, game)
        _fittings(picture, game)
        _pieces(picture, game)
        _letters(picture, game)
        if not game.is_over():
            _controls(picture, game)
    if game.is_over():
        with picture.group(_MARGIN + inner / 2, _HEADING + 4, motion=pop(0.25)):
            picture.rectangle(-88, -17, 176, 34, corner=17, fill=GOLD if game.is_won() else CREAM, stroke=NIGHT)
            picture.text(0, 0, game.ending().capitalize(), size=19, bold=True, fill=NIGHT)
    return picture


def _middle(level: Level, square: int) -> tuple[float, float]:
    x, y = level.place(square)
    return (x + 0.5) * _TILE, (y + 0.5) * _TILE


def _heading(picture: Picture, game: Costume, right: int) -> None:
    level = game.layout
    room = (right - 34 * len(level.ring) - _MARGIN) // 10
    picture.text(_MARGIN, 20, shortened(level.title, room), align="left", size=16, bold=True, fill=CREAM)
    tally = f"time {game.seconds} s · costume changes {game.costume_changes}"
    picture.text(_MARGIN, 40, tally, align="left", size=11, fill="#b9bece")
    worn = level.ring.index(game.costume)
    for number, costume in enumerate(level.ring):
        x = right + 18 - 34 * (len(level.ring) - number)
        with picture.group(x, 28, scale=0.66, opacity=1 if number == worn else 0.5, title=costume):
            picture.circle(0, 0, 23, fill=CREAM)
            sprites.figure(picture, costume)
        ahead = (number - worn) % len(level.ring)
        if ahead and ahead in (1, len(level.ring) - 1) and not game.is_over():
            picture.circle(
                x, 28, 16, fill="none", option="next_costume" if ahead == 1 else "prev_costume", title=costume
            )
    x = right + 18 - 34 * (len(level.ring) - worn)
    picture.circle(x, 28, 16, fill="none", stroke=GOLD, stroke_width=2.5, name="worn")


def _ground(picture: Picture, level: Level) -> None:
    tiles = Tiles(picture, _TILE)
    walls = [level.place(square) for square, tile in enumerate(level.tiles) if tile == WALL or tile in level.doors]
    floors = sorted({level.place(square) for square in range(len(level.tiles))} - set(walls))
    tiles.chequer(floors, CREAM, "#ece2cb")
    tiles.shadows(sorted({(x, y + 1) for x, y in walls} & set(floors)), NIGHT)
    tiles.brickwork(walls, "#464c70", "#353a58")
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
        with picture.group(*_middle(level, square), title="heavy object", name=("object", square)):
            sprites.heavy_object(picture)
    if game.clone is not None:
        with picture.group(*_middle(level, game.clone), scale=0.8, opacity=0.6, title="clone", name="clone"):
            sprites.figure(picture, USB)
    # After a fall it is another walker, which appears at the start and does not glide there through the walls.
    with picture.group(*_middle(level, game.at), title=status(game), name=("walker", game.falls)):
        picture.path("M -12 16 a 12 3.5 0 1 0 0 -.01", fill=NIGHT, opacity=0.2)
        with picture.group(name=("costume", game.costume), motion=pop()):
            sprites.figure(picture, game.costume)
        if game.is_carrying:
            with picture.group(-12, 11, scale=0.6):
                sprites.heavy_object(picture)


def _controls(picture: Picture, game: Costume) -> None:
    """A key for each action. A click beside the walker is a step, and one on it does what there is to do there."""
    level = game.layout
    for key, action in _KEYS.items():
        picture.key(key, action)
    for move, turn in _TURNS.items():
        square = level.beside(game.at, move)
        if square != game.at and level.tiles[square] != WALL:
            with picture.group(*_middle(level, square), turn=turn, name=(move, square)):
                picture.path("M -16 -4 l 4 4 l -4 4", fill="none", stroke=STEEL, stroke_width=2)
                picture.rectangle(-_TILE / 2, -_TILE / 2, _TILE, _TILE, corner=6, fill="none", option=move)
    action = "drop" if game.is_carrying else "pick_up" if game.at in game.objects else "activate"
    if action != "activate" or level.tiles[game.at] in level.inputs:
        is_usable = level.tiles[game.at] in level.inputs and level.kind_at(game.at) not in (PLATE, SCANNER)
        picture.circle(*_middle(level, game.at), _TILE / 2, fill="none", option="activate" if is_usable else action)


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
