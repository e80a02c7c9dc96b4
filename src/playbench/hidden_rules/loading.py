"""Loading rules and boards by the names that a person gives in a command or in Python."""

import os
from pathlib import Path
from typing import Final

from playbench import InputError, nearest
from playbench.hidden_rules.boards.generators import BoardSource, PlainBoards, PresetBoards, read_board
from playbench.hidden_rules.boards.images import ImageLibrary
from playbench.hidden_rules.files import DataFolder, PathLike, doubled_extension, is_file, is_folder
from playbench.hidden_rules.language.parser import read_rules
from playbench.hidden_rules.language.rules import RuleSet
from playbench.hidden_rules.parameter_sets import presets_in, read_row

_EXAMPLES: Final = Path(__file__).with_name("examples")


def bundled_rules() -> dict[str, Path]:
    return {file.stem: file for file in sorted(_EXAMPLES.glob("*.txt"))}


def find_rules(wanted: PathLike) -> Path:
    """Return the rule's file, named with or without its `.txt`, or else a bundled rule's."""
    name, bundled = os.fspath(wanted), bundled_rules()
    if not is_file(Path(name)) and not is_file(Path(f"{name}.txt")):
        if (spelling := name.casefold().replace("_", "-")) in bundled:
            return bundled[spelling]
        if not Path(name).suffix and Path(name).name == name:
            advice = doubled_extension(Path(name), ".txt") or nearest(name, bundled)
            raise InputError(f"There is no file or bundled rule {name!r}. {advice}")
    return DataFolder(Path()).typed_file(name, ".txt")


def load_rules(wanted: PathLike) -> RuleSet:
    """Return the rule in a file, or the bundled rule of that name. A faulty rule raises an `InputError`."""
    return read_rules(find_rules(wanted))


def load_boards(wanted: PathLike = "", pieces: int = 9) -> BoardSource:
    """Return a source of boards, whose method `dealt(seed=None)` yields one board after another, without end.

    `wanted` is a board file, a folder of them, or a row of a trial list, such as `list.csv:2`. Without it, each
    board has `pieces` random pieces. A seed gives the same boards as it does in the captive protocol.
    """
    name = os.fspath(wanted)
    if not name:
        return PlainBoards((pieces, pieces))
    file, colon, row = name.rpartition(":")
    if not (colon and file.lower().endswith(".csv")):
        file, row = name, "1"
    if is_folder(Path(file)):
        folder = DataFolder.around(Path(file, "any.json"))
        return presets_in(folder, str(Path(file).resolve()), "alpha", ImageLibrary(folder))
    folder = DataFolder.around(file)
    path = folder.typed_file(file, ".json")
    if path.suffix.lower() == ".csv":
        return read_row(path, row, folder).boards()
    return PresetBoards((read_board(path, ImageLibrary(folder).look),))
