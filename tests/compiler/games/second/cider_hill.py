"""Cider Hill: send your workers to pick, press, build and sell, and have enough to pay them each autumn."""

import copy
from dataclasses import dataclass, field

from playbench import Game, Player, param

SITES = {
    "orchard": {"room": 2, "cost": {}, "gain": {"apples": 3}},
    "copse": {"room": 1, "cost": {}, "gain": {"wood": 2}},
    "odd jobs": {"room": 99, "cost": {}, "gain": {"coins": 1}},
    "press": {"room": 1, "cost": {"apples": 3}, "gain": {"cider": 2}},
    "tavern": {"room": 2, "cost": {"cider": 1}, "gain": {"coins": 4}},
    "fair": {"room": 1, "cost": {"cider": 2}, "gain": {"fame": 7}},
    "nursery": {"room": 1, "cost": {"coins": 2}, "gain": {}, "builds": "tree"},
    "joiner": {"room": 1, "cost": {"wood": 3}, "gain": {"fame": 2}, "builds": "cellar"},
    "cottage": {"room": 1, "cost": {"wood": 2, "coins": 3}, "gain": {}, "builds": "bunk"},
}
WORTH = {"apples": 0.5, "wood": 0.6, "cider": 2.0, "coins": 0.7, "fame": 1.0}


class CannotAfford(Exception):
    pass


@dataclass
class Estate:
    """All that one player owns. It is separate from the player so that bots can try things out on a copy."""

    stock: dict = field(default_factory=lambda: dict.fromkeys(WORTH, 0) | {"coins": 3})
    buildings: list = field(default_factory=list)

    @property
    def workers(self):
        return 2 + min(2, self.buildings.count("bunk"))

    def can_pay(self, cost):
        return all(self.stock[good] >= amount for good, amount in cost.items())

    def visit(self, name):
        site = SITES[name]
        if not self.can_pay(site["cost"]):
            raise CannotAfford(name)
        for good, amount in site["cost"].items():
            self.stock[good] -= amount
        for good, amount in site["gain"].items():
            self.stock[good] += amount
        if "builds" in site:
            self.buildings.append(site["builds"])

    def autumn(self, crop):
        self.stock["apples"] += crop * self.buildings.count("tree")
        self.stock["fame"] += min(self.stock["cider"], self.buildings.count("cellar"))
        unpaid = max(0, self.workers - 1 - self.stock["coins"])
        self.stock["coins"] -= self.workers - 1 - unpaid
        self.stock["fame"] -= 2 * unpaid
        return unpaid

    def points(self):
        return self.stock["fame"] + self.stock["coins"] // 2 + self.stock["cider"] + len(self.buildings)


class Grower(Player):
    unpaid: int = 0


class CiderHill(Game[Grower]):
    seats = range(2, 5)
    years: int = param(5, low=1)

    def setup(self):
        self.placed = {}
        for player in self.players:
            player.estate = Estate()

    def open_sites(self, estate):
        return [
            name
            for name, site in SITES.items()
            if len(self.placed.get(name, [])) < site["room"] and estate.can_pay(site["cost"])
        ]

    def play_round(self):
        self.placed = {}
        waiting = [player for n in range(4) for player in self.players if n < player.estate.workers]
        while waiting:
            player = waiting.pop(0)
            name = player.choose("site", self.open_sites(player.estate))
            self.placed.setdefault(name, []).append(player.seat)
            player.estate.visit(name)
            self.log(player, "now has", player.estate.stock, category="economy")
        crop = self.chance.pick([1, 2, 3], weights=[1, 2, 1])
        self.announce("Each tree bears", crop)
        for player in self.players:
            player.unpaid += player.estate.autumn(crop)
            player.score = player.estate.points()
        if early := self.placed.get("odd jobs"):
            self.move_to_front(self.find_player(early[0]))
        else:
            self.rotate_players()

    def is_over(self):
        return self.round == self.years

    def stats(self):
        return {
            "unpaid": {player: player.unpaid for player in self.players},
            "buildings": {player: len(player.estate.buildings) for player in self.players},
        }


def outlook(estate, years_left):
    future = copy.copy(estate)
    future.stock = estate.stock.copy()
    future.autumn(crop=2)
    if years_left == 0:
        return future.points()
    lasting = 0.7 * len(future.buildings) + future.workers
    return sum(WORTH[good] * amount for good, amount in future.stock.items()) + lasting * years_left


@CiderHill.strategy
def default(game, me, options, memory):
    """Try each site on a copy of the estate, then the best follow-up to the two most promising."""
    years_left = game.years - game.round
    trials = []
    for name in options:
        trial = copy.deepcopy(me.estate)
        trial.visit(name)
        trials.append((outlook(trial, years_left), name, trial))
    trials.sort(key=lambda entry: -entry[0])

    results = {}
    for value, name, trial in trials[:2]:
        results[name] = value
        for follow_up in ("press", "fair"):
            second = copy.deepcopy(trial)
            try:
                second.visit(follow_up)
            except CannotAfford:
                continue
            results[name] = max(results[name], (value + outlook(second, years_left)) / 2)
        if name == memory.get("last"):
            results[name] -= 0.1
    memory["last"] = max(results, key=results.get)
    return memory["last"]
