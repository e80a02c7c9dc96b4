"""Cellar Patience, a puzzle for one.

The pack has four suits, from ace to nine. Six racks of four cards are dealt face up, and the rest is the
stock. Build each suit up from its ace in the bins. The top card of a rack may go to its bin, onto a card
one higher of any suit, or onto one of two shelves that hold a card each. A card on a shelf may go to a bin
or a rack, and an empty rack takes any card. At any time you may deal a card from the stock onto each of the
first four racks.

You win if every card reaches its bin. You lose if you are stuck, or when the candle of ninety moves is out.
"""

from playbench import Deck, Game, param

SUITS = "CDHS"
RANKS = "A23456789"
PACK = [r + s for s in SUITS for r in RANKS]

rank = lambda card: RANKS.index(card[0]) + 1


class CellarPatience(Game):
    seats = 1
    candle = param(90)
    shelf_count = param(2, low=0, high=4)
    stuck = False
    last_moved = None

    def setup(self):
        self.stock = Deck(self, PACK)
        self.racks = [self.stock.draw_many(4) for _ in range(6)]
        self.shelves = []
        self.bins = dict.fromkeys(SUITS, 0)

    def loose_cards(self):
        yield from (rack[-1] for rack in self.racks if rack)
        yield from self.shelves

    def pile_of(self, card):
        for pile in (*self.racks, self.shelves):
            if card in pile:
                return pile
        raise ValueError(f"{card} is not on the table")

    def legal_moves(self):
        moves = []
        for card in self.loose_cards():
            _, suit = card
            if self.bins[suit] == rank(card) - 1:
                moves.append(("bin", card))
            moves += [("rack", card, i) for i, r in enumerate(self.racks) if r and rank(r[-1]) == rank(card) + 1]
            try:
                moves.append(("rack", card, self.racks.index([])))
            except ValueError:
                pass
            if len(self.shelves) < self.shelf_count and card not in self.shelves:
                moves.append(("shelf", card))
        if len(self.stock):
            moves.append(("deal",))
        return moves

    def play_round(self):
        (me,) = self.players
        moves = self.legal_moves()
        if not moves:
            self.stuck = True
            return
        match me.choose("move", moves):
            case ("deal",):
                for rack, card in zip(self.racks, self.stock.draw_many(4)):
                    rack.append(card)
                self.last_moved = None
            case ("bin", card):
                self.lift(card)
                self.bins[card[-1]] += 1
                me.score += 1
            case ("shelf", card):
                self.shelves.append(self.lift(card))
            case ("rack", card, i):
                self.racks[i].append(self.lift(card))

    def lift(self, card):
        self.pile_of(card).remove(card)
        self.last_moved = card
        return card

    def is_won(self):
        return sum(self.bins.values()) == len(PACK)

    def is_over(self):
        return self.stuck or self.is_won() or self.round >= self.candle

    def ending(self):
        return "cleared" if self.is_won() else "stuck" if self.stuck else "candle out"

    def as_text(self, seat):
        lines = [f"{i + 1:>2}: {' '.join(rack)}" for i, rack in enumerate(self.racks)]
        lines.append("Shelves: " + (", ".join(self.shelves) or "empty"))
        lines.append("Bins: " + " ".join(f"{s}{n}" for s, n in self.bins.items()))
        return "\n".join(lines)


@CellarPatience.strategy
def digger(game, me, options, memory):
    tried = memory.setdefault("tried", set())
    table = tuple(map(tuple, game.racks))

    def merit(move):
        kind, *rest = move
        if kind == "bin":
            return 100
        if kind == "deal":
            return 0
        if (table, move) in tried or rest[0] == game.last_moved:
            return -50
        pile = game.pile_of(rest[0])
        if pile is game.shelves:
            return 8 if game.racks[rest[1]] else -1
        depths = [d for d, c in enumerate(pile[-2::-1]) if rank(c) == game.bins[c[1]] + 1]
        value = 20 - 4 * depths[0] if depths else -2
        return value - 6 * (kind == "shelf")

    move = max(options, key=merit)
    tried.add((table, move))
    return move
