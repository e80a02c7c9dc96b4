"""Bouquets: draw and discard flowers, and lay them down in bunches of a size or garlands of a kind."""

from functools import cache, partial, reduce
from itertools import accumulate, chain, combinations, groupby, islice, pairwise, product, starmap, takewhile
from operator import add, itemgetter

from playbench import Deck, Game, Hand, param

FLOWERS = tuple(product(("aster", "iris", "poppy", "tulip"), range(1, 9)))
PRIZES = tuple(accumulate(range(8)))

kind, size = itemgetter(0), itemgetter(1)


def compose(*functions):
    return reduce(lambda f, g: lambda x: f(g(x)), functions)


weight = compose(sum, partial(map, size))


def grouped(key, cards):
    return (tuple(group) for _, group in groupby(sorted(cards, key=key), key))


def bunches(cards):
    for group in grouped(size, cards):
        yield from chain.from_iterable(combinations(group, n) for n in (3, 4))


def garlands(cards):
    for group in grouped(kind, cards):
        for start, stop in combinations(range(len(group) + 1), 2):
            run = group[start:stop]
            if len(run) >= 3 and all(size(b) - size(a) == 1 for a, b in pairwise(run)):
                yield run


def melds(cards):
    ordered = sorted(cards)
    return chain(bunches(ordered), garlands(ordered))


def worth(meld):
    return PRIZES[min(len(meld), 7)] + weight(meld) // 3


@cache
def affinity(a, b):
    gap = abs(size(a) - size(b))
    return 0 if a == b else 2 if gap == 0 else max(0, 3 - gap) if kind(a) == kind(b) else 0


def fit(cards, card):
    return sum(map(partial(affinity, card), cards))


class Bouquets(Game):
    seats = range(2, 5)
    hand_size: int = param(7, low=4, high=9)

    def setup(self):
        self.deck = Deck(self, FLOWERS * 2)
        for player in self.players:
            player.hand, player.laid = Hand(player), ()
            self.deck.deal(player.hand, self.hand_size)
        self.deck.draw_and_discard()

    def play_round(self):
        for player in takewhile(lambda _: not self.is_over(), self.players):
            self.pick_up(player)
            player.laid += tuple(self.lay_down(player))
            if player.hand:
                player.hand.discard(player.choose("discard", player.hand))

    def pick_up(self, player):
        if player.choose("draw", ["garden", "basket"]) == "basket":
            player.hand.add(self.deck.discards.pop(), deck=self.deck)
        else:
            self.deck.deal(player.hand)

    def lay_down(self, player):
        def ask():
            return player.choose("lay", [(), *dict.fromkeys(melds(player.hand))])

        for meld in iter(ask, ()):
            for card in meld:
                player.hand.play(card)
            self.announce(player, "ties", *meld)
            yield meld

    def is_over(self):
        return self.round > 25 or len(self.deck) == 0 or not all(len(p.hand) for p in self.players)

    def finish(self):
        for player in self.players:
            player.hand.reveal()
            player.score = reduce(add, map(worth, player.laid), 0) - weight(player.hand) // 2

    def stats(self):
        laid = list(chain.from_iterable(player.laid for player in self.players))
        return dict(
            melds=[len(player.laid) for player in self.players],
            bunches=sum(starmap(lambda a, b, *_: size(a) == size(b), laid)),
            best_two=sum(islice(sorted(map(worth, laid), reverse=True), 2)),
        )


default = partial(Bouquets.strategy, name="default")


@default(decision="draw")
def take_what_fits(game, me):
    top = game.deck.discards[-1]
    return "basket" if any(top in meld for meld in melds([*me.hand, top])) else "garden"


@default(decision="lay")
def lay_the_best(game, me, options):
    return max(filter(None, options), key=worth, default=())


@default(decision="discard")
def drop_the_loner(game, me, options):
    return min(options, key=lambda card: (fit(options, card), -size(card)))
