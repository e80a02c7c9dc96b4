"""Packing a Playbench game into an edition, and loading it from there."""

import importlib
import importlib.util
import json
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from importlib.machinery import ModuleSpec
from pathlib import Path, PurePath, PurePosixPath
from typing import TYPE_CHECKING, Any

from playbench.bots.phase_space.bot import phase_spaces_of
from playbench.bots.registry import bot_names, default_bot, listing_of, spec_for_bot
from playbench.bots.search.solver import has_secrets
from playbench.bots.selfplay.request import SUFFIX, bots_beside
from playbench.core.declarations import Parameter, declarations_of, questions
from playbench.core.errors import InputError
from playbench.core.game import Game
from playbench.core.match import MatchState
from playbench.core.serialize import to_plain
from playbench.sheets.grid import Fault, Sheet
from playbench.sheets.workbook import Contents, Workbook
from playbench.tables.engines.python_bots import describe_spec

if TYPE_CHECKING:
    from playbench.loader.job import Job
    from playbench.tables.engines.base import Edition


_CELLS = "workbook.json"
_TREE = "files"
_TRIAL_SECONDS = 60
_NUMBA = re.compile(rb"\b(numba|cached_jit)\b")
_HIDDEN_RULES, _ENGINE = "playbench.games.hidden_rules", "playbench.hidden_rules"


def pack_game(wanted: str) -> tuple["Edition", bytes]:
    """Return an edition of the game with this name or path, and its archive."""
    from playbench.checks.automatic import require_fit_to_serve
    from playbench.loader.find_game import bundled_games
    from playbench.loader.job import make_job, seat_counts
    from playbench.tables.engines.base import Edition, canonical_name, pack_edition

    job = make_job(wanted, bots="random")
    game_class = job.source.game_class
    if wanted not in bundled_games():
        job.factory()  # so that a faulty workbook stops the server, rather than the first table
        require_fit_to_serve(job)
    entry, files, origins = gather_files(job)
    ready, is_bundled = _ready_bots(job), job.source.argument in bundled_games()
    files |= {f"bots/{file.name}": file.read_bytes() for file, _ in ready}
    outdated = [file.name for file in bots_beside(job.source.file) if file not in dict(ready)]
    public = {
        name: parameter for name, parameter in declarations_of(game_class, Parameter).items() if not parameter.secret
    }
    edition = Edition(
        kind="playbench",
        game=canonical_name(job.source.name),
        title=re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", game_class.__name__),
        **job.source.description,
        seats=seat_counts(game_class),
        usual_seats=job.players,
        params={name: to_plain(job.parameters[name]) for name in public},
        secret_params=[name for name in job.parameters if name not in public],
        choices={
            name: found for name, parameter in public.items() if (found := _choices(job, name, parameter, origins))
        },
        bots=[bot for bot in _bots_on_offer(game_class) if bot["name"] != "solver" or _is_a_puzzle(job)],
        has_questions=bool(questions(game_class)),
        entry=entry
        | {
            "usual_seats": job.players,
            "stand_in": _stand_in(game_class),
            "fingerprint": job.fingerprint(),
            "argument": "" if job.source.by_path else job.source.argument,
            "bots": [{"file": f"bots/{file.name}"} | use for file, use in ready],
            "outdated_bots": outdated,
            # A bundled game that comes without a learned bot has no use for one.
            "can_learn": (bool(ready) or not is_bundled) and not phase_spaces_of(game_class),
            "uses_numba": any(name.endswith(".py") and _NUMBA.search(text) for name, text in files.items()),
        },
    )
    return pack_edition(edition, files)


def _ready_bots(job: "Job") -> list[tuple[Path, dict[str, Any]]]:
    """Return the bots beside the rules that have learned them, the most practised first, with what they are for."""
    if not (files := bots_beside(job.source.file)):
        return []
    from playbench.bots.selfplay.archive import unpacked
    from playbench.learning.selfplay.versions import rules_version

    rules, found = rules_version(job), []
    for file in files:
        with suppress(InputError), unpacked(file) as (header, _):
            known = header["rules"]
            if (known["game"], known["fingerprint"]) == (rules.game, rules.fingerprint):
                use = {"players": known["players"], "is_usual": known["parameters"] == rules.parameters}
                found.append((header["games"], file, use))
    return [(file, use) for _, file, use in sorted(found, key=lambda one: -one[0])]


def _stand_in(game_class: type) -> dict[str, Any]:
    """Describe the bot that moves for an absent player: the default one, unless that would have to learn first."""
    spec = spec_for_bot(game_class, default_bot(game_class))
    return describe_spec(spec_for_bot(game_class, "random") if spec.requests else spec)


def _choices(job: "Job", name: str, parameter: Parameter, files: list[Path]) -> Any:
    """Return a parameter's declared choices, or if it names a level, all the levels in the edition."""
    from playbench.workers.input_files import alternatives

    value, rules = job.parameters[name], job.source.file
    if parameter.among or not (isinstance(value, str) and job.source.by_path and rules):
        return to_plain(parameter.among)
    levels = alternatives(value, (file for file in files if rules.parent in file.parent.parents))
    return levels if len(levels) > 1 else None


