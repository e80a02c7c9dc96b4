"""The full-size games without their strategies, each with a parameter `fault` that plants a fault in its rules."""

from full_games.drafting import CARDS, Expedition, of_kind
from full_games.engine_builder import Dyeworks
from planted_games import CARDS_WITH_RICH_WRENS, WITH_CHEAP_MILLS, WITH_RICH_VATS, decks_of

from playbench import Deck, param
from playbench.games.deck_builder import DeckBuilder
from playbench.games.harbour import Harbour

for game in (DeckBuilder, Harbour, Expedition, Dyeworks):
    game._strategies.clear()

CARDS_WITH_BLANK_HERONS = [card | {"points": 0} if card["name"] == "Heron" else card for card in CARDS]
GUILDS = {"Carpenters": 0, "Fishers": 0, "Pilots": 12, "Ropers": 0, "Sailmakers": 0}


def leader_of(players):
    """Return the player with the highest score, or None if several have it."""
    best = max(player.score for player in players)
    leaders = [player for player in players if player.score == best]
    return leaders[0] if len(leaders) == 1 else None


class Circus(DeckBuilder):
    fault = param("")

    def setup(self):
        super().setup()
        if self.fault == "seat":
            self.players[1].score += 9

    def play_card(self, card, player, times=1):
        super().play_card(card, player, times)
        if self.fault == "pair" and card.name == "Juggler" and player.deck.count("Sweeper"):
            self.coins += 4


class Quay(Harbour):
    fault = param("")

    def setup(self):
        super().setup()
        if self.fault == "seat" and len(self.players) > 2:
            self.players[2].score += 8

    def play_round(self):
        if self.fault == "faction" and self.round == 1:
            free = list(GUILDS)
            for player in self.players:
                free.remove(guild := player.choose("faction", free.copy()))
                player.score += GUILDS[guild]
        super().play_round()
        if self.fault == "leader" and (leader := leader_of(self.players)):
            leader.score += 30


class Draft(Expedition):
    fault = param("")

    def setup(self):
        super().setup()
        if self.fault == "wren":
            self.deck = Deck(self, CARDS_WITH_RICH_WRENS)
        elif self.fault == "heron":
            self.deck = Deck(self, CARDS_WITH_BLANK_HERONS)

    def score_round(self):
        for player in self.players:
            if self.fault == "spyglass":
                player.score += 12 * len(of_kind(player.finds, "spyglass"))
            elif self.fault == "pair":
                names = [card["name"] for card in player.finds]
                player.score += 15 * min(names.count("Wren"), names.count("Fern of 1"))
        super().score_round()
        if self.fault == "leader" and (leader := leader_of(self.players)):
            leader.score += 12


class Engine(Dyeworks):
    fault = param("")

    def setup(self):
        super().setup()
        if self.fault == "vats":
            self.decks = decks_of(self, WITH_RICH_VATS)
        elif self.fault == "mills":
            self.decks = decks_of(self, WITH_CHEAP_MILLS)
