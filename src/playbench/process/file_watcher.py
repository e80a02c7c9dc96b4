"""The file watcher of the simulator and of `run --watch`.

It polls, and uses no library of file system events. The files that a game reads are known only once it has read them,
in another process, so each must be compared with how it stood then. Some do not exist yet, and some lie on shared
drives, which send no events.
"""

import re
import stat
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

Stamp = list[int] | list[str] | None
"""A file's time and size, the names in a folder, or None if there is neither."""

MISSING_SECONDS = 3.0
"""Some programs take a file away while they save it. It counts as deleted only after this long."""

_DEBOUNCE_SECONDS = 0.15
_SCRATCH = re.compile(r"^(\.|~\$|__pycache__$)|(~|\.tmp|-journal|-wal|-shm)$")


def is_scratch(name: str) -> bool:
    """Return whether a name is that of a hidden file, or of a program's lock, draft or backup."""
    return _SCRATCH.search(name) is not None


def stamp_of(path: str | Path) -> Stamp:
    try:
        status = Path(path).stat()
        if stat.S_ISDIR(status.st_mode):
            return sorted(entry.name for entry in Path(path).iterdir() if not is_scratch(entry.name))
    except (OSError, ValueError):
        return None
    return [status.st_mtime_ns, status.st_size]


class FileWatcher:
    """Tells when files have been saved, made or deleted, and when a folder has gained or lost a name."""

    def __init__(self, missing_seconds: float = MISSING_SECONDS) -> None:
        self._stamps: dict[str, Stamp] = {}
        self._missing_seconds = missing_seconds
        self._missing_since: float | None = None

    @property
    def paths(self) -> list[str]:
        return list(self._stamps)

    def watch(self, paths: Iterable[str | Path]) -> None:
        """Watch the paths that are not watched yet, from how they stand now."""
        self.watch_since({path: stamp_of(path) for path in map(str, paths) if path not in self._stamps})

    def watch_since(self, stamps: Mapping[str, Stamp]) -> None:
        """Watch paths from how they stood when these stamps were taken."""
        self._stamps = self._stamps | dict(stamps)  # a new dict, as another thread may be reading the old

    def forget(self, paths: Iterable[str]) -> None:
        forgotten = set(paths)
        self._stamps = {path: stamp for path, stamp in self._stamps.items() if path not in forgotten}

    def changes(self) -> dict[str, Stamp]:
        """Return the new stamp of each path that is no longer as it was."""
        return {path: now for path, stamp in self._stamps.items() if (now := stamp_of(path)) != stamp}

    def saved(self) -> list[str]:
        """Return the names of the files that have changed, or nothing while a save may still be under way."""
        changes = self.changes()
        if None not in changes.values():
            self._missing_since = None
        else:
            self._missing_since = self._missing_since or time.monotonic()
            if time.monotonic() - self._missing_since < self._missing_seconds:
                return []
        if changes:
            time.sleep(_DEBOUNCE_SECONDS)
            if changes != self.changes():
                return []
        return sorted({name for path, stamp in changes.items() for name in self._names(path, stamp)})

    def wait(self) -> None:
        """Return once something has been saved."""
        while not self.saved():
            time.sleep(_DEBOUNCE_SECONDS)

    def _names(self, path: str, stamp: Stamp) -> list[str]:
        before, now = set(self._stamps.get(path) or ()), set(stamp or ())
        return [name for name in before ^ now if isinstance(name, str)] or [Path(path).name]
