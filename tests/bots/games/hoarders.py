"""A game of personal decks, a supply and a card that reacts, small enough for positions to look alike."""

from playbench import Game, PersonalDeck, Record, Supply

PIN, PURSE, MAGNET = WARES = [
    Record(name="Pin", cost=0, on_gain=""),
    Record(name="Purse", cost=1, on_gain=""),
    Record(name="Magnet", cost=2, on_gain="draw"),
]


class Hoarders(Game):
    """Seat 1 gains a card, shuffles one back and plays one. Then seat 0 turns a card over, and guesses at that hand."""

    def setup(self):
        self.supply = Supply(WARES, stock=1)
        for player in self.players:
            player.deck = PersonalDeck(player, [PIN, PIN, PURSE] if player.seat else [PIN])
            player.deck.draw(player.seat)

    def play_round(self):
        guesser, hoarder = self.players
        deck = hoarder.deck
        deck.gain(MAGNET, self.supply, to="hand")
        self.trigger("gain", [PIN, MAGNET], deck)
        deck.hand.put_back(hoarder.choose("return", deck.hand, secret=True))
        deck.play(hoarder.choose("play", deck.hand))
        shown = guesser.deck.turn_over()
        guesser.deck.trash(*shown, source=shown)
        guess = guesser.choose("guess", self.supply)
        deck.hand.reveal()
        guesser.score, hoarder.score = guess in deck.hand, 0.5

    def resolve_draw(self, card, deck):
        deck.draw()

    def is_over(self):
        return self.round == 1


@Hoarders.strategy(decision="guess", otherwise="random")
def likeliest(game, me):
    hand = game.players[1].deck.hand
    cards = hand.known_to(me) or hand.unseen_by(me)
    return max(cards, key=cards.count)
