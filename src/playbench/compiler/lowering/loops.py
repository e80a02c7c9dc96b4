"""Lowering loops. A `range`, `zip`, `enumerate` or generator expression that is looped over at once is never made."""

import ast
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeAlias

from playbench.compiler.lookups import LookupSite
from playbench.compiler.lowering.builder import UNKNOWN, Value
from playbench.compiler.lowering.expressions import Expressions, Item

Cursor: TypeAlias = Callable[[str], Item]
"""Writes the code that takes the next item, or else goes to the label that it is given."""


class Loops(Expressions):
    def start_loop(self, iterable: ast.expr, target: ast.expr | None = None) -> AbstractContextManager[Item]:
        """Work out an iterable now. Return what will write the loop around the body of a `with`, and give the item."""
        if isinstance(iterable, ast.GeneratorExp) and self.can_inline(iterable):
            first = iterable.generators[0]
            return self._generated(iterable, self.start_loop(first.iter, first.target))
        is_unpacked = (
            isinstance(target, ast.Tuple)
            and len(target.elts) == 2
            and not any(isinstance(one, ast.Starred) for one in target.elts)
        )
        return self._loop_over(self._cursor(iterable, is_unpacked))

    def can_inline(self, node: ast.GeneratorExp) -> bool:
        """A StopIteration that leaves a generator becomes a RuntimeError. That matters only to code that catches it."""
        return not self.definition.mentions_stop_iteration or not any(
            isinstance(one, ast.Call) for one in ast.walk(node)
        )

    @contextmanager
    def _generated(self, node: ast.GeneratorExp, first_loop: AbstractContextManager[Item]) -> Iterator[Item]:
        outer = self.scopes.copy()
        with self.comprehension(node.generators, first_loop):
            item, inner = self.item(node.elt), self.scopes
            self.scopes = outer
            try:
                yield item
            finally:
                self.scopes = inner

    @contextmanager
    def _loop_over(self, advance: Cursor) -> Iterator[Item]:
        done = self.name("done")
        with self.block("for (;;)"):
            yield advance(done)
        self.place(done)

    def _cursor(self, node: ast.expr, is_unpacked: bool = False) -> Cursor:
        match node:
            case ast.Call(ast.Attribute(mapping, "keys" | "values" | "items" as view) as method, [], []):
                is_inherited = isinstance(mapping, ast.Call) and self.known(mapping.func) is super
                if self.known(method) is UNKNOWN and not is_inherited and (is_unpacked or view != "items"):
                    return self._view(self.value(mapping), view)
        if isinstance(node, ast.Call) and not any(isinstance(one, ast.Starred) for one in node.args):
            function, arguments = self.known(node.func), node.args
            keywords = {one.arg: one.value for one in node.keywords}
            if function is range and 1 <= len(arguments) <= 3 and not keywords:
                return self._range(arguments)
            if function is enumerate and (len(arguments), [*keywords]) in ((1, []), (2, []), (1, ["start"])):
                return self._enumerate(*arguments, *keywords.values())
            is_strict = self.known(keywords["strict"]) if "strict" in keywords else False
            if function is zip and arguments and keywords.keys() <= {"strict"} and isinstance(is_strict, bool):
                return self._zip([self._cursor(argument) for argument in arguments], is_strict)
        return self._items(self.temporary(f"iterate({self.iterable(node).code})").code)

    def _items(self, source: str) -> Cursor:
        position = self.temporary("0", c_type="I").code

        def advance(done: str) -> Item:
            item = self.declare("item")
            self.emit(f"NEXT({item}, {source}, {position}, {done});")
            return Value(item)

        return advance

    def _view(self, mapping: Value, view: str) -> Cursor:
        """For a loop over `mapping.keys()` or the like, which reads the entries of a dict directly."""
        method, code = self.dispatch(LookupSite("call", view, mapping.cls)), mapping.code
        is_dict = self.temporary(f"{self.program.lookups.member_test(dict, view)}({code})", c_type="int").code
        source = self.temporary(f"{is_dict} ? {code} : to_iterator({method}({code}))").code
        changes = self.temporary(f"{is_dict} ? AS(Dict, {source})->changes : 0", c_type="uint32_t").code
        position = self.temporary("0", c_type="I").code

        def advance(done: str) -> Item:
            entry, key, value = self.declare("entry", "DictEntry *"), self.declare("key"), self.declare("value")
            with self.block(f"if (LIKELY({is_dict}))"):
                self.emit(f"NEXT_ENTRY({entry}, {source}, {position}, {changes}, {done});")
                self.emit(f"{key} = {entry}->key, {value} = {entry}->value;")
            with self.block("else"):
                self.emit(f"if (!({key} = {value} = next_slow({source}))) goto {done};")
                if view == "items":
                    self.emit(
                        f"{value} = unpack_slow({key}, 2), {key} = ITEMS({value})[0], {value} = ITEMS({value})[1];"
                    )
            return [Value(key), Value(value)] if view == "items" else Value(key if view == "keys" else value)

        return advance

    def _range(self, arguments: list[ast.expr]) -> Cursor:
        values = [self.value(argument).code for argument in arguments]
        bounds = [self.temporary(f"as_index({value})", c_type="I").code for value in values]
        if len(bounds) == 1:
            bounds.insert(0, self.temporary("0", c_type="I").code)
        number, stop, step = (*bounds, "1")[:3]
        if step != "1":
            self.emit(f"if (!{step}) throw_error(VALUE_ERROR);")
        known_stop = self.known(arguments[min(1, len(arguments) - 1)])
        may_be_endless = self.definition.is_designers and not (type(known_stop) is int and abs(known_stop) < 1000)

        def advance(done: str) -> Item:
            self.emit(f"if ({step} > 0 ? {number} >= {stop} : {number} <= {stop}) goto {done};")
            if may_be_endless:
                self.emit(f"if (!({number} & 0xfff) && {number}) check_time();")
            item = self.temporary(f"INT({number})")
            self.emit(f"{number} += {step};")
            return item

        return advance

    def _enumerate(self, iterable: ast.expr, start: ast.expr | None = None) -> Cursor:
        inner = self._cursor(iterable)
        count = self.temporary(f"as_index({self.value(start).code})" if start else "0", c_type="I").code
        if start:
            self.emit(f'if ({count} >> 61 > 0) bail("big number");')

        def advance(done: str) -> Item:
            item = inner(done)
            return [self.temporary(f"INT({count}++)"), item]

        return advance

    def _zip(self, cursors: list[Cursor], is_strict: bool) -> Cursor:
        def advance(done: str) -> Item:
            if not is_strict:
                return [cursor(done) for cursor in cursors]
            ended, uneven, even = self.name("ended"), self.name("uneven"), self.name("even")
            items = [cursors[0](ended), *[cursor(uneven) for cursor in cursors[1:]]]
            self.emit(f"goto {even};")
            self.place(ended)
            for cursor in cursors[1:]:
                cursor(also_ended := self.name("ended"))
                self.emit(f"goto {uneven};")
                self.place(also_ended)
            self.emit(f"goto {done};")
            self.place(uneven)
            self.emit("throw_error(VALUE_ERROR);")
            self.place(even)
            return items

        return advance
