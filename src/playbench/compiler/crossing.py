"""Values crossing between Python and native code. Each is copied, or stays behind with a handle standing for it."""

import ctypes
import enum
import operator
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import CellType
from typing import Any, Final, Protocol

from playbench.compiler import words
from playbench.compiler.classes import NativeClass, attributes_of, stand_in_hook
from playbench.compiler.fallbacks import Bailout
from playbench.compiler.library.registry import Memo, is_pure
from playbench.compiler.program import Closure, Foreign, Program
from playbench.compiler.words import C
from playbench.core.attributes import force_attribute
from playbench.core.game import Game
from playbench.core.player import Player
from playbench.core.record import Record

_SINGLETONS: Final = {words.NONE: None, words.TRUE: True, words.FALSE: False, C.TAG_NOT_IMPLEMENTED: NotImplemented}
_FOREIGN_SHIFT: Final = 17


class Request(Protocol):
    def __call__(self, name: str, *arguments: int) -> int: ...


class Heap:
    """What Python knows of native memory: its strings, its handles, and the objects that have counterparts there."""

    def __init__(self, program: Program, request: Request, start: int) -> None:
        self.program = program
        self.request = request
        self.by_tag = {native.tag_value: native for native in program.classes.values()}
        self.words: dict[int, tuple[object, int]] = {}
        """The lasting counterparts of objects, by id."""
        self.originals: dict[int, object] = {}
        """The other way round, for those that native code leaves as they are."""
        self.handles: list[object] = []
        self.shared_handles = 0
        """How many of the first handles are of data that all games share."""
        self._handle_numbers: dict[int, int] = {}
        self._text_words: dict[str, int] = {}
        self._texts: dict[int, str] = {}
        self._start = start // 8
        self._memory = memoryview((ctypes.c_char * (1 << 31)).from_address(start)).cast("B").cast("Q")

    def read(self, address: int, count: int) -> list[int]:
        first = address // 8 - self._start
        return self._memory[first : first + count].tolist()

    def write(self, word: int, position: int, value: int) -> None:
        self._memory[(word >> 19) - self._start + position] = value

    def new(self, tag: int, *contents: int) -> int:
        word = self.request("allocate", tag, len(contents))
        for position, value in enumerate(contents):
            self.write(word, position, value)
        return word

    def text_word(self, text: str) -> int:
        if text not in self._text_words:
            letters = ctypes.create_string_buffer(text.encode("utf-32-le", "surrogatepass"))
            self._text_words[text] = self.request("text", ctypes.addressof(letters), len(text))
        return self._text_words[text]

    def text(self, word: int) -> str:
        if word not in self._texts:
            address = self.request("letters", word)
            length = ctypes.c_uint32.from_address(address + 8).value
            self._texts[word] = ctypes.string_at(address + 12, 4 * length).decode("utf-32-le", "surrogatepass")
        return self._texts[word]

    def handle(self, value: object) -> int:
        if id(value) not in self._handle_numbers:
            self._handle_numbers[id(value)] = len(self.handles)
            self.handles.append(value)
        flag = C.FOREIGN_PURE if callable(value) and is_pure(value) else 0
        return int(self._handle_numbers[id(value)] << _FOREIGN_SHIFT | flag | C.TAG_FOREIGN)

    def is_handle_shared(self, value: object) -> bool:
        return self._handle_numbers[id(value)] < self.shared_handles


