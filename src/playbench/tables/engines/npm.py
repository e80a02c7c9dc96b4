"""Boardgamers' npm engines: installing one as an edition, and running it under Node."""

import json
import re
import shutil
import subprocess
import tarfile
import tempfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playbench.core.errors import InputError, nearest
from playbench.process.child import ChildSpec
from playbench.server.errors import EngineError
from playbench.server.settings import Settings
from playbench.tables.engines.base import Edition, Engine, StepResult, TableSetup, Viewer, checked, sealed
from playbench.tables.engines.pool import EngineProgram, Watchdog
from playbench.tables.model import BotChoice, Table
from playbench.tables.store import Journal

# The host's side of an npm engine. Its state is the engine's own JSON, compressed, and every call is sent it.


BOT = "engine"

_WORKER = Path(__file__).with_name("npm_worker.cjs")


def program(folder: Callable[[], Path], entry: dict[str, Any]) -> EngineProgram:
    command = [shutil.which("node") or "node", "--max-old-space-size=1024", "--no-deprecation", str(_WORKER)]
    return EngineProgram(ChildSpec(command, folder=folder), {"do": "load", "entry": entry})


class NpmEngine(Engine):
    def __init__(
        self, edition: Edition, folder: Callable[[], Path], watchdog: Watchdog, journal: Journal, settings: Settings
    ) -> None:
        super().__init__(edition)
        self._journal, self._limit = journal, settings.move_limit
        self._pool = watchdog.pool(program(folder, edition.entry), usual=1, most=4)

    def vet(self, seats: int, params: dict[str, Any], bots: list[str]) -> TableSetup:
        if unknown := [bot for bot in bots if bot not in ("", BOT, "random", "default")]:
            raise InputError(f"{self.edition.game} has only its engine's own bot, bot:{BOT}, and no {unknown[0]!r}.")
        expansions = params.get("expansions", [])
        if not isinstance(expansions, list) or not all(isinstance(name, str) for name in expansions):
            raise InputError("params.expansions must be a list of names.")
        return TableSetup(bots=[BotChoice(name=BOT, is_oracle=True) for _ in bots])

    def begin(self, table: Table) -> StepResult:
        options = {name: value for name, value in (self.edition.params | table.params).items() if value is not False}
        request = {
            "do": "begin",
            "names": [seat.name for seat in table.seats],
            "expansions": options.pop("expansions", []),
            "options": options,
            "creator": table.seat_of(table.host),
        }
        return self._outcome(table, request)

    def move(self, table: Table, seat: int, choice: Any) -> StepResult:
        return self._outcome(table, {"do": "move", "seat": seat, "move": choice})

    def think(self, table: Table, seat: int, bot: BotChoice | None) -> None:
        """`moveAI` thinks and moves in one call."""

    def move_for_bot(self, table: Table, seat: int, thought: Any) -> StepResult:
        return self._outcome(table, {"do": "moveForBot", "seat": seat})

    def drop(self, table: Table, seat: int) -> StepResult:
        return self._outcome(table, {"do": "drop", "seat": seat})

    def configure(self, table: Table, seat: int, settings: dict[str, Any]) -> StepResult:
        return self._outcome(table, {"do": "configure", "seat": seat, "settings": settings})

    def view(self, table: Table, state: bytes, seat: int | None) -> dict[str, Any]:
        request = {"do": "view", "seat": seat, "isWhole": table.status == "ended"}
        return {"position": self._call(table, request, state)[0], "decision": {"name": "move"}}

    def log_slice(self, table: Table, seat: int | None, start: int, end: int | None) -> Any:
        return self._call(table, {"do": "logSlice", "seat": seat, "start": start, "end": end})[0].get("data")

    def _outcome(self, table: Table, request: dict[str, Any]) -> StepResult:
        reply, state = self._call(table, request)
        return checked(table, reply | {"move": request.get("move")}, zlib.compress(state, 3))

    def _call(self, table: Table, request: dict[str, Any], state: bytes = b"") -> tuple[dict[str, Any], bytes]:
        if table.step >= 0:
            state = zlib.decompress(state or self._journal.state(table.id, table.step))
        with self._pool.process_for(table.id) as process:
            return process.call(request | {"seed": f"{table.seed:016x}"}, self._limit, state)


