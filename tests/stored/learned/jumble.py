"""The game that jumble.bot has learned."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import ClassVar

from playbench import Board, Deck, Game, Hand, Player, Record, tracked


class Colour(Enum):
    RED = 1
    BLUE = 2


@dataclass(frozen=True)
class Good:
    name: str
    colour: Colour
    price: tuple


@dataclass
class Pawn:
    at: str
    strength: float
    load: list
    kinds: ClassVar[int] = 2

    @cached_property
    def reach(self):
        return self.kinds


class Trader(Player):
    gold: int = tracked(3, low=0)
    stores = {"wool": 1, "salt": 0}
    marks = set()


class Jumble(Game[Trader]):
    """It holds a value of every kind that is read, and offers options of every kind."""

    seats = 3
    cells = [-1] * 9

    def prepare(self, book):
        self.tolls, self.weather = (1, 2), "fair"
        self.roads = Board({"mill": ["ford"], "ford": ["inn"], "inn": []})

    def setup(self):
        goods = [Good(f"good {n}", Colour(1 + n % 2), (("wool", n), ("salt", 1))) for n in range(4)]
        self.shop = Deck(self, goods, display=2)
        self.deck = Deck(
            self, [*(Record(name=f"r{n}", rank=n) for n in range(6)), {"name": "joker", "worth": 1.5}, (1, "a")]
        )
        self.pawns = {player: Pawn("mill", 0.5, []) for player in self.players}
        for player in self.players:
            player.hand = Hand(player)
            self.deck.deal(player.hand, 2)

    def play_round(self):
        for player in self.players:
            pawn = self.pawns[player]
            pawn.at = player.choose("go", [pawn.at, *self.roads.neighbours(pawn.at)], about=pawn)
            pawn.load += player.choose_several("show", player.hand, at_most=2)
            verb, thing = player.choose(
                "do", [*(("buy", good) for good in self.shop.display), ("rob", self.players[0])]
            )
            player.marks.add(f"{verb} {pawn.at}")
            cell = player.choose("mark", [at for at in range(9) if self.cells[at] < 0], optional=True)
            if cell is not None:
                self.cells[cell] = player.seat
            player.gold -= verb == "buy"
            player.stores["salt"] += pawn.reach
            player.score += len(pawn.load) + (thing is player) + self.chance.random()
        self.weather = self.chance.pick(["fair", "foul"])
        self.rotate_players()

    def is_over(self):
        return self.round == 2
