"""A sampling profiler for the designer's statements, and probes of what the costly ones work on."""

import _thread
import ast
import dis
import gc
import inspect
import linecache
import signal
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from playbench.checks.common import heartbeat
from playbench.core.referee import Referee
from playbench.core.serialize import canonical
from playbench.loader.failures import GameTimeout, designers_frames
from playbench.loader.find_game import imports_of
from playbench.workers.batch import LoadedJob
from playbench.workers.loop import play_games

_PROBE = "_playbench_probe"

_MIN_GAMES = 2
_MAX_SECONDS = 3.0

_SAMPLING_SECONDS = 0.5
_SAMPLE_EVERY_SECONDS = 0.0003

_PROBING_SECONDS = 0.3
_SAMPLES_A_GAME = 12
_EVENTS_BETWEEN_TIME_CHECKS = 5000


@dataclass(frozen=True, eq=False)
class Statement:
    """A statement in one of the designer's functions."""

    file: str
    node: ast.stmt
    function: ast.FunctionDef

    @property
    def source(self) -> str:
        return linecache.getline(self.file, self.node.lineno).strip()

    def parts(self) -> list[ast.AST]:
        """Return all the statement's nodes, but for the statements under it."""
        heads = (one for one in ast.iter_child_nodes(self.node) if not isinstance(one, ast.stmt | ast.ExceptHandler))
        return [part for head in heads for part in ast.walk(head)]


@cache
def _statements_by_line(file: str) -> dict[int, Statement]:
    """Return the innermost statement at each line within a file's functions."""
    found: dict[int, Statement] = {}
    with suppress(SyntaxError):  # a notebook's cell may not be Python
        top = ast.parse("".join(linecache.getlines(file))).body
        members = [member for node in top if isinstance(node, ast.ClassDef) for member in node.body]
        for function in (node for node in top + members if isinstance(node, ast.FunctionDef)):
            for node in ast.walk(function):
                if isinstance(node, ast.stmt):
                    lines = range(node.lineno, (node.end_lineno or 0) + 1)
                    found |= dict.fromkeys(lines, Statement(file, node, function))
    return found


def last_name(node: ast.expr) -> str:
    """Return the `c` of `a.b.c`, `a.b.c(...)` or `a.b.c[...]`."""
    match node:
        case ast.Call(inner) | ast.Subscript(inner):
            return last_name(inner)
        case ast.Attribute(_, name) | ast.Name(name):
            return name
    return ""


# Putting probes into loaded functions


def _wrap_in_probe(value: ast.expr, *more: ast.expr) -> ast.expr:
    """Return `value` wrapped in a call of the probe, which must give back its first argument."""
    return ast.copy_location(ast.Call(ast.Name(_PROBE, ast.Load()), [value, *more], []), value)


def _install_probes(module: ast.Module, file: Path, probe: Callable[..., Any]) -> None:
    """Give the loaded functions of `file` the code that they have in `module`. Do so only in a disposable worker."""
    compiled = compile(ast.fix_missing_locations(module), file, "exec", dont_inherit=True)
    codes = {(code.co_qualname, code.co_firstlineno): code for code in _codes_in(compiled) if _PROBE in code.co_names}
    gc.unfreeze()
    for loaded in [thing for thing in gc.get_objects() if type(thing) is FunctionType]:
        old = loaded.__code__
        new = codes.get((old.co_qualname, old.co_firstlineno))
        if new and new.co_freevars == old.co_freevars and Path(old.co_filename).resolve() == file:
            loaded.__code__, loaded.__globals__[_PROBE] = new, probe
    gc.freeze()


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    for inner in filter(inspect.iscode, code.co_consts):
        if "<" not in inner.co_qualname:
            yield from (inner, *_codes_in(inner))


# Where the time goes


class _ProfileRun:
    """Some games that are played under inspection, within a limit of time."""

    def __init__(self, loaded: LoadedJob) -> None:
        self.games = 0
        self._loaded = loaded
        self._deadline = time.process_time() + _MAX_SECONDS
        self._is_own: dict[CodeType, bool] = {}

    def play(self, seconds: float) -> None:
        loaded, enough = self._loaded, time.process_time() + seconds
        referee = Referee(loaded.factory.game_class, [])
        while time.process_time() < (enough if self.games >= _MIN_GAMES else self._deadline):
            play_games(loaded.factory, referee, loaded.lineups, loaded.job.seed, [self.games], loaded.shared_progress)
            self.games += 1

    def check_deadline(self) -> None:
        """Break off a game that is very long. It is called now and then from within the designer's code."""
        heartbeat(self._loaded)
        if time.process_time() > self._deadline:
            raise GameTimeout

    def is_designers(self, frame: FrameType) -> bool:
        if frame.f_code not in self._is_own:
            self._is_own[frame.f_code] = frame in designers_frames(frame)
        return self._is_own[frame.f_code]


