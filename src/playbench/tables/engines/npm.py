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
from playbench.tables.engines.base import Edition, Engine, StepResult, TableSetup, Viewer, check_step, pack_edition
from playbench.tables.engines.pool import EngineProgram, Watchdog
from playbench.tables.model import BotChoice, Table
from playbench.tables.store import Journal

_BOT_NAME = "engine"

_WORKER = Path(__file__).with_name("npm_worker.cjs")

_NPM_TIMEOUT = 600
_PROBE_TIMEOUT = 30
_NPM_SCRIPT = "node_modules/npm/bin/npm-cli.js"
_PUBLISHED = re.compile(r"(@[\w.-]+/)?\w[\w.-]*(@[\w.^~<>=*+ -]+)?")
_CODE = (".js", ".cjs", ".mjs", ".json", ".wasm")
_NOT_FOR_BROWSERS = (".map", ".ts", ".html")


def _program(folder: Callable[[], Path], entry: dict[str, Any]) -> EngineProgram:
    command = [shutil.which("node") or "node", "--max-old-space-size=1024", "--no-deprecation", str(_WORKER)]
    return EngineProgram(ChildSpec(command, folder=folder), {"do": "load", "entry": entry})


class NpmEngine(Engine):
    """Runs an npm engine. Its state is the engine's own JSON, compressed, which is sent with every call."""

    def __init__(
        self, edition: Edition, folder: Callable[[], Path], watchdog: Watchdog, journal: Journal, settings: Settings
    ) -> None:
        super().__init__(edition)
        self._journal, self._limit = journal, settings.rules_timeout
        self._pool = watchdog.pool(_program(folder, edition.entry), size=1, max_size=4)

    def validate(self, seats: int, params: dict[str, Any], bots: list[str]) -> TableSetup:
        if unknown := [bot for bot in bots if bot not in ("", _BOT_NAME, "random", "default")]:
            raise InputError(
                f"{self.edition.game} has only its engine's own bot, bot:{_BOT_NAME}, and no {unknown[0]!r}."
            )
        expansions = params.get("expansions", [])
        if not isinstance(expansions, list) or not all(isinstance(name, str) for name in expansions):
            raise InputError("params.expansions must be a list of names.")
        return TableSetup(bots=[BotChoice(name=_BOT_NAME, is_oracle=True) for _ in bots], params=params)

    def begin(self, table: Table) -> StepResult:
        options = {name: value for name, value in (self.edition.params | table.params).items() if value is not False}
        request = {
            "do": "begin",
            "names": [seat.name for seat in table.seats],
            "expansions": options.pop("expansions", []),
            "options": options,
            "creator": table.seat_of(table.host),
        }
        return self._step(table, request)

    def move(self, table: Table, seat: int, choice: Any) -> StepResult:
        return self._step(table, {"do": "move", "seat": seat, "move": choice})

    def think(self, table: Table, seat: int, bot: BotChoice | None) -> None:
        """Do nothing, as `moveAI` thinks and moves in one call."""

    def move_for_bot(self, table: Table, seat: int, choice: Any) -> StepResult:
        return self._step(table, {"do": "moveForBot", "seat": seat})

    def drop(self, table: Table, seat: int) -> StepResult:
        return self._step(table, {"do": "drop", "seat": seat})

    def configure(self, table: Table, seat: int, settings: dict[str, Any]) -> StepResult:
        return self._step(table, {"do": "configure", "seat": seat, "settings": settings})

    def view(self, table: Table, state: bytes, seat: int | None) -> dict[str, Any]:
        request = {"do": "view", "seat": seat, "isWhole": table.status == "ended"}
        return {"position": self._call(table, request, state)[0], "decision": {"name": "move"}}

    def log_slice(self, table: Table, seat: int | None, start: int, end: int | None) -> Any:
        return self._call(table, {"do": "logSlice", "seat": seat, "start": start, "end": end})[0].get("data")

    def _step(self, table: Table, request: dict[str, Any]) -> StepResult:
        reply, state = self._call(table, request)
        return check_step(table, reply | {"move": request.get("move")}, zlib.compress(state, 3))

    def _call(self, table: Table, request: dict[str, Any], state: bytes = b"") -> tuple[dict[str, Any], bytes]:
        if table.step >= 0:
            state = zlib.decompress(state or self._journal.state(table.id, table.step))
        with self._pool.process_for(table.id) as process:
            return process.call(request | {"seed": f"{table.seed:016x}"}, self._limit, state)


