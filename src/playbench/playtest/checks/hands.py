"""The check for a hand that hides less than it seems to, or hides it from the wrong player."""

import math
from contextlib import suppress
from typing import Any

from playbench.core.attributes import attributes
from playbench.core.clerk import Clerk, Question
from playbench.core.game import Game
from playbench.core.legible import SPECTATOR, label
from playbench.core.part import has_seen
from playbench.core.player import Player
from playbench.parts.hand import Hand
from playbench.playtest.checks.findings import SECRETS, Finding
from playbench.playtest.checks.probing import for_at_most, heartbeat, here, new_game
from playbench.playtest.stage import Stage

_GAMES = 3


class _Kibitzer(Clerk):
    def __init__(self, stage: Stage) -> None:
        super().__init__(stage.rules.game_class, stage.lineups[0])
        self.swapped: dict[str, str] = {}
        """By attribute: where it was first found to be another player's hand."""
        self.is_open: dict[str, bool] = {}
        """By attribute: whether its first cards had all just been turned over, every time."""
        self._stage = stage

    def play(self, game: Game[Any]) -> None:
        self._met: set[Hand[Any]] = set()
        self._turned_over: set[str] = set()
        with suppress(Exception):  # a game that fails is for the check of random play to find
            super().play(game)

    def answer(self, questions: list[Question]) -> list[Any]:
        heartbeat(self._stage)
        game = questions[0].player._game
        for player in game._seated:
            for name, hand in attributes(player).items():
                if isinstance(hand, Hand) and hand and name[0] != "_":
                    self._look_at(name, hand, player)
        self._turned_over.clear()
        return super().answer(questions)

    def announce(self, game: Game[Any], words: tuple[object, ...], to: Any) -> None:
        what, _, card = " ".join(map(label, words)).partition(": ")
        if what.startswith("Turned over"):
            self._turned_over.add(card)

    def _look_at(self, name: str, hand: Hand[Any], player: Player) -> None:
        game, owner = player._game, hand._holder
        if isinstance(owner, Player) and owner is not player and not has_seen(player.seat, hand._watchers):
            self.swapped.setdefault(name, here())
        is_private = not all(has_seen(other.seat, hand._watchers) for other in game._seated)
        if is_private and hand not in self._met:
            self._met.add(hand)
            is_open = not hand._unseen(SPECTATOR) and self._turned_over.issuperset(map(label, hand))
            self.is_open[name] = is_open and self.is_open.get(name, True)


def check_hands(stage: Stage, seconds: float = math.inf) -> list[Finding]:
    kibitzer = _Kibitzer(stage)
    with for_at_most(seconds):
        for index in range(_GAMES):
            kibitzer.play(new_game(stage, index, kibitzer))
    swapped = [_swapped(name, place) for name, place in kibitzer.swapped.items()]
    return swapped or [_open(name) for name, is_open in kibitzer.is_open.items() if is_open]


def _swapped(name: str, place: str) -> Finding:
    return Finding(
        SECRETS,
        f"`player.{name}` is a Hand that was made for another player, who is still the one to see it.",
        f"Leave each hand where it is, and pass the cards: Hand.pass_along(player.{name} for player in self.players).",
        place,
    )


def _open(name: str) -> Finding:
    return Finding(
        SECRETS,
        f"`player.{name}` begins with cards that were drawn face up, so every seat knows them.",
        "To deal face down, use deck.deal(hand). If it is meant to be open, make it with seen_by=self.players.",
        is_warning=True,
    )
