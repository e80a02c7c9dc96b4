"""`Game`, the class that a designer's rules derive from, and who wins one."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeVar, overload

from playbench.core.chance import Chance, to_list, to_new_list
from playbench.core.declarations import Tracker, declare, register, tracker_of
from playbench.core.errors import RulesError, nearest
from playbench.core.options import Framing, JointOffer, disclose, disclose_several, for_player, with_pass
from playbench.core.player import Player
from playbench.core.series import PickSeries, series_of_several

if TYPE_CHECKING:
    import typing_extensions

    from playbench.core.arranging import ChosenDeal
    from playbench.core.factory import GameFactory
    from playbench.core.part import Part
    from playbench.core.referee import Referee

    # `default` makes a bare `Game` mean `Game[Player]`. Python has it only from 3.13.
    P = typing_extensions.TypeVar("P", bound=Player, default=Player)
else:
    P = TypeVar("P")

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


class Game(Generic[P]):
    """A game's rules. Write `play_round` and `is_over`; every other hook is optional.

    Values given in the class body start off each game, which gets its own copy. Every seat sees every
    attribute, so secrets belong in a `Deck`, `Hand`, `Secret` or `Dice`.
    """

    seats: ClassVar[int | Sequence[int]] = 2
    """How many may play: a number, or several such as `range(2, 7)`."""
    usual_seats: ClassVar[int | None] = None
    """How many play unless a command says otherwise. By default, the fewest."""
    workbook: ClassVar[str] = ""
    """The file with the game's cards and numbers, relative to the rules file."""
    lowest_wins: ClassVar[bool] = False
    plays_for: ClassVar[str | None] = None
    """What bots seek: "win" or "score". By default the score, if the scores always sum to zero and vary in size."""
    hides_from_bots: ClassVar[bool] = False
    """For a secret that is no part: bots get a copy without secret parameters and attributes that begin with `_`."""
    public_attributes: ClassVar[Sequence[str]] = ()
    """Plain attributes, of the game or its players, that all may see although they look like secrets."""
    bookkeeping: ClassVar[Sequence[str]] = ()
    """Attributes, of the game or its players, that are not worth showing to people. They are no secret."""
    max_rounds: ClassVar[int] = 10_000
    max_decisions: ClassVar[int] = 100_000
    max_prepare_seconds: ClassVar[float] = 30

    players: list[P]
    """The turn order. It starts in seat order, and the rules may change it. To drop a player is to put them out."""
    round: int
    """0 during `setup`, then 1, 2, ..."""
    chance: Chance

    _seated: list[P]
    _factory: GameFactory
    _referee: Referee
    _parts: list[Part]
    _trackers: list[Tracker]
    _streams: int
    _decisions: int
    _chosen_deal: ChosenDeal | None = None

    # Hooks, in the order in which they are called.

    def prepare(self, book: Any) -> None:
        """Read the `Workbook`, before any game. All games share what this sets, so none may change it."""

    def setup(self) -> None:
        """Lay out the table for one game."""

    def is_over(self) -> object:
        """Return whether the game has ended. This is asked before every round, the first included."""
        raise RulesError(f"{type(self).__name__} needs a method is_over(self) that says when the game ends.")

    def play_round(self) -> None:
        """Play one round. What a round is, one turn or a turn each, is up to the rules."""
        raise RulesError(f"{type(self).__name__} needs a method play_round(self) that plays one round.")

    def finish(self) -> None:
        """Count the final scores, once the game is over."""

    def is_won(self) -> bool | None:
        """Return whether the players of a solo or cooperative game won. They all win or lose together."""
        return None

    def winners(self) -> list[P]:
        """Return who won: by default, whoever in `players` has the best score. Tied rivals split the win."""
        won = self.is_won()
        if won is None:
            return _best_scorers(self.players or self._seated, self._seated, self.lowest_wins)
        return self._seated.copy() if won else []

    def ending(self) -> str:
        """Return why the game ended, in a few words. It becomes the statistic `ending`."""
        return ""

    def stats(self) -> dict[str, Any]:
        """Return figures about the finished game: each a number, a text, or a list with one for each of `players`."""
        return {}

    def as_text(self, seat: int) -> str:
        """Return the table as one string, which may have several lines, showing only what `seat` may see."""
        return ""

    def picture(self, seat: int) -> Any:
        """Return a `Picture` of the table, showing only what `seat` may see; or None."""
        return None

    def evaluate(self, seat: int) -> float:
        """Return how well `seat` stands, the higher the better: by default, its lead over its best rival."""
        return score_lead(self._seated, seat, self.lowest_wins)

    def situation(self) -> Any:
        """Return, for the solver, a hashable value that is equal where the future is. Leave out move counts."""
        return None

    def redeal(self, seat: int) -> None:
        """Restore what `seat` knows and a redeal cannot infer. This is called after all else was dealt anew."""

    # Decisions.

    @overload
    def choose_together(
        self,
        name: str,
        options: Iterable[T] | Callable[[P], Iterable[T]],
        *,
        players: Iterable[P] | None = ...,
        about: object = ...,
        secret: bool = ...,
        optional: Literal[False] = ...,
        prompt: str = ...,
        source: object = ...,
    ) -> dict[P, T]: ...
    @overload
    def choose_together(
        self,
        name: str,
        options: Iterable[T] | Callable[[P], Iterable[T]],
        *,
        players: Iterable[P] | None = ...,
        about: object = ...,
        secret: bool = ...,
        optional: bool,
        prompt: str = ...,
        source: object = ...,
    ) -> dict[P, T | None]: ...
    def choose_together(
        self,
        name: str,
        options: Iterable[T] | Callable[[P], Iterable[T]],
        *,
        players: Iterable[P] | None = None,
        about: object = None,
        secret: bool = False,
        optional: bool = False,
        prompt: str = "",
        source: object = None,
    ) -> dict[P, Any]:
        """Ask everyone, or just `players`, at once: none sees another's answer before giving their own.

        `options` are the same for all, or a function gives each player's, as in `lambda player: player.hand`. So
        may `source` be a function. The rest is as for `Player.choose`.
        """
        asked: list[Any] = list(self.players if players is None else dict.fromkeys(to_list(players)))
        referee, joint = self._referee, JointOffer(options, source)
        offer: Any = joint.options_of if joint.shared is None else joint.shared
        if optional:
            offer = lambda player: with_pass(joint.options_of(player))  # noqa: E731
        framing = Framing("optional" if optional else "one", prompt, joint.source_of) if referee.is_recording else None
        chosen = dict(zip(asked, referee.choose_together(asked, name, offer, about, secret, framing), strict=True))
        if not secret:
            for player, offered in joint.given.items():
                disclose(offered, for_player(source, player), chosen[player])
        return chosen

    def choose_several_together(
        self,
        name: str,
        options: Iterable[T] | Callable[[P], Iterable[T]],
        count: int | Callable[[P], int] | None = None,
        *,
        at_least: int | Callable[[P], int] = 0,
        at_most: int | Callable[[P], int] | None = None,
        players: Iterable[P] | None = None,
        about: object = None,
        secret: bool = False,
        prompt: str = "",
        source: object = None,
    ) -> dict[P, list[T]]:
        """Ask everyone, or just `players`, to `choose_several` at once. None sees another's picks before all are done.

        `options`, `source` and each number are the same for all, or a function gives each player's.
        """
        asked: list[Any] = list(self.players if players is None else dict.fromkeys(to_list(players)))
        referee, joint = self._referee, JointOffer(options, source)

        def series_for(player: Player) -> PickSeries:
            low, high = for_player(at_least, player), for_player(at_most, player)
            return series_of_several(name, joint.options_of(player), for_player(count, player), low, high)

        framing = Framing("several", prompt, joint.source_of) if referee.is_recording else None
        finished = referee.choose_several(asked, name, series_for, about, secret, framing)
        chosen = {asked[at]: finished[at].picked for at in range(len(asked))}
        if not secret:
            for player, offered in joint.given.items():
                disclose_several(offered, for_player(source, player), chosen[player])
        return chosen

    @overload
    @classmethod
    def strategy(cls, function: F, /) -> F: ...
    @overload
    @classmethod
    def strategy(
        cls, /, *, name: str = ..., decision: str = ..., otherwise: str = ..., oracle: bool = ...
    ) -> Callable[[F], F]: ...
    @classmethod
    def strategy(
        cls, function: Any = None, /, *, name: str = "", decision: str = "", otherwise: str = "", oracle: bool = False
    ) -> Any:
        """Make `function(game, me, ...)` a bot for this game, called `name` or after the function.

        It answers every decision, or only the one named. Several functions may share a `name`, and
        `otherwise` names the bot that answers whatever they do not. An `oracle` sees every secret, and is labelled so.
        """
        return register(cls, function, name, decision, otherwise, oracle)

    @classmethod
    def question(cls, function: F, /) -> F:
        """Declare `function(game, me)` a yes-or-no question that decision trees may ask."""
        declare(cls, "_questions", function)
        return function

    @classmethod
    def goal_action(cls, function: F, /) -> F:
        """Declare `function(game, me)`, which works out an option, an action that decision trees may take."""
        declare(cls, "_goals", function)
        return function

    @classmethod
    def report_section(cls, function: F, /) -> F:
        """Add a question to the game's report: the docstring of `function(run)`, which returns a `Section`.

        `run(games, bots=..., players=..., params=...)` plays the game and gives a `Result`.
        """
        declare(cls, "_sections", function)
        return function

    # The players.

    def find_player(self, seat_or_name: int | str) -> P:
        for player in self._seated:
            if seat_or_name in (player.seat, player.name):
                return player
        names = [player.name for player in self._seated]
        raise RulesError(f"There is no player {seat_or_name!r}. {nearest(str(seat_or_name), names)}")

    def player_after(self, player: P) -> P:
        """Return the next player in turn order, going round."""
        players = self.players
        seat = player.seat
        position = seat if seat < len(players) and players[seat] is player else players.index(player)
        return players[position + 1 if position + 1 < len(players) else 0]

    def move_to_front(self, player: P) -> None:
        """Make `player` first in turn order. The others keep their order."""
        self.players.remove(player)
        self.players.insert(0, player)

    def rotate_players(self) -> None:
        """Make the first in turn order the last."""
        self.players.append(self.players.pop(0))

    def opponents(self, player: P) -> list[P]:
        """Return those in `players` who are not on `player`'s side."""
        team = player.team
        return [other for other in self.players if other is not player and (team is None or other.team != team)]

    def random_opponent(self, player: P, where: Callable[[P], object] | None = None) -> P | Any:
        """Return any opponent for whom `where` holds, or None if there is none."""
        candidates = [other for other in self.opponents(player) if where is None or where(other)]
        return self.chance.pick(candidates) if candidates else None

    # Tracked numbers, cards and messages.

    def tracker(self, name: str) -> Tracker:
        """Return the limits and the history of one of the game's own `tracked` numbers."""
        return tracker_of(self, name)

    def resolve(self, card: Any, *arguments: Any) -> Any:
        """Carry out a card: if its `resolver` is "heal", call `self.resolve_heal(card, *arguments)`.

        A card whose resolver is blank does nothing.
        """
        if not hasattr(card, "resolver") and not isinstance(card, (int, str)):
            raise RulesError(f"{card} has no `resolver`. Head the column that names its effect Resolver.")
        method = _resolver_of(self, card, "resolver")
        return None if method is None else method(card, *arguments)

    def trigger(self, event: str, cards: Iterable[Any], *arguments: Any) -> list[Any]:
        """Let `cards` react to an event, one after another in the order given, and return what each that does gives.

        If the event is "gain" and a card's `on_gain` is "heal", this calls `self.resolve_heal(card, *arguments)`.
        """
        column = "on_" + _resolver_name(event)
        results = []
        for card in to_new_list(cards):
            if not hasattr(card, column) and not isinstance(card, (int, str)):
                raise RulesError(f"{card} has no `{column}`. Name what it does then in a column headed On {event}.")
            method = _resolver_of(self, card, column)
            if method is not None:
                results.append(method(card, *arguments))
        return results

    def announce(self, *words: object, to: Player | None = None) -> None:
        """Tell the table something, or only the player `to`. The words are joined as `print` joins them."""
        if self._referee.listening:
            self._referee.announce(self, words, to)
        elif self._referee.tracer is not None:
            self._referee.tracer.hear(words, to)

    def log(self, *words: object, category: str = "game") -> None:
        """Make a note for the designer, shown by `replay` and `run --log CATEGORY`. No player sees it."""
        if self._referee.listening:
            self._referee.log(self, words, category)

    def _seen_from(self, seat: int) -> str:
        return "the game"


