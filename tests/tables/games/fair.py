"""A deck-builder as a designer may first write it: a dict for the supply, no sources, and "done" as an option."""

from playbench import Game, PersonalDeck


class Fair(Game):
    """Play your hand, buy a card, and put three cards in order."""

    seats = (1, 2)
    workbook = "fair.csv"

    def prepare(self, book):
        self.cards = book.records("Fair")

    def setup(self):
        copper, _, smithy = self.cards
        self.supply = {card.name: 10 for card in self.cards}
        deck = self.players[0].deck = PersonalDeck(self.players[0], [])
        for card in [smithy, *[copper] * 5]:
            deck.gain(card, to="hand")

    def play_round(self):
        me, (copper, gold, smithy) = self.players[0], self.cards
        me.choose("action", ["done"])
        me.deck.play(smithy, *[copper] * 4)
        if (card := me.choose("buy", [copper, gold, "done"])) != "done":
            self.supply[card.name] -= 1
            me.deck.gain(card)
        me.deck.hand.add(gold, smithy)
        me.choose_order("order", me.deck.hand)

    def resolve_draw_three(self, card, player):
        """Draw three cards."""
        player.deck.draw(3)

    def is_over(self):
        return self.round == 1
