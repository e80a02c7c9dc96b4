"""A deck-builder about rival circuses. Its cards and numbers are in deck_builder.xlsx."""

from playbench import Game, InputError, PersonalDeck, Player, Record, Supply, Workbook, param


class Owner(Player):
    deck: PersonalDeck[Record]
    turns: int = 0

    def may_pick(self, decision: str, cards: list[Record], prompt: str, source: object = None) -> Record | None:
        return self.choose(decision, cards, optional=True, prompt=prompt, source=source or self.deck.hand)

    def in_hand(self, kind: str) -> list[Record]:
        return [card for card in self.deck.hand if card.kind == kind]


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
    bookkeeping = ["turns"]
    hand_size: int = param(low=1)
    piles_to_end: int = param(low=1)
    turn_limit: int = param(low=1)

    def prepare(self, book: Workbook) -> None:
        self.cards = book.records("Cards")
        for kind in ("points", "curse"):
            if not any(card.kind == kind for card in self.cards):
                raise InputError(f"The sheet Cards needs a card whose kind is {kind}.")
        self.top_card = max((card for card in self.cards if card.kind == "points"), key=lambda card: card.cost)
        self.curse = next(card for card in self.cards if card.kind == "curse")

    def setup(self) -> None:
        self.supply = Supply(self.cards, stock=f"Pile for {len(self.players)}")
        for player in self.players:
            player.deck = PersonalDeck(player, [card for card in self.cards for _ in range(card.start)])
            player.score = sum(card.points for card in player.deck.cards)
            player.deck.draw(self.hand_size)

    def play_round(self) -> None:
        player = self.players[(self.round - 1) % len(self.players)]
        player.turns += 1
        self.actions, self.buys, self.coins = 1, 1, 0
        self.play_actions(player)
        self.buy_cards(player)
        player.deck.clean_up()
        player.deck.draw(self.hand_size)

    def play_actions(self, player: Owner) -> None:
        while self.actions and (card := player.may_pick("action", player.in_hand("action"), "Play an action card")):
            self.actions -= 1
            self.play_card(card, player)

    def buy_cards(self, player: Owner) -> None:
        for money in player.in_hand("money"):
            self.play_card(money, player)
        supply = self.supply
        while self.buys and (card := player.may_pick("buy", supply.costing_up_to(self.coins), "Buy a card", supply)):
            self.buys -= 1
            self.coins -= card.cost
            self.gain(player, card)

    def play_card(self, card: Record, player: Owner, times: int = 1) -> None:
        player.deck.play(card)
        for _ in range(times):
            player.deck.draw(card.cards)
            self.actions += card.actions
            self.buys += card.buys
            self.coins += card.coins
            self.resolve(card, player)

    def gain(self, player: Owner, card: Record) -> None:
        if player.deck.gain(card, self.supply):
            player.score += card.points

    def trash(self, player: Owner, card: Record) -> None:
        player.deck.trash(card)
        player.score -= card.points

    def attack(self, card: Record, player: Owner) -> list[Owner]:
        """Return the rivals who do not block, from the player's left."""
        victims = []
        for rival in self.players[player.seat + 1 :] + self.players[: player.seat]:
            shields = [held for held in rival.deck.hand if held.blocks]
            if not rival.react("block", shields, about=card, prompt="Block the attack", source=rival.deck.hand):
                victims.append(rival)
        return victims

    def resolve_trash(self, card: Record, player: Owner) -> None:
        for unwanted in player.choose_several("trash", player.deck.hand, at_most=card.amount, prompt="Trash cards"):
            self.trash(player, unwanted)

    def resolve_swap(self, card: Record, player: Owner) -> None:
        unwanted = player.choose_several("swap", player.deck.hand, at_most=card.amount, prompt="Discard, then draw")
        player.deck.discard(*unwanted)
        player.deck.draw(len(unwanted))

    def resolve_gain(self, card: Record, player: Owner, traded_in: int = 0) -> None:
        if cards := self.supply.costing_up_to(traded_in + card.amount):
            self.gain(player, player.choose("gain", cards, prompt="Gain a card", source=self.supply))

    def resolve_upgrade(self, card: Record, player: Owner) -> None:
        if old := player.may_pick("upgrade", list(player.deck.hand), "Trash a card, to gain a dearer one"):
            self.trash(player, old)
            self.resolve_gain(card, player, traded_in=old.cost)

    def resolve_repeat(self, card: Record, player: Owner) -> None:
        if action := player.may_pick("repeat", player.in_hand("action"), f"Play an action card {card.amount} times"):
            self.play_card(action, player, times=card.amount)

    def resolve_squeeze(self, card: Record, player: Owner) -> None:
        for rival in self.attack(card, player):
            hand, prompt = rival.deck.hand, f"Discard down to {card.amount} cards"
            hand.discard(*rival.choose_several("discard", hand, len(hand) - card.amount, prompt=prompt))

    def resolve_curse(self, card: Record, player: Owner) -> None:
        for rival in self.attack(card, player):
            self.gain(rival, self.curse)

    def ending(self) -> str:
        if not self.supply.left(self.top_card):
            return "top pile empty"
        if len(self.supply.empty_piles()) >= self.piles_to_end:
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
            "cards": [len(player.deck.cards) for player in self.players],
            "trashed": sum(len(player.deck.trashed) for player in self.players),
        }


def answer(game: DeckBuilder, decision: str, options: list[Record | None], wanted: list[str]) -> Record | None:
    """Take the first wanted card on offer, block, play cards that give actions first, and part with the useless."""
    cards = [card for card in options if card is not None]
    if decision in ("buy", "gain"):
        best = next((card for name in wanted for card in cards if card.name == name), None)
        return best if best or decision == "buy" else max(cards, key=lambda card: card.cost)
    if decision == "discard":
        return min(cards, key=lambda card: (card.kind in ("money", "action"), card.cost, card.name))
    if decision in ("trash", "upgrade", "swap"):
        cards = [card for card in cards if card == game.curse or (decision == "swap" and card.kind == "points")]
    return min(cards, key=lambda card: (-card.actions, -card.cost, card.name), default=None)


@DeckBuilder.strategy
def money(game: DeckBuilder, me: Owner, decision: str, options: list[Record | None]) -> Record | None:
    """Buy the top points card, or else the best money, and never an action."""
    return answer(game, decision, options, [game.top_card.name, "Guinea", "Shilling"])


@DeckBuilder.strategy
def default(game: DeckBuilder, me: Owner, decision: str, options: list[Record | None]) -> Record | None:
    """Buy money and a few strong actions, and turn to the lesser points cards as the top pile runs down."""
    if decision not in ("buy", "gain"):
        return answer(game, decision, options, [])
    left = game.supply.left(game.top_card)
    wishes = {
        game.top_card.name: True,
        "Heckler": me.deck.count("Heckler") < 2 and game.supply.left(game.curse) > 3,
        "Marquee": left <= 4,
        "Booth": left <= 2,
        "Guinea": True,
        "Parade": me.deck.count("Parade") < len(me.deck.cards) // 16,
        "Strongman": me.deck.count("Strongman") == 0,
        "Shilling": True,
    }
    return answer(game, decision, options, [name for name, is_wanted in wishes.items() if is_wanted])
