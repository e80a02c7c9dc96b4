"""A game in which one seat has to guess what the other knows."""

from playbench import Game, Secret


class Coin(Game):
    """Seat 0 wins by calling the coin, which seat 1 has seen. It never lands on its edge."""

    seats = 2

    def setup(self):
        self.players[1].coin = Secret(self.players[1], self.chance.pick(["heads", "tails"]), among=["heads", "tails"])

    def play_round(self):
        caller, holder = self.players
        call = caller.choose("call", ["heads", "tails", "edge"])
        holder.choose("gesture", ["smile", "frown"])
        (caller if call == holder.coin.value else holder).score = 1

    def is_over(self):
        return self.round == 1
