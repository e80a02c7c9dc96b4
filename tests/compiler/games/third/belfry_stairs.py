"""Belfry Stairs: two partnerships race to shed their cards, each play climbing above the last."""

from contextlib import contextmanager
from functools import total_ordering
from itertools import groupby

from playbench import Deck, Game, Hand, Player, param


class Chain:
    def __init__(self, items):
        self.items = list(items)

    def __iter__(self):
        return iter(self.items)

    def __getattr__(self, name):
        if name.startswith("only_"):
            return lambda *args: self.select(lambda it: getattr(it, name.removeprefix("only_"))(*args))
        raise AttributeError(name)

    def select(self, block):
        return Chain(it for it in self if block(it))

    def map(self, block):
        return Chain(block(it) for it in self)

    def flat_map(self, block):
        return Chain(each for it in self for each in block(it))

    def chunk(self, block):
        return Chain(tuple(group) for _, group in groupby(sorted(self), block))

    @property
    def to_a(self):
        return self.items


@total_ordering
class Comparable:
    def __eq__(self, other):
        return self.sort_key == other.sort_key

    def __lt__(self, other):
        return self.sort_key < other.sort_key


class Combo(Comparable):
    KINDS = {1: "single", 2: "pair", 3: "triple", 4: "peal"}

    def __init__(self, cards):
        self.cards = cards

    kind = property(lambda self: self.KINDS[len(self.cards)])
    sort_key = property(lambda self: (self.is_peal(), self.cards[0][0]))

    def beats(self, cards):
        return not cards or ((self.is_peal() or len(cards) == len(self.cards)) and self > Combo(cards))


for kind in Combo.KINDS.values():
    setattr(Combo, f"is_{kind}", lambda self, kind=kind: self.kind == kind)


class Shedding:
    def combos(self):
        ranks = Chain(self.hand).chunk(lambda card: card[0])
        return ranks.flat_map(lambda same: (same[: n + 1] for n in range(len(same)))).map(Combo)

    def shed(self, cards):
        for card in cards:
            self.hand.play(card)
        return self

    def is_out(self):
        return not len(self.hand)


class Tallying:
    def bump(self, name, by=1):
        setattr(self, name, getattr(self, name, 0) + by)
        return self


class Climber(Shedding, Tallying, Player):
    peals = 0
    plays = 0


class BelfryStairs(Tallying, Game[Climber]):
    seats = 4
    deals = param(2)
    pile = ()
    passes = 0
    finishers = []

    @contextmanager
    def fresh_deal(self):
        deck = Deck(self, [(rank, suit) for rank in range(1, 10) for suit in "bcrw"])
        self.pile, self.passes, self.finishers = (), 0, []
        for player in self.players:
            player.team, player.hand = ("larks", "owls")[player.seat % 2], Hand(player)
            deck.deal(player.hand, 9)
        yield self.players[self.round % 4]
        for seat, points in zip(self.finishers, (3, 2, 1)):
            self.find_player(seat).bump("score", by=points)

    def play_round(self):
        with self.fresh_deal() as player:
            while len(self.finishers) < 3:
                if self.passes == 3:
                    self.pile, self.passes = (), 0
                plays = player.combos().only_beats(self.pile).map(lambda it: it.cards).to_a
                cards = () if player.is_out() else player.choose("play", plays + [()] * bool(self.pile))
                self.send(Combo(cards).kind if cards else "pass", player, cards)
                player = self.player_after(player)

    def send(self, event, *args):
        return getattr(self, f"on_{event}", self.on_play)(*args)

    def on_pass(self, *_):
        self.bump("passes")

    def on_peal(self, player, cards):
        self.announce(player, "rings a peal!")
        self.on_play(player.bump("peals").bump("score"), cards)

    def on_play(self, player, cards):
        self.pile, self.passes = cards, 0
        if player.shed(cards).bump("plays").is_out():
            self.finishers.append(player.seat)

    def is_over(self):
        return self.round == self.deals

    def stats(self):
        return {name: Chain(self.players).map(lambda it: getattr(it, name)).to_a for name in "peals plays".split()}


@BelfryStairs.strategy
def default(game, me, options):
    combos = Chain(options).select(bool).map(Combo)
    lowest = min(combos)
    return max(combos.select(lambda it: it == lowest).map(lambda it: it.cards), key=len)
