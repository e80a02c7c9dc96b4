"""`report` and `tournament`, and which questions they ask."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from playbench.balance.baseline import Baseline
from playbench.balance.cards.peers import STRONG
from playbench.balance.evidence import quote
from playbench.balance.findings import Finding, Report
from playbench.balance.players import fix_bots, is_random
from playbench.balance.questions import (
    custom,
    factions,
    failures,
    leader,
    length,
    options,
    pairs,
    seats,
    skill,
    strategies,
    winning,
)
from playbench.balance.questions.skill import SIMULATIONS
from playbench.balance.render import in_brief
from playbench.balance.study import BalanceStudy, Budget, NoTimeError, job_and_entrants, open_study
from playbench.bots.factory import BotSpec
from playbench.bots.steering import DEAL_DECISION
from playbench.core.declarations import sections
from playbench.core.errors import InputError, nearest
from playbench.loader.defaults import DEFAULT_FACTIONS, DEFAULT_MINUTES, DEFAULT_TIMEOUT, DEFAULT_TOLERANCE
from playbench.loader.find_game import GameArgument
from playbench.loader.job import Bots, Data, Job, seat_counts
from playbench.playtest.checkpoint import run_identity
from playbench.playtest.runner import RunOptions
from playbench.workers.progress import Reporter
from playbench.workers.when_to_compile import CompileMode

_MAX_COUNTS = 8
_MEASUREMENTS = 150
"""Roughly how many times a report plays as many games as `--games`, search allowed for."""
_ENOUGH_GAMES = 10_000
_FEW_GAMES = 1000
_NO_VERDICTS = {"status": "inconclusive", "dominant": None, "hopeless": None, "is_stronger": False}


class _ReportQuestion(NamedTuple):
    """A question of the report, with the function that answers it."""

    topic: str
    question: str
    ask: Callable[[Baseline], Finding | None]
    needs_good_play: bool = True
    """Whether the answer means nothing if the bots play no better than at random."""

    def answer(self, baseline: Baseline) -> Finding | None:
        """Return the finding, or None if the question does not apply to the game."""
        try:
            finding = self.ask(baseline)
            return _withheld(finding, baseline) if finding and self.needs_good_play and baseline.doubt else finding
        except NoTimeError as error:
            topic, question = skill.heading(baseline) if self.topic == "skill" else (self.topic, self.question)
            verdict = "The games are too slow for there to be time for this."
            return Finding(topic, question, "inconclusive", verdict, bots=[], games=0, advice=str(error))


_DEFAULT_QUESTIONS = [
    _ReportQuestion("seats", seats.QUESTION, seats.ask),
    _ReportQuestion("strategies", strategies.QUESTION, strategies.ask, needs_good_play=False),
    _ReportQuestion("factions", factions.QUESTION, factions.ask),
    _ReportQuestion("options", options.QUESTION, options.ask),
    _ReportQuestion("pairs", pairs.QUESTION, pairs.ask),
    _ReportQuestion("winning", winning.QUESTION, winning.ask),
    _ReportQuestion("skill", skill.QUESTION, skill.ask, needs_good_play=False),
    _ReportQuestion("leader", leader.QUESTION, leader.ask),
    _ReportQuestion("length", length.QUESTION, length.ask, needs_good_play=False),
]


def _withheld(finding: Finding, baseline: Baseline) -> Finding:
    """Return a finding with its figures, and without its verdicts."""

    def cleared(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: _NO_VERDICTS.get(key, cleared(item)) for key, item in value.items()}
        return list(map(cleared, value)) if isinstance(value, list) else value

    advice = "Leave out --bots, and the report learns to play." * (is_random(baseline.bot) and not baseline.choice)
    verdict = f"It cannot be told, since {baseline.doubt}."
    changes = {"advice": advice, "command": "", "method": "", "details": cleared(finding.details), "_evidence": ()}
    return replace(finding, status="inconclusive", verdict=verdict, **changes)


def _questions_for(game_class: type, only: str | Iterable[str]) -> list[_ReportQuestion]:
    """Return the questions to ask: ours, and those that the game adds or puts in their place."""
    defaults = {item.topic: item for item in _DEFAULT_QUESTIONS}
    known = defaults.copy()
    for name, function in sections(game_class).items():
        topic = _topic(name)
        ask = partial(custom.ask, topic=topic, function=function, may_decline=topic in defaults)
        known[topic] = _ReportQuestion(topic, custom.question_of(function), ask, needs_good_play=False)
    words = [_topic(word) for word in (only.split(",") if isinstance(only, str) else only) if word.strip()]
    wanted = ["skill" if word == "difficulty" and word not in known else word for word in words]
    for word in wanted:
        if word not in (*known, "bots", "failures"):
            raise InputError(f"--only knows no question {word!r}. {nearest(word, known)}")
    return [item for topic, item in known.items() if topic in wanted or not only]


def _topic(name: str) -> str:
    return name.strip().casefold().replace("_", "-")


def report(
    game: GameArgument,
    *,
    players: int | None = None,
    bots: Bots = None,
    seed: int = 1,
    params: Mapping[str, Any] | None = None,
    data: Data = None,
    only: str | Iterable[str] = (),
    minutes: float = DEFAULT_MINUTES,
    games: int | None = None,
    tolerance: float = DEFAULT_TOLERANCE,
    factions: str | None = None,
    fresh: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    compile: CompileMode = "auto",  # noqa: A002 (as on the command line)
    timeout: float = DEFAULT_TIMEOUT,
    quiet: bool = False,
) -> Report:
    """Find out what is wrong with a game's balance. The arguments are those of `playbench report`."""
    budget, run_options = Budget(minutes, games), RunOptions(workers, cluster, checkpoint, compile, timeout)
    job, entrants = job_and_entrants(game, bots, players=players, seed=seed, params=params, data=data)
    questions = _questions_for(job.source.game_class, only)
    budget = replace(budget, questions=min(len(questions), len(_DEFAULT_QUESTIONS)) or 1)
    counts = [players] if players else _counts(job)
    searching = [job.bot_spec(f"mcts:{SIMULATIONS[0]}")] * any(item.topic == "skill" for item in questions)
    jobs = _with_each(job, [*entrants, job.bot_spec("random"), *searching])
    labels = [bot.label for bot in entrants]
    purpose = run_identity("report", jobs, bots=labels, minutes=minutes, games=games, factions=factions)
    with open_study(jobs, purpose, run_options, budget, tolerance, Reporter(quiet)) as study:
        fix_bots(study)
        baseline = Baseline(study, entrants, counts, DEFAULT_FACTIONS if factions is None else factions)
        if not bots and _needs_strongest_bot(questions, job, only):
            baseline = baseline.with_strongest_bot(may_train_on=not fresh)
            _show(study, study.findings)
        study.reporter.info("Watching some games closely.")
        _warn_of_slow_play(study)
        work = min(budget.seconds, study.cost(study.job) * _MEASUREMENTS * (games or _ENOUGH_GAMES))
        study.consider_compiling(work * len(questions) / len(_DEFAULT_QUESTIONS))
        if baseline.survey.finished:
            _require_decision(baseline, factions)
            for number, item in enumerate(questions, 1):
                study.reporter.info(f"[{number}/{len(questions)}] {item.question}")
                if finding := item.answer(baseline):
                    study.findings.append(finding)
                    _show(study, [finding])
                else:
                    study.reporter.info("  That does not apply to this game.")
    study.findings = [*_put_options_first(study.findings), failures.ask(study)]
    return study.report("report")


