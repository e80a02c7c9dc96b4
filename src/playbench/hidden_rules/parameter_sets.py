"""Trial lists and modifiers. Each row is a parameter set, which names a rule and its boards."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Final

from playbench import InputError, nearest
from playbench.hidden_rules.board import COLORS, SHAPES, parse_value
from playbench.hidden_rules.boards.generators import (
    BoardSource,
    Condition,
    ImageBoards,
    PlainBoards,
    PresetBoards,
    Span,
    read_board,
)
from playbench.hidden_rules.boards.images import PREFIX, ImageLibrary, parse_composite
from playbench.hidden_rules.files import DataFolder, is_folder, read_rows, read_table
from playbench.hidden_rules.language.parser import read_rules
from playbench.hidden_rules.language.rules import RuleSet

CLIENT_FLAGS: Final = ("stack_memory_show_order", "grid_memory_show_order", "show_partner_actions", "chat")
CLIENT_COLUMNS: Final = (
    *CLIENT_FLAGS,
    *("max_boards", "min_points", "max_points", "b", "feedback_switches", "free_wrong_cost", "stack_memory_depth"),
    *("activate_bonus_at", "clear_how_many", "bonus_extra_pts", "clearing_threshold", "give_up_at"),
    *("x2_after", "x4_after", "x2_likelihood", "x4_likelihood"),
)
POOLS: Final = ("shapes", "colors", "images")
_OF_ASSISTANTS: Final = ("bot_assist", "pseudo_halftime", "pseudo_init_error_rate", "pseudo_report_confidence")
KNOWN_COLUMNS: Final = (
    *CLIENT_COLUMNS,
    *POOLS,
    *(f"{end}_{what}" for what in ("objects", "shapes", "colors") for end in ("min", "max")),
    *("rule_id", "initial_boards", "initial_boards_order", "condTrain", "condTest", "crowded"),
    *("continue", "pregame", "init", "bot"),
    *(column + suffix for column in _OF_ASSISTANTS for suffix in ("", "1")),
)
POINTS: Final = ("min_points", "max_points")
NUMBERS: Final = (
    *POINTS,
    *("b", "free_wrong_cost", "clearing_threshold"),
    *("pseudo_halftime", "pseudo_halftime1", "pseudo_init_error_rate", "pseudo_init_error_rate1"),
)
"""The columns whose numbers may have a fraction."""

_SPELLINGS: Final = {column.casefold(): column for column in KNOWN_COLUMNS}

_TYPO_CUTOFF: Final = 0.85
_THOUSANDS: Final = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def column_for(heading: str) -> str | None:
    """Return the column that a heading stands for, if any: `Bot Assist` is `bot_assist`."""
    return _SPELLINGS.get("_".join(heading.casefold().replace("-", " ").split()))


@dataclass(frozen=True)
class ParameterSet:
    """One row of a trial list, or a modifier."""

    cells: Mapping[str, str]
    """The filled cells, by column."""
    folder: DataFolder
    place: str
    origins: Mapping[str, str] = field(default_factory=dict)
    """The places of the cells that came from a modifier."""

    def modified(self, modifier: "ParameterSet") -> "ParameterSet":
        origins = {**self.origins, **dict.fromkeys(modifier.cells, modifier.place)}
        return replace(self, cells={**self.cells, **modifier.cells}, origins=origins)

    def text(self, column: str) -> str:
        """Return the text of a required cell."""
        if column not in self.cells:
            unknown = [other for other in self.cells if other not in KNOWN_COLUMNS]
            advice = nearest(column, unknown).replace("Did you mean", "Is it misspelt as")
            raise InputError(f"{self.place}: {column} is missing." + f" {advice}" * advice.startswith("Is it"))
        return self.cells[column]

    def whole(self, column: str, default: int | None = None) -> int:
        if column not in self.cells and default is not None:
            return default
        text = self.text(column).replace(",", ".")
        if re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", text):
            raise self.refusal(column, "a whole number without a thousands separator")
        if re.fullmatch(r"[+-]?\d{1,18}(\.\d*)?(e\+?\d{1,2})?", text, re.IGNORECASE) and float(text).is_integer():
            return int(float(text))  # a spreadsheet may write 5.0, or 1E+06
        raise self.refusal(column, "a whole number")

    def number(self, column: str, default: float | None = None) -> float:
        """Return a cell's number, which may have a decimal comma or be `Infinity`."""
        if column not in self.cells and default is not None:
            return default
        try:
            number = float(self.text(column).replace(",", "."))
        except ValueError:
            number = math.nan
        if math.isnan(number):
            raise self.refusal(column, "a number")
        return number

    def flag(self, column: str, default: bool = False) -> bool:
        text = self.cells.get(column, str(default)).lower()
        if text not in ("true", "false"):
            raise self.refusal(column, "true or false")
        return text == "true"

    @property
    def is_free(self) -> bool:
        """Whether the player is left to find out which pieces can move."""
        return self.cells.get("feedback_switches", "").lower().startswith("free")

    def rules(self) -> RuleSet:
        with self.cell_in_errors("rule_id") as name:
            return read_rules(self.folder.file("rules", name, ".txt"))

    def boards(self) -> BoardSource:
        library = ImageLibrary(self.folder)
        shapes, colors = self._pool("shapes", SHAPES, library), self._pool("colors", COLORS, library)
        if "initial_boards" in self.cells:
            return replace(self._presets(library), shapes=shapes, colors=colors)
        pieces, condition = self._span("objects"), self._condition()
        if "images" in self.cells:
            with self.cell_in_errors("images") as text:
                return replace(_image_boards(pieces, _split_list(text), library), condition=condition)
        spans, is_crowded = (self._span("shapes", 0), self._span("colors", 0)), self.flag("crowded")
        try:
            return PlainBoards(pieces, *spans, shapes, colors, is_crowded, condition)
        except InputError as error:
            raise InputError(f"{self.place}: {error}") from None

    def _span(self, what: str, default: int | None = None) -> Span:
        """Return the minimum and the maximum of something. Either both are given, or neither."""
        default = None if {f"min_{what}", f"max_{what}"} & self.cells.keys() else default
        return self.whole(f"min_{what}", default), self.whole(f"max_{what}", default)

    def _pool(self, column: str, default: tuple[str, ...], library: ImageLibrary) -> tuple[str, ...]:
        if column not in self.cells:
            return default
        names: list[str] = []
        with self.cell_in_errors(column) as text:
            for name in _split_list(text):
                is_folder_of_shapes = column == "shapes" and name.rpartition("/")[2] == "*"
                names += [key[:-4] for key in library.matching(f"{name}.svg")] if is_folder_of_shapes else [name]
        return tuple(name.upper() for name in names)

    def _condition(self) -> Condition | None:
        columns = [column for column in ("condTrain", "condTest") if column in self.cells]
        if len(columns) > 1:
            raise InputError(f"{self.place}: give condTrain or condTest, not both.")
        for column in columns:
            with self.cell_in_errors(column) as name:
                return Condition(read_rules(self.folder.file("cond", name, ".txt")), column == "condTest")
        return None

    def _presets(self, library: ImageLibrary) -> PresetBoards:
        order = self.text("initial_boards_order")
        with self.cell_in_errors("initial_boards") as name:
            if name.startswith("/") and "/boards/" in name and (self.folder.is_confined or not is_folder(Path(name))):
                name = name.partition("/boards/")[2]  # it was written for another machine
            return presets_in(self.folder, name, order, library)

    @contextmanager
    def cell_in_errors(self, column: str) -> Iterator[str]:
        """Yield a cell's text, and name the cell in any error."""
        text = self.text(column)
        try:
            yield text
        except InputError as error:
            raise InputError(f"{self.origins.get(column, self.place)}, {column}: {error}") from None

    def refusal(self, column: str, wanted: str) -> InputError:
        place = self.origins.get(column, self.place)
        return InputError(f"{place}: {column} must be {wanted}, not {self.cells[column]!r}.")


