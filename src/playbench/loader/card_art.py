"""What a page may print on a game's cards besides what a view has: faces, pictures, and the words of effects."""

import inspect
from pathlib import Path
from typing import TYPE_CHECKING, Any

from playbench.core.factory import GameFactory
from playbench.core.game import Game
from playbench.core.record import identifier
from playbench.core.serialize import label, to_plain
from playbench.core.view import state_of
from playbench.parts.market import Market
from playbench.parts.track import Track

if TYPE_CHECKING:
    from playbench.loader.job import Job

_PICTURE_HEADINGS = {"picture", "image", "art"}
_PICTURE_SUFFIXES = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg"}
_PRINTED = {"name", "cost", "points", "kind", "type", "colour", "color", "text", *_PICTURE_HEADINGS}
_EFFECTS = {"resolver", "coins", "cards", "actions", "buys"}


def card_faces(factory: GameFactory, game: Game[Any]) -> dict[str, dict[str, Any]]:
    """Return, by name, what is printed on the things that lie open on the table, where a view only names them.

    They are a market's goods, a track's spaces, and the prepared cards of a supply that is a plain dict of counts.
    Only the usual values of a face are given, as any other may be a secret.
    """
    if factory.secret_parameters:
        return {}
    prepared = [held for name, held in factory.prepared.items() if name[0] != "_"]
    faces: dict[str, dict[str, Any]] = {}
    for held in (held for name, held in state_of(game).items() if name[0] != "_" and name not in factory.prepared):
        if isinstance(held, Market):
            faces |= _faces_in(list(held), _PRINTED)
        elif isinstance(held, Track):
            faces |= _faces_in(list(held), {"name", "points"})
        elif isinstance(held, dict) and {type(left) for left in held.values()} == {int}:
            known = {name: face for cards in prepared for name, face in _faces_in(cards, _PRINTED | _EFFECTS).items()}
            if all("cost" in known.get(label(key), ()) for key in held):
                faces |= {label(key): known[label(key)] for key in held}
    return faces


def _faces_in(held: object, printed: set[str]) -> dict[str, dict[str, Any]]:
    """Return the faces of the named cards in a list, or among a dict's values."""
    items = held.values() if isinstance(held, dict) else held if isinstance(held, list | tuple) else ()
    cards = [card for card in map(to_plain, items) if isinstance(card, dict) and isinstance(card.get("name"), str)]
    return {card["name"]: {key: value for key, value in card.items() if key in printed} for card in cards}


def effect_texts(game_class: type) -> dict[str, str]:
    """Return the first paragraph of each `resolve_` method's docstring, by the name of its effect."""
    docstrings = {
        name.removeprefix("resolve_"): inspect.getdoc(method) or ""
        for name, method in inspect.getmembers(game_class, inspect.isfunction)
        if name.startswith("resolve_")
    }
    return {name: " ".join(text.partition("\n\n")[0].split()) for name, text in docstrings.items()}


def picture_files(job: "Job") -> dict[str, Path]:
    """Return the image files that the workbook names under a heading such as Picture, by the text of their cells.

    Only files in the rules' folder, or below it, count: a sheet may be a link that others can edit.
    """
    if job.source.file is None:
        return {}
    folder = job.source.file.parent.resolve()
    files = {name: (folder / name.replace("\\", "/")).resolve() for name in _picture_cells(job)}
    return {name: file for name, file in files.items() if file.is_relative_to(folder) and _is_image(file)}


def _picture_cells(job: "Job") -> list[str]:
    """Return the texts below or beside each heading for pictures, as records may lie in rows or in columns."""
    found: list[object] = []
    for sheet in job.book._contents.sheets:
        for top, row in enumerate(sheet.rows):
            for left, cell in enumerate(row):
                if isinstance(cell, str) and identifier(cell) in _PICTURE_HEADINGS:
                    found += [*row[left + 1 :], *(below[left] for below in sheet.rows[top + 1 :] if left < len(below))]
    return sorted({cell for cell in found if isinstance(cell, str) and Path(cell).suffix.lower() in _PICTURE_SUFFIXES})


def _is_image(file: Path) -> bool:
    try:
        return file.suffix.lower() in _PICTURE_SUFFIXES and file.is_file()
    except OSError:  # such as a name that is too long
        return False
