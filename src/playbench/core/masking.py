"""The copy of a game that a bot is handed, if the game `hides_from_bots`."""

from typing import Any

from playbench.core.attributes import attributes
from playbench.core.chance import Chance
from playbench.core.fields import TRACKER_PREFIX
from playbench.core.player import Player
from playbench.core.referee import Referee


def masked(me: Player) -> Player:
    """`me` in a shallow copy of the game, which has the public attributes and no way back to the rest."""
    game = me._game
    twin = _public_part(game)
    for name in game._rules.secret_parameters:
        forget(twin, name)
    twin._seated = [_public_part(player) for player in game._seated]
    twin.players = [twin._seated[player.seat] for player in game.players]
    twin.chance, twin._referee = Chance(0), Referee(type(game), [])
    for player in twin._seated:
        player._game = twin
    stand_in: Player = twin._seated[me.seat]
    return stand_in


def forget(game: Any, parameter: str) -> None:
    """Leave an empty value of the same type."""
    setattr(game, parameter, type(getattr(game, parameter))())


def _public_part(holder: object) -> Any:
    twin = type(holder)()
    for name, value in attributes(holder).items():
        if name.removeprefix(TRACKER_PREFIX)[0] != "_":
            setattr(twin, name, value)
    return twin
