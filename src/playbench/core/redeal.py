"""Hiding from a bot what its seat cannot see, by redealing it or by leaving it out of a copy."""

from typing import Any

from playbench.core.chance import Chance
from playbench.core.declarations import TRACKER_PREFIX
from playbench.core.errors import CannotRedealError
from playbench.core.game import Game
from playbench.core.inference import shuffle_unseen
from playbench.core.player import Player
from playbench.core.referee import Referee
from playbench.core.serialize import attributes


def redeal(game: Game[Any], seat: int, chance: Chance) -> None:
    """Change `game` into any of the games that look the same from `seat`, and reseed it. This is determinization.

    Cards are sorted before they are dealt. So under one `chance`, games that look the same *become* the
    same, which is how to test that nothing a seat cannot see is left to cheat with. Only the cards that the seat knows
    stay where they lie in a hand, which a view may not show.
    """
    if game._chosen_deal is not None:
        game._chosen_deal = None
    if game._parts:
        for part in game._parts:
            part._resample(seat, chance)
            part._chance._restart(chance._word())
        shuffle_unseen(game, seat, chance)
    for name, among in game._factory.secret_parameters.items():
        if among is not None:
            setattr(game, name, chance.pick(among))
        elif game.hides_from_bots and type(game).redeal is not Game.redeal:
            _clear_parameter(game, name)  # the game's own hook guesses at what it stood for
        else:
            raise CannotRedealError(f"The secret parameter {name!r} cannot be guessed at. Give it among=[...].")
    game.chance._restart(chance._word())
    game.redeal(seat)


def masked_copy(me: Player) -> Player:
    """Return `me` in a shallow copy of the game that has only the public attributes, for `hides_from_bots`."""
    game = me._game
    duplicate = _public_part(game)
    for name in game._factory.secret_parameters:
        _clear_parameter(duplicate, name)
    duplicate._seated = [_public_part(player) for player in game._seated]
    duplicate.players = [duplicate._seated[player.seat] for player in game.players]
    duplicate.chance, duplicate._referee = Chance(0), Referee(type(game), [])
    for player in duplicate._seated:
        player._game = duplicate
    masked_me: Player = duplicate._seated[me.seat]
    return masked_me


def _clear_parameter(game: Any, parameter: str) -> None:
    """Replace a secret parameter with an empty value of the same type."""
    setattr(game, parameter, type(getattr(game, parameter))())


def _public_part(holder: object) -> Any:
    duplicate = type(holder)()
    for name, value in attributes(holder).items():
        if name.removeprefix(TRACKER_PREFIX)[0] != "_":
            setattr(duplicate, name, value)
    return duplicate
