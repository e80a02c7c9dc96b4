from playbench import Deck, Game, Hand, PlayingCard, Record, Supply

TWO, THREE, FOUR, FIVE, NINE = (PlayingCard.of(rank, "clubs") for rank in (2, 3, 4, 5, 9))


class Melds(Game):
    """Lay down a run, or pass."""

    seats = 1

    def setup(self):
        self.shop = Supply([Record(name="Dog", cost=2, stock=3)])
        self.players[0].hand = Hand(self.players[0])
        Deck(self, [NINE, FOUR, TWO, FIVE, THREE], shuffled=False).deal(self.players[0].hand, 5)

    def play_round(self):
        me, runs = self.players[0], [(TWO, THREE, FOUR), (THREE, FOUR, FIVE), (TWO, THREE, FOUR, FIVE)]
        me.choose("meld", runs, optional=True, source=me.hand, prompt="Lay down a meld?", about="clubs")

    def is_over(self):
        return self.round == 2
