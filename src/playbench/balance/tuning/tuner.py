"""`tune`."""

import os
from collections.abc import Mapping
from typing import Any

from playbench.balance.budget import Budget
from playbench.balance.findings import Report
from playbench.balance.lineups import earnest_job
from playbench.balance.questions import failures
from playbench.balance.study import Study, require_tolerance, studying
from playbench.balance.tuning.knobs import Knob, Vary, read_knobs
from playbench.balance.tuning.outcome import outcome
from playbench.balance.tuning.race import Candidate, Race
from playbench.balance.tuning.targets import FairSeats, Target, complaint_about, read_target
from playbench.core.errors import InputError
from playbench.core.serialize import legible
from playbench.loader.failures import MINUTES, TIMEOUT, TOLERANCE
from playbench.loader.job import Bots, Data, Job
from playbench.loader.sources import Wanted
from playbench.playtest.checkpoint import purpose_of
from playbench.playtest.runner import Means
from playbench.workers.pool import LocalCrew
from playbench.workers.progress import Reporter
from playbench.workers.state import Batch, Mode, Wants
from playbench.workers.tally import Tally
from playbench.workers.tasks import Order

_TRIALS_A_KNOB = 40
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
    budget, means = Budget(minutes, games), Means(workers, cluster, checkpoint, compile, timeout)
    require_tolerance(tolerance)
    job = earnest_job(game, bots, players=players, seed=seed, params=params, data=data, rotate=rotate)
    knobs, aim = read_knobs(vary, job), read_target(target, job, tolerance)
    if knobs[1:]:
        import playbench.balance.tuning.exploring  # noqa: F401 (to refuse now if Optuna is missing)
    _require_statistic(aim, job, timeout)
    varied = {knob.name: knob.values for knob in knobs}
    purpose = purpose_of("tune", [job], vary=varied, target=target, minutes=minutes, games=games, tolerance=tolerance)
    best = None
    with studying([job, *_naming_files(job, knobs)], purpose, means, budget, tolerance, Reporter(quiet)) as study:
        race = Race(study, aim)
        winner = _search(race, knobs)
        fresh = _confirm(study, winner)
        study.findings.append(outcome(race, knobs, winner, fresh))
        best = legible(winner.values) if fresh.finished else None
    study.findings += [failures.ask(study)] * bool(study.mishaps)
    return study.report("tune", best=best)


def _search(race: Race, knobs: list[Knob]) -> Candidate:
    study, [first, *others] = race.study, knobs
    budget, price = study.budget, study.price(study.job)
    entries = _TRIALS_A_KNOB * len(knobs) if others else len(first.values)
    opening = budget.size(_OPENING_PART, price * entries, _PLENTY_TO_OPEN)
    most = budget.size(_RACING_PART, price * 2, _PLENTY_TO_RACE)
    study.expect(min(budget.seconds, price * (opening * entries + 3 * most)))
    study.reporter.mention(f"Trying {entries} candidates, and then the best of them in more games.")
    if others:
        from playbench.balance.tuning.exploring import explore

        explore(race, knobs, entries, opening)
        field = list(race.candidates.values())
    else:
        field = [race.enter({first.name: value}) for value in first.values]
    return race.run(field, opening, most, budget.affords(_RACING_PART, price), knobs)


def _confirm(study: Study, winner: Candidate) -> Tally:
    if not winner.miss.games:
        return Tally()
    study.reporter.mention(f"Confirming {winner} on fresh seeds.")
    games = study.budget.size(_CONFIRMING_PART, study.price(study.job), _PLENTY_TO_CONFIRM)
    [ledger] = study.play([study.afresh(winner.ledger.order.job)], range(games), Wants())
    study.reporter.heed(ledger.doubts)
    return ledger.tally


def _require_statistic(target: Target, job: Job, timeout: float) -> None:
    """Only playing tells which statistics a game gives."""
    if isinstance(target, FairSeats) or target.is_share:
        return
    tally = Tally()

    def is_enough(batches: list[Batch]) -> bool:
        tally.absorb(batches[-1].tally)
        is_long = sum(batch.seconds for batch in batches) > _SECONDS_TO_FIND_A_STATISTIC
        return is_long or bool(batches[-1].failures) or not complaint_about(target, tally)

    job.rules()
    light = job.with_bots([plan.lightened()[0] for plan in job.bots])
    with LocalCrew(light, 1, timeout) as crew:
        crew.sample(Order.of(light, range(_GAMES_TO_FIND_A_STATISTIC)), is_enough)
    if tally.finished and (complaint := complaint_about(target, tally)):
        raise InputError(complaint)


def _naming_files(job: Job, knobs: list[Knob]) -> list[Job]:
    """A job for each value that may name a file, such as a level, which a cluster or a checkpoint must know of."""
    texts = [{knob.name: value} for knob in knobs for value in knob.values if isinstance(value, str)]
    return list(map(job.with_changes, texts))
