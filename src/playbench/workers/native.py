"""Playing a worker's batches natively. A game that bails out is played again in Python."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, Final, NamedTuple

from playbench.bots.basic import FallibleBot
from playbench.bots.registry import spec_for_bot
from playbench.bots.selfplay.bot import NetworkBot, SelfPlayBot, TrainingBot
from playbench.bots.selfplay.grids import Grid
from playbench.bots.steering import Steer, SteeredBot, steer_deal
from playbench.bots.trees import Vocabulary
from playbench.compiler.engine import NativeEngine
from playbench.compiler.fallbacks import Bailout, Fallback
from playbench.compiler.program import Program
from playbench.compiler.toolchain import Build, CannotCompileError
from playbench.compiler.translate import emit, translate
from playbench.core.declarations import strategies
from playbench.core.factory import GameFactory
from playbench.core.game import Game
from playbench.core.player import Player
from playbench.core.referee import Bot, Referee
from playbench.loader.failures import Failure
from playbench.loader.job import Job, usable_strategies
from playbench.parts.deck import Deck
from playbench.parts.dice import Dice
from playbench.parts.hand import Hand
from playbench.parts.secret import Secret
from playbench.workers import batch as plain
from playbench.workers.batch import IDLE, NATIVE, Batch, BatchOptions, LoadedJob
from playbench.workers.loop import Outcomes, play_game, play_games
from playbench.workers.observers import LeaderObserver, Observer, SteerObserver
from playbench.workers.tally import RowCounts, Rows, Tally, count_rows, tabulate
from playbench.workers.when_to_compile import CompileOptions

_MAX_PROGRAMS_KEPT: Final = 8

_TRIAL_SECONDS: Final = 0.02
_MAX_TRIAL_GAMES: Final = 256
_GAMES_BEFORE_GIVING_UP: Final = 20
_SECONDS_BEFORE_GIVING_UP: Final = 1.0
_SHARE_OF_TIMEOUT: Final = 0.25
"""A game that takes this much natively would not end in time in Python, which is left to find the line."""

_FIXED_IF_LIGHT: Final = {
    "listening": False,
    "keeps_round_log": False,
    "round_log": None,
    "dealer": None,
    "tracer": None,
}

_refused: tuple[GameFactory, CannotCompileError] | None = None


# Functions that run natively


class NativeState:
    """The state of a batch in native code. It outlasts a game that bails out, so the batch can go on."""

    def __init__(self, factory: GameFactory, referee: Referee, lineups: list[list[Bot]], seed: int) -> None:
        self.factory = factory
        self.referee = referee
        self.lineups = lineups
        self.seed = seed
        self.outcomes = Outcomes()
        self.started = 0
        """How many games the last call of `play` has begun."""


def begin(state: NativeState, referee: Referee) -> None:
    state.outcomes = Outcomes()
    state.started = 0
    state.referee = referee


def play(state: NativeState, indexes: Sequence[int]) -> None:
    state.started = 0
    for index in indexes:
        state.started += 1
        play_game(state.factory, state.referee, state.lineups, state.seed, index, state.outcomes)


def progress(state: NativeState) -> tuple[int, int]:
    return state.started, state.referee.heartbeat[0]


def add(state: NativeState, outcomes: Outcomes) -> None:
    state.outcomes.extend(outcomes)
    state.started = 0


def take_notes(state: NativeState, count: int) -> list[Any]:
    """Return an observer's notes on the games that the last call of `play` finished, and forget them all."""
    referee = state.referee
    if not isinstance(referee, Observer):
        return []
    notes, referee.notes = referee.notes[:count], []
    return notes


def count_outcomes(state: NativeState) -> int:
    return len(state.outcomes.indexes)


def finish(state: NativeState, wants_rows: bool, wants_tally: bool) -> tuple[Rows | None, RowCounts | None]:
    rows = tabulate(state.outcomes, state.factory, not wants_tally)
    state.outcomes = Outcomes()
    return rows if wants_rows else None, count_rows(rows, len(state.lineups)) if wants_tally else None


