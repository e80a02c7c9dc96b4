"""A lab's data folder, and the text of the files in it."""

import csv
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from playbench.core.errors import InputError, nearest
from playbench.hidden_rules.limits import MOST_DATA_BYTES
from playbench.sheets.decoding import _encoding

PathLike = str | os.PathLike[str]

_SUBFOLDERS: Final = ("rules", "boards", "shapes", "trial-lists", "modifiers", "cond")
_LINE_END: Final = re.compile(r"\r*\n|\r")
_DECLARED: Final = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)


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


def _missing(path: Path, suffix: str) -> Path:
    if is_folder(path):
        raise InputError(f"{path} is a folder, not a file.")
    beside = sorted(file.name for file in path.parent.glob(f"*{suffix}")) if is_folder(path.parent) else []
    advice = nearest(path.name, beside)
    raise InputError(f"There is no file {path}." + f" {advice}" * advice.startswith("Did"))


def read_text(file: Path, most_bytes: int = MOST_DATA_BYTES) -> str:
    """The text of a file in any usual encoding."""
    try:
        with file.open("rb") as opened:
            data = opened.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from None
    if len(data) > most_bytes:
        raise InputError(f"{file} is larger than the limit of {most_bytes:,} bytes.")
    text = data.decode(_encoding(data), "replace").lstrip("\ufeff").rstrip("\x1a\0")
    if "\0" in text:
        raise InputError(f"{file} is not plain text.")
    return text


def lines_of(text: str) -> list[str]:
    return _LINE_END.split(text)


def read_rows(file: Path) -> list[tuple[int, list[str]]]:
    """The number and the trimmed cells of each line of a CSV file that is neither blank nor a comment."""
    rows: list[tuple[int, list[str]]] = []
    delimiter = ""
    for number, line in enumerate(lines_of(read_text(file)), 1):
        if not re.search(r'[^\s,;"]', line) or line.lstrip().startswith(("#", '"#')):
            continue
        if not delimiter and (declared := _DECLARED.fullmatch(line.strip())):
            delimiter = declared[1]
            continue
        if not delimiter and re.search("[,;\t]", line.strip()):  # a title may have none
            delimiter = max(",;\t", key=line.strip().count)
        try:
            line = re.sub(rf'(?<=") +(?={re.escape(delimiter or ",")}|$)', "", line)
            [cells] = csv.reader([line], delimiter=delimiter or ",", skipinitialspace=True, strict=True)
        except csv.Error:
            raise InputError(f"{file}, line {number}: a quote is not closed, or a cell is too long.") from None
        rows.append((number, [cell.strip() for cell in cells]))
    return rows


def read_table(file: Path, telltale: str) -> list[tuple[int, dict[str, str]]]:
    """The number and the cells by heading of each row. Under a repeated heading, the last filled cell counts.

    Any rows above one that has the heading `telltale` are titles.
    """
    rows = read_rows(file)
    if not rows:
        raise InputError(f"{file} is empty, but for comments.")
    (_, headings), *body = rows[next((at for at, (_, cells) in enumerate(rows) if telltale in cells), 0) :]
    table = []
    for number, cells in body:
        if len(cells) != len(headings):
            raise InputError(f"{file}, line {number}: there are {len(cells)} cells under {len(headings)} headings.")
        filled = {heading: cell for heading, cell in zip(headings, cells, strict=True) if cell}
        table.append((number, dict.fromkeys(headings, "") | filled))
    return table
