"""`report` and `tournament`."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from playbench.balance.budget import Budget
from playbench.balance.findings import Finding, Report
from playbench.balance.groundwork import Groundwork
from playbench.balance.ladder import SIMULATIONS
from playbench.balance.lineups import field_of
from playbench.balance.phrases import quoted
from playbench.balance.questions import factions as factions_
from playbench.balance.questions import failures, leader, length, options, own, pairs, seats, skill, strategies
from playbench.balance.study import Study, studying
from playbench.balance.trials import STRONG
from playbench.bots.steering import DEALT
from playbench.core import strategy
from playbench.core.errors import InputError, nearest
from playbench.playtest.bench import Means
from playbench.playtest.checkpoint import purpose_of
from playbench.playtest.compiler.choice import Mode
from playbench.playtest.defaults import FACTIONS, MINUTES, TIMEOUT, TOLERANCE
from playbench.playtest.job import Bots, Data, Job, seat_counts
from playbench.playtest.sources import Wanted

_QUESTIONS: dict[str, Any] = {
    "seats": seats,
    "strategies": strategies,
    "factions": factions_,
    "options": options,
    "pairs": pairs,
    "skill": skill,
    "leader": leader,
    "length": length,
}
_MOST_COUNTS = 8
_MEASUREMENTS = 150
"""Roughly how many times a report plays as many games as `--games`, search allowed for."""
_PLENTY = 10_000


def report(
    game: Wanted,
    *,
    players: int | None = None,
    bots: Bots = None,
    seed: int = 1,
    params: Mapping[str, Any] | None = None,
    data: Data = None,
    only: str | Iterable[str] = (),
    minutes: float = MINUTES,
    games: int | None = None,
    tolerance: float = TOLERANCE,
    factions: str | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    compile: Mode = "auto",  # noqa: A002 (as on the command line)
    timeout: float = TIMEOUT,
    quiet: bool = False,
) -> Report:
    """Find out what is wrong with a game's balance. The arguments are those of `playbench report`."""
    budget, means = Budget(minutes, games), Means(workers, cluster, checkpoint, compile, timeout)
    job, entrants = field_of(game, bots, players=players, seed=seed, params=params, data=data)
    sections = {name.replace("_", "-"): one for name, one in strategy.sections(job.source.game_class).items()}
    usual = [topic for topic in _QUESTIONS if topic != "pairs" or "options" not in sections]
    topics = _topics(only, [*usual, *sections])
    counts = [players] if players else _counts(job)
    searching = [job.plan(f"mcts:{SIMULATIONS[0]}")] * ("skill" in topics)
    jobs = [job, *(job.with_bots([bot, *job.bots[1:]]) for bot in [*entrants, job.plan("random"), *searching])]
    labels = [bot.label for bot in entrants]
    purpose = purpose_of("report", jobs, bots=labels, minutes=minutes, games=games, factions=factions)
    with studying(jobs, purpose, means, budget, tolerance, quiet) as study:
        ground = Groundwork(study, entrants, counts, FACTIONS if factions is None else factions)
        asking: list[tuple[str, Callable[[], Finding | None]]] = [
            (own.question_of(sections[topic]), partial(own.ask, study, topic, sections[topic]))
            if topic in sections
            else (_QUESTIONS[topic].QUESTION, partial(_QUESTIONS[topic].ask, ground))
            for topic in topics
        ]
        study.bench.reporter.mention("Watching some games closely.")
        work = min(budget.seconds, study.price(job) * _MEASUREMENTS * (games or _PLENTY))
        study.bench.hasten(jobs, work * len(topics) / len(_QUESTIONS))
        if _can_be_played(ground):
            _require_decision(ground, factions)
            for number, (question, answer) in enumerate(asking, 1):
                study.bench.reporter.mention(f"[{number}/{len(asking)}] {question}")
                study.findings += filter(None, [answer()])
    study.findings = [*_first_things_first(study.findings), failures.ask(study)]
    _warn_of_aimless_play(study, bots)
    return study.report("report")


