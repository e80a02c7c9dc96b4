"""`math`, `statistics`, `heapq` and `bisect`. What is not here of the first two is left to Python, as pure."""

import bisect
import heapq
import math
import statistics
from typing import Any, Final

from playbench.compiler.functions import generate_function
from playbench.compiler.library.registry import MISSING, c, pure, replaces

C_FUNCTIONS: Final = ("pow", "log", "atan2", "exp", "log2", "log10", "sin", "cos", "tan", "tanh", "atan", "erf")
"""Those that Python leaves to the C library. Native code calls the same ones, by their positions here."""

_PASCAL_ROWS: Final = 53
_PASCAL: Final = tuple(tuple(math.comb(n, k) for k in range(n + 1)) for n in range(_PASCAL_ROWS))


@pure
def _in_python(name: str, *arguments: Any) -> Any:
    """Work out a result that is not finite, which Python may turn into an error."""
    return getattr(math, name)(*arguments)


for _position, _name in list(enumerate(C_FUNCTIONS))[3:]:
    _text = f"""def {_name}(x):
        result = c.apply_math({_position}, x, None)
        return in_python({_name!r}, x) if result is None else result"""
    replaces(getattr(math, _name))(generate_function(_text, c=c, in_python=_in_python))


@replaces(math.pow)
def pow_(x: Any, y: Any) -> Any:
    result = c.apply_math(0, x, y)
    return _in_python("pow", x, y) if result is None else result


@replaces(math.log)
def log(x: Any, base: Any = MISSING) -> Any:
    result = c.apply_math(1, x, None)
    if result is None:
        result = _in_python("log", x)
    return result if base is MISSING else result / log(base)


@replaces(math.atan2)
def atan2(y: Any, x: Any) -> Any:
    return c.apply_math(2, y, x) if y and math.isfinite(x + y) else _in_python("atan2", y, x)


@replaces(math.sqrt)
def sqrt(x: Any) -> Any:
    return c.square_root(x)


@replaces(math.floor)
def floor(x: Any) -> Any:
    return c.round_down(x)


@replaces(math.ceil)
def ceil(x: Any) -> Any:
    return c.round_up(x)


@replaces(math.isfinite)
def isfinite(x: Any) -> Any:
    return abs(c.real(x)) != math.inf


@replaces(math.isinf)
def isinf(x: Any) -> Any:
    return abs(c.real(x)) == math.inf


@replaces(math.radians)
def radians(x: Any) -> Any:
    return c.real(x) * (math.pi / 180.0)


@replaces(math.degrees)
def degrees(x: Any) -> Any:
    return c.real(x) * (180.0 / math.pi)


@replaces(math.fsum)
def fsum(numbers: Any) -> Any:
    return c.exact_sum(list(numbers))


@replaces(math.comb)
def comb(n: Any, k: Any, /) -> Any:
    if type(n) is not int or type(k) is not int or not 0 <= k <= n < _PASCAL_ROWS:
        return _in_python("comb", n, k)
    return _PASCAL[n][k]


@replaces(math.prod)
def prod(numbers: Any, *, start: Any = 1) -> Any:
    for number in numbers:
        start = start * number
    return start


# statistics


@pure
def _average_in_python(name: str, *arguments: Any) -> Any:
    return getattr(statistics, name)(*arguments)


@replaces(statistics.mean)
def mean(data: Any) -> Any:
    values = list(data)
    if not values or not all(type(value) is int for value in values):
        return _average_in_python("mean", values)
    total = sum(values)
    return total / len(values) if total % len(values) else total // len(values)


@replaces(statistics.fmean)
def fmean(data: Any, weights: Any = None) -> Any:
    values = list(data)
    if weights is not None or not values:
        return _average_in_python("fmean", values, None if weights is None else list(weights))
    return math.fsum(values) / len(values)


@replaces(statistics.median)
def median(data: Any) -> Any:
    values = sorted(data) or c.bail("error")
    middle = len(values) // 2
    return values[middle] if len(values) % 2 else (values[middle - 1] + values[middle]) / 2


# heapq. Rules can see the list, so each item must end up where Python's own sifting would leave it.


def _checked(heap: list[Any]) -> list[Any]:
    if type(heap) is not list:
        raise TypeError
    return heap


def _rise(heap: list[Any], top: int, place: int) -> None:
    item = heap[place]
    while place > top and item < heap[parent := (place - 1) >> 1]:
        heap[place], place = heap[parent], parent
    heap[place] = item


def _sink(heap: list[Any], top: int) -> None:
    """Move an item all the way down, along the smaller children, and then up to where it belongs."""
    item, place = heap[top], top
    while (child := 2 * place + 1) < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[place], place = heap[child], child
    heap[place] = item
    _rise(heap, top, place)


@replaces(heapq.heappush)
def heappush(heap: list[Any], item: Any) -> None:
    _checked(heap).append(item)
    _rise(heap, 0, len(heap) - 1)


@replaces(heapq.heapreplace)
def heapreplace(heap: list[Any], item: Any) -> Any:
    least, heap[0] = heap[0], item
    _sink(heap, 0)
    return least


@replaces(heapq.heappop)
def heappop(heap: list[Any]) -> Any:
    last = _checked(heap).pop()
    return heapreplace(heap, last) if heap else last


@replaces(heapq.heappushpop)
def heappushpop(heap: list[Any], item: Any) -> Any:
    return heapreplace(heap, item) if heap and heap[0] < item else item


@replaces(heapq.heapify)
def heapify(heap: list[Any]) -> None:
    for top in range(len(_checked(heap)) // 2 - 1, -1, -1):
        _sink(heap, top)


@replaces(heapq.nsmallest)
def nsmallest(n: int, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key)[:n] if n > 0 else []


@replaces(heapq.nlargest)
def nlargest(n: int, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key, reverse=True)[:n] if n > 0 else []


@replaces(heapq.merge)
def merge(*iterables: Any, key: Any = None, reverse: bool = False) -> Any:
    heads = []
    for source in map(iter, iterables):
        if (item := next(source, MISSING)) is not MISSING:
            heads.append([item if key is None else key(item), item, source])
    while len(heads) > 1:
        ranks = [head[0] for head in heads]
        at = ranks.index(max(ranks) if reverse else min(ranks))
        yield heads[at][1]
        if (item := next(heads[at][2], MISSING)) is MISSING:
            del heads[at]
        else:
            heads[at][:2] = item if key is None else key(item), item
    for _, item, source in heads:
        yield item
        yield from source


# bisect


def _search(items: Any, item: Any, low: int, high: Any, key: Any, is_right: bool) -> int:
    if low < 0:
        raise ValueError
    if high is None or high == -1:
        high = len(items)
    while low < high:
        middle = (low + high) >> 1
        other = items[middle] if key is None else key(items[middle])
        if item < other if is_right else not other < item:
            high = middle
        else:
            low = middle + 1
    return low


@replaces(bisect.bisect_right)
def bisect_right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return _search(a, x, lo, hi, key, True)


@replaces(bisect.bisect_left)
def bisect_left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return _search(a, x, lo, hi, key, False)


@replaces(bisect.insort_right)
def insort_right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> None:
    a.insert(_search(a, x if key is None else key(x), lo, hi, key, True), x)


@replaces(bisect.insort_left)
def insort_left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> None:
    a.insert(_search(a, x if key is None else key(x), lo, hi, key, False), x)
