"""Running a built program: loading its library, calling it, and serving its calls back into Python."""

import array
import builtins
import copy
import ctypes
import math
import numbers
import operator
import random
import signal
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import NoneType
from typing import Any, Final, NoReturn

from playbench.compiler import words
from playbench.compiler.crossing import Crossing, Heap, contents_of, has_changed, is_mutable, is_proxy
from playbench.compiler.fallbacks import Bailout, Fallback
from playbench.compiler.functions import Foreign
from playbench.compiler.library.maths import C_FUNCTIONS
from playbench.compiler.program import Program
from playbench.compiler.toolchain import CannotCompileError
from playbench.compiler.translate import Image
from playbench.compiler.words import C
from playbench.core.copying import Copier
from playbench.core.serialize import canonical, to_plain
from playbench.core.view import position

_Callback: Final = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_int, ctypes.POINTER(ctypes.c_uint64))

_FRAMES_IN_RESERVE: Final = 120
"""The frames of Python's recursion limit that are kept for the rules' callers, and for uncounted calls."""
_MAX_DEPTH: Final = 2000
"""The deepest nesting of native calls, for which the C stack of any thread suffices."""

_API: Final = """
    PyGILState_Ensure PyGILState_Release Py_IncRef Py_DecRef PyObject_Call PyLong_FromLongLong PyFloat_FromDouble
    PyTuple_New PyUnicode_FromKindAndData PyTuple_SetItem PyList_Append PySequence_List PySequence_Tuple PyDict_New
    PyDict_SetItem PyLong_AsLongLongAndOverflow PyFloat_AsDouble PyObject_Size PyUnicode_AsUCS4
    PyTuple_GetItem PyErr_Fetch PyErr_NormalizeException PyException_SetTraceback
"""
_OBJECTS: Final = (None, True, False, int, float, str, tuple, slice, range, sys.getrefcount)
_Python: Final = ctypes.c_void_p * (len(_API.split()) + len(_OBJECTS) + 2)


class HostApi(ctypes.Structure):
    _fields_ = (
        ("call", _Callback),
        ("hash_bytes", ctypes.c_void_p),
        ("math", ctypes.c_void_p * 16),
        ("hash_of_none", ctypes.c_int64),
        ("compensates_floats", ctypes.c_int),
        ("compensates_ints", ctypes.c_int),
        ("runs_fall_with_ties", ctypes.c_int),
        ("max_depth", ctypes.c_int),
        ("python", _Python),
    )


def new_host(serve: Callable[..., None], mailbox: list[object]) -> HostApi:
    """What Python lends to the runtime (`Host` in runtime.c), so that a build needs no `Python.h`.

    The caller must keep it, and the `mailbox`, for as long as native code may run.
    """
    describe_hash = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_void_p))(("PyHash_GetFuncDef", ctypes.pythonapi))
    libm = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else getattr(math, "__file__", None))
    compensates = (sum([1e100, small, -1e100]) == 1 for small in (1.0, 1))
    class_offset = object.__basicsize__ - ctypes.sizeof(ctypes.c_void_p)
    return HostApi(
        _Callback(serve),
        describe_hash()[0],
        (ctypes.c_void_p * 16)(*(_address(libm, name) for name in C_FUNCTIONS)),
        hash(None),
        *compensates,
        sys.version_info >= (3, 13),
        min(sys.getrecursionlimit(), _MAX_DEPTH) - _FRAMES_IN_RESERVE,
        _Python(
            *(_address(ctypes.pythonapi, name) for name in _API.split()), *map(id, (*_OBJECTS, mailbox)), class_offset
        ),
    )


def _address(library: ctypes.CDLL, function: str) -> int | None:
    return ctypes.cast(getattr(library, function), ctypes.c_void_p).value


# Calls into Python.


_SECONDS_A_DIRECT_CALL: Final = 1.5e-7
_LINE, _RESULT, _ERROR, _ARGUMENTS = range(4)
"""The places in the array that `ask_python` passes."""


def _goes_first(right: type, left: type, reflected: str) -> bool:
    """Return whether the right operand's method is asked before the left's."""
    is_comparison = not reflected.startswith("__r")
    return issubclass(right, left) and (
        is_comparison or getattr(right, reflected) is not getattr(left, reflected, None)
    )


