"""A small building game, to change into your own. Its cards and numbers are in starter.xlsx."""

from dataclasses import dataclass

from playbench import Deck, Game, Hand, Player, Workbook, param, tracked


@dataclass(frozen=True)
class Card:
    """A row of the Cards sheet. Its Count column says how many copies there are."""

    name: str
    cost: int
    points: int
    resolver: str = ""  # "earn" means that building it calls resolve_earn, below


class Builder(Player):
    """What each player has, besides a `score`."""

    gold: int = tracked(2, low=0, high=10)  # stays within its limits, and its rises and falls become statistics
    built: list[str] = []  # everyone sees a plain attribute,
    hand: Hand[Card]  # but only its owner sees what is in a Hand


class Starter(Game[Builder]):
    """Save gold and build; the most points win.

    On your turn, either save, which earns gold, or pay for a card in your hand, score it and draw another.
    The game ends after the round in which someone reaches the goal, or when nobody has a card left.
    """

    seats = range(2, 5)
    workbook = "starter.xlsx"

    # These come from the workbook's Parameters sheet. Try another value with: --set goal=20
    goal: int = param(low=1)
    hand_size: int = param(low=1)
    income: int = param(low=1)
    late_start_bonus: int = param()

    def prepare(self, book: Workbook) -> None:
        """Read the sheets. This runs before any game, and all games share what it sets."""
        self.cards = book.records("Cards", into=Card)

    def setup(self) -> None:
        """Lay out the table for one game."""
        self.deck = Deck(self, self.cards)
        for player in self.players:
            player.gold += player.seat * self.late_start_bonus
            player.hand = Hand(player)
            self.deck.deal(player.hand, self.hand_size)

    def play_round(self) -> None:
        """Write a round as the rulebook tells it. `choose` asks whoever fills the seat, bot or human."""
        for player in self.players:
            affordable = [card for card in player.hand if card.cost <= player.gold]
            choice = player.choose("turn", ["save", *affordable])
            if isinstance(choice, Card):
                self.build(player, choice)
            else:
                player.gold += self.income

    def build(self, player: Builder, card: Card) -> None:
        player.hand.play(card)
        player.gold -= card.cost
        player.score += card.points
        player.built.append(card.name)
        self.resolve(card, player)
        self.deck.deal(player.hand)

    def resolve_earn(self, card: Card, player: Builder) -> None:
        player.gold += 3

    def resolve_steal(self, card: Card, player: Builder) -> None:
        victim = player.choose("rob", self.opponents(player))
        loot = min(2, victim.gold)
        victim.gold -= loot
        player.gold += loot

    def is_over(self) -> bool:
        """Asked before every round. Unless you say otherwise, the highest score then wins."""
        return self.ending() != ""

    def ending(self) -> str:
        if any(player.score >= self.goal for player in self.players):
            return "goal reached"
        return "" if any(player.hand for player in self.players) else "out of cards"

    def stats(self) -> dict[str, object]:
        """Whatever else you want counted: a number, a text, or a list with a value for each player."""
        return {"buildings": [len(player.built) for player in self.players]}


# Strategies are optional, as the bot `random` plays any game. Try: --bots default,patient:4 --rotate


@Starter.strategy(decision="turn", otherwise="random")
def default(game: Starter, me: Builder, options: list[Card | str]) -> Card | str:
    """Build the best card that you can afford."""
    return patient(game, me, options, least=1)


@Starter.strategy(decision="turn", otherwise="random")
def patient(game: Starter, me: Builder, options: list[Card | str], least: int = 4) -> Card | str:
    """Save up for any card in hand that is worth at least `least` points."""
    cards = [option for option in options if isinstance(option, Card)]
    worth_waiting = any(card.points >= least and me.gold < card.cost <= 10 for card in me.hand)
    if not cards or (worth_waiting and all(card.points < least for card in cards)):
        return "save"
    return max(cards, key=lambda card: card.points)
