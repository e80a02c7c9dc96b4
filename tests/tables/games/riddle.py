"""A game in which one move tells of a secret without showing it, and the others tell nothing."""

from playbench import Game, Secret


class Riddle(Game):
    """Rest, ask whether the number is even, or pack two things."""

    seats = 2

    def setup(self):
        self.number = Secret(self, self.chance.roll(6), among=range(1, 7))

    def play_round(self):
        player = self.players[(self.round - 1) % 2]
        deed = player.choose("deed", ["rest", "ask", "pack"])
        if deed == "ask":
            self.announce("even" if self.number.value % 2 == 0 else "odd", to=player)
        elif deed == "pack":
            player.score += len(player.choose_several("things", "abc", 2))

    def is_over(self):
        return self.round == 4
