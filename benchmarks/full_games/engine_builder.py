"""Dyeworks, an engine-building game of tokens, a card market and discounts."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations

from playbench import Deck, Game, Hand, Player, param

DYES = ["madder", "weld", "woad", "walnut", "lichen"]
WILD = "silver"
TOKENS_BY_PLAYERS = {2: 4, 3: 5, 4: 7}
WILD_TOKENS = 5

# Each design is made once in every dye. Its price starts with that dye, and goes on round the list of dyes.
DESIGNS = {
    "vat": [
        (0, (0, 1, 1, 1, 0)),
        (0, (0, 2, 0, 0, 1)),
        (0, (1, 0, 2, 0, 0)),
        (0, (0, 0, 2, 2, 0)),
        (0, (1, 1, 0, 1, 1)),
        (0, (0, 0, 0, 0, 3)),
        (1, (0, 3, 0, 2, 0)),
        (1, (0, 0, 4, 0, 1)),
    ],
    "loft": [
        (1, (0, 2, 2, 2, 0)),
        (1, (2, 0, 0, 2, 3)),
        (2, (0, 4, 0, 0, 3)),
        (2, (1, 0, 5, 0, 0)),
        (2, (0, 3, 3, 0, 2)),
        (3, (2, 0, 0, 5, 1)),
    ],
    "mill": [
        (3, (0, 3, 3, 3, 3)),
        (4, (0, 6, 0, 3, 0)),
        (4, (3, 0, 4, 0, 4)),
        (5, (2, 0, 0, 2, 7)),
    ],
}


@dataclass(frozen=True)
class Workshop:
    name: str
    tier: str
    dye: str
    points: int
    price: tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Guild:
    name: str
    points: int
    batch_options: tuple[tuple[str, int], ...]


def starting_from(dye, amounts):
    """Pair the amounts with the dyes from `dye` on, leaving out the zeros."""
    start = DYES.index(dye)
    return tuple((DYES[(start + step) % len(DYES)], amount) for step, amount in enumerate(amounts) if amount)


WORKSHOPS = [
    Workshop(f"{dye.title()} {tier} {number}", tier, dye, points, starting_from(dye, price))
    for tier, designs in DESIGNS.items()
    for number, (points, price) in enumerate(designs, start=1)
    for dye in DYES
]
GUILDS = [
    *[Guild(f"{dye.title()} weavers", 3, starting_from(dye, (4, 0, 3))) for dye in DYES],
    *[Guild(f"{dye.title()} drapers", 4, starting_from(dye, (3, 3, 0, 3))) for dye in DYES],
]


class Dyer(Player):
    tokens = dict.fromkeys([*DYES, WILD], 0)
    discounts = dict.fromkeys(DYES, 0)
    workshops = []
    guilds = []

    def price_of(self, workshop):
        """Each workshop that you own takes one of its dye off every price."""
        return {dye: max(0, amount - self.discounts[dye]) for dye, amount in workshop.price}

    def lacks(self, workshop):
        return {dye: due - self.tokens[dye] for dye, due in self.price_of(workshop).items() if due > self.tokens[dye]}

    def can_afford(self, workshop):
        return sum(self.lacks(workshop).values()) <= self.tokens[WILD]


class Dyeworks(Game[Dyer]):
    """Gather dyes and build workshops, each of which makes later ones cheaper; most points wins.

    Four workshops of each tier lie face up. On your turn, do one thing: take three different dyes, or as many as are
    left; take two of a dye of which four are left; reserve a workshop, face up or from the top of a deck, and take a
    silver, which stands for any dye; or build a workshop that is face up or that you reserved. Then return tokens
    beyond the limit, and join a guild if you have the workshops that it wants. The game ends with the round in which
    someone reaches the goal, or in which nobody could move. A tie goes to whoever has fewer workshops.
    """

    seats = range(2, 5)
    usual_seats = 3

    goal = param(15, low=1)
    token_limit = param(10, low=3)
    reserve_limit = param(3, low=0)
    round_limit = param(200, low=1)

    is_stuck = False

    def setup(self):
        self.bank = dict.fromkeys(DYES, TOKENS_BY_PLAYERS[len(self.players)]) | {WILD: WILD_TOKENS}
        self.decks = {
            tier: Deck(self, [workshop for workshop in WORKSHOPS if workshop.tier == tier], display=4)
            for tier in DESIGNS
        }
        self.guilds = self.chance.shuffled(GUILDS)[: len(self.players) + 1]
        for player in self.players:
            player.reserved = Hand(player)

    def play_round(self):
        self.is_stuck = True
        for player in self.players:
            verb, target = player.choose("turn", self.moves(player) or [("pass", None)])
            if verb == "take":
                self.take(player, target)
            elif verb == "reserve":
                self.reserve(player, target)
            elif verb == "build":
                self.build(player, target)
            if verb != "pass":
                self.is_stuck = False
            self.return_tokens(player)
            self.join_guild(player)

    def market(self):
        return [workshop for deck in self.decks.values() for workshop in deck.display]

    def moves(self, player):
        left = [dye for dye in DYES if self.bank[dye]]
        moves = [("take", dyes) for dyes in combinations(left, min(3, len(left))) if dyes]
        moves += [("take", (dye, dye)) for dye in DYES if self.bank[dye] >= 4]
        if len(player.reserved) < self.reserve_limit:
            moves += [("reserve", workshop) for workshop in self.market()]
            moves += [("reserve", tier) for tier, deck in self.decks.items() if deck]
        within_reach = [*self.market(), *player.reserved]
        return moves + [("build", workshop) for workshop in within_reach if player.can_afford(workshop)]

    def take(self, player, tokens):
        for token in tokens:
            self.bank[token] -= 1
            player.tokens[token] += 1

    def pay(self, player, token, amount):
        player.tokens[token] -= amount
        self.bank[token] += amount

    def reserve(self, player, target):
        if isinstance(target, Workshop):
            deck = self.decks[target.tier]
            player.reserved.add(deck.take(target), deck=deck)
        else:
            self.decks[target].deal(player.reserved)
        if self.bank[WILD]:
            self.take(player, [WILD])

    def build(self, player, workshop):
        if workshop in player.reserved:
            player.reserved.play(workshop)
        else:
            self.decks[workshop.tier].take(workshop)
        for dye, due in player.price_of(workshop).items():
            in_dye = min(due, player.tokens[dye])
            self.pay(player, dye, in_dye)
            self.pay(player, WILD, due - in_dye)
        player.workshops.append(workshop)
        player.discounts[workshop.dye] += 1
        player.score += workshop.points

    def return_tokens(self, player):
        while sum(player.tokens.values()) > self.token_limit:
            self.pay(player, player.choose("return", [token for token, held in player.tokens.items() if held]), 1)

    def join_guild(self, player):
        willing = [
            guild for guild in self.guilds if all(player.discounts[dye] >= count for dye, count in guild.batch_options)
        ]
        if willing:
            guild = player.choose("guild", willing)
            self.guilds.remove(guild)
            player.guilds.append(guild)
            player.score += guild.points

    def ending(self):
        if any(player.score >= self.goal for player in self.players):
            return "goal reached"
        if self.is_stuck:
            return "nobody could move"
        return "round limit" if self.round == self.round_limit else ""

    def is_over(self):
        return self.ending() != ""

    def winners(self):
        best = max((player.score, -len(player.workshops)) for player in self.players)
        return [player for player in self.players if (player.score, -len(player.workshops)) == best]

    def stats(self):
        return {
            "workshops": [len(player.workshops) for player in self.players],
            "guilds": [len(player.guilds) for player in self.players],
        }


def worth(game, me, workshop):
    """A workshop's points, plus its discount, which is worth more early on and if guilds want it."""
    wanted = sum(dict(guild.batch_options).get(workshop.dye, 0) > me.discounts[workshop.dye] for guild in game.guilds)
    return workshop.points + 0.3 * wanted + 1.5 * max(0, 1 - me.score / game.goal)


