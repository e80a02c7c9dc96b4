"""Lost Luggage, a deduction game.

There is a tag for every mix of three colours, three kinds of bag and two sizes. One tag is put face down:
that is the lost bag. The rest are dealt evenly, and any left over lie face up.

On your turn, ask a rival how many of their tags have one or two features that you name. They answer aloud.
If you named two, they must also show you those tags. Then you may claim the lost bag. The right claim wins
at once, and after a wrong one you only answer questions. If all but one have claimed wrongly, that one wins.
"""

from collections import namedtuple
from itertools import combinations, product

from playbench import Deck, Game, Hand, Player

FEATURES = {
    "colour": ("red", "green", "tan"),
    "kind": ("trunk", "satchel", "hatbox"),
    "size": ("small", "large"),
}

Tag = namedtuple("Tag", FEATURES)
Clue = namedtuple("Clue", "asker asked words number")

TAGS = [Tag(*mix) for mix in product(*FEATURES.values())]
QUESTIONS = [(word,) for words in FEATURES.values() for word in words]
for first, second in combinations(FEATURES.values(), 2):
    QUESTIONS.extend(product(first, second))


def matching(tags, words):
    return [tag for tag in tags if all(word in tag for word in words)]


class Porter(Player):
    fooled = False


class LostLuggage(Game[Porter]):
    seats = (3, 4)

    def setup(self):
        self.deck = Deck(self, TAGS)
        self.lost = Hand(self)
        self.deck.deal(self.lost)
        each, spare = divmod(len(self.deck), len(self.players))
        for player in self.players:
            player.hand = Hand(player)
            self.deck.deal(player.hand, each)
        self.face_up = self.deck.draw_many(spare)
        self.clues = []
        self.finder = None

    def searching(self):
        return [player for player in self.players if not player.fooled]

    def play_round(self):
        for player in self.players:
            if player.fooled:
                continue
            self.question(player)
            if player.choose("ready", [False, True]):
                self.claim(player)
            if self.finder or len(self.searching()) == 1:
                return

    def question(self, player):
        seat, words = player.choose("ask", list(product([p.seat for p in self.opponents(player)], QUESTIONS)))
        rival = self.find_player(seat)
        found = matching(rival.hand, words)
        self.announce(rival, "has", len(found), " ".join(words))
        self.clues.append(Clue(player.seat, seat, words, len(found)))
        if found and len(words) == 2:
            rival.hand.peek(player, *found)

    def claim(self, player):
        tag = player.choose("claim", TAGS)
        if tag in self.lost:
            self.lost.reveal()
            self.finder = player
        else:
            self.announce(player, "is wrong about", tag)
            player.fooled = True

    def is_over(self):
        return self.finder is not None or len(self.searching()) == 1 or self.round >= 20

    def winners(self):
        return [self.finder] if self.finder else self.searching()

    def ending(self):
        if self.finder:
            return "found"
        return "last porter left" if len(self.searching()) == 1 else "the train left"


def suspects(game, me):
    """The tags that may yet be the lost one, going by the answers so far."""
    unseen = set(TAGS) - set(me.hand) - set(game.face_up)
    heard = {}
    for _, asked, words, number in game.clues:
        if asked != me.seat:
            heard.setdefault(words, {})[asked] = number
    left = set(unseen)
    for words, numbers in heard.items():
        group = set(matching(unseen, words))
        if sum(numbers.values()) == len(group):
            left -= group
        elif len(numbers) == len(game.players) - 1:
            left &= group
    return sorted(left)


@LostLuggage.strategy(name="methodical", decision="ask")
def pick_question(game, me, options):
    left = suspects(game, me)
    asked = {(clue.asked, clue.words) for clue in game.clues}
    split = {words: abs(len(matching(left, words)) - len(left) / 2) for words in QUESTIONS}
    return min(
        (option for option in options if option not in asked), key=lambda o: (split[o[1]], o[1]), default=options[0]
    )


@LostLuggage.strategy(name="methodical", decision="ready")
def feel_ready(game, me, doubt=1):
    return len(suspects(game, me)) <= doubt


@LostLuggage.strategy(name="methodical", decision="claim")
def name_bag(game, me, chance):
    return chance.pick(suspects(game, me))