def tournament(
    game: GameArgument,
    games: int | None = None,
    *,
    players: int | None = None,
    bots: Bots = None,
    seed: int = 1,
    params: Mapping[str, Any] | None = None,
    data: Data = None,
    minutes: float = DEFAULT_MINUTES,
    tolerance: float = DEFAULT_TOLERANCE,
    workers: int | None = None,
    cluster: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    compile: CompileMode = "auto",  # noqa: A002 (as on the command line)
    timeout: float = DEFAULT_TIMEOUT,
    quiet: bool = False,
) -> Report:
    """Play a round robin among `bots`, or the game's strategies. The arguments are those of `playbench tournament`."""
    budget, run_options = Budget(minutes, games), RunOptions(workers, cluster, checkpoint, compile, timeout)
    job, entrants = job_and_entrants(game, bots, players=players, seed=seed, params=params, data=data)
    if [bot.label for bot in entrants] == ["random"]:
        raise InputError(f"{job.source.name} has no strategies. Name the entrants, as in --bots random,greedy,mcts:50.")
    jobs = _with_each(job, [*entrants, job.bot_spec("random")])
    purpose = run_identity("tournament", jobs, bots=[bot.label for bot in entrants], minutes=minutes, games=games)
    with open_study(jobs, purpose, run_options, budget, tolerance, Reporter(quiet)) as study:
        baseline = Baseline(study, entrants, [job.players])
        work = sum(study.cost(study.self_play_job(bot)) for bot in entrants) * len(entrants) * (games or _ENOUGH_GAMES)
        study.consider_compiling(work if games else min(work, budget.seconds))
        finding = strategies.ask(baseline, part=1.0, games=games) if baseline.is_contest else skill.ask(baseline)
        study.findings += filter(None, [finding])
    study.findings += [failures.ask(study)] * bool(study.failures)
    return study.report("tournament")


