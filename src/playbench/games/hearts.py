"""Hearts, the traditional trick-taking game, with passing and shooting the moon."""

from itertools import groupby

from playbench import Deck, Game, Hand, Player, PlayingCard, param, standard_deck

PACK = standard_deck()
TWO_OF_CLUBS, QUEEN_OF_SPADES = PlayingCard.of(2, "clubs"), PlayingCard.of("queen", "spades")
PASSES = {"left": 1, "right": 3, "across": 2, "none": 0}  # how many seats on the cards go


def points(card: PlayingCard) -> int:
    return 1 if card.suit == "hearts" else 13 if card == QUEEN_OF_SPADES else 0


def winning_card(trick: list[PlayingCard]) -> PlayingCard:
    return max((card for card in trick if card.suit == trick[0].suit), key=lambda card: card.rank)


class Seat(Player):
    hand: Hand[PlayingCard]
    taken: list[PlayingCard] = []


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
    bookkeeping = ["deck", "moons"]
    deals: int = param(1, low=0)
    ending_score: int = param(100, low=1)
    first_pass: str = param("random", among=["random", *PASSES])
    trick: list[PlayingCard] = []
    hearts_broken: bool = False
    moons: int = 0

    def setup(self) -> None:
        self.direction = self.chance.pick(list(PASSES)) if self.first_pass == "random" else self.first_pass
        for player in self.players:
            player.hand = Hand(player)

    def play_round(self) -> None:
        if self.round > 1:
            self.direction = list(PASSES)[(list(PASSES).index(self.direction) + 1) % len(PASSES)]
        self.deck, self.hearts_broken = Deck(self, PACK), False
        for player in self.players:
            player.taken = []
            self.deck.deal(player.hand, 13)
        if (way := self.direction) != "none":
            passed = self.choose_several_together("pass", lambda one: sorted(one.hand), 3, about=way, secret=True)
            Hand.pass_along([player.hand for player in passed], passed.values(), by=PASSES[way])
        leader = next(player for player in self.players if TWO_OF_CLUBS in player.hand)
        leader.hand.reveal(TWO_OF_CLUBS)
        while leader.hand:
            leader = self.play_trick(leader)
        self.score_deal()

    def play_trick(self, leader: Seat) -> Seat:
        order = self.players[leader.seat :] + self.players[: leader.seat]
        for player in order:
            card = player.hand.play(player.choose("play", sorted(self.playable(player))))
            self.trick.append(card)
            self.hearts_broken = self.hearts_broken or points(card) > 0
        winner = order[self.trick.index(winning_card(self.trick))]
        self.announce(winner, "takes the trick")
        winner.taken, self.trick = winner.taken + self.trick, []
        return winner

    def playable(self, player: Seat) -> list[PlayingCard]:
        hand, is_first_trick = list(player.hand), len(player.hand) == 13
        if self.trick:
            following = [card for card in hand if card.suit == self.trick[0].suit]
            return following or [card for card in hand if not (is_first_trick and points(card))] or hand
        if is_first_trick:
            return [TWO_OF_CLUBS]
        return [card for card in hand if self.hearts_broken or card.suit != "hearts"] or hand

    def score_deal(self) -> None:
        scores = [sum(points(card) for card in player.taken) for player in self.players]
        if 26 in scores:
            self.announce(self.players[scores.index(26)], "shoots the moon")
            self.moons += 1
            scores = [26 - score for score in scores]
        for player, score in zip(self.players, scores, strict=True):
            player.score += score

    def is_over(self) -> bool:
        return 0 < self.deals <= self.round or any(player.score >= self.ending_score for player in self.players)

    def stats(self) -> dict[str, object]:
        scores = [player.score for player in self.players]
        return {"best_score": min(scores), "worst_score": max(scores), "moons": self.moons}

    def as_text(self, seat: int) -> str:
        suits = groupby(sorted(self.players[seat].hand), lambda card: card.suit)
        hand = [f"Your {suit}: {', '.join(card.name.split()[0] for card in cards)}" for suit, cards in suits]
        taken, trick = [sum(map(points, one.taken)) for one in self.players], [card.name for card in self.trick]
        return "\n".join([f"Points taken, by seat: {taken}", f"Trick: {', '.join(trick) or 'no cards yet'}", *hand])


def danger(game: Hearts, hand: list[PlayingCard], card: PlayingCard) -> int:
    """Return how good it is to be rid of a card: top spades most, then high hearts and high cards of short suits."""
    if card.suit == "spades" and not any(QUEEN_OF_SPADES in player.taken for player in game.players):
        return {12: 100, 14: 90, 13: 80}.get(card.rank, 0)
    return 2 * card.rank + 3 * points(card) - sum(held.suit == card.suit for held in hand)


@Hearts.strategy
def default(game: Hearts, me: Seat, options: list[PlayingCard], decision: str) -> PlayingCard:
    """Pass dangers or throw them away, lead low, and play just under the winning card."""
    if decision == "pass" or (game.trick and options[0].suit != game.trick[0].suit):
        return max(options, key=lambda card: danger(game, options, card))
    if not game.trick:
        return min(options, key=lambda card: (card.suit == "spades" and card >= QUEEN_OF_SPADES, card.rank))
    if len(me.hand) == 13:
        return max(options)
    best = winning_card(game.trick)
    if losing := [card for card in options if card.rank < best.rank]:
        return QUEEN_OF_SPADES if QUEEN_OF_SPADES in losing else max(losing)
    winning = [card for card in options if card != QUEEN_OF_SPADES]
    return max(winning) if len(game.trick) == 3 else min(winning)
