"""Watching a bot play for a fixed amount of work: what it was offered, what it saw, and what it picked."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Final, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from playbench.core.chance import Chance, Word, game_key
from playbench.core.game import Game
from playbench.core.player import Player
from playbench.core.referee import Bot, Referee
from playbench.learning.explaining.facts import Fact, PositionReader, Trait, Traits
from playbench.learning.explaining.items import verb_of
from playbench.workers.batch import LoadedJob

K = TypeVar("K", Fact, Trait)
Numbers = NDArray[np.float64]

WORK: Final = 1_200_000
"""Work is counted in what takes about a microsecond, so that the games watched do not depend on the machine."""
_WORK_PER_GAME, _WORK_PER_DECISION, _WORK_PER_OPTION, _WORK_PER_ROLLOUT = 200, 40, 6, 300
_WORK_PER_READING, _WORK_PER_VALUE = 40, 1.5
_MAX_READINGS_A_GAME: Final = 50
"""Of each decision, roughly. More games teach more than more of one game."""
_MAX_READINGS: Final = 4000
_MAX_COLUMNS: Final = 600
_MAX_GAMES: Final = 2000

_GAMES_ALIKE: Final = 4
RANDOM_OPENING: Final = 4
"""If the first games were all alike, the rest begin with so many random moves, which are not counted."""


class Columns(NamedTuple, Generic[K]):
    """Facts or traits, each with a row of `values`. NaN stands where one has no value."""

    keys: list[K]
    values: Numbers


class Choice(NamedTuple):
    """One decision that the bot made."""

    game: int
    names: list[str]
    """The options, without repeats."""
    pick: int


@dataclass
class DecisionSample:
    """What was seen of all the decisions of one name."""

    choices: list[Choice] = field(default_factory=list)
    points: list[dict[str, float]] = field(default_factory=list)
    """In place of `choices`, the answers to a continuous decision."""
    progress: list[float] = field(default_factory=list)
    """How far its game had come at each choice, from 0 to 1."""
    points_progress: list[float] = field(default_factory=list)
    verbs: dict[str, str] = field(default_factory=dict)
    """The verb of each option that has one."""
    read: list[int] = field(default_factory=list)
    """The choices whose positions were read."""
    facts: Columns[Fact] = field(init=False)
    """A value for each choice that was `read`."""
    traits: Columns[Trait] = field(init=False)
    """A value for each option of those choices."""


class Sample(NamedTuple):
    """What was seen of a bot's games."""

    decisions: dict[str, DecisionSample]
    games: int
    unfinished: int
    """The games that failed, or were broken off for their length. They count as far as they went."""
    has_random_openings: bool


class _GameTooLong(BaseException):
    """Breaks a game off. It is no `Exception`, so that the rules do not catch it."""


def watch(loaded: LoadedJob, work: float) -> Sample:
    """Play the job's games from the first until the work is spent, and return what its bots decided."""
    watcher = _Watcher(loaded, work / 2)
    referee = Referee(loaded.factory.game_class, [_WatchedBot(bot, watcher) for bot in loaded.job.lineup(0)])
    referee.heartbeat = loaded.shared_progress[2:]
    unfinished = 0
    while watcher.work < work and watcher.games < _MAX_GAMES:
        loaded.shared_progress[0] = watcher.games
        try:
            referee.play(loaded.factory.new_game(Chance(game_key(loaded.job.seed, watcher.games)), referee))
        except (Exception, _GameTooLong):
            unfinished += 1
        watcher.end_game()
    return Sample(watcher.samples(), watcher.games, unfinished, watcher.opening > 0)


