"""Jam Kitchen: pull fruit from your bag into the pan, stop before the wasps get in, and buy better fruit."""

from playbench import Deck, Game, Player, param

# what things cost at the farm shop
prices = {"apple": 3, "plum": 5, "sugar": 6, "cherry": 8, "lid": 9}


class Cook(Player):
    coins = 0
    pan = []
    times_stung = 0


def count_wasps(pan):
    wasps = 0
    for i in range(0, len(pan)):
        if pan[i].startswith("wasp"):
            wasps = wasps + int(pan[i][-1])  # the number on the end says how many
        elif pan[i] == "lid":
            wasps = wasps - 1
    return wasps


def count_jars(pan):
    jars = 0
    for i in range(0, len(pan)):
        if pan[i] == "apple":
            jars = jars + 1
        elif pan[i] == "plum":
            jars = jars + 2
        elif pan[i] == "cherry":
            jars = jars + 3
        elif pan[i] == "sugar":
            jars = jars + 1 + pan.count("plum")
        else:
            pass
    if "apple" in pan and "plum" in pan and "cherry" in pan:
        jars = jars * 1.5  # mixed fruit bonus!
    return round(jars)


class JamKitchen(Game[Cook]):
    seats = range(2, 5)
    days = param(7)
    wasp_limit = param(5)

    def setup(self):
        for cook in self.players:
            things = ["apple"] * 4 + ["plum"] * 2 + ["wasp1"] * 3 + ["wasp2"] * 2 + ["wasp3"]
            cook.bag = Deck(self, things)

    def play_round(self):
        self.log("Day " + str(self.round) + " of " + str(self.days))
        for cook in self.players:
            stung = False
            keep_going = True
            while keep_going:
                thing = cook.bag.draw()
                cook.pan.append(thing)
                if count_wasps(cook.pan) > self.wasp_limit:
                    stung = True
                    keep_going = False
                elif len(cook.bag) == 0:
                    keep_going = False
                else:
                    answer = cook.choose("again", ["yes", "no"])
                    if answer == "no":
                        keep_going = False

            jars = count_jars(cook.pan)
            if stung:
                cook.times_stung += 1
                cook.coins += int(jars / 2)
                message = "Ouch! " + cook.name + " got stung."
            else:
                cook.score += jars
                cook.coins += jars
                message = cook.name + " made " + str(jars) + " jar"
                if jars != 1:
                    message = message + "s"
            self.announce(message)

            # everything goes back in the bag
            while len(cook.pan) > 0:
                cook.bag.shuffle_in(cook.pan.pop())
            self.go_shopping(cook)

    def go_shopping(self, cook):
        for trip in range(2):
            can_buy = ["nothing"]
            for thing in prices.keys():
                if prices[thing] <= cook.coins:
                    can_buy.append(thing)
            thing = cook.choose("buy", can_buy)
            if thing == "nothing":
                return
            cook.coins = cook.coins - prices[thing]
            cook.bag.shuffle_in(thing)

    def is_over(self):
        if self.round >= self.days:
            return True
        else:
            return False

    def stats(self):
        results = {}
        results["stings"] = []
        total = 0
        for cook in self.players:
            results["stings"].append(cook.times_stung)
            total = total + len(cook.bag)
        results["average bag"] = round(total / len(self.players), 1)
        return results


@JamKitchen.strategy
def default(game, me, decision, options):
    if decision == "again":
        if count_wasps(me.pan) < game.wasp_limit - 1:
            return "yes"
        return "no"
    if decision == "buy":
        best = "nothing"
        best_price = 0
        for thing in options[1:]:
            if prices[thing] > best_price:
                best = thing
                best_price = prices[thing]
        return best
