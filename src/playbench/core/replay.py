"""Replaying one round of the rules on recorded answers, as far as the first open decision.

The rules are a script, whose place in a round cannot be copied. So a place is kept as a snapshot from the start of the
round and the answers since, and is reached by running the round again. In a short round the script is then unwound. In
a long one it waits in a greenlet, so that the next answer costs no more than the first did.
"""

from __future__ import annotations

import inspect
import threading
import weakref
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

from greenlet import GreenletExit, getcurrent, greenlet

from playbench.core.copying import Copier, is_atom
from playbench.core.decisions import Decision, Event, Move, Suggestion
from playbench.core.errors import ReplayError, RulesError
from playbench.core.game import Game
from playbench.core.part import Part
from playbench.core.past import Past, may_tell
from playbench.core.player import Player
from playbench.core.redeal import redeal_for_bot
from playbench.core.referee import MOVES_RECALLED, Bot, OpenMove, Question, RecordingReferee, Referee
from playbench.core.serialize import SPECTATOR
from playbench.core.snapshot import RoundLog

T = TypeVar("T")

BotAnswer = tuple[int | dict[str, float], Suggestion]
"""A bot's pick, and the same as a suggestion."""


class LinkedList(Generic[T]):
    """An immutable linked list. Adding an item takes constant time, and gives a new list that shares the old one.

    >>> short = LinkedList().plus("a").plus("b")
    >>> list(short.plus("c")), list(short), short.last(1)
    (['a', 'b', 'c'], ['a', 'b'], ['b'])
    """

    __slots__ = ("_before", "_item", "_length")
    _item: T

    def __init__(self, skipped: int = 0) -> None:
        """Make an empty list. Its length counts `skipped` earlier items, which it does not hold."""
        self._before: LinkedList[T] | None = None
        self._length = skipped

    def plus(self, item: T) -> LinkedList[T]:
        longer: LinkedList[T] = LinkedList(self._length + 1)
        longer._before, longer._item = self, item
        return longer

    def last(self, count: int) -> list[T]:
        """Return up to `count` of the latest items, in their order."""
        return list(islice(reversed(self), count))[::-1]

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        return iter(self.last(self._length))

    def __reversed__(self) -> Iterator[T]:
        link = self
        while link._before is not None:
            yield link._item
            link = link._before

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


@dataclass(frozen=True)
class ReplayStep:
    """Decisions that are asked at once, and the picks made so far, by seat.

    In a series of picks, one seat's pick completes the step, so that nobody waits for the others between picks.
    """

    decisions: list[Decision]
    picks: dict[int, Any] = field(default_factory=dict)

    def unanswered(self) -> list[Decision]:
        if self.picks and self.decisions[0]._is_series:
            return []
        return [decision for decision in self.decisions if decision.seat not in self.picks]


@dataclass(frozen=True)
class RoundStart:
    """The start of a round, or of `setup` if the game `is_new`. The snapshot is never changed."""

    snapshot: Game[Any]
    is_new: bool
    history: LinkedList[Event]
    past: Past


