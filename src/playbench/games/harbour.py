"""Harbour, a small worker-placement game. Every number is in harbour.xlsx."""

import math
from dataclasses import dataclass
from typing import Final, Literal

from playbench import Deck, Game, Hand, InputError, Market, Picture, Player, Track, Workbook, param, text_table
from playbench.games._drawing import draw_pawn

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
    resolver: Literal["", "dues", "fees"] = ""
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
    fish: int = 0
    timber: int = 0
    coins: int = 0
    ships: list[Ship] = []
    goal: Hand[Goal]

    def goods(self) -> int:
        return self.fish + self.timber + self.coins


class Harbour(Game[Merchant]):
    """Send workers to the quay for goods, launch ships and climb the guild; most points wins.

    Each round, some of the places are laid out at random. The players put a worker each on a free place and take
    what it gives, in turn order and then back again. Then, in turn order, each launches a ship if they can pay
    for one, and rolls a die for its maiden voyage. The shipyard is restocked, and lots decide the next round's
    order. Points come from places, ships, voyages and rank in the guild, and at the end from leftover goods and a
    hidden goal.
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
                raise InputError(
                    f"The sheet {sheet} needs {needed} rows for {len(self.players)} players, and has {rows}."
                )
        prices = sum([ship.fish + ship.timber + ship.coins for ship in ships])
        points = sum([ship.points + (self.voyage_die + 1) / 2 for ship in ships])
        self.points_per_good: float = points / max(1, prices)

    def setup(self) -> None:
        self.shipyard: Market[Ship] = Market(self.full_shipyard)
        self.guild: Track[Rank] = Track(self.ranks, pawns=self.players)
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
                self.quay.remove(place)
                self.work(player, place)
        for player in self.players:
            if ships := self.shipyard.affordable(player):
                self.launch(player, player.choose("launch", ships))
        self.shipyard.restock()
        self.chance.shuffle(self.players)

    def work(self, player: Merchant, place: Place) -> None:
        player.fish += place.fish
        player.timber += place.timber
        player.coins += place.coins
        player.score += place.points
        if place.steps:
            before = self.guild.space(player)
            player.score += self.guild.move(player, place.steps).points - before.points
        if place.resolver:
            self.resolve(place, player)

    def resolve_dues(self, place: Place, player: Merchant) -> None:
        """Score for each of your ships."""
        player.score += place.rate * len(player.ships)

    def resolve_fees(self, place: Place, player: Merchant) -> None:
        """Score for each step that you have climbed in the guild."""
        player.score += place.rate * self.guild.position(player)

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
        """Return the lead over the best rival, counting goals, and goods at what ships pay for them."""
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
            "leftovers": [player.goods() for player in self.players],
        }

    def as_text(self, seat: int) -> str:
        return format_table(self, seat)

    def picture(self, seat: int) -> Picture:
        return draw_table(self, seat)


def best_place(game: Harbour, me: Merchant, places: list[Place], for_ships: float, for_rank: float) -> Place:
    """Return the place that is worth the most points, with a weight on each of the two ways to earn them."""
    good = for_ships * game.points_per_good
    fish, timber, coin = good * 0.93**me.fish, good * 0.93**me.timber, good * 0.93**me.coins  # plenty is worth less
    goal = me.goal[0]
    per_step = goal.each if goal.counts == "steps" else 0
    rank = game.guild.space(me).points
    best, best_worth = places[0], -math.inf
    for place in places:
        worth = place.points + fish * place.fish + timber * place.timber + coin * place.coins
        if place.steps:
            worth += for_rank * (game.guild.space(me, place.steps).points - rank + per_step * place.steps)
        if place.resolver:
            worth += place.rate * (len(me.ships) if place.resolver == "dues" else game.guild.position(me))
        if worth > best_worth:
            best, best_worth = place, worth
    return best


@Harbour.strategy(name="climber", decision="launch")
@Harbour.strategy(name="shipwright", decision="launch")
@Harbour.strategy(name="default", decision="launch")
def best_ship(game: Harbour, me: Merchant, options: list[Ship]) -> Ship:
    """Launch the ship that scores the most, your goal included."""
    goal = me.goal[0]
    return max(options, key=lambda ship: ship.points + (goal.each if goal.counts == ship.kind else 0))


@Harbour.strategy(decision="place")
def default(game: Harbour, me: Merchant, options: list[Place]) -> Place:
    """Take whatever is worth the most points, with goods valued at what ships pay for them."""
    return best_place(game, me, options, 1.2, 1.0)


@Harbour.strategy(decision="place")
def shipwright(game: Harbour, me: Merchant, options: list[Place]) -> Place:
    """Prefer goods, to launch a ship every round."""
    return best_place(game, me, options, 1.5, 1.0)


@Harbour.strategy(decision="place")
def climber(game: Harbour, me: Merchant, options: list[Place]) -> Place:
    """Prefer steps in the guild, whose higher ranks pay more."""
    return best_place(game, me, options, 1.2, 1.25)


# The table as text and as a picture.

_FAINT: Final = "#62657a"
_WIDTH: Final = 660
_CARDS_PER_ROW: Final = 4


def format_table(game: Harbour, seat: int) -> str:
    places = [[place, ", ".join(_gains(place))] for place in game.quay]
    ships = [[ship, ship.kind, _goods(ship), ship.points, game.shipyard.stock(ship)] for ship in game.shipyard]
    players = [
        [one, one.score, one.fish, one.timber, one.coins, game.guild.space(one), _fleet(one)] for one in game.players
    ]
    blocks = [
        f"Round {game.round} of {game.rounds}. {_goal(game, seat)}",
        text_table(places, headings=["Place", "Gives"]),
        text_table(ships, headings=["Ship", "Kind", "Price", "Points", "Left"]),
        "Guild: " + ", ".join([f"{rank.name} {rank.points}" for rank in game.guild]),
        text_table(players, headings=["Player", "Points", "Fish", "Timber", "Coins", "Rank", "Ships"]),
    ]
    return "\n\n".join(blocks)


def draw_table(game: Harbour, seat: int) -> Picture:
    ships_top = 62 + _height(game.laid_out) + 22
    guild_top = ships_top + _height(len(game.shipyard)) + 22
    players_top = guild_top + 84
    picture = Picture(_WIDTH, players_top + 26 * len(game.players), title="Harbour")
    picture.text(14, 20, f"Round {game.round} of {game.rounds}", align="left", bold=True)
    picture.text(_WIDTH - 14, 20, _goal(game, seat), size=13, align="right")
    for top, heading in [(62, "Quay"), (ships_top, "Shipyard"), (guild_top, "Guild")]:
        picture.text(14, top - 12, heading, size=13, align="left", bold=True, fill=_FAINT)
    for number, place in enumerate(game.quay):
        _draw_card(picture, 62, number, place, _gains(place), "#f3dfb4")
    for number, ship in enumerate(game.shipyard):
        left = game.shipyard.stock(ship)
        lines = [_goods(ship), f"{ship.points} points", f"{ship.kind}, {left} left"]
        _draw_card(picture, ships_top, number, ship, lines, "#cde4f0" if left else "#e6e3dc")
    _draw_guild(picture, game, guild_top)
    for number, player in enumerate(game.players):
        y = players_top + 26 * number
        draw_pawn(picture, 22, y, player, "key")
        picture.text(38, y, f"{player.name}: {player.score} points", size=13, align="left", bold=player.seat == seat)
        picture.text(190, y, f"{player.fish} fish, {player.timber} timber, {player.coins} coins", size=13, align="left")
        picture.text(380, y, _fleet(player), size=13, align="left")
    return picture


def _height(cards: int) -> int:
    return 84 * -(-cards // _CARDS_PER_ROW)


def _draw_card(picture: Picture, top: int, number: int, card: Place | Ship, lines: list[str], colour: str) -> None:
    with picture.group(
        14 + 160 * (number % _CARDS_PER_ROW), top + 84 * (number // _CARDS_PER_ROW), option=card, title=card
    ):
        picture.rectangle(0, 0, 152, 76, corner=7, fill=colour)
        picture.text(76, 14, card, size=13, bold=True)
        for row, line in enumerate(lines):
            picture.text(76, 33 + 15 * row, line, size=11)


def _draw_guild(picture: Picture, game: Harbour, top: int) -> None:
    width = (_WIDTH - 25) / len(game.guild)
    for position, rank in enumerate(game.guild):
        picture.rectangle(14 + width * position, top, width * 0.94, 62, corner=5, fill="#e4dcc8", title=rank)
        picture.text(14 + width * (position + 0.47), top + 11, rank.points, size=12, bold=True)
    for player in game.players:
        x = 14 + width * (game.guild.position(player) + 0.47)
        draw_pawn(picture, x - 10 + 20 * (player.seat % 2), top + 31 + 19 * (player.seat // 2), player, "guild")


def _amounts(card: Place | Ship | Goal, columns: list[str]) -> str:
    amounts = [(getattr(card, column), column) for column in columns]
    return ", ".join([f"{count} {word.removesuffix('s') if count == 1 else word}" for count, word in amounts if count])


def _gains(place: Place) -> list[str]:
    special = {"dues": [f"and {place.rate} per ship of yours"], "fees": [f"and {place.rate} per step of yours"]}
    lines = [_goods(place), _amounts(place, ["steps", "points"]), *special.get(place.resolver, [])]
    return [line for line in lines if line]


def _goods(card: Place | Ship) -> str:
    return _amounts(card, ["fish", "timber", "coins"])


def _fleet(player: Merchant) -> str:
    return ", ".join([ship.name for ship in player.ships])


def _goal(game: Harbour, seat: int) -> str:
    goal = game.find_player(seat).goal[0]
    thing = {"steps": "step in the guild", "ships": "ship"}.get(goal.counts, f"{goal.counts} ship")
    outright = _amounts(goal, ["points"])
    return f"Your goal, {goal.name}: {outright}{' and ' * bool(outright)}{goal.each} per {thing}"
