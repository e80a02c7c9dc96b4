"""Spaces in a line or a loop, and the pawns on them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Generic, TypeVar

from playbench.core.chance import to_list
from playbench.core.errors import RulesError, nearest
from playbench.core.serialize import label
from playbench.parts.rows import name_of

T = TypeVar("T")


class Track(Generic[T]):
    """A line or a `loop` of spaces, and the pawns on them. The rules read it like a list of its spaces.

    A pawn is any value, such as a player, or `(player.seat, 2)` for one of several. It stands on the `start`, which is
    the first space unless given, until it is moved. If you name the `pawns`, any other is an error. A dict of pawns
    also gives the space on which each begins.

    Methods take a space or its name. Where several spaces are alike, give the `position` instead, counted from 0, or
    from -1 at the end.
    """

    def __init__(
        self, spaces: Iterable[T], *, loop: bool = False, start: object = None, pawns: Iterable[Any] | None = None
    ) -> None:
        """Make a track, and put the named pawns on it."""
        self._spaces: list[T] = to_list(spaces)
        if not self._spaces:
            raise RulesError("A track needs at least one space.")
        self._loop = loop
        self._start = 0 if start is None else self.index(start)
        self._takes_any_pawn = pawns is None
        self._positions: dict[Any, int] = {}
        if pawns is not None:
            self._positions = dict.fromkeys(to_list(pawns), self._start)
        if isinstance(pawns, Mapping):
            for pawn, space in pawns.items():
                self.place(pawn, space)

    def __len__(self) -> int:
        """Return the number of spaces."""
        return len(self._spaces)

    def __iter__(self) -> Iterator[T]:
        """Go through the spaces in order."""
        return iter(self._spaces)

    def __getitem__(self, position: int) -> T:
        """Return the space at a position."""
        return self._spaces[position]

    def __repr__(self) -> str:
        return f"track of {len(self._spaces)}"

    def index(self, space: object) -> int:
        """Return the position of a space, counted from 0."""
        found = [at for at, one in enumerate(self._spaces) if one == space]
        found = found or [at for at, one in enumerate(self._spaces) if name_of(one) == space]
        if not found:
            names = [label(name_of(one)) for one in self._spaces]
            raise RulesError(f"The track has no space {label(space)!r}. {nearest(label(space), names)}")
        if len(found) > 1:
            raise RulesError(f"The track has {len(found)} spaces {label(space)!r}. Say which: position={found[0]}.")
        return found[0]

    def position(self, pawn: object) -> int:
        """Return where a pawn is, counted from 0."""
        position = self._positions.get(pawn)
        if position is not None:
            return position
        if not self._takes_any_pawn:
            known = map(label, self._positions)
            raise RulesError(f"The track has no pawn {label(pawn)!r}. {nearest(label(pawn), known)}")
        return self._start

    def space(self, pawn: object, ahead: int = 0) -> T:
        """Return the space that a pawn is on, or that it would reach by moving `ahead`."""
        return self._spaces[self._position_after(pawn, ahead)]

    def pawns_on(self, space: object = None, *, position: int | None = None) -> list[Any]:
        """Return the pawns on a space. To capture one, `place` it back on the start."""
        here = self._locate(space, position)
        return [pawn for pawn, at in self._positions.items() if at == here]

    def move(self, pawn: object, steps: int) -> T:
        """Move a pawn forwards, or back if `steps` is negative, and return the space reached.

        It stops at the ends, unless the track is a loop. On a loop, it passes the first space if
        `track.position(pawn) + steps >= len(track)`.
        """
        position = self._positions[pawn] = self._position_after(pawn, steps)
        return self._spaces[position]

    def place(self, pawn: object, space: object = None, *, position: int | None = None) -> T:
        """Put a pawn on a space, or on the start if none is named, and return that space."""
        return self.move(pawn, self._locate(space, position) - self.position(pawn))

    def _locate(self, space: object, position: int | None) -> int:
        if position is None:
            return self._start if space is None else self.index(space)
        count = len(self._spaces)
        if not -count <= position < count:
            raise RulesError(f"The track's positions run from 0 to {count - 1}, so it has no {position}.")
        return position % count

    def _position_after(self, pawn: object, steps: int) -> int:
        position = self.position(pawn) + steps
        count = len(self._spaces)
        if 0 <= position < count:
            return position
        if self._loop:
            return position % count
        return 0 if position < 0 else count - 1

    def _seen_from(self, seat: int) -> dict[str, Any]:
        names = [name_of(space) for space in self._spaces]
        return {"part": "track", "spaces": names, "loop": self._loop, "pawns": self._positions}
