"""A game with no drawing of its own, that uses every part and every kind of decision."""

from playbench import Board, Deck, Dice, Game, Hand, Market, Player, Record, Secret, Track, tracked

CREW = [
    Record(name=name, suit=suit, skill=skill)
    for skill in (1, 2, 3)
    for name, suit in [("Cook", "red"), ("Pilot", "blue"), ("Lookout", "green"), ("Bosun", "purple")]
]
WARES = [
    Record(name="Rope", coins=1, stock=9),
    Record(name="Sail", coins=2, stock=9),
    Record(name="<b>Rum</b>", coins=0, stock=9),
]


class Sailor(Player):
    coins: int = tracked(6)
    at: tuple = (0, 0)


class Voyage(Game[Sailor]):
    """Sail, hire, shop and aim; the best-known sailor wins."""

    seats = range(2, 4)

    def prepare(self, book):
        self.sea = Board.hexes([["port", "sea", "sea", "reef", "isle"], ["sea", "reef", "sea", "sea", ""]])

    def setup(self):
        self.deck = Deck(self, CREW)
        self.charts = Deck(self, ["north", "south"])
        self.roster = CREW.copy()
        self.wind = Dice(self, 2)
        self.fame = Track(range(8), pawns=self.players)
        self.shop = Market(WARES, ["coins"])
        self.treasure = {(4, 0): 3, (2, 1): 1}
        for sailor in self.players:
            sailor.hand = Hand(sailor)
            self.deck.deal(sailor.hand, 3)
            sailor.wish = Secret(sailor, self.chance.pick(["gold", "fame"]), among=["gold", "fame"])

    def play_round(self):
        self.wind.roll()
        for sailor, mate in self.choose_together("hire", lambda sailor: sailor.hand).items():
            sailor.hand.discard(mate)
            self.fame.move(sailor, mate.skill)
        for sailor in self.players:
            sailor.at = sailor.choose("sail", self.sea.neighbours(sailor.at))
            self.shop.buy(sailor, sailor.choose("buy", self.shop.affordable(sailor)))
            sailor.score += self.fame.position(sailor) + round(
                sailor.choose_within("aim", {"angle": (0, 90)})["angle"] / 30
            )

    def is_over(self):
        return self.round == 2
