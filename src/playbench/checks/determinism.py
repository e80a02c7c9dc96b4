"""Checks that one seed, or one list of answers, always gives the same game. They run in a worker."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from playbench.checks.common import current_place, heartbeat, new_game, play_with, time_budget
from playbench.checks.findings import GLOBALS, REPLAY, SAME_SEED, Finding
from playbench.core.decisions import Decision, Event
from playbench.core.errors import ReplayError
from playbench.core.game import Game
from playbench.core.internals import factory_of
from playbench.core.player import Player
from playbench.core.referee import Bot, Listener, Question, Referee
from playbench.core.serialize import ORACLE, canonical, to_plain
from playbench.core.text import describe
from playbench.core.view import position
from playbench.loader.failures import failure_of
from playbench.workers.batch import LoadedJob
from playbench.workers.global_state import USE_CHANCE, global_data
from playbench.workers.loop import Outcomes

_MAX_STEPS_KEPT = 300

TRANSCRIBED_GAMES = 30
TRANSCRIBED_STEPS = 1000
"""Moves of random play to compare. A game's strategies share as many between them."""

_MAX_MOVES_REPLAYED = 250  # a game written as one round replays in quadratic time

_MAX_GAMES, _MAX_DECISIONS = 300, 10_000
_POSITIONS_KEPT = 10
_EXPLAINING_SECONDS = 2.0


@dataclass(frozen=True)
class TranscriptStep:
    """The game just before a decision, or at its end."""

    state: dict[str, Any]
    place: str = field(compare=False, default="")
    answers: list[tuple[Decision, Any]] = field(compare=False, default_factory=list)
    """Each decision that was then asked, with its pick."""


@dataclass(frozen=True)
class Transcript:
    """A game written down in enough detail to say where two plays of it diverge."""

    index: int
    steps: list[TranscriptStep]
    history: list[Event] = field(compare=False)


class _Transcriber(Listener):
    def __init__(self, index: int) -> None:
        self.transcript = Transcript(index, [], [])

    def on_answers(self, game: Game[Any], questions: list[Question], picks: list[Any]) -> None:
        if len(steps := self.transcript.steps) < _MAX_STEPS_KEPT:
            state = position(factory_of(game), game, ORACLE)
            options = [question.decision.labels or question.decision.ranges for question in questions]
            answers = [(question.decision, pick) for question, pick in zip(questions, picks, strict=True)]
            state = {"the options": options, **state, "the answer": picks}
            steps.append(TranscriptStep(state, current_place(), answers))

    def on_event(self, event: Event) -> None:
        self.transcript.history.append(event)

    def on_end(self, game: Game[Any]) -> None:
        statistics = {"the statistics": to_plain(game.stats())}
        self.transcript.steps.append(TranscriptStep(position(factory_of(game), game, ORACLE) | statistics))


def _transcribe(loaded: LoadedJob, index: int) -> Transcript:
    listener = _Transcriber(index)
    try:
        play_with(loaded, index, listener)
    except Exception as error:
        failure = failure_of(error)
        listener.transcript.steps.append(TranscriptStep({"the failure": failure.message}, failure.place))
    return listener.transcript


def transcribe_some(loaded: LoadedJob, games: int, steps: int) -> list[Transcript]:
    """Transcribe the first `games` games, or fewer if they are long: no more are begun after `steps` decisions."""
    transcripts: list[Transcript] = []
    while len(transcripts) < games and sum(len(transcript.history) for transcript in transcripts) < steps:
        transcripts.append(_transcribe(loaded, len(transcripts)))
    return transcripts


def first_divergence(ones: list[Transcript], others: list[Transcript]) -> tuple[str, str] | None:
    """Return how the first game that differs does so, and at which line; None if all are the same."""
    for one, other in zip(ones, others, strict=False):
        for step, rival in zip(one.steps, other.steps, strict=False):
            if step != rival:
                return (
                    f"game {one.index} differed: {difference(step.state, rival.state)}",
                    step.place or rival.place,
                )
    return None


def difference(one: dict[str, Any], other: dict[str, Any]) -> str:
    """Describe the first value that differs between two positions."""
    ours, theirs = dict(_named_values(one)), dict(_named_values(other))
    name = next((name for name in ours | theirs if ours.get(name) != theirs.get(name)), "a value")
    return f"{name} was {describe(ours.get(name))[:80]} in one and {describe(theirs.get(name))[:80]} in the other"


