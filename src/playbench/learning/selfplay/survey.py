"""A look at some random games before learning: how long they are, what they hide, and which lists are grids."""

import math
from collections import Counter, defaultdict
from typing import Any, Final

from playbench.bots.basic import UniformBot
from playbench.bots.selfplay.grids import Grid
from playbench.bots.selfplay.learned import Survey
from playbench.bots.selfplay.reader import MAX_ITEMS, FactReader
from playbench.core.chance import Chance, game_key
from playbench.core.game import Game
from playbench.core.internals import decisions_asked, game_of, parts_of, seated, secrets_known_to
from playbench.core.player import Player
from playbench.core.referee import Listener, ListeningReferee, Question
from playbench.core.serialize import SPECTATOR
from playbench.workers.batch import LoadedJob

_MAX_GAMES: Final = 30
_MAX_DECISIONS: Final = 3000
_POSITIONS_READ_IN_FULL: Final = 100
_THEN_EVERY: Final = 7
_LONG_GAME: Final = 4
"""A game is taken to be stuck at so many times the longest random one."""


def survey(loaded: LoadedJob) -> Survey | None:
    """Play some random games, which are the same for every seed. Return None if they offered no choice of options."""
    factory, surveyor = loaded.factory, _Surveyor()
    lengths: list[int] = []
    errors: list[Exception] = []
    while len(lengths) < _MAX_GAMES and sum(lengths) < _MAX_DECISIONS:
        referee = ListeningReferee(factory.game_class, [UniformBot() for _ in range(factory.players)], surveyor)
        referee.max_decisions = min(referee.max_decisions, _MAX_DECISIONS)
        loaded.shared_progress[0] = len(lengths)
        game = factory.new_game(Chance(game_key(0, len(lengths))), referee)
        try:
            referee.play(game)
        except Exception as error:  # the lessons will show what fails, if there are any
            errors.append(error)
        lengths.append(decisions_asked(game))
    if not surveyor.choices:
        if len(errors) == len(lengths):
            raise errors[0]
        return None
    lists = surveyor.lists
    grids = {
        path: _grid(lists.samples[path], width, factory.players)
        for path, shapes in sorted(lists.shapes.items())
        for length, width in shapes
        if len(shapes) == 1 and 1 < length <= MAX_ITEMS
    }
    public = [value for name, value in factory.parameters.items() if name not in factory.secret_parameters]
    goal = max((value for value in public if type(value) is int and surveyor.ends_at(value)), default=0)
    game_class = factory.game_class
    is_contest = surveyor.is_contest
    if len(errors) == len(lengths):  # no game has ended to show it
        is_contest = game_class.is_won is Game.is_won and _has_rivals(game)
    long_game = _LONG_GAME * max(*lengths, 25) if max(lengths) < _MAX_DECISIONS else game_class.max_decisions
    return Survey(grids, surveyor.has_secrets or game_class.hides_from_bots, is_contest, goal, long_game)


def _has_rivals(game: Game[Any]) -> bool:
    return len({("team", one.team) if one.team is not None else one.seat for one in seated(game)}) > 1


class _Surveyor(Listener):
    def __init__(self) -> None:
        self.lists = _ListReader()
        self.choices = 0
        self.has_secrets = False
        self.is_contest = False
        self._best_before_round = 0.0
        self._last_rounds: list[tuple[float, float]] = []
        """The highest score before and after the last round of each game."""

    def ends_at(self, score: int) -> bool:
        """Return whether most games ended with the round in which someone reached a score, and none went on after."""
        reached = sum(before > 0 and after >= score for before, after in self._last_rounds)
        return 2 * reached > len(self._last_rounds) and all(before < score for before, _ in self._last_rounds)

    def on_round(self, game: Game[Any]) -> None:
        self._best_before_round = max(player.score for player in seated(game))

    def on_questions(self, game: Game[Any], questions: list[Question]) -> None:
        self.has_secrets |= len(questions) > 1
        for question in questions:
            if len(question.options) > 1:
                self.choices += 1
                self.has_secrets |= question.decision.secret
                if self.choices < _POSITIONS_READ_IN_FULL or self.choices % _THEN_EVERY == 0:
                    self._read(question.player, question.decision.name, question.about)

    def on_end(self, game: Game[Any]) -> None:
        self._last_rounds.append((self._best_before_round, max(player.score for player in seated(game))))
        self.is_contest |= game.is_won() is None and _has_rivals(game)

    def _read(self, me: Player, decision: str, about: object) -> None:
        self.lists.read_position(me, decision, about)
        self.lists.facts.numbers.clear()
        for part in parts_of(game_of(me)):
            self.has_secrets |= len(secrets_known_to(part, me.seat)) > len(secrets_known_to(part, SPECTATOR))


class _ListReader(FactReader):
    """Keeps samples of each list, until two of them differ in shape."""

    def __init__(self) -> None:
        super().__init__({}, False, 0)
        self.samples: defaultdict[int, list[list[Any]]] = defaultdict(list)
        self.shapes: defaultdict[int, set[tuple[int, int]]] = defaultdict(set)

    def read_collection(self, path: int, items: Any, has_ends: bool, depth: int) -> None:
        if not isinstance(items, list | tuple):
            return
        widths = {len(row) if isinstance(row, list) and all(map(_is_cell, row)) else 0 for row in items}
        width = widths.pop() if len(widths) == 1 else 0
        cells = [cell for row in items for cell in row] if width else items
        self.shapes[path].add((len(cells), width))
        if len(self.shapes[path]) == 1:
            self.samples[path].append([cell if _is_cell(cell) else ... for cell in cells])
            if not width:
                self.read_grid(path, items, Grid(0, None, []), depth)


def _is_cell(value: object) -> bool:
    return value is None or type(value) in (int, str, bool)


def _grid(samples: list[list[Any]], width: int, players: int) -> Grid:
    """Return what a list is. Its cells stand for seats if it starts out nearly blank, and has a piece for each."""
    blank = next((cell for cell, _ in Counter(samples[0]).most_common(1) if cell is not ...), None)
    pieces = sorted({cell for cells in samples for cell in cells} - {blank}, key=repr)
    if len(pieces) == players > 1 and ... not in pieces and samples[0].count(blank) > 0.75 * len(samples[0]):
        return Grid(width or _guess_width(samples, blank), blank, pieces)
    return Grid(width, blank, [])


def _guess_width(samples: list[list[Any]], blank: Any) -> int:
    """Return the length of a flat board's rows: a square's, or the one that most often puts pieces above each other."""
    length = len(samples[0])

    def share_stacked(width: int) -> float:
        pairs = [pair for cells in samples for pair in zip(cells, cells[width:], strict=False)]
        return sum(blank not in pair for pair in pairs) / len(pairs)

    widths = [width for width in range(3, length // 3 + 1) if length % width == 0]
    return math.isqrt(length) if math.isqrt(length) ** 2 == length else max(widths, key=share_stacked, default=0)
