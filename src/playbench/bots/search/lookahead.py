"""The referee of an imagined game."""

from typing import Any

from playbench.core.chance import Chance
from playbench.core.decisions import checked_ranges
from playbench.core.errors import EndlessGameError, ReplayError, StopImagining
from playbench.core.game import Game
from playbench.core.internals import game_of, referee_of
from playbench.core.player import Player
from playbench.core.redeal import redeal
from playbench.core.referee import Referee, options_for
from playbench.core.snapshot import Past


class Lookahead(Referee):
    """Feeds a copy of the round's start its true answers, up to the decision that `me` faces now.

    There it redeals all that `me` cannot see, so nothing imagined depends on a secret. Subclasses `decide` the
    rest, and may raise `StopImagining`.
    """

    def __init__(self, me: Player) -> None:
        super().__init__(type(game_of(me)), [])
        past = referee_of(game_of(me)).past
        assert past is not None
        self.seat = me.seat
        self.chance = Chance(0)
        """The luck of the redeal, and of whatever a subclass decides at random."""
        self.is_finished = False
        """Whether the game last imagined reached its end."""
        self._past: Past = past
        self._fed = 0
        self._is_live = False

    def imagine(self) -> Game[Any]:
        past = self._past
        game = past.copy(self)
        self._fed = 0
        self._is_live = self.is_finished = False
        try:
            if past.is_new:
                self.set_up(game)
            while self.play_round(game):
                pass
            self.is_finished = True
        except (StopImagining, EndlessGameError):
            pass
        if not self._is_live:
            raise ReplayError("Replayed, the round went differently. `playbench check` can say why.")
        return game

    def go_live(self, game: Game[Any]) -> None:
        redeal(game, self.seat, self.chance)

    def decide(self, player: Player, name: str, options: list[Any], about: object) -> int:
        raise NotImplementedError

    def decide_within(
        self, player: Player, name: str, ranges: dict[str, tuple[float, float]], about: object
    ) -> dict[str, float]:
        raise NotImplementedError

    def observe(self, player: Player, choice: object, secret: bool, is_joint: bool) -> None:
        """Called once a choice is made, and for a joint decision once all are; an ordinary one, only if `listening`."""

    def choose(self, player: Player, name: str, options: list[Any], about: object, secret: bool) -> int:
        self.admit(game_of(player), name, len(options) > 0)
        if not self._is_live and self._is_recorded(game_of(player)):
            pick: int = self._next_recorded()
            return pick
        pick = self.decide(player, name, options, about)
        if self.listening or secret:
            self.observe(player, options[pick], secret, False)
        return pick

    def choose_within(self, player: Player, name: str, ranges: Any, about: object, secret: bool) -> dict[str, float]:
        self.admit(game_of(player), name, True)
        if not self._is_live and self._is_recorded(game_of(player)):
            return dict(self._next_recorded())
        point = self.decide_within(player, name, checked_ranges(name, ranges), about)
        self.observe(player, tuple(point.values()), secret, False)
        return point.copy()

    def choose_together(self, players: list[Player], name: str, offer: Any, about: object, secret: bool) -> list[Any]:
        is_recorded = len(players) > 0 and not self._is_live and self._is_recorded(game_of(players[0]))
        chosen: list[Any] = []
        for player in players:
            options = options_for(player, offer)
            self.admit(game_of(player), name, len(options) > 0)
            chosen.append(options[self._next_recorded() if is_recorded else self.decide(player, name, options, about)])
        if not is_recorded:
            for position in range(len(players)):
                self.observe(players[position], chosen[position], secret, True)
        return chosen

    def _is_recorded(self, game: Game[Any]) -> bool:
        """Whether the answer to this decision is known. If not, the imagining starts here."""
        if self._fed < len(self._past.picks):
            return True
        self._is_live = True
        self.go_live(game)
        return False

    def _next_recorded(self) -> Any:
        self._fed += 1
        return self._past.picks[self._fed - 1]