class Crossing:
    """One exchange of values, within which aliases are kept. Native code collects no garbage while it lasts."""

    def __init__(self, heap: Heap, *, takes_games: bool = True, minds_order: bool = False) -> None:
        """Unless it `takes_games`, a game or a player may not leave native code: the copy would be too costly.

        If it `minds_order`, only what `canonical` reads is copied of a player, and attributes come in their true order.
        """
        self.imported: dict[int, tuple[object, int]] = {}
        self.exported: dict[int, Any] = {}
        self._heap = heap
        self._program = heap.program
        self._takes_games = takes_games
        self._minds_order = minds_order
        self._fills_later = False
        self._unfilled: list[tuple[str, list[int]]] = []
        """Dicts and sets are filled last, as their keys must be whole before they are hashed."""

    # From Python.

    def to_native(self, value: object) -> int:
        word = self._word(value)
        self._fill_hashed()
        return word

    @contextmanager
    def filling_later(self) -> Iterator[None]:
        """Leave dicts and sets empty until the end of the `with`."""
        self._fills_later = True
        yield
        self._fills_later = False
        self._fill_hashed()

    def refill(self, word: int, value: object) -> None:
        """Make a native list, dict, set or instance hold what its changed counterpart does."""
        self._fill(word, value, self._heap.by_tag[word & 0xFFFF])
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
            if value not in words.WIDE_INTS:
                raise Bailout("big number")
            return heap.new(C.TAG_INT, value & words.WORD_MASK, value >> 64 & words.WORD_MASK)
        if cls is float:
            if value != value:
                raise Bailout("nan")
            return words.float_word(value) or heap.new(C.TAG_FLOAT, words.bits_of(value))
        if known := self.imported.get(id(value)) or heap.words.get(id(value)):
            return known[1]
        return self._new_word(value)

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
        native = program.classes.get(cls)
        if native is None or not (native.has_slots or isinstance(value, list | tuple | dict | set | frozenset)):
            return heap.handle(value)
        if isinstance(value, tuple):
            return self._note(value, heap.request("tuple", native.tag_value, *map(self._word, value)))
        word = self._note(value, heap.request("allocate", native.tag_value, max(native.words, C.DICT_WORDS)))
        if native.is_enum:
            self._keep(value, word)
        self._fill(word, value, native)
        return word

    def _note(self, value: object, word: int) -> int:
        self.imported[id(value)] = value, word
        return word

    def _keep(self, value: object, word: int) -> int:
        """Make a counterpart last, for a value that is compared by identity."""
        self._heap.words[id(value)] = value, word
        self._heap.originals[word] = value
        self._heap.request("keep", word)
        return word

    def _class(self, cls: type) -> int:
        heap, native = self._heap, self._program.classes.get(cls)
        word = self._keep(cls, heap.new(C.TAG_CLASS, heap.handle(cls), 0, 0, native.tag_value if native else 0))
        if cls in self._program.constructors:
            maker, initialiser = self._program.constructors[cls]
            is_method = isinstance(maker, tuple)
            heap.write(word, 1, heap.new(C.TAG_METHOD, *map(self._word, maker)) if is_method else self._word(maker))  # type: ignore[call-overload]
            heap.write(word, 2, self._word(initialiser) if initialiser else 0)
        return word

    def _function(self, value: object, closure: Closure) -> int:
        heap, original = self._heap, closure.original
        cells = dict(zip(original.__code__.co_freevars, original.__closure__ or (), strict=True))
        free = [cells[name] for name in closure.function.definition.free]
        word = heap.request("function", self._program.codes[closure.function], 0, 0, *[0] * len(free))
        self._keep(value, word)
        for position, held in enumerate((original.__defaults__, original.__kwdefaults__), 1):
            heap.write(word, position, self._word(held) if held else 0)
        for position, cell in enumerate(free, 3):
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
            heap.write(
                word,
                C.SLOT_HASH,
                heap.new(C.TAG_INT, hash(value) & words.WORD_MASK, -(hash(value) < 0) & words.WORD_MASK),
            )
        if isinstance(value, enum.Enum):
            heap.write(word, C.SLOT_VALUE, self._word(value.value))
        extra = vars(value) if isinstance(value, Record) else held
        heap.write(word, native.first_slot + C.SLOT_EXTRA, self._word(extra) if extra or native.cls is Record else 0)

    def _table_of(self, members: set[Any] | frozenset[Any]) -> list[int]:
        """Return the key and the hash at each place of a set's table, as `PySetObject` lays it out."""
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
        if word & 1:
            return words.int_of(word)
        if word & 2:
            return words.float_of(word)
        heap, tag = self._heap, word & 0xFFFF
        if tag == C.TAG_STR:
            return heap.text(word)
        if tag == C.TAG_FOREIGN:
            return heap.handles[word >> _FOREIGN_SHIFT]
        for known in (_SINGLETONS, heap.originals, self.exported):
            if word in known:
                return known[word]
        if tag == C.TAG_INT:
            low, high = heap.read(word >> 16, 2)
            return (high - (high >> 63 << 64)) << 64 | low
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
            return range(*(number - (number >> 63 << 64) for number in heap.read(address, 3)))
        if cls is slice:
            return slice(*self._values(heap.read(address, 3)))
        if issubclass(cls, tuple):
            return tuple.__new__(cls, self._items(word))
        if cls in (set, frozenset):
            sizes, masks, table = heap.read(address, 3)
            members = self._values([key for key in heap.read(table, 2 * (masks & 0xFFFFFFFF) + 2)[::2] if key])
            made = cls(members)
            if not self._minds_order and list(made) != members:
                raise Bailout("crossing:a set")
            return made
        if native.has_slots or cls in (list, dict):
            return self._instance(word, native)
        if word & 0xFFFF in (C.TAG_ITERATOR, C.TAG_GENERATOR):
            return self._iterator(word)
        return self._callable(word)

    def _items(self, word: int) -> list[Any]:
        sizes, items = self._heap.read(word >> 16, 2)
        return self._values(self._heap.read(items, sizes & 0xFFFFFFFF)) if items else []

    def _instance(self, word: int, native: NativeClass) -> Any:
        heap, cls = self._heap, native.cls
        if (
            not self._takes_games
            and issubclass(cls, Game | Player)
            and not (self._minds_order and issubclass(cls, Player))
        ):
            raise Bailout(f"crossing:a {'game' if issubclass(cls, Game) else 'player'}, or what refers to one,")
        if (
            hasattr(stand_in_hook(cls, "_import"), "__call__")
            and not issubclass(cls, dict)
            or stand_in_hook(cls, "_export")
        ):  # noqa: B004
            rebuild = stand_in_hook(cls, "_export")
            return rebuild(self._attributes(word, native)) if rebuild else self._callable(word)
        base: Any = next(
            base
            for base in cls.__mro__
            if not base.__flags__ & 1 << 9 or base.__module__ == "collections" and "__new__" in vars(base)
        )
        value = self.exported[word] = base.__new__(cls)
        if isinstance(value, list):
            list.extend(value, self._items(word))
        elif isinstance(value, dict):
            sizes, _, entries = heap.read(word >> 16, 3)
            table = heap.read(entries, 3 * (sizes >> 32)) if entries else []
            for key, held in zip(table[::3], table[1::3], strict=True):
                if key:
                    value[self.to_python(key)] = self.to_python(held)
        for name, held in self._attributes(word, native).items() if native.has_slots else ():
            force_attribute(value, "args" if name == "_args" and isinstance(value, BaseException) else name, held)
        return value

    def _attributes(self, word: int, native: NativeClass) -> dict[str, Any]:
        slots = self._heap.read(word >> 16, native.words)
        extra = self.to_python(slots[native.first_slot]) if slots[native.first_slot] else {}
        if native.cls is Record:
            return extra | {"_source": self.to_python(slots[native.slots["_source"]])}
        if self._minds_order and issubclass(native.cls, Player):
            return {"name": self.to_python(slots[native.slots["name"]])}
        found = {
            name: self.to_python(slots[at])
            for name, at in native.slots.items()
            if slots[at] and at < native.lasting_words
        }
        unsure = [
            name
            for name in native.class_values
            if name not in native.initialised and found[name] is native.class_values[name]
        ]
        late = found.keys() - native.initialised - set(unsure)
        if (
            self._minds_order
            and native.is_designers
            and (len(late) + len(extra) > 1 or native.stored.intersection(unsure))
        ):
            raise Bailout(f"attribute order:{native.cls.__name__}")
        return {name: held for name, held in found.items() if name not in unsure} | extra

    def _iterator(self, word: int) -> Iterator[Any]:
        while (item := self._heap.request("next", word)) != C.TAG_CELL:
            yield self.to_python(item)

    def _callable(self, word: int) -> Callable[..., Any]:
        def call(*arguments: object) -> Any:
            return self.to_python(self._heap.request("call", word, *map(self.to_native, arguments)))

        return call


