"""Playing a worker's batches natively. A game that bails out is played again in Python, from its start."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Final

from playbench.bots.basic import DEALT, steer_deal
from playbench.compiler.engine import Engine
from playbench.compiler.fallbacks import Bailout, Fallback
from playbench.compiler.toolchain import CannotCompileError
from playbench.core.factory import Rules
from playbench.core.referee import Referee
from playbench.loader.failures import Failure
from playbench.loader.job import Job
from playbench.playtest import stage as plain
from playbench.playtest.compiling import NATIVE, Compiling
from playbench.playtest.loop import play_games
from playbench.playtest.native import programs
from playbench.playtest.native.programs import Compiled, Session, compiled_for
from playbench.playtest.rows import tabulate
from playbench.playtest.stage import IDLE, Batch, Stage, Wants
from playbench.playtest.tally import Tally

_TRIAL_SECONDS: Final = 0.02
_MOST_TRIAL_GAMES: Final = 256
_GAMES_BEFORE_GIVING_UP: Final = 20
_SECONDS_BEFORE_GIVING_UP: Final = 1.0
_SHARE_OF_TIMEOUT: Final = 0.25
"""A game that takes this much natively would not end in time in Python, which is left to find the line."""


class _GiveUp(Exception):  # noqa: N818 (it is no error)
    """The rest of the job's games are to be played in Python."""

    def __init__(self, fallback: Fallback) -> None:
        self.fallback = fallback


class NativeStage:
    """The native counterpart of a `Stage`."""

    def __init__(self, stage: Stage, last: "NativeStage | None") -> None:
        """The engine of the `last` one is kept, if the rules and the program are the same."""
        self.stage = stage
        bots = [bot for lineup in stage.lineups for bot in lineup]
        self.compiled: Compiled = compiled_for(
            stage.rules, bots, {one for plan in stage.job.bots for one in plan.modules}
        )
        self.given_up: Fallback | None = None
        is_same = last is not None and last.compiled is self.compiled
        self._engine: Engine | None = last._engine if last and is_same and last.stage.rules is stage.rules else None
        self._tried: dict[object, Fallback | None] = last._tried if last and is_same else {}
        """What came of the trial of each set of bots."""
        self._session = _session(stage.job, stage.rules)
        self._played = self._bailed = 0
        self._seconds = self._seconds_in_python = 0.0
        self._timeout = 0.0
        self._progress: tuple[object, float] = None, 0.0

    def get_ready(self, timeout: float) -> None:
        """Wait for the build, and try it."""
        self._timeout = timeout
        self._engine = self._engine or self.compiled.engine(self.stage.rules)
        bots = frozenset(plan.label.partition(":")[0] for plan in self.stage.job.bots)
        if bots not in self._tried:
            self._tried[bots] = None
            try:
                self._try_out()
            except _GiveUp as reason:
                self._tried[bots] = reason.fallback
        self.given_up = self.given_up or self._tried[bots]

    def play(self, indexes: Sequence[int], wants: Wants) -> Batch:
        began, session = time.perf_counter(), self._session
        referee = plain.referee_for(self.stage, wants)
        failures: list[Failure] = []
        fallbacks: Counter[Fallback] = Counter()
        done = 0
        self._call(session, programs.begin, referee.max_decisions)
        while done < len(indexes) and not (failures and failures[-1].kind == "hung"):
            count, fallback = self._play_until_bailout(session, indexes[done:])
            done += count
            if fallback:
                self._seconds_in_python -= time.perf_counter()
                outcomes = play_games(
                    self.stage.rules, referee, self.stage.lineups, session.seed, [indexes[done]], self.stage.beacon
                )
                self._seconds_in_python += time.perf_counter()
                failures += outcomes.failures
                fallbacks[fallback] += not outcomes.failures
                outcomes.failures = []
                self._call(session, programs.add, outcomes)
                done += 1
                if changed := self.engine.find_change():
                    self.given_up = fallback._replace(reason=f"shared state:{changed}")
                    break
        rows, counts = self._call(session, programs.finish, wants.rows, wants.tally)
        batch = Batch(indexes[:done], failures, Tally.of(counts) if counts else Tally(), rows=rows)
        batch.seconds = time.perf_counter() - began
        batch.fallbacks = +fallbacks
        batch.native = done - len(failures) - fallbacks.total()
        self.stage.review(batch, self._call(session, programs.idle_answers), has_played=batch.native < done)
        self._note_fallbacks(batch)
        self.engine.tidy()
        return batch

    @property
    def engine(self) -> Engine:
        assert self._engine is not None
        return self._engine

    def _call(self, session: Session, function: Callable[..., Any], *arguments: object) -> Any:
        """Call one of the program's functions that has no reason to bail out."""
        try:
            self.engine.hold(session)
            return self.engine.call(function, session, *arguments)
        except Bailout as bailout:
            raise _GiveUp(Fallback(bailout.fallback.reason)) from None

    def _play_until_bailout(self, session: Session, indexes: Sequence[int]) -> tuple[int, Fallback | None]:
        """Return how many games were played, and why the next could not be."""
        beacon, fallback = self.stage.beacon, None
        self.engine.is_overdue = lambda: self._is_overdue(session)
        self._progress = None, time.monotonic()
        try:
            beacon[0] = NATIVE
            self.engine.call(programs.play, session, indexes)
        except Bailout as bailout:
            fallback = bailout.fallback
        finally:
            beacon[0] = IDLE
        if changed := self.engine.find_change():
            raise _GiveUp(Fallback(f"shared state:{changed}"))
        return self._call(session, programs.progress)[0] - 1 if fallback else len(indexes), fallback

    def _is_overdue(self, session: Session) -> bool:
        self.stage.beacon[2] += 1
        reached, now = self.engine.call(programs.progress, session), time.monotonic()
        if reached != self._progress[0]:
            self._progress = reached, now
        return now - self._progress[1] > _SHARE_OF_TIMEOUT * self._timeout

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
        stage = self.stage
        bots = [stage.job.plan("random") if plan.make().looks_ahead else plan.lightened()[0] for plan in stage.job.bots]
        native, in_python = (_session(stage.job.with_bots(bots), stage.rules) for _ in range(2))
        games, seconds = range(1), 0.0
        while seconds < _TRIAL_SECONDS and games.stop < _MOST_TRIAL_GAMES:
            self._call(native, programs.begin, in_python.referee.max_decisions)
            self.engine.take_times_in_python()
            began = time.perf_counter()
            games = games[: self._play_until_bailout(native, games)[0]]
            native_seconds = time.perf_counter() - began
            if not games:
                return
            outcomes = play_games(stage.rules, in_python.referee, in_python.lineups, native.seed, list(games), [0])
            seconds = time.perf_counter() - began - native_seconds
            if repr(tabulate(outcomes, stage.rules)) != repr(self._call(native, programs.finish, True, True)[0]):
                raise _GiveUp(Fallback("different"))
            games = range(games.stop, 2 * games.stop + 1)
        call_outs = self.engine.take_times_in_python()
        is_typical = bots == stage.job.bots
        if is_typical and native_seconds > seconds and sum(call_outs.values()) > native_seconds / 3:
            raise _GiveUp(max(call_outs, key=call_outs.__getitem__))


