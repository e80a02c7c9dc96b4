"""Window Boxes, a roll-and-write game.

One player rolls three dice and everybody uses the same roll. Pick two of the dice, and write their sum
in an empty window of your house, which has four floors of five windows. The numbers on a floor must rise
from left to right. The die you left over says what flower goes in that window. If you cannot or will not
write, you take a cobweb.

The game ends when somebody has four cobwebs or a full house. Each window is a point, each cobweb loses
two, and a full floor gives 6 to those who get there first and 3 later. A full column gives 2, or 5 if it
has every flower. Two windows side by side with the same flower give one more point.
"""

from playbench import Dice, Game, Player, text_table

FLOORS = 4
WINDOWS = 5
FLOWERS = {1: "rose", 2: "rose", 3: "pansy", 4: "pansy", 5: "daisy", 6: "daisy"}


def can_write(floor, place, number):
    if floor[place] != None:
        return False
    for i in range(0, len(floor)):
        if floor[i] == None:
            continue
        if i < place and floor[i]["number"] >= number:
            return False
        if i > place and floor[i]["number"] <= number:
            return False
    return True


def count_points(sheet):
    points = 0
    for floor in sheet["house"]:
        last = ""
        for window in floor:
            if window:
                points = points + 1
                if window["flower"] == last:
                    points = points + 1
                last = window["flower"]
            else:
                last = ""
    for column in zip(*sheet["house"]):
        if None not in column:
            kinds = []
            for window in column:
                if not window["flower"] in kinds:
                    kinds.append(window["flower"])
            if len(kinds) == 3:
                points += 5
            else:
                points += 2
    return points + sum(sheet["prizes"]) - 2 * sheet["cobwebs"]


class Gardener(Player):
    sheet = {}


class WindowBoxes(Game[Gardener]):
    seats = range(2, 6)
    usual_seats = 3

    def setup(self):
        self.dice = Dice(self, 3)
        self.floors_done = []
        for p in self.players:
            house = []
            for i in range(FLOORS):
                house.append([None] * WINDOWS)
            p.sheet = {"house": house, "cobwebs": 0, "prizes": []}

    def moves(self, p):
        result = []
        for spare in sorted(set(self.dice.values)):
            number = self.dice.total() - spare
            for f in range(FLOORS):
                for w in range(WINDOWS):
                    if can_write(p.sheet["house"][f], w, number):
                        result.append((f, w, number, FLOWERS[spare]))
        result.append("cobweb")
        return result

    def play_round(self):
        self.dice.roll()
        answers = self.choose_together("write", self.moves)
        just_done = []
        for p in self.players:
            if answers[p] == "cobweb":
                p.sheet["cobwebs"] += 1
            else:
                f, w, number, flower = answers[p]
                p.sheet["house"][f][w] = {"number": number, "flower": flower}
                if all(p.sheet["house"][f]):
                    if f in self.floors_done:
                        p.sheet["prizes"].append(3)
                    else:
                        p.sheet["prizes"].append(6)
                        just_done.append(f)
            p.score = count_points(p.sheet)
        self.floors_done = self.floors_done + just_done

    def is_over(self):
        for p in self.players:
            if p.sheet["cobwebs"] >= 4 or len(p.sheet["prizes"]) == FLOORS:
                return True
        return False

    def as_text(self, seat):
        lines = []
        for p in self.players:
            rows = []
            for floor in p.sheet["house"]:
                rows.append([str(w["number"]) + w["flower"][0] if w else "" for w in floor])
            lines.append("%s has %d cobwebs" % (p.name, p.sheet["cobwebs"]))
            lines.append(text_table(rows, blank="."))
        return "\n".join(lines)


@WindowBoxes.strategy
def tidy(game, me, options, chance):
    ideal = [3.5, 5.5, 7, 8.5, 10.5]
    best = "cobweb"
    best_miss = 999
    for move in options:
        if move == "cobweb":
            continue
        miss = abs(move[2] - ideal[move[1]])
        miss += me.sheet["house"][move[0]].count(None) * 0.2 + chance.uniform(0, 0.5)
        if miss < best_miss:
            best = move
            best_miss = miss
    return best
