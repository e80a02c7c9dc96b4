"""Running a built program: loading data into it, calling its functions, and serving its calls into Python."""

import builtins
import copy
import ctypes
import ctypes.util
import math
import operator
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Final

from playbench.compiler import words
from playbench.compiler.classes import NativeClass
from playbench.compiler.crossing import Crossing, Heap, contents_of, has_changed, is_mutable, references
from playbench.compiler.fallbacks import Bailout, Fallback
from playbench.compiler.library.maths import C_FUNCTIONS
from playbench.compiler.library.registry import Memo
from playbench.compiler.program import RUNTIME_ERRORS, Program
from playbench.compiler.words import C
from playbench.core import legible, view
from playbench.core.copying import Copier

_Word: Final = ctypes.c_uint64
_Callback: Final = ctypes.CFUNCTYPE(
    _Word, ctypes.c_char_p, ctypes.c_int, ctypes.POINTER(_Word), ctypes.c_int, ctypes.POINTER(_Word)
)

_FRAMES_IN_RESERVE: Final = 120
"""Of Python's recursion limit: for what calls the rules, and for what they call that does not count its depth."""
_MAX_DEPTH: Final = 2000
"""So that the C stack of any thread suffices."""
_DEEPEST_DATA: Final = 50_000
_MAX_HANDLES: Final = 200_000
_MAX_TEXT_BYTES: Final = 16 << 20
_MEMBER_KINDS: Final = {"method": C.MEMBER_METHOD, "property": C.MEMBER_PROPERTY}


def _goes_first(right: type, left: type, reflected: str) -> bool:
    is_comparison = not reflected.startswith("__r")
    return issubclass(right, left) and (
        is_comparison or getattr(right, reflected) is not getattr(left, reflected, None)
    )


_OPERATIONS: Final[dict[str, Callable[..., Any]]] = {
    "call": lambda function, arguments, keywords: function(*arguments, **keywords or {}),
    "call_method": lambda holder, name, arguments, keywords: getattr(holder, name)(*arguments, **keywords or {}),
    "copy": copy.copy,
    "floor": math.floor,
    "ceil": math.ceil,
    "fsum": math.fsum,
    "default_repr": lambda cls: f"<{cls.__module__}.{cls.__qualname__} object at 0x0>",
    "ends_iteration": lambda cls: issubclass(cls, StopIteration),
    "lacks_attribute": lambda cls: issubclass(cls, AttributeError),
    "has_keys": lambda cls: hasattr(cls, "keys"),
    "is_hashed": lambda value: isinstance(value, set | frozenset | dict),
    "is_exactly": lambda value, classes: type(value) in classes,
    "takes_any_attribute": lambda cls: cls.__dictoffset__ != 0,
    "goes_first": _goes_first,
}
"""What the runtime may ask of Python, besides the built-ins and the functions of `operator`."""


class _Host(ctypes.Structure):
    _fields_ = (
        ("call", _Callback),
        ("hash_bytes", ctypes.c_void_p),
        ("math", ctypes.c_void_p * 16),
        ("hash_of_none", ctypes.c_int64),
        ("compensates_floats", ctypes.c_int),
        ("compensates_ints", ctypes.c_int),
        ("max_depth", ctypes.c_int),
    )


class _Library:
    """A loaded library. It holds the data of one engine at a time."""

    def __init__(self, path: Path) -> None:
        self.lock = threading.RLock()
        self.user: Engine | None = None
        self.native = native = ctypes.CDLL(str(path))
        native.pb_requests.restype = native.pb_bail_reason.restype = ctypes.c_char_p
        native.pb_run.restype, native.pb_run.argtypes = _Word, (ctypes.c_int, ctypes.POINTER(_Word), ctypes.c_size_t)
        self.requests = {name: number for number, name in enumerate(native.pb_requests().decode().split())}


_library_at = cache(_Library)