# From npm packages to an edition. No install script is run, and all that the game needs ends up in the database.


_NPM_SECONDS = 600
_PROBE_SECONDS = 30
_NPM_SCRIPT = "node_modules/npm/bin/npm-cli.js"
_PUBLISHED = re.compile(r"(@[\w.-]+/)?\w[\w.-]*(@[\w.^~<>=*+ -]+)?")
_CODE = (".js", ".cjs", ".mjs", ".json", ".wasm")
_NOT_FOR_BROWSERS = (".map", ".ts", ".html")


@dataclass(frozen=True)
class InstallSpec:
    """A package is `name`, `name@version`, or the path of a folder or a .tgz file."""

    package: str
    seats: list[int]
    name: str = ""
    title: str = ""
    module: str = "dist/wrapper.js"
    bots: str = ""
    """The module that has `moveAI`, if the entry point does not."""
    options: dict[str, Any] = field(default_factory=dict)
    viewer: str = ""
    viewer_variable: str = ""
    viewer_needs: list[str] = field(default_factory=list)
    """Packages whose browser bundles must be loaded first."""


def installed(order: InstallSpec, watchdog: Watchdog) -> tuple[Edition, bytes]:
    with tempfile.TemporaryDirectory(prefix="playbench-") as scratch:
        folder = Path(scratch, "engine")
        home, manifest = _install(order.package, folder)
        name = order.name or manifest["name"].removesuffix("/engine").rpartition("/")[2].lstrip("@").removesuffix(
            "-engine"
        )
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,39}", name):
            raise InputError(f"A game's name is lower-case letters, digits and hyphens, unlike {name!r}. Give --name.")
        for module in filter(None, (order.module, order.bots)):
            if not (home / module).is_file():
                known = [file.relative_to(home).as_posix() for file in sorted(home.rglob("*.*js"))]
                raise InputError(f"{manifest['name']} has no module {module}. {nearest(module, known)}")
        entry = {
            "package": manifest["name"],
            "version": manifest["version"],
            "module": order.module,
            "bots": order.bots,
        }
        has_bots = _probe(folder, entry, watchdog)
        files = {
            file.relative_to(folder).as_posix(): file.read_bytes()
            for file in (folder / "node_modules").rglob("*")
            if file.suffix in _CODE and file.is_file() and file.name[0] != "."
        }
        viewer = _add_viewer(order, name, Path(scratch), files) if order.viewer else None
    edition = Edition(
        kind="npm",
        game=name,
        title=order.title or name.replace("-", " ").title(),
        summary=manifest.get("description") or "",
        seats=order.seats,
        usual_seats=min(order.seats, key=lambda count: abs(count - 4)),
        params=order.options,
        bots=[{"name": BOT, "description": "The engine's own bot.", "is_oracle": True}] * has_bots,
        entry=entry,
        viewer=viewer,
    )
    return sealed(edition, files)


def _install(package: str, folder: Path) -> tuple[Path, dict[str, Any]]:
    """Its folder and its package.json. What it depends on is installed beside it."""
    _npm(["install", "--no-audit", "--no-fund", "--no-bin-links"], package, folder)
    [name] = json.loads((folder / "package.json").read_bytes())["dependencies"]
    home = folder / "node_modules" / name
    return home, json.loads((home / "package.json").read_bytes()) | {"name": name}


def _download(package: str, folder: Path) -> tuple[Path, dict[str, Any]]:
    """The same without what it depends on, which a bundle holds already."""
    _npm(["pack"], package, folder)
    with tarfile.open(next(folder.glob("*.tgz"))) as packed:
        packed.extractall(folder / "unpacked", filter="data")
    home = next((folder / "unpacked").iterdir())
    return home, json.loads((home / "package.json").read_bytes())


