"""`check`: the tests that every game should pass, run in order."""

from collections.abc import Mapping
from typing import Any

from playbench.bots.lineup import usual_bot
from playbench.bots.plan import BotPlan
from playbench.playtest.checks import repeatability
from playbench.playtest.checks.findings import (
    CHECKS,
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
from playbench.playtest.checks.resolvers import check_resolvers
from playbench.playtest.checks.secrets import check_names, check_secrets
from playbench.playtest.checks.telltales import check_answers
from playbench.playtest.checks.transcript import Transcript, parting, transcribe_some
from playbench.playtest.crew import LocalCrew
from playbench.playtest.defaults import GAMES_CHECKED, TIMEOUT
from playbench.playtest.doubts import Doubts
from playbench.playtest.job import Data, Job, make_job, require_timeout, require_whole, seat_counts
from playbench.playtest.orders import Order
from playbench.playtest.ready_strategies import ready_strategies
from playbench.playtest.sources import Wanted
from playbench.playtest.wording import shown_of
from playbench.playtest.worker import Worker

_HASH_SEEDS = (1, 2)
_MOST_TABLE_SIZES = 6


def check(
    game: Wanted,
    games: int = GAMES_CHECKED,
    *,
    players: int | None = None,
    seed: int = 1,
    params: Mapping[str, Any] | None = None,
    data: Data = None,
    timeout: float = TIMEOUT,
    speed: bool = False,
) -> Checkup:
    """Look for the faults that would make a game's statistics, replays or bots untrustworthy.

    `games` are played at random with each number of players, and as many by each strategy. With `speed`, it also
    compiles the game and finds the lines that keep it slow.
    """
    job = make_job(game, players=players, bots="random", seed=seed, params=params, data=data)
    require_whole("games", games, least=1)
    require_timeout(timeout)
    job.rules()
    plans = ready_strategies(job.source.game_class)
    sizes = [players] if players else seat_counts(job.source.game_class)
    sizes = sizes if len(sizes) <= _MOST_TABLE_SIZES else [*sizes[: _MOST_TABLE_SIZES - 1], sizes[-1]]
    by_strategy = [job.with_bots([plan] * job.players) for plan in plans]
    at_random = [job.with_bots(job.bots[:1] * size) for size in sizes]
    warnings: dict[Finding, None] = {}
    findings = next(filter(None, (_play(one, games, timeout, warnings) for one in at_random + by_strategy)), [])
    reached, public = {RANDOM_PLAY}, list[str]()
    if not findings:
        for one in [job, *by_strategy]:
            steps = repeatability.STEPS // (1 if one is job else len(plans))
            findings, transcripts = _repeat(one, timeout, steps, reached, is_random=one is job)
            public = public or _public_names(transcripts)
            if findings:
                break
    if not findings:
        reached.add(SECRETS)
        with Worker(job, timeout) as worker:
            warnings |= dict.fromkeys(worker.call(check_resolvers))
            findings = worker.call(check_answers) or worker.call(check_secrets, plans)
        findings += check_names(public)
    failed = {finding.check for finding in findings if not finding.is_warning}
    outcomes = {name: "failed" if name in failed else "passed" if name in reached else "skipped" for name in CHECKS}
    pace = _survey(job, plans, timeout) if speed and RANDOM_PLAY not in failed else None
    return Checkup(job.source.name, outcomes, [*warnings, *findings], public, pace)


def _survey(job: Job, strategies: list[BotPlan], timeout: float) -> Speed:
    from playbench.playtest.checks.speed.survey import survey

    plans = {plan.label: plan for plan in [job.plan(usual_bot(job.source.game_class)), *strategies]}
    return survey([job.with_bots([plan.lightened()[0]] * job.players) for plan in plans.values()], timeout)


def _play(job: Job, games: int, timeout: float, warnings: dict[Finding, None]) -> list[Finding]:
    """The first failure, if any. `warnings` gains any doubts."""
    with LocalCrew(job, 1, timeout, notify=print) as crew:
        sample = crew.sample(
            Order.of(job, range(games)), enough=lambda batches: any(batch.failures for batch in batches)
        )
    for doubt in Doubts(sample).in_words():
        warnings[Finding(RANDOM_PLAY, doubt, "See what happens with `playbench replay`.", is_warning=True)] = None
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
    job: Job, timeout: float, steps: int, reached: set[str], is_random: bool
) -> tuple[list[Finding], list[Transcript]]:
    """The checks that games repeat, each only if those before it pass. `reached` gains the names of those run."""
    with Worker(job, timeout) as worker:
        findings, transcripts = worker.call(repeatability.check_globals_and_seeds, steps)
        reached.update((GLOBALS, SAME_SEED))
        if not findings:
            findings = _check_set_order(job, timeout, steps, transcripts)
            reached.add(SET_ORDER)
        if not findings:
            findings = worker.call(repeatability.check_replay, transcripts, not is_random)
            reached.add(REPLAY)
    return findings, transcripts


def _check_set_order(job: Job, timeout: float, steps: int, transcripts: list[Transcript]) -> list[Finding]:
    """Python orders a set of words differently in each process."""
    for hash_seed in _HASH_SEEDS:
        with Worker(job, timeout, hash_seed=hash_seed) as worker:
            parted = parting(transcripts, worker.call(transcribe_some, repeatability.GAMES, steps))
        if parted:
            repair = "Some set's order matters, here or before. Loop over sorted(the_set), or use a list or a dict."
            return [Finding(SET_ORDER, f"Played in another process, {parted[0]}.", repair, parted[1])]
    return []


def _public_names(transcripts: list[Transcript]) -> list[str]:
    names: dict[str, None] = {}
    for state in (step.state for transcript in transcripts for step in transcript.steps if "table" in step.state):
        for prefix, values in [("", state["table"]), *(("player.", shown_of(one)) for one in state["players"])]:
            names |= {prefix + name: None for name, v in values.items() if name[0] != "_" and not _holds_only_parts(v)}
    return list(names)


def _holds_only_parts(value: Any) -> bool:
    if isinstance(value, dict):
        if "part" in value:
            return value["part"] not in ("track", "market", "board")  # these hide nothing
        return all(map(_holds_only_parts, value.values()))
    return value is None or (isinstance(value, list) and all(map(_holds_only_parts, value)))
