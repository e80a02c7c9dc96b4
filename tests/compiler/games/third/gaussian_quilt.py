"""Gaussian Quilt: draft polyominoes and pack them into your own square, leaving as few separate holes as you can."""

from fractions import Fraction
from functools import cache
from itertools import product
from math import comb, prod
from statistics import pvariance

from playbench import Deck, Game, Player, param

# A cell is a Gaussian integer, and a polyomino is a finite connected subset of Z[i].
n = 5
UNITS = [1j**k for k in range(4)]
D4 = [lambda z, u=u: u * z for u in UNITS] + [lambda z, u=u: u * z.conjugate() for u in UNITS]
Ω = frozenset(complex(x, y) for x, y in product(range(n), repeat=2))


def coords(S):
    return tuple(sorted((int(z.real), int(z.imag)) for z in S))


def cells(T):
    return frozenset(complex(*p) for p in T)


def normal(S):
    z0 = complex(min(z.real for z in S), min(z.imag for z in S))
    return coords(z - z0 for z in S)


def orbit(S):
    return {normal({g(z) for z in S}) for g in D4}


def boundary(S):
    return {z + u for z in S for u in UNITS} - S


@cache
def polyominoes(k):
    """One representative of each D4-orbit, by induction on k."""
    if k == 1:
        return [((0, 0),)]
    return sorted({min(orbit(S | {z})) for S in map(cells, polyominoes(k - 1)) for z in boundary(S)})


@cache
def embeddings(P):
    translates = (frozenset(z + t for z in cells(Q)) for Q in orbit(cells(P)) for t in Ω)
    return sorted((S for S in translates if S <= Ω), key=coords)


def b0(S):
    """The number of connected components."""
    if not S:
        return 0
    C = {min(S, key=lambda z: (z.real, z.imag))}
    while dC := boundary(C) & S:
        C |= dC
    return 1 + b0(S - C)


assert [len(polyominoes(k)) for k in range(1, 6)] == [1, 1, 2, 5, 12]


class Quilter(Player):
    covered = ()
    sizes = []
    stuck = False


class GaussianQuilt(Game[Quilter]):
    seats = range(2, 4)
    penalty = param(2)

    def setup(self):
        self.deck = Deck(self, [P for k in range(2, 6) for P in polyominoes(k) * (6 - k)], display=3)

    def play_round(self):
        for p in self.players:
            A = cells(p.covered)
            admissible = [P for P in self.deck.display if any(map(A.isdisjoint, embeddings(P)))]
            p.stuck = not admissible
            if p.stuck:
                continue
            P = self.deck.take(p.choose("piece", admissible))
            T = p.choose("place", [coords(S) for S in embeddings(P) if not S & A])
            p.covered = coords(A | cells(T))
            p.sizes += [len(P)]
            self.log(p, "has density", Fraction(len(p.covered), n**2))

    def is_over(self):
        return all(p.stuck for p in self.players)

    def finish(self):
        for p in self.players:
            A = cells(p.covered)
            rows = sum(prod(complex(x, y) in A for x in range(n)) for y in range(n))
            p.score = len(A) + comb(rows, 2) - self.penalty * b0(Ω - A)
            self.announce(p, "completes", rows, "rows")

    def stats(self):
        μ = sum(Fraction(len(p.covered), len(Ω)) for p in self.players) / len(self.players)
        return {"density": float(μ), "size variance": [float(pvariance(p.sizes)) for p in self.players]}


@GaussianQuilt.strategy(name="default", decision="piece")
def largest(game, me, options):
    return max(options, key=len)


@GaussianQuilt.strategy(name="default", decision="place")
def least_moment(game, me, options):
    return min(options, key=lambda T: sum(x**2 + 2 * y**2 for x, y in T))
