"""A lab's data folder, and finding files in it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from playbench import InputError, nearest

PathLike = str | os.PathLike[str]

_SUBFOLDERS: Final = ("rules", "boards", "shapes", "trial-lists", "modifiers", "cond")


@dataclass(frozen=True)
class DataFolder:
    """It holds `rules/`, `boards/`, `shapes/`, `trial-lists/`, `modifiers/` and `cond/`."""

    root: Path
    is_confined: bool = False
    """Whether the names come from strangers, so that none may lead outside."""

    @classmethod
    def around(cls, *files: PathLike) -> "DataFolder":
        """The folder that one of `files` lies in; failing that, `game-data` or the working directory."""
        for file in filter(None, files):
            for parent in Path(os.path.abspath(file)).parents:  # noqa: PTH100 (links are to stay as they are)
                if parent.name in _SUBFOLDERS:
                    return cls(parent.parent)
        return cls(Path("game-data") if Path("game-data").is_dir() else Path())

    def path(self, subfolder: str, name: PathLike) -> Path:
        """Where `name` would be. An absolute name stands for itself."""
        path = self.root / subfolder / name
        if "\0" in str(path):
            raise InputError(f"{str(name)!r} cannot be a file's name.")
        if self.is_confined and not self._holds(path):
            raise InputError(f"{name} lies outside the data folder.")
        return path

    def file(self, subfolder: str, name: PathLike, suffix: str = "") -> Path:
        """The file `name` in a subfolder. Its `suffix` may be left off."""
        paths = [self.path(subfolder, spelling) for spelling in (f"{name}{suffix}", name)]
        return next(filter(is_file, paths), None) or _missing(paths[1], suffix)

    def typed_file(self, name: PathLike, suffix: str = "") -> Path:
        """A file as typed in a command: from the working directory if that is allowed, or else from the root."""
        if self.is_confined:
            is_inside = "\0" not in str(name) and self._holds(Path(name)) and is_file(Path(name))
            return Path(name) if is_inside else self.file("", name, suffix)
        paths = [base / spelling for base in (Path(), self.root) for spelling in (name, f"{name}{suffix}")]
        return next(filter(is_file, paths), None) or _missing(paths[0], suffix)

    def _holds(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.root.resolve())


def is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (`Path.is_file` raises for a name that is too long)


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (likewise)


def doubled_extension(path: Path, suffix: str) -> str:
    """Advice, if `path` is there with its `suffix` twice, as a system that hides extensions saves it."""
    name = path.name.removesuffix(suffix) + suffix
    if suffix and is_file(path.parent / f"{name}{suffix}"):
        return f"{name}{suffix} has its extension twice, which your system may hide. Rename it to {name}."
    return ""


def _missing(path: Path, suffix: str) -> Path:
    if is_folder(path):
        raise InputError(f"{path} is a folder, not a file.")
    if doubled := doubled_extension(path, suffix):
        raise InputError(f"There is no file {path}.\n{doubled}")
    beside = sorted(file.name for file in path.parent.glob(f"*{suffix}")) if is_folder(path.parent) else []
    advice = nearest(path.name, beside)
    raise InputError(f"There is no file {path}." + f" {advice}" * advice.startswith("Did"))
