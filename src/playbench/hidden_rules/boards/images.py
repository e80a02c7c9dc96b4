"""The images under `shapes/`, and the tables of their properties."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from posixpath import dirname, join
from typing import Final

from playbench import InputError
from playbench.hidden_rules.boards.composites import PREFIX, parse_composite
from playbench.hidden_rules.files import DataFolder, is_file, is_folder
from playbench.hidden_rules.pieces import Features, Look
from playbench.hidden_rules.texts import read_table

_TABLE: Final = "properties.csv"
_NOT_IMAGES: Final = ("~", ".csv", ".sh", ".bat")
_MOST_PATHS: Final = 100_000


class Gallery:
    """Finds images by key, reading each folder's table once."""

    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        self._tables: dict[str, dict[str, dict[str, str]]] = {}

    def look(self, key: str) -> Look:
        if key.startswith(PREFIX):
            if (composite := parse_composite(key)).is_family:
                raise InputError(f"{key} has wildcards, which only a trial list's images may have.")
            return composite.look(key)
        file = self._folder.file("shapes", _with_suffix(key))
        return Look(self._table(dirname(key)).get(file.name, {}), key)

    def features(self, keys: Iterable[str]) -> Features:
        """All the values in the tables that `keys` come from."""
        folders = sorted({dirname(key) for key in keys})
        return features_of(row for folder in folders for row in self._table(folder).values())

    def matching(self, pattern: str) -> list[str]:
        """`*` and `?` work within a segment, `.svg` may be left off, and a final `**` takes a whole subtree."""
        *folders, last = pattern.removeprefix("/").split("/")
        keys = ["/" * pattern.startswith("/")]
        for segment in folders:
            keys = self._within(keys, segment)
        keys = self._subtree(keys) if last == "**" else self._within(keys, last) + self._within(keys, f"{last}.svg")
        found = {key for key in keys if not key.endswith(_NOT_IMAGES) and is_file(self._path(key))}
        if not found:
            raise InputError(f"No image matches {pattern!r} in {self._path('')}.")
        return sorted(found)

    def _within(self, folders: list[str], pattern: str) -> list[str]:
        if not {"*", "?"} & set(pattern):
            return [join(folder, pattern) for folder in folders]
        paths = {folder: path for folder in folders if is_folder(path := self._path(folder))}
        try:
            names = [(folder, file.name) for folder, path in paths.items() for file in path.iterdir()]
        except OSError as error:
            raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from None
        _limit(len(names))
        return [join(folder, name) for folder, name in names if fnmatchcase(name, pattern.replace("[", "[[]"))]

    def _subtree(self, folders: list[str]) -> list[str]:
        keys: list[str] = []
        while folders := self._within(folders, "*"):
            keys += folders
            _limit(len(keys))
        return keys

    def _path(self, key: str) -> Path:
        return self._folder.path("shapes", key)

    def _table(self, folder: str) -> dict[str, dict[str, str]]:
        if folder not in self._tables:
            file = self._path(join(folder, _TABLE))
            table: dict[str, dict[str, str]] = {}
            for line, row in read_table(file, "image") if is_file(file) else ():
                if (heading := next((key for key in ("image", "Image", "IMAGE") if key in row), None)) is None:
                    raise InputError(f"{file}: the first column must be headed image.")
                name = _with_suffix(row.pop(heading))
                row.pop("", None)  # a spreadsheet may save empty columns
                if not is_file(self._path(join(folder, name))):
                    raise InputError(f"{file}, line {line}: there is no image {name} beside it.")
                if table.setdefault(name, row) != row:
                    raise InputError(f"{file}, line {line}: {name} has an earlier row, with other values. Delete one.")
            self._tables[folder] = table
        return self._tables[folder]


def features_of(rows: Iterable[Mapping[str, str]]) -> Features:
    values: dict[str, set[str]] = {}
    for row in rows:
        for name, value in row.items():
            values.setdefault(name, set()).add(value)
    return {name: tuple(sorted(found)) for name, found in values.items()}


def _with_suffix(key: str) -> str:
    return key if "." in key.rpartition("/")[2] else f"{key}.svg"


def _limit(paths: int) -> None:
    if paths > _MOST_PATHS:
        raise InputError(f"A pattern of images may search {_MOST_PATHS:,} files at most.")
