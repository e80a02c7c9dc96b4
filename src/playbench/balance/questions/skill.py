"""Luck or skill? Or, where the players are not rivals: how hard is it?"""

from dataclasses import dataclass, replace
from itertools import pairwise

from playbench.balance.baseline import Baseline
from playbench.balance.evidence import (
    Evidence,
    Whisker,
    figure,
    percent,
    sentences,
    share_of,
    share_span,
)
from playbench.balance.findings import Finding, Status
from playbench.balance.measure import Measure
from playbench.balance.stats import Estimate, Numbers
from playbench.balance.study import BRIEF_ROWS, Sample, tallied_wins
from playbench.bots.factory import BotSpec
from playbench.bots.registry import default_bot
from playbench.playtest.result import failures_of
from playbench.terminal import TableCell, TextTable
from playbench.workers.batch import BatchOptions
from playbench.workers.tasks import Task, TaskResults

SIMULATIONS = (10, 40, 160)

_QUICK_PART, _ENOUGH_QUICK = 0.03, 10_000
_SEARCH_PART, _ENOUGH_SEARCH = 0.3, 2000
_TRIES = 4
_MIN_SEARCHED = 50
_SECONDS_TO_COPY = 100e-6
_SIMULATION_COST = 1.0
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
    measure: Measure = Measure(0.0)  # noqa: RUF009 (it is frozen)

    @property
    def wins(self) -> Estimate:
        return Estimate.share_of_all(self.sample.wins_of(0))

    @property
    def score(self) -> Estimate:
        return Estimate.of(self.sample.scores[self.sample.seats_of(0)])

    def gain_over(self, other: "SkillLevel") -> Estimate:
        """Return how much more this bot won, on the deals that both played."""
        mine, theirs = self._wins_beside(other)
        return self.measure.gap_of_all(mine - theirs)

    def contrast_with(self, other: "SkillLevel", gain: Estimate) -> str:
        """Put a gain in words, with the two shares that it is the difference of."""
        measure = self.measure
        mine, theirs = (measure.level(measure.mean(wins).value) for wins in self._wins_beside(other))
        unit = "points" if measure.name == "win" else "a game"
        return (
            f"{self.bot.label} {measure.verb} {mine} and {other.bot.label} {theirs} of the same {gain.games:,} deals: "
            f"that is {measure.signed(gain.value)} {unit} ({measure.signed_span(gain)})"
        )

    def _wins_beside(self, other: "SkillLevel") -> tuple[Numbers, Numbers]:
        """Return the wins of both on the deals that both played, with NaN where either's game failed."""
        games = min(self.sample.games, other.sample.games)
        mine, theirs = self.measure.own(self.sample)[:games], self.measure.own(other.sample)[:games]
        return mine + 0 * theirs, theirs + 0 * mine


def heading(baseline: Baseline) -> tuple[str, str]:
    """Return the topic and the question."""
    return ("skill", QUESTION) if baseline.is_contest else ("difficulty", "How hard is it?")


def ask(baseline: Baseline) -> Finding | None:
    learner = [baseline.choice.learner] if baseline.choice and baseline.choice.learner else []
    levels = _play_levels(baseline, [baseline.bot, *baseline.entrants, *learner])
    if not levels:
        return None
    judge = _luck_or_skill if baseline.is_contest else _difficulty
    status, verdict, advice = judge(baseline, levels)
    is_unsearched = baseline.decisions_each > 0 and not _has_shown_skill(baseline) and not levels[-1].simulations
    if is_unsearched and (fault := baseline.lookahead_fault):
        verdict = sentences(
            len(levels) > 1 and verdict, f"No bot that looks ahead could be tried. {replace(fault, repair='')}"
        )
        advice, is_unsearched = fault.repair, False
    role = f"takes each seat in turn at a table of {baseline.bot.label}" if baseline.is_contest else "plays every seat"
    return Finding(
        *heading(baseline),
        status,
        verdict,
        bots=[level.bot.label for level in levels],
        games=sum(level.sample.games for level in levels),
        advice=advice,
        method=sentences(
            f"Each bot {role}, on the same deals.",
            levels[-1].simulations
            and "The bot mcts:N imagines N games before each decision and cannot see hidden cards, so N stands for how "
            "hard a player thinks.",
            "People may find what these bots do not.",
            is_unsearched and _NO_SEARCH,
            baseline.par_remark,
        ),
        details={"rungs": [{"bot": one.bot.label, "win_share": one.wins, "mean_score": one.score} for one in levels]},
        _evidence=[_text_table(baseline, levels), *([] if baseline.is_contest else _by_count(baseline))],
    )


