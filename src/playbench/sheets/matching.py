"""Which sheet a name, or a lone CSV file, stands for."""

import re
from contextlib import suppress

from playbench.core.errors import InputError
from playbench.sheets.cells import clean
from playbench.sheets.grid import Sheet
from playbench.sheets.records import read_table
from playbench.sheets.settings import read_settings


def named(name: str, sheets: list[Sheet]) -> list[Sheet]:
    """The sheets of exactly this name, or else those that differ from it in case and spacing."""
    exact = [sheet for sheet in sheets if sheet.name == name]
    return exact or [sheet for sheet in sheets if _loose(sheet.name) == _loose(name)]


def replaced_by(csv: Sheet, sheets: list[Sheet]) -> Sheet:
    """The sheet that a CSV file is named after, else the only one, else the one that it looks like."""
    # Google names a download "Book - Sheet.csv", and a browser adds " (1)" to the second one.
    for stem in (csv.name, re.sub(r" ?\([0-9]+\)$", "", csv.name)):
        parts = stem.split(" - ")
        for start in range(len(parts)):
            if len(found := named(" - ".join(parts[start:]), sheets)) == 1:
                return found[0]
    if len(sheets) == 1:
        return sheets[0]
    names = _names(csv)
    likeness = [sum(map(_likeness, names, _names(sheet))) for sheet in sheets]
    best = [sheet for sheet, score in zip(sheets, likeness, strict=True) if score == max(likeness)]
    if len(best) == 1:
        return best[0]
    problem = "matches more than one sheet" if max(likeness) else "matches no sheet by its name or headings"
    raise InputError(
        f"{csv.source} {problem}. Name the file after the one that it replaces: "
        f"{' or '.join(f'{sheet.name}.csv' for sheet in best)}."
    )


def _loose(name: str) -> str:
    return re.sub(r"[\s_-]+", "", clean(name).casefold())


def _names(sheet: Sheet) -> list[set[str]]:
    """The sheet's headings, and its names if read as settings, which also covers records by column."""
    headings: set[str] = set()
    settings: set[str] = set()
    with suppress(InputError):
        headings = set(read_table(sheet, None, "row", None).columns)
    with suppress(InputError):
        settings = set(read_settings(sheet))
    return [headings, settings]


def _likeness(new: set[str], old: set[str]) -> float:
    """The share of names in common, or 0 unless most of the shorter list is in the other."""
    shared = len(new & old)
    return shared / len(new | old) if 2 * shared > min(len(new), len(old)) else 0
