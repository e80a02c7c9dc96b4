"""`Tracer`, the referee of a replay in which the parts report what happens to all that they hide."""

from __future__ import annotations

from typing import Any

from playbench.core.errors import StopRollout
from playbench.core.game import Game
from playbench.core.options import Framing
from playbench.core.part import Part, Spot
from playbench.core.player import Player
from playbench.core.referee import Referee, SeriesOffer, options_for
from playbench.core.series import PickSeries


class Tracer(Referee):
    """Feeds a copy of a game some recorded `picks`, and stops at the first decision after them.

    Only the rules run under it, and no bot or view, so whatever reads a part is the rules. The parts call its hooks
    before they change. In those, `seen` is who had seen a card, and `seen_after` who has once it has moved.
    """

    def __init__(self, game_class: type[Game[Any]], picks: list[Any]) -> None:
        super().__init__(game_class, [])
        self.tracer = self
        self._picks = picks
        self._fed = 0

    def replay(self, game: Game[Any], is_new: bool, is_one_round: bool) -> bool:
        """Play from the start of a round, or of `setup` if the game `is_new`. Return False if the rules fail."""
        try:
            if is_new:
                self.set_up_again(game)
            elif is_one_round:
                self.play_round(game)
            while not is_one_round and self.play_round(game):
                pass
        except StopRollout:
            pass
        except Exception:  # rules may fail on a past that cannot have happened
            return False
        return True

    def set_up_again(self, game: Game[Any]) -> None:
        game.setup()
        for tracker in game._trackers:
            tracker._reset_counts()

    def stop(self) -> None:
        """Unwind the rules. Whatever they do on the way is not reported."""
        self.tracer = None
        raise StopRollout

    # What the parts report.

    def read(self, part: Part) -> None:
        """The rules look at what a part holds."""

    def stack(self, cards: list[Any], target: Spot) -> None:
        """Cards that all have seen are shuffled into a pile."""

    def draw(
        self, cards: list[Any], position: int, source: Spot, target: Spot | None, seen: int, seen_after: int
    ) -> int:
        """Luck has picked one of `cards` to leave a deck. Return the position of the one that is to."""
        self.move(cards[position], source, target, seen, seen_after)
        return position

    def move(self, card: Any, source: Spot, target: Spot | None, seen: int, seen_after: int) -> None:
        """A card that the rules name moves, or leaves the parts face up. If it stays, it is shown to `seen_after`."""

    def carry(self, card: Any, source: Spot, target: Spot, seen: int, seen_after: int) -> None:
        """A card moves with all the others of its pile, or some seats lose track of it."""

    def at_once(self, is_beginning: bool) -> None:
        """Several cards begin, or cease, to move at the same time and in no particular order."""

    def gather(self, deck: Part) -> None:
        """A deck has shuffled all its hidden cards together, so where they were no longer matters."""

    def roll(self, part: Part, position: int, faces: list[Any], value: Any, seen: int) -> Any:
        """A hidden die, or a secret, gets a value that may be any of `faces`. Return the one that it is to have."""
        return value

    def show(self, part: Part, values: list[Any], seats: int) -> None:
        """Some seats are shown the values of hidden dice, or that of a secret."""

    def hear(self, words: tuple[object, ...], to: Player | None) -> None:
        """The rules announce something."""

    # Decisions. Each player is first asked, and then each answers.

    def ask(self, player: Player, name: str, options: list[Any], about: object, secret: bool) -> None:
        """A player is asked a decision. It has no `options` if it is within ranges."""

    def is_at_present(self) -> bool:
        """Return whether the decision that has just been asked is the one that is still open."""
        return self._fed == len(self._picks)

    def reach_present(self, game: Game[Any]) -> None:
        """The replay is about to stop at the open decision."""

    def answer(self, player: Player, name: str, options: list[Any], about: object) -> int:
        pick: int = self._next_pick()
        return pick

    def answer_within(self, player: Player, ranges: Any) -> dict[str, float]:
        return dict(self._next_pick())

    def answer_series(self, player: Player, name: str, series: PickSeries, about: object) -> None:
        for pick in self._next_pick():
            series.take(pick)

    def choose(
        self, player: Player, name: str, options: list[Any], about: object, secret: bool, framing: Framing | None
    ) -> int:
        self.ask(player, name, options, about, secret)
        self._stop_if_present(player)
        pick = self.answer(player, name, options, about)
        if self.open_moves is not None:
            self.note_moves([player], name, [[options[pick]]], secret)
        return pick

    def choose_within(
        self, player: Player, name: str, ranges: Any, about: object, secret: bool, framing: Framing | None
    ) -> dict[str, float]:
        self.ask(player, name, [], about, secret)
        self._stop_if_present(player)
        return self.answer_within(player, ranges)

    def choose_together(
        self, players: list[Player], name: str, offer: Any, about: object, secret: bool, framing: Framing | None
    ) -> list[Any]:
        offers = [options_for(player, offer) for player in players]
        self._ask_all(players, name, offers, about, secret)
        chosen = [offers[at][self.answer(player, name, offers[at], about)] for at, player in enumerate(players)]
        self.note_moves(players, name, [[choice] for choice in chosen], secret)
        return chosen

    def choose_several(
        self, players: list[Player], name: str, offer: SeriesOffer, about: object, secret: bool, framing: Framing | None
    ) -> list[PickSeries]:
        all_series = [offer(player) for player in players]
        self._ask_all(players, name, [series.items for series in all_series], about, secret)
        for at, player in enumerate(players):
            self.answer_series(player, name, all_series[at], about)
        self.note_moves(players, name, [series.picked for series in all_series], secret)
        return all_series

    def _ask_all(self, players: list[Player], name: str, offers: list[list[Any]], about: object, secret: bool) -> None:
        for at, player in enumerate(players):
            self.ask(player, name, offers[at], about, secret)
        if players:
            self._stop_if_present(players[0])

    def _stop_if_present(self, player: Player) -> None:
        if self.tracer is None:
            self.stop()
        if self.is_at_present():
            self.reach_present(player._game)
            self.stop()

    def _next_pick(self) -> Any:
        self._fed += 1
        return self._picks[self._fed - 1]
