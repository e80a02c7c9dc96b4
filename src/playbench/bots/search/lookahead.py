"""`Lookahead`, the referee under which a bot plays on from the present decision in a redealt copy of the game."""

from typing import Any

from playbench.core.chance import Chance, Word, game_key
from playbench.core.decisions import validate_ranges
from playbench.core.errors import EndlessGameError, ReplayError, StopRollout
from playbench.core.game import Game
from playbench.core.internals import game_of, referee_of, series_of
from playbench.core.options import Framing
from playbench.core.player import Player
from playbench.core.redeal import Redealer
from playbench.core.referee import MOVES_RECALLED, Referee, SeriesOffer, options_for
from playbench.core.series import PickSeries
from playbench.core.snapshot import RoundLog


class Lookahead(Referee):
    """The referee of a rollout. It replays the round's true answers, up to the decision that `me` faces now.

    There it redeals all that `me` cannot see, so no rollout depends on a secret. Subclasses `decide` the rest, and may
    raise `StopRollout`. In a series of picks, `me` goes on from those that it has made, and any others start afresh.
    """

    def __init__(self, me: Player, key: Word) -> None:
        super().__init__(type(game_of(me)), [])
        round_log = referee_of(game_of(me)).round_log
        assert round_log is not None
        self.seat = me.seat
        self.chance = Chance(0)
        """The generator for the redeal, and for whatever a subclass decides at random."""
        self.is_finished = False
        """Whether the last rollout reached the end of the game."""
        self.weighs_moves = False
        """Whether redeals are to follow the `likelihood` of the open moves of others."""
        self._me = me
        self._key = key
        self._redealer: Redealer | None = None
        self._deal = 0
        self._true_moves = referee_of(game_of(me)).open_moves
        self._round_log: RoundLog = round_log
        series = series_of(me)
        self._own_picks: list[int] = [] if series is None else series.picks.copy()
        self._fed = 0
        self._has_begun = False

    def play_rollout(self, deal: int) -> Game[Any]:
        """Play one rollout, and return the game as it ended. Those of one `deal` begin with the same cards and luck."""
        if self._redealer is None:
            self._redealer = Redealer(self._me, self._key, self.likelihood if self.weighs_moves else None)
        self._redealer.prepare(deal)
        self._deal = deal
        self.chance._restart(game_key(self._key, deal))
        round_log = self._round_log
        game = round_log.copy(self)
        self._fed = 0
        self._has_begun = self.is_finished = False
        try:
            if round_log.is_new:
                self.set_up(game)
            while self.play_round(game):
                pass
            self.is_finished = True
        except (StopRollout, EndlessGameError):
            pass
        if not self._has_begun:
            raise ReplayError("Replayed, the round went differently. `playbench check` can say why.")
        return game

    def begin_rollout(self, game: Game[Any]) -> None:
        """Begin the rollout, once the replay has reached the present decision."""
        assert self._redealer is not None
        self._redealer.redeal(game, self._deal, self.chance)
        if self._true_moves is not None:
            self.open_moves = self._true_moves[-MOVES_RECALLED:]

    def likelihood(self, player: Player, name: str, options: list[Any], about: object, pick: int) -> float:
        """Return the probability, above 0, that another player made an open move in a replay of a redealt past.

        Equal options count as one move. `player` is of a copy of the game as it was then, with the cards of that past.
        """
        return 1.0

    def decide(self, player: Player, name: str, options: list[Any], about: object) -> int:
        raise NotImplementedError

    def decide_within(
        self, player: Player, name: str, ranges: dict[str, tuple[float, float]], about: object
    ) -> dict[str, float]:
        raise NotImplementedError

    def observe(self, player: Player, choice: object, secret: bool, is_joint: bool) -> None:
        """Hear of a choice: a joint one or a series once complete, and an ordinary open one only if `listening`."""

    def choose(
        self, player: Player, name: str, options: list[Any], about: object, secret: bool, framing: Framing | None
    ) -> int:
        self.admit(game_of(player), name, len(options) > 0)
        if not self._has_begun and self._is_recorded(game_of(player)):
            pick: int = self._next_recorded()
            return pick
        pick = self.decide(player, name, options, about)
        if self.listening or secret:
            self.observe(player, options[pick], secret, False)
        if self.open_moves is not None:
            self.note_moves([player], name, [[options[pick]]], secret)
        return pick

    def choose_within(
        self, player: Player, name: str, ranges: Any, about: object, secret: bool, framing: Framing | None
    ) -> dict[str, float]:
        self.admit(game_of(player), name, True)
        if not self._has_begun and self._is_recorded(game_of(player)):
            return dict(self._next_recorded())
        point = self.decide_within(player, name, validate_ranges(name, ranges), about)
        self.observe(player, tuple(point.values()), secret, False)
        return point.copy()

    def choose_together(
        self, players: list[Player], name: str, offer: Any, about: object, secret: bool, framing: Framing | None
    ) -> list[Any]:
        is_recorded = len(players) > 0 and not self._has_begun and self._is_recorded(game_of(players[0]))
        chosen: list[Any] = []
        for player in players:
            options = options_for(player, offer)
            self.admit(game_of(player), name, len(options) > 0)
            chosen.append(options[self._next_recorded() if is_recorded else self.decide(player, name, options, about)])
        if not is_recorded:
            for position in range(len(players)):
                self.observe(players[position], chosen[position], secret, True)
            if self.open_moves is not None:
                self.note_moves(players, name, [[choice] for choice in chosen], secret)
        return chosen

    def choose_several(
        self, players: list[Player], name: str, offer: SeriesOffer, about: object, secret: bool, framing: Framing | None
    ) -> list[PickSeries]:
        had_begun = self._has_begun
        is_recorded = len(players) > 0 and not had_begun and self._is_recorded(game_of(players[0]))
        finished: list[PickSeries] = []
        for player in players:
            series = offer(player)
            if is_recorded or (not had_begun and player.seat == self.seat):
                for pick in self._next_recorded() if is_recorded else self._own_picks:
                    self.admit(game_of(player), name, True)
                    series.take(pick)
            self.finish_series(player, name, series, about)
            finished.append(series)
        if not is_recorded:
            for position in range(len(players)):
                self.observe(players[position], finished[position].picked, secret, len(players) > 1)
            if self.open_moves is not None:
                self.note_moves(players, name, [series.picked for series in finished], secret)
        return finished

    def _is_recorded(self, game: Game[Any]) -> bool:
        """Return whether the answer to this decision is known. If not, the rollout starts here."""
        if self._fed < len(self._round_log.picks):
            return True
        self._has_begun = True
        self.begin_rollout(game)
        return False

    def _next_recorded(self) -> Any:
        self._fed += 1
        return self._round_log.picks[self._fed - 1]