def read_trial_list(file: Path, folder: DataFolder) -> list[ParameterSet]:
    rows = read_table(file, "rule_id", column_for)
    if not rows:
        raise InputError(f"{file} has no row under its headings.")
    return [_parameter_set(row, folder, f"{file}, line {line}") for line, row in rows]


def _parameter_set(row: Mapping[str, str], folder: DataFolder, place: str) -> ParameterSet:
    """Make a row into a parameter set, refusing whatever would be passed over or misread."""
    found = ParameterSet({column_for(column) or column: cell for column, cell in row.items() if cell}, folder, place)
    for column, cell in found.cells.items():
        if column not in KNOWN_COLUMNS:
            absent = [known for known in KNOWN_COLUMNS if known not in map(column_for, row)]
            for meant in get_close_matches(column.casefold(), absent, n=1, cutoff=_TYPO_CUTOFF):
                raise InputError(f"{place}: the column {column!r} has no effect. Head it {meant}, or delete it.")
        elif column in NUMBERS and _THOUSANDS.fullmatch(cell) and ("," in cell or cell[-1] == "0" or column in POINTS):
            plain, fraction = re.sub("[.,]", "", cell), cell.replace(",", ".").rstrip("0").rstrip(".")
            fraction += "0" * (len(fraction) == len(cell))
            raise found.refusal(column, f"{plain} or {fraction}, without what may be a thousands separator")
    if not found.cells.get("feedback_switches", "free").lower().startswith(("free", "fixed")):
        raise found.refusal("feedback_switches", "free or fixed")
    return found


