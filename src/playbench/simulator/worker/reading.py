"""The files that a game reads. They are the ones to watch for a save, and they show what a parameter may name."""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import playbench
from playbench.playtest.belongings import alternatives
from playbench.playtest.importing import is_library
from playbench.simulator.saves import Stamp, stamp_of

_PACKAGE = Path(playbench.__file__).resolve().parent
_MOST_FILES = 2000


class Readings:
    def __init__(self) -> None:
        self.homes = {Path.cwd().resolve(), _PACKAGE / "games"}
        """Only files within these folders count."""
        self._opened: dict[str, Path] = {}
        self._written: set[str] = set()
        self._untold: dict[str, Stamp] = {}
        sys.addaudithook(self._overhear)

    def note(self, files: Iterable[str | Path]) -> None:
        """For those that are read out of Python's hearing, or that lie elsewhere."""
        for file in (Path(file).resolve() for file in files if "://" not in str(file)):
            for one in [file, *file.glob("*.?sv")] if file.is_dir() else [file]:
                self._untold.setdefault(str(one), stamp_of(str(one)))

    def untold(self) -> dict[str, Stamp]:
        """How each file stood when it was read, for those that have not been told of yet."""
        untold = self._untold.copy()  # the thread that plays may be adding to it
        for file in untold:
            self._untold.pop(file, None)
        return untold

    def alternatives(self, value: str) -> list[str]:
        return alternatives(value, list(self._opened.values()))

    def _overhear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or not isinstance(arguments[0], str | os.PathLike):
            return
        name = os.path.abspath(arguments[0])  # noqa: PTH100 (it must not touch the disk)
        if name.endswith(".pyc") and "__pycache__" in name:
            name = str(Path(name).parent.with_name(Path(name).name.partition(".")[0] + ".py"))
        if arguments[2] & (os.O_WRONLY | os.O_RDWR):
            self._written.add(name)
            self._untold.pop(name, None)
        elif name not in self._opened and len(self._opened) < _MOST_FILES:
            file = self._opened[name] = Path(name)
            if name not in self._written and self._is_designers(file):
                self._untold[name] = stamp_of(name)

    def _is_designers(self, file: Path) -> bool:
        inside = [file.relative_to(home).as_posix() for home in list(self.homes) if file.is_relative_to(home)]
        is_hidden = all(re.search(r"(^|/)(\.|__pycache__)", path) for path in inside)
        return not is_hidden and not is_library(file) and not file.is_dir()
