"""Rows as the labs' server spells them, and with no text that a spreadsheet would take for a formula."""

import csv
import io
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Final

from playbench.sheets.writing import csv_cell

Row = Iterable[object]

_NUMBER: Final = re.compile(r"[+-](\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)


def as_csv(headings: str, rows: Iterable[Row]) -> str:
    """Empty if there are no rows."""
    return f"{headings}\n{text}" if (text := lines(rows)) else ""


def lines(rows: Iterable[Row]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_spelt, row) for row in rows)
    return text.getvalue()


def defused(survey: str) -> str:
    """A browser's own CSV: as it came, if that is harmless."""
    rows = list(csv.reader(io.StringIO(survey, newline="")))
    if all(_guarded(cell) == cell for row in rows for cell in row):
        return survey
    text = io.StringIO()
    csv.writer(text).writerows(map(_guarded, row) for row in rows)
    return text.getvalue()


def stamp(at: float) -> str:
    """As in the transcripts."""
    return f"{datetime.fromtimestamp(at, UTC):%Y%m%d-%H%M%S.%f}"[:-3]


def date(at: float | None) -> str | None:
    """As in the tables."""
    return None if at is None else f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M:%S}"


def _spelt(value: object) -> object:
    if isinstance(value, str):
        return _guarded(" ".join(value.split()))
    return int(value) if isinstance(value, bool) else value


def _guarded(text: str) -> object:
    """A scale from -3 to +3 must stay one of numbers, though any other text that begins so is guarded."""
    return text if _NUMBER.fullmatch(text) else csv_cell(text)
