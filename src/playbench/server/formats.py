"""How times and the types of files are written in replies and exports."""

import mimetypes
from datetime import UTC, datetime
from pathlib import PurePath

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


def instant(at: float | None) -> str | None:
    """A Unix time as our own exports write it."""
    return None if at is None else datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")
