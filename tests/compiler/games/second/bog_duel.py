"""Bog Duel: two witches summon swamp creatures whose powers trigger as they arrive, attack and die."""

from collections import defaultdict
from contextlib import contextmanager
from functools import partial, wraps

from playbench import Deck, Game, Hand, Player, Record, param, tracked

BESTIARY = {}
TRIGGERS = defaultdict(list)


def creature(name, cost, attack, life):
    """Register a card, and return a decorator that gives it powers."""
    BESTIARY[name] = Record(name=name, cost=cost, attack=attack, life=life)

    def on(*events):
        def register(effect):
            for event in events:
                TRIGGERS[name, event].append(effect)
            return effect

        return register

    return on


def when(condition):
    def decorate(effect):
        @wraps(effect)
        def guarded(*args, **kwargs):
            if condition(*args):
                return effect(*args, **kwargs)

        return guarded

    return decorate


def grow(stat, by=1):
    def effect(game, owner, body, **_):
        body[stat] += by

    return effect


def adjust(attribute, amount, game, owner, body, *, rival=False, **_):
    witch = game.player_after(owner) if rival else owner
    setattr(witch, attribute, getattr(witch, attribute) + amount)


creature("Tadpole", 1, 1, 2)("dawn")(grow("attack"))
creature("Leech", 2, 2, 2)("attack")(partial(adjust, "health", 1))
creature("Puffball", 1, 1, 1)("death")(partial(adjust, "health", -2, rival=True))
creature("Peat Hulk", 5, 4, 6)("arrive", "mourn")(grow("life"))
creature("Wisp", 2, 1, 2)("arrive", "death")(lambda game, owner, body, **_: game.refill(owner))
heron, crow = creature("Heron", 4, 3, 3), creature("Crow", 3, 2, 3)


@heron("arrive")
@when(lambda game, owner, body: game.player_after(owner).bog)
def spear(game, owner, body, **_):
    prey = game.player_after(owner).bog
    prey[owner.choose("spear", range(len(prey)))]["life"] -= 2


@crow("mourn")
@when(lambda game, owner, body: body["life"] > 0)
def scavenge(game, owner, body, *, fallen):
    grow("attack", by=BESTIARY[fallen].cost // 2 + 1)(game, owner, body)


class Witch(Player):
    health: int = tracked(16, low=0, high=20)
    bog: list[dict] = []


class BogDuel(Game[Witch]):
    bog_size: int = param(4, low=1)
    fired: dict[str, int] = {}

    def setup(self):
        for witch in self.players:
            witch.deck, witch.hand = Deck(witch, [*BESTIARY.values()] * 3), Hand(witch)
            self.refill(witch, 3 + witch.seat)

    def refill(self, witch, count=1):
        witch.deck.deal(witch.hand, min(count, len(witch.deck)))

    def fire(self, event, owner, *bodies, **details):
        for body in bodies:
            for effect in TRIGGERS.get((body["name"], event), ()):
                self.fired[event] = self.fired.get(event, 0) + 1
                self.log(body["name"], getattr(effect, "__name__", "hex"), category="triggers")
                effect(self, owner, body, **details)

    @contextmanager
    def burying_the_dead(self):
        yield
        for witch in self.players:
            dead = [body for body in witch.bog if body["life"] <= 0]
            witch.bog[:] = [body for body in witch.bog if body["life"] > 0]
            for body in dead:
                self.announce(witch, "loses", body["name"])
                self.fire("death", witch, body)
                self.fire("mourn", witch, *witch.bog, fallen=body["name"])

    def play_round(self):
        witch = self.players[(self.round - 1) % 2]
        rival, mana = self.player_after(witch), min(7, (self.round + 1) // 2)

        def summon(card):
            nonlocal mana
            mana -= card.cost
            witch.hand.discard(card)
            witch.bog.append({"name": card.name, "attack": card.attack, "life": card.life})
            with self.burying_the_dead():
                self.fire("arrive", witch, witch.bog[-1])

        def ask():
            room = len(witch.bog) < self.bog_size
            return witch.choose("summon", [card for card in witch.hand if room and card.cost <= mana] + ["done"])

        self.refill(witch)
        self.fire("dawn", witch, *witch.bog)
        with self.burying_the_dead():
            for lane, body in enumerate(witch.bog):
                self.fire("attack", witch, body)
                if lane < len(rival.bog):
                    rival.bog[lane]["life"] -= body["attack"]
                else:
                    rival.health -= body["attack"]
        for card in iter(ask, "done"):
            summon(card)

    def is_over(self):
        return self.round >= 30 or not all(witch.health for witch in self.players)

    def finish(self):
        for witch in self.players:
            witch.score = witch.health

    def stats(self):
        return {f"fired on {event}": times for event, times in self.fired.items()}


@BogDuel.strategy
def default(game, me, decision, options):
    prey = game.player_after(me).bog
    ratings = {
        "summon": lambda card: getattr(card, "cost", 0),
        "spear": lambda lane: (prey[lane]["life"] <= 2, prey[lane]["attack"]),
    }
    return max(options, key=ratings[decision])
