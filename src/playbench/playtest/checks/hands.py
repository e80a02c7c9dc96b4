"""The check for a hand that hides less than it seems to, or hides it from the wrong player."""

import math
from typing import Any

from playbench.core.decisions import Announcement, Event
from playbench.core.game import Game
from playbench.core.internals import game_of, holder_of, seated, sees_into, unseen_cards
from playbench.core.player import Player
from playbench.core.referee import Listener, Question
from playbench.core.serialize import SPECTATOR, attributes, label
from playbench.parts.hand import Hand
from playbench.playtest.checks.findings import SECRETS, Finding
from playbench.playtest.checks.probing import here, play_sample
from playbench.workers.state import Stage

_HAND_GAMES = 3


class _HandCheck(Listener):
    def __init__(self) -> None:
        self.swapped: dict[str, str] = {}
        """By attribute: where it was first found to be another player's hand."""
        self.is_open: dict[str, bool] = {}
        """By attribute: whether its first cards had all just been turned over, every time."""

    def on_start(self, game: Game[Any]) -> None:
        self._met: set[Hand[Any]] = set()
        self._turned_over: set[str] = set()

    def on_questions(self, game: Game[Any], questions: list[Question]) -> None:
        for player in seated(game):
            for name, hand in attributes(player).items():
                if isinstance(hand, Hand) and hand and name[0] != "_":
                    self._look_at(name, hand, player)
        self._turned_over.clear()

    def on_event(self, event: Event) -> None:
        if isinstance(event, Announcement) and event.text.startswith("Turned over"):
            self._turned_over.add(event.text.partition(": ")[2])

    def _look_at(self, name: str, hand: Hand[Any], player: Player) -> None:
        game, owner = game_of(player), holder_of(hand)
        if isinstance(owner, Player) and owner is not player and not sees_into(hand, player.seat):
            self.swapped.setdefault(name, here())
        is_private = not all(sees_into(hand, other.seat) for other in seated(game))
        if is_private and hand not in self._met:
            self._met.add(hand)
            is_open = not unseen_cards([hand], SPECTATOR) and self._turned_over.issuperset(map(label, hand))
            self.is_open[name] = is_open and self.is_open.get(name, True)


def check_hands(stage: Stage, seconds: float = math.inf) -> list[Finding]:
    play_sample(stage, _HAND_GAMES, hands := _HandCheck(), seconds)
    swapped = [_swapped(name, place) for name, place in hands.swapped.items()]
    return swapped or [_open(name) for name, is_open in hands.is_open.items() if is_open]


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
