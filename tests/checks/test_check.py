"""`check` against planted faults, and against sound games that might be mistaken for faulty ones."""

import textwrap

import pytest

import playbench
from playbench.checks.hooks import check_drawing
from playbench.loader.job import make_job
from playbench.workers.batch import LoadedJob

CARD_GAME = """
import random, time
{globals}

class Planted(Game):
    seats = 3

    def prepare(self, book):
        self.cards = list(range(12))

    def setup(self):
        self.deck = Deck(self, self.cards)
        for player in self.players:
            player.hand = Hand(player)
            self.deck.deal(player.hand, 3)

    def is_over(self):
        return self.round == 2

    def play_round(self):
        first, second, third = self.players
{body}
        for player in self.players:
            player.score += player.hand.play(player.choose("card", player.hand))
{strategy}
"""


def check(write, body="pass", strategy="", top="", games=30):
    body, strategy = textwrap.indent(textwrap.dedent(body), " " * 8), textwrap.dedent(strategy)
    return playbench.check(write(CARD_GAME.format(body=body, strategy=strategy, globals=top)), games)


FAULTS = {
    "crash": ("first.score = 1 // (first.hand[0] % 4)", "random play", "playbench replay game.py"),
    "random module": ("first.score = random.randint(1, 6)", "globals", "Python's `random` module"),
    "global": ("SEEN.append(1)", "globals", "the global `SEEN`"),
    "class attribute": ("Planted.plays = getattr(Planted, 'plays', 0) + 1", "globals", "Planted.plays"),
    "prepared data": ("self.cards.reverse(); self.cards.append(50)", "globals", "self.cards"),
    "clock": ("first.score = time.time_ns()", "same seed, same game", "seat 0's score"),
    "set order": ("first.choose('tree', list({'ash', 'elm', 'fir', 'oak', 'yew'}))", "set order", "sorted("),
    "generator": ("self.turns = (player for player in self.players)", "replay equals direct play", "generator"),
    "derived attribute": ("second.best = max(second.hand)", "secrets", "seat 1's best"),
    "swapped hands": ("first.hand, second.hand = second.hand, first.hand", "secrets", "Hand.pass_along(player.hand"),
    "options": ("first.choose('steal', second.hand, secret=True)", "secrets", "the offer in 'steal'"),
    "picture": ("setattr(self, 'as_text', lambda seat: str(list(third.hand)))", "secrets", "as_text()"),
    "local card": (
        "top = max(second.hand)\nfirst.choose('guess', [0, 1])\nsecond.hand.reveal()\nthird.score += top",
        "secrets",
        "`top`",
    ),
    "asked only if held": (
        "if 5 in second.hand and second.choose('react', ['show', 'pass']) == 'show':\n    second.hand.reveal(5)",
        "secrets",
        "is asked 'react' depends on a secret",
    ),
    "local roll": ("die = self.chance.roll()\nfirst.score += die * first.choose('dare', [0, 1])", "secrets", "`die`"),
    "underscore": (
        "self._trap = self.chance.roll(2)\nfirst.score += first.choose('door', [1, 2]) == self._trap",
        "secrets",
        "`_trap`",
    ),
    "secret answer in the open": ("first.bid = first.choose('bid', [1, 2, 3], secret=True)", "secrets", "seat 0's bid"),
    "sealed bids that are never shown": (
        "bids = self.choose_together('bid', [1, 2, 3], secret=True)\nmax(bids, key=bids.get).score += 1",
        "secrets",
        "a secret answer to 'bid'",
    ),
    "open answer": (
        "first.hand.give(first.choose('pass', first.hand), second.hand)\nself.deck.deal(first.hand)",
        "secrets",
        "secret=True",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_fails_the_right_check_with_a_pointer(write, fault):
    body, name, pointer = FAULTS[fault]
    checkup = check(write, body, top="SEEN = []")
    assert next(check for check, outcome in checkup.outcomes.items() if outcome != "passed") == name, checkup
    assert not checkup.ok
    assert pointer in repr(checkup)


SOUND = {
    "open luck": "self.die = self.chance.roll()\nself.upcard = self.deck.draw()\nfirst.choose('dare', [0, 1])",
    "announced roll": "die = self.chance.roll()\nself.announce(die)\nfirst.score += die * first.choose('dare', [0, 1])",
    "stale variable": "for _ in range(3):\n    die = self.chance.roll()\n    first.score = max(first.score, die)",
    "cut and reshuffle": "self.cut = self.deck.draw() % 2\nself.deck.shuffle_in(50)\nself.deck.deal(third.hand)",
    "announced hint": "self.evens = sum(card % 2 == 0 for card in second.hand)\nself.announce(self.evens, 'evens')",
    "revealed": "second.hand.reveal()\nself.best = max(second.hand)",
    "joint pass": """
        passed = self.choose_together('pass', lambda player: player.hand, secret=True)
        for player, card in passed.items():
            player.hand.give(card, self.player_after(player).hand)
    """,
    "joint reveal, resolved in turn": """
        for player, card in self.choose_together('show', lambda player: player.hand).items():
            player.score += player.choose('double', [1, 2]) * player.hand.play(card)
            self.deck.shuffle_in(card)
            self.deck.deal(player.hand)
    """,
    "sealed bid": """
        self.bid = Secret(first, first.choose('bid', [1, 2, 3], secret=True), among=[1, 2, 3])
        second.score += second.choose('guess', [1, 2, 3]) == self.bid.reveal()
    """,
    "cup": """
        self.cup = Dice(first, 2, hidden=True)
        guess = second.choose('guess', range(2, 13))
        self.cup.reveal()
        second.score += guess == self.cup.total()
    """,
    "draft": "Hand.pass_along(player.hand for player in self.players)",
    "set as options": "first.choose('tree', {'ash', 'elm', 'fir', 'oak', 'yew'})",
}


@pytest.mark.parametrize("game", SOUND)
def test_a_sound_game_passes(write, game):
    checkup = check(write, SOUND[game], games=15)
    assert (checkup.findings, checkup.ok) == ([], True)


def test_a_hand_that_is_drawn_face_up_gets_a_warning(write):
    checkup = check(write, "first.spare = Hand(first, self.deck.draw_many(1))", games=5)
    assert (checkup.ok, [finding.problem.split("`")[1] for finding in checkup.findings]) == (True, ["player.spare"])


def test_a_strategy_that_uses_the_games_luck_is_named(write):
    strategy = "@Planted.strategy\ndef lucky(game, me, options):\n    return game.chance.pick(options)"
    checkup = check(write, "self.die = self.chance.roll(100)", strategy)
    assert checkup.outcomes["replay equals direct play"] == "failed"
    assert "The strategy 'lucky' must only look" in repr(checkup)


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        ("self.secret_number = self.chance.roll()", "`secret_number` is a plain attribute"),
        ("self.word = Secret(second, 'owl')", "among="),
    ],
)
def test_what_may_be_meant_is_only_a_warning(write, body, warning):
    checkup = check(write, body, games=5)
    assert checkup.ok
    assert warning in repr(checkup)


