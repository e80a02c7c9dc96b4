"""What the survey saw of each option: how often it was on offer, and who took it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from playbench.balance.inference import Numbers
from playbench.balance.phrases import quoted
from playbench.bots.basic import DEALT
from playbench.loader.job import Job, Steer
from playbench.workers.observers import Sighting

_FEWEST_OFFERS = 30
_MOSTLY = 0.7


class Option(NamedTuple):
    decision: str
    name: str

    def __str__(self) -> str:
        return quoted(self.name)

    @property
    def is_dealt(self) -> bool:
        return self.decision == DEALT

    def steer(self, is_forced: bool) -> Steer:
        return Steer(0, self.decision, self.name, is_forced)


class Choices:
    def __init__(self, table: Job, games: int, sightings: Mapping[int, Sighting], factions: str) -> None:
        """The options of the decision `factions` are left to a question of their own."""
        self._shape = (games, table.players)
        self._seen: defaultdict[Option, list[tuple[int, int, int]]] = defaultdict(list)
        self.offers: Counter[Option] = Counter()
        self.picks: Counter[Option] = Counter()
        from_hand: Counter[Option] = Counter()
        for game, sighting in sightings.items():
            from_hand.update({Option(decision, name): times for decision, name, times in sighting.from_hand})
            for seat, decision, name, offered, taken in sighting.options:
                option = Option(decision, name)
                self._seen[option].append((game, seat, taken))
                self.offers[option] += offered
                self.picks[option] += taken
        common = sorted(
            (option for option, offers in self.offers.items() if offers >= _FEWEST_OFFERS),
            key=lambda option: (-len(self._seen[option]), option),
        )
        self.played = self._cards_played(from_hand)
        """To play a card that one was dealt is a matter of timing. Its strength shows in being dealt it."""
        # A bot that looks ahead replays the true deal, so it must not be tampered with.
        can_deal = not table.looks_ahead
        self.testable = [
            option
            for option in common
            if option.decision != factions and (can_deal if option.is_dealt else option not in self.played)
        ]
        """The most often seen come first."""
        self.decisions = Counter(option.decision for option in self.offers)
        """How many different options each has."""

    def offered(self, option: Option) -> Numbers:
        """By game and seat: 1 if it was ever on offer, else NaN. A card can be dealt to anyone."""
        offered = np.full(self._shape, 1.0 if option.is_dealt else np.nan)
        games, seats, _ = zip(*self._seen[option], strict=True)
        offered[games, seats] = 1.0
        return offered

    def taken(self, option: Option) -> Numbers:
        """By game and seat: how often."""
        taken = np.zeros(self._shape)
        games, seats, times = zip(*self._seen[option], strict=True)
        taken[games, seats] = times
        return taken

    def are_opposites(self, one: Option, other: Option) -> bool:
        """Whether they are the only two answers to a decision, so that to force one is to ban the other."""
        return one.decision == other.decision and self.decisions[one.decision] == 2

    def _cards_played(self, from_hand: Counter[Option]) -> set[Option]:
        """The cards of each decision that mostly offers them from the hand. So one is judged like its fellows."""
        cards = defaultdict(list)
        for option in self.offers:
            if Option(DEALT, option.name) in self.offers:
                cards[option.decision].append(option)
        return {
            option
            for fellows in cards.values()
            if sum(from_hand[one] for one in fellows) >= _MOSTLY * sum(self.offers[one] for one in fellows)
            for option in fellows
        }
