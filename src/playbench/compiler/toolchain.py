"""Finding a C compiler, and building programs with it into a cache that all processes share."""

import hashlib
import importlib.util
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Final

from playbench.cache import cache_folder, prune
from playbench.compiler.words import RUNTIME
from playbench.core.errors import PlaybenchError, command_line

FLAGS: Final = ["-std=gnu11", "-w", "-pipe", "-g0", "-fwrapv", "-ffp-contract=off", "-fno-math-errno"]
PROGRAM_FLAGS: Final = ["-O2"]
RUNTIME_FLAGS: Final = ["-O2", "-fno-strict-aliasing"]

_ZIG_FLAGS: Final = ["-fno-sanitize=undefined", "-fno-stack-protector", "-rtlib=none"]
_BARE_DLL_LIBRARIES: Final = ["-nostdlib", "-lucrtbase", "-lkernel32", "-lntdll"]
"""With these and the above, `ziglang` has no libraries of its own to build first, which would take minutes."""

_MAX_KEPT: Final = 60
_BUILD_TIMEOUT: Final = 600
_GLANCE_SECONDS: Final = 0.05
_ABANDONED_SECONDS: Final = 3.0
_LIBRARY_SUFFIX: Final = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")


class CannotCompileError(PlaybenchError):
    """Native code cannot be built or loaded, so the games go on in plain Python."""


def find_compiler() -> list[str]:
    """Return the command of a C compiler: the one in `CC`, or else the system's on Linux, or else `ziglang`'s."""
    if sys.maxsize < 1 << 32 or sys.byteorder != "little" or sys.implementation.name != "cpython":
        raise CannotCompileError("the native engine needs a 64-bit CPython.")
    if chosen := os.environ.get("CC"):
        name, *options = [chosen] if shutil.which(chosen) else _words(chosen)
        if path := shutil.which(name):
            return [path, *options]
        raise CannotCompileError(f"there is no C compiler {name}, which CC names. Unset CC for much faster runs.")
    # On macOS, /usr/bin/cc may be a stub that only offers to install a compiler.
    for name in ("gcc", "clang", "cc") if sys.platform not in ("win32", "darwin") else ():
        if path := shutil.which(name):
            return [path]
    if zig := zig_compiler():
        return zig
    command = command_line([sys.executable, "-m", "pip", "install", "ziglang"])
    raise CannotCompileError(f"there is no C compiler. For much faster runs: {command}")


def zig_compiler() -> list[str] | None:
    spec = importlib.util.find_spec("ziglang")
    path = shutil.which("zig", path=Path(spec.origin).parent) if spec and spec.origin else None
    return [path, "cc"] if path else None