def test_a_misspelt_resolver_is_noticed_though_no_game_reaches_it(write):
    write("name,resolver\nSalve,Heal\nRock,\nElixir,haal\n", "cards.csv")
    rules = write("""
        class Potions(Game):
            workbook = "cards.csv"

            def prepare(self, book):
                self.cards = book.records("Cards")

            def is_over(self):
                return self.round == 1

            def play_round(self):
                self.resolve(self.cards[0])

            def resolve_heal(self, card):
                self.players[0].score += 1
    """)
    checkup = playbench.check(rules, 2)
    [finding] = checkup.findings
    assert (checkup.ok, finding.is_warning) == (True, True)
    assert finding.problem.startswith("Elixir needs a method resolve_haal(")
    assert "heal" in finding.problem


def test_bots_of_ones_own_are_checked_in_place_of_the_strategies(write):
    game = write(CARD_GAME.format(body="", strategy="", globals=""))
    write(
        """
        PLAYED = []

        def honest(game, me, options):
            return max(options)

        def peeker(game, me, options):
            return options[max(game.player_after(me).hand, default=0) % len(options)]

        def hoarder(game, me, options):
            PLAYED.append(options[0])
            return options[0]
        """,
        "rivals.py",
    )
    [peeking] = playbench.check(game, 5, bots="rivals.py:honest,rivals.py:peeker,hard").findings
    assert "'rivals.py:peeker' answers 'card' differently" in peeking.problem
    [hoarding] = playbench.check(game, 5, bots="rivals.py:hoarder").findings
    assert "the global `PLAYED`" in hoarding.problem


