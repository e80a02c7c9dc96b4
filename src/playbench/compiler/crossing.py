"""Values crossing between Python and native code. Each is copied, or stays behind with a handle standing for it."""

import ctypes
import enum
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from types import BuiltinMethodType, CellType, FunctionType, GeneratorType, MethodType
from typing import Any, Final, Protocol

from playbench.compiler import words
from playbench.compiler.classes import NativeClass, attributes_of, stand_in_hook
from playbench.compiler.fallbacks import Bailout
from playbench.compiler.functions import Closure, Foreign
from playbench.compiler.generated import cache_slot
from playbench.compiler.library.registry import Memo, is_pure
from playbench.compiler.program import Program
from playbench.compiler.words import C
from playbench.core.game import Game
from playbench.core.player import Player
from playbench.core.record import Record
from playbench.core.serialize import force_attribute

_CONTAINERS: Final = (list, tuple, dict, set, frozenset)
_UNCHANGING: Final = (
    tuple,
    frozenset,
    range,
    slice,
    Record,
    enum.Enum,
    type,
    FunctionType,
    MethodType,
    BuiltinMethodType,
)
_SINGLETONS: Final[dict[int, object]] = {
    words.NONE: None,
    words.TRUE: True,
    words.FALSE: False,
    C.TAG_NOT_IMPLEMENTED: NotImplemented,
}
_HEAP_BYTES: Final = 1 << 31
_LOW_HALF: Final = 0xFFFFFFFF


class Request(Protocol):
    """Has the runtime carry out one of the `REQUESTS` of bridge.c."""

    def __call__(self, name: str, *arguments: int) -> int: ...


