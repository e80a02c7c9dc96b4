"""Heath Fire, a co-operative game.

The wardens must keep a fire from the cottages until the rain comes. Each has three actions a turn: walk, beat out
a flame on or beside their space, or fill their bucket at a pond. A full bucket puts a fire right out. After the
wardens, every fire grows, and one that passes three spreads downwind and burns its space bare. Then sparks start new
fires. Everyone loses if two cottages burn down, and wins if the ninth round ends first.
"""

import heapq
from functools import partial

from playbench import Board, Deck, Game, Player, param

MAP = """
    ..C...~
    .,,..,.
    ~.,C...
    ..,,.,C
    C...~..
"""
WINDS = dict(north=(0, -1), east=(1, 0), south=(0, 1), west=(-1, 0))


class Warden(Player):
    at = (3, 2)
    bucket = True


class HeathFire(Game[Warden]):
    seats = range(1, 5)
    usual_seats = 2
    rain_comes = param(9)
    actions = param(3)

    def prepare(self, book):
        self.heath = Board.squares(MAP.split(), costs={",": 2})
        self.cottages = frozenset(s for s in self.heath if self.heath[s] == "C")
        self.ponds = [s for s in self.heath if self.heath[s] == "~"]

    def setup(self):
        self.sparks = Deck(self, [s for s in self.heath if s not in self.ponds])
        self.fires = {space: 2 for space in self.sparks.draw_many(3)}
        self.burnt = set()
        self.wind = "east"

    def moves(self, warden):
        beside = list(self.heath.neighbours(warden.at))
        yield from (("walk", space) for space in beside if space not in self.fires)
        yield from (("beat", space) for space in [warden.at, *beside] if space in self.fires)
        if warden.at in self.ponds and not warden.bucket:
            yield "fill", warden.at
        yield "rest", warden.at

    def do_walk(self, warden, space):
        warden.at = space

    def do_beat(self, warden, space):
        self.fires[space] -= 3 if warden.bucket else 1
        warden.bucket = False
        if self.fires[space] <= 0:
            del self.fires[space]
            warden.score += 1

    def do_fill(self, warden, space):
        warden.bucket = True

    def do_rest(self, warden, space):
        pass

    def kindle(self, space, heat=1):
        if space not in self.heath or space in self.burnt or space in self.ponds:
            return
        self.fires[space] = self.fires.get(space, 0) + heat
        if self.fires[space] > 3:
            self.fires.pop(space)
            self.burnt.add(space)
            self.log("Space %d,%d burns bare" % space)
            downwind = tuple(a + b for a, b in zip(space, WINDS[self.wind]))
            self.kindle(downwind, heat=2)

    def play_round(self):
        for warden in self.players:
            for _ in range(self.actions):
                verb, space = warden.choose("action", list(self.moves(warden)))
                getattr(self, "do_" + verb)(warden, space)
        if self.chance.happens(1 / 3):
            self.wind = self.chance.pick(list(WINDS))
        for space in sorted(self.fires):
            self.kindle(space)
        for space in self.sparks.draw_many(len(self.players)):
            self.kindle(space, 2 if self.heath[space] == "," else 1)

    def cottages_lost(self):
        return len(self.cottages & self.burnt)

    def is_over(self):
        return self.cottages_lost() >= 2 or self.round >= self.rain_comes

    def is_won(self):
        return self.cottages_lost() < 2

    def ending(self):
        return "rain" if self.is_won() else "cottages lost"

    def stats(self):
        return {"burnt": len(self.burnt), "hottest": max(self.fires.values(), default=0)}


def urgency(game, me, fire):
    return game.fires[fire] + 6 * (fire in game.cottages) - game.heath.distance(me.at, fire)


@HeathFire.strategy
def default(game, me, options):
    by_verb = {}
    for verb, space in options:
        by_verb.setdefault(verb, []).append(space)
    if "fill" in by_verb:
        return "fill", me.at
    worst = heapq.nlargest(2, game.fires, key=partial(urgency, game, me))
    for fire in worst:
        if fire in by_verb.get("beat", ()):
            return "beat", fire
    goal = worst[0] if worst else game.ponds[0]
    try:
        return "walk", min(by_verb["walk"], key=lambda space: game.heath.distance(space, goal))
    except KeyError:
        return options[0]
