"""Lowering calls, and the making of functions."""

import ast
import inspect
from collections.abc import Callable
from types import MethodType
from typing import Any, Final

from playbench.compiler.classes import find_member
from playbench.compiler.fallbacks import UntranslatableError
from playbench.compiler.library.registry import Primitive
from playbench.compiler.lowering.builder import UNKNOWN, Value
from playbench.compiler.lowering.inline import INLINE
from playbench.compiler.lowering.loops import Loops
from playbench.compiler.program import ANY_FUNCTION, Site, c_array

_NEEDING_FRAMES: Final = (eval, exec, globals, locals, dir, super, inspect.currentframe, inspect.stack)


class Calls(Loops):
    def call(self, node: ast.Call) -> Value:
        callee = self.known(node.func)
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
                return self._call_method(self.value(holder), name, node)
        if is_unpacked:
            return self._call_unpacked(self.value(node.func), [], node)
        if callee is UNKNOWN:
            function = self.value(node.func)
            return self.call_value(function, *self._arguments(node))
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
        if isinstance(node, ast.Lambda) and ast.unparse(node.args).isidentifier():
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
        arguments, keywords = self._arguments(node)
        dispatcher = self.dispatch(Site("call", name, holder.cls, len(arguments), tuple(keywords)))
        return self.result_of_call(f"{dispatcher}({', '.join([holder.code, *arguments, *keywords.values()])})")

    def _call_unpacked(self, callee: Value, first: list[ast.expr], node: ast.Call) -> Value:
        arguments, keywords = self.sequence([*first, *node.args], list), "0"
        if node.keywords:
            keywords = self.temporary("new_dict()").code
        for one in node.keywords:
            value = self.value(one.value).code
            self.emit(f"merge_keywords({keywords}, {self.program.keywords({one.arg: value}) if one.arg else value});")
        self.function.callees.add(ANY_FUNCTION)
        return self.result_of_call(f"call_unpacked({callee.code}, {arguments.code}, {keywords})")

    def _call_inherited(self, node: ast.Call, given: list[ast.expr], name: str, is_unpacked: bool) -> Value:
        """Lower `super().name(...)`."""
        owner = self.known(given[0]) if given else self.definition.owner
        if not isinstance(owner, type) or not self.definition.positional:
            raise UntranslatableError("syntax:super() in an inner function")
        receiver, me = self.function.receiver, ast.Name(self.definition.positional[0], ast.Load())
        if receiver is None and any(len(cls.__bases__) > 1 for cls in _subclasses(owner)):
            raise UntranslatableError("syntax:super() in a decorated method, with several bases")
        member = find_member(receiver or owner, name, self.program.is_library, after=owner)
        if member is None:
            raise UntranslatableError("error")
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
        if new and new.kind != "untranslated":
            made = self._direct(new.value, [self.constant(cls).code, *arguments], keywords, cls, takes_class=True)
            self.emit(f'if (TAG({made.code}) != {native.tag}) bail("syntax:a __new__ that gives another class");')
        else:
            made = self.temporary(f"new_{native.name}()")
            if init and init.base is object and (arguments or keywords):
                raise UntranslatableError("error")
        if init and init.base is not object:
            self._direct(init.value or getattr(init.base, "__init__"), [made.code, *arguments], keywords, cls)  # noqa: B009
        return Value(made.code, cls)


def _inlined(inline: Callable[..., Value | None], lowering: Calls, node: ast.Call) -> Value | None:
    """Return None if the call is not of a form that `inline` takes."""
    keywords = {str(one.arg): one.value for one in node.keywords}
    try:
        inspect.signature(inline).bind(lowering, *node.args, **keywords)
    except TypeError:
        return None
    return inline(lowering, *node.args, **keywords)


def _subclasses(cls: type) -> list[type]:
    direct: list[type] = type.__subclasses__(cls)
    return [found for subclass in direct for found in (subclass, *_subclasses(subclass))]
