"""`check`: the tests that every game should pass, run in order."""

import math
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from playbench.bots.factory import BotSpec
from playbench.bots.phase_space.bot import phase_spaces_of
from playbench.bots.registry import default_bot
from playbench.checks import determinism
from playbench.checks.automatic import trial_of
from playbench.checks.determinism import Transcript, check_reruns, first_divergence, transcribe_some
from playbench.checks.findings import (
    CHECKS,
    DRAWING,
    GLOBALS,
    RANDOM_PLAY,
    REPLAY,
    SAME_SEED,
    SECRETS,
    SET_ORDER,
    Checkup,
    Finding,
    Speed,
)
from playbench.checks.hooks import check_copies, check_drawing, check_resolvers
from playbench.checks.peeking import check_peeking, could_peek
from playbench.checks.plain_attributes import check_names
from playbench.checks.secrets import check_answers, check_hands, check_secrets
from playbench.loader.defaults import DEFAULT_GAMES_CHECKED, DEFAULT_TIMEOUT
from playbench.loader.find_game import GameArgument
from playbench.loader.job import (
    Bots,
    Data,
    Job,
    make_job,
    parse_bots,
    require_timeout,
    require_whole,
    seat_counts,
    usable_strategies,
)
from playbench.workers.pool import LocalPool
from playbench.workers.tasks import PlayWarnings, Task, pack
from playbench.workers.worker import Worker

_HASH_SEEDS = (0, 1, 2)
"""Under each of these, Python orders a set of words differently."""
_MAX_TABLE_SIZES = 6
_MAX_SECONDS = 3.0
"""The limit on a check that plays many games with the strategies, which may be slow."""
_QUICK_PHASE_SPACE, _PHASE_SPACE_GAMES = "phase-space:16", 10


def check(
    game: GameArgument,
    games: int = DEFAULT_GAMES_CHECKED,
    *,
    players: int | None = None,
    bots: Bots = None,
    seed: int = 1,
    params: Mapping[str, Any] | None = None,
    data: Data = None,
    timeout: float = DEFAULT_TIMEOUT,
    speed: bool = False,
) -> Checkup:
    """Look for the faults that would make a game's statistics, replays or bots untrustworthy.

    `games` are played at random with each number of players, and as many by each of the `bots`, which are the
    game's strategies unless given. With `speed`, it also compiles the game and finds the lines that keep it slow.
    """
    job = make_job(game, players=players, bots="random", seed=seed, params=params, data=data)
    require_whole("games", games, minimum=1)
    require_timeout(timeout)
    job.factory()
    specs = [job.bot_spec(bot).for_trial()[0] for bot in parse_bots(bots)] or usable_strategies(job.source.game_class)
    sizes = [players] if players else seat_counts(job.source.game_class)
    sizes = sizes if len(sizes) <= _MAX_TABLE_SIZES else [*sizes[: _MAX_TABLE_SIZES - 1], sizes[-1]]
    by_strategy = [job.with_bots([spec] * job.players) for spec in specs]
    trials = [(one, games) for one in [*(job.with_bots(job.bots[:1] * size) for size in sizes), *by_strategy]]
    if phase_spaces_of(job.source.game_class) and not parse_bots(bots):
        by_strategy.append(job.with_bots([job.bot_spec(_QUICK_PHASE_SPACE)] * job.players))
        trials.append((by_strategy[-1], min(games, _PHASE_SPACE_GAMES)))
    warnings: dict[Finding, None] = {}
    with LocalPool(job, 1, timeout) as pool:
        findings = next(filter(None, (_play(pool, one, count, warnings) for one, count in trials)), [])
    reached, public, names = {RANDOM_PLAY}, list[str](), list[Finding]()
    effort = min(1, games / determinism.TRANSCRIBED_GAMES)
    with ExitStack() as stack:
        workers = [stack.enter_context(Worker(job, timeout, hash_seed=seed)) for seed in _HASH_SEEDS]
        for one in [job, *by_strategy]:
            if not findings:
                steps = math.ceil(effort * determinism.TRANSCRIBED_STEPS / (1 if one is job else len(by_strategy)))
                findings = _repeat(workers, one, steps, effort, reached, is_random=one is job)
        if RANDOM_PLAY not in {finding.check for finding in findings}:
            workers[0].set_job(pack(job))
            names, public = workers[0].call(check_names)
        if not findings:
            reached.add(DRAWING)
            findings = _check_drawing(workers[0], trials, effort)
        if all(finding.is_warning for finding in findings):
            reached.add(SECRETS)
            workers[0].set_job(pack(job))
            warnings |= dict.fromkeys(workers[0].call(check_resolvers) + workers[0].call(check_copies, effort))
            findings += _check_secrets(workers[0], by_strategy, effort) + names
    failed = {finding.check for finding in findings if not finding.is_warning}
    outcomes = {name: "failed" if name in failed else "passed" if name in reached else "skipped" for name in CHECKS}
    speed_found = _check_speed(job, specs, timeout) if speed and RANDOM_PLAY not in failed else None
    return Checkup(job.source.name, outcomes, [*warnings, *findings], public, speed_found)


