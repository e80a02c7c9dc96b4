"""Finding the file of a level or a course, by name or path, and the text in it."""

import codecs
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Final

from playbench import InputError

MOST_BYTES: Final = 100_000

_MARKS: Final = [  # UTF-32 first, because its mark starts with UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]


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
        names |= {_bare(name): name for name in [*beside, *others]}
        close = [repr(names[match]) for match in get_close_matches(_bare(wanted), names)]
        known = ", ".join([*bundled, *others])
        advice = f"Did you mean {' or '.join(close)}?" if close else f"Give a file, or one of {known}."
        raise InputError(f"There is no {self.noun} {wanted!r}. {advice}")

    def text_of(self, file: Path) -> str:
        try:
            with file.open("rb") as opened:
                data = opened.read(MOST_BYTES + 1)
        except OSError as error:
            raise InputError(f"{file} cannot be read: {error.strerror}.") from None
        if len(data) > MOST_BYTES:
            raise InputError(f"{file} is too large for a {self.noun}, which may have up to {MOST_BYTES:,} bytes.")
        text = _decoded(data).lstrip("\ufeff").rstrip("\x1a\0")
        if "\0" in text:
            raise InputError(f"{file} is not a {self.noun}: it is not plain text.")
        return text


def _decoded(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    if data.count(0) > len(data) / 4:  # UTF-16 without its mark
        return data.decode("utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be", "replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace")


def _bare(name: str) -> str:
    return re.sub(r"[-_\s]", "", name.casefold())
