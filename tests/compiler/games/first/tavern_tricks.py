"""Tavern Tricks: bid how many tricks you will take, and the highest bidder names trumps."""

from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto

from playbench import Deck, Game, Hand, Player, param


class Suit(Enum):
    MUGS = auto()
    KEYS = auto()
    CANDLES = auto()
    LOAVES = auto()


class Rank(IntEnum):
    MOUSE = 1
    CAT = 2
    POTBOY = 3
    FIDDLER = 4
    COOK = 5
    BREWER = 6
    LANDLADY = 7


@dataclass(frozen=True)
class Card:
    suit: Suit
    rank: Rank

    def __str__(self):
        return f"{self.rank.name.title()} of {self.suit.name.lower()}"

    def power(self, led, trumps):
        return (self.suit is trumps, self.suit is led, self.rank)


@dataclass
class Trick:
    cards: list[Card] = field(default_factory=list)
    seats: list[int] = field(default_factory=list)

    @property
    def led(self):
        return self.cards[0].suit if self.cards else None

    def best(self, trumps):
        return max(zip(self.cards, self.seats), key=lambda play: play[0].power(self.led, trumps))


@dataclass
class Contract:
    bid: int = 0
    taken: int = 0

    @property
    def made(self):
        return self.bid == self.taken


class Patron(Player):
    hand: Hand[Card]
    contracts_made: int = 0


class TavernTricks(Game[Patron]):
    seats = range(3, 6)
    deals: int = param(4, low=1, high=5)
    exact_bonus: int = param(5)

    def setup(self):
        self.deck = Deck(self, [Card(suit, rank) for suit in Suit for rank in Rank])
        self.trumps = None
        self.trick = Trick()
        for player in self.players:
            player.hand = Hand(player)
            player.contract = Contract()

    def play_round(self):
        size = 6 - self.round
        self.trumps = None
        self.deck.shuffle()
        for player in self.players:
            self.deck.deal(player.hand, size)
            player.contract = Contract()

        for player in self.players:
            bids = list(range(size + 1))
            if player is self.players[-1]:  # the dealer may not make the bids add up
                spare = size - sum(other.contract.bid for other in self.players)
                bids = [bid for bid in bids if bid != spare]
            player.contract.bid = player.choose("bid", bids)
        leader = max(self.players, key=lambda player: player.contract.bid)
        self.trumps = leader.choose("trumps", list(Suit))
        self.announce(leader, "names", self.trumps.name)

        for _ in range(size):
            leader = self.play_trick(leader)
            leader.contract.taken += 1

        for player in self.players:
            contract = player.contract
            if contract.made:
                player.score += self.exact_bonus + 2 * contract.bid
                player.contracts_made += 1
            else:
                player.score -= abs(contract.bid - contract.taken)
            self.log(player, contract, category="scoring")
        self.rotate_players()

    def play_trick(self, player):
        self.trick = Trick()
        for _ in self.players:
            following = [card for card in player.hand if card.suit is self.trick.led]
            card = player.choose("card", following or list(player.hand))
            player.hand.discard(card)
            self.trick.cards.append(card)
            self.trick.seats.append(player.seat)
            player = self.player_after(player)
        card, seat = self.trick.best(self.trumps)
        self.announce(self.find_player(seat), "wins with", card)
        return self.find_player(seat)

    def is_over(self):
        return self.round == self.deals

    def stats(self):
        return {"contracts made": [p.contracts_made for p in self.players], "last trumps": self.trumps.name}


@TavernTricks.strategy(name="default", decision="bid")
def count_honours(game, me, options):
    honours = sum(card.rank >= Rank.BREWER for card in me.hand)
    return min(options, key=lambda bid: abs(bid - honours))


@TavernTricks.strategy(name="default", decision="trumps")
def longest_suit(game, me):
    return max(Suit, key=lambda suit: sum(10 + card.rank.value for card in me.hand if card.suit is suit))


@TavernTricks.strategy(name="default", decision="card")
def win_or_duck(game, me, options):
    ordered = sorted(options, key=lambda card: card.power(game.trick.led, game.trumps))
    return ordered[-1] if me.contract.taken < me.contract.bid else ordered[0]
