"""A Playbench game as the files of an edition: gathering them, and loading the game from them and nothing else."""

import importlib
import importlib.util
import json
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from importlib.machinery import ModuleSpec
from pathlib import Path, PurePath, PurePosixPath
from typing import TYPE_CHECKING, Any

from playbench.core.game import Game
from playbench.sheets.grid import Fault, Sheet
from playbench.sheets.workbook import Contents, Workbook

if TYPE_CHECKING:
    from playbench.loader.job import Job

_CELLS = "workbook.json"
_TREE = "files"
_TRIAL_SECONDS = 60
_HIDDEN_RULES, _ENGINE = "playbench.games.hidden_rules", "playbench.hidden_rules"


def gather(job: "Job") -> tuple[dict[str, Any], dict[str, bytes], list[Path]]:
    """An edition's entry, its files, and where they came from. The workbook is kept as cells, as it may be a link."""
    source = job.source
    assert source.file is not None
    found = {*source.modules.values(), *(_read_in_a_trial(job) if source.by_path else _in_package(source.file))}
    modules = dict(source.modules)
    if any(name.startswith(_HIDDEN_RULES) for name in modules):  # its engine is as much its rules as its own files are
        modules[_ENGINE] = Path(str(importlib.import_module(_ENGINE).__file__)).resolve()
        found |= _in_package(modules[_ENGINE])
    home = Path.cwd().resolve() if source.by_path else source.file.parent  # rules may read by relative paths
    inside = placer([home, *(file.parent for file in found)])
    entry = {
        "module": source.module,
        "class": source.game_class.__name__,
        "modules": {name: inside(file) for name, file in sorted(modules.items())},
        "path": inside(source.file.parent) if source.by_path else "",
        "folder": inside(home),
    }
    return entry, {inside(file): file.read_bytes() for file in found} | {_CELLS: _cells_of(job.book)}, sorted(found)


def placer(folders: Sequence[PurePath]) -> Callable[[PurePath], str]:
    """Return a function that gives the place in an edition of a path in one of `folders`.

    Relative paths between them stay true. Windows' drives have no folder in common, so each gets one of its own.
    """
    roots: dict[str, PurePath] = {}
    for folder in sorted(folders):
        root = roots.get(drive := folder.anchor.lower(), folder)
        roots[drive] = next(above for above in (root, *root.parents) if folder.is_relative_to(above))

    def inside(path: PurePath) -> str:
        drive = path.anchor.lower()
        own = f"drive-{list(roots).index(drive)}" if len(roots) > 1 else ""
        return PurePosixPath(_TREE, own, *path.relative_to(roots[drive]).parts).as_posix()

    return inside


def load_game(folder: Path, entry: dict[str, Any]) -> tuple[type[Game[Any]], Workbook]:
    """For the rest of this process, the edition's modules stand in for any of the same names."""
    sys.meta_path.insert(0, _Finder({name: folder / file for name, file in entry["modules"].items()}))
    if entry["path"]:
        sys.path.append(str(folder / entry["path"]))
    (folder / entry["folder"]).mkdir(parents=True, exist_ok=True)
    os.chdir(folder / entry["folder"])
    return getattr(importlib.import_module(entry["module"]), entry["class"]), _book_of((folder / _CELLS).read_bytes())


class _Finder:
    def __init__(self, files: dict[str, Path]) -> None:
        self._files = files

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        return importlib.util.spec_from_file_location(name, self._files[name]) if name in self._files else None


def _read_in_a_trial(job: "Job") -> set[Path]:
    """Also the others of their kind in a folder of their own, such as levels that a parameter might name."""
    from playbench.workers.input_files import make_parcel

    assert job.source.file is not None
    read = set(map(Path, make_parcel([job], _TRIAL_SECONDS).files))
    apart = [
        file
        for file in read
        if file.parent.is_relative_to(job.source.file.parent) and file.parent != job.source.file.parent
    ]
    return read | {other for file in apart for other in file.parent.glob(f"*{file.suffix}") if other.is_file()}


def _in_package(file: Path) -> set[Path]:
    """Everything in a game's own package, or what lies beside a lone module under the same name."""
    found = file.parent.rglob("*") if file.name == "__init__.py" else file.parent.glob(f"{file.stem}.*")
    return {other for other in found if other.is_file() and "__pycache__" not in other.parts}


def _cells_of(book: Workbook) -> bytes:
    """In JSON, a faulty cell is a list of one reason."""
    contents = book._contents
    return json.dumps(contents._asdict() | {"sheets": [asdict(sheet) for sheet in contents.sheets]}).encode()


def _book_of(cells: bytes) -> Workbook:
    kept, book = json.loads(cells), Workbook()
    for sheet in kept["sheets"]:
        sheet["rows"] = [[Fault(*cell) if isinstance(cell, list) else cell for cell in row] for row in sheet["rows"]]
    book._contents = Contents(**kept | {"sheets": [Sheet(**sheet) for sheet in kept["sheets"]]})
    return book
