"""Tin Knights, a card duel between two wind-up toys.

Each knight has the same deck. On your turn, draw up to four cards and spend three turns of the key on them.
Cards strike, mend, or leave an effect that lasts. Plate soaks up damage until your next turn. Rust hurts
at the start of each turn and then fades by one. A wound spring adds to every blow for two turns after this
one, and spikes hurt whoever strikes you until your next turn.

A knight with no tin left loses. After fifteen rounds, the one with more tin wins.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from playbench import Deck, Game, Hand, Player, param, tracked


@dataclass(frozen=True, slots=True)
class Card:
    name: str
    cost: int
    power: int
    resolver: str


class Effect(ABC):
    def __init__(self, amount: int):
        self.amount = amount

    def __repr__(self):
        return f"{type(self).__name__}({self.amount})"

    @abstractmethod
    def new_turn(self, owner: "Knight") -> None: ...

    def dealing(self, damage: int) -> int:
        return damage

    def taking(self, damage: int, attacker: "Knight") -> int:
        return damage


class Brief(Effect):
    def new_turn(self, owner):
        self.amount = 0


class Plate(Brief):
    def taking(self, damage, attacker):
        soaked = min(damage, self.amount)
        self.amount -= soaked
        return damage - soaked


class Spikes(Brief):
    def taking(self, damage, attacker):
        attacker.tin -= self.amount
        return super().taking(damage, attacker)


class Rust(Effect):
    def new_turn(self, owner):
        owner.tin -= self.amount
        self.amount -= 1


class Spring(Effect):
    def __init__(self, amount: int, *, turns: int = 2):
        super().__init__(amount)
        self.turns = turns

    def new_turn(self, owner):
        self.turns -= 1
        if self.turns < 0:
            self.amount = 0

    def dealing(self, damage):
        return damage + self.amount


class Knight(Player):
    tin: int = tracked(30, low=0, high=30)
    key: int = 0
    effects: list[Effect] = []
    hand: Hand[Card]
    deck: Deck[Card]

    def draw(self, count: int) -> None:
        for _ in range(count):
            if len(self.deck) == 0:
                self.deck.shuffle()
            self.deck.deal(self.hand)

    def hit(self, other: "Knight", damage: int) -> None:
        for effect in self.effects:
            damage = effect.dealing(damage)
        for effect in other.effects:
            damage = effect.taking(damage, attacker=self)
        other.tin -= damage


class Toppled(Exception):
    """A knight has run out of tin."""


class TinKnights(Game[Knight]):
    workbook = "tin_knights.csv"
    hand_size: int = param(4)

    def prepare(self, book):
        self.cards = book.records("Cards", into=Card)

    def setup(self):
        for knight in self.players:
            knight.deck = Deck(self, self.cards)
            knight.hand = Hand(knight)

    def play_round(self):
        first, second = self.players
        try:
            self.turn(first, second)
            self.turn(second, first)
        except Toppled as fall:
            self.announce(*fall.args, "topples")

    def check_standing(self):
        for knight in self.players:
            if knight.tin == 0:
                raise Toppled(knight.name)

    def turn(self, me: Knight, foe: Knight):
        for effect in me.effects:
            effect.new_turn(me)
        me.effects[:] = [effect for effect in me.effects if effect.amount > 0]
        self.check_standing()
        me.draw(self.hand_size - len(me.hand))
        me.key = 2 if self.round == 1 and me.seat == 0 else 3
        while (card := me.choose("play", [c for c in me.hand if c.cost <= me.key] + ["done"])) != "done":
            me.key -= card.cost
            self.resolve(card, me, foe)
            me.hand.discard(card)
            self.check_standing()

    def resolve_strike(self, card, me, foe):
        me.hit(foe, card.power)

    def resolve_flurry(self, card, me, foe):
        for _ in range(self.chance.roll(3)):
            me.hit(foe, card.power)

    def resolve_plate(self, card, me, foe):
        me.effects.append(Plate(card.power))

    def resolve_spikes(self, card, me, foe):
        me.effects.append(Spikes(card.power))

    def resolve_wind(self, card, me, foe):
        me.effects.insert(0, Spring(card.power))

    def resolve_rust(self, card, me, foe):
        for effect in foe.effects:
            if isinstance(effect, Rust):
                effect.amount += card.power
                break
        else:
            foe.effects.append(Rust(card.power))

    def resolve_mend(self, card, me, foe):
        me.tin += card.power
        me.effects = [effect for effect in me.effects if not isinstance(effect, Rust)]

    def resolve_rummage(self, card, me, foe):
        me.draw(card.power)

    def is_over(self):
        return self.round == 15 or not all(knight.tin for knight in self.players)

    def finish(self):
        for knight in self.players:
            knight.score = knight.tin


@TinKnights.strategy
def brawler(game, me, options):
    liking = ["rummage", "wind", "rust", "strike", "flurry", "plate", "spikes"]
    liking.insert(0 if me.tin < 12 else len(liking), "mend")
    *cards, done = options
    return min(cards, key=lambda card: (liking.index(card.resolver), -card.power)) if cards else done
