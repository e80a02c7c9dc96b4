"""Importing a designer's files afresh, and the time limit on loading them and on `prepare`."""

import ctypes
import importlib
import importlib.util
import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from playbench.core.errors import RulesError

_REPEAT_SECONDS = 0.5
"""Code that swallows the interruption with a bare `except` gets it again."""

_LIBRARY_FOLDERS = ("site-packages", "dist-packages")
_LOAD_TIMEOUT = 60
_TOO_SLOW = f"The file was still loading after {_LOAD_TIMEOUT} s. Do slow work in prepare(), not at the top."

_imported: set[str] = set()
_searched: list[str] = []


def import_file(file: Path, name: str) -> ModuleType:
    """Run `file` as the module `name`."""
    _add_to_path(str(file.parent))
    before = set(sys.modules)
    # Cached bytecode goes by size and whole seconds, so it would hide a quick edit of one digit.
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec is not None
        assert spec.loader is not None
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        with time_limit(_LOAD_TIMEOUT, _TOO_SLOW):
            spec.loader.exec_module(module)
        return module
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        _imported.add(name)
        _imported.update(other for other in set(sys.modules) - before if lies_beside(sys.modules[other], file))


def forget_files() -> None:
    """Forget what `import_file` has imported, so that edits take effect and names are free again."""
    while _imported:
        sys.modules.pop(_imported.pop(), None)
    while _searched:
        if (folder := _searched.pop()) in sys.path:
            sys.path.remove(folder)


def module_name(file: Path) -> str:
    """Return the name to import `file` under: its own, unless that is no identifier or belongs to another module."""
    if file.stem.isidentifier() and file.stem.isascii() and file.stem != "__main__":
        rival = importlib.util.find_spec(file.stem)
        if rival is None or (rival.origin is not None and Path(rival.origin).resolve() == file):
            return file.stem
    return "rules_" + re.sub(r"\W", "_", file.stem, flags=re.ASCII)


def is_library(file: str | Path) -> bool:
    return any(part in _LIBRARY_FOLDERS for part in Path(file).parts)


def is_importable(module: str) -> bool:
    """Return whether another process could import a module by name. One that pytest has loaded may fail this."""
    top = module.partition(".")[0]
    return module != "__main__" and any(finder.find_spec(top, None) for finder in sys.meta_path)


def lies_beside(module: ModuleType, file: Path) -> bool:
    """Return whether `module` is one of the designer's own, found in the folder of `file`."""
    home = file.parent / module.__name__.partition(".")[0]
    places = [getattr(module, "__file__", None), *getattr(module, "__path__", ())]
    paths = [Path(place).resolve() for place in places if isinstance(place, str)]
    is_ours = module.__name__.partition(".")[0] == "playbench"
    return not is_ours and any(path == home.with_suffix(".py") or path.is_relative_to(home) for path in paths)


def _add_to_path(folder: str) -> None:
    """Look in `folder` before installed packages but after the standard library, which `token.py` must not hide."""
    if folder not in sys.path:
        first_library = next((at for at, entry in enumerate(sys.path) if is_library(entry)), len(sys.path))
        sys.path.insert(first_library, folder)
        _searched.append(folder)
    importlib.invalidate_caches()


# The time limit


class _TimeUp(BaseException):
    pass


@contextmanager
def time_limit(seconds: float, problem: str) -> Iterator[None]:
    """Break off the block after so many seconds, with a `RulesError` that leads to the line where it was."""
    can_signal = sys.platform != "win32" and threading.current_thread() is threading.main_thread()
    try:
        with (_by_signal if can_signal else _by_thread)(min(seconds, threading.TIMEOUT_MAX / 100)):
            yield
    except _TimeUp as overdue:
        raise RulesError(problem).with_traceback(overdue.__traceback__) from None


@contextmanager
def _by_signal(seconds: float) -> Iterator[None]:
    """Use an alarm, which also ends a wait such as `input()`. Any alarm of the caller's own is put off meanwhile."""

    def interrupt(number: int, frame: object) -> NoReturn:
        raise _TimeUp

    handler = signal.signal(signal.SIGALRM, interrupt)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds, _REPEAT_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)


@contextmanager
def _by_thread(seconds: float) -> Iterator[None]:
    """Have another thread raise the exception in this one, which gets it at its next line of Python."""
    thread, is_done = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def watch() -> None:
        delay = seconds
        while not is_done.wait(delay):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_TimeUp))
            delay = _REPEAT_SECONDS

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        is_done.set()
