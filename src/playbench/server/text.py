"""Text in and out: checks on what people type, and how times and media types are written.

Typed text is stored as typed, and escaped wherever it is shown.
"""

import hashlib
import mimetypes
import re
import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any

from playbench.core.errors import InputError

_MAX_NAME_LENGTH = 30
_PATH = re.compile(r"[/\\~]|\.\.|^\s*[A-Za-z]:(?!\w*=)\w*\.\w")
_UNPRINTABLE = ("Cc", "Cs")
_DIRECTIONS = re.compile("[\u202a-\u202e\u2066-\u2069]")

# A new `MimeTypes` has only Python's own table. The module's functions also ask the system, and on Windows any
# program may have told the registry that .js is text/plain.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".cjs": "text/javascript",
    ".webp": "image/webp",
    ".ogg": "audio/ogg",
    **{f".{kind}": f"font/{kind}" for kind in ("otf", "ttf", "woff", "woff2")},
}


def media_type_of(file: PurePath) -> str:
    """Return the type that a file's ending stands for, whatever this machine has been told."""
    return _TYPES.get(file.suffix.lower(), "application/octet-stream")


def iso_time(at: float | None) -> str | None:
    """Format a Unix time as our own exports write it."""
    return None if at is None else datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")


def clean_text(text: str, what: str, max_length: int, *, lines: bool = False) -> str:
    """Return a text without control characters, or those that would reverse the text around it."""
    if len(text) > max_length:
        raise InputError(f"{what} may have up to {max_length:,} characters, not {len(text):,}.")
    kept = "".join(
        character for character in text if character in "\n\t" or unicodedata.category(character) not in _UNPRINTABLE
    )
    kept = _DIRECTIONS.sub("", kept)
    return kept if lines else " ".join(kept.split())


def clean_name(name: str) -> str:
    name = clean_text(name, "A name", _MAX_NAME_LENGTH)
    if not any(unicodedata.category(character)[0] in "LNPS" for character in name):
        raise InputError("A name cannot be blank.")
    return name


def fold_name(name: str) -> str:
    """Return the form that is equal for two names that a reader would take for one."""
    visible = (
        character for character in unicodedata.normalize("NFKC", name) if unicodedata.category(character) != "Cf"
    )
    return "".join(visible).casefold()


def digest(token: str) -> str:
    """Return the SHA-256 hash that is stored in place of a token."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def refuse_paths(value: Any, what: str) -> None:
    """Refuse a parameter or a bot's argument that looks like a path, to keep players from the server's files."""
    if isinstance(value, str) and _PATH.search(value):
        raise InputError(
            f"{what} cannot name a file's path on a server, as {value!r} seems to, unless the game offers that file."
        )
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        refuse_paths(item, what)


def custom_values(params: Mapping[str, Any], choices: Mapping[str, list[Any]]) -> list[Any]:
    """Return the values that a player typed, rather than picked from the game's choices."""
    return [value for name, value in params.items() if value not in choices.get(name, ())]
