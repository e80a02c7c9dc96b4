"""Snapshots of a whole game, and the log that leads from a round's snapshot to the present decision."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final

from playbench.core.copying import Copier, CopyPlan, is_atom
from playbench.core.serialize import SPECTATOR, attributes, canonical

if TYPE_CHECKING:
    from playbench.core.game import Game
    from playbench.core.past import Past
    from playbench.core.referee import Referee


_COPIES_BEFORE_PLANNING: Final = 12
_MAX_SORT_KEYS: Final = 20_000


class Snapshots:
    """Copies the games of one `GameFactory`. The copies share parameters and prepared data with their originals."""

    def __init__(self, shared: list[Any]) -> None:
        self._shared = _reachable(shared)
        self._sort_keys: dict[int, tuple[str, object]] = {}
        """By `id`. Each holds its card, which keeps that from being reused."""

    @property
    def shared(self) -> list[Any]:
        """All the objects that no copy is made of."""
        return list(self._shared.values())

    def copy(self, game: Game[Any], referee: Referee) -> Game[Any]:
        """Return a copy of `game`, under another referee."""
        return self._copy(game, referee, Copier(self._shared))

    def copy_with(self, game: Game[Any], referee: Referee, value: Any) -> tuple[Game[Any], Any]:
        """Return a copy of `game`, and one of a `value` in which the copy's players and cards stand for the game's."""
        copier = Copier(self._shared)
        return self._copy(game, referee, copier), copier.clone(value)

    def _copy(self, game: Game[Any], referee: Referee, copier: Copier) -> Game[Any]:
        copier.pair(game._factory, game._factory)
        copier.pair(game._referee, referee)
        copier.pair(game._parts, [])
        duplicate: Game[Any] = copier.clone(game)
        # A part that the rules have let go of is dropped, unless it hides cards of a pool that is still in play.
        for part in game._parts:
            if copier.copy_of(part) is not None or any(copier.copy_of(c.pool.root()) for c in part._unseen(SPECTATOR)):
                duplicate._parts.append(copier.clone(part))
        return duplicate

    def copy_plan(self, snapshot: Game[Any]) -> CopyPlan:
        """Return a plan for many copies of a snapshot. They start out under the snapshot's referee."""
        return CopyPlan(snapshot, self._shared | {id(thing): thing for thing in (snapshot._factory, snapshot._referee)})

    def sort_key(self, card: object) -> str:
        """Return a card's `canonical` text, which is cached for cards that cannot change."""
        cached = self._sort_keys.get(id(card))
        if cached is not None:
            return cached[0]
        key = canonical(card)
        if id(card) in self._shared or (isinstance(card, tuple) and all(map(is_atom, card))):
            if len(self._sort_keys) == _MAX_SORT_KEYS:
                self._sort_keys.clear()
            self._sort_keys[id(card)] = key, card
        return key


class RoundLog:
    """The way back to the present decision: a snapshot from the start of the round, and the picks since."""

    def __init__(self, game: Game[Any], is_new: bool, past: Past | None = None) -> None:
        """Take a snapshot of `game`, which is about to be set up if it `is_new`, or else to play a round."""
        self.snapshot: Game[Any] = game._factory.snapshots.copy(game, game._referee)
        self.is_new = is_new
        self.past: Past = game._factory.no_past if past is None else past
        self.picks: list[Any] = []
        """Positions among the options, points, and a list of positions for each series. Those of a joint decision or a
        series come only once all are given."""
        self._copies = 0
        self._copy_plan: CopyPlan | None = None

    def copy(self, referee: Referee) -> Game[Any]:
        """Return a copy of the snapshot, to be played on under `referee`."""
        snapshots = self.snapshot._factory.snapshots
        self._copies += 1
        if self._copies == _COPIES_BEFORE_PLANNING:
            self._copy_plan = snapshots.copy_plan(self.snapshot)
        if self._copy_plan is None or not self._copy_plan.is_usable:
            return snapshots.copy(self.snapshot, referee)
        game: Game[Any] = self._copy_plan.copy()
        game._referee = referee
        return game


def _reachable(values: list[Any]) -> dict[int, Any]:
    """Return the objects that `values` lead to, by `id`, apart from atoms and callables."""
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