def _check_speed(job: Job, strategies: list[BotSpec], timeout: float) -> Speed:
    from playbench.checks.speed import measure_speed

    specs = {spec.label: spec for spec in [job.bot_spec(default_bot(job.source.game_class)), *strategies]}
    return measure_speed([job.with_bots([spec.for_trial()[0]] * job.players) for spec in specs.values()], timeout)


def _play(pool: LocalPool, job: Job, games: int, warnings: dict[Finding, None]) -> list[Finding]:
    """Play some games, and return the first failure, if any. Warnings are added to `warnings`."""
    sample = pool.sample(Task.of(job, range(games)), enough=lambda batches: any(one.failures for one in batches))
    for warning in PlayWarnings(sample).in_words():
        warnings[Finding(RANDOM_PLAY, warning, "See what happens with `playbench replay`.", is_warning=True)] = None
    failures = [failure for batch in sample for failure in batch.failures]
    return [
        Finding(
            RANDOM_PLAY,
            f"With {job.players} players, all {job.bots[0].label!r}, game {failure.index} failed. {failure.message}",
            f"See how it came to that: {job.replay_command(failure.index)}"
            if job.source.argument
            else "Mend that, and check again.",
            failure.place,
        )
        for failure in failures[:1]
    ]


def _repeat(
    workers: list[Worker], job: Job, steps: int, effort: float, reached: set[str], is_random: bool
) -> list[Finding]:
    """Run the checks that games repeat, each only if those before it pass. `reached` gains the names of those run."""
    for worker in workers:
        worker.set_job(pack(job))
    first, *others = workers
    findings, transcripts = first.call(determinism.check_globals_and_seeds, steps)
    reached.update((GLOBALS, SAME_SEED))
    if not findings:
        findings = _check_set_order(others, steps, transcripts)
        reached.add(SET_ORDER)
    if not findings:
        findings = first.call(determinism.check_replay, transcripts, not is_random)
        reached.add(REPLAY)
    if not findings and not job.looks_ahead:
        findings, _ = first.call(check_reruns, _MAX_SECONDS, effort)
    return findings


def _check_set_order(workers: list[Worker], steps: int, transcripts: list[Transcript]) -> list[Finding]:
    for worker in workers:
        divergence = first_divergence(transcripts, worker.call(transcribe_some, determinism.TRANSCRIBED_GAMES, steps))
        if divergence:
            repair = "Some set's order matters, here or before. Loop over sorted(the_set), or use a list or a dict."
            return [Finding(SET_ORDER, f"Played in another process, {divergence[0]}.", repair, divergence[1])]
    return []


def _check_drawing(worker: Worker, trials: list[tuple[Job, int]], effort: float) -> list[Finding]:
    """Draw the games of each size of table and of each strategy, as these reach different positions."""
    findings: dict[Finding, None] = {}
    for job, games in trials:
        if all(finding.is_warning for finding in findings):
            worker.set_job(pack(job))
            findings |= dict.fromkeys(worker.call(check_drawing, games, effort * _MAX_SECONDS / len(trials)))
    return list(findings)


def _check_secrets(worker: Worker, by_strategy: list[Job], effort: float) -> list[Finding]:
    """Check the rules, which the worker has loaded with random bots, and then the bots of each job."""
    findings = worker.call(check_hands)
    if all(finding.is_warning for finding in findings):
        findings += worker.call(check_answers) or worker.call(check_secrets, effort)
    for job in map(trial_of, by_strategy):
        if all(finding.is_warning for finding in findings) and (seats := could_peek(job)):
            worker.set_job(pack(job))
            findings += worker.call(check_peeking, seats, effort, _MAX_SECONDS)
    return findings
