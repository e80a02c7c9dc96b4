"""What a cluster's machines need besides Playbench itself: the designer's files."""

import hashlib
import sys
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import playbench
from playbench.core.errors import InputError
from playbench.loader.job import Job
from playbench.loader.opened_files import is_installed
from playbench.playtest.belongings import belongings

MOST_BYTES = 50_000_000

_PACKAGE = Path(playbench.__file__).resolve().parent


@dataclass(frozen=True)
class Parcel:
    token: str
    edition: str
    files: dict[str, bytes]
    """By absolute path on the designer's machine, as are the next two."""
    path: list[str]
    folder: str
    timeout: float
    notes_files: bool


@cache
def edition() -> str:
    """Machines that differ in this might play other games from the same seed."""
    digest = hashlib.sha256()
    for file in sorted(_PACKAGE.rglob("*.py"), key=Path.as_posix):
        digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return f"Playbench build {digest.hexdigest()[:8]} on Python {sys.version_info.major}.{sys.version_info.minor}"


def make_parcel(jobs: Sequence[Job], timeout: float, notes_files: bool = False) -> Parcel:
    files = belongings(jobs, timeout)
    if sum(file.stat().st_size for file in files) > MOST_BYTES:
        largest = max(files, key=lambda file: file.stat().st_size)
        raise InputError(
            f"The game's files are over {MOST_BYTES // 10**6} MB, too much to send. The largest is {largest}."
        )
    path = [folder for folder in (Path(entry).resolve() for entry in sys.path) if not is_installed(folder)]
    contents = {str(file): file.read_bytes() for file in files}
    folder = str(Path.cwd().resolve())
    return Parcel(uuid.uuid4().hex, edition(), contents, list(map(str, path)), folder, timeout, notes_files)
