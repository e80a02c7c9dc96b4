"""One command's experiments on a game: who plays, how many games it can afford, and their samples."""

import math
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from playbench.balance.findings import Finding, Report
from playbench.balance.stats import Estimate, Numbers
from playbench.bots.factory import BotSpec
from playbench.core.chance import game_key
from playbench.core.declarations import strategies
from playbench.core.errors import InputError, command_line
from playbench.core.serialize import to_plain
from playbench.learning.selfplay.library import cache_path, store
from playbench.loader.defaults import DEFAULT_MINUTES
from playbench.loader.failures import Failure
from playbench.loader.find_game import GameArgument
from playbench.loader.job import Bots, Job, make_job, parse_bots, preferred_bot, require_whole
from playbench.playtest.cost import measure_cost
from playbench.playtest.result import count_ties, failures_of
from playbench.playtest.runner import GivenUpError, Runner, RunOptions, open_runner
from playbench.workers.batch import BatchOptions
from playbench.workers.progress import Reporter
from playbench.workers.tally import Distribution, StatKey, Tally
from playbench.workers.tasks import Task, TaskResults

_SECONDS_A_MINUTE = 160.0
"""The seconds of plain play that two cores get through in a minute, if they compile the rules meanwhile."""
_MIN_GAMES, _ABSOLUTE_MIN_GAMES = 20, 4
_MAX_MINUTES = 10_000

_MAX_ENTRANTS = 20

TRAINING_COST = 2
"""A game that a bot learns from takes this many times as long as one that it only plays."""
TRIAL_GAMES = 8
"""The games to try first where all may fail, since one that never ends costs as much as a great many."""
MEND_FAILURES = "Mend the games that fail, since they might have gone either way."
BRIEF_ROWS = BatchOptions(rows=True, tally=False)


class NoTimeError(Exception):
    """An experiment would overrun the budget. It says what budget would do."""


@dataclass(frozen=True)
class Budget:
    """How many games a study can afford."""

    minutes: float = DEFAULT_MINUTES
    games: int | None = None
    """The most games for any one measurement."""
    questions: int = 0
    """If given, the time is to be kept even for a slow game, and so many questions share it."""
    share: float = 1.0
    """The share of the minutes that it is to take."""

    def __post_init__(self) -> None:
        if not 0 < self.minutes <= _MAX_MINUTES:
            raise InputError(f"--minutes must be more than 0 and at most {_MAX_MINUTES:,}, not {self.minutes:g}.")
        if self.games is not None:
            require_whole("games", self.games, minimum=2)

    @property
    def seconds(self) -> float:
        return self.share * self.minutes * _SECONDS_A_MINUTE

    @property
    def advice(self) -> str:
        """The advice for a question that the budget has left open."""
        return f"More games may settle it: raise {'--games' if self.games else '--minutes'}."

    def affords(self, part: float, cost: float) -> int:
        """Return how many games a `part` of the time pays for, at a `cost` in seconds each."""
        return int(part * self.seconds / cost)

    def size(self, part: float, cost: float, enough: int) -> int:
        """Return a round number of games to play. `enough` of them will do for a study of one minute."""
        min_games = max(_ABSOLUTE_MIN_GAMES, min(_MIN_GAMES, self._max_overrun / cost))
        games = int(max(min_games, min(self.affords(part, cost), enough * max(self.minutes, 1))))
        games = round(games, 1 - int(math.log10(games)))
        return min(games, self.games or games)

    def size_or_skip(self, part: float, cost: float, enough: int) -> int:
        """Return the `size`, or raise `NoTimeError` if that would be a mere handful of games."""
        seconds = min(_MIN_GAMES, self.games or _MIN_GAMES) * cost
        if seconds > max(part * self.seconds, self._max_overrun):
            minutes = math.ceil(seconds / max(part, 1 / self.questions) / _SECONDS_A_MINUTE)
            raise NoTimeError(f"It takes --minutes {minutes} at the least.")
        return self.size(part, cost, enough)

    @property
    def _max_overrun(self) -> float:
        """The seconds to which an experiment may overrun its part, rather than have too few games."""
        return max(self.minutes, 1) * _SECONDS_A_MINUTE / self.questions if self.questions else math.inf


# Who plays


