"""One seat at the table, and the decisions that the rules put to it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from playbench.core.chance import to_list
from playbench.core.declarations import Tracker, tracker_of

if TYPE_CHECKING:
    from playbench.core.game import Game

T = TypeVar("T")


class Player:
    """One seat at the table. Subclass it to declare what each player has, and name that in `Game[MyPlayer]`."""

    seat: int
    """The place at the table, from 0. It never changes, even if the turn order does."""
    name: str
    score: float = 0
    team: Any = None
    """Players with the same team add up their scores and win together."""

    _game: Game[Any]

    def choose(self, name: str, options: Iterable[T], *, about: object = None, secret: bool = False) -> T:
        """Ask this player to pick one of `options`, for the decision called `name`.

        `about` is shown with the question, and passed to a strategy that has a parameter of that name.
        Everyone learns the answer, unless it is `secret`.
        """
        offered = to_list(options)
        choice = offered[self._game._referee.choose(self, name, offered, about, secret)]
        if offered is not options and not secret:
            disclose(options, choice)
        return choice

    def choose_within(
        self,
        name: str,
        ranges: Mapping[str, tuple[float, float]],
        *,
        about: object = None,
        secret: bool = False,
    ) -> dict[str, float]:
        """Ask this player for a number in each of `ranges`, such as `{"angle": (0, 360), "power": (0, 1)}`."""
        return self._game._referee.choose_within(self, name, ranges, about, secret)

    def tracker(self, name: str) -> Tracker:
        """Return the limits and the history of one of this player's `tracked` numbers."""
        return tracker_of(self, name)

    def __repr__(self) -> str:
        return self.name

    def _seen_from(self, seat: int) -> str:
        return self.name


def disclose(options: Any, choice: object) -> None:
    """Make a public `choice` known to everyone, if `options` is a hand."""
    if hasattr(options, "_disclose"):
        options._disclose(choice)
