"""Liar's dice, the traditional bluffing game.

With two players and `rounds=1`, it is OpenSpiel's `liars_dice` with `numdice` set to `dice_each`.
"""

from math import comb
from typing import NamedTuple

from playbench import Dice, Game, param

CALL = "liar"


class Bid(NamedTuple):
    quantity: int
    face: int


class LiarsDice(Game):
    """Bid on the dice under all the cups, or call the last bidder a liar; the last with dice wins.

    Everyone rolls their dice in secret. A bid claims that at least so many of all the dice show a face. The highest
    face is wild, and counts as any other. In turn, either raise the bid, to a higher face or to a greater quantity of
    any face, or call. On a call the cups are lifted. If the bid was true the caller loses a die, and otherwise the
    bidder does. The loser opens the next round, or if they are out, the next player. If `rounds` is not 0, the game
    stops after so many, and the most dice wins.
    """

    seats = range(2, 7)

    dice_each = param(5, low=1)
    sides = param(6, low=2)
    rounds = param(0, low=0)

    bids = []  # of this round
    bids_made = 0
    true_bids_called = 0

    def setup(self):
        self.opener = self.players[0]
        for player in self.players:
            player.score = self.dice_each  # the score is the dice that are left

    def play_round(self):
        for player in self.players:
            player.cup = Dice(player, player.score, self.sides, hidden=True)
        self.bids = []
        bidder, player = None, self.opener
        while (answer := player.choose("bid", self.raises() + ([CALL] if self.bids else []))) != CALL:
            self.bids.append(answer)
            self.bids_made += 1
            bidder, player = player, self.player_after(player)
        if self.lift_cups(self.bids[-1]):
            self.true_bids_called += 1
            self.lose_die(player)
        else:
            self.lose_die(bidder)

    def dice_in_play(self):
        return sum(player.score for player in self.players)

    def raises(self):
        quantities, faces = range(1, self.dice_in_play() + 1), range(1, self.sides + 1)
        bids = [Bid(quantity, face) for quantity in quantities for face in faces]
        return [bid for bid in bids if not self.bids or bid > self.bids[-1]]

    def matching(self, player, face):
        return sum(value in (face, self.sides) for value in player.cup.values)

    def lift_cups(self, bid):
        """Show all the dice, and say whether the bid was true."""
        for player in self.players:
            player.cup.reveal()
        return sum(self.matching(player, bid.face) for player in self.players) >= bid.quantity

    def lose_die(self, loser):
        self.announce(loser, "loses a die")
        loser.score -= 1
        self.opener = loser if loser.score else self.player_after(loser)
        if not loser.score:
            self.players.remove(loser)

    def is_over(self):
        return len(self.players) == 1 or 0 < self.rounds <= self.round

    def stats(self):
        return {"bids": self.bids_made, "true_bids_called": self.true_bids_called}


def likelihood(game, me, bid):
    """The chance that a bid is true, from your own dice alone."""
    unseen = game.dice_in_play() - me.score
    needed = max(0, bid.quantity - game.matching(me, bid.face))
    each = (1 if bid.face == game.sides else 2) / game.sides
    return sum(comb(unseen, hits) * each**hits * (1 - each) ** (unseen - hits) for hits in range(needed, unseen + 1))


@LiarsDice.strategy
def default(game, me, options, chance, bluff=0.1):
    """Make the likeliest of the next few bids, or call if that is the better bet. Now and then, bid any face."""
    raises = [bid for bid in options if bid != CALL][: game.sides]
    best = max(raises, key=lambda bid: (likelihood(game, me, bid), game.matching(me, bid.face)))
    if game.bids and 1 - likelihood(game, me, game.bids[-1]) > likelihood(game, me, best):
        return CALL
    return chance.pick(raises) if likelihood(game, me, best) > 0.9 and chance.happens(bluff) else best


@LiarsDice.strategy
def average(game, me, options):
    """Call any bid above what you expect to be there; otherwise raise as little as you can."""
    if game.bids:
        bid = game.bids[-1]
        each = (1 if bid.face == game.sides else 2) / game.sides
        if bid.quantity > game.matching(me, bid.face) + each * (game.dice_in_play() - me.score):
            return CALL
    return options[0]
