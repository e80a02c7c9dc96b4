"""Stowaway, a game of deduction with sixteen cards. Its cards and numbers are in stowaway.xlsx."""

from typing import Final, NamedTuple

from playbench import Chance, Deck, Game, Hand, InputError, Player, Workbook, param


class Card(NamedTuple):
    name: str
    rank: int
    text: str = ""
    resolver: str = ""


class Traveller(Player):
    hand: Hand[Card]
    played: list[Card] = []
    protected: bool = False
    caught: bool = False

    def lay_down(self, card: Card) -> None:
        self.played.append(self.hand.play(card))


class Stowaway(Game[Traveller]):
    """One of the crew hides you on board; find out who hides the others before they find you.

    Each voyage, shuffle the crew and deal one card each. On your turn, draw a card, play one of your two, and do what
    it says. Nobody may pick a protected player, and a card that has nobody to pick does nothing. If your card is
    guessed, you are caught. Whoever is caught lays down their card and sits out the voyage. It ends when one player
    is left, or when a turn would begin with fewer than two cards in the deck. Whoever then holds the highest rank
    takes a token, as does anyone tied with them, and begins the next voyage. The first to have `tokens` tokens wins.
    """

    seats = range(2, 5)
    workbook = "stowaway.xlsx"

    tokens: int = param(low=1)

    def prepare(self, book: Workbook) -> None:
        self.crew = book.records("Crew", into=Card)
        self.guessable = list(dict.fromkeys(card.name for card in self.crew if card.resolver != "guess"))
        if len(self.crew) < len(self.players) + 2 or not self.guessable:
            raise InputError(f"The sheet Crew needs {len(self.players) + 2} cards or more, and one that is no guess.")

    def setup(self) -> None:
        self.to_move = self.players[0]
        for player in self.players:
            player.hand = Hand(player)

    def play_round(self) -> None:
        self.deck = Deck(self, self.crew)
        for player in self.players:
            player.played, player.protected, player.caught = [], False, False
            self.deck.deal(player.hand)
        while len(self.aboard()) > 1 and len(self.deck) > 1:
            if not self.to_move.caught:
                self.take_turn(self.to_move)
            self.to_move = self.player_after(self.to_move)
        self.make_port()

    def take_turn(self, player: Traveller) -> None:
        player.protected = False
        self.deck.deal(player.hand)
        card = player.choose("card", player.hand, prompt="Play one of your two cards")
        player.lay_down(card)
        self.resolve(card, player)

    def make_port(self) -> None:
        for player in self.aboard():
            player.lay_down(player.hand[0])
        highest = max(player.played[-1].rank for player in self.aboard())
        ashore = [player for player in self.aboard() if player.played[-1].rank == highest]
        for player in ashore:
            player.score += 1
            self.announce(player, "gets ashore, and takes a token")
        self.to_move = ashore[0]

    def is_over(self) -> bool:
        return any(player.score >= self.tokens for player in self.players)

    def aboard(self) -> list[Traveller]:
        return [player for player in self.players if not player.caught]

    def within_reach(self, player: Traveller) -> list[Traveller]:
        return [rival for rival in self.aboard() if rival is not player and not rival.protected]

    def pick_rival(self, player: Traveller, card: Card, prompt: str) -> Traveller | None:
        rivals = self.within_reach(player)
        return player.choose("target", rivals, about=card, prompt=prompt) if rivals else None

    def catch(self, player: Traveller) -> None:
        player.caught = True
        self.announce(player, "is caught")
        for card in player.hand:
            player.lay_down(card)

    # What the cards do.

    def resolve_guess(self, card: Card, player: Traveller) -> None:
        if rival := self.pick_rival(player, card, "Whose card will you guess?"):
            guess = player.choose("guess", self.guessable, about=rival, prompt="Which card is it?")
            if rival.hand[0].name == guess:
                self.catch(rival)

    def resolve_look(self, card: Card, player: Traveller) -> None:
        if rival := self.pick_rival(player, card, "Whose card will you look at?"):
            rival.hand.peek(player)

    def resolve_compare(self, card: Card, player: Traveller) -> None:
        if rival := self.pick_rival(player, card, "With whom will you compare cards?"):
            player.hand.compare_with(rival.hand)
            if player.hand[0].rank != rival.hand[0].rank:
                self.catch(player if player.hand[0].rank < rival.hand[0].rank else rival)

    def resolve_protect(self, card: Card, player: Traveller) -> None:
        player.protected = True

    def resolve_replace(self, card: Card, player: Traveller) -> None:
        anyone = [*self.within_reach(player), player]
        if target := player.choose("target", anyone, about=card, optional=True, prompt="Who must draw a new card?"):
            lost = target.hand[0]
            target.lay_down(lost)
            if lost.resolver == "betray":
                self.catch(target)
            else:
                self.deck.deal(target.hand)

    def resolve_swap(self, card: Card, player: Traveller) -> None:
        if rival := self.pick_rival(player, card, "With whom will you swap cards?"):
            player.hand.swap_with(rival.hand)

    def resolve_betray(self, card: Card, player: Traveller) -> None:
        self.catch(player)


