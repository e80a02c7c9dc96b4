"""From a path or a link to sheets. What a file holds decides how it is read, not its extension."""

import re
from pathlib import Path
from typing import NamedTuple

from playbench.core.errors import InputError, nearest
from playbench.sheets.delimited import read_delimited
from playbench.sheets.grid import Sheet
from playbench.sheets.limits import MOST_FILE_BYTES, check_cells, check_file_size
from playbench.sheets.spreadsheet import is_spreadsheet, read_spreadsheet

_CSV_SUFFIXES = (".csv", ".tsv")
_SUFFIXES = (*_CSV_SUFFIXES, ".txt", ".xlsx", ".xlsm", ".xls", ".ods")


class Contents(NamedTuple):
    source: str
    sheets: list[Sheet]
    is_lone_csv: bool = False


def read_source(source: str) -> Contents:
    if re.match(r"\s*https?:/", source, re.IGNORECASE):
        from playbench.sheets.google import download

        data, name = download(source.strip())
        return Contents(name, read_spreadsheet(data, name))
    if not source.strip():
        raise InputError("The name of the workbook is empty. Give a file, a folder or a Google Sheet's link.")
    path = Path(source)
    try:
        path = path.expanduser()
        return _read_folder(path) if path.is_dir() else _read_file(path, path.name)
    except FileNotFoundError:
        raise InputError(f"There is no file {source}. {_similar_files(path)}".strip()) from None
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"{source} cannot be read: {getattr(error, 'strerror', error)}.") from None


def _read_file(path: Path, source: str) -> Contents:
    check_file_size(path.stat().st_size, source)
    with path.open("rb") as file:
        data = file.read(MOST_FILE_BYTES + 1)
    check_file_size(len(data), source)  # a pipe has no size until it is read
    if is_spreadsheet(data):
        return Contents(source, read_spreadsheet(data, source))
    return Contents(source, [read_delimited(data, path.stem, source)], is_lone_csv=True)


def _read_folder(folder: Path) -> Contents:
    name = folder.resolve().name
    sheets: list[Sheet] = []
    for path in _files(folder, _CSV_SUFFIXES):
        sheets += _read_file(path, f"{name}/{path.name}").sheets
        check_cells(sum(len(sheet.rows) * sheet.width for sheet in sheets), f"{name}/{path.name}")
    if not sheets:
        raise InputError(f"The folder {folder} holds no CSV files. {_similar_files(folder / '*')}".strip())
    return Contents(name, sheets)


def _files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Without hidden files, and the lock files of an open spreadsheet."""
    visible = (path for path in folder.glob("*") if not path.name.startswith((".", "~$")))
    return sorted(path for path in visible if path.suffix.lower() in suffixes and path.is_file())


def _similar_files(path: Path) -> str:
    names = [other.name for other in _files(path.parent, _SUFFIXES)]
    return nearest(path.name, names) if names else ""
