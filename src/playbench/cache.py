"""The folder in which all processes keep what can be made again: builds, editions, learned bots, checks passed."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

_MAX_LOCKS_KEPT = 200
_GLANCE_SECONDS = 0.2


def cache_folder(*parts: str) -> Path:
    """Return a path in `PLAYBENCH_CACHE`, or else in the user's cache folder."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("PLAYBENCH_CACHE") or user_cache_path("playbench")).resolve().joinpath(*parts)


def prune(folder: Path, keep: int) -> None:
    """Delete all but the `keep` entries that were changed last."""
    with suppress(OSError):
        for stale in sorted(folder.iterdir(), key=lambda kept: -kept.stat().st_mtime)[keep:]:
            shutil.rmtree(stale) if stale.is_dir() else stale.unlink()


@contextmanager
def locked(name: str, on_wait: Callable[[], None] | None = None) -> Iterator[None]:
    """Wait while another process is in a block of this name, so that work for the cache is not done twice.

    The lock is SQLite's, which every system has, and which ends with its process. If there can be none, none is taken.
    """
    import sqlite3

    folder = cache_folder("locks")
    with ExitStack() as held:
        with suppress(OSError, sqlite3.Error):
            folder.mkdir(parents=True, exist_ok=True)
            prune(folder, _MAX_LOCKS_KEPT)
            database = held.enter_context(closing(sqlite3.connect(folder / name, _GLANCE_SECONDS)))
            while not database.in_transaction:
                try:
                    database.execute("BEGIN EXCLUSIVE")
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorname != "SQLITE_BUSY":
                        raise
                    if on_wait:
                        on_wait()
                    on_wait = None
        yield
