"""The bot `tree`."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from playbench.bots.trees.tree import Tree
from playbench.core.decisions import Suggestion


class TreeBot:
    """Plays a decision tree from a JSON file, written by hand or saved by `playbench train`."""

    def __init__(self, file: str) -> None:
        self._tree = _loaded(file, _version_of(file))

    @classmethod
    def verify(cls, game_class: type, file: str) -> None:
        Tree.load(file).check(game_class)

    def choose(self, game: Any, me: Any, options: Any, chance: Any) -> Suggestion:
        return self._tree.advise(game, me, options, chance)


@lru_cache(maxsize=16)
def _loaded(file: str, version: object) -> Tree:
    """Each game has a new bot, but a file is read only when it has changed."""
    return Tree.load(file)


def _version_of(file: str) -> object:
    with suppress(OSError):
        status = Path(file).expanduser().stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
    return None
