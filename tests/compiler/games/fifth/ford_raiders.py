"""Ford Raiders, a skirmish on hexes.

Each side has two spearmen, a slinger and a rider. The sides take turns to use one fresh unit, which moves
and may then attack, until all have acted. Woods cost two to enter, block a slinger's sight and give cover.
An attack rolls the unit's dice, and each 4 or more is a wound, or each 5 or more against cover. A rider that
has moved three or more rolls an extra die, except against spearmen.

A fallen enemy is two points, and each ford that you hold at the end of a round is one. The game ends when a
side has twelve points or no units, or after six rounds.
"""

from dataclasses import dataclass
from operator import attrgetter
from typing import ClassVar, Optional

from playbench import Board, Game, Player, param

Hex = tuple[int, int]

MAP = """
..w.#...
...=..w.
.w..=...
...#.w..
..w.=...
""".split()


@dataclass(eq=False)
class Unit:
    name: str
    at: Hex
    wounds: int = 0
    fresh: bool = True

    speed: ClassVar[int] = 2
    health: ClassVar[int] = 3
    dice: ClassVar[int] = 2

    def __bool__(self) -> bool:
        return self.wounds < self.health

    def can_hit(self, target: "Unit", board: Board) -> bool:
        return target.at in board.neighbours(self.at)

    def dice_against(self, target: "Unit", moved: float) -> int:
        return self.dice


class Spearman(Unit):
    health = 4
    dice = 3


class Slinger(Unit):
    health = 2

    def can_hit(self, target: Unit, board: Board) -> bool:
        if target.at not in board.within(board.point(self.at), 3.01):
            return False
        return board.sees(self.at, target.at, blocked=lambda space: board[space] == "w")


class Rider(Unit):
    speed = 4

    def dice_against(self, target: Unit, moved: float) -> int:
        charging = moved >= 3 and not isinstance(target, Spearman)
        return super().dice_against(target, moved) + int(charging)


class Captain(Player):
    units: list[Unit] = []

    def unit(self, name: str) -> Optional[Unit]:
        return next((unit for unit in self.units if unit.name == name), None)


class FordRaiders(Game[Captain]):
    goal: int = param(12)
    ARMY = ((Spearman, 1), (Slinger, 2), (Spearman, 3), (Rider, 4))

    def prepare(self, book) -> None:
        self.board = Board.hexes(MAP, costs={"w": 2})
        self.fords = [space for space in self.board if self.board[space] == "="]

    def setup(self) -> None:
        for player, column in zip(self.players, (0, len(MAP[0]) - 1), strict=True):
            player.units = [kind(f"{kind.__name__} {row}", (column, row)) for kind, row in self.ARMY]

    @property
    def everyone(self) -> list[Unit]:
        return sum((player.units for player in self.players), [])

    def play_round(self) -> None:
        for unit in self.everyone:
            unit.fresh = True
        while any(map(attrgetter("fresh"), self.everyone)) and all(p.units for p in self.players):
            for player in self.players:
                if names := [unit.name for unit in player.units if unit.fresh]:
                    unit = player.unit(player.choose("unit", names))
                    assert unit is not None
                    self.activate(player, unit)
        for player in self.players:
            player.score += len({unit.at for unit in player.units}.intersection(self.fords))
        self.players.reverse()

    def activate(self, player: Captain, unit: Unit) -> None:
        [enemy] = self.opponents(player)
        taken = {other.at for other in self.everyone if other is not unit}
        reach = self.board.reach(unit.at, unit.speed, blocked=taken)
        unit.at = player.choose("move", reach, about=unit.name)
        unit.fresh = False
        targets = {foe.name: foe for foe in enemy.units if unit.can_hit(foe, self.board)}
        if not targets:
            return
        target = targets[player.choose("attack", list(targets))]
        needed = 5 if self.board[target.at] == "w" else 4
        rolls = [self.chance.roll() for _ in range(unit.dice_against(target, reach[unit.at]))]
        target.wounds += sum(roll >= needed for roll in rolls)
        self.announce(unit.name, "rolls", rolls, "against", target.name)
        if not target:
            enemy.units.remove(target)
            player.score += 2

    def is_over(self) -> bool:
        return self.round == 6 or any(p.score >= self.goal or not p.units for p in self.players)

    def stats(self) -> dict[str, object]:
        return {"survivors": {p.seat: len(p.units) for p in self.players}}


@FordRaiders.strategy(name="holder", decision="move", otherwise="random")
def to_the_fords(game: FordRaiders, me: Captain, options: list[Hex]) -> Hex:
    return min(options, key=lambda space: min(game.board.distance(space, ford) for ford in game.fords))


@FordRaiders.strategy
def hunter(game, me, decision, options):
    enemy = game.opponents(me)[0]
    if decision == "move" and enemy.units:
        prey = min(enemy.units, key=lambda unit: unit.health - unit.wounds)
        return min(options, key=lambda space: game.board.distance(space, prey.at) - 2 * (space in game.fords))
    if decision == "attack":
        return max(options, key=lambda name: enemy.unit(name).wounds)
    return options[0]
