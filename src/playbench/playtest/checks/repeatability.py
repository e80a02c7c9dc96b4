"""Checks that a seed and a list of answers always give the same game. They run in a worker."""

import inspect
import random
import sys
from typing import Any

from playbench.core.errors import ReplayError
from playbench.core.events import Move
from playbench.core.legible import ORACLE, canonical
from playbench.core.strategy import REGISTERS
from playbench.core.view import position
from playbench.playtest.checks.findings import GLOBALS, REPLAY, SAME_SEED, Finding
from playbench.playtest.checks.probing import heartbeat
from playbench.playtest.checks.transcript import Transcript, difference, parting, transcribe_some
from playbench.playtest.failures import failure_of
from playbench.playtest.stage import Stage

GAMES = 30
STEPS = 1000
"""Moves of random play to compare. A game's strategies share as many between them."""

_MOST_MOVES_REPLAYED = 250  # a game written as one round replays in quadratic time

_USE_CHANCE = "Take all luck from self.chance, a Deck or Dice; a strategy takes it from a `chance` parameter."
_REPAIRS = {
    "random": _USE_CHANCE,
    "prepared": "Every game shares it. Have setup() make a copy to change.",
    "global": "Keep what changes on the game or a player, and set it in setup(). For a cache, use functools.cache.",
}


def check_globals_and_seeds(stage: Stage, steps: int) -> tuple[list[Finding], list[Transcript]]:
    """Call it before this job's games have had the opportunity to change something in this worker."""
    before = _lasting_state(stage)
    transcripts = transcribe_some(stage, GAMES, steps)
    after = _lasting_state(stage)
    findings = [
        Finding(GLOBALS, f"Playing changed {name}, so one game affects the next.", _REPAIRS[kind])
        for kind, name in before | after
        if before.get((kind, name)) != after.get((kind, name))
        if kind != "random" or (kind, name) in before  # to import NumPy is not to draw from it
    ]
    if parted := parting(transcripts, transcribe_some(stage, GAMES, steps)):
        repair = f"{_USE_CHANCE} Do not read the clock or a global that changes, or loop over a set of players."
        findings.append(Finding(SAME_SEED, f"Played twice, {parted[0]}.", repair, parted[1]))
    return findings, transcripts


def check_replay(stage: Stage, transcripts: list[Transcript], blame_strategy: bool) -> list[Finding]:
    """Feed each game's answers to a `Match`, which goes by snapshot and replay."""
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
    match._short_round = _MOST_MOVES_REPLAYED  # so that every decision is unwound and replayed
    moves = [event for event in transcript.history if isinstance(event, Move)]
    steps = iter(transcript.steps)
    for move in [*moves[:_MOST_MOVES_REPLAYED], None]:
        heartbeat(stage)
        if match.is_over or not match._step.picks:  # not in the middle of a joint decision
            replayed, direct = position(stage.rules, match._game, ORACLE), next(steps).state
            if replayed != (direct := {key: direct.get(key) for key in replayed}):
                return difference(direct, replayed)
        if move is not None:
            if move.decision not in match._open():
                asked = move.decision
                return f"it did not ask seat {asked.seat} for {asked.name!r} from {asked.labels}"
            match._feed(move.decision.seat, move.pick)
    return ""


def _lasting_state(stage: Stage) -> dict[tuple[str, str], Any]:
    """All that outlives a game and that its rules can reach, by kind and name."""
    rules = stage.rules
    state: dict[tuple[str, str], Any] = {("random", "Python's `random` module"): random.getstate()}
    if numpy := sys.modules.get("numpy"):
        state["random", "NumPy's global generator"] = canonical(numpy.random.get_state())
    for name, value in (rules.prepared | rules.parameters).items():
        state["prepared", f"self.{name}, which is a parameter or was set by prepare()"] = canonical(value)
    namespaces = [vars(sys.modules[name]) for name in stage.job.modules]
    for namespace in [*namespaces, rules.game_class.play_round.__globals__]:
        for name, value in list(namespace.items()):
            for what, held in _holdings(name, value, namespace["__name__"]):
                state["global", what] = held.getstate() if isinstance(held, random.Random) else canonical(held)
    return state


def _holdings(name: str, value: Any, module: str) -> list[tuple[str, Any]]:
    """The data that a global holds: itself, a class's attributes or a function's default arguments."""
    if name.rpartition(".")[2].startswith(("__", *REGISTERS)) or inspect.ismodule(value):
        return []
    if inspect.isfunction(value):
        return [(f"a default argument of {name}()", value.__defaults__)]
    if inspect.isclass(value):
        members = vars(value).items() if value.__module__ == module and name.count(".") < 2 else ()
        return [held for member, item in members for held in _holdings(f"{name}.{member}", item, module)]
    is_data = not callable(value) and not hasattr(value, "__get__") and type(value).__module__ != "logging"
    return [(f"the global `{name}`", value)] if is_data else []
