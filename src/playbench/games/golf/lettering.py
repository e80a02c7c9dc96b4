"""The game in lines of text."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Final

from playbench.games.golf.course import BRIDGE, FLOOR, OUTSIDE, TRACKS, Hole
from playbench.games.golf.ground import Ground
from playbench.games.golf.shots import Lie, bearing

if TYPE_CHECKING:
    from playbench.games.golf.rules import Golf

BALL: Final = "@"
MOVING_WALL: Final = "X"


def spell(game: Golf) -> str:
    """The map in the signs of a course's file, as the player whose turn it is finds it. A digit is a rival's ball."""
    ground, player = game.ground(), game.players[game.turn]
    signs = [list(row.replace(OUTSIDE, " ").replace("V", "v")) for row in ground.hole.rows]
    for x, y in ground.taken(player.lie):
        signs[y][x] = FLOOR
    for x, y in ground.hole.find(*TRACKS):
        if ground.is_covered(Lie(x + 0.5, y + 0.5, 0), game.clock):
            signs[y][x] = MOVING_WALL
    for other in [*game.players, player]:
        if not other.is_done:
            signs[int(other.lie.y)][int(other.lie.x)] = BALL if other is player else str(other.seat)
    lines = [heading(ground.hole), *[" ".join(row).rstrip() for row in signs]]
    if not player.is_done:
        lie, cup = player.lie, ground.cup
        lines.append(
            f"{BALL} {player.name}, shot {player.card[-1] + 1}. As the crow flies, the cup is "
            f"{math.dist(cup, (lie.x, lie.y)):.1f} tiles away at an angle of {bearing(lie, cup[0], cup[1]):.0f}."
        )
        lines += clockwork_words(ground, game.clock)
    return "\n".join(lines)


def heading(hole: Hole) -> str:
    return f"Hole {hole.number}" + f": {hole.title}" * bool(hole.title) + f", par {hole.par}" * bool(hole.par)


def clockwork_words(ground: Ground, clock: float) -> list[str]:
    hole, words = ground.hole, []
    if hole.find(BRIDGE):
        is_down, seconds = ground.bridges_change_in(clock)
        words.append(f"Drawbridges are {'down' if is_down else 'up'} for {seconds:.1f} s more.")
    if hole.find(*TRACKS):
        is_outward, seconds = ground.walls_turn_in(clock)
        words.append(f"Moving walls slide {'right or down' if is_outward else 'left or up'} for {seconds:.1f} s more.")
    return words
