"""Hearts, the traditional trick-taking game, with passing and shooting the moon."""

from typing import Final, NamedTuple

from playbench import Deck, Game, Hand, Player, param

SUITS: Final = ["clubs", "diamonds", "spades", "hearts"]
JACK, QUEEN, KING, ACE = 11, 12, 13, 14
COURT: Final = {JACK: "jack", QUEEN: "queen", KING: "king", ACE: "ace"}
PASSES: Final = {"left": 1, "right": 3, "across": 2, "none": 0}
"""How many seats on the passed cards go, in the order in which deals take them."""
ALL_POINTS: Final = 26


class Card(NamedTuple):
    suit: str
    rank: int
    name: str


def card_of(rank: int, suit: str) -> Card:
    return Card(suit, rank, f"{COURT.get(rank, rank)} of {suit}")


PACK: Final = [card_of(rank, suit) for suit in SUITS for rank in range(2, ACE + 1)]
TWO_OF_CLUBS: Final = card_of(2, "clubs")
QUEEN_OF_SPADES: Final = card_of(QUEEN, "spades")


def points(card: Card) -> int:
    if card == QUEEN_OF_SPADES:
        return 13
    return 1 if card.suit == "hearts" else 0


def winning_card(trick: list[Card]) -> Card:
    """Return the highest card of the suit that was led."""
    return max((card for card in trick if card.suit == trick[0].suit), key=lambda card: card.rank)


class Seat(Player):
    hand: Hand[Card]
    parcel: Hand[Card]
    """The cards that are set aside to be passed."""
    taken: list[Card] = []
    moons: int = 0

    def points_taken(self) -> int:
        return sum(points(card) for card in self.taken)


