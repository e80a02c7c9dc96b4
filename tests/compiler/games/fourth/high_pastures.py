"""High Pastures, an area-control game on a grid.

The hillside is six squares by six, in four pastures. On your turn, play one of your numbered cards to put that many
sheep on an empty square or one of your own. A flock of five or more scatters: one sheep goes to each neighbouring
square and takes over the flock there, which may scatter in turn. Sheep that leave the hillside are lost. After
every fourth round you take your cards back, and each pasture pays its largest and second-largest herds, with ties
sharing the prizes. The most points after three counts wins.
"""

import copy
from fractions import Fraction
from itertools import chain, groupby
from typing import Dict, Iterator, List, Tuple

from playbench import Game, Player, param, text_table

Square = Tuple[int, int]

SIZE = 6
CROWD = 5
PRIZES = ((6, 3), (5, 2), (4, 2), (7, 1))
NOBODY = -1


class Hillside:
    def __init__(self) -> None:
        self.sheep = [[0] * SIZE for _ in range(SIZE)]
        self.owner = [[NOBODY] * SIZE for _ in range(SIZE)]

    def __getitem__(self, square: Square) -> Tuple[int, int]:
        row, col = square
        return self.owner[row][col], self.sheep[row][col]

    def __iter__(self) -> Iterator[Square]:
        return (divmod(i, SIZE) for i in range(SIZE * SIZE))

    @staticmethod
    def around(row: int, col: int) -> List[Square]:
        near = (row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)
        return [(r, c) for r, c in near if 0 <= r < SIZE and 0 <= c < SIZE]

    def add(self, seat: int, square: Square, count: int) -> int:
        """Add sheep to a square, and return how many flocks scatter."""
        scattered = 0
        todo = [(*square, count)]
        while todo:
            row, col, more = todo.pop()
            self.owner[row][col] = seat
            self.sheep[row][col] += more
            if self.sheep[row][col] >= CROWD:
                self.sheep[row][col] -= 4
                scattered += 1
                todo.extend((r, c, 1) for r, c in self.around(row, col))
        return scattered

    def herds(self, pasture: int) -> Dict[int, int]:
        top, left = (3 * n for n in divmod(pasture, 2))
        owners = chain.from_iterable(row[left : left + 3] for row in self.owner[top : top + 3])
        flocks = chain.from_iterable(row[left : left + 3] for row in self.sheep[top : top + 3])
        sizes: Dict[int, int] = {}
        for seat, flock in zip(owners, flocks):
            if seat != NOBODY:
                sizes[seat] = sizes.get(seat, 0) + flock
        return sizes

    def payout(self, seats: int) -> List[Fraction]:
        pay = [Fraction(0)] * seats
        for pasture, prizes in enumerate(PRIZES):
            ranked = sorted(self.herds(pasture).items(), key=lambda item: -item[1])
            place = 0
            for _, group in groupby(ranked, key=lambda item: item[1]):
                tied = [seat for seat, _ in group]
                for seat in tied:
                    pay[seat] += Fraction(sum(prizes[place : place + len(tied)]), len(tied))
                place += len(tied)
        return pay


class Shepherd(Player):
    cards: List[int] = [1, 2, 3, 4]


class HighPastures(Game[Shepherd]):
    seats = range(2, 5)
    counts: int = param(3, low=1, high=3)
    longest_stampede: int = 0

    def setup(self) -> None:
        self.hill = Hillside()

    def play_round(self) -> None:
        for player in self.players:
            squares = [square for square in self.hill if self.hill[square][0] in (NOBODY, player.seat)]
            card = player.choose("card", player.cards)
            player.cards.remove(card)
            if squares:
                square = player.choose("square", squares, about=card)
                self.longest_stampede = max(self.longest_stampede, self.hill.add(player.seat, square, card))
        if self.round % 4 == 0:
            pay = self.hill.payout(len(self.players))
            for player in self.players:
                player.score += int(pay[player.seat])
                player.cards = list(range(1, 5))
            self.players.sort(key=lambda player: player.score, reverse=True)

    def is_over(self) -> bool:
        return self.round == 4 * self.counts

    def stats(self):
        return {"longest stampede": self.longest_stampede, "sheep": sum(map(sum, self.hill.sheep))}

    def as_text(self, seat):
        flocks = {square: self.hill[square] for square in self.hill}
        return text_table({(c, r): f"{chr(65 + who)}{n}" for (r, c), (who, n) in flocks.items() if n}, blank=".")


@HighPastures.strategy(decision="square", otherwise="random")
def grazier(game, me, options, about, chance, tries=3):
    best, best_lead = None, float("-inf")
    for square in chance.shuffled(options)[:tries]:
        trial = copy.deepcopy(game.hill)
        trial.add(me.seat, square, about)
        pay = trial.payout(len(game.players))
        lead = pay.pop(me.seat) - max(pay)
        if lead > best_lead:
            best, best_lead = square, lead
    return best
