"""Empty Pockets: match the fruit or the number, and be the first to get rid of all your cards."""

from playbench import Deck, Game, Hand

fruits = ["plum", "lime", "fig", "cherry"]
points = {"nap": 15, "flip": 15, "gift": 20, "jam": 30}


def get_fruit(card):
    return card.split("-")[0]


def get_number(card):
    return card.split("-")[1]


class EmptyPockets(Game):
    seats = range(2, 5)

    def setup(self):
        cards = []
        for fruit in fruits:
            for i in range(1, 8):
                cards.append(fruit + "-" + str(i))
            for special in ["nap", "flip", "gift"]:
                cards.append("%s-%s" % (fruit, special))
        cards = cards + ["any-jam"] * 3
        self.deck = Deck(self, cards)
        self.info = {"fruit": "plum", "number": "1", "turn": 0, "direction": "left", "winner": "nobody"}
        self.counts = {}
        for i in range(len(self.players)):
            self.players[i].hand = Hand(self.players[i])
            self.deck.deal(self.players[i].hand, 6)
            self.counts["player{}_drew".format(i)] = 0
            self.counts["player{}_played".format(i)] = 0

    def next_turn(self):
        if self.info["direction"] == "left":
            self.info["turn"] = self.info["turn"] + 1
        else:
            self.info["turn"] = self.info["turn"] - 1
        if self.info["turn"] >= len(self.players):
            self.info["turn"] = 0
        if self.info["turn"] < 0:
            self.info["turn"] = len(self.players) - 1

    def pick_up(self, player, how_many):
        for i in range(how_many):
            if len(self.deck) == 0:
                self.deck.shuffle()
            if len(self.deck) > 0:
                self.deck.deal(player.hand, 1)
                self.counts[f"player{player.seat}_drew"] += 1
        self.announce("%s picks up %d card(s)" % (player.name, how_many))

    def play_round(self):
        player = self.players[self.info["turn"]]

        # start with all the cards and take out the ones that don't match
        can_play = list(player.hand).copy()
        for card in can_play[:]:
            if card.startswith("any"):
                continue
            if get_fruit(card) != self.info["fruit"] and get_number(card) != self.info["number"]:
                can_play.remove(card)
        choices = []
        for card in can_play:
            if card not in choices:
                choices = choices + [card]
        choices.append("draw")

        answer = player.choose("card", choices)
        if answer == "draw":
            self.pick_up(player, 1)
        else:
            player.hand.discard(answer)
            self.counts["player" + str(player.seat) + "_played"] += 1
            self.info["fruit"] = get_fruit(answer)
            self.info["number"] = get_number(answer)
            self.log("Turn {0:>3}: {1} played {2}".format(self.round, player.name, answer.replace("-", " ").title()))
            if len(player.hand) == 0:
                self.info["winner"] = "player" + str(player.seat)
            elif "jam" in answer:
                self.info["fruit"] = player.choose("fruit", fruits[:])
            elif answer.endswith("flip"):
                if self.info["direction"] == "left":
                    self.info["direction"] = "right"
                else:
                    self.info["direction"] = "left"
            elif answer[-3:] == "nap":
                self.next_turn()
            elif get_number(answer) == "gift":
                self.next_turn()
                self.pick_up(self.players[self.info["turn"]], 2)
        self.next_turn()

    def is_over(self):
        if self.info["winner"] != "nobody" or self.round >= 120:
            return True
        else:
            return False

    def finish(self):
        for player in self.players:
            player.hand.reveal()
            for card in player.hand:
                try:
                    player.score = player.score - int(get_number(card))
                except ValueError:
                    player.score = player.score - points[get_number(card)]

    def ending(self):
        if self.info["winner"] == "nobody":
            return "ran out of time"
        return "player number %s went out" % self.info["winner"][-1]

    def stats(self):
        result = dict(self.counts)
        result["last card"] = f"{self.info['fruit']} {self.info['number']}".upper()
        return result


@EmptyPockets.strategy
def default(game, me, decision, options):
    have = {}
    for card in me.hand:
        if get_fruit(card) in have.keys():
            have[get_fruit(card)] += 1
        else:
            have[get_fruit(card)] = 1
    best = options[0]
    best_score = -100
    for option in list(options):
        if decision == "fruit":
            score = have.get(option, 0)
        elif option == "draw":
            score = -10
        elif option == "any-jam":
            score = -1  # save it for later!
        else:
            score = have[get_fruit(option)]
            if not get_number(option).isdigit():
                score = score + 1.5
        if score > best_score:
            best = option
            best_score = score
    return best