def winners_of(game: Game[Any]) -> tuple[int, int]:
    """Return the winning seats as bits, and the number of rival sides that split the win (0 if nobody won)."""
    winners: Any = game.winners()
    if not isinstance(winners, list):
        raise RulesError(f"winners() must return a list of players, not {winners!r}.")._blame_on(type(game).winners)
    seated: list[Player] = game._seated
    seats = sides = 0
    for winner in winners:
        if not isinstance(winner, Player):
            raise RulesError(f"winners() must return players, such as self.players[0], not {winner!r}.")._blame_on(
                type(game).winners
            )
        if seats & (1 << winner.seat):
            continue
        sides += 1
        seats |= 1 << winner.seat
        if winner.team is not None:
            for mate in seated:
                if mate.team == winner.team:
                    seats |= 1 << mate.seat
    return seats, 1 if sides > 1 and game.is_won() is not None else sides


def shares_of(game: Game[Any]) -> list[float]:
    """Return each seat's share of the win in a finished game."""
    winners, sides = winners_of(game)
    return [1.0 / sides if winners >> seat & 1 else 0.0 for seat in range(len(game._seated))]


def _best_scorers(players: list[P], seated: list[P], lowest_wins: bool) -> list[P]:
    """Return the players whose side has the best score."""
    winners: list[P] = []
    best: Any = None
    for player in players:
        score = player.score if player.team is None else _team_score(seated, player.team)
        if best is None or (score < best if lowest_wins else score > best):
            best = score
            winners = [player]
        elif score == best:
            winners.append(player)
    return winners


