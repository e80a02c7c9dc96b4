"""The files that a game needs, found by watching it play."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from playbench.loader import opened_files
from playbench.loader.job import Job
from playbench.playtest.orders import pack
from playbench.playtest.stage import Stage, Wants, play_batch
from playbench.playtest.worker import Worker, WorkerLostError
from playbench.playtest.worker_main import Site

_MOST_NAMESAKES = 200


def belongings(jobs: Sequence[Job], timeout: float) -> list[Path]:
    """The rules' modules, files named by parameters and bots, and any nearby that a trial game is seen to open."""
    return _own(jobs, set(_files_opened(jobs, timeout)))


def inputs(jobs: Sequence[Job], timeout: float) -> list[Path]:
    """Its belongings, but for those that it writes to, such as a log."""
    return _own(jobs, {file for file, is_written in _files_opened(jobs, timeout).items() if not is_written})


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


def _own(jobs: Sequence[Job], opened: set[Path]) -> list[Path]:
    modules = {file for job in jobs for file in job.modules.values()}
    homes = {Path.cwd().resolve(), *(file.parent for file in modules)}
    nearby = {file for file in opened if any(map(file.is_relative_to, homes))}
    found = modules | nearby | {file for job in jobs for file in job.named_files()}
    return sorted(file for file in found if file.is_file() and not opened_files.is_installed(file))


def _files_opened(jobs: Sequence[Job], timeout: float) -> dict[Path, bool]:
    """Return each with whether it was written to."""
    opened: dict[str, str | None] = {}
    with Worker(jobs[0], timeout, site=Site(sys.path.copy(), notes_files=True)) as worker:
        for job in jobs:
            worker.take_on(pack(job.with_bots([plan.lightened()[0] for plan in job.bots])))
            opened |= worker.call(_opened_in_loading)
            with suppress(WorkerLostError):  # the run itself will report it
                opened |= worker.call(play_batch, range(1), Wants()).files
    return {Path(name): digest is None for name, digest in opened.items()}


def _opened_in_loading(stage: Stage) -> dict[str, str | None]:
    return opened_files.news()
