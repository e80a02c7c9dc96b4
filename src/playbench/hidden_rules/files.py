"""A lab's data folder: finding its files, reading their lines and rows, and the limits on their size.

`sheets` guesses at the types and headings of a designer's tables. These files are read as the Rule Game server reads
them: line by line, with comments, and with every cell left as text.
"""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from playbench import InputError, nearest, read_text, split_csv

# Each limit is checked before the time or the memory is spent.


MAX_RULE_BYTES: Final = 100_000
MAX_DATA_BYTES: Final = 2_000_000
"""The largest board file, trial list or table of properties."""
MAX_NESTING: Final = 50
MAX_PAIRS: Final = 10_000
"""The most pairs that one operator may combine, which is also the most values that it can yield."""
MAX_PIECES: Final = 1_000


_LINE_END: Final = re.compile(r"\r*\n|\r")
_BLANK_OR_COMMENT: Final = re.compile(r'[\s,;"]*$|\s*"?#')

PathLike = str | os.PathLike[str]
_SUBFOLDERS: Final = ("rules", "boards", "shapes", "trial-lists", "modifiers", "cond")


def lines_of(text: str) -> list[str]:
    return _LINE_END.split(text)


def read_rows(file: Path) -> list[tuple[int, list[str]]]:
    """Return the number and the trimmed cells of each line of a CSV file that is neither blank nor a comment."""
    kept = ("" if _BLANK_OR_COMMENT.match(line) else line for line in lines_of(read_text(file, MAX_DATA_BYTES)))
    rows = [(number, cells) for number, cells in split_csv("\n".join(kept), str(file)) if cells]
    for number, cells in rows:
        if any("\n" in cell for cell in cells):
            raise InputError(f"{file}, line {number}: a quote is not closed, or a cell has a line break in it.")
    return [(number, [cell.strip() for cell in cells]) for number, cells in rows]


def whole_number(cell: str) -> int | None:
    """Return the whole number in a cell, which a spreadsheet may write as 5.0 or 5E+00; or None if it holds none."""
    if not re.fullmatch(r"[+-]?\d{1,9}([.,]\d{1,2}|(\.\d+)?e\+?\d{1,2})?", cell, re.IGNORECASE | re.ASCII):
        return None
    return int(number) if (number := float(cell.replace(",", "."))).is_integer() else None


def read_table(
    file: Path, key_column: str, meaning: Callable[[str], str | None] = str
) -> list[tuple[int, dict[str, str]]]:
    """Return the line number and the cells by heading of each row. Any rows above the headings are titles.

    The headings are the first row that has `key_column`, or else the one with most cells that have a `meaning`.
    Headings with one `meaning` may repeat, as they do in real trial lists, as long as their filled cells agree.
    """
    rows = read_rows(file)
    if not rows:
        raise InputError(f"{file} is empty, but for comments.")
    meanings = [{meaning(cell) for cell in cells} - {None} for _, cells in rows]
    fullest = max(range(len(rows)), key=lambda at: len(meanings[at]))
    (_, headings), *body = rows[next((at for at, found in enumerate(meanings) if key_column in found), fullest) :]
    table = []
    for number, cells in body:
        if len(cells) != len(headings):
            raise InputError(f"{file}, line {number}: there are {len(cells)} cells under {len(headings)} headings.")
        firsts: dict[str, str] = {}
        for column, cell in zip(map(meaning, headings), cells, strict=True):
            if column and cell and firsts.setdefault(column, cell) != cell:
                raise InputError(
                    f"{file}, line {number}: the column {column} is there twice, with {firsts[column]!r} and {cell!r}. "
                    "Rename one, or delete it."
                )
        filled = {heading: cell for heading, cell in zip(headings, cells, strict=True) if cell}
        table.append((number, dict.fromkeys(headings, "") | filled))
    if not meanings[fullest]:
        raise InputError(f"{file}, line {rows[0][0]}: there is no known heading, such as {key_column}.")
    return table


@dataclass(frozen=True)
class DataFolder:
    """A folder that holds `rules/`, `boards/`, `shapes/`, `trial-lists/`, `modifiers/` and `cond/`."""

    root: Path
    is_confined: bool = False
    """Whether the names come from strangers, so that none may lead outside."""

    @classmethod
    def around(cls, *files: PathLike) -> "DataFolder":
        """Return the data folder that one of `files` lies in; failing that, `game-data` or the working directory."""
        for file in filter(None, files):
            for parent in Path(os.path.abspath(file)).parents:  # noqa: PTH100 (links are to stay as they are)
                if parent.name in _SUBFOLDERS:
                    return cls(parent.parent)
        return cls(Path("game-data") if Path("game-data").is_dir() else Path())

    def path(self, subfolder: str, name: PathLike) -> Path:
        """Return the path of `name` in a subfolder. An absolute name stands for itself."""
        path = self.root / subfolder / name
        if "\0" in str(path):
            raise InputError(f"{str(name)!r} cannot be a file's name.")
        if self.is_confined and not self._holds(path):
            raise InputError(f"{name} lies outside the data folder.")
        return path

    def file(self, subfolder: str, name: PathLike, suffix: str = "") -> Path:
        """Find the file `name` in a subfolder. Its `suffix` may be left off."""
        paths = [self.path(subfolder, spelling) for spelling in (f"{name}{suffix}", name)]
        return next(filter(is_file, paths), None) or _missing(paths[1], suffix)

    def typed_file(self, name: PathLike, suffix: str = "") -> Path:
        """Find a file that a command names: from the working directory if that is allowed, or else from the root."""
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
    """Return advice, if `path` is there with its `suffix` twice, as a system that hides extensions saves it."""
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