def unused_answers(state: NativeState) -> list[dict[str, list[str]]]:
    return [bot.unused_answers() for lineup in state.lineups for bot in lineup]


def consult(bot: Bot, me: Player, name: str, question: Any, about: object) -> tuple[Any, Bot]:
    """Return a bot's answer to some options or ranges, and the bot as it then is."""
    if isinstance(question, list):
        return bot.choose(me, name, question, about), bot
    return bot.choose_within(me, name, question, about), bot


# Translating


class NativeProgram(NamedTuple):
    """A translated program and its build."""

    program: Program
    build: Build
    packages: set[str]
    """The packages that were translated wherever they are installed: the game's and the bots'."""

    def engine(self, factory: GameFactory) -> NativeEngine:
        """Return an engine for the rules, once the build is done. It may raise `CannotCompileError`."""
        for name in ("plays_for_score", "spread_of_a_round"):
            if name in self.program.texts:
                getattr(factory, name)  # native code cannot find this out, and its copy of the factory never changes
        shared: dict[str, object] = {
            f"self.{name}": value for name, value in (factory.parameters | factory.prepared).items()
        }
        shared |= {
            f"a value of the strategy {name}": list(one.answers.values())
            for name, one in strategies(factory.game_class).items()
        }
        shared["a value of the game's class"] = factory
        return NativeEngine(self.program, self.build.wait(), shared, factory.snapshots.shared)


_programs: list[NativeProgram] = []


def program_for(factory: GameFactory, bots: Sequence[Bot], bots_modules: Iterable[str] = ()) -> NativeProgram:
    """Return a program that can play some rules with some bots. It may raise `CannotCompileError`.

    So that two builds serve all line-ups, it has the game's other strategies too. And unless these bots only follow
    strategies or play at random, it has all the general bots, which take longer to build. With the self-play bot it
    has steering either way, so that one build serves a whole report.
    """
    needed, is_steered = [factory, *bots], any(isinstance(bot, SteeredBot) for bot in bots)
    modules = [*(base.__module__ for base in factory.game_class.__mro__), *bots_modules]
    has_network = NetworkBot.__module__ in modules
    is_light = all(map(_is_light, bots)) and (has_network or not is_steered)
    packages = {name.partition(".")[0] for name in modules}
    for native_program in reversed(_programs):
        absent = native_program.program.fixed
        is_fit = (all(map(_is_light, bots)) or "round_log" not in absent) and not (is_steered and "dealer" in absent)
        if is_fit and packages <= native_program.packages and native_program.program.covers(needed):
            return native_program
    fixed: dict[str, object] = {"hides_from_bots": factory.game_class.hides_from_bots, "is_recording": False}
    fixed["game_vocabulary"] = Vocabulary(factory.game_class)
    fixed["_chosen_deal"] = None
    if is_light:
        fixed |= _FIXED_IF_LIGHT
    code: list[object] = [begin, play, progress, add, take_notes, count_outcomes, finish, unused_answers]
    code += [LeaderObserver, *[consult] * (not is_light)]
    if has_network or not is_light:
        code += [steer_deal, SteerObserver, SteeredBot(Bot(), [Steer(0, "", "", True)])]
        fixed.pop("dealer", None)
    if has_network:  # one build serves for learning and for playing what was learned
        code += [TrainingBot, SelfPlayBot, Grid]
    elif not any(bot.recalls_moves for bot in bots):
        fixed["open_moves"] = None
    state = NativeState(factory, Referee(factory.game_class, []), [_default_bots(factory.game_class, is_light)], 0)
    try:
        if not is_light and not _may_infer(factory, packages, fixed):
            fixed |= {"may_infer": False, "sampler": None, "tracer": None}
        program = translate([*code, state, *needed], packages, fixed)
        source = emit(program)
    except Exception as error:  # the games can be played all the same
        raise CannotCompileError(f"the translator failed ({error!r}). Pass --compile never to skip it.") from error
    if not program.translation(factory.game_class.play_round):
        raise CannotCompileError("the source of the rules is missing, or has changed. Keep the game in a .py file.")
    _programs[:] = [*_programs[1 - _MAX_PROGRAMS_KEPT :], NativeProgram(program, Build(source), packages)]
    return _programs[-1]


