"""Telling that a file has been saved."""

import os
from collections.abc import Mapping

Stamp = list[int] | None
"""None for a file that is not there."""


def stamp_of(file: str) -> Stamp:
    try:
        status = os.stat(file)  # noqa: PTH116 (any text)
    except (OSError, ValueError):
        return None
    return [status.st_mtime_ns, status.st_size]


def saved_since(stamps: Mapping[str, Stamp]) -> dict[str, Stamp]:
    """The files that are no longer as they were, each with its new stamp."""
    return {file: now for file, stamp in stamps.items() if (now := stamp_of(file)) != stamp}
