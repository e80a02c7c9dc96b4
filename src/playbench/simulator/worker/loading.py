"""From the page's request to a job, and the files that its game reads or could take."""

import io
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import playbench
from playbench.bots.phase_space.bot import phase_spaces_of
from playbench.bots.registry import bot_names, default_bot, listing_of, spec_for_bot
from playbench.bots.selfplay import request as selfplay
from playbench.bots.trees import Tree
from playbench.cache import cache_folder
from playbench.core.declarations import Parameter, declarations_of, questions, strategies
from playbench.core.errors import InputError, nearest
from playbench.core.serialize import label
from playbench.loader.importing import is_library
from playbench.loader.job import Job, make_job, preferred_bot, seat_counts
from playbench.loader.opened_files import on_open
from playbench.outputs import start_of_text
from playbench.playtest.spectator import Level
from playbench.process.file_watcher import Stamp, is_scratch, stamp_of
from playbench.server.text import refuse_paths
from playbench.simulator.requests import YOU, SimulatorRequest
from playbench.simulator.worker.mailbox import Mailbox
from playbench.workers.input_files import alternatives

_GAMES = Path(playbench.__file__).resolve().parent / "games"
_MAX_FILES = 2000
_MAX_FOLDERS = 50

_MAX_FILES_LISTED = 200
_TRIAL_SECONDS = 2
"""The time for trying one picker's files. Those that are left after that are offered untried."""
_SEARCH_BOT = "mcts:simulations=200"

# Tracking the files that a game reads


class FileTracker:
    """Tracks the files that a game reads or looks for, to watch for a save and to see what a parameter may name."""

    def __init__(self) -> None:
        self.homes = {Path.cwd().resolve(), _GAMES}
        """Only files within these folders count."""
        self._opened: dict[str, Path] = {}
        self._written: set[str] = set()
        self._unwatched: set[str] | None = None
        self._new_stamps: dict[str, Stamp] = {}
        self._new_writes: set[str] = set()
        on_open(self._on_open)
        sys.meta_path.append(self)

    def note(self, files: Iterable[str | Path]) -> None:
        """Watch files that are read without Python's audit hook, or that lie elsewhere. They need not exist."""
        for file in (Path(file).resolve() for file in files if "://" not in str(file)):
            for path in [file, *file.glob("*.?sv")] if file.is_dir() else [file]:
                self._new_stamps.setdefault(str(path), stamp_of(path))

    def note_failure(self, error: BaseException | None) -> dict[str, Stamp]:
        """Watch any file that an error has found missing. Return the folders in which a new file might mend it."""
        while error is not None:
            if isinstance(error, FileNotFoundError) and isinstance(error.filename, str | os.PathLike):
                self.note([Path(error.filename)])
            error = error.__context__
        return {str(path): stamp_of(path) for home in self.homes - {_GAMES} for path in [home, *_subfolders(home)]}

    def take_changes(self) -> dict[str, Any]:
        """Return what is new since the last call: the `stamps` of files as they were read, and those `written`."""
        stamps, written = self._new_stamps.copy(), self._new_writes.copy()  # the thread that plays may be adding more
        for file in stamps:
            self._new_stamps.pop(file, None)
        self._new_writes -= written
        return {"stamps": stamps, "written": list(written)}

    @contextmanager
    def unwatched(self) -> Iterator[set[str]]:
        """Gather the files that are read in this block, and do not watch them."""
        self._unwatched = set()
        try:
            yield self._unwatched
        finally:
            self._unwatched = None

    def named_by(self, value: str) -> tuple[Path | None, list[str]]:
        """Return the file that was read under this name, if any, and the names of those of its kind beside it."""
        for file in list(self._opened.values()):
            if others := alternatives(value, [file]):
                return file, others
        return None, []

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        """Watch the places where a module could be made. As the last of Python's finders, it is asked only then."""
        for folder in map(Path, list(sys.path if path is None else path)):
            stem = folder / name.rpartition(".")[2]
            if folder in self.homes or (path is not None and self._is_designers(stem)):
                self._new_stamps |= {str(file): stamp_of(file) for file in (Path(f"{stem}.py"), stem / "__init__.py")}

    def _on_open(self, path: Path, is_written: bool) -> None:
        name = os.path.normpath(path)
        if is_written:
            if name in self._opened and name not in self._written and not name.endswith(".py"):
                self._new_writes.add(name)
            self._written.add(name)
            self._new_stamps.pop(name, None)
        elif self._unwatched is not None and not name.endswith(".py"):
            self._unwatched.add(name)
        elif name not in self._opened and len(self._opened) < _MAX_FILES:
            file = self._opened[name] = Path(name)
            if name not in self._written and self._is_designers(file) and not file.is_dir():
                self._new_stamps[name] = stamp_of(name)

    def _is_designers(self, file: Path) -> bool:
        inside = [file.relative_to(home).as_posix() for home in list(self.homes) if file.is_relative_to(home)]
        is_hidden = all(re.search(r"(^|/)(\.|__pycache__)", path) for path in inside)
        return not is_hidden and not is_library(file) and not file.is_relative_to(cache_folder())


