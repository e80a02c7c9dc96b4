"""Word Stairs, a word game.

A three-letter word lies on the table and everyone holds six letters. On your turn, cover one letter with one of
yours to make a word that has not been used, and score that letter. Changing a different position from the last
player adds a point, and a word that is also a word backwards adds two. If you do not play, swap a letter. When
everyone has passed in a row, a new word is laid out. The game ends when the bag is empty.
"""

import re
import string
from collections import defaultdict

from playbench import Deck, Game, Hand, Player

WORDS = """
    bad bag ban bar bat bed beg bet bid big bin bit bog bud bug bun bus but cab can cap car cat cod cog cot cub cup cut
    dab dam den dig dim din dip dog dot dug fan far fat fed fig fin fit fog fun gap gas gel get got gum gun gut had ham
    hat hem hen hid him hip hit hog hop hot hub hug hum hut lab lad lap led leg let lid lip lit log lot mad man map mat
    men met mop mud mug nab nap net nip nod not nut pad pal pan pat peg pen pet pig pin pit pod pot pub pun pup put rag
    ram ran rat red rib rim rip rob rod rot rub rug run sad sap sat set sip sit sob sum sun tab tag tan tap tar ten tin
    tip ton top tub tug wag war was web wed wet wig win wit won
""".split()

TILES = "a6 e5 i5 o5 u4 b3 c2 d3 f1 g4 h2 l2 m3 n4 p4 r3 s3 t6 w1"
BAG = "".join(letter * int(count) for letter, count in re.findall(r"([a-z])(\d+)", TILES))
VALUE = {c: 1 if c in "aeiou" else 2 if BAG.count(c) > 2 else 4 for c in string.ascii_lowercase}


def patterns(word):
    return [f"{word[:i]}_{word[i + 1 :]}" for i in range(len(word))]


def difference(old, new):
    """The position that changed, and the letter that is there now."""
    return next((i, b) for i, (a, b) in enumerate(zip(old, new)) if a != b)


class Speller(Player):
    rack: Hand[str]
    words: list[str] = []


class WordStairs(Game[Speller]):
    seats = range(2, 5)
    RACK = 6

    word = ""
    last_position = None
    passes = 0

    def prepare(self, book):
        self.dictionary = set(WORDS)
        groups = defaultdict(list)
        for word in WORDS:
            for pattern in patterns(word):
                groups[pattern].append(word)
        self.steps = {w: sorted({x for p in patterns(w) for x in groups[p]} - {w}) for w in WORDS}

    def setup(self):
        self.bag = Deck(self, list(BAG))
        self.used = []
        for player in self.players:
            player.rack = Hand(player)
            self.bag.deal(player.rack, self.RACK)
        self.new_word()

    def new_word(self):
        self.word = self.chance.pick([w for w in WORDS if w not in self.used])
        self.used += [self.word]
        self.last_position, self.passes = None, 0

    def points(self, word):
        position, letter = difference(self.word, word)
        return VALUE[letter] + (position != self.last_position) + 2 * (word[::-1] in self.dictionary)

    def play_round(self):
        for player in self.players:
            playable = [
                w.upper()
                for w in self.steps[self.word]
                if w not in self.used and difference(self.word, w)[1] in player.rack
            ]
            answer = player.choose("word", playable + ["-"])
            if answer.isalpha():
                word = answer.lower()
                player.score += self.points(word)
                self.last_position, letter = difference(self.word, word)
                player.rack.play(letter)
                self.announce("{} turns {!r} into {!r}".format(player.name, self.word, word))
                self.word, self.passes = word, 0
                self.used.append(word)
                player.words.append(word)
            else:
                player.rack.discard(player.choose("swap", player.rack))
                self.passes += 1
                if self.passes == len(self.players):
                    self.new_word()
            if len(self.bag):
                self.bag.deal(player.rack)

    def is_over(self):
        return len(self.bag) == 0

    def winners(self):
        def rank(player):
            return player.score, len(player.words)

        best = max(map(rank, self.players))
        return list(filter(lambda player: rank(player) == best, self.players))

    def stats(self):
        return {"initials": [len({w[0] for w in player.words}) for player in self.players]}


@WordStairs.strategy
def wordy(game, me, decision, options):
    if decision == "swap":
        rack = "".join(me.rack)
        return sorted(options, key=lambda c: (rack.count(c), VALUE[c], c), reverse=True)[0]
    *words, skip = options
    return max(words, key=lambda w: game.points(w.lower())) if words else skip
