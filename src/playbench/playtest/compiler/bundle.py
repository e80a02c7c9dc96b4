"""A job's compiled modules, built once and kept in a cache under the hash of all that went into them."""

import contextlib
import hashlib
import os
import shlex
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from playbench.playtest.compiler import build_script
from playbench.playtest.compiler.refusals import CannotCompileError, refusal
from playbench.playtest.compiler.sources import SourceTree

_MOST_KEPT = 40
_LONGEST_BUILD_SECONDS = 600
_GLANCE_SECONDS = 0.1


class Bundle:
    def __init__(self, tree: SourceTree) -> None:
        self.is_abandoned = False
        self._adopt(tree)

    def _adopt(self, tree: SourceTree) -> None:
        from importlib.metadata import version

        makers = sorted(file for file in Path(__file__).parent.iterdir() if file.suffix == ".h")
        scripts = [file.read_text(encoding="utf-8") for file in [Path(build_script.__file__), *makers]]
        tools = (scripts, version("mypy"), sys.version, EXTENSION_SUFFIXES)
        self.tree = tree
        self.folder = cached("bundles", (tree.texts(), tree.optimisation, tools))

    @property
    def is_built(self) -> bool:
        return self.folder.is_dir()

    def abandon(self) -> None:
        """Break off a `build` in another thread."""
        self.is_abandoned = True

    def require_c_compiler(self) -> None:
        if os.name != "posix":
            return
        compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc")[0]
        if not shutil.which(compiler):
            how = "xcode-select --install" if sys.platform == "darwin" else "apt install gcc, or the like"
            raise CannotCompileError(f"there is no C compiler ({compiler}). Install one ({how}) for much faster runs.")
        if not Path(sysconfig.get_path("include"), "Python.h").is_file():
            raise CannotCompileError(
                "Python's C headers are missing. Install them (apt install python3-dev, or the like)."
            )

    def build(self) -> None:
        if self.is_built:
            with contextlib.suppress(OSError):
                self.folder.touch()  # the bundles used longest ago are the first to go
            return
        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix="building-", dir=self.folder.parent) as scratch:
                built = self._compile(Path(scratch))
                if not self.is_built:  # by another run, meanwhile
                    built.rename(self.folder)
        except OSError as error:
            if not self.is_built:
                raise CannotCompileError(f"{error}. Set PLAYBENCH_CACHE to a folder that can be written.") from None
        prune(self.folder.parent)

    def _compile(self, scratch: Path) -> Path:
        tree, built = scratch / "source", scratch / "built"
        for path, text in self.tree.texts().items():
            (tree / path).parent.mkdir(parents=True, exist_ok=True)
            (tree / path).write_text(text, encoding="utf-8")
        with subprocess.Popen(
            [sys.executable, "-P", build_script.__file__, str(built), self.tree.optimisation, *self.tree.compiled],
            cwd=tree,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # so that the C compiler can be ended with it
        ) as compiler:
            try:
                output = self._await(compiler)
            finally:
                if compiler.poll() is None:
                    os.killpg(compiler.pid, signal.SIGKILL) if os.name == "posix" else compiler.kill()
        if compiler.returncode:
            raise refusal(output.decode(errors="replace"), self.tree.compiled)
        return built

    def _await(self, compiler: "subprocess.Popen[bytes]") -> bytes:
        deadline = time.monotonic() + _LONGEST_BUILD_SECONDS
        while time.monotonic() < deadline and not self.is_abandoned:
            with contextlib.suppress(subprocess.TimeoutExpired):
                return compiler.communicate(timeout=_GLANCE_SECONDS)[0]
        raise CannotCompileError(f"compiling took over {_LONGEST_BUILD_SECONDS} s.")


def cached(shelf: str, recipe: object) -> Path:
    """Where the cache keeps what is made from `recipe`."""
    from platformdirs import user_cache_path

    cache = Path(os.environ.get("PLAYBENCH_CACHE") or user_cache_path("playbench")).resolve()
    return cache / shelf / hashlib.sha256(repr(recipe).encode()).hexdigest()[:24]


def prune(shelf: Path) -> None:
    with contextlib.suppress(OSError):
        for stale in sorted(shelf.iterdir(), key=lambda kept: -kept.stat().st_mtime)[_MOST_KEPT:]:
            shutil.rmtree(stale) if stale.is_dir() else stale.unlink()
