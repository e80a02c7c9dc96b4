"""The bot `solver`: breadth-first search for the shortest way to win a puzzle, or to its best score."""

import math
from collections import deque
from typing import Any, Final

from playbench.bots.search.rewards import format_score, score_sign
from playbench.core.chance import Word
from playbench.core.errors import (
    EndlessGameError,
    InputError,
    RulesError,
    SearchLimitError,
    StopRollout,
    UnsolvableError,
)
from playbench.core.game import Game, side_score
from playbench.core.internals import (
    chances_of,
    factory_of,
    game_of,
    parts_of,
    referee_of,
    seated,
    series_of,
    unseen_cards,
)
from playbench.core.options import Framing
from playbench.core.player import Player
from playbench.core.referee import Bot, Referee, options_for
from playbench.core.serialize import ORACLE, to_plain
from playbench.core.view import position

_MAX_PLANS_CACHED: Final = 1000

_Plan = dict[object, tuple[int, int, float | None]]
"""For each state on the way, the option to take, the number of decisions left, and the score if that is the aim."""


class _State:
    """A decision: the start of its round, and the picks made in that round so far."""

    def __init__(self, start: Game[Any], is_new: bool, situation: object, picks: list[int]) -> None:
        self.start = start
        self.is_new = is_new
        self.situation = situation
        self.picks = picks
        self.options = 0
        self.parent: _State | None = None
        self.parent_pick = 0

    def key(self) -> object:
        return self.situation, _score_so_far(self.start), tuple(self.picks)


class _Stepper(Referee):
    """Plays a round as far as some picks reach."""

    def __init__(self, game: Game[Any]) -> None:
        super().__init__(type(game), [])
        self.seen: dict[object, float] = {}
        """The best score with which each situation was reached."""
        self.ending: Game[Any] | None = None
        """The game, if the last call of `advance` finished it."""
        self._picks: list[int] = []
        self._fed = 0
        self._options = 0
        self._chance_states: Any = None

    def advance(self, state: _State) -> _State | None:
        """Return the decision that `state`'s picks lead to; None if the game ends, or repeats a situation."""
        self.ending = None
        while True:
            game = factory_of(state.start).snapshots.copy(state.start, self)
            self._picks, self._fed = state.picks, 0
            try:
                if state.is_new:
                    self.set_up(game)
                elif not self.play_round(game):
                    self._refuse_luck(game)
                    self.ending = game
                    return None
            except StopRollout:
                self._refuse_luck(game)
                state.options = self._options
                return state
            except EndlessGameError:
                return None
            self._refuse_luck(game)
            situation, score = _situation_of(game), _score_so_far(game)
            if self.seen.get(situation, -math.inf) < score:
                self.seen[situation] = score
            elif not game.is_over():
                return None
            state = _State(game, False, situation, [])

    def choose(
        self, player: Player, name: str, options: list[Any], about: object, secret: bool, framing: Framing | None
    ) -> int:
        self.admit(game_of(player), name, len(options) > 0)
        return self.decide(player, name, options, about)

    def decide(self, player: Player, name: str, options: list[Any], about: object) -> int:
        if self._fed == len(self._picks):
            self._options = len(options)
            raise StopRollout
        self._fed += 1
        return self._picks[self._fed - 1]

    def choose_within(
        self, player: Player, name: str, ranges: Any, about: object, secret: bool, framing: Framing | None
    ) -> dict[str, float]:
        raise RulesError(f"The solver cannot try every answer to the continuous decision {name!r}.")

    def choose_together(
        self, players: list[Player], name: str, offer: Any, about: object, secret: bool, framing: Framing | None
    ) -> list[Any]:
        offers = [options_for(player, offer) for player in players]
        return [
            offers[at][self.choose(players[at], name, offers[at], about, secret, framing)] for at in range(len(players))
        ]

    def _refuse_luck(self, game: Game[Any]) -> None:
        states_now = [chance._state for chance in chances_of(game) if chance._state != chance._key]
        if self._chance_states is None:
            self._chance_states = states_now
        elif states_now != self._chance_states:
            raise RulesError("The solver plans only where there is no more luck to come. Try mcts.")


