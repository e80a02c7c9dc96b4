"""Snail Mail: race postal snails down the garden path, at the mercy of puddles, birds and gossip."""

import operator

from playbench import Deck, Game, Player, Record, Track, param, tracked

PATH = "S..?.L.~.?..^.?.L~..?.^.~?.L..?.~.F"
LEGEND = {
    "S": "start",
    ".": "path",
    "?": "event",
    "L": "lettuce",
    "~": "puddle",
    "^": "slope",
    "F": "postbox",
}

# gait: (lettuce it costs, how far it goes)
GAITS = {
    "creep": (0, lambda roll: 2),
    "slide": (0, lambda roll: roll(4)),
    "dash": (1, lambda roll: roll(4) + 2),
    "bolt": (3, lambda roll: max(roll(6), roll(6)) + 3),
}

SPACES = {
    "lettuce": lambda g, p: g.feed(p, 2),
    "puddle": lambda g, p: setattr(p, "asleep", True),
    "slope": lambda g, p: g.track.move(p, -2),
    "event": lambda g, p: g.draw_event(p),
}

# who an event falls on
TARGETS = {
    "you": lambda g, p: [p],
    "others": lambda g, p: g.opponents(p),
    "all": lambda g, p: list(g.players),
    "leader": lambda g, p: [max(g.players, key=g.track.position)],
    "last": lambda g, p: [min(g.players, key=g.track.position)],
}
for label, compare in [("ahead", operator.gt), ("behind", operator.lt)]:
    TARGETS[label] = lambda g, p, compare=compare: [
        q for q in g.players if compare(g.track.position(q), g.track.position(p))
    ]


def push(steps):
    return lambda g, p: g.track.move(p, steps)


# name: (copies, target, effect)
EVENTS = {
    "Tailwind": (3, "you", push(3)),
    "Thrush": (2, "leader", push(-4)),
    "Kind child": (2, "last", push(5)),
    "Gossip": (2, "ahead", push(-1)),
    "Slime trail": (2, "behind", push(2)),
    "Compost": (2, "all", lambda g, p: g.feed(p, 1)),
    "Greenfly": (1, "others", lambda g, p: g.feed(p, -(p.lettuce // 2))),
    "Postcard": (3, "you", lambda g, p: setattr(p, "letters", p.letters + 1)),
    "Short cut": (1, "you", lambda g, p: g.track.move(p, p.choose("short cut", [1, 2, 4]))),
}

REPORTS = {
    "letters": lambda g: [p.letters for p in g.players],
    "gap": lambda g: (lambda at: max(at) - min(at))([g.track.position(p) for p in g.players]),
    "events": lambda g: g.events_drawn,
}


class Snail(Player):
    lettuce: int = tracked(2, low=0, high=6)
    letters: int = 0
    asleep: bool = False


class SnailMail(Game[Snail]):
    seats = range(2, 7)
    usual_seats = 4
    letter_value: int = param(2)
    events_drawn = 0

    def setup(self):
        self.track = Track([LEGEND[mark] for mark in PATH], pawns=self.players)
        self.events = Deck(self, [Record(name=name) for name, (copies, *_) in EVENTS.items() for _ in range(copies)])

    def feed(self, snail, leaves):
        snail.lettuce += leaves

    def draw_event(self, snail):
        if len(self.events) == 0:
            self.events.shuffle()
        card = self.events.draw_and_discard()
        self.events_drawn += 1
        _, target, effect = EVENTS[card.name]
        self.announce(snail, "draws", card.name)
        for victim in TARGETS[target](self, snail):
            effect(self, victim)

    def play_round(self):
        for snail in self.players:
            if snail.asleep:
                snail.asleep = False
                self.log(snail, "dries off")
                continue
            gait = snail.choose("gait", [name for name, (cost, _) in GAITS.items() if cost <= snail.lettuce])
            cost, distance = GAITS[gait]
            self.feed(snail, -cost)
            space = self.track.move(snail, distance(self.chance.roll))
            SPACES.get(space, lambda g, p: None)(self, snail)

    def is_over(self):
        return bool(self.track.pawns_on("postbox"))

    def evaluate(self, seat):
        snail = self.find_player(seat)
        return self.track.position(snail) + self.letter_value * snail.letters

    def finish(self):
        for snail in self.players:
            snail.score = self.evaluate(snail.seat) + 3 * (self.track.space(snail) == "postbox")

    def stats(self):
        return {name: measure(self) for name, measure in REPORTS.items()}


HABITS = [
    (lambda g, p: g.track.space(p, ahead=2) == "lettuce", "creep"),
    (lambda g, p: p.lettuce >= 4, "bolt"),
    (lambda g, p: p.lettuce >= 1, "dash"),
    (lambda g, p: True, "slide"),
]


@SnailMail.strategy(name="default", decision="gait", otherwise="random")
def by_habit(game, me):
    return next(gait for applies, gait in HABITS if applies(game, me))
