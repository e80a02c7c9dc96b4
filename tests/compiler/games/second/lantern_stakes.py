"""Lantern Stakes: bet on the best four-card hand from two cards of your own and three on the table."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Flag, IntEnum, StrEnum, auto
from itertools import combinations
from typing import Final, Self

from playbench import Deck, Game, Hand, Player, param, tracked

Suit = StrEnum("Suit", "MOTH WICK EMBER")
Tier = IntEnum("Tier", "HIGH PAIR TWO_PAIR RUN TRIPLE FLUSH BLAZE")
MAX_RAISES: Final = 2


class Action(StrEnum):
    FOLD = auto()
    CALL = auto()
    RAISE = auto()


class Status(Flag):
    OUT = 0
    IN = auto()
    ACTED = auto()
    SETTLED = IN | ACTED


@dataclass(frozen=True, slots=True, order=True)
class Card:
    rank: int
    suit: Suit

    def __str__(self) -> str:
        return f"{self.rank} of {self.suit}s"


@dataclass(frozen=True, slots=True, order=True, kw_only=True)
class Strength:
    tier: Tier
    kickers: tuple[int, ...] = field(default_factory=tuple)

    @classmethod
    def of(cls, cards: Iterable[Card]) -> Self:
        cards = sorted(cards, reverse=True)
        ranks, shape = zip(*Counter(card.rank for card in cards).most_common(), strict=True)
        suited = len({card.suit for card in cards}) == 1
        match shape, ranks:
            case (3, *_), _:
                tier = Tier.TRIPLE
            case (2, 2), _:
                tier = Tier.TWO_PAIR
            case (2, *_), _:
                tier = Tier.PAIR
            case _, (high, _, _, low) if high - low == 3:
                tier = Tier.BLAZE if suited else Tier.RUN
            case _, (_, _, _, _) if suited:
                tier = Tier.FLUSH
            case _:
                tier = Tier.HIGH
        return cls(tier=tier, kickers=ranks)


class Gambler(Player):
    chips: int = tracked(40)
    staked: int = 0
    status: Status = Status.IN
    hand: Hand[Card]


class LanternStakes(Game[Gambler]):
    seats = range(2, 6)
    usual_seats = 3
    deals: int = param(6, low=1)
    lanterns: list[Card] = []
    shown: list[Tier] = []

    def setup(self) -> None:
        self.deck = Deck(self, [Card(rank, suit) for suit in Suit for rank in range(1, 10)])
        for player in self.players:
            player.hand = Hand(player)

    @property
    def live(self) -> list[Gambler]:
        return [player for player in self.players if Status.IN in player.status]

    def best(self, player: Gambler, /) -> Strength:
        cards = [*player.hand, *self.lanterns]
        return max(map(Strength.of, combinations(cards, min(4, len(cards)))))

    def bet(self, *, step: int) -> None:
        raises, player = 0, self.players[0]
        for other in self.live:
            other.status &= ~Status.ACTED
        while len(live := self.live) > 1 and any(other.status != Status.SETTLED for other in live):
            if player.status is Status.IN:
                owed = max(other.staked for other in live) - player.staked
                legal = [action for action in Action if action is not Action.RAISE or raises < MAX_RAISES]
                match player.choose("bet", legal, about=owed):
                    case Action.FOLD:
                        player.status ^= Status.IN
                    case Action.CALL:
                        player.staked += owed
                    case Action.RAISE:
                        player.staked += owed + step
                        raises += 1
                        for other in live:
                            other.status = Status.IN
                player.status |= Status.ACTED
            player = self.player_after(player)

    def play_round(self) -> None:
        for player in self.players:
            player.status, player.staked = Status.IN, 1
            self.deck.deal(player.hand, 2)
        for step, count in enumerate((2, 1), start=1):
            self.lanterns.extend(self.deck.draw_many(count))
            self.bet(step=2 * step)
        if len(takers := self.live) > 1:
            for player in takers:
                player.hand.reveal()
            top = max(strengths := [self.best(player) for player in takers])
            takers = [player for player, held in zip(takers, strengths) if held == top]
            self.shown.append(top.tier)
            self.announce(takers[0], "shows", top.tier.name.lower())
        share, odd = divmod(sum(player.staked for player in self.players), len(takers))
        for player in self.players:
            player.chips += share * (player in takers) + odd * (player is takers[0]) - player.staked
            player.score = player.chips
            player.hand.put_back(*player.hand)
        self.deck.shuffle_in(*self.lanterns)
        self.lanterns.clear()
        self.rotate_players()

    def is_over(self) -> bool:
        return self.round == self.deals

    def stats(self) -> dict[str, object]:
        return {"showdowns": len(self.shown), "best": max(self.shown).name if self.shown else None}


@LanternStakes.strategy
def default(game: LanternStakes, me: Gambler, options, about: int, chance, bluff: float = 0.1) -> Action:
    match game.best(me):
        case Strength(tier=tier) if Action.RAISE in options and (tier >= Tier.TWO_PAIR or chance.happens(bluff)):
            return Action.RAISE
        case Strength(tier=Tier.HIGH) | Strength(tier=Tier.PAIR, kickers=(1 | 2 | 3, *_)) if about > 2:
            return Action.FOLD
        case _:
            return Action.CALL
