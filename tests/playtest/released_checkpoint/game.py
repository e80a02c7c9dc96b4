"""`checkpoint` is from a run of this game by the first release, stopped part way. `result.json` is the whole run."""

from playbench import Game, Player, tracked


class Bidder(Player):
    coins: int = tracked(9, low=0)


class Bids(Game[Bidder]):
    def is_over(self):
        return self.round == 4

    def play_round(self):
        for player in self.players:
            bid = player.choose("bid", range(player.coins + 1))
            player.coins -= bid
            player.score += bid * self.chance.roll(4) / 2

    def stats(self):
        return {"spent": [9 - player.coins for player in self.players], "broke": self.players[0].coins == 0}