SHOOTING = """
import math
from playbench import PhaseSpace, Picture

class Shooting(Game):
    seats = 1

    def is_over(self):
        return self.round == 2

    def play_round(self):
        self.players[0].score += self.players[0].choose_within("shot", {{"angle": (0, 90), "force": (0, 1)}})["force"]

    def picture(self, seat):
        picture = Picture(100, 100)
        {drawing}
        return picture

@PhaseSpace.of(Shooting, "shot")
def shots(game, me):
    return PhaseSpace(lambda angle, force: math.sin(angle) * force, batches={batches})
"""


@pytest.mark.parametrize(
    ("drawing", "batches", "failed", "pointer"),
    [
        ("picture.aim(0, 0)", False, None, ""),
        ("picture.aim(0, 0)", True, "random play", "batches=False"),
        ("picture.circle(0, 0, 1 - self.round)", False, "drawing", "game.py, line 16"),
        ("picture.circle(0, 0, 1, fill='grass', stroke='Teal')", False, None, "no colour called 'grass'"),
        ("picture.aim(0, 0, power='froce')", False, None, "Did you mean 'force'?"),
    ],
)
def test_the_picture_and_the_phase_space_are_tried_too(write, drawing, batches, failed, pointer):
    checkup = playbench.check(write(SHOOTING.format(drawing=drawing, batches=batches)), 2)
    assert next((name for name, outcome in checkup.outcomes.items() if outcome != "passed"), None) == failed
    assert pointer in repr(checkup)
    assert bool(checkup.findings) == bool(pointer)


DRAWN = """
from playbench import Picture

class Drawn(Game):
    seats = range(2, 4)
    streak: int = 0

    def play_round(self):
        self.mover = self.players[self.round % 2]
        self.streak = self.streak + 1 if self.mover.choose("go", [0, 1, 2]) == 2 else 0

    def is_over(self):
        return self.round == 50

    def {hook}(self, seat):
        return {drawing}

@Drawn.strategy
def keen(game, me):
    return 2
"""


@pytest.mark.parametrize(
    ("hook", "drawing", "pointer"),
    [
        ("as_text", "self.mover.name", "'mover'"),
        ("as_text", "str(1 / (self.round - 43))", "ZeroDivisionError"),
        ("picture", "Picture(1, 1 / (self.round != 43 or seat == 0))", "ZeroDivisionError"),
        ("as_text", "['one line', 'another']", "must return one string, not a list"),
        ("picture", "'<svg/>'", "must return a Picture or None, not a str"),
    ],
    ids=["before round 1", "late", "another seat", "lines", "text for a picture"],
)
def test_a_drawing_that_would_fail_in_a_replay_or_at_a_table_fails_the_check(write, hook, drawing, pointer):
    job = make_job(write(DRAWN.format(hook=hook, drawing=drawing)), bots="random")
    [finding] = check_drawing(LoadedJob(job), games=1, seconds=1)
    assert pointer in finding.problem
    assert finding.place.startswith("game.py, line")


@pytest.mark.parametrize(
    ("drawing", "pointer"), [("'ab'[seat]", "With 3 players"), ("str(1 / (self.streak - 50))", "all 'keen'")]
)
def test_the_games_of_each_size_of_table_and_each_strategy_are_drawn(write, drawing, pointer):
    checkup = playbench.check(write(DRAWN.format(hook="as_text", drawing=drawing)), 1)
    assert checkup.outcomes["drawing"] == "failed"
    assert pointer in checkup.findings[0].problem
