"""River Realms: grow a people and climb a tree of inventions, all of which are listed in the spreadsheet."""

import operator
import re

from playbench import Game, Player, param

# Commands that can go in the sheet. Put ; between them.
#   gain 2 food | gain 1 gold per 2 people | roll 6 gold | steal 1 food
#   swap 1 food for 2 gold | rivals lose 1 army | if food >= 6 then (any command)
SIGNS = {">=": operator.ge, ">": operator.gt, "<": operator.lt, "=": operator.eq}
IF_THEN = re.compile(r"if (\w+) *([<>=]+) *(\d+) then (.+)")

JOBS = {
    "Farm": "gain 2 food; gain 1 food per 2 people",
    "Study": "gain 2 science; gain 1 science per 3 people",
    "Settle": "swap 4 food for 1 people",
    "Drill": "swap 2 gold for 2 army",
    "Hire scribes": "swap 3 gold for 5 science",
}


class Realm(Player):
    stock = {"food": 3, "gold": 2, "science": 2, "army": 0, "people": 2, "techs": 0, "score": 0}
    known = []


class RiverRealms(Game[Realm]):
    seats = range(2, 5)
    workbook = "river_realms.csv"
    turns = param(14)

    def prepare(self, book):
        self.rows = book.records("Techs")

    def vlookup(self, name, column):
        for row in self.rows:
            if row.name.lower() == name.strip().lower():
                return getattr(row, column.lower().replace(" ", "_"))
        raise KeyError(f"#N/A: {name} is not in the Name column")

    def run_cell(self, cell, realm):
        stock = realm.stock
        for command in str(cell).lower().split(";"):
            command = command.strip()
            if command == "":
                continue
            words = command.split()
            found = IF_THEN.fullmatch(command)
            if found:
                what, sign, number, then = found.groups()
                if SIGNS[sign](stock[what], int(number)):
                    self.run_cell(then, realm)
            elif words[0] == "gain":
                amount = int(words[1])
                if "per" in words:
                    amount *= stock[words[-1]] // int(words[words.index("per") + 1])
                stock[words[2]] += amount
            elif words[0] == "roll":
                stock[words[2]] += self.chance.roll(int(words[1]))
            elif words[0] == "swap":
                _, pay, paid_in, _, get, got_in = words
                if stock[paid_in] >= int(pay):
                    stock[paid_in] -= int(pay)
                    stock[got_in] += int(get)
            elif words[0] == "steal":
                victim = min(self.opponents(realm), key=lambda rival: rival.stock["army"])
                amount = min(int(words[1]), victim.stock[words[2]])
                victim.stock[words[2]] -= amount
                stock[words[2]] += amount
            elif command.startswith("rivals lose") and words[2].isdigit():
                for rival in self.opponents(realm):
                    rival.stock[words[3]] = max(0, rival.stock[words[3]] - int(words[2]))
            else:
                raise ValueError(f"Check the sheet, I can't read '{command}'")

    def can_learn(self, realm, row):
        needs = [name.strip() for name in row.needs.split("+") if name.strip()]
        return row.name not in realm.known and row.cost <= realm.stock["science"] and set(needs) <= set(realm.known)

    def play_round(self):
        for realm in self.players:
            for name in realm.known:
                self.run_cell(self.vlookup(name, "Every turn"), realm)
            self.run_cell(JOBS[realm.choose("job", list(JOBS))], realm)
            name = realm.choose("learn", [row.name for row in self.rows if self.can_learn(realm, row)] + ["(none)"])
            if name != "(none)":
                realm.stock["science"] -= self.vlookup(name, "Cost")
                realm.stock["techs"] += 1
                realm.known.append(name)
                self.run_cell(self.vlookup(name, "When learnt"), realm)
                self.announce(realm, "learns", name)
            realm.score = realm.stock["score"]
            self.log(realm.name, "\t".join(str(number) for number in realm.stock.values()), category="ledger")

    def is_over(self):
        return self.round == self.turns

    def finish(self):
        for realm in self.players:
            for name in realm.known:
                self.run_cell(self.vlookup(name, "At the end"), realm)
            realm.score = realm.stock["score"] + realm.stock["people"]

    def stats(self):
        pivot = {}
        for row in self.rows:
            heading = f"Era {row.era} techs"
            pivot[heading] = pivot.get(heading, 0) + sum(row.name in realm.known for realm in self.players)
        for column in ["food", "gold", "army"]:
            pivot[column.title()] = [realm.stock[column] for realm in self.players]
        return pivot


@RiverRealms.strategy
def default(game, me, decision, options, chance):
    if decision == "learn":
        return max(chance.shuffled(options[:-1]), key=lambda name: game.vlookup(name, "Era"))
    if me.stock["gold"] >= 3:
        return "Hire scribes"
    return "Settle" if me.stock["food"] >= 8 else "Study"