# The strategy.

PROTECTION_BONUS: Final = 0.15
EXPOSURE_PENALTY: Final = 0.4
"""The share of its chances that a player loses by holding a card that its only rival has seen."""
KEEPS_HIGH_CARDS: Final = 0.4
"""How much likelier a rival is to hold a card, for each of its ranks and each card that the rival has played."""


class Odds:
    """A player's rough chances of taking the token. They rest only on what that player knows."""

    def __init__(self, game: Stowaway, me: Traveller) -> None:
        self.game, self.me = game, me
        self.rivals = [player for player in game.aboard() if player is not me]
        self.holds = {rival: likely_cards(rival, me) for rival in self.rivals}
        turns_left = max(0, len(game.deck) - 1) / (len(self.rivals) + 1)
        self.rank_weight = 1 / (1 + turns_left)
        """How much it matters already to hold the highest card."""

    def keeping(self, card: Card, without: Traveller | None = None) -> float:
        """Return the chance with `card` in hand, once the rival `without` is caught."""
        rivals = [rival for rival in self.rivals if rival is not without]
        is_highest = 1.0
        for rival in rivals:
            is_highest *= sum(p * by_rank(card, other, 0.0, 0.5, 1.0) for other, p in self.holds[rival].items())
        return self.rank_weight * is_highest + (1 - self.rank_weight) / (len(rivals) + 1)

    def playing(self, card: Card, kept: Card, target: Traveller | None) -> float:
        """Return the chance after playing `card` on `target`."""
        usual = self.keeping(kept)
        if card.resolver == "betray" or (target is self.me and kept.resolver == "betray"):
            return 0.0
        if card.resolver == "protect":
            return usual * (1 + PROTECTION_BONUS * (1 - self.rank_weight))
        if target is None:
            return usual
        if target is self.me:  # a new card is much like a rival's
            return sum(p * self.keeping(other) for other, p in self.holds[self.rivals[0]].items())
        holds, if_caught = self.holds[target].items(), self.keeping(kept, without=target)
        if card.resolver == "guess":
            return usual + (if_caught - usual) * max(p * (other.resolver != "guess") for other, p in holds)
        if card.resolver == "compare":
            return sum(p * by_rank(kept, other, 0.0, usual, if_caught) for other, p in holds)
        if card.resolver == "replace":
            return usual + (if_caught - usual) * sum(p for other, p in holds if other.resolver == "betray")
        if card.resolver == "swap":
            return self.exposed(sum(p * self.keeping(other) for other, p in holds))
        return usual

    def of_card(self, card: Card) -> float:
        """Return the chance after playing one of the two cards in hand, as well as it can be played."""
        older, newer = self.me.hand
        kept = newer if card == older else older
        targets: list[Traveller | None] = [*self.game.within_reach(self.me)]
        if card.resolver == "replace":
            targets += [self.me, None]
        chance = max(self.playing(card, kept, target) for target in targets or [None])
        was_seen = any(rival.played and rival.played[-1].resolver in ("look", "swap") for rival in self.rivals)
        is_safe = kept != older or kept.resolver == "guess" or card.resolver in ("protect", "swap")
        return self.exposed(chance) if was_seen and not is_safe else chance

    def exposed(self, chance: float) -> float:
        return chance * (1 - EXPOSURE_PENALTY / len(self.rivals))


def likely_cards(rival: Traveller, me: Traveller) -> dict[Card, float]:
    """Return the probability of each card that a rival may hold."""
    weights: dict[Card, float] = {}
    for card in rival.hand.unseen_by(me) or rival.hand.known_to(me):
        weights[card] = weights.get(card, 0.0) + 1 + KEEPS_HIGH_CARDS * card.rank * len(rival.played)
    total = sum(weights.values())
    return {card: weight / total for card, weight in weights.items()}


def by_rank(card: Card, other: Card, if_lower: float, if_equal: float, if_higher: float) -> float:
    return if_lower if card.rank < other.rank else if_higher if card.rank > other.rank else if_equal


@Stowaway.strategy(name="default", decision="card")
def best_card(game: Stowaway, me: Traveller) -> Card:
    """Count the cards that are unseen, remember those that were seen, and play for the best chance of the token."""
    return max(me.hand, key=Odds(game, me).of_card)


@Stowaway.strategy(name="default", decision="target")
def best_target(
    game: Stowaway, me: Traveller, options: list[Traveller | None], about: Card, chance: Chance
) -> Traveller | None:
    """Pick whoever the card does most against, or else the rival with the most tokens."""
    odds = Odds(game, me)
    by_tokens = sorted(chance.shuffled(options), key=lambda one: -one.score if one and one is not me else 1)
    return max(by_tokens, key=lambda one: odds.playing(about, me.hand[0], one))


@Stowaway.strategy(name="default", decision="guess")
def best_guess(game: Stowaway, me: Traveller, options: list[str], about: Traveller) -> str:
    """Name the likeliest card."""
    likely = {card.name: p for card, p in likely_cards(about, me).items()}
    return max(options, key=lambda name: likely.get(name, 0.0))
