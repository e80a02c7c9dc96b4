"""Leapers: draughts on six by six, with forced chains of jumps and crowns on the far rank."""

from array import array

from playbench import Game, param

W = 6
NSQ = W * W
FULL = (1 << NSQ) - 1
RANK = (0x3F << (NSQ - W), 0x3F)  # where each side is crowned
DX = (-1, 1, -1, 1)
DY = (1, 1, -1, -1)
MAXMOVES = 64

# move word: bits 0-5 from, 6-11 to, 12-47 captured squares
TO_SHIFT, CAP_SHIFT, SQ_MASK = 6, 12, 0o77

STEP = array("b", [-1] * (NSQ * 4))
for sq in range(NSQ):
    y, x = divmod(sq, W)
    for d in range(4):
        if 0 <= x + DX[d] < W and 0 <= y + DY[d] < W:
            STEP[sq << 2 | d] = sq + DY[d] * W + DX[d]


def popcount(v):
    n = 0
    while v:
        v &= v - 1
        n += 1
    return n


def gen_jumps(buf, n, src, at, dirs, foe, empty, caps):
    n0 = n
    for d in range(4):
        if not dirs >> d & 1:
            continue
        mid = STEP[at << 2 | d]
        if mid < 0 or not (foe & ~caps) >> mid & 1:
            continue
        dst = STEP[mid << 2 | d]
        if dst >= 0 and empty & (1 << dst):
            n = gen_jumps(buf, n, src, dst, dirs, foe, empty, caps | 1 << mid)
    if n == n0 and caps:
        buf[n] = src | at << TO_SHIFT | caps << CAP_SHIFT
        n += 1
    return n


def gen_moves(buf, bb, kings, side):
    empty = ~(bb[0] | bb[1]) & FULL
    n = 0
    for quiet in (0, 1):
        rest = bb[side]
        while rest:
            bit = rest & -rest
            rest ^= bit
            sq = bit.bit_length() - 1
            dirs = 0b1111 if kings & bit else 0b11 << 2 * side
            if not quiet:
                n = gen_jumps(buf, n, sq, sq, dirs, bb[side ^ 1], empty | bit, 0)
                continue
            for d in range(4):
                dst = STEP[sq << 2 | d]
                if dirs >> d & 1 and dst != -1 and empty >> dst & 1:
                    buf[n] = sq | dst << TO_SHIFT
                    n += 1
        if n:
            break
    return n


class Leapers(Game):
    seats = 2
    max_ply = param(100)

    def setup(self):
        self.bb = [0x56A, 0x56A << 24]
        self.kings = 0
        self.loser = -1
        self.hash = 0xCBF29CE484222325
        self.chains = bytearray(8)

    def play_round(self):
        side = ~self.round & 1
        buf = [0] * MAXMOVES
        n = gen_moves(buf, self.bb, self.kings, side)
        if n == 0:
            self.loser = side
            return
        mv = self.players[side].choose("move", buf[:n])
        src, dst, caps = mv & SQ_MASK, mv >> TO_SHIFT & SQ_MASK, mv >> CAP_SHIFT
        self.bb[side] ^= (1 << src) ^ (1 << dst)
        self.bb[not side] &= ~caps
        if self.kings >> src & 1 or RANK[side] >> dst & 1:
            self.kings = self.kings & ~(1 << src) | 1 << dst
        self.kings &= ~caps
        self.chains[popcount(caps)] += 1
        self.hash = ((self.hash ^ mv) * 0x100000001B3) & 0xFFFFFFFFFFFFFFFF  # FNV, to spot repeated games
        self.log("%c%d-%c%d caps=%09x" % (ord("a") + src % W, src // W + 1, ord("a") + dst % W, dst // W + 1, caps))

    def is_over(self):
        return self.loser >= 0 or self.round >= self.max_ply

    def finish(self):
        for i in range(2):
            if i != self.loser:
                self.players[i].score = popcount(self.bb[i]) + popcount(self.bb[i] & self.kings)

    def as_text(self, seat):
        out = ""
        for i in range(NSQ):
            out += ".xo??XO"[(self.bb[0] >> i & 1) | (self.bb[1] >> i & 1) << 1 | (self.kings >> i & 1) << 2]
            if i % W == W - 1:
                out += "\n"
        return out

    def stats(self):
        return {"multi_jumps": sum(self.chains[2:]), "kings": bin(self.kings).count("1"), "sig": self.hash & 0xFF}


@Leapers.strategy
def default(game, me, options, chance):
    best, best_v = 0, -(1 << 30)
    i = 0
    while i < len(options):
        dst = options[i] >> TO_SHIFT & SQ_MASK
        v = popcount(options[i] >> CAP_SHIFT) << 4
        v += 4 * (dst % W in (0, W - 1)) + 8 * (RANK[me.seat] >> dst & 1) + chance.between(0, 5)
        if v > best_v:
            best, best_v = i, v
        i += 1
    return options[best]