def make_study_job(game: GameArgument, bots: Bots, **options: Any) -> Job:
    """Make a job as `run` does, except that any strategy of the game's own is preferred to random play."""
    job = make_job(game, bots=bots, **options)
    return (
        job if parse_bots(bots) else job.with_bots([job.bot_spec(preferred_bot(job.source.game_class))] * job.players)
    )


def can_adapt(bot: BotSpec) -> bool:
    """Return whether a bot is self-play's, and has been fixed so that a study can train it on."""
    return bot.built_in is not None and any(request.is_fixed for request in bot.requests)


def job_and_entrants(game: GameArgument, bots: Bots, **options: Any) -> tuple[Job, list[BotSpec]]:
    """Return a job of the first bot, and the strategies to compare: the `bots` if several, or else the game's."""
    named = parse_bots(bots)
    job = make_study_job(game, named[:1], **options)
    entrants = list({spec.label: spec for spec in map(job.bot_spec, named)}.values()) or job.bots[:1]
    for spec in _fair_strategies(job) if len(named) < 2 else ():
        if not any(replace(spec, label=known.label) == known for known in entrants):  # one under two names
            entrants.append(spec)
    if len(entrants) > _MAX_ENTRANTS:
        raise InputError(f"{len(entrants)} bots are too many to compare. Name up to {_MAX_ENTRANTS} with --bots.")
    return job, entrants


def _fair_strategies(job: Job) -> list[BotSpec]:
    return [spec for spec in map(job.bot_spec, strategies(job.source.game_class)) if not spec.is_oracle]


# Samples


class Sample:
    """Games side by side in arrays, so that two samples on the same seeds can be subtracted game by game.

    Each array has a row for each game. A game that failed is NaN throughout: it is never a draw.
    """

    def __init__(self, results: TaskResults, par: float | None = None, games: int = 0) -> None:
        """Lay out so many `games`, played or not. Where nobody can lose, to beat the score `par` counts as a win."""
        self.job = results.task.job
        self.results = results
        self.games = games or len(results.task.games)
        self._par = par
        self._rows = sorted((rows for rows in results.rows if rows.indexes), key=lambda rows: rows.indexes[0])
        self._finished = [index - results.task.games.start for rows in self._rows for index in rows.indexes]

    @property
    def finished(self) -> int:
        return len(self._finished)

    @cached_property
    def scores(self) -> Numbers:
        """The scores, with a column for each seat."""
        seats = range(self.job.players)
        return np.column_stack([self._spread([x for rows in self._rows for x in rows.scores[seat]]) for seat in seats])

    @cached_property
    def signed_scores(self) -> Numbers:
        """The scores, turned so that higher is better."""
        return -self.scores if self.job.source.game_class.lowest_wins else self.scores

    @cached_property
    def sides(self) -> Numbers:
        """How many rival sides split the win."""
        return self._spread([sides for rows in self._rows for sides in rows.sides])

    @cached_property
    def wins(self) -> Numbers:
        """The shares of the win, with a column for each seat."""
        if self._par is not None:
            return np.heaviside(self.signed_scores - self._par, 0.5).astype(float)
        winners = [bits for rows in self._rows for bits in rows.winners]
        won = [self._spread([bits >> seat & 1 for bits in winners]) for seat in range(self.job.players)]
        shares: Numbers = np.column_stack(won) / np.maximum(self.sides, 1)[:, None]
        return shares

    def seats_of(self, entrant: int) -> Any:
        """Return an index that picks, from an array by game and seat, the entrant's value in each game."""
        games = np.arange(self.games)
        turns = (games + self.results.task.games.start) * self.job.rotate
        return games, (entrant + turns) % self.job.players

    def wins_of(self, entrant: int) -> Numbers:
        won: Numbers = self.wins[self.seats_of(entrant)]
        return won

    @property
    def keys(self) -> list[StatKey]:
        return list(dict.fromkeys(key for rows in self._rows for key in rows.columns))

    def column(self, key: StatKey) -> list[Any]:
        """Return a statistic's value in each game: a number, a text or None."""
        values = [None] * self.games
        given = (value for rows in self._rows for value in rows.columns.get(key) or [None] * len(rows.indexes))
        for game, value in zip(self._finished, given, strict=True):
            values[game] = value
        return values

    @property
    def notes(self) -> dict[int, Any]:
        """The observer's note on each game that finished."""
        return {game: note for game, note in self.results.notes.items() if not np.isnan(self.sides[game])}

    def _spread(self, values: list[Any]) -> Numbers:
        spread = np.full(self.games, np.nan)
        spread[self._finished] = values
        return spread


