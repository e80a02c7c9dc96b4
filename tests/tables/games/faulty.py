"""A game in which any move can be made to go wrong."""

import os

from playbench import Game, param


class Faulty(Game):
    """Each seat moves twice."""

    seats = range(1, 4)
    fails_at: int = param(-1)
    moves: int = param(2)

    def setup(self):
        assert self.fails_at != 0

    def play_round(self):
        player = self.players[(self.round - 1) % len(self.players)]
        choice = player.choose("fate", ["fine"] if self.moves > 2 else ["fine", "throw", "exit", "junk", "loop"])
        print("The rules may print.")
        if choice == "throw" or self.round == self.fails_at:
            raise KeyError("topsecretx")
        while choice == "loop":
            pass
        if choice == "exit":
            os._exit(3)
        player.score = "junk" if choice == "junk" else player.score + 1 + player.seat

    def is_over(self):
        return self.round == self.moves * len(self.players)


@Faulty.strategy
def default(game, me):
    return "fine"


@Faulty.strategy
def broken(game, me):
    raise ValueError("topsecretx")
