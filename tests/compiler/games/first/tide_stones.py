"""Tide Stones: step or hop stones round a lagoon, flip those you flank and capture those you hem in."""

from playbench import Game, param, text_table

SIZE = 5
CENTRE = (SIZE // 2, SIZE // 2)
CELLS = frozenset((x, y) for x in range(SIZE) for y in range(SIZE)) - {CENTRE}
SIDES = ((1, 0), (0, 1), (-1, 0), (0, -1))
DIRECTIONS = SIDES + ((1, 1), (1, -1), (-1, 1), (-1, -1))
CORNERS = {(x, y) for x in (0, SIZE - 1) for y in (0, SIZE - 1)}


def shift(cell, direction, times=1):
    (x, y), (dx, dy) = cell, direction
    return x + dx * times, y + dy * times


TOUCHING = {cell: {shift(cell, side) for side in SIDES} & CELLS for cell in sorted(CELLS)}


def shore(cells):
    return set().union(*(TOUCHING[cell] for cell in cells)) - cells


def flanked(cell, mine, theirs):
    flips = set()
    for direction in DIRECTIONS:
        line, here = set(), shift(cell, direction)
        while here in theirs:
            line.add(here)
            here = shift(here, direction)
        if here in mine:
            flips |= line
    return flips


def islands(stones):
    left, found = set(stones), []
    while left:
        island = edge = {min(left)}
        while edge:
            edge = (shore(edge) & left) - island
            island = island | edge
        left -= island
        found.append(frozenset(island))
    return found


class TideStones(Game):
    seats = 2
    turns: int = param(30)
    captured = [0, 0]
    biggest_flip = 0

    def setup(self):
        self.stones = ({(0, 0), (3, 3), (1, 3)}, {(4, 0), (1, 1), (3, 1)})

    def empty(self):
        return CELLS.difference(*self.stones)

    def moves(self, seat):
        mine, empty = self.stones[seat], self.empty()
        steps = {(cell, cell) for cell in shore(mine) & empty}
        hops = {(cell, shift(cell, side, 2)) for cell in mine for side in SIDES if shift(cell, side, 2) in empty}
        return steps | hops

    def play_round(self):
        seat = (self.round - 1) % 2
        player, mine, theirs = self.players[seat], self.stones[seat], self.stones[1 - seat]
        moves = self.moves(seat)
        if not moves:
            self.announce(player, "is stranded")
            return
        start, end = player.choose("move", moves)
        mine.discard(start)
        mine.add(end)

        flips = flanked(end, mine, theirs)
        mine ^= flips
        theirs ^= flips
        self.biggest_flip = max(self.biggest_flip, len(flips))

        for island in islands(theirs):
            if end in shore(island) and shore(island) <= mine and island.isdisjoint(CORNERS):
                theirs.difference_update(island)
                self.captured[seat] += len(island)
                self.announce(player, "captures", sorted(island))

    def is_over(self):
        return self.round >= self.turns or not all(self.stones) or not self.empty()

    def finish(self):
        for player, stones, prisoners in zip(self.players, self.stones, self.captured):
            player.score = len(stones) + prisoners + max(map(len, islands(stones)), default=0)

    def as_text(self, seat):
        marks = {cell: mark for mark, stones in zip("XO", self.stones) for cell in sorted(stones)}
        return text_table(dict.fromkeys(sorted(CELLS), ".") | marks | {CENTRE: "~"}, separator=" ")

    def stats(self):
        return {
            "corners": [len(stones & CORNERS) for stones in self.stones],
            "captured": self.captured,
            "biggest flip": self.biggest_flip,
        }


@TideStones.strategy
def default(game, me, options, chance):
    mine, theirs = game.stones[me.seat], game.stones[1 - me.seat]

    def gain(move):
        start, end = move
        return len(flanked(end, mine - {start}, theirs)) + (start == end), end in CORNERS

    return max(chance.shuffled(options), key=gain)
