"""The checks that run by themselves, before a command whose answer a fault would spoil.

Each takes a second or so. A pass is remembered in the cache, under a hash of the rules, data, parameters and bots.
"""

import builtins
import hashlib
import inspect
import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from playbench.bots.basic import UniformBot
from playbench.bots.factory import BotSpec
from playbench.cache import cache_folder, prune
from playbench.checks.determinism import Trace, check_elsewhere, check_reruns
from playbench.checks.findings import Finding
from playbench.checks.peeking import check_peeking, could_peek
from playbench.checks.plain_attributes import check_names
from playbench.checks.secrets import check_answers, check_hands, check_secrets
from playbench.core.errors import InputError, RulesError
from playbench.core.factory import GameFactory
from playbench.core.time_limit import time_limit
from playbench.loader.defaults import DEFAULT_TIMEOUT
from playbench.loader.failures import is_designers
from playbench.loader.job import Job
from playbench.workers.batch import LoadedJob
from playbench.workers.tasks import pack
from playbench.workers.worker import Worker

_RERUN_SECONDS, _PEEKING_SECONDS, _TWINS_SECONDS, _QUICK_SECONDS = 0.3, 0.6, 0.9, 0.1
_MAX_PASSES_KEPT = 2000
_RANDOM = BotSpec("random", UniformBot)

_passed: set[object] = set()


def require_true_figures(job: Job, worker: Worker) -> None:
    """Refuse games that one seed does not repeat, and bots that peek or change the game."""
    trial = trial_of(job)
    _refuse(_first_fault("figures", trial, partial(_in_workers, trial, worker)))


def lookahead_fault(job: Job, worker: Worker) -> Finding | None:
    """Return the fault, if there is one, by which a bot that looks ahead would know a secret."""
    trial = _at_random(job)

    def find() -> list[Finding]:
        worker.set_job(pack(trial))
        return worker.call(_search_faults)

    return _first_fault("search", trial, find)


def require_fair_advice(job: Job, factory: GameFactory, bots: Iterable[BotSpec]) -> None:
    """Refuse `bots` that look ahead, if they would know a secret. The check plays in this process, as they will."""
    if not any(spec.make().looks_ahead for spec in bots):
        return
    trial = _at_random(job)

    def find() -> list[Finding]:
        with time_limit(DEFAULT_TIMEOUT, "A game hung."):
            return _search_faults(LoadedJob(trial, factory=factory))

    _refuse(_first_fault("search", trial, find))


def require_fit_to_serve(job: Job) -> None:
    """Refuse a game that would show people a secret, or that its moves alone cannot replay."""
    trial = _at_random(job)

    def find() -> list[Finding]:
        with Worker(trial, DEFAULT_TIMEOUT) as worker:
            # The opening position comes first, as it can be checked even in such a game.
            return worker.call(_plain_secrets, 0.0) or worker.call(_table_faults)

    _refuse(_first_fault("tables", trial, find))


def trial_of(job: Job) -> Job:
    """Return the job whose games stand for this one's: random bots take the place of ours, which are slow and sound."""
    return replace(job, bots=list(map(_stand_in, job.bots)), seed=1, rotate=False, steers=(), version="")


def _stand_in(spec: BotSpec) -> BotSpec:
    if spec.built_in is not None:
        return _RANDOM
    return replace(spec.for_trial()[0], otherwise=spec.otherwise and _stand_in(spec.otherwise))


def _at_random(job: Job) -> Job:
    return trial_of(job.with_bots([_RANDOM] * job.players))


def _refuse(fault: Finding | None) -> None:
    if fault:
        raise RulesError(str(fault))


# The checks themselves


def _in_workers(job: Job, worker: Worker) -> list[Finding]:
    """Return the faults of a job's games."""
    worker.set_job(pack(job))
    findings, traces = worker.call(_play_faults)
    if traces and not findings:
        with worker.clone() as other:
            findings = other.call(_check_elsewhere_quietly, traces)
    return findings


