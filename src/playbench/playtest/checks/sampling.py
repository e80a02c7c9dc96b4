"""Which twins to play, so that a short check reaches every kind of decision, the rare ones too."""

import inspect
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, NamedTuple

from playbench.core.chance import Chance, game_key
from playbench.core.internals import parts_of, sees_into
from playbench.core.player import Player
from playbench.loader.failures import designers_frames, designers_line
from playbench.parts.hand import Hand
from playbench.playtest.checks.hand_reads import HandWatcher
from playbench.playtest.checks.probing import heartbeat, new_game
from playbench.playtest.checks.twins import Change, Twin
from playbench.workers.state import Stage

_GAMES, _MOST_STEPS = 24, 30_000
_LONGEST_SURVEY, _OPENING_STEPS = 400, 24
_TWINS_OF_AN_OPENING, _VISITS_A_GAME, _TWINS_OF_A_VISIT, _SHUFFLES_OF_A_VISIT = 6, 16, 2, 3
_LINES_OF_A_READ, _WEIGHT_OF_A_REACTION = 3, 3
_MOST_STEPS_BEFORE, _STEPS_AFTER_SHUFFLE = 12, 3


class _Asking(NamedTuple):
    """One decision of one game."""

    game: int
    """Its index."""
    step: int
    seats: list[set[int]]
    """Those who are asked at each step of that game, the first at position 1."""


class _Reading(NamedTuple):
    """The rules' first look into a hand, on the way to a decision."""

    before: _Asking
    part: int
    unaware: list[int]
    """The seats that do not see into that hand."""


class _LongEnough(BaseException):
    pass


class _Survey(HandWatcher):
    """Plays games at full speed, and notes where each kind of decision comes up, and each kind of look into a hand."""

    def __init__(self, stage: Stage, reads: bool) -> None:
        super().__init__(stage.rules.game_class, stage.lineups[0])
        self.places: defaultdict[object, list[_Asking | _Reading]] = defaultdict(list)
        """By the decision's name and line, and for a look also by its own lines."""
        self._stage, self._notes_reads = stage, reads

    def add(self, index: int) -> None:
        self._index, self._seats = index, [set[int]()]
        self._read: list[tuple[object, Hand[Any]]] = []
        self._game = new_game(self._stage, index, self)
        with suppress(_LongEnough, Exception):  # a game that fails is for the run to report
            self.play(self._game)

    def choose(self, player: Player, name: str, *rest: Any) -> int:
        with self._asking([player], name):
            return super().choose(player, name, *rest)

    def choose_within(self, player: Player, name: str, *rest: Any) -> dict[str, float]:
        with self._asking([player], name):
            return super().choose_within(player, name, *rest)

    def choose_together(self, players: list[Player], name: str, *rest: Any) -> list[Any]:
        with self._asking(players, name) if players else nullcontext():
            return super().choose_together(players, name, *rest)

    def before_read(self, hand: Hand[Any]) -> None:
        frames = designers_frames(inspect.currentframe(), _Survey.add.__code__)
        self._read.append((tuple((frame.f_code, frame.f_lineno) for frame in frames[:_LINES_OF_A_READ]), hand))

    @contextmanager
    def _asking(self, players: list[Player], name: str) -> Iterator[None]:
        heartbeat(self._stage)
        if (step := len(self._seats)) > _LONGEST_SURVEY:
            raise _LongEnough
        self._seats.append({player.seat for player in players})
        kind, asking = (name, designers_line(inspect.currentframe())), _Asking(self._index, step, self._seats)
        self.places[kind].append(asking)
        for lines, hand in self._read:
            unaware = [seat for seat in range(self._stage.rules.players) if not sees_into(hand, seat)]
            if unaware and hand in parts_of(self._game):
                self.places[kind, lines].append(_Reading(asking, parts_of(self._game).index(hand), unaware))
        self._read = []
        self.watch_hands(self._game, False)
        yield
        self.watch_hands(self._game, self._notes_reads)


def some_twins(stage: Stage, effort: float, seats: Sequence[int], shuffles: bool) -> Iterator[Twin]:
    """Play twins for the `seats`: of a game's opening, then of the steps before some of its decisions, and so on.

    `effort` is the share of the usual sample. With `shuffles`, some twins differ in all the cards that are unseen.
    """
    began, luck = stage.beacon[0], Chance(game_key(stage.job.seed, 0))._branch(-1000)
    survey, visits = _Survey(stage, reads=shuffles), defaultdict[object, int](int)
    for index in range(math.ceil(effort * _GAMES)):
        opening = Twin(stage, index, seats[index % len(seats)], range(1, _OPENING_STEPS)).watch()
        yield from opening.twins(luck, _TWINS_OF_AN_OPENING)
        survey.add(index)
        for _ in range(min(_VISITS_A_GAME, 2 * len(survey.places))):
            kind = min(survey.places, key=lambda kind: (visits[kind] + 1) / _weight(survey.places[kind][0]))
            visits[kind] += 1
            place = min(luck.pick(survey.places[kind]), luck.pick(survey.places[kind]), key=_steps_before)
            if isinstance(place, _Reading):
                yield from _shuffled(stage, place, luck)
            else:
                yield from _twins_before(stage, place, seats, luck, for_asked=visits[kind] % 2 == 0)
        if stage.beacon[0] - began > effort * _MOST_STEPS:
            return


def _weight(place: _Asking | _Reading) -> int:
    """Return the attention that this kind of place gets: most, if a hand is read as play passes to its holder."""
    if isinstance(place, _Asking):
        return 1
    _, step, seats = place.before
    return _WEIGHT_OF_A_REACTION if seats[step].difference(place.unaware, seats[step - 1]) else 1


def _steps_before(place: _Asking | _Reading) -> int:
    return place.before.step if isinstance(place, _Reading) else place.step


def _twins_before(stage: Stage, asking: _Asking, seats: Sequence[int], luck: Chance, for_asked: bool) -> Iterator[Twin]:
    """Play twins that part shortly before a decision: for the seat that is asked, or for the last that was not."""
    asked, earlier = asking.seats[asking.step], range(asking.step - 1, 0, -1)[:_MOST_STEPS_BEFORE]
    others = [seat for step in earlier for seat in sorted(asking.seats[step] - asked) if seat in seats]
    seat = others[0] if others and not for_asked else luck.pick(sorted(asked.intersection(seats)) or seats)
    start = next((step for step in earlier if seat in asking.seats[step]), max(0, asking.step - 2))
    yield from Twin(stage, asking.game, seat, range(start + 1, asking.step + 2)).watch().twins(luck, _TWINS_OF_A_VISIT)


def _shuffled(stage: Stage, reading: _Reading, luck: Chance) -> Iterator[Twin]:
    """Play twins in which the rules find other cards in the hand: if possible, for a seat that is asked next."""
    index, step, seats = reading.before
    seat = luck.pick(sorted(seats[step].intersection(reading.unaware)) or reading.unaware)
    original = Twin(stage, index, seat, range(step, step + _STEPS_AFTER_SHUFFLE)).watch()
    for _ in range(_SHUFFLES_OF_A_VISIT):
        yield original.twin(Change(step - 1, reading.part, luck.random(), is_shuffle=True))
