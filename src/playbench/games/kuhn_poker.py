"""Kuhn poker, the three-card poker that Harold Kuhn solved in 1950."""

from playbench import Chance, Deck, Game, Hand, Player

RANKS = ["jack", "queen", "king"]


class Gambler(Player):
    hand: Hand[str]
    stake: int = 1


class KuhnPoker(Game[Gambler]):
    """One card each, one chance to bet; the higher card wins the pot.

    Both ante a chip and are dealt one of three cards. In turn, each may check or bet one chip. A bet must
    be called or folded to. Unless someone folds, the cards are shown. The score is the chips won or lost.
    """

    def setup(self) -> None:
        self.deck = Deck(self, RANKS)
        for player in self.players:
            player.hand = Hand(player)
            self.deck.deal(player.hand)

    def play_round(self) -> None:
        for player in self.players:
            if player.choose("open", ["check", "bet"]) == "bet":
                player.stake += 1
                rival = self.player_after(player)
                if rival.choose("answer", ["fold", "call"]) == "fold":
                    self.pay(loser=rival, winner=player)
                    return
                rival.stake += 1
                break
        for player in self.players:
            player.hand.reveal()
        loser, winner = sorted(self.players, key=lambda player: RANKS.index(player.hand[0]))
        self.pay(loser, winner)

    def pay(self, loser: Gambler, winner: Gambler) -> None:
        loser.score -= loser.stake
        winner.score += loser.stake

    def is_over(self) -> bool:
        return self.round == 1


@KuhnPoker.strategy
def nash(game: KuhnPoker, me: Gambler, decision: str, chance: Chance, bluff: float = 0.2) -> str:
    """Kuhn's equilibrium, in which the first player bets a jack with probability `bluff`, at most 1/3."""
    rank = RANKS.index(me.hand[0])
    if decision == "open":
        odds = [bluff, 0, 3 * bluff] if me.seat == 0 else [1 / 3, 0, 1]
        return "bet" if chance.happens(odds[rank]) else "check"
    odds = [0, bluff + 1 / 3, 1] if me.seat == 0 else [0, 1 / 3, 1]
    return "call" if chance.happens(odds[rank]) else "fold"
