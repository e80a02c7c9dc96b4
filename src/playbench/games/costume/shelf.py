"""Where the puzzle's levels are kept."""

from pathlib import Path
from typing import Final

from playbench.games._shelf import Shelf

LEVELS: Final = Shelf("level", Path(__file__).parent / "levels", ignored_suffix="ai")


def bundled_levels() -> dict[str, Path]:
    return LEVELS.bundled()
