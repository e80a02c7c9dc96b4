"""Copies of a whole game, and dealing anew what one seat cannot see."""

from typing import Any

from playbench.core.attributes import attributes
from playbench.core.chance import Chance
from playbench.core.copying import Memo, clone
from playbench.core.errors import CannotRedealError
from playbench.core.fields import Parameter, declared
from playbench.core.game import Game
from playbench.core.legible import SPECTATOR, canonical
from playbench.core.part import Pool, Unseen
from playbench.core.record import Record
from playbench.core.referee import Referee
from playbench.core.rules import Rules


class Snapshots:
    """Copies the games of one `Rules`. The copies share parameters and prepared data with their originals."""

    def __init__(self, rules: Rules) -> None:
        self._shared: Memo = {}
        self._share([*rules.parameters.values(), *rules.prepared.values()])

    def copy(self, game: Game[Any], referee: Referee) -> Game[Any]:
        """A copy of `game`, under another referee."""
        memo = self._shared.copy()
        memo[id(game._referee)] = referee
        memo[id(game._parts)] = []
        twin: Game[Any] = clone(game, memo)
        # A part that the rules have let go of is dropped, unless it hides cards of a pool that is still in play.
        for part in game._parts:
            if id(part) in memo or any(id(card.pool.root()) in memo for card in part._unseen(SPECTATOR)):
                twin._parts.append(clone(part, memo))
        return twin

    def _share(self, values: list[Any]) -> None:
        while values:
            value = values.pop()
            if id(value) in self._shared or callable(value) or isinstance(value, str | int | float | Record):
                continue
            self._shared[id(value)] = value
            if isinstance(value, dict):
                values += [*value, *value.values()]
            elif isinstance(value, list | tuple | set | frozenset):
                values += value
            else:
                values += attributes(value).values()


def redeal(game: Game[Any], seat: int, chance: Chance) -> None:
    """Change `game` into any of the games that look the same from `seat`, and give it fresh luck.

    Each pool is sorted before it is shuffled. So under one `chance`, games that look the same *become* the
    same, which is how to test that nothing a seat cannot see is left to cheat with.
    """
    pools: dict[Pool, list[Unseen]] = {}
    for part in game._parts:
        part._resample(seat, chance)
        for place in part._unseen(seat):
            pools.setdefault(place.pool.root(), []).append(place)
    for places in pools.values():
        cards = sorted((place.cards[place.position] for place in places), key=canonical)
        chance.shuffle(cards)
        for place, card in zip(places, cards, strict=True):
            place.cards[place.position] = card
    for name, parameter in declared(type(game), Parameter).items():
        if parameter.secret:
            if parameter.among is None:
                raise CannotRedealError(
                    f"The secret parameter {name!r} cannot be guessed at. Say what it may be: among=[...]."
                )
            setattr(game, name, chance.pick(parameter.among))
    game.chance._restart(chance._word())
    for part in game._parts:
        part._chance._restart(chance._word())
    game.redeal(seat)
