"""Lowering expressions, conditions and assignments to targets. Each operation gets a line, in Python's order."""

import ast
import enum
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Final, TypeAlias

from playbench.compiler.fallbacks import UntranslatableError
from playbench.compiler.functions import c_array, nested_codes, target_names
from playbench.compiler.lookups import LookupSite
from playbench.compiler.lowering.builder import UNKNOWN, Builder, Value

Item: TypeAlias = "Value | list[Item]"
"""A value, or the parts of a tuple that need not be made if it is unpacked at once."""

OPERATORS: Final = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.MatMult: "matmul",
}
_UNARY: Final = {ast.USub: "op_neg", ast.UAdd: "positive", ast.Invert: "invert"}
_COMPARISONS: Final = {ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.Eq: "eq", ast.NotEq: "ne"}
_CONVERSIONS: Final = {ord("s"): "to_str", ord("r"): "to_repr"}


class Expressions(Builder, ABC):
    @abstractmethod
    def call(self, node: ast.Call) -> Value: ...

    @abstractmethod
    def inherited_attribute(self, name: str) -> Value: ...

    @abstractmethod
    def closure(self, node: ast.FunctionDef | ast.Lambda | ast.GeneratorExp) -> Value: ...

    @abstractmethod
    def start_loop(self, iterable: ast.expr, target: ast.expr | None = None) -> AbstractContextManager[Item]: ...

    @abstractmethod
    def yield_value(self, value: Value) -> None: ...

    def value(self, node: ast.expr) -> Value:
        if (known := self.known(node)) is not UNKNOWN:
            return self.constant(known)
        match node:
            case ast.Name(name):
                if (variable := self.variable(name)) is None:
                    raise UntranslatableError("error")
                return self.read(name, variable)
            case ast.Attribute(ast.Call(function, []), name) if self.known(function) is super:
                return self.inherited_attribute(name)
            case ast.Attribute(holder, name):
                return self.attribute(self.value(holder), name)
            case ast.Subscript(container, ast.Slice() as part):
                return self.temporary(f"get_slice({self.value(container).code}, {self._slice_parts(part)})")
            case ast.Subscript(container, key):
                return self.temporary(
                    f"get_{self.access(node)}({self.only_read(container).code}, {self.value(key).code})"
                )
            case ast.Slice():
                return self.temporary(f"new_slice({self._slice_parts(node)})")
            case ast.Call():
                return self.call(node)
            case ast.BinOp(left, operator, right):
                return self.temporary(f"{self.operation(node)}({self.value(left).code}, {self.value(right).code})")
            case ast.UnaryOp(ast.Not()):
                return self.temporary(f"BOOL({self.test(node)})", bool)
            case ast.UnaryOp(operator, operand):
                return self.temporary(f"{_UNARY[type(operator)]}({self.value(operand).code})")
            case ast.BoolOp():
                return self._short_circuit(node)
            case ast.Compare():
                return self._comparison(node, is_condition=False)
            case ast.IfExp(condition, yes, no):
                return self._conditional(condition, yes, no)
            case ast.NamedExpr(target, assigned):
                value = self.value(assigned)
                self.write(target.id, value)
                return value
            case ast.JoinedStr(parts):
                texts = [self._formatted(part).code for part in parts]
                return (
                    Value(texts[0], str) if len(texts) == 1 else self.temporary(f"concatenate({c_array(texts)})", str)
                )
            case ast.Lambda() | ast.GeneratorExp():
                return self.closure(node)
            case ast.Yield(yielded):
                self.yield_value(self.value(yielded) if yielded else self.constant(None))
                return self.constant(None)
        return self._container(node)

    def operation(self, node: ast.BinOp | ast.AugAssign) -> str:
        """Return the C function for an operator. Either of its forms is right, but each is quick for other numbers."""
        name, is_in_place = OPERATORS[type(node.op)], isinstance(node, ast.AugAssign)
        is_for_floats = name in ("add", "sub", "mul", "truediv") and self.guesses.is_float(node)
        return f"{'float' if is_for_floats else 'op'}_{'i' * is_in_place}{name}"

    def access(self, node: ast.Subscript) -> str:
        """Return how the C functions that get and set an item end. Both pairs are right for any container."""
        return "by_key" if isinstance(self.known(node.slice), str) or self.guesses.is_dict(node.value) else "item"

    def only_read(self, node: ast.expr) -> Value:
        """Like `value`, for a container that is only looked into. A literal of constants need not be made anew."""
        if isinstance(node, ast.List | ast.Dict):
            parts = node.elts if isinstance(node, ast.List) else [*node.keys, *node.values]
            known = [self.known(part) if part else UNKNOWN for part in parts]
            if all(type(one) in (int, float, str, bool) or isinstance(one, enum.Enum) for one in known):
                half = len(known) // 2
                return self.constant(
                    known if isinstance(node, ast.List) else dict(zip(known[:half], known[half:], strict=True))
                )
        return self.value(node)

    def item(self, node: ast.expr) -> Item:
        if isinstance(node, ast.Tuple) and not any(isinstance(part, ast.Starred) for part in node.elts):
            return [self.held(self.item(part)) for part in node.elts]
        return self.value(node)

    def held(self, item: Item) -> Item:
        """Return an item that no assignment can change."""
        return self.temporary(item.code, item.cls) if isinstance(item, Value) else item

    def whole(self, item: Item) -> Value:
        if isinstance(item, Value):
            return item
        return self.temporary(f"sequence_of(TAG_TUPLE, {c_array([self.whole(part).code for part in item])})", tuple)

    def attribute(self, holder: Value, name: str) -> Value:
        if name in ("__class__", "__dict__"):
            return self.temporary(f"{'class_of' if name == '__class__' else 'instance_dict'}({holder.code})")
        return self.temporary(f"{self.dispatch(LookupSite('get', name, holder.cls))}({holder.code})")

    def dispatch(self, site: LookupSite) -> str:
        name = self.program.lookups.dispatcher(site)
        self.function.callees.add(name)
        return name

    # Conditions.

    def test(self, node: ast.expr) -> str:
        """Return a C expression, 0 or 1, for the truth of an expression. It must be used at once, and only once."""
        known = self.known(node)
        if known is None or type(known) in (bool, int, str):
            return str(int(bool(known)))
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return {"0": "1", "1": "0"}.get(inner := self.test(operand), f"!({inner})")
            case ast.Compare(left, [ast.Is() | ast.IsNot() as relation], [ast.Constant(None)]) if (
                self.known(left) is not UNKNOWN
            ):
                return str(int((self.known(left) is None) == isinstance(relation, ast.Is)))
            case ast.Compare():
                return self._comparison(node, is_condition=True).code
            case ast.BoolOp(operator, [first, *rest]):
                condition = self.test(first)
                if condition == str(int(isinstance(operator, ast.Or))):
                    return condition
                holds = self.temporary(condition, c_type="int").code
                with ExitStack() as blocks:
                    for operand in rest:
                        blocks.enter_context(self.block(f"if ({'!' * isinstance(operator, ast.Or)}{holds})"))
                        self.emit(f"{holds} = {self.test(operand)};")
                return holds
        return self.truth(self.value(node))

    def truth(self, value: Value) -> str:
        return f"({value.code} != FALSE)" if value.cls is bool else f"truth({value.code})"

    def _short_circuit(self, node: ast.BoolOp) -> Value:
        result = self.temporary(self.value(node.values[0]).code)
        with ExitStack() as blocks:
            for operand in node.values[1:]:
                blocks.enter_context(self.block(f"if ({'!' * isinstance(node.op, ast.Or)}truth({result.code}))"))
                self.emit(f"{result.code} = {self.value(operand).code};")
        return result

    def _conditional(self, condition: ast.expr, yes: ast.expr, no: ast.expr) -> Value:
        if (test := self.test(condition)) in ("0", "1"):
            return self.value(yes if test == "1" else no)
        result, classes = self.declare("t"), set()
        for head, branch in ((f"if ({test})", yes), ("else", no)):
            with self.block(head):
                value = self.value(branch)
                self.emit(f"{result} = {value.code};")
                classes.add(value.cls)
        return Value(result, classes.pop() if len(classes) == 1 else None)

    def _comparison(self, node: ast.Compare, is_condition: bool) -> Value:
        """Return a C int if it `is_condition`, and otherwise a word."""
        if len(node.ops) == 1 and (exact := self._exact_class_test(node.left, node.ops[0], node.comparators[0])):
            return Value(exact) if is_condition else self.temporary(f"BOOL({exact})", bool)
        result = self.declare("t", "int" if is_condition else "V")
        left, left_node = self.value(node.left), node.left
        with ExitStack() as blocks:
            for position, (operator, right_node) in enumerate(zip(node.ops, node.comparators, strict=True)):
                if position:
                    blocks.enter_context(self.block(f"if ({result if is_condition else f'truth({result})'})"))
                if isinstance(operator, ast.In | ast.NotIn) and len(node.ops) == 1:
                    code = "!" * isinstance(operator, ast.NotIn) + self._membership(left, right_node)
                else:
                    right = self.value(right_node)
                    if not is_condition and type(operator) in _COMPARISONS:
                        self.emit(f"{result} = op_{_COMPARISONS[type(operator)]}({left.code}, {right.code});")
                        left = right
                        continue
                    code = self._relation(operator, left, right, self.known(left_node), self.known(right_node))
                    left, left_node = right, right_node
                self.emit(f"{result} = {code if is_condition else f'BOOL({code})'};")
        return Value(result)

    def _relation(self, operator: ast.cmpop, left: Value, right: Value, known_left: object, known_right: object) -> str:
        operands = f"{left.code}, {right.code}"
        match operator:
            case ast.Is() | ast.IsNot():
                singletons = (None, True, False, NotImplemented)
                is_plain = any(known is one for known in (known_left, known_right) for one in singletons)
                is_same = f"({left.code} == {right.code})"
                if self.definition.is_designers and not is_plain:
                    is_same = f"is_identical({operands})"
                return "!" * isinstance(operator, ast.IsNot) + is_same
            case ast.In() | ast.NotIn():
                return "!" * isinstance(operator, ast.NotIn) + f"contains({right.code}, {left.code})"
            case ast.Eq() if known_right is None or type(known_right) is str:
                return f"equal_to_atom({operands})"
            case ast.Eq() | ast.NotEq() if not self.definition.is_designers or type(known_right) in (int, str):
                return f"{'equal' if isinstance(operator, ast.Eq) else 'differs'}({operands})"
        return f"is_{_COMPARISONS[type(operator)]}({operands})"

    def _membership(self, item: Value, container: ast.expr) -> str:
        if not isinstance(container, ast.Tuple | ast.List) or any(
            isinstance(one, ast.Starred) for one in container.elts
        ):
            return f"contains({self.iterable(container).code}, {item.code})"
        others = [(self.value(one), self.known(one)) for one in container.elts]
        tests = [
            f"equal_to_atom({item.code}, {other.code})" if type(known) is str else f"equal({other.code}, {item.code})"
            for other, known in others
        ]
        return f"({' || '.join(tests) or 0})"

    def _exact_class_test(self, left: ast.expr, operator: ast.cmpop, right: ast.expr) -> str:
        """Return the test for `type(x) is cls`, if that is what this is."""
        match left:
            case ast.Call(function, [argument], []) if self.known(function) is type:
                cls = self.known(right)
                if isinstance(operator, ast.Is | ast.IsNot) and isinstance(cls, type) and self.program.is_native(cls):
                    test = f"{self.program.lookups.class_test((cls,), is_exact=True)}({self.value(argument).code})"
                    return "!" * isinstance(operator, ast.IsNot) + test
        return ""

    # Text and containers.

    def _formatted(self, part: ast.expr) -> Value:
        if not isinstance(part, ast.FormattedValue):
            return self.value(part)
        code = self.value(part.value).code
        if part.conversion not in (-1, *_CONVERSIONS):
            raise UntranslatableError("syntax:!a in an f-string")

        def converted() -> str:
            return code if part.conversion == -1 else self.temporary(f"{_CONVERSIONS[part.conversion]}({code})").code

        early = converted() if sys.version_info >= (3, 13) else ""
        specification = self.value(part.format_spec).code if part.format_spec else "EMPTY_STR"
        code = early or converted()
        return self.temporary(f"format_value({code}, {specification})", str)

    def _slice_parts(self, node: ast.Slice) -> str:
        return ", ".join([self.value(part).code if part else "NONE" for part in (node.lower, node.upper, node.step)])

    def iterable(self, node: ast.expr) -> Value:
        """Like `value`, for what is only looped over or searched. There Python makes a literal a constant."""
        if isinstance(node, ast.Set) and (frozen := self._frozen_literal(node)) is not None:
            return self.constant(frozen)
        return self.value(ast.Tuple(node.elts, ast.Load()) if isinstance(node, ast.List) else node)

    def _frozen_literal(self, node: ast.Set) -> frozenset[object] | None:
        """Return the constant that Python has made of a set literal, whose order may depend on how it did so."""
        foldable = (ast.Set, ast.Tuple, ast.Constant, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Load)
        if not all(isinstance(part, foldable) for part in ast.walk(node)):
            return None
        alone = compile(f"0 in {ast.unparse(node)}", "", "eval").co_consts
        wanted = [sorted(map(repr, one)) for one in alone if type(one) is frozenset]
        constants = (constant for code in nested_codes(self.definition.code) for constant in code.co_consts)
        return next((one for one in constants if type(one) is frozenset and sorted(map(repr, one)) in wanted), None)

    def sequence(self, items: list[ast.expr], cls: type) -> Value:
        """Return a list or a tuple of some items, which may be starred."""
        plain = next((at for at, item in enumerate(items) if isinstance(item, ast.Starred)), len(items))
        first = [self.value(item).code for item in items[:plain]]
        if plain == len(items) and (first or cls is tuple):
            return self.temporary(f"sequence_of(TAG_{cls.__name__.upper()}, {c_array(first)})", cls)
        made = self.temporary("new_list()", list)
        for code in first:
            self.emit(f"list_append({made.code}, {code});")
        for item in items[plain:]:
            if isinstance(item, ast.Starred):
                self.emit(f"list_extend({made.code}, {self.value(item.value).code});")
            else:
                self.emit(f"list_append({made.code}, {self.value(item).code});")
        return made if cls is list else self.temporary(f"to_tuple({made.code})", tuple)

    def _container(self, node: ast.expr) -> Value:
        match node:
            case ast.List(items) | ast.Tuple(items):
                return self.sequence(items, list if isinstance(node, ast.List) else tuple)
            case ast.Set(items):
                if len(items) > 2 and (frozen := self._frozen_literal(node)) is not None:
                    return self.temporary(f"to_set({self.constant(frozen).code})", set)
                made = self.temporary("new_set()", set)
                for item in items:
                    add, added = ("set_update", item.value) if isinstance(item, ast.Starred) else ("set_add", item)
                    self.emit(f"{add}({made.code}, {self.value(added).code});")
            case ast.Dict(keys, values) if keys and None not in keys:
                pairs = [self.value(one).code for pair in zip(keys, values, strict=True) for one in pair if one]
                return self.temporary(f"dict_of({len(keys)}, ARRAY({', '.join(pairs)}))", dict)
            case ast.Dict(keys, values):
                made = self.temporary("new_dict()", dict)
                for key, value in zip(keys, values, strict=True):
                    codes = ", ".join([self.value(one).code for one in (key, value) if one])
                    self.emit(f"{'dict_store' if key else 'dict_update'}({made.code}, {codes});")
            case ast.ListComp(element, clauses) | ast.SetComp(element, clauses):
                cls, add = (list, "list_append") if isinstance(node, ast.ListComp) else (set, "set_add")
                made = self.temporary(f"new_{cls.__name__}()", cls)
                with self.comprehension(clauses):
                    self.emit(f"{add}({made.code}, {self.value(element).code});")
            case ast.DictComp(key, value, clauses) if value is not None:
                made = self.temporary("new_dict()", dict)
                with self.comprehension(clauses):
                    self.emit(f"dict_add({made.code}, {self.value(key).code}, {self.value(value).code});")
            case _:
                raise UntranslatableError(f"syntax:`{ast.unparse(node)[:40]}`")
        return made

    @contextmanager
    def comprehension(
        self, clauses: list[ast.comprehension], first_loop: AbstractContextManager[Item] | None = None
    ) -> Iterator[None]:
        """Write the loops and conditions of a comprehension, around the body of the `with`."""
        names = target_names(clause.target for clause in clauses)
        variables = self.new_variables(dict.fromkeys(names), [name for name in names if names.count(name) == 1])
        with ExitStack() as blocks:
            for clause in clauses:
                started = first_loop if clause is clauses[0] else None
                item = blocks.enter_context(started or self.start_loop(clause.iter, clause.target))
                if clause is clauses[0]:
                    blocks.enter_context(self.scope(variables))
                self.assign(clause.target, item)
                for condition in clause.ifs:
                    blocks.enter_context(self.block(f"if ({self.test(condition)})"))
            yield

    # Targets.

    def assign(self, target: ast.expr, item: Item) -> None:
        match target:
            case ast.Name(name):
                self.write(name, self.whole(item))
            case ast.Attribute(holder, name):
                value = self.whole(item)
                self.set_attribute(holder, self.value(holder), name, value)
            case ast.Subscript(container, key):
                value = self.whole(item)
                self.emit(
                    f"set_{self.access(target)}({self.value(container).code}, {self.value(key).code}, {value.code});"
                )
            case ast.Tuple(targets) | ast.List(targets):
                for part, assigned in zip(targets, self._parts_for(item, targets), strict=True):
                    self.assign(part.value if isinstance(part, ast.Starred) else part, assigned)

    def set_attribute(self, node: ast.expr, holder: Value, name: str, value: Value, is_update: bool = False) -> None:
        if self.known(node) is not UNKNOWN and self.definition.is_designers:
            raise UntranslatableError(f"shared state:{ast.unparse(node)}.{name}")
        self.program.lookups.note_store(name, holder.cls, self.definition.is_designers, is_update)
        self.emit(f"{self.dispatch(LookupSite('set', name, holder.cls))}({holder.code}, {value.code});")

    def unpacked(self, item: Item, count: int) -> list[Item]:
        if isinstance(item, list) and len(item) == count:
            return item
        items = self.temporary(f"unpack({self.whole(item).code}, {count})").code
        return [self.temporary(f"ITEMS({items})[{at}]") for at in range(count)]

    def _parts_for(self, item: Item, targets: list[ast.expr]) -> list[Item]:
        star = next((at for at, target in enumerate(targets) if isinstance(target, ast.Starred)), None)
        if star is None:
            return self.unpacked(item, len(targets))
        rest = self.temporary(f"to_list({self.whole(item).code})", list)
        self.emit(f"if (LENGTH({rest.code}) < {len(targets) - 1}) throw_error(VALUE_ERROR);")
        before: list[Item] = [self.temporary(f"list_pop({rest.code}, INT(0))") for _ in targets[:star]]
        after: list[Item] = [self.temporary(f"list_pop({rest.code}, INT(-1))") for _ in targets[star + 1 :]]
        return [*before, rest, *after[::-1]]