def _may_infer(factory: GameFactory, packages: set[str], fixed: dict[str, object]) -> bool:
    """Return whether the rules can come to anything of which a redeal infers. That code takes seconds to build."""
    state = NativeState(factory, Referee(factory.game_class, []), [], 0)
    rules = translate([play, state], packages, fixed | _FIXED_IF_LIGHT)
    peeks = any(definition.code is Deck.peek.__code__ for definition, _ in rules.functions)
    has_parts = any(issubclass(kind, Hand | Secret | Dice) for kind in rules.classes)
    return peeks or has_parts or (bool(factory.secret_parameters) and not factory.game_class.hides_from_bots)


def _is_light(bot: Bot) -> bool:
    return not bot.looks_ahead and not isinstance(bot.inner if isinstance(bot, SteeredBot) else bot, FallibleBot)


def _default_bots(game_class: type[Game[Any]], is_light: bool) -> list[Bot]:
    general = ["random"] if is_light else ["random", "greedy", "mcts:error=0.1"]
    specs = [*usable_strategies(game_class), *(spec_for_bot(game_class, name) for name in general)]
    bots = [spec.make() for spec in specs if not spec.requests]
    return list(filter(_is_light, bots)) if is_light else bots


# Playing batches


class _GiveUp(Exception):  # noqa: N818 (it is no error)
    """The rest of the job's games are to be played in Python."""

    def __init__(self, fallback: Fallback) -> None:
        self.fallback = fallback