class Replay:
    """A copy of a round's snapshot, played on through some steps. A waiting script is unwound when this is dropped."""

    def __init__(self, round_start: RoundStart, steps: LinkedList[ReplayStep], waits: bool) -> None:
        self._replayer = replayer = _Replayer(round_start, steps, waits)
        self._script = greenlet(replayer.run) if waits else None
        self._thread = threading.current_thread()
        self._steps: LinkedList[ReplayStep] | None = steps
        self.game = replayer.game
        if self._script is None:
            replayer.run()
        else:
            self._script.gr_context = copy_context()
            self._script.switch()

    @property
    def decisions(self) -> list[Decision]:
        """The decisions at which the replay has stopped. There are none once the round is over."""
        return [question.decision for question in self._replayer.questions]

    @property
    def history(self) -> LinkedList[Event]:
        return self._replayer.events

    @property
    def has_ended_game(self) -> bool:
        return self._replayer.has_ended_game

    @property
    def picks(self) -> list[Any]:
        """The answers of the round so far, as a `RoundLog` has them."""
        return self._replayer.picks

    @property
    def is_waiting(self) -> bool:
        return bool(self._script)

    def stands_after(self, steps: LinkedList[ReplayStep]) -> bool:
        """Return whether `game` is as `steps` left it.

        A greenlet belongs to one thread, which may move it on at any time, so other threads get False.
        """
        return self._steps is steps and (self._script is None or self._thread is threading.current_thread())

    def resume(self, steps: LinkedList[ReplayStep]) -> None:
        """Give the waiting script the last of `steps`. If the rules fail, this replay cannot be used again."""
        assert self._script is not None
        self._steps = None
        self._replayer.pending += steps.last(1)
        self._script.parent = getcurrent()
        self._script.switch()
        self._steps = steps

    def question_of(self, seat: int) -> Question:
        return _question_of(seat, self._replayer.questions)

    def consult(self, seat: int, bot: Bot) -> BotAnswer:
        """Ask a bot that does not look ahead, in a copy of the waiting game."""
        game, factory = self.game, self.game._factory
        question = self.question_of(seat)
        _drop_unused_parts(game)
        copier = Copier(self._shared)
        copier.pair(factory, factory)
        copier.pair(game._referee, Referee(factory.game_class, []))
        player, options, about, series = copier.clone(
            (question.player, question.options, question.about, question.series)
        )
        return self._replayer.ask_bot(Question(player, options, about, question.decision, series), bot)

    @cached_property
    def _shared(self) -> dict[int, Any]:
        game_class: type = type(self.game)
        return self.game._factory.snapshots._shared | _constants(game_class)


def consult_by_replay(
    round_start: RoundStart, steps: LinkedList[ReplayStep], asked: list[Decision], seat: int, bot: Bot
) -> BotAnswer:
    """Ask a bot about the decisions that are `asked` after `steps`, in a replay of its own."""
    replayer = _ConsultingReplayer(round_start, steps, asked, seat, bot)
    replayer.run()
    if not replayer.questions:
        verify_same(asked, [])
    return replayer.advice


def verify_same(asked: list[Decision], replayed: list[Decision]) -> None:
    """Raise a `ReplayError` unless a replay met the decisions that were first asked."""
    if not replayed:
        raise ReplayError(f"Replayed, the round ended without asking {_describe(asked)}.")
    if asked != replayed:
        raise ReplayError(f"The rules asked {_describe(asked)}, but replayed, {_describe(replayed)}.")


class _Pause(BaseException):
    """Unwinds the rules at an open decision. It is not an `Exception`, so that `except Exception` lets it pass."""


class _Replayer(RecordingReferee):
    """Feeds one round its recorded answers. It must not refer to its greenlet, or that would never be freed."""

    def __init__(self, round_start: RoundStart, steps: Iterable[ReplayStep], waits: bool) -> None:
        factory = round_start.snapshot._factory
        super().__init__(factory.game_class, [])
        self.game = factory.snapshots.copy(round_start.snapshot, self)
        self.events = round_start.history
        self.pending = deque(steps)
        self.questions: list[Question] = []
        """The questions at which the rules have stopped."""
        self.has_ended_game = False
        self.picks: list[Any] = []
        self._start, self._waits = round_start, waits

    def run(self) -> None:
        """Run `setup` or the next round as far as the answers reach."""
        try:
            if self._start.is_new:
                self.set_up(self.game)
            else:
                self.has_ended_game = not self.play_round(self.game)
        except (_Pause, GreenletExit):
            return
        self._verify_not_stopped()
        if self.pending:
            verify_same(self.pending[0].decisions, [])

    def answer(self, questions: list[Question]) -> list[Any]:
        self._verify_not_stopped()
        if not self.pending:
            self.questions = questions
            self._stop()
            self.questions = []
        step, decisions = self.pending.popleft(), [question.decision for question in questions]
        verify_same(step.decisions, decisions)
        return [step.picks.get(decision.seat) for decision in decisions]

    def record(self, event: Event) -> None:
        self.events = self.events.plus(event)

    def remember(self, picks: list[Any]) -> None:
        self.picks += picks

    def ask_bot(self, question: Question, bot: Bot) -> BotAnswer:
        """Ask `bot`, having redealt the question's game if it could peek."""
        game, start = question.player._game, self._start
        if bot.recalls_moves:
            game._referee.open_moves = list(islice(_open_moves_backwards(self.events, game), MOVES_RECALLED))[::-1]
        if bot.looks_ahead or (bot.looks_at_game and may_tell(game)):
            log = game._referee.round_log = RoundLog(start.snapshot, start.is_new, start.past)
            log.snapshot._referee, log.picks = game._referee, self.picks
        if bot.looks_at_game:
            redeal_for_bot(question.player, bot.chance._word())
        try:
            return question.advice_from(bot)
        finally:
            game._referee.tracer = None

    def _stop(self) -> None:
        if not self._waits:
            raise _Pause
        getcurrent().parent.switch()

    def _verify_not_stopped(self) -> None:
        if self.questions:
            raise RulesError(
                f"The rules caught the pause at the decision {self.questions[0].decision.name!r} and went "
                "on. Write `except Exception:` rather than a bare `except:` around a decision."
            )


