"""Pearl Divers, a push-your-luck game.

On your turn you dive with a lungful of air. Each step down costs a die of air and turns up one find from the bag.
Swim up whenever you like and keep your finds. If your air runs out or you meet a second eel, you drop everything
and get a float, which you can spend later to roll the air die again. First to 50 points ends the game.
"""

from playbench import Game

POINTS = {"shell": 1, "coral": 2, "pearl": 4, "black pearl": 7, "eel": 0, "bubble": 0}
HOW_MANY = [["shell", 8], ["coral", 6], ["pearl", 4], ["black pearl", 1], ["eel", 4], ["bubble", 3]]
START_AIR = 14
GOAL = 50


def make_bag():
    bag = []
    for pair in HOW_MANY:
        for i in range(pair[1]):
            bag.append(pair[0])
    return bag


def count_points(finds):
    total = 0
    for thing in finds:
        total = total + POINTS[thing]
    # Three corals make a necklace.
    if finds.count("coral") >= 3:
        total = total + 5
    return total


class PearlDivers(Game):
    seats = range(2, 6)

    def setup(self):
        self.info = {}
        for p in self.players:
            self.info[p.seat] = {"floats": 0, "busts": 0, "best": None, "chest": []}
        self.finds = []
        self.air = 0

    def play_round(self):
        for p in self.players:
            self.dive(p)

    def dive(self, p):
        mine = self.info[p.seat]
        bag = make_bag()
        self.finds = []
        self.air = START_AIR
        busted = False
        done = False
        while not done:
            roll = self.chance.roll(6)
            if roll >= self.air and mine["floats"] > 0:
                answer = p.choose("float", ["yes", "no"])
                if answer == "yes":
                    mine["floats"] -= 1
                    roll = self.chance.roll(6)
            self.air -= roll
            thing = bag.pop(self.chance.between(0, len(bag) - 1))
            self.finds.append(thing)
            self.log(p.name + " found " + thing + " with " + str(self.air) + " air left")
            if thing == "bubble":
                self.air += 4
            if self.air <= 0 or self.finds.count("eel") == 2:
                busted = True
                done = True
            elif p.choose("dive", ["down", "up"]) == "up":
                done = True

        if busted:
            mine["floats"] += 1
            mine["busts"] += 1
        else:
            points = count_points(self.finds)
            p.score += points
            if mine["best"] is None or points > mine["best"]:
                mine["best"] = points
            for thing in self.finds:
                if "pearl" in thing:
                    mine["chest"].append(thing)

    def is_over(self):
        for p in self.players:
            if p.score >= GOAL:
                return True
        return False

    def finish(self):
        # Whoever has the most pearls gets five more points.
        most = 0
        for seat in self.info:
            if len(self.info[seat]["chest"]) > most:
                most = len(self.info[seat]["chest"])
        for p in self.players:
            if most > 0 and len(self.info[p.seat]["chest"]) == most:
                p.score += 5

    def stats(self):
        busts = []
        for p in self.players:
            busts.append(self.info[p.seat]["busts"])
        return {"busts": busts}


@PearlDivers.strategy
def careful(game, me, decision, air=5):
    if decision == "float":
        return "yes"
    if game.air <= air:
        return "up"
    if "eel" in game.finds and count_points(game.finds) > 8:
        return "up"
    return "down"