def _npm(words: list[str], package: str, folder: Path) -> None:
    """Whatever it is told, npm may run the scripts of a package from git or a folder. So it is given neither."""
    npm = _npm_command()
    folder.mkdir()
    (folder / "package.json").write_text("{}")
    wanted = package
    if not _PUBLISHED.fullmatch(package) or package.endswith(".tgz"):
        wanted = str(Path(package).resolve())
        if Path(wanted, "package.json").is_file():
            with tarfile.open(archive := folder.with_suffix(".tgz"), "w:gz") as packed:
                for file in Path(wanted).iterdir():
                    if file.name not in ("node_modules", ".git"):
                        packed.add(file, f"package/{file.name}")
            wanted = str(archive)
        elif not (package.endswith(".tgz") and Path(wanted).is_file()):
            raise InputError(f"{package} is not NAME, NAME@VERSION, a .tgz file, or a ./FOLDER with a package.json.")
    command = [*npm, *words, "--ignore-scripts", "--loglevel=error", "--", wanted]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=_NPM_SECONDS)
    except subprocess.TimeoutExpired:
        raise InputError(f"npm had not fetched {package} after {_NPM_SECONDS} s.") from None
    if done.returncode:
        raise InputError(f"npm could not fetch {package}.\n" + "\n".join(done.stderr.splitlines()[:4]))


def _npm_command() -> list[str]:
    """Return the words that start npm. On Windows it is a batch file, whose arguments cmd.exe would read as code."""
    npm, node = shutil.which("npm"), shutil.which("node")
    if npm is None or node is None:
        raise InputError("npm engines need Node and npm, which are not on the PATH.")
    if Path(npm).suffix.lower() not in (".cmd", ".bat"):
        return [npm]
    for program_file in (npm, node):
        if (script := Path(program_file).resolve().parent / _NPM_SCRIPT).is_file():
            return [node, str(script)]
    raise InputError(f"There is no {_NPM_SCRIPT} beside {npm} or {node}. Put Node's own folder first on the PATH.")


def _probe(folder: Path, entry: dict[str, Any], watchdog: Watchdog) -> bool:
    """Whether it has bots."""
    [process] = watchdog.pool(program(lambda: folder, entry)).processes
    try:
        found, _ = process.call({"do": "probe"}, _PROBE_SECONDS)
    except EngineError as error:
        raise InputError(f"{entry['package']} cannot be loaded: {error.details.splitlines()[0]}") from None
    finally:
        process.close()
    if found["missing"]:
        raise InputError(
            f"{entry['module']} is no engine: it lacks {', '.join(found['missing'])}. Try another --module."
        )
    if entry["bots"] and not found["hasBots"]:
        raise InputError(f"{entry['bots']} does not export moveAI.")
    return bool(found["hasBots"])


def _add_viewer(order: InstallSpec, name: str, scratch: Path, files: dict[str, bytes]) -> Viewer:
    """Each package's bundle, with the files beside the viewer's own, such as its images."""
    viewer = Viewer(scripts=[], styles=[], variable=order.viewer_variable or name)
    for number, package in enumerate([*order.viewer_needs, order.viewer]):
        home, manifest = _download(package, scratch / str(number))
        bundle, is_viewer = _bundle_of(home, manifest), number == len(order.viewer_needs)
        for file in sorted(bundle.parent.rglob("*")) if is_viewer else [bundle]:
            if file.is_file() and file.suffix not in _NOT_FOR_BROWSERS:
                files[kept := f"viewer/{number}/{file.relative_to(bundle.parent).as_posix()}"] = file.read_bytes()
                viewer.scripts += [kept] * (file == bundle)
                viewer.styles += [kept] * (file.suffix == ".css")
    return viewer


def _bundle_of(home: Path, manifest: dict[str, Any]) -> Path:
    named = [home / manifest[key] for key in ("unpkg", "jsdelivr") if isinstance(manifest.get(key), str)]
    minified = [file.with_suffix(".min.js") for file in named]
    candidates = [*minified, *named, *sorted(home.glob("dist/*.umd.min.js")), *sorted(home.glob("dist/*.umd.js"))]
    if bundle := next(
        (file for file in candidates if file.is_file() and file.resolve().is_relative_to(home.resolve())), None
    ):
        return bundle
    raise InputError(f"{manifest['name']} has no bundle for browsers: neither dist/*.umd.min.js nor an `unpkg` entry.")
