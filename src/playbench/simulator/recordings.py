"""The games that people have played at the page, kept in the server's folder for a tree to learn from."""

import re
import threading
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from playbench.core.errors import InputError
from playbench.outputs import Drafts
from playbench.server.errors import NotFoundError
from playbench.sheets.writing import write_csv
from playbench.simulator.requests import NAME, SimulatorRequest

FORMAT = 1
FOLDER = "recordings"

_MAX_TAKEN_BACK = 3
"""Taking back this many moves corrects a recording. Beyond that it is another game, and both are kept."""


class _StoredRecording(BaseModel):
    """A person's moves in one game, as they are stored."""

    format: int = FORMAT
    game: str
    params: dict[str, str]
    seed: int
    rows: list[list[str]]
    """The headings and a row for each move, as `play --record` writes them."""
    choices: list[str]
    """The label of the option that each move took."""


class Recordings:
    """The files `recordings/GAME/NAME.json`. A recording that cannot be written is held until the server stops."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / FOLDER
        self._unwritten: dict[Path, _StoredRecording] = {}
        self._lock = threading.RLock()

    def keep(self, request: SimulatorRequest, rows: list[list[str]], choices: list[str]) -> None:
        """Store a game's moves so far. Rules that get through only some of the stored moves leave them as they are."""
        new = _StoredRecording(game=request.game, params=request.params, seed=request.seed, rows=rows, choices=choices)
        file = self._file(request.game, request.recording)
        with self._lock:
            writes = {file: new}
            if self._exists(file):
                old = self._read(file)
                shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(old.choices, choices, strict=False))))
                if new == old or shared == len(choices) < len(old.choices):
                    return
                if len(old.choices) - shared > _MAX_TAKEN_BACK:
                    names = (file.with_stem(f"{file.stem}-{number}") for number in count(1))
                    writes[next(name for name in names if not self._exists(name))] = old
            self._unwritten |= writes
            with Drafts(make_folders=True) as drafts:
                for path, recording in writes.items():
                    drafts.write(path, recording.model_dump_json() + "\n")
            for path in writes:
                del self._unwritten[path]

    def listed(self, game: str) -> list[dict[str, Any]]:
        """Describe a game's recordings, the newest first. A recording that cannot be read has only its `problem`."""
        folder = self._folder / game
        with self._lock:
            files = {*folder.glob("*.json"), *(file for file in self._unwritten if file.parent == folder)}
            names = sorted((file.stem for file in files if re.fullmatch(NAME, file.stem)), reverse=True)
            return [{"name": name} | self._describe(self._file(game, name)) for name in names]

    def write_csv(self, game: str, name: str, path: Path) -> None:
        """Write a recording as `playbench train` reads it."""
        write_csv(path, self._read(self._file(game, name)).rows)

    def delete(self, game: str, name: str) -> None:
        with self._lock, Drafts() as drafts:
            self._unwritten.pop(file := self._file(game, name), None)
            drafts.remove(file)

    def _describe(self, file: Path) -> dict[str, Any]:
        try:
            found = self._read(file)
        except (InputError, NotFoundError) as error:
            return {"problem": str(error)}
        is_kept = file not in self._unwritten
        return {"params": found.params, "seed": found.seed, "moves": len(found.choices), "is_kept": is_kept}

    def _file(self, game: str, name: str) -> Path:
        if not re.fullmatch(NAME, name):
            raise NotFoundError(f"There is no recording {name!r}.")
        return self._folder / game / f"{name}.json"

    def _exists(self, file: Path) -> bool:
        return file in self._unwritten or file.is_file()

    def _read(self, file: Path) -> _StoredRecording:
        if unwritten := self._unwritten.get(file):
            return unwritten
        try:
            data = from_json(file.read_bytes())
            if (found := data["format"]) != FORMAT:
                raise InputError(f"{file.name} is in format {found!r:.20}, but this Playbench reads {FORMAT}. Upgrade.")
            return _StoredRecording.model_validate(data)
        except (FileNotFoundError, NotADirectoryError):
            raise NotFoundError(f"There is no recording {file.stem!r}. It may have been deleted.") from None
        except OSError as error:
            raise InputError(f"{file.name} cannot be read: {error.strerror}.") from None
        except (ValidationError, ValueError, KeyError, TypeError):
            raise InputError(f"{file.name} is not a recording, or has been damaged.") from None