class NativePlayer:
    """The native counterpart of a `LoadedJob`."""

    def __init__(self, loaded: LoadedJob, last: "NativePlayer | None") -> None:
        """Translate the job. The engine of the `last` player is kept, if the rules and the program are the same."""
        self.loaded = loaded
        bots = [bot for lineup in loaded.lineups for bot in lineup]
        self.native_program: NativeProgram = program_for(
            loaded.factory, bots, {one for spec in loaded.job.bots for one in spec.modules}
        )
        self.given_up: Fallback | None = None
        is_same = last is not None and last.native_program is self.native_program
        self._engine: NativeEngine | None = (
            last._engine if last and is_same and last.loaded.factory is loaded.factory else None
        )
        self._tried: dict[object, Fallback | None] = last._tried if last and is_same else {}
        """What came of the trial of each set of bots."""
        self._state = _new_state(loaded.job, loaded.factory)
        self._played = self._bailed = 0
        self._seconds = self._seconds_in_python = 0.0
        self._timeout = 0.0
        self._last_progress: tuple[object, float] = None, 0.0

    def get_ready(self, timeout: float) -> None:
        """Wait for the build, and try it."""
        self._timeout = timeout
        self._engine = self._engine or self.native_program.engine(self.loaded.factory)
        bots = frozenset(spec.label.partition(":")[0] for spec in self.loaded.job.bots)
        if bots not in self._tried:
            self._tried[bots] = None
            try:
                self._try_out()
            except _GiveUp as reason:
                self._tried[bots] = reason.fallback
        self.given_up = self.given_up or self._tried[bots]

    def play(self, indexes: Sequence[int], batch_options: BatchOptions) -> Batch:
        began, state = time.perf_counter(), self._state
        referee = plain.referee_for(self.loaded, batch_options)
        failures: list[Failure] = []
        fallbacks: Counter[Fallback] = Counter()
        notes: list[Any] = []
        done = 0
        self._call(state, begin, self._native_referee(batch_options, referee.max_decisions))
        while done < len(indexes) and not (failures and failures[-1].kind == "hung"):
            count, fallback = self._play_until_bailout(state, indexes[done:])
            done += count
            notes += self._call(state, take_notes, count) if batch_options.notes else []
            if fallback:
                self._seconds_in_python -= time.perf_counter()
                outcomes = play_games(
                    self.loaded.factory,
                    referee,
                    self.loaded.lineups,
                    state.seed,
                    [indexes[done]],
                    self.loaded.shared_progress,
                )
                self._seconds_in_python += time.perf_counter()
                notes += referee.notes[-1:] if batch_options.notes else []
                failures += outcomes.failures
                fallbacks[fallback] += not outcomes.failures
                outcomes.failures = []
                self._call(state, add, outcomes)
                done += 1
                if changed := self.engine.find_change():
                    self.given_up = fallback._replace(reason=f"shared state:{changed}")
                    break
        if self._call(state, count_outcomes) + len(failures) != done:  # Python plays the batch rather than lose a game
            raise _GiveUp(Fallback("different"))
        rows, counts = self._call(state, finish, batch_options.rows, batch_options.tally)
        batch = Batch(indexes[:done], failures, Tally.of(counts) if counts else Tally(), rows=rows)
        batch.notes = [tuple(note) for note in notes]
        batch.seconds = time.perf_counter() - began
        batch.fallbacks = +fallbacks
        batch.native = done - len(failures) - fallbacks.total()
        self.loaded.review(batch, self._call(state, unused_answers), has_played=batch.native < done)
        self._note_fallbacks(batch)
        self.engine.tidy()
        return batch

    @property
    def engine(self) -> NativeEngine:
        assert self._engine is not None
        return self._engine

    def _native_referee(self, batch_options: BatchOptions, max_decisions: int) -> Referee:
        """Return a referee for native code to copy."""
        referee = plain.new_referee(self.loaded.job, self.loaded.factory, batch_options)
        referee.max_decisions = max_decisions
        return referee

    def _call(self, state: NativeState, function: Callable[..., Any], *arguments: object) -> Any:
        """Call one of the program's functions that has no reason to bail out."""
        try:
            self.engine.hold(state)
            return self.engine.call(function, state, *arguments)
        except Bailout as bailout:
            raise _GiveUp(Fallback(bailout.fallback.reason)) from None

    def _play_until_bailout(self, state: NativeState, indexes: Sequence[int]) -> tuple[int, Fallback | None]:
        """Return how many games were played, and why the next could not be."""
        shared_progress, fallback = self.loaded.shared_progress, None
        self.engine.is_overdue = lambda: self._is_overdue(state)
        self._last_progress = None, time.monotonic()
        try:
            shared_progress[0] = NATIVE
            self.engine.call(play, state, indexes)
        except Bailout as bailout:
            fallback = bailout.fallback
        finally:
            shared_progress[0] = IDLE
            self.engine.is_overdue = lambda: False  # only games are timed, and not the work between them
        if changed := self.engine.find_change():
            raise _GiveUp(Fallback(f"shared state:{changed}"))
        # A call may bail out before it has started any game.
        return max(0, self._call(state, progress)[0] - 1) if fallback else len(indexes), fallback

    def _is_overdue(self, state: NativeState) -> bool:
        self.loaded.shared_progress[2] += 1
        reached, now = self.engine.call(progress, state), time.monotonic()
        if reached != self._last_progress[0]:
            self._last_progress = reached, now
        return now - self._last_progress[1] > _SHARE_OF_TIMEOUT * self._timeout

    def _note_fallbacks(self, batch: Batch) -> None:
        """Give up if nearly all games fall back, or so many that Python alone would be quicker."""
        self._played += len(batch.indexes)
        self._bailed += batch.fallbacks.total()
        self._seconds += batch.seconds
        if batch.fallbacks and self._bailed >= _GAMES_BEFORE_GIVING_UP:
            plain_seconds = self._seconds_in_python / self._bailed * self._played
            if self._bailed > 0.9 * self._played or self._seconds > max(plain_seconds, _SECONDS_BEFORE_GIVING_UP):
                self.given_up = self.given_up or batch.fallbacks.most_common(1)[0][0]

    def _try_out(self) -> None:
        """Give up unless a few games come out as they do in Python, and sooner. No bot looks ahead in them."""
        loaded = self.loaded
        bots = [
            loaded.job.bot_spec("random") if spec.make().looks_ahead else spec.for_trial()[0]
            for spec in loaded.job.bots
        ]
        native, in_python = (_new_state(loaded.job.with_bots(bots), loaded.factory) for _ in range(2))
        games, seconds = range(1), 0.0
        while seconds < _TRIAL_SECONDS and games.stop < _MAX_TRIAL_GAMES:
            self._call(native, begin, self._native_referee(BatchOptions(), in_python.referee.max_decisions))
            self.engine.take_times_in_python()
            began = time.perf_counter()
            games = games[: self._play_until_bailout(native, games)[0]]
            native_seconds = time.perf_counter() - began
            if not games:
                return
            outcomes = play_games(loaded.factory, in_python.referee, in_python.lineups, native.seed, list(games), [0])
            seconds = time.perf_counter() - began - native_seconds
            if repr(tabulate(outcomes, loaded.factory)) != repr(self._call(native, finish, True, True)[0]):
                raise _GiveUp(Fallback("different"))
            games = range(games.stop, 2 * games.stop + 1)
        call_outs = self.engine.take_times_in_python()
        is_typical = bots == loaded.job.bots
        if is_typical and native_seconds > seconds and sum(call_outs.values()) > native_seconds / 3:
            raise _GiveUp(max(call_outs, key=call_outs.__getitem__))


