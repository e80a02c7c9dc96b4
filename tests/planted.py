"""Small games, each with one fault of a known size, or none."""

from fractions import Fraction
from itertools import product

from playbench import Deck, Game, Hand, Secret, Section, param


def always(option):
    return lambda game, me: option


def anyone(game, me, options, chance):
    """Stands in for a designer's strategy where any play will do."""
    return chance.pick(options)


class Dicing(Game):
    """Each round, everyone takes a card and scores its worth and a die."""

    seats = 2
    rounds: int = param(3, low=1)
    worths = {"Axe": 0, "Bow": 0, "Club": 0, "Dagger": 0}

    def is_over(self):
        return self.round == self.rounds

    def play_round(self):
        for player in self.players:
            card = player.choose("card", list(self.worths))
            player.score += self.worths[card] + self.chance.roll(10)


class Even(Dicing):
    """No seat, card or strategy is better than another."""

    seats = range(2, 5)


for _card in ("Axe", "Bow", "Club"):
    Even.strategy(always(_card), name=_card.lower())


class Noisy(Even):
    """The same, but each card rolls another die, so that shared deals do not take all the luck out."""

    def is_over(self):
        return self.round == 1

    def play_round(self):
        for player in self.players:
            dice = {card: self.chance.roll(10) for card in ("Axe", "Bow", "Club")}
            player.score = dice[player.choose("card", list(dice))]


class Biased(Game):
    """Everyone rolls a twenty-sided die. Seat 0 adds `edge`, and seat 1 adds `handicap`."""

    edge: int = param(3)
    handicap: int = param(0, low=0)
    weight: float = param(1.0)
    colour: str = param("red", among=["red", "blue"])

    def is_over(self):
        return self.round == 1

    def play_round(self):
        for player, bonus in zip(self.players, [self.edge, self.handicap], strict=True):
            player.score = self.chance.roll(20) + bonus

    def stats(self):
        return {"load": self.weight * self.players[0].score, "colour": self.colour}


def first_seat_wins(lead):
    """Exactly, in `Biased`."""
    margins = [first + lead - second for first, second in product(range(20), repeat=2)]
    return float(sum(Fraction((margin > 0) + (margin >= 0), 2) for margin in margins) / 400)


class Overpowered(Dicing):
    workbook = "planted.csv"

    def prepare(self, book):
        self.worths = {card.name: card.points for card in book.records("Cards")}


class FirstPick(Dicing):
    """There is one of each card in a round, so seat 0 always gets the dragon."""

    worths = {"Dragon": 4, "Axe": 0, "Bow": 0, "Club": 0}

    def play_round(self):
        left = list(self.worths)
        for player in self.players:
            left.remove(card := player.choose("card", left.copy()))
            player.score += self.worths[card] + self.chance.roll(10)


@FirstPick.strategy
def dragon_first(game, me, options, chance):
    return "Dragon" if "Dragon" in options else chance.pick(options)


class Shop(Dicing):
    """Each round, roll for coins and buy a card. A dragon is far too good, though nobody may have two."""

    workbook = "shop.csv"
    rounds: int = param(2)

    def prepare(self, book):
        self.cards = book.records("shop")

    def setup(self):
        for player in self.players:
            player.dragons = 0

    def play_round(self):
        for player in self.players:
            coins = 2 + self.chance.roll(3)
            cards = [
                card for card in self.cards if card.cost <= coins and not (card.name == "Dragon" and player.dragons)
            ]
            card = player.choose("buy", [*cards, "done"])
            player.dragons += card != "done" and card.name == "Dragon"
            player.score += self.chance.roll(10) + (card != "done" and card.points + card.bonus)


@Shop.strategy(name="default")
def dearest(game, me, options):
    return max(options[:-1], key=lambda card: (card.cost, card.name != "Dragon"))


Shop.strategy(always("done"), name="miser")


class Wager(Game):
    """Each may bet. A bet wins 3 from the other on a 5 or a 6, and else loses 1. Seat 0 also pays the `ante`."""

    plays_for = "score"
    ante: int = param(0)

    def is_over(self):
        return self.round == 1

    def play_round(self):
        for player in self.players:
            is_won = self.chance.roll(6) > 4
            gain = (3 if is_won else -1) * (player.choose("bet", ["yes", "no"]) == "yes") - self.ante * (
                not player.seat
            )
            player.score += gain
            self.player_after(player).score -= gain


Wager.strategy(always("yes"), name="bold")
Wager.strategy(always("no"), name="timid")


class Trophy(Game):
    """Whoever has rolled higher is offered a trophy, which does nothing."""

    def is_over(self):
        return self.round == 1

    def play_round(self):
        for player in self.players:
            player.score = self.chance.roll(100)
        for player in self.players:
            is_ahead = player.score > self.player_after(player).score
            player.choose("prize", ["Trophy" if is_ahead else "Spoon", "Ribbon", "Nothing"])


class Touchy(Dicing):
    """Seat 0 is favoured, and it ends only if `rounds` is 3."""

    def setup(self):
        self.players[0].score = 5

    def is_over(self):
        return self.round == 3 == self.rounds


class Shunned(Dicing):
    dagger: int = param(0)

    def setup(self):
        self.worths["Dagger"] = self.dagger


@Shunned.strategy
def default(game, me):
    return ["Axe", "Bow", "Club"][game.round % 3]


