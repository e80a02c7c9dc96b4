"""Checks that a seed and a list of answers always give the same game. They run in a worker."""

from playbench.core.decisions import Move
from playbench.core.errors import ReplayError
from playbench.core.serialize import ORACLE, canonical
from playbench.core.view import position
from playbench.loader.failures import failure_of
from playbench.playtest.checks.findings import GLOBALS, REPLAY, SAME_SEED, Finding
from playbench.playtest.checks.probing import heartbeat
from playbench.playtest.checks.transcript import Transcript, difference, parting, transcribe_some
from playbench.workers.global_state import USE_CHANCE, global_data
from playbench.workers.state import Stage

GAMES = 30
STEPS = 1000
"""Moves of random play to compare. A game's strategies share as many between them."""

_MOST_MOVES_REPLAYED = 250  # a game written as one round replays in quadratic time


def check_globals_and_seeds(stage: Stage, steps: int) -> tuple[list[Finding], list[Transcript]]:
    """Call it before this job's games have had the opportunity to change something in this worker."""
    before = lasting_state(stage)
    transcripts = transcribe_some(stage, GAMES, steps)
    findings = [Finding(GLOBALS, fault, "") for fault in stage.faults()] + changed_globals(before, lasting_state(stage))
    if parted := parting(transcripts, transcribe_some(stage, GAMES, steps)):
        repair = f"{USE_CHANCE} Do not read the clock or a global that changes, or loop over a set of players."
        findings.append(Finding(SAME_SEED, f"Played twice, {parted[0]}.", repair, parted[1]))
    return findings, transcripts


def check_replay(stage: Stage, transcripts: list[Transcript], blame_strategy: bool) -> list[Finding]:
    """Feed each game's answers to a `MatchState`, which goes by snapshot and replay."""
    repair = (
        f"The strategy {stage.job.bots[0].label!r} must only look: it may not change the game, or use "
        "game.chance, a Deck or Dice. For luck of its own, give it a `chance` parameter."
        if blame_strategy
        else "Keep all that lasts between rounds on the game or a player, and loop over sorted(...) rather than a set."
    )
    for transcript in transcripts:
        try:
            problem = _replay(stage, transcript)
        except Exception as error:
            failure = failure_of(error)
            repair = repair if blame_strategy or isinstance(error, ReplayError) else "Mend that, and check again."
            return [Finding(REPLAY, f"Replaying game {transcript.index}: {failure.message}", repair, failure.place)]
        if problem:
            return [Finding(REPLAY, f"Replayed from its answers, game {transcript.index} differed: {problem}.", repair)]
    return []


def _replay(stage: Stage, transcript: Transcript) -> str:
    match = stage.job.match(stage.rules, stage.job.seed, transcript.index)
    match.short_round = _MOST_MOVES_REPLAYED  # so that every decision is unwound and replayed
    moves = [event for event in transcript.history if isinstance(event, Move)]
    steps = iter(transcript.steps)
    for move in [*moves[:_MOST_MOVES_REPLAYED], None]:
        heartbeat(stage)
        if match.is_over or not match.is_half_answered():
            replayed, direct = position(stage.rules, match.game, ORACLE), next(steps).state
            if replayed != (direct := {key: direct.get(key) for key in replayed}):
                return difference(direct, replayed)
        if move is not None:
            if move.decision not in match.open_decisions():
                asked = move.decision
                return f"it did not ask seat {asked.seat} for {asked.name!r} from {asked.labels}"
            match.feed(move.decision.seat, move.pick)
    return ""


def lasting_state(stage: Stage) -> dict[str, str]:
    """Return the rules' global data, as text by what to call it."""
    return {name: canonical(value) for name, value in global_data(stage.job).items()}


def changed_globals(before: dict[str, str], after: dict[str, str]) -> list[Finding]:
    repair = "Keep what changes on the game or a player, and set it in setup(). For a cache, use functools.cache."
    return [
        Finding(GLOBALS, f"Playing changed {name}, so one game affects the next.", repair)
        for name in before | after
        if before.get(name) != after.get(name)
    ]
