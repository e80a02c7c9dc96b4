"""A learned bot's file: a NumPy archive with no pickle in it, which holds a line of JSON and some arrays.

Nothing here loads numba, so it is quick to find out which rules a file is for.
"""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final

import numpy as np

from playbench.bots.selfplay.request import RulesVersion
from playbench.core.errors import InputError

FORMAT: Final = 1
"""It must rise with any change to the facts or the kernel that makes the same weights play differently."""

_KIND: Final = "playbench self-play bot"
_MAX_BYTES: Final = 8 << 20


def pack(details: dict[str, Any], arrays: dict[str, Any]) -> bytes:
    header = json.dumps({"kind": _KIND, "format": FORMAT} | details)
    np.savez_compressed(file := io.BytesIO(), header=np.frombuffer(header.encode(), np.uint8), **arrays)
    return file.getvalue()


@contextmanager
def unpacked(file: Path) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Yield a file's details and arrays. Any error, also within the block, becomes an `InputError` about the file."""
    try:
        with zipfile.ZipFile(file) as members:
            if sum(member.file_size for member in members.infolist()) > _MAX_BYTES:
                raise ValueError(file)
        with np.load(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        header = json.loads(arrays.pop("header").tobytes())
        if header["kind"] == _KIND and header["format"] > FORMAT:
            raise InputError(f"{file} is a bot of format {header['format']}, from a later Playbench. Upgrade this one.")
        if (header["kind"], header["format"]) != (_KIND, FORMAT):
            raise ValueError(file)
        yield header, arrays
    except InputError:
        raise
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(f"The bot {file} cannot be read: {error.strerror}.") from None
    except Exception:  # the readers of archives, arrays and JSON fail in many ways
        raise InputError(f"{file} is not a bot that `playbench learn` wrote, or it is damaged.") from None


def rules_in(file: Path) -> RulesVersion:
    """Return the version of the rules that the bot in a file has learned."""
    with unpacked(file) as (header, _):
        return RulesVersion(**header["rules"])
