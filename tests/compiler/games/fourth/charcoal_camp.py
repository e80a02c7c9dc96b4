"""Charcoal Camp, a worker placement game.

Each season the players take turns to send a worker to a place that still has room. Logs are stacked into kilns,
which burn for two seasons and give charcoal. Charcoal and clay fill orders from the town. Every worker eats one
bread at the end of the season, or costs two points. The most points after seven seasons wins.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto

from playbench import Deck, Game, Player, param, tracked


class Place(Enum):
    WOOD = auto()
    CLAY_PIT = auto()
    BAKERY = auto()
    HEARTH = auto()
    TOWN = auto()
    BUNKHOUSE = auto()
    CAMPFIRE = auto()


ROOM = {Place.WOOD: 3, Place.CLAY_PIT: 2, Place.BAKERY: 2, Place.HEARTH: 2, Place.TOWN: 2, Place.BUNKHOUSE: 1}


@dataclass(frozen=True)
class Order:
    buyer: str
    points: int
    charcoal: int
    clay: int = 0


@dataclass
class Kiln:
    logs: int
    seasons_left: int = 2

    @property
    def ready(self) -> bool:
        return self.seasons_left <= 0


@dataclass
class Site:
    room: int
    workers: list[int] = field(default_factory=list)

    def has_room(self) -> bool:
        return len(self.workers) < self.room


ORDERS = [Order("Smithy", 5, 2), Order("Pottery", 7, 2, clay=2), Order("Foundry", 11, 4), Order("Inn", 2, 1)] * 5


class Burner(Player):
    logs: int = tracked(2, low=0)
    clay: int = 1
    bread: int = tracked(4, low=0)
    charcoal: int = 0
    workers: int = 2
    kilns: list[Kiln] = []

    def can_fill(self, order: Order) -> bool:
        return self.charcoal >= order.charcoal and self.clay >= order.clay


class CharcoalCamp(Game[Burner]):
    seats = range(2, 5)
    seasons: int = param(7, low=3)

    def setup(self) -> None:
        self.orders = Deck(self, ORDERS, display=3)
        self.sites = {place: Site(room) for place, room in ROOM.items()}

    def open_places(self, player: Burner) -> list[Place]:
        allowed = {
            Place.HEARTH: player.logs >= 2 and player.clay >= 1,
            Place.TOWN: any(player.can_fill(order) for order in self.orders.display),
            Place.BUNKHOUSE: player.logs >= 3 and player.workers < 4,
        }
        places = [place for place, site in self.sites.items() if site.has_room() and allowed.get(place, True)]
        return [*places, Place.CAMPFIRE]

    def work(self, player: Burner, place: Place) -> None:
        match place:
            case Place.WOOD:
                player.logs += 4 - len(self.sites[place].workers)
            case Place.CLAY_PIT:
                player.clay += 2
            case Place.BAKERY:
                player.bread += 5
            case Place.HEARTH:
                logs = player.choose("stack", range(2, min(player.logs, 5) + 1))
                player.logs -= logs
                player.clay -= 1
                player.kilns.append(Kiln(logs))
            case Place.TOWN:
                order = player.choose("order", [o for o in self.orders.display if player.can_fill(o)])
                self.orders.take(order)
                player.charcoal -= order.charcoal
                player.clay -= order.clay
                player.score += order.points
            case Place.BUNKHOUSE:
                player.logs -= 3
                player.workers += 1
            case _:
                player.bread += 1

    def play_round(self) -> None:
        queue = [p for turn in range(4) for p in self.players if p.workers > turn]
        for player in queue:
            place = player.choose("place", self.open_places(player))
            self.work(player, place)
            if place is not Place.CAMPFIRE:
                self.sites[place].workers.append(player.seat)
        for player in self.players:
            for kiln in player.kilns:
                kiln.seasons_left -= 1
            player.charcoal += sum(kiln.logs for kiln in player.kilns if kiln.ready)
            player.kilns = [kiln for kiln in player.kilns if not kiln.ready]
            player.score -= 2 * max(0, player.workers - player.bread)
            player.bread -= player.workers
        for site in self.sites.values():
            site.workers.clear()
        self.rotate_players()

    def is_over(self) -> bool:
        return self.round >= self.seasons

    def finish(self) -> None:
        for player in self.players:
            player.score += player.charcoal

    def stats(self) -> dict[str, object]:
        return {"workers": {player: player.workers for player in self.players}}


@CharcoalCamp.strategy
def steady(game: CharcoalCamp, me: Burner, decision: str, options: list):
    if decision == "stack":
        return max(options)
    if decision == "order":
        return max(options, key=lambda order: order.points / order.charcoal)
    wishes = [Place.TOWN]
    if me.bread < me.workers:
        wishes.append(Place.BAKERY)
    if me.logs >= 3 and game.round < game.seasons:
        wishes.append(Place.HEARTH)
    wishes += [Place.WOOD, Place.CLAY_PIT] if me.clay else [Place.CLAY_PIT, Place.WOOD]
    return next((place for place in wishes if place in options), Place.CAMPFIRE)
