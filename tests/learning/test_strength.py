"""Self-play finds the known best play of small games, each of which needs another of its abilities."""

from typing import NamedTuple

import pytest
from support import ROOT, need_c_compiler

from playbench import Deck, Game
from playbench.bots.factory import BotSpec
from playbench.bots.selfplay.bot import SelfPlayBot
from playbench.learning.selfplay.training import Budget, train
from playbench.loader.job import make_job
from playbench.playtest.result import standings
from playbench.playtest.runner import RunOptions, open_runner
from playbench.workers.batch import BatchOptions, LoadedJob, play_batch
from playbench.workers.progress import Reporter


def learned(game, games, mode="never", **options):
    job = make_job(game, bots="random", **options)
    with open_runner([job], {}, RunOptions(workers=1, mode=mode), Reporter(quiet=True)) as runner:
        bot = train(job, runner, Budget(games=games)).bot
    assert (runner.is_compiled, runner.reporter.notices) == (mode == "always", [])
    return job, bot


def share_of_wins(job, bot, rival=None):
    own = BotSpec("selfplay", SelfPlayBot, {"learned": bot})
    job = job.with_bots([own, *[job.bot_spec(rival) if rival else own] * (job.players - 1)])
    return standings(job, play_batch(LoadedJob(job), range(300), BatchOptions()).tally)[1][0].win_share


class Card(NamedTuple):
    suit: str
    rank: int


class Trump(Game):
    """Beat the card on the table, in its suit. There are too many cards to learn each pair."""

    seats = 1

    def play_round(self):
        deck, me = Deck(self, [Card(suit, rank) for suit in "abc" for rank in range(60)]), self.players[0]
        self.trick = [deck.pull(lambda card: 10 < card.rank < 50)]
        suit, rank = self.trick[0]
        cards = [
            deck.pull(lambda card: card.suit == suit and card.rank > rank),
            deck.pull(lambda card: card.suit != suit),
        ]
        cards.append(deck.pull(lambda card: card.suit == suit and card.rank < rank))
        me.score = me.choose("play", self.chance.shuffled(cards)) == cards[0]

    def is_over(self):
        return self.round == 1

    def is_won(self):
        return self.players[0].score == 1


def test_it_relates_an_option_to_the_table():
    assert share_of_wins(*learned(Trump, 500)) > 0.95


class Tightrope(Game):
    """Ten right steps in a row win. Random play does that once in 59,049 games."""

    seats = 1
    has_fallen = False

    def play_round(self):
        self.wind = self.chance.pick(["left", "right", "none"])
        self.has_fallen = self.players[0].choose("lean", ["left", "right", "none"]) != self.wind

    def is_over(self):
        return self.has_fallen or self.round == 10

    def is_won(self):
        return not self.has_fallen


def test_it_learns_a_game_that_random_play_never_wins():
    assert share_of_wins(*learned(Tightrope, 1200)) == 1


class Pennies(Game):
    def play_round(self):
        first, second = self.choose_together("show", ["heads", "tails"]).values()
        self.players[first != second].score = 1

    def is_over(self):
        return self.round == 1


@Pennies.strategy
def always(game, me, side="heads"):
    return side


def test_it_mixes_where_it_could_be_read():
    job, bot = learned(Pennies, 20_000)
    assert [share_of_wins(job, bot, f"always:{side}") for side in ("heads", "tails")] == pytest.approx(
        [0.5] * 2, abs=0.15
    )


def test_native_code_learns_the_same_bot_from_values_of_every_kind():
    need_c_compiler()
    jumble = ROOT / "tests/learning/games/jumble.py"
    (_, plain), (_, native) = learned(jumble, 40), learned(jumble, 40, "always")
    assert native.to_bytes() == plain.to_bytes()
    assert len(plain.keys) > 500