class Build:
    """The shared library of one C source. It is kept under a hash of all that goes into it."""

    def __init__(self, source: str, system: str = sys.platform) -> None:
        self._source = source
        self._compiler = [*find_compiler(), *FLAGS, *["-fPIC"] * (system != "win32")]
        self._libraries = ["-lm", *["-static"] * (system == "win32")]  # Python would not find MinGW's own DLLs
        if Path(self._compiler[0]).stem == "zig":
            self._compiler += [*_ZIG_FLAGS, *["-DBARE_DLL"] * (system == "win32")]
            self._libraries = _BARE_DLL_LIBRARIES if system == "win32" else self._libraries
        self._options = _words(os.environ.get("PLAYBENCH_CFLAGS", ""))
        self._error: CannotCompileError | None = None
        identity = Path(self._compiler[0]).stat()
        tools = (
            self._compiler,
            self._libraries,
            identity.st_size,
            identity.st_mtime_ns,
            platform.machine(),
            self._options,
        )
        self._runtime = cache_folder("native") / f"runtime-{_digest(tools, RUNTIME_FLAGS, _runtime_digest())}.o"
        self.path = (
            cache_folder("native") / f"program-{_digest(self._runtime.name, PROGRAM_FLAGS, source)}{_LIBRARY_SUFFIX}"
        )

    @property
    def is_done(self) -> bool:
        return self.path.is_file()

    def wait(self) -> Path:
        """Build the library, unless it is there or another process is at it, and return its path."""
        if self._error is None:
            try:
                self._build()
            except OSError as error:
                self._error = CannotCompileError(f"{error}. Set PLAYBENCH_CACHE to a folder that can be written.")
            except CannotCompileError as error:
                self._error = error
        if self._error:
            raise self._error
        return self.path

    def _build(self) -> None:
        if self.is_done:
            _mark_used(self.path)
            return
        folder = self.path.parent
        folder.mkdir(parents=True, exist_ok=True)
        with self._turn() as claim:
            if not self.is_done:
                with tempfile.TemporaryDirectory(prefix="building-", dir=folder) as scratch:
                    self._compile(Path(scratch), claim)
                prune(folder, _MAX_KEPT)

    @contextmanager
    def _turn(self) -> Iterator[Path]:
        """Wait while another process builds the same. It keeps touching a file, to show that it is alive."""
        claim = self.path.with_suffix(".claim")
        while not self.is_done:
            with suppress(FileExistsError):
                claim.touch(exist_ok=False)
                break
            with suppress(FileNotFoundError):
                if abs(time.time() - claim.stat().st_mtime) > _ABANDONED_SECONDS:
                    claim.unlink()
            time.sleep(_GLANCE_SECONDS)
        try:
            yield claim
        finally:
            claim.unlink(missing_ok=True)

    def _compile(self, scratch: Path, claim: Path) -> None:
        (scratch / "program.c").write_text(self._source, encoding="utf-8")
        commands = [[*PROGRAM_FLAGS, "-I", str(RUNTIME), "-c", "program.c", "-o", "program.o"]]
        try:
            _mark_used(self._runtime)
            shutil.copyfile(self._runtime, scratch / "runtime.o")  # another process may prune the cache meanwhile
        except FileNotFoundError:
            commands.append([*RUNTIME_FLAGS, "-c", str(RUNTIME / "runtime.c"), "-o", "runtime.o"])
        self._run(commands, scratch, claim)
        self._run(
            [["-O2", "-shared", "program.o", "runtime.o", *self._libraries, "-o", self.path.name]], scratch, claim
        )
        if not self._runtime.is_file():
            (scratch / "runtime.o").replace(self._runtime)
        if not self.is_done:
            (scratch / self.path.name).replace(self.path)

    def _run(self, commands: list[list[str]], scratch: Path, claim: Path) -> None:
        """Run the compiler once for each list of arguments, all at the same time."""
        deadline, log = time.monotonic() + _BUILD_TIMEOUT, scratch / "log"
        with log.open("wb") as output, ExitStack() as running:
            processes = []
            for arguments in commands:
                command = [*self._compiler, *arguments, *self._options]
                process = subprocess.Popen(command, cwd=scratch, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
                processes.append(running.enter_context(process))
                running.callback(process.kill)
            for process in processes:
                while process.poll() is None:
                    if time.monotonic() > deadline:
                        raise CannotCompileError(f"compiling took over {_BUILD_TIMEOUT} s.")
                    claim.touch()
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(_GLANCE_SECONDS)
        if any(process.returncode for process in processes):
            lines = log.read_text(encoding="utf-8", errors="replace").splitlines() or ["no message"]
            first = next((line for line in lines if "error" in line.casefold()), lines[-1]).strip()
            raise CannotCompileError(f"the C compiler failed ({first[-200:]}). Pass --compile never to skip it.")


def _words(command: str) -> list[str]:
    """Split a command as a shell does. On Windows a backslash is part of a path."""
    return shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@cache
def _runtime_digest() -> str:
    return _digest(*(file.read_bytes() for file in sorted(RUNTIME.glob("*.[ch]"))))


def _mark_used(path: Path) -> None:
    """Put a file last in line for pruning. `touch` would make an empty one if it had just been pruned."""
    with suppress(OSError):
        os.utime(path)
