"""The levels and trees in the server's folder that a game can take, and the refusal of every other file."""

import io
import re
import time
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from playbench.bots.trees import Tree
from playbench.core.declarations import questions
from playbench.core.errors import InputError, nearest
from playbench.loader.job import Job
from playbench.outputs import start_of_text
from playbench.process.file_watcher import Stamp, is_scratch, stamp_of
from playbench.server.errors import refuse_paths
from playbench.simulator.worker.reading import Readings, subfolders

_MAX_FILES_LISTED = 200
_TRIAL_SECONDS = 2
"""For one picker. The files that are left after that are offered untried."""


@dataclass
class Candidates:
    """Files, by their paths from the server's folder."""

    sound: list[str] = field(default_factory=list)
    faulty: list[str] = field(default_factory=list)
    """These were read and refused. They are not listed, but may be named, so that the game can say what is wrong."""

    @property
    def names(self) -> list[str]:
        return [*self.sound, *self.faulty]


class OwnFiles:
    """Finds out by trial which files a game can take, since nothing else tells a level from a shopping list."""

    def __init__(self, readings: Readings) -> None:
        self._readings = readings
        self._verdicts: dict[tuple[str, Path], tuple[Stamp, bool | None]] = {}

    def for_parameter(self, job: Job, name: str, usual: Path) -> Candidates:
        """Return the files of the same kind as the parameter's `usual` one, from other folders than that."""
        files = [file for file in _files(usual.suffix) if file.resolve().parent != usual.resolve().parent]
        return self._tried(name, files, lambda path: job.with_changes({name: path}).rules())

    def trees(self, game_class: type) -> Candidates:
        files = [file for file in _files(".json") if not re.search("[:=,]", str(file))] if questions(game_class) else []
        with self._readings.unwatched():
            files = list(filter(_may_be_tree, files))
        return self._tried("", files, lambda path: Tree.load(path)._vocabulary(game_class))

    def _tried(self, purpose: str, files: list[Path], load: Callable[[str], object]) -> Candidates:
        found, deadline = Candidates(), time.monotonic() + _TRIAL_SECONDS
        for file in files:
            key, stamp = (purpose, file), stamp_of(file)
            if key not in self._verdicts or self._verdicts[key][0] != stamp:
                if time.monotonic() > deadline:
                    found.sound += [file.as_posix()] * bool(found.names)
                    continue
                self._verdicts[key] = stamp, self._loads(file, partial(load, file.as_posix()))
            if (loads := self._verdicts[key][1]) is not None:
                (found.sound if loads else found.faulty).append(file.as_posix())
        return found

    def _loads(self, file: Path, load: Callable[[], object]) -> bool | None:
        """Return whether the file loads, or None if it was not even opened."""
        loads = False
        with self._readings.unwatched() as opened, redirect_stdout(io.StringIO()), suppress(Exception, SystemExit):
            load()
            loads = True
        return loads if file.resolve() in {Path(name).resolve() for name in opened} else None


def refuse_other_files(job: Job, offer: dict[str, Any], own: Iterable[str], values: list[str], bots: list[str]) -> None:
    """Refuse a parameter's value or a bot that names a file, by a path or a bare word, unless that is on offer."""
    fields = [*offer["params"], *(one for bot in offer["bots"] for one in bot["arguments"])]
    offered = {word for one in fields for word in [one["value"], *one["choices"], *one.get("files", ())]}
    offered |= {bot["name"] for bot in offer["bots"]}
    offered |= {spelling for name in own for spelling in (name, name.removesuffix(Path(name).suffix))}
    names = [bot.split(":")[0] for bot in bots]
    if script := next((name for name in names if name.endswith(".py")), None):
        raise InputError(f"The simulator runs no bot from a file such as {script!r}. Make it a strategy of the game.")
    arguments = [word for bot in bots for word in bot.split(":")[1:] if word.split("=", 1)[-1].strip() not in offered]
    values = [value for value in values if value.strip() not in offered]
    refuse_paths(values, "A parameter")
    refuse_paths([*names, *arguments], "A bot")
    source = job.source
    folders = {Path.cwd(), *([source.file.parent] if source.file and source.by_path else [])}
    files = {name.casefold() for folder in folders for file in folder.glob("*") for name in (file.name, file.stem)}
    for text in [*values, *(word.split("=", 1)[-1] for word in arguments)]:
        for word in {text.strip(), *re.split(r"""[\s,;:=\[\]"']+""", text)} - offered:
            if word.casefold() in files and not word.isdigit():
                advice = nearest(word, [name for one in fields for name in one.get("files", ())])
                raise InputError(f"{word!r} names a file that this game does not offer. {advice}")


def _may_be_tree(file: Path) -> bool:
    """Return whether it has a tree's keys. Other JSON files may not be named, since an error would quote them."""
    with suppress(OSError):
        return re.search(r'"(ask|tree|do)"\s*:', start_of_text(file)) is not None
    return False


def _files(suffix: str) -> list[Path]:
    """Return those with this ending in the server's folder, and in the folders directly within it."""
    files = []
    for folder in [Path(), *subfolders(Path())]:
        with suppress(OSError):
            files += sorted(file for file in folder.glob(f"*{suffix}") if not is_scratch(file.name) and file.is_file())
    return files[:_MAX_FILES_LISTED]
