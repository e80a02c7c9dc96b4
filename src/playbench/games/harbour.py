"""Harbour, a small worker-placement game. Every number is in harbour.xlsx."""

from dataclasses import dataclass
from typing import Final, Literal

from playbench import Deck, Game, Hand, InputError, Market, Picture, Player, Track, Workbook, param, tracked
from playbench.games._harbour_table import draw_table, write_table

GOODS: Final = ["fish", "timber", "coins"]


@dataclass(frozen=True)
class Place:
    """An action card, with what a worker gains there."""

    name: str
    fish: int = 0
    timber: int = 0
    coins: int = 0
    steps: int = 0
    points: int = 0
    resolver: Literal["", "dues", "toll"] = ""
    rate: int = 0


@dataclass(frozen=True)
class Ship:
    name: str
    kind: Literal["fishing", "cargo", "passenger"]
    points: int
    stock: int
    fish: int = 0
    timber: int = 0
    coins: int = 0


@dataclass(frozen=True)
class Rank:
    name: str
    points: int


@dataclass(frozen=True)
class Goal:
    name: str
    counts: Literal["fishing", "cargo", "passenger", "ships", "steps"]
    each: int
    points: int = 0


class Merchant(Player):
    fish: int = tracked(0, low=0)
    timber: int = tracked(0, low=0)
    coins: int = tracked(0, low=0)
    ships: list[Ship] = []
    goal: Hand[Goal]

    def goods(self) -> int:
        return self.fish + self.timber + self.coins


class Harbour(Game[Merchant]):
    """Send workers to the quay for goods, launch ships and climb the guild; most points wins.

    Each round, some of the places are laid out at random. The players put a worker each on a free place and take
    what it gives, in turn order and then back again. Then, last player first, each launches a ship if they can pay
    for one, and rolls a die for its maiden voyage. Lots decide the next round's order. Points come from places,
    ships, voyages and rank in the guild, and at the end from leftover goods and a hidden goal.
    """

    seats = range(2, 5)
    usual_seats = 4
    workbook = "harbour.xlsx"

    rounds: int = param(low=1)
    workers: int = param(low=1)
    spare_places: int = param(low=0)
    starting_goods: int = param(low=0)
    voyage_die: int = param(low=1)
    leftover_points: int = param(low=0)

    quay: list[Place] = []
    """The places that are still free."""
    is_scored: bool = False

    def prepare(self, book: Workbook) -> None:
        self.places = book.records("Places", into=Place)
        self.ranks = book.records("Guild", into=Rank)
        self.goals = book.records("Goals", into=Goal)
        ships = book.records("Ships", into=Ship)
        self.full_shipyard = Market(ships, GOODS)
        self.laid_out = len(self.players) * self.workers + self.spare_places
        needs = [("Places", len(self.places), self.laid_out), ("Goals", len(self.goals), len(self.players))]
        for sheet, rows, needed in [*needs, ("Guild", len(self.ranks), 1), ("Ships", len(ships), 1)]:
            if rows < needed:
                raise InputError(f"The sheet {sheet} has {rows} rows, and {len(self.players)} players need {needed}.")
        prices = sum([ship.fish + ship.timber + ship.coins for ship in ships])
        self.points_per_good = sum([ship.points + (self.voyage_die + 1) / 2 for ship in ships]) / max(1, prices)

    def setup(self) -> None:
        self.shipyard: Market[Ship] = Market(self.full_shipyard)
        self.guild = Track(self.ranks, pawns=self.players)
        self.goal_deck = Deck(self, self.goals)
        for player in self.players:
            player.fish = player.timber = player.coins = self.starting_goods
            player.score = self.ranks[0].points
            player.goal = Hand(player)
            self.goal_deck.deal(player.goal)

    def play_round(self) -> None:
        self.quay = self.chance.shuffled(self.places)[: self.laid_out]
        for worker in range(self.workers):
            for player in self.players[::-1] if worker % 2 else self.players:
                place = player.choose("place", self.quay)
                self.quay = [other for other in self.quay if other is not place]
                self.work(player, place)
        for player in self.players[::-1]:
            if ships := self.shipyard.affordable(player):
                self.launch(player, player.choose("launch", ships))
        self.chance.shuffle(self.players)

    def work(self, player: Merchant, place: Place) -> None:
        if place.fish:
            player.fish += place.fish
        if place.timber:
            player.timber += place.timber
        if place.coins:
            player.coins += place.coins
        if place.steps:
            before = self.guild.space(player)
            player.score += self.guild.move(player, place.steps).points - before.points
        player.score += place.points
        if place.resolver:
            self.resolve(place, player)

    def resolve_dues(self, place: Place, player: Merchant) -> None:
        """Score for each of your ships."""
        player.score += place.rate * len(player.ships)

    def resolve_toll(self, place: Place, player: Merchant) -> None:
        """Take coins from the rival who has the most; of equals, the earliest in turn order."""
        rival = max(self.opponents(player), key=lambda other: other.coins)
        toll = min(place.rate, rival.coins)
        rival.coins -= toll
        player.coins += toll

    def launch(self, player: Merchant, ship: Ship) -> None:
        self.shipyard.buy(player, ship)
        player.ships.append(ship)
        voyage = self.chance.roll(self.voyage_die)
        self.announce(player, "rolls", voyage, "for the maiden voyage")
        player.score += ship.points + voyage

    def is_over(self) -> bool:
        return self.round == self.rounds

    def finish(self) -> None:
        for player in self.players:
            player.goal.reveal()
            player.score += self.goal_points(player) + self.leftover_points * player.goods()
        self.is_scored = True

    def goal_points(self, player: Merchant) -> int:
        goal = player.goal[0]
        if goal.counts == "steps":
            return goal.points + goal.each * self.guild.position(player)
        return goal.points + goal.each * len([ship for ship in player.ships if goal.counts in ("ships", ship.kind)])

    def evaluate(self, seat: int) -> float:
        """The lead over the best rival, counting goals, and goods at what ships pay for them."""
        worth = {player.seat: self.prospects(player) for player in self.players}
        return worth.pop(seat) - max(worth.values())

    def prospects(self, player: Merchant) -> float:
        if self.is_scored:
            return float(player.score)
        return float(player.score + self.goal_points(player) + self.points_per_good * player.goods())

    def stats(self) -> dict[str, object]:
        return {
            "ships": [len(player.ships) for player in self.players],
            "steps": [self.guild.position(player) for player in self.players],
        }

    def as_text(self, seat: int) -> str:
        return write_table(self, seat)

    def picture(self, seat: int) -> Picture:
        return draw_table(self, seat)


