"""No Thanks!, designed by Thorsten Gimmler. Its numbers are in no_thanks.xlsx."""

from typing import NamedTuple

from playbench import Deck, Game, InputError, Player, Workbook, param, tracked


class ChipsRow(NamedTuple):
    players: int
    chips: int


class Seat(Player):
    chips: int = tracked(0, low=0)  # hidden in the boxed game, but anyone can count them
    cards: list[int] = []

    def points(self) -> int:
        """Return the sum of the cards. In a run of consecutive cards, only the lowest counts."""
        return sum(card for card in self.cards if card - 1 not in self.cards)


class NoThanks(Game[Seat]):
    """Pay a chip to refuse a card, or take it with its chips; fewest points wins.

    Some cards are set aside unseen. The rest are turned over one at a time and offered round the table.
    Without chips you must take. Whoever takes a card turns over the next and decides first. At the end,
    add up your cards, counting only the lowest of each run, and subtract your chips.
    """

    seats = range(3, 8)
    usual_seats = 4
    lowest_wins = True
    workbook = "no_thanks.xlsx"

    lowest_card: int = param()
    highest_card: int = param()
    set_aside: int = param(low=0)

    card: int = 0
    chips_on_card: int = 0

    def prepare(self, book: Workbook) -> None:
        chips_by_players = dict(book.records("Chips", into=ChipsRow))
        if len(self.players) not in chips_by_players:
            raise InputError(f"The sheet Chips has no row for {len(self.players)} players.")
        self.starting_chips = chips_by_players[len(self.players)]

    def setup(self) -> None:
        self.deck = Deck(self, range(self.lowest_card, self.highest_card + 1))
        self.deck.set_aside(self.set_aside)
        self.to_move = self.players[0]
        for player in self.players:
            player.chips = self.starting_chips

    def play_round(self) -> None:
        self.card, self.chips_on_card = self.deck.draw(), 0
        player = self.to_move
        while player.choose("offer", ["take", "refuse"] if player.chips else ["take"]) == "refuse":
            player.chips -= 1
            self.chips_on_card += 1
            player = self.to_move = self.player_after(player)
        player.cards.append(self.card)
        player.chips += self.chips_on_card

    def is_over(self) -> bool:
        return not self.deck

    def finish(self) -> None:
        for player in self.players:
            player.score = player.points() - player.chips

    def stats(self) -> dict[str, object]:
        scores = [player.score for player in self.players]
        cards = [len(player.cards) for player in self.players]
        return {"best_score": min(scores), "worst_score": max(scores), "cards": cards}


@NoThanks.strategy
def default(game: NoThanks, me: Seat) -> str:
    """Take a card that adjoins one of yours, or that carries a third of its number in chips."""
    adjoins = game.card - 1 in me.cards or game.card + 1 in me.cards
    return "take" if adjoins or 3 * game.chips_on_card >= game.card else "refuse"


@NoThanks.strategy
def threshold(game: NoThanks, me: Seat, most: int = 10) -> str:
    """Take a card if the points that it would add, less the chips on it, are at most `most`."""
    added = 0 if game.card - 1 in me.cards else game.card
    if game.card + 1 in me.cards:
        added -= game.card + 1
    return "take" if added - game.chips_on_card <= most else "refuse"
