"""Pips: sow seeds either way round twelve pits, and reap those on the far side that you bring to two or four."""

from functools import reduce
from itertools import count, cycle, islice, takewhile
from operator import xor

from playbench import Game, param

R, N = range, 12


def side(s):
    return slice(6 * s, 6 * s + 6)


def moves(b, s):
    return [(i, d) for i in R(N)[side(s)] if b[i] for d in (1, -1)[: 1 + (b[i] & 1)]]


def sow(b, i, d):
    (*b,), s = b, i > 5
    n, b[i] = b[i], 0
    for j in islice((k % N for k in count(i + d, d) if (k - i) % N), n):
        b[j] += 1
    t = [*takewhile(lambda k: 0 <= k < N and (k > 5) ^ s and b[k] in {2, 4}, count(j, -d))]
    return [x * (k not in t) for k, x in enumerate(b)], sum(map(b.__getitem__, t)), b[j] == 1 and j // 6 == s


class Pips(Game):
    n: int = param(4, low=2, high=6)
    t = z = q = 0

    def setup(g):
        g.b, g.h = [g.n] * N, []

    def play_round(g):
        p = g.players[g.t]
        g.b, c, a = sow(g.b, *p.choose("pit", moves(g.b, g.t)))
        p.score += c
        g.h += (c,) * (c > 0)
        g.q, g.z = -~g.q * (not c), g.z | a << g.t
        c and g.announce(p, "reaps", c)
        g.t ^= not a

    def is_over(g):
        return g.q > 15 or not any(g.b[side(g.t)]) or max(p.score for p in g.players) > 6 * g.n

    def finish(g):
        for p, r in zip(g.players, zip(*[iter(g.b)] * 6)):
            p.score += sum(r)

    def ending(g):
        return ["starved", "majority", "drought"][2 * (g.q > 15) or any(g.b[side(g.t)])]

    def stats(g):
        return dict(
            reaps=len(g.h),
            top=max(g.h or [0]),
            nim=reduce(xor, g.b),
            again=bin(g.z).count("1"),
            bare="".join("01"[x < 1] for x in g.b).count("11"),
        )

    def as_text(g, seat):
        return "\n".join("%3d" * 6 % (*r,) for r in (g.b[:5:-1], g.b[:6]))


@Pips.strategy
def default(game, me, options, chance):
    def f(b, c, a):
        return 2 * c + 3 * a - sum(x % 2 for x in b[side(me.seat)] if x < 4) / 2

    return max(chance.shuffled(options), key=lambda m: f(*sow(game.b, *m)))


@Pips.strategy
def rota(game, me, options):
    return next(islice(cycle(options), game.round, None))