def tallied_wins(tally: Tally, players: int) -> tuple[Numbers, list[int]]:
    """Return each way in which games ended, as a row of the seats' wins; and how many ended so."""
    verdicts = sorted(tally.verdicts.items())
    wins = [[(bits >> seat & 1) / max(sides, 1) for seat in range(players)] for (_, bits, sides), _ in verdicts]
    return np.array(wins).reshape(-1, players), [games for _, games in verdicts]


def tie_share(tally: Tally) -> Estimate:
    tied = count_ties(tally)
    return Estimate.share([1, 0], [tied, tally.finished - tied]).allowing_for(tally.failed, 0, 1)


def average(values: Distribution) -> Estimate:
    return Estimate(values.mean(), values.deviation() / math.sqrt(values.count), values.count)


def seat_edges(wins: Numbers, counts: Any = 1, failed: int = 0) -> list[Estimate]:
    """Return how much more each seat wins than the average seat, whoever would have won the `failed` games."""
    even, has_teams = 1 / wins.shape[1], np.any(wins.sum(axis=1) > 1 + 1e-9)
    edges = (Estimate.gap(edges, counts) for edges in (wins - wins.mean(axis=1, keepdims=True)).T)
    return [edge.allowing_for(failed, even - 1 if has_teams else -even, 1 - even) for edge in edges]


def is_contest(wins: Numbers, sides: Any) -> bool:
    """Return whether the players were ever rivals, rather than winning and losing together."""
    return bool(np.any(np.ptp(wins, axis=1) > 0) or np.any(np.asarray(sides) > 1))


# The study


class ExperimentFailure(NamedTuple):
    """A failure, and the job in which it was met."""

    failure: Failure
    job: Job


