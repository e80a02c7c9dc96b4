from playbench import Deck, Game, Hand, Record

SALVE = Record(name="Salve", heal=2, draw=1, damage=2, text="Heal 2. Draw 1 card. Deal 12 damage.")


class Hoard(Game):
    """Cast a card from a long hand."""

    seats = 2

    def setup(self):
        self.deck = Deck(self, [SALVE] * 30)
        for player in self.players:
            player.life, player.hand = 20, Hand(player)
            self.deck.deal(player.hand, 13)
            player.hand.discard(SALVE)

    def play_round(self):
        self.players[0].choose("cast", list(self.players[0].hand), optional=True)

    def is_over(self):
        return self.round == 1
