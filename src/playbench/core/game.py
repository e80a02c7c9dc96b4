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
    """A game's rules. Write the hooks `play_round` and `is_over`; every other hook is optional.

    The hooks are called in this order: `prepare`, `setup`, then `is_over` and `play_round` by turns, and `finish`.
    After that, `is_won`, `winners`, `ending` and `stats` say how the game went. The other hooks are called when a page
    or a bot needs them.

    Any value in the class body, other than the settings below, is a starting value. Each game gets its own copy, so
    `cards: list = []` is safe. Names in capitals, and those marked `ClassVar`, are constants instead. Every seat sees
    every attribute, so secrets belong in a `Deck`, `Hand`, `Secret` or `Dice`.

    A hook or a setting that seems misspelt is an error, and so is an attribute that hides a hook.
    """

    seats: ClassVar[int | Sequence[int]] = 2
    """How many may play: a number, or several such as `range(2, 7)`."""
    usual_seats: ClassVar[int | None] = None
    """How many play unless `--players` says otherwise. By default, the fewest that may."""
    workbook: ClassVar[str] = ""
    """The spreadsheet that `prepare` reads: a path relative to the rules file, or a Google Sheet's link."""
    lowest_wins: ClassVar[bool] = False
    """Whether the lowest score is the best."""
    plays_for: ClassVar[str | None] = None
    """What bots play for: "win", or "score" where the size of a win counts, as with money. By default it is the score
    if the scores always sum to zero and vary in size, and otherwise the win.
    """
    hides_from_bots: ClassVar[bool] = False
    """Whether strategies get a copy of the game without its secret parameters, and without the attributes that begin
    with `_`. This is for a secret that cannot be kept in a part.
    """
    public_attributes: ClassVar[Sequence[str]] = ()
    """The names of attributes, of the game or its players, that sound like secrets but are meant to be open."""
    bookkeeping: ClassVar[Sequence[str]] = ()
    """The names of attributes, of the game or its players, that the table, the terminal and the simulator leave out.
    They are no secret: bots read them, and views have them.
    """
    max_rounds: ClassVar[int] = 10_000
    """A game with more rounds than this fails as endless."""
    max_decisions: ClassVar[int] = 100_000
    """A game with more decisions than this fails as endless."""
    max_prepare_seconds: ClassVar[float] = 30
    """If `prepare` takes longer than this, it is stopped, and the error names the line that it was at."""

    players: list[P]
    """The players in turn order. The rules may reorder this list, and remove a player who is out of the game."""
    round: int
    """The number of the present round: 0 during `setup`, and then 1, 2 and so on. The rules may not set it."""
    chance: Chance
    """The game's source of luck."""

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
        """Hook: read the `Workbook`, and do any other costly work, before the first game.

        It is called once in each process. All games share what it sets, so no game may change that.
        """

    def setup(self) -> None:
        """Hook: lay out the table for one game. Make decks and hands here. It may ask for decisions."""

    def is_over(self) -> object:
        """Hook: return whether the game has ended. This is asked before every round, the first included."""
        raise RulesError(f"{type(self).__name__} needs a method is_over(self) that says when the game ends.")

    def play_round(self) -> None:
        """Hook: play one round. A round may be one turn, or a turn for each player."""
        raise RulesError(f"{type(self).__name__} needs a method play_round(self) that plays one round.")

    def finish(self) -> None:
        """Hook: count the final scores, once the game is over."""

    def is_won(self) -> bool | None:
        """Hook: return whether the players of a solo or cooperative game have won. They all win or lose together."""
        return None

    def winners(self) -> list[P]:
        """Hook: return a list of the players who won. By default, the best score among `players` wins.

        Tied rivals split the win. A winner's teammates win too, whether or not they are in the list.
        """
        won = self.is_won()
        if won is None:
            return _best_scorers(self.players or self._seated, self._seated, self.lowest_wins)
        return self._seated.copy() if won else []

    def ending(self) -> str:
        """Hook: return why the game ended, in a few words. This becomes the statistic `ending`."""
        return ""

    def stats(self) -> dict[str, Any]:
        """Hook: return your own statistics about the finished game, by name. There may be up to 1,000 names.

        Each value is a number, a text or a truth value, whose mean is how often it held. To give one for each player,
        use a list in the present order of `players`, or a dict by player or by seat. A name that is missing or None in
        some games is summed up over the others.
        """
        return {}

    def as_text(self, seat: int) -> str:
        """Hook: return the table as `seat` may see it, as one string, which may have several lines.

        Tables, `play`, `watch` and `replay` show it in place of the list of attributes. It must work for any seat once
        `setup` has finished or has asked for a decision: before each round, at each decision and at the end. So give
        whatever it reads a starting value.
        """
        return ""

    def picture(self, seat: int) -> Any:
        """Hook: return a `Picture` of the table as `seat` may see it, or None.

        It must work at the same moments as `as_text`. A playtest never calls it.
        """
        return None

    def evaluate(self, seat: int) -> float:
        """Hook: return how well `seat` stands, the higher the better. By default, this is its lead in score.

        Bots use it to judge a game that is not over, and the report uses it to tell who leads.
        """
        return score_lead(self._seated, seat, self.lowest_wins)

    def situation(self) -> Any:
        """Hook: return a hashable value that is equal in positions that have the same future. Leave out move counts.

        The solver uses it to skip positions that it has already tried.
        """
        return None

    def redeal(self, seat: int) -> None:
        """Hook: restore what `seat` knows and a redeal cannot infer. It is called last, and may change the deal."""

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
        """Ask everyone, or just `players`, at the same time, and return each player's choice in a dict.

        Nobody sees an answer until all are in. `options` is one list for all, or a function that gives each player's,
        such as `lambda player: player.hand`. `source` may be such a function too. The other arguments are as for
        `Player.choose`.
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
        """Ask everyone, or just `players`, to `choose_several` at the same time, and return each player's list.

        Nobody sees another's picks until all are done. `options`, `source` and each number are either the same for all,
        or a function that gives each player's.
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
        """Declare `function(game, me, ...)` a bot for this game. Use it as a decorator, with or without arguments.

        The bot is called `name`, or else after the function, with `-` for `_`. One called `default` plays unless
        `--bots` says otherwise. The function answers every decision, or only the `decision` named, and several
        functions may share a `name`. A decision that none of them answers is an error, unless `otherwise` names a bot
        for it. An `oracle` may see every secret, and is labelled so.

        These arguments of the function are filled in, if it has them. Any other is the bot's own, as in
        `--bots shrewd:1` or `--bots shrewd:margin=1`.

        - `options`: the legal answers, with None last where the player may pass or stop. In `choose_within`, the
          ranges.
        - `decision`: the decision's name.
        - `about`: what the decision concerns.
        - `chance`: the bot's own `Chance`.
        - `memory`: a dict that lasts for one game.
        - `picked_so_far`: the earlier picks in a choice of several, or of an order.

        To `choose_several` or `choose_order`, return either the whole list or one pick at a time. `options` then has
        each item as often as it is left, so `sorted(options, key=worth)` is an order. A strategy that slips under
        `error=` goes on with the rest of its list.
        """
        return register(cls, function, name, decision, otherwise, oracle)

    @classmethod
    def question(cls, function: F, /) -> F:
        """Declare `function(game, me)` a yes-or-no question that decision trees may ask."""
        declare(cls, "_questions", function)
        return function

    @classmethod
    def goal_action(cls, function: F, /) -> F:
        """Declare `function(game, me)` an action that decision trees may take. The function returns an option."""
        declare(cls, "_goals", function)
        return function

    @classmethod
    def report_section(cls, function: F, /) -> F:
        """Add a question to the game's report. `function(run)` returns a `Section`, and its docstring is the question.

        `run(games, bots=..., players=..., params=...)` plays the game and returns a `Result`.
        """
        declare(cls, "_sections", function)
        return function

    # The players.

    def find_player(self, seat_or_name: int | str) -> P:
        """Return the player with this seat or name, even one who is out of the game."""
        for player in self._seated:
            if seat_or_name in (player.seat, player.name):
                return player
        names = [player.name for player in self._seated]
        raise RulesError(f"There is no player {seat_or_name!r}. {nearest(str(seat_or_name), names)}")

    def player_after(self, player: P) -> P:
        """Return the next player in turn order. After the last comes the first."""
        players = self.players
        seat = player.seat
        position = seat if seat < len(players) and players[seat] is player else players.index(player)
        return players[position + 1 if position + 1 < len(players) else 0]

    def move_to_front(self, player: P) -> None:
        """Make `player` first in turn order. The others keep their order."""
        self.players.remove(player)
        self.players.insert(0, player)

    def rotate_players(self) -> None:
        """Move the first player in turn order to the end."""
        self.players.append(self.players.pop(0))

    def opponents(self, player: P) -> list[P]:
        """Return the other players who are still in the game, without `player`'s teammates."""
        team = player.team
        return [other for other in self.players if other is not player and (team is None or other.team != team)]

    def random_opponent(self, player: P, where: Callable[[P], object] | None = None) -> P | Any:
        """Return a random opponent for whom `where(opponent)` is true, or None if there is none."""
        candidates = [other for other in self.opponents(player) if where is None or where(other)]
        return self.chance.pick(candidates) if candidates else None

    # Tracked numbers, cards and messages.

    def tracker(self, name: str) -> Tracker:
        """Return the `Tracker` of one of the game's own `tracked` numbers, with its limits and changes."""
        return tracker_of(self, name)

    def resolve(self, card: Any, *arguments: Any) -> Any:
        """Carry out a card's effect, and return what that returns.

        If the card's `resolver` is "heal", this calls `self.resolve_heal(card, *arguments)`. A card whose resolver is
        blank does nothing.
        """
        if not hasattr(card, "resolver") and not isinstance(card, (int, str)):
            raise RulesError(f"{card} has no `resolver`. Head the column that names its effect Resolver.")
        method = _resolver_of(self, card, "resolver")
        return None if method is None else method(card, *arguments)

    def trigger(self, event: str, cards: Iterable[Any], *arguments: Any) -> list[Any]:
        """Let `cards` react to an event, and return a list of what their effects return.

        If the event is "gain" and a card's `on_gain` is "heal", this calls `self.resolve_heal(card, *arguments)`. The
        cards react in the order given, so pass the result of `choose_order` to let a player decide. They all react,
        even if an earlier one moves them. For a card in a hidden hand, use `Player.react` instead.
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
        """Tell the table something, or only the player `to`. It joins the history in their views.

        The words are joined as `print` joins them, but only if somebody is reading.
        """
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
