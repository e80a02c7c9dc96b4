"""The command `new`."""

import keyword
import os
import re
from importlib.resources import files
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from playbench.cli.common import terminal
from playbench.cli.exit_status import DONE
from playbench.core.errors import InputError, command_line, nearest

_ENGINE = "playbench.hidden_rules"
"""It is as much the rules of its game as the game's own files are."""

_SHEETS: dict[str, list[list[object]]] = {
    "Cards": [
        ["Name", "Cost", "Points", "Resolver", "Count"],
        ["Cottage", 1, 1, "", 12],
        ["Workshop", 2, 1, "earn", 6],
        ["Toll gate", 3, 1, "steal", 4],
        ["Manor", 4, 4, "", 6],
        ["Castle", 7, 8, "", 2],
    ],
    "Parameters": [
        ["Name", "Value", "Notes"],
        ["Goal", 15, "The game ends after the round in which someone has this many points"],
        ["Hand size", 3, ""],
        ["Income", 2, "Gold for a turn spent saving"],
        ["Late start bonus", 0, "Extra starting gold for each seat after the first"],
    ],
}


def write_game(name: str, model: str | None) -> list[Path]:
    """Write the rules file, and the workbook and the folder of helpers if it has them. Return their paths."""
    from playbench.core.record import identifier
    from playbench.outputs import Drafts
    from playbench.sheets.writing import write_xlsx

    folder, stem = Path(name).parent, identifier(Path(name).name.removesuffix(".py"))
    if not stem.isidentifier() or keyword.iskeyword(stem):
        raise InputError(f"A game's name starts with a letter and is no Python keyword, unlike {name!r}.")
    workbook = f"{stem}.xlsx"
    contents = _copy_of(model, stem) if model else {f"{stem}.py": _starter(stem).encode()}
    contents[f"{stem}.py"] = re.sub(r"\w+\.xlsx", workbook, contents[f"{stem}.py"].decode()).encode()
    tops = dict.fromkeys([path.partition("/")[0] for path in contents] + [workbook] * (not model))
    if taken := [folder / top for top in tops if os.path.lexists(folder / top)]:
        raise InputError(f"{taken[0]} exists already. Choose another name, or move it away.")
    with Drafts(make_folders=True) as drafts:
        for path, content in contents.items():
            drafts.write(folder / path, content)
        if not model:
            write_xlsx(folder / workbook, _SHEETS, drafts)
    return [folder / top for top in tops]


def _starter(stem: str) -> str:
    text = files("playbench.cli").joinpath("starter.py").read_text(encoding="utf-8")
    title = stem.title().replace("_", "")
    return text.replace("Starter", f"{title}Game" if re.search(rf"\b{title}\b", text) else title)


def _copy_of(model: str, stem: str) -> dict[str, bytes]:
    """Return a bundled game's files, with all its helpers and data, so that the copy needs only public names."""
    from playbench.loader.find_game import bundled_games, find_game

    if model not in bundled_games():
        raise InputError(f"--from takes a bundled game, and there is no {model!r}. {nearest(model, bundled_games())}")
    source, package = find_game(model), f"{stem}_code"
    main = source.modules[source.module]
    originals = {f"{stem}.py": main} | ({f"{stem}.xlsx": Path(source.workbook)} if source.workbook else {})
    originals |= {f"{package}/{file.name}": file for file in source.modules.values() if file.stem[0] == "_"}
    if main.name == "__init__.py":
        originals |= _files_in(main.parent, package)
    if _ENGINE.encode() in b"".join(file.read_bytes() for file in source.modules.values()):
        originals |= _files_in(Path(str(files(_ENGINE))), f"{package}/engine")
    contents = {path: file.read_bytes() for path, file in originals.items()}
    for path in (path for path in contents if path.endswith(".py")):
        text = contents[path].decode().replace(source.module, package).replace(_ENGINE, f"{package}.engine")
        contents[path] = text.replace("playbench.games.", f"{package}.").encode()
    if any("/" in path for path in contents):
        contents[f"{package}/__init__.py"] = b""
    return contents


def _files_in(folder: Path, new_folder: str) -> dict[str, Path]:
    """Return the files of a package, each under the path that its copy is to have."""
    found = (file for file in folder.rglob("*") if file.is_file() and "__pycache__" not in file.parts)
    return {f"{new_folder}/{file.relative_to(folder).as_posix()}": file for file in found}


def new(
    name: Annotated[str, Argument(metavar="NAME", help="What to call the game, such as deep_dive or games/deep_dive.")],
    model: Annotated[
        str | None, Option("--from", metavar="GAME", help="Start from a copy of this bundled game instead.")
    ] = None,
) -> int:
    """Write a small working game and its workbook, to change into your own."""
    from playbench.terminal import say

    files = write_game(name, model)
    console, rules = terminal(), command_line([str(files[0])])
    say(console, f"Wrote {' and '.join(map(str, files))}. Next:\n")
    for command, purpose in {
        "play": "try it yourself",
        "run": "have bots playtest it",
        "check": "test it",
    }.items():
        say(console, f"  playbench {f'{command} {rules}':{len(rules) + 9}}# {purpose}")
    return DONE
