"""Hiding from a bot what its seat cannot see, by redealing it or by leaving it out of a copy."""

from typing import Any

from playbench.core.chance import Chance
from playbench.core.declarations import TRACKER_PREFIX
from playbench.core.errors import CannotRedealError
from playbench.core.game import Game
from playbench.core.part import CardPool, Unseen
from playbench.core.player import Player
from playbench.core.referee import Referee
from playbench.core.serialize import attributes

# The copy of a game that a bot is handed, if the game `hides_from_bots`.


def masked(me: Player) -> Player:
    """`me` in a shallow copy of the game, which has the public attributes and no way back to the rest."""
    game = me._game
    twin = _public_part(game)
    for name in game._factory.secret_parameters:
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


# Dealing anew all that one seat cannot see.


def redeal(game: Game[Any], seat: int, chance: Chance) -> None:
    """Change `game` into any of the games that look the same from `seat`, and give it fresh luck.

    Each pool is sorted before it is shuffled. So under one `chance`, games that look the same *become* the
    same, which is how to test that nothing a seat cannot see is left to cheat with.
    """
    if game._parts:
        for part in game._parts:
            part._resample(seat, chance)
            part._chance._restart(chance._word())
        shuffle_unseen(game, seat, chance)
    for name, among in game._factory.secret_parameters.items():
        if among is not None:
            setattr(game, name, chance.pick(among))
        elif game.hides_from_bots and type(game).redeal is not Game.redeal:
            forget(game, name)  # the game's own hook guesses at what it stood for
        else:
            raise CannotRedealError(f"The secret parameter {name!r} cannot be guessed at. Give it among=[...].")
    game.chance._restart(chance._word())
    game.redeal(seat)


def shuffle_unseen(game: Game[Any], seat: int, chance: Chance) -> None:
    """Mix the cards that `seat` has not seen, each pool among the places that it has."""
    pools: dict[CardPool, list[Unseen]] = {}
    for part in game._parts:
        for place in part._unseen(seat):
            pools.setdefault(place.pool.root(), []).append(place)
    for places in pools.values():
        cards = [place.cards[place.position] for place in places]
        if all(type(card) is int for card in cards) or all(type(card) is str for card in cards):
            cards.sort()
        else:
            cards.sort(key=game._factory.snapshots.sort_key)
        chance.shuffle(cards)
        for number in range(len(places)):
            places[number].cards[places[number].position] = cards[number]
