"""What the benchmarks of self-play share: their options, getting a bot, and playing it."""

import argparse
import os
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from timing import percent

import playbench
from playbench.bots.selfplay.learned import LearnedBot
from playbench.core.chance import Chance, game_key
from playbench.core.game import Game
from playbench.core.referee import Bot, Referee
from playbench.learning.selfplay.library import TrainingPlan
from playbench.learning.selfplay.versions import rules_version
from playbench.loader.job import Job, make_job
from playbench.playtest.result import Result
from playbench.playtest.runner import RunOptions
from playbench.workers.progress import Reporter
from playbench.workers.when_to_compile import COMPILE_MODES

FULL_GAMES = Path(__file__).parent / "full_games"
DRAFTING, ENGINE_BUILDER = str(FULL_GAMES / "drafting.py"), str(FULL_GAMES / "engine_builder.py")
FRESH_SEED = 1000
"""A bot is judged on the games of its own seed plus this. It has learned from none of them."""


def make_parser(description: str, seeds: list[int]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seeds", type=int, nargs="+", default=seeds, help="of the learning (default: %(default)s)")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=float, help="of work to learn for, if not the default budget")
    budget.add_argument("--games", type=int, help="to learn from, instead")
    parser.add_argument("--evaluation", type=int, metavar="GAMES", help="the games of each match, if not the usual")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--compile", choices=COMPILE_MODES, default="always")
    return parser


def parse_with_names(parser: argparse.ArgumentParser, known: Iterable[str]) -> argparse.Namespace:
    """Parse the command line, whose `names` may be any of those known."""
    known = list(known)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"only these, of: {', '.join(known)}")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"there is no {unknown[0]!r}. There are: {', '.join(known)}")
    return options


@dataclass(frozen=True)
class Learning:
    """A learned bot, and what it took to get it."""

    bot: LearnedBot
    cost: str
    """The seconds by the clock and of CPU, with start-up and builds, unless it came from the cache."""
    notices: list[str]


@dataclass(frozen=True)
class Learner:
    """The bot `selfplay` for one game and seed, at the command line's budget."""

    game: str | type[Game]
    seed: int
    options: argparse.Namespace
    data: Path | None = None

    @property
    def name(self) -> str:
        budget = [f"{key}={value}" for key in ("minutes", "games") if (value := getattr(self.options, key))]
        return ":".join(["selfplay", *budget, f"seed={self.seed}"])

    @property
    def run_options(self) -> RunOptions:
        return RunOptions(self.options.workers, mode=self.options.compile)

    def job(self, bot: str | None = None) -> Job:
        """Return a job with this bot, or another, in every seat."""
        return make_job(self.game, bots=bot or self.name, seed=FRESH_SEED + self.seed, data=self.data)

    def plan(self) -> TrainingPlan:
        job = self.job()
        return TrainingPlan.of(job, rules_version(job), job.requests[0].settings, None)

    def is_cached(self) -> bool:
        return self.plan().path.exists()

    def learn(self) -> Learning:
        """Learn as a run does on first use, without the assessment and the explanation of `playbench learn`."""
        was_cached, reporter = self.is_cached(), Reporter(quiet=True)
        began, cpu = time.perf_counter(), sum(os.times()[:4])
        bot = self.job().requests[0].learned(self.run_options, reporter)
        seconds = f"{time.perf_counter() - began:.0f} s, CPU {sum(os.times()[:4]) - cpu:.0f} s"
        return Learning(bot, "cached" if was_cached else seconds, reporter.notices)

    def against(self, rival: str, games: int) -> Result:
        """Play the bot against a table of one rival, in each seat by turns."""
        return self.run([self.name, *[rival] * (self.job("random").players - 1)], games)

    def run(self, bots: list[str], games: int) -> Result:
        """Play `games` games, unless the command line gave another number."""
        result = playbench.run(
            self.game,
            self.options.evaluation or games,
            bots=bots,
            seed=FRESH_SEED + self.seed,
            data=self.data,
            rotate=True,
            workers=self.options.workers,
            compile=self.options.compile,
            quiet=True,
        )
        if not result.complete and not result.failed:  # a run swallows Ctrl-C
            raise KeyboardInterrupt
        return result


def play_here(job: Job, bots: list[Bot], games: int) -> Iterable[tuple[Game, int]]:
    """Play in this process, in plain Python, with the bots rotated. Yield each game, and the first bot's seat in it."""
    factory = job.factory()
    for index in range(games):
        seat = index % len(bots)
        referee = Referee(job.source.game_class, bots[-seat:] + bots[:-seat])
        referee.play(game := factory.new_game(Chance(game_key(job.seed, index)), referee))
        yield game, seat


def remarks(*parts: Learning | Result) -> str:
    """Return what went amiss in learning or in playing: failed games, and fallbacks to plain Python."""
    notes = [notice for part in parts for notice in part.notices]
    for result in (part for part in parts if isinstance(part, Result)):
        notes += [f"{one.games:,} games failed at {one.place}: {one.message}" for one in result.failures]
    return " ".join(dict.fromkeys(notes))


def format_share(share: float, interval: tuple[float, float]) -> str:
    return f"{percent(share)} ({percent(interval[0])[:-1]}\N{EN DASH}{percent(interval[1])[:-1]})"
