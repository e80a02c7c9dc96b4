"""Pictures for a designer: where a bot's imagined balls went, and a whole course on one sheet."""

from typing import Final

from playbench import Picture
from playbench.games._drawing import shortened
from playbench.games.golf import sprites
from playbench.games.golf.ground import Ground
from playbench.games.golf.lettering import heading
from playbench.games.golf.scenery import draw_hole, draw_path
from playbench.games.golf.shots import Lie, Shot
from playbench.games.golf.sprites import CREAM, GOLD, MIST, NIGHT, TILE

MARGIN: Final = 20
HEADING: Final = 64

_NARROWEST: Final = 560
_CELL: Final = 300
_CELLS_ACROSS: Final = 3


def draw_samples(ground: Ground, shot: Shot, dots: list[tuple[float, float, str]], subtitle: str) -> Picture:
    """A real shot's path, over a coloured dot where each imagined ball ended. It leaves room below for a key."""
    picture, left = framed(ground, subtitle, 26)
    with picture.group(left, HEADING):
        draw_hole(picture, ground, shot.lie, shot.clock or 0.0)
        picture.rectangle(0, 0, ground.hole.width * TILE, ground.hole.height * TILE, fill=NIGHT, opacity=0.45)
        with picture.group(stroke=CREAM, stroke_width=0.35, title="imagined balls"):
            for x, y, colour in dots:
                picture.circle(round(x * TILE, 1), round(y * TILE, 1), 2.8, fill=colour)
        draw_path(picture, ground.path(shot), CREAM)
        draw_ball(picture, shot.lie, 0, "the lie")
        end = ground.play(shot).end
        picture.circle(end.x * TILE, end.y * TILE, 7, fill="none", stroke=NIGHT, stroke_width=4)
        picture.circle(end.x * TILE, end.y * TILE, 7, fill="none", stroke=CREAM, stroke_width=2, title="the end")
    return picture


def draw_course(title: str, grounds: list[Ground]) -> Picture:
    """All the holes, to one scale."""
    tile = min(_CELL / max([ground.hole.width for ground in grounds]), TILE / 2)
    rows = [grounds[start : start + _CELLS_ACROSS] for start in range(0, len(grounds), _CELLS_ACROSS)]
    heights = [tile * max([ground.hole.height for ground in row]) + 2 * MARGIN for row in rows]
    picture = Picture(len(rows[0]) * (_CELL + MARGIN) + MARGIN, sum(heights) + HEADING, title=title, background=NIGHT)
    picture.text(MARGIN, 30, shortened(title, len(rows[0]) * 22), align="left", size=22, bold=True, fill=GOLD)
    for down, row in enumerate(rows):
        for across, ground in enumerate(row):
            with picture.group(MARGIN + across * (_CELL + MARGIN), HEADING + sum(heights[:down])):
                picture.text(0, 0, shortened(heading(ground.hole), _CELL // 7), align="left", size=12, fill=CREAM)
                with picture.group(0, 14, scale=tile / TILE):
                    draw_hole(picture, ground, ground.tee, 0.0)
    return picture


def framed(ground: Ground, subtitle: str, foot: float) -> tuple[Picture, float]:
    """A sheet with the hole's heading, and room for its map and `foot` more below; and where the map's left goes."""
    hole = ground.hole
    inner = max(hole.width * TILE, _NARROWEST)
    height = HEADING + hole.height * TILE + foot + MARGIN
    picture = Picture(inner + 2 * MARGIN, height, title=f"{heading(hole)}. {subtitle}", background=NIGHT)
    picture.text(MARGIN, 24, shortened(heading(hole), inner // 10), align="left", size=17, bold=True, fill=CREAM)
    picture.text(MARGIN, 45, subtitle, align="left", size=min(12, 1.8 * inner / len(subtitle)), fill=MIST)
    return picture, MARGIN + (inner - hole.width * TILE) / 2


def draw_ball(picture: Picture, lie: Lie, seat: int, title: str) -> None:
    with picture.group(lie.x * TILE, lie.y * TILE, title=title):
        sprites.ball(picture, seat)
