"""`tune`: searching for the parameter values that best meet a target."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from playbench.balance.evidence import Chart, ChartLine, Evidence, Whisker, listed, mean_figure, percent, sentences
from playbench.balance.findings import Finding, Report, Status
from playbench.balance.questions import failures
from playbench.balance.study import Budget, Study, earnest_job, require_tolerance, studying
from playbench.balance.tuning.targets import (
    Candidate,
    FairSeats,
    Race,
    Target,
    TunedParameter,
    Vary,
    complaint_about,
    read_knobs,
    read_target,
)
from playbench.core.errors import InputError
from playbench.core.serialize import label, to_plain
from playbench.loader.failures import MINUTES, TIMEOUT, TOLERANCE
from playbench.loader.job import Bots, Data, Job
from playbench.loader.sources import Wanted
from playbench.playtest.checkpoint import purpose_of
from playbench.playtest.runner import RunOptions
from playbench.terminal import TableCell, TextTable
from playbench.workers.batch import Batch, BatchOptions, Mode
from playbench.workers.pool import LocalPool
from playbench.workers.progress import Reporter
from playbench.workers.tally import Tally
from playbench.workers.tasks import Task

_MAX_ROWS = 41

_TRIALS_A_KNOB, _TRIALS_AT_ONCE = 40, 4
_OPENING_PART, _PLENTY_TO_OPEN = 0.3, 2500
_CONFIRMING_PART, _PLENTY_TO_CONFIRM = 0.12, 100_000
_RACING_PART, _PLENTY_TO_RACE = 0.88, 320_000
_GAMES_TO_FIND_A_STATISTIC = 500
_SECONDS_TO_FIND_A_STATISTIC = 2.0


def tune(
    game: Wanted,
    *,
    vary: Vary,
    target: str,
    players: int | None = None,
    bots: Bots = None,
    seed: int = 1,
    params: Mapping[str, Any] | None = None,
    data: Data = None,
    rotate: bool = False,
    minutes: float = MINUTES,
    games: int | None = None,
    tolerance: float = TOLERANCE,
    workers: int | None = None,
    cluster: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    compile: Mode = "auto",  # noqa: A002 (as on the command line)
    timeout: float = TIMEOUT,
    quiet: bool = False,
) -> Report:
    """Find the parameters that come nearest to a target. The arguments are those of `playbench tune`.

    `vary` may also be a dict, with a range or a list of values for each name.
    """
    budget, run_options = Budget(minutes, games), RunOptions(workers, cluster, checkpoint, compile, timeout)
    require_tolerance(tolerance)
    job = earnest_job(game, bots, players=players, seed=seed, params=params, data=data, rotate=rotate)
    knobs, aim = read_knobs(vary, job), read_target(target, job, tolerance)
    if knobs[1:]:
        _import_optuna()  # to refuse now if it is missing
    _require_statistic(aim, job, timeout)
    varied = {knob.name: knob.values for knob in knobs}
    purpose = purpose_of("tune", [job], vary=varied, target=target, minutes=minutes, games=games, tolerance=tolerance)
    best = None
    with studying([job, *_naming_files(job, knobs)], purpose, run_options, budget, tolerance, Reporter(quiet)) as study:
        race = Race(study, aim)
        winner = _search(race, knobs)
        fresh = _confirm(study, winner)
        study.findings.append(outcome(race, knobs, winner, fresh))
        best = to_plain(winner.values) if fresh.finished else None
    study.findings += [failures.ask(study)] * bool(study.mishaps)
    return study.report("tune", best=best)


def _search(race: Race, knobs: list[TunedParameter]) -> Candidate:
    study, [first, *others] = race.study, knobs
    budget, price = study.budget, study.price(study.job)
    entries = _TRIALS_A_KNOB * len(knobs) if others else len(first.values)
    opening = budget.size(_OPENING_PART, price * entries, _PLENTY_TO_OPEN)
    most = budget.size(_RACING_PART, price * 2, _PLENTY_TO_RACE)
    study.expect(min(budget.seconds, price * (opening * entries + 3 * most)))
    study.reporter.mention(f"Trying {entries} candidates, and then the best of them in more games.")
    if others:
        _explore(race, knobs, entries, opening)
        field = list(race.candidates.values())
    else:
        field = [race.enter({first.name: value}) for value in first.values]
    return race.run(field, opening, most, budget.affords(_RACING_PART, price), knobs)


def _explore(race: Race, knobs: list[TunedParameter], trials: int, games: int) -> None:
    """Race the candidates that Optuna's tree-structured Parzen estimator (TPE) proposes, for so many games each."""
    optuna = _import_optuna()
    usual = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        sampler = optuna.samplers.TPESampler(seed=race.study.job.seed % 2**32, n_startup_trials=trials // 4)
        search = optuna.create_study(sampler=sampler)
        for _ in range(trials // _TRIALS_AT_ONCE):
            asked = [search.ask() for _ in range(_TRIALS_AT_ONCE)]
            candidates = [race.enter({knob.name: _suggest(trial, knob) for knob in knobs}) for trial in asked]
            race.play(candidates, games)
            for trial, candidate in zip(asked, candidates, strict=True):
                search.tell(trial, candidate.miss.value)
    finally:
        optuna.logging.set_verbosity(usual)


def _suggest(trial: Any, knob: TunedParameter) -> Any:
    first, last = knob.values[0], knob.values[-1]
    if not knob.grain:
        return knob.values[trial.suggest_categorical(knob.name, range(len(knob.values)))]
    if isinstance(knob.grain, int):
        return trial.suggest_int(knob.name, first, last)
    return knob.rounded(trial.suggest_float(knob.name, first, last))


def _import_optuna() -> Any:
    try:
        import optuna
    except ImportError:
        raise InputError(
            "To vary several parameters needs Optuna. Install Playbench with its extra: pip install '.[tune]'"
        ) from None
    return optuna


def _confirm(study: Study, winner: Candidate) -> Tally:
    if not winner.miss.games:
        return Tally()
    study.reporter.mention(f"Confirming {winner} on fresh seeds.")
    games = study.budget.size(_CONFIRMING_PART, study.price(study.job), _PLENTY_TO_CONFIRM)
    [results] = study.play([study.afresh(winner.results.order.job)], range(games), BatchOptions())
    study.reporter.heed(results.doubts)
    return results.tally


def _require_statistic(target: Target, job: Job, timeout: float) -> None:
    """Refuse a target that the game has no statistic for. Only playing tells which it gives."""
    if isinstance(target, FairSeats) or target.is_share:
        return
    tally = Tally()

    def is_enough(batches: list[Batch]) -> bool:
        tally.absorb(batches[-1].tally)
        is_long = sum(batch.seconds for batch in batches) > _SECONDS_TO_FIND_A_STATISTIC
        return is_long or bool(batches[-1].failures) or not complaint_about(target, tally)

    job.factory()
    light = job.with_bots([plan.for_trial()[0] for plan in job.bots])
    with LocalPool(light, 1, timeout) as pool:
        pool.sample(Task.of(light, range(_GAMES_TO_FIND_A_STATISTIC)), is_enough)
    if tally.finished and (complaint := complaint_about(target, tally)):
        raise InputError(complaint)


def _naming_files(job: Job, knobs: list[TunedParameter]) -> list[Job]:
    """Return a job for each value that may name a file, such as a level, which a cluster or checkpoint must know of."""
    texts = [{knob.name: value} for knob in knobs for value in knob.values if isinstance(value, str)]
    return list(map(job.with_changes, texts))


# The finding


def outcome(race: Race, knobs: list[TunedParameter], best: Candidate, fresh: Tally) -> Finding:
    """Return the finding of a tuning. `fresh` has the best candidate's games on other seeds."""
    target, tried = race.target, list(race.candidates.values())
    question = f"Which {listed(knob.name for knob in knobs)} {'bring' if knobs[1:] else 'brings'} {target.aim}?"
    faulty = [one for one in tried if one.fault]
    faults = faulty and f"{len(faulty)} of the {len(tried)} tried do not work, such as {faulty[0]}: {faulty[0].fault}"
    bots = list(dict.fromkeys(bot.label for bot in race.study.job.bots))
    if not fresh.finished or not target.measures(fresh):
        return Finding("tuning", question, "problem", sentences("None was found.", faults), bots, race.study.games)
    miss = target.miss(fresh)
    is_met = miss.is_within(target.slack) or (not target.slack and miss.low <= 0)
    status: Status = "fine" if is_met else "problem" if miss.low > target.slack else "inconclusive"
    ends = [knob.name for knob in knobs if knob.can_go_beyond(best.values[knob.name], race.study.job)]
    idle = _is_all_the_same(tried) and f"{listed(knob.name for knob in knobs)} made no difference at all."
    near = f"within {target.slack_in_words()} of the target"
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
            "problem": f"Widen the range of {listed(ends)}." if ends and not idle else "Vary another parameter.",
            "inconclusive": race.study.budget.advice,
        }[status],
        method=sentences(
            knobs[1:] and "Optuna proposes the values, and learns from each trial where to look next.",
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
        _evidence=[*_charts(race, knobs, best), *target.evidence(fresh), _text_table(race, knobs, best)],
    )


def _is_all_the_same(tried: list[Candidate]) -> bool:
    misses = {(one.results.played, one.miss.value) for one in tried if one.miss.games}
    return len(misses) == len({games for games, _ in misses}) < sum(bool(one.miss.games) for one in tried) - 1


def _charts(race: Race, knobs: list[TunedParameter], best: Candidate) -> Iterator[Evidence]:
    target, sound = race.target, [one for one in race.candidates.values() if one.miss.games]
    for knob in (knob for knob in knobs if knob.is_numeric):
        at, shares = best.values[knob.name], "y" * target.is_share
        if knobs[1:]:
            nearest = {one.values[knob.name]: one.miss.value for one in sorted(sound, key=lambda one: -one.miss.value)}
            dots = ChartLine("", nearest, style="dots")
            yield Chart(f"The best trial at each {knob.name}", knob.name, "Off the target by", [dots], shares, at)
            continue
        by_value = {one.values[knob.name]: one for one in sorted(sound, key=lambda one: one.values[knob.name])}
        measures = {value: target.measures(one.tally) for value, one in by_value.items()}
        lines = [
            ChartLine.through(name, {value: each[name] for value, each in measures.items()}) for name in measures[at]
        ]
        level = ChartLine("Target", {value: target.level(one.tally) for value, one in by_value.items()}, style="dashed")
        yield Chart(f"{target.label} by {knob.name}", knob.name, target.label, [*lines, level], shares, at)


def _text_table(race: Race, knobs: list[TunedParameter], best: Candidate) -> TextTable:
    target, [first, *others] = race.target, knobs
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
    headings = [*(knob.name for knob in knobs), *names, "Off by", "Games", ""]
    return TextTable(headings, rows, words=len(knobs), title="The best candidates" if others else "Candidates")
