"""Scrapyard Dash: robots run three programmed orders at a time, racing over belts and pits to the beacons."""

from collections import defaultdict, deque
from dataclasses import dataclass
from enum import Enum, IntFlag, auto

from playbench import Game, param

LEVEL = ["..>..2", ".O....", "...^..", ".1..O.", "..<...", "......"]
OPCODES = {"fwd": (0, 1), "dash": (0, 2), "back": (0, -1), "left": (-1, 0), "right": (1, 0)}


@dataclass(frozen=True)
class Vec2:
    x: int = 0
    y: int = 0

    def __add__(self, other):
        return Vec2(self.x + other.x, self.y + other.y)

    def __mul__(self, k):
        return Vec2(self.x * k, self.y * k)

    def rotated(self, turns):
        return self if turns % 4 == 0 else Vec2(-self.y, self.x).rotated(turns - 1)


TILES = {Vec2(x, y): tile for y, row in enumerate(LEVEL) for x, tile in enumerate(row)}
BELTS = {">": Vec2(1, 0), "<": Vec2(-1, 0), "^": Vec2(0, -1)}
BEACONS = [pos for tag in "12" for pos, tile in TILES.items() if tile == tag]


class Phase(Enum):
    INPUT = auto()
    SIMULATE = auto()
    RESPAWN = auto()


class Flags(IntFlag):
    NONE = 0
    SOLID = 1
    POWERED = 2
    ALIVE = SOLID | POWERED


@dataclass
class Transform:
    pos: Vec2
    facing: Vec2 = Vec2(0, -1)
    flags: Flags = Flags.ALIVE


class Program:
    def __init__(self):
        self.queue = deque()


class World:
    def __init__(self):
        self.components = defaultdict(dict)

    def attach(self, entity, *components):
        for component in components:
            self.components[type(component).__name__][entity] = component

    def get(self, entity, kind):
        return self.components[kind.__name__][entity]

    def query(self, *kinds):
        for entity in self.components[kinds[0].__name__]:
            yield entity, *(self.get(entity, kind) for kind in kinds)


class ScrapyardDash(Game):
    seats = range(2, 5)
    time_limit = param(10)

    def setup(self):
        self.world, self.events, self.wrecks = World(), deque(), 0
        self._listeners = {"moved": [self.on_hazard], "rested": [self.on_beacon]}
        for player in self.players:
            self.world.attach(player.seat, Transform(Vec2(player.seat + 2, 5)), Program())

    def pump(self):
        while self.events:
            name, *args = self.events.popleft()
            for listener in self._listeners.get(name, ()):
                listener(*args)

    def on_hazard(self, entity, body):
        if body.flags & Flags.SOLID and TILES.get(body.pos, "O") == "O":
            body.flags = Flags.NONE
            self.wrecks += 1
            self.announce(self.players[entity], "is wrecked")

    def on_beacon(self, entity, body):
        player = self.players[entity]
        if player.score < len(BEACONS) and body.pos == BEACONS[player.score]:
            player.score += 1

    def push(self, entity, body, delta):
        for other, other_body in self.world.query(Transform):
            if other != entity and Flags.SOLID in other_body.flags and other_body.pos == body.pos + delta:
                self.push(other, other_body, delta)
        body.pos += delta
        self.events.append(("moved", entity, body))

    def update_input(self):
        for register in range(3):
            for player, op in self.choose_together("order", list(OPCODES), about=register).items():
                self.world.get(player.seat, Program).queue.append(op)
        return Phase.SIMULATE

    def update_simulate(self):
        for entity, body, program in self.world.query(Transform, Program):
            turns, speed = OPCODES[program.queue.popleft()]
            body.facing = body.facing.rotated(turns)
            for _ in range(abs(speed)):
                if body.flags & Flags.POWERED:
                    self.push(entity, body, body.facing * (1 if speed > 0 else -1))
                    self.pump()
            if (belt := BELTS.get(TILES.get(body.pos))) is not None:
                self.push(entity, body, belt)
            self.events.append(("rested", entity, body))
            self.pump()
        return Phase.SIMULATE if program.queue else Phase.RESPAWN

    def update_respawn(self):
        for entity, body in self.world.query(Transform):
            if not body.flags:
                self.world.attach(entity, Transform(Vec2(self.chance.between(0, 5), 5)))

    STATES = {Phase.INPUT: update_input, Phase.SIMULATE: update_simulate, Phase.RESPAWN: update_respawn}

    def play_round(self):
        phase = Phase.INPUT
        while phase is not None:
            self.log("enter", phase.name, category="fsm")
            phase = self.STATES[phase](self)

    def is_over(self):
        return self.round >= self.time_limit or any(p.score == len(BEACONS) for p in self.players)

    def stats(self):
        return {"wrecks": self.wrecks}


@ScrapyardDash.strategy
def default(game, me, options, chance):
    def cost(op):
        body, goal = game.world.get(me.seat, Transform), BEACONS[me.score]
        pos, facing = body.pos, body.facing
        for turns, speed in map(OPCODES.get, [*game.world.get(me.seat, Program).queue, op]):
            facing = facing.rotated(turns)
            pos += facing * speed
        gap = goal + pos * -1
        aim = gap.x * facing.x + gap.y * facing.y > 0
        return abs(gap.x) + abs(gap.y) - 0.5 * aim + 9 * (TILES.get(pos, "O") == "O")

    return min(chance.shuffled(options), key=cost)
