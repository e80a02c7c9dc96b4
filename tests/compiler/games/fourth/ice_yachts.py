"""Ice Yachts, a race of two laps around a frozen lake.

Each round the wind is rolled, and the skippers, leader first, trim their sails to change speed and then move that
far. Every stretch of ice entered has its say: bends and thin ice punish speed, snow slows you, and a gust pushes you
on. A yacht whose runners are worn out must stop for a round to mend them. The yacht farthest past the line wins.
"""

from abc import ABC, abstractmethod
from typing import Optional

from playbench import Game, Player, Track, param, tracked


class Capsized(Exception):
    """The yacht goes over and its move ends."""

    def __init__(self, damage: int):
        super().__init__(f"capsized for {damage} damage")
        self.damage = damage


class Ice(ABC):
    limit: Optional[int] = None

    @abstractmethod
    def enter(self, game: "IceYachts", yacht: "Yacht") -> None: ...

    def too_fast(self, speed: int) -> int:
        return 0 if self.limit is None else max(0, speed - self.limit)

    def __str__(self) -> str:
        return type(self).__name__.lower()


class Clear(Ice):
    def enter(self, game, yacht):
        pass


class Snow(Ice):
    def enter(self, game, yacht):
        yacht.speed -= 1


class Gust(Ice):
    def enter(self, game, yacht):
        yacht.speed += game.wind // 2


class Bend(Ice):
    def __init__(self, limit: int):
        self.limit = limit

    def enter(self, game, yacht):
        excess = self.too_fast(yacht.speed)
        if excess > 2:
            raise Capsized(2)
        yacht.runners -= excess


class ThinBend(Bend):
    def __init__(self, limit: int, risk: float = 0.25):
        super().__init__(limit)
        self.risk = risk

    def enter(self, game, yacht):
        super().enter(game, yacht)
        if self.too_fast(yacht.speed) and game.chance.happens(self.risk):
            raise Capsized(1)


LEGEND = {"-": Clear(), "*": Snow(), ">": Gust(), "(": Bend(4), "<": Bend(3), "~": ThinBend(4)}
LAKE = "---->---(--*----~--->-----<--*--"


class Yacht(Player):
    speed: int = tracked(0, low=0, high=8)
    runners: int = tracked(5, low=0, high=5)
    sailed: int = 0
    spills: int = 0


class IceYachts(Game[Yacht]):
    seats = range(2, 7)
    usual_seats = 4
    laps: int = param(2, low=1)
    wind: int = 0

    def setup(self) -> None:
        self.lake = Track(list(LAKE), loop=True, pawns=self.players)

    def play_round(self) -> None:
        self.wind = self.chance.pick([1, 2, 3], weights=[2, 3, 1])
        self.players.sort(key=lambda yacht: (-yacht.sailed, -yacht.speed))
        for yacht in self.players:
            if yacht.runners == 0:
                yacht.speed, yacht.runners = 0, 3
                continue
            shelter = len(self.lake.pawns_on(position=(self.lake.position(yacht) + 1) % len(LAKE))) > 0
            yacht.speed += yacht.choose("trim", range(-2, self.wind + shelter + 1))
            try:
                self.sail(yacht)
            except Capsized as spill:
                self.announce(yacht, str(spill))
                yacht.runners -= spill.damage
                yacht.speed = 0
                yacht.spills += 1

    def sail(self, yacht: Yacht) -> None:
        for _ in range(yacht.speed):
            mark = self.lake.move(yacht, 1)
            yacht.sailed += 1
            LEGEND[mark].enter(self, yacht)

    def is_over(self) -> bool:
        return self.round >= 60 or max(yacht.sailed for yacht in self.players) >= self.laps * len(LAKE)

    def finish(self) -> None:
        for yacht in self.players:
            yacht.score = yacht.sailed

    def evaluate(self, seat: int) -> float:
        yacht = self.find_player(seat)
        return yacht.sailed + yacht.runners / 2

    def stats(self) -> dict:
        return dict(spills=[yacht.spills for yacht in self.players])


@IceYachts.strategy
def flat_out(game, me, options):
    return options[-1]


@IceYachts.strategy
def lookout(game, me, options, nerve=1):
    for trim in reversed(options):
        speed = min(8, me.speed + trim)
        ahead = (LEGEND[game.lake.space(me, ahead=n)] for n in range(1, speed + 1))
        wear = sum(ice.too_fast(speed) for ice in ahead if isinstance(ice, Bend))
        if wear <= min(nerve, me.runners - 1):
            return trim
    return options[0]
