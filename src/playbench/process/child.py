"""Child processes that answer one request at a time: `ChildProcess` is the parent's side, and `serve` the child's.

Playtest workers, the engines of tables and the simulator all run this way. A message in either direction is a line
`HEAD_BYTES BODY_BYTES`, then a head that the codec has encoded, then a body of raw bytes. The pipes are the child's
standard input and output. `tables/engines/npm_worker.cjs` is the child's side for Node.
"""

import contextlib
import math
import os
import queue
import re
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NoReturn

import playbench
from playbench.core.errors import PlaybenchError

_POLL_SECONDS = 0.1

_MAX_JSON_REPLY_BYTES = 16_000_000
_SERVER_SECRETS = ("PLAYBENCH_DB", "PLAYBENCH_SMTP", "PGPASSWORD")
_PARENT_PID = "PLAYBENCH_PARENT_PID"
_SIZES = re.compile(rb"(\d+) (\d+)\n")

Payload = tuple[Any, bytes]
"""A head and a body."""


@dataclass(frozen=True)
class Codec:
    """How the heads of messages become bytes and back. `decode` raises `ValueError` for junk."""

    encode: Callable[[Any], bytes]
    decode: Callable[[bytes], Any]
    max_reply_bytes: float = math.inf


def json_codec(encode: Callable[[Any], bytes] | None = None) -> Codec:
    """Return the codec for a server's children, whose replies it cannot trust and so must never unpickle."""
    from pydantic_core import from_json, to_json  # a playtest does without it

    return Codec(encode or to_json, from_json, _MAX_JSON_REPLY_BYTES)


def python_command(module: str) -> list[str]:
    """Return the command that runs `main()` of one of Playbench's modules."""
    program = f"import sys; sys.path.append(sys.argv[1]); from {module} import main; main()"
    return [sys.executable, "-P", "-c", program, str(Path(playbench.__file__).parent.parent)]


@dataclass(frozen=True)
class ChildSpec:
    """How to start a child process, and talk to it."""

    command: list[str]
    codec: Codec = field(default_factory=json_codec)
    folder: Callable[[], str | Path | None] = lambda: None
    """Returns the working directory, having made it if need be."""
    hash_seed: int = 0
    """Fixed, so that even rules that depend on the order of a set give one result."""
    withheld: Collection[str] = _SERVER_SECRETS
    """The environment variables that the child does not inherit."""


class ChildLostError(PlaybenchError):
    """The child could not be started, died, overran its time or sent junk. `start` makes a new one."""

    def __init__(self, message: str, details: str = "", status: int | None = None) -> None:
        super().__init__(message)
        self.details, self.status = details, status


class ChildClosedError(PlaybenchError):
    """The parent has closed the child for good."""


class ChildProcess:
    """A child process that can be started again after it is lost. Any thread may kill it, but only one may call it."""

    def __init__(self, spec: ChildSpec) -> None:
        self._spec = spec
        self._running: _RunningProcess | None = None
        self._is_closed = False
        self._lock = threading.Lock()

    def start(self) -> bool:
        """Start a process unless one is running, and return whether it is new."""
        if (running := self._running) and running.process.poll() is None:
            return False
        self.kill()
        with self._lock:
            self._refuse_if_closed()
            try:
                self._running = _RunningProcess(self._spec)
            except OSError as error:
                raise ChildLostError("The game's engine could not be started.", str(error)) from None
        return True

    def call(
        self, head: Any, body: bytes = b"", timeout: float = math.inf, poll: Callable[[float], None] | None = None
    ) -> Payload:
        """Send a request, and return the reply. The process is killed if none comes, whatever the reason.

        `poll` is called every `_POLL_SECONDS` with the seconds waited so far, and may raise to give up.
        """
        running, request = self._running, _frame(self._spec.codec.encode(head), body)
        if running is None:
            self._refuse_if_closed()
            raise ChildLostError("The game's process is not running.")
        try:
            head, body = self._exchange(running, request, timeout, poll)
            return self._spec.codec.decode(head), body
        except (OSError, EOFError, ValueError) as error:
            self.kill()
            self._refuse_if_closed()
            status = running.process.returncode
            details = f"Its process ended with status {status} ({error})."
            raise ChildLostError("The game's code broke off without a usable answer.", details, status) from None
        except BaseException:
            self.kill()  # or its late reply would be taken for that of the next call
            raise

    def send_signal(self, number: int) -> None:
        if running := self._running:
            running.process.send_signal(number)

    def kill(self) -> None:
        with self._lock:
            running, self._running = self._running, None
            if running:
                running.kill()

    def close(self) -> None:
        """Kill the process for good, and break off any call."""
        self._is_closed = True
        self.kill()

    def _exchange(
        self, running: "_RunningProcess", request: bytes, timeout: float, poll: Callable[[float], None] | None
    ) -> tuple[bytes, bytes]:
        running.requests.put(request)
        waited = 0.0
        while waited <= timeout:
            began = time.monotonic()
            with contextlib.suppress(queue.Empty):
                reply = running.replies.get(timeout=_POLL_SECONDS)
                if isinstance(reply, Exception):
                    raise reply
                return reply
            waited += min(time.monotonic() - began, 5 * _POLL_SECONDS)  # any longer, and both were suspended
            if poll:
                poll(waited)
        raise ChildLostError(f"The game's code was still running after {timeout:g} s, and was stopped.")

    def _refuse_if_closed(self) -> None:
        if self._is_closed:
            raise ChildClosedError("The game's process has been closed.")


