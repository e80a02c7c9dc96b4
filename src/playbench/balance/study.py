"""One command's experiments on a game: playing them, paying for them, and noting what went wrong on the way."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import filterfalse
from typing import Any, NamedTuple

from playbench.balance.budget import Budget, price_of
from playbench.balance.findings import Finding, Report
from playbench.balance.sample import Sample
from playbench.bots.spec import BotPlan
from playbench.core.chance import game_key
from playbench.core.errors import InputError, command_line
from playbench.core.serialize import legible
from playbench.loader.failures import Failure
from playbench.loader.job import Job
from playbench.playtest.result import failures_of
from playbench.playtest.runner import Bench, GivenUpError, Means, open_bench
from playbench.workers.observers import Effort
from playbench.workers.progress import Reporter
from playbench.workers.state import Wants
from playbench.workers.tasks import Ledger, Order

PROBE = 8
"""The games to try first where all may fail, since one that never ends costs as much as a great many."""
BRIEF_ROWS = Wants(rows=True, tally=False)

_PRICING_SECONDS = 0.03
_MOST_GAMES_PRICED = 40


class Mishap(NamedTuple):
    failure: Failure
    job: Job


class Study:
    def __init__(self, job: Job, bench: Bench, budget: Budget, tolerance: float) -> None:
        self.job = job
        self.bench = bench
        self.reporter = bench.reporter
        self.budget = budget
        self.tolerance = tolerance
        """A difference between win shares that is too small to mind."""
        self.games = 0
        self.bots: dict[str, BotPlan] = {}
        """All that have played, by label."""
        self.mishaps: list[Mishap] = []
        self.findings: list[Finding] = []
        self._uses_library = job.uses_library
        self._prices: dict[tuple[str, int], float] = {}
        self._fingerprint = job.fingerprint()
        self._began = time.perf_counter()

    def table_of(self, bot: BotPlan, players: int = 0) -> Job:
        return replace(self.job, bots=[bot] * (players or self.job.players), rotate=False)

    def afresh(self, job: Job) -> Job:
        """On other luck, to confirm what was picked out for doing well on the study's own."""
        return replace(job, seed=game_key(self.job.seed, 2**62) % 10**9)

    def price(self, job: Job) -> float:
        """The seconds of the budget that a game takes."""
        return sum(self._price_of_table(bot, job.players) for bot in job.bots) / job.players

    def expect(self, seconds: float) -> None:
        """Have the rules compiled, if that pays for games at a price of so many `seconds` in all."""
        self.bench.expect(seconds)

    def play(self, jobs: Sequence[Job], games: range, wants: Wants, *, is_trial: bool = False) -> list[Ledger]:
        """The same `games` of each job."""
        return self.fill([Ledger(Order.of(job, games, wants)) for job in jobs], is_trial=is_trial)

    def samples(self, jobs: Sequence[Job], games: int, par: float | None = None) -> list[Sample]:
        return [Sample(ledger, par) for ledger in self.play(jobs, range(games), BRIEF_ROWS)]

    def fill(self, ledgers: list[Ledger], *, is_trial: bool = False) -> list[Ledger]:
        """Games that fail in a trial, such as of an odd parameter, are not held against the rules."""
        before = sum(ledger.played for ledger in ledgers)
        try:
            self.bench.fill(ledgers)
        except GivenUpError:
            is_trial = False
            raise
        finally:
            self.games += sum(ledger.played for ledger in ledgers) - before
            self.bots |= {bot.label: bot for ledger in ledgers for bot in ledger.order.job.bots}
            if not is_trial:
                self.hold_against_the_rules(ledgers)
        return ledgers

    def hold_against_the_rules(
        self, ledgers: Sequence[Ledger], unless: Callable[[Mishap], bool] = lambda mishap: False
    ) -> None:
        for ledger in ledgers:
            job = ledger.order.job
            self.mishaps += filterfalse(unless, (Mishap(failure, job) for failure in failures_of(job, ledger.tally)))

    def absorb(self, other: "Study") -> None:
        self.games += other.games
        self.mishaps += other.mishaps
        self.bots |= other.bots

    def command(self, name: str, *options: object, leave_out: str = "") -> str:
        """A command line about the same game and data; empty if none can reach the game."""
        job = self.job
        changes = {key: value for key, value in job.changes.items() if key != leave_out}
        words = ["playbench", name, job.source.argument, *map(str, options), *replace(job, changes=changes).setting()]
        return command_line(words) if job.source.argument else ""

    def report(self, command: str, **more: Any) -> Report:
        return Report(
            command=command,
            game=self.job.source.name,
            players=self.job.players,
            bots=[bot.title for bot in self.job.bots],
            seed=self.job.seed,
            rules=self._fingerprint,
            params=legible(self.job.parameters),
            games=self.games,
            failed=sum(mishap.failure.games for mishap in self.mishaps),
            complete=self.bench.is_complete,
            compiled=self.bench.is_compiled,
            elapsed_s=time.perf_counter() - self._began,
            notices=self.reporter.notices,
            findings=[replace(one, bots=[self._title(bot) for bot in one.bots]) for one in self.findings],
            **more,
        )

    def _title(self, bot: str) -> str:
        return self.bots[bot].title if bot in self.bots else bot

    def _price_of_table(self, bot: BotPlan, players: int) -> float:
        if (bot.label, players) not in self._prices:
            light, factor = bot.lightened()
            job = replace(self.table_of(light, players), version="pricing")
            efforts = self._efforts(job, range(1))
            price = price_of(efforts, self._uses_library)
            if efforts and price * 3 < _PRICING_SECONDS:
                efforts += self._efforts(job, range(1, min(_MOST_GAMES_PRICED, int(_PRICING_SECONDS / price))))
            # A bot whose time compiling cannot shorten gives a factor of 0, but it takes that time all the same.
            self._prices[bot.label, players] = price_of(efforts, self._uses_library) * (factor or 1)
        return self._prices[bot.label, players]

    def _efforts(self, job: Job, games: range) -> list[Effort]:
        ledger = Ledger(Order.of(job, games, replace(BRIEF_ROWS, notes="effort")))
        self.bench.fill([ledger])
        return [Effort(*note) for note in ledger.notes.values()]


@contextmanager
def studying(
    jobs: Sequence[Job], purpose: dict[str, Any], means: Means, budget: Budget, tolerance: float, reporter: Reporter
) -> Iterator[Study]:
    """A study of the first job. Ctrl-C, or hopeless rules, end the block early and leave it incomplete."""
    require_tolerance(tolerance)
    with open_bench(jobs, purpose, means, reporter) as bench:
        yield Study(jobs[0], bench, budget, tolerance)


def is_hopeless(ledger: Ledger) -> bool:
    return ledger.tally.failed > ledger.played / 2


def require_tolerance(tolerance: float) -> None:
    if not 0 < tolerance <= 0.2:
        raise InputError(f"--tolerance is a share of the wins up to 20%, such as 0.02 or 2%, not {tolerance:g}.")
