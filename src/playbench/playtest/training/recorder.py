"""Writing down a person's moves, for a tree to learn from."""

from collections.abc import Sequence
from pathlib import Path

from playbench.bots.trees import Vocabulary
from playbench.core.errors import InputError
from playbench.playtest.training.examples import ACTION
from playbench.playtest.training.reading import Recording
from playbench.sheets.workbook import read_source
from playbench.sheets.writing import write_csv


class Recorder:
    """Adds to a CSV file, which is saved whole after every move, so that leaving at any moment loses nothing."""

    def __init__(self, path: str, words: Vocabulary) -> None:
        self.path = Path(path)
        self.added = 0
        self._headings = [*words.questions, ACTION]
        self.words = words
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
        """The file's rows, and the column of each heading."""
        if not self.path.is_file() or not self.path.stat().st_size:
            return [self._headings], {heading: at for at, heading in enumerate(self._headings)}
        contents = read_source(str(self.path))
        if not contents.is_lone_csv:
            raise InputError(f"{self.path} is a workbook, not CSV. Record to another file.")
        [sheet] = contents.sheets
        columns = Recording(sheet, self.words).columns
        if missing := [heading for heading in self._headings if heading not in columns]:
            raise InputError(f"{self.path} answers other questions: it lacks {missing[0]!r}. Record to another file.")
        return list(sheet.rows), columns
