"""From npm packages to an edition. No install script is run, and all that the game needs ends up in the database."""

import json
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playbench.core.errors import InputError, nearest
from playbench.tables.engines.editions import Edition, Viewer, sealed
from playbench.tables.engines.npm.engine import BOT, program
from playbench.tables.engines.processes import Warden
from playbench.tables.errors import EngineError

_NPM_SECONDS = 600
_PROBE_SECONDS = 30
_CODE = (".js", ".cjs", ".mjs", ".json", ".wasm")
_NOT_FOR_BROWSERS = (".map", ".ts", ".html")


@dataclass(frozen=True)
class Order:
    """A package is anything that `npm install` takes, such as `name@version` or a folder."""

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


def installed(order: Order, warden: Warden) -> tuple[Edition, bytes]:
    with tempfile.TemporaryDirectory(prefix="playbench-") as scratch:
        folder = Path(scratch, "engine")
        home, manifest = _fetch(order.package, folder)
        name = order.name or manifest["name"].removesuffix("/engine").rpartition("/")[2].lstrip("@").removesuffix(
            "-engine"
        )
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,39}", name):
            raise InputError(f"A game's name is lower-case letters, digits and hyphens, unlike {name!r}. Give --name.")
        for module in filter(None, (order.module, order.bots)):
            if not (home / module).is_file():
                known = [file.relative_to(home).as_posix() for file in sorted(home.rglob("*.js"))]
                raise InputError(f"{manifest['name']} has no module {module}. {nearest(module, known)}")
        entry = {
            "package": manifest["name"],
            "version": manifest["version"],
            "module": order.module,
            "bots": order.bots,
        }
        has_bots = _probe(folder, entry, warden)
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


def _fetch(package: str, folder: Path) -> tuple[Path, dict[str, Any]]:
    """Its folder and its package.json."""
    npm = shutil.which("npm")
    if npm is None or shutil.which("node") is None:
        raise InputError("npm engines need Node and npm, which are not on the PATH.")
    folder.mkdir()
    (folder / "package.json").write_text("{}")
    wanted = str(Path(package).resolve()) if package.startswith((".", "/")) else package
    if re.match(r"git[+:@]|(github|gitlab|bitbucket|gist):|[\w.-]+/|.*\.git(#|$)", wanted):
        raise InputError(f"npm would build {package} from git, by running its scripts. Name a package, or ./FOLDER.")
    flags = ["--ignore-scripts", "--install-links", "--no-audit", "--no-fund", "--no-bin-links", "--loglevel=error"]
    try:
        done = subprocess.run(
            [npm, "install", *flags, "--", wanted], cwd=folder, capture_output=True, text=True, timeout=_NPM_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"npm had not installed {package} after {_NPM_SECONDS} s.") from None
    if done.returncode:
        raise InputError(f"npm could not install {package}.\n" + "\n".join(done.stderr.splitlines()[:4]))
    [name] = json.loads((folder / "package.json").read_bytes())["dependencies"]
    home = folder / "node_modules" / name
    return home, json.loads((home / "package.json").read_bytes()) | {"name": name}


def _probe(folder: Path, entry: dict[str, Any], warden: Warden) -> bool:
    """Whether it has bots."""
    [process] = warden.pool(program(lambda: folder, entry)).processes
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


def _add_viewer(order: Order, name: str, scratch: Path, files: dict[str, bytes]) -> Viewer:
    """Each package's bundle, with the files beside the viewer's own, such as its images."""
    viewer = Viewer(scripts=[], styles=[], variable=order.viewer_variable or name)
    for number, package in enumerate([*order.viewer_needs, order.viewer]):
        home, manifest = _fetch(package, scratch / str(number))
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
