"""What it takes to get back to the present decision: the start of the round, and the answers since."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from playbench.core.game import Game


class Past:
    def __init__(self, game: Game[Any], is_new: bool) -> None:
        """Take a snapshot of `game`, which is about to be set up if it `is_new`, or else to play a round."""
        self.snapshot: Game[Any] = game._rules.snapshots.copy(game, game._referee)
        self.is_new = is_new
        self.picks: list[Any] = []
        """Positions among the options, or points. Those of a joint decision come only once all are given."""
