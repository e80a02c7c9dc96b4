"""Serving the calls that native code makes into Python: for libraries, and for what the runtime leaves out.

Python works on copies of the arguments. What it changes in them is copied back. If it keeps one, the copy and the
original could drift apart, so the game bails out. A result that Python keeps a hold of stays in Python.
Calls whose arguments need no copies are made by `runtime/foreign.c` directly.
"""

import array
import builtins
import copy
import ctypes
import math
import numbers
import operator
import random
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from types import NoneType
from typing import Any, Final, NoReturn

from playbench.compiler import words
from playbench.compiler.crossing import Crossing, Heap, contents_of, has_changed, is_mutable, is_proxy
from playbench.compiler.fallbacks import Bailout
from playbench.compiler.functions import Foreign
from playbench.compiler.words import C
from playbench.core.copying import Copier
from playbench.core.serialize import canonical, legible
from playbench.core.view import position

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
            first is function for function in (canonical, legible, position)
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
