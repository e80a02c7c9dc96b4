"""Finding a C compiler, and building programs with it into a cache that all processes share."""

import contextlib
import hashlib
import importlib.util
import os
import platform
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Final

from playbench.compiler.words import RUNTIME
from playbench.core.errors import PlaybenchError

FLAGS: Final = ["-std=gnu11", "-w", "-fwrapv", "-ffp-contract=off", "-fno-math-errno", "-fno-strict-aliasing", "-g0"]
PROGRAM_FLAGS: Final = ["-O2"]
RUNTIME_FLAGS: Final = ["-O2"]

_MOST_KEPT: Final = 60
_LONGEST_BUILD_SECONDS: Final = 600
_GLANCE_SECONDS: Final = 0.05
_ABANDONED_SECONDS: Final = 3.0
_LIBRARY_SUFFIX: Final = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")


class CannotCompileError(PlaybenchError):
    """The games go on in plain Python."""


def find_compiler() -> list[str]:
    """Return the command of a C compiler: the one in `CC`, or the system's on Linux, or the one from `ziglang`."""
    if chosen := shlex.split(os.environ.get("CC", ""), posix=os.name == "posix"):
        candidates = [chosen]
    else:  # on macOS, /usr/bin/cc may be a stub that only offers to install one
        candidates = [["gcc"], ["clang"], ["cc"]] if sys.platform not in ("win32", "darwin") else []
        candidates += [zig] if (zig := zig_command()) else []
    for name, *options in candidates:
        if path := shutil.which(name):
            return [path, *options]
    repair = "Unset CC, or correct it" if chosen else f"Run `{Path(sys.executable).name} -m pip install ziglang`"
    raise CannotCompileError(
        f"there is no C compiler{f' ({chosen[0]})' if chosen else ''}. {repair} for much faster runs."
    )


def zig_command() -> list[str] | None:
    spec = importlib.util.find_spec("ziglang")
    return (
        [str(Path(spec.origin).with_name("zig.exe" if os.name == "nt" else "zig")), "cc"]
        if spec and spec.origin
        else None
    )


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("PLAYBENCH_CACHE") or user_cache_path("playbench")).resolve() / "native"


class Build:
    """The shared library of one C source. It is kept under a hash of all that goes into it."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._compiler = [*find_compiler(), *FLAGS, *["-fPIC"] * (os.name != "nt")]
        self._options = shlex.split(os.environ.get("PLAYBENCH_CFLAGS", ""))
        identity = Path(self._compiler[0]).resolve().stat()
        tools = (
            self._compiler,
            identity.st_size,
            identity.st_mtime_ns,
            platform.machine(),
            self._options,
            _runtime_digest(),
        )
        self._runtime = cache_folder() / f"runtime-{_digest(tools, RUNTIME_FLAGS)}.o"
        self.path = cache_folder() / f"program-{_digest(tools, RUNTIME_FLAGS, PROGRAM_FLAGS, source)}{_LIBRARY_SUFFIX}"
        self._is_cancelled = threading.Event()
        self._thread: threading.Thread | None = None
        self._error: CannotCompileError | None = None

    def is_ready(self) -> bool:
        """Return whether the library is there. If building it has failed, raise `CannotCompileError`."""
        if self._error:
            raise self._error
        return self.path.is_file()

    def start(self) -> None:
        """Build in the background, unless another process is doing so."""
        if self._thread is None and not self.is_ready():
            self._thread = threading.Thread(target=self._work, daemon=True)
            self._thread.start()

    def wait(self) -> Path:
        self.start()
        if self._thread:
            self._thread.join()
        self.is_ready()
        return self.path

    def cancel(self) -> None:
        self._is_cancelled.set()
        if self._thread:
            self._thread.join()

    def _work(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self._turn() as claim:
                if not self.path.is_file() and not self._is_cancelled.is_set():
                    with tempfile.TemporaryDirectory(prefix="building-", dir=self.path.parent) as scratch:
                        self._compile(Path(scratch), claim)
                    _prune(self.path.parent)
        except OSError as error:
            self._error = CannotCompileError(f"{error}. Set PLAYBENCH_CACHE to a folder that can be written.")
        except CannotCompileError as error:
            self._error = error

    @contextlib.contextmanager
    def _turn(self) -> Iterator[Path]:
        """Wait while another process builds the same. It keeps touching a file to show that it is alive."""
        claim = self.path.with_suffix(".claim")
        while not self.path.is_file():
            with contextlib.suppress(FileExistsError):
                claim.touch(exist_ok=False)
                break
            with contextlib.suppress(FileNotFoundError):
                if time.time() - claim.stat().st_mtime > _ABANDONED_SECONDS:
                    claim.unlink()
            if self._is_cancelled.wait(_GLANCE_SECONDS):
                raise CannotCompileError("the build was stopped.")
        try:
            yield claim
        finally:
            claim.unlink(missing_ok=True)

    def _compile(self, scratch: Path, claim: Path) -> None:
        source, program, runtime, library = (
            scratch / name for name in ("program.c", "program.o", "runtime.o", self.path.name)
        )
        source.write_text(self._source, encoding="utf-8")
        commands = [[*PROGRAM_FLAGS, "-I", str(RUNTIME), "-c", str(source), "-o", str(program)]]
        if is_first := not self._runtime.is_file():
            commands.append([*RUNTIME_FLAGS, "-c", str(RUNTIME / "runtime.c"), "-o", str(runtime)])
        self._run(commands, scratch, claim)
        if is_first:
            runtime.replace(self._runtime)
        self._runtime.touch()
        self._run([["-shared", str(program), str(self._runtime), "-lm", "-o", str(library)]], scratch, claim)
        if not self.path.is_file():
            library.replace(self.path)

    def _run(self, commands: list[list[str]], scratch: Path, claim: Path) -> None:
        """Run the compiler once for each list of arguments, all at the same time."""
        deadline, log = time.monotonic() + _LONGEST_BUILD_SECONDS, scratch / "log"
        with log.open("wb") as output:
            processes = [
                subprocess.Popen(
                    [*self._compiler, *arguments, *self._options],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,  # so that its own children can be ended with it
                )
                for arguments in commands
            ]
        try:
            for process in processes:
                while process.poll() is None:
                    if self._is_cancelled.is_set() or time.monotonic() > deadline:
                        raise CannotCompileError("the build was stopped, or took too long.")
                    claim.touch()
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        process.wait(_GLANCE_SECONDS)
        finally:
            for process in processes:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
                    process.wait()
        if any(process.returncode for process in processes):
            lines = log.read_text(errors="replace").splitlines() or ["no message"]
            first = next((line for line in lines if "error" in line.casefold()), lines[-1])
            raise CannotCompileError(
                f"the C compiler failed ({first.strip()[-200:]}). Pass --compile never to skip it."
            )


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@cache
def _runtime_digest() -> str:
    return _digest(*(file.read_bytes() for file in sorted(RUNTIME.glob("*.[ch]"))))


def _prune(folder: Path) -> None:
    """Remove all but the files that were used last."""
    with contextlib.suppress(OSError):
        for stale in sorted(folder.iterdir(), key=lambda kept: -kept.stat().st_mtime)[_MOST_KEPT:]:
            shutil.rmtree(stale) if stale.is_dir() else stale.unlink()
