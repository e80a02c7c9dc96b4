"""Lowering calls, and the making of functions."""

import ast
import inspect
from collections.abc import Callable
from types import MethodType
from typing import Any, Final

from playbench.compiler.classes import Member, find_member
from playbench.compiler.fallbacks import UntranslatableError
from playbench.compiler.functions import ANY_FUNCTION, c_array, own_nodes
from playbench.compiler.generated import is_named_tuple
from playbench.compiler.library.registry import Primitive
from playbench.compiler.lookups import LookupSite
from playbench.compiler.lowering.builder import UNKNOWN, Value
from playbench.compiler.lowering.inline import INLINE
from playbench.compiler.lowering.loops import Loops
from playbench.core.record import Record

_NEEDING_FRAMES: Final = (eval, exec, globals, locals, dir, super, inspect.currentframe, inspect.stack)


class Calls(Loops):
    def call(self, node: ast.Call) -> Value:
        callee = self.known(node.func)
        if isinstance(node.func, ast.Subscript) and hasattr(
            generic := self.known(node.func.value), "__class_getitem__"
        ):
            callee = generic if isinstance(generic, type) else callee  # as in `Deck[Card](...)`
        if any(callee is function for function in _NEEDING_FRAMES):
            raise UntranslatableError(f"syntax:{ast.unparse(node.func)}()")
        if isinstance(callee, Primitive):
            return self._primitive(callee, node.args)
        is_unpacked = any(isinstance(one, ast.Starred) for one in node.args) or any(
            not one.arg for one in node.keywords
        )
        match node.func:
            case ast.Attribute(ast.Call(function, given), name) if self.known(function) is super:
                return self._call_inherited(node, given, name, is_unpacked)
            case ast.Attribute(holder, name) if callee is UNKNOWN and not is_unpacked:
                return self._call_method(
                    self.only_read(holder) if name in ("get", "index") else self.value(holder), name, node
                )
        if is_unpacked:
            return self._call_unpacked(self.value(node.func), [], node)
        if callee is UNKNOWN:
            return self.call_value(self.value(node.func), *self._arguments(node))
        if id(callee) in INLINE and (result := _inlined(INLINE[id(callee)], self, node)) is not None:
            return result
        return self.call_known(callee, *self._arguments(node))

    def call_value(self, callee: Value, arguments: list[str], keywords: dict[str, str]) -> Value:
        self.function.callees.add(ANY_FUNCTION)
        if keywords:
            return self.result_of_call(
                f"call_slow({callee.code}, {c_array(arguments)}, {self.program.keywords(keywords)})"
            )
        return self.result_of_call(f"call({callee.code}, {c_array(arguments)})")

    def call_known(self, callee: Any, arguments: list[str], keywords: dict[str, str]) -> Value:
        program = self.program
        if (
            isinstance(callee, MethodType)
            and isinstance(cls := callee.__self__, type)
            and program.translation(callee.__func__)
        ):
            return self._direct(callee.__func__, [self.constant(cls).code, *arguments], keywords, cls, takes_class=True)
        if isinstance(callee, type) and not program.translation(callee) and program.can_construct(callee):
            return self._construct(callee, arguments, keywords)
        if not program.translation(callee):
            self.function.callees.add(ANY_FUNCTION)
        result = self._direct(callee, arguments, keywords)
        return Value(result.code, callee) if any(callee is cls for cls in (list, tuple, dict, set, str)) else result

    def function_of(self, node: ast.expr) -> Callable[[Value], Value]:
        """Return what writes a call of a function of one argument, such as a `key`. None gives the argument."""
        has_walrus = any(isinstance(one, ast.NamedExpr) for one in ast.walk(node))
        if isinstance(node, ast.Lambda) and ast.unparse(node.args).isidentifier() and not has_walrus:
            scopes = self.scopes.copy()

            def inlined(argument: Value) -> Value:
                name = node.args.args[0].arg
                inner, self.scopes = self.scopes, [*scopes, self.new_variables([name], [name])]
                try:
                    self.write(name, argument)
                    return self.value(node.body)
                finally:
                    self.scopes = inner

            return inlined
        if (known := self.known(node)) is not UNKNOWN:
            return lambda argument: argument if known is None else self.call_known(known, [argument.code], {})
        function = self.temporary(self.value(node).code).code
        self.function.callees.add(ANY_FUNCTION)
        return lambda given: self.result_of_call(
            f"{function} == NONE ? {given.code} : call({function}, 1, ARRAY({given.code}))"
        )

    def closure(self, node: ast.FunctionDef | ast.Lambda | ast.GeneratorExp) -> Value:
        """Return a new function or, for a generator expression, its generator."""
        definition = self.program.nested(self.definition, node, {name for scope in self.scopes for name in scope})
        self.captured.update(definition.free)
        cells = [variable.cell or "0" for name in definition.free if (variable := self.variable(name))]
        signature = definition.node.args
        defaults = self.sequence(signature.defaults, tuple).code if signature.defaults else "0"
        named = zip(signature.kwonlyargs, signature.kw_defaults, strict=True)
        keywords = self.program.keywords({one.arg: self.value(default).code for one, default in named if default})
        function = self.program.function(definition)
        number = self.program.code(function, is_callable=not isinstance(node, ast.GeneratorExp))
        made = f"new_function(&codes[{number}], {defaults}, {keywords}, ARRAY({', '.join(cells) or 0}))"
        if not isinstance(node, ast.GeneratorExp):
            return self.temporary(made)
        self.function.callees.add(function.name)
        source = self.temporary(f"iterate({self.iterable(node.generators[0].iter).code})").code
        return self.temporary(f"{function.name}({f'{made}, ' * bool(cells)}{source})")

    def _arguments(self, node: ast.Call) -> tuple[list[str], dict[str, str]]:
        arguments = [self.value(argument).code for argument in node.args]
        return arguments, {str(one.arg): self.value(one.value).code for one in node.keywords}

    def _direct(
        self,
        callee: object,
        arguments: list[str],
        keywords: dict[str, str],
        receiver: type | None = None,
        takes_class: bool = False,
    ) -> Value:
        return self.result_of_call(
            self.program.call(callee, arguments, keywords, self.function.callees, receiver, takes_class)
        )

    def _primitive(self, primitive: Primitive, arguments: list[ast.expr]) -> Value:
        if primitive.name == "bail":
            self.emit(f'bail("{self.known(arguments[0])}");')
            return self.constant(None)
        return self.temporary(f"{primitive.name}({', '.join([self.value(one).code for one in arguments])})")

    def _call_method(self, holder: Value, name: str, node: ast.Call) -> Value:
        held = ""  # an attribute that is called is read before the arguments, which may assign it
        given = own_nodes([*node.args, *node.keywords])
        if self.definition.is_designers and any(
            isinstance(one, ast.Call) and self.known(one.func) is UNKNOWN for one in given
        ):
            held = self.temporary(f"{self.dispatch(LookupSite('peek', name, holder.cls))}({holder.code})").code
        arguments, keywords = self._arguments(node)
        dispatcher = self.dispatch(LookupSite("call", name, holder.cls, len(arguments), tuple(keywords)))
        code = f"{dispatcher}({', '.join([holder.code, *arguments, *keywords.values()])})"
        if held:
            code = f"{held} ? call_slow({held}, {c_array(arguments)}, {self.program.keywords(keywords)}) : {code}"
        return self.result_of_call(code)

    def _call_unpacked(self, callee: Value, first: list[ast.expr], node: ast.Call) -> Value:
        match [*first, *node.args]:
            case [ast.Starred(alone)]:  # Python unpacks it only after the keywords
                arguments = self.value(alone)
            case several:
                arguments = self.sequence(several, list)
        keywords = self.temporary("new_dict()").code if node.keywords else "0"
        for one in node.keywords:
            value = self.value(one.value).code
            self.emit(f"merge_keywords({keywords}, {self.program.keywords({one.arg: value}) if one.arg else value});")
        self.function.callees.add(ANY_FUNCTION)
        return self.result_of_call(f"call_unpacked({callee.code}, to_sequence({arguments.code}), {keywords})")

    def inherited_attribute(self, name: str) -> Value:
        member, me = self._inherited([], name)
        if member.kind not in ("property", "value"):
            raise UntranslatableError(f"syntax:super().{name}")
        if member.kind == "value":
            return self.constant(member.value)
        return self._direct(member.value, [self.value(me).code], {}, self.function.receiver)

    def _inherited(self, given: list[ast.expr], name: str) -> tuple[Member, ast.expr]:
        """Return what `super(*given)` has under a name, and the variable that is its `self`."""
        owner = self.known(given[0]) if given else self.definition.owner
        me = [*self.definition.positional, ""][0]
        if not isinstance(owner, type) or not me or [ast.unparse(one) for one in given[1:]] not in ([], [me]):
            raise UntranslatableError("syntax:this kind of super()")
        receiver = self.function.receiver
        found = [
            find_member(cls, name, self.program.is_library, after=owner)
            for cls in ([receiver] if receiver else [owner, *_subclasses(owner)])
        ]
        if found[0] is None:
            raise UntranslatableError("error")
        if any(member is None or member.base is not found[0].base for member in found):
            raise UntranslatableError("syntax:super() with several bases, in a method that is not called on its object")
        return found[0], ast.Name(me, ast.Load())

    def _call_inherited(self, node: ast.Call, given: list[ast.expr], name: str, is_unpacked: bool) -> Value:
        """Lower `super().name(...)`."""
        (member, me), receiver = self._inherited(given, name), self.function.receiver
        function = member.value if member.kind != "untranslated" else getattr(member.base, name)
        first: list[ast.expr] = [] if member.kind == "staticmethod" or name == "__new__" else [me]
        takes_class = member.kind == "classmethod"
        if member.kind in ("property", "value") or (takes_class and not self.function.takes_class):
            raise UntranslatableError(f"syntax:super().{name}()")
        if is_unpacked:
            return self._call_unpacked(self.constant(function), first, node)
        if name == "__new__" and node.args and self.known(node.args[0]) is receiver:
            return self._direct(function, *self._arguments(node), receiver, takes_class=True)
        receivers = [self.value(one).code for one in first]
        arguments, keywords = self._arguments(node)
        return self._direct(function, receivers + arguments, keywords, receiver if first else None, takes_class)

    def _construct(self, cls: type, arguments: list[str], keywords: dict[str, str]) -> Value:
        native = self.program.instantiate(cls)
        new, init = native.member("__new__"), native.member("__init__")
        if cls is Record:
            self.program.open()
        if new and is_named_tuple(new.base) and len(arguments) == len(native.fields) and not keywords:
            made = self.temporary(f"sequence_of({native.tag}, {c_array(arguments)})")
        elif new and new.kind != "untranslated":
            made = self._direct(new.value, [self.constant(cls).code, *arguments], keywords, cls, takes_class=True)
            is_other = f"TAG({made.code}) >> 6 != {native.tag} >> 6 || {made.code} & 3"
            self.emit(f'if ({is_other}) bail("syntax:a __new__ that gives another class");')
        else:
            made = self.temporary(f"new_{native.name}()")
            if init and init.base is object and (arguments or keywords):
                raise UntranslatableError("error")
        if init and init.base is not object:
            result = self._direct(init.value or vars(init.base)["__init__"], [made.code, *arguments], keywords, cls)
            self.emit(f'if ({result.code} != NONE) bail("error");')
        return Value(made.code, cls)


def _inlined(inline: Callable[..., Value | None], lowering: Calls, node: ast.Call) -> Value | None:
    """Return None if the call is not of a form that `inline` takes."""
    keywords = {str(one.arg): one.value for one in node.keywords}
    try:
        in_order = [
            name
            for name in inspect.signature(inline).bind(lowering, *node.args, **keywords).arguments
            if name in keywords
        ]
    except TypeError:
        return None
    has_effects = any(isinstance(one, ast.Call) for one in own_nodes(keywords.values()))
    if has_effects and in_order != list(keywords):  # they are worked out in the order of the signature
        return None
    return inline(lowering, *node.args, **keywords)


def _subclasses(cls: type) -> list[type]:
    direct: list[type] = type.__subclasses__(cls)
    return [found for subclass in direct for found in (subclass, *_subclasses(subclass))]
