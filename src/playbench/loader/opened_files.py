"""Which files a game opens: the audit hook, and the log that a worker keeps for checkpoints and clusters."""

import hashlib
import os
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import playbench
from playbench.cache import cache_folder
from playbench.loader.importing import is_library

_PACKAGE = Path(playbench.__file__).resolve().parent
_ALL_EVENTS = frozenset({"open", "sqlite3.connect", "os.listdir", "os.scandir"})
_SYSTEM_FOLDERS = ("/dev", "/etc", "/proc", "/sys", "/usr/share", "/usr/lib")

_logged: dict[str, str | None] = {}


def on_open(listener: Callable[[Path, bool], None], events: Collection[str] = ("open",)) -> None:
    """From now on, call `listener` with each absolute path that this process opens, and whether it is for writing.

    `events` are the audit events that count. Any use of a file in `__pycache__` counts as reading its source.
    """

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in events or isinstance(arguments[0], int):
            return
        path = Path(os.fsdecode(arguments[0] or ".")).absolute()
        if path.parent.name == "__pycache__":
            listener(path.parent.with_name(f"{path.name.partition('.')[0]}.py"), False)
        else:
            listener(path, event == "open" and bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)))

    sys.addaudithook(hook)


def start_log() -> None:
    """From now on, log the game's files, databases and listed folders, for `take_log`."""
    foreign = [*map(Path, _SYSTEM_FOLDERS), cache_folder()]
    seen: set[tuple[Path, bool]] = set()

    def log(path: Path, is_written: bool) -> None:
        if (path, is_written) in seen or (path, True) in seen:
            return
        seen.add((path, is_written))  # before the digest is taken, which opens it again
        real = path.resolve()
        is_searched = real == Path.cwd() or str(real) in sys.path  # Python lists these, and outputs go there too
        if not (is_searched or is_installed(real) or any(map(real.is_relative_to, foreign))):
            _logged[str(real)] = None if is_written else digest(path)

    on_open(log, _ALL_EVENTS)


def take_log() -> dict[str, str | None]:
    """Return the files first opened since the last call, each with its digest then, or None if it was for writing."""
    found = _logged.copy()
    _logged.clear()
    return found


def digest(path: Path) -> str:
    """Return a hash of a file's contents or of a folder's names; empty if there is neither."""
    with suppress(OSError):
        if path.is_dir():
            names = sorted(entry.name for entry in path.iterdir() if not entry.name.startswith((".", "__pycache__")))
            return hashlib.sha256(os.fsencode("/".join(names))).hexdigest()
        if path.is_file():
            return hashlib.sha256(contents(path)).hexdigest()
    return ""


def contents(file: Path) -> bytes:
    """Return a file's bytes, the same whichever line ends git has given it."""
    return file.read_bytes().replace(b"\r\n", b"\n")


def is_installed(path: Path) -> bool:
    return is_library(path) or path.is_relative_to(_PACKAGE) or path.is_relative_to(Path(sys.base_prefix, "lib"))
