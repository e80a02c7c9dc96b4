"""Near Miss: find your rival's password from how many edits away each guess is, or how many letters line up."""

from functools import cache, lru_cache

from playbench import Game, Player, Secret, param

WORDS = tuple(
    """
    bran brand bread break cream crane crate dream drain grain grate great
    plane plant plate rain slant stare steam strain stream trade train tread
    """.split()
)


@cache
def edits(a, b):
    """The fewest insertions, deletions and swaps of a letter that turn a into b."""
    if not a or not b:
        return len(a) + len(b)
    if a[0] == b[0]:
        return edits(a[1:], b[1:])
    return 1 + min(edits(a[1:], b), edits(a, b[1:]), edits(a[1:], b[1:]))


def thread(a, b):
    """The length of the longest run of letters, gaps allowed, that both words have."""
    memo = {}

    def go(i, j):
        if i == len(a) or j == len(b):
            return 0
        if (i, j) not in memo:
            memo[i, j] = 1 + go(i + 1, j + 1) if a[i] == b[j] else max(go(i + 1, j), go(i, j + 1))
        return memo[i, j]

    return go(0, 0)


@lru_cache(maxsize=4096)
def clue(kind, guess, word):
    return edits(guess, word) if kind == "edits" else thread(guess, word)


@cache
def suspects(clues):
    """The words that fit a tuple of (kind, guess, answer)."""
    if not clues:
        return WORDS
    *earlier, (kind, guess, answer) = clues
    return tuple(word for word in suspects(tuple(earlier)) if word != guess and clue(kind, guess, word) == answer)


def split(words, kind, guess):
    if not words:
        return {}
    head, *tail = words
    groups = split(tail, kind, guess)
    if head == guess:
        return groups
    answer = clue(kind, guess, head)
    return {**groups, answer: (head,) + groups.get(answer, ())}


@cache
def effort(words, kind, guess, depth):
    """The expected number of guesses, this one included."""
    return 1 + sum(len(group) * plan(group, depth - 1)[0] for group in split(words, kind, guess).values()) / len(words)


@cache
def plan(words, depth):
    if len(words) == 1 or depth == 0:
        return (len(words) + 1) / 2, words[0], "edits"
    return min((effort(words, kind, guess, depth), guess, kind) for guess in words for kind in ("edits", "thread"))


@cache
def prize(guesses):
    """Prizes fall down the Fibonacci numbers: 13, 8, 5, 3, 2, 1, 1."""
    return 1 if guesses >= 6 else prize(guesses + 1) + prize(guesses + 2)


class Sleuth(Player):
    password: Secret[str]
    clues: tuple = ()
    tries: list[int] = []


class NearMiss(Game[Sleuth]):
    seats = range(2, 5)
    passwords: int = param(3, low=1)
    patience: int = param(7, low=1)

    def interrogate(self, player, rival, attempt=1):
        if attempt > self.patience:
            return None
        guess = player.choose("guess", [word for word in WORDS if all(word != old for _, old, _ in player.clues)])
        if guess == rival.password.value:
            self.announce(player, "cracks it with", guess)
            return attempt
        self.announce(player, "misses")
        kind = player.choose("clue", ["edits", "thread"], about=guess)
        answer = clue(kind, guess, rival.password.value)
        self.announce(rival, "answers", answer)
        player.clues += ((kind, guess, answer),)
        return self.interrogate(player, rival, attempt + 1)

    def play_round(self):
        for player in self.players:
            rival = self.player_after(player)
            rival.password = Secret(rival, among=WORDS)
            player.clues = ()
            if (attempts := self.interrogate(player, rival)) is not None:
                player.score += prize(attempts)
                player.tries.append(attempts)
            self.log("the word was", rival.password.reveal())

    def is_over(self):
        return self.round == self.passwords

    def stats(self):
        tries = sum((player.tries for player in self.players), [])
        return {"cracked": [len(player.tries) for player in self.players], "quickest": min(tries, default=None)}


@NearMiss.strategy
def default(game, me, decision, options, depth=2):
    _, guess, kind = plan(suspects(me.clues) or WORDS, depth)
    wanted = guess if decision == "guess" else kind
    return wanted if wanted in options else options[0]