class BalanceStudy:
    """One command's experiments on a game: playing them, costing them, and noting what went wrong on the way."""

    def __init__(self, job: Job, runner: Runner, budget: Budget, tolerance: float) -> None:
        self.job = job
        self.runner = runner
        self.reporter = runner.reporter
        self.budget = budget
        self.tolerance = tolerance
        """A difference between win shares that is too small to mind."""
        self.speedup = 1.0
        """How many times as many games the budget buys as it would in plain Python."""
        self.games = 0
        self.bots: dict[str, BotSpec] = {}
        """All the bots that have played, by label."""
        self.failures: list[ExperimentFailure] = []
        self.findings: list[Finding] = []
        self._costs: dict[tuple[str, int], float] = {}
        self._fingerprint = job.fingerprint()
        self._began = time.perf_counter()

    def self_play_job(self, bot: BotSpec, players: int = 0) -> Job:
        """Return the job in which one bot takes every seat."""
        return replace(self.job, bots=[bot] * (players or self.job.players), rotate=False)

    def with_fresh_seed(self, job: Job, number: int = 0) -> Job:
        """Return a job on another seed, to confirm what was picked out for doing well on its own."""
        return replace(job, seed=game_key(job.seed, 2**62 + number) % 10**9)

    def adapted(self, job: Job, games: int, *, keep: bool = False) -> Job:
        """Return a job whose self-play bot has trained on in so many of its games: the first bot, if that is steered.

        To `keep` it in the cache lets its games be replayed.
        """
        from playbench.learning.selfplay.adapting import adapt  # which loads numba

        request = next(request for bot in job.bots for request in bot.requests if request.is_fixed)
        with self.reporter.waiting("Training the bot on"):
            bot = adapt(job, self.runner, request.learned(), games)
        file = cache_path(bot.digest) if keep else None
        if file:
            store(bot, file, self.reporter)
        bots = [spec.with_requests(lambda old: old.fixed_to(bot, file) if old == request else old) for spec in job.bots]
        return job.with_bots([bots[0], *job.bots[1:]] if job.steers else bots)

    def cost(self, job: Job) -> float:
        """Return the seconds of the budget that one game of a job takes."""
        return self.plain_cost(job) / self.speedup

    def plain_cost(self, job: Job) -> float:
        """Return the seconds of the budget that one game of a job takes, if it must be played in Python."""
        return sum(self._cost_of_bot(bot, job.players) for bot in job.bots) / job.players

    def consider_compiling(self, seconds: float) -> None:
        """Have the rules compiled, if that pays for games that cost so many `seconds` in all."""
        self.runner.consider_compiling(seconds * self.speedup)

    def play(
        self, jobs: Sequence[Job], games: range, batch_options: BatchOptions, *, is_trial: bool = False
    ) -> list[TaskResults]:
        """Play the same `games` of each job."""
        return self.play_tasks([TaskResults(Task.of(job, games, batch_options)) for job in jobs], is_trial=is_trial)

    def samples(self, jobs: Sequence[Job], games: int, par: float | None = None) -> list[Sample]:
        return [Sample(results, par) for results in self.play(jobs, range(games), BRIEF_ROWS)]

    def play_tasks(self, all_results: list[TaskResults], *, is_trial: bool = False) -> list[TaskResults]:
        """Play the task of each of the results. Failures in a trial, such as of an odd parameter, are not reported."""
        before = sum(results.played for results in all_results)
        try:
            self.runner.play_tasks(all_results)
        except GivenUpError:
            is_trial = False
            raise
        finally:
            self.games += sum(results.played for results in all_results) - before
            self.bots |= {bot.label: bot for results in all_results for bot in results.task.job.bots}
            for results in () if is_trial else all_results:
                job = results.task.job
                self.failures += (ExperimentFailure(failure, job) for failure in failures_of(job, results.tally))
        return all_results

    def merge(self, other: "BalanceStudy") -> None:
        self.games += other.games
        self.failures += other.failures
        self.bots |= other.bots

    def command(self, name: str, *options: object, leave_out: Collection[str] = ()) -> str:
        """Return a command line about the same game and data; empty if none can reach the game."""
        job = self.job
        changes = {key: value for key, value in job.changes.items() if key not in leave_out}
        words = [
            "playbench",
            name,
            job.source.argument,
            *map(str, options),
            *replace(job, changes=changes).command_options(),
        ]
        return command_line(words) if job.source.argument else ""

    def report(self, command: str, **more: Any) -> Report:
        return Report(
            command=command,
            game=self.job.source.name,
            players=self.job.players,
            bots=[bot.title for bot in self.job.bots],
            seed=self.job.seed,
            rules=self._fingerprint,
            params=to_plain(self.job.settings),
            games=self.games,
            failed=sum(incident.failure.games for incident in self.failures),
            complete=self.runner.is_complete,
            compiled=self.runner.is_compiled,
            elapsed_s=time.perf_counter() - self._began,
            notices=self.reporter.notices,
            findings=list(map(self._finish, self.findings)),
            **more,
        )

    def _finish(self, finding: Finding) -> Finding:
        """Return a finding with its bots' titles. If games failed, more games alone may never settle it."""
        advice = finding.advice
        if self.failures:
            advice = advice.replace(self.budget.advice, f"{MEND_FAILURES} {self.budget.advice}")
        return replace(finding, bots=list(map(self._title, finding.bots)), advice=advice)

    def _title(self, bot: str) -> str:
        return self.bots[bot].title if bot in self.bots else bot

    def _cost_of_bot(self, bot: BotSpec, players: int) -> float:
        if (bot.label, players) not in self._costs:
            self._costs[bot.label, players] = measure_cost(self.runner, self.self_play_job(bot, players))
        return self._costs[bot.label, players]


@contextmanager
def open_study(
    jobs: Sequence[Job],
    identity: dict[str, Any],
    run_options: RunOptions,
    budget: Budget,
    tolerance: float,
    reporter: Reporter,
) -> Iterator[BalanceStudy]:
    """Open a study of the first job. Ctrl-C, or games that keep failing, end the block early and incomplete."""
    require_tolerance(tolerance)
    with open_runner(jobs, identity, run_options, reporter) as runner:
        yield BalanceStudy(jobs[0], runner, budget, tolerance)


def mostly_fails(results: TaskResults) -> bool:
    return results.tally.failed > results.played / 2


def require_tolerance(tolerance: float) -> None:
    if not 0 < tolerance <= 0.2:
        raise InputError(f"--tolerance is a share of the wins up to 20%, such as 0.02 or 2%, not {tolerance:g}.")
