"""Pieces that are images: the files under `shapes/`, their properties, and composite images."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from posixpath import dirname, join
from typing import Final

from playbench import InputError
from playbench.hidden_rules.board import Features, Look
from playbench.hidden_rules.files import DataFolder, is_file, is_folder, read_table
from playbench.hidden_rules.java_random import JavaRandom

PREFIX: Final = "/composite/"
BLANK: Final = "x"
SCALES: Final = {"1": 0.6, "2": 0.8, "3": 1.0}
OPACITIES: Final = {"1": 0.15, "2": 0.4, "3": 1.0}

_ANY: Final = "?"
_LAYOUT: Final = re.compile(r"([hv?])([1-9][0-9]?)?/|g([1-9])([1-9])/")
_ELEMENT: Final = re.compile(r"([a-z?]{2}|x|\*)(?:\^([0-9]{1,3}))?")
_NEIGHBOURS: Final = {"trans_h": (0, 1), "trans_v": (1, 0), "trans_asc": (1, -1), "trans_desc": (1, 1)}

_TABLE: Final = "properties.csv"
_NOT_IMAGES: Final = ("~", ".csv", ".sh", ".bat")
_MAX_PATHS: Final = 100_000


@dataclass(frozen=True)
class Composite:
    """A small grid of elements that is described by its key, and needs no file.

    Each text has a letter for each element, row by row. With any `?`, it is a family of images.
    """

    rows: int
    columns: int
    sizes: str
    brightnesses: str
    shapes: str
    colors: str
    may_turn: bool = False
    """Whether its one row may be a column instead."""
    shape_pool: str = "qsct"
    color_pool: str = "rgb"
    written: str = ""
    """The name as written, unless that is the canonical key."""

    @property
    def is_family(self) -> bool:
        return self.may_turn or _ANY in self.sizes + self.brightnesses + self.shapes + self.colors

    @property
    def orientation(self) -> str:
        return "h" if self.rows == 1 else "v" if self.columns == 1 else "g"

    @property
    def name(self) -> str:
        layout = {"h": f"h{self.columns}", "v": f"v{self.rows}", "g": f"g{self.rows}{self.columns}"}[self.orientation]
        digits = [f"{key}={text}" for key, text in (("d", self.sizes), ("b", self.brightnesses)) if text.strip("3")]
        return self.written or PREFIX + "/".join([layout, *digits, *map(str.__add__, self.colors, self.shapes)])

    def draw(self, rng: JavaRandom) -> Look:
        """Draw one image of the family, with the Rule Game server's order of draws."""
        if not self.is_family:
            return self.look()
        rows, columns = (self.columns, 1) if self.may_turn and not rng.below(2) else (self.rows, self.columns)
        sizes, brightnesses = _fill_wildcards(rng, self.sizes, "123", self.brightnesses, "123")
        shapes, colors = _fill_wildcards(rng, self.shapes, self.shape_pool, self.colors, self.color_pool)
        return Composite(rows, columns, sizes, brightnesses, shapes, colors).look()

    def look(self, key: str = "") -> Look:
        ink = 0.0
        for shape, size, brightness in zip(self.shapes, self.sizes, self.brightnesses, strict=True):
            ink += OPACITIES[brightness] * SCALES[size] * SCALES[size] * (shape != BLANK)  # `sum` may round otherwise
        properties = {
            "name": self.name,
            "orientation": self.orientation,
            "d": self.sizes,
            "b": self.brightnesses,
            "s": self.shapes,
            "c": self.colors,
            "d_order": _trend(self.sizes),
            "b_order": _trend(self.brightnesses),
            "sameshape": int(len(set(self.shapes)) == 1),
            "samecolor": int(len(set(self.colors)) == 1),
            "occupied": len(self.shapes.replace(BLANK, "")),
            "opacity": int(100 * ink / len(self.shapes)),
        } | self._repeats()
        return Look({name: str(value) for name, value in properties.items()}, key or self.name)

    def _repeats(self) -> dict[str, int]:
        """Return, for each direction, whether every element is like its neighbour."""
        elements = zip(self.shapes, self.colors, self.sizes, self.brightnesses, strict=True)
        grid = {divmod(at, self.columns): None if one[0] == BLANK else one for at, one in enumerate(elements)}
        return {
            name: int(all(grid.get((row + down, column + across), one) == one for (row, column), one in grid.items()))
            for name, (down, across) in _NEIGHBOURS.items()
        }