class _RunningProcess:
    """One process, and the thread that works its pipes. Windows has no other way to wait on a pipe with a timeout."""

    def __init__(self, spec: ChildSpec) -> None:
        program, launcher = _bypass_launcher(spec.command[0])
        inherited = {name: value for name, value in os.environ.items() if name not in spec.withheld}
        fixed = {"PYTHONHASHSEED": str(spec.hash_seed), _PARENT_PID: str(os.getpid())}
        self.process = subprocess.Popen(
            [program, *spec.command[1:]],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=spec.folder(),
            env={"OPENBLAS_NUM_THREADS": "1", **inherited, **fixed, **launcher},
        )
        self.requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self.replies: queue.SimpleQueue[tuple[bytes, bytes] | Exception] = queue.SimpleQueue()
        pipes = self.process.stdin, self.process.stdout
        threading.Thread(target=self._relay, args=(*pipes, spec.codec.max_reply_bytes), daemon=True).start()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self.requests.put(None)
        self.replies.put(EOFError("no reply"))  # a process that it has forked may be keeping the pipe open

    def _relay(self, to_child: IO[bytes], from_child: IO[bytes], max_bytes: float) -> None:
        try:
            with to_child, from_child:
                while request := self.requests.get():
                    to_child.write(request)
                    to_child.flush()
                    self.replies.put(_read_frame(from_child, max_bytes))
        except (OSError, EOFError, ValueError) as error:
            self.replies.put(error)


def _bypass_launcher(program: str) -> tuple[str, Mapping[str, str]]:
    """Return the program to start in place of this one, and the environment variables that it needs.

    In a Windows venv, `sys.executable` is a launcher. To kill it and wait leaves the interpreter running a while,
    with its files open. So the interpreter is started directly, as `multiprocessing` does it.
    """
    base = getattr(sys, "_base_executable", sys.executable)
    if sys.platform == "win32" and program == sys.executable != base:
        return base, {"__PYVENV_LAUNCHER__": program}
    return program, {}


# Framing


def _frame(head: bytes, body: bytes) -> bytes:
    return b"%d %d\n%b%b" % (len(head), len(body), head, body)


def _read_frame(pipe: IO[bytes], max_bytes: float = math.inf) -> tuple[bytes, bytes]:
    if not (line := pipe.readline(40)):
        raise EOFError("no reply")
    if not (sizes := _SIZES.fullmatch(line)):
        raise ValueError(f"{line!r} in place of a reply")
    head_bytes, body_bytes = map(int, sizes.groups())
    if head_bytes + body_bytes > max_bytes:
        raise ValueError(f"a reply of over {max_bytes:,} bytes")
    head, body = pipe.read(head_bytes), pipe.read(body_bytes)
    if len(head) + len(body) < head_bytes + body_bytes:
        raise EOFError("half a reply")
    return head, body


# The child's side


def serve(
    codec: Codec,
    answer: Callable[[Any], Payload],
    describe_error: Callable[[Any, BaseException], Any] | None = None,
    *,
    clean_up: Callable[[], None] = lambda: None,
    in_background: bool = False,
) -> None:
    """Answer the head of each request. Once the parent hangs up or dies, `clean_up` and end this process.

    If `answer` raises or its reply cannot be encoded, the reply is `describe_error(request, error)`; without that, the
    process ends. With `in_background`, this returns at once, and another thread answers.
    """
    for stop in (signal.SIGINT, signal.SIGTERM):  # these reach the whole process group, and are for the parent
        signal.signal(stop, signal.SIG_IGN)
    sys.dont_write_bytecode = True
    requests, replies = _take_over_pipes()

    def end(status: int = 0) -> NoReturn:
        try:
            clean_up()
        finally:
            os._exit(status)

    def reply_to(request: Any) -> bytes:
        try:
            head, body = answer(request)
            return _frame(codec.encode(head), body)
        except BaseException as error:
            if describe_error is None:
                raise
            return _frame(codec.encode(describe_error(request, error)), b"")

    def answer_requests() -> NoReturn:
        try:
            while True:
                replies.write(reply_to(codec.decode(_read_frame(requests)[0])))
                replies.flush()
        except (OSError, EOFError):
            end()
        except BaseException:
            traceback.print_exc()
            end(1)

    def end_with_parent() -> NoReturn:  # rules that loop would not notice the closed pipe
        _wait_for_exit(int(os.environ[_PARENT_PID]))
        end()

    threading.Thread(target=end_with_parent, daemon=True).start()
    if in_background:
        threading.Thread(target=answer_requests, daemon=True).start()
    else:
        answer_requests()


def _take_over_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Return the pipes to the parent. From now on, `print` goes to standard error, and `input` reads nothing."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


def _wait_for_exit(parent: int) -> None:
    if sys.platform == "win32":  # where an orphan keeps its parent's id
        import psutil

        with contextlib.suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
    else:
        started_by = os.getppid()  # which is not `parent` if a wrapper stands between
        with contextlib.suppress(OSError):
            while os.getppid() == started_by:
                os.kill(parent, 0)
                time.sleep(1)