def _named_values(state: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield a position's values, under the names that the rules know them by."""
    for key, value in state.items():
        if key in ("table", "parameters"):
            yield from ((f"self.{name}", item) for name, item in value.items())
        elif key == "players":
            for player in value:
                yield from ((f"seat {player['seat']}'s {name}", item) for name, item in player.items())
        else:
            yield {"text": "as_text()", "picture": "picture()", "order": "the turn order"}.get(key, key), value


# Comparing positions


def check_globals_and_seeds(loaded: LoadedJob, steps: int) -> tuple[list[Finding], list[Transcript]]:
    """Check that playing changes no global, and that a seed repeats. Return the faults and the games.

    Call it before this job's games have had the opportunity to change something in this worker.
    """
    before = _global_state(loaded)
    transcripts = transcribe_some(loaded, TRANSCRIBED_GAMES, steps)
    findings = [Finding(GLOBALS, fault, "") for fault in loaded.faults()] + _changed_globals(
        before, _global_state(loaded)
    )
    if divergence := first_divergence(transcripts, transcribe_some(loaded, TRANSCRIBED_GAMES, steps)):
        repair = f"{USE_CHANCE} Do not read the clock or a global that changes, or loop over a set of players."
        findings.append(Finding(SAME_SEED, f"Played twice, {divergence[0]}.", repair, divergence[1]))
    return findings, transcripts


def check_replay(loaded: LoadedJob, transcripts: list[Transcript], blame_strategy: bool) -> list[Finding]:
    """Feed each game's answers to a `MatchState`, which goes by snapshot and replay."""
    repair = (
        f"The strategy {loaded.job.bots[0].label!r} must only look: it may not change the game, or use "
        "game.chance, a Deck or Dice. For luck of its own, give it a `chance` parameter."
        if blame_strategy
        else "Keep all that lasts between rounds on the game or a player, and loop over sorted(...) rather than a set."
    )
    for transcript in transcripts:
        try:
            problem = _replay(loaded, transcript)
        except Exception as error:
            failure = failure_of(error)
            repair = repair if blame_strategy or isinstance(error, ReplayError) else "Mend that, and check again."
            return [Finding(REPLAY, f"Replaying game {transcript.index}: {failure.message}", repair, failure.place)]
        if problem:
            return [Finding(REPLAY, f"Replayed from its answers, game {transcript.index} differed: {problem}.", repair)]
    return []


def _replay(loaded: LoadedJob, transcript: Transcript) -> str:
    match = loaded.job.match(loaded.factory, loaded.job.seed, transcript.index)
    match.short_round = _MAX_MOVES_REPLAYED  # so that every decision is unwound and replayed
    for step in transcript.steps[:_MAX_MOVES_REPLAYED]:
        replayed = position(loaded.factory, match.game, ORACLE)
        if replayed != (direct := {key: step.state.get(key) for key in replayed}):
            return difference(direct, replayed)
        for asked, pick in step.answers:
            heartbeat(loaded)
            if asked not in match.open_decisions():
                return f"it did not ask seat {asked.seat} for {asked.name!r} from {asked.labels}"
            match.feed(asked.seat, pick)
    return ""


def _global_state(loaded: LoadedJob) -> dict[str, str]:
    """Return each piece of the rules' global data as text, keyed by a description for messages."""
    return {name: canonical(value) for name, value in global_data(loaded.job).items()}


def _changed_globals(before: dict[str, str], after: dict[str, str]) -> list[Finding]:
    repair = "Keep what changes on the game or a player, and set it in setup(). For a cache, use functools.cache."
    return [
        Finding(GLOBALS, f"Playing changed {name}, so one game affects the next.", repair)
        for name in before | after
        if before.get(name) != after.get(name)
    ]


# Comparing moves and outcomes


class _TracedAnswer(NamedTuple):
    seat: int
    decision: str
    options: int
    pick: Any


@dataclass
class Trace:
    """A game's answers and its outcome."""

    answers: list[_TracedAnswer] = field(default_factory=list)
    outcome: object = None
    """All that a run would count; None if the game failed or was broken off."""
    end: dict[str, Any] = field(default_factory=dict, compare=False)
    """For the first few games, the last position."""


class _StopGame(BaseException):
    pass


class _Tracer(Bot):
    """Writes down a bot's answers. Given a `script` in place of a bot, it gives those."""

    def __init__(self, loaded: LoadedJob, trace: Trace, max_answers: float, source: Bot | list[_TracedAnswer]) -> None:
        super().__init__()
        self._loaded, self._answers, self._max_answers, self._source = loaded, trace.answers, max_answers, source

    def begin(self, key: int) -> None:
        if isinstance(self._source, Bot):
            self.looks_ahead = self._source.looks_ahead
            self._source.begin(key)

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        return int(self._answer("choose", me, name, options, about))

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        return self._answer("choose_within", me, name, ranges, about)

    def _answer(self, method: str, me: Player, name: str, options: Any, about: object) -> Any:
        heartbeat(self._loaded)
        if len(self._answers) >= self._max_answers:
            raise _StopGame
        asked = me.seat, name, len(options)
        if isinstance(self._source, Bot):
            pick = getattr(self._source, method)(me, name, options, about)
        else:
            pick = self._source[len(self._answers)].pick
        self._answers.append(_TracedAnswer(*asked, pick))
        return pick


def check_reruns(loaded: LoadedJob, seconds: float = math.inf, effort: float = 1) -> tuple[list[Finding], list[Trace]]:
    """Check that games come out the same when played again, and when their bots' answers are only fed back.

    It plays as many as `seconds` allow, and returns any fault and the games. It compares moves and outcomes alone, so
    it covers many games quickly, and lets pass a cache or a count that changes nothing. `effort` is the share of the
    usual sample.
    """
    before, traces = _global_state(loaded), list[Trace]()
    max_decisions = math.ceil(effort * _MAX_DECISIONS)
    with time_budget(effort * seconds / 3):
        decisions = 0
        while len(traces) < effort * _MAX_GAMES and decisions < max_decisions:
            heartbeat(loaded)
            traces.append(Trace())
            _play(loaded, len(traces) - 1, traces[-1], max_answers=max_decisions - decisions)
            decisions += len(traces[-1].answers)
    again = _play_again(loaded, traces)
    if faults := loaded.faults():
        return [Finding(GLOBALS, faults[0], "")], traces
    if (index := _first_difference(traces, again)) is not None:
        return _changed_globals(before, _global_state(loaded)) or [_unrepeatable_finding(loaded, index)], traces
    has_own_bots = any(spec.built_in is None for spec in loaded.job.bots)
    return _changes_by_bots(loaded, traces, again) if has_own_bots else [], traces


def check_elsewhere(loaded: LoadedJob, traces: list[Trace]) -> list[Finding]:
    """Play in this process the games that another has played."""
    if (index := _first_difference(traces, _play_again(loaded, traces))) is None:
        return []
    problem = f"Game {index} went otherwise in a second process: loading the rules, or prepare(), takes luck."
    return [Finding(SAME_SEED, problem, "Draw it in setup(), from self.chance; or use random.Random(1), with a seed.")]


def _play(
    loaded: LoadedJob, index: int, trace: Trace, max_answers: float, script: list[_TracedAnswer] | None = None
) -> None:
    tracers: list[Bot] = [
        _Tracer(loaded, trace, max_answers, bot if script is None else script) for bot in loaded.lineups[0]
    ]
    referee, outcomes = Referee(loaded.factory.game_class, tracers), Outcomes()
    referee.heartbeat = loaded.shared_progress[2:]
    with suppress(_StopGame, Exception, SystemExit):  # a game that fails is for the run to report
        game = new_game(loaded, index, referee)
        referee.play(game)
        outcomes.add(index, game)
        trace.outcome = repr(vars(outcomes))
        if index < _POSITIONS_KEPT:
            trace.end = dict(_named_values(position(loaded.factory, game, ORACLE)))


def _play_again(loaded: LoadedJob, traces: list[Trace], is_fed: bool = False) -> list[Trace]:
    """Play each game as far as it went before: by the bots, or if `is_fed` by their old answers."""
    again = [Trace() for _ in traces]
    for index, (old, new) in enumerate(zip(traces, again, strict=True)):
        _play(loaded, index, new, len(old.answers), old.answers if is_fed else None)
        if old.outcome is None:  # it may have been broken off just short of its end
            new.outcome = None
    return again


def _first_difference(traces: list[Trace], others: list[Trace]) -> int | None:
    return next((index for index, pair in enumerate(zip(traces, others, strict=True)) if pair[0] != pair[1]), None)


def _unrepeatable_finding(loaded: LoadedJob, index: int) -> Finding:
    divergence = None
    with time_budget(_EXPLAINING_SECONDS):
        divergence = first_divergence([_transcribe(loaded, index)], [_transcribe(loaded, index)])
    how, place = divergence or (f"game {index} differed", "")
    repair = f"{USE_CHANCE} Do not read the clock or a global that changes, or loop over a set of players."
    return Finding(SAME_SEED, f"Played twice from one seed, {how}.", repair, place)


def _changes_by_bots(loaded: LoadedJob, traces: list[Trace], again: list[Trace]) -> list[Finding]:
    """Look for what the bots changed, by playing their games without them."""
    fed = _play_again(loaded, traces, is_fed=True)
    index = _first_difference(traces, fed)
    effects = [] if index is None else [f"game {index} goes otherwise"]
    effects += [
        f"{name} ends otherwise in game {index}"
        for index, (one, other, without_bots) in enumerate(zip(traces, again, fed, strict=True))
        for name, value in without_bots.end.items()
        if name in one.end and one.end[name] == other.end.get(name) and not _covers(one.end[name], value)
    ]
    if not effects:
        return []
    bots = " or ".join(dict.fromkeys(repr(spec.label) for spec in loaded.job.bots if spec.built_in is None))
    return [
        Finding(
            REPLAY,
            f"The bot {bots} changes the game: given the same answers without it, {effects[-1]}.",
            "A strategy must only look. It may not sort or change the game's lists, set an attribute, or use "
            "game.chance, a Deck or Dice. For luck of its own give it a `chance` parameter, and for notes, `memory`.",
        )
    ]


def _covers(value: Any, other: Any) -> bool:
    """Return whether `value` is `other` but for more keys, such as reading a defaultdict or cached property adds."""
    if isinstance(value, dict) and isinstance(other, dict):
        return all(key in value and _covers(value[key], item) for key, item in other.items())
    if isinstance(value, list) and isinstance(other, list):
        return len(value) == len(other) and all(map(_covers, value, other))
    return bool(value == other) or repr(value) == repr(other)
