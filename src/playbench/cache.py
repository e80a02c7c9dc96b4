"""The folder in which all processes keep what can be made again: builds, unpacked editions, checks that passed."""

import os
import shutil
from contextlib import suppress
from pathlib import Path


def cache_folder(*parts: str) -> Path:
    """Return a path in `PLAYBENCH_CACHE`, or else in the user's cache folder."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("PLAYBENCH_CACHE") or user_cache_path("playbench")).resolve().joinpath(*parts)


def prune(folder: Path, keep: int) -> None:
    """Delete all but the `keep` entries that were changed last."""
    with suppress(OSError):
        for stale in sorted(folder.iterdir(), key=lambda kept: -kept.stat().st_mtime)[keep:]:
            shutil.rmtree(stale) if stale.is_dir() else stale.unlink()
