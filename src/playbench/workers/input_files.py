"""The files that a game needs, found by watching it play, and archived for other machines."""

import hashlib
import sys
import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

import playbench
from playbench.core.errors import InputError
from playbench.loader import opened_files
from playbench.loader.job import Job
from playbench.loader.opened_files import is_installed
from playbench.workers.batch import BatchOptions, LoadedJob, play_batch
from playbench.workers.tasks import pack
from playbench.workers.worker import Worker, WorkerLostError
from playbench.workers.worker_main import WorkerPaths

_MAX_ALTERNATIVES = 200

MAX_BYTES = 50_000_000

_PACKAGE = Path(playbench.__file__).resolve().parent


def input_files(jobs: Sequence[Job], timeout: float) -> list[Path]:
    """Return the rules' modules, files named by parameters and bots, and any nearby that a trial game opens."""
    return _designers_files(jobs, set(_files_opened(jobs, timeout)))


def inputs(jobs: Sequence[Job], timeout: float) -> list[Path]:
    """Return the `input_files`, but for those that the game writes to, such as a log."""
    return _designers_files(jobs, {file for file, is_written in _files_opened(jobs, timeout).items() if not is_written})


def alternatives(value: str, read: Iterable[Path]) -> list[str]:
    """Return the files of the same kind beside the one that `value` names, if that was `read`, spelt as `value` is.

    For levels/basic.txt, it may be "basic", "basic.txt" or "levels/basic.txt".
    """
    folder, slash, name = value.rpartition("/")
    steps = PurePosixPath(folder).parts
    for file in read:
        is_there = not steps or file.parent.parts[-len(steps) :] == steps
        if name in (file.name, file.stem) and is_there and file.suffix not in ("", ".py") and file.is_file():
            others = sorted(file.parent.glob(f"*{file.suffix}"))[:_MAX_ALTERNATIVES]
            return [folder + slash + (other.name if name == file.name else other.stem) for other in others]
    return []


def _designers_files(jobs: Sequence[Job], opened: set[Path]) -> list[Path]:
    modules = {file for job in jobs for file in job.modules.values()}
    homes = {Path.cwd().resolve(), *(file.parent for file in modules)}
    nearby = {file for file in opened if any(map(file.is_relative_to, homes))}
    found = modules | nearby | {file for job in jobs for file in job.named_files()}
    return sorted(file for file in found if file.is_file() and not opened_files.is_installed(file))


def _files_opened(jobs: Sequence[Job], timeout: float) -> dict[Path, bool]:
    """Return the files that loading and one game of each job open, each with whether it was written to."""
    opened: dict[str, str | None] = {}
    with Worker(jobs[0], timeout, paths=WorkerPaths(sys.path.copy(), logs_files=True)) as worker:
        for job in jobs:
            worker.set_job(pack(job.with_bots([spec.for_trial()[0] for spec in job.bots])))
            opened |= worker.call(_opened_in_loading)
            with suppress(WorkerLostError):  # the run itself will report it
                opened |= worker.call(play_batch, range(1), BatchOptions()).files
    return {Path(name): digest is None for name, digest in opened.items()}


def _opened_in_loading(loaded: LoadedJob) -> dict[str, str | None]:
    return opened_files.take_log()


# The archive for a cluster


@dataclass(frozen=True)
class FileArchive:
    """What a cluster's machines need besides Playbench itself: the designer's files, and where they lay."""

    token: str
    build: str
    files: dict[str, bytes]
    """By absolute path on the designer's machine, as are the next two."""
    path: list[str]
    folder: str
    timeout: float
    logs_files: bool


@cache
def build_id() -> str:
    """Return a name for this build of Playbench and Python. Machines that differ in it might play other games."""
    digest = hashlib.sha256()
    for file in sorted(_PACKAGE.rglob("*.py"), key=Path.as_posix):
        digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return f"Playbench build {digest.hexdigest()[:8]} on Python {sys.version_info.major}.{sys.version_info.minor}"


def make_archive(jobs: Sequence[Job], timeout: float, logs_files: bool = False) -> FileArchive:
    files = input_files(jobs, timeout)
    if sum(file.stat().st_size for file in files) > MAX_BYTES:
        largest = max(files, key=lambda file: file.stat().st_size)
        raise InputError(
            f"The game's files are over {MAX_BYTES // 10**6} MB, too much to send. The largest is {largest}."
        )
    path = [folder for folder in (Path(entry).resolve() for entry in sys.path) if not is_installed(folder)]
    contents = {str(file): file.read_bytes() for file in files}
    folder = str(Path.cwd().resolve())
    return FileArchive(uuid.uuid4().hex, build_id(), contents, list(map(str, path)), folder, timeout, logs_files)