@dataclass
class StatementCost:
    """The time that a statement takes."""

    shares: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    """Shares of all the time, by the `module.function` that it was spent in; "" for the statement itself."""
    seconds_a_game: float = 0.0

    @property
    def share(self) -> float:
        return sum(self.shares.values())

    def share_in(self, *modules: str) -> float:
        return sum(share for callee, share in self.shares.items() if callee.startswith(modules))


def profile_costs(loaded: LoadedJob) -> dict[Statement, StatementCost]:
    """Return what each of the designer's statements costs in plain games.

    Play is interrupted often, to see where it has got to. Timing each line instead would take ten times as long as most
    lines do.
    """
    for file in loaded.job.modules.values():
        module = ast.parse(file.read_bytes())
        if "numba" not in imports_of(module, None):  # which compiles a function from its bytecode
            _install_probes(_add_calls(module), file, lambda value: value)
    sampler = _Sampler(loaded)
    with _interruptions(sampler.note):
        sampler.play(_SAMPLING_SECONDS)
    total = sum(sampler.seconds.values())
    found: defaultdict[Statement, StatementCost] = defaultdict(StatementCost)
    for (statement, callee), spent in sampler.seconds.items():
        if statement and spent:
            found[statement].shares[callee] += spent / total
            found[statement].seconds_a_game += spent / sampler.games
    return found


def _add_calls(module: ast.Module) -> ast.Module:
    """Put a call into every statement, since Python heeds an interruption only at a call or a loop's end."""
    for node in ast.walk(module):
        for name in ("value", "test", "iter") if isinstance(node, ast.stmt) else ():
            if (part := getattr(node, name, None)) and not isinstance(part, ast.Constant | ast.Name):
                setattr(node, name, _wrap_in_probe(part))
    return module


class _Sampler(_ProfileRun):
    def __init__(self, loaded: LoadedJob) -> None:
        super().__init__(loaded)
        self.seconds: defaultdict[tuple[Statement | None, str], float] = defaultdict(float)
        self._started: float | None = time.process_time()

    def note(self, number: int, frame: FrameType | None) -> None:
        """Charge the processor's time since the last interruption to what is running."""
        started, self._started = self._started, None
        if started is None:  # we are interrupted ourselves
            return
        spent = time.process_time() - started
        running = self._running_statement(frame)
        self.seconds[running] += spent
        self._started = time.process_time()
        if running[0]:
            self.check_deadline()

    def _running_statement(self, frame: FrameType | None) -> tuple[Statement | None, str]:
        if frame and frame.f_code.co_code[frame.f_lasti] == dis.opmap["RESUME"]:  # it has done nothing yet
            frame = frame.f_back
        callee = ""
        while frame and not self.is_designers(frame):
            is_generated = frame.f_code.co_filename == "<string>"  # as a dataclass's methods are
            callee = "" if is_generated else f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}"
            frame = frame.f_back
        return _statements_by_line(frame.f_code.co_filename).get(frame.f_lineno) if frame else None, callee


