"""One seat at the table, and the decisions that the rules put to it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

from playbench.core.chance import to_list
from playbench.core.declarations import Tracker, tracker_of
from playbench.core.options import Framing, Kind, disclose, disclose_several, source_of, with_pass
from playbench.core.series import PickSeries, series_of_order, series_of_several

if TYPE_CHECKING:
    from playbench.core.game import Game

T = TypeVar("T")


class Player:
    """One seat at the table. Subclass it to declare what each player has, and name that in `Game[MyPlayer]`."""

    seat: int
    """The place at the table, from 0. It never changes, even if the turn order does."""
    name: str
    """What the player is called, such as "Seat 0". A live table shows the person's name in its place."""
    score: float = 0
    """The player's score. The best one wins, unless the game says otherwise."""
    team: Any = None
    """Any value that names the player's side. Players with the same team add up their scores and win together."""

    _game: Game[Any]
    _pick_series: PickSeries | None = None
    """The choice of several that this player's bot is being asked about."""

    @overload
    def choose(
        self,
        name: str,
        options: Iterable[T],
        *,
        about: object = ...,
        secret: bool = ...,
        optional: Literal[False] = ...,
        prompt: str = ...,
        source: object = ...,
    ) -> T: ...
    @overload
    def choose(
        self,
        name: str,
        options: Iterable[T],
        *,
        about: object = ...,
        secret: bool = ...,
        optional: bool,
        prompt: str = ...,
        source: object = ...,
    ) -> T | None: ...
    def choose(
        self,
        name: str,
        options: Iterable[T],
        *,
        about: object = None,
        secret: bool = False,
        optional: bool = False,
        prompt: str = "",
        source: object = None,
    ) -> T | None:
        """Ask this player to pick one of `options`, for the decision called `name`, and return their choice.

        - `optional` lets the player pass, which returns None. Without it, to offer no options is an error.
        - `about` is anything that the question concerns. It is shown with the question, and strategies can ask for it.
        - `secret` keeps the answer from the other seats for good.
        - `prompt` is the question in words for people, such as "Discard down to three cards".
        - `source` is the part or list that the options come from, so that a page lights up those cards and not equal
          ones elsewhere. A `Hand` that is given as the options is its own source. A card that is chosen openly from a
          hand is known to all from then on.

        A decision with a single option still counts, but no strategy is consulted. People see equal options once. So do
        bots, except in a `choose` or `choose_together` that is not optional.
        """
        referee = self._game._referee
        if type(options) is list and source is None and not optional and not referee.is_recording:  # the busiest path
            choice: T = options[referee.choose(self, name, options, about, secret, None)]
            return choice
        offered: list[T] = with_pass(options) if optional else to_list(options)
        framing = None
        if referee.is_recording:
            framing = Framing("optional" if optional else "one", prompt, source_of(options, source))
        choice = offered[referee.choose(self, name, offered, about, secret, framing)]
        if not secret:
            disclose(options, source, choice)
        return choice

    def react(
        self,
        name: str,
        options: Iterable[T],
        *,
        about: object = None,
        secret: bool = False,
        prompt: str = "",
        source: object = None,
    ) -> T | None:
        """Let this player react with one of `options`, and return their choice, or None if they pass.

        Call it whether or not there are options, so that rivals cannot tell a player who has none from one who passes.
        The other arguments are as for `choose`.
        """
        referee = self._game._referee
        offered: list[T] = with_pass(options)
        framing = Framing("reaction", prompt, source_of(options, source)) if referee.is_recording else None
        choice = offered[referee.choose(self, name, offered, about, secret, framing)]
        if not secret:
            disclose(options, source, choice)
        return choice

    def choose_several(
        self,
        name: str,
        options: Iterable[T],
        count: int | None = None,
        *,
        at_least: int = 0,
        at_most: int | None = None,
        about: object = None,
        secret: bool = False,
        prompt: str = "",
        source: object = None,
    ) -> list[T]:
        """Ask this player to pick several of `options`, and return a list of them in the order picked.

        Give an exact `count`, or `at_least` and `at_most`, or none of these for any number. An option may be picked as
        often as it is offered. To ask for more than there are takes all there are, and to ask for none or fewer takes
        none. The other arguments are as for `choose`.
        """
        series = series_of_several(name, options, count, at_least, at_most)
        return self._run_series("several", name, series, options, about, secret, prompt, source)

    def choose_order(
        self,
        name: str,
        items: Iterable[T],
        *,
        about: object = None,
        secret: bool = False,
        prompt: str = "",
        source: object = None,
    ) -> list[T]:
        """Ask this player to put `items` in order, and return them in a new list.

        The other arguments are as for `choose`.
        """
        return self._run_series("order", name, series_of_order(name, items), items, about, secret, prompt, source)

    def choose_within(
        self,
        name: str,
        ranges: Mapping[str, tuple[float, float]],
        *,
        about: object = None,
        secret: bool = False,
        prompt: str = "",
    ) -> dict[str, float]:
        """Ask this player for a number in each of `ranges`, and return the numbers in a dict.

        The ranges are named, as in `{"angle": (0, 360), "power": (0, 1)}`. The other arguments are as for `choose`.
        """
        referee = self._game._referee
        framing = Framing("ranges", prompt) if referee.is_recording else None
        return referee.choose_within(self, name, ranges, about, secret, framing)

    def tracker(self, name: str) -> Tracker:
        """Return the `Tracker` of one of this player's `tracked` numbers, with its limits and changes."""
        return tracker_of(self, name)

    def __repr__(self) -> str:
        return self.name

    def _seen_from(self, seat: int) -> str:
        return self.name

    def _run_series(
        self,
        kind: Kind,
        name: str,
        series: PickSeries,
        options: object,
        about: object,
        secret: bool,
        prompt: str,
        source: object,
    ) -> list[Any]:
        referee = self._game._referee
        framing = Framing(kind, prompt, source_of(options, source)) if referee.is_recording else None
        referee.choose_several([self], name, lambda player: series, about, secret, framing)
        if not secret:
            disclose_several(options, source, series.picked)
        return series.picked
