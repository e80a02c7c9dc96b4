"""What `lab new` writes: a data folder with one plan of three conditions, of which one has an assistant."""

import os
from pathlib import Path
from typing import Final

from playbench.core.errors import InputError
from playbench.outputs import Drafts

PLAN: Final = "main"

_STARTER: Final = Path(__file__).parents[1] / "starter"


def write_study(folder: Path) -> list[Path]:
    """The files that it wrote. `folder` may hold other things, but no part of a study."""
    names = sorted(file.relative_to(_STARTER) for file in _STARTER.rglob("*") if file.is_file())
    if taken := [top for name in names if os.path.lexists(top := folder / name.parts[0])]:
        raise InputError(f"{taken[0]} exists already. Choose another folder, or move it away.")
    with Drafts(make_folders=True) as drafts:
        for name in names:
            drafts.write(folder / name, (_STARTER / name).read_bytes())
    return [folder / name for name in names]
