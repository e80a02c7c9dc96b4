"""Cairn Skirmish: two squads of three units fight on hexes for the cairn in the middle of the moor."""

from abc import ABC, abstractmethod
from functools import cmp_to_key

from playbench import Board, Game, param


class AbstractUnit(ABC):
    def __init__(self, owner, position, health):
        self._owner = owner
        self.position = position
        self.health = health

    def getOwner(self):
        return self._owner

    def getPosition(self):
        return self.position

    def setPosition(self, position):
        self.position = position

    def isAlive(self):
        return self.health > 0

    def takeDamage(self, amount):
        if amount < 0:
            raise ValueError("amount must not be negative: " + str(amount))
        self.health = max(0, self.health - amount)

    def getRange(self):
        return 1

    @abstractmethod
    def getDamage(self, target):
        """Returns the damage that one hit deals to the given target."""

    def __repr__(self):
        return self.__class__.__name__ + "[owner=" + str(self._owner) + ", health=" + str(self.health) + "]"


class Shieldbearer(AbstractUnit):
    def __init__(self, owner, position):
        super().__init__(owner, position, 6)

    def takeDamage(self, amount):
        super().takeDamage(max(1, amount - 1))

    def getDamage(self, target):
        return 2


class Slinger(AbstractUnit):
    def __init__(self, owner, position):
        super(Slinger, self).__init__(owner, position, 4)

    def getRange(self):
        return 2

    def getDamage(self, target):
        return 1 if isinstance(target, Shieldbearer) else 2


class UnitFactory:
    TYPES = (Slinger, Shieldbearer, Slinger)

    @classmethod
    def createSquad(cls, owner):
        squad = []
        for i in range(len(cls.TYPES)):
            squad.append(cls.TYPES[i](owner, (owner * 6, i * 2)))
        return squad


class UnitComparator:
    @staticmethod
    def compare(first, second):
        if first.health != second.health:
            return first.health - second.health
        return second.getRange() - first.getRange()


class CairnSkirmish(Game):
    CAIRN = (3, 2)
    toHit: int = param(3, low=1, high=6)

    def prepare(self, book):
        self.moor = Board.hexes(["...~...", "..#...", ".......", "...#..", "...~..."], costs={"~": 2})

    def setup(self):
        self.units = UnitFactory.createSquad(0) + UnitFactory.createSquad(1)

    def getUnits(self, owner):
        return list(filter(lambda unit: unit.isAlive() and unit.getOwner() == owner, self.units))

    def getUnitAt(self, position):
        for unit in self.units:
            if unit.isAlive() and unit.getPosition() == position:
                return unit
        return None

    def getTargets(self, unit, origin):
        targets = []
        for enemy in self.getUnits(1 - unit.getOwner()):
            if self.moor.distance(origin, enemy.getPosition()) <= unit.getRange():
                if self.moor.sees(origin, enemy.getPosition()):
                    targets.append(enemy.getPosition())
        return targets

    def activate(self, player, unit):
        blocked = [other.getPosition() for other in self.units if other.isAlive() and other is not unit]
        spaces = self.moor.reach(unit.getPosition(), 2, blocked=blocked)
        unit.setPosition(player.choose("move", spaces, about=unit.getPosition()))
        targets = self.getTargets(unit, unit.getPosition())
        if len(targets) == 0:
            return
        target = self.getUnitAt(player.choose("attack", targets))
        assert target is not None, "target must not be null"
        if self.chance.roll(6) >= self.toHit:
            target.takeDamage(unit.getDamage(target))
            self.announce(player, "hits", type(target).__name__)
            if not target.isAlive():
                player.score += 3

    def play_round(self):
        for player in self.players:
            for unit in self.getUnits(player.seat):
                self.activate(player, unit)
        holder = self.getUnitAt(CairnSkirmish.CAIRN)
        if holder is not None:
            self.find_player(holder.getOwner()).score += 1
        self.rotate_players()

    def is_over(self):
        return self.round >= 8 or len(self.getUnits(0)) == 0 or len(self.getUnits(1)) == 0

    def stats(self):
        return {"survivors": [len(self.getUnits(player.seat)) for player in self.players]}


@CairnSkirmish.strategy(name="default", decision="move")
def chooseMove(game, me, options, about):
    unit = game.getUnitAt(about)
    bestSpace, bestValue = None, float("-inf")
    for space in options:
        value = -game.moor.distance(space, CairnSkirmish.CAIRN)
        if len(game.getTargets(unit, space)) > 0:
            value += 3
        if value > bestValue:
            bestSpace, bestValue = space, value
    return bestSpace


@CairnSkirmish.strategy(name="default", decision="attack")
def chooseTarget(game, me, options):
    candidates = list(map(game.getUnitAt, options))
    candidates.sort(key=cmp_to_key(UnitComparator.compare))
    return candidates[0].getPosition()
