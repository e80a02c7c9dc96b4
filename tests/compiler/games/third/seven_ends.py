"""Seven Ends: dominoes in which you score whenever the two open ends add up to a multiple of three or seven."""

from functools import partial, reduce
from itertools import chain, combinations_with_replacement, cycle, dropwhile, islice, takewhile
from operator import add, itemgetter
from typing import NamedTuple

from playbench import Deck, Game, Hand, Player, param

Bone = tuple[int, int]
Line = tuple[Bone, ...]

fst, snd = itemgetter(0), itemgetter(1)
BONES = tuple(combinations_with_replacement(range(7), 2))


class Move(NamedTuple):
    bone: Bone
    side: str


def compose(*fs):
    return reduce(lambda f, g: lambda x: f(g(x)), fs)


def concat_map(f, xs):
    return chain.from_iterable(map(f, xs))


def swap(bone: Bone) -> Bone:
    return snd(bone), fst(bone)


def ends(line: Line) -> tuple[int, ...]:
    return (fst(line[0]), snd(line[-1])) if line else ()


def attach(line: Line, move: Move) -> Line:
    match line, move:
        case (), Move(bone, _):
            return (bone,)
        case ((x, _), *_), Move((a, b), "left"):
            return ((a, b) if b == x else swap((a, b)), *line)
        case (*_, (_, y)), Move((a, b), "right"):
            return (*line, (a, b) if a == y else swap((a, b)))
    raise ValueError("attach: non-exhaustive patterns")


def placements(line: Line, bone: Bone):
    if not line:
        yield Move(bone, "left")
    yield from (Move(bone, side) for side, end in zip(("left", "right"), ends(line)) if end in bone)


def legal(line: Line, bones) -> list[Move]:
    return list(concat_map(partial(placements, line), bones))


def points(n: int) -> int:
    return sum(n // d for d in (3, 7) if n % d == 0)


def pips(bones) -> int:
    match bones:
        case []:
            return 0
        case [x, *xs]:
            return add(*x) + pips(xs)


value = compose(points, sum, ends)


class Sitter(Player):
    hand: Hand[Bone]


class SevenEnds(Game[Sitter]):
    seats = range(2, 5)
    target: int = param(31)
    line: Line = ()
    lengths: tuple[int, ...] = ()

    def turn(self, p: Sitter) -> bool:
        if not legal(self.line, p.hand) and len(self.yard):
            self.yard.deal(p.hand)
            self.announce(p, "draws")
        match p.choose("move", legal(self.line, p.hand) or ["knock"]):
            case Move(bone, _) as move:
                p.hand.play(bone)
                self.line = attach(self.line, move)
                p.score += value(self.line)
                return True
            case _:
                return len(self.yard) > 0

    def play_round(self) -> None:
        n = len(self.players)
        self.yard, self.line = Deck(self, BONES), ()
        for p in self.players:
            p.hand = Hand(p)
            self.yard.deal(p.hand, 5)
        order = islice(cycle(self.players), self.round - 1, None)
        turns = map(self.turn, takewhile(lambda _: all(len(q.hand) for q in self.players), order))

        def knocks(k=0):
            for moved in turns:
                yield (k := 0 if moved else k + 1)

        blocked = next(dropwhile(lambda k: k < n, knocks()), None) is not None
        for p in self.players:
            p.hand.reveal()
        held = [(pips(list(p.hand)), p) for p in self.players]
        _, lightest = min(held, key=fst)
        lightest.score += reduce(add, map(fst, held), 0) // 7
        self.lengths += (len(self.line),)
        self.log("blocked" if blocked else "domino", lightest)

    def is_over(self) -> bool:
        return any(map(lambda p: p.score >= self.target, self.players))

    def stats(self):
        return {"longest line": max(self.lengths, default=0)}


@SevenEnds.strategy
def default(game, me, options):
    gain = compose(value, partial(attach, game.line))
    return max(options, key=lambda m: (gain(m), sum(m.bone)))
