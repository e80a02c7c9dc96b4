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
    """The rules' modules, files named by parameters and bots, and any nearby that a trial game is seen to open."""
    return _own(jobs, {file for file, _ in _files_opened(jobs, timeout)})


def inputs(jobs: Sequence[Job], timeout: float) -> list[Path]:
    """Its belongings, but for those that it writes to, such as a log."""
    opened = _files_opened(jobs, timeout)
    return _own(jobs, {file for file, _ in opened if (file, True) not in opened})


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


def _own(jobs: Sequence[Job], opened: set[Path]) -> list[Path]:
    modules = {file for job in jobs for file in job.modules.values()}
    homes = {Path.cwd().resolve(), *(file.parent for file in modules)}
    nearby = {file for file in opened if any(map(file.is_relative_to, homes))}
    found = modules | nearby | {file for job in jobs for file in job.named_files()}
    return sorted(file for file in found if file.is_file() and not is_installed(file))


def _files_opened(jobs: Sequence[Job], timeout: float) -> set[tuple[Path, bool]]:
    """Each with whether it was for writing. Bytecode stands for its source."""
    names: set[tuple[str, bool]] = set()
    with Worker(jobs[0], timeout, site=Site(sys.path.copy(), notes_reading=True)) as worker:
        for job in jobs:
            worker.take_on(pack(job.with_bots([plan.lightened()[0] for plan in job.bots])))
            names |= worker.call(_opened_so_far, False)
            with suppress(WorkerLostError):  # the run itself will report it
                names |= worker.call(_opened_so_far, True)
    opened = {(Path(name).resolve(), is_written) for name, is_written in names}
    sources = {path.parent.parent / f"{path.name.partition('.')[0]}.py" for path, _ in opened if path.suffix == ".pyc"}
    return {one for one in opened if one[0].parent.name != "__pycache__"} | {(path, False) for path in sources}


def _opened_so_far(stage: Stage, after_a_game: bool) -> set[tuple[str, bool]]:
    if after_a_game:
        play_batch(stage, range(1), Wants())
    return worker_main.files_opened
