"""Finding the file of a level or a course, by name or path, and the text in it."""

import re
from pathlib import Path
from typing import Final

from playbench import InputError, nearest, read_text

MOST_BYTES: Final = 100_000


class Shelf:
    """The text files that come with a game, and the way to a user's own."""

    def __init__(self, noun: str, folder: Path, ignored_suffix: str = "") -> None:
        self.noun = noun
        self._folder = folder
        self._ignored_suffix = ignored_suffix

    def bundled(self) -> dict[str, Path]:
        return {file.stem: file for file in sorted(self._folder.glob("*.txt"))}

    def find(self, wanted: str, folder: Path, others: tuple[str, ...] = ()) -> Path:
        """A bundled file, however its name is capitalised or hyphenated; else one from `folder`.

        `others` are names that the game knows besides, and are only suggested.
        """
        bundled = self.bundled()
        names = {_bare(name): name for name in bundled}
        for spelling in (_bare(wanted), _bare(wanted).removesuffix(self._ignored_suffix)):
            if spelling in names:
                return bundled[names[spelling]]
        try:
            path = folder / Path(wanted).expanduser()
            for file in (path, Path(f"{path}.txt")):
                if file.is_file():
                    return file
            beside = [str(Path(wanted).parent / file.name) for file in sorted(path.parent.glob("*.txt"))]
        except (OSError, RuntimeError, ValueError):  # no path that this system could have
            beside = []
        advice = nearest(wanted, [*others, *bundled, *beside])
        raise InputError(f"There is no {self.noun} {wanted!r}. {advice}")

    def text_of(self, file: Path) -> str:
        return read_text(file, MOST_BYTES)


def _bare(name: str) -> str:
    return re.sub(r"[-_\s]", "", name.casefold())
