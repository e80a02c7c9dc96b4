"""The methods of lists, tuples, dicts and sets, and the classes of `collections`."""

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterator
from typing import Any, Final

from playbench.compiler.library.registry import MISSING, NO_DEFAULT, c, replaces

_KEYS: Final[Any] = type({}.keys())
_VALUES: Final[Any] = type({}.values())
_ITEMS: Final[Any] = type({}.items())


@replaces(list)
def list_(items: Any = (), /) -> Any:
    return c.to_list(items)


@replaces(tuple)
def tuple_(items: Any = (), /) -> Any:
    return c.to_tuple(items)


@replaces(set)
def set_(items: Any = (), /) -> Any:
    return c.to_set(items)


@replaces(frozenset)
def frozenset_(items: Any = (), /) -> Any:
    return c.to_frozenset(items)


@replaces(dict)
def dict_(items: Any = (), /, **named: Any) -> Any:
    made = c.new_dict()
    c.dict_update(made, items)
    c.dict_update(made, named)
    return made


@replaces(tuple)
class Tuple:
    def __new__(cls, items: Any = ()) -> Any:
        return c.tuple_of_class(cls, items)

    def count(self, item: Any, /) -> Any:
        return c.sequence_count(self, item)

    def index(self: Any, item: Any, start: int = 0, stop: Any = None, /) -> Any:
        if start == 0 and stop is None:
            return c.sequence_index(self, item)
        return len(self[:start]) + c.sequence_index(self[start:stop], item)


@replaces(list)
class List:
    count = Tuple.count
    index = Tuple.index

    def __init__(self, items: Any = ()) -> None:
        c.list_clear(self)
        c.list_extend(self, items)

    def append(self, item: Any, /) -> Any:
        return c.list_append(self, item)

    def extend(self, items: Any, /) -> Any:
        return c.list_extend(self, items)

    def insert(self, position: int, item: Any, /) -> Any:
        return c.list_insert(self, position, item)

    def pop(self, position: int = -1, /) -> Any:
        return c.list_pop(self, position)

    def remove(self, item: Any, /) -> Any:
        return c.list_remove(self, item)

    def clear(self) -> Any:
        return c.list_clear(self)

    def copy(self) -> Any:
        return c.list_copy(self)

    def reverse(self) -> Any:
        return c.list_reverse(self)

    def sort(self: Any, *, key: Any = None, reverse: bool = False) -> Any:
        """As in Python, the list seems empty to the `key`."""
        if key is None:
            return c.list_sort(self, self, reverse)
        items = c.list_copy(self)
        c.list_clear(self)
        try:
            c.list_sort(items, [key(item) for item in items], reverse)
            if self:
                c.bail("changed in loop")
        finally:
            c.list_extend(self, items)
        return None

    def __getitem__(self: Any, key: Any) -> Any:
        return self[key]

    def __contains__(self: Any, item: Any) -> bool:
        return item in self


@replaces(dict)
class Dict:
    __getitem__ = List.__getitem__
    __contains__ = List.__contains__

    def __init__(self, items: Any = (), /, **named: Any) -> None:
        c.dict_update(self, items)
        c.dict_update(self, named)

    update = __init__

    @classmethod
    def fromkeys(cls, keys: Any, value: Any = None, /) -> Any:
        made = cls()
        for key in keys:
            c.dict_store(made, key, value)
        return made

    def get(self, key: Any, default: Any = None, /) -> Any:
        return c.dict_get(self, key, default)

    def setdefault(self, key: Any, default: Any = None, /) -> Any:
        return c.dict_setdefault(self, key, default)

    def pop(self, key: Any, default: Any = NO_DEFAULT, /) -> Any:
        return c.dict_pop(self, key, c.UNSET) if default is NO_DEFAULT else c.dict_pop(self, key, default)

    def popitem(self) -> Any:
        return c.dict_popitem(self)

    def clear(self) -> Any:
        return c.dict_clear(self)

    def copy(self) -> Any:
        return c.dict_copy(self)

    def keys(self) -> Any:
        return _KEYS(self)

    def values(self) -> Any:
        return _VALUES(self)

    def items(self) -> Any:
        return _ITEMS(self)


class _View:
    def __init__(self, mapping: Any) -> None:
        self._mapping = mapping

    def __len__(self) -> int:
        return len(self._mapping)


