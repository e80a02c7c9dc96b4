"""Floodwatch, a small cooperative game. Its map and numbers are in floodwatch.xlsx."""

from dataclasses import dataclass
from typing import Final

from playbench import Board, Deck, Game, InputError, Picture, Player, Workbook, param, text_table, tracked
from playbench.games._drawing import draw_pawn

STORM: Final = "Storm"
PUMP: Final = "pump"


@dataclass(frozen=True)
class District:
    name: str
    links: tuple[str, ...]
    x: float
    y: float
    cards: int


class Warden(Player):
    at: str = ""


class Floodwatch(Game[Warden]):
    """Keep the town's dykes standing until the rain is over; all win or lose together.

    On your turn, take some actions: walk to a neighbouring district, or pump one water out of yours. Then turn over
    rain cards, each of which adds a water to its district. A storm lies somewhere in each pile of the deck: it adds
    a water at the town hall, and a card to every later turn. A district that is over its brim bursts: it empties,
    and each neighbour takes a water. You lose if too many dykes burst, or the one at the town hall. You win when the
    deck runs out.
    """

    seats = range(1, 5)
    usual_seats = 2
    workbook = "floodwatch.xlsx"

    storms: int = param(low=1, high=10)
    actions: int = param(low=1)
    first_rain: int = param(low=1)
    starting_water: int = param(low=0)
    brim: int = param(low=1)
    bursts_to_lose: int = param(low=1)
    town_hall: str = param()

    rain: int = 0
    """Cards for each turn."""
    actions_left: int = 0
    bursts: int = tracked(0)
    is_hall_lost: bool = False

    def prepare(self, book: Workbook) -> None:
        districts = book.records("Districts", into=District)
        self.town = Board(districts)
        if PUMP in self.town or STORM in self.town:
            raise InputError(f"In the sheet Districts, no row can be called {PUMP!r} or {STORM!r}.")
        if self.town_hall not in self.town:
            raise InputError(f"The town hall is in {self.town_hall!r}, but the sheet Districts has no such row.")
        self.rain_cards = [district.name for district in districts for _ in range(district.cards)]

    def setup(self) -> None:
        self.water: dict[str, int] = dict.fromkeys(self.town, 0)
        for district in self.chance.shuffled(self.town)[: self.starting_water]:
            self.water[district] = 1
        for warden in self.players:
            warden.at = self.town_hall
        self.rain = self.first_rain
        self.deck: Deck[str] = Deck(self)
        for pile in range(self.storms):
            self.deck.stack([STORM, *self.rain_cards[pile :: self.storms]])

    def play_round(self) -> None:
        warden = self.players[(self.round - 1) % len(self.players)]
        for left in range(self.actions, 0, -1):
            self.actions_left = left
            action = warden.choose("action", [PUMP, *self.town.neighbours(warden.at)])
            if action != PUMP:
                warden.at = action
            elif self.water[warden.at]:
                self.water[warden.at] -= 1
        self.actions_left = 0
        for card in self.deck.draw_many(min(self.rain, len(self.deck))):
            if card == STORM:
                self.rain += 1
            self.pour(self.town_hall if card == STORM else card, [])

    def pour(self, district: str, burst: list[str]) -> None:
        """Add a water, unless the district has `burst` in this same flood."""
        if district in burst or self.is_lost():
            return
        self.water[district] += 1
        if self.water[district] > self.brim:
            self.announce("The dyke bursts at", district)
            self.water[district] = 0
            self.bursts += 1
            self.is_hall_lost = district == self.town_hall
            burst.append(district)
            for neighbour in self.town.neighbours(district):
                self.pour(neighbour, burst)

    def is_lost(self) -> bool:
        return self.is_hall_lost or self.bursts >= self.bursts_to_lose

    def is_over(self) -> bool:
        return self.is_lost() or not self.deck

    def is_won(self) -> bool:
        return not self.is_lost()

    def ending(self) -> str:
        if self.is_hall_lost:
            return "the town hall flooded"
        return "too many dykes burst" if self.is_lost() else "the rain stopped"

    def danger(self, district: str) -> int:
        return self.water[district] * self.water[district] * (2 if district == self.town_hall else 1)

    def evaluate(self, seat: int) -> float:
        """Return the dykes to spare, less a share of one for the water in the town."""
        if self.is_lost():
            return -float(len(self.town))
        return self.bursts_to_lose - self.bursts - sum(map(self.danger, self.town)) / (2 * (self.brim + 1) ** 2)

    def as_text(self, seat: int) -> str:
        return format_town(self)

    def picture(self, seat: int) -> Picture:
        return draw_town(self)


