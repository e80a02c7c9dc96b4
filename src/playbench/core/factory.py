"""`GameFactory`, which makes games from a class, a number of players, parameters and prepared data."""

from typing import Any, get_args

from playbench.core.chance import Chance
from playbench.core.copying import copier_for
from playbench.core.declarations import TRACKER_PREFIX, Parameter, Tracked, Tracker, declarations_of, starting_values
from playbench.core.errors import RulesError
from playbench.core.game import Game
from playbench.core.past import Past
from playbench.core.player import Player
from playbench.core.referee import Referee
from playbench.core.rounds import spread_of_a_round
from playbench.core.serialize import attributes, canonical, to_plain
from playbench.core.snapshot import Snapshots
from playbench.core.stakes import has_stakes, known_to_play_for_score


def player_class_of(game_class: type) -> type[Player]:
    """Return the `Seat` of `class MyGame(Game[Seat])`."""
    for base in game_class.__mro__:
        for generic in vars(base).get("__orig_bases__", ()):
            for argument in get_args(generic):
                if isinstance(argument, type) and issubclass(argument, Player):
                    return argument
    return Player


class _Defaults:
    """The starting values and trackers that each new game, or each new player, is given."""

    def __init__(self, owner: type) -> None:
        numbers = declarations_of(owner, Tracked)
        self.tracked: list[str] = list(numbers)
        self._trackers: list[tuple[str, Any, Any, Any]] = [
            (TRACKER_PREFIX + name, number.start, number.low, number.high) for name, number in numbers.items()
        ]
        # Immutable values can stay in the class.
        self._copied: list[tuple[str, Any]] = []
        for name, value in starting_values(owner).items():
            make_copy = copier_for(value)
            if make_copy is not None:
                self._copied.append((name, make_copy))

    def apply_to(self, holder: object, trackers: list[Tracker]) -> None:
        for name, make_copy in self._copied:
            setattr(holder, name, make_copy())
        for slot, start, low, high in self._trackers:
            tracker = Tracker(start, low, high)
            trackers.append(tracker)
            setattr(holder, slot, tracker)


class GameFactory:
    """Makes the games of a run. `prepare` runs here, once."""

    def __init__(self, game_class: type[Game[Any]], players: int, parameters: dict[str, Any], book: object) -> None:
        self.game_class = game_class
        self.player_class = player_class_of(game_class)
        self.players = players
        self.parameters = parameters
        self.secret_parameters: dict[str, Any] = {
            name: parameter.among
            for name, parameter in declarations_of(game_class, Parameter).items()
            if parameter.secret
        }
        """The values that each secret parameter may have, by name."""
        self._names = [f"Seat {seat}" for seat in range(players)]
        self._game_defaults = _Defaults(game_class)
        self._player_defaults = _Defaults(self.player_class)
        self._shared_attributes: list[tuple[str, Any]] = list(parameters.items())
        self._blank: Game[Any] = self.new_game(Chance(0), Referee(game_class, []))
        self.prepared: dict[str, Any] = self._prepare(book)
        """The attributes that `prepare` set, which all games share."""
        self._shared_attributes += self.prepared.items()
        self.snapshots = Snapshots([*parameters.values(), *self.prepared.values()])
        self.no_past = Past([], {}, 0)
        self.may_infer = True
        """It is False only in a native program whose rules hide nothing, which then leaves out all of inference."""
        self._plays_for_score = known_to_play_for_score(game_class, players)
        self._spread_of_a_round: float | None = None

    @property
    def plays_for_score(self) -> bool:
        """Whether bots are to seek the best mean score, rather than the win. Finding out may take some random games."""
        if self._plays_for_score is None:
            self._plays_for_score = has_stakes(self)
        return self._plays_for_score

    @property
    def spread_of_a_round(self) -> float:
        """How much a round moves the scores, or 0 if more than they carry over. This too takes some random games."""
        if self._spread_of_a_round is None:
            self._spread_of_a_round = spread_of_a_round(self)
        return self._spread_of_a_round

    def _seen_from(self, seat: int) -> str:
        return "the rules"

    def tracker_names(self) -> list[tuple[str, int | None]]:
        """Return the name and the seat, if any, of each of a game's `_trackers`."""
        numbers: list[tuple[str, int | None]] = [(name, None) for name in self._game_defaults.tracked]
        for seat in range(self.players):
            numbers += [(name, seat) for name in self._player_defaults.tracked]
        return numbers

    def boards(self) -> dict[str, Any]:
        """Return the boards that `prepare` made, as plain data; none if a secret parameter may have shaped them."""
        return {
            name: to_plain(board)
            for name, board in self.prepared.items()
            if hasattr(type(board), "_is_board") and name[0] != "_" and not self.secret_parameters
        }

    def new_game(self, chance: Chance, referee: Referee) -> Game[Any]:
        """Return a game that is not yet set up."""
        game = self.game_class()
        trackers: list[Tracker] = []
        self._game_defaults.apply_to(game, trackers)
        for attribute, value in self._shared_attributes:
            setattr(game, attribute, value)
        seated: list[Player] = []
        for name in self._names:
            player = self.player_class()
            player.seat = len(seated)
            player.name = name
            player._game = game
            self._player_defaults.apply_to(player, trackers)
            seated.append(player)
        game.players = seated.copy()
        game.round = 0
        game.chance = chance
        game._seated = seated
        game._factory = self
        game._referee = referee
        game._parts = []
        game._trackers = trackers
        game._streams = 0
        game._decisions = 0
        return game

    def discard(self, game: Game[Any]) -> None:
        """Break the reference cycles of a finished game, so that it is freed at once, not by the garbage collector."""
        seated: list[Player] = game._seated
        for player in seated:
            player._game = self._blank
        for part in game._parts:
            part._detach(self._blank)

    def _prepare(self, book: object) -> dict[str, Any]:
        """Run the game's `prepare`, and return the attributes that it set."""
        game = self._blank
        before = {name: canonical(value) for name, value in attributes(game).items()}
        players_before = [canonical(attributes(player)) for player in game._seated]
        game.prepare(book)
        if game._parts or players_before != [canonical(attributes(player)) for player in game._seated]:
            raise RulesError(
                "prepare() runs once for all games, so it cannot make decks, hands or dice, or give players "
                "anything. Keep the cards in a list there, and do the rest in setup()."
            )
        prepared: dict[str, Any] = {}
        for name, value in attributes(game).items():
            if before.get(name) != canonical(value):
                if name.startswith(TRACKER_PREFIX):
                    raise RulesError(
                        f"Set the tracked number {name[len(TRACKER_PREFIX) :]!r} in setup(), not prepare()."
                    )
                prepared[name] = value
        return prepared