class Engine:
    def __init__(self, program: Program, library: Path, shared: dict[str, object], kept: Sequence[object] = ()) -> None:
        """`shared` is what all games share, by name, which must not change. `kept` lasts too, but may change.

        Native code works on copies of both, made when first needed. Those that snapshots are not to copy are the
        keys of `shared` other than "rules".
        """
        self.is_overdue: Callable[[], bool] = lambda: False
        """Asked now and then during a long call. True makes it bail out."""
        self.seconds_in_python: Counter[Fallback] = Counter()
        """The time spent in calls into Python, by line and by what was called."""
        self._program = program
        self._library = _library_at(library)
        self._places = list(program.places)
        self._shared = shared
        self._kept = kept
        self._callback = _Callback(self._serve)
        self._interruption: BaseException | None = None
        self._watched: list[tuple[object, list[object], str]] = []
        self._names: dict[int, str] = {}
        self._heap: Heap

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Call one of the program's roots natively. Raise `Bailout` if the call must be made in Python instead."""
        with self._library.lock:
            if self._library.user is not self:
                self._host = _host(self._callback)
                with _deep_recursion():
                    self._load()
            crossing = Crossing(self._heap)
            result = self._request("call", *map(crossing.to_native, (function, *arguments)))
            return Crossing(self._heap).to_python(result)

    def find_change(self) -> str:
        """Return the name of some shared data that has changed, natively or in Python, if any has."""
        with self._library.lock:
            if self._library.user is not self:
                return ""
            word = self._request("find_change")
            changed = (name for value, before, name in self._watched if has_changed(value, before))
            return self._names.get(word) or self._program.broken_assumption() or next(changed, "")

    def is_cluttered(self) -> bool:
        """Return whether so many strings and handles have piled up that it is time to `unload`."""
        with self._library.lock:
            if self._library.user is not self:
                return False
            return (
                len(self._heap.handles) > _MAX_HANDLES // 10
                or words.int_of(self._request("text_bytes")) > _MAX_TEXT_BYTES
            )

    def unload(self) -> None:
        """Have the next call start from fresh copies of the data."""
        if self._library.user is self:
            self._library.user = None

    def _request(self, name: str, *arguments: int) -> int:
        native = self._library.native
        result: int = native.pb_run(self._library.requests[name], (_Word * len(arguments))(*arguments), len(arguments))
        if result:
            return result
        reason, interruption, self._interruption = native.pb_bail_reason().decode(), self._interruption, None
        if isinstance(interruption, Bailout):
            reason = interruption.fallback.reason
        elif isinstance(interruption, KeyboardInterrupt):
            raise interruption
        raise Bailout("error" if reason == "python" else reason, *self._places[native.pb_line()]) from interruption

    # Loading.

    def _load(self) -> None:
        self._library.user = None
        self._heap = heap = Heap(self._program, self._request, self._request("reset", ctypes.addressof(self._host)))
        for text in self._program.texts:
            heap.text_word(text)
        self._watched, self._names = [], {}
        classes = list(self._program.classes.values())
        names = {id(value): f"the global {name}" for (_, name), (_, value) in self._program.assumptions.items()}
        for native in classes:
            self._define_type(native, words.NONE, 0, 0, 0)
        # Keys are hashed as dicts are filled, which may run the program's own methods. So those come first.
        crossing = Crossing(heap)
        with crossing.filling_later():
            constants = [
                self._take(crossing, value, names.get(id(value), "a constant")) for value in self._program.constants
            ]
            self._request("constants", *constants)
            for native in classes:
                self._define_class(crossing, native)
            self._request("errors", *map(crossing.to_native, RUNTIME_ERRORS))
            for name, value in self._shared.items():
                self._take(crossing, value, name)
        self._request("watch", *self._names)
        unique = [value for name, value in self._shared.items() if name != "rules"]
        self._request("share", *(word for _, word in map(heap.words.__getitem__, _reachable(unique, heap.words))))
        heap.shared_handles = len(heap.handles)
        crossing = Crossing(heap)
        for value in self._kept:
            heap.words[id(value)] = value, crossing.to_native(value)
            self._request("keep", heap.words[id(value)][1])
        self._library.user = self

    def _take(self, crossing: Crossing, value: object, name: str) -> int:
        """Copy some shared data for good, and watch it for changes."""
        word, heap = crossing.to_native(value), self._heap
        new, crossing.imported = crossing.imported, {}
        heap.words |= new
        heap.originals |= {counterpart: original for original, counterpart in new.values()}
        if new:
            self._request("keep", *(counterpart for _, counterpart in new.values()))
        caches = _reachable([one for one, _ in new.values() if _is_cache(one)], new)
        for key, (original, counterpart) in new.items():
            if key not in caches and is_mutable(original):
                self._names[counterpart] = name
                self._watched.append((original, contents_of(original), name))
        return word

    def _define_type(self, native: NativeClass, *described: int) -> None:
        numbers = (native.words, native.first_slot & words.WORD_MASK, native.flags, native.lasting_words)
        self._request("define_type", native.tag_value, *described, *numbers)

    def _define_class(self, crossing: Crossing, native: NativeClass) -> None:
        heap, exposed, name = (
            self._heap,
            self._program.exposed[native],
            f"an attribute of the class {native.cls.__name__}",
        )
        blank = heap.new(0, *[0] * native.words) if native.has_slots else 0
        for slot, value in native.class_values.items():
            heap.write(blank, native.slots[slot], self._take(crossing, value, name))
        untranslated = heap.request("tuple", C.TAG_TUPLE, words.int_word(C.MEMBER_UNTRANSLATED), words.NONE, words.NONE)
        entries, specials = dict.fromkeys(native.names, untranslated), []
        for key, member in exposed.items():
            value = self._take(crossing, member.value, name)
            if member.kind == "classmethod":
                value = heap.new(C.TAG_METHOD, value, crossing.to_native(native.cls))
            kind = words.int_word(_MEMBER_KINDS.get(member.kind, C.MEMBER_VALUE))
            entries[key] = heap.request("tuple", C.TAG_TUPLE, kind, value, self._take(crossing, member.setter, name))
        for key in [*dict(native.special_methods()), *exposed.keys() & {"__items__"}]:
            specials += [heap.text_word(key), self._take(crossing, exposed[key].value, name)]
        slots = {key: words.int_word(position) for key, position in native.slots.items()}
        tables = [self._table(slots), self._table(entries)] if native.is_looked_up_natively else [0, 0]
        self._define_type(native, crossing.to_native(native.cls), *tables, blank)
        self._request("specials", native.tag_value, *specials)

    def _table(self, entries: dict[str, int]) -> int:
        table = self._heap.new(C.TAG_DICT, *[0] * C.DICT_WORDS)
        self._request(
            "fill_dict", table, *(word for key, value in entries.items() for word in (self._heap.text_word(key), value))
        )
        return table

    # Calls into Python.

    def _serve(self, name: bytes, count: int, arguments: Any, line: int, error: Any) -> int:
        """Carry out an operation for native code. Return 0 to make it bail out, or raise what is put in `error`."""
        try:
            if name == b"check_time":
                if self.is_overdue():
                    raise Bailout("slow")
                return words.NONE
            if len(self._heap.handles) > _MAX_HANDLES:
                raise Bailout("memory")
            return self._operate(name.decode(), arguments[:count], line, error)
        except BaseException as interruption:
            self._interruption = interruption
            return 0

    def _operate(self, name: str, arguments: list[int], line: int, error: Any) -> int:
        began, heap = time.perf_counter(), self._heap
        subject = Crossing(heap).to_python(arguments[0]) if name == "call" else None
        if name == "is_shared":
            value, is_snapshot = map(Crossing(heap).to_python, arguments)
            is_same = (Copier({}).clone if is_snapshot else copy.deepcopy)(value) is value
            return words.TRUE if is_same or (is_snapshot and heap.is_handle_shared(value)) else words.FALSE
        only_reads = any(subject is function for function in (legible.canonical, legible.legible, view.position))
        crossing = Crossing(
            heap, takes_games=only_reads and subject is not legible.canonical, minds_order=subject is legible.canonical
        )
        operation = _OPERATIONS.get(name) or getattr(builtins, name, None) or getattr(operator, name)
        values = [crossing.to_python(word) for word in arguments]
        lent = [] if only_reads else [(word, value) for word, value in crossing.exported.items() if _is_lent(value)]
        copies = [value for _, value in lent]
        before = [
            contents_of(value) if is_mutable(value) and not isinstance(value, Iterator) else None for value in copies
        ]
        counts = [references(copies, at) for at in range(len(copies))]
        called = _spoken(
            subject or (f"{type(values[0]).__name__}.{values[1]}" if name == "call_method" else name.strip("_"))
        )
        try:
            result = [operation(*values)]
            word = crossing.to_native(result[0]) if _is_fresh(result, 0, 0, crossing, heap) else heap.handle(result[0])
            del result
        except Exception as raised:
            word = error[0] = heap.handle(raised.with_traceback(None))
        for at, contents in enumerate(before):
            if contents is not None and has_changed(copies[at], contents):
                crossing.refill(lent[at][0], copies[at])
        crossing.imported = {key: pair for key, pair in crossing.imported.items() if pair[1] in crossing.exported}
        if any(references(copies, at) > count for at, count in enumerate(counts)):
            raise Bailout(f"retained:{called}")
        self.seconds_in_python[Fallback(f"call-outs:{called}", *self._places[line])] += time.perf_counter() - began
        return int(word)