@contextmanager
def _interruptions(handler: Callable[[int, FrameType | None], Any]) -> Iterator[None]:
    has_timer, is_over = hasattr(signal, "setitimer"), threading.Event()
    number = signal.SIGALRM if has_timer else signal.SIGINT

    def interrupt() -> None:
        while not is_over.wait(_SAMPLE_EVERY_SECONDS):
            _thread.interrupt_main(number)

    signal.signal(number, handler)
    if has_timer:
        signal.setitimer(signal.ITIMER_REAL, _SAMPLE_EVERY_SECONDS, _SAMPLE_EVERY_SECONDS)
    else:
        threading.Thread(target=interrupt, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()
        if has_timer:
            signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(number, lambda *_: None)


# What the costly statements work on


@dataclass
class ValueProfile:
    """The values that a statement was seen to work on."""

    times_a_game: float = 0.0
    lengths: Counter[str] = field(default_factory=Counter)
    """For each list, tuple or array in the statement, by its text, the greatest length."""
    libraries: set[str] = field(default_factory=set)
    """The packages that those come from."""
    results: defaultdict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    """What it assigned, and in which games."""
    calls: Counter[object] = field(default_factory=Counter)
    """How often its function was given each tuple of simple arguments; None for any others."""


def profile_values(loaded: LoadedJob, statements: Iterable[Statement]) -> dict[Statement, ValueProfile]:
    """Play a few more games, and return the values that these statements work on."""
    probe = _ValueProbe(loaded, statements)
    sys.settrace(probe.on_call)
    try:
        probe.play(_PROBING_SECONDS)
    finally:
        sys.settrace(None)
    for values in probe.values.values():
        values.times_a_game /= probe.games
    return probe.values


class _ValueProbe(_ProfileRun):
    def __init__(self, loaded: LoadedJob, statements: Iterable[Statement]) -> None:
        super().__init__(loaded)
        self._calls = {statement.function: Counter[object]() for statement in statements}
        self.values = {statement: ValueProfile(calls=self._calls[statement.function]) for statement in statements}
        self._samples: Counter[tuple[Statement, str, int]] = Counter()
        self._under_way: dict[FrameType, Statement] = {}
        self._events = 0

    def on_call(self, frame: FrameType, event: str, argument: Any) -> Callable[..., Any] | None:
        statement = self._statement(frame) if self.is_designers(frame) else None
        if statement is None or statement.function not in self._calls:
            return None
        if frame.f_code.co_name == statement.function.name:
            names = [one.arg for one in ast.iter_child_nodes(statement.function.args) if isinstance(one, ast.arg)]
            given = tuple(map(frame.f_locals.get, names))
            self._calls[statement.function][given if _is_simple(given) else None] += 1
        return self._on_event

    def _on_event(self, frame: FrameType, event: str, argument: Any) -> Callable[..., Any]:
        self._events += 1
        if self._events % _EVENTS_BETWEEN_TIME_CHECKS == 0:
            self.check_deadline()
        statement = self._statement(frame) if event == "line" else None
        if (last := self._under_way.get(frame)) is statement:
            return self._on_event
        if last and self._wants_sample(self._under_way.pop(frame), "result"):
            self._note_result(last, frame)
        if statement in self.values:
            if frame.f_code.co_name[0] != "<":  # which would be a comprehension's, or a lambda's
                self._under_way[frame] = statement
                self.values[statement].times_a_game += 1
            if self._wants_sample(statement, frame.f_code.co_name):
                self._sample_values(statement, frame)
        return self._on_event

    def _wants_sample(self, statement: Statement, about: str) -> bool:
        self._samples[statement, about, self.games] += 1
        return self._samples[statement, about, self.games] <= _SAMPLES_A_GAME

    def _statement(self, frame: FrameType) -> Statement | None:
        lines = _statements_by_line(frame.f_code.co_filename)
        return lines.get(frame.f_lineno) or next((lines[at] for *_, at in frame.f_code.co_lines() if at in lines), None)

    def _sample_values(self, statement: Statement, frame: FrameType) -> None:
        values = self.values[statement]
        for text in _references(statement):
            with suppress(Exception):  # it may have no value yet
                value = eval(text, frame.f_globals, frame.f_locals)
                if isinstance(value, list | tuple):
                    values.lengths[text] = max(values.lengths[text], len(value))
                elif hasattr(type(value), "__array__"):
                    values.lengths[text] = max(values.lengths[text], value.size)
                home = value.__name__ if isinstance(value, ModuleType) else type(value).__module__
                values.libraries.add(home.partition(".")[0])

    def _note_result(self, statement: Statement, frame: FrameType) -> None:
        match statement.node:
            case ast.Assign([target]) | ast.AnnAssign(target) if not _has_call(target):
                with suppress(Exception):
                    result = canonical(eval(ast.unparse(target), frame.f_globals, frame.f_locals))
                    self.values[statement].results[result].add(self.games)


@cache
def _references(statement: Statement) -> set[str]:
    parts = (part for part in statement.parts() if isinstance(part, ast.Name | ast.Attribute | ast.Subscript))
    return {ast.unparse(part) for part in parts if not _has_call(part)}


def _has_call(node: ast.AST) -> bool:
    """Return whether working out an expression might change something."""
    return any(isinstance(part, ast.Call | ast.NamedExpr) and last_name(part) != "len" for part in ast.walk(node))


def _is_simple(value: object) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_simple, value))
    return value is None or isinstance(value, int | float | str)
