"""`run --watch`."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from playbench.cli.console import DONE, INTERRUPTED, prints_to_stderr, status_of, terminal
from playbench.cli.options import parameters
from playbench.loader.job import make_job
from playbench.loader.sources import find_game
from playbench.process.file_watcher import FileWatcher
from playbench.terminal import say
from playbench.workers.input_files import inputs

_TRIAL_SECONDS = 5


def rerun_on_save(work: Callable[[], int], game: str, data: str | None, changes: list[str] | None) -> int:
    """Do `work` now and after every save, until Ctrl-C. Rules that are broken for the moment do not end it."""
    console = terminal(stderr=True)
    watched: set[Path] = set()
    has_run = False
    with suppress(KeyboardInterrupt):
        while True:
            watched |= _inputs(game, data)
            watcher = FileWatcher()
            watcher.watch(_with_sheets(watched))  # before the run, so that a save during it counts
            status = status_of(work)
            if status == INTERRUPTED or not (has_run or any(path.exists() for path in watched)):
                return status
            has_run = True
            watched |= _files_read(game, data, changes)
            watcher.watch(_with_sheets(watched))
            if status != DONE:  # what it lacks may be a file that has yet to be made
                watcher.watch({Path.cwd(), *(path.parent for path in watched)})
            say(console, "\nWatching the rules and the workbook for changes. Ctrl-C stops.\n", "dim")
            watcher.wait()
    return DONE


def _inputs(game: str, data: str | None) -> set[Path]:
    named = [data or "", game if game.endswith(".py") else game.rpartition(":")[0]]
    try:
        with prints_to_stderr():
            source = find_game(game)
            named += [source.workbook, *map(str, source.modules.values())]
    except (Exception, SystemExit):  # the run reports it; any file beside the rules may be the cause
        named += map(str, Path(named[1]).parent.glob("*.py")) if Path(named[1]).is_file() else ()
    return {Path(name).resolve() for name in named if name and "://" not in name}


def _files_read(game: str, data: str | None, changes: list[str] | None) -> set[Path]:
    with suppress(Exception, SystemExit), prints_to_stderr():  # the run has reported it
        return set(inputs([make_job(game, bots="random", params=parameters(changes), data=data)], _TRIAL_SECONDS))
    return set()


def _with_sheets(paths: set[Path]) -> list[Path]:
    """Return the paths, and the CSV files in those that are folders."""
    return [*paths, *(sheet for path in paths if path.is_dir() for sheet in path.glob("*.?sv"))]