def _is_lent(value: object) -> bool:
    """Return whether Python's copy of something would go wrong if it were kept beyond the call."""
    return is_mutable(value) or (callable(value) and not isinstance(value, type))


def _is_fresh(holder: list[Any], position: int, known: int, crossing: Crossing, heap: Heap) -> bool:
    """Return whether a result can be copied: nothing in it that can change is also held elsewhere in Python."""
    cls = type(holder[position])
    if (
        id(holder[position]) in crossing.imported
        or id(holder[position]) in heap.words
        or cls not in heap.program.classes
    ):
        return True
    if not (heap.program.classes[cls].has_slots or issubclass(cls, list | tuple | dict | set | frozenset)):
        return True
    if is_mutable(holder[position]):
        if references(holder, position) > known:
            return False
    elif references(holder, position) > known:
        known = -1  # whoever holds this can reach all that it holds
    inner = contents_of(holder[position])
    return all(_is_fresh(inner, at, min(known, 0) or 1, crossing, heap) for at in range(len(inner)))


def _spoken(called: object) -> str:
    return called if isinstance(called, str) else getattr(called, "__name__", type(called).__name__)


def _is_cache(value: object) -> bool:
    """Playbench's shared objects that call themselves unchanging keep caches, as the snapshots do."""
    cls = type(value)
    return cls is Memo or (cls.__module__.startswith("playbench.") and hasattr(cls, "_is_unchanging"))


def _reachable(roots: Iterable[object], among: dict[int, tuple[object, int]]) -> set[int]:
    """Return the ids of the objects that some roots lead to, without going through a function or a class."""
    found: set[int] = set()
    waiting = list(roots)
    while waiting:
        value = waiting.pop()
        if id(value) in among and id(value) not in found and not callable(value):
            found.add(id(value))
            waiting += contents_of(value)
    return found


@contextmanager
def _deep_recursion() -> Iterator[None]:
    """Copying follows references as deep as they go."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _DEEPEST_DATA))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def _host(callback: Any) -> _Host:
    describe_hash = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_void_p))(("PyHash_GetFuncDef", ctypes.pythonapi))
    libm = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else ctypes.util.find_library("m"))
    functions = [ctypes.cast(getattr(libm, name), ctypes.c_void_p).value for name in C_FUNCTIONS]
    compensates = (sum([1e100, small, -1e100]) == 1 for small in (1.0, 1))
    depth = min(sys.getrecursionlimit(), _MAX_DEPTH) - _FRAMES_IN_RESERVE
    return _Host(callback, describe_hash()[0], (ctypes.c_void_p * 16)(*functions), hash(None), *compensates, depth)
