"""A small card game that asks every kind of decision, for the tests of each place where decisions are answered."""

from playbench import Deck, Game, Hand, Player, param

WORTH = {"rum": 1, "silk": 2, "gold": 4, "bribe": 0}


class Smuggler(Player):
    hand: Hand[str]
    hold: Hand[str]


class Smugglers(Game[Smuggler]):
    """Stow cards in secret, put the quay in order, buy from it, and raid a rival who may bribe you off."""

    seats = (2, 3)
    voyages: int = param(2)

    def setup(self):
        self.deck = Deck(self, ["rum"] * 9 + ["silk"] * 8 + ["gold"] * 6 + ["bribe"] * 7)
        for player in self.players:
            player.hand, player.hold = Hand(player), Hand(player)
            self.deck.deal(player.hand, 2)

    def play_round(self):
        for player in self.players:
            self.deck.deal(player.hand, 2)
        stowed = self.choose_several_together(
            "stow", lambda player: player.hand, at_least=1, at_most=3, secret=True, prompt="Stow one to three cards"
        )
        for player, cards in stowed.items():
            for card in cards:
                player.hand.give(card, player.hold)
        captain, rival = self.players[:2]
        self.quay = self.deck.draw_many(3)
        self.quay = rival.choose_order("line up", self.quay, prompt="Line up the quay", source=self.quay)
        bought = captain.choose("buy", self.quay[:2], optional=True, prompt="Buy a card", source=self.quay)
        if bought:
            captain.score += WORTH[bought] - 2
        bribes = [card for card in rival.hand if card == "bribe"]
        if rival.react("bribe", bribes, prompt="Bribe the raider?", source=rival.hand):
            rival.hand.discard("bribe")
        else:
            rival.score -= 1
        self.rotate_players()

    def is_over(self):
        return self.round == self.voyages

    def finish(self):
        for player in self.players:
            player.hold.reveal()
            player.score += sum(WORTH[card] - 1 for card in player.hold)


@Smugglers.strategy(name="default", decision="stow")
def stow_the_best(game, me):
    return sorted(me.hand, key=WORTH.get, reverse=True)[:2]


@Smugglers.strategy(name="default", decision="line up")
def cheapest_first(game, me, options):
    return sorted(options, key=WORTH.get)


@Smugglers.strategy(name="default", decision="buy")
def buy_gold(game, me, options):
    return "gold" if "gold" in options else None


@Smugglers.strategy(name="default", decision="bribe")
def always_bribe(game, me):
    return "bribe"


@Smugglers.question
def holds_gold(game, me):
    return "gold" in me.hand
