"""A deck-builder about rival circuses. Its cards and numbers are in deck_builder.xlsx."""

from collections import Counter
from typing import Final

from playbench import Deck, Game, Hand, InputError, Player, Record, Workbook, param, text_table

DONE: Final = "done"
Option = Record | str
"""A card, or `DONE`."""


class Owner(Player):
    deck: Deck[Record]
    hand: Hand[Record]
    in_play: list[Record] = []
    turns: int = 0
    owned: dict[str, int] = {}
    """How many of each card, wherever they lie. Anyone can count them, as cards are gained and trashed openly."""

    def draw(self, count: int) -> None:
        """When your deck runs out, shuffle your discards to make a new one."""
        for _ in range(count):
            if not self.deck:
                self.deck.shuffle()
            if self.deck:
                self.deck.deal(self.hand)

    def different_cards(self) -> list[Record]:
        """Return one of each card in the hand, the cheapest first."""
        return sorted({card.name: card for card in self.hand}.values(), key=lambda card: (card.cost, card.name))

    def actions_in_hand(self) -> list[Record]:
        return [card for card in self.different_cards() if card.kind == "action"]

    def pick(self, decision: str, cards: list[Record]) -> Record | None:
        """Choose one of the cards, or none."""
        answer = self.choose(decision, [*cards, DONE])
        return answer if isinstance(answer, Record) else None


class DeckBuilder(Game[Owner]):
    """Buy cards for your own deck, and play them to buy better ones; most points wins.

    Everyone starts with the same small deck, and draws a hand. On your turn you have one action and one buy. Spend
    actions to play action cards, which give what they show and then do what they say. Then play all your money, and
    spend buys and coins on cards from the supply, which go to your discards. Discard your hand and all that you
    played, and draw a new hand. The game ends after a turn in which the dearest pile of points cards is empty, or any
    three piles are, or when everyone has had `turn_limit` turns. Add up the points on all your cards. A tie goes to
    whoever had fewer turns.
    """

    seats = range(2, 5)
    workbook = "deck_builder.xlsx"

    hand_size: int = param(low=1)
    piles_to_end: int = param(low=1)
    turn_limit: int = param(low=1)

    supply: dict[str, int] = {}
    trashed: list[Record] = []
    actions: int = 0
    buys: int = 0
    coins: int = 0

    def prepare(self, book: Workbook) -> None:
        cards = book.records("Cards")
        for kind in ("points", "curse"):
            if not any(card.kind == kind for card in cards):
                raise InputError(f"The sheet Cards needs a card whose kind is {kind}.")
        self.cards = {card.name: card for card in cards}
        self.top_card = max((card for card in cards if card.kind == "points"), key=lambda card: card.cost)
        self.curse = next(card for card in cards if card.kind == "curse")

    def setup(self) -> None:
        self.supply = {name: card[f"Pile for {len(self.players)}"] for name, card in self.cards.items()}
        for player in self.players:
            player.owned = {name: card.start for name, card in self.cards.items()}
            player.deck = Deck(player, [card for card in self.cards.values() for _ in range(card.start)])
            player.hand = Hand(player)
            player.score = sum(card.points * card.start for card in self.cards.values())
            player.draw(self.hand_size)

    def play_round(self) -> None:
        player = self.players[(self.round - 1) % len(self.players)]
        player.turns += 1
        self.actions, self.buys, self.coins = 1, 1, 0
        self.play_actions(player)
        self.buy_cards(player)
        self.clean_up(player)

    def play_actions(self, player: Owner) -> None:
        while self.actions and (card := player.pick("action", player.actions_in_hand())):
            self.actions -= 1
            player.in_play.append(player.hand.play(card))
            self.carry_out(card, player)

    def carry_out(self, card: Record, player: Owner) -> None:
        player.draw(card.cards)
        self.actions += card.actions
        self.buys += card.buys
        self.coins += card.coins
        self.resolve(card, player)

    def buy_cards(self, player: Owner) -> None:
        for money in [card for card in player.hand if card.kind == "money"]:
            player.in_play.append(player.hand.play(money))
            self.carry_out(money, player)
        while self.buys and (card := player.pick("buy", self.on_offer(self.coins))):
            self.buys -= 1
            self.coins -= card.cost
            self.gain(player, card)

    def clean_up(self, player: Owner) -> None:
        player.deck.discard(*player.in_play)
        player.in_play = []
        player.hand.discard(*player.hand)
        player.draw(self.hand_size)

    def on_offer(self, max_cost: int) -> list[Record]:
        """Return the cards in the supply that cost up to `max_cost`."""
        return [card for name, card in self.cards.items() if self.supply[name] and card.cost <= max_cost]

    def gain(self, player: Owner, card: Record) -> None:
        self.supply[card.name] -= 1
        player.deck.discard(card)
        player.owned[card.name] += 1
        player.score += card.points

    def gain_up_to(self, player: Owner, max_cost: int) -> None:
        if cards := self.on_offer(max_cost):
            self.gain(player, player.choose("gain", cards))

    def trash(self, player: Owner, card: Record) -> None:
        self.trashed.append(player.hand.play(card))
        player.owned[card.name] -= 1
        player.score -= card.points

    def attack(self, card: Record, player: Owner) -> list[Owner]:
        """Return the rivals who do not block, from the player's left. Each is asked, so asking gives nothing away."""
        victims = []
        for rival in self.players[player.seat + 1 :] + self.players[: player.seat]:
            if shield := rival.pick("block", [held for held in rival.different_cards() if held.blocks]):
                rival.hand.reveal(shield)
                self.announce(rival, "blocks", card)
            else:
                victims.append(rival)
        return victims

    def resolve_trash(self, card: Record, player: Owner) -> None:
        """Trash up to `amount` cards from your hand."""
        for _ in range(card.amount):
            unwanted = player.pick("trash", player.different_cards())
            if unwanted is None:
                break
            self.trash(player, unwanted)

    def resolve_swap(self, card: Record, player: Owner) -> None:
        """Discard up to `amount` cards, then draw as many."""
        swapped = 0
        while swapped < card.amount and (unwanted := player.pick("swap", player.different_cards())):
            player.hand.discard(unwanted)
            swapped += 1
        player.draw(swapped)

    def resolve_gain(self, card: Record, player: Owner) -> None:
        """Gain a card that costs up to `amount`."""
        self.gain_up_to(player, card.amount)

    def resolve_upgrade(self, card: Record, player: Owner) -> None:
        """You may trash a card from your hand, to gain one that costs up to `amount` more."""
        if old := player.pick("upgrade", player.different_cards()):
            self.trash(player, old)
            self.gain_up_to(player, old.cost + card.amount)

    def resolve_repeat(self, card: Record, player: Owner) -> None:
        """You may play an action card from your hand `amount` times."""
        if act := player.pick("repeat", player.actions_in_hand()):
            player.in_play.append(player.hand.play(act))
            for _ in range(card.amount):
                self.carry_out(act, player)

    def resolve_squeeze(self, card: Record, player: Owner) -> None:
        """Attack: each rival discards until they hold `amount` cards."""
        for rival in self.attack(card, player):
            while len(rival.hand) > card.amount:
                rival.hand.discard(rival.choose("discard", rival.different_cards()))

    def resolve_curse(self, card: Record, player: Owner) -> None:
        """Attack: each rival gains a curse, while there are any."""
        for rival in self.attack(card, player):
            if self.supply[self.curse.name]:
                self.gain(rival, self.curse)

    def ending(self) -> str:
        if not self.supply[self.top_card.name]:
            return "top pile empty"
        if sum(left == 0 for left in self.supply.values()) >= self.piles_to_end:
            return "piles empty"
        return "turn limit" if self.players[-1].turns >= self.turn_limit else ""

    def is_over(self) -> bool:
        return self.ending() != ""

    def winners(self) -> list[Owner]:
        best = max((player.score, -player.turns) for player in self.players)
        return [player for player in self.players if (player.score, -player.turns) == best]

    def stats(self) -> dict[str, object]:
        return {
            "turns": [player.turns for player in self.players],
            "cards": [sum(player.owned.values()) for player in self.players],
            "trashed": len(self.trashed),
        }

    def as_text(self, seat: int) -> str:
        piles = [[name, card.cost, self.supply[name], card.text] for name, card in self.cards.items()]
        lines = [text_table(piles, headings=["Supply", "Cost", "Left", ""], align="left"), ""]
        for player in self.players:
            counts = f"hand {len(player.hand)}, deck {len(player.deck)}, discards {len(player.deck.discards)}"
            lines.append(f"{player.name}: score {player.score}, {counts}")
            if player.in_play:
                lines.append(f"  In play: {format_cards(player.in_play)}")
            if player.seat == seat:
                lines.append(f"  Your hand: {format_cards(list(player.hand))}")
        return "\n".join([*lines, f"Actions {self.actions}, buys {self.buys}, coins {self.coins}"])


