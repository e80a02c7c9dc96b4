"""Dealing anew all that one seat cannot see."""

from typing import Any

from playbench.core.chance import Chance
from playbench.core.errors import CannotRedealError
from playbench.core.game import Game
from playbench.core.masking import forget
from playbench.core.part import Pool, Unseen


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
    for name, among in game._rules.secret_parameters.items():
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
    pools: dict[Pool, list[Unseen]] = {}
    for part in game._parts:
        for place in part._unseen(seat):
            pools.setdefault(place.pool.root(), []).append(place)
    for places in pools.values():
        cards = [place.cards[place.position] for place in places]
        if all(type(card) is int for card in cards) or all(type(card) is str for card in cards):
            cards.sort()
        else:
            cards.sort(key=game._rules.snapshots.sort_key)
        chance.shuffle(cards)
        for number in range(len(places)):
            places[number].cards[places[number].position] = cards[number]
