"""`itertools`, `functools`, `operator` and `contextlib`."""

import contextlib
import functools
import itertools
import operator
from collections.abc import Iterator
from typing import Any, Final

from playbench.compiler.functions import generate_function
from playbench.compiler.library.registry import MISSING, Memo, c, pure, replaces

# itertools


@replaces(itertools.chain)
def chain(*iterables: Any) -> Any:
    return (item for iterable in iterables for item in iterable)


@replaces(itertools.chain)
class Chain:
    @staticmethod
    def from_iterable(iterables: Any) -> Any:
        return (item for iterable in iterables for item in iterable)


@replaces(itertools.count)
def count(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    while True:
        yield start
        start = start + step


@replaces(itertools.repeat)
def repeat(object: Any, times: Any = None) -> Any:  # noqa: A002
    return (object for _ in (count() if times is None else range(times)))


@replaces(itertools.cycle)
def cycle(iterable: Any) -> Any:
    return _cycled(iter(iterable))


def _cycled(items: Any) -> Iterator[Any]:
    saved = []
    for item in items:
        saved.append(item)
        yield item
    while saved:
        yield from saved


@replaces(itertools.accumulate)
def accumulate(iterable: Any, func: Any = None, *, initial: Any = None) -> Any:
    return _accumulated(iter(iterable), func, initial)


def _accumulated(items: Any, combine: Any, total: Any) -> Iterator[Any]:
    if total is None and (total := next(items, MISSING)) is MISSING:
        return
    yield total
    for item in items:
        total = total + item if combine is None else combine(total, item)
        yield total


@replaces(itertools.islice)
def islice(iterable: Any, first: Any, stop: Any = MISSING, step: Any = None) -> Any:
    start, stop = (0, first) if stop is MISSING else (first or 0, stop)
    if start < 0 or (stop is not None and stop < 0) or (step is not None and step < 1):
        raise ValueError
    return _sliced(iter(iterable), start, stop, step or 1)


def _sliced(items: Any, start: int, stop: Any, step: int) -> Iterator[Any]:
    position = 0
    while stop is None or position < max(start, stop):
        if (item := next(items, MISSING)) is MISSING:
            return
        if position >= start and (position - start) % step == 0:
            yield item
        position += 1


@replaces(itertools.starmap)
def starmap(function: Any, iterable: Any) -> Any:
    return (function(*items) for items in iterable)


@replaces(itertools.compress)
def compress(data: Any, selectors: Any) -> Any:
    return (item for item, is_kept in zip(data, selectors, strict=False) if is_kept)


@replaces(itertools.filterfalse)
def filterfalse(function: Any, iterable: Any) -> Any:
    return (item for item in iterable if not (item if function is None else function(item)))


@replaces(itertools.takewhile)
def takewhile(predicate: Any, iterable: Any) -> Any:
    return _taken(predicate, iter(iterable))


def _taken(predicate: Any, items: Any) -> Iterator[Any]:
    for item in items:
        if not predicate(item):
            return
        yield item


@replaces(itertools.dropwhile)
def dropwhile(predicate: Any, iterable: Any) -> Any:
    has_begun = False
    return (item for item in iterable if has_begun or (has_begun := not predicate(item)))


@replaces(itertools.pairwise)
def pairwise(iterable: Any) -> Any:
    return _paired(iter(iterable))


def _paired(items: Any) -> Iterator[Any]:
    last = next(items, MISSING)
    for item in items:
        yield last, item
        last = item


@replaces(itertools.zip_longest)
def zip_longest(*iterables: Any, fillvalue: Any = None) -> Any:
    return _padded([iter(iterable) for iterable in iterables], fillvalue)


def _padded(iterators: list[Any], filler: Any) -> Iterator[Any]:
    while True:
        items = [next(iterator, MISSING) for iterator in iterators]
        if all(item is MISSING for item in items):
            return
        yield tuple([filler if item is MISSING else item for item in items])


@replaces(itertools.groupby)
def groupby(iterable: Any, key: Any = None) -> Any:
    return _Grouping(iter(iterable), key).groups()


class _Grouping:
    """The groups share one iterator, so each ends when the next is asked for."""

    def __init__(self, items: Any, key: Any) -> None:
        self._items, self._key = items, key
        self._item = self._item_key = MISSING
        self._group = 0

    def groups(self) -> Iterator[Any]:
        key = MISSING
        while True:
            self._group += 1
            while self._item_key is MISSING or (key is not MISSING and key == self._item_key):
                if not self._step():
                    return
            key = self._item_key
            yield key, self._members(key, self._group)

    def _members(self, key: Any, group: int) -> Iterator[Any]:
        while group == self._group and (self._item is not MISSING or self._step()) and key == self._item_key:
            item = self._item
            self._item = self._item_key = MISSING
            yield item

    def _step(self) -> bool:
        if (item := next(self._items, MISSING)) is MISSING:
            return False
        self._item, self._item_key = item, item if self._key is None else self._key(item)
        return True


@replaces(itertools.product)
def product(*iterables: Any, repeat: int = 1) -> Any:
    return _product([tuple(iterable) for iterable in iterables] * repeat)


def _product(pools: list[Any]) -> Iterator[Any]:
    if not all(pools):
        return
    places, items = [0] * len(pools), [pool[0] for pool in pools]
    while True:
        yield tuple(items)
        for at in range(len(pools) - 1, -1, -1):
            place = places[at] = places[at] + 1 if places[at] + 1 < len(pools[at]) else 0
            items[at] = pools[at][place]
            if place:
                break
        else:
            return


@replaces(itertools.combinations)
def combinations(iterable: Any, r: int) -> Any:
    return _combinations(tuple(iterable), _size(r), 1)


@replaces(itertools.combinations_with_replacement)
def combinations_with_replacement(iterable: Any, r: int) -> Any:
    return _combinations(tuple(iterable), _size(r), 0)


def _combinations(pool: Any, size: int, gap: int) -> Iterator[Any]:
    """Yield the items at each list of places that rise by at least `gap`."""
    places = [at * gap for at in range(size)]
    if size and places[-1] >= len(pool):
        return
    while True:
        yield tuple([pool[place] for place in places])
        at = size - 1
        while at >= 0 and places[at] == len(pool) - 1 - (size - 1 - at) * gap:
            at -= 1
        if at < 0:
            return
        places[at] += 1
        for later in range(at + 1, size):
            places[later] = places[later - 1] + gap


@replaces(itertools.permutations)
def permutations(iterable: Any, r: Any = None) -> Any:
    pool = tuple(iterable)
    return _permutations(pool, len(pool) if r is None else _size(r))


def _permutations(pool: Any, size: int) -> Iterator[Any]:
    """Step through the orders of the places lexicographically, skipping those that differ only beyond `size`."""
    places = list(range(len(pool)))
    while size <= len(pool):
        yield tuple([pool[places[at]] for at in range(size)])
        places[size:] = places[size:][::-1]
        at = len(places) - 2
        while at >= 0 and places[at] > places[at + 1]:
            at -= 1
        if at < 0:
            return
        other = len(places) - 1
        while places[other] < places[at]:
            other -= 1
        places[at], places[other] = places[other], places[at]
        places[at + 1 :] = places[:at:-1]


def _size(size: int) -> int:
    if size < 0:
        raise ValueError
    return size


if hasattr(itertools, "batched"):

    @replaces(itertools.batched)
    def batched(iterable: Any, n: int) -> Any:
        items, size = iter(iterable), _size(n - 1) + 1
        return iter(lambda: tuple(islice(items, size)), ())


# functools


@replaces(functools.reduce)
def reduce(function: Any, iterable: Any, initial: Any = MISSING) -> Any:
    for item in iterable:
        initial = item if initial is MISSING else function(initial, item)
    if initial is MISSING:
        raise TypeError
    return initial


@replaces(functools.partial)
class Partial:
    def __init__(self, func: Any, /, *args: Any, **keywords: Any) -> None:
        if type(func) is functools.partial:
            func, args, keywords = func.func, func.args + args, func.keywords | keywords
        self.func, self.args, self.keywords = func, args, keywords

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self.func(*self.args, *args, **self.keywords | keywords)

    @staticmethod
    def _import(original: Any) -> dict[str, Any]:
        return {"func": original.func, "args": original.args, "keywords": original.keywords}


@replaces(functools.cmp_to_key)
def cmp_to_key(mycmp: Any) -> Any:
    return lambda value: Compared(value, mycmp)


class Compared:
    def __init__(self, value: Any, compare: Any) -> None:
        self._value, self._compare = value, compare

    def __lt__(self, other: Any) -> Any:
        return self._compare(self._value, other._value) < 0

    def __gt__(self, other: Any) -> Any:
        return self._compare(self._value, other._value) > 0

    def __eq__(self, other: Any) -> Any:
        return self._compare(self._value, other._value) == 0


# operator


@replaces(operator.itemgetter)
class ItemGetter:
    def __init__(self, *keys: Any) -> None:
        self._keys = keys

    def __call__(self, value: Any) -> Any:
        return value[self._keys[0]] if len(self._keys) == 1 else tuple([value[key] for key in self._keys])

    @staticmethod
    def _import(original: Any) -> dict[str, Any]:
        return {"_keys": original.__reduce__()[1]}


@replaces(operator.attrgetter)
class AttributeGetter:
    def __init__(self, *names: str) -> None:
        self._paths = tuple([tuple(name.split(".")) for name in names])

    def __call__(self, value: Any) -> Any:
        found = [reduce(getattr, path, value) for path in self._paths]
        return found[0] if len(found) == 1 else tuple(found)

    @staticmethod
    def _import(original: Any) -> dict[str, Any]:
        return vars(AttributeGetter(*original.__reduce__()[1]))


@replaces(operator.methodcaller)
def methodcaller(name: str, /, *arguments: Any, **keywords: Any) -> Any:
    return lambda value: getattr(value, name)(*arguments, **keywords)


_OPERATORS: Final = """
    add: a + b; sub: a - b; mul: a * b; truediv: a / b; floordiv: a // b; mod: a % b; pow: a ** b;
    and_: a & b; or_: a | b; xor: a ^ b; lshift: a << b; rshift: a >> b;
    lt: a < b; le: a <= b; gt: a > b; ge: a >= b; eq: a == b; ne: a != b;
    concat: a + b; getitem: a[b]; contains: b in a; neg: -a; not_: not a; truth: bool(a)
"""

for _name, _formula in (entry.strip().split(": ") for entry in _OPERATORS.split(";")):
    _parameters = "a, b" if "b" in _formula.replace("bool", "") else "a"
    replaces(getattr(operator, _name))(generate_function(f"def {_name}({_parameters}): return {_formula}"))


# Decorators. Most are applied on import, so `rewrap` applies the stand-in to the same function again.


_MAX_CACHED: Final = 200_000
_MANAGER_CODE: Final = contextlib.contextmanager(iter).__code__
_DISPATCH_CODE: Final = functools.singledispatch(iter).__code__  # type: ignore[attr-defined]


def wrapped_by_library(value: object) -> bool:
    code = getattr(value, "__code__", None) if callable(value) else None
    return isinstance(value, functools._lru_cache_wrapper) or code is _MANAGER_CODE or code is _DISPATCH_CODE


def rewrap(wrapper: Any) -> Any:
    if isinstance(wrapper, functools._lru_cache_wrapper):
        return cache(wrapper.__wrapped__, **wrapper.cache_parameters())
    if wrapper.__code__ is _MANAGER_CODE:
        return context_manager(wrapper.__wrapped__)
    return _dispatching(pure(wrapper.dispatch), tuple(wrapper.registry.values()))


def checking_self(method: Any, cls: type) -> Any:
    """Return a built-in method as it is taken from its class, such as `list.copy`."""

    def checked(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if not isinstance(self, cls):
            raise TypeError
        return method(self, *arguments, **keywords)

    return checked


@replaces(functools.cache)
def cache(function: Any, maxsize: Any = None, typed: bool = False) -> Any:
    results = Memo()

    def cached(*arguments: Any, **keywords: Any) -> Any:
        key: Any = (arguments, tuple(keywords.items()), MISSING) if keywords else arguments
        if typed:
            key = (key, tuple([type(value) for value in [*arguments, *keywords.values()]]))
        elif len(key) == 1 and (type(key[0]) is int or type(key[0]) is str):
            key = key[0]  # as Python does, so that 1 and 1.0 have an entry each
        result = results.get(key, MISSING) if maxsize is None else results.pop(key, MISSING)
        if result is MISSING:
            result = function(*arguments, **keywords)
        elif maxsize is None:
            return result
        results[key] = result
        if len(results) > _MAX_CACHED:
            results.clear()
        elif maxsize is not None and len(results) > maxsize:
            del results[next(iter(results))]
        return result

    return cached


@replaces(functools.lru_cache)
def lru_cache(maxsize: Any = 128, typed: bool = False) -> Any:
    return cache(maxsize, 128) if callable(maxsize) else lambda function: cache(function, maxsize, typed)


@replaces(functools.wraps)
def wraps(wrapped: Any) -> Any:
    return lambda wrapper: wrapper


def _dispatching(dispatch: Any, functions: tuple[Any, ...]) -> Any:
    """The function mentions all the `functions`, so that they are translated."""
    return lambda *arguments, **keywords: functions and dispatch(type(arguments[0]))(*arguments, **keywords)


@replaces(contextlib.contextmanager)
def context_manager(function: Any) -> Any:
    return lambda *arguments, **keywords: _Manager(function(*arguments, **keywords))


class _Manager:
    def __init__(self, generator: Any) -> None:
        self._generator = generator

    def __enter__(self) -> Any:
        if (entered := next(self._generator, MISSING)) is MISSING:
            c.bail("error")
        return entered

    def __exit__(self, cls: Any, error: Any, traceback: Any) -> bool:
        if cls is not None:
            c.throw_into(self._generator, error)
        elif next(self._generator, MISSING) is not MISSING:
            c.bail("error")
        return True