def side_score(game: Game[Any], seat: int) -> float:
    """Return the score of the side of `seat`, negated if the lowest wins."""
    player: Player = game._seated[seat]
    score = float(player.score if player.team is None else _team_score(game._seated, player.team))
    return 0.0 - score if game.lowest_wins else score


def score_lead(players: list[P], seat: int, lowest_wins: bool) -> float:
    """Return how far the side of `seat` is ahead of the best other side; with no other, its score."""
    me = players[seat]
    sign = -1.0 if lowest_wins else 1.0
    mine, best = 0.0, -math.inf
    for player in players:
        score = sign * float(player.score if player.team is None else _team_score(players, player.team))
        if player is me or (me.team is not None and player.team == me.team):
            mine = score
        elif score > best:
            best = score
    return mine if best == -math.inf else mine - best


def _team_score(players: list[P], team: object) -> Any:
    return sum([player.score for player in players if player.team == team])


def _resolver_of(game: Game[Any], card: Any, column: str) -> Any:
    """Return the game's method that a column of a card names, or None if that is blank."""
    written = getattr(card, column, "")
    name = _resolver_name(str(written)) if written else ""
    if not name:
        return None
    method = getattr(game, "resolve_" + name, None)
    if method is None:
        raise RulesError(f"{card} needs a method resolve_{name}(self, card, ...). {_nearest_resolver(game, name)}")
    return method


@cache
def _resolver_name(written: str) -> str:
    return written.strip().lower().replace(" ", "_").replace("-", "_")


def _nearest_resolver(game: Game[Any], name: str) -> str:
    return nearest(name, [other.removeprefix("resolve_") for other in dir(game) if other.startswith("resolve_")])
