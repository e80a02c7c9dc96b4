"""The inner loop of a run: play games, and note how each came out."""

from typing import Any, Final

from playbench.core.chance import Chance, game_key, to_list
from playbench.core.errors import RulesError
from playbench.core.factory import GameFactory
from playbench.core.game import Game, winners_of
from playbench.core.internals import decisions_asked, seated, trackers_of
from playbench.core.player import Player
from playbench.core.referee import Bot, Referee
from playbench.loader.failures import GameTimeout, failure_of

TRACKED_FIGURES: Final = ("", ".rises", ".rise_total", ".falls", ".fall_total")
"""What `Outcomes.tracked` holds of each tracked number, as endings for its name."""

_MAX_MAGNITUDE: Final = 1e100


class Outcomes:
    """The finished games of a batch, in flat lists: each game adds the same number of entries to each."""

    def __init__(self) -> None:
        self.indexes: list[int] = []
        self.winners: list[int] = []
        self.sides: list[int] = []
        self.rounds: list[int] = []
        self.decisions: list[int] = []
        self.endings: list[str] = []
        self.scores: list[Any] = []
        self.tracked: list[Any] = []
        self.own: dict[str, list[list[Any]]] = {}
        """For each of the game's own statistics, a column for each seat and a last one for the whole game.

        A column ends at the last game that had a value for it. None stands for those before that had none.
        """
        self.failures: list[Any] = []

    def add(self, index: int, game: Game[Any]) -> None:
        # Whatever may raise comes first, so that a failure leaves the lists in step.
        players: list[Player] = seated(game)
        for seat, player in enumerate(players):
            if player.seat != seat:
                raise RulesError("A player's seat never changes. To change the turn order, reorder self.players.")
            if not _is_number(player.score):
                player.score = _number(player.score, "A score")
        winners, sides = winners_of(game)
        ending: Any = game.ending()
        stats: Any = game.stats()
        if not isinstance(stats, dict) or stats:
            try:
                stats = _check_stats(game, stats)
            except RulesError as error:
                raise error._blame_on(type(game).stats) from None
        for tracker in trackers_of(game):
            if not _is_number(tracker.value):
                _number(tracker.value, "A tracked number")
        for name, figure in stats.items():
            columns = self._columns_of(name, len(players))
            if isinstance(figure, tuple):
                for column, own in zip(columns, figure, strict=False):
                    pad(column, len(self.indexes)).append(own)
            else:
                pad(columns[-1], len(self.indexes)).append(figure)
        self.indexes.append(index)
        self.winners.append(winners)
        self.sides.append(sides)
        self.rounds.append(game.round)
        self.decisions.append(decisions_asked(game))
        self.endings.append(str(ending or ""))
        for player in players:
            self.scores.append(player.score)
        tracked = self.tracked
        for tracker in trackers_of(game):
            tracked.append(tracker.value)
            tracked.append(tracker.rises)
            tracked.append(tracker.rise_total)
            tracked.append(tracker.falls)
            tracked.append(tracker.fall_total)

    def extend(self, later: "Outcomes") -> None:
        for name, theirs in later.own.items():
            for mine, column in zip(self._columns_of(name, len(theirs) - 1), theirs, strict=True):
                if column:
                    pad(mine, len(self.indexes)).extend(column)
        for mine, column in zip(self._flat(), later._flat(), strict=True):
            mine.extend(column)

    def _flat(self) -> list[list[Any]]:
        return [
            self.indexes,
            self.winners,
            self.sides,
            self.rounds,
            self.decisions,
            self.endings,
            self.scores,
            self.tracked,
        ]

    def _columns_of(self, name: str, seats: int) -> list[list[Any]]:
        columns = self.own.get(name)
        if columns is None:
            columns = self.own[name] = [[] for _ in range(seats + 1)]
        return columns


def pad(column: list[Any], length: int) -> list[Any]:
    """Add None to a column until it is so long, and return it."""
    if len(column) < length:
        column.extend([None] * (length - len(column)))
    return column


def play_game(
    factory: GameFactory, referee: Referee, lineups: list[list[Bot]], seed: int, index: int, outcomes: Outcomes
) -> None:
    referee.bots = lineups[index % len(lineups)]
    game = factory.new_game(Chance(game_key(seed, index)), referee)
    referee.play(game)
    outcomes.add(index, game)
    factory.discard(game)


def play_games(
    factory: GameFactory,
    referee: Referee,
    lineups: list[list[Bot]],
    seed: int,
    indexes: list[int],
    shared_progress: Any,
) -> Outcomes:
    """Play the games in turn, stopping after one that hangs. `shared_progress[0]` names the one under way."""
    outcomes = Outcomes()
    for index in indexes:
        try:
            shared_progress[0] = index
            play_game(factory, referee, lineups, seed, index, outcomes)
        except BaseException as error:
            outcomes.failures.append(failure_of(error, index))
            if isinstance(error, GameTimeout):
                break
    return outcomes


def _check_stats(game: Game[Any], stats: Any) -> dict[str, Any]:
    """Return the game's own statistics, with any per-player ones as a tuple in seat order."""
    if not isinstance(stats, dict):
        raise RulesError(f"stats() must return a dict, such as {{'gold': 3}}, not {stats!r}.")
    checked: dict[str, Any] = {}
    for name, value in stats.items():
        if isinstance(value, dict):
            by_player: list[Any] = [None] * len(seated(game))
            for who, figure in value.items():
                by_player[(who if isinstance(who, Player) else game.find_player(who)).seat] = _figure(figure, name)
            checked[str(name)] = tuple(by_player)
        elif isinstance(value, (list, tuple)):
            checked[str(name)] = _by_seat(game, to_list(value), name)
        else:
            checked[str(name)] = _figure(value, name)
    return checked


def _by_seat(game: Game[Any], figures: list[Any], name: object) -> tuple[Any, ...]:
    players: list[Player] = game.players
    if len(figures) != len(players):
        raise RulesError(
            f"The statistic {name!r} has {len(figures)} values, but a list must have one for each of "
            f"self.players ({len(players)})."
        )
    by_seat: list[Any] = [None] * len(seated(game))
    for position, player in enumerate(players):
        by_seat[player.seat] = _figure(figures[position], name)
    return tuple(by_seat)


def _figure(value: Any, name: object) -> Any:
    if value is None or _is_number(value) or isinstance(value, str):
        return value
    if isinstance(getattr(value, "name", None), str):  # a player, a card or a member of an Enum
        return value.name
    return _number(value, f"The statistic {name!r}")


def _is_number(value: Any) -> bool:
    if isinstance(value, int):
        return -(1 << 53) <= value <= 1 << 53
    return isinstance(value, float) and -_MAX_MAGNITUDE <= value <= _MAX_MAGNITUDE


def _number(value: Any, what: str) -> float:
    """Return a NumPy number, a fraction or a huge whole number as a float."""
    if hasattr(value, "__float__") and -_MAX_MAGNITUDE <= value <= _MAX_MAGNITUDE:
        return float(value)
    raise RulesError(f"{what} must be a finite number, not {value!r}.")
