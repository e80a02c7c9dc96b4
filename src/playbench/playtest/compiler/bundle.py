"""A job's compiled modules, built once and kept in a cache under the hash of all that went into them."""

import contextlib
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from playbench.playtest.compiler import build_script
from playbench.playtest.compiler.refusals import CannotCompileError, refusal
from playbench.playtest.compiler.sources import source_tree
from playbench.playtest.job import Job

_MOST_BUNDLES_KEPT = 40
_LONGEST_BUILD_SECONDS = 600


class Bundle:
    def __init__(self, job: Job) -> None:
        from importlib.metadata import version

        self._tree = source_tree(job)
        recipe = (self._tree.texts(), Path(build_script.__file__).read_text(), version("mypy"), sys.version)
        self._folder = _cache() / hashlib.sha256(repr((recipe, EXTENSION_SUFFIXES)).encode()).hexdigest()[:24]

    @property
    def is_built(self) -> bool:
        return self._folder.is_dir()

    def use(self) -> Path:
        with contextlib.suppress(OSError):
            self._folder.touch()  # the bundles used longest ago are the first to go
        return self._folder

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
        try:
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix="building-", dir=self._folder.parent) as scratch:
                built = self._compile(Path(scratch))
                if not self.is_built:  # by another run, meanwhile
                    built.rename(self._folder)
        except subprocess.TimeoutExpired:
            raise CannotCompileError(f"compiling took over {_LONGEST_BUILD_SECONDS} s.") from None
        except OSError as error:
            if not self.is_built:
                raise CannotCompileError(f"{error}. Set PLAYBENCH_CACHE to a folder that can be written.") from None
        with contextlib.suppress(OSError):
            bundles = sorted(self._folder.parent.iterdir(), key=lambda folder: -folder.stat().st_mtime)
            for stale in bundles[_MOST_BUNDLES_KEPT:]:
                shutil.rmtree(stale)

    def _compile(self, scratch: Path) -> Path:
        tree, built = scratch / "source", scratch / "built"
        for path, text in self._tree.texts().items():
            (tree / path).parent.mkdir(parents=True, exist_ok=True)
            (tree / path).write_text(text, encoding="utf-8")
        done = subprocess.run(
            [sys.executable, "-P", build_script.__file__, str(built), self._tree.optimisation, *self._tree.compiled],
            cwd=tree,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_LONGEST_BUILD_SECONDS,
            check=False,
        )
        if done.returncode:
            raise refusal(done.stdout.decode(errors="replace"), self._tree.compiled)
        return built


def _cache() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("PLAYBENCH_CACHE") or user_cache_path("playbench")).resolve() / "bundles"
