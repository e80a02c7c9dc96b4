"""Does an early leader run away with the game?"""

import math
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

import numpy as np
import scipy

from playbench.balance.baseline import Baseline
from playbench.balance.evidence import Chart, ChartLine, mean_figure, mean_span, percent, sentences, share_of
from playbench.balance.findings import Finding, Status
from playbench.balance.stats import Estimate
from playbench.balance.study import BRIEF_ROWS, Sample
from playbench.workers.observers import MAX_ROUNDS_FOLLOWED, NOBODY_LEADS, LeaderHistory, scores_at_the_end

QUESTION = "Does an early leader run away with it?"

_PART, _ENOUGH_GAMES = 0.02, 3000
_SECONDS_TO_RANK, _SECONDS_TO_COPY = 20e-6, 150e-6
_EARLY = 1 / 3
_STAGES = (0.1, 0.2, _EARLY, 0.5, 0.65, 0.8, 0.9)
_MIN_ROUNDS = 3
_MIN_LED = 0.1
_NOBODY_AHEAD = (
    "early in the game, hardly any round ends with somebody ahead",
    "If the score does not show who is ahead, write evaluate(self, seat).",
)
_WRONG_LENGTH = (
    f"the lead is followed only in games of {_MIN_ROUNDS} to {MAX_ROUNDS_FOLLOWED} rounds",
    "A round is one call of play_round(), which may be a single turn or many.",
)


def ask(baseline: Baseline) -> Finding | None:
    if not baseline.is_contest:
        return None
    sample = _follow(baseline)
    histories = {game: LeaderHistory(*note) for game, note in sample.notes.items()}
    games = {game: history.leaders for game, history in histories.items() if len(history.leaders) >= _MIN_ROUNDS}
    sides = max((history.sides for history in histories.values()), default=0)
    chances, steady = {}, {}
    for stage in _STAGES:
        rounds = {game: min(max(round(stage * len(led)), 1), len(led) - 1) for game, led in games.items()}
        leaders = {game: games[game][at - 1] for game, at in rounds.items() if games[game][at - 1] != NOBODY_LEADS}
        if len(leaders) >= max(2, _MIN_LED * len(histories)):
            reached = round(fmean(rounds[game] / len(games[game]) for game in leaders), 4)
            won = Estimate.share([sample.wins[at] for at in leaders.items()])
            chances[stage] = (reached, won.allowing_for(sample.games - sample.finished, 0, 1))
            steady[reached] = steady_chance(reached, sides)
    if _EARLY not in chances or sides < 2:
        cause, advice = _NOBODY_AHEAD if len(games) >= _MIN_LED * len(histories) else _WRONG_LENGTH
        verdict = f"It cannot be told: {cause}."
        return Finding(
            "leader", QUESTION, "note", verdict, bots=[baseline.bot.label], games=sample.games, advice=advice
        )
    reached, chance = chances[_EARLY]
    limit = (1 + steady[reached]) / 2
    status: Status = "fine" if chance.high <= limit else "inconclusive"
    status = "problem" if chance.least > limit and chance.low > steady[reached] else status
    changes = Estimate.of([_lead_changes(leaders) for leaders in games.values()])
    curve = dict(chances.values())
    lines = [
        ChartLine.through("This game", curve),
        ChartLine("If each round were fresh luck of the same size", steady, style="dashed"),
    ]
    return Finding(
        "leader",
        QUESTION,
        status,
        sentences(
            {"problem": "Yes.", "fine": "No.", "inconclusive": "Too close to call."}[status],
            f"Whoever leads a third of the way in goes on to win {share_of(chance)}.",
            f"If each round were fresh luck of the same size, that would be {percent(steady[reached])}.",
            chance.low + chance.fall <= 1 / sides
            and "So an early lead is worth nothing, or the score does not show who is ahead.",
            f"The lead changes {mean_figure(changes)} times a game ({mean_span(changes)}).",
        ),
        bots=[baseline.bot.label],
        games=sample.games,
        advice="Let the later rounds be worth more, help whoever is behind, or end sooner." * (status == "problem"),
        method=(
            "The leader after each round is the player whom evaluate() rates best, which by default is by score. Games "
            "with a tie for the lead are left out. The yardstick is a game whose rounds each add independent luck of "
            "the same size. A leader runs away if their chance is surely above that, and over halfway from there to "
            f"certainty: here, {percent(limit)}."
        ),
        details={
            "early_leader_wins": chance,
            "limit": limit,
            "lead_changes": changes,
            "stages": [{"played": at, "leader_wins": one, "steady": steady[at]} for at, one in curve.items()],
        },
        _evidence=[Chart("The leader's chance of winning", "Share of the rounds played", "Wins", lines, shares="xy")],
    )


def _follow(baseline: Baseline) -> Sample:
    study, base_job = baseline.study, baseline.base_job
    rounds = fmean([count for count in baseline.pilot.column(("rounds", None)) if count] or [0])
    ranking = _SECONDS_TO_COPY if scores_at_the_end(base_job.source.game_class) else _SECONDS_TO_RANK
    games = study.budget.size_or_skip(_PART, study.cost(base_job) + rounds * ranking / study.speedup, _ENOUGH_GAMES)
    [results] = study.play([base_job], range(games), replace(BRIEF_ROWS, notes="chases"))
    return Sample(results)


def steady_chance(played: float, sides: int) -> float:
    """Return the chance that the leader among `sides` independent random walks still leads at the end.

    A side leads at both times if each rival is behind at both, which is a bivariate normal probability. That is
    integrated over the side's own two positions.
    """
    nodes, weights = scipy.special.roots_hermitenorm(24)
    then, since = (axis.ravel() for axis in np.meshgrid(nodes, nodes))
    link = math.sqrt(played)
    positions = np.column_stack([then, link * then + math.sqrt(1 - played) * since])
    behind = scipy.stats.multivariate_normal(cov=[[1, link], [link, 1]], seed=0).cdf(positions)
    return round(float(sides * np.sum(np.outer(weights, weights).ravel() * behind ** (sides - 1)) / math.tau), 4)


def _lead_changes(leaders: list[int]) -> int:
    return sum(one != other for one, other in pairwise(seat for seat in leaders if seat != NOBODY_LEADS))
