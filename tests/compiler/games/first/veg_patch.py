"""Veg Patch: roll the dice and write the numbers in your garden, so that every row goes up."""

from playbench import Dice, Game

ROWS = ["carrots", "beans", "pumpkins"]
points = {0: 0, 1: 1, 2: 3, 3: 6, 4: 10, 5: 16}


class VegPatch(Game):
    seats = range(1, 5)
    usual_seats = 2

    def setup(self):
        self.dice = Dice(self, 3)
        self.weather = "sun"
        self.done = False
        self.sheets = {}
        for p in self.players:
            sheet = {}
            for row in ROWS:
                sheet[row] = []
            sheet["slugs"] = 0
            sheet["cans"] = 2
            sheet["notes"] = ""
            self.sheets[p.name] = sheet

    def play_round(self):
        self.dice.roll()
        a = self.dice.values[0]
        b = self.dice.values[1]
        c = self.dice.values[2]
        if a == b and b == c:
            self.weather = "rain"
        elif a + b + c <= 6:
            self.weather = "frost"
        else:
            self.weather = "sun"
        self.announce("The dice are " + str(a) + ", " + str(b) + " and " + str(c))

        for i in range(len(self.players)):
            p = self.players[i]
            sheet = self.sheets[p.name]
            if self.weather == "rain":
                sheet["cans"] = sheet["cans"] + 1

            # work out everything they could write
            numbers = [a, b, c, a + b, a + c, b + c]
            moves = []
            for row in ROWS:
                if len(sheet[row]) == 5:
                    continue
                if row == "pumpkins" and self.weather == "frost":
                    continue
                last = 0
                if len(sheet[row]) > 0:
                    last = sheet[row][len(sheet[row]) - 1]
                for n in numbers:
                    move = ""
                    if n > last:
                        move = row + " " + str(n)
                    elif n == last and sheet["cans"] > 0:
                        move = row + " " + str(n) + " water"
                    if move != "" and move not in moves:
                        moves.append(move)
            moves.append("slug")

            answer = p.choose("write", moves)
            if answer == "slug":
                sheet["slugs"] += 1
                sheet["notes"] += "x"
                self.log("%s has %d slugs now" % (p.name, sheet["slugs"]))
                if sheet["slugs"] >= 3:
                    self.done = True
            else:
                words = answer.split(" ")
                sheet[words[0]].append(int(words[1]))
                sheet["notes"] += words[0][0].upper()
                if answer.endswith("water"):
                    sheet["cans"] -= 1

            full = True
            for row in ROWS:
                if len(sheet[row]) < 5:
                    full = False
                    break
            if full:
                self.announce("{} has filled the garden!".format(p.name))
                self.done = True

    def is_over(self):
        return self.done

    def finish(self):
        for p in self.players:
            sheet = self.sheets[p.name]
            total = 0
            for key in sheet.keys():
                if key in ROWS:
                    total = total + points[len(sheet[key])]
            for n in sheet["carrots"]:
                if n % 2 == 1:
                    total += 1
            if len(sheet["pumpkins"]) != 0:
                total += int(max(sheet["pumpkins"]) / 2)
            if "BBB" in sheet["notes"]:  # three beans in a row is a beanstalk
                total += 4
            p.score = total + sheet["cans"] - sheet["slugs"] * 3

    def stats(self):
        result = {}
        for row in ROWS:
            result[row + " planted"] = []
            for p in self.players:
                result[row + " planted"].append(len(self.sheets[p.name][row]))
        return result


@VegPatch.strategy
def default(game, me, options):
    best = "slug"
    best_gap = 999
    for option in options:
        if option != "slug":
            row, number = option.split()[:2]
            mine = game.sheets[me.name][row]
            gap = int(number)
            if mine != []:
                gap = gap - mine[-1]
            if "water" in option:
                gap = 1.5
            if gap < best_gap:
                best = option
                best_gap = gap
    return best
