"""The base of decks, hands, dice and whatever else has random numbers or secrets of its own."""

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

MAX_CARDS_REMEMBERED: Final = 120
"""How many cards the mixes of one root may hold in all. It bounds the time of a redeal, and the size of a snapshot."""


def has_seen(seat: int, seen: int) -> bool:
    """Return whether `seat` is among the seats in the bit mask `seen`."""
    if seat >= 0:
        return seen >> seat & 1 != 0
    return seen == EVERYONE or seat == ORACLE


def watchers_of(holder: Game[Any] | Player, seen_by: Iterable[Player] | None) -> int:
    """Return the bit mask of the seats that see a part: those named, else its holder, else nobody."""
    if seen_by is None:
        return 1 << holder.seat if isinstance(holder, Player) else NOBODY
    seats = NOBODY
    for player in seen_by:
        seats |= 1 << player.seat
    return seats


class CardPool:
    """Cards that a seat cannot tell apart unless it has seen them.

    Pools whose cards have mixed are joined as in a union-find, and their root remembers the latest of those mixes.
    """

    def __init__(self, home: Part | None) -> None:
        self.home = home
        """The deck that the cards belong to."""
        self.mixes: list[Mix] | None = None
        """At a root, the oldest first."""
        self.is_forgotten = False
        """Whether it was part of a mix that is no longer remembered. Such pools of one root count as one."""
        self._merged_into: CardPool | None = None

    def root(self) -> CardPool:
        pool = self
        while pool._merged_into is not None:
            pool = pool._merged_into
        return pool


class Mix:
    """A record of cards that were mixed out of sight: each card, who had seen it, and its pool."""

    def __init__(self, cards: list[Any], seen: list[int], pools: list[CardPool], witnesses: int) -> None:
        self.cards = cards
        self.seen = seen
        self.pools = pools
        self.witnesses = witnesses
        """The seats that kept track of the cards that they knew."""
        self.result = CardPool(pools[0].home)
        self.holds_for = EVERYONE
        """The seats for which this record is true. After a redeal, that is only the seat that it was for."""


def mix_cards(cards: list[Any], seen: list[int], pools: list[CardPool], witnesses: int) -> CardPool:
    """Record a `Mix`, which keeps the three lists, and return the pool that its cards are now in."""
    mix, root = Mix(cards, seen, pools, witnesses), pools[0].root()
    mixes = root.mixes = [] if root.mixes is None else root.mixes
    for pool in pools:
        other = pool.root()
        if other is not root:
            mixes += other.mixes or []
            other.mixes, other._merged_into = None, root
    mix.result._merged_into = root
    remembered = len(cards) + sum([len(earlier.cards) for earlier in mixes])
    while remembered > MAX_CARDS_REMEMBERED and mixes:
        oldest = mixes.pop(0)
        remembered -= len(oldest.cards)
        for pool in [oldest.result, *oldest.pools]:
            pool.is_forgotten = True
    mixes.append(mix)
    return mix.result


Spot = tuple["Part", object]
"""Where a card lies: a part, and which of its piles. A deck has one for each layer, and a hand one for each back."""


class UnseenCard:
    """The place of a card that a seat has not seen."""

    def __init__(self, pool: CardPool, cards: list[Any], position: int, pile: object) -> None:
        self.pool = pool
        self.pile = pile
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
        self._number = game._streams
        """It is the same in every copy and replay of the game."""
        self._may_tell = True
        """Whether play may tell of what is hidden here. It does not of open dice, or a deck that nobody peeks at."""
        self._chance: Chance = game.chance._branch(game._streams)

    def _announce(self, what: str, things: list[Any], to: Player | None = None) -> None:
        """Announce what was shown, so that a seat's history recalls it after it has left the table."""
        if self._game._referee.listening and things:
            whose = f" ({self._holder.name})" if isinstance(self._holder, Player) else ""
            self._game.announce(f"{what}{whose}: {', '.join([label(thing) for thing in things])}", to=to)

    def _note_read(self) -> None:
        """Tell the tracer, if there is one, that the rules look at what is here."""
        tracer = self._game._referee.tracer
        if tracer is not None:
            tracer.read(self)

    def _detach(self, blank: Game[Any]) -> None:
        """Break the reference cycles through this part, as its game is finished."""
        self._game = self._holder = blank

    def _seen_from(self, seat: int) -> dict[str, Any]:
        """Return what `seat` knows of this part, under a key "part" that names its kind."""
        raise NotImplementedError

    def _in_view_of(self, seat: int) -> dict[str, Any]:
        """Return the same with whatever else a view shows, which need not be quick or translatable."""
        return self._seen_from(seat)

    def _secrets_known_to(self, seat: int) -> list[Any]:
        """Return what `seat` sees here that others may not."""
        return []

    def _unseen(self, seat: int) -> list[UnseenCard]:
        """Return the cards here that `seat` has not seen."""
        return []

    def _unseen_values(self, seat: int) -> list[tuple[int, list[Any]]]:
        """Return the position of each thing that `seat` has not seen, apart from cards, with the values it may have."""
        return []

    def _set_value(self, position: int, value: Any) -> None:
        raise NotImplementedError

    def _hides_from(self, seat: int) -> bool:
        return len(self._unseen_values(seat)) > 0

    def _resample(self, seat: int, chance: Chance) -> None:
        """Draw anew whatever `seat` has not seen, apart from cards."""
        for position, faces in self._unseen_values(seat):
            self._set_value(position, chance.pick(faces))