@lru_cache(maxsize=1024)
def parse_composite(key: str) -> Composite:
    layout = _LAYOUT.match(key, len(PREFIX))
    if layout is None:
        raise InputError(f"{key}: a layout such as h3/, v2/, g55/ or ?3/ must follow {PREFIX}.")
    length = int(layout[2] or 3)
    rows, columns = (int(layout[3]), int(layout[4])) if layout[3] else (length, 1) if layout[1] == "v" else (1, length)
    count = rows * columns
    image = Composite(rows, columns, "3" * count, "3" * count, "", "", layout[1] == _ANY, written=key)
    for part in filter(None, key[layout.end() :].split("/")):
        try:
            image = _with_part(image, part, count)
        except ValueError as error:
            raise InputError(f"{key}: in {part!r}, {error}.") from None
    shapes, colors = image.shapes.ljust(count, image.shape_pool[0]), image.colors.ljust(count, image.color_pool[0])
    return replace(image, shapes=shapes, colors=colors)


def _with_part(image: Composite, part: str, count: int) -> Composite:
    name, _, text = part.partition("=")
    if name in ("d", "b"):
        digits = text[:-1].ljust(count, _ANY) if text.endswith("*") else text
        if len(digits) != count or digits.strip("123?"):
            raise ValueError(f"there must be a digit from 1 to 3 for each of the {count} elements")
        return replace(image, sizes=digits) if name == "d" else replace(image, brightnesses=digits)
    if name in ("allShapes", "allColors"):
        if not re.fullmatch("[a-z]+", text):
            raise ValueError("small letters must follow the =")
        return replace(image, shape_pool=text) if name == "allShapes" else replace(image, color_pool=text)
    element = _ELEMENT.fullmatch(part)
    if element is None:
        raise ValueError("an element is a colour's letter and then a shape's, such as rq or rq^3")
    (color, shape), times = iter({"x": "xx", "*": "??"}.get(element[1], element[1])), int(element[2] or 1)
    if shape not in f"{image.shape_pool}x?" or color not in f"{image.color_pool}?{BLANK * (shape == BLANK)}":
        raise ValueError(f"the colour must be one of {image.color_pool}, and the shape one of {image.shape_pool}")
    if len(image.shapes) + times > count:
        raise ValueError(f"the elements come to more than the layout's {count}")
    written = image.written if times <= 1 else ""
    return replace(image, shapes=image.shapes + shape * times, colors=image.colors + color * times, written=written)


def _fill_wildcards(rng: JavaRandom, first: str, first_pool: str, second: str, second_pool: str) -> tuple[str, str]:
    """Return two texts with their wildcards drawn, element by element."""
    drawn = [
        rng.pick(pool) if letter == _ANY else letter
        for pair in zip(first, second, strict=True)
        for letter, pool in zip(pair, (first_pool, second_pool), strict=True)
    ]
    return "".join(drawn[::2]), "".join(drawn[1::2])


def _trend(digits: str) -> int:
    rises, falls = any(a < b for a, b in pairwise(digits)), any(a > b for a, b in pairwise(digits))
    return 2 if rises and falls else rises - falls


# Image files.


class ImageLibrary:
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
        """Return all the values in the tables that `keys` come from."""
        folders = sorted({dirname(key) for key in keys})
        return features_of(row for folder in folders for row in self._table(folder).values())

    def matching(self, pattern: str) -> list[str]:
        """Return the keys that match a pattern.

        `*` and `?` work within a segment, `.svg` may be left off, and a final `**` takes a whole subtree.
        """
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
    if paths > _MAX_PATHS:
        raise InputError(f"A pattern of images may search {_MAX_PATHS:,} files at most.")
