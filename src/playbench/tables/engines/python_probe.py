"""Trying a move in redealt copies of a game, to find out what the mover would see come of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Final, Generic, TypeVar

from playbench.bots.search.lookahead import Lookahead
from playbench.bots.search.policy import Policy
from playbench.bots.search.rewards import is_contest
from playbench.core.errors import StopRollout
from playbench.core.game import Game, shares_of
from playbench.core.internals import chances_of, factory_of, game_of, parts_of, picked_so_far
from playbench.core.match import MatchState
from playbench.core.options import Framing
from playbench.core.player import Player
from playbench.core.referee import Bot
from playbench.core.serialize import label
from playbench.core.view import position

T = TypeVar("T")

Pick = int | dict[str, float]
Position = dict[str, Any]

_MAX_DECISIONS: Final = 200
_DEALS_COMPARED: Final = 24


@dataclass
class Outcome:
    """What the mover saw of one imagined game. Positions are as a view has them."""

    before: Position = field(default_factory=dict)
    after: Position = field(default_factory=dict)
    """At the first decision after the moves that were tried, or at the end of the game."""
    later: Position = field(default_factory=dict)
    """At the mover's own next decision, if the game was played on to there."""
    told: list[str] = field(default_factory=list)
    next_seat: int | None = None
    next_options: list[str] = field(default_factory=list)
    shares: list[float] = field(default_factory=list)
    """Each seat's share of the win, if the moves ended a game that can be lost."""
    is_certain: bool = False
    """Whether nothing was hidden, random or chosen at the same time, up to `after`."""


class Probe(Lookahead):
    """Tries lines of play from the decision that `me` faces now."""

    def __init__(self, me: Player, policy: Policy | None = None) -> None:
        super().__init__(me, 0)
        self.listening = True
        self.skips_forced_moves = True
        self.redeals = True
        self._policy = policy or Policy(None, None, None)
        self._outcome, self._line = Outcome(), list[Pick]()
        self._plays_on = self._has_moved = self._is_open = self._has_joint_choices = False
        self._decisions = 0
        self._luck: list[int] = []

    def try_line(self, line: Sequence[Pick], deal: int = 0, *, plays_on: bool = False) -> Outcome:
        """Make a pick for the mover, and one for each decision that follows. The policy may then play on."""
        outcome = self._outcome = Outcome()
        self._line, self._plays_on, self._has_moved, self._decisions = list(line), plays_on, False, 0
        game = self.play_rollout(deal)
        if not outcome.after:
            self._note_after(game)
            outcome.shares = shares_of(game) if self.is_finished and is_contest(game) else []
        if self.is_finished:
            outcome.later = self._position(game)
        return outcome

    def begin_rollout(self, game: Game[Any]) -> None:
        if self.redeals:
            super().begin_rollout(game)
        self._policy.begin(self.chance._word())
        self._outcome.before, self._luck = self._position(game), luck_of(game)
        self._is_open = not factory_of(game).secret_parameters

    def announce(self, game: Game[Any], words: tuple[object, ...], to: Player | None) -> None:
        if self._has_moved and not self._outcome.after and (to is None or to.seat == self.seat):
            self._outcome.told.append(" ".join(map(label, words)))

    def observe(self, player: Player, choice: object, secret: bool, is_joint: bool) -> None:
        self._is_open = self._is_open and not secret and not is_joint

    def choose_together(
        self, players: list[Player], name: str, offer: Any, about: object, secret: bool, framing: Framing | None
    ) -> list[Any]:
        self._has_joint_choices = True
        return super().choose_together(players, name, offer, about, secret, framing)

    def decide(self, player: Player, name: str, options: list[Any], about: object) -> int:
        is_due = player.seat == self.seat and not self._has_moved
        if len(options) == 1 and self.skips_forced_moves and not is_due:
            return 0
        pick: int = self._answer(player, options, partial(self._policy.pick, player, name, options, about))
        return pick

    def decide_within(
        self, player: Player, name: str, ranges: dict[str, tuple[float, float]], about: object
    ) -> dict[str, float]:
        point: dict[str, float] = self._answer(player, [], partial(self._policy.point, player, name, ranges, about))
        return point

    def _answer(self, player: Player, options: list[Any], ask_policy: Callable[[], Pick]) -> Any:
        outcome, is_own = self._outcome, player.seat == self.seat
        if not (self._has_moved or is_own):  # they choose at the same time
            return ask_policy()
        self._has_moved = True
        if self._line:
            return self._line.pop(0)
        if not outcome.after:
            self._note_after(game_of(player))
            outcome.next_seat, outcome.next_options = player.seat, list(map(label, options))
        self._decisions += 1
        if not self._plays_on or self._decisions > _MAX_DECISIONS:
            raise StopRollout
        if is_own and not picked_so_far(player):
            outcome.later = self._position(game_of(player))
            raise StopRollout
        return ask_policy() if len(options) != 1 else 0

    def _note_after(self, game: Game[Any]) -> None:
        self._outcome.after = self._position(game)
        is_open = self._is_open and not self._has_joint_choices and not parts_of(game)
        self._outcome.is_certain = is_open and luck_of(game) == self._luck

    def _position(self, game: Game[Any]) -> Position:
        return position(factory_of(game), game, self.seat)


def luck_of(game: Game[Any]) -> list[int]:
    """Return numbers that change whenever a game draws a random one."""
    return [chance._state for chance in chances_of(game)]


def look_ahead(match: MatchState, seat: int, work: Callable[[Player], T]) -> T:
    """Call `work` with a seat's player at its open decision, from where a `Lookahead` can play on."""
    visitor = _Visitor(work)
    match.copy({(seat, None): visitor}).consult(seat, None)
    return visitor.results[0]


class _Visitor(Bot, Generic[T]):
    """Does some work in the place of a bot that looks ahead."""

    def __init__(self, work: Callable[[Player], T]) -> None:
        super().__init__()
        self.looks_at_game, self.looks_ahead, self.recalls_moves = False, True, True
        self.results: list[T] = []
        self._work = work

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        self.results.append(self._work(me))
        return 0

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        self.results.append(self._work(me))
        return {axis: low for axis, (low, _) in ranges.items()}

    def explain(self) -> tuple[float | None, str]:
        return None, ""


def tells_the_mover(me: Player, pick: Pick) -> bool:
    """Return whether a move shows `me` anything that would have been otherwise with other hidden things."""
    probe = Probe(me)
    probe.skips_forced_moves = probe.redeals = False

    def seen(deal: int) -> object:
        outcome = probe.try_line([pick], deal)
        own_options = outcome.next_options if outcome.next_seat == me.seat else None
        return outcome.after, outcome.told, outcome.next_seat, own_options

    truth, probe.redeals = seen(0), True
    return any(seen(deal) != truth for deal in range(_DEALS_COMPARED))
