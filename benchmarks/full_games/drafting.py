"""Expedition, a card-drafting game of sets and majorities."""

from collections import Counter

from playbench import Deck, Game, Hand, Player, param

COLOURS = ["blue", "copper", "white", "yellow"]
ERAS = ["early", "middle", "late"]
BIRDS = {"Wren": 1, "Heron": 2, "Eagle": 4}

CARDS = [
    *[{"name": f"{colour.title()} butterfly", "kind": "butterfly", "colour": colour} for colour in COLOURS] * 7,
    *[{"name": "Beetle", "kind": "beetle"}] * 18,
    *[{"name": f"Fern of {fronds}", "kind": "fern", "fronds": fronds} for fronds in (1, 1, 2, 2, 2, 3)] * 4,
    *[{"name": name, "kind": "bird", "points": BIRDS[name]} for name in ("Wren", "Heron", "Heron", "Eagle")] * 5,
    *[{"name": f"{era.title()} fossil", "kind": "fossil", "era": era} for era in ERAS] * 7,
    *[{"name": "Spyglass", "kind": "spyglass"}] * 7,
    *[{"name": "Mule", "kind": "mule"}] * 5,
]

BUTTERFLY_POINTS = [0, 1, 4, 8, 13]  # by the number of different colours in a set
BEETLE_POINTS = 9  # for every three
FERN_PRIZES = [7, 3]
FOSSIL_PRIZES = [6, 2]


def of_kind(cards, kind):
    return [card for card in cards if card["kind"] == kind]


def butterfly_points(cards):
    """Make sets of different colours, each as large as it can be."""
    counts = Counter(card["colour"] for card in of_kind(cards, "butterfly"))
    sets = max(counts.values(), default=0)
    return sum(BUTTERFLY_POINTS[sum(count > number for count in counts.values())] for number in range(sets))


def bird_points(cards):
    """Each spyglass doubles the next bird that you take."""
    total = spyglasses = 0
    for card in cards:
        if card["kind"] == "spyglass":
            spyglasses += 1
        elif card["kind"] == "bird":
            total += card["points"] * (2 if spyglasses else 1)
            spyglasses = max(0, spyglasses - 1)
    return total


def collection_points(cards):
    return butterfly_points(cards) + bird_points(cards) + BEETLE_POINTS * (len(of_kind(cards, "beetle")) // 3)


def share_prizes(amounts, prizes):
    """What each player wins in a majority. Tied players split the prizes of their places; having none wins nothing."""
    won, place = {}, 0
    for amount in sorted(set(amounts.values()) - {0}, reverse=True):
        tied = [player for player in amounts if amounts[player] == amount]
        for player in tied:
            won[player] = sum(prizes[place : place + len(tied)]) // len(tied)
        place += len(tied)
    return won


class Naturalist(Player):
    finds = []  # this round's cards, in the order taken
    fossils = []  # from earlier rounds

    def fronds(self):
        return sum(card["fronds"] for card in of_kind(self.finds, "fern"))

    def fossils_of(self, era):
        return sum(card["era"] == era for card in self.fossils + of_kind(self.finds, "fossil"))

    def different_cards(self):
        by_name = {card["name"]: card for card in self.hand}
        return [by_name[name] for name in sorted(by_name)]


class Expedition(Game[Naturalist]):
    """Keep a card and pass the rest, to collect sets and majorities over three rounds; most points wins.

    Each round, everyone is dealt a hand. All keep one card at once and pass the others on, until none are left: to
    the left, but in the second round to the right. A mule that you kept earlier may be put into your hand in
    exchange for a second card. Then score sets of different butterflies, threes of beetles, birds, and the most and
    second most fern fronds. Only fossils stay for the next round. At the end, score the most and second most fossils
    of each era. A tie goes to whoever has more fossils.
    """

    seats = range(2, 6)
    usual_seats = 4

    rounds = param(3, low=1, high=3)
    hand_size = param(8, low=2, high=8)

    def setup(self):
        self.deck = Deck(self, CARDS)
        for player in self.players:
            player.hand = Hand(player)

    def play_round(self):
        for player in self.players:
            self.deck.deal(player.hand, self.hand_size)
        passing_order = self.players if self.round % 2 else self.players[::-1]
        for _ in range(self.hand_size):
            self.keep_cards()
            Hand.pass_along(player.hand for player in passing_order)
        self.score_round()

    def keep_cards(self):
        with_mules = [player for player in self.players if of_kind(player.finds, "mule")]
        kept = self.choose_together("keep", lambda player: player.different_cards())
        for player, card in kept.items():
            player.finds.append(player.hand.play(card))
        for player in with_mules:
            if player.hand:
                self.offer_mule(player)

    def offer_mule(self, player):
        card = player.choose("mule", ["wait", *player.different_cards()])
        if card != "wait":
            mule = of_kind(player.finds, "mule")[0]
            player.finds.remove(mule)
            player.finds.append(player.hand.play(card))
            player.hand.add(mule)

    def score_round(self):
        self.award({player: player.fronds() for player in self.players}, FERN_PRIZES, "ferns")
        for player in self.players:
            player.score += collection_points(player.finds)
            player.fossils += of_kind(player.finds, "fossil")
            self.deck.discard(*[card for card in player.finds if card["kind"] != "fossil"])
            player.finds = []

    def award(self, amounts, prizes, reason):
        for player, prize in share_prizes(amounts, prizes).items():
            self.announce(player, "scores", prize, "for", reason)
            player.score += prize

    def is_over(self):
        return self.round == self.rounds

    def finish(self):
        for era in ERAS:
            self.award({player: player.fossils_of(era) for player in self.players}, FOSSIL_PRIZES, f"{era} fossils")

    def winners(self):
        best = max((player.score, len(player.fossils)) for player in self.players)
        return [player for player in self.players if (player.score, len(player.fossils)) == best]

    def stats(self):
        return {"fossils": [len(player.fossils) for player in self.players]}


def worth(game, me, card):
    """The points that a card adds now, and a guess at what it will lead to."""
    picks_left = len(me.hand) - 1
    rivals = game.opponents(me)
    if card["kind"] == "fern":
        lead = me.fronds() - max(rival.fronds() for rival in rivals)
        return card["fronds"] * (1.2 if -3 <= lead <= 2 else 0.4)
    if card["kind"] == "fossil":
        lead = me.fossils_of(card["era"]) - max(rival.fossils_of(card["era"]) for rival in rivals)
        return 2.4 if -1 <= lead <= 1 else 1
    if card["kind"] == "spyglass":
        return 0.35 * picks_left
    if card["kind"] == "mule":
        return 0.25 * picks_left
    gain = collection_points([*me.finds, card]) - collection_points(me.finds)
    if card["kind"] == "beetle" and not gain:
        missing = 2 - len(of_kind(me.finds, "beetle")) % 3
        return 3 / missing if picks_left >= 2 * missing else 0
    return gain + (0.2 * picks_left if card["kind"] == "butterfly" else 0)


@Expedition.strategy
def default(game, me, decision):
    """Keep the card that is worth the most, and trade a mule for any good one."""
    best = max(me.different_cards(), key=lambda card: worth(game, me, card))
    if decision == "mule" and worth(game, me, best) < min(2.5, len(me.hand) - 1):
        return "wait"
    return best


@Expedition.strategy
def points_now(game, me):
    """Keep the card that adds the most points at once, with no thought for majorities."""
    return max(me.different_cards(), key=lambda card: collection_points([*me.finds, card]))