def read_row(file: Path, row: str, folder: DataFolder) -> ParameterSet:
    """Read one row of a trial list. `row` is a number as typed, counted from 1."""
    rows, number = read_trial_list(file, folder), parse_value(row)
    if not isinstance(number, int) or not 1 <= number <= len(rows):
        raise InputError(f"{file} has no row {row}: they count from 1 to {len(rows)}.")
    return rows[number - 1]


def read_modifier(name: str, folder: DataFolder) -> ParameterSet:
    rows = read_trial_list(file := folder.file("modifiers", name, ".csv"), folder)
    if len(rows) > 1:
        raise InputError(f"{file} has {len(rows)} rows, but a modifier has one.")
    return rows[0]


def presets_in(folder: DataFolder, name: str, order: str, library: ImageLibrary) -> PresetBoards:
    """Load the boards in a folder under `boards/`. `order` is alpha, random, or a CSV file there that lists them."""
    if not is_folder(path := folder.path("boards", name)):
        raise InputError(f"There is no folder {path}.")
    if order.lower() in ("alpha", "random"):
        names = sorted(file.name for file in path.glob("*.json"))
    else:
        names = [cells[0] for _, cells in read_rows(folder.file("boards", Path(name, order)))]
    if not names:
        raise InputError(f"There are no boards in {path}.")
    boards = (read_board(folder.file("boards", Path(name, board), ".json"), library.look) for board in names)
    return PresetBoards(tuple(boards), is_shuffled=order.lower() == "random")


def _image_boards(pieces: Span, patterns: list[str], library: ImageLibrary) -> ImageBoards:
    families = [pattern for pattern in patterns if pattern.startswith(PREFIX)]
    if not patterns or 0 < len(families) < len(patterns):
        raise InputError("List either image files or composites.")
    if families:
        return ImageBoards(pieces, tuple(map(parse_composite, families)))
    keys = sorted({key for pattern in patterns for key in library.matching(pattern)})
    return ImageBoards(pieces, tuple(map(library.look, keys)), library.features(keys))


def _split_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(";") if item.strip()]