_OPERATIONS: Final[dict[str, Callable[..., Any]]] = {
    "call_with_keywords": lambda function, keywords, *arguments: function(*arguments, **dict(keywords)),
    "call_method": lambda holder, name, keywords, *arguments: getattr(holder, name)(*arguments, **dict(keywords or ())),
    "copy": copy.copy,
    "floor": math.floor,
    "ceil": math.ceil,
    "fsum": math.fsum,
    "default_repr": lambda cls: f"<{cls.__module__}.{cls.__qualname__} object at 0x",
    "is_exception": lambda cls: issubclass(cls, BaseException),
    "ends_iteration": lambda cls: issubclass(cls, StopIteration),
    "lacks_attribute": lambda cls: issubclass(cls, AttributeError),
    "has_keys": lambda cls: hasattr(cls, "keys"),
    "is_hashed": lambda value: isinstance(value, set | frozenset | dict),
    "is_exactly": lambda value, classes: type(value) in classes,
    "takes_any_attribute": lambda cls: cls.__dictoffset__ != 0,
    "goes_first": _goes_first,
}
"""What the runtime may ask for by name, besides the built-ins and the functions of `operator`."""


class CallOuts:
    """Serves the calls that native code makes into Python: for libraries, and for what the runtime leaves out.

    Python works on copies of the arguments. What it changes in them is copied back. If it keeps one, the copy and the
    original could drift apart, so the game bails out. A result that Python keeps a hold of stays in Python. Calls whose
    arguments need no copies are made by `runtime/foreign.c` directly.
    """

    def __init__(self, check_time: Callable[[], None]) -> None:
        self.heap: Heap
        self.mailbox: list[Any] = []
        """Where a direct call leaves a result or an exception that the runtime cannot convert by itself."""
        self._operations: dict[bytes, Callable[..., Any]] = {
            b"check_time": check_time,
            b"copy_foreign": self._copy_foreign,
            b"is_always_foreign": self._is_always_foreign,
            b"operation": self._lasting_operation,
            b"take_result": self.mailbox.pop,
            b"take_error": self._raise_posted,
            b"drop_error": self.mailbox.clear,
        }
        self._interruption: BaseException | None = None
        self._seconds_of_work = 0.0
        self._seconds: defaultdict[tuple[int, bytes, str], float] = defaultdict(float)

    def serve(self, name: bytes, count: int, exchange: Any) -> None:
        """Carry out an operation. Native code bails out unless it is given a result, or an exception to raise."""
        try:
            began, heap = time.perf_counter() - self._seconds_of_work, self.heap
            line, _, _, *arguments = exchange[: _ARGUMENTS + count]
            operation = self._operations.get(name) or _operation(name)
            values = heap.plain_values(arguments)
            if values is None:
                callee = self._lend(operation, arguments, exchange)
            else:
                callee = _callee(operation, values)
                self._carry_out(operation, values, None, exchange)
            self._seconds[line, name, callee] += time.perf_counter() - self._seconds_of_work - began
        except BaseException as interruption:
            exchange[_RESULT] = exchange[_ERROR] = 0
            self._interruption = interruption

    def take_interruption(self) -> BaseException | None:
        """Return what broke off the last operation, if anything did."""
        interruption, self._interruption = self._interruption, None
        return interruption

    def take_times(self) -> Iterator[tuple[int, str, float]]:
        """Yield and forget the seconds spent on crossing, each with the number of the line and what was called."""
        counts = (ctypes.c_uint32 * C.COUNTED_LINES).from_address(self.heap.request("direct_calls"))
        yield from ((line, "a library", count * _SECONDS_A_DIRECT_CALL) for line, count in enumerate(counts) if count)
        ctypes.memset(counts, 0, ctypes.sizeof(counts))
        while self._seconds:
            (line, name, callee), seconds = self._seconds.popitem()
            if name == b"take_result":
                yield line, "a library", seconds
            elif name not in self._operations:
                yield line, callee or f"`{name.decode().strip('_')}` on a library's object", seconds

    def _carry_out(
        self, operation: Callable[..., Any], values: list[Any], crossing: Crossing | None, exchange: Any
    ) -> None:
        heap, began = self.heap, time.perf_counter()
        try:
            result = [operation(*values)]
            self._seconds_of_work += time.perf_counter() - began
        except Exception as raised:
            exchange[_ERROR] = heap.passing_handle(raised.with_traceback(None))
            return
        if type(result[0]) is int and result[0] in words.SMALL_INTS:
            exchange[_RESULT] = words.int_word(result[0])
            return
        crossing = crossing or Crossing(heap)
        convert = crossing.to_native if _can_copy(result, 0, crossing) else crossing.handle
        exchange[_RESULT] = convert(result[0])

    def _lend(self, operation: Callable[..., Any], arguments: list[int], exchange: Any) -> str:
        """Carry out an operation on arguments that have to be copied. Return what it called."""
        first = (self.heap.plain_values(arguments[:1]) or [None])[0]
        only_reads = operation is operator.call and any(
            first is function for function in (canonical, to_plain, position)
        )
        crossing = Crossing(
            self.heap, takes_games=only_reads and first is not canonical, is_for_canonical=first is canonical
        )
        values = [crossing.to_python(word) for word in arguments]
        if operation in (getattr, hasattr) and is_proxy(values[0]):
            raise Bailout("untranslated:an attribute of a function or a generator")
        lent = [word for word in crossing.exported if not only_reads and _must_be_returned(crossing.exported[word])]
        copies = [crossing.exported[word] for word in lent]
        before = [None if is_proxy(value) else contents_of(value) for value in copies]
        counts = [_references(copies, at) for at in range(len(copies))]
        self._carry_out(operation, values, crossing, exchange)
        for at, contents in enumerate(before):
            if contents is not None and has_changed(copies[at], contents):
                crossing.refill(lent[at], copies[at])
        crossing.imported = {key: pair for key, pair in crossing.imported.items() if pair[1] in crossing.exported}
        callee = _callee(operation, values)
        if any(_references(copies, at) > count for at, count in enumerate(counts)):
            raise Bailout(f"retained:{callee or 'a library'}")
        return callee

    def _copy_foreign(self, value: Any, is_snapshot: bool) -> object:
        """Return what a snapshot or a deep copy holds in place of an object that stays in Python."""
        if is_snapshot and id(value) in self.heap.shared_handles:
            return value
        twin = Copier({}).clone(value) if is_snapshot else copy.deepcopy(value)
        holds_only_numbers = isinstance(value, bytearray | array.array | random.Random) or (
            type(value).__name__ == "ndarray" and not value.dtype.hasobject
        )
        if twin is not value and not holds_only_numbers and not isinstance(value, numbers.Number):
            raise Bailout("uncopyable")  # it may share its parts with other objects
        return twin

    def _is_always_foreign(self, cls: type) -> bool:
        """Return whether no instance of a class has a native counterpart. The runtime remembers the class."""
        self.heap.handle(cls)
        return cls not in self.heap.program.classes and not issubclass(cls, Callable)  # type: ignore[arg-type]

    def _lasting_operation(self, name: str) -> Foreign:
        return Foreign(self._operations.get(name.encode()) or _operation(name.encode()))

    def _raise_posted(self) -> NoReturn:
        raise self.mailbox.pop()