def plans(game, me):
    """The workshops within reach, the best for the turns that it would take first."""

    def worth_per_turn(workshop):
        lacking = me.lacks(workshop).values()
        turns = max(sum(lacking) / 3, max(lacking, default=0)) + sum(me.price_of(workshop).values()) / 4
        return worth(game, me, workshop) / (1 + turns)

    return sorted([*game.market(), *me.reserved], key=worth_per_turn, reverse=True)


@Dyeworks.strategy(decision="turn")
def default(game, me, options):
    """Build the best workshop that you can afford, or else take the dyes that the best three need."""
    if builds := [move for move in options if move[0] == "build"]:
        return max(builds, key=lambda move: worth(game, me, move[1]))
    best = plans(game, me)[:3]
    needs = Counter()
    for weight, workshop in zip((4, 2, 1), best, strict=False):
        needs.update(dict.fromkeys(me.lacks(workshop), weight))

    def use_of(move):
        verb, target = move
        if verb == "take":
            return sum(needs[dye] for dye in set(target)) + len(target) / 10
        return 3 if best and target == best[0] and game.bank[WILD] else 0

    return max(options, key=use_of)


@Dyeworks.strategy(name="default", decision="return")
def spare_token(game, me, options):
    """Return the dye that the best workshop needs least."""
    price = next((me.price_of(workshop) for workshop in plans(game, me)), {})
    return max(options, key=lambda token: (token != WILD, me.tokens[token] - price.get(token, 0)))


@Dyeworks.strategy(name="default", decision="guild")
def richest_guild(game, me, options):
    return max(options, key=lambda guild: guild.points)
