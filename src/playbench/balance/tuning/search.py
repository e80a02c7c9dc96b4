"""`tune`: searching for the parameter values that best meet a target."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from playbench.balance.baseline import Baseline
from playbench.balance.evidence import (
    Chart,
    ChartLine,
    Evidence,
    Whisker,
    list_in_words,
    mean_figure,
    percent,
    sentences,
)
from playbench.balance.findings import Finding, Report, Status
from playbench.balance.players import fix_bots, is_random
from playbench.balance.questions import failures
from playbench.balance.study import (
    TRAINING_COST,
    BalanceStudy,
    Budget,
    can_adapt,
    make_study_job,
    open_study,
    require_tolerance,
)
from playbench.balance.tuning import in_line
from playbench.balance.tuning.race import Race, TuningCandidate
from playbench.balance.tuning.targets import (
    FairSeats,
    Target,
    TunedParameter,
    Vary,
    parse_target,
    parse_vary,
    target_problem,
)
from playbench.core.errors import InputError
from playbench.core.serialize import label, to_plain
from playbench.loader.defaults import DEFAULT_MINUTES, DEFAULT_TIMEOUT, DEFAULT_TOLERANCE
from playbench.loader.find_game import GameArgument
from playbench.loader.job import Bots, Data, Job
from playbench.playtest.checkpoint import run_identity
from playbench.playtest.runner import RunOptions, learn_bots
from playbench.terminal import TableCell, TextTable
from playbench.workers.batch import Batch, BatchOptions
from playbench.workers.pool import LocalPool
from playbench.workers.progress import Reporter
from playbench.workers.tally import Tally
from playbench.workers.tasks import Task
from playbench.workers.when_to_compile import CompileMode

_MAX_ROWS = 41

_TRIALS_A_PARAMETER, _TRIALS_AT_ONCE = 40, 4
_OPENING_PART, _ENOUGH_TO_OPEN = 0.3, 2500
_CONFIRMING_PART, _ENOUGH_TO_CONFIRM = 0.12, 100_000
_RACING_PART, _ENOUGH_TO_RACE = 0.88, 320_000
_TRAINING_PART, _ENOUGH_TRAINING = 0.6, 5000
_GAMES_TO_FIND_A_STATISTIC = 500
_SECONDS_TO_FIND_A_STATISTIC = 2.0


def tune(
    game: GameArgument,
    *,
    vary: Vary,
    target: str,
    players: int | None = None,
    bots: Bots = None,
    seed: int = 1,
    params: Mapping[str, Any] | None = None,
    data: Data = None,
    rotate: bool = False,
    minutes: float = DEFAULT_MINUTES,
    games: int | None = None,
    tolerance: float = DEFAULT_TOLERANCE,
    workers: int | None = None,
    cluster: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    compile: CompileMode = "auto",  # noqa: A002 (as on the command line)
    timeout: float = DEFAULT_TIMEOUT,
    quiet: bool = False,
) -> Report:
    """Find the parameters that come nearest to a target. The arguments are those of `playbench tune`.

    `vary` may also be a dict, with a range or a list of values for each name.
    """
    budget, run_options = Budget(minutes, games), RunOptions(workers, cluster, checkpoint, compile, timeout)
    require_tolerance(tolerance)
    job = make_study_job(game, bots, players=players, seed=seed, params=params, data=data, rotate=rotate)
    parameters = parse_vary(vary, job)
    card = in_line.card_of(target, parameters, job)
    objective = None if card else parse_target(target, job, tolerance)
    if parameters[1:] and not card:
        _import_optuna()  # to refuse now if it is missing
    reporter = Reporter(quiet)
    learn_bots([job], run_options, reporter)
    if objective:
        _require_statistic(objective, job, timeout)
    varied = {parameter.name: parameter.values for parameter in parameters}
    purpose = run_identity("tune", [job], vary=varied, target=target, minutes=minutes, games=games, tolerance=tolerance)
    best = None
    jobs = [job, *_jobs_naming_files(job, parameters)]
    with open_study(jobs, purpose, run_options, budget, tolerance, reporter) as study:
        fix_bots(study)
        baseline = Baseline(study)
        if not bots and (card or is_random(job.bots[0])):
            baseline = baseline.with_strongest_bot(may_train_on=False)
        finding, best = (
            _race(baseline, objective, parameters) if objective else in_line.tune(baseline, card, parameters)
        )
        if baseline.choice and baseline.doubt and finding.status == "fine":
            finding = replace(finding, status="inconclusive", verdict=f"{finding.verdict} But {baseline.doubt}.")
        study.findings.insert(0, finding)
    study.findings += [failures.ask(study)] * bool(study.failures)
    return study.report("tune", best=best)


def _race(baseline: Baseline, target: Target, parameters: list[TunedParameter]) -> tuple[Finding, Any]:
    """Return the finding of a race, and the values that won it if any work."""
    if isinstance(target, FairSeats) and baseline.base_job.factory().plays_for_score:
        target = replace(target, measure=baseline.measure)
    race = Race(baseline.study, target)
    winner = _search(race, parameters)
    fresh = _confirm(baseline.study, winner)
    return _finding(race, parameters, winner, fresh), to_plain(winner.values) if fresh.finished else None


def _search(race: Race, parameters: list[TunedParameter]) -> TuningCandidate:
    study, [first, *others] = race.study, parameters
    budget, cost = study.budget, study.cost(study.job)
    entries = _TRIALS_A_PARAMETER * len(parameters) if others else len(first.values)
    if any(map(can_adapt, study.job.bots)):
        race.training = budget.size(_TRAINING_PART, TRAINING_COST * cost * entries, _ENOUGH_TRAINING)
    opening = budget.size(_OPENING_PART, cost * entries, _ENOUGH_TO_OPEN)
    max_games = budget.size(_RACING_PART, cost * 2, _ENOUGH_TO_RACE)
    study.consider_compiling(min(budget.seconds, cost * (opening * entries + 3 * max_games)))
    study.reporter.info(f"Trying {entries} candidates, and then the best of them in more games.")
    if others:
        _explore(race, parameters, entries, opening)
        contenders = list(race.candidates.values())
    else:
        contenders = [race.enter({first.name: value}) for value in first.values]
    return race.run(contenders, opening, max_games, budget.affords(_RACING_PART, cost), parameters)


def _explore(race: Race, parameters: list[TunedParameter], trials: int, games: int) -> None:
    """Race the candidates that Optuna's tree-structured Parzen estimator (TPE) proposes, for so many games each."""
    optuna = _import_optuna()
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        sampler = optuna.samplers.TPESampler(seed=race.study.job.seed % 2**32, n_startup_trials=trials // 4)
        search = optuna.create_study(sampler=sampler)
        for _ in range(trials // _TRIALS_AT_ONCE):
            asked = [search.ask() for _ in range(_TRIALS_AT_ONCE)]
            candidates = [
                race.enter({parameter.name: _suggest(trial, parameter) for parameter in parameters}) for trial in asked
            ]
            race.play(candidates, games)
            for trial, candidate in zip(asked, candidates, strict=True):
                search.tell(trial, candidate.miss.value)
    finally:
        optuna.logging.set_verbosity(verbosity)


def _suggest(trial: Any, parameter: TunedParameter) -> Any:
    first, last = parameter.values[0], parameter.values[-1]
    if not parameter.step_size:
        return parameter.values[trial.suggest_categorical(parameter.name, range(len(parameter.values)))]
    if isinstance(parameter.step_size, int):
        return trial.suggest_int(parameter.name, first, last)
    return parameter.round_to_step(trial.suggest_float(parameter.name, first, last))


def _import_optuna() -> Any:
    try:
        import optuna
    except ImportError:
        raise InputError(
            "To vary several parameters needs Optuna. Install Playbench with its extra: pip install '.[tune]'"
        ) from None
    return optuna


def _confirm(study: BalanceStudy, winner: TuningCandidate) -> Tally:
    if not winner.miss.games:
        return Tally()
    study.reporter.info(f"Confirming {winner} on fresh seeds.")
    games = study.budget.size(_CONFIRMING_PART, study.cost(study.job), _ENOUGH_TO_CONFIRM)
    [results] = study.play([study.with_fresh_seed(winner.results.task.job)], range(games), BatchOptions())
    study.reporter.warn_about(results.warnings)
    return results.tally


def _require_statistic(target: Target, job: Job, timeout: float) -> None:
    """Refuse a target that the game has no statistic for. Only playing tells which it gives."""
    if isinstance(target, FairSeats) or target.is_share:
        return
    tally = Tally()

    def is_enough(batches: list[Batch]) -> bool:
        tally.merge(batches[-1].tally)
        is_long = sum(batch.seconds for batch in batches) > _SECONDS_TO_FIND_A_STATISTIC
        return is_long or bool(batches[-1].failures) or not target_problem(target, tally)

    job.factory()
    light = job.with_bots([spec.for_trial()[0] for spec in job.bots])
    with LocalPool(light, 1, timeout) as pool:
        pool.sample(Task.of(light, range(_GAMES_TO_FIND_A_STATISTIC)), is_enough)
    if tally.finished and (problem := target_problem(target, tally)):
        raise InputError(problem)


def _jobs_naming_files(job: Job, parameters: list[TunedParameter]) -> list[Job]:
    """Return a job for each value that may name a file, such as a level, which a cluster or checkpoint must know of."""
    texts = [
        {parameter.name: value} for parameter in parameters for value in parameter.values if isinstance(value, str)
    ]
    return list(map(job.with_changes, texts))


# The finding


def _finding(race: Race, parameters: list[TunedParameter], best: TuningCandidate, fresh: Tally) -> Finding:
    """Return the finding of a tuning. `fresh` has the best candidate's games on other seeds."""
    target, tried = race.target, list(race.candidates.values())
    names = list_in_words(parameter.name for parameter in parameters)
    question = f"Which {names} {'bring' if parameters[1:] else 'brings'} {target.aim}?"
    faulty = [one for one in tried if one.fault]
    faults = faulty and f"{len(faulty)} of the {len(tried)} tried do not work, such as {faulty[0]}: {faulty[0].fault}"
    bots = list(dict.fromkeys(bot.label for bot in race.study.job.bots))
    if not fresh.finished or not target.measures(fresh):
        return Finding("tuning", question, "problem", sentences("None was found.", faults), bots, race.study.games)
    miss = target.miss(fresh)
    is_met = miss.is_within(target.slack) or (not target.slack and not fresh.failed and miss.low <= 0)
    status: Status = "fine" if is_met else "problem" if miss.low > target.slack else "inconclusive"
    ends = [
        parameter.name
        for parameter in parameters
        if parameter.can_go_beyond(best.values[parameter.name], race.study.job)
    ]
    idle = _is_all_the_same(tried) and f"{names} made no difference at all."
    near = f"within {target.slack_in_words()} of the target"
    widen = ends and not idle and f"Widen the range of {list_in_words(ends)}."
    return Finding(
        "tuning",
        question,
        status,
        sentences(
            idle,
            f"The best is {best}. With that, on fresh seeds, {target.in_words(fresh)}.",
            {
                "fine": f"That is {near}.",
                "problem": f"That is not {near}.",
                "inconclusive": f"It may or may not be {near}.",
            }[status],
            faults,
        ),
        bots=bots,
        games=race.study.games,
        advice={
            "fine": "",
            "problem": widen or "Vary another parameter.",
            "inconclusive": sentences(
                widen and f"The best lies at the end of its range. {widen}", race.study.budget.advice
            ),
        }[status],
        method=sentences(
            race.training and f"The self-play bot trains on for each candidate, in {race.training:,} games.",
            parameters[1:] and "Optuna proposes the values, and learns from each trial where to look next.",
            "The candidates play the same seeds, in rounds of doubling length, and those that are surely further from "
            "the target drop out. The winner was picked partly for its luck, so it plays again on fresh seeds, and the "
            "verdict rests on those games alone.",
        ),
        details={
            "confirmation": {"miss": miss, "measures": target.measures(fresh)},
            "candidates": [
                {"values": one.values, "fault": one.fault, "measures": {} if one.fault else target.measures(one.tally)}
                for one in tried
            ],
        },
        _evidence=[*_charts(race, parameters, best), *target.evidence(fresh), _text_table(race, parameters, best)],
    )


def _is_all_the_same(tried: list[TuningCandidate]) -> bool:
    misses = {(one.results.played, one.miss.value) for one in tried if one.miss.games}
    return len(misses) == len({games for games, _ in misses}) < sum(bool(one.miss.games) for one in tried) - 1


def _charts(race: Race, parameters: list[TunedParameter], best: TuningCandidate) -> Iterator[Evidence]:
    target, sound = race.target, [one for one in race.candidates.values() if one.miss.games]
    for parameter in (parameter for parameter in parameters if parameter.is_numeric):
        at, shares = best.values[parameter.name], "y" * target.is_share
        if parameters[1:]:
            nearest = {
                one.values[parameter.name]: one.miss.value for one in sorted(sound, key=lambda one: -one.miss.value)
            }
            dots = ChartLine("", nearest, style="dots")
            yield Chart(
                f"The best trial at each {parameter.name}", parameter.name, "Off the target by", [dots], shares, at
            )
            continue
        by_value = {
            one.values[parameter.name]: one for one in sorted(sound, key=lambda one: one.values[parameter.name])
        }
        measures = {value: target.measures(one.tally) for value, one in by_value.items()}
        lines = [
            ChartLine.through(name, {value: each[name] for value, each in measures.items()}) for name in measures[at]
        ]
        level = ChartLine("Target", {value: target.level(one.tally) for value, one in by_value.items()}, style="dashed")
        yield Chart(f"{target.label} by {parameter.name}", parameter.name, target.label, [*lines, level], shares, at)


def _text_table(race: Race, parameters: list[TunedParameter], best: TuningCandidate) -> TextTable:
    target, [first, *others] = race.target, parameters
    shown = sorted((one for one in race.candidates.values() if one.miss.games), key=lambda one: one.miss.value)
    shown = shown[: _MAX_ROWS // 4 if others else _MAX_ROWS]
    if first.is_numeric and not others:
        shown.sort(key=lambda one: one.values[first.name])
    names, form = (
        list(target.measures(best.tally)),
        (lambda share: percent(share.value)) if target.is_share else mean_figure,
    )
    rows: list[list[TableCell]] = [
        [
            *(label(value) for value in one.values.values()),
            *(form(measure) for measure in target.measures(one.tally).values()),
            Whisker(one.miss, target.slack),
            f"{one.results.played:,}",
            "best" * (one is best),
        ]
        for one in shown
    ]
    headings = [*(parameter.name for parameter in parameters), *names, "Off by", "Games", ""]
    return TextTable(headings, rows, words=len(parameters), title="The best candidates" if others else "Candidates")
