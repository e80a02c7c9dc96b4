"""Luck or skill? Or, where the players are not rivals: how hard is it?"""

from dataclasses import dataclass, replace
from itertools import pairwise

from playbench.balance.baseline import Baseline
from playbench.balance.evidence import (
    Evidence,
    Whisker,
    figure,
    gap_span,
    percent,
    points,
    sentences,
    share_of,
    share_span,
    signed,
)
from playbench.balance.findings import Finding, Status
from playbench.balance.stats import Estimate
from playbench.balance.study import BRIEF_ROWS, Sample, tallied_wins
from playbench.bots.registry import default_bot
from playbench.bots.spec import BotSpec
from playbench.playtest.result import failures_of
from playbench.terminal import TableCell, TextTable
from playbench.workers.batch import BatchOptions
from playbench.workers.tasks import Task, TaskResults

SIMULATIONS = (10, 40, 160)

_QUICK_PART, _PLENTY_QUICK = 0.03, 10_000
_SEARCH_PART, _PLENTY_SEARCH = 0.3, 2000
_TRIES = 4
_MIN_SEARCHED = 50
_SECONDS_TO_COPY = 100e-6
_SHARE_IMAGINED = 1.0
"""What a simulation costs, in games: on average half of one is left, and it is played more slowly."""

QUESTION = "Is it luck or skill?"

_LIMIT = 5
"""Skill that gains fewer wins than this many tolerances hardly matters."""
_HARDLY_EVER = 0.05
_NO_SEARCH = "No bot that looks ahead was tried. If that was for want of time, raise --minutes."


@dataclass(frozen=True)
class SkillLevel:
    """One bot among those of rising skill, and its games."""

    bot: BotSpec
    sample: Sample
    simulations: int = 0

    @property
    def wins(self) -> Estimate:
        return Estimate.share(self.sample.wins_of(0))

    @property
    def score(self) -> Estimate:
        return Estimate.of(self.sample.scores[self.sample.seats_of(0)])

    def gain_over(self, other: "SkillLevel") -> Estimate:
        """Return how much more this bot won, on the deals that both played."""
        games = min(self.sample.games, other.sample.games)
        return Estimate.gap(self.sample.wins_of(0)[:games] - other.sample.wins_of(0)[:games])


def heading(ground: Baseline) -> tuple[str, str]:
    """Return the topic and the question."""
    return ("skill", QUESTION) if ground.is_contest else ("difficulty", "How hard is it?")


def ask(ground: Baseline) -> Finding | None:
    rungs = climb(ground, [ground.bot, *ground.entrants])
    if not rungs:
        return None
    judge = _luck_or_skill if ground.is_contest else _difficulty
    status, verdict, advice = judge(ground, rungs)
    is_unsearched = ground.decisions_each > 0 and not rungs[-1].simulations
    if is_unsearched and (fault := ground.search_fault):
        verdict = sentences(
            len(rungs) > 1 and verdict, f"No bot that looks ahead could be tried. {replace(fault, repair='')}"
        )
        advice, is_unsearched = fault.repair, False
    role = f"takes each seat in turn at a table of {ground.bot.label}" if ground.is_contest else "plays every seat"
    return Finding(
        *heading(ground),
        status,
        verdict,
        bots=[rung.bot.label for rung in rungs],
        games=sum(rung.sample.games for rung in rungs),
        advice=advice,
        method=sentences(
            f"Each bot {role}, on the same deals. The bot mcts:N imagines N games before each decision and cannot see "
            "hidden cards, so N stands for how hard a player thinks. People may find what these bots do not.",
            is_unsearched and _NO_SEARCH,
            ground.stand_in,
        ),
        details={"rungs": [{"bot": one.bot.label, "win_share": one.wins, "mean_score": one.score} for one in rungs]},
        _evidence=[_text_table(ground, rungs), *([] if ground.is_contest else _by_count(ground))],
    )


def _luck_or_skill(ground: Baseline, rungs: list[SkillLevel]) -> tuple[Status, str, str]:
    advice = "Unless it is meant as a game of chance, give players choices whose worth they can work out."
    if not ground.decisions_each:
        return "problem", "Luck alone: no player ever has a choice.", advice
    limit, (lowest, *higher) = _LIMIT * ground.study.tolerance, rungs
    gains = {rung.bot.label: rung.gain_over(lowest).among(len(higher)) for rung in higher}
    best = max(higher or rungs, key=lambda rung: rung.wins.low)
    gain = gains.get(best.bot.label, Estimate.gap([]))
    contrast = (
        f"Against opponents who play {ground.bot.label}, the best bot, {best.bot.label}, wins "
        f"{percent(best.wins.value)} and random play {percent(lowest.wins.value)}. On the same deals, that is "
        f"{signed(gain.value)} points ({gap_span(gain)})."
    )
    if any(gain.value > 0 and gain.is_beyond(limit) for gain in gains.values()):
        steps = list(pairwise(rung for rung in rungs if rung.simulations))
        paying = [high for low, high in steps if high.gain_over(low).among(len(steps)).low > 0]
        depth = paying and f"Thinking harder pays, up to {paying[-1].simulations} imagined games at least."
        return "fine", sentences(f"Skill matters. {contrast}", depth), ""
    if rungs[-1].simulations and all(gain.high <= limit for gain in gains.values()):
        return "problem", f"Mostly luck: no bot gains {points(limit)} on random play. {contrast}", advice
    return "inconclusive", f"Too close to call. {contrast if higher else ''}".strip(), ground.study.budget.advice


