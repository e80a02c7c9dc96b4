"""Which files of a plan's folder are its trial lists, and which only look like one."""

import re
from pathlib import Path
from typing import Final, NamedTuple

from playbench.core.errors import InputError
from playbench.hidden_rules.files import MOST_DATA_BYTES, is_file
from playbench.sheets.decoding import read_text

_DEFECTS: Final = "defect"
_SPREADSHEETS: Final = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".fods", ".numbers", ".gsheet", ".tsv")
_HEADINGS: Final = re.compile(r'(^|[,;\t])"?rule_id"?[,;\t]"?\w|\w"?[,;\t]"?rule_id"?\r?$', re.MULTILINE)


class ListFiles(NamedTuple):
    lists: dict[str, Path]
    """By name, in order."""
    defects: Path | None
    faults: list[str]
    """One for each file that seems to be a list and is not read. To pass it over would drop a condition."""


def list_files(folder: Path) -> ListFiles:
    tables: dict[str, Path] = {}
    faults = []
    for file in sorted(filter(looks_like_list, folder.glob("*")), key=lambda file: (file.stem, file.suffix)):
        if file.suffix.lower() != ".csv":
            faults.append(f"{file} is not read, as a trial list must be a .csv file. Save it as one, and move it away.")
        elif tables.setdefault(file.stem, file) != file:
            faults.append(f"{file} and {tables[file.stem].name} have the same name. Rename one, or move it away.")
    defects = tables.pop(_DEFECTS, None)
    return ListFiles(tables, defects, faults)


def looks_like_list(file: Path) -> bool:
    """Excel, editors and macOS leave files of their own beside those that they open."""
    if file.name.startswith((".", "~$")) or file.name.endswith(("~", "#")) or not is_file(file):
        return False
    try:
        return file.suffix.lower() in (".csv", *_SPREADSHEETS) or bool(
            _HEADINGS.search(read_text(file, MOST_DATA_BYTES))
        )
    except InputError:  # it is no text
        return False
