"""An edition is one version of a game: its rules and data, kept in the database under the hash of their content."""

import hashlib
import io
import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from playbench.cache import cache_folder
from playbench.core.errors import InputError

Files = Mapping[str, bytes]
"""By relative path, with forward slashes."""


class Viewer(BaseModel):
    """An npm game's own page. It names files of the edition, in the order in which to load them."""

    scripts: list[str]
    styles: list[str]
    variable: str


class Edition(BaseModel):
    id: str = ""
    kind: Literal["playbench", "npm"]
    game: str
    title: str
    summary: str = ""
    rules: str = ""
    """How to play, in words."""
    seats: list[int]
    usual_seats: int
    params: dict[str, Any] = {}
    """The defaults of those that are not secret."""
    secret_params: list[str] = []
    choices: dict[str, list[Any]] = {}
    """For a parameter that may be only one of a few things, those."""
    bots: list[dict[str, Any]] = []
    """A `name` and a `description` for each. Without any, the game has no bot seats."""
    has_questions: bool = False
    """Whether it has any for a decision tree to ask, so that a person's play can be recorded for `train`."""
    entry: dict[str, Any]
    """What its engine needs to load the files."""
    viewer: Viewer | None = None


def spelling(game: str) -> str:
    """A game's name as a server has it."""
    return game.casefold().replace("_", "-")


def sealed(edition: Edition, files: Files) -> tuple[Edition, bytes]:
    """The edition with its id, and its files as a zip archive."""
    digest = hashlib.sha256(edition.model_dump_json(exclude={"id"}).encode())
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in sorted(files.items()):
            digest.update(f"{name}\0{len(content)}\0".encode() + content)
            archive.writestr(name, content)
    return edition.model_copy(update={"id": digest.hexdigest()[:24]}), packed.getvalue()


def folder_of(edition_id: str) -> Path:
    """Where an edition is unpacked. It is only a cache, with a folder for each format, as a migration may edit it."""
    from playbench.server.database import FORMAT

    return cache_folder("editions", FORMAT, edition_id)


def unpack(archive: bytes, folder: Path) -> None:
    """The folder appears whole or not at all, whoever else is unpacking it."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=folder.parent))
        try:
            with zipfile.ZipFile(io.BytesIO(archive)) as files:
                files.extractall(draft)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        if not folder.is_dir():
            raise InputError(f"{error}. Set PLAYBENCH_CACHE to a folder that can be written.") from None
