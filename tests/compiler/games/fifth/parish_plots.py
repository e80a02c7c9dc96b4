"""Parish Plots, a game of laying dominoes.

Each domino shows two plots of land, some with barns. Every round, one domino more than there are players
is turned up. In turn, take one and lay it in your parish, so that one of its halves touches your church or
land of its own kind. A parish must fit in five by five squares, and a domino that cannot be laid is lost.
Whoever took the lowest number goes first in the next round.

After ten rounds, every stretch of one kind of land scores its size times its barns. A church in the very
middle of a parish that is five by five is worth five more.
"""

import functools
import itertools as it
from collections import deque
from typing import NamedTuple, TypeAlias

from playbench import Deck, Game, Player, text_table

Square: TypeAlias = tuple[int, int]
LANDS = ("wheat", "wood", "pond", "fen")
SIZE = 5


class Plot(NamedTuple):
    land: str
    barns: int = 0


class Domino(NamedTuple):
    number: int
    left: Plot
    right: Plot


def make_dominoes() -> list[Domino]:
    pairs = list(it.combinations_with_replacement(LANDS, 2))
    barns = [(0, 0), (0, 0), (1, 0), (0, 1), (0, 2)]
    return [
        Domino(number, Plot(a, on_a), Plot(b, on_b))
        for number, ((on_a, on_b), (a, b)) in enumerate(it.product(barns, pairs), start=1)
    ]


@functools.lru_cache(maxsize=None)
def around(square: Square) -> tuple[Square, ...]:
    x, y = square
    return (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)


def bounds(parish: dict[Square, Plot]) -> tuple[int, int, int, int]:
    xs, ys = zip(*parish)
    return min(xs), max(xs), min(ys), max(ys)


def stretches(parish: dict[Square, Plot]):
    seen = set()
    for start, plot in parish.items():
        if start in seen:
            continue
        seen.add(start)
        queue, stretch = deque([start]), []
        while queue:
            square = queue.popleft()
            stretch.append(parish[square])
            for near in around(square):
                if near not in seen and near in parish and parish[near].land == plot.land:
                    seen.add(near)
                    queue.append(near)
        yield stretch


def worth(parish: dict[Square, Plot]) -> int:
    return sum(len(stretch) * sum(plot.barns for plot in stretch) for stretch in stretches(parish))


def placements(parish: dict[Square, Plot], domino: Domino) -> list[tuple[Square, Square]]:
    west, east, north, south = bounds(parish)

    def free(square: Square) -> bool:
        x, y = square
        return square not in parish and east - SIZE < x < west + SIZE and south - SIZE < y < north + SIZE

    found = set()
    for square, plot in parish.items():
        for first in filter(free, around(square)):
            for second in filter(free, around(first)):
                if plot.land in ("church", domino.left.land):
                    found.add((first, second))
                if plot.land in ("church", domino.right.land):
                    found.add((second, first))
    return sorted(found)


class Warden(Player):
    parish: dict[Square, Plot] = {(0, 0): Plot("church")}
    lost: int = 0


class ParishPlots(Game[Warden]):
    seats = range(2, 5)

    def prepare(self, book) -> None:
        self.dominoes = make_dominoes()

    def setup(self) -> None:
        self.box = Deck(self, self.dominoes)

    def play_round(self) -> None:
        self.offer = sorted(self.box.draw_many(len(self.players) + 1))
        taken = {}
        for player in self.players:
            domino = player.choose("take", self.offer)
            self.offer.remove(domino)
            taken[player.seat] = domino.number
            if spots := placements(player.parish, domino):
                player.parish.update(zip(player.choose("lay", spots, about=domino), domino[1:]))
                player.score = worth(player.parish)
            else:
                player.lost += 1
        self.players.sort(key=lambda player: taken[player.seat])

    def is_over(self) -> bool:
        return self.round == 10

    def finish(self) -> None:
        for player in self.players:
            if bounds(player.parish) == (-2, 2, -2, 2):
                player.score += 5

    def stats(self):
        return dict(lost=[player.lost for player in self.players])

    def as_text(self, seat) -> str:
        maps = []
        for player in self.players:
            cells = {
                (x + SIZE, y + SIZE): f"{land[:2]}{'*' * barns}" for (x, y), (land, barns) in player.parish.items()
            }
            maps.append(f"{player.name}\n{text_table(cells, hide_empty=True)}")
        return "\n\n".join(maps)


@ParishPlots.strategy(name="greedy", decision="take")
def most_barns(game, me, options):
    return max(options, key=lambda d: (d.left.barns + d.right.barns, -d.number))


@ParishPlots.strategy(name="greedy", decision="lay")
def best_spot(game, me, options, about):
    return max(options, key=lambda spot: worth(me.parish | {spot[0]: about.left, spot[1]: about.right}))
