"""What the checks share: new games, a budget of time, and noticing when the rules read a hand."""

import inspect
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from playbench.core.chance import Chance, game_key
from playbench.core.game import Game
from playbench.core.internals import game_of, parts_of, referee_of
from playbench.core.referee import Listener, ListeningReferee, Question, Referee
from playbench.loader.failures import designers_line, format_place
from playbench.parts.hand import Hand
from playbench.workers.batch import LoadedJob

_WAITING_WEIGHT = 0.25


class OutOfTime(BaseException):
    """Ends a check whose time is up. It is no `Exception`, so that the rules do not catch it."""


class _TimeBudget:
    """Counts processor time, and a part of any waiting, so that a busy machine checks about as much as an idle one.

    The longest interval is free: it is as a rule an import, or a kernel that compiles at its first call.
    """

    def __init__(self, seconds: float) -> None:
        self._left, self._longest = seconds, 0.0
        self._read_at = self._now()

    def spend(self) -> None:
        last, self._read_at = self._read_at, self._now()
        self._left -= self._read_at - last
        self._longest = max(self._longest, self._read_at - last)
        if self._left + self._longest < 0:
            raise OutOfTime

    @staticmethod
    def _now() -> float:
        return (1 - _WAITING_WEIGHT) * time.process_time() + _WAITING_WEIGHT * time.perf_counter()


_budget: ContextVar[_TimeBudget | None] = ContextVar("budget", default=None)


@contextmanager
def time_budget(seconds: float) -> Iterator[None]:
    """Leave the block quietly at the first `heartbeat` after so many seconds."""
    outer = _budget.set(_TimeBudget(seconds))
    try:
        with suppress(OutOfTime):
            yield
    finally:
        _budget.reset(outer)


def heartbeat(loaded: LoadedJob) -> None:
    """Tell the parent that the worker is getting on, and end the check if its time is up."""
    loaded.shared_progress[0] += 1
    if budget := _budget.get():
        budget.spend()


def new_game(loaded: LoadedJob, index: int, referee: Referee) -> Game[Any]:
    """Return game `index` of the job, not yet set up."""
    return loaded.factory.new_game(Chance(game_key(loaded.job.seed, index)), referee)


def play_with(loaded: LoadedJob, index: int, listener: Listener) -> None:
    """Play game `index` of the job for a listener, with a heartbeat at each decision."""
    referee = _CheckReferee(loaded, listener)
    referee.play(new_game(loaded, index, referee))


def play_sample(loaded: LoadedJob, games: int, listener: Listener, seconds: float) -> None:
    """Play the first games for a listener, as time allows. Failures are left to the check of random play."""
    with time_budget(seconds):
        for index in range(games):
            with suppress(Exception):
                play_with(loaded, index, listener)


class _CheckReferee(ListeningReferee):
    def __init__(self, loaded: LoadedJob, listener: Listener) -> None:
        super().__init__(loaded.factory.game_class, loaded.lineups[0], listener)
        self._loaded = loaded

    def answer(self, questions: list[Question]) -> list[Any]:
        heartbeat(self._loaded)
        return super().answer(questions)


def current_place() -> str:
    """Return the line of the designer's code that is running, in words."""
    line = designers_line(inspect.currentframe())
    return format_place(*line) if line else ""


# Noticing reads of a hand


class HandWatcher(Referee):
    """A referee that is told when the rules first read each hand, as `if "Shield" in player.hand` does.

    The hands of other games are left alone.
    """

    def watch_hands(self, game: Game[Any], is_watching: bool) -> None:
        for part in parts_of(game):
            if type(part) in (Hand, _WatchedHand):
                part.__class__ = _WatchedHand if is_watching else Hand

    def before_read(self, hand: Hand[Any]) -> None:
        raise NotImplementedError


class _WatchedHand(Hand[Any]):
    def __iter__(self) -> Iterator[Any]:
        return iter(_read(self))

    def __getitem__(self, position: int) -> Any:
        return _read(self)[position]

    def __contains__(self, card: object) -> bool:
        return card in _read(self)


def _read(hand: Hand[Any]) -> Hand[Any]:
    hand.__class__ = Hand
    if isinstance(referee := referee_of(game_of(hand)), HandWatcher):
        referee.before_read(hand)
    return hand
