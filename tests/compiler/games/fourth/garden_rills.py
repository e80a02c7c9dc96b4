"""Garden Rills, a tile-laying game.

A spring stands in the middle of a shared garden, seven tiles across. On your turn, take one of two face-up tiles,
turn it as you like and lay it beside another so that all touching edges match, water to water and lawn to lawn.
Score a point for each tile it touches, and the lilies of every tile that the spring's water now reaches for the
first time. A tile that fits nowhere is thrown away. The game ends when the tiles run out.
"""

from collections import deque, namedtuple
from functools import lru_cache

from playbench import Deck, Game, param

Tile = namedtuple("Tile", "edges lilies")


class Spot(namedtuple("Spot", ["x", "y"])):
    def step(self, side):
        dx, dy = STEPS[side]
        return Spot(self.x + dx, self.y + dy)


# Edges run north, east, south, west. A "w" is water and a dot is lawn.
STEPS = [(0, -1), (1, 0), (0, 1), (-1, 0)]
SPRING = Spot(0, 0)
SUPPLY = {
    Tile("w.w.", 1): 6,
    Tile("ww..", 1): 7,
    Tile("www.", 0): 4,
    Tile("w...", 3): 5,
    Tile("wwww", 0): 1,
    Tile("....", 0): 1,
}


@lru_cache(maxsize=None)
def turnings(edges):
    return tuple(sorted({edges[i:] + edges[:i] for i in range(4)}))


def opposite(side):
    return (side + 2) % 4


class GardenRills(Game):
    seats = (2, 3, 4)
    radius = param(3, low=2)

    def setup(self):
        self.pile = Deck(self, [tile for tile, n in SUPPLY.items() for _ in range(n)], display=2)
        self.garden = {}
        self.gaps = set()
        self.wet = {SPRING}
        self.lay(SPRING, Tile("wwww", 0))

    def lay(self, spot, tile):
        self.garden[spot] = tile
        self.gaps.discard(spot)
        self.gaps |= {
            near for near in map(spot.step, range(4)) if near not in self.garden and max(map(abs, near)) <= self.radius
        }

    def touching(self, spot):
        for side in range(4):
            if (tile := self.garden.get(spot.step(side))) is not None:
                yield side, tile

    def placements(self, tile):
        for spot in sorted(self.gaps):
            needs = [(side, other.edges[opposite(side)]) for side, other in self.touching(spot)]
            for edges in turnings(tile.edges):
                if all(edges[side] == edge for side, edge in needs):
                    yield spot, edges

    def flow(self):
        seen, queue = {SPRING}, deque([SPRING])
        while queue:
            spot = queue.popleft()
            for side, edge in enumerate(self.garden[spot].edges):
                near = spot.step(side)
                if edge == "w" and near in self.garden and near not in seen:
                    seen.add(near)
                    queue.append(near)
        return seen

    def play_round(self):
        player = self.players[(self.round - 1) % len(self.players)]
        tile = self.pile.take(player.choose("tile", self.pile.display))
        ways = list(self.placements(tile))
        if not ways:
            self.pile.discard(tile)
            return
        spot, edges = player.choose("lay", ways, about=tile)
        self.lay(spot, tile._replace(edges=edges))
        reached = self.flow()
        player.score += len(list(self.touching(spot))) + sum(self.garden[s].lilies for s in reached - self.wet)
        self.wet = reached

    def is_over(self):
        return not self.pile.display

    def stats(self):
        return {"dry tiles": len(self.garden.keys() - self.wet), "thrown away": len(self.pile.discards)}

    def as_text(self, seat):
        span = range(-self.radius, self.radius + 1)
        rows = [" ".join(self.garden[x, y].edges if (x, y) in self.garden else "    " for x in span) for y in span]
        return "\n".join(rows)


@GardenRills.strategy(name="lilies", decision="tile")
def pick_lilies(game, me, options):
    return max(options, key=lambda tile: tile.lilies)


@GardenRills.strategy(name="lilies", decision="lay")
def lay_lilies(game, me, options, about):
    def gain(way):
        spot, edges = way
        sides = [side for side, _ in game.touching(spot)]
        fed = any(edges[side] == "w" and spot.step(side) in game.wet for side in sides)
        return len(sides) + fed * about.lilies

    return max(options, key=gain)