def _is_a_puzzle(job: "Job") -> bool:
    """Return whether the solver would take the game on, to judge by the deal."""
    if job.players > 1 or phase_spaces_of(job.source.game_class):
        return False
    factory = job.factory()
    try:
        return not has_secrets(MatchState(factory, 0, 0, lambda bot: spec_for_bot(factory.game_class, bot).make()).game)
    except Exception:  # a table will report it
        return False


def _bots_on_offer(game_class: type) -> list[dict[str, Any]]:
    """Describe the bots that need no argument."""
    offered = []
    for name in bot_names(game_class):
        with suppress(InputError):
            listing = listing_of(game_class, name)
            words = {"title": listing.title, "description": listing.description.partition(" The same as ")[0]}
            offered.append(describe_spec(spec_for_bot(game_class, name)) | words)
    return offered


def gather_files(job: "Job") -> tuple[dict[str, Any], dict[str, bytes], list[Path]]:
    """Return an edition's entry, its files, and where they came from. The workbook, maybe a link, is kept as cells."""
    from playbench.loader.card_art import effect_texts, picture_files

    source, pictures = job.source, picture_files(job)
    assert source.file is not None
    found = {*source.modules.values(), *pictures.values()}
    found |= _files_read(job) if source.by_path else _in_package(source.file)
    modules = dict(source.modules)
    if any(name.startswith(_HIDDEN_RULES) for name in modules):  # its engine is as much its rules as its own files are
        modules[_ENGINE] = Path(str(importlib.import_module(_ENGINE).__file__)).resolve()
        found |= _in_package(modules[_ENGINE])
    home = Path.cwd().resolve() if source.by_path else source.file.parent  # rules may read by relative paths
    inside = path_mapper([home, *(file.parent for file in found)])
    entry = {
        "module": source.module,
        "class": source.game_class.__name__,
        "modules": {name: inside(file) for name, file in sorted(modules.items())},
        "path": inside(source.file.parent) if source.by_path else "",
        "folder": inside(home),
        "effects": effect_texts(source.game_class),
        "pictures": {name: inside(file) for name, file in pictures.items()},
    }
    return entry, {inside(file): file.read_bytes() for file in found} | {_CELLS: _cells_of(job.book)}, sorted(found)


def path_mapper(folders: Sequence[PurePath]) -> Callable[[PurePath], str]:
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
    """Load an edition's game. For the rest of this process, its modules stand in for any of the same names."""
    sys.meta_path.insert(0, _Finder({name: folder / file for name, file in entry["modules"].items()}))
    if entry["path"]:
        sys.path.append(str(folder / entry["path"]))
    (folder / entry["folder"]).mkdir(parents=True, exist_ok=True)
    os.chdir(folder / entry["folder"])
    return getattr(importlib.import_module(entry["module"]), entry["class"]), load_book(folder)


class _Finder:
    def __init__(self, files: dict[str, Path]) -> None:
        self._files = files

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        return importlib.util.spec_from_file_location(name, self._files[name]) if name in self._files else None


def _files_read(job: "Job") -> set[Path]:
    """Return the files that a trial game reads, and others of their kind in a subfolder, such as further levels."""
    from playbench.workers.input_files import make_archive

    assert job.source.file is not None
    read = set(map(Path, make_archive([job], _TRIAL_SECONDS).files))
    apart = [
        file
        for file in read
        if file.parent.is_relative_to(job.source.file.parent) and file.parent != job.source.file.parent
    ]
    return read | {other for file in apart for other in file.parent.glob(f"*{file.suffix}") if other.is_file()}


def _in_package(file: Path) -> set[Path]:
    """Return the files of a game's own package, or those beside a lone module that have its name."""
    found = file.parent.rglob("*") if file.name == "__init__.py" else file.parent.glob(f"{file.stem}.*")
    return {other for other in found if other.is_file() and "__pycache__" not in other.parts and other.suffix != SUFFIX}


def _cells_of(book: Workbook) -> bytes:
    """Return a workbook's cells as JSON, in which a faulty cell is a list of one reason."""
    contents = book._contents
    return json.dumps(contents._asdict() | {"sheets": [asdict(sheet) for sheet in contents.sheets]}).encode()


def load_book(folder: Path) -> Workbook:
    """Return the workbook of an unpacked edition."""
    kept, book = json.loads((folder / _CELLS).read_bytes()), Workbook()
    for sheet in kept["sheets"]:
        sheet["rows"] = [[Fault(*cell) if isinstance(cell, list) else cell for cell in row] for row in sheet["rows"]]
    book._contents = Contents(**kept | {"sheets": [Sheet(**sheet) for sheet in kept["sheets"]]})
    return book
