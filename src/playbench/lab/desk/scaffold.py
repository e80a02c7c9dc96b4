"""What `lab new` writes: a data folder with one plan of two conditions."""

import os
from pathlib import Path
from typing import Final

from playbench.core.errors import InputError

PLAN: Final = "main"

_STARTER: Final = Path(__file__).parents[1] / "starter"


def write_study(folder: Path) -> list[Path]:
    """The files that it wrote. `folder` may hold other things, but no part of a study."""
    names = sorted(file.relative_to(_STARTER) for file in _STARTER.rglob("*") if file.is_file())
    if taken := [top for name in names if os.path.lexists(top := folder / name.parts[0])]:
        raise InputError(f"{taken[0]} exists already. Choose another folder, or move it away.")
    try:
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes((_STARTER / name).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot write {error.filename}: {error.strerror}.") from None
    return [folder / name for name in names]