@replaces(_KEYS)
class Keys(_View):
    def __iter__(self) -> Any:
        return iter(self._mapping)

    def __reversed__(self) -> Any:
        return reversed(self._mapping)

    def __contains__(self, key: Any) -> bool:
        return key in self._mapping

    def __sub__(self: Any, other: Any) -> Any:
        rest = _as_set(self)
        rest.difference_update(other)
        return rest

    def __or__(self: Any, other: Any) -> Any:
        united = _as_set(self)
        united.update(other)
        return united

    def __xor__(self: Any, other: Any) -> Any:
        unshared = _as_set(self)
        unshared.symmetric_difference_update(other)
        return unshared

    def __rsub__(self, other: Any) -> Any:
        return Keys.__sub__(other, self)

    def __ror__(self, other: Any) -> Any:
        return Keys.__or__(other, self)

    def __rxor__(self, other: Any) -> Any:
        return Keys.__xor__(other, self)

    def __and__(self: Any, other: Any) -> Any:
        if type(other) is set and len(self) <= len(other):
            return other.intersection(self)
        if isinstance(other, _KEYS | _ITEMS) and len(other) > len(self):
            return {key for key in self if key in other}
        return {key for key in other if key in self}

    __rand__ = __and__

    def __le__(self: Any, other: Any) -> Any:
        return len(self) <= len(other) and all(key in other for key in self) if _is_set_like(other) else NotImplemented

    def __ge__(self: Any, other: Any) -> Any:
        return len(self) >= len(other) and all(key in self for key in other) if _is_set_like(other) else NotImplemented

    def __lt__(self: Any, other: Any) -> Any:
        return len(self) != len(other) and self <= other if _is_set_like(other) else NotImplemented

    def __gt__(self: Any, other: Any) -> Any:
        return len(self) != len(other) and self >= other if _is_set_like(other) else NotImplemented

    def __eq__(self: Any, other: Any) -> Any:
        return len(self) == len(other) and self <= other if _is_set_like(other) else NotImplemented

    def isdisjoint(self: Any, other: Any, /) -> bool:
        return not any(key in self for key in other)

    @staticmethod
    def _export(attributes: dict[str, Any]) -> Any:
        return attributes["_mapping"].keys()


def _as_set(items: Any) -> Any:
    """Python sizes a set beforehand for the keys of a plain dict, which decides its order."""
    is_plain = isinstance(items, _KEYS) and type(items._mapping) is dict
    return set(items._mapping if is_plain else items)


def _is_set_like(value: Any) -> bool:
    return isinstance(value, set | frozenset | _KEYS | _ITEMS)


@replaces(_VALUES)
class Values(_View):
    def __iter__(self) -> Any:
        return c.dict_values(self._mapping)

    def __reversed__(self) -> Any:
        return (self._mapping[key] for key in reversed(self._mapping))

    @staticmethod
    def _export(attributes: dict[str, Any]) -> Any:
        return attributes["_mapping"].values()


@replaces(_ITEMS)
class Items(_View):
    def __iter__(self) -> Any:
        return c.dict_items(self._mapping)

    def __reversed__(self) -> Any:
        return ((key, self._mapping[key]) for key in reversed(self._mapping))

    @staticmethod
    def _export(attributes: dict[str, Any]) -> Any:
        return attributes["_mapping"].items()


@replaces(frozenset)
class FrozenSet:
    __contains__ = List.__contains__

    def copy(self) -> Any:
        return self

    def union(self, *others: Any) -> Any:
        united = c.set_copy(self)
        for other in others:
            if other is not self:
                c.set_update(united, other)
        return united

    def intersection(self, *others: Any) -> Any:
        common = self if others else c.set_copy(self)
        for other in others:
            common = c.set_intersection(common, other)
        return common

    def difference(self, *others: Any) -> Any:
        rest = c.set_difference(self, others[0]) if others else c.set_copy(self)
        for other in others[1:]:
            c.set_difference_update(rest, other)
        return rest

    def symmetric_difference(self, other: Any, /) -> Any:
        return c.set_symmetric_difference(self, other)

    def issubset(self: Any, other: Any, /) -> Any:
        return self <= set(other)

    def issuperset(self: Any, other: Any, /) -> bool:
        return all(item in self for item in _hashable(other))

    def isdisjoint(self: Any, other: Any, /) -> bool:
        return not any(item in self for item in _hashable(other))


def _hashable(items: Any) -> Any:
    """`in` would look a set up as a frozen one."""
    return (
        items
        if isinstance(items, set | frozenset)
        else (c.bail("error") if type(item) is set else item for item in items)
    )


