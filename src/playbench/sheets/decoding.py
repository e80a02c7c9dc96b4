"""The text in a user's file, whichever encoding it was saved in."""

import os
from pathlib import Path

from playbench.core.errors import InputError
from playbench.sheets.grid import MAX_FILE_BYTES

# What editors and spreadsheets save in. A short list of card names gives too few clues to choose among more.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "gb18030", "cp949", "big5", "mac_roman"),
)
_END_OF_FILE = "\x1a"  # as the `copy` of Windows leaves


def read_text(path: str | os.PathLike[str], most_bytes: int = MAX_FILE_BYTES) -> str:
    """Return the text of a file in any usual encoding. Raise InputError if it is missing, too large or not text."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > most_bytes:
        raise InputError(f"{path} is larger than the limit of {most_bytes:,} bytes.")
    text = decode(data)
    if text is None or "\0" in text:
        raise InputError(f"{path} is not plain text. Save it as UTF-8 text.")
    return text


def decode(data: bytes) -> str | None:
    """Return the text that the bytes hold, or None if they are not text."""
    import chardet  # it is slow to import, and most games read no text

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, no_match_encoding=None)
    return data.decode(found["encoding"], "replace").removesuffix(_END_OF_FILE) if found["encoding"] else None
