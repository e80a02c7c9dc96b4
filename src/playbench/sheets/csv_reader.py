"""A CSV file as a sheet, whichever delimiter and decimal mark it was saved with."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile, islice

from playbench.core.errors import InputError
from playbench.sheets.decoding import decode
from playbench.sheets.grid import Content, Sheet, check_cells, not_a_spreadsheet_error, trim_blanks
from playbench.sheets.values import clean_text, decimal_mark

_DELIMITERS = "\t;,|"  # a tie goes to the earlier: commas turn up inside cells more often than tabs do
_SAMPLE_CHARACTERS = 50_000
_SAMPLE_ROWS = 100
_DECLARED_DELIMITER = re.compile(r'\s*"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_FENCED = re.compile(r"\s*```\w*\r?\n(.*)```\s*", re.DOTALL)  # as pasted from a chat or a README
_OPEN_LIST = re.compile(r"(?:[^\[\]:]*:\s*)?\[")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_OTHER_FORMAT = re.compile(r'\s*(<(!doctype|html|\?xml|table)|\{\\rtf|(\[\s*)?\{\s*")', re.IGNORECASE)


def read_delimited(data: bytes, name: str, source: str) -> Sheet:
    """Return the sheet in a CSV file's bytes. `source` names the file in errors."""
    text = decode(data)
    if text is None or _OTHER_FORMAT.match(text):
        raise not_a_spreadsheet_error(source)
    if control := _CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise InputError(f"{source}, line {line}: {control[0]!r} is a control character. Delete it.")
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    delimiter, lines = _split(text, source)
    rows: list[list[Content]] = []
    width = 1
    for _, row in lines:
        check_cells(len(row), f"{source}, row {len(rows) + 1}")
        cells: list[Content] = [clean_text(cell) for cell in _rejoin_lists(row, delimiter)]
        if trim_blanks([cells]):
            width = max(width, len(cells))
        rows.append(cells)
        check_cells(len(rows) * (width if cells else 1), f"{source}, row {len(rows)}")
    if not trim_blanks(rows):
        raise InputError(f"{source} is empty.")
    values = [str(cell).rpartition(":")[2].strip() for row in rows for cell in row]
    # Semicolons come from places that write 1,5, but the file's own numbers have the last word.
    return Sheet(name, source, rows, decimal_mark(values, prefers_comma=delimiter == ";"), delimiter)


def split_csv(text: str, source: str) -> list[tuple[int, list[str]]]:
    """Return the line number and the cells, as text, of each row of a CSV file, whichever its delimiter.

    `source` names the file in errors.
    """
    return list(_split(text, source)[1])


def _split(text: str, source: str) -> tuple[str, Iterator[tuple[int, list[str]]]]:
    """Return the delimiter, which a first line `sep=;` may declare, and the numbered rows."""
    if declared := _DECLARED_DELIMITER.match(text):
        return declared[1], _rows(text[declared.end() :], declared[1], source, 1 + declared[0].count("\n"))
    delimiter = max(_DELIMITERS, key=lambda candidate: _score_delimiter(text[:_SAMPLE_CHARACTERS], candidate))
    return delimiter, _rows(text, delimiter, source, 1)


def _rows(text: str, delimiter: str, source: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
    # Spaces that line up columns are fine after a closing quote; anything else there is a mistake.
    text = re.sub(rf'(?<=") +(?={re.escape(delimiter)}|\r|\n|\Z)', "", text)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = first_line
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + first_line
    except csv.Error as error:
        problem = "a quote is not closed at the end of its cell"
        if "field limit" in str(error):
            problem = f"a cell is longer than {csv.field_size_limit():,} characters, or {problem}"
        raise InputError(
            f'{source}, line {line}: {problem}. Write quotes inside a cell like this: "a ""big"" sword".'
        ) from None


def _score_delimiter(sample: str, delimiter: str) -> tuple[int, int]:
    """Return how many rows a delimiter splits, and how many into the same width. A lone column counts as CSV."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter, skipinitialspace=True)
    widths = [len(row) for row in islice(filter(None, reader), _SAMPLE_ROWS)]
    table = list(dropwhile(lambda width: width == 1, widths))
    split = [width for width in table if width > 1]
    if 2 * len(split) <= len(table) or len(split) == 1 < len(widths):
        return 0, delimiter == ","
    return len(split), max(Counter(split).values())


def _rejoin_lists(row: list[str], delimiter: str) -> list[str]:
    """Mend a list typed without the quotes that CSV wants around it: `Imp,[fire, air]`."""
    if delimiter != ",":
        return row
    cells: list[str] = []
    start = depth = 0
    for cell in row:
        if depth <= 0:
            start, depth = len(cells), 0
        cells.append(cell)
        if depth or _OPEN_LIST.match(cell):
            depth += cell.count("[") - cell.count("]")
            if depth == 0 and cell.rstrip().endswith("]"):
                cells[start:] = [", ".join(cells[start:])]
    return cells
