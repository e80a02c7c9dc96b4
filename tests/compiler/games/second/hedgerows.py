"""Hedgerows: lay two-field tiles on a shared farm, and score the connected regions that your scarecrows watch."""

from collections import deque
from functools import total_ordering
from itertools import combinations_with_replacement
from typing import NamedTuple

from playbench import Deck, Game, Player, param, text_table


class Vec(NamedTuple):
    x: int
    y: int

    def __add__(self, other):
        return Vec(self.x + other.x, self.y + other.y)

    def __abs__(self):
        return max(abs(self.x), abs(self.y))

    def __invert__(self):
        """A quarter turn."""
        return Vec(-self.y, self.x)

    def __neg__(self):
        return ~~self


EAST = Vec(1, 0)
AROUND = (EAST, ~EAST, -EAST, -~EAST)
CROPS = ("barley", "clover", "flax", "turnip")


@total_ordering
class Region:
    def __init__(self, cells=()):
        self.cells = frozenset(cells)

    def __or__(self, other):
        return Region(self.cells | other.cells)

    def __contains__(self, cell):
        return cell in self.cells

    def __len__(self):
        return len(self.cells)

    def __eq__(self, other):
        return len(self) == len(other)

    def __lt__(self, other):
        return len(self) < len(other)

    def __rmatmul__(self, scarecrows):
        """`scarecrows @ region` is how many of them stand in it."""
        return sum(cell in self for cell in scarecrows)


def region_at(farm, start, crop):
    found, queue = {start}, deque([start])
    while queue:
        cell = queue.popleft()
        for step in AROUND:
            if (near := cell + step) not in found and farm.get(near) == crop:
                found.add(near)
                queue.append(near)
    return Region(found)


class Farmer(Player):
    scarecrows: list[Vec] = []


class Hedgerows(Game[Farmer]):
    seats = range(2, 5)
    radius: int = param(2, low=2, high=4)
    straw: int = param(2, low=1)

    def setup(self):
        self.farm = {Vec(0, 0): "pond"}
        self.tiles = Deck(self, list(combinations_with_replacement(CROPS, 2)) * 2, display=3)

    def __contains__(self, cell):
        return abs(cell) <= self.radius and cell not in self.farm

    def sites(self):
        edge = sorted({cell + step for cell in self.farm for step in AROUND})
        return [(cell, cell + step) for cell in edge if cell in self for step in AROUND if cell + step in self]

    def play_round(self):
        player = self.players[(self.round - 1) % len(self.players)]
        tile = self.tiles.take(player.choose("tile", self.tiles.display))
        site = player.choose("site", self.sites(), about=tile)
        self.farm |= dict(zip(site, tile))
        grown = Region()
        for cell, crop in zip(site, tile):
            grown |= region_at(self.farm, cell, crop)
        player.score += len(grown) - 2
        self.announce(player, "tends", len(grown), "fields")
        if len(player.scarecrows) < self.straw:
            spot = player.choose("scarecrow", [*site, "none"])
            if spot != "none":
                player.scarecrows += [spot]

    def is_over(self):
        return not self.tiles.display or not self.sites()

    def regions(self):
        seen = Region()
        for cell, crop in self.farm.items():
            if cell not in seen:
                region = region_at(self.farm, cell, crop)
                seen |= region
                yield region

    def finish(self):
        for region in self.regions():
            most = max(player.scarecrows @ region for player in self.players)
            for player in self.players:
                if 0 < player.scarecrows @ region == most:
                    player.score += 2 * len(region)

    def stats(self):
        regions = sorted(self.regions(), reverse=True)
        return {"regions": len(regions), "largest": len(regions[0])}

    def as_text(self, seat):
        corner = Vec(self.radius, self.radius)
        return text_table({tuple(cell + corner): crop[0] for cell, crop in self.farm.items()}, blank=".")


@Hedgerows.strategy
def default(game, me, decision, options, about):
    def size(cell, crop):
        return len(region_at(game.farm, cell, crop))

    if decision == "tile":
        return max(options, key=lambda tile: sum(crop in tile for crop in game.farm.values()))
    if decision == "site":
        return max(options, key=lambda site: sum(map(size, site, about)))
    best = max(options[:-1], key=lambda cell: region_at(game.farm, cell, game.farm[cell]))
    return best if size(best, game.farm[best]) >= 2 else "none"