class Combination(Dicing):
    """A bow and a club are worth nothing apart, and 8 together. An axe and a dagger are worth 3 each."""

    rounds: int = param(1)
    worths = {"Axe": 3, "Bow": 0, "Club": 0, "Dagger": 3, "Egg": 0, "Fork": 0}

    def play_round(self):
        for player in self.players:
            left, right = (
                player.choose("left", ["Axe", "Bow", "Egg"]),
                player.choose("right", ["Club", "Dagger", "Fork"]),
            )
            bonus = 8 * ((left, right) == ("Bow", "Club"))
            player.score += self.worths[left] + self.worths[right] + bonus + self.chance.roll(10)


class Dealing(Game):
    def prepare(self, book):
        self.cards = ["Ace", "Two", "Three", "Four", "Five", "Six"]

    def setup(self):
        deck = Deck(self, self.cards)
        for player in self.players:
            player.hand = Hand(player)
            deck.deal(player.hand, 2)

    def is_over(self):
        return self.round == 2

    def play_round(self):
        for player in self.players:
            card = player.choose("play", player.hand)
            player.hand.play(card)
            player.score += 4 * (card == "Ace") + self.chance.roll(10)


class Duel(Dealing):
    """Each plays two dealt spells. A hex is 6 better than most, and a charm 5 worse."""

    seats = 2
    workbook = "spells.csv"

    def prepare(self, book):
        self.cards = book.records("spells")

    def play_round(self):
        for player in self.players:
            card = player.hand.play(player.choose("cast", player.hand))
            effects = 6 * (card.blight > 1) + (3 * card.luck - 6 if card.luck else 0)
            player.score += card.damage - 2 * card.cost + effects + self.chance.roll(10)


class Drafting(Game):
    """Pick a card and pass the rest. Nearly every hand is dealt both a Fig and a Plum."""

    def setup(self):
        deck = Deck(self, ["Pie"] * 2 + ["Fig", "Plum"] * 9)
        for player in self.players:
            player.hand = Hand(player)
            deck.deal(player.hand, 6)

    def is_over(self):
        return self.round == 4

    def play_round(self):
        for player, card in self.choose_together("pick", lambda player: player.hand).items():
            player.hand.play(card)
            player.score += 12 * (card == "Pie") + self.chance.roll(10)
        Hand.pass_along(player.hand for player in self.players)


class Roshambo(Game):
    """The better throw adds 6 to a twenty-sided die."""

    decision = "throw"
    beats = {"rock": ["scissors"], "scissors": ["paper"], "paper": ["rock"]}

    def is_over(self):
        return self.round == 1

    def play_round(self):
        throws = self.choose_together(self.decision, list(self.beats))
        for player in self.players:
            is_better = throws[self.player_after(player)] in self.beats[throws[player]]
            player.score = self.chance.roll(20) + 6 * is_better


for _throw in Roshambo.beats:
    Roshambo.strategy(always(_throw), name=_throw)


class Loaded(Roshambo):
    beats = {"rock": ["scissors", "paper"], "scissors": ["paper"], "paper": []}


class Factions(Game):
    """Each picks a faction that is still free. Giants add 6 to a twenty-sided die."""

    def is_over(self):
        return self.round == 1

    def play_round(self):
        free = ["Elves", "Giants", "Gnomes"]
        for player in self.players:
            free.remove(faction := player.choose("faction", free.copy()))
            player.score = self.chance.roll(20) + 6 * (faction == "Giants")


class Skilful(Dicing):
    worths = {"Axe": 4, "Bow": 0, "Club": 0, "Dagger": 0}


class Steady(Dicing):
    rounds: int = param(9)


class Runaway(Steady):
    """The leader earns interest."""

    def play_round(self):
        leader = max(self.players, key=lambda player: player.score)
        leader.score += 4 * (self.round > 1)
        super().play_round()


class Together(Game):
    """Everyone picks a lock, and all win if they roll at least `need` between them. The right key adds 2."""

    seats = range(1, 3)
    usual_seats = 2
    need: int = param(11)
    total = 0

    def is_over(self):
        return self.round == 1

    def play_round(self):
        for player in self.players:
            self.total += 2 * (player.choose("key", ["right", "wrong"]) == "right") + self.chance.roll(6)

    def is_won(self):
        return self.total >= self.need

    def ending(self):
        return "opened" if self.is_won() else "stuck"


class Mysterious(Dicing):
    def setup(self):
        self.omen = Secret(self, self.chance.roll(6))


class Solitaire(Skilful):
    seats = 1


class Brittle(Dicing):
    """One game in twenty crashes, and one in twenty never ends."""

    max_rounds = 30
    fate = 0

    def setup(self):
        self.fate = self.chance.roll(20)

    def is_over(self):
        if self.fate == 2:
            raise KeyError("gold")
        return self.fate != 1 and super().is_over()


class Stalling(Dicing):
    def play_round(self):
        for player in self.players:
            while player.choose("pace", ["wait", "go"]) == "wait":
                pass
        super().play_round()


class Curious(Biased):
    pass


@Curious.report_section
def edges(run):
    """How much is an edge worth?"""
    shares = {edge: run(2000, params={"edge": edge}).seats[0].win_share for edge in (0, 20)}
    rows = [{"Edge": edge, "Wins": share} for edge, share in shares.items()]
    return Section(f"At most {shares[20]:.0%}.", table=rows, curves={"<b>$x$": shares}, x_label="<i>$edge")


@Curious.report_section
def broken(run):
    return 1 / 0
