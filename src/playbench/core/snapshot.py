"""Copies of a whole game."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from playbench.core.attributes import attributes
from playbench.core.copying import Copier
from playbench.core.legible import SPECTATOR, canonical
from playbench.core.mould import Mould

if TYPE_CHECKING:
    from playbench.core.game import Game
    from playbench.core.referee import Referee


class Snapshots:
    """Copies the games of one `Rules`. The copies share parameters and prepared data with their originals."""

    def __init__(self, shared: list[Any]) -> None:
        self._shared = _reachable(shared)
        self._sort_keys: dict[int, str] = {}

    @property
    def shared(self) -> list[Any]:
        """All the objects that no copy is made of."""
        return list(self._shared.values())

    def copy(self, game: Game[Any], referee: Referee) -> Game[Any]:
        """A copy of `game`, under another referee."""
        return self._copy(game, referee, Copier(self._shared))

    def copy_with(self, game: Game[Any], referee: Referee, value: Any) -> tuple[Game[Any], Any]:
        """Return a copy of `game`, and one of a `value` in which the copy's players and cards stand for the game's."""
        copier = Copier(self._shared)
        return self._copy(game, referee, copier), copier.clone(value)

    def _copy(self, game: Game[Any], referee: Referee, copier: Copier) -> Game[Any]:
        copier.pair(game._rules, game._rules)
        copier.pair(game._referee, referee)
        copier.pair(game._parts, [])
        twin: Game[Any] = copier.clone(game)
        # A part that the rules have let go of is dropped, unless it hides cards of a pool that is still in play.
        for part in game._parts:
            if copier.copy_of(part) is not None or any(copier.copy_of(c.pool.root()) for c in part._unseen(SPECTATOR)):
                twin._parts.append(copier.clone(part))
        return twin

    def mould(self, snapshot: Game[Any]) -> Mould:
        """For many more copies of one of our copies. They start out under its referee."""
        return Mould(snapshot, self._shared | {id(thing): thing for thing in (snapshot._rules, snapshot._referee)})

    def sort_key(self, card: object) -> str:
        """`canonical`, remembered for the cards that were prepared."""
        key = self._sort_keys.get(id(card))
        if key is None:
            key = canonical(card)
            if id(card) in self._shared:
                self._sort_keys[id(card)] = key
        return key


def _reachable(values: list[Any]) -> dict[int, Any]:
    found: dict[int, Any] = {}
    while values:
        value = values.pop()
        if value is None or id(value) in found or callable(value) or isinstance(value, (str, int, float)):
            continue
        found[id(value)] = value
        if isinstance(value, dict):
            values += [*value, *value.values()]
        elif isinstance(value, (list, tuple, set, frozenset)):
            values += value
        else:
            values += attributes(value).values()
    return found
