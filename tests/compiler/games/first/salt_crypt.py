"""Salt Crypt: go down alone, room by room, and slay the Brine King before your wounds tell."""

from abc import ABC, abstractmethod

from playbench import Game, Player, param, tracked


class Room(ABC):
    def __init__(self, depth):
        self.name = type(self).__name__
        self.depth = depth

    def __repr__(self):
        return f"{self.name} {self.depth}"

    def __lt__(self, other):
        return self.danger < other.danger

    @property
    def danger(self):
        return 0

    @abstractmethod
    def enter(self, game, hero): ...


class Spring(Room):
    def enter(self, game, hero):
        hero.health += 3


class Armoury(Room):
    def enter(self, game, hero):
        hero.experience += 2
        hero.potions += game.chance.happens(0.4)


class Monster(Room):
    vigour, bite = 3, 1

    def __init__(self, depth):
        super().__init__(depth)
        self.wounds = 0

    @property
    def life(self):
        return self.vigour + self.depth // 2 - self.wounds

    @life.setter
    def life(self, value):
        self.wounds += self.life - max(0, value)

    @property
    def danger(self):
        return self.life * self.bite

    def suffer(self, damage):
        self.life -= damage

    def strike(self, game, hero):
        hero.health -= self.bite

    def enter(self, game, hero):
        while self.life and hero.alive:
            move = hero.choose("fight", hero.moves_against(self), about=self.life)
            if move == "flee":
                return self.strike(game, hero)
            if move == "drink":
                hero.drink()
            else:
                self.suffer(game.chance.roll(4) + hero.level)
            if self.life:
                self.strike(game, hero)
        if hero.alive:
            hero.experience += self.bite
            hero.score += self.vigour
            game.announce(hero, "slays", repr(self))


class Armoured:
    def suffer(self, damage):
        super().suffer(max(1, damage - 1))


class Crab(Armoured, Monster):
    vigour = 4


class Leech(Monster):
    bite = 2

    def strike(self, game, hero):
        super().strike(game, hero)
        self.life += game.chance.happens(0.5)


class BrineKing(Armoured, Leech):
    vigour, bite = 14, 3


class Hero(Player):
    health: int = tracked(14, low=0, high=14)
    potions: int = 1
    experience: int = 0

    @property
    def alive(self):
        return self.health > 0

    @property
    def level(self):
        return 1 + self.experience // 5

    def drink(self):
        self.potions -= 1
        self.health += 6

    def moves_against(self, monster):
        return ["attack"] + ["drink"] * bool(self.potions) + ([] if isinstance(monster, BrineKing) else ["flee"])


class SaltCrypt(Game[Hero]):
    ROOMS = (Spring, Armoury, Crab, Leech)
    seats = 1
    floors: int = param(10, low=2)

    @property
    def hero(self):
        return self.players[0]

    @classmethod
    def dig(cls, chance, depth):
        return chance.pick(cls.ROOMS, weights=[1, 1, 3, 3])(depth)

    def play_round(self):
        last = self.round == self.floors
        self.doors = [BrineKing(self.round)] if last else [self.dig(self.chance, self.round) for _ in range(2)]
        room = self.doors[self.hero.choose("door", range(len(self.doors)))]
        self.log("entering", room)
        room.enter(self, self.hero)

    def is_over(self):
        return not self.hero.alive or self.round == self.floors

    def is_won(self):
        return self.hero.alive

    def stats(self):
        return {"level": self.hero.level, "potions left": self.hero.potions}


@SaltCrypt.strategy
def default(game, me, decision, options):
    if decision == "door":
        return game.doors.index(min(game.doors))
    return "drink" if me.health <= 5 and "drink" in options else "attack"
