"""The drafting and the engine-building game, each with a card that is far too good."""

from dataclasses import replace

from full_games.drafting import CARDS, Expedition, of_kind
from full_games.engine_builder import DESIGNS, WORKSHOPS, Dyeworks

from playbench import Deck

CARDS_WITH_RICH_WRENS = [card | {"points": 15} if card["name"] == "Wren" else card for card in CARDS]
WITH_RICH_VATS = [replace(one, points=7) if one.name.endswith("vat 1") else one for one in WORKSHOPS]
WITH_CHEAP_MILLS = [replace(one, price=((one.dye, 1),)) if one.name.endswith("mill 4") else one for one in WORKSHOPS]


class RichWrens(Expedition):
    """A wren is worth 15 points, not 1."""

    def setup(self):
        super().setup()
        self.deck = Deck(self, CARDS_WITH_RICH_WRENS)


class RichSpyglasses(Expedition):
    """A spyglass scores 12 points by itself, which no field of the card says."""

    def score_round(self):
        for player in self.players:
            player.score += 12 * len(of_kind(player.finds, "spyglass"))
        super().score_round()


def decks_of(game, workshops):
    return {tier: Deck(game, [one for one in workshops if one.tier == tier], display=4) for tier in DESIGNS}


class RichVats(Dyeworks):
    """The first vat of each dye is worth 7 points, not 0."""

    def setup(self):
        super().setup()
        self.decks = decks_of(self, WITH_RICH_VATS)


class CheapMills(Dyeworks):
    """The mills of 5 points cost one token, not eleven."""

    def setup(self):
        super().setup()
        self.decks = decks_of(self, WITH_CHEAP_MILLS)