def _difficulty(ground: Baseline, rungs: list[SkillLevel]) -> tuple[Status, str, str]:
    lowest, best = rungs[0], max(rungs, key=lambda rung: rung.wins.low)
    shown = {rung.bot.label: rung for rung in rungs if rung in (lowest, best) or rung.bot is ground.bot}
    if ground.par is not None:
        scores = ", ".join(f"{figure(rung.score.value)} for {name}" for name, rung in shown.items())
        return "note", f"It is played for a score, which averages {scores}.", ""
    shares = "; ".join(f"{name} wins {share_of(rung.wins)}" for name, rung in shown.items())
    advice = "`playbench tune --target win_share=50%` finds the value of a parameter that gives any chance of winning."
    if lowest.wins.low > 1 - _HARDLY_EVER and lowest.bot.label == "random":
        return "problem", f"It can hardly be lost: {shares}.", advice
    if all(rung.wins.value < _HARDLY_EVER for rung in rungs) and best.wins.high < 2 * _HARDLY_EVER:
        return "problem", f"It can hardly be won, at least by these bots: {shares}.", advice
    rises = best.gain_over(lowest).among(len(rungs)).low > 0
    return "note", f"{'It depends on skill' if rises else 'Skill makes no sure difference'}: {shares}.", ""


def _text_table(ground: Baseline, rungs: list[SkillLevel]) -> TextTable:
    rows: list[list[TableCell]] = [
        [
            rung.bot.label,
            percent(rung.wins.value),
            Whisker(rung.wins),
            share_span(rung.wins),
            figure(rung.score.value),
            f"{rung.sample.finished:,}",
        ]
        for rung in rungs
    ]
    title = f"Wins at a table of {ground.bot.label}" if ground.is_contest else "Wins at each skill"
    return TextTable(["Bot", "Wins", "", "Interval", "Mean score", "Games"], rows, title=title)


def _by_count(ground: Baseline) -> list[Evidence]:
    if len(ground.counts) < 2 or ground.par is not None:
        return []
    rows: list[list[TableCell]] = []
    for count, results in ground.census.items():
        wins, games = tallied_wins(results.tally, count)
        share = Estimate.share(wins[:, 0], games)
        rows.append([str(count), percent(share.value), Whisker(share), share_span(share)])
    return [
        TextTable(
            ["Players", "Wins", "", "Interval"], rows, title=f"Wins of {ground.bot.label} by the number of players"
        )
    ]


# Playing each level


def climb(ground: Baseline, bots: list[BotSpec]) -> list[SkillLevel]:
    """Play random, then `bots`, then search. In a contest each meets the usual bot; else it takes all seats."""
    study, table = ground.study, ground.table
    quick = {bot.label: bot for bot in [table.plan("random"), *bots]}
    seats = 1 if ground.is_contest else table.players
    jobs = [replace(table, rotate=True, bots=[bot] * seats + table.bots[seats:]) for bot in quick.values()]
    games = study.budget.size_or_skip(_QUICK_PART, sum(map(study.price, jobs)), _PLENTY_QUICK)
    rungs = list(map(SkillLevel, quick.values(), study.samples(jobs, games, ground.par)))
    sizes = _search_sizes(ground, seats, games)
    if sizes and not _can_search(ground):
        sizes = {}
    searchers = [table.plan(f"mcts:{simulations}") for simulations in sizes]
    all_results = [
        TaskResults(Task.of(jobs[0].with_bots([bot] * seats + table.bots[seats:]), range(size), BRIEF_ROWS))
        for bot, size in zip(searchers, sizes.values(), strict=True)
    ]
    samples = [Sample(results, ground.par) for results in study.fill(all_results)]
    return [rung for rung in [*rungs, *map(SkillLevel, searchers, samples, sizes)] if rung.sample.finished > 1]


def _can_search(ground: Baseline) -> bool:
    """Return whether search can play: it must know no secret, and every secret must say what else it might be."""
    study, table = ground.study, ground.table
    if ground.search_fault:
        return False
    [results] = study.play([study.table_of(table.plan("mcts:2"))], range(_TRIES), BatchOptions(), is_trial=True)
    if not results.tally.finished:
        first = failures_of(results.order.job, results.tally)[0]
        study.reporter.notify(f"No bot that looks ahead could be tried. {first.message}")
    return bool(results.tally.finished)


def _search_sizes(ground: Baseline, seats: int, most: int) -> dict[int, int]:
    """Return the games for each number of simulations. Each gets twice the time of the last, so half the games."""
    study, table = ground.study, ground.table
    playout = study.price(study.table_of(table.plan(default_bot(table.source.game_class))))
    simulation = seats * ground.decisions_each * (_SECONDS_TO_COPY + _SHARE_IMAGINED * playout)
    for steps in range(len(SIMULATIONS) * bool(simulation), 0, -1):
        parts = {count: _SEARCH_PART * 2**step / (2**steps - 1) for step, count in enumerate(SIMULATIONS[:steps])}
        prices = {count: count * simulation + study.price(table) for count in parts}
        if all(study.budget.affords(parts[count], prices[count]) >= _MIN_SEARCHED for count in parts):
            return {count: min(most, study.budget.size(parts[count], prices[count], _PLENTY_SEARCH)) for count in parts}
    return {}
