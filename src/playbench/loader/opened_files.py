"""The files that a worker's games open, noted by an audit hook."""

import hashlib
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import playbench
from playbench.cache import cache_folder
from playbench.loader.importing import is_library

_PACKAGE = Path(playbench.__file__).resolve().parent
_EVENTS = frozenset({"open", "sqlite3.connect", "os.listdir", "os.scandir"})
_SYSTEM_FOLDERS = ("/dev", "/etc", "/proc", "/sys", "/usr/share", "/usr/lib")

_foreign: list[Path] = []
_seen: set[tuple[Path, bool]] = set()
_news: dict[str, str | None] = {}


def start_noting() -> None:
    _foreign.extend([*map(Path, _SYSTEM_FOLDERS), cache_folder()])
    sys.addaudithook(_note)


def news() -> dict[str, str | None]:
    """Return the files first opened since the last call, each with its digest then, or None if it was for writing."""
    found = _news.copy()
    _news.clear()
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


def _note(event: str, details: tuple[Any, ...]) -> None:
    if event not in _EVENTS or isinstance(details[0], int):
        return
    path = Path(os.fsdecode(details[0] or ".")).absolute()
    is_written = event == "open" and bool(details[2] & (os.O_WRONLY | os.O_RDWR))
    if (path, is_written) in _seen or (path, True) in _seen:
        return
    _seen.add((path, is_written))  # before the digest is taken, which opens it again
    if path.parent.name == "__pycache__":  # bytecode stands for its source
        _note("open", (path.parent.with_name(f"{path.name.partition('.')[0]}.py"), "r", os.O_RDONLY))
    elif _is_the_games(real := path.resolve()):
        _news[str(real)] = None if is_written else digest(path)


def _is_the_games(path: Path) -> bool:
    """Whether a path may be one of the game's. The folders that Python searches are not, as outputs go there too."""
    is_searched = path == Path.cwd() or str(path) in sys.path
    return not (is_searched or is_installed(path) or any(map(path.is_relative_to, _foreign)))