def format_cards(cards: list[Record]) -> str:
    return ", ".join(f"{count} {name}" for name, count in Counter(card.name for card in cards).items()) or "empty"


def cards_among(options: list[Option]) -> list[Record]:
    return [option for option in options if isinstance(option, Record)]


def first_of(wanted: list[str], options: list[Option]) -> Option:
    """Return the first of the wanted cards that is an option; else `DONE`, or failing that the dearest card."""
    offered = {card.name: card for card in cards_among(options)}
    for name in wanted:
        if name in offered:
            return offered[name]
    return DONE if DONE in options else max(offered.values(), key=lambda card: card.cost)


def basic_answer(game: DeckBuilder, decision: str, options: list[Option]) -> Option:
    """Answer all but buying and gaining: block, play cards that give actions first, and part with the useless."""
    cards = cards_among(options)
    if decision == "discard":
        return min(cards, key=lambda card: (card.kind in ("money", "action"), card.cost))
    if decision in ("trash", "upgrade"):
        cards = [card for card in cards if card == game.curse]
    if decision == "swap":
        cards = [card for card in cards if card.kind in ("points", "curse")]
    return max(cards, key=lambda card: (card.actions, card.cost)) if cards else DONE


@DeckBuilder.strategy
def money(game: DeckBuilder, me: Owner, decision: str, options: list[Option]) -> Option:
    """Buy the top points card, or else the best money, and never an action."""
    if decision not in ("buy", "gain"):
        return basic_answer(game, decision, options)
    return first_of([game.top_card.name, "Guinea", "Shilling"], options)


@DeckBuilder.strategy
def default(game: DeckBuilder, me: Owner, decision: str, options: list[Option]) -> Option:
    """Buy money and a few strong actions, and turn to the lesser points cards as the top pile runs down."""
    if decision not in ("buy", "gain"):
        return basic_answer(game, decision, options)
    left = game.supply[game.top_card.name]
    wishes = {
        game.top_card.name: True,
        "Heckler": me.owned.get("Heckler", 0) < 2 and game.supply[game.curse.name] > 3,
        "Marquee": left <= 4,
        "Booth": left <= 2,
        "Guinea": True,
        "Parade": me.owned.get("Parade", 0) < sum(me.owned.values()) // 16,
        "Strongman": me.owned.get("Strongman", 0) == 0,
        "Shilling": True,
    }
    return first_of([name for name, is_wanted in wishes.items() if is_wanted], options)
