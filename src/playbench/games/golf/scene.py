"""The game as a picture: the hole as it stands, and over it an animation of the shot that led there."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from playbench import Picture
from playbench.games._drawing import Motion, truncate
from playbench.games.golf.course import Hole
from playbench.games.golf.drawing import (
    BALLS,
    CREAM,
    FADE,
    GOLD,
    MIST,
    NIGHT,
    TILE,
    ShotAnimation,
    describe_moving_parts,
    draw_ball,
    draw_ball_sprite,
    draw_burst,
    draw_compass,
    draw_hole,
    draw_path,
    heading,
)

if TYPE_CHECKING:
    from playbench.games.golf.rules import Golf

_MARGIN: Final = 14
_HEADING: Final = 62
_FOOT: Final = 38
_WIDTH: Final = 640
_MAX_ZOOM: Final = 2.0
_REACH: Final = 5 * TILE


def draw_game(game: Golf) -> Picture:
    """Draw the game. The sheet is one size for the whole round, and each hole is scaled to fit it."""
    ground, player = game.ground(), game.players[game.turn]
    holes = [one.hole for one in game.grounds]
    shape = max([hole.height for hole in holes]) / max([hole.width for hole in holes])
    height = _HEADING + round(_WIDTH * min(max(shape, 0.25), 1.0)) + _FOOT
    words = [f"{player.name} to play.", *describe_moving_parts(ground, game.clock)]
    status = "The round is over." if player.is_done else " ".join(words)
    picture = Picture(_WIDTH + 2 * _MARGIN, height, title=f"{heading(ground.hole)}. {status}", background=NIGHT)
    _draw_heading(picture, ground.hole)
    _draw_status(picture, status, MIST)
    left, top, zoom = _fit(picture, ground.hole)
    with picture.group(left, top, scale=zoom):
        _draw_lies(picture, game)
    _draw_key(picture, game, game.turn, with_shots=True)
    if game.striker is not None:
        if game.players[game.striker].last_at != game.at:
            _draw_recap(picture, game, game.striker)
        _draw_animation(picture, game, game.striker)
    return picture


def _fit(picture: Picture, hole: Hole) -> tuple[float, float, float]:
    """Return the left and top of a hole's map, and its scale."""
    room: float = picture.height - _HEADING - _FOOT
    zoom = min(_WIDTH / hole.width / TILE, room / hole.height / TILE, _MAX_ZOOM)
    return _MARGIN + (_WIDTH - zoom * hole.width * TILE) / 2, _HEADING + (room - zoom * hole.height * TILE) / 2, zoom


def _draw_heading(picture: Picture, hole: Hole) -> None:
    picture.text(_MARGIN, 22, truncate(heading(hole), _WIDTH // 13), align="left", size=20, bold=True, fill=CREAM)


def _draw_status(picture: Picture, words: str, colour: str) -> None:
    picture.text(_MARGIN, 46, words, align="left", size=min(15, 1.75 * _WIDTH / len(words)), fill=colour)


def _draw_lies(picture: Picture, game: Golf) -> None:
    """Draw the hole as the player whose turn it is finds it, with each ball's last path."""
    player = game.players[game.turn]
    draw_hole(picture, game.ground(), player.lie, game.clock)
    for other in game.players:
        if other.last_at == game.at:
            with picture.group(opacity=0.55):
                draw_path(picture, game.last_path(other.seat), BALLS[other.seat])
    for other in [*game.players, player]:
        if not other.is_done:
            draw_ball(picture, other.lie, other.seat, other.name)
    if not player.is_done:
        with picture.group(player.lie.x * TILE, player.lie.y * TILE):
            draw_compass(picture)
        picture.aim(player.lie.x * TILE, player.lie.y * TILE, reach=_REACH)


def _draw_key(picture: Picture, game: Golf, turn: int, with_shots: bool) -> None:
    for player in game.players:
        with picture.group(_MARGIN + 7 + player.seat * _WIDTH / max(3, len(game.players)), picture.height - _FOOT / 2):
            with picture.group(scale=1.4):
                draw_ball_sprite(picture, player.seat)
            words = player.name + f", {player.card[-1]} here" * with_shots
            picture.text(13, 0, words, align="left", size=15, fill=GOLD if player.seat == turn else MIST)


def _draw_recap(picture: Picture, game: Golf, seat: int) -> None:
    """Draw the hole that the last shot has finished, with the path of that shot."""
    striker = game.players[seat]
    assert striker.last_shot is not None
    ground, shot = game.ground(striker.last_at), striker.last_shot
    outcome = ground.play(shot)
    with picture.group(recap=True):
        picture.rectangle(0, 0, picture.width, picture.height, corner=picture.height / 40, fill=NIGHT)
        _draw_heading(picture, ground.hole)
        _draw_status(picture, f"The ball {outcome.describe()}. {striker.name} takes {striker.card[-2]} here.", GOLD)
        _draw_key(picture, game, seat, with_shots=False)
        left, top, zoom = _fit(picture, ground.hole)
        with picture.group(left, top, scale=zoom):
            draw_hole(picture, ground, outcome.end, shot.clock or 0.0)
            draw_path(picture, game.last_path(seat), BALLS[seat])


def _draw_animation(picture: Picture, game: Golf, seat: int) -> None:
    """Draw a whole sheet that is there only while it moves, as the shot may have been on another hole."""
    striker = game.players[seat]
    assert striker.last_shot is not None
    animation = ShotAnimation(game.ground(striker.last_at), striker.last_shot)
    ground, shot, outcome = animation.ground, animation.shot, animation.outcome
    fading: Motion = [{"time": animation.seconds - FADE, "opacity": 1}, {"time": animation.seconds}]
    with picture.group(opacity=0, motion=fading, name=("shot", sum([sum(one.card) for one in game.players]))):
        picture.rectangle(0, 0, picture.width, picture.height, corner=picture.height / 40, fill=NIGHT)
        _draw_heading(picture, ground.hole)
        with picture.group(motion=[{"time": animation.rolls_for, "opacity": 0}, {"time": animation.rolls_for + 0.1}]):
            _draw_status(picture, f"The ball {outcome.describe()}.", GOLD)
        _draw_key(picture, game, seat, with_shots=False)
        left, top, zoom = _fit(picture, ground.hole)
        with picture.group(left, top, scale=zoom):
            draw_hole(picture, ground, shot.lie, shot.clock or 0.0, animation)
            for other in game.players:
                if other is not striker and striker.last_at == game.at and not other.is_done:
                    draw_ball(picture, other.lie, other.seat, other.name)
            _draw_moving_ball(picture, animation, seat)


def _draw_moving_ball(picture: Picture, animation: ShotAnimation, seat: int) -> None:
    x, y, time = animation.outcome.end.x * TILE, animation.outcome.end.y * TILE, animation.rolls_for
    with picture.group(x, y, scale=0 if animation.is_gone else 1, motion=animation.ball()):
        draw_ball_sprite(picture, seat)
    if animation.is_gone:
        growing: Motion = [
            {"time": time, "scale": 0},
            {"time": time + 0.3, "opacity": 1},
            {"time": time + 0.9, "scale": 1.7},
        ]
        with picture.group(x, y, opacity=0, motion=growing):
            draw_burst(picture, GOLD if animation.outcome.is_holed() else "#8fe3ec")