def _luck_or_skill(baseline: Baseline, levels: list[SkillLevel]) -> tuple[Status, str, str]:
    advice = "Unless it is meant as a game of chance, give players choices whose worth they can work out."
    if not baseline.decisions_each:
        return "problem", "Luck alone: no player ever has a choice.", advice
    limit, (lowest, *higher) = _LIMIT * baseline.measure.tolerance, levels
    gains = {level.bot.label: level.gain_over(lowest).among(len(higher)) for level in higher}
    if not higher:
        return "inconclusive", "Too close to call.", baseline.study.budget.advice
    surest = max(
        higher,
        key=lambda level: (gains[level.bot.label].low > 0, level.measure.mean(level.measure.own(level.sample)).value),
    )
    contrast = (
        f"Against opponents who play {baseline.bot.label}, {surest.contrast_with(lowest, gains[surest.bot.label])}."
    )
    if any(gain.value > 0 and gain.is_beyond(limit) for gain in gains.values()):
        steps = list(pairwise(level for level in levels if level.simulations))
        paying = [high for low, high in steps if high.gain_over(low).among(len(steps)).low > 0]
        depth = paying and f"Thinking harder pays, up to {paying[-1].simulations} imagined games at least."
        return "fine", sentences(f"Skill matters. {contrast}", depth), ""
    if levels[-1].simulations and all(gain.high <= limit for gain in gains.values()):
        return "problem", f"Mostly luck: no bot gains {baseline.measure.size(limit)} on random play. {contrast}", advice
    return "inconclusive", f"Too close to call. {contrast}", baseline.study.budget.advice


def _difficulty(baseline: Baseline, levels: list[SkillLevel]) -> tuple[Status, str, str]:
    lowest, best = levels[0], max(levels, key=lambda level: level.wins.value)
    shown = {level.bot.label: level for level in levels if level in (lowest, best) or level.bot is baseline.bot}
    if baseline.par is not None:
        scores = ", ".join(f"{figure(level.score.value)} for {name}" for name, level in shown.items())
        return "note", f"It is played for a score, which averages {scores}.", ""
    shares = "; ".join(f"{name} wins {share_of(level.wins)}" for name, level in shown.items())
    advice = "To set the difficulty by a parameter, run tune with --vary NAME=LOW..HIGH --target win_share=50%."
    if lowest.wins.low > 1 - _HARDLY_EVER and lowest.bot.label == "random":
        return "problem", f"It can hardly be lost: {shares}.", advice
    if all(level.wins.most < _HARDLY_EVER for level in levels) and best.wins.high < 2 * _HARDLY_EVER:
        return "problem", f"It can hardly be won, at least by these bots: {shares}.", advice
    rises = best.gain_over(lowest).among(len(levels)).low > 0
    return "note", f"{'It depends on skill' if rises else 'Skill makes no sure difference'}: {shares}.", ""


def _text_table(baseline: Baseline, levels: list[SkillLevel]) -> TextTable:
    rows: list[list[TableCell]] = [
        [
            level.bot.label,
            percent(level.wins.value),
            Whisker(level.wins),
            share_span(level.wins),
            figure(level.score.value),
            f"{level.sample.finished:,}",
        ]
        for level in levels
    ]
    title = f"Wins at a table of {baseline.bot.label}" if baseline.is_contest else "Wins at each skill"
    return TextTable(["Bot", "Wins", "", "Interval", "Mean score", "Games"], rows, title=title)


