"""The program that a worker process runs: load a job, then call functions on it until the parent hangs up.

Requests and replies are pickles on the pipes that began as standard input and output. Nothing of Playbench is
imported at the top, because a compiled bundle must be put in the way of those imports first.
"""

import gc
import importlib
import importlib.util
import mmap
import os
import pickle
import signal
import sys
from collections.abc import Sequence
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

ALARM: signal.Signals | None = getattr(signal, "SIGUSR1", None)
"""Asks a worker to break off the game whose index is in `beacon[1]`. `beacon[0]` is the game under way."""


class Briefing(NamedTuple):
    path: list[str]
    bundle: Path | None
    beacon: Path
    files: list[tuple[Path, str]]
    job: bytes
    timeout_message: str


class _BundleFinder:
    """Makes `import` prefer the compiled modules of a bundle."""

    def __init__(self, bundle: Path | None) -> None:
        suffix = EXTENSION_SUFFIXES[0]
        found = {file.relative_to(bundle): file for file in bundle.rglob(f"*{suffix}")} if bundle else {}
        self.files = {".".join(path.parts).removesuffix(suffix): file for path, file in found.items()}

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        return importlib.util.spec_from_file_location(name, self.files[name]) if name in self.files else None


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    requests, replies = _take_over_pipes()
    stage = None
    while True:
        try:
            request = pickle.load(requests)
        except EOFError:
            return
        try:
            if stage is None:
                stage, answer = _load(request), None
            else:
                function, arguments = request
                answer = function(stage, *arguments)
                stage.beacon[0] = -1
            reply = pickle.dumps((True, answer))
        except BaseException as error:
            reply = pickle.dumps((False, _complaint(error)))
        try:
            replies.write(reply)
            replies.flush()
        except OSError:
            os._exit(0)


def _take_over_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Keep the pipes to ourselves: a game's `print` goes to standard error, and its `input` reads nothing."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


def _load(briefing: Briefing) -> Any:
    sys.path[:] = briefing.path
    sys.dont_write_bytecode = True
    compiled = _BundleFinder(briefing.bundle)
    sys.meta_path.insert(0, compiled)

    from playbench.playtest.failures import Hung
    from playbench.playtest.importing import import_file
    from playbench.playtest.stage import Stage

    for file, name in briefing.files:
        if name in compiled.files or name in sys.modules:
            importlib.import_module(name)
        else:
            import_file(file, name)
    with briefing.beacon.open("r+b") as shared:
        beacon = memoryview(mmap.mmap(shared.fileno(), 0)).cast("q")

    def break_off(number: int, frame: object) -> None:
        if beacon[0] == beacon[1]:
            raise Hung(briefing.timeout_message)

    if ALARM:
        signal.signal(ALARM, break_off)
    stage = Stage(pickle.loads(briefing.job), beacon)
    gc.freeze()
    gc.set_threshold(5000)
    return stage


def _complaint(error: BaseException) -> str:
    if "playbench.playtest.failures" not in sys.modules:
        return f"{type(error).__name__}: {error}"
    from playbench.playtest.failures import failure_of

    failure = failure_of(error)
    return f"{failure.place}: {failure.message}" if failure.place else failure.message
