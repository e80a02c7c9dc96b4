"""Pig, the dice game that John Scarne described in 1945."""

from playbench import Game, Player, param


class Pig(Game):
    """Roll as often as you dare; a 1 loses the turn's points.

    On your turn, roll a die again and again, adding up the pips. Hold whenever you like, and the sum joins
    your score. Roll a 1, and the turn ends with nothing. The first to reach the goal wins.
    """

    seats = range(2, 7)
    goal: int = param(100, low=1)
    head_start: int = param(0, low=0)
    at_stake: int = 0

    def setup(self) -> None:
        self.players[1].score = self.head_start

    def play_round(self) -> None:
        player = self.players[(self.round - 1) % len(self.players)]
        self.at_stake = 0
        while player.choose("risk", ["roll", "hold"]) == "roll":
            die = self.chance.roll(6)
            self.announce(player, "rolls", die)
            if die == 1:
                return
            self.at_stake += die
        player.score += self.at_stake

    def is_over(self) -> bool:
        return any(player.score >= self.goal for player in self.players)


@Pig.strategy(name="default")
@Pig.strategy
def hold(game: Pig, me: Player, at: int = 20) -> str:
    """Hold with `at` points at stake, or on reaching the goal."""
    return "hold" if game.at_stake >= at or me.score + game.at_stake >= game.goal else "roll"