def _with_each(job: Job, bots: list[BotSpec]) -> list[Job]:
    """Return the job, and one in which each of the `bots` has a seat: all the code that the workers will need."""
    return [job, *(job.with_bots([bot, *job.bots[1:]]) for bot in bots)]


def _counts(job: Job) -> list[int]:
    """Return all the numbers of players that the game allows, or an even spread. Each must be able to start."""
    allowed = seat_counts(job.source.game_class)
    spread = (allowed[round(step * (len(allowed) - 1) / (_MAX_COUNTS - 1))] for step in range(_MAX_COUNTS))
    counts = sorted({job.players, *spread})
    for count in counts:
        job.with_bots(job.bots[:1] * count).factory()
    return counts


def _require_decision(baseline: Baseline, name: str | None) -> None:
    if name and name not in (known := sorted(baseline.catalogue.decisions)):
        raise InputError(f"--factions: no player had a choice in a decision {name!r}. {nearest(name, known)}")


def _put_options_first(findings: list[Finding]) -> list[Finding]:
    """Advise mending a too strong option before unfair seats: whoever picks it first has the edge."""
    trials = [one for finding in findings if finding.topic == "options" for one in finding.details.get("options", ())]
    strong = [one["option"] for one in trials if one["verdict"] == STRONG and one["decision"] != DEAL_DECISION]
    unfair = next((one for one in findings if (one.topic, one.status) == ("seats", "problem")), None)
    if not strong or not unfair:
        return findings
    rest = [one for one in findings if one is not unfair]
    rest.insert(
        [one.topic for one in rest].index("options") + 1,
        replace(unfair, advice=f"Mend {quote(strong[0])} first, as it may be the cause.\n{unfair.advice}"),
    )
    return rest


def _needs_strongest_bot(questions: list[_ReportQuestion], job: Job, only: str | Iterable[str]) -> bool:
    """Return whether to learn. Strategies name their own bots, and a game's own questions go by its strategy if any."""
    ours = [item for item in questions if item in _DEFAULT_QUESTIONS]
    has_own = len(ours) < len(questions) and is_random(job.bots[0])
    return has_own or "bots" in only or any(item.topic != "strategies" for item in ours)


def _show(study: BalanceStudy, findings: list[Finding]) -> None:
    for finding in findings:
        study.reporter.info(in_brief(finding))


def _warn_of_slow_play(study: BalanceStudy) -> None:
    if (games := study.budget.affords(1, study.cost(study.job))) < _FEW_GAMES:
        study.reporter.info(
            f"Games among {study.job.bots[0].label} are slow: the time allows only some {games:,} in all. For surer "
            "verdicts, give more --minutes, --only some questions, or lighter --bots such as medium:50."
        )