def contents_of(value: Any) -> list[object]:
    """Return all that a list, dict, set, cell or instance holds directly, by which a change can be told."""
    if isinstance(value, CellType):
        try:
            return [value.cell_contents]
        except ValueError:
            return []
    items = (
        [*value, *value.values()]
        if isinstance(value, dict)
        else list(value)
        if isinstance(value, list | tuple | set | frozenset)
        else []
    )
    return items if type(value) in (list, tuple, dict, set, frozenset) else items + list(attributes_of(value).values())


def has_changed(value: object, before: list[object]) -> bool:
    now = contents_of(value)
    return len(now) != len(before) or not all(map(_is_same, now, before))


def _is_same(one: object, other: object) -> bool:
    """A stand-in's attributes are made anew each time that they are read."""
    if one is other:
        return True
    return (
        type(one) is type(other)
        and isinstance(one, list | tuple)
        and len(one) == len(other)
        and all(map(operator.is_, one, other))
    )  # type: ignore[arg-type, call-overload]


def is_mutable(value: object) -> bool:
    if isinstance(value, list | dict | set | CellType):
        return True
    is_frozen = getattr(getattr(value, "__dataclass_params__", None), "frozen", False)
    return not (is_frozen or isinstance(value, tuple | frozenset | Record | enum.Enum | type) or callable(value))


def references(holder: list[Any], position: int) -> int:
    """Return how many references there are to an item, besides the list's."""
    return sys.getrefcount(holder[position]) - 2
