"""The files that a game needs, found by watching it play."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

import playbench
from playbench.playtest import worker_main
from playbench.playtest.importing import is_library
from playbench.playtest.job import Job
from playbench.playtest.orders import pack
from playbench.playtest.stage import Stage, Wants, play_batch
from playbench.playtest.worker import Worker, WorkerLostError
from playbench.playtest.worker_main import Site

_PACKAGE = Path(playbench.__file__).resolve().parent
_MOST_NAMESAKES = 200


def belongings(jobs: Sequence[Job], timeout: float) -> list[Path]:
    """The rules' modules, files named by parameters and bots, and any nearby that a trial game is seen to read."""
    modules = {file for job in jobs for file in job.modules.values()}
    homes = {Path.cwd().resolve(), *(file.parent for file in modules)}
    nearby = {file for file in _files_read(jobs, timeout) if any(map(file.is_relative_to, homes))}
    found = modules | nearby | {file for job in jobs for file in job.named_files()}
    return sorted(file for file in found if file.is_file() and not is_installed(file))


def alternatives(value: str, read: Iterable[Path]) -> list[str]:
    """If `value` names a file that was read, the others of its kind in that folder too, all spelt as it is.

    For levels/basic.txt, it may be "basic", "basic.txt" or "levels/basic.txt".
    """
    folder, slash, name = value.rpartition("/")
    steps = PurePosixPath(folder).parts
    for file in read:
        is_there = not steps or file.parent.parts[-len(steps) :] == steps
        if name in (file.name, file.stem) and is_there and file.suffix not in ("", ".py") and file.is_file():
            others = sorted(file.parent.glob(f"*{file.suffix}"))[:_MOST_NAMESAKES]
            return [folder + slash + (other.name if name == file.name else other.stem) for other in others]
    return []


def is_installed(path: Path) -> bool:
    return is_library(path) or path.is_relative_to(_PACKAGE) or path.is_relative_to(Path(sys.base_prefix, "lib"))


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