def tournament(
    game: Wanted,
    games: int | None = None,
    *,
    players: int | None = None,
    bots: Bots = None,
    seed: int = 1,
    params: Mapping[str, Any] | None = None,
    data: Data = None,
    minutes: float = MINUTES,
    tolerance: float = TOLERANCE,
    workers: int | None = None,
    cluster: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    compile: Mode = "auto",  # noqa: A002 (as on the command line)
    timeout: float = TIMEOUT,
    quiet: bool = False,
) -> Report:
    """Play a round robin among `bots`, or the game's strategies. The arguments are those of `playbench tournament`."""
    budget, means = Budget(minutes, games), Means(workers, cluster, checkpoint, compile, timeout)
    job, entrants = field_of(game, bots, players=players, seed=seed, params=params, data=data)
    if [bot.label for bot in entrants] == ["random"]:
        raise InputError(f"{job.source.name} has no strategies. Name the entrants, as in --bots random,greedy,mcts:50.")
    jobs = [job, *(job.with_bots([bot, *job.bots[1:]]) for bot in [*entrants, job.plan("random")])]
    purpose = purpose_of("tournament", jobs, bots=[bot.label for bot in entrants], minutes=minutes, games=games)
    with studying(jobs, purpose, means, budget, tolerance, quiet) as study:
        ground = Groundwork(study, entrants, [job.players])
        work = sum(study.price(study.table_of(bot)) for bot in entrants) * len(entrants) * (games or _PLENTY)
        study.bench.hasten(jobs, work if games else min(work, budget.seconds))
        finding = strategies.ask(ground, part=1.0, games=games) if ground.is_contest else skill.ask(ground)
        study.findings += filter(None, [finding])
    study.findings += [failures.ask(study)] * bool(study.mishaps)
    return study.report("tournament")


def _topics(only: str | Iterable[str], known: list[str]) -> list[str]:
    wanted = [word.strip().casefold() for word in (only.split(",") if isinstance(only, str) else only) if word.strip()]
    wanted = ["skill" if word == "difficulty" else word for word in wanted if word != "failures"]
    for word in wanted:
        if word not in known:
            raise InputError(f"--only knows no question {word!r}. {nearest(word, known)}")
    return [topic for topic in dict.fromkeys(known) if topic in wanted or not only]


def _counts(job: Job) -> list[int]:
    """All the numbers of players that the game allows, or an even spread of them. Each must be able to start."""
    allowed = seat_counts(job.source.game_class)
    spread = (allowed[round(step * (len(allowed) - 1) / (_MOST_COUNTS - 1))] for step in range(_MOST_COUNTS))
    counts = sorted({job.players, *spread})
    for count in counts:
        job.with_bots(job.bots[:1] * count).rules()
    return counts


def _can_be_played(ground: Groundwork) -> bool:
    return bool(ground.survey.finished)


def _require_decision(ground: Groundwork, name: str | None) -> None:
    known = sorted({decision for seen in ground.sightings.values() for _, decision, *_ in seen.options})
    if name and name not in known:
        raise InputError(f"--factions: no player had a choice in a decision {name!r}. {nearest(name, known)}")


def _first_things_first(findings: list[Finding]) -> list[Finding]:
    """The first pick of an option that is too strong favours a seat, and no parameter is the cure for that."""
    trials = [one for finding in findings if finding.topic == "options" for one in finding.details.get("options", ())]
    strong = [one["option"] for one in trials if one["verdict"] == STRONG and one["decision"] != DEALT]
    return [
        replace(
            one, advice=f"Mend {quoted(strong[0])} first, as it may be the cause. If that is not enough: {one.advice}"
        )
        if strong and (one.topic, one.status) == ("seats", "problem")
        else one
        for one in findings
    ]


def _warn_of_aimless_play(study: Study, bots: Bots) -> None:
    if study.job.bots[0].label == "random" and not bots:
        study.bench.reporter.notify(
            "The game has no strategy, so these verdicts are about random play. For verdicts about "
            "people who try to win, write one, or give --bots mcts:30 and more --minutes."
        )
