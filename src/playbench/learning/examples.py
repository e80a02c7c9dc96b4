"""Examples for a tree to learn from, and the files in which people's moves are recorded."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from playbench.bots.trees import Vocabulary, normalize_name, unknown_actions
from playbench.core.errors import InputError, nearest
from playbench.core.factory import GameFactory
from playbench.sheets.grid import Cell, Sheet
from playbench.sheets.records import read_table
from playbench.sheets.workbook import read_source
from playbench.sheets.writing import write_csv

ACTION = "action"
"""The heading of a recording's last column."""

_TRUTHS = dict.fromkeys(["true", "yes", "y", "1"], True) | dict.fromkeys(["false", "no", "n", "0"], False)
_FORMULA_ESCAPE = re.compile(r"^'(?=\s*[=+\-@])")  # the apostrophe that keeps a spreadsheet from seeing a formula


class Example(NamedTuple):
    """A move, with the answers to the game's questions when it was made."""

    answers: tuple[bool, ...]
    actions: tuple[str, ...]
    """Each action that gives the move that was made, goals first. A tree is right if it names any of them."""


class Examples(NamedTuple):
    """All that a tree learns from."""

    questions: list[str]
    groups: list[list[Example]]
    """The examples of each game or file. Those of one group resemble each other, so are held out together."""
    unit: str
    """What a group is: "game" or "file"."""
    notices: list[str]

    @property
    def rows(self) -> list[Example]:
        return [example for group in self.groups for example in group]


# Reading recordings


class _RecordingSheet:
    """A sheet of recorded moves: a column for each question, and one for the action."""

    def __init__(self, sheet: Sheet, vocabulary: Vocabulary) -> None:
        table = read_table(sheet, None, "row", None)
        self.source = sheet.source
        self.lines = table.lines
        self.columns: dict[str, int] = {}
        """The position of each question, and of the action."""
        self.others: list[str] = []
        """The headings that are neither."""
        for heading, positions in table.columns.items():
            name = ACTION if normalize_name(heading) == ACTION else vocabulary.find_question(heading)
            if name is None:
                self.others.append(heading)
            elif name in self.columns or len(positions) > 1:
                raise InputError(f"{sheet.source} has more than one column for {name!r}.")
            else:
                self.columns[name] = positions[0]
        self.questions = [name for name in vocabulary.questions if name in self.columns]
        if ACTION not in self.columns:
            raise InputError(f"{sheet.source} has no column {ACTION!r}. Head the columns with the questions, then it.")
        missing = [name for name in vocabulary.questions if name not in self.columns]
        if missing and self.others:
            raise InputError(
                f"{sheet.source} answers other questions: this game does not ask {self.others[0]!r}. "
                + nearest(self.others[0], missing)
            )
        if not self.questions:
            raise InputError(f"{sheet.source} has no column for any question. {nearest('', missing)}")


def read_examples(paths: Iterable[str], factory: GameFactory, any_action: bool = False) -> Examples:
    """Read recordings from files or folders. Unless `any_action`, refuse an action that the game seems to lack."""
    vocabulary = Vocabulary(factory.game_class)
    distinct = {Path(path).resolve(): path for path in paths}.values()
    recordings = [
        _RecordingSheet(sheet, vocabulary) for path in distinct for sheet in read_source(path).sheets if sheet.rows
    ]
    if not any(recording.lines for recording in recordings):
        raise InputError(f"There are no rows to learn from in {', '.join(distinct)}.")
    first = recordings[0]
    for other in recordings:
        if odd := sorted({*first.questions} ^ {*other.questions}):
            raise InputError(f"{first.source} and {other.source} answer other questions: only one has {odd[0]!r}.")
    spellings: dict[str, tuple[str, Cell]] = {}
    groups = [_examples(recording, vocabulary, spellings) for recording in recordings if recording.lines]
    cells = dict(spellings.values())
    for action, problem in ({} if any_action else unknown_actions(cells, factory, vocabulary)).items():
        raise cells[action].error(f"{problem} If it is a rare option, pass --any-action.")
    notices = [
        f"{one.source}: the column {name!r} is no question, so is ignored." for one in recordings for name in one.others
    ]
    if missing := [name for name in vocabulary.questions if name not in first.questions]:
        notices.append(f"No column answers {', '.join(missing)}, so the tree will not ask that.")
    return Examples(first.questions, groups, "file", notices)


def _examples(
    recording: _RecordingSheet, vocabulary: Vocabulary, spellings: dict[str, tuple[str, Cell]]
) -> list[Example]:
    """Return a recording's examples. `spellings` gathers each action as it was first written, and where."""
    examples = []
    for line in recording.lines:
        answers = tuple(_truth(line[recording.columns[name]], name) for name in recording.questions)
        cell = line[recording.columns[ACTION]]
        text = _FORMULA_ESCAPE.sub("", cell.text())
        if not text:
            raise cell.error("the action is missing.")
        action, _ = spellings.setdefault(normalize_name(text), (vocabulary.find_goal(text) or text, cell))
        examples.append(Example(answers, (action,)))
    return examples


def _truth(cell: Cell, question: str) -> bool:
    truth = _TRUTHS.get(cell.text().casefold())
    if truth is None and cell.number in (0, 1):
        return cell.number == 1
    if truth is None:
        found = "the answer is missing" if cell.is_blank else f"{cell.label!r} is not an answer"
        raise cell.error(f"{found}. Write true or false, yes or no, or 1 or 0.", question)
    return truth


# Writing a recording


class Recorder:
    """Adds a person's moves to a CSV file. It is saved whole after every move, so that leaving loses nothing."""

    def __init__(self, path: str, vocabulary: Vocabulary) -> None:
        self.path = Path(path)
        self.added = 0
        self._headings = [*vocabulary.questions, ACTION]
        self.vocabulary = vocabulary
        if self.path.suffix.lower() != ".csv":
            raise InputError(f"--record takes a file whose name ends in .csv, not {path!r}.")
        try:
            write_csv(self.path, self._so_far()[0])
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from None

    def add(self, answers: Sequence[bool], action: str) -> None:
        rows, columns = self._so_far()  # read anew, as another game may be adding to it too
        texts = [*("true" if answer else "false" for answer in answers), action]
        cells = {columns[heading]: text for heading, text in zip(self._headings, texts, strict=True)}
        write_csv(self.path, [*rows, [cells.get(at, "") for at in range(max(cells) + 1)]])
        self.added += 1

    def _so_far(self) -> tuple[list[Sequence[object]], dict[str, int]]:
        """Return the file's rows, and the column of each heading."""
        if not self.path.is_file() or not self.path.stat().st_size:
            return [self._headings], {heading: at for at, heading in enumerate(self._headings)}
        contents = read_source(str(self.path))
        if not contents.is_lone_csv:
            raise InputError(f"{self.path} is a workbook, not CSV. Record to another file.")
        [sheet] = contents.sheets
        columns = _RecordingSheet(sheet, self.vocabulary).columns
        if missing := [heading for heading in self._headings if heading not in columns]:
            raise InputError(f"{self.path} answers other questions: it lacks {missing[0]!r}. Record to another file.")
        return list(sheet.rows), columns