def _by_count(baseline: Baseline) -> list[Evidence]:
    if len(baseline.counts) < 2 or baseline.par is not None:
        return []
    rows: list[list[TableCell]] = []
    for count, results in baseline.by_player_count.items():
        wins, games = tallied_wins(results.tally, count)
        share = Estimate.share(wins[:, 0], games).allowing_for(results.tally.failed, 0, 1)
        rows.append([str(count), percent(share.value), Whisker(share), share_span(share)])
    return [
        TextTable(
            ["Players", "Wins", "", "Interval"], rows, title=f"Wins of {baseline.bot.label} by the number of players"
        )
    ]


# Playing each level


def _play_levels(baseline: Baseline, bots: list[BotSpec]) -> list[SkillLevel]:
    """Play random, then `bots`, then search. In a contest each meets the usual bot; else it takes all seats."""
    study, base_job = baseline.study, baseline.base_job
    quick = {bot.label: bot for bot in [base_job.bot_spec("random"), *bots]}
    seats = 1 if baseline.is_contest else base_job.players
    jobs = [replace(base_job, rotate=True, bots=[bot] * seats + base_job.bots[seats:]) for bot in quick.values()]
    games = study.budget.size_or_skip(_QUICK_PART, sum(map(study.cost, jobs)), _ENOUGH_QUICK)
    levels = list(map(SkillLevel, quick.values(), study.samples(jobs, games, baseline.par)))
    sizes = {} if _has_shown_skill(baseline) else _search_sizes(baseline, seats, games)
    if sizes and not _can_search(baseline):
        sizes = {}
    searchers = [base_job.bot_spec(f"mcts:{simulations}") for simulations in sizes]
    all_results = [
        TaskResults(Task.of(jobs[0].with_bots([bot] * seats + base_job.bots[seats:]), range(size), BRIEF_ROWS))
        for bot, size in zip(searchers, sizes.values(), strict=True)
    ]
    samples = [Sample(results, baseline.par) for results in study.play_tasks(all_results)]
    levels += map(SkillLevel, searchers, samples, sizes)
    return [replace(level, measure=baseline.measure) for level in levels if level.sample.finished > 1]


def _has_shown_skill(baseline: Baseline) -> bool:
    """Return whether a bot that has learned the game is far better than random play, so that search need not try."""
    choice, limit = baseline.choice, _LIMIT * baseline.measure.tolerance
    return bool(choice and choice.learned and choice.gain_on_random.low > limit)


def _can_search(baseline: Baseline) -> bool:
    """Return whether search can play: it must know no secret, and every secret must say what else it might be."""
    study, base_job = baseline.study, baseline.base_job
    if baseline.lookahead_fault:
        return False
    [results] = study.play(
        [study.self_play_job(base_job.bot_spec("mcts:2"))], range(_TRIES), BatchOptions(), is_trial=True
    )
    if not results.tally.finished:
        first = failures_of(results.task.job, results.tally)[0]
        study.reporter.warn(f"No bot that looks ahead could be tried. {first.message}")
    return bool(results.tally.finished)


def _search_sizes(baseline: Baseline, seats: int, max_games: int) -> dict[int, int]:
    """Return the games for each number of simulations. Each gets twice the time of the last, so half the games."""
    study, base_job = baseline.study, baseline.base_job
    playout = study.plain_cost(study.self_play_job(base_job.bot_spec(default_bot(base_job.source.game_class))))
    simulation = seats * baseline.decisions_each * (_SECONDS_TO_COPY + _SIMULATION_COST * playout)
    for steps in range(len(SIMULATIONS) * bool(simulation), 0, -1):
        parts = {count: _SEARCH_PART * 2**step / (2**steps - 1) for step, count in enumerate(SIMULATIONS[:steps])}
        costs = {count: count * simulation + study.plain_cost(base_job) for count in parts}
        if all(study.budget.affords(parts[count], costs[count]) >= _MIN_SEARCHED for count in parts):
            return {
                count: min(max_games, study.budget.size(parts[count], costs[count], _ENOUGH_SEARCH)) for count in parts
            }
    return {}
