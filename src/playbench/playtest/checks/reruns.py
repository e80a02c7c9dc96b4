"""The check that games come out the same when played again, and when their bots' answers are only fed back.

It compares moves and outcomes alone, so it covers many games quickly, and lets pass a cache or a count that changes
nothing.
"""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from playbench.core.player import Player
from playbench.core.referee import Bot, Referee
from playbench.core.serialize import ORACLE
from playbench.core.view import position
from playbench.playtest.checks.findings import GLOBALS, REPLAY, SAME_SEED, Finding
from playbench.playtest.checks.probing import for_at_most, heartbeat, new_game
from playbench.playtest.checks.repeatability import changed_globals, lasting_state
from playbench.playtest.checks.transcript import named_values, parting, transcribe
from playbench.workers.global_state import USE_CHANCE
from playbench.workers.loop import Outcomes
from playbench.workers.state import Stage

_MOST_GAMES, _MOST_DECISIONS = 300, 10_000
_POSITIONS_KEPT = 10
_EXPLAINING_SECONDS = 2.0


class Answer(NamedTuple):
    seat: int
    decision: str
    options: int
    pick: Any


@dataclass
class Trace:
    """A game in brief."""

    answers: list[Answer] = field(default_factory=list)
    outcome: object = None
    """All that a run would count; None if the game failed or was broken off."""
    end: dict[str, Any] = field(default_factory=dict, compare=False)
    """For the first few games, the last position."""


class _Stop(BaseException):
    pass


class _Tracer(Bot):
    """Writes down a bot's answers. Given a `script` in place of a bot, it gives those."""

    def __init__(self, stage: Stage, trace: Trace, most: float, source: Bot | list[Answer]) -> None:
        super().__init__()
        self._stage, self._answers, self._most, self._source = stage, trace.answers, most, source

    def begin(self, key: int) -> None:
        if isinstance(self._source, Bot):
            self.looks_ahead = self._source.looks_ahead
            self._source.begin(key)

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        return int(self._answer("choose", me, name, options, about))

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        return self._answer("choose_within", me, name, ranges, about)

    def _answer(self, method: str, me: Player, name: str, options: Any, about: object) -> Any:
        heartbeat(self._stage)
        if len(self._answers) >= self._most:
            raise _Stop
        asked = me.seat, name, len(options)
        if isinstance(self._source, Bot):
            pick = getattr(self._source, method)(me, name, options, about)
        else:
            pick = self._source[len(self._answers)].pick
        self._answers.append(Answer(*asked, pick))
        return pick


def check_reruns(stage: Stage, seconds: float = math.inf) -> tuple[list[Finding], list[Trace]]:
    """Play as many games as `seconds` allow, three times over. Return any fault, and the games."""
    before, traces = lasting_state(stage), list[Trace]()
    with for_at_most(seconds / 3):
        decisions = 0
        while len(traces) < _MOST_GAMES and decisions < _MOST_DECISIONS:
            heartbeat(stage)
            traces.append(Trace())
            _play(stage, len(traces) - 1, traces[-1], most=_MOST_DECISIONS - decisions)
            decisions += len(traces[-1].answers)
    again = _replayed(stage, traces)
    if faults := stage.faults():
        return [Finding(GLOBALS, faults[0], "")], traces
    if (index := _first_difference(traces, again)) is not None:
        return changed_globals(before, lasting_state(stage)) or [_unrepeatable(stage, index)], traces
    has_own_bots = any(plan.built_in is None for plan in stage.job.bots)
    return _meddling(stage, traces, again) if has_own_bots else [], traces


def check_elsewhere(stage: Stage, traces: list[Trace]) -> list[Finding]:
    """Play in this process the games that another has played."""
    if (index := _first_difference(traces, _replayed(stage, traces))) is None:
        return []
    problem = f"Game {index} went otherwise in a second process: loading the rules, or prepare(), takes luck."
    return [Finding(SAME_SEED, problem, "Draw it in setup(), from self.chance; or use random.Random(1), with a seed.")]


def _play(stage: Stage, index: int, trace: Trace, most: float, script: list[Answer] | None = None) -> None:
    tracers: list[Bot] = [_Tracer(stage, trace, most, bot if script is None else script) for bot in stage.lineups[0]]
    referee, outcomes = Referee(stage.rules.game_class, tracers), Outcomes()
    referee.pulse = stage.beacon[2:]
    with suppress(_Stop, Exception, SystemExit):  # a game that fails is for the run to report
        game = new_game(stage, index, referee)
        referee.play(game)
        outcomes.add(index, game)
        trace.outcome = repr(vars(outcomes))
        if index < _POSITIONS_KEPT:
            trace.end = dict(named_values(position(stage.rules, game, ORACLE)))


def _replayed(stage: Stage, traces: list[Trace], is_fed: bool = False) -> list[Trace]:
    """Play each game as far as it went before: by the bots, or if `is_fed` by their old answers."""
    again = [Trace() for _ in traces]
    for index, (old, new) in enumerate(zip(traces, again, strict=True)):
        _play(stage, index, new, len(old.answers), old.answers if is_fed else None)
        if old.outcome is None:  # it may have been broken off just short of its end
            new.outcome = None
    return again


def _first_difference(traces: list[Trace], others: list[Trace]) -> int | None:
    return next((index for index, pair in enumerate(zip(traces, others, strict=True)) if pair[0] != pair[1]), None)


def _unrepeatable(stage: Stage, index: int) -> Finding:
    parted = None
    with for_at_most(_EXPLAINING_SECONDS):
        parted = parting([transcribe(stage, index)], [transcribe(stage, index)])
    how, place = parted or (f"game {index} differed", "")
    repair = f"{USE_CHANCE} Do not read the clock or a global that changes, or loop over a set of players."
    return Finding(SAME_SEED, f"Played twice from one seed, {how}.", repair, place)


def _meddling(stage: Stage, traces: list[Trace], again: list[Trace]) -> list[Finding]:
    """Look for what the bots changed, by playing their games without them."""
    fed = _replayed(stage, traces, is_fed=True)
    index = _first_difference(traces, fed)
    effects = [] if index is None else [f"game {index} goes otherwise"]
    effects += [
        f"{name} ends otherwise in game {index}"
        for index, (one, other, unmeddled) in enumerate(zip(traces, again, fed, strict=True))
        for name, value in unmeddled.end.items()
        if name in one.end and one.end[name] == other.end.get(name) and not _covers(one.end[name], value)
    ]
    if not effects:
        return []
    bots = " or ".join(dict.fromkeys(repr(plan.label) for plan in stage.job.bots if plan.built_in is None))
    return [
        Finding(
            REPLAY,
            f"The bot {bots} changes the game: given the same answers without it, {effects[-1]}.",
            "A strategy must only look. It may not sort or change the game's lists, set an attribute, or use "
            "game.chance, a Deck or Dice. For luck of its own give it a `chance` parameter, and for notes, `memory`.",
        )
    ]


def _covers(value: Any, other: Any) -> bool:
    """Whether `value` is `other` but for further keys, such as reading a defaultdict or a cached property adds."""
    if isinstance(value, dict) and isinstance(other, dict):
        return all(key in value and _covers(value[key], item) for key, item in other.items())
    if isinstance(value, list) and isinstance(other, list):
        return len(value) == len(other) and all(map(_covers, value, other))
    return bool(value == other) or repr(value) == repr(other)