@Floodwatch.strategy
def default(game: Floodwatch, me: Warden) -> str:
    """Make for the district in most danger, the nearest of equals, and pump there."""
    goal = max(game.town.reach(me.at), key=game.danger)
    step: str = game.town.towards(me.at, goal)
    return PUMP if step == me.at else step


# The town as text and as a picture.


def format_town(game: Floodwatch) -> str:
    rows = [
        [
            district + " (town hall)" * (district == game.town_hall),
            f"{game.water[district]} of {game.brim}",
            ", ".join([warden.name for warden in game.players if warden.at == district]),
            ", ".join(game.town.neighbours(district)),
        ]
        for district in game.town
    ]
    return f"{_status(game)}\n\n{text_table(rows, headings=['District', 'Water', 'Wardens', 'Leads to'])}"


def draw_town(game: Floodwatch) -> Picture:
    picture = Picture(600, 420, title="Floodwatch")
    picture.text(300, 20, _status(game), size=13)
    spots = _spots(game.town)
    for district, (x, y) in spots.items():
        for neighbour in game.town.neighbours(district):
            picture.line(x, y, spots[neighbour][0], spots[neighbour][1], stroke="#c4b99f", stroke_width=5)
    for district, (x, y) in spots.items():
        with picture.group(x, y, option=district, title=f"{district}: {game.water[district]} water"):
            _draw_district(picture, game, district)
    for warden in game.players:  # last, so that none passes under a district as it moves
        here = [other.seat for other in game.players if other.at == warden.at]
        with picture.group(spots[warden.at][0], spots[warden.at][1], option=warden.at):
            draw_pawn(picture, 20 * (here.index(warden.seat) - (len(here) - 1) / 2), 21, warden, "warden")
    with picture.group(300, 394, option=PUMP):
        picture.rectangle(-45, -16, 90, 32, corner=8, fill="#2470c2")
        picture.text(0, 0, "Pump", fill="white", bold=True)
    return picture


def _status(game: Floodwatch) -> str:
    return (
        f"Actions left: {game.actions_left}. Rain: {game.rain} a turn. Cards left: {len(game.deck)}. "
        f"Dykes burst: {game.bursts} of {game.bursts_to_lose}."
    )


def _spots(town: Board) -> dict[str, tuple[float, float]]:
    """Return the sheet's coordinates, stretched to fill the picture."""
    xs, ys = [town[district].x for district in town], [town[district].y for district in town]
    return {name: (70 + 460 * _share(town[name].x, xs), 85 + 240 * _share(town[name].y, ys)) for name in town}


def _share(value: float, values: list[float]) -> float:
    return (value - min(values)) / (max(values) - min(values)) if max(values) > min(values) else 0.5


def _draw_district(picture: Picture, game: Floodwatch, district: str) -> None:
    water = game.water[district]
    picture.rectangle(-46, -36, 92, 72, corner=10, fill="#f5c9b8" if water == game.brim else "#e9e0c8")
    picture.text(0, -21, district, size=14, bold=True)
    if district == game.town_hall:
        picture.polygon([(-30, -36), (0, -54), (30, -36)], fill="#8c5a3c", title="Town hall")
    for level in range(game.brim):
        x = min(16.0, 80 / game.brim) * (level - (game.brim - 1) / 2)
        picture.circle(x, -1, 6, fill="#2470c2" if level < water else "none", stroke="#2470c2")
