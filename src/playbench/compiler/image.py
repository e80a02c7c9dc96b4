"""The data that a program starts with: its constants, its classes and what all games share.

None of it is in the C source, so one build serves any workbook and any parameters. It must not change, since Python
has its own copy, which plays the games that bail out. So it is watched on both sides.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Final

from playbench.compiler import words
from playbench.compiler.classes import NativeClass
from playbench.compiler.crossing import Crossing, Heap, contents_of, has_changed, is_mutable
from playbench.compiler.library.registry import Memo
from playbench.compiler.program import RUNTIME_ERRORS
from playbench.compiler.source import is_playbench
from playbench.compiler.words import C

_MEMBER_KINDS: Final = {"method": C.MEMBER_METHOD, "property": C.MEMBER_PROPERTY}


class Image:
    def __init__(self, heap: Heap, shared: Mapping[str, object], uncopied: Iterable[object]) -> None:
        """Copy it all into a heap that has just been reset."""
        self._heap = heap
        self._crossing = Crossing(heap)
        self._crossing.unique = set()
        self._watched: list[tuple[object, list[object], str]] = []
        self._names: dict[int, str] = {}
        program = heap.program
        for text in program.texts:  # which gives them the numbers that the C source has for them
            heap.text_word(text)
        names = {id(value): f"the global {name}" for (_, name), (_, value) in program.assumptions.items()}
        with self._crossing.filling_later():  # hashing a key may run the program's own methods
            constants = [self._take(value, names.get(id(value), "a default value")) for value in program.constants]
            heap.request("constants", *constants)
            for native in program.classes.values():
                self._define(native)
            heap.request("errors", *map(self._crossing.to_native, RUNTIME_ERRORS))
            for name, value in shared.items():
                self._take(value, name)
        self._rank_tuples()
        heap.request("watch", *self._names)
        heap.request("share", *(heap.words[id(value)][1] for value in uncopied if id(value) in heap.words))
        heap.shared_handles = set(heap.handles)

    def find_change(self) -> str:
        """Return the name of something that has changed, if anything has."""
        natively = self._names.get(self._heap.request("find_change"))
        in_python = (name for value, before, name in self._watched if has_changed(value, before))
        return natively or self._heap.program.broken_assumption() or next(in_python, "")

    def _take(self, value: object, name: str) -> int:
        """Copy a value for good, and watch it under a name."""
        word, heap = self._crossing.to_native(value), self._heap
        new, self._crossing.imported = self._crossing.imported, {}
        if not new:
            return word
        heap.words |= new
        heap.originals |= {counterpart: original for original, counterpart in new.values()}
        heap.request("keep", *(counterpart for _, counterpart in new.values()))
        caches = _reachable_values([original for original, _ in new.values() if _keeps_cache(original)], new)
        for key, (original, counterpart) in new.items():
            if key not in caches and is_mutable(original):
                self._names[counterpart] = name
                self._watched.append((original, contents_of(original), name))
        return word

    def _rank_tuples(self) -> None:
        """Put the tuples of each class in order now, so that comparing two is as quick as comparing numbers."""
        by_class: defaultdict[type, list[Any]] = defaultdict(list)
        for value in self._crossing.unique or ():
            if isinstance(value, tuple) and all(type(item) in (int, str) for item in value):
                by_class[type(value)].append(value)
        for cls, values in by_class.items():
            if all(getattr(cls, name) is getattr(tuple, name) for name in ("__lt__", "__le__", "__gt__", "__ge__")):
                [(shape, _)] = Counter(map(_shape, values)).most_common(1)
                ranked = sorted(value for value in values if _shape(value) == shape)
                known = self._heap.words
                self._heap.request("rank", *(known[id(value)][1] for value in ranked if id(value) in known))

    def _define(self, native: NativeClass) -> None:
        """Fill in a class's `Type`."""
        heap, exposed = self._heap, self._heap.program.lookups.exposed[native]
        class_value = self._crossing.to_native(native.cls)

        def take(name: str, value: object) -> int:
            return self._take(value, f"{native.cls.__name__}.{name}")

        blank = heap.new(0, *[0] * native.words) if native.has_slots else 0
        for name, value in native.class_values.items():
            heap.write(blank, native.slots[name], take(name, value))
        members = dict.fromkeys(native.names, self._member(C.MEMBER_UNTRANSLATED, words.NONE, words.NONE))
        for name, member in exposed.items():
            value = take(name, member.value)
            if member.kind == "classmethod":
                value = heap.new(C.TAG_METHOD, value, class_value)
            members[name] = self._member(
                _MEMBER_KINDS.get(member.kind, C.MEMBER_VALUE), value, take(name, member.setter)
            )
        slots = {name: words.int_word(position) for name, position in native.slots.items()}
        tables = [self._table(slots), self._table(members)] if native.is_looked_up_natively else [0, 0]
        numbers = (native.words, native.first_slot & words.WORD_MASK, native.flags, native.lasting_words)
        heap.request("define_type", native.tag_value, class_value, *tables, blank, *numbers)
        for name in [*dict(native.special_methods()), *exposed.keys() & {"__items__", "__uncopied__"}]:
            heap.request("special", native.tag_value, heap.text_word(name), take(name, exposed[name].value))

    def _member(self, kind: int, value: int, setter: int) -> int:
        return self._heap.request("tuple", C.TAG_TUPLE, words.int_word(kind), value, setter)

    def _table(self, entries: dict[str, int]) -> int:
        heap = self._heap
        table = heap.new(C.TAG_DICT, *[0] * C.DICT_WORDS)
        heap.request(
            "fill_dict", table, *(word for name, entry in entries.items() for word in (heap.text_word(name), entry))
        )
        return table


def _shape(items: tuple[object, ...]) -> tuple[type, ...]:
    return tuple(map(type, items))


def _keeps_cache(value: object) -> bool:
    """Return whether an object changes only to remember results, as a board's routes do."""
    cls = type(value)
    return cls is Memo or (is_playbench(cls.__module__) and hasattr(cls, "_is_unchanging"))


def _reachable_values(roots: list[object], among: Mapping[int, object]) -> set[int]:
    found: set[int] = set()
    while roots:
        value = roots.pop()
        if id(value) in among and id(value) not in found:
            found.add(id(value))
            roots += contents_of(value)
    return found
