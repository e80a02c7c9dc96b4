"""Running a built program: loading its library, and calling its functions."""

import ctypes
import signal
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Final

from playbench.compiler import words
from playbench.compiler.call_outs import CallOuts
from playbench.compiler.crossing import Crossing, Heap
from playbench.compiler.fallbacks import Bailout, Fallback
from playbench.compiler.host import new_host
from playbench.compiler.image import Image
from playbench.compiler.program import Program
from playbench.compiler.toolchain import CannotCompileError

_DEEPEST_DATA: Final = 50_000
_CLUTTER_OF_HANDLES: Final = 20_000
_CLUTTER_OF_TEXT_BYTES: Final = 16 << 20


class _Library:
    """A loaded library. It holds the data of one engine at a time."""

    def __init__(self, path: Path) -> None:
        self.lock = threading.RLock()
        self.user: Engine | None = None
        try:
            self.native = native = ctypes.CDLL(str(path))
        except OSError as error:
            raise CannotCompileError(
                f"the build cannot be loaded ({error}). Pass --compile never to skip it."
            ) from None
        native.pb_requests.restype = native.pb_bail_reason.restype = ctypes.c_char_p
        native.pb_run.restype, native.pb_run.argtypes = (
            ctypes.c_uint64,
            (ctypes.c_int, ctypes.c_char_p, ctypes.c_size_t),
        )
        self.requests = {name: number for number, name in enumerate(native.pb_requests().decode().split())}


_library_at: Final = cache(_Library)


class Engine:
    """Native code works on copies of the data, which are made when they are first needed."""

    def __init__(
        self, program: Program, library: Path, shared: Mapping[str, object], uncopied: Iterable[object] = ()
    ) -> None:
        """`shared` is the data that must not change, by name. Snapshots share the `uncopied` objects among it."""
        self.is_overdue: Callable[[], bool] = lambda: False
        """Asked now and then during a long call. True makes it bail out."""
        self._program = program
        self._library = _library_at(library)
        self._places = list(program.places)
        self._shared, self._uncopied = shared, list(uncopied)
        self._is_interrupted = False
        self._call_outs = CallOuts(self._check_time)
        self._heap: Heap
        self._image: Image

    def call(
        self, function: Callable[..., Any], *arguments: object, instead: Iterable[tuple[object, object]] = ()
    ) -> Any:
        """Call one of the program's roots natively, or raise `Bailout` if the call must be made in Python.

        Arguments and result are copied, with the second of each pair in `instead` taking the place of the first.
        """
        with self._loaded(), self._deferring_ctrl_c():
            try:
                crossing = Crossing(self._heap, substitutes=instead)
                result = self._request("call", *map(crossing.to_native, (function, *arguments)))
                return Crossing(self._heap).to_python(result)
            except RecursionError:
                raise Bailout("recursion") from None
            except Exception as error:  # such as a key whose hash fails
                raise Bailout("error") from error

    def hold(self, value: object) -> None:
        """Keep a native copy of a value from now on. Calls that are given the value work on that, and may change it."""
        with self._loaded():
            if id(value) not in self._heap.words:
                self._heap.words[id(value)] = value, Crossing(self._heap).to_native(value)
                self._request("keep", self._heap.words[id(value)][1])

    def find_change(self) -> str:
        """Return the name of some shared data that has changed, natively or in Python, if any has."""
        with self._library.lock:
            return self._image.find_change() if self._library.user is self else ""

    def take_times_in_python(self) -> dict[Fallback, float]:
        """Return the seconds that crossing to Python has cost since this was last asked, by line and callee."""
        times = defaultdict[Fallback, float](float)
        with self._loaded():
            for line, callee, seconds in self._call_outs.take_times():
                times[Fallback(f"call-outs:{callee}", *self._places[line])] += seconds
        return times

    def tidy(self) -> None:
        """Unload if many strings and handles have piled up, as nothing else frees them."""
        with self._library.lock:
            if self._library.user is self:
                text_bytes = words.int_of(self._request("text_bytes"))
                if len(self._heap.handles) > _CLUTTER_OF_HANDLES or text_bytes > _CLUTTER_OF_TEXT_BYTES:
                    self.unload()

    def unload(self) -> None:
        """Have the next call start from fresh copies of the data."""
        if self._library.user is self:
            self._library.user = None

    def _request(self, name: str, *arguments: int) -> int:
        native = self._library.native
        result: int = native.pb_run(self._library.requests[name], words.packed(arguments), len(arguments))
        if result:
            return result
        reason, interruption = native.pb_bail_reason().decode(), self._call_outs.take_interruption()
        if isinstance(interruption, KeyboardInterrupt):
            raise interruption
        reason = interruption.fallback.reason if isinstance(interruption, Bailout) else reason
        raise Bailout(reason, *self._places[native.pb_line()]) from interruption

    def _check_time(self) -> None:
        if self._is_interrupted:
            raise KeyboardInterrupt
        if self.is_overdue():
            raise Bailout("slow")

    @contextmanager
    def _loaded(self) -> Iterator[None]:
        with self._library.lock:
            if self._library.user is not self:
                self._library.user, self._host = None, new_host(self._call_outs.serve, self._call_outs.mailbox)
                limit = sys.getrecursionlimit()
                sys.setrecursionlimit(max(limit, _DEEPEST_DATA))  # copying follows references as deep as they go
                try:
                    start = self._request("reset", ctypes.addressof(self._host))
                    self._heap = self._call_outs.heap = Heap(self._program, self._request, start)
                    self._image = Image(self._heap, self._shared, self._uncopied)
                finally:
                    sys.setrecursionlimit(limit)
                self._library.user = self
            yield

    @contextmanager
    def _deferring_ctrl_c(self) -> Iterator[None]:
        """Python would raise KeyboardInterrupt as a callback begins, where ctypes swallows it."""
        is_main = threading.current_thread() is threading.main_thread()
        if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield
            return
        signal.signal(signal.SIGINT, lambda number, frame: setattr(self, "_is_interrupted", True))
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            was_interrupted, self._is_interrupted = self._is_interrupted, False
            if was_interrupted:
                raise KeyboardInterrupt