@replaces(set)
class Set(FrozenSet):
    def copy(self) -> Any:
        return c.set_copy(self)

    def add(self, item: Any, /) -> Any:
        return c.set_add(self, item)

    def discard(self, item: Any, /) -> Any:
        return c.set_discard(self, item)

    def remove(self, item: Any, /) -> Any:
        return c.set_remove(self, item)

    def pop(self) -> Any:
        return c.set_pop(self)

    def clear(self) -> Any:
        return c.set_clear(self)

    def update(self, *others: Any) -> None:
        for other in others:
            c.set_update(self, other)

    def difference_update(self, *others: Any) -> None:
        for other in others:
            c.set_difference_update(self, other)

    def intersection_update(self, other: Any, /) -> Any:
        return c.set_intersection_update(self, other)

    def symmetric_difference_update(self: Any, other: Any, /) -> None:
        if type(other) is not dict:
            self ^= other if isinstance(other, set | frozenset) else set(other)
            return
        for key in other:
            self.remove(key) if key in self else self.add(key)


@replaces(defaultdict)
class DefaultDict:
    def __init__(self, default_factory: Any = None, items: Any = (), /, **named: Any) -> None:
        self.default_factory = default_factory
        c.dict_update(self, items)
        c.dict_update(self, named)

    def __missing__(self: Any, key: Any) -> Any:
        if self.default_factory is None:
            raise KeyError(key)
        value = self[key] = self.default_factory()
        return value

    def copy(self: Any) -> Any:
        return (defaultdict if type(self) is defaultdict else type(self))(self.default_factory, self)

    __copy__ = copy

    @staticmethod
    def _import(original: Any) -> dict[str, Any]:
        return {"default_factory": original.default_factory}


@replaces(OrderedDict)
class Ordered:
    __init__ = Dict.__init__
    update, setdefault, pop, clear = Dict.update, Dict.setdefault, Dict.pop, Dict.clear
    keys, values, items = Dict.keys, Dict.values, Dict.items
    fromkeys = vars(Dict)["fromkeys"]

    def copy(self: Any) -> Any:
        return OrderedDict(self) if type(self) is OrderedDict else type(self)(self)

    def popitem(self: Any, last: bool = True) -> Any:
        if last or not self:
            return c.dict_popitem(self)
        key = next(iter(self))
        return key, self.pop(key)

    def move_to_end(self: Any, key: Any, last: bool = True) -> None:
        value = self.pop(key)
        others = [] if last else [self.popitem(False) for _ in range(len(self))]
        self[key] = value
        c.dict_update(self, others)

    def __eq__(self: Any, other: Any) -> Any:
        return dict(self) == other and (not isinstance(other, OrderedDict) or list(self) == list(other))


@replaces(Counter)
class Counts:
    def __init__(self, items: Any = None, /, **named: Any) -> None:
        if items is not None:
            _add_counts(self, items)
        if named:
            _add_counts(self, named)

    update = __init__

    def copy(self: Any) -> Any:
        return Counter(self) if type(self) is Counter else type(self)(self)

    def __missing__(self, key: Any) -> int:
        return 0

    def __delitem__(self, key: Any) -> None:
        c.dict_pop(self, key, None)

    def subtract(self: Any, items: Any = (), /, **named: Any) -> None:
        pairs = items.items() if isinstance(items, dict) else [(item, 1) for item in items]
        for key, count in [*pairs, *named.items()]:
            self[key] = self.get(key, 0) - count

    def total(self: Any) -> Any:
        return sum(self.values())

    def most_common(self: Any, n: Any = None) -> Any:
        ranked = sorted(self.items(), key=lambda pair: pair[1], reverse=True)
        return ranked if n is None else ranked[: max(n, 0)]

    def elements(self: Any) -> Any:
        return (key for key, count in self.items() for _ in range(count))

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, Counter):
            return NotImplemented
        return all(self[key] == other[key] for counts in (self, other) for key in counts)

    def __le__(self: Any, other: Any) -> Any:
        if not isinstance(other, Counter):
            return NotImplemented
        return all(self[key] <= other[key] for counts in (self, other) for key in counts)

    def __ge__(self: Any, other: Any) -> Any:
        return other <= self if isinstance(other, Counter) else NotImplemented

    def __lt__(self: Any, other: Any) -> Any:
        return self <= other and self != other

    def __gt__(self: Any, other: Any) -> Any:
        return self >= other and self != other

    def __add__(self, other: Any) -> Any:
        return _combined(self, other, lambda mine, theirs: mine + theirs)

    def __sub__(self, other: Any) -> Any:
        return _combined(self, other, lambda mine, theirs: mine - theirs)

    def __or__(self, other: Any) -> Any:
        return _combined(self, other, lambda mine, theirs: max(mine, theirs))

    def __and__(self, other: Any) -> Any:
        return _combined(self, other, lambda mine, theirs: min(theirs, mine))

    def __iadd__(self: Any, other: Any) -> Any:
        return _take_over(self, self + Counter(dict(other.items())))

    def __isub__(self: Any, other: Any) -> Any:
        return _take_over(self, self - Counter(dict(other.items())))

    def __ior__(self: Any, other: Any) -> Any:
        return _take_over(self, self | Counter(dict(other.items())))

    def __iand__(self: Any, other: Any) -> Any:
        return _take_over(self, self & other)

    def __pos__(self: Any) -> Any:
        return self + Counter()