def ship_worth(me: Merchant, ship: Ship) -> int:
    goal = me.goal[0]
    return ship.points + (goal.each if goal.counts == ship.kind or goal.counts == "ships" else 0)


def best_place(game: Harbour, me: Merchant, places: list[Place], for_ships: float, for_rank: float) -> Place:
    """The place that gives the most points, now or by way of ships, with a weight on each of the two plans."""
    fish, timber, coins, goal = me.fish, me.timber, me.coins, me.goal[0]
    lack_fish, lack_timber, lack_coins, least = 0, 0, 0, 1_000_000
    for ship in game.shipyard.in_stock():  # aim for the ship that is nearest to being paid for
        lacks_fish = ship.fish - fish if ship.fish > fish else 0
        lacks_timber = ship.timber - timber if ship.timber > timber else 0
        lacks_coins = ship.coins - coins if ship.coins > coins else 0
        if (lack := lacks_fish + lacks_timber + lacks_coins - (goal.counts == ship.kind)) < least:
            lack_fish, lack_timber, lack_coins, least = lacks_fish, lacks_timber, lacks_coins, lack
    needed = for_ships * game.points_per_good
    spare = float(game.leftover_points) if game.round == game.rounds else 0.8 * needed
    per_step = goal.each if goal.counts == "steps" else 0
    rank = game.guild.space(me).points
    best, most = places[0], -1e9
    for place in places:
        worth = place.points + spare * (place.fish + place.timber + place.coins)
        if least > 0:
            useful = place.fish if place.fish < lack_fish else lack_fish
            useful += place.timber if place.timber < lack_timber else lack_timber
            useful += place.coins if place.coins < lack_coins else lack_coins
            worth += (needed - spare) * useful
        if place.steps:
            worth += for_rank * (game.guild.space(me, place.steps).points - rank + per_step * place.steps)
        if place.resolver:
            worth += place.rate * (float(len(me.ships)) if place.resolver == "dues" else spare)
        if worth > most:
            best, most = place, worth
    return best


@Harbour.strategy(name="climber", decision="launch")
@Harbour.strategy(name="shipwright", decision="launch")
@Harbour.strategy(name="default", decision="launch")
def best_ship(game: Harbour, me: Merchant, options: list[Ship]) -> Ship:
    """Launch the ship that scores the most, your goal included."""
    return max(options, key=lambda ship: ship_worth(me, ship))


@Harbour.strategy(decision="place")
def default(game: Harbour, me: Merchant, options: list[Place]) -> Place:
    """Take whatever is worth the most points, with goods valued at what ships pay for them."""
    return best_place(game, me, options, 1.2, 1.0)


@Harbour.strategy(decision="place")
def shipwright(game: Harbour, me: Merchant, options: list[Place]) -> Place:
    """Gather goods for a ship every round, and leave the guild to others."""
    return best_place(game, me, options, 1.6, 0.6)


@Harbour.strategy(decision="place")
def climber(game: Harbour, me: Merchant, options: list[Place]) -> Place:
    """Race up the guild, whose top ranks pay the most, and launch what the goods on the way allow."""
    return best_place(game, me, options, 1.2, 1.7)
