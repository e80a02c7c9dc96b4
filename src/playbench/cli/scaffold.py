"""What `new` writes."""

import inspect
import keyword
import re
import shutil
from importlib.resources import files
from pathlib import Path

from playbench.core.errors import InputError, nearest
from playbench.core.record import identifier
from playbench.playtest.sources import bundled_games, find_game
from playbench.sheets.writing import write_xlsx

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
    """Write the rules file and then its workbook, if it has one, and return their paths."""
    folder, stem = Path(name).parent, identifier(Path(name).name.removesuffix(".py"))
    if not stem.isidentifier() or keyword.iskeyword(stem):
        raise InputError(f"A game's name starts with a letter and is no Python keyword, unlike {name!r}.")
    rules, workbook = folder / f"{stem}.py", folder / f"{stem}.xlsx"
    text, own_workbook = _model(model) if model else (_starter(stem), None)
    paths = [rules, workbook] if own_workbook or not model else [rules]
    if taken := [path for path in paths if path.exists()]:
        raise InputError(f"{taken[0]} exists already. Choose another name, or move it away.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if own_workbook:
            shutil.copyfile(own_workbook, workbook)
        elif not model:
            write_xlsx(workbook, _SHEETS)
        rules.write_text(re.sub(r"\w+\.xlsx", workbook.name, text), encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {error.filename}: {error.strerror}.") from None
    return paths


def _starter(stem: str) -> str:
    text = files("playbench.cli").joinpath("starter.py").read_text(encoding="utf-8")
    title = stem.title().replace("_", "")
    return text.replace("Starter", f"{title}Game" if re.search(rf"\b{title}\b", text) else title)


def _model(name: str) -> tuple[str, str]:
    if name not in bundled_games():
        raise InputError(f"--from takes a bundled game, and there is no {name!r}. {nearest(name, bundled_games())}")
    source = find_game(name)
    return Path(inspect.getfile(source.game_class)).read_text(encoding="utf-8"), source.workbook
