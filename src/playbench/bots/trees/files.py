"""A tree as a JSON file."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from playbench.bots.trees.nodes import check_keys
from playbench.core.errors import InputError, nearest
from playbench.sheets.decoding import read_text

FORMAT = 1
MOST_BYTES = 20_000_000

_KEYS = ("format", "game", "questions", "options", "tree")


class Saved(NamedTuple):
    tree: Any
    questions: list[str]
    """All that it was trained on, asked or not."""
    options: list[str]
    """Those of its actions that are known to be options' labels."""
    game: str = ""

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT} | {key: getattr(self, key) for key in _KEYS[1:]}


def read(path: str | os.PathLike[str]) -> Saved:
    """A file holds either a bare tree, or an object with the format's version and the tree."""
    data = _json_in(Path(path))
    if not isinstance(data, dict) or not data.keys() & {"format", "tree"}:
        return Saved(data, [], [])
    if type(data.get("format", FORMAT)) is not int:
        raise InputError(f"{path}: 'format' must be a whole number without quotes, such as {FORMAT}.")
    if data.get("format", FORMAT) != FORMAT:
        raise InputError(
            f"{path} is in format {data['format']!r:.60}, but this version of Playbench reads trees in format "
            f"{FORMAT}. Train the tree again, or upgrade."
        )
    check_keys(data, _KEYS, ("format", "tree"), f"{path} is not a tree")
    for key in ("questions", "options"):
        names = data.setdefault(key, [])
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise InputError(f"{path}: {key!r} must be a list of names.")
    return Saved(data["tree"], data["questions"], data["options"], str(data.get("game", "")))


def _json_in(path: Path) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise InputError(f"{path}: {key!r:.60} is given twice in one object.")
            found[key] = value
        return found

    try:
        file = path.expanduser()
        if not file.exists():
            others = [other.name for other in file.parent.glob("*.json")]
            advice = nearest(path.name, others) if others else "Make one with: playbench train GAME --out FILE"
            raise InputError(f"There is no tree file {path}. {advice}")
        return json.loads(read_text(file, MOST_BYTES), object_pairs_hook=without_repeats)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}, column {error.colno}: not JSON ({error.msg}).") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be a tree.") from None
    except (ValueError, RuntimeError):
        raise InputError(f"{path} is not a tree: it is not JSON text.") from None