def _play_faults(loaded: LoadedJob) -> tuple[list[Finding], list[Trace]]:
    """Return the faults, and the games that another process must play too."""
    with without_output():
        findings, traces = check_reruns(loaded, _RERUN_SECONDS)
        if not findings and (seats := could_peek(loaded.job)):
            findings = check_peeking(loaded, seats, seconds=_PEEKING_SECONDS)
    return findings, traces if loaded.randomness.was_used_in_loading else []


def _check_elsewhere_quietly(loaded: LoadedJob, traces: list[Trace]) -> list[Finding]:
    with without_output():
        return check_elsewhere(loaded, traces)


def _search_faults(loaded: LoadedJob) -> list[Finding]:
    with without_output():
        findings, _ = check_reruns(loaded, _QUICK_SECONDS)  # twins mean nothing unless games repeat
        return findings or _failures(
            check_secrets(loaded, seconds=_TWINS_SECONDS, look_for_leaks=False, blame_crashes=False)
        )


def _plain_secrets(loaded: LoadedJob, seconds: float) -> list[Finding]:
    with without_output():
        names, _ = check_names(loaded, seconds)
    return [replace(first, problem="\n".join(map(str, names)), repair="") for first in names[:1]]


def _table_faults(loaded: LoadedJob) -> list[Finding]:
    with without_output():
        return (
            _plain_secrets(loaded, _QUICK_SECONDS)
            or check_reruns(loaded, _RERUN_SECONDS)[0]
            or check_hands(loaded, _QUICK_SECONDS)
            or check_answers(loaded, 2 * _QUICK_SECONDS)
            or _failures(check_secrets(loaded, seconds=1.5 * _TWINS_SECONDS, blame_crashes=False))
        )


def _failures(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if not finding.is_warning]


@contextmanager
def without_output() -> Iterator[None]:
    """Keep the checks' games out of what the rules print, and out of the files that they write, such as a log."""
    real_open: Any = builtins.open

    def open_instead(file: Any, mode: str = "r", *arguments: Any, **keywords: Any) -> Any:
        caller = (frame := inspect.currentframe()) and frame.f_back
        while caller and caller.f_globals.get("__name__", "").startswith("pathlib"):
            caller = caller.f_back
        if caller and is_designers(caller) and mode[:1] in ("w", "a", "x") and not isinstance(file, int):
            file, mode = os.devnull, f"w{mode[1:]}"
        return real_open(file, mode, *arguments, **keywords)

    builtins.open = io.open = open_instead
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield
    finally:
        builtins.open = io.open = real_open


# Remembering passes


def _first_fault(concern: str, job: Job, find: Callable[[], list[Finding]]) -> Finding | None:
    """Return the first fault that `find` gives, unless the job has passed before.

    Rules that fail, hang or kill their worker get neither a fault nor a pass: a command reports them when it meets
    them, and a table survives them.
    """
    modules = {job.source.module}.union(*(spec.modules for spec in job.bots))
    if all(module.startswith("playbench.") for module in modules):
        return None  # the tests hold our own games and bots to these checks
    version = _version_of(job, modules)
    mark = cache_folder("checked") / f"{concern}-{version}" if version and job.source.file else None
    key = concern, version or job.source.game_class
    if key in _passed or (mark and os.path.exists(mark)):  # noqa: PTH110 (the folder may be out of bounds)
        return None
    try:
        findings = find()
    except RulesError:
        return None
    if not findings:
        _passed.add(key)
        with suppress(OSError):
            if mark:
                mark.parent.mkdir(parents=True, exist_ok=True)
                mark.touch()
                prune(mark.parent, _MAX_PASSES_KEPT)
    return findings[0] if findings else None


def _version_of(job: Job, modules: set[str]) -> str:
    """Return a hash of the job and its code; empty if the game cannot be pickled."""
    imported = {Path(file) for name in modules if (file := getattr(sys.modules.get(name), "__file__", None))}
    files = sorted({*job.modules.values(), *job.named_files(), *imported})
    try:
        digest = hashlib.sha256(_own_version() + pack(job).pickle)
        for file in files:
            digest.update(file.read_bytes())
    except (InputError, OSError):
        return ""
    return digest.hexdigest()[:32]


@cache
def _own_version() -> bytes:
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))).digest()