class Heap:
    """What Python knows of native memory: its strings, its handles, and the objects that have counterparts there."""

    def __init__(self, program: Program, request: Request, start: int) -> None:
        self.program = program
        self.request = request
        self.by_tag = {native.tag_value: native for native in program.classes.values()}
        self.by_tag |= {tag & ~C.CLOSER_LOOK: one for tag, one in self.by_tag.items() if one.can_be_unique}
        self.words: dict[int, tuple[object, int]] = {}
        """The lasting counterparts of objects, by id."""
        self.originals: dict[int, object] = dict(_SINGLETONS)
        """The objects by their words: those that native code leaves as they are, and strings and handles."""
        self.handles: dict[int, int] = {}
        """The handles that last as long as the heap, by id."""
        self.shared_handles: set[int] = set()
        """The ids of the foreign objects among the data that all games share."""
        self._text_words: dict[str, int] = {}
        self._start = start // 8
        self._memory = memoryview((ctypes.c_char * _HEAP_BYTES).from_address(start)).cast("B").cast("Q")

    def read(self, address: int, count: int) -> list[int]:
        first = address // 8 - self._start
        return self._memory[first : first + count].tolist() if count else []

    def write(self, word: int, position: int, value: int) -> None:
        self._memory[(word >> 16) // 8 - self._start + position] = value

    def new(self, tag: int, *contents: int) -> int:
        return self.request("new", tag, *contents)

    def new_wide(self, number: int) -> int:
        return self.new(C.TAG_INT, number & words.WORD_MASK, number >> 64 & words.WORD_MASK)

    def text_word(self, text: str) -> int:
        if text not in self._text_words:
            word = self._text_words[text] = self.request("text", *map(ord, text))
            self.originals[word] = text
        return self._text_words[text]

    def text(self, word: int) -> str:
        address = self.request("letters", word)
        length = ctypes.c_uint32.from_address(address + 16).value
        text = self.originals[word] = "".join(map(chr, (ctypes.c_uint32 * length).from_address(address + 20)))
        return text

    def handle(self, value: object) -> int:
        """Return the word for an object that stays in Python, and keep the object for as long as the heap."""
        if id(value) not in self.handles:
            flag = C.FOREIGN_PURE if callable(value) and is_pure(value) else 0
            word = self.handles[id(value)] = id(value) << 16 | flag | C.TAG_FOREIGN
            self.originals[word] = value
        return self.handles[id(value)]

    def passing_handle(self, value: object) -> int:
        """Like `handle`, but the object is kept only until native code has no word for it."""
        is_lasting = id(value) in self.handles or (callable(value) and is_pure(value))
        return self.handle(value) if is_lasting else self.request("own", id(value))

    def plain_values(self, some: Sequence[int]) -> list[Any] | None:
        """Return the values of some words, or None if that takes a `Crossing`."""
        try:
            known, int_of, float_of = self.originals, words.int_of, words.float_of
            return [int_of(word) if word & 1 else float_of(word) if word & 2 else known[word] for word in some]
        except KeyError:
            return None


class Crossing:
    """One exchange of values, within which aliases are kept. Native code collects no garbage while it lasts."""

    def __init__(
        self,
        heap: Heap,
        *,
        substitutes: Iterable[tuple[object, object]] = (),
        takes_games: bool = True,
        is_for_canonical: bool = False,
    ) -> None:
        """Begin an exchange.

        Unless it `takes_games`, no game or player may leave native code, as a copy is too costly.
        `canonical` needs only a player's name, but of other objects it needs the attributes in their true order.
        """
        self.imported: dict[int, tuple[object, int]] = {}
        self.exported: dict[int, Any] = {}
        self.unique: set[object] | None = None
        """If it is a set, it gets the values that have a word which needs no closer look. Only an image may do so."""
        self._heap = heap
        self._program = heap.program
        self._substitutes = {id(original): substitute for original, substitute in substitutes}
        self._takes_games = takes_games
        self._is_for_canonical = is_for_canonical
        self._fills_later = False
        self._unfilled: list[tuple[str, list[int]]] = []
        """Dicts and sets are filled last, as their keys must be whole before they are hashed."""

    # From Python.

    def to_native(self, value: object) -> int:
        word = self._word(value)
        self._fill_hashed()
        return word

    def would_copy(self, value: object) -> bool:
        """Return whether `to_native` would make a new container or instance."""
        native = self._program.classes.get(type(value))
        is_known = id(value) in self.imported or id(value) in self._heap.words
        return native is not None and not is_known and (native.has_slots or isinstance(value, _CONTAINERS))

    def refill(self, word: int, value: object) -> None:
        """Make a native list, dict, set or instance hold what its changed counterpart does."""
        self._fill(word, value, self._heap.by_tag[words.tag_of(word)])
        self._fill_hashed()

    @contextmanager
    def filling_later(self) -> Iterator[None]:
        """Leave dicts and sets empty until the end of the `with`."""
        self._fills_later = True
        yield
        self._fills_later = False
        self._fill_hashed()

    def _word(self, value: Any) -> int:
        cls, heap = type(value), self._heap
        if cls is int and value in words.SMALL_INTS:
            return words.int_word(value)
        if cls is str:
            return heap.text_word(value)
        if value is None or cls is bool or value is NotImplemented:
            return next(word for word, singleton in _SINGLETONS.items() if singleton is value)
        if cls is int:
            return heap.new_wide(value) if value in words.WIDE_INTS else self.handle(value)
        if cls is float:
            return words.float_word(value) or (
                heap.new(C.TAG_FLOAT, words.bits_of(value)) if value == value else self.handle(value)
            )
        value = self._substitutes.get(id(value), value)
        if known := self.imported.get(id(value)) or heap.words.get(id(value)):
            return known[1]
        return self._new_container(value) if self.would_copy(value) else self._new_word(value)

    def _new_container(self, value: Any) -> int:
        heap, native = self._heap, self._program.classes[type(value)]
        tag = native.tag_value & ~(C.CLOSER_LOOK * self._is_first_of_its_value(value))
        if isinstance(value, tuple):
            return self._note(value, heap.request("tuple", tag, *map(self._word, value)))
        word = heap.new(tag, *[0] * max(native.words, C.DICT_WORDS))
        self._fill(self._keep(value, word) if native.is_enum else self._note(value, word), value, native)
        return word

    def _is_first_of_its_value(self, value: object) -> bool:
        if (
            self.unique is None
            or isinstance(value, enum.Enum)
            or not self._is_fixed_value(value)
            or value in self.unique
        ):
            return False
        self.unique.add(value)
        return True

    def _is_fixed_value(self, value: object) -> bool:
        """Return whether a value's equality goes by nothing but contents that never change."""
        if value is None or type(value) in (int, float, str, bool) or isinstance(value, enum.Enum):
            return value == value
        native = self._program.classes.get(type(value))
        return native is not None and native.can_be_unique and all(map(self._is_fixed_value, contents_of(value)))

    def _new_word(self, value: Any) -> int:
        cls, heap, program = type(value), self._heap, self._program
        if cls is Foreign:
            return heap.handle(value.value)
        if isinstance(value, type):
            return self._class(value)
        if closure := value if cls is Closure else callable(value) and program.known_closure(value):
            return self._function(value, closure)
        if (method := callable(value) and program.split_method(value)) and program.known_closure(method[0]):
            return self._note(value, heap.new(C.TAG_METHOD, *map(self._word, method)))
        if cls is range and all(bound in words.SMALL_INTS for bound in (value.start, value.stop, value.step)):
            return heap.request("range", *map(self._word, (value.start, value.stop, value.step)))
        if cls is slice:
            return heap.new(C.TAG_SLICE, *map(self._word, (value.start, value.stop, value.step)))
        return self.handle(value)

    def handle(self, value: object) -> int:
        return self._heap.passing_handle(value) if self.unique is None else self._heap.handle(value)

    def _note(self, value: object, word: int) -> int:
        self.imported[id(value)] = value, word
        return word

    def _keep(self, value: object, word: int) -> int:
        """Make a counterpart last, for a value that is compared by identity."""
        self._heap.words[id(value)] = value, word
        self._heap.originals[word] = value.original if isinstance(value, Closure) else value
        self._heap.request("keep", word)
        return word

    def _class(self, cls: type) -> int:
        heap, native = self._heap, self._program.classes.get(cls)
        word = self._keep(cls, heap.new(C.TAG_CLASS, heap.handle(cls), 0, 0, native.tag_value if native else 0))
        if constructor := self._program.constructors.get(cls):
            make = self._word(constructor.make)
            heap.write(word, 1, heap.new(C.TAG_METHOD, make, word) if constructor.takes_class else make)
            heap.write(word, 2, self._word(constructor.initialise) if constructor.initialise else 0)
        return word

    def _function(self, value: object, closure: Closure) -> int:
        heap, original, cells = self._heap, closure.original, closure.cells
        word = self._keep(
            value, heap.request("function", self._program.codes[closure.function], 0, 0, *[0] * len(cells))
        )
        for position, held in enumerate((original.__defaults__, original.__kwdefaults__), 1):
            heap.write(word, position, self._word(held) if held else 0)
        for position, cell in enumerate(cells, 3):
            heap.write(word, position, self._cell(cell))
        return word

    def _cell(self, cell: CellType) -> int:
        if known := self.imported.get(id(cell)) or self._heap.words.get(id(cell)):
            return known[1]
        word = self._note(cell, self._heap.new(C.TAG_CELL, 0))
        for content in contents_of(cell):
            self._heap.write(word, 0, self._word(content))
        return word

    def _fill(self, word: int, value: Any, native: NativeClass) -> None:
        heap = self._heap
        if isinstance(value, list):
            heap.request("fill_list", word, *map(self._word, value))
        elif isinstance(value, dict):
            pairs = [] if type(value) is Memo else [self._word(part) for pair in value.items() for part in pair]
            self._unfilled.append(("fill_dict", [word, *pairs]))
        elif isinstance(value, set | frozenset):
            self._unfilled.append(("fill_set", [word, *self._table_of(value)]))
        if not native.has_slots:
            return
        held = native.class_values | attributes_of(value)
        for name, position in native.slots.items():
            heap.write(word, position, self._word(held.pop(name)) if name in held else 0)
        if isinstance(value, Record | enum.Enum):
            heap.write(word, C.SLOT_HASH, heap.new_wide(hash(value)))
        if isinstance(value, enum.Enum):
            heap.write(word, C.SLOT_VALUE, self._word(value.value))
        extra = vars(value) if isinstance(value, Record) else held or None
        heap.write(word, native.first_slot + C.SLOT_EXTRA, 0 if extra is None else self._word(extra))

    def _table_of(self, members: set[Any] | frozenset[Any]) -> list[int]:
        """Return the key and the hash at each place of a set's table, as CPython's `PySetObject` lays it out."""
        _, _, mask, address = (ctypes.c_size_t * 4).from_address(id(members) + object.__basicsize__)
        table = list((ctypes.c_uint64 * (2 * mask + 2)).from_address(address))
        by_address = {id(member): self._word(member) for member in members}
        table[::2] = [by_address.get(key, 0) for key in table[::2]]
        return table

    def _fill_hashed(self) -> None:
        if not self._fills_later:
            unfilled, self._unfilled = self._unfilled, []
            for request, arguments in unfilled:
                self._heap.request(request, *arguments)

    # To Python.

    def to_python(self, word: int) -> Any:
        if word & 3:
            return words.int_of(word) if word & 1 else words.float_of(word)
        heap, tag = self._heap, words.tag_of(word)
        for known in (heap.originals, self.exported):
            if word in known:
                return known[word]
        if tag == C.TAG_FOREIGN:
            return ctypes.cast(word >> 16, ctypes.py_object).value
        if tag == C.TAG_STR:
            return heap.text(word)
        if tag == C.TAG_INT:
            low, high = heap.read(word >> 16, 2)
            return words.signed(high) << 64 | low
        if tag == C.TAG_FLOAT:
            return words.float_from(*heap.read(word >> 16, 1))
        value = self.exported[word] = self._new_value(word, heap.by_tag[tag])
        self.imported[id(value)] = value, word
        return value

    def _values(self, some: Sequence[int]) -> list[Any]:
        top = 1 << 63
        return [word >> 1 if word & 1 and word < top else self.to_python(word) for word in some]

    def _new_value(self, word: int, native: NativeClass) -> Any:
        heap, cls, address = self._heap, native.cls, word >> 16
        if cls is range:
            return range(*map(words.signed, heap.read(address, 3)))
        if cls is slice:
            return slice(*self._values(heap.read(address, 3)))
        if issubclass(cls, tuple):
            return tuple.__new__(cls, self._items(word))
        if cls in (set, frozenset):
            return self._set(word, cls)
        if rebuild := stand_in_hook(cls, "_export"):
            return rebuild(self._attributes(word, native))
        if words.tag_of(word) in (C.TAG_ITERATOR, C.TAG_GENERATOR):
            return self._iterator(word)
        is_built_in_callable = native.member("__call__") and self._program.is_library(cls.__module__)
        return self._callable(word) if is_built_in_callable else self._instance(word, native)

    def _items(self, word: int) -> list[Any]:
        sizes, items = self._heap.read(word >> 16, 2)
        return self._values(self._heap.read(items, sizes & _LOW_HALF))

    def _set(self, word: int, cls: type) -> Any:
        _, masks, table = self._heap.read(word >> 16, 3)
        members = self._values([key for key in self._heap.read(table, 2 * (masks & _LOW_HALF) + 2)[::2] if key])
        if list(made := cls(members)) != members and not self._is_for_canonical:
            raise Bailout("crossing:a set, whose order would change,")
        return made

    def _instance(self, word: int, native: NativeClass) -> Any:
        heap, cls = self._heap, native.cls
        if not self._takes_games and issubclass(cls, Game if self._is_for_canonical else Game | Player):
            raise Bailout(f"crossing:a {'game' if issubclass(cls, Game) else 'player'}, or what refers to one,")
        built_in: Any = next(base for base in cls.__mro__ if not isinstance(base.__new__, FunctionType))
        value = self.exported[word] = built_in.__new__(cls)
        if isinstance(value, list):
            list.extend(value, self._items(word))
        elif isinstance(value, dict):
            sizes, _, entries = heap.read(word >> 16, 3)
            table = heap.read(entries, 2 * (sizes >> 32))
            for key, held in zip(table[::2], table[1::2], strict=True):
                if key:
                    value[self.to_python(key)] = self.to_python(held)
        for name, held in self._attributes(word, native).items() if native.has_slots else ():
            force_attribute(value, "args" if name == "_args" and isinstance(value, BaseException) else name, held)
        if isinstance(value, BaseException) and not heap.read(word >> 16, native.words)[native.slots.get("_args", 0)]:
            raise Bailout("error")
        return value

    def _attributes(self, word: int, native: NativeClass) -> dict[str, Any]:
        slots = self._heap.read(word >> 16, native.words)
        if self._is_for_canonical and issubclass(native.cls, Player):
            return {"name": self.to_python(slots[native.slots["name"]])}
        extra: dict[str, Any] = self.to_python(slots[native.first_slot]) if slots[native.first_slot] else {}
        if native.cls is Record:
            return extra | {"_source": self.to_python(slots[native.slots["_source"]])}
        found = {
            name.removeprefix(cache_slot("")): self.to_python(slots[at])
            for name, at in native.slots.items()
            if slots[at]
        }
        later = found.keys() - native.initialised
        from_class = {name for name in later & native.class_values.keys() if found[name] is native.class_values[name]}
        is_unsure = len(later - from_class) + len(extra) > 1 or native.stored & from_class
        if self._is_for_canonical and native.is_designers and is_unsure:
            raise Bailout(f"attribute order:{native.cls.__name__}")
        return {name: held for name, held in found.items() if name not in from_class} | extra

    def _iterator(self, word: int) -> Iterator[Any]:
        while (item := self._heap.request("next", word)) != C.TAG_CELL:
            yield self.to_python(item)

    def _callable(self, word: int) -> Callable[..., Any]:
        def call(*arguments: object) -> Any:
            return self.to_python(self._heap.request("call", word, *map(self.to_native, arguments)))

        return call


def is_proxy(exported: object) -> bool:
    """Return whether something that has left native code only leads back to it: an iterator or a function."""
    return isinstance(exported, GeneratorType | FunctionType)


def is_mutable(value: object) -> bool:
    is_frozen = getattr(getattr(value, "__dataclass_params__", None), "frozen", False)
    return not is_frozen and not isinstance(value, _UNCHANGING)


def contents_of(value: Any) -> list[object]:
    """Return all that a container, a cell or an instance holds directly, by which a change can be told."""
    if isinstance(value, CellType):
        try:
            return [value.cell_contents]
        except ValueError:
            return []
    items = [*value, *value.values()] if isinstance(value, dict) else [*value] if isinstance(value, _CONTAINERS) else []
    held = {} if type(value) in _CONTAINERS else attributes_of(value)
    return items + [item for name, item in held.items() if not name.startswith(cache_slot(""))]


def has_changed(value: object, before: list[object]) -> bool:
    now = contents_of(value)
    is_same = _has_same_items if stand_in_hook(type(value), "_import") else operator.is_
    return len(now) != len(before) or not all(map(is_same, now, before))


def _has_same_items(one: Any, other: Any) -> bool:
    """Compare two values item by item, as a stand-in's attributes are made anew each time that they are read."""
    if not (isinstance(one, list | tuple) and isinstance(other, list | tuple)):
        return one is other or (type(one) is type(other) is str and one == other)
    return len(one) == len(other) and all(map(_has_same_items, one, other))
