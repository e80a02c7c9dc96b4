"""What a cluster's machines need besides Playbench itself: the designer's files."""

import hashlib
import sys
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import playbench
from playbench.core.errors import InputError
from playbench.playtest import worker_main
from playbench.playtest.importing import is_library
from playbench.playtest.job import Job
from playbench.playtest.orders import pack
from playbench.playtest.stage import Stage, Wants, play_batch
from playbench.playtest.worker import Worker, WorkerLostError
from playbench.playtest.worker_main import Site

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


@cache
def edition() -> str:
    """Machines that differ in this might play other games from the same seed."""
    digest = hashlib.sha256()
    for file in sorted(_PACKAGE.rglob("*.py"), key=Path.as_posix):
        digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return f"Playbench build {digest.hexdigest()[:8]} on Python {sys.version_info.major}.{sys.version_info.minor}"


def make_parcel(jobs: Sequence[Job], timeout: float) -> Parcel:
    """The rules' modules, files named by parameters and bots, and any nearby that a trial game is seen to read."""
    modules = {file for job in jobs for file in job.modules.values()}
    homes = {Path.cwd().resolve(), *(file.parent for file in modules)}
    nearby = {file for file in _files_read(jobs, timeout) if any(map(file.is_relative_to, homes))}
    found = modules | nearby | {file for job in jobs for file in job.named_files()}
    files = sorted(file for file in found if file.is_file() and not _is_installed(file))
    if sum(file.stat().st_size for file in files) > MOST_BYTES:
        largest = max(files, key=lambda file: file.stat().st_size)
        raise InputError(
            f"The game's files are over {MOST_BYTES // 10**6} MB, too much to send. The largest is {largest}."
        )
    path = [folder for folder in (Path(entry).resolve() for entry in sys.path) if not _is_installed(folder)]
    contents = {str(file): file.read_bytes() for file in files}
    return Parcel(uuid.uuid4().hex, edition(), contents, list(map(str, path)), str(Path.cwd().resolve()), timeout)


def _files_read(jobs: Sequence[Job], timeout: float) -> set[Path]:
    names: set[str] = set()
    with Worker(jobs[0], timeout, site=Site(sys.path.copy(), notes_reading=True)) as worker:
        for job in jobs:
            worker.take_on(pack(job.with_bots([plan.lightened()[0] for plan in job.bots])))
            names |= worker.call(_read_so_far, False)
            with suppress(WorkerLostError):  # the run itself will report it
                names |= worker.call(_read_so_far, True)
    paths = {Path(name).resolve() for name in names}
    sources = {path.parent.parent / f"{path.name.partition('.')[0]}.py" for path in paths if path.suffix == ".pyc"}
    return {path for path in paths | sources if path.parent.name != "__pycache__"}


def _read_so_far(stage: Stage, after_a_game: bool) -> set[str]:
    if after_a_game:
        play_batch(stage, range(1), Wants())
    return worker_main.files_read


def _is_installed(path: Path) -> bool:
    return is_library(path) or path.is_relative_to(_PACKAGE) or path.is_relative_to(Path(sys.base_prefix, "lib"))
