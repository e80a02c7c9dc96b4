"""A game with every kind of secret. Each secret is a word found nowhere else, so a search for it is exact."""

from playbench import Deck, Dice, Game, Hand, Player, Secret, Suggestion, param

CARDS = [f"card{number:02}x" for number in range(40)]


class Spy(Player):
    hand: Hand


class Spies(Game[Spy]):
    """Bury a card in secret, then all show one at once."""

    seats = 3
    password: str = param("pass0x", secret=True, among=["pass0x", "pass1x"])

    def setup(self):
        self.deck = Deck(self, CARDS)
        for spy in self.players:
            spy.hand = Hand(spy)
            self.deck.deal(spy.hand, 6)
            roles = [f"role{spy.seat}{letter}x" for letter in "abc"]
            spy.role = Secret(spy, self.chance.pick(roles), among=roles)
            spy.dice = Dice(spy, 1, [f"face{spy.seat}{letter}x" for letter in "abc"], hidden=True)
            spy.dice.roll()
            spy._whim = f"whim{spy.seat}x"

    def play_round(self):
        for spy in self.players:
            spy.hand.put_back(spy.choose("bury", spy.hand, secret=True, about=f"about{spy.seat}x"))
            self.announce(f"whisper{spy.seat}x", to=spy)
        for spy, card in self.choose_together("show", lambda spy: spy.hand).items():
            spy.hand.play(card)
            spy.score += CARDS.index(card)

    def is_over(self):
        return self.round == 2


@Spies.strategy
def peeker(game, me, options):
    """Names a rival's cards as its reason, if it can see them."""
    return Suggestion(options[0], 0.5, " ".join(game.player_after(me).hand))


@Spies.strategy(oracle=True)
def seer(game, me, options):
    return peeker(game, me, options)