class Hearts(Game[Seat]):
    """Avoid winning hearts and the queen of spades in tricks, or win them all; fewest points wins.

    Each player is dealt thirteen cards and passes three: to the left, to the right, across or not at all, changing
    with each deal. The two of clubs leads. Follow suit if you can. The highest card of the suit led wins the trick, and
    its player leads the next. Unless you hold nothing else, you may not play a card that scores to the first trick, nor
    lead a heart before such a card has been played. Each heart that you take scores 1, and the queen of spades 13. Take
    all 26 and you shoot the moon: the others score 26 each instead. The game ends after `deals` deals (0 for no
    limit), or once a score reaches `ending_score`.
    """

    seats = 4
    lowest_wins = True

    deals: int = param(1, low=0)
    ending_score: int = param(100, low=1)
    first_pass: str = param("random", among=["random", *PASSES])

    direction: str = ""
    trick: list[Card] = []
    tricks_played: int = 0
    hearts_broken: bool = False

    def setup(self) -> None:
        self.direction = self.chance.pick(list(PASSES)) if self.first_pass == "random" else self.first_pass
        for player in self.players:
            player.hand, player.parcel = Hand(player), Hand(player)

    def play_round(self) -> None:
        self.deal()
        if self.direction != "none":
            self.pass_cards()
        leader = next(player for player in self.players if TWO_OF_CLUBS in player.hand)
        leader.hand.reveal(TWO_OF_CLUBS)
        while leader.hand:
            leader = self.play_trick(leader)
        self.score_deal()

    def deal(self) -> None:
        if self.round > 1:
            directions = list(PASSES)
            self.direction = directions[(directions.index(self.direction) + 1) % len(directions)]
        self.deck = Deck(self, PACK)
        self.tricks_played, self.hearts_broken = 0, False
        for player in self.players:
            player.taken = []
            self.deck.deal(player.hand, 13)

    def pass_cards(self) -> None:
        for _ in range(3):
            chosen = self.choose_together("pass", lambda player: sorted(player.hand), about=self.direction, secret=True)
            for player, card in chosen.items():
                player.hand.give(card, player.parcel)
        for player in self.players:
            receiver = self.players[(player.seat + PASSES[self.direction]) % 4]
            for card in player.parcel:
                player.parcel.give(card, receiver.hand)

    def play_trick(self, leader: Seat) -> Seat:
        """Play one trick, and return its winner."""
        order = self.players[leader.seat :] + self.players[: leader.seat]
        for player in order:
            card = player.hand.play(player.choose("play", self.playable(player)))
            self.trick.append(card)
            if points(card):
                self.hearts_broken = True
        winner = order[self.trick.index(winning_card(self.trick))]
        self.announce(winner, "takes the trick")
        winner.taken += self.trick
        self.trick = []
        self.tricks_played += 1
        return winner

    def playable(self, player: Seat) -> list[Card]:
        hand = sorted(player.hand)
        if not self.trick:
            if self.tricks_played == 0:
                return [TWO_OF_CLUBS]
            return [card for card in hand if self.hearts_broken or card.suit != "hearts"] or hand
        if following := [card for card in hand if card.suit == self.trick[0].suit]:
            return following
        if self.tricks_played == 0:
            return [card for card in hand if not points(card)] or hand
        return hand

    def score_deal(self) -> None:
        for player in self.players:
            if player.points_taken() == ALL_POINTS:
                self.announce(player, "shoots the moon")
                player.moons += 1
                for rival in self.opponents(player):
                    rival.score += ALL_POINTS
            else:
                player.score += player.points_taken()

    def is_over(self) -> bool:
        return 0 < self.deals <= self.round or any(player.score >= self.ending_score for player in self.players)

    def stats(self) -> dict[str, object]:
        scores = [player.score for player in self.players]
        moons = sum(player.moons for player in self.players)
        return {"best_score": min(scores), "worst_score": max(scores), "moons": moons}

    def as_text(self, seat: int) -> str:
        lines = [f"Deal {self.round}. Pass: {self.direction}. Hearts are {'' if self.hearts_broken else 'un'}broken."]
        for player in self.players:
            lines.append(f"{player.name}: score {player.score}, points taken in this deal {player.points_taken()}")
        lines.append(f"Trick: {', '.join(card.name for card in self.trick) or 'no cards yet'}")
        hand = sorted(self.players[seat].hand)
        for suit in SUITS:
            if ranks := [str(COURT.get(card.rank, card.rank)) for card in hand if card.suit == suit]:
                lines.append(f"Your {suit}: {', '.join(ranks)}")
        return "\n".join(lines)


def danger(game: Hearts, me: Seat, card: Card) -> int:
    """Return how good it is to be rid of a card: top spades most, then high hearts and high cards of short suits."""
    queen_is_out = any(QUEEN_OF_SPADES in player.taken for player in game.players)
    if card.suit == "spades" and not queen_is_out:
        return {QUEEN: 100, ACE: 90, KING: 80}.get(card.rank, 0)
    length = sum(held.suit == card.suit for held in me.hand)
    return 2 * card.rank + 3 * points(card) - length


@Hearts.strategy(name="default", decision="pass")
def pass_dangers(game: Hearts, me: Seat, options: list[Card]) -> Card:
    """Pass the most dangerous cards."""
    return max(options, key=lambda card: danger(game, me, card))


@Hearts.strategy(decision="play")
def default(game: Hearts, me: Seat, options: list[Card]) -> Card:
    """Lead low, play just under the winning card, and throw away dangers when you cannot follow suit."""
    if not game.trick:
        return min(options, key=lambda card: (card.suit == "spades" and card.rank >= QUEEN, card.rank))
    best = winning_card(game.trick)
    if options[0].suit != best.suit:
        return max(options, key=lambda card: danger(game, me, card))
    if game.tricks_played == 0:
        return max(options)
    losing = [card for card in options if card.rank < best.rank]
    if losing:
        return QUEEN_OF_SPADES if QUEEN_OF_SPADES in losing else max(losing)
    winning = [card for card in options if card != QUEEN_OF_SPADES]
    return max(winning) if len(game.trick) == 3 else min(winning)
