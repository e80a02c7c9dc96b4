"""Small games in which play tells of what is hidden, each in its own way. None has any code for inference."""

from itertools import product

from playbench import Deck, Dice, Game, Hand, Secret, param, standard_deck


def deal(game, cards, count, seen_by=lambda player: None):
    game.deck = Deck(game, cards)
    for player in game.players:
        player.hand = Hand(player, seen_by=seen_by(player))
        game.deck.deal(player.hand, count)


class Whist(Game):
    """A round is one trick. Suit must be followed."""

    seats = 3
    ranks: int = param(3)

    def setup(self):
        deal(self, [(suit, rank) for suit in "abc" for rank in range(self.ranks)], self.ranks)

    def play_round(self):
        trick = []
        for player in self.players:
            following = [card for card in player.hand if trick and card[0] == trick[0][0]]
            trick.append(player.hand.play(player.choose("play", following or list(player.hand))))
        self.rotate_players()

    def is_over(self):
        return self.round == self.ranks


class GoFish(Game):
    """Ask for a rank that you hold, and take all such cards face down, or else draw. All of a rank are laid down."""

    seats = 3
    ranks: int = param(13)
    suits: int = param(4)

    def setup(self):
        pack = standard_deck(
            ranks=range(2, 2 + self.ranks), suits=["clubs", "hearts", "spades", "diamonds"][: self.suits]
        )
        deal(self, pack, max(2, len(pack) // 7))

    def play_round(self):
        player = self.players[0]
        rival = player.choose("whom", self.opponents(player))
        rank = player.choose("rank", sorted({card.rank for card in player.hand}))
        cards = [card for card in rival.hand if card.rank == rank]
        for card in cards:
            rival.hand.give(card, player.hand)
        if not cards:
            self.announce("Go fish")
            self.deck.deal(player.hand)
            self.rotate_players()
        for rank in range(2, 15):
            if len(book := [card for card in player.hand if card.rank == rank]) == self.suits:
                player.hand.discard(*book)
                player.score += 1

    def is_over(self):
        return not self.deck or not all(player.hand for player in self.players)


class Manor(Game):
    """Name three cards. The next player who has one of them shows it to you alone."""

    seats = 4
    GROUPS = tuple(
        tuple(f"{group}{number}" for number in range(size)) for group, size in zip("swr", (6, 6, 7), strict=True)
    )

    def setup(self):
        self.envelope, self.deck = Hand(self), Deck(self, [card for group in self.GROUPS for card in group])
        self.deck.deal(self.envelope, 3)
        for player in self.players:
            player.hand = Hand(player)
            self.deck.deal(player.hand, 4)

    def play_round(self):
        asker, *others = self.players
        named = [asker.choose("name", group) for group in self.GROUPS]
        for player in others:
            if held := [card for card in player.hand if card in named]:
                player.hand.peek(asker, player.choose("show", held, secret=True))
                break
            self.announce(player, "has none")
        self.rotate_players()

    def is_over(self):
        return self.round == 24


class Cups(Game):
    """Each in turn names a face, and is told whether the rival's cup has it. The rival then rolls one die again."""

    def setup(self):
        for player in self.players:
            player.cup = Dice(player, 2, 3, hidden=True)

    def play_round(self):
        player, rival = self.players
        self.announce(rival.cup.count(player.choose("face", [1, 2, 3])) > 0)
        if self.round == 3:
            rival.cup.reroll(0)
        self.rotate_players()

    def is_over(self):
        return self.round == 6


class Duel(Game):
    """All see how far a die takes the walker. Whether another, with the rival's card, makes a hit is all they hear."""

    steps: int = 0

    def setup(self):
        deal(self, range(4), 1)

    def play_round(self):
        player, rival = self.players
        self.steps += self.chance.roll(2)
        player.choose("strike", ["yes"])
        self.announce(self.chance.roll(4) + rival.hand[0] > 3)
        self.rotate_players()

    def is_over(self):
        return self.round == 4


class Codebreaker(Game):
    """Guess a code. How many digits were right is kept in a plain attribute, and is not announced."""

    seats = 1
    CODES = tuple(product(range(4), repeat=3))
    right: int = 0

    def setup(self):
        self.code = Secret(self, among=self.CODES)

    def play_round(self):
        guess = self.players[0].choose("guess", self.CODES)
        self.right = sum(one == other for one, other in zip(guess, self.code.value, strict=True))

    def is_over(self):
        return self.round == 5


class Fireworks(Game):
    """Everyone sees all hands but their own. Tell the other where a colour lies, or play a card by its place."""

    def setup(self):
        deal(self, [(colour, n) for colour in "rgb" for n in (1, 1, 2, 2, 3, 4)], 4, self.opponents)

    def play_round(self):
        player, other = self.players
        move = player.choose("move", [*"rgb", *range(len(player.hand))])
        if isinstance(move, str):
            self.announce([at for at, card in enumerate(other.hand) if card[0] == move])
        else:
            player.hand.discard(player.hand[move])
            self.deck.deal(player.hand)
        self.rotate_players()

    def is_over(self):
        return not self.deck


class OldMaid(Game):
    """Take a card from the next hand at random, and lay down any pair."""

    seats = 3
    cards: int = param(5)

    def setup(self):
        deal(self, [number // 2 for number in range(3 * self.cards)], self.cards)

    def play_round(self):
        player, rival = self.players[:2]
        rival.hand.give(self.chance.pick(rival.hand), player.hand)
        player.choose("ready", ["yes"])
        for card in range(2 * self.cards):
            if list(player.hand).count(card) == 2:
                player.hand.discard(card, card)
        self.rotate_players()

    def is_over(self):
        return self.round == 9 or not all(player.hand for player in self.players)


class Draft(Game):
    """All keep a card in secret and pass the rest."""

    seats = 3

    def setup(self):
        deal(self, range(18), 5)
        for player in self.players:
            player.kept = Hand(player)

    def play_round(self):
        for player, card in self.choose_together("keep", lambda player: player.hand, secret=True).items():
            player.hand.give(card, player.kept)
        Hand.pass_along(player.hand for player in self.players)

    def is_over(self):
        return self.round == 4