class _ConsultingReplayer(_Replayer):
    """Replays to the open decision, and there puts one seat's question to a bot."""

    def __init__(
        self, round_start: RoundStart, steps: Iterable[ReplayStep], asked: list[Decision], seat: int, bot: Bot
    ) -> None:
        super().__init__(round_start, steps, waits=False)
        self._asked, self._seat, self._bot = asked, seat, bot

    def _stop(self) -> None:
        verify_same(self._asked, [question.decision for question in self.questions])
        self.advice = self.ask_bot(_question_of(self._seat, self.questions), self._bot)
        super()._stop()


def _open_moves_backwards(history: LinkedList[Event], game: Game[Any]) -> Iterator[OpenMove]:
    """Yield a history's open moves, the latest first. Each choice is plain data, but for its tuples and players."""
    players = {player.name: player for player in game._seated}

    def restore(plain: Any) -> Any:
        if isinstance(plain, list):
            return tuple(map(restore, plain))
        return players.get(plain, plain) if isinstance(plain, str) else plain

    for move in reversed(history):
        if isinstance(move, Move) and not move.decision.secret and not move.decision.ranges:
            for choice in move.choice[::-1] if isinstance(move.pick, list) else [move.choice]:
                if choice is not None:
                    yield move.round, move.decision.seat, move.decision.name, restore(choice)


def _drop_unused_parts(game: Game[Any]) -> None:
    """Forget the parts that hide no cards and that nothing else refers to, such as each past turn's `Secret`."""
    hiding = [part for part in game._parts if part._unseen(SPECTATOR)]
    references = [weakref.ref(part) for part in game._parts]
    game._parts.clear()
    game._parts += [part for reference in references if (part := reference()) is not None]
    del hiding  # it has kept those alive until now


def _question_of(seat: int, questions: list[Question]) -> Question:
    return next(question for question in questions if question.player.seat == seat)


@lru_cache(maxsize=16)
def _constants(game_class: type) -> dict[int, Any]:
    """Return the objects that a game's modules and their classes name, by `id`.

    A copy for a bot shares them, since a strategy may know an option by its identity: `if ATTACK in options`.
    """
    classes = [base for base in game_class.__mro__ if base not in Game.__mro__]
    # A module is found through its functions, as the one in `sys.modules` may be a later reading of the file.
    own = [member.__globals__ for base in classes for member in vars(base).values() if inspect.isfunction(member)]
    folders = {_folder_of(namespace) for namespace in own} - {None}
    found: dict[int, Any] = {}
    unvisited: list[Any] = [*classes, *(value for namespace in own for value in _values_in(namespace))]
    while unvisited:
        value = unvisited.pop()
        if is_atom(value) or id(value) in found or isinstance(value, Game | Player | Part):
            continue
        found[id(value)] = value
        if isinstance(value, dict):
            unvisited += [*value, *value.values()]
        elif isinstance(value, list | tuple | set | frozenset):
            unvisited += value
        elif inspect.isclass(value) or (inspect.ismodule(value) and _folder_of(vars(value)) in folders):
            unvisited += _values_in(vars(value))
    return found


def _values_in(namespace: Mapping[str, Any]) -> list[Any]:
    return [value for name, value in namespace.items() if not name.startswith("__")]


def _folder_of(namespace: Mapping[str, Any]) -> Path | None:
    return Path(file).parent if (file := namespace.get("__file__")) else None


def _describe(decisions: list[Decision]) -> str:
    return " and ".join(f"seat {d.seat} for {d.name!r} from {d.ranges or d.labels}" for d in decisions)