class SolverBot(Bot):
    """Finds the shortest way to win a solo game that has no luck and no secrets, or to its best score."""

    def __init__(self, limit: int = 200_000) -> None:
        super().__init__()
        self.looks_ahead = True
        self._limit = limit
        self._plan: _Plan = {}
        self._plans: dict[object, _Plan] = {}
        """The plans found, by where they begin. They depend on nothing else, so they may outlast a game."""
        self._left = 0
        self._score: float | None = None

    @classmethod
    def verify(cls, game_class: Any, **arguments: Any) -> None:
        if game_class.is_won is Game.is_won and game_class.plays_for != "score":
            raise InputError(
                f'The solver plays solo games that define is_won() or say plays_for = "score", and '
                f"{game_class.__name__} is none."
            )
        if arguments.get("limit", 1) < 1:
            raise InputError("The limit of the bot 'solver' must be at least 1.")

    def begin(self, key: Word) -> None:
        super().begin(key)
        self._plan = {}

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        round_log = referee_of(game_of(me)).round_log
        assert round_log is not None
        # Until `setup` is through, a game has no situation; only its luck tells it from others.
        situation = ("setup", round_log.snapshot.chance._key) if round_log.is_new else _situation_of(round_log.snapshot)
        series = series_of(me)
        entries = round_log.picks if series is None else [*round_log.picks, series.picks]
        picks = [pick for entry in entries for pick in (entry if isinstance(entry, list) else [entry])]
        here = _State(round_log.snapshot, round_log.is_new, situation, picks)
        if here.key() not in self._plan:
            origin = (game_of(me).round, here.key())
            self._plan = self._plans.get(origin) or self._solve(game_of(me), here)
            if len(self._plans) < _MAX_PLANS_CACHED:
                self._plans[origin] = self._plan
        pick, self._left, self._score = self._plan[here.key()]
        return pick

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        return _Stepper(game_of(me)).choose_within(me, name, ranges, about, False, None)

    def explain(self) -> tuple[float, str]:
        if self._score is not None:
            return 1.0, f"It leads to the best score that can be had, {format_score(self._score)}."
        return 1.0, "It wins." if self._left == 1 else f"It begins a shortest way to win, {self._left} decisions long."

    def _solve(self, game: Game[Any], here: _State) -> _Plan:
        if len(seated(game)) > 1 or has_secrets(game):
            raise RulesError("The solver plays only alone, and with nothing hidden. Try mcts.")
        stepper = _Stepper(game)
        stepper.advance(here)
        frontier = deque([here])
        states, sign = 1, score_sign(game)
        best_plan: _Plan = {}
        best_score = -math.inf
        while frontier:
            state = frontier.popleft()
            referee_of(game).heartbeat[0] += state.options
            for pick in range(state.options):
                after = stepper.advance(_State(state.start, state.is_new, state.situation, [*state.picks, pick]))
                ending = stepper.ending
                if ending is not None and not sign and ending.is_won() is True:
                    return _plan_ending_with(state, pick, None)
                if ending is not None and sign and side_score(ending, 0) > best_score:
                    best_score = side_score(ending, 0)
                    best_plan = _plan_ending_with(state, pick, sign * best_score)
                if after is not None:
                    after.parent, after.parent_pick = state, pick
                    frontier.append(after)
                    states += 1
            if states > self._limit:
                unknown = "what the best score is" if sign else "whether the game can be won"
                raise SearchLimitError(
                    f"The search is over its limit of {self._limit:,} positions, so it is unknown {unknown}. "
                    "Raise solver:limit=N, or define situation() to say which positions are the same."
                )
        if best_plan:
            return best_plan
        aim = "an end" if sign else "a win"
        raise UnsolvableError(f"No plan exists: none of the {states:,} positions that can be reached leads to {aim}.")


def _plan_ending_with(last: _State, pick: int, score: float | None) -> _Plan:
    plan: _Plan = {}
    state: _State | None = last
    while state is not None:
        plan[state.key()] = (pick, len(plan) + 1, score)
        pick, state = state.parent_pick, state.parent
    return plan


def _score_so_far(game: Game[Any]) -> float:
    """Return the score if the game is played for it, and otherwise 0."""
    return side_score(game, 0) if factory_of(game).plays_for_score else 0.0


def _situation_of(game: Game[Any]) -> object:
    situation = game.situation()
    return repr(position(factory_of(game), game, ORACLE)) if situation is None else situation


def has_secrets(game: Game[Any]) -> bool:
    is_hidden = bool(unseen_cards(parts_of(game), 0)) or to_plain(parts_of(game), 0) != to_plain(parts_of(game), ORACLE)
    return is_hidden or bool(factory_of(game).secret_parameters)