def _add_counts(counts: Any, items: Any) -> None:
    if not isinstance(items, dict):
        c.count_items(counts, items)
    elif not counts:
        c.dict_update(counts, items)
    else:
        for key, count in items.items():
            counts[key] = count + counts.get(key, 0)


def _combined(mine: Any, theirs: Any, combine: Any) -> Any:
    if not isinstance(theirs, Counter):
        return NotImplemented
    result: Any = Counter()
    for key in [*mine, *[key for key in theirs if key not in mine]]:
        if (count := combine(mine[key], theirs[key])) > 0:
            result[key] = count
    return result


def _take_over(counts: Any, result: Any) -> Any:
    c.dict_clear(counts)
    c.dict_update(counts, result)
    return counts


@replaces(deque)
class Deque:
    def __init__(self, iterable: Any = (), maxlen: Any = None) -> None:
        if maxlen is not None and maxlen < 0:
            raise ValueError
        self._items: list[Any] = []
        self._changes = 0
        self.maxlen = maxlen
        self.extend(iterable)

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Any]:
        return self._unchanged(iter(self._items), self._changes)

    def __reversed__(self) -> Iterator[Any]:
        return self._unchanged(reversed(self._items), self._changes)

    def _unchanged(self, items: Any, changes: int) -> Iterator[Any]:
        while self._changes == changes:
            item = next(items, MISSING)
            if item is MISSING:
                return
            yield item
        c.bail("changed in loop")

    def __contains__(self, item: Any) -> bool:
        return item in self._items

    def __getitem__(self, position: int) -> Any:
        return self._items[position + 0]  # a slice is an error

    def __setitem__(self, position: int, item: Any) -> None:
        self._items[position + 0] = item

    def __delitem__(self, position: int) -> None:
        self._changes += 1
        del self._items[position + 0]

    def __iadd__(self, items: Any) -> Any:
        self.extend(items)
        return self

    def __eq__(self, other: Any) -> Any:
        return self._items == other._items if isinstance(other, deque) else NotImplemented  # type: ignore[attr-defined]

    def append(self, item: Any, /) -> None:
        self._changes += 1
        self._items.append(item)
        if self.maxlen is not None and len(self._items) > self.maxlen:
            self._items.pop(0)

    def appendleft(self, item: Any, /) -> None:
        self._changes += 1
        self._items.insert(0, item)
        if self.maxlen is not None and len(self._items) > self.maxlen:
            self._items.pop()

    def extend(self, items: Any, /) -> None:
        for item in list(items) if items is self else items:
            self.append(item)

    def extendleft(self, items: Any, /) -> None:
        for item in list(items) if items is self else items:
            self.appendleft(item)

    def pop(self) -> Any:
        self._changes += 1
        return self._items.pop()

    def popleft(self) -> Any:
        self._changes += 1
        return self._items.pop(0)

    def remove(self, item: Any, /) -> None:
        self._changes += 1
        self._items.remove(item)

    def insert(self, position: int, item: Any, /) -> None:
        if len(self._items) == self.maxlen:
            raise IndexError
        self._changes += 1
        self._items.insert(position, item)

    def clear(self) -> None:
        self._changes += 1
        self._items.clear()

    def reverse(self) -> None:
        self._changes += 1
        self._items.reverse()

    def rotate(self, steps: int = 1, /) -> None:
        if len(self._items) > 1:
            self._changes += 1
            cut = -steps % len(self._items)
            self._items = self._items[cut:] + self._items[:cut]

    def count(self, item: Any, /) -> int:
        return self._items.count(item)

    def index(self, item: Any, *span: int) -> int:
        return self._items.index(item, *span)

    def copy(self) -> Any:
        return deque(self._items, self.maxlen)

    __copy__ = copy

    @staticmethod
    def _import(original: Any) -> dict[str, Any]:
        return {"_items": list(original), "_changes": 0, "maxlen": original.maxlen}

    @staticmethod
    def _export(attributes: dict[str, Any]) -> Any:
        return deque(attributes["_items"], attributes["maxlen"])
