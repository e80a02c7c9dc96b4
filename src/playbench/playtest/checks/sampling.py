"""Which twins to play, so that a short check reaches every kind of decision, the rare ones too."""

import inspect
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from playbench.core.chance import Chance
from playbench.core.game import Game
from playbench.core.player import Player
from playbench.core.referee import Referee
from playbench.core.splitmix import game_key
from playbench.playtest.checks.probing import heartbeat, new_game
from playbench.playtest.checks.twins import SHUFFLE, Change, Twin
from playbench.playtest.failures import designers_line
from playbench.playtest.stage import Stage

_GAMES, _MOST_STEPS = 24, 30_000
_LONGEST_SURVEY, _OPENING_STEPS = 400, 24
_TWINS_OF_AN_OPENING, _VISITS_A_GAME, _TWINS_OF_A_VISIT = 6, 8, 2
_MOST_STEPS_BEFORE = 12


class _Asking(NamedTuple):
    """One decision of one game."""

    index: int
    step: int
    seats: list[set[int]]
    """Those who are asked at each step of that game, the first at position 1."""


class _LongEnough(BaseException):
    pass


class _Survey(Referee):
    """Plays games at full speed, and notes where each kind of decision comes up."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage.rules.game_class, stage.lineups[0])
        self.askings: defaultdict[object, list[_Asking]] = defaultdict(list)
        """By the decision's name and line."""
        self.has_cards = False
        self._stage = stage

    def add(self, index: int) -> None:
        self._index, self._seats = index, [set[int]()]
        with suppress(_LongEnough, Exception):  # a game that fails is for the run to report
            self.play(new_game(self._stage, index, self))

    def choose(self, player: Player, name: str, *rest: Any) -> int:
        self._note([player], name)
        return super().choose(player, name, *rest)

    def choose_within(self, player: Player, name: str, *rest: Any) -> dict[str, float]:
        self._note([player], name)
        return super().choose_within(player, name, *rest)

    def choose_together(self, players: list[Player], name: str, *rest: Any) -> list[Any]:
        if players:
            self._note(players, name)
        return super().choose_together(players, name, *rest)

    def _note(self, players: list[Player], name: str) -> None:
        heartbeat(self._stage)
        if (step := len(self._seats)) > _LONGEST_SURVEY:
            raise _LongEnough
        game: Game[Any] = players[0]._game
        self.has_cards = self.has_cards or any(part._unseen(players[0].seat) for part in game._parts)
        self._seats.append({player.seat for player in players})
        self.askings[name, designers_line(inspect.currentframe())].append(_Asking(self._index, step, self._seats))


def some_twins(stage: Stage, effort: float, seats: Sequence[int], shuffles: bool) -> Iterator[Twin]:
    """Play twins for the `seats`: of a game's opening, then of the steps before some of its decisions, and so on.

    `effort` is the share of the usual sample. With `shuffles`, some twins differ in all the cards that are unseen.
    """
    began, luck = stage.beacon[0], Chance(game_key(stage.job.seed, 0))._branch(-1000)
    survey, visits = _Survey(stage), defaultdict[object, int](int)
    for index in range(math.ceil(effort * _GAMES)):
        opening = Twin(stage, index, seats[index % len(seats)], range(1, _OPENING_STEPS)).watch()
        yield from opening.twins(luck, _TWINS_OF_AN_OPENING)
        survey.add(index)
        for _ in range(_VISITS_A_GAME * bool(survey.askings)):
            kind = min(survey.askings, key=visits.__getitem__)
            visits[kind] += 1
            asking = luck.pick(survey.askings[kind])
            yield from _twins_before(stage, asking, seats, luck, visits[kind] % 2 == 0, shuffles and survey.has_cards)
        if stage.beacon[0] - began > effort * _MOST_STEPS:
            return


def _twins_before(
    stage: Stage, asking: _Asking, seats: Sequence[int], luck: Chance, for_asked: bool, shuffles: bool
) -> Iterator[Twin]:
    """Play twins that part shortly before a decision: for the seat that is asked, or for the last that was not."""
    asked, earlier = asking.seats[asking.step], range(asking.step - 1, 0, -1)[:_MOST_STEPS_BEFORE]
    others = [seat for step in earlier for seat in sorted(asking.seats[step] - asked) if seat in seats]
    seat = others[0] if others and not for_asked else luck.pick(sorted(asked.intersection(seats)) or seats)
    own = next((step for step in earlier if seat in asking.seats[step]), None)
    start = own or max(0, asking.step - 2)
    original = Twin(stage, asking.index, seat, range(start + 1, asking.step + 2)).watch()
    yield from original.twins(luck, _TWINS_OF_A_VISIT)
    for _ in range(_TWINS_OF_A_VISIT if shuffles and own else 0):
        yield original.twin(Change(start, SHUFFLE, luck.random()))