# Installing


@dataclass(frozen=True)
class InstallSpec:
    """What to install. A package is `name`, `name@version`, or the path of a folder or a .tgz file."""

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


def install_engine(spec: InstallSpec, watchdog: Watchdog) -> tuple[Edition, bytes]:
    """Make an edition of npm packages. No install script is run, and it holds all that the game needs."""
    with tempfile.TemporaryDirectory(prefix="playbench-") as scratch:
        folder = Path(scratch, "engine")
        home, manifest = _install(spec.package, folder)
        name = spec.name or manifest["name"].removesuffix("/engine").rpartition("/")[2].lstrip("@").removesuffix(
            "-engine"
        )
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,39}", name):
            raise InputError(f"A game's name is lower-case letters, digits and hyphens, unlike {name!r}. Give --name.")
        for module in filter(None, (spec.module, spec.bots)):
            if not (home / module).is_file():
                known = [file.relative_to(home).as_posix() for file in sorted(home.rglob("*.*js"))]
                raise InputError(f"{manifest['name']} has no module {module}. {nearest(module, known)}")
        entry = {
            "package": manifest["name"],
            "version": manifest["version"],
            "module": spec.module,
            "bots": spec.bots,
        }
        has_bots = _probe(folder, entry, watchdog)
        files = {
            file.relative_to(folder).as_posix(): file.read_bytes()
            for file in (folder / "node_modules").rglob("*")
            if file.suffix in _CODE and file.is_file() and file.name[0] != "."
        }
        viewer = _add_viewer(spec, name, Path(scratch), files) if spec.viewer else None
    edition = Edition(
        kind="npm",
        game=name,
        title=spec.title or name.replace("-", " ").title(),
        summary=manifest.get("description") or "",
        seats=spec.seats,
        usual_seats=min(spec.seats, key=lambda count: abs(count - 4)),
        params=spec.options,
        bots=[{"name": _BOT_NAME, "description": "The engine's own bot.", "is_oracle": True}] * has_bots,
        entry=entry,
        viewer=viewer,
    )
    return pack_edition(edition, files)


def _install(package: str, folder: Path) -> tuple[Path, dict[str, Any]]:
    """Install a package beside its dependencies, and return its folder and its package.json."""
    _npm(["install", "--no-audit", "--no-fund", "--no-bin-links"], package, folder)
    [name] = json.loads((folder / "package.json").read_bytes())["dependencies"]
    home = folder / "node_modules" / name
    return home, json.loads((home / "package.json").read_bytes()) | {"name": name}


def _download(package: str, folder: Path) -> tuple[Path, dict[str, Any]]:
    """Like `_install`, but without the dependencies, which a bundle holds already."""
    _npm(["pack"], package, folder)
    with tarfile.open(next(folder.glob("*.tgz"))) as packed:
        packed.extractall(folder / "unpacked", filter="data")
    home = next((folder / "unpacked").iterdir())
    return home, json.loads((home / "package.json").read_bytes())


def _npm(words: list[str], package: str, folder: Path) -> None:
    """Run npm on a package. It is never given git or a folder, whose scripts it may run whatever it is told."""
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
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=_NPM_TIMEOUT)
    except subprocess.TimeoutExpired:
        raise InputError(f"npm had not fetched {package} after {_NPM_TIMEOUT} s.") from None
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
    """Check that the engine loads and is complete, and return whether it has bots."""
    [process] = watchdog.pool(_program(lambda: folder, entry)).processes
    try:
        found, _ = process.call({"do": "probe"}, _PROBE_TIMEOUT)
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


def _add_viewer(spec: InstallSpec, name: str, scratch: Path, files: dict[str, bytes]) -> Viewer:
    """Add each package's bundle to `files`, with what lies beside the viewer's own, such as its images."""
    viewer = Viewer(scripts=[], styles=[], variable=spec.viewer_variable or name)
    for number, package in enumerate([*spec.viewer_needs, spec.viewer]):
        home, manifest = _download(package, scratch / str(number))
        bundle, is_viewer = _bundle_of(home, manifest), number == len(spec.viewer_needs)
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