def _subfolders(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(path for path in folder.iterdir() if not is_scratch(path.name) and path.is_dir())[:_MAX_FOLDERS]
    return []


# The files that a game can take


@dataclass
class _Candidates:
    """Files, by their paths from the server's folder."""

    sound: list[str] = field(default_factory=list)
    faulty: list[str] = field(default_factory=list)
    """Files that were read and refused. They are not listed, but may be named, so that the game says what is wrong."""

    @property
    def names(self) -> list[str]:
        return [*self.sound, *self.faulty]


class _FileFinder:
    """Finds by trial the levels and trees in the server's folder that a game can take, as nothing else tells."""

    def __init__(self, tracker: FileTracker) -> None:
        self._tracker = tracker
        self._verdicts: dict[tuple[str, Path], tuple[Stamp, bool | None]] = {}

    def for_parameter(self, job: Job, name: str, default: Path) -> _Candidates:
        """Return the files of the same kind as the parameter's `default` one, from other folders than that."""
        files = [file for file in _files(default.suffix) if file.resolve().parent != default.resolve().parent]
        return self._try_files(name, files, lambda path: job.with_changes({name: path}).factory())

    def trees(self, game_class: type) -> _Candidates:
        files = _bot_files(".json") if questions(game_class) else []
        with self._tracker.unwatched():
            files = list(filter(_may_be_tree, files))
        return self._try_files("", files, lambda path: Tree.load(path)._vocabulary(game_class))

    def _try_files(self, purpose: str, files: list[Path], load: Callable[[str], object]) -> _Candidates:
        found, deadline = _Candidates(), time.monotonic() + _TRIAL_SECONDS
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
        with self._tracker.unwatched() as opened, redirect_stdout(io.StringIO()), suppress(Exception, SystemExit):
            load()
            loads = True
        return loads if file.resolve() in {Path(name).resolve() for name in opened} else None


def _refuse_other_files(
    job: Job, offer: dict[str, Any], own: Iterable[str], values: list[str], bots: list[str]
) -> None:
    """Refuse a parameter's value or a bot that names a file, by a path or a bare word, unless that is on offer."""
    fields = [*offer["params"], *(entry for bot in offer["bots"] for entry in bot["arguments"])]
    offered = {word for entry in fields for word in [entry["value"], *entry["choices"], *entry.get("files", ())]}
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
                advice = nearest(word, [name for entry in fields for name in entry.get("files", ())])
                raise InputError(f"{word!r} names a file that this game does not offer. {advice}")


def _may_be_tree(file: Path) -> bool:
    """Return whether it has a tree's keys. Other JSON files may not be named, since an error would quote them."""
    with suppress(OSError):
        return re.search(r'"(ask|tree|do)"\s*:', start_of_text(file)) is not None
    return False


def _bot_files(suffix: str) -> list[Path]:
    """Return the `_files` that a bot's argument can name."""
    return [file for file in _files(suffix) if not re.search("[:=,]", str(file))]


def _files(suffix: str) -> list[Path]:
    """Return those with this ending in the server's folder, and in the folders directly within it."""
    files = []
    for folder in [Path(), *_subfolders(Path())]:
        with suppress(OSError):
            files += sorted(file for file in folder.glob(f"*{suffix}") if not is_scratch(file.name) and file.is_file())
    return files[:_MAX_FILES_LISTED]


# Loading


class Loader:
    """Turns a request into a job. The page is told what the game offers, even if the request is then refused."""

    def __init__(self, mailbox: Mailbox, tracker: FileTracker) -> None:
        self._mailbox, self._tracker = mailbox, tracker
        self._finder = _FileFinder(tracker)
        self._has_prepared = False

    def load(self, request: SimulatorRequest, argument: str) -> tuple[Job, set[int]]:
        """Return the job, and the seats that a person plays. The job has the game's default bot at those."""
        if (file := Path(argument.partition(".py:")[0]).with_suffix(".py")).is_file() or ".py" in argument:
            self._tracker.homes.add(file.resolve().parent)
            self._tracker.note([file])
        default_job = make_job(argument, bots="random")
        game_class = default_job.source.game_class
        self._tracker.note([*default_job.modules.values(), *default_job.data_sources])
        offer, own = self._offer(default_job)
        players = request.players if request.players and request.players in offer["seats"] else default_job.players
        if request.players not in (None, players):
            self._mailbox.post(
                Level.WARN, f"{default_job.source.name} is not for {request.players} players, so {players} play."
            )
        lineup = _default_lineup(game_class, players) if request.task == "watch" else [offer["default_bot"]] * players
        bots = [*request.bots, *lineup[len(request.bots) :]][:players]
        self._mailbox.publish(game=offer | {"players": players, "seated": bots, "is_default": bots == lineup})
        people = {seat for seat, bot in enumerate(bots) if bot == YOU}
        bots = [default_bot(game_class) if bot == YOU else bot for bot in bots]
        named = {*request.params.values(), *(word for bot in bots for word in bot.split(":"))}
        self._tracker.note(named.intersection(own))  # a cache may keep them from being read again
        _refuse_other_files(default_job, offer, own, list(request.params.values()), bots)
        specs = [spec_for_bot(game_class, bot) for bot in bots]  # which, unlike a job, takes no file for a bot
        return replace(default_job.with_changes(request.params), bots=specs, seed=request.seed), people

    def _offer(self, job: Job) -> tuple[dict[str, Any], list[str]]:
        """Return what the page may choose from, and the files in the server's folder that a request may name."""
        game_class = job.source.game_class
        if not self._has_prepared:
            self._has_prepared = True
            with suppress(Exception):  # the request's own parameters may fare better
                job.factory()
        trees = self._finder.trees(game_class)
        parameters, own = [], trees.names
        for name, parameter in declarations_of(game_class, Parameter).items():
            value = job.parameters[name]
            default_file, files = self._tracker.named_by(value) if isinstance(value, str) else (None, [])
            if default_file and not parameter.among:
                found = self._finder.for_parameter(job, name, default_file)
                files, own = files + found.sound, own + found.names
            limits = {"low": parameter.low, "high": parameter.high}
            parameters.append(_field(name, value, parameter.among) | limits | {"files": files})
        return {
            **job.source.description,
            "seats": seat_counts(game_class),
            "params": parameters,
            "default_bot": preferred_bot(game_class),
            "bots": [bot for name in bot_names(game_class) if (bot := _bot(game_class, name))],
            "trees": trees.sound,
            "has_questions": bool(questions(game_class)),
        }, own


def _field(name: str, value: Any, among: Any = None) -> dict[str, Any]:
    """Describe a form's field. Values are text, which is read as `--set` would read it."""
    choices = among or ([True, False] if isinstance(value, bool) else [])
    is_number = isinstance(value, int | float) and not choices
    return {"name": name, "value": label(value), "choices": list(map(label, choices)), "is_number": is_number}


def _bot(game_class: type, name: str) -> dict[str, Any] | None:
    """Describe a bot, or return None if it does not play this game, or needs a file."""
    try:
        spec, listing = spec_for_bot(game_class, name), listing_of(game_class, name)
    except InputError:
        return None
    arguments = [_field(key, default) for key, default in listing.arguments.items()]
    if name == selfplay.NAME and name not in strategies(game_class):
        arguments[0]["files"] = [file.as_posix() for file in _bot_files(selfplay.SUFFIX)]
    return vars(listing) | {
        "arguments": arguments,
        "is_oracle": spec.is_oracle,
        "is_own": name in strategies(game_class),
    }


def _default_lineup(game_class: type, players: int) -> list[str]:
    """Return the default bots. The first can explain its moves, unless the game is a puzzle with a bot of its own."""
    own = preferred_bot(game_class)
    first = "phase-space" if phase_spaces_of(game_class) else own if players == 1 and own != "random" else _SEARCH_BOT
    return [first, *[own] * (players - 1)]
