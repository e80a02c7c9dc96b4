"""The base of decks, hands, dice and whatever else has luck or secrets of its own."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Final

from playbench.core.chance import Chance
from playbench.core.errors import RulesError
from playbench.core.game import Game
from playbench.core.player import Player
from playbench.core.serialize import ORACLE, label

# Who has seen a thing is a set of seats, kept as the bits of a number.
NOBODY: Final = 0
EVERYONE: Final = -1


def has_seen(seat: int, seen: int) -> bool:
    if seat >= 0:
        return seen >> seat & 1 != 0
    return seen == EVERYONE or seat == ORACLE


def watchers_of(holder: Game[Any] | Player, seen_by: Iterable[Player] | None) -> int:
    """Who sees a part: those named, else the player who holds it, else nobody."""
    if seen_by is None:
        return 1 << holder.seat if isinstance(holder, Player) else NOBODY
    seats = NOBODY
    for player in seen_by:
        seats |= 1 << player.seat
    return seats


class CardPool:
    """Cards that could be one another, to a seat that has not seen them. A redeal mixes each pool apart."""

    def __init__(self, home: Part | None) -> None:
        self.home = home
        """The deck that the cards belong to."""
        self._merged_into: CardPool | None = None

    def root(self) -> CardPool:
        pool = self
        while pool._merged_into is not None:
            pool = pool._merged_into
        return pool

    def absorb(self, other: CardPool) -> None:
        mine, theirs = self.root(), other.root()
        if mine is not theirs:
            theirs._merged_into = mine


class Unseen:
    """The place of a card that a seat has not seen."""

    def __init__(self, pool: CardPool, cards: list[Any], position: int) -> None:
        self.pool = pool
        self.cards = cards
        self.position = position


class Part:
    """A component that knows who has seen what of it. Views and redeals derive from that."""

    def __init__(self, holder: Game[Any] | Player) -> None:
        game: Any = holder._game if isinstance(holder, Player) else holder
        if not isinstance(game, Game):
            kind = type(self).__name__
            raise RulesError(
                f"A {kind} is made in setup() or later, with the game or a player first: {kind}(self, ...)."
            )
        self._game: Game[Any] = game
        self._holder = holder
        game._streams += 1
        game._parts.append(self)
        self._chance: Chance = game.chance._branch(game._streams)

    def _tell(self, what: str, things: list[Any], to: Player | None = None) -> None:
        """Put a sight into the history, so that a seat's view recalls it after it has left the table."""
        if self._game._referee.listening and things:
            whose = f" ({self._holder.name})" if isinstance(self._holder, Player) else ""
            self._game.announce(f"{what}{whose}: {', '.join([label(thing) for thing in things])}", to=to)

    def _abandon(self, blank: Game[Any]) -> None:
        """Cut the links that lead back to this part, as its game is done with."""
        self._game = self._holder = blank

    def _seen_from(self, seat: int) -> dict[str, Any]:
        """What `seat` knows of this part, under a key "part" that names its kind."""
        raise NotImplementedError

    def _secrets_known_to(self, seat: int) -> list[Any]:
        """What `seat` sees here that others may not."""
        return []

    def _unseen(self, seat: int) -> list[Unseen]:
        """The cards here that `seat` has not seen."""
        return []

    def _resample(self, seat: int, chance: Chance) -> None:
        """Draw anew whatever else `seat` has not seen."""
