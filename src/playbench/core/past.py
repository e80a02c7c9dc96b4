"""What it takes to get back to the present decision: the start of the round, and the answers since."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final

if TYPE_CHECKING:
    from playbench.core.game import Game
    from playbench.core.mould import Mould
    from playbench.core.referee import Referee

_COPIES_BEFORE_A_MOULD: Final = 12


class Past:
    def __init__(self, game: Game[Any], is_new: bool) -> None:
        """Take a snapshot of `game`, which is about to be set up if it `is_new`, or else to play a round."""
        self.snapshot: Game[Any] = game._rules.snapshots.copy(game, game._referee)
        self.is_new = is_new
        self.picks: list[Any] = []
        """Positions among the options, or points. Those of a joint decision come only once all are given."""
        self._copies = 0
        self._mould: Mould | None = None

    def copy(self, referee: Referee) -> Game[Any]:
        """A copy of the snapshot, to be played on under `referee`."""
        snapshots = self.snapshot._rules.snapshots
        self._copies += 1
        if self._copies == _COPIES_BEFORE_A_MOULD:
            self._mould = snapshots.mould(self.snapshot)
        if self._mould is None or not self._mould.is_sound:
            return snapshots.copy(self.snapshot, referee)
        game: Game[Any] = self._mould.cast()
        game._referee = referee
        return game