def is_built(loaded: LoadedJob) -> bool:
    """Return whether the job can be played natively with no wait for the C compiler, or else not at all."""
    try:
        return _native_player(loaded).native_program.build.is_done
    except CannotCompileError:
        return True


def untranslated(loaded: LoadedJob) -> set[Fallback]:
    """Return the designer's statements that were not translated, whether or not any game gets to them."""
    return {
        one
        for function in _native_player(loaded).native_program.program.functions.values()
        for one in function.refusals
    }


def play_batch(
    loaded: LoadedJob, indexes: Sequence[int], batch_options: BatchOptions, compile_options: CompileOptions
) -> Batch:
    """Play some games natively where that works. The batch may hold only the first of them."""
    began = time.perf_counter()
    try:
        native = _native_player(loaded)
        if not compile_options.may_build and not native.native_program.build.is_done:
            return plain.play_batch(loaded, indexes, batch_options)
        native.get_ready(compile_options.timeout)
    except CannotCompileError as error:
        return replace(plain.play_batch(loaded, indexes, batch_options), refusal=str(error) * compile_options.may_build)
    waited = time.perf_counter() - began
    if not native.given_up:
        try:
            return replace(native.play(indexes, batch_options), compile_seconds=waited)
        except _GiveUp as reason:
            native.given_up = reason.fallback
    batch = plain.play_batch(loaded, indexes, batch_options)
    return replace(batch, compile_seconds=waited, fallbacks=Counter({native.given_up: len(batch.indexes)}))


_current: NativePlayer | None = None


def _native_player(loaded: LoadedJob) -> NativePlayer:
    global _current, _refused
    if _refused and _refused[0] is loaded.factory:
        raise _refused[1]
    if _current is None or _current.loaded is not loaded:
        try:
            _current = NativePlayer(loaded, _current)
        except CannotCompileError as error:
            _refused = loaded.factory, error
            raise
    return _current


def _new_state(job: Job, factory: GameFactory) -> NativeState:
    return NativeState(factory, plain.new_referee(job, factory, BatchOptions()), job.lineups(), job.seed)
