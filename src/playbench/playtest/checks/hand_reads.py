"""Noticing when the rules look into a hand between two decisions, as `if "Shield" in player.hand` does."""

from collections.abc import Iterator
from typing import Any

from playbench.core.game import Game
from playbench.core.internals import game_of, parts_of, referee_of
from playbench.core.referee import Referee
from playbench.parts.hand import Hand


class HandWatcher(Referee):
    """A referee that can be told when the rules first read each hand. The hands of other games are left alone."""

    def watch_hands(self, game: Game[Any], is_watching: bool) -> None:
        for part in parts_of(game):
            if type(part) in (Hand, _WatchedHand):
                part.__class__ = _WatchedHand if is_watching else Hand

    def before_read(self, hand: Hand[Any]) -> None:
        raise NotImplementedError


class _WatchedHand(Hand[Any]):
    def __iter__(self) -> Iterator[Any]:
        return iter(_read(self))

    def __getitem__(self, position: int) -> Any:
        return _read(self)[position]

    def __contains__(self, card: object) -> bool:
        return card in _read(self)


def _read(hand: Hand[Any]) -> Hand[Any]:
    hand.__class__ = Hand
    if isinstance(referee := referee_of(game_of(hand)), HandWatcher):
        referee.before_read(hand)
    return hand
