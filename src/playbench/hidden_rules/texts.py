"""The lines of a lab's file, and the rows of one that is CSV.

`sheets` reads a designer's tables, and guesses at types and headings. These are read as the labs' server reads them:
line by line, with comments, and with every cell left as text.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Final

from playbench import InputError, read_text, split_csv
from playbench.hidden_rules.limits import MOST_DATA_BYTES

_LINE_END: Final = re.compile(r"\r*\n|\r")
_BLANK_OR_COMMENT: Final = re.compile(r'[\s,;"]*$|\s*"?#')


def lines_of(text: str) -> list[str]:
    return _LINE_END.split(text)


def read_rows(file: Path) -> list[tuple[int, list[str]]]:
    """The number and the trimmed cells of each line of a CSV file that is neither blank nor a comment."""
    kept = ("" if _BLANK_OR_COMMENT.match(line) else line for line in lines_of(read_text(file, MOST_DATA_BYTES)))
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
    file: Path, telltale: str, meaning: Callable[[str], str | None] = str
) -> list[tuple[int, dict[str, str]]]:
    """The number and the cells by heading of each row. Any rows above the headings are titles.

    The headings are the first row that has `telltale`, or else the one with most cells that have a `meaning`.
    Headings with one `meaning` may repeat, as in some of the labs' files, as long as their filled cells agree.
    """
    rows = read_rows(file)
    if not rows:
        raise InputError(f"{file} is empty, but for comments.")
    meanings = [{meaning(cell) for cell in cells} - {None} for _, cells in rows]
    fullest = max(range(len(rows)), key=lambda at: len(meanings[at]))
    (_, headings), *body = rows[next((at for at, found in enumerate(meanings) if telltale in found), fullest) :]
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
        raise InputError(f"{file}, line {rows[0][0]}: there is no known heading, such as {telltale}.")
    return table