@cache
def _operation(name: bytes) -> Any:
    return _OPERATIONS.get(name.decode()) or vars(builtins).get(name.decode()) or getattr(operator, name.decode())


def _callee(operation: object, values: list[Any]) -> str:
    if operation is operator.call or operation is _OPERATIONS["call_with_keywords"]:
        return getattr(values[0], "__name__", None) or type(values[0]).__name__
    return f"{type(values[0]).__name__}.{values[1]}" if operation is _OPERATIONS["call_method"] else ""


def _must_be_returned(value: object) -> bool:
    """Return whether anything could tell a copy that Python keeps from the original."""
    if type(value) in (tuple, frozenset):
        return any(map(_must_be_returned, value))  # type: ignore[call-overload]
    return not isinstance(value, int | float | str | range | NoneType)


def _references(holder: list[Any], at: int) -> int:
    """Return how many references there are to an item of a list, besides the list's own."""
    return sys.getrefcount(holder[at]) - 2


def _can_copy(holder: list[Any], at: int, crossing: Crossing, own: int = 0, is_held: bool = False) -> bool:
    """Return whether nothing that can change in a result `is_held` elsewhere in Python, beyond its `own` container."""
    if not crossing.would_copy(holder[at]):
        return True
    is_held = is_held or _references(holder, at) > own
    if is_held and is_mutable(holder[at]):
        return False
    inner = contents_of(holder[at])
    return all(_can_copy(inner, place, crossing, 1, is_held) for place in range(len(inner)))


# Loading and calling.


_MAX_DATA_DEPTH: Final = 50_000
_CLUTTER_OF_HANDLES: Final = 20_000
_CLUTTER_OF_TEXT_BYTES: Final = 16 << 20


class _Library:
    """A loaded library. It holds the data of one engine at a time."""

    def __init__(self, path: Path) -> None:
        self.lock = threading.RLock()
        self.user: NativeEngine | None = None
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


class NativeEngine:
    """A built program, ready to call. Native code works on copies of the data, made when first needed."""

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
                sys.setrecursionlimit(max(limit, _MAX_DATA_DEPTH))  # copying follows references as deep as they go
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
