"""The files that a game reads or looks for. They are watched for a save, and show what a parameter may name."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import playbench
from playbench.loader.importing import is_library
from playbench.process.file_watcher import Stamp, is_scratch, stamp_of
from playbench.workers.input_files import alternatives

_GAMES = Path(playbench.__file__).resolve().parent / "games"
_MOST_FILES = 2000
_MOST_FOLDERS = 50


class Readings:
    def __init__(self) -> None:
        self.homes = {Path.cwd().resolve(), _GAMES}
        """Only files within these folders count."""
        self._opened: dict[str, Path] = {}
        self._written: set[str] = set()
        self._unwatched: set[str] | None = None
        self._untold: dict[str, Stamp] = {}
        self._untold_writes: set[str] = set()
        sys.addaudithook(self._overhear)
        sys.meta_path.append(self)

    def note(self, files: Iterable[str | Path]) -> None:
        """Watch files that are read out of Python's hearing, or that lie elsewhere. They need not exist."""
        for file in (Path(file).resolve() for file in files if "://" not in str(file)):
            for one in [file, *file.glob("*.?sv")] if file.is_dir() else [file]:
                self._untold.setdefault(str(one), stamp_of(one))

    def note_failure(self, error: BaseException | None) -> dict[str, Stamp]:
        """Watch any file that an error has found missing. Return the folders in which a new file might mend it."""
        while error is not None:
            if isinstance(error, FileNotFoundError) and isinstance(error.filename, str | os.PathLike):
                self.note([Path(error.filename)])
            error = error.__context__
        return {str(one): stamp_of(one) for home in self.homes - {_GAMES} for one in [home, *subfolders(home)]}

    def untold(self) -> dict[str, Any]:
        """Return what is new since the last call: the `stamps` of files as they were read, and those `written`."""
        stamps, written = self._untold.copy(), self._untold_writes.copy()  # the thread that plays may be adding more
        for file in stamps:
            self._untold.pop(file, None)
        self._untold_writes -= written
        return {"stamps": stamps, "written": list(written)}

    @contextmanager
    def unwatched(self) -> Iterator[set[str]]:
        """Gather the files that are read in this block, and do not watch them."""
        self._unwatched = set()
        try:
            yield self._unwatched
        finally:
            self._unwatched = None

    def named_by(self, value: str) -> tuple[Path | None, list[str]]:
        """Return the file that was read under this name, if any, and the names of those of its kind beside it."""
        for file in list(self._opened.values()):
            if others := alternatives(value, [file]):
                return file, others
        return None, []

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        """Watch the places where a module could be made. As the last of Python's finders, it is asked only then."""
        for folder in map(Path, list(sys.path if path is None else path)):
            stem = folder / name.rpartition(".")[2]
            if folder in self.homes or (path is not None and self._is_designers(stem)):
                self._untold |= {str(file): stamp_of(file) for file in (Path(f"{stem}.py"), stem / "__init__.py")}

    def _overhear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or not isinstance(arguments[0], str | os.PathLike):
            return
        name = os.path.abspath(arguments[0])  # noqa: PTH100 (it must not touch the disk)
        if name.endswith(".pyc") and "__pycache__" in name:
            name = str(Path(name).parent.with_name(Path(name).name.partition(".")[0] + ".py"))
        if arguments[2] & (os.O_WRONLY | os.O_RDWR):
            if name in self._opened and name not in self._written and not name.endswith(".py"):
                self._untold_writes.add(name)
            self._written.add(name)
            self._untold.pop(name, None)
        elif self._unwatched is not None and not name.endswith(".py"):
            self._unwatched.add(name)
        elif name not in self._opened and len(self._opened) < _MOST_FILES:
            file = self._opened[name] = Path(name)
            if name not in self._written and self._is_designers(file) and not file.is_dir():
                self._untold[name] = stamp_of(name)

    def _is_designers(self, file: Path) -> bool:
        inside = [file.relative_to(home).as_posix() for home in list(self.homes) if file.is_relative_to(home)]
        is_hidden = all(re.search(r"(^|/)(\.|__pycache__)", path) for path in inside)
        return not is_hidden and not is_library(file)


def subfolders(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(one for one in folder.iterdir() if not is_scratch(one.name) and one.is_dir())[:_MOST_FOLDERS]
    return []
