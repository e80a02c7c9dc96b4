"""A game that went wrong, traced to the designer's own file and line."""

import sysconfig
import traceback
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import FrameType

import playbench
from playbench.core.errors import EndlessGameError, IllegalChoiceError, PlaybenchError

_PACKAGE = Path(playbench.__file__).resolve().parent
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()
_DEEPEST_TRACEBACK = 8


class Hung(BaseException):
    """Raised inside a game that has overrun its time."""


@dataclass(frozen=True)
class Failure:
    """One way in which games failed."""

    kind: str
    """"crash", "illegal choice", "endless", "hung" or "killed"."""
    message: str
    index: int
    """The first game that failed this way."""
    file: str = ""
    line: int = 0
    traceback: str = ""
    """The calls in the designer's own code that led there."""
    games: int = 1
    replay: str = ""

    @property
    def is_lost(self) -> bool:
        """Whether the game took its worker, or its worker's time, with it."""
        return self.kind in ("hung", "killed")

    @property
    def place(self) -> str:
        return spoken_place(self.file, self.line) if self.file else ""


def failure_of(error: BaseException, index: int = 0) -> Failure:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_designers(frame.filename)]
    if code := getattr(getattr(error, "culprit", None), "__code__", None):
        frames.append(traceback.FrameSummary(code.co_filename, code.co_firstlineno, code.co_name))
    if isinstance(error, SyntaxError) and error.filename:
        frames.append(traceback.FrameSummary(error.filename, error.lineno, "<module>"))
    own = [frame for frame in frames if "site-packages" not in frame.filename] or frames
    file, line = (own[-1].filename, own[-1].lineno or 0) if own else ("", 0)
    calls = "".join(traceback.format_list(frames[-_DEEPEST_TRACEBACK:]))
    return Failure(_kind(error), _message(error), index, file, line, calls.rstrip())


@cache
def is_designers(file: str) -> bool:
    """Whether code is in a game, or in a library that it calls, rather than in Playbench or Python."""
    if file.startswith(("<frozen", "playbench/")):
        return False
    path = Path(file).resolve()
    if path.is_relative_to(_PACKAGE):
        return path.is_relative_to(_PACKAGE / "games")
    return "site-packages" in path.parts or not path.is_relative_to(_STANDARD_LIBRARY)


def designers_frames(frame: FrameType | None) -> list[FrameType]:
    """The calls in the designer's code that are under way, the innermost first."""
    return [caller for caller, _ in traceback.walk_stack(frame) if is_designers(caller.f_code.co_filename)]


def spoken_place(file: str | Path, line: int) -> str:
    path = Path(file)
    return f"{path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path}, line {line}"


def _kind(error: BaseException) -> str:
    kinds = {IllegalChoiceError: "illegal choice", EndlessGameError: "endless", Hung: "hung"}
    return next((word for kind, word in kinds.items() if isinstance(error, kind)), "crash")


def _message(error: BaseException) -> str:
    if isinstance(error, PlaybenchError | Hung):
        return str(error)
    # The last line that Python would print, which for a misspelt name suggests the right one.
    return [*traceback.TracebackException.from_exception(error).format_exception_only()][-1].strip()