def is_built(stage: Stage) -> bool:
    """Return whether the stage can play natively with no wait for the C compiler, or else not at all."""
    try:
        return _native_stage(stage).compiled.build.is_done
    except CannotCompileError:
        return True


def untranslated(stage: Stage) -> set[Fallback]:
    """Return the designer's statements that were not translated, whether or not any game gets to them."""
    return {one for function in _native_stage(stage).compiled.program.functions.values() for one in function.refusals}


def play_batch(stage: Stage, indexes: Sequence[int], wants: Wants, compiling: Compiling) -> Batch:
    """Like the plain `play_batch`. It may play only the first of the games."""
    began = time.perf_counter()
    try:
        native = _native_stage(stage)
        if not compiling.may_build and not native.compiled.build.is_done:
            return plain.play_batch(stage, indexes, wants)
        native.get_ready(compiling.timeout)
    except CannotCompileError as error:
        return replace(plain.play_batch(stage, indexes, wants), refusal=str(error) * compiling.may_build)
    waited = time.perf_counter() - began
    if not native.given_up:
        try:
            return replace(native.play(indexes, wants), compile_seconds=waited)
        except _GiveUp as reason:
            native.given_up = reason.fallback
    batch = plain.play_batch(stage, indexes, wants)
    return replace(batch, compile_seconds=waited, fallbacks=Counter({native.given_up: len(batch.indexes)}))


_current: NativeStage | None = None
_refused: tuple[Rules, CannotCompileError] | None = None


def _native_stage(stage: Stage) -> NativeStage:
    global _current, _refused
    if _refused and _refused[0] is stage.rules:
        raise _refused[1]
    if _current is None or _current.stage is not stage:
        try:
            _current = NativeStage(stage, _current)
        except CannotCompileError as error:
            _refused = stage.rules, error
            raise
    return _current


def _session(job: Job, rules: Rules) -> Session:
    referee = Referee(rules.game_class, [])
    if any(steer.decision == DEALT for steer in job.steers):
        referee.dealer = steer_deal
    return Session(rules, referee, job.lineups(), job.seed)