class _Watcher:
    def __init__(self, loaded: LoadedJob, work_per_game: float) -> None:
        self.games = 0
        self.opening = 0
        self.asked = 0
        """The choices of this game so far."""
        self.chance = Chance(loaded.job.seed)
        self._reader = PositionReader(loaded.factory)
        self._samples: defaultdict[str, DecisionSample] = defaultdict(DecisionSample)
        self._facts: defaultdict[str, list[dict[Fact, float]]] = defaultdict(list)
        self._traits: defaultdict[str, list[Traits]] = defaultdict(list)
        self._heartbeat = loaded.shared_progress[2:]
        self._work = -_WORK_PER_ROLLOUT * float(self._heartbeat[0])
        self._work_per_game = self._limit = work_per_game
        self._timeline: list[list[float]] = []
        """For each choice of this game, the list that awaits its progress."""
        self._counts: Counter[str] = Counter()
        self._last_counts: Counter[str] = Counter()
        self._courses: list[list[object]] = [[]]

    @property
    def work(self) -> float:
        return self._work + _WORK_PER_ROLLOUT * int(self._heartbeat[0])

    def note_choice(self, me: Player, name: str, options: list[Any], about: object, pick: int) -> None:
        names = [self._reader.items.name_of(option, me) for option in options]
        distinct = dict(zip(names, options, strict=True))
        if len(distinct) > 1:
            sample = self._samples[name]
            sample.choices.append(Choice(self.games, list(distinct), list(distinct).index(names[pick])))
            sample.verbs |= {word: verb for word, option in distinct.items() if (verb := verb_of(option))}
            self._timeline.append(sample.progress)
            self._counts[name] += 1
            usual = max(self._counts[name], self._last_counts[name])
            if len(sample.read) < _MAX_READINGS and self.chance.random() * usual < _MAX_READINGS_A_GAME:
                self._read(me, name, list(distinct.values()), about)
                sample.read.append(len(sample.choices) - 1)
            if self.games < _GAMES_ALIKE:
                self._courses[-1].append((names, pick))

    def note_point(self, name: str, point: Any, axes: list[str]) -> None:
        numbers = [point[axis] for axis in axes] if isinstance(point, Mapping) else np.ravel(point)
        self._samples[name].points.append(dict(zip(axes, map(float, numbers), strict=False)))
        self._timeline.append(self._samples[name].points_progress)

    def spend(self, options: int) -> None:
        self._work += _WORK_PER_DECISION + _WORK_PER_OPTION * options
        if self.work > self._limit:
            raise _GameTooLong

    def end_game(self) -> None:
        for at, progress in enumerate(self._timeline):
            progress.append((at + 0.5) / len(self._timeline))
        self.games, self.asked, self._timeline = self.games + 1, 0, []
        self._last_counts, self._counts = self._counts, Counter()
        self._work += _WORK_PER_GAME
        self._limit = self.work + self._work_per_game
        if self.games < _GAMES_ALIKE:
            self._courses.append([])
        elif self.games == _GAMES_ALIKE and all(course == self._courses[0] for course in self._courses):
            self.opening = RANDOM_OPENING * (len(self._courses[0]) > 2 * RANDOM_OPENING)

    def samples(self) -> dict[str, DecisionSample]:
        for name, sample in self._samples.items():
            sample.facts, sample.traits = _columns(self._facts[name]), _columns(self._traits[name])
        return dict(self._samples)

    def _read(self, me: Player, name: str, options: list[Any], about: object) -> None:
        self._reader.read_position(me, about)
        traits = self._reader.read_options(options)
        self._facts[name].append(self._reader.facts)
        self._traits[name] += traits
        self._work += _WORK_PER_READING + _WORK_PER_VALUE * (len(self._reader.facts) + sum(map(len, traits)))


class _WatchedBot(Bot):
    """Plays as another bot does, and tells the watcher."""

    def __init__(self, inner: Bot, watcher: _Watcher) -> None:
        super().__init__()
        self.label, self.looks_ahead, self.recalls_moves = inner.label, inner.looks_ahead, inner.recalls_moves
        self._inner = inner
        self._watcher = watcher

    def begin(self, key: Word) -> None:
        self._inner.begin(key)

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        watcher = self._watcher
        watcher.spend(len(options))
        pick = self._inner.choose(me, name, options, about)
        if len(options) > 1:
            watcher.asked += 1
            if watcher.asked <= watcher.opening:
                return watcher.chance._below(len(options))
            watcher.note_choice(me, name, options, about, pick)
        return pick

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        self._watcher.spend(len(ranges))
        point = self._inner.choose_within(me, name, ranges, about)
        self._watcher.note_point(name, point, list(ranges))
        return point

    def end(self, game: Game[Any], seat: int) -> None:
        self._inner.end(game, seat)


def _columns(rows: Sequence[dict[K, float]]) -> Columns[K]:
    """Return the commonest keys of some rows with their values, the least obscure first."""
    times = Counter(chain.from_iterable(rows))
    keys = sorted(sorted(times, key=lambda key: (-times[key], key))[:_MAX_COLUMNS], key=lambda key: key.obscurity)
    places = dict.fromkeys(times, len(keys)) | {key: place for place, key in enumerate(keys)}
    values = np.empty((len(keys) + 1, len(rows)))
    values[:-1] = np.array([0 if key.is_zero_if_absent else np.nan for key in keys]).reshape(-1, 1)
    values[
        np.fromiter(map(places.__getitem__, chain.from_iterable(rows)), int),
        np.repeat(np.arange(len(rows)), [len(row) for row in rows]),
    ] = np.fromiter(chain.from_iterable(row.values() for row in rows), float)
    return Columns(keys, values[:-1])
